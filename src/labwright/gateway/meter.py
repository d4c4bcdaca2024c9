"""One call's tokens and price, read from its response as it passes."""

import contextlib
import json
from typing import Any

import genai_prices

from labwright.gateway.route import Protocol, Route
from labwright.ledger.entries.turns import Call

# Fewer than the usual four, so that an estimate errs towards spending less.
BYTES_PER_TOKEN = 3
CYCLE_INPUT_TOKENS, CYCLE_OUTPUT_TOKENS = 300_000, 20_000
OPENING_EVENTS = ("message_start", "response.created", "response.in_progress")
LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")


class Meter:
    def __init__(self, route: Route, protocol: Protocol, sent: int):
        self.route = route
        self.protocol = protocol
        self.sent = sent
        self.written = 0
        self.usage: dict[str, Any] = {}
        self.begun = False
        self.complete = False
        self.error: str | None = None
        """What the provider reported inside a stream."""

    def read_line(self, line: bytes) -> None:
        """One line of a stream of server-sent events."""
        if not line.startswith(b"data:"):
            return
        if (data := line[5:].strip()) == b"[DONE]":
            self.complete = True
        with contextlib.suppress(ValueError, AttributeError, TypeError):
            event = json.loads(data)
            self._note_usage(event.get("message") or event.get("response") or event)
            if error := event.get("error") or (event.get("response") or {}).get("error"):
                self.error = json.dumps(error)[:300]
            self.begun |= not self.error and event.get("type") not in OPENING_EVENTS
            choices = event.get("choices") or []
            self.written += sum(text_length(each.get("delta")) for each in [event, *choices])
            finished = any(choice.get("finish_reason") for choice in choices)
            self.complete |= finished or event.get("type") in LAST_EVENTS

    def read_body(self, body: bytes) -> None:
        """A response that was not streamed."""
        self.written, self.begun, self.complete = len(body), True, True
        with contextlib.suppress(ValueError, AttributeError):
            self._note_usage(json.loads(body))

    def call(self, turn: str) -> Call:
        reported = self._reported()
        usage = reported if reported and self.complete else self._estimated(reported)
        return Call(
            turn=turn,
            model=self.route.model,
            input_tokens=int(usage.input_tokens),
            cached_tokens=int(usage.reported_value("cache_read_tokens")),
            output_tokens=int(usage.output_tokens),
            cost_usd=price_of(self.route, usage),
            estimated=usage is not reported,
        )

    def guess(self, turn: str, output_tokens: int) -> Call:
        """What to charge if the answer is never seen."""
        unseen = Meter(self.route, self.protocol, self.sent)
        unseen.written = output_tokens * BYTES_PER_TOKEN
        return unseen.call(turn)

    def _note_usage(self, holder: dict[str, Any]) -> None:
        self.usage |= {k: v for k, v in (holder.get("usage") or {}).items() if v is not None}

    def _reported(self) -> genai_prices.Usage | None:
        flavour = "default" if self.protocol == "messages" else self.protocol
        try:
            response = {"model": None, "usage": self.usage}  # Only pricing needs a known model.
            usage = genai_prices.extract_usage(
                response, provider_id=self.route.provider, api_flavor=flavour
            ).usage
        except (ValueError, LookupError, TypeError):
            return None
        return usage if usage.input_tokens else None

    def _estimated(self, so_far: genai_prices.Usage | None) -> genai_prices.Usage:
        """A stream that broke off may have counted its input already."""
        usage = so_far or genai_prices.Usage(input_tokens=self.sent // BYTES_PER_TOKEN)
        return usage + genai_prices.Usage(output_tokens=self.written // BYTES_PER_TOKEN)


def text_length(delta: Any) -> int:
    if isinstance(delta, dict):
        return sum(text_length(value) for key, value in delta.items() if key != "type")
    return sum(map(text_length, delta)) if isinstance(delta, list) else len(str(delta or ""))


def price_of(route: Route, usage: genai_prices.Usage) -> float | None:
    """In dollars. The user's price applies to cached tokens in full."""
    price = route.price
    if price.input is not None and price.output is not None:
        return (
            price.input * int(usage.input_tokens) + price.output * int(usage.output_tokens)
        ) / 1e6
    try:
        return float(
            genai_prices.calc_price(usage, route.name, provider_id=route.provider).total_price
        )
    except LookupError:
        return None


def typical_cycle(route: Route) -> Call:
    """A guess at one idea's calls, for want of a measurement."""
    meter = Meter(route, route.protocol, CYCLE_INPUT_TOKENS * BYTES_PER_TOKEN)
    meter.written = CYCLE_OUTPUT_TOKENS * BYTES_PER_TOKEN
    return meter.call("")


def has_price(route: Route) -> bool:
    return price_of(route, genai_prices.Usage(input_tokens=1, output_tokens=1)) is not None
