"""Kills controllers outright at seeded points, resumes them, and checks what must hold.

A point is a place in the campaign, a count of moments in it, and a delay. A moment is the instant
before or after a write to the ledger. Each campaign is killed at up to 20 points, in order.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import docker
import psutil

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import scripted_team
from helpers import complete, eventually, result_of, write_study
from scripted_model import KEY, ScriptedModel

from labwright.audit.run import audit_run
from labwright.campaign.begin import continued_campaign, new_campaign
from labwright.campaign.stage import Stage
from labwright.cli.main import app
from labwright.configure import load_settings
from labwright.guest.warden import PR_SET_CHILD_SUBREAPER, prctl
from labwright.home import home
from labwright.ledger.entries.campaign import Rerun, Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.glance import NAME
from labwright.ledger.store import Ledger
from labwright.study.load import load_study

PLACES = [
    *("start", "drafting", "exploration", "selection", "ablation", "final_evaluation", "analysis"),
    *("replay", "literature", "writing", "audit", "review", "ending", "rewriting"),
]
# A campaign's points, each with the most moments that it lets pass.
SPREAD = [(place, 4) for place in PLACES] + [("start", 10), ("writing", 12)]
SPREAD += [("exploration", 24)] * 3 + [("final_evaluation", 12)]
AGENTS = ["tuner", "command", "api"]
SMALL = ["workers=2", "budget.ideas=2", "review.referees=0"]
LAST = 10**6
"""The moment before a step's own row, when its work is done and not yet recorded."""

# Forking from a process that has the library loaded saves seconds at every start.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [f"labwright.{name}" for name in ("campaign.lifecycle", "agents.api", "cli.main")]
    + ["docker", "optuna", "matplotlib.figure", "pydantic_ai.models.openai"]
)


@dataclass(frozen=True)
class Point:
    place: str
    moments: int = 0
    delay: float = 0


class Trap:
    """In the controller. It notes each place and each row written, and kills at its point."""

    def __init__(self, point, notes):
        self.point, self.place, self.moments = point, "start", 0
        self.notes = notes.open("a", buffering=1)
        self.sprung = False

    def set(self):
        run, append, save = Stage.run, Ledger.append, Ledger.save

        def watched_run(stage, campaign, *inputs):
            again = stage.name == "writing" and campaign.record.all(Rerun)
            self.enter("rewriting" if again else stage.name)
            output = run(stage, campaign, *inputs)
            if stage.name == "review":
                self.enter("ending")
            return output

        def note_saved(ledger):
            if (ledger.folder / "result.json").exists():
                self.notes.write(f"row {ledger.record.hashes[: ledger.record.saved][-1]}\n")

        def watched_save(ledger):
            save(ledger)
            note_saved(ledger)

        def watched_append(ledger, entry, *blobs, **options):
            self.moment(last=isinstance(entry, Step))
            written = append(ledger, entry, *blobs, **options)
            note_saved(ledger)
            self.moment()
            return written

        Stage.run, Ledger.append, Ledger.save = watched_run, watched_append, watched_save
        self.enter("start")

    def enter(self, place):
        self.place, self.moments = place, 0
        self.notes.write(f"place {place}\n")

    def moment(self, last=False):
        self.moments += 1
        if self.point:
            past = PLACES.index(self.place) - PLACES.index(self.point.place)
            if past > 0 or (past == 0 and (last or self.moments > self.point.moments)):
                self.spring()

    def spring(self):
        if not self.sprung:
            self.sprung, kill = True, [os.getpid(), signal.SIGKILL]
            if not self.point.delay:
                os.kill(*kill)
            threading.Timer(self.point.delay, os.kill, kill).start()


