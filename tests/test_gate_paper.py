"""What paper and report say of the ideas' reach, and what the audit lets them say."""

import re
from contextlib import closing

import pytest
from conftest import open_sandbox
from exploring import DONE, in_turn, texts
from helpers import pdf_text, run_campaign
from scripted_library import Paper, ScriptedLibrary
from scripted_model import KEY, ScriptedModel
from scripted_team import PROGRAM, STUDY, answer, draft, implement, team, write

from labwright.audit.paper import check_source
from labwright.audit.run import audit_run
from labwright.facts.catalogue import compute_facts
from labwright.facts.summary import Summary
from labwright.ledger.entries.search import Idea
from labwright.ledger.exploring import Reach
from labwright.ledger.outputs import Manuscript
from labwright.ledger.store import Ledger

SUBJECTS = [
    "momentum <b>&</b> 5% noise",
    "warm-up",
    "step decay",
    "clipping",
    "averaging",
    "restarts",
]
SHELF = [
    Paper(f"A test of {each} in gradient descent", doi=f"10.5555/{n}", citations=n, abstract="")
    for n, each in enumerate(SUBJECTS)
]
IDEAS = {
    "Momentum noise": "A test of momentum with noise in gradient descent.",
    "Sourdough schedule": "Bakers feed a starter with flour twice daily.",
}
OVERSTATED = """
    We propose a novel optimiser.
    Our method is new.
    This paper introduces a new learning rule.
    <winner.name> is an entirely original approach.
    <idea.1.title> is novel.
    Momentum noise is an innovative idea.
    Our predictor without momentum is novel.
    Unlike \\citet{quill2020}, we give a novel method.
    We present a novel data augmentation method.
    \\subsection{A novel rule} It is short.
    The winner is a breakthrough.
    To our knowledge, we are the first to add parts.
    This is the first method to add parts.
    No prior work has tried our rule.
    <idea.2.title> is groundbreaking.
    <idea.2.title> was refuted.
    Sourdough schedule is ineffective.
    We tried <idea.2.title>, but it did not help.
    We found that <idea.2.title> does not work.
    The results rule out the sourdough schedule.
    The failed ideas gave no benefit.
"""
SOUND = """
    We do not claim that the winner is novel.
    The winner is <winner.reach>.
    We score the winner on new seeds.
    Our task is to detect novel classes.
    We keep our original method as the baseline.
    In our program this is the first step.
    Random search was a breakthrough \\citep{quill2020}.
    <idea.2.title> is a novel idea.
    <idea.2.title> is untested, and was not refuted.
    The implementation of <idea.2.title> did not work.
    We cannot say whether <idea.2.title> is ineffective.
    <idea.1.title> did not help on every seed.
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, tex):
    """The first idea is local and wins. The second is distant, and its program crashes."""
    open_sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("gate")
    proposals = [answer(title=t, hypothesis=h, plan=t, rubric=["Done."]) for t, h in IDEAS.items()]
    crash = write("parts.py", "1 / 0", append=True) + DONE
    with (
        ScriptedModel() as model,
        ScriptedLibrary(SHELF) as library,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("OPENAI_API_KEY", KEY)
        model.brain = team(
            propose=in_turn(*proposals),
            implement=in_turn(implement, crash),
            analyse=lambda _: answer(scripts=[]),
            write=lambda prompt: draft(prompt).replace("{random}", "{quill2020}"),
        )
        settings = [*model.settings(), "workers=1", "budget.ideas=2", "control.share=0"]
        settings += ["ablation.max=0", "agents.baselines=0"]
        settings += ["agents.repairs=0", "paper.rounds=0", "literature.sources=openalex"]
        settings.append(f"literature.urls.openalex={library.urls['openalex']}")
        run_campaign(folder, PROGRAM, settings=settings, **STUDY)
    return folder / "run"


@pytest.fixture
def record(run):
    with closing(Ledger(run)) as ledger:
        yield ledger.record.until(ledger.record.output(Manuscript).head)


def errors(run, record, sentences="", old="", new=""):
    """Each error, with the added sentence that it is in."""
    facts = compute_facts(summary := Summary(record))
    head, mark, tail = (run / "paper/paper.tex").read_text().partition("\\section{Ablations}")
    added = [line.strip() for line in sentences.strip().splitlines()]
    spelt = re.sub(r"<([\w.]+)>", lambda name: facts.macro(name[1]), "\n\n".join(added))
    source = f"{head}\n{spelt}\n\n{mark}{tail}".replace(old, new)
    places = {head.count("\n") + 2 + 2 * number: each for number, each in enumerate(added)}

    def read(name):
        file = run / "paper" / name
        return (
            source.encode()
            if name == "paper.tex"
            else file.read_bytes()
            if file.is_file()
            else None
        )

    found = check_source(read, "paper", summary, facts)
    return {(each.kind, places.get(each.line)) for each in found if each.severity == "error"}


def test_paper_and_report_show_profile_reach_and_what_is_untested(run, record):
    assert audit_run(run).passed
    profile = Summary(record).search.exploration.profile
    text, page = " ".join(pdf_text(run).split()), (run / "report.html").read_text()
    table = page[page.index('id="profile"') :].partition("</table>")[0]
    for side in profile.ideas, profile.papers:
        cells = [f"{side.breadth:.2f}", f"{side.distance:.2f}", f"{side.coverage:.0%}"]
        assert " ".join([*cells, f"{side.impact:.2f}"]) in text
        assert all(f">{cell}<" in table for cell in cells)
    for words in (
        "Reach: local extension",
        "failed, so untested",
        "a local extension of published",
    ):
        assert words in text
    assert ">local extension</span>" in page and ">failed, so untested</span>" in page
    assert "5% noise" in text and "momentum &amp; 5% noise" in page
    assert "Call neither the winner nor an idea novel" in texts(run.parent, "writing")[0]


def test_a_local_idea_is_not_called_new_nor_an_untested_one_refuted(run, record):
    expected = {("overstated", line.strip()) for line in OVERSTATED.strip().splitlines()}
    assert expected - errors(run, record, OVERSTATED) == set()
    assert errors(run, record, SOUND) == set()


@pytest.mark.parametrize(("label", "allowed"), [("distant", True), ("unmeasured", False)])
def test_only_a_distant_winner_may_be_called_new(run, record, label, allowed):
    ideas, claim = record.all(Idea), "We propose a novel optimiser."
    ideas[0] = ideas[0].model_copy(update={"reach": Reach(label=label)})
    assert (("overstated", claim) not in errors(run, record, claim)) == allowed


def test_a_changed_measure_or_a_dropped_label_fails(run, record):
    facts = compute_facts(Summary(record))
    measure, label = facts.macro("profile.tried.ideas.breadth"), facts.macro("winner.reach")
    assert errors(run, record, "", measure, measure[:-1] + "9}") == {("wrong_value", None)}
    assert errors(run, record, "", label, "good") == {("left_out", None)}
