"""An arm of the exploration, and two arms on one pool of workers."""

from collections import deque
from collections.abc import Iterable

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.facts.scores import BySeed, broken_guards
from labwright.ledger.entries.search import Arm, Candidate
from labwright.ledger.entries.series import Heritage
from labwright.ledger.entries.trials import Trial
from labwright.search.halving import divide_budget, leads, ranked, unseats
from labwright.search.tuner import Tuner
from labwright.study.spec import Params

DIRECTIONS = 4

Place = tuple[str, int]
"""A program and a seed."""


class Race:
    """One arm: proposes candidates, then repeats the best of them on further shared seeds."""

    def __init__(self, campaign: Campaign, arm: Arm, trials: int, baseline: BySeed):
        self.campaign = campaign
        self.arm = arm
        self.budget = trials
        self.baseline = baseline
        self.spec = campaign.record.spec
        self.wanted, rounds = divide_budget(trials, noisy=not self.spec.deterministic)
        self.rounds = deque(rounds)
        self.candidates: dict[str, Candidate] = {}
        self.programs: dict[str, BySeed] = {}
        self.queue: deque[Order] = deque()
        self.due: set[Place] = set()
        """The trials that this round still waits for."""
        self.early: dict[Place, Trial | None] = {}
        """Those of the next round that have begun. They count only once it starts."""
        self.issued = 0
        self.seeds_used = 1
        self.cut_short: str | None = None
        self.known = {
            candidate.number: candidate
            for candidate in campaign.record.all(Candidate)
            if (candidate.arm, candidate.seed) == (arm, campaign.settings.seed)
        }
        # The control has no ideas: it is the tuner beside agents, and chance beside the tuner.
        random = arm == "control" and not campaign.has_agents
        self.tuner = Tuner(self.spec.knobs, campaign.seed(arm), random)
        self.tuner.note(campaign.baseline.params)
        self._tell(campaign.baseline.params, first := baseline[campaign.search_seed(0)])
        if series := campaign.record.series:
            self._recall(series.arm(arm), first)

    def enter(self, candidates: dict[str, Candidate], accepted: Iterable[str]) -> None:
        """Takes the agents' candidates instead of proposing any. Only the accepted may win."""
        if len(candidates) < self.wanted:
            self._shrink(len(candidates))
        self.candidates, self.wanted = candidates, 0
        for program in accepted:
            trial = self.campaign.lab.recorded(self._order(program, self.campaign.search_seed(0)))
            self.programs[program] = {trial.seed: trial} if trial else {}

    def next_order(self) -> Order | None:
        if len(self.candidates) < self.wanted:
            self._propose()
        while not self.due and self.rounds:
            self._start_round()
        if not self.queue and self.rounds:
            self._run_ahead()
        if not self.queue:
            return None
        self.issued += 1
        return self.queue.popleft()

    def finished(self, trial: Trial) -> None:
        if (place := (trial.program, trial.seed)) in self.early:
            self.early[place] = trial
            return
        self.due.remove(place)
        if not self.programs[trial.program]:
            self._tell(self.candidates[trial.program].params, trial)
        self.programs[trial.program][trial.seed] = trial

    def best(self) -> str:
        return next(iter(self.directions()), self.campaign.baseline.hash)

    def directions(self) -> list[str]:
        """What could be the winner, best first, and one program an idea."""
        standing = ranked(self.spec, self.programs, self.baseline)
        incumbent = self.campaign.record.incumbent_trials(self.arm)
        sound = [p for p in standing if self._would_win(p, {t.seed: t for t in incumbent})]
        by_idea: dict[object, str] = {}
        # The rest had fewer seeds than the first, so they are no evidence if it does not lead.
        for program in sound if sound[:1] == standing[:1] else []:
            by_idea.setdefault(self.candidates[program].cycle or program, program)
        return [*list(by_idea.values())[:DIRECTIONS], *(t.program for t in incumbent[:1])]

    def _would_win(self, program: str, incumbent: BySeed) -> bool:
        trials = self.programs[program]
        contested = incumbent and not broken_guards(self.spec, incumbent, self.baseline)
        return leads(self.spec, trials, self.baseline) and (
            not contested or unseats(self.spec, trials, incumbent)
        )

    def _recall(self, heritage: Heritage, baseline: Trial) -> None:
        merit = self.spec.metric.sign * baseline.metrics[self.spec.metric.name]
        for params, gain in heritage.tried:
            self.tuner.note(params)
            self.tuner.tell(params, None if gain is None else merit + gain)
        if heritage.incumbent and (self.arm == "control" or not self.campaign.has_agents):
            self.tuner.note(self.campaign.record.tree(heritage.incumbent).params)

    def _propose(self) -> None:
        number = len(self.candidates) + 1
        candidate = self.known.get(number) or self._new_candidate(number)
        if not candidate:
            self.wanted = len(self.candidates)
            return
        self.tuner.note(candidate.params)
        self.candidates[candidate.program] = candidate
        self.programs[candidate.program] = {}
        self.due.add(place := (candidate.program, self.campaign.search_seed(0)))
        self.queue.append(self._order(*place))

    def _new_candidate(self, number: int) -> Candidate | None:
        if not budget.search_has_time(self.campaign, number + 2):
            self.cut_short = "budget.hours"
            self._shrink(number - 1)
            return None
        if not (params := self.tuner.propose(number)):
            return None
        campaign = self.campaign
        tree = campaign.baseline.with_params(params)
        program = campaign.ledger.add_tree(tree, campaign.baseline, later=True)
        seed = campaign.settings.seed
        entry = Candidate(arm=self.arm, seed=seed, number=number, program=program, params=params)
        return campaign.ledger.append(entry, later=True)

    def _shrink(self, candidates: int) -> None:
        """After fewer candidates than planned, the rounds get half as many trials as they had."""
        self.rounds = deque(divide_budget(3 * candidates // 2, bool(self.rounds))[1])

    def _start_round(self) -> None:
        self._run_ahead()
        early, self.early = self.early, {}
        self.due = set(early)
        self.seeds_used += self.rounds.popleft().seeds
        for trial in filter(None, early.values()):
            self.finished(trial)

    def _run_ahead(self) -> None:
        """Queues the next round for those that reach it however the trials still due turn out."""
        coming, undecided = self.rounds[0], {program for program, _ in self.due}
        if (sure := coming.survivors - len(undecided)) <= 0:
            return
        through = {p: own for p, own in self.programs.items() if len(own) == self.seeds_used}
        survivors = ranked(self.spec, through, self.baseline)[:sure]
        indices = range(self.seeds_used, self.seeds_used + coming.seeds)
        for seed in map(self.campaign.search_seed, indices):
            for program in survivors:
                if (program, seed) not in self.early:
                    self.early[program, seed] = None
                    self.queue.append(self._order(program, seed))

    def _order(self, program: str, seed: int) -> Order:
        return Order(self.arm, self.campaign.record.tree(program), seed)

    def _tell(self, params: Params, trial: Trial) -> None:
        metric = self.spec.metric
        usable = trial.ok and not broken_guards(self.spec, {trial.seed: trial}, self.baseline)
        self.tuner.tell(params, metric.sign * trial.metrics[metric.name] if usable else None)


class Arms:
    """Gives each free worker to the arm that has used less of its budget."""

    def __init__(self, *races: Race):
        self.races: dict[str, Race] = {race.arm: race for race in races}
        self.trials: list[Trial] = []

    def next_order(self) -> Order | None:
        waiting = sorted(self.races.values(), key=lambda race: race.issued / (race.budget or 1))
        return next(filter(None, (race.next_order() for race in waiting)), None)

    def finished(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.races[trial.purpose].finished(trial)
