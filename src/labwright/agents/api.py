"""A small agent of our own, on pydantic-ai. Its loop runs here, and its tools in the sandbox."""

import asyncio
import contextlib
import json
import secrets
import threading
from collections.abc import AsyncIterable
from typing import Any

from pydantic_ai import Agent, CachePoint, RunContext, UsageLimits, capture_run_messages
from pydantic_ai.messages import ModelMessagesTypeAdapter

from labwright.agents.base import Assignment, Reply
from labwright.agents.clients import connect
from labwright.agents.direct import call_once
from labwright.agents.prompts import split_stable
from labwright.agents.serving import CallModel
from labwright.agents.session import GRACE_SECONDS, EndedError, Session
from labwright.errors import MachineError
from labwright.guest import proxy
from labwright.sandbox.base import Sandbox
from labwright.study.tree import Files

INSTRUCTIONS = "You work in a sandbox, through your tools. Paths are relative to the workspace."
MAX_RESULT = 30_000
EDIT = """
import json, pathlib, sys
name, old, new = json.load(sys.stdin)
path = pathlib.Path(name)
text = path.read_text() if old else ""
if old and text.count(old) != 1:
    sys.exit(f"The old text occurs {text.count(old)} times, and must occur once.")
path.parent.mkdir(parents=True, exist_ok=True)
path.write_text(text.replace(old, new) if old else new)
print("Done.")
"""


class Tools:
    """The sandbox starts at the first use, since many turns need none."""

    def __init__(self, assignment: Assignment, stack: contextlib.ExitStack):
        self._assignment = assignment
        self._stack = stack
        self._session: Session | None = None
        self._lock = threading.Lock()

    def files(self) -> Files | str:
        return self._session.collect() if self._session else self._assignment.files

    def run(self, argv: list[str], stdin: str = "") -> str:
        task = self._assignment
        with self._lock:
            if not self._session:
                session = Session(task.sandbox, task.job, run_trial=task.run_trial)
                self._session = self._stack.enter_context(session)
                task.on_stop(session.hang_up)
                session.open(task.files)
            code, output, errors = self._session.run(argv, stdin=stdin)
        text = output + errors
        if len(text) > MAX_RESULT:
            text = (
                f"{text[: MAX_RESULT - 5000]}\n[{len(text) - MAX_RESULT} left out]\n{text[-5000:]}"
            )
        return text if code == 0 else f"{text}\n[exit code {code}]"


def read(context: RunContext[Tools], path: str, first_line: int = 1) -> str:
    """Read a text file, from a line on."""
    return context.deps.run(["tail", "-n", f"+{max(1, first_line)}", "--", path])


def edit(context: RunContext[Tools], path: str, old: str, new: str) -> str:
    """Replace the one occurrence of `old` in a file. An empty `old` writes the whole file."""
    return context.deps.run(["python3", "-c", EDIT], json.dumps([path, old, new]))


def shell(context: RunContext[Tools], command: str) -> str:
    """Run a shell command in the workspace. There is no network."""
    return context.deps.run(["bash", "-c", command])


# One for all turns, since deriving the tools' schemas is slow.
AGENT = Agent(deps_type=Tools, instructions=INSTRUCTIONS, tools=[read, edit, shell], retries=3)


class Api:
    def check(self, sandbox: Sandbox) -> str:
        return "built in"

    def take_turn(self, assignment: Assignment) -> Reply:
        assert assignment.call_model
        if not assignment.needs_tools:
            return call_once(assignment)
        with contextlib.ExitStack() as stack, capture_run_messages() as messages:
            tools, message, error = Tools(assignment, stack), "", None
            url, token = open_door(assignment.call_model, stack)
            try:
                message = asyncio.run(converse(assignment, tools, url, token))
            except (EndedError, MachineError):
                raise
            except TimeoutError:
                error = "the turn ran out of time (agents.minutes)"
            except asyncio.CancelledError:
                raise EndedError("the turn was stopped") from None
            except Exception as failure:  # A weak model or an odd server can raise almost anything.
                error = f"{type(failure).__name__}: {failure}"[:500]
            transcript = ModelMessagesTypeAdapter.dump_json(messages).decode()
            return Reply(tools.files(), message, transcript, error)


def open_door(call_model: CallModel, stack: contextlib.ExitStack) -> tuple[str, str]:
    """The gateway on a loopback port, for this turn and for the holder of its token alone."""
    token = secrets.token_urlsafe(24)

    def answer(request: proxy.Request) -> proxy.Response:
        given = request.headers.get("x-api-key") or request.headers.get("authorization", "")
        allowed = secrets.compare_digest(given.removeprefix("Bearer ").encode(), token.encode())
        return call_model(request) if allowed else proxy.Response(401, {}, [])

    server = proxy.serve(answer)
    # The server notices only at its next poll, which the turn does not wait for.
    stack.callback(threading.Thread(target=server.shutdown, daemon=True).start)
    return f"http://127.0.0.1:{server.server_address[1]}", token


async def converse(assignment: Assignment, tools: Tools, url: str, token: str) -> str:
    assert assignment.route
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task

    def cancel() -> None:
        with contextlib.suppress(RuntimeError):  # The loop has ended already.
            loop.call_soon_threadsafe(task.cancel)

    async def drain(_: Any, events: AsyncIterable[Any]) -> None:
        """A handler makes the calls stream, so that a long answer is not taken for a stall."""
        async for _ in events:
            pass

    assignment.on_stop(cancel)
    model, client = connect(assignment.route, url, token)
    stable, *rest = split_stable(assignment.prompt)
    # Anthropic's automatic cache serves the later calls of this turn, and the mark other turns.
    marked = rest and assignment.route.protocol == "messages"
    async with client, asyncio.timeout(assignment.job.limits.seconds - GRACE_SECONDS):
        unlimited = UsageLimits(request_limit=None)  # The gateway counts.
        result = await AGENT.run(
            [stable, CachePoint(), *rest] if marked else assignment.prompt,
            model=model,
            deps=tools,
            usage_limits=unlimited,
            event_stream_handler=drain,
        )
    return result.output
