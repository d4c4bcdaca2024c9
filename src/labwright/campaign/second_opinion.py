"""The audit agent, for a folder that `labwright audit` is given."""

from pathlib import Path
from tempfile import TemporaryDirectory

from labwright.agents.answers import Survey
from labwright.audit.quotes import line_of
from labwright.campaign.consult import consulting, insist, require_agent
from labwright.campaign.team.turn import Question
from labwright.ledger.outputs import Finding
from labwright.outside.folder import read_folder
from labwright.settings import Settings
from labwright.study.tree import Tree


def second_opinion(
    path: Path, known: list[Finding], settings: Settings
) -> tuple[list[Finding], float]:
    """Its findings, each at words that are really there, and what it cost."""
    require_agent(settings)
    folder = read_folder(path)
    # A PDF's text stands in for it.
    printed = "\n".join(passage.text for passage in folder.paper.passages)
    paper, files = folder.paper_file, {folder.paper_file: printed.encode()} | folder.texts
    texts = {name: data.decode(errors="replace") for name, data in files.items()}

    def all_quoted(survey: Survey, _: Tree) -> None:
        for each in survey.findings:
            if not line_of(each.quote, texts.get(each.file, "")):
                raise ValueError(f"{each.file[:200]} does not have these words: {each.quote[:200]}")

    question = Question(
        "audit", "audit", Survey, Tree({}), files, validate=all_quoted, template="outside"
    )
    with TemporaryDirectory() as name, consulting(Path(name), settings) as panel:
        survey = insist(
            panel,
            question,
            paper_file=paper,
            paper=texts[paper],
            files="\n".join(sorted(files)),
            known="\n".join(each.in_brief for each in known),
        )
    lines = (line_of(each.quote, texts[each.file]) for each in survey.findings)
    pairs = zip(survey.findings, lines, strict=True)
    return [Finding(**each.model_dump(), line=line) for each, line in pairs], panel.purse.usd
