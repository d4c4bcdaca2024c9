"""A provider's answer on its way to the agent, read by the meter as it passes."""

from collections.abc import Iterator

import requests
from urllib3.exceptions import HTTPError

from labwright.gateway.meter import Meter

MAX_RESPONSE = 64 << 20


def read_response(upstream: requests.Response, meter: Meter) -> Iterator[bytes]:
    """Ends quietly if the connection does. Whether the answer was whole is told by its events."""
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
                yield meter.route.redact(lines) + b"\n"
        meter.read_line(rest) if streamed else meter.read_body(rest)
        yield meter.route.redact(rest)
    except (HTTPError, OSError):
        return
    finally:
        upstream.close()


def read_opening(chunks: Iterator[bytes], meter: Meter) -> list[bytes]:
    """Up to the first event that says something. Until then the call can be repeated unseen."""
    held = []
    for chunk in chunks:
        held.append(chunk)
        if meter.begun or meter.error:
            break
    return held
