"""What the gateway lets through, what it charges, and what it does when the provider fails."""

import json
import time
from contextlib import closing

import pytest
from scripted_model import KEY

from labwright.agents.seats import seat_for
from labwright.configure import load_settings
from labwright.errors import InputError, MachineError
from labwright.gateway.line import Line
from labwright.gateway.meter import Meter
from labwright.gateway.purse import Purse
from labwright.gateway.route import route_of
from labwright.guest.proxy import Request
from labwright.ledger.entries.turns import Call
from labwright.ledger.store import Ledger
from labwright.settings import Seat

PATHS = {"anthropic": "/v1/messages?beta=true", "openai": "/v1/responses"}
BODY = {"model": "a dearer one", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def open_line(model, tmp_path):
    def make(*assignments, provider="anthropic", agent="api"):
        settings = load_settings(None, [*model.settings(agent, provider), *assignments])
        route = route_of(seat_for(settings, "idea"))
        line = Line("turn", route, Purse(ledger, settings.budget), 1, settings, halts.append, list)
        line.halts, line.paid = halts, ledger.record.all(Call)
        return line

    halts = []
    with closing(Ledger(tmp_path, write=True)) as ledger:
        yield make


def send(line, body=BODY, path=None, method="POST", **headers):
    request = Request(
        method, path or PATHS[line.route.provider], headers, json.dumps(body).encode()
    )
    response = line.forward(request)
    return response.status, b"".join(response.chunks).decode()


@pytest.mark.parametrize(
    ("provider", "path"),
    [("anthropic", None), ("openai", None), ("openai", "/v1/chat/completions")],
)
def test_a_call_gets_the_key_and_the_model_and_is_charged(model, open_line, provider, path):
    line = open_line(provider=provider)
    status, text = send(
        line, path=path, cookie="x", authorization="mine", **{"anthropic-beta": "b"}
    )
    (request,), (call,) = model.requests, line.paid
    assert (status, "Done." in text, request["body"]["model"]) == (200, True, "scripted")
    assert ("cookie" in request["headers"], request["headers"]["anthropic-beta"]) == (False, "b")
    assert (call.input_tokens, call.output_tokens, call.estimated) == (1000, 100, False)
    assert call.cost_usd == pytest.approx(0.011)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/v1/files"),
        ("POST", "/v1/messages/batches"),
        ("POST", "/v1/messages/../files"),
        ("POST", "/v1/responses"),
        ("GET", "/v1/messages"),
    ],
)
def test_only_the_providers_model_paths_are_forwarded(model, open_line, method, path):
    assert send(open_line(), path=path, method=method)[0] == 400
    assert model.requests == []


TOOLS = [{"name": "mine"}, {"type": "function", "name": "f"}, {"type": "web_search_20250305"}]
TOOLS += [{"type": "mcp"}, {"type": "a_tool_of_next_year"}]


@pytest.mark.parametrize(("web", "kept"), [("false", 2), ("true", 5)])
def test_provider_side_tools_are_off_unless_asked_for(model, open_line, web, kept):
    nested = [{"type": "additional_tools", "tools": [{"type": "namespace", "tools": TOOLS}]}]
    body = {"input": nested, "tools": TOOLS, "mcp_servers": [{}], "service_tier": "priority"}
    send(open_line(f"gateway.web={web}", provider="openai"), body)
    sent = model.requests[0]["body"]
    assert len(sent["tools"]) == len(sent["input"][0]["tools"][0]["tools"]) == kept
    assert ("mcp_servers" in sent, "service_tier" in sent) == (web == "true", False)


