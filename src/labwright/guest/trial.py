"""The `trial` that an evaluator receives."""

import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import causal, workspace
from .batches import Batches
from .caller import Caller
from .command import Given, Outputs, as_files
from .exposed import Exposed
from .items import ItemLog, fingerprint
from .score import Score
from .twists import Twist
from .wire import Kind

SHORTEST_COLUMN = 5


class Trial:
    def __init__(self, caller: Caller, start: dict[str, Any], paths: dict[str, str]):
        self.seed: int = start["seed"]
        self.split: str = start["split"]
        self.condition: str | None = start["condition"]
        self.data = Path(paths[self.split])
        self.public = Path(paths["public"])
        self.search = Path(paths["search"])
        self.mounts = workspace.mounts_in(paths)
        self.items = ItemLog(enabled=start["detailed"])
        self.timed: set[int] = set()
        self._caller = caller
        self.batches = Batches(caller, self.seed)
        self.twist = Twist(start["twist"], self.seed)

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function of the program. Its state lasts for the trial."""
        self.items.note(name, given := [*args, *kwargs.values()])
        values = self.twist.arguments(given)
        named = dict(zip(kwargs, values[len(args) :], strict=True))
        request = {"name": name, "args": tuple(values[: len(args)]), "kwargs": named}
        return self._passed(name, self._caller.ask(f"{name}()", request), given)

    def call_each(self, name: str, items: Any) -> Any:
        """Calls a function on a batch, and checks that each answer depends on its item alone."""
        self.items.note(name, [checked_batch("call_each", items)])
        return self._passed(name, self.batches.each(name, items), [items])

    def call_causal(self, name: str, sequence: Any) -> Any:
        """Calls a function on a sequence, and checks that no answer depends on later items."""
        self.items.note(name, [checked_batch("call_causal", sequence)], by_row=False)
        return self._passed(name, self.batches.causal(name, sequence), [sequence])

    def expose(self, fn: Any, max_calls: int | None = None) -> Exposed:
        """A handle to pass to `call`, through which the program calls `fn`, or steps it."""
        handles, gymnasium = self._caller.exposed, sys.modules.get("gymnasium")
        if gymnasium and isinstance(fn, gymnasium.Env):
            from .environment import ExposedEnvironment

            handles.append(ExposedEnvironment(len(handles), fn, max_calls, self.seed))
        else:
            handles.append(Exposed(len(handles), fn, max_calls))
        self.items.note_handle(handles[-1], fn)
        return handles[-1]

    def time(self, name: str, inputs: Iterable[Any]) -> tuple[NDArray[np.float64], list[Any]]:
        """The seconds for each input but the first, which warms the program, and all answers."""
        seconds, answers = [], []
        for each in inputs:
            args = each if isinstance(each, tuple) else (each,)
            if (mark := fingerprint([name, args])) in self.timed:
                raise ValueError("trial.time got an input twice, so a cache would win: vary them")
            self.timed.add(mark)
            answers.append(self.call(name, *args))
            seconds.append(self._caller.seconds)
        if len(seconds) < 2:
            raise ValueError("trial.time needs two inputs or more, as the first is not timed")
        return np.array(seconds[1:]), answers

    def run(self, argv: str | Sequence[Any], files: Given = ()) -> Outputs:
        """Runs a command in the program's folder, and gives the files that it wrote."""
        words = shlex.split(argv) if isinstance(argv, str) else [str(word) for word in argv]
        name, given = shlex.join(words)[:200], as_files(files)
        self.items.note(f"run {words[0]}", [words, given], by_row=False)
        request = {"name": name, "command": True, "args": (words, given), "kwargs": {}}
        match self._caller.ask(f"`{name}`", request):
            case (dict(written), str(stdout)) if all(type(f) is bytes for f in written.values()):
                outputs = Outputs(written)
                outputs.stdout, outputs.seconds = stdout, self._caller.seconds
                return outputs
            case _:
                return self.reject("the program sent a malformed message")

    def score(self, fn: Callable[..., Any], *columns: Any, groups: Any = None) -> Score:
        """A metric over a whole set, in a form whose items can be resampled."""
        if self.batches.sequences and groups is None and columns:
            groups = causal.blocks(len(columns[0]))
        return Score(fn, columns, groups)

    def reset(self) -> None:
        """Restarts the program in a new sandbox."""
        self._caller.restart()

    def log(self, name: str, value: float, step: float | None = None) -> None:
        workspace.send_point(self._caller.channel, name, value, step)

    def save(self, name: str, data: Any) -> None:
        """Keeps a file in the run folder."""
        file = workspace.inner_path(name), workspace.as_bytes(data)
        self._caller.channel.send(Kind.SAVE, file)

    def reject(self, reason: str) -> NoReturn:
        """Ends the trial as invalid, in a way that no `except` can undo."""
        self._caller.reject(str(reason))

    def _passed(self, name: str, answer: Any, given: list[Any]) -> Any:
        if hides_nan(answer):
            self.reject(f"the answer of {name}() holds None or text for a non-finite number")
        return self.twist.answer(name, answer, given)


def hides_nan(answer: Any) -> bool:
    """NumPy makes NaN of None and of "nan", so an evaluator could be handed one unawares."""
    textual = isinstance(answer, np.ndarray) and answer.dtype.kind in "SU" and answer.ndim
    if not (textual or isinstance(answer, list | tuple)) or len(answer) < SHORTEST_COLUMN:
        return False
    if all(isinstance(each, np.ndarray) and each.dtype.kind not in "SU" for each in answer):
        return False  # Checked already, and too large to copy.
    try:
        finite = np.isfinite(np.asarray(answer, np.float64)).all()
    except (ValueError, TypeError):
        return False
    # Among whole numbers, None is a common way to abstain.
    return not finite and set(map(type, answer)) != {int, type(None)}


def checked_batch(method: str, items: Any) -> Any:
    if not isinstance(items, np.ndarray | list | tuple):
        raise TypeError(f"{method} takes an array or a list, not a {type(items).__name__}")
    return items
