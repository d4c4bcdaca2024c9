"""Mirrors a ledger in MLflow: a run for the campaign, and a child for each step and candidate."""

import re
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

from labwright.blocks.tracking import Tracking
from labwright.facts.summary import cost_usd
from labwright.home import home
from labwright.ledger.entries.base import Entry
from labwright.ledger.entries.campaign import End, Setup, Step
from labwright.ledger.entries.search import Candidate, Idea
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record

CAMPAIGN, ENTRY, CURSOR = "labwright.campaign", "labwright.entry", "labwright.mirrored"
STATUSES = {
    "completed": "FINISHED",
    "screened": "FINISHED",
    "failed": "FAILED",
    "waiting": "SCHEDULED",
}
# The most metrics that one request may hold.
BATCH = 1000
ENTRIES = 100
VIEW = "workflowType=machine_learning"
HEADLINE = ("winner/mean", "baseline/mean", "control/mean", "gain_over_baseline/")


class Mirror:
    """Its place in the ledger is kept in MLflow, so any later command can catch up."""

    def __init__(self, tracking: Tracking, record: Record, folder: Path):
        self.record = record
        self.folder = folder
        self.ui = tracking.ui()
        # Two processes must not create the tables or the experiment at once.
        with FileLock(home("mlflow") / "setup.lock"):
            self.client = MlflowClient(tracking.resolved_uri())
            self.experiment = self._find_experiment(tracking)
        self.runs: dict[str, str] = {}
        self.mirrored = self.seen = 0
        self._find_runs()
        self.candidates: dict[tuple[str, str], Candidate] = {}
        self.scores: dict[int, list[float]] = {}
        self.best: dict[str, list[float]] = {"search": [], "control": []}
        self.pending: dict[str, list[Metric]] = {}

    def sync(self) -> bool:
        """Mirrors the next entries, and says whether there are more."""
        end = min(self.seen + ENTRIES, self.record.saved)
        for entry in self.record.entries[self.seen : end]:
            self._take(entry, new=entry.seq > self.mirrored)
            self.seen = entry.seq
        while self.pending:
            run, metrics = self.pending.popitem()
            for start in range(0, len(metrics), BATCH):
                self.client.log_batch(run, metrics[start : start + BATCH])
        if self.seen > self.mirrored:
            self.client.set_tag(self.parent, CURSOR, str(self.seen))
            self.mirrored = self.seen
        return self.seen < self.record.saved

    def progress(self) -> int:
        """It moves with each entry, so that a slow store is not taken for a dead one."""
        return self.seen

    @property
    def parent(self) -> str:
        start = self.record.start
        tags = {"labwright.folder": str(self.folder), "mlflow.note.content": start.spec.question}
        return self._run(start, self.folder.name, tags)

    @property
    def link(self) -> str | None:
        return self.ui and f"{self.ui}/#/experiments/{self.experiment}/runs/{self.parent}?{VIEW}"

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
        scores = self.scores.setdefault(candidate.seq, [])
        if trial.ok:
            scores.append(trial.metrics[metric.name])
            # An agent's program counts once it has passed its check, and so has further seeds.
            if not candidate.cycle or len(scores) > 1:
                self._note_best(trial.purpose, scores[-1], trial, new)
        if not new:
            return
        run = self._candidate_run(candidate, trial)
        if not trial.ok:
            self.client.set_tag(run, "reason", f"{trial.status}: {trial.reason}")
            self.client.set_terminated(run, "FAILED", milliseconds(trial.time))
            return
        own = {**trial.metrics, f"mean_{metric.name}": fmean(scores), "seconds": trial.seconds}
        self._log(run, own, trial, len(scores))

    def _take_idea(self, idea: Idea, new: bool) -> None:
        for program in idea.programs:
            self._note_best(
                "search", self.scores[self.candidates["search", program].seq][0], idea, new
            )

    def _note_best(self, arm: str, score: float, entry: Entry, new: bool) -> None:
        best, sign = self.best[arm], self.record.spec.metric.sign
        best.append(max([score, *best[-1:]], key=lambda each: sign * each))
        if new:
            self._log(self.parent, {f"best_so_far/{arm}": best[-1]}, entry, len(best))

    def _candidate_run(self, candidate: Candidate, trial: Trial) -> str:
        if known := self.runs.get(str(candidate.seq)):
            return known
        tags = {"kind": "candidate", "arm": candidate.arm, "program": candidate.program}
        run = self._child(candidate, f"{candidate.arm} {candidate.number}", tags, trial.seconds)
        params = [Param(key(name), str(value)[:500]) for name, value in candidate.params.items()]
        self.client.log_batch(run, params=list({each.key: each for each in params}.values())[:100])
        return run

    def _take_step(self, step: Step) -> None:
        tags = {"kind": "step", "step": step.name, "mlflow.note.content": step.summary}
        run = self._child(step, step.name, tags, step.seconds)
        self._log(run, {**step.metrics, "seconds": step.seconds, "cost_usd": step.cost_usd}, step)
        if step.name == "final_evaluation":
            headline = {n: value for n, value in step.metrics.items() if n.startswith(HEADLINE)}
            self._log(
                self.parent, {f"final/{n.replace('/', '_')}": v for n, v in headline.items()}, step
            )
            verdicts = [RunTag(f"verdict/{a}", v) for a, v in step.output["verdicts"].items()]
            self.client.log_batch(self.parent, tags=verdicts)

    def _take_setup(self, setup: Setup) -> None:
        # Tags, since a rerun may change them and MLflow's parameters are write-once.
        settings = setup.settings
        shown = {"seed": settings.seed, "agent": settings.agent, "sandbox": setup.sandbox}
        shown |= {"budget.trials": settings.budget.trials, "kind": "campaign"}
        shown |= {"autonomy": settings.autonomy, "series": self.record.series_id}
        self.client.log_batch(self.parent, tags=[RunTag(k, str(v)) for k, v in shown.items()])

    def _take_end(self, end: End) -> None:
        self._log(self.parent, {"cost_usd": cost_usd(self.record)}, end)
        self.client.set_terminated(
            self.parent, STATUSES.get(end.status, "KILLED"), milliseconds(end.time)
        )
        papers = (f"{folder}/paper.pdf" for folder in self.record.versions)
        for name in ("result.json", "report.html", "review/review.html", "winner.patch", *papers):
            if end.status == "completed" and (self.folder / name).is_file():
                self.client.log_artifact(self.parent, str(self.folder / name))

    def _log(self, run: str, values: Mapping[str, float], entry: Entry, step: int = 0) -> None:
        when = milliseconds(entry.time)
        metrics = (Metric(key(name), value, when, step) for name, value in values.items())
        self.pending.setdefault(run, []).extend(metrics)

    def _child(self, entry: Entry, name: str, tags: dict[str, str], seconds: float) -> str:
        began = entry.time - seconds if isinstance(entry, Step) else entry.time
        run = self._run(entry, name, {**tags, "mlflow.parentRunId": self.parent}, began)
        self.client.set_terminated(run, end_time=milliseconds(began + seconds))
        return run

    def _run(self, entry: Entry, name: str, tags: dict[str, str], began: float = 0) -> str:
        if str(entry.seq) not in self.runs:
            tags = {**tags, CAMPAIGN: self.record.start.id, ENTRY: str(entry.seq)}
            tags["mlflow.source.name"] = "labwright"
            start = milliseconds(began or entry.time)
            run = self.client.create_run(self.experiment, start, tags, name)
            self.runs[str(entry.seq)] = run.info.run_id
        return self.runs[str(entry.seq)]

    def _find_experiment(self, tracking: Tracking) -> str:
        name = tracking.experiment or self.record.spec.title
        found = self.client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":  # A deleted one keeps its name.
            name = f"{name} ({self.record.start.id})"
            found = self.client.get_experiment_by_name(name)
        if found:
            return str(found.experiment_id)
        # With a database and no server, MLflow would put artifacts in the working folder.
        served = tracking.resolved_uri().startswith(("http", "databricks"))
        artifacts = None if served else home("mlflow/artifacts").as_uri()
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return self.client.create_experiment(name, artifacts, kind)

    def _find_runs(self) -> None:
        query, token = f"tags.`{CAMPAIGN}` = '{self.record.start.id}'", None
        while True:
            page = self.client.search_runs([self.experiment], query, page_token=token)
            for run in page:
                self.runs[run.data.tags[ENTRY]] = run.info.run_id
                self.mirrored = max(self.mirrored, int(run.data.tags.get(CURSOR, 0)))
            if not (token := page.token):
                return


def key(name: str) -> str:
    """A name that MLflow accepts: few signs, and nothing that looks like a relative path."""
    parts = (re.sub(r"[^\w.\- ]", "_", part).strip(".") or "_" for part in name.split("/"))
    return "/".join(parts)[:250]


def milliseconds(seconds: float) -> int:
    return int(seconds * 1000)
