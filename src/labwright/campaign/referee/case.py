"""A submission with what code has found out about it, from a run folder or from any other."""

import posixpath
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from labwright.audit.run import audit_run
from labwright.campaign.referee.gathering import read_submission
from labwright.campaign.referee.submission import Submission
from labwright.campaign.team.dossier import dossier_files
from labwright.errors import InputError
from labwright.facts.catalogue import compute_facts
from labwright.facts.fact import as_printed
from labwright.facts.summary import Summary
from labwright.guest.desk import OWN
from labwright.ledger.entries.trials import ARTEFACTS
from labwright.ledger.outputs import Audit, Check, Finding, Manuscript
from labwright.ledger.record import Record
from labwright.ledger.reviews import Doubt
from labwright.ledger.store import Ledger
from labwright.outside.files import suffix
from labwright.outside.folder import read_folder
from labwright.outside.run import check_folder
from labwright.review.checklist import checklist
from labwright.review.doubts import ledger_answers
from labwright.study.spec import Params
from labwright.study.tree import Tree

# A file that marks a study or a run folder, and the folders beside it that no reviewer may see.
SEALED = {"study.yaml": ("data/search/", "data/final/"), "result.json": (f"{ARTEFACTS}/",)}
HIDDEN = "The paper's pictures, the search and final data, and the logs of final trials."


@dataclass(frozen=True)
class Case:
    submission: Submission
    findings: list[Finding]
    checks: list[Check] = field(default_factory=list)
    answers: dict[Doubt, Check] = field(default_factory=dict)
    """The ledger's, if there is one."""
    knobs: dict[str, Params] = field(default_factory=dict)
    """For each arm, the values that the sceptic's test may change. Empty if none can be run."""


def recorded_case(record: Record) -> Case:
    """The campaign's own paper, as the ledger has it."""
    folder = record.output(Manuscript).folder
    file = f"{folder}/paper.tex"
    source = record.source_of(record.versions[folder])
    case = with_ledger(record, folder, Submission.of(source, file=file), record.output(Audit))
    arms = {arm: record.opening.arms[arm] for arm in ("winner", "baseline")}
    knobs = {arm: params for arm, each in arms.items() if (params := record.tree(each).params)}
    return replace(case, knobs=knobs)


def run_case(run: Path, path: Path) -> Case:
    """The paper as it lies in the run folder, with a person's edits. `path` may name a version."""
    with closing(Ledger(run)) as ledger:
        record = ledger.record
        if not record.step(Manuscript.step):
            raise InputError.at(run, "", "it has no paper yet", "finish it with `labwright resume`")
        named = path.resolve().relative_to(run.resolve()).parts[:1]
        folder = next((n for n in named if n in record.versions), record.output(Manuscript).folder)
        paper = read_submission(run / folder / "paper.tex")
        places = tuple(f"{folder}/{each.removeprefix(f'{folder}/')}" for each in paper.origins)
        paper = replace(paper, file=f"{folder}/paper.tex", origins=places)
        return with_ledger(record, folder, paper, audit_run(run))


def with_ledger(record: Record, folder: str, paper: Submission, audit: Audit) -> Case:
    """Referees get what the writer had, and nothing else of the run folder."""
    summary = Summary(record.until(record.versions[folder].output["head"]))
    dossier = dossier_files(summary, compute_facts(summary))
    tree = Tree({name.removeprefix(f"{OWN}/"): content for name, content in dossier.items()})
    text = "\n".join(map(as_printed, paper.lines))
    shown = Submission.of(text, tree, paper.file)
    shown = replace(shown, title=summary.spec.title, left_out=(HIDDEN,), origins=paper.origins)
    return Case(shown, audit.findings, checklist(summary, audit), ledger_answers(summary))


def outside_case(path: Path, code: Path | None, audited: bool) -> Case:
    """The audit reads the files that the referees get, so its findings can be followed up."""
    submission = without_sealed(read_submission(path, code))
    if not audited:
        return Case(submission, [])
    folder = read_folder(path)
    sources = {n: text for n, text in folder.texts.items() if suffix(n) in (".tex", ".bib", ".bbl")}
    others = {n: text for n, text in submission.files.files.items() if n != submission.file}
    return Case(submission, check_folder(replace(folder, texts=sources | others)).findings)


def without_sealed(submission: Submission) -> Submission:
    """A user's folder may hold a study or a run folder."""
    files = submission.files.files
    places = map(posixpath.split, files)
    sealed = tuple(posixpath.join(at, each) for at, name in places for each in SEALED.get(name, ()))
    kept = {
        n: text for n, text in files.items() if n == submission.file or not n.startswith(sealed)
    }
    if len(kept) == len(files):
        return submission
    note = "A study's search and final data, and what its evaluator saved."
    return replace(submission, files=Tree(kept), left_out=(*submission.left_out, note))
