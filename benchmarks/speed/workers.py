"""How busy the real schedulers keep their workers, when turns and trials only sleep."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

from figure import Figure
from helpers import KNOBS, SLOPE, write_study
from model import Model
from problems import TRIVIAL
from scripted_team import role_in

from labwright.agents.base import Reply
from labwright.campaign.begin import new_campaign
from labwright.campaign.campaign import make_executor
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.team.crew import Crew
from labwright.configure import load_settings
from labwright.ideas.embedder import open_embedder
from labwright.ledger.entries.search import Cycle
from labwright.study.load import load_study
from labwright.trials.outcome import Outcome

SIGMA = 1


class Sleeper:
    """An executor and an agent, whose times are log-normal."""

    def __init__(self, slots, median, author):
        self.slots, self.median, self.author = slots, median, author
        self.dice = random.Random(0)
        self.pool = ThreadPoolExecutor(slots)
        self.spans = []

    def sleep(self):
        seconds, now = self.median * self.dice.lognormvariate(0, SIGMA), time.time()
        self.spans.append((now, now + seconds))
        time.sleep(seconds)

    def submit(self, request):
        return self.pool.submit(self.trial)

    def trial(self):
        self.sleep()
        return Outcome(status="ok", metrics={"score": self.dice.gauss(0, 0.01)})

    def turn(self, sitting, assignment, needs):
        self.sleep()
        files = dict(assignment.files)
        if role_in(assignment.prompt) == "implement":
            files["main.py"] = self.author.program().encode()
        return Reply(files, self.author.answer(assignment.prompt))

    def close(self):
        self.pool.shutdown()

    def use(self, until):
        since = min(start for start, _ in self.spans)
        busy = sum(min(end, until) - start for start, end in self.spans if start < until)
        return 100 * busy / (self.slots * (until - since))


def measure(rig):
    open_embedder().load()  # Once a campaign, and long beside turns that are this short.
    for workers in rig.size((8, 64), (8,)):
        for agents in (False, True):
            what = f"Worker use, {workers} workers, {'agents' if agents else 'tuner'}"
            yield Figure(what, use_of(rig, workers, agents), "%", least=95)


def use_of(rig, workers, agents):
    """Until the last trial starts, or with agents the last cycle."""
    with Model(TRIVIAL) as model:
        if agents:
            folder = TRIVIAL.study(rig)
            choices = [*model.settings(), f"budget.trials={5 * workers}", "control.share=0"]
        else:  # A noisy study, so that both arms race their best candidates.
            folder = write_study(rig.place("study"), SLOPE, knobs=KNOBS)
            choices = [f"budget.trials={10 * workers}"]
        settings = load_settings(None, [*choices, f"workers={workers}", "budget.usd=100000"])
        study, sleeper = load_study(folder), Sleeper(workers, rig.size(0.5, 0.15), model.author)

        def executor(campaign):
            return sleeper if campaign.record.step("drafting") else make_executor(campaign)

        with new_campaign(study, rig.place("run"), settings, executor=executor) as campaign:
            qualification = DRAFTING.run(campaign)
            campaign.stop_trials()
            with patch.object(Crew, "hand_over", sleeper.turn):
                EXPLORATION.run(campaign, qualification)
    last = campaign.record.all(Cycle)[-1].time if agents else max(sleeper.spans)[0]
    return sleeper.use(last)
