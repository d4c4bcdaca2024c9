"""One campaign's runs in MLflow, and how changes to them are written."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from mlflow.store.tracking.dbmodels import models
from sqlalchemy import NullPool, create_engine, insert

from labwright.blocks.addresses import own_store
from labwright.blocks.tracking import Tracking
from labwright.home import home
from labwright.ledger.entries.campaign import Start

CAMPAIGN, ENTRY, CURSOR = "labwright.campaign", "labwright.entry", "labwright.mirrored"

Rows = dict[Any, list[dict[str, Any]]]
"""For each of MLflow's tables."""


@dataclass
class Change:
    """To the run of one ledger entry, which is made if need be. Times are in milliseconds."""

    name: str
    began: int
    ending: tuple[str, int] | None = None
    """Its status, and when it ended."""
    tags: dict[str, str] = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[tuple[str, int, int], float] = field(default_factory=dict)
    """By name, time and step."""


class Store:
    def __init__(self, tracking: Tracking, start: Start):
        self.uri = tracking.resolved_uri()
        self.campaign = start.id
        # Two processes must not create the tables or the experiment at once.
        with FileLock(home("mlflow") / "setup.lock"):
            self.client = MlflowClient(self.uri)
            self.experiment = self._find_experiment(tracking.experiment or start.spec.title)
        self.runs: dict[int, str] = {}
        """By the ledger's row."""
        self.mirrored = 0
        """The last row that MLflow has whole."""
        self.written = 0
        self._find_runs()

    def write(self, changes: dict[int, Change]) -> None:
        new = {row: change for row, change in changes.items() if row not in self.runs}
        inserted = self._insert(new) if new and self.uri == own_store() else {}
        self.runs |= inserted
        for row, change in changes.items():
            if row not in inserted:
                self._update(self.run(row, change), change)
            self.written += 1

    def run(self, row: int, change: Change) -> str:
        if row not in self.runs:
            tags = self._tags(row, change)
            made = self.client.create_run(self.experiment, change.began, tags, change.name)
            self.runs[row] = made.info.run_id
        return self.runs[row]

    def mark(self, parent: str, row: int) -> None:
        if row > self.mirrored:
            self.client.set_tag(parent, CURSOR, str(row))
            self.mirrored = row

    def _tags(self, row: int, change: Change) -> dict[str, str]:
        ours = {CAMPAIGN: self.campaign, ENTRY: str(row), "mlflow.source.name": "labwright"}
        return change.tags | ours | {"mlflow.runName": change.name}

    def _update(self, run: str, change: Change) -> None:
        metrics = [Metric(n, value, at, step) for (n, at, step), value in change.metrics.items()]
        params = [Param(*each) for each in change.params.items()]
        self.client.log_batch(run, metrics, params, [RunTag(*each) for each in change.tags.items()])
        if change.ending:
            self.client.set_terminated(run, *change.ending)

    def _insert(self, changes: dict[int, Change]) -> dict[int, str]:
        """Into our own database, all at once. The client's seven commits a run outlast a trial."""
        artifacts = self.client.get_experiment(self.experiment).artifact_location
        runs = {row: uuid.uuid4().hex for row in changes}
        tables: Rows = defaultdict(list)
        for row, change in changes.items():
            run = {"experiment_id": int(self.experiment), "user_id": "unknown"}
            run["artifact_uri"] = f"{artifacts}/{runs[row]}/artifacts"
            for table, rows in rows_of(change, run, self._tags(row, change)).items():
                tables[table] += [each | {"run_uuid": runs[row]} for each in rows]
        engine = create_engine(self.uri, poolclass=NullPool, connect_args={"timeout": 20})
        with engine.begin() as database:
            for table in filter(tables.get, tables):
                database.execute(insert(table), tables[table])
        return runs

    def _find_experiment(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":  # A deleted one keeps its name.
            name = f"{name} ({self.campaign})"
            found = self.client.get_experiment_by_name(name)
        if found:
            return str(found.experiment_id)
        # With a database and no server, MLflow would put artifacts in the working folder.
        served = self.uri.startswith(("http", "databricks"))
        artifacts = None if served else home("mlflow/artifacts").as_uri()
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return self.client.create_experiment(name, artifacts, kind)

    def _find_runs(self) -> None:
        query, token = f"tags.`{CAMPAIGN}` = '{self.campaign}'", None
        while True:
            page = self.client.search_runs([self.experiment], query, page_token=token)
            for run in page:
                self.runs[int(run.data.tags[ENTRY])] = run.info.run_id
                self.mirrored = max(self.mirrored, int(run.data.tags.get(CURSOR, 0)))
            if not (token := page.token):
                return


def rows_of(change: Change, run: dict[str, Any], tags: dict[str, str]) -> Rows:
    """What MLflow's client would write."""
    status, ended = change.ending or ("RUNNING", None)
    times = {"start_time": change.began, "end_time": ended}
    metrics = [
        {"key": name, "timestamp": when, "step": step, "value": value}
        for (name, when, step), value in change.metrics.items()
    ]
    return {
        models.SqlRun: [{"name": change.name, "status": status, **times, **run}],
        models.SqlTag: [{"key": name, "value": value} for name, value in tags.items()],
        models.SqlParam: [{"key": name, "value": value} for name, value in change.params.items()],
        models.SqlMetric: metrics,
        models.SqlLatestMetric: list({metric["key"]: metric for metric in metrics}.values()),
    }
