"""Trials for agents' programs. Only these count, and all workers share their budget."""

import threading

from labwright.campaign import allotment
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.team.workspace import flaw_in
from labwright.facts.ideas import Ideas
from labwright.ledger.entries.search import Candidate, IdeaOutcome
from labwright.ledger.entries.trials import Trial
from labwright.search.changes import fingerprint
from labwright.search.suspicions import refusal, without_addresses
from labwright.study.tree import Tree

MAX_POINTS = 30


class NoTrialError(Exception):
    """Why a program costs no trial. `outcome` is how its idea ends if nothing better follows."""

    def __init__(self, outcome: IdeaOutcome, reason: str):
        super().__init__(reason)
        self.outcome = outcome


class Bench:
    """For ablations and competing baselines, which are few and have no budget of their own."""

    def __init__(self, campaign: Campaign):
        self.campaign = campaign
        self.executor = campaign.executor()
        self.seed = campaign.search_seed(0)

    def hold(self, cycle: int) -> bool:
        """Keeps a trial for the program that the cycle will end with, if there is one to keep."""
        return True

    def measure(self, cycle: int, program: Tree, parent: Tree, last: bool) -> Trial:
        self.vet(program, parent)
        if allotment.spare_trials(self.campaign) < 1:
            raise NoTrialError("unfinished", "budget.total has no trial to spare")
        return self.campaign.lab.run_one(Order("ablation", program, self.seed), self.executor)

    def vet(self, program: Tree, parent: Tree) -> str:
        if flaw := flaw_in(self.campaign, program):
            raise NoTrialError("failed", flaw)
        if (mark := fingerprint(program)) == fingerprint(parent):
            raise NoTrialError("empty", "nothing that runs was changed")
        if reason := refusal(program, parent):
            raise NoTrialError("rejected", reason)
        return mark


class SearchBench(Bench):
    def __init__(self, campaign: Campaign, allowance: int):
        super().__init__(campaign)
        self.allowance = allowance
        self.candidates = {
            candidate.program: candidate
            for candidate in campaign.record.all(Candidate)
            if candidate.cycle and candidate.seed == campaign.settings.seed
        }
        origin = campaign.record.tree(Ideas(campaign.record).origin.program)
        self._owners = {fingerprint(campaign.baseline): 0, fingerprint(origin): 0}
        for program, candidate in self.candidates.items():
            self._owners[fingerprint(campaign.record.tree(program))] = candidate.cycle or 0
        self.fertile = {candidate.cycle for candidate in self.candidates.values()}
        """The cycles that gave a program to test."""
        self._holding: set[int] = set()
        self._lock = threading.RLock()

    def hold(self, cycle: int) -> bool:
        with self._lock:
            if len(self.candidates) + len(self._holding) < self.allowance:
                self._holding.add(cycle)
            return cycle in self._holding

    def release(self, cycle: int) -> None:
        with self._lock:
            self._holding.discard(cycle)

    def measure(self, cycle: int, program: Tree, parent: Tree, last: bool) -> Trial:
        """`last` lets it use the trial that is held for the cycle."""
        mark = self.vet(program, parent)
        with self._lock:
            if (owner := self._owners.get(mark, cycle)) != cycle:
                whose = f"idea #{owner}" if owner else "the baseline or the incumbent"
                raise NoTrialError("repeated", f"it is the same program as {whose}")
            if last:
                self.release(cycle)
            if program.hash not in self.candidates:
                self._admit(cycle, program, parent)
                self._owners[mark] = cycle
        return self.campaign.lab.run_one(Order("search", program, self.seed), self.executor)

    def _admit(self, cycle: int, program: Tree, parent: Tree) -> None:
        if len(self.candidates) + len(self._holding) >= self.allowance:
            raise NoTrialError("unfinished", "the search has no trial to spare")
        ledger = self.campaign.ledger
        candidate = Candidate(
            arm="search",
            seed=self.campaign.settings.seed,
            number=len(self.candidates) + 1,
            program=ledger.add_tree(program, parent, later=True),
            params=program.params,
            cycle=cycle,
        )
        self.candidates[program.hash] = ledger.append(candidate, later=True)
        self.fertile.add(cycle)


def feedback(campaign: Campaign, trial: Trial) -> str:
    """What a proposer may know of a search trial. The evaluator's own output is not part of it."""
    scores = ", ".join(f"{name} {trial.metrics[name]:.5g}" for name in measured(campaign, trial))
    head = (
        f"ok in {trial.seconds:.2g} s: {scores}" if trial.ok else f"{trial.status}: {trial.reason}"
    )
    curves = (f"\n{name}: {thinned(p)}" for name, p in list(trial.self_reported.items())[:5])
    log = trial.logs.get("program")
    printed = f"\nThe program printed:\n{log[-4000:]}" if log else ""
    return without_addresses(head + "".join(curves) + printed)


def thinned(points: list[tuple[float, float]]) -> str:
    kept = dict.fromkeys([*points[:: len(points) // MAX_POINTS + 1], points[-1]])
    return ", ".join(f"{height:.4g} at {step:g}" for step, height in kept)


def measured(campaign: Campaign, trial: Trial) -> list[str]:
    return [m.name for m in campaign.record.spec.measures if m.name in trial.metrics]
