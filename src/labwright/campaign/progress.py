"""How far a running campaign has come: its step, its best programs and the time left."""

import heapq
from collections import Counter

from labwright.campaign import allotment, budget
from labwright.campaign.campaign import Campaign
from labwright.facts.ideas import Ideas
from labwright.facts.summary import Summary, cost_usd
from labwright.facts.text import counted, duration
from labwright.ledger.entries.campaign import End
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.record import Record

STEP_OF = {"search": "exploration", "control": "exploration", "final": "final_evaluation"}
KEPT = 10


class Progress:
    """Reads the ledger as it grows."""

    def __init__(self, campaign: Campaign):
        self.campaign = campaign
        self.record = campaign.record
        self.counts: Counter[str] = Counter()
        self._tuned: list[Trial] = []

    def line(self) -> str:
        if not (step := self.campaign.step):
            return "starting"
        best = self.standings()[:1]
        parts = [step.replace("_", " "), counted(self.counts.total(), "trial")]
        if best and best[0].purpose == "search":
            parts.append(f"best search trial {best[0].metrics[self.record.spec.metric.name]:.4g}")
        if self.campaign.has_agents:
            parts.append(counted(len(self.record.all(Turn)), "turn"))
            parts.append(f"${cost_usd(self.record):.2f} of ${self.campaign.usd_cap:g}")
        elif left := self._trials_left():
            seconds = left * budget.pace(self.campaign) + budget.REPORTING_SECONDS
            parts.append(f"about {duration(seconds)} left")
        return " · ".join(parts)

    def share(self) -> float:
        """Of the trials that the campaign may run."""
        self._catch_up()
        last = self.record.entries[-1]
        if isinstance(last, End) and last.status in ("completed", "screened"):
            return 1
        return 0.95 * self.counts.total() / (self.counts.total() + self._trials_left() or 1)

    def standings(self) -> list[Trial]:
        """The best programs on the seed that all share. An agent's must have passed its check."""
        self._catch_up()
        if not self.record.step("drafting"):
            return []
        ideas = Ideas(self.record)
        programs = [ideas.baseline.program, ideas.origin.program, *ideas.made_by]
        programs += [trial.program for trial in self._tuned]
        best = heapq.nlargest(KEPT, dict.fromkeys(programs), key=ideas.merit)
        self._tuned = [trial for trial in self._tuned if trial.program in best]
        return [ideas.trial(program) for program in best]

    def _catch_up(self) -> None:
        first = self.campaign.search_seed(0)
        for trial in self.record.all(Trial)[self.counts.total() :]:
            self.counts[STEP_OF.get(trial.purpose, trial.purpose)] += 1
            tuned = trial.purpose == "search" and not self.campaign.has_agents
            if tuned and trial.ok and trial.seed == first:
                self._tuned.append(trial)

    def _trials_left(self) -> int:
        ahead, step = allotment.trials_ahead(self.campaign), self.campaign.step
        if openings := self.record.openings:
            ahead["final_evaluation"] = sum(len(o.programs) * len(o.seeds) for o in openings)
        pending = (name for name in ahead if name == step or not self.record.step(name))
        return sum(max(0, ahead[name] - self.counts[name]) for name in pending)


def outcome(record: Record) -> str:
    """How the last command left the campaign, in a sentence."""
    end = record.all(End)[-1]
    if end.status == "completed":
        return Summary(record).headline
    if end.status == "screened" and (step := record.step("screening")):
        return f"Screened: {step.summary}."
    return end.reason or f"It was {end.status}."
