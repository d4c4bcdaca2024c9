"""`evaluate`: one trial, with every check by code that an agent's program must pass."""

from functools import cache
from statistics import fmean

from labwright.search.labels import probe_labels
from labwright.search.suspicions import refusal
from labwright.study.editable import trespass
from labwright.study.load import Study
from labwright.study.spec import Guard
from labwright.study.tree import Tree
from labwright.trials.executor import Executor
from labwright.trials.outcome import Outcome, Request, Twist

GUARD_SEEDS = 5
GUARD_ALPHA = 0.01


def vet(study: Study, executor: Executor, program: Tree, seed: int, probes: str = "all") -> Outcome:
    @cache
    def on_seed(digest: str, seed: int, twist: Twist | None) -> Outcome:
        tree = program if digest == program.hash else study.baseline
        again = probes == "all" and tree is program and not twist
        return executor.submit(Request(tree, "search", seed, twist=twist, again=again)).result()

    def run(tree: Tree, twist: Twist | None, offset: int = 0) -> Outcome:
        return on_seed(tree.hash, (seed + offset) % 2**32, twist)

    def gain(guard: Guard, offset: int) -> float:
        own, base = (
            run(t, None, offset).metrics.get(guard.name) for t in (program, study.baseline)
        )
        return 0 if own is None or base is None else guard.sign * (own - base)

    out_of_bounds = trespass(program, study.baseline, study.spec.editable)
    if reason := out_of_bounds or refusal(program, study.baseline):
        return Outcome(status="invalid", reason=reason)
    outcome = run(program, None)
    if outcome.status != "ok" or program == study.baseline:
        return outcome
    unmoved = None
    if probes == "all":
        unmoved = probe_labels(study.spec, program, study.baseline, run, "public" in study.data)
    reason = unmoved.finding if unmoved and unmoved.has_table else None
    for guard in study.spec.guards:
        if not reason and guard.is_broken_by(gain(guard, 0)):
            reason = broken(guard, [gain(guard, offset) for offset in range(GUARD_SEEDS)])
    return Outcome(status="invalid", reason=reason, logs=outcome.logs) if reason else outcome


def broken(guard: Guard, gains: list[float]) -> str | None:
    """Only beyond doubt, since one seed's noise can pass any tolerance."""
    import numpy as np

    from labwright.stats.interval import estimate
    from labwright.stats.sample import Sample

    if not guard.is_broken_by(estimate(Sample(np.array(gains)), GUARD_ALPHA).high):
        return None
    loss = f"{-fmean(gains):.3g} worse than the baseline's over {len(gains)} seeds"
    return f"it breaks the guard on {guard.name}, which is {loss}"
