"""One turn: an agent is run, its answer is read, and the ledger gets all of it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic

from labwright.agents.answers import A, parse_answer
from labwright.agents.base import Assignment, Reply
from labwright.agents.command import CliAgent
from labwright.agents.seats import agent_for
from labwright.agents.session import EndedError
from labwright.campaign.team.workspace import answer_in, as_tree
from labwright.gateway.line import Line
from labwright.gateway.route import route_of
from labwright.hashing import hash_bytes
from labwright.ledger.entries.turns import Turn
from labwright.settings import Role, Seat
from labwright.study.tree import Files, Tree
from labwright.trials.outcome import printable

if TYPE_CHECKING:
    from labwright.campaign.team.panel import Panel

WRITERS = ("execution", "analysis", "writing")


@dataclass(frozen=True)
class Question(Generic[A]):
    role: Role
    key: str
    kind: type[A]
    workspace: Tree
    context: Files = field(default_factory=dict)
    worker: int | None = None
    share: float = 1
    """How much of the budget may be gone when this turn makes a call."""
    validate: Callable[[A, Tree], object] = lambda answer, tree: None
    """Raises ValueError if the answer has the right form but will not do."""
    run_trial: Callable[[Tree], str] = lambda tree: "This role has no trials."
    packages: tuple[str, ...] = ()
    """Instead of the program's."""
    template: str | None = None
    """The prompt, if it is not named after the role."""
    writes: bool = False
    """Whether its edits are kept, in a role that otherwise only reads."""
    apply: Callable[[A, Tree], Tree] | None = None
    """Makes the workspace from the answer, in a turn that then needs no tools."""

    @property
    def keeps_files(self) -> bool:
        return self.writes or self.role in WRITERS


class Sitting:
    def __init__(self, panel: "Panel", seat: Seat, key: str, share: float):
        self.panel = panel
        self.seat = seat
        self.key = key
        self.agent = agent_for(seat)
        route, purse, settings = route_of(seat), panel.purse, panel.settings
        self.line = route and Line(key, route, purse, share, settings, panel.halt, self.stop)
        self._stopped = False
        self._over = False
        self._enders: list[Callable[[], object]] = []
        self._trying = threading.Lock()

    def stop(self) -> None:
        self._stopped = True
        for end in list(self._enders):
            end()

    def take(self, question: Question[A], prompt: str, tree: Tree) -> Turn:
        began = time.monotonic()
        if not self.line:  # What led to a turn is otherwise saved with its first call.
            self.panel.ledger.save()
        reply = self._run(question, prompt, tree)
        text = answer_in(reply.files) or reply.message
        after, answer, error = tree, None, None
        try:
            after = as_tree(reply.files) if question.keeps_files else tree
            parsed = parse_answer(question.kind, text)
            made = question.apply(parsed, after) if question.apply else after
            question.validate(parsed, made)
            after, answer = made, parsed.model_dump(mode="json")
        except ValueError as problem:
            error = printable(reply.error or str(problem))[:3000]
        texts = {"prompt": prompt, "transcript": reply.transcript, "reply": text[-100_000:]}
        blobs = {name: each.encode(errors="replace") for name, each in texts.items()}
        blobs["diff"] = after.patch_from(tree)
        ledger = self.panel.ledger
        turn = Turn(
            key=self.key,
            role=question.role,
            agent=str(self.seat.agent),
            model=self.line.route.model if self.line else None,
            status="answered"
            if not error
            else "unfinished"
            if self._unfair(reply)
            else "malformed",
            error=error,
            answer=answer,
            workspace=ledger.add_tree(after, tree, later=True),
            texts={name: hash_bytes(blob) for name, blob in blobs.items()},
            cost_usd=self.line.cost_usd if self.line else 0,
            seconds=round(time.monotonic() - began, 3),
        )
        return ledger.append(turn, *blobs.values())

    def _unfair(self, reply: Reply) -> bool:
        """Whether it was stopped, or failed by a fault of the provider or of its own start."""
        if self._stopped or not (self.line and reply.error):
            return self._stopped
        never_called = isinstance(self.agent, CliAgent) and not self.line.calls
        return bool(self.line.broken or self.line.rejection or never_called)

    def _run(self, question: Question[A], prompt: str, tree: Tree) -> Reply:
        panel, needs = self.panel, self.panel.needs(question, tree)
        assignment = Assignment(
            key=self.key,
            prompt=prompt,
            files=tree.files | question.context,
            sandbox=panel.sandbox,
            job=panel.job(needs),
            route=self.line.route if self.line else None,
            call_model=self.line.forward if self.line else None,
            run_trial=lambda files: self._try(question, files),
            run_folder=panel.ledger.folder,
            on_stop=self._on_stop,
            needs_tools=not question.apply,
        )
        try:
            return panel.hand_over(self, assignment, needs)
        except EndedError as error:
            return Reply(tree.files, error=str(error))
        finally:
            if self.line:
                self.line.close()
            with self._trying:  # A trial that the agent did not wait for still ends in this turn.
                self._over = True

    def _try(self, question: Question[A], files: Files | str) -> str:
        with self._trying:
            try:
                tree = as_tree(files)
            except ValueError as problem:
                return f"No trial was run: {problem}."
            try:
                return "The turn is over." if self._over else question.run_trial(tree)
            except BaseException as error:
                self.panel.halt(error)
                return "The campaign is stopping."

    def _on_stop(self, end: Callable[[], object]) -> None:
        self._enders.append(end)
        if self._stopped:
            end()
