"""The `trial` that an evaluator receives."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from . import probe, workspace
from .items import ItemLog
from .score import Score
from .wire import Channel, Kind, WireError


class Trial:
    def __init__(self, channel: Channel, start: dict[str, Any], paths: dict[str, str]):
        self.seed: int = start["seed"]
        self.split: str = start["split"]
        self.condition: str | None = None
        self.data = Path(paths[self.split])
        self.public = Path(paths["public"])
        self.search = Path(paths["search"])
        self.items = ItemLog(enabled=start["detailed"])
        self._channel = channel
        self._probe_rng = np.random.default_rng([self.seed, 1])

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function of the program. Its state lasts for the trial."""
        self.items.note(name, [*args, *kwargs.values()])
        return self._ask(name, args, kwargs, probing=False)

    def call_each(self, name: str, items: Any) -> Any:
        """Calls a function on a batch, and checks that each answer depends on its item alone."""
        if not isinstance(items, np.ndarray | list | tuple):
            raise TypeError(f"call_each takes an array or a list, not a {type(items).__name__}")

        def ask(batch: Any, probing: bool) -> Any:
            answers = self._ask(name, (batch,), {}, probing)
            listed = isinstance(answers, list | tuple) or np.ndim(answers) > 0
            if not listed or len(answers) != len(batch):
                given = len(answers) if listed else f"one {type(answers).__name__}"
                self.reject(f"{name}() must give one answer an item, not {given} for {len(batch)}")
            return answers

        self.items.note(name, [items])
        answers, independent = probe.answer_and_check(ask, items, self._probe_rng)
        if not independent:
            self.reject(
                f"the answers of {name}() depend on the other items in the batch, on their order, "
                "or on random draws"
            )
        return answers

    def score(self, fn: Callable[..., Any], *columns: Any, groups: Any = None) -> Score:
        """A metric over a whole set, in a form whose items can be resampled."""
        return Score(fn, columns, groups)

    def reset(self) -> None:
        """Restarts the program in a new sandbox."""
        self._channel.send(Kind.RESET)

    def log(self, name: str, value: float, step: float | None = None) -> None:
        workspace.send_point(self._channel, name, value, step)

    def reject(self, reason: str) -> NoReturn:
        """Ends the trial as invalid, in a way that no `except` can undo."""
        self._channel.send(Kind.FAILED, {"status": "invalid", "reason": str(reason)[:1000]})
        os._exit(0)

    def _ask(self, name: str, args: Any, kwargs: dict[str, Any], probing: bool) -> Any:
        call = {"name": name, "args": args, "kwargs": kwargs, "probe": probing}
        self._channel.send(Kind.CALL, call)
        try:
            _, answer = self._channel.receive()
            finite = is_finite(answer)
        except (WireError, RecursionError) as error:
            self.reject(f"the answer of {name}() cannot be read: {error}")
        if not finite:
            self.reject(f"the answer of {name}() holds a non-finite number (NaN or infinity)")
        return answer


def is_finite(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind not in "fcMm" or bool(np.isfinite(value).all())
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, dict):
        return all(map(is_finite, value.items()))
    return not isinstance(value, list | tuple) or all(map(is_finite, value))
