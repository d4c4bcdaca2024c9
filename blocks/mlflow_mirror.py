"""Mirrors a ledger in MLflow: a run for the campaign, and a child for each step and candidate."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from labwright.blocks.mlflow_store import Change, Store
from labwright.blocks.tracking import Tracking
from labwright.facts.summary import cost_usd
from labwright.ledger.entries.base import Entry
from labwright.ledger.entries.campaign import End, Setup, Step
from labwright.ledger.entries.search import Candidate, Idea
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record

STATUSES = {
    "completed": "FINISHED",
    "screened": "FINISHED",
    "failed": "FAILED",
    "waiting": "SCHEDULED",
}
ENTRIES = 2000
MOST_PARAMS = 100
VIEW = "workflowType=machine_learning"
HEADLINE = ("winner/mean", "baseline/mean", "control/mean", "gain_over_baseline/")


class Mirror:
    """Its place in the ledger is kept in MLflow, so any later command can catch up."""

    def __init__(self, tracking: Tracking, record: Record, folder: Path):
        self.record = record
        self.folder = folder
        self.ui = tracking.ui()
        self.store = Store(tracking, record.start)
        self.seen = 0
        self.candidates: dict[tuple[str, str], Candidate] = {}
        self.scores: dict[int, list[float]] = {}
        self.best: dict[str, list[float]] = {"search": [], "control": []}
        self.changes: dict[int, Change] = {}
        campaign = self._campaign()
        campaign.tags["labwright.folder"] = str(folder)
        campaign.tags["mlflow.note.content"] = record.spec.question
        self.parent = self.store.run(record.start.seq, campaign)

    def sync(self) -> bool:
        """Mirrors the next entries, and says whether there are more."""
        end = min(self.seen + ENTRIES, self.record.saved)
        for entry in self.record.entries[self.seen : end]:
            self._take(entry, new=entry.seq > self.store.mirrored)
            self.seen = entry.seq
        self.store.write(self.changes)
        self.changes = {}
        self.store.mark(self.parent, self.seen)
        return self.seen < self.record.saved

    def progress(self) -> int:
        """It moves with each run, so that a slow store is not taken for a dead one."""
        return self.seen + self.store.written

    @property
    def link(self) -> str | None:
        page = f"experiments/{self.store.experiment}/runs/{self.parent}"
        return self.ui and f"{self.ui}/#/{page}?{VIEW}"

    def _take(self, entry: Entry, new: bool) -> None:
        if isinstance(entry, Candidate):
            self.candidates[entry.arm, entry.program] = entry
        elif isinstance(entry, Trial) and entry.purpose in self.best:
            self._take_trial(entry, new)
        elif isinstance(entry, Idea):
            self._take_idea(entry, new)
        elif isinstance(entry, Step) and new:
            self._take_step(entry)
        elif isinstance(entry, Setup) and new:
            self._take_setup(entry)
        elif isinstance(entry, End) and new:
            self._take_end(entry)

    def _take_trial(self, trial: Trial, new: bool) -> None:
        metric = self.record.spec.metric
        candidate = self.candidates[trial.purpose, trial.program]
        first = candidate.seq not in self.scores
        scores = self.scores.setdefault(candidate.seq, [])
        if trial.ok:
            scores.append(trial.metrics[metric.name])
            # An agent's program counts once it has passed its check, and so has further seeds.
            if not candidate.cycle or len(scores) > 1:
                self._note_best(trial.purpose, scores[-1], trial, new)
        if not new:
            return
        run = self._change(candidate, f"{candidate.arm} {candidate.number}", candidate.time)
        if first:
            self._describe(run, candidate, trial)
        if not trial.ok:
            run.tags["reason"] = f"{trial.status}: {trial.reason}"
            run.ending = "FAILED", milliseconds(trial.time)
            return
        own = {**trial.metrics, f"mean_{metric.name}": fmean(scores), "seconds": trial.seconds}
        log(run, own, trial, len(scores))

    def _take_idea(self, idea: Idea, new: bool) -> None:
        for program in idea.programs:
            self._note_best(
                "search", self.scores[self.candidates["search", program].seq][0], idea, new
            )

    def _note_best(self, arm: str, score: float, entry: Entry, new: bool) -> None:
        best, sign = self.best[arm], self.record.spec.metric.sign
        best.append(max([score, *best[-1:]], key=lambda each: sign * each))
        if new:
            log(self._campaign(), {f"best_so_far/{arm}": best[-1]}, entry, len(best))

    def _describe(self, run: Change, candidate: Candidate, first: Trial) -> None:
        tags = {"kind": "candidate", "arm": candidate.arm, "program": candidate.program}
        self._make_child(run, first.seconds, **tags)
        params = list(candidate.params.items())[:MOST_PARAMS]
        run.params = {key(name): str(value)[:500] for name, value in params}

    def _take_step(self, step: Step) -> None:
        run = self._change(step, step.name, step.time - step.seconds)
        self._make_child(run, step.seconds, kind="step", step=step.name)
        run.tags["mlflow.note.content"] = step.summary
        log(run, {**step.metrics, "seconds": step.seconds, "cost_usd": step.cost_usd}, step)
        if step.name == "final_evaluation":
            campaign = self._campaign()
            headline = {n: value for n, value in step.metrics.items() if n.startswith(HEADLINE)}
            log(campaign, {f"final/{n.replace('/', '_')}": v for n, v in headline.items()}, step)
            campaign.tags |= {f"verdict/{a}": v for a, v in step.output["verdicts"].items()}

    def _take_setup(self, setup: Setup) -> None:
        # Tags, since a rerun may change them and MLflow's parameters are write-once.
        settings = setup.settings
        shown = {"seed": settings.seed, "agent": settings.agent, "sandbox": setup.sandbox}
        shown |= {"budget.trials": settings.budget.trials, "kind": "campaign"}
        shown |= {"autonomy": settings.autonomy, "series": self.record.series_id}
        self._campaign().tags |= {name: str(value) for name, value in shown.items()}

    def _take_end(self, end: End) -> None:
        campaign = self._campaign()
        log(campaign, {"cost_usd": cost_usd(self.record)}, end)
        campaign.ending = STATUSES.get(end.status, "KILLED"), milliseconds(end.time)
        papers = (f"{folder}/paper.pdf" for folder in self.record.versions)
        for name in ("result.json", "report.html", "review/review.html", "winner.patch", *papers):
            if end.status == "completed" and (self.folder / name).is_file():
                self.store.client.log_artifact(self.parent, str(self.folder / name))

    def _campaign(self) -> Change:
        return self._change(self.record.start, self.folder.name, self.record.start.time)

    def _change(self, entry: Entry, name: str, began: float) -> Change:
        return self.changes.setdefault(entry.seq, Change(name, milliseconds(began)))

    def _make_child(self, run: Change, seconds: float, **tags: str) -> None:
        run.tags |= {**tags, "mlflow.parentRunId": self.parent}
        run.ending = "FINISHED", run.began + milliseconds(seconds)


def log(run: Change, values: Mapping[str, float], entry: Entry, step: int = 0) -> None:
    when = milliseconds(entry.time)
    run.metrics |= {(key(name), when, step): v for name, v in values.items() if math.isfinite(v)}


def key(name: str) -> str:
    """A name that MLflow accepts: few signs, and nothing that looks like a relative path."""
    parts = (re.sub(r"[^\w.\- ]", "_", part).strip(".") or "_" for part in name.split("/"))
    return "/".join(parts)[:250]


def milliseconds(seconds: float) -> int:
    return int(seconds * 1000)