@dataclass
class Victim:
    """One campaign, in a folder of its own."""

    folder: Path
    settings: list[str]
    command: bool = False

    def __post_init__(self):
        self.study, self.run, self.notes = (self.folder / n for n in ("study", "run", "notes"))
        # Final data of its own, so that the machine's count of openings is this campaign's.
        data = {"data/search/a.txt": "a", "data/final/b.txt": str(self.folder)}
        files = scripted_team.STUDY["files"] | data
        write_study(self.study, scripted_team.PROGRAM, **scripted_team.STUDY | {"files": files})

    def kill_at(self, point):
        """Gives the place at which the kill fell."""
        self.live(point)
        self.check()
        return self.noted("place")[-1]

    def finish(self):
        self.live(None)
        record, result = self.check(), result_of(self.run)
        assert (result["status"], result["audit"]) == ("completed", "passed"), result
        assert (result["openings"], result["trials"]["failed"]) == (1, 0), result
        assert len(list(home(f"openings/{record.start.sealed}").iterdir())) == 1
        assert list(record.versions) == ["paper"], "a crash was taken for a person's edit"
        assert audit_run(self.run).passed
        assert not [path for path in self.run.glob(".*") if path.name != ".lock"]
        assert not containers_of(self.study), "a container is left"
        return record

    def live(self, point):
        keeper = FORKS.Process(target=self.keep, args=[point, dict(os.environ)])
        keeper.start()
        keeper.join()
        assert keeper.exitcode == 0, (point, (self.folder / "log").read_text()[-3000:])

    def keep(self, point, environment):
        """Runs a controller, and adopts all that it leaves, which must end by itself."""
        os.environ.clear()
        os.environ.update(environment)
        log = os.open(self.folder / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.dup2(log, 1)
        os.dup2(log, 2)
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        if not (controller := os.fork()):
            os._exit(self.control(Trap(point, self.notes)))
        code = os.waitstatus_to_exitcode(os.waitpid(controller, 0)[1])
        _, left = psutil.wait_procs(psutil.Process().children(recursive=True), 60)
        for process in left:
            print("Left running:", process.cmdline(), flush=True)
            process.kill()
        assert (code, left) == (-signal.SIGKILL if point else 0, [])

    def control(self, trap):
        trap.set()
        rewrite = bool(trap.point and trap.point.place == "rewriting")
        try:
            code = (self.by_command if self.command else self.by_library)(rewrite)
        except Exception:
            traceback.print_exc()
            return 1
        if trap.point and not code:
            trap.enter("after the end")
            trap.spring()
            signal.pause()
        return code

    def by_library(self, rewrite):
        if (self.run / NAME).exists():
            rerun = Rerun(step="writing") if rewrite else None
            opened = continued_campaign(self.run, lambda settings: settings, rerun)
        else:
            settings = load_settings("quick", self.settings)
            opened = new_campaign(load_study(self.study), self.run, settings)
        with opened as campaign:
            return int(complete(campaign)["status"] != "completed")

    def by_command(self, rewrite):
        words = ["rerun", self.run, "writing"] if rewrite else ["resume", self.run]
        if not (self.run / NAME).exists():
            words = ["run", self.study, "--out", self.run, "--config", "quick"]
            words += [word for each in self.settings for word in ("--set", each)]
        return app(list(map(str, words)), standalone_mode=False)

    def noted(self, kind):
        lines = (line.partition(" ") for line in self.notes.read_text().splitlines())
        return [value for first, _, value in lines if first == kind]

    def check(self):
        if not (self.run / NAME).exists():
            assert not self.noted("row"), "the ledger is lost"
            return None
        with closing(Ledger(self.run)) as ledger:
            ledger.verify_blobs()
        assert set(self.noted("row")) <= set(ledger.record.hashes), "a recorded row is lost"
        check_record(ledger.record)
        with suppress(FileNotFoundError):
            result_of(self.run)
        return ledger.record


def check_record(record):
    trials = [(t.purpose, t.program, t.seed, t.repeat) for t in record.all(Trial)]
    turns = [turn.key for turn in record.all(Turn) if turn.status != "unfinished"]
    assert len(set(trials)) == len(trials), "a trial was repeated"
    assert len(set(turns)) == len(turns), "a turn was repeated"
    assert all(t.ok or t.purpose == "drafting" for t in record.all(Trial)), "a program was blamed"
    assert all(turn.status != "malformed" for turn in record.all(Turn)), "an agent was blamed"
    assert len(record.openings) <= 1, "the final split was opened twice"
    planned = {seed for opening in record.openings for seed in opening.seeds}
    assert {t.seed for t in record.all(Trial) if t.split == "final"} <= planned


def containers_of(study):
    """Those that mount the study, or anything in this home."""
    with suppress(docker.errors.DockerException), closing(docker.from_env()) as client:
        ours = (str(study), str(home("")))

        def left():
            found = client.api.containers(all=True)
            return [c for c in found if any(path in str(c["Mounts"]) for path in ours)]

        with suppress(AssertionError):
            eventually(lambda: not left(), pause=0.5)
        return left()
    return []


def points_for(generator, count):
    chosen = sorted(generator.sample(SPREAD, count), key=lambda each: PLACES.index(each[0]))
    # Half fall exactly beside a write, and the others up to a third of a second later.
    return [
        Point(
            place,
            generator.randrange(most),
            generator.choice([0, 10 ** generator.uniform(-3, -0.5)]),
        )
        for place, most in chosen
    ]


def settings_for(agent, model):
    script = ["agent=command", f"command=python3 {scripted_team.__file__}"]
    return SMALL + {"tuner": [], "command": script, "api": model.settings()}[agent]


def crash_campaign(folder, agent, points, arguments):
    with ScriptedModel() as model:
        model.brain, model.delay = scripted_team.team(), 0.1
        settings = [*settings_for(agent, model), f"sandbox={arguments.sandbox}"]
        victim = Victim(folder, settings, arguments.command)
        places = [victim.kill_at(point) for point in points]
        record = victim.finish()
    calls = record.all(Call)
    assert len(calls) >= len(model.requests), "a model call was not charged"
    counts = {"kills": len(places), "trials": len(record.all(Trial))}
    counts |= {"turns": len(record.all(Turn)), "calls made": len(model.requests)}
    counts |= {"charged": len(calls), "by estimate": sum(call.estimated for call in calls)}
    print(agent, json.dumps(counts), flush=True)
    return places


def main(arguments):
    os.environ["OPENAI_API_KEY"] = KEY
    generator, began, places = random.Random(arguments.seed), time.monotonic(), []
    agents = itertools.cycle(arguments.agents)
    while left := arguments.points - len(places):
        with tempfile.TemporaryDirectory() as name:
            points = points_for(generator, min(left, len(SPREAD)))
            places += crash_campaign(Path(name), next(agents), points, arguments)
    print(f"All held at {len(places)} kills, in {time.monotonic() - began:.0f} s.")
    print(json.dumps(Counter(places)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sandbox", default="bubblewrap", choices=["bubblewrap", "docker"])
    parser.add_argument("--agents", nargs="+", default=AGENTS, choices=AGENTS)
    parser.add_argument("--command", action="store_true", help="go through the command and Prefect")
    main(parser.parse_args())
