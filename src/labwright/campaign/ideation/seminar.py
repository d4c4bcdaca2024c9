"""A pool outside any campaign, for a study or an outline."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labwright.agents.prompts import Prompts
from labwright.campaign.campaign import setup_of
from labwright.campaign.checks import checked_study
from labwright.campaign.consult import Timed, consulting
from labwright.campaign.drafter.outline import is_outline, read_outline
from labwright.campaign.ideation.asking import Asker
from labwright.campaign.ideation.gate import Gate
from labwright.campaign.ideation.page import write_files
from labwright.campaign.ideation.pool import develop
from labwright.campaign.ideation.saved import as_saved
from labwright.campaign.ideation.topic import Topic, seeds_of, title_of
from labwright.campaign.team.briefing import MAX_HINTS, STANDING
from labwright.campaign.team.panel import Panel
from labwright.errors import InputError
from labwright.facts.people import guidance
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Setup
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.pools import Subject
from labwright.ledger.store import record_or_empty
from labwright.literature.pdfs import read_pdf
from labwright.settings import Settings
from labwright.study.load import Study

USUAL_POOL = 8


@dataclass(frozen=True)
class Start:
    topic: Topic
    study: Study | None = None


class Seminar(Timed):
    """Its agents are told of the study or the outline, but of no score: nothing is run."""

    def __init__(self, panel: Panel, start: Start):
        study = start.study
        prompts = Prompts(study.prompts, study.folder / "prompts") if study else panel.prompts
        super().__init__(panel.purse, panel.settings, panel.sandbox, prompts)
        self.start = start

    def values(self) -> dict[str, Any]:
        study = self.start.study
        return {
            "spec": study and study.spec,
            "baseline": None,
            "outline": self.start.topic.text,
            "rules": [*study.spec.rules, *STANDING] if study else [],
            "packages": study.requirements["program"][:40] if study else [],
            "direction": self.settings.direction,
            "hints": guidance(self.ledger.record, "hint")[-MAX_HINTS:],
        }


def start_from(source: str) -> Start:
    if not is_outline(source):
        study = checked_study(Path(source))
        spec, papers = study.spec, [read_pdf(path).model_dump() for path in study.papers]
        seeds = seeds_of(spec, study.references, papers)
        return Start(Topic(spec.title, spec.question, seeds, study.baseline), study)
    outline = read_outline(source)
    return Start(Topic(title_of(outline), outline))


def earlier_settings(folder: Path, topic: Topic) -> Settings | None:
    """Those with which the folder was last used. It must be new, or have ideas on this topic."""
    remedy = "name another folder with --out"
    if not (record := record_or_empty(folder, remedy)):
        return None
    if record.entries and not record.all(Subject):
        raise InputError.at(folder, "", "another command made it", remedy)
    for subject in record.all(Subject):
        if (subject.title, subject.text) != (topic.title, topic.text):
            problem = f"its ideas are for another question or outline: {subject.title}"
            raise InputError.at(folder, "", problem, remedy)
    return record.setup.settings if record.all(Setup) else None


def hold_seminar(folder: Path, start: Start, settings: Settings, feedback: str) -> dict[str, Any]:
    """Gives what it wrote in ideas.json."""
    if settings.ideas.source:
        remedy = "leave it out, and give that file's folder as --out to go on with its ideas"
        raise InputError.at("settings", "ideas.source", "it is for a campaign", remedy)
    settings = settings.changed({"ideas.pool": settings.ideas.pool or USUAL_POOL}, "settings")
    with consulting(folder, settings) as panel:
        note_request(panel, start.topic, feedback)
        gate = Gate(panel.ledger, settings, start.topic)
        saved = as_saved(develop(Asker(Seminar(panel, start), gate, 1)), gate)
        write_files(folder, saved)
        return saved


def note_request(panel: Panel, topic: Topic, feedback: str) -> None:
    """The same feedback again is the same command going on, and asks for no further generation."""
    ledger = panel.ledger
    if not ledger.record.all(Subject):
        ledger.append(Subject(title=topic.title, text=topic.text))
    ledger.append(setup_of(panel.settings, panel.sandbox))
    if feedback and [feedback] != guidance(ledger.record, "hint")[-1:]:
        ledger.append(Guidance(id=inbox.new_id(), by="A person", form="hint", text=feedback))
