"""Exploration in pairs: each worker's idea agent proposes, and its execution agent builds."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

from labwright.agents.answers import Change, Proposal
from labwright.campaign.campaign import Campaign
from labwright.campaign.ideation.agenda import Agenda, gains
from labwright.campaign.ideation.campaigning import gate_of, pool_of
from labwright.campaign.ideation.repeats import Repeats
from labwright.campaign.team.bench import NoTrialError, SearchBench
from labwright.campaign.team.build import Build, Plan, Verdict
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.edits import edited
from labwright.campaign.team.inspection import inspect_leader
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.recheck import recheck
from labwright.campaign.team.rota import Rota
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import listing, under
from labwright.facts.ideas import OUTCOMES, Ideas
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.search import Cycle, Idea
from labwright.ledger.exploring import Reach
from labwright.search.lineages import stretch
from labwright.search.notebook import describe_program, entry, notebook
from labwright.search.tuner import Tuner
from labwright.study.tree import Tree

log = logging.getLogger(__name__)


class Pairs:
    """Workers share only the ledger and the budgets, so none waits for another."""

    def __init__(self, campaign: Campaign, allowance: int):
        self.campaign = campaign
        self.record = campaign.record
        self.settings = campaign.settings
        self.crew = Crew(campaign)
        self.bench = SearchBench(campaign, allowance)
        self.gate = gate_of(campaign)
        self.pool = pool_of(self.crew, self.gate, allowance)
        self.repeats = Repeats(self.record, self.gate)
        self.rota = Rota(self.crew, self.bench, self.pool)
        self.share = self.rota.share

    def run(self) -> None:
        workers = range(1, self.settings.worker_count + 1)
        recheck(self.crew)
        self.crew.together([partial(self._work, number) for number in workers])
        recheck(self.crew)

    def _work(self, worker: int) -> None:
        while cycle := self.rota.next_cycle(worker):
            idea = self._attempt(cycle)
            self.campaign.ledger.append(idea, later=True)  # Its turns and trials give it again.
            self.rota.finished(cycle)
            self.repeats.in_hand.pop(cycle.number, None)
            ideas = Ideas(self.record)
            result = f"{ideas.score(ideas.best(idea.programs)):.5g}" if idea.programs else ""
            result += ", not kept" * (idea.kept is False)
            title = idea.title or " ".join(idea.reason.split())[:80]
            log.info("    idea %d, %s: %s", idea.cycle, result or OUTCOMES[idea.outcome], title)

    def _attempt(self, cycle: Cycle) -> Idea:
        proposal, build, programs, kept = None, None, [], None
        try:
            proposal, made, verdict = self._propose(cycle)
            if proposal:
                self.repeats.take(cycle, proposal)
                build = Build(self.crew, self.bench, self._plan(cycle, proposal, made))
                verdict = build.run()
                if verdict.outcome == "accepted":
                    programs = [build.program.hash, *self._tune(cycle, build)]
                    if (kept := self._keeps(cycle, programs)) is not False:
                        verdict = self._hold(cycle, programs, verdict)
        except SpentError as limit:
            self.rota.cut_short = str(limit)
            verdict = Verdict("unfinished", f"{limit} ran out")
        return Idea(
            seed=cycle.seed,
            cycle=cycle.number,
            title=proposal.title if proposal else "",
            hypothesis=proposal.hypothesis if proposal else "",
            outcome=verdict.outcome,
            reason=verdict.reason,
            notes=build.notes if build else "",
            programs=programs if verdict.outcome == "accepted" else [],
            rules=verdict.rules,
            reach=self._reach(cycle, proposal) if proposal else Reach(),
            duplicates=self.repeats.sent_back(self.crew.key_of(f"{cycle.number:03}-idea"), cycle),
            behind=build.program.hash if build and verdict.outcome == "behind" else None,
            kept=kept if verdict.outcome == "accepted" else None,
        )

    def _agenda(self) -> Agenda:
        return Agenda(Ideas(self.record), self.pool)

    def _keeps(self, cycle: Cycle, programs: list[str]) -> bool | None:
        if not cycle.finalist:
            return None
        ideas = Ideas(self.record)
        return gains(ideas, ideas.best(programs), cycle.parent, self.settings.ideas.deviations)

    def _reach(self, cycle: Cycle, proposal: Proposal) -> Reach:
        """A part of a local idea is local, and a part of a distant one may be."""
        if self.crew.seconds_left() <= 0:
            return Reach()
        whole = self._agenda().finalists[cycle.finalist].reach if cycle.finalist else None
        return whole if whole and whole.local else self.gate.reach(proposal, proposal.title)

    def _hold(self, cycle: Cycle, programs: list[str], checked: Verdict) -> Verdict:
        """Until its idea is in the ledger, no one can build on it."""
        ideas = Ideas(self.record)
        if ideas.merit(ideas.best(programs)) <= ideas.merit(cycle.parent):
            return checked
        return replace(inspect_leader(self.crew, programs), rules=checked.rules)

    def _propose(self, cycle: Cycle) -> tuple[Proposal | None, Tree | None, Verdict]:
        """The idea, a lean cycle's program, and how the cycle ends if there is no idea."""
        if cycle.finalist:
            components = self._agenda().finalists[cycle.finalist].methodology.components
            return Proposal(**components[cycle.component].model_dump()), None, Verdict("no_idea")
        ideas, parent = Ideas(self.record), self.record.tree(cycle.parent)
        recent = stretch(ideas, cycle.worker, cycle.number, self.settings.agents.restart)
        own = [idea for c in recent if (idea := ideas.of_cycle.get(c.number)) and idea.title]
        in_hand = [each.title for each in list(self.repeats.in_hand.values())]
        question: Question[Any] = Question(
            "idea",
            f"{cycle.number:03}-idea",
            Change if cycle.lean else Proposal,
            parent,
            self._other(cycle),
            cycle.worker,
            self.share,
            partial(self._is_own, cycle),
            template="lean" if cycle.lean else None,
            apply=edited if cycle.lean else None,
        )
        result = self.crew.ask(
            question,
            cycle=cycle.number,
            notebook=notebook(ideas, in_hand, cycle.lean),
            history="\n".join(f"{entry(ideas, i, 1200)} | Hypothesis: {i.hypothesis}" for i in own),
            origin=describe_program(ideas, cycle.parent),
            other=cycle.other and describe_program(ideas, cycle.other),
            source=listing(parent),
            second=cycle.lean and cycle.other and listing(self.record.tree(cycle.other)),
            request=cycle.request and self.record.at(Guidance, [cycle.request])[0].text,
        )
        return (
            result.answer,
            result.workspace if cycle.lean else None,
            Verdict("no_idea", result.error),
        )

    def _is_own(self, cycle: Cycle, proposal: Proposal, _: object) -> None:
        name = "lean" if cycle.lean else "idea"
        if any(self.crew.prompts.has_example(name, t) for t in (proposal.title, proposal.plan)):
            raise ValueError("the answer repeats the prompt's example: give an idea of your own")
        self.repeats.admit(cycle, proposal)

    def _other(self, cycle: Cycle) -> dict[str, bytes]:
        return under("other", self.record.tree(cycle.other)) if cycle.other else {}

    def _plan(self, cycle: Cycle, proposal: Proposal, made: Tree | None) -> Plan:
        method = [self._agenda().brief(cycle)] if cycle.finalist else []
        return Plan(
            key=f"{cycle.number:03}",
            parent=self.record.tree(cycle.parent),
            brief="\n\n".join([proposal.title, proposal.hypothesis, proposal.plan, *method]),
            rubric=proposal.rubric,
            share=self.share,
            cycle=cycle.number,
            worker=cycle.worker,
            score=Ideas(self.record).score(cycle.parent),
            context=self._other(cycle),
            made=made,
        )

    def _tune(self, cycle: Cycle, build: Build) -> list[str]:
        """Tries the declared knobs of a program that is not clearly behind its parent."""
        ideas, program, metric = Ideas(self.record), build.program, self.record.spec.metric
        lead = metric.sign * (ideas.score(program.hash) - ideas.score(cycle.parent))
        if lead < -2 * self.crew.study["baseline"]["noise"]:
            return []
        tuner = Tuner(build.knobs, self.campaign.seed("knobs", cycle.number), startup=3)
        tuner.note(program.params)
        tuner.tell(program.params, metric.sign * ideas.score(program.hash))
        tuned = []
        for number in range(self.settings.agents.tuning):
            if not (params := tuner.propose(number)):
                break
            try:
                trial = self.bench.measure(cycle.number, program.with_params(params), program, True)
            except NoTrialError:
                break
            tuner.note(params)
            tuner.tell(params, metric.sign * trial.metrics[metric.name] if trial.ok else None)
            tuned += [trial.program] if trial.ok else []
        return tuned
