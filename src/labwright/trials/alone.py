"""One trial outside any campaign."""

from contextlib import closing

from labwright.sandbox.base import Sandbox
from labwright.study.load import Study
from labwright.study.tree import Tree
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Outcome, Request


def run_alone(study: Study, sandbox: Sandbox, program: Tree, seed: int = 0) -> Outcome:
    """On the search split."""
    with closing(LocalExecutor(study, sandbox, workers=1)) as executor:
        return executor.submit(Request(program, "search", seed)).result()