@pytest.mark.parametrize(
    ("part", "status"),
    [
        ({"type": "image", "source": {"type": "url", "url": "http://127.0.0.1/a"}}, 400),
        ({"type": "image_url", "image_url": {"url": "http://127.0.0.1/a"}}, 400),
        ({"type": "input_file", "file_url": "http://127.0.0.1/a"}, 400),
        ({"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}, 200),
        ({"type": "text", "text": "See http://127.0.0.1/a"}, 200),
    ],
)
def test_the_provider_is_not_made_to_fetch_a_url(open_line, part, status):
    assert send(open_line(), {"messages": [{"role": "user", "content": [part]}]})[0] == status


def test_a_subscription_token_is_sent_as_one(model, open_line, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
    assert send(open_line(agent="claude"), **{"anthropic-beta": "b"})[0] == 200
    headers = model.requests[0]["headers"]
    assert (headers["anthropic-beta"], "x-api-key" in headers) == ("oauth-2025-04-20,b", False)


@pytest.mark.parametrize(("status", "least"), [(429, 2), (500, 1.5), (529, 1.5), ("overload", 1.5)])
def test_limits_and_outages_are_waited_out(model, open_line, status, least):
    model.fault = lambda count: status if count <= 2 else None
    line, began = open_line(), time.monotonic()
    assert send(line)[0] == 200
    assert time.monotonic() - began >= least
    assert (len(model.requests), len(line.paid), line.halts) == (3, 1, [])


def test_the_wait_is_bounded(model, open_line):
    model.fault = lambda count: 503
    line = open_line("gateway.patience=1")
    assert send(line)[0] == 400
    (halt,) = line.halts
    assert (type(halt), "503" in str(halt), line.paid) == (MachineError, True, [])


@pytest.mark.parametrize("status", [401, 402, 403, 404])
def test_an_error_that_no_retry_mends_halts_at_once_without_the_key(model, open_line, status):
    model.fault = lambda count: status
    line = open_line()
    assert KEY not in send(line)[1]
    (halt,) = line.halts
    assert (type(halt), len(model.requests)) == (InputError, 1)
    assert f"{status}: scripted fault for [key]" in str(halt)


def test_a_stalled_stream_is_cut_and_charged_by_estimate(model, open_line):
    model.fault = lambda count: "stall"
    line = open_line("gateway.stall=0.3")
    chunks = iter(
        line.forward(Request("POST", "/v1/messages", {}, json.dumps(BODY).encode())).chunks
    )
    assert b"message_start" in next(chunks)  # It streams: this came before the stall.
    with pytest.raises(ConnectionError):
        list(chunks)
    (call,) = line.paid
    assert ("stalled" in line.broken, call.estimated, call.input_tokens) == (True, True, 1000)


def test_silence_before_the_answer_begins_is_retried_unseen(model, open_line):
    model.fault = lambda count: "silence" if count == 1 else None
    line = open_line("gateway.stall=0.3")
    assert send(line)[1].count("event: message_start") == 1
    assert [call.estimated for call in line.paid] == [True, False]


@pytest.mark.parametrize("limit", ["budget.usd=0.03", "budget.tokens=3000", "agents.calls=3"])
def test_calls_stop_at_a_limit(model, open_line, limit):
    line = open_line(limit)
    assert [send(line)[0] for _ in range(5)] == [200, 200, 200, 400, 400]
    assert len(model.requests) == 3


def test_a_known_model_is_priced_with_its_cache_rates(model):
    meter = Meter(route_of(Seat(agent="api", model="anthropic:claude-haiku-4-5")), "messages", 0)
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 100_000, "output_tokens": 2000}
    meter.read_body(json.dumps({"usage": usage}).encode())
    # $1 a million in, $0.10 cached and $5 out.
    assert meter.call("turn").cost_usd == pytest.approx(0.001 + 0.01 + 0.01)


@pytest.mark.parametrize(
    ("name", "base", "url"),
    [
        ("openai:m", None, "https://api.openai.com/v1/x"),
        ("openai:llama3:8b", "http://localhost:11434", "http://localhost:11434/v1/x"),
        ("openai:m", "http://localhost/api/v4/", "http://localhost/api/v4/x"),
        ("anthropic:m", "http://localhost/proxy", "http://localhost/proxy/v1/x"),
        ("anthropic:m", "http://localhost/v1", "http://localhost/v1/x"),
    ],
)
def test_base_urls_as_people_write_them(model, name, base, url):
    assert route_of(Seat(agent="api", model=name, base_url=base)).url("/x") == url


def test_seats_follow_the_campaign_then_the_role_then_the_worker():
    settings = load_settings(
        None,
        [
            *("agent=pi", "model=openai:local", "base_url=http://localhost/v1", "price.input=0"),
            *("roles.check.model=anthropic:big", "worker.2.agent=api", "roles.idea.agent=manual"),
        ],
    )
    check = seat_for(settings, "check", 2)
    # Another provider's key must never go to this server.
    assert (check.agent, check.base_url, check.price.input) == ("pi", None, None)
    assert [seat_for(settings, "idea", n).agent for n in (1, 2)] == ["manual", "api"]
