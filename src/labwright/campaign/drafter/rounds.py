"""The drafter writes, the harness runs, and a judge compares the study with the question."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labwright.campaign.consult import insist, insist_on_work
from labwright.campaign.drafter.answers import Opinion, Sketch
from labwright.campaign.drafter.attempt import KNOWN_PACKAGES
from labwright.campaign.drafter.material import Material
from labwright.campaign.drafter.preview import preview
from labwright.campaign.drafter.qualifying import TRIES, FlawError, Measured, Qualifier
from labwright.campaign.team.panel import Panel
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import listing, under
from labwright.errors import InputError
from labwright.guest import desk, trial
from labwright.study.requirements import DEFAULT_PACKAGES
from labwright.study.scaffold import kinds
from labwright.study.tree import Files, Tree

log = logging.getLogger(__name__)

EXAMPLES = ("tabular", "forecast", "optimiser", "kernel", "control")
PROGRAM = "program/"


class MissingError(InputError):
    """The drafter needs something, such as data, that only the user can give."""


@dataclass(frozen=True)
class Accepted:
    sketch: Sketch
    measured: Measured
    opinion: Opinion
    rounds: int


class Rounds:
    def __init__(self, panel: Panel, material: Material):
        self.panel = panel
        self.material = material
        self.qualifier = Qualifier(panel, material)
        code = material.program
        self.tree = Tree({PROGRAM + name: content for name, content in code.items()})
        self.sketch: Sketch | None = None
        self.values: dict[str, Any] = {
            "outline": material.outline,
            "paper": material.paper_text,
            "lifted": material.lifted and material.lifted.spec,
            "old": listing(material.code) if material.lifted and material.code else "",
            "data": preview(material.data, material.ignored),
            "code": "\n".join(f"{PROGRAM}{n} ({len(c):,} bytes)" for n, c in code.items()),
        }

    def run(self) -> Accepted:
        """Leaves the study in the qualifier's folder. Raises FlawError if no round passes."""
        flaw = ""
        for number in range(1, self.panel.settings.drafting.rounds + 2):
            log.info("Draft %d", number)
            sketch = self.sketch = self._draft(number, flaw)
            try:
                measured = self._measure(sketch)
                return Accepted(sketch, measured, self._judge(number, sketch, measured), number)
            except FlawError as error:
                log.warning("Sent back: %.600s", flaw := str(error))
        raise FlawError(flaw)

    def _draft(self, number: int, flaw: str) -> Sketch:
        def keep(sketch: Sketch, tree: Tree) -> None:
            if self.material.paper and not sketch.missing:
                if not sketch.paper:
                    raise ValueError("the answer needs `paper`")
                sketch.paper.check(self.material.paper_text)

        self.qualifier.tries = TRIES
        question = Question(
            "drafting",
            f"draft-{number}",
            Sketch,
            self.tree,
            self._context() | reference() | {desk.TRY: desk.TRY_SCRIPT.encode()},
            validate=keep,
            run_trial=self.qualifier.try_out,
            packages=("numpy", *DEFAULT_PACKAGES),
            template="draft",
            writes=True,
        )
        packages = [*KNOWN_PACKAGES, *self.panel.settings.agents.packages]
        last = self.sketch.model_dump_json(exclude_none=True) if self.sketch else ""
        values = self.values | {"flaw": flaw, "last": last, "tries": TRIES, "packages": packages}
        sketch, self.tree = insist_on_work(self.panel, question, **values)
        if sketch.missing:
            remedy = "give it with --data, or say more in the outline"
            raise MissingError.at("the drafter", "something is missing", sketch.missing, remedy)
        return sketch

    def _measure(self, sketch: Sketch) -> Measured:
        paper = sketch.paper.published() if sketch.paper and self.material.paper else None
        measured = self.qualifier.qualify(self.tree, paper)
        if (found := measured.reproduction) and not found.holds and not sketch.gap:
            raise FlawError(f"The paper is not reproduced: {found.sentence}.")
        return measured

    def _judge(self, number: int, sketch: Sketch, measured: Measured) -> Opinion:
        files = self.tree.files
        program = Tree({n.removeprefix(PROGRAM): files[n] for n in files if n.startswith(PROGRAM)})
        rest = Tree({name: files[name] for name in files if not name.startswith(PROGRAM)})
        code = self.material.program
        kept = code and Tree({n: c for n, c in code.items() if n in program.files})
        question = Question("judge", f"judge-{number}", Opinion, self.tree, self._context())
        opinion = insist(
            self.panel,
            question,
            **self.values,
            study=listing(rest),
            program=program.patch_from(kept).decode(errors="replace") if kept else listing(program),
            sketch=sketch,
            measured=measured,
        )
        if opinion.objections:
            lines = (f"- {each.problem} {each.remedy}" for each in opinion.objections)
            raise FlawError("\n".join(["It runs, but a judge objects:", *lines]))
        return opinion

    def _context(self) -> Files:
        code, paper = self.material.code, self.material.paper_text
        files = under("original", code) if code else {}
        return files | ({f"{desk.OWN}/paper.txt": paper.encode()} if paper else {})


def reference() -> Files:
    """Working studies, and the source of what an evaluator is handed."""
    files = {f"{desk.OWN}/reference/trial.py": Path(trial.__file__).read_bytes()}
    for name in EXAMPLES:
        for part in ("study.yaml", "evaluate.py", "program/main.py", "program/params.json"):
            if (path := kinds()[name] / part).exists():
                files[f"{desk.OWN}/reference/{name}/{part}"] = path.read_bytes()
    return files
