"""A review outside any campaign, with a folder and a ledger of its own."""

from pathlib import Path

from slugify import slugify

from labwright.campaign.consult import consulting, require_agent
from labwright.campaign.referee.board import Board, by_code
from labwright.campaign.referee.case import Case
from labwright.errors import InputError
from labwright.home import home
from labwright.inputs import require_empty
from labwright.ledger import glance
from labwright.ledger.reviews import Report
from labwright.outside.files import REVIEW_MARK
from labwright.report.review import review_files
from labwright.settings import Settings
from labwright.study.tree import Tree

AT_ONCE = 6


def has_reviewers(settings: Settings) -> bool:
    if settings.model or settings.command or settings.roles or settings.referee:
        require_agent(settings)  # They would be ignored.
    return settings.agent != "tuner" and bool(settings.referees)


def usual_folder(case: Case, reviewed: list[Path], by_models: bool) -> Path:
    """The same for the same submission, and never inside what is reviewed."""
    stem = slugify(case.submission.title, max_length=30, word_boundary=True) or "paper"
    name = f"{stem}-{case.submission.key}" + "-checks" * (not by_models)
    theirs = (path if path.is_dir() else path.parent for path in map(Path.resolve, reviewed))
    inside = any(Path("reviews").resolve().is_relative_to(folder) for folder in theirs)
    return (home("reviews") if inside else Path("reviews")) / name


def claim(folder: Path, by_models: bool) -> None:
    """It must be new, or hold a review."""
    remedy = "name another folder with --out"
    if not (folder / REVIEW_MARK).is_file():
        require_empty(folder, remedy)
    if (folder / glance.NAME).exists() and not by_models:
        remedy = f"give the settings with which it was made, or {remedy}"
        raise InputError.at(folder, "", "it holds a review by models", remedy)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / REVIEW_MARK).touch()


def review_into(folder: Path, case: Case, settings: Settings) -> Report:
    if not has_reviewers(settings):
        return deliver(folder, by_code(case))
    # Agents mostly wait, so the cores need not limit how many read at once.
    settings = settings.changed({"workers": settings.workers or AT_ONCE}, "settings")
    with consulting(folder, settings) as panel:
        return deliver(folder, Board(panel, case).review())


def deliver(folder: Path, report: Report) -> Report:
    Tree(review_files(report)).write(folder)
    return report
