"""A pool's turns: each is about many ideas, and those of one kind run side by side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from labwright.agents.answers import A, Answer
from labwright.agents.prompts import line
from labwright.campaign.ideation.gate import Gate
from labwright.campaign.team.panel import Panel, SpentError, UnansweredError
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import listing
from labwright.hashing import hash_values
from labwright.ledger.outputs import Sketch
from labwright.literature.work import Work
from labwright.settings import Role

T = TypeVar("T")
PREFIX = "pool-"
IDEAS_A_TURN = 20
METHODS_A_TURN = 5
SHOWN_SEEDS, SHOWN_WORKS = 10, 28


@dataclass(frozen=True)
class Ask:
    role: Role
    template: str
    key: str
    values: dict[str, Any]
    check: Callable[[Any], object] = lambda answer: None
    """Raises ValueError with what to tell the agent."""


@dataclass(frozen=True)
class Asker:
    panel: Panel
    gate: Gate
    share: float
    remarks: Sequence[str] = ()
    """What a person said at a gate, besides the hints."""

    def ask(self, kind: type[A], asks: Sequence[Ask]) -> list[A]:
        results = self.panel.together([partial(self._one, kind, each) for each in asks])
        for result in results:
            if isinstance(result, Exception):
                raise result
        return [result for result in results if isinstance(result, kind)]

    def ask_about(
        self, kind: type[Answer], ask: Ask, ideas: Mapping[int, str], size: int = IDEAS_A_TURN
    ) -> dict[int, Any]:
        """One answer for each idea, by its number. `kind` has a list of them as its `ideas`."""

        def about(numbers: list[int]) -> Ask:
            def check(answer: Any) -> None:
                if sorted(each.idea for each in answer.ideas) != sorted(numbers):
                    raise ValueError(f"give exactly one for each of the ideas {numbers}")
                for each in answer.ideas:
                    ask.check(each)

            texts = [ideas[number] for number in numbers]
            values = ask.values | {"ideas": "\n\n".join(texts), "numbers": numbers}
            return Ask(ask.role, ask.template, f"{ask.key}-{hash_values(texts)[:6]}", values, check)

        answers: list[Any] = self.ask(kind, [about(each) for each in batches(list(ideas), size)])
        return {each.idea: each for answer in answers for each in answer.ideas}

    def material(self) -> dict[str, str]:
        """The papers and the program."""
        papers, seeds = self.gate.papers(), len(self.gate.topic.seeds)
        shown = [*papers[: min(seeds, SHOWN_SEEDS)], *papers[seeds:]][:SHOWN_WORKS]
        works = "\n".join(f"- {cited(work, 300)}" for work in shown)
        return {"works": works, "source": listing(self.gate.topic.program)}

    def refuse_example(self, template: str, *texts: str) -> None:
        if any(self.panel.prompts.has_example(template, text) for text in texts):
            raise ValueError("the answer repeats the prompt's example: give your own")

    def _one(self, kind: type[A], ask: Ask) -> A | Exception:
        """What leaves the panel fit for more work is returned, since raising it would halt it."""
        question = Question(
            ask.role,
            PREFIX + ask.key,
            kind,
            self.gate.topic.program,
            share=self.share,
            validate=lambda answer, _: ask.check(answer),
            template=ask.template,
        )
        hints = [*self.remarks, *self.panel.values()["hints"]]
        try:
            result = self.panel.ask(question, **ask.values, hints=hints)
        except SpentError as limit:
            return limit
        problem = f"the {ask.role} agent gave no usable answer: {result.error[:500]}"
        return result.answer or UnansweredError(problem)


def batches(items: list[T], size: int) -> list[list[T]]:
    """Of nearly equal sizes, so that no idea is judged alone."""
    count = -(-len(items) // size)
    return [items[start::count] for start in range(count)]


def cited(work: Work, most: int) -> str:
    year = f" ({work.year})" if work.year else ""
    return f"{line(work.title, 160)}{year}. {line(work.abstract, most)}".strip()


def described(sketch: Sketch, **more: str) -> str:
    """One line a part, so that no idea's text can pass for another idea."""
    parts = {"Hypothesis": sketch.hypothesis, "Approach": sketch.approach, **more}
    lines = (f"{name}: {line(text, 1000)}" for name, text in parts.items())
    return "\n".join([f"Idea {sketch.number}: {sketch.title}", *lines])
