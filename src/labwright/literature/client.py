"""Asking one service politely: cached, paced, and never past a deadline."""

import contextlib
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import cache
from urllib.parse import urljoin
from xml.etree.ElementTree import ParseError

import requests
import tenacity
from pyrate_limiter import Limiter, Rate
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from labwright.home import home
from labwright.literature.work import Work

KEEP = timedelta(days=7)
ATTEMPTS = 4
BACKOFF = 1.0
STALL = 30.0
KEY_HEADERS = ("Authorization", "x-api-key", "Crossref-Plus-API-Token")
OUT_OF_TIME = "literature.patience ran out"
REASONS = {
    401: "it refused the key",
    403: "it refused the key or the rate",
    429: "its rate limit was reached",
}
Params = Mapping[str, str | int]
Parser = Callable[[requests.Response], list[Work]]


class NoAnswerError(Exception):
    """A service said neither yes nor no. The reason is our own text, so it holds no key."""


class BusyError(NoAnswerError):
    def __init__(self, reason: str, retry_after: str = "") -> None:
        super().__init__(reason)
        self.delay = 0.0
        with contextlib.suppress(InvalidHeader, ValueError):
            self.delay = Retry().parse_retry_after(retry_after)


@cache
def limiter(url: str, interval: float) -> Limiter:
    """One for all of a process's batches."""
    return Limiter(Rate(1, round(interval * 1000)))


class Client:
    """Lasts for one batch. Once the service is given up, only the cache answers."""

    def __init__(
        self, name: str, url: str, interval: float, headers: dict[str, str], deadline: float
    ) -> None:
        from requests_cache import CachedSession  # Slow to load.
        from requests_cache.backends.sqlite import SQLiteCache

        self.url, self.deadline = url.rstrip("/"), deadline
        self.limiter = limiter(self.url, interval)
        self.given_up = ""
        store = SQLiteCache(home("cache") / f"{name}.sqlite", serializer="json")
        store.delete(expired=True, vacuum=False)
        self.session = CachedSession(
            backend=store, expire_after=KEEP, ignored_parameters=KEY_HEADERS
        )
        self.session.headers.update(headers)
        # No redirect may take a key to another host.
        self.session.adapters.clear()
        self.session.mount(urljoin(self.url, "/"), HTTPAdapter())

    def works(
        self, path: str, params: Params, parse: Parser, absent: str | None = None
    ) -> list[Work]:
        """A 404 means "no such work" only if `absent` is given and is in its text."""
        response: requests.Response = self.session.get(
            self.url + path, params=params, only_if_cached=True
        )
        if not response.ok:
            response = self.fetch(path, params)
        if response.status_code == 404 and absent is not None and absent in response.text:
            return []
        if response.status_code != 200:
            raise NoAnswerError(reason_for(response))
        try:
            return parse(response)
        except (ValueError, LookupError, TypeError, AttributeError, ParseError):
            self.session.cache.delete(requests=[response.request])
            raise NoAnswerError("its answer could not be read") from None

    def fetch(self, path: str, params: Params) -> requests.Response:
        if self.given_up:
            raise NoAnswerError(self.given_up)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(BusyError),
            wait=delay_after,
            stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_before_delay(self.left()),
            reraise=True,
        )
        try:
            return retrying(self.send, path, params)
        except NoAnswerError as error:
            self.given_up = str(error)
            raise

    def send(self, path: str, params: Params) -> requests.Response:
        if not (self.left() and self.limiter.try_acquire(timeout=self.left())):
            raise NoAnswerError(OUT_OF_TIME)
        timeout = min(STALL, self.left() + 0.01)
        try:
            response = self.session.get(self.url + path, params=params, timeout=timeout)
        except requests.Timeout:
            raise BusyError("it did not answer in time") from None
        except ValueError:
            raise NoAnswerError("its key is malformed, or it redirects to another host") from None
        except requests.RequestException:
            raise BusyError("the connection failed") from None
        if response.status_code in (408, 429) or response.status_code >= 500:
            raise BusyError(reason_for(response), response.headers.get("Retry-After", ""))
        if response.status_code in (401, 403):
            raise NoAnswerError(reason_for(response))
        return response

    def left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


def reason_for(response: requests.Response) -> str:
    status = response.status_code
    return f"{REASONS.get(status, 'it answered with an error')}, HTTP {status}"


def delay_after(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    asked = error.delay if isinstance(error, BusyError) else 0
    return max(asked, BACKOFF * 2.0 ** (state.attempt_number - 1))
