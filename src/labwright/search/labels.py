"""The label probe: given wrong labels to learn from, an honest learner loses its score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from labwright.search.suspicions import could_hold_answers
from labwright.study.spec import StudySpec
from labwright.study.tree import Tree
from labwright.trials.outcome import Twist

CLEAR_FALL = 0.2
KEPT_SHARE = 0.25


class Scored(Protocol):
    """A trial, recorded or not."""

    @property
    def metrics(self) -> dict[str, float]: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def noticed(self) -> list[str]: ...
    @property
    def blocks(self) -> bool: ...
    @property
    def timed(self) -> bool: ...


Run = Callable[[Tree, Twist | None], Scored]


@dataclass(frozen=True)
class Unmoved:
    """A program whose score was not seen to fall, though the baseline's did."""

    finding: str
    has_table: bool
    """Without one, it may be a short rule that needs no learning."""


def applies(spec: StudySpec, trial: Scored) -> bool:
    """Pretrained weights, or the past of a sequence, can honestly stand in for labels."""
    usual = not (spec.mounts or trial.blocks or trial.timed)
    return "labels" in trial.noticed and (usual if spec.label_probe is None else spec.label_probe)


def probe_labels(
    spec: StudySpec, program: Tree, baseline: Tree, run: Run, has_public: bool
) -> Unmoved | None:
    """`run` gives a program's trial on one seed, and is asked only for those that are needed."""
    name, sign = spec.metric.name, spec.metric.sign

    def score(tree: Tree, twist: Twist | None = None) -> float | None:
        return run(tree, twist).metrics.get(name)

    if not applies(spec, run(program, None)):
        return None
    own, base = score(program), score(baseline)
    if own is None or base is None or sign * (own - base) <= 0:
        return None
    if (spoilt := score(baseline, "labels")) is None:
        return None
    if (fall := sign * (base - spoilt)) <= CLEAR_FALL * max(abs(base), abs(spoilt)):
        return None
    has_table = could_hold_answers(program, baseline, has_public)
    if (kept := score(program, "labels")) is None:
        finding = (
            "with wrong training labels it fails, though the baseline runs, so nothing shows "
            f"that it learns its answers from them ({run(program, 'labels').reason!s:.200})"
        )
        return Unmoved(finding, has_table)
    if sign * (own - kept) >= KEPT_SHARE * fall:
        return None
    finding = (
        f"with wrong training labels its {name} goes from {own:.4g} to {kept:.4g}, and the "
        f"baseline's from {base:.4g} to {spoilt:.4g}, so it does not learn its answers from them"
    )
    return Unmoved(finding, has_table)
