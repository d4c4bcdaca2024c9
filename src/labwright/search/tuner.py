"""The proposer that needs no model: Optuna over the study's knobs."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState, create_trial

from labwright.hashing import derive_seed
from labwright.study.spec import Knob, Params

optuna.logging.set_verbosity(optuna.logging.WARNING)

ATTEMPTS = 200
MAX_HISTORY = 600
KEPT = 100
BLANK = create_trial(state=TrialState.RUNNING)


class Tuner:
    """Each proposal depends only on its number and on what was told, so a resume repeats it."""

    def __init__(self, knobs: dict[str, Knob], seed: int, random: bool = False, startup: int = 10):
        self.knobs = knobs
        self.seed = seed
        self.random = random
        self.startup = startup
        self.space = {name: distribution(knob) for name, knob in knobs.items()}
        self.seen: set[tuple[Any, ...]] = set()
        self.told: list[FrozenTrial] = []
        self._restart()

    def note(self, params: Params) -> None:
        """Never propose these values."""
        self.seen.add(tuple(params[name] for name in self.knobs))

    def propose(self, number: int) -> Params | None:
        """New values, or None when every combination has been tried."""
        for drawn in itertools.islice(self._draws(number), ATTEMPTS if self.knobs else 0):
            params = {name: from_optuna(knob, drawn[name]) for name, knob in self.knobs.items()}
            if tuple(params.values()) not in self.seen:
                return params
        return None

    def tell(self, params: Params, score: float | None) -> None:
        """Higher is better. A failure has no score: TPE counts a pruned trial among the worst."""
        if self.random or not all(knob.allows(params[name]) for name, knob in self.knobs.items()):
            return
        inner = {name: to_optuna(knob, params[name]) for name, knob in self.knobs.items()}
        state = TrialState.PRUNED if score is None else TrialState.COMPLETE
        trial = create_trial(state=state, value=score, params=inner, distributions=self.space)
        self.told.append(trial)
        self.study.add_trial(trial)

    def _draws(self, number: int) -> Iterator[dict[str, Any]]:
        """Chance follows a repeat. Late in a long search most draws are repeats, so it is cheap."""
        seed = derive_seed(self.seed, number, 0)
        yield self._by_chance(RandomSampler(seed)) if self.random else self._by_tpe(seed)
        sampler = RandomSampler(derive_seed(self.seed, number, 1))
        while True:
            yield self._by_chance(sampler)

    def _by_chance(self, sampler: RandomSampler) -> dict[str, Any]:
        draw = partial(sampler.sample_independent, self.study, BLANK)
        return {name: draw(name, values) for name, values in self.space.items()}

    def _by_tpe(self, seed: int) -> dict[str, Any]:
        self.study.sampler = TPESampler(seed=seed, n_startup_trials=self.startup)
        trial = self.study.ask(self.space)
        # It comes back through `tell`, rounded. TPE ignores a failed trial.
        self.study.tell(trial, state=TrialState.FAIL)
        if trial.number > MAX_HISTORY:
            self._restart()
        return trial.params

    def _restart(self) -> None:
        """Keeps the best and the latest, since a proposal's cost grows with the history."""
        older = [trial for trial in self.told[:-KEPT] if trial.value is not None]
        best = sorted(older, key=lambda trial: trial.values[0])[-KEPT:]
        self.told = best + self.told[-KEPT:]
        self.study = optuna.create_study(direction="maximize")
        self.study.add_trials(self.told)


def distribution(knob: Knob) -> BaseDistribution:
    if knob.choices is not None:
        return CategoricalDistribution(range(len(knob.choices)))
    low, high = knob.span
    if knob.type == "int":
        return IntDistribution(int(low), int(high), log=knob.log)
    return FloatDistribution(low, high, log=knob.log)


def to_optuna(knob: Knob, value: Any) -> Any:
    return value if knob.choices is None else knob.choices.index(value)


def from_optuna(knob: Knob, value: Any) -> Any:
    if knob.choices is not None:
        return knob.choices[value]
    if knob.type == "int":
        return int(value)
    # The fewest digits that keep its place in the range, so that the paper can print it exactly.
    rounded = (float(f"{value:.{digits}g}") for digits in range(4, 18))
    place = knob.position(value)
    return next(r for r in rounded if knob.allows(r) and abs(knob.position(r) - place) < 1e-4)
