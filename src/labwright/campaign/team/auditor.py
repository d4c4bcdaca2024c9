"""The audit agent reads paper, code and logs together. Its copy of them is thrown away."""

import logging
from contextlib import suppress
from functools import partial

from labwright.agents.answers import Reading
from labwright.audit.quotes import line_of
from labwright.campaign.campaign import Campaign
from labwright.campaign.referee.setbacks import surviving
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.dossier import dossier_files, dossier_values
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.turn import Question
from labwright.facts.catalogue import compute_facts
from labwright.facts.fact import as_printed
from labwright.facts.summary import Summary
from labwright.facts.writing import current_draft
from labwright.hashing import hash_values
from labwright.ledger.entries.writing import FollowUp
from labwright.ledger.outputs import Experiment, Finding, Manuscript
from labwright.study.tree import Tree

log = logging.getLogger(__name__)


def read_paper(
    campaign: Campaign, manuscript: Manuscript
) -> tuple[list[Finding], list[Experiment]]:
    record, file = campaign.record, f"{manuscript.folder}/paper.tex"
    source = record.blob(record.versions[manuscript.folder].files[file]).decode()
    crew, draft, reading = Crew(campaign), current_draft(record), None
    # A revision that cannot be read is withdrawn, which is better than a stopped campaign.
    unread = partial(log.warning, "The audit agent could not read the revision: %s")
    with surviving(unread) if draft and draft.review else suppress(SpentError):
        (reading,) = crew.together([partial(ask, crew, manuscript, source)])
    if not reading:
        message = "no audit agent has read this draft, so only the checks by code stand behind it"
        return [Finding(kind="unread", severity="warning", file=file, message=message)], []
    findings = [
        Finding(**each.model_dump(), file=file, line=line)
        for each in reading.findings
        if (line := line_of(each.quote, source))
    ]
    asked = {each.question for each in record.all(FollowUp)}
    requests = (each for each in reading.experiments if each.question not in asked)
    return findings, [
        Experiment(question=r.question, arm=r.program, changes=r.changes) for r in requests
    ]


def ask(crew: Crew, manuscript: Manuscript, source: str) -> Reading | None:
    """One reading a text, so marking the paper or signing it off costs no other."""
    record, draft = crew.campaign.record, current_draft(crew.campaign.record)
    assert draft

    def all_quoted(reading: Reading, _: Tree) -> None:
        for each in reading.findings:
            if not line_of(each.quote, source):
                raise ValueError(f"the paper does not have these words: {each.quote[:200]}")

    summary = Summary(record.until(manuscript.head))
    facts, key = compute_facts(summary), f"audit-{hash_values(draft.edition, draft.text)[:6]}"
    paper = Tree({"paper.tex": source.encode()})
    question = Question(
        "audit", key, Reading, paper, dossier_files(summary, facts), validate=all_quoted
    )
    values = dossier_values(summary, facts)
    return crew.ask(
        question,
        **values,
        paper=as_printed(source).partition("\\begin{document}")[2],
        round=draft.round,
    ).answer
