"""What the gateway adds to a call's time to first byte, with its screen, meter and ledger."""

import json
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from statistics import median, quantiles
from urllib.parse import urlsplit

from figure import Figure
from model import Model
from problems import TRIVIAL

from labwright.agents.api import open_door
from labwright.agents.seats import seat_for
from labwright.configure import load_settings
from labwright.gateway.line import Line
from labwright.gateway.purse import Purse
from labwright.gateway.route import route_of
from labwright.ledger.store import Ledger

PROMPT = "# Your role: attack\n" + "A prompt of about forty thousand bytes. " * 1000
BODY = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": PROMPT}]})


def measure(rig):
    calls = rig.size(300, 50)
    (folder := rig.place("gateway")).mkdir()
    with ExitStack() as stack:
        model = stack.enter_context(Model(TRIVIAL))
        ledger = stack.enter_context(closing(Ledger(folder, write=True)))
        settings = load_settings(None, [*model.settings(), f"agents.calls={calls}"])
        route, purse = route_of(seat_for(settings, "idea")), Purse(ledger, settings.budget)
        line = stack.enter_context(closing(Line("turn", route, purse, 1, settings, print, list)))
        url, token = open_door(line.forward, stack)
        pairs = [(first_byte(model.url, token), first_byte(url, token)) for _ in range(calls)]
    added = [through - direct for direct, through in pairs]
    yield Figure("The gateway's added time to first byte", median(added), "ms", 5)
    yield Figure("its 95th percentile", quantiles(added, n=20)[-1], "ms")


def first_byte(url, token):
    """Milliseconds, to the first byte of the answer's body."""
    headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        began = time.perf_counter()
        connection.request("POST", "/v1/chat/completions", BODY.encode(), headers)
        response = connection.getresponse()
        response.read(1)
        seconds = time.perf_counter() - began
        assert b"[DONE]" in response.read(), response.status
    return 1000 * seconds
