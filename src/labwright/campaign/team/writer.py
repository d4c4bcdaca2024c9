"""The writer agent. It has no way to state a result but a fact's name."""

import logging
from collections.abc import Iterable
from functools import partial
from itertools import islice

from labwright.agents.answers import Written
from labwright.audit.paper import check_source
from labwright.campaign.campaign import Campaign
from labwright.campaign.referee.answers import Revised
from labwright.campaign.referee.letter import Response
from labwright.campaign.revision import critiques
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.dossier import dossier_files, dossier_values
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.turn import Question
from labwright.facts.catalogue import compute_facts
from labwright.facts.exploring import winners_reach
from labwright.facts.fact import as_printed
from labwright.facts.summary import Summary
from labwright.guest import desk
from labwright.inputs import as_text
from labwright.ledger.entries.writing import Draft, Refereeing
from labwright.ledger.outputs import Finding, Library
from labwright.paper import draft as drafts
from labwright.paper.compile import Typeset, compile_paper
from labwright.paper.source import Composer
from labwright.paper.venue import Venue
from labwright.study.tree import Files, Tree

log = logging.getLogger(__name__)

SHOWN_FLAWS = 20


class Writer:
    def __init__(self, campaign: Campaign, venue: Venue | None, review: Refereeing | None = None):
        """With a review, each draft comes with a response letter."""
        self.campaign = campaign
        self.review = review
        self.summary = Summary(campaign.record)
        self.composer = Composer(self.summary, venue)
        self.facts = compute_facts(self.summary)
        self.keys = [key for key, each in self.composer.library.items() if each.citable]

    def write(self, draft: Draft, findings: list[Finding]) -> Draft | None:
        """The next draft, unless the writer gives none that can be set."""
        self.facts.add("winner.name", draft.name or "NAME", "The name in your answer")
        crew = Crew(self.campaign)
        try:
            (written,) = crew.together([partial(self._ask, crew, draft, findings)])
        except SpentError as limit:
            log.warning("%s ran out before the writer had finished.", limit)
            written = None
        if not written and not draft.text:
            log.warning("The template writes the paper instead.")
        return written

    def _ask(self, crew: Crew, draft: Draft, findings: list[Finding]) -> Draft | None:
        context = dossier_files(self.summary, self.facts) | {desk.TRY: desk.TRY_SCRIPT.encode()}
        response = self.review and Response(self.campaign.record, self.review, self.facts)

        def will_do(answer: Written, tree: Tree) -> None:
            self._set(tree)
            if response and isinstance(answer, Revised):
                refuse(response.flaws(answer.replies, text_of(tree)))

        question = Question(
            "writing",
            f"writing-{draft.edition[:6]}-{len(critiques(self.campaign)) + 1}",
            Revised if response else Written,
            Tree({drafts.FILE: draft.text.encode()} if draft.text else {}),
            context,
            validate=will_do,
            run_trial=self._try,
        )
        searched = self.campaign.record.output(Library).complete
        result = crew.ask(
            question,
            **dossier_values(self.summary, self.facts),
            sections=drafts.SECTIONS,
            floats=self.composer.floats,
            pages=self.campaign.settings.paper.pages,
            searched=searched,
            distant=searched and winners_reach(self.summary) == "distant",
            template=self._plain_report(),
            name=draft.name,
            findings="\n".join(map(describe, findings)),
            revising=bool(draft.text),
            review=response and response.brief(draft),
        )
        if not result.answer:
            return None
        draft = draft.model_copy(
            update={"name": result.answer.name, "text": text_of(result.workspace)}
        )
        if response and isinstance(result.answer, Revised):
            return response.attached(draft, result.answer.replies)
        return draft

    def _plain_report(self) -> str:
        source = as_printed(self.composer.compose(self.facts, "")["paper.tex"].decode())
        return source[source.index("\\begin{abstract}") : source.index("\\label{main-text}")]

    def _set(self, tree: Tree) -> tuple[Files, Typeset]:
        """Raises ValueError with what to tell the writer."""
        text = text_of(tree)
        refuse(drafts.flaws(text, self.facts, list(self.composer.floats), self.keys))
        files = self.composer.compose(self.facts, text)
        typeset = compile_paper(self.campaign.tools, files) if self.campaign.has_tex else Typeset()
        if typeset.complaint:
            raise ValueError(f"TeX cannot set the draft: {typeset.complaint}")
        return files, typeset

    def _try(self, tree: Tree) -> str:
        try:
            files, typeset = self._set(tree)
        except ValueError as flaws:
            return str(flaws)
        lines = as_printed(files["paper.tex"].decode()).split("\n")
        findings = [
            each.model_copy(update={"quote": each.line and lines[each.line - 1][:300]})
            for each in check_source(files.get, "paper", self.summary, self.facts)
        ]
        length = f"The main text takes {typeset.pages} pages." if typeset.pages else ""
        return "\n".join(
            [*map(describe, findings), length, "" if findings else "The checks pass."]
        ).strip()


def refuse(flaws: Iterable[str]) -> None:
    if shown := list(islice(flaws, SHOWN_FLAWS)):
        raise ValueError("\n".join(shown))


def text_of(tree: Tree) -> str:
    content = tree.files.get(drafts.FILE, b"")
    if not 0 < len(content) <= drafts.MAX_BYTES:
        raise ValueError(f"write {drafts.FILE}, of at most {drafts.MAX_BYTES:,} bytes")
    return as_text(content)


def describe(finding: Finding) -> str:
    quote = f" (at “{finding.quote}”)" if finding.quote else ""
    return f"- {finding.severity}, {finding.kind}: {finding.message}{quote}"
