"""A draft's folder: it keeps the turns, and becomes the study once a draft is accepted."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from slugify import slugify

from labwright.agents.seats import seat_for
from labwright.campaign.consult import consulting
from labwright.campaign.drafter.attempt import SPEC, amend
from labwright.campaign.drafter.material import Material
from labwright.campaign.drafter.qualifying import FlawError
from labwright.campaign.drafter.rounds import Accepted, Rounds
from labwright.errors import InputError
from labwright.inputs import require_empty
from labwright.settings import Seat, Settings
from labwright.study.load import ORIGINAL

OWN = ".draft"
NOTHING_SPENT = {"cost_usd": 0.0, "tokens": 0, "seconds": 0.0}

Result = dict[str, Any]


def default_folder(material: Material) -> Path:
    """The same material has the same folder, so that a command which was stopped goes on."""
    words = material.roots["code"].name if material.code else material.outline
    name = slugify(words, max_length=30, word_boundary=True) or "study"
    return Path("studies", f"{name}-{material.hash[:6]}")


def draft_study(material: Material, folder: Path, settings: Settings) -> Result:
    """Gives what `draft --json` prints. Its `status` is qualified, unreproduced or failed."""
    began, mark = time.monotonic(), folder / OWN / f"{material.hash[:16]}.json"
    check_unused(folder, mark)
    if (folder / SPEC).exists():  # It is the user's now, edits and all.
        return {**json.loads(mark.read_bytes()), "study": str(folder), **NOTHING_SPENT}
    with consulting(mark.parent, settings) as panel:
        mark.touch()
        rounds = Rounds(panel, material)
        attempt = rounds.qualifier.folder
        try:
            accepted = rounds.run()
        except FlawError as flaw:
            result: Result = {"status": "failed", "reason": str(flaw), "attempt": str(attempt)}
        else:
            complete(attempt, material, accepted, seat_for(settings, "drafting"))
            result = describe(accepted) | {"study": str(folder)}
            mark.write_text(json.dumps(result), encoding="utf-8")
            publish(attempt, folder)
    seconds = round(time.monotonic() - began, 1)
    return result | {"cost_usd": panel.purse.usd, "tokens": panel.purse.tokens, "seconds": seconds}


def budget_left(settings: Settings, result: Result) -> list[str]:
    """As assignments, for a campaign that shares one budget with its draft."""
    budget = settings.budget
    left = {
        "usd": max(0, budget.usd - result["cost_usd"]),
        "tokens": budget.tokens and max(0, budget.tokens - result["tokens"]),
        "hours": budget.hours and max(1e-6, budget.hours - result["seconds"] / 3600),
    }
    return [f"budget.{name}={value}" for name, value in left.items() if value is not None]


def check_unused(folder: Path, mark: Path) -> None:
    others = [path for path in mark.parent.glob("*.json") if path != mark]
    if others:
        problem = "it holds a draft of another outline, paper, code or data"
        raise InputError.at(folder, "", problem, "name a new folder with --out")
    if not mark.exists():
        require_empty(folder, but=[OWN])


def complete(study: Path, material: Material, accepted: Accepted, drafter: Seat) -> None:
    """Adds what is the harness's to say."""
    by = drafter.model if drafter.calls_model else drafter.agent
    amend(study, drafted={"by": by, "caveats": accepted.opinion.caveats})
    if material.paper and material.code and (reading := accepted.sketch.paper):
        material.code.write(study / ORIGINAL)
        amend(study, paper=reading.published().model_dump(exclude_none=True))
        if material.paper.suffix.lower() == ".pdf":
            (study / "references").mkdir()
            shutil.copyfile(material.paper, study / "references" / material.paper.name)


def publish(attempt: Path, folder: Path) -> None:
    """study.yaml comes last, so that a folder which has it is whole."""
    for path in sorted(attempt.iterdir(), key=lambda path: path.name == SPEC):
        shutil.rmtree(folder / path.name, ignore_errors=True)
        path.replace(folder / path.name)
    attempt.rmdir()


def describe(accepted: Accepted) -> Result:
    measured, found = accepted.measured, accepted.measured.reproduction
    missed = found and not found.holds
    return {
        "status": "unreproduced" if missed else "qualified",
        "reason": accepted.sketch.gap if missed else None,
        "rounds": accepted.rounds,
        "baseline": {"mean": measured.mean, "noise": measured.noise},
        "reproduction": found and found.sentence,
        "detectable_gain": measured.detectable,
        "trial_seconds": measured.seconds,
        "warning": measured.warning,
        "notes": accepted.sketch.notes,
        "tests": accepted.opinion.tests,
    }
