"""`report.html`: one page, made of the ledger alone, that needs no network."""

import base64
import hashlib

from labwright.facts.people import disclosures
from labwright.facts.summary import Summary, cost_usd, script_figures
from labwright.facts.writing import delivered_review
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.outputs import Audit, Manuscript, Review
from labwright.report.doubts import doubts
from labwright.report.effort import effort_charts, efforts, search_chart
from labwright.report.gains import forests
from labwright.report.paper import Paper, png
from labwright.report.review import FOLDER, PAGE
from labwright.report.templating import TEMPLATES, asset
from labwright.report.tree import branches
from labwright.report.trials import trial_data


def report_page(summary: Summary, pending: str | None) -> str:
    """`pending` is why the campaign is not complete, if it is not."""
    record = summary.record
    audit, paper, arms = record.output(Audit), Paper(record), efforts(summary)
    checks = record.output(Review).checks if audit.passed else []
    script = asset("page.js")
    return TEMPLATES.get_template("report.html.j2").render(
        summary=summary,
        spec=summary.spec,
        final=summary.final,
        numbers=summary.numbers,
        pending=pending,
        audit=audit,
        checks=checks,
        review=delivered_review(record),
        review_page=f"{FOLDER}/{PAGE}",
        doubts=doubts(summary, audit, checks),
        people=disclosures(record),
        paper=paper,
        article=paper.html(paper_figures(summary)),
        head=record.output(Manuscript).head,
        forests=forests(summary),
        branches=branches(summary),
        arms=arms,
        charts=effort_charts(summary, arms),
        images={name: png(data) for name, data in script_figures(record).items()},
        cost=cost_usd(record),
        turns=len(record.all(Turn)),
        trials=record.all(Trial),
        data=trial_data(summary) | {"facts": paper.facts, "code": paper.code()},
        style=asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def paper_figures(summary: Summary) -> dict[str, str]:
    gains = TEMPLATES.get_template("gains.html.j2")
    figures = {"figures/gains": gains.render(forest=forests(summary)["all"], numbers=None)}
    if summary.compared:
        figures["figures/search"] = search_chart(summary)
    return figures
