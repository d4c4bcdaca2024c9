"""Writing: the paper and its evidence map, from facts alone."""

import json
import logging

from labwright.campaign.campaign import Campaign
from labwright.campaign.stage import Done, Stage
from labwright.facts.catalogue import compute_facts
from labwright.facts.evidence import evidence_map
from labwright.facts.summary import Summary
from labwright.ledger.entries import Trial
from labwright.ledger.outputs import Analysis, Manuscript, Replays
from labwright.paper.compile import compile_paper
from labwright.paper.source import paper_source

log = logging.getLogger(__name__)


def write(campaign: Campaign, analysis: Analysis, replays: Replays) -> Done[Manuscript]:
    summary = Summary(campaign.record)
    facts = compute_facts(summary)
    files = paper_source(summary, facts)
    evidence = evidence_map(campaign.record, facts, files["paper.tex"].decode())
    if campaign.has_tex:
        match compile_paper(campaign.sandbox, files):
            case bytes(pdf):
                files["paper.pdf"] = pdf
            case complaint:
                log.warning("TeX failed, so there is paper.tex but no PDF: %s", complaint)
    files["evidence.json"] = json.dumps(evidence, indent=1).encode()
    claims = len(evidence["claims"])
    output = Manuscript(head=campaign.record.head, pdf="paper.pdf" in files, claims=claims)
    return Done(
        output,
        f"{claims} claims traced to the ledger{'' if output.pdf else '; no PDF'}",
        {"claims_traced": claims, "facts": len(evidence["facts"])},
        {f"paper/{name}": content for name, content in files.items()},
    )


def dependencies(campaign: Campaign) -> object:
    return campaign.settings.paper, campaign.has_tex, len(campaign.record.all(Trial))


WRITING = Stage(Manuscript, write, dependencies)
