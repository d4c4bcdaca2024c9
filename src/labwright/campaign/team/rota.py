"""Whether a worker may start another cycle, and on what."""

import threading
import time
from collections import deque

from labwright.agents.seats import seat_for
from labwright.campaign import budget
from labwright.campaign.ideation.agenda import Agenda
from labwright.campaign.ideation.asking import PREFIX
from labwright.campaign.team.bench import SearchBench
from labwright.campaign.team.crew import Crew
from labwright.facts.ideas import Ideas
from labwright.gateway.meter import typical_cycle
from labwright.gateway.route import route_of
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.pools import Pool
from labwright.ledger.entries.search import Cycle
from labwright.ledger.entries.turns import Call
from labwright.search.lineages import choose_parents, leaders_of

BARREN_CYCLES = 4


class Rota:
    def __init__(self, crew: Crew, bench: SearchBench, pool: Pool | None):
        self.pool = pool
        self.crew = crew
        self.bench = bench
        self.campaign = crew.campaign
        self.record = crew.campaign.record
        self.settings = crew.settings
        self.share = 1 - self.settings.budget.reserve
        self.cut_short: str | None = None
        ideas = Ideas(self.record)
        ended = {idea.cycle for idea in ideas.ended if idea.outcome != "unfinished"}
        self._unfinished = deque(c for c in ideas.cycles.values() if c.number not in ended)
        self._running: set[int] = set()
        self._lock = threading.Lock()
        pooled = (c for c in self.record.all(Call) if c.turn.startswith(crew.key_of(PREFIX)))
        self._pooled = crew.purse.fraction(pooled)

    def next_cycle(self, worker: int) -> Cycle | None:
        while not self.crew.failure:
            with self._lock:
                if self.cut_short or (self._can_afford_another(worker) and not self._must_wait()):
                    cycle = self._unfinished.popleft() if self._unfinished else self._new(worker)
                    self._running.update([cycle.number] if cycle else [])
                    return cycle
            time.sleep(0.1)
        return None

    def finished(self, cycle: Cycle) -> None:
        self.bench.release(cycle.number)
        with self._lock:
            self._running.remove(cycle.number)

    def _new(self, worker: int) -> Cycle | None:
        ideas = Ideas(self.record)
        number = len(ideas.cycles) + 1
        self.cut_short = self.cut_short or self._limit_reached(ideas, worker)
        if self.cut_short or not self.bench.hold(number):
            return None
        parent, other = choose_parents(ideas, worker, number, self.settings.agents)
        place = {"seed": self.settings.seed, "number": number, "worker": worker}
        if request := self._next_request(ideas):
            parent, other = (leaders_of(ideas) or [ideas.origin.program])[0], None
        elif self.pool and (item := Agenda(ideas, self.pool).next_item()):
            parent, other = item.parent, None
            place |= {"finalist": item.finalist, "component": item.component}
        # A person's test and a pool's component are checked whatever they score.
        lean = self.settings.agents.cycle == "lean" and not request and "finalist" not in place
        cycle = Cycle(**place, parent=parent, other=other, request=request, lean=lean)
        return self.campaign.ledger.append(cycle, later=True)

    def _must_wait(self) -> bool:
        """Other ideas would take the budget from the pool's remaining components."""
        if not self.pool or self._unfinished:
            return False
        ideas = Ideas(self.record)
        return Agenda(ideas, self.pool).waits_for(self._running) and not self._next_request(ideas)

    def _next_request(self, ideas: Ideas) -> int | None:
        inbox.collect(self.campaign.ledger, Guidance)
        tests = [each.seq for each in self.record.all(Guidance) if each.form == "test"]
        taken = {cycle.request for cycle in ideas.cycles.values()} if tests else set()
        return next((seq for seq in tests if seq not in taken), None)

    def _can_afford_another(self, worker: int) -> bool:
        """Money that is spread over more cycles than it can finish buys nothing."""
        if not self._running:
            return True
        purse, key_of, ideas = self.crew.purse, self.crew.key_of, Ideas(self.record)
        ours = tuple(key_of(f"{number:03}-") for number in self._running)
        since = self.record.since(Call, min(ideas.cycles[n].seq for n in self._running))
        gone = purse.fraction_without(call for call in since if call.turn.startswith(ours))
        if whole := len(ideas.ended) - ideas.outcomes["unfinished"]:
            each = (gone - self._pooled) / whole
        else:
            route = route_of(seat_for(self.settings, "execution", worker))
            each = purse.fraction([typical_cycle(route)] if route else [])
        return gone + each * (len(self._running) + 1) <= self.share

    def _limit_reached(self, ideas: Ideas, worker: int) -> str | None:
        limits = self.settings.budget
        if limits.ideas is not None and len(ideas.cycles) >= limits.ideas:
            return "budget.ideas"
        # The race adds half as many trials again, and the control matches the sum.
        later = len(self.bench.candidates) * (0.5 + 1.5 * self.settings.control.share)
        if not budget.search_has_time(self.campaign, round(later) + 1):
            return "budget.hours"
        streak, fertile = BARREN_CYCLES + self.settings.worker_count, self.bench.fertile
        since = max((r.seq for r in self.record.all(Rerun) if r.step == "exploration"), default=0)
        latest = [idea for idea in ideas.ended[-streak:] if idea.seq > since]
        if len(latest) == streak and not any(idea.cycle in fertile for idea in latest):
            return "a run of cycles with no program to test"
        return self.crew.spent("idea", worker, self.share)
