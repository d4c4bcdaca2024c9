"""One turn's line to its model."""

import json
import random
import threading
import time
from collections.abc import Callable, Iterator

import requests
from urllib3.exceptions import HTTPError

from labwright.errors import MachineError
from labwright.gateway import faults
from labwright.gateway.meter import Meter
from labwright.gateway.purse import Purse
from labwright.gateway.route import Route
from labwright.gateway.screen import RefusedError, Screened, screen
from labwright.guest.proxy import Request, Response
from labwright.settings import Settings

CONNECT_SECONDS = 10
AT_ONCE = 4
MAX_RESPONSE = 64 << 20


class Line:
    """It may call while less than `share` of the budget is gone, and then calls `end_turn`.

    `halt` is told of an error that must end the campaign.
    """

    def __init__(
        self,
        turn: str,
        route: Route,
        purse: Purse,
        share: float,
        settings: Settings,
        halt: Callable[[Exception], None],
        end_turn: Callable[[], None],
    ):
        self.turn = turn
        self.route = route
        self.purse = purse
        self.share = share
        self.settings = settings
        self.halt = halt
        self.end_turn = end_turn
        self.calls = 0
        self.cost_usd = 0.0
        self.spent: str | None = None
        """The budget that refused a call."""
        self.broken = False
        """Whether the latest stream broke off."""
        self._closed = threading.Event()
        self._slots = threading.Semaphore(AT_ONCE)
        self._lock = threading.Lock()
        self._open: set[Meter] = set()
        self._http = requests.Session()

    def forward(self, request: Request) -> Response:
        try:
            call = screen(request, self.route, self.settings.gateway.web)
            with self._lock:
                self.calls += 1
            if self.calls > self.settings.agents.calls:
                raise RefusedError("this turn has made all the calls that agents.calls allows")
            return self._send_patiently(call)
        except RefusedError as refusal:
            # 400 is the one status at which every agent stops without retrying.
            error = {"type": "invalid_request_error", "message": f"Labwright: {refusal}"}
            body = json.dumps({"type": "error", "error": error}).encode()
            return Response(400, {"content-type": "application/json"}, [body])

    def limit_reached(self) -> str | None:
        return self.purse.empty(self.share, self.route.price.free)

    def close(self) -> None:
        """Calls that are still open are charged for what they have used."""
        self._closed.set()
        for meter in list(self._open):
            self._settle(meter)
        self._http.close()

    def _send_patiently(self, call: Screened) -> Response:
        deadline = time.monotonic() + self.settings.gateway.patience
        attempt = 0
        while isinstance(result := self._send(call), tuple):
            cause, retry_after = result
            delay = faults.delay_before(attempt, retry_after) * random.uniform(1, 1.2)
            if time.monotonic() + delay > deadline:
                self.halt(MachineError(f"{self.route.model} stayed unavailable ({cause})"))
                raise RefusedError("the provider is unavailable")
            self._closed.wait(delay)
            attempt += 1
        return result

    def _send(self, call: Screened) -> Response | tuple[str, str | None]:
        """The response, or why it is worth trying again and after how long."""
        meter = self._admit(call)
        try:
            upstream = self._http.post(
                self.route.url(call.path),
                call.body,
                headers=call.headers,
                auth=self.route.sign,
                stream=True,
                allow_redirects=False,
                timeout=(CONNECT_SECONDS, self.settings.gateway.stall),
            )
            headers = {"content-type": upstream.headers.get("content-type", "application/json")}
            if upstream.status_code == 200:
                return Response(200, headers, self._relay(upstream, meter, call))
            self._settle(meter, charge=False)
            cause = faults.message_of(self.route, upstream)
        except requests.RequestException as error:
            # A call that was sent and never answered may still be billed.
            self._settle(meter, charge=isinstance(error, requests.ReadTimeout))
            return f"no answer: {type(error).__name__}", None
        if call.protocol and (fatal := faults.fatal_error(self.route, upstream)):
            self.halt(fatal)
            raise RefusedError("the provider refused the campaign")
        if call.protocol and faults.is_transient(upstream.status_code):
            return cause, upstream.headers.get("retry-after")
        return Response(upstream.status_code, headers, [self.route.redact(upstream.content)])

    def _admit(self, call: Screened) -> Meter:
        self._slots.acquire()
        self.spent = self.spent or self.limit_reached()
        with self._lock:
            if not self.spent and not self._closed.is_set():
                self._open.add(
                    meter := Meter(self.route, call.protocol or "messages", len(call.body))
                )
                return meter
        self._slots.release()
        if self.spent:
            self.end_turn()
        raise RefusedError(f"{self.spent or 'the turn'} is at its end")

    def _relay(self, upstream: requests.Response, meter: Meter, call: Screened) -> Iterator[bytes]:
        streamed = "event-stream" in upstream.headers.get("content-type", "")
        rest, size = b"", 0
        try:
            # Whole lines only, so that a key cannot slip through in two halves.
            while size < MAX_RESPONSE and (data := upstream.raw.read1(1 << 16, True)):
                rest, size = rest + data, size + len(data)
                if streamed and b"\n" in data:
                    lines, _, rest = rest.rpartition(b"\n")
                    for line in lines.split(b"\n"):
                        meter.read_line(line)
                    yield self.route.redact(lines) + b"\n"
            meter.read_line(rest) if streamed else meter.read_body(rest)
        except (HTTPError, OSError):
            pass  # Whether the answer was whole is told by its events.
        finally:
            upstream.close()
            self.broken = not meter.complete
            self._settle(meter, charge=bool(call.protocol))
        if not meter.complete:
            raise ConnectionError
        yield self.route.redact(rest)

    def _settle(self, meter: Meter, charge: bool = True) -> None:
        with self._lock:
            if meter not in self._open:
                return
            self._open.remove(meter)
            if charge:
                self.purse.pay(call := meter.call(self.turn))
                self.cost_usd += call.cost_usd or 0
        self._slots.release()
