"""Campaigns on a real scheduler and workers, each with its own folder and copy of the data."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from conftest import missing
from distributed import Client
from helpers import (
    KNOBS,
    LABWRIGHT,
    PRELUDE,
    complete,
    entries,
    eventually,
    labwright,
    measure,
    new_campaign,
    sandboxes,
    write_study,
)
from scripted_team import PROGRAM, STUDY, implement, team

from labwright.campaign.lab import Order
from labwright.errors import InputError
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.store import Ledger

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("sandbox")]

DATA = {"data/public/p.txt": "0", "data/search/n.txt": "1", "data/final/n.txt": "2"}
EVALUATOR = "def evaluate(t): return {'score': t.call('f') + int((t.data / 'n.txt').read_text())}"
DASK = str(Path(sys.executable).with_name("dask"))


class Cluster:
    def __init__(self, folder, environments):
        self.folder, self.environments, self.processes = folder, environments, {}
        file = folder / "scheduler.json"
        options = ["--host", "127.0.0.1", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
        self.start("scheduler", "scheduler", *options, "--no-dashboard", "--scheduler-file", file)
        self.client = Client(scheduler_file=str(file), set_as_default=False)
        self.setting = f"dask={self.client.scheduler.address}"

    def start(self, name, *arguments):
        """With no key: only the controller may need one."""
        (home := self.folder / name / "home").mkdir(parents=True)
        (home / "environments").symlink_to(self.environments)
        own = {"LABWRIGHT_HOME": str(home), "LABWRIGHT_STUDIES": str(home.parent)}
        kept = {k: v for k, v in os.environ.items() if not k.endswith("_API_KEY")}
        self.processes[name] = subprocess.Popen([DASK, *arguments], cwd=home.parent, env=kept | own)

    def add_workers(self, study, *names):
        for name in names:
            options = ["--name", name, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
            self.start(
                name, "worker", self.client.scheduler.address, "--host", "127.0.0.1", *options
            )
            shutil.copytree(study / "data", self.folder / name / study.name / "data")
        self.client.wait_for_workers(len(names), timeout=60)

    def busy_with(self, work):
        names = {a: w["name"] for a, w in self.client.scheduler_info()["workers"].items()}
        tasks = self.client.processing().items()
        return next((names[a] for a, keys in tasks if any(work in key for key in keys)), None)

    def close(self):
        self.client.close()
        for process in self.processes.values():
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path, labwright_home):
    (labwright_home / "environments").mkdir(parents=True, exist_ok=True)
    with closing(Cluster(tmp_path, labwright_home / "environments")) as started:
        yield started


def run(folder, *settings):
    with new_campaign(folder / "study", folder / "run", *settings) as campaign:
        return complete(campaign)


def test_a_campaign_has_the_right_ledger_though_a_worker_is_killed(cluster, tmp_path):
    program = PRELUDE + "def f(): time.sleep(0.1); return P['x'] + np.random.normal(0, 0.01)"
    files = DATA | {"program/weights.bin": os.urandom(200_000)}
    study = write_study(tmp_path / "study", program, EVALUATOR, files, knobs=KNOBS)
    cluster.add_workers(study, "one", "two")
    with ThreadPoolExecutor() as pool:
        campaign = pool.submit(run, tmp_path, cluster.setting, "workers=null")

        def two_is_searching():
            with suppress(InputError):
                # Either arm: the two can fall into step, with one worker each.
                done = [t for t in entries(tmp_path / "run", Trial) if t.purpose != "drafting"]
                return "two" in {t.machine for t in done} and all(
                    cluster.client.processing().values()
                )

        eventually(two_is_searching, 90)
        cluster.processes["two"].kill()
        result = campaign.result()
    assert (result["audit"], result["verdicts"]["baseline"]) == ("passed", "better")
    assert (result["trials"]["search"], result["trials"]["failed"]) == (12, 0)
    trials = entries(tmp_path / "run", Trial)
    assert len({(t.purpose, t.program, t.seed, t.repeat) for t in trials}) == len(trials)
    assert {t.machine for t in trials} == {"one", "two"} and trials[-1].machine == "one"

    # Each score is what this machine gives for the same program and seed.
    with new_campaign(study, tmp_path / "here") as local, closing(Ledger(tmp_path / "run")) as far:
        scored = [t for t in trials if t.ok]
        orders = [Order(t.purpose, far.record.tree(t.program), t.seed, t.repeat) for t in scored]
        assert [t.metrics for t in local.lab.run(orders)] == [t.metrics for t in scored]
    eventually(lambda: not sandboxes(tmp_path / "one") and not sandboxes(tmp_path / "two"))


@pytest.mark.parametrize("agent", ["api", "codex"])
def test_turns_run_on_workers_that_have_no_key(agent, cluster, model, tmp_path):
    if agent == "codex" and not shutil.which("codex"):
        missing("codex is not installed")
    killed = []

    def build(prompt):
        if not killed:
            killed.append(cluster.busy_with("take_turn"))
            cluster.processes[killed[0]].kill()
        return implement(prompt) + ".labwright/try > tried.txt"

    model.brain = team(implement=build)
    files = STUDY["files"] | DATA
    study = write_study(tmp_path / "study", PROGRAM, EVALUATOR, **STUDY | {"files": files})
    cluster.add_workers(study, "one", "two")
    few = ["workers=1", "budget.ideas=1", "ablation.max=0", "agents.baselines=0", "control.share=0"]
    result = run(tmp_path, cluster.setting, *model.settings(agent), *few)
    assert (result["audit"], result["verdicts"]["baseline"]) == ("passed", "better")
    assert (tmp_path / "run/winner/tried.txt").read_text().startswith("ok in")
    turns = entries(tmp_path / "run", Turn)
    assert [(t.role, t.status) for t in turns[1:3]] == [
        ("idea", "answered"),
        ("execution", "answered"),
    ]
    assert len(entries(tmp_path / "run", Call)) == len(model.requests)


def test_a_worker_with_other_data_is_refused_by_name(cluster, tmp_path):
    study = write_study(tmp_path / "study", evaluator=EVALUATOR, files=DATA)
    cluster.add_workers(study, "one")
    (tmp_path / "one/study/data/final/n.txt").write_text("3")
    with new_campaign(study, tmp_path / "run", cluster.setting) as campaign:
        with pytest.raises(InputError, match=r"Dask worker one: .*data/final: it has changed"):
            measure(campaign)
        assert not campaign.record.all(Trial)
    assert "1 with bubblewrap" in labwright("doctor", "--set", cluster.setting).stdout


@pytest.mark.usefixtures("home")
def test_a_killed_controller_leaves_no_trial_running(cluster, tmp_path):
    study = write_study(tmp_path / "study", "import time\ndef f(): time.sleep(50)", EVALUATOR, DATA)
    cluster.add_workers(study, "one")
    command = [LABWRIGHT, "run", study, "--out", tmp_path / "run", "--set", cluster.setting]
    with subprocess.Popen(command) as controller:
        eventually(lambda: sandboxes(tmp_path / "one"), 90)
        controller.send_signal(signal.SIGKILL)
    eventually(lambda: not sandboxes(tmp_path / "one"), 20)
