"""Takes the drawn tasks through the stages, and has each stage scored in a turn of its own."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from labwright.bench.folder import hold_to
from labwright.bench.mlr.accounts import EVERY, calls_in, records_in
from labwright.bench.mlr.experiments import Experimenter
from labwright.bench.mlr.figures import Scored, figures_of, note_on
from labwright.bench.mlr.ideas import UnwrittenError, best_idea
from labwright.bench.mlr.tasks import Task
from labwright.bench.mlr.terms import campaign_terms, pool_terms
from labwright.bench.result import Result, conclude, part_of
from labwright.bench.runner import Contest, FailedError, Outcomes, draw
from labwright.campaign.scoring import documents
from labwright.campaign.scoring.documents import IDEA, PROPOSAL, Documents
from labwright.campaign.scoring.scorer import score
from labwright.campaign.scoring.stages import LATER
from labwright.campaign.team.panel import SpentError, UnansweredError
from labwright.facts.summary import Summary
from labwright.ledger.opinions import StageName
from labwright.ledger.outputs import Audit, Finalist, Manuscript
from labwright.ledger.store import Ledger

BENCHMARK = "mlr"


@dataclass
class Work:
    """What has come of a task so far."""

    task: Task
    folder: Path
    idea: Finalist | None = None
    shown: dict[StageName, Documents] = field(default_factory=dict)
    """What the scorer reads of each stage that was reached."""
    measured: dict[StageName, dict[str, bool]] = field(default_factory=dict)
    stop: Exception = field(default_factory=FailedError)
    """Why it got no further."""


class Stages:
    def __init__(self, host: Contest, stages: Sequence[StageName], experimenter: Experimenter):
        self.host = host
        self.stages = stages
        self.later = [stage for stage in stages if stage in LATER]
        self.experimenter = experimenter
        self.outcomes: dict[StageName, Outcomes[Scored]] = {}

    def run(self, tasks: dict[str, Task], limit: int | None) -> Result:
        """Pools are made side by side. A campaign needs the whole machine."""
        host, folder = self.host, self.host.ledger.folder
        more = campaign_terms(host.settings, self.experimenter.allowance) if self.later else {}
        hold_to(host, BENCHMARK, pool_terms(host.settings) | more)
        for call in calls_in(folder, *EVERY):
            host.purse.count(call)
        names = draw(list(tasks), limit, host.settings.seed)
        self.outcomes = {stage: Outcomes(stage, len(tasks), len(names)) for stage in self.stages}
        drawn = [Work(tasks[name], folder / "tasks" / tasks[name].key) for name in names]
        host.side_by_side([partial(self._plan, work) for work in drawn])
        for work in drawn if self.later else []:
            self._carry_out(work)
            host.side_by_side([partial(self._score, stage, work) for stage in self.later])
        parts = [
            part_of(stage, each, figures_of(stage, each.values), note_on(stage, host.settings))
            for stage, each in self.outcomes.items()
        ]
        return conclude(host, BENCHMARK, parts, *records_in(folder, *EVERY))

    def _plan(self, work: Work) -> None:
        try:
            work.idea = best_idea(self.host, work.task, work.folder / "ideas")
            idea = work.shown["idea"] = {IDEA: documents.idea_text(work.idea)}
            work.shown["proposal"] = idea | {PROPOSAL: documents.proposal_text(work.idea)}
        except (SpentError, UnansweredError) as error:
            work.stop = error
            if isinstance(error, UnwrittenError):
                work.shown["idea"] = {IDEA: documents.idea_text(error.idea)}
        for stage in self.stages:
            if stage not in LATER:
                self._score(stage, work)

    def _carry_out(self, work: Work) -> None:
        try:
            if work.idea:
                read_run(work, self.experimenter.run(work.task, work.idea, work.folder))
        except (SpentError, FailedError) as error:
            work.stop = error

    def _score(self, stage: StageName, work: Work) -> None:
        def scored(text: str) -> Scored:
            if stage not in work.shown:
                raise work.stop
            opinion = score(self.host, text, work.shown[stage], [stage])[stage]
            place = work.folder.relative_to(self.host.ledger.folder).as_posix()
            return Scored(opinion=opinion, measured=work.measured.get(stage, {}), folder=place)

        self.host.attempt(self.outcomes[stage], work.task.name, work.task.text, scored)


def read_run(work: Work, run: Path) -> None:
    with closing(Ledger(run)) as ledger:
        record, plans = ledger.record, work.shown["proposal"]
        experiment, paper = documents.experiment_of(record), documents.paper_of(record)
        verdict, passed = Summary(record).final.verdicts["baseline"], record.output(Audit).passed
    work.shown["experiment"] = plans | experiment
    work.shown["writeup"] = plans | experiment | paper
    work.shown["overall"] = experiment | paper
    work.measured["experiment"] = {"beat the baseline": passed and verdict == "better"}
    work.measured["writeup"] = {
        "failed the audit": not passed,
        "left to the template": not record.output(Manuscript).by_agent,
    }
