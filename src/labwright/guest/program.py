"""The program's side of a trial: answers calls to the functions of `main.py`.

The program can tamper with all of this, so nothing here is a check.
"""

import gc
import importlib
import os
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

from . import workspace
from .wire import Channel, Kind, WireError

probing = False


def main(channel: Channel, paths: dict[str, str]) -> None:
    def log(name: str, value: float, step: float | None = None) -> None:
        if not probing:
            workspace.send_point(channel, name, value, step)

    _, start = channel.receive()
    workspace.enter(start["files"], start["seed"])
    helper = sys.modules["labwright"] = ModuleType("labwright")
    vars(helper).update(seed=start["seed"], public=Path(paths["public"]), log=log)
    del start
    while True:
        _, call = channel.receive()
        if call["probe"]:
            answer_in_fork(channel, call)
        else:
            answer(channel, call)
        del call


def answer(channel: Channel, call: dict[str, Any]) -> None:
    name = call["name"]
    where = "importing main.py"
    try:
        function = getattr(importlib.import_module("main"), name, None)
        if not callable(function):
            reason = f"main.py has no function {name}()"
            return channel.send(Kind.FAILED, {"status": "crashed", "reason": reason})
        where = f"{name}()"
        if call["probe"]:
            where += f", given a batch of {len(call['args'][0])},"
        value = function(*call["args"], **call["kwargs"])
    except BaseException as error:
        return channel.send(Kind.FAILED, workspace.failure(error, where))
    try:
        return channel.send(Kind.ANSWER, value)
    except WireError as error:
        reason = f"the answer of {name}() cannot be sent: {error}"
        return channel.send(Kind.FAILED, {"status": "invalid", "reason": reason})


def answer_in_fork(channel: Channel, call: dict[str, Any]) -> None:
    """Answers from a copy of this process, so that the program keeps no memory of the call."""
    global probing
    state = random.getstate()
    threaded = threading.active_count() > 1
    if not (child := os.fork()):
        try:
            if threaded:
                revive_thread_pools()
            random.setstate(state)  # Python reseeds it in a fork.
            probing = True
            answer(channel, call)
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1]:
        os._exit(1)


def revive_thread_pools() -> None:
    """A fork has no threads but its own, and a pool would wait for ever for the old ones."""
    pools = [each for each in gc.get_objects() if isinstance(each, ThreadPoolExecutor)]
    for pool in pools:
        ThreadPoolExecutor.__init__(pool, pool._max_workers)
    if not pools:
        print("Note: call_each probes a fork of the program, which has none of its threads.")
