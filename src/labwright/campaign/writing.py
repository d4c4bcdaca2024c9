"""Writing: the paper and its evidence map, from a draft and the facts."""

import itertools
import json
import logging
from functools import partial
from pathlib import Path

from labwright.campaign.campaign import Campaign
from labwright.campaign.followups import follow_up
from labwright.campaign.referee.setbacks import surviving
from labwright.campaign.revision import critiques, edition, reviewed_draft
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.writer import Writer
from labwright.errors import InputError
from labwright.facts.catalogue import compute_facts
from labwright.facts.evidence import evidence_map
from labwright.facts.summary import Summary
from labwright.ledger.entries.people import Decision
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.writing import Critique, Draft, Refereeing
from labwright.ledger.files import is_edited
from labwright.ledger.outputs import Analysis, Library, Manuscript, Replays
from labwright.paper.compile import Typeset, compile_paper
from labwright.paper.source import Composer, sample_page
from labwright.paper.venue import Venue, load_venue
from labwright.study.tree import Tree

log = logging.getLogger(__name__)


def write(campaign: Campaign, *_: Analysis | Replays | Library) -> Done[Manuscript]:
    venue, folder = venue_of(campaign), folder_for(campaign)
    draft = due_draft(campaign, venue)
    summary = Summary(campaign.record)
    facts = compute_facts(summary)
    files = Composer(summary, venue).compose(facts, draft.text)
    evidence = evidence_map(campaign.record, facts, files["paper.tex"].decode())
    typeset = compile_paper(campaign.tools, files) if campaign.has_tex else Typeset()
    if typeset.complaint:
        log.warning("TeX failed, so there is paper.tex but no PDF: %s", typeset.complaint)
    files |= {"paper.pdf": typeset.pdf} if typeset.pdf else {}
    files["evidence.json"] = json.dumps(evidence, indent=1).encode()
    output = Manuscript(
        head=campaign.record.head,
        folder=folder,
        pdf=bool(typeset.pdf),
        pages=typeset.pages,
        by_agent=bool(draft.text),
        claims=len(evidence["claims"]),
    )
    metrics = {
        "claims_traced": output.claims,
        "facts": len(evidence["facts"]),
        "pages": output.pages,
    }
    named = {f"{folder}/{name}": content for name, content in files.items()}
    return Done(output, describe(output, draft), {**metrics}, named)


def describe(output: Manuscript, draft: Draft) -> str:
    notes = [f"{output.claims} claims traced to the ledger"]
    notes += [f"draft {draft.round + 1}"] * output.by_agent + ["no PDF"] * (not output.pdf)
    notes += [f"in {output.folder}/, to leave your edits alone"] * (output.folder != "paper")
    return "; ".join(notes)


def due_draft(campaign: Campaign, venue: Venue | None) -> Draft:
    """The recorded draft, unless there is new evidence or a critique to answer."""
    record, name, asked = campaign.record, edition(campaign), critiques(campaign)
    last = next((draft for draft in record.all(Draft)[-1:] if draft.edition == name), None)
    if last and not (asked and asked[-1].seq > last.seq):
        return last
    if last and asked[-1].review:
        return campaign.ledger.append(revised(campaign, venue, last, asked[-1]))
    draft = (last or Draft(edition=name, round=0)).model_copy(update={"round": len(asked)})
    if last:
        follow_up(campaign, asked[-1].experiments)
    if campaign.settings.has_writer and record.opening.seeds:
        draft = Writer(campaign, venue).write(draft, asked[-1].findings if last else []) or draft
    return campaign.ledger.append(draft)


def revised(campaign: Campaign, venue: Venue | None, last: Draft, critique: Critique) -> Draft:
    """The answer to a review. Whatever goes wrong, there is still the draft before."""
    assert critique.review
    (review,) = campaign.record.at(Refereeing, [critique.review])
    if critique.withdraw:
        log.warning("The revision did not pass the audit, so the reviewed paper stands.")
        return reviewed_draft(campaign.record, review) or last
    if (sceptic := review.report.skeptic_critique) and sceptic.experiment:
        with surviving(partial(log.warning, "The sceptic's test was not run: %s")):
            follow_up(campaign, [sceptic.experiment], "sceptic")
    draft = last.model_copy(update={"round": last.round + 1})
    with surviving(partial(log.warning, "The writer could not revise the paper: %s")):
        return Writer(campaign, venue, review).write(draft, critique.findings) or last
    return last


def folder_for(campaign: Campaign) -> str:
    """Never one that holds a person's edits."""
    written = campaign.record.versions
    names = itertools.chain(["paper"], (f"paper-{number}" for number in itertools.count(2)))
    return next(n for n in names if n not in written or not is_edited(campaign.folder, written[n]))


def venue_of(campaign: Campaign) -> Venue | None:
    template = campaign.settings.paper.template
    return load_venue(Path(template)) if template else None


def check_venue(campaign: Campaign) -> None:
    """Before any money is spent."""
    venue = venue_of(campaign)
    page = sample_page(venue) if venue and campaign.has_tex else None
    if page and (complaint := compile_paper(campaign.tools, page).complaint):
        remedy = "put the style files that it needs beside it, or install them"
        raise InputError.at("paper.template", "", f"TeX cannot set it: {complaint}", remedy)


def dependencies(campaign: Campaign) -> object:
    settings, venue = campaign.settings, venue_of(campaign)
    counts = [len(campaign.record.all(kind)) for kind in (Trial, Decision, Critique)]
    style = venue and (venue.preamble, venue.title, Tree(venue.files).hash)
    return (
        settings.paper,
        settings.has_writer,
        campaign.has_tex,
        counts,
        style,
        folder_for(campaign),
    )


WRITING = Stage(Manuscript, write, dependencies)
