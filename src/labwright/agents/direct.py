"""A turn with no tools: one call to the gateway, with no sandbox, port or client library."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from labwright.agents.base import MAX_TOKENS, Assignment, Reply
from labwright.agents.prompts import split_stable
from labwright.agents.session import GRACE_SECONDS, EndedError
from labwright.gateway.route import Protocol
from labwright.guest.proxy import Request

CUT_OFF = ("max_tokens", "length", "response.incomplete")


def call_once(assignment: Assignment) -> Reply:
    """In a thread of its own, since a stop must not wait for the provider."""
    reply = Future[Reply]()

    def settle(result: Reply | BaseException) -> None:
        with suppress(InvalidStateError):
            reply.set_result(result) if isinstance(result, Reply) else reply.set_exception(result)

    def call() -> None:
        try:
            settle(exchange(assignment))
        except BaseException as error:
            settle(error)

    assignment.on_stop(lambda: settle(EndedError("the turn was stopped")))
    threading.Thread(target=call, daemon=True).start()
    try:
        return reply.result(assignment.job.limits.seconds - GRACE_SECONDS)
    except TimeoutError:
        return Reply(assignment.files, error="the turn ran out of time (agents.minutes)")


def exchange(assignment: Assignment) -> Reply:
    assert assignment.route
    assert assignment.call_model
    path, body = request_for(assignment.route.protocol, assignment.prompt)
    sent = json.dumps(body | {"stream": True}).encode()
    response = assignment.call_model(Request("POST", path, {}, sent))
    try:
        received = b"".join(response.chunks)
    except ConnectionError:
        return Reply(assignment.files, error="the answer broke off")
    if response.status != 200:
        cause = received[:500].decode(errors="replace")
        return Reply(assignment.files, error=f"status {response.status}: {cause}")
    pieces = list(pieces_in(received))
    text = "".join(piece for piece, _ in pieces)
    cut = any(ending in CUT_OFF for _, ending in pieces)
    error = "the answer was cut off at the model's limit: make it shorter" if cut else None
    return Reply(assignment.files, text, text, error)


def request_for(protocol: Protocol, prompt: str) -> tuple[str, dict[str, Any]]:
    """OpenAI caches a repeated opening by itself. Anthropic must be told where it ends."""
    if protocol == "responses":
        return "/responses", {"input": [{"role": "user", "content": prompt}]}
    if protocol == "chat":
        return "/chat/completions", {"messages": [{"role": "user", "content": prompt}]}
    blocks: list[dict[str, Any]] = [{"type": "text", "text": t} for t in split_stable(prompt)]
    for block in blocks[:-1]:
        block["cache_control"] = {"type": "ephemeral"}
    messages = [{"role": "user", "content": blocks}]
    return "/messages", {"max_tokens": MAX_TOKENS, "messages": messages}


def pieces_in(stream: bytes) -> Iterator[tuple[str, object]]:
    """Each event's part of the answer, without any reasoning, and why it ends there if it does."""
    for line in stream.split(b"\n"):
        if line.startswith(b"data:"):
            with suppress(ValueError, AttributeError, TypeError, LookupError):
                text, ending = piece_of(json.loads(line[5:]))
                yield text if isinstance(text, str) else "", ending


def piece_of(event: dict[str, Any]) -> tuple[object, object]:
    if "choices" in event:
        choice = event["choices"][0]
        return (choice.get("delta") or {}).get("content"), choice.get("finish_reason")
    if (kind := event["type"]).startswith("response."):
        return event["delta"] if kind == "response.output_text.delta" else "", kind
    return event["delta"].get("text"), event["delta"].get("stop_reason")
