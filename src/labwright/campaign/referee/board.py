"""A whole review: referees and a sceptic, then the skills, and last the editor."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from labwright.agents.answers import A
from labwright.agents.seats import seat_for
from labwright.campaign.referee.answers import Decided, Doubted, Refereed
from labwright.campaign.referee.case import Case
from labwright.campaign.referee.comments import grounded
from labwright.campaign.referee.disagreement import disagreement
from labwright.campaign.referee.docket import Docket
from labwright.campaign.referee.setbacks import surviving
from labwright.campaign.referee.submission import Submission
from labwright.campaign.referee.usage import turns_of, usage, voice
from labwright.campaign.referee.wording import listed, told
from labwright.campaign.skills.asking import Findings
from labwright.campaign.skills.critique import critique_review
from labwright.campaign.skills.equations import check_equations
from labwright.campaign.skills.experiments import list_experiments
from labwright.campaign.skills.weaknesses import find_weaknesses
from labwright.campaign.team.panel import Panel
from labwright.campaign.team.turn import Question
from labwright.errors import MachineError
from labwright.hashing import hash_values
from labwright.ledger.outputs import Experiment
from labwright.ledger.reviews import (
    Letter,
    Objection,
    Opinion,
    Recommendation,
    RefereeReport,
    Report,
)
from labwright.review.doubts import QUESTIONS
from labwright.settings import Role
from labwright.study.tree import Tree

SKILLS: dict[str, Callable[[Panel, Submission], Findings]] = {
    "equations": check_equations,
    "experiments": list_experiments,
    "weaknesses": find_weaknesses,
}


def by_code(case: Case) -> Report:
    """The part that needs no model, and gives no verdict."""
    return Report(
        title=case.submission.title,
        paper=case.submission.file,
        ledger_answers=case.answers,
        checks=case.checks,
        audit_findings=case.findings,
        not_seen=list(case.submission.left_out),
    )


class Board:
    """What a verdict needs most is asked first. A part that fails is named, and the rest go on."""

    def __init__(self, panel: Panel, case: Case):
        self.panel = panel
        self.case = case
        self.record = panel.ledger.record
        self.report = by_code(case)
        self.docket = Docket(case.submission)
        self.opinions: dict[int, Opinion] = {}
        self.found: dict[str, Findings] = {}
        self.failures: dict[str, str] = {}

    def review(self) -> Report:
        referees = {f"referee {n}": partial(self._referee, n) for n in self.panel.settings.referees}
        self._hold(referees | {"the sceptic": self._sceptic})
        self.report.referees = [self.opinions[number] for number in sorted(self.opinions)]
        if self.opinions:
            wanted = self.panel.settings.review.skills
            skills = {f"the {s} check": partial(self._skill, s) for s in SKILLS if s in wanted}
            self._hold(skills)
            for name in filter(self.found.__contains__, [*referees, *skills]):
                self.docket.add(name, self.found[name].comments, self.found[name].dropped)
            self._hold({"the critic": self._critic} if "critique" in wanted else {})
            self._hold({"the editor": self._editor})
            self._sum_up()
        keys = self.panel.asked
        totals = {"turns": len(turns_of(self.record, keys)), **usage(self.record, keys)}
        return self.report.model_copy(update={"unfinished": self._unfinished(), **totals})

    def _unfinished(self) -> list[str]:
        causes: dict[str, list[str]] = {}
        for part, why in sorted(self.failures.items()):
            causes.setdefault(why, []).append(part)
        return [f"Unfinished ({', '.join(parts)}): {why}" for why, parts in causes.items()]

    def _hold(self, parts: Mapping[str, Callable[[], None]]) -> None:
        """Side by side. What halts the panel is the cause for every part that had not ended."""
        pending = set(parts)

        def attempt(name: str) -> None:
            with surviving(lambda why: self.failures.update({name: why})):
                parts[name]()
            pending.remove(name)

        with surviving(lambda why: self.failures.update(dict.fromkeys(list(pending), why))):
            self.panel.together([partial(attempt, name) for name in parts])

    def _ask(
        self,
        role: Role,
        kind: type[A],
        number: int | None = None,
        validate: Callable[[A, Tree], object] = lambda answer, tree: None,
        **values: Any,
    ) -> tuple[A, dict[str, Any]]:
        """The answer, with who gave it and what it took. Another model is asked afresh."""
        case, seat = self.case, seat_for(self.panel.settings, role, number)
        values["findings"] = "\n".join(each.in_brief for each in case.findings)
        values["answers"] = "\n".join(f"{c.name} {c.detail}" for c in case.answers.values())
        asked = hash_values(case.submission.key, seat.agent, seat.model, values)[:8]
        key = f"{role}{number or ''}-{asked}"
        files = case.submission.files.files
        question = Question(role, key, kind, Tree({}), files, number, validate=validate)
        result = self.panel.ask(question, submission=case.submission, **values)
        if result.answer is None:
            raise MachineError(f"its answer could not be used: {result.error}")
        return result.answer, voice(self.record, self.panel.key_of(key))

    def _referee(self, number: int) -> None:
        answer, who = self._ask("referee", Refereed, number)
        self.found[name := f"referee {number}"] = Findings(comments=answer.comments)
        self.opinions[number] = Opinion(name=name, **who, **answer.model_dump())

    def _sceptic(self) -> None:
        submission, knobs = self.case.submission, self.case.knobs

        def will_do(answer: Doubted, _: Tree) -> None:
            for each in grounded([answer], submission).dropped:
                raise ValueError(f"quote: {each.why}")
            if knobs and (test := answer.experiment):
                now = knobs.get(test.program, {})
                if not test.changes.keys() <= now.keys() or test.changes.items() <= now.items():
                    raise ValueError(
                        "experiment: change a value that params.json has, or give null"
                    )

        answer, who = self._ask(
            "sceptic",
            Doubted,
            validate=will_do,
            questions=QUESTIONS,
            knobs=json.dumps(knobs) if knobs else "",
        )
        (placed,), test = grounded([answer], submission).kept, answer.experiment
        self.report.skeptic_critique = Objection(
            **who,
            **placed.model_dump(exclude={"experiment"}),
            experiment=Experiment(question=test.question, arm=test.program, changes=test.changes)
            if test and knobs
            else None,
        )

    def _skill(self, skill: str) -> None:
        name = f"the {skill} check"
        found = self.found[name] = SKILLS[skill](self.panel, self.case.submission)
        if details := found.model_dump(mode="json").get(skill):
            setattr(self.report, skill, details)
        if found.unfinished:
            self.failures[name] = " ".join(found.unfinished)

    def _critic(self) -> None:
        """A comment that it disputes stays, marked, for the editor and the reader to weigh."""
        remarks = list(self.docket.remarks.values())
        segments = [f"On “{each.quote}”: {each.comment} {each.remedy}" for each in remarks]
        critique = critique_review(self.panel, self.case.submission, segments)
        for each in critique.deficient:
            shown = f" ({each.place}: “{each.quote}”)" if each.place else ""
            remarks[each.number - 1].disputed = each.comment + shown
        if critique.unfinished:
            self.failures["the critic"] = " ".join(critique.unfinished)

    def _editor(self) -> None:
        answer, who = self._ask(
            "editor",
            Decided,
            reports="\n\n".join(told(self.report)),
            comments=listed(list(self.docket.remarks.values())),
        )
        for numbers in answer.same:
            self.docket.merge(numbers)
        for number in self.docket.remarks.keys() & answer.minor:
            self.docket.remarks[number].lowered = self.docket.remarks[number].severity == "major"
        decision = {"verdict", "confidence", "correctness_risk", "one_line_summary"}
        self.report = self.report.model_copy(update=answer.model_dump(include=decision))
        self.report.desk_editor = Letter(**who, **answer.model_dump())

    def _sum_up(self) -> None:
        report, remarks = self.report, list(self.docket.remarks.values())
        first, said = report.referees[0], [each.recommendation for each in report.referees]
        report.weakest_assumption, report.falsifier = first.weakest_assumption, first.falsifier
        report.disagreement = disagreement(report.referees, remarks)  # On their own weights.
        for each in remarks:
            each.severity = "minor" if each.lowered else each.severity
        report.referee_report = RefereeReport(
            **first.model_dump(exclude={"recommendation"}),
            recommendation=max(said, key=get_args(Recommendation).index),
            major_comments=[each for each in remarks if each.severity == "major"],
            minor_comments=[each for each in remarks if each.severity == "minor"],
        )
        report.dropped, report.dropped_comments = self.docket.counts(), self.docket.discarded
