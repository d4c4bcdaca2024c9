"""Killed controllers, a full disk and an engine that goes away. The benchmark kills many more."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress

import docker
import pytest
from helpers import KNOBS, ROOT, SLOPE, entries, eventually, measure, new_campaign, write_study
from scripted_team import team

from labwright.campaign.campaign import open_campaign
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.errors import InputError, MachineError
from labwright.gateway.purse import Purse
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call, Turn
from labwright.sandbox.docker import LABEL, Docker
from labwright.study.load import load_study
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Request

sys.path.append(str(ROOT / "benchmarks"))

from crashes import LAST, Point, Victim, check_record

pytestmark = pytest.mark.usefixtures("sandbox")

FEW = ["workers=1", "budget.trials=4", "control.share=0", "ablation.max=0", "final.seeds=2"]
FEW += ["review.referees=0"]


def test_a_campaign_that_is_killed_again_and_again_completes(tmp_path):
    points = [
        Point("start", 1),
        Point("start", 7),
        Point("exploration", 5),
        Point("final_evaluation", 0),  # The machine has counted the opening, and the ledger not.
        Point("final_evaluation", 3),
        Point("ending"),
        Point("rewriting", LAST),
    ]
    victim = Victim(tmp_path, FEW)
    assert [victim.kill_at(point) for point in points] == [point.place for point in points]
    victim.finish()


def test_a_call_in_flight_at_a_kill_is_charged_once(model, tmp_path):
    victim = Victim(tmp_path, [*FEW, *model.settings()])
    model.brain = team()
    victim.kill_at(Point("exploration", 2))  # After the cycle's row, and before the call's.
    assert (len(model.requests), len(entries(victim.run, Call))) == (3, 2)  # Drafting made two.
    for _ in range(2):
        with open_campaign(victim.run) as campaign:
            _, _, call = calls = campaign.record.all(Call)
            assert (call.estimated, call.cost_usd > 0) == (True, True)
            spent = Purse(campaign.ledger, campaign.settings.budget).usd
            assert spent == pytest.approx(sum(each.cost_usd for each in calls))


def test_a_full_ledger_stops_the_campaign_and_loses_nothing(tmp_path):
    study, run = write_study(tmp_path / "study", SLOPE, knobs=KNOBS), tmp_path / "run"
    with new_campaign(study, run, *FEW, "budget.trials=8") as campaign:
        DRAFTING.run(campaign)
        campaign.ledger._db.execute("PRAGMA max_page_count = 1")  # Holds it at its present size.
        with pytest.raises(MachineError, match="disk is full"):
            measure(campaign)
        kept = [each for each in campaign.record.all(Trial) if each.seq <= campaign.record.saved]
        assert len(kept) >= len(campaign.record.all(Trial)) - 1  # The one that did not fit.
    with open_campaign(run) as campaign:
        measure(campaign)
        check_record(campaign.record)
        assert campaign.record.all(Trial)[: len(kept)] == kept


def test_a_call_that_cannot_be_recorded_is_not_the_agents_failure(model, tmp_path, monkeypatch):
    def pay(purse, call):
        raise MachineError("the disk is full")

    monkeypatch.setattr(Purse, "pay", pay)
    model.brain, study = team(), write_study(tmp_path / "study")
    with new_campaign(study, tmp_path / "run", *FEW, *model.settings()) as campaign:
        with pytest.raises(MachineError, match="disk is full"):
            EXPLORATION.run(campaign, DRAFTING.run(campaign))
        assert [turn.status for turn in campaign.record.all(Turn)] == ["unfinished"]


def test_a_campaign_does_not_go_on_without_the_sandbox_that_it_had(tmp_path, monkeypatch):
    with new_campaign(write_study(tmp_path / "study"), tmp_path / "run"):
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(InputError, match="ran in bubblewrap"), open_campaign(tmp_path / "run"):
        pass


class Relay:
    """A socket in front of the engine's, which can be cut while the engine itself runs on."""

    def __init__(self, path):
        self.path, self.ends = path, []
        self.engine = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        self.connect()

    def connect(self):
        self.ends.append(listener := socket.create_server(str(self.path), family=socket.AF_UNIX))
        threading.Thread(target=self.accept, args=[listener], daemon=True).start()

    def cut(self):
        self.path.unlink(missing_ok=True)
        while self.ends:
            with suppress(OSError), self.ends.pop(0) as end:
                end.shutdown(socket.SHUT_RDWR)

    def accept(self, listener):
        with suppress(OSError):
            while True:
                pair = [listener.accept()[0], socket.socket(socket.AF_UNIX)]
                self.ends += pair
                pair[1].connect(self.engine)
                for way in (pair, pair[::-1]):
                    threading.Thread(target=self.copy, args=way, daemon=True).start()

    def copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


@pytest.mark.docker
@pytest.mark.usefixtures("docker_sandbox")
def test_a_trial_waits_for_the_engine_to_come_back(tmp_path_factory, monkeypatch):
    relay = Relay(tmp_path_factory.mktemp("relay") / "s")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{relay.path}")
    study = load_study(write_study(relay.path.with_name("study")))
    sandbox, refusals = Docker("labwright-sandbox"), []
    outage = sandbox._outage
    monkeypatch.setattr(sandbox, "_outage", lambda: refusals.append(1) or outage())
    relay.cut()
    with closing(LocalExecutor(study, sandbox, 1)) as executor:
        future = executor.submit(Request(study.baseline, "search", 0))
        eventually(lambda: future.done() or len(refusals) > 6)  # Past three attempts and spares.
        relay.connect()
        assert future.result().status == "ok"
    relay.cut()


@pytest.mark.docker
@pytest.mark.usefixtures("docker_sandbox")
def test_only_a_dead_controllers_container_is_removed():
    script = (
        "import docker; from labwright.sandbox.docker import LABEL, owner; "
        "api = docker.from_env().api; "
        "api.create_container('labwright-sandbox', 'true', labels={LABEL: owner()}); "
        "print(owner(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as controller:
        its = {"label": f"{LABEL}={controller.stdout.readline().strip()}"}
        Docker("labwright-sandbox")
        assert docker.from_env().api.containers(all=True, filters=its)
        controller.kill()
    Docker("labwright-sandbox")
    assert not docker.from_env().api.containers(all=True, filters=its)
