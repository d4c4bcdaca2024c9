"""Which of a provider's errors to wait out, and which end the campaign."""

import contextlib
import json

from requests import Response

from labwright.errors import InputError
from labwright.gateway.route import Route
from labwright.trials.outcome import printable

NO_CREDIT = (b"insufficient_quota", b"credit balance is too low")
MAX_DELAY = 30


def message_of(route: Route, response: Response) -> str:
    text = route.redact(response.content).decode(errors="replace")
    with contextlib.suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["error"]["message"])
    return f"{response.status_code}: {' '.join(printable(text).split())[:300]}"


def fatal_error(route: Route, response: Response) -> InputError | None:
    """An error that no retry and no other prompt can mend."""
    status = response.status_code
    problem = f"{route.model} was refused with {message_of(route, response)}"
    if status in (401, 403):
        return InputError.at(route.variable, "", problem, "set it to a key that may use this model")
    if status == 402 or (status in (400, 429) and any(s in response.content for s in NO_CREDIT)):
        return InputError.at(route.variable, "", problem, "add credit to the account")
    if status in (404, 405) or 300 <= status < 400:
        return InputError.at("settings", "model", problem, "check the model's name and base_url")
    return None


def does_not_stream(route: Route) -> InputError:
    problem = f"the server of {route.model} was asked to stream its answer, and did not"
    return InputError.at("settings", "base_url", problem, "use a server that supports streaming")


def is_transient(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def delay_before(attempt: int, retry_after: str | None) -> float:
    backoff = min(MAX_DELAY, 0.5 * 2.0 ** min(attempt, 10))
    with contextlib.suppress(ValueError):
        return max(float(retry_after or ""), backoff)
    return backoff
