"""The writer and the audit agent in their rounds, a person's edits, and a venue's template."""

import itertools
import json
import subprocess

import pytest
from helpers import KNOBS, SLOPE, complete, entries, labwright, pdf_text, run_campaign
from sample_paper import run_sample
from scripted_library import Paper, ScriptedLibrary
from scripted_team import audit, draft, role_in

from labwright.audit.run import audit_run
from labwright.campaign.campaign import open_campaign
from labwright.campaign.lifecycle import preflight
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Rerun, Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.entries.writing import Critique

pytestmark = pytest.mark.usefixtures("tex")

BOAST = "The winner significantly exceeds the control."


def roles(run):
    return [turn.role for turn in entries(run, Turn)]


def again(run, *settings, step=None):
    with open_campaign(run, lambda r: load_settings(None, settings, r.setup.settings)) as campaign:
        if step:
            campaign.ledger.append(Rerun(step=step))
        preflight(campaign)
        return complete(campaign)


def test_the_writers_paper_is_whole_and_compiles_by_itself(model, tmp_path):
    assert run_sample(tmp_path, model)["audit"] == "passed"
    run, text = tmp_path / "run", pdf_text(tmp_path / "run")
    assert roles(run) == ["writing", "audit"]
    for words in (
        "Bold descent is better than the baseline",
        "A language model wrote",
        "writing turns",
    ):
        assert words in text
    assert "Bergstra and Bengio" in text and "??" not in text and "[?]" not in text
    facts = json.loads((run / "paper/evidence.json").read_text())["facts"]
    assert facts["code.winner.rate"]["code"] == ["winner/params.json:2"]
    file, line = facts["function.f"]["code"][0].split(":")
    assert (run / file).read_text().splitlines()[int(line) - 1].startswith("def f(")
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=run / "paper", check=True)

    assert again(run, "paper.author=Ada")["audit"] == "passed"
    assert roles(run) == ["writing", "audit"] and "Ada" in pdf_text(run)


def test_findings_are_answered_and_experiments_are_run_or_become_limitations(model, tmp_path):
    prompts = []

    def write(prompt):
        prompts.append(prompt)
        return draft(prompt, BOAST if len(prompts) == 1 else "")

    def read(prompt):
        if len(prompts) > 1:
            return audit(prompt)
        typo = {
            "kind": "language",
            "severity": "warning",
            "quote": "That is all",
            "message": "Curt.",
        }
        asked = [{"question": "Is a low rate worse?", "changes": {"rate": 0.02}}]
        return audit(prompt, typo, experiments=[*asked, {"question": "Does it hold on speech?"}])

    result = run_sample(tmp_path, model, write=write, audit=read)
    run, text = tmp_path / "run", pdf_text(tmp_path / "run")
    assert (result["audit"], roles(run)) == ("passed", ["writing", "audit"] * 2)
    for words in ("verdict against the control is inconclusive", "Curt.", "followup.1.gain | -0."):
        assert words in prompts[1]
    assert {t.split for t in entries(run, Trial) if t.purpose == "followup"} == {"search"}
    assert "was not run: Does it hold on speech?" in text and "with rate=0.02 had a gain of" in text
    assert "exceeds" not in text and audit_run(run).passed


def test_a_paper_that_still_fails_is_delivered_marked(model, tmp_path):
    wrong = {
        "kind": "code_mismatch",
        "severity": "error",
        "quote": "adds up its parts",
        "message": "It has none.",
    }
    result = run_sample(
        tmp_path, model, write=lambda p: draft(p, BOAST), audit=lambda p: audit(p, wrong)
    )
    run, text = tmp_path / "run", pdf_text(tmp_path / "run")
    assert (result["status"], result["audit"], roles(run).count("writing")) == (
        "failed",
        "failed",
        4,
    )
    assert "failed its audit, with 2 errors" in text and "It has none." in text
    assert [each.final for each in entries(run, Critique)] == [False, False, False, True]
    assert {each.kind for each in audit_run(run).findings} == {"overstated", "code_mismatch"}
    assert again(run)["status"] == "failed" and roles(run).count("writing") == 4

    model.brain = lambda prompt: {"write": draft, "audit": audit}[role_in(prompt)](prompt)
    assert again(run, step="writing")["status"] == "completed"
    assert "failed its audit" not in pdf_text(run)


def test_what_a_draft_may_not_hold_is_sent_back_and_then_the_template_writes(model, tmp_path):
    attempts = iter(
        [
            r"\input{/etc/hostname} \def\x{1} % hidden",
            r"\fact{winner.best} \fact{winner.mean}{1} \citep{invented} \begin{tabular}",
            r"$unclosed \frac{",
        ]
    )
    result = run_sample(tmp_path, model, write=lambda prompt: draft(prompt, next(attempts)))
    errors = [turn.error for turn in entries(tmp_path / "run", Turn)]
    causes = [
        ["\\input", "\\def", "%"],
        ["winner.best", "no value", "invented", "tabular"],
        ["TeX cannot"],
    ]
    for error, expected in zip(errors, causes, strict=True):
        assert all(cause in error for cause in expected), error
    assert result["audit"] == "passed" and "A fixed template wrote" in pdf_text(tmp_path / "run")


def test_a_persons_edits_are_audited_measured_and_left_alone(tmp_path):
    run_campaign(tmp_path, SLOPE, knobs=KNOBS)
    run, paper = tmp_path / "run", tmp_path / "run/paper/paper.tex"
    mine = paper.read_text().replace(
        "\\section{Results}", "\\section{Results}\n\\input{mine}\nAs we hoped in 2020."
    )
    paper.write_bytes(b"\xef\xbb\xbf" + mine.replace("\n", "\r\n").encode())
    (run / "paper/mine.tex").write_text("Nous avons vérifié.")
    done = labwright("audit", run, "--json")
    (edits,) = json.loads(done.stdout)["edits"]
    assert done.returncode == 0 and 0 < edits["added"] < 0.01 and edits["removed"] == 0

    before = paper.read_bytes()
    assert again(run, "paper.author=Ada", step="writing")["audit"] == "passed"
    assert paper.read_bytes() == before and "Ada" in (run / "paper-2/paper.tex").read_text()
    assert audit_run(run).passed
    (run / "paper/mine.tex").write_text("Fine.\nThe baseline beats the winner by 12\\%.")
    places = {(f.kind, f.file, f.line) for f in audit_run(run).findings}
    assert places == {(kind, "paper/mine.tex", 2) for kind in ("overstated", "untraced_number")}


VENUE = {
    "venue/kit.sty": r"\RequirePackage[round]{natbib}"
    r"\markright{Workshop}\pagestyle{myheadings}",
    "venue/main.tex": "\\documentclass[twocolumn,12pt]{article}\\usepackage{kit}\n"
    "% \\begin{document}\n"
    "\\title{Example}\\author{Anonymous}\\begin{document}Instructions\\end{document}",
}


def test_a_venues_template_and_page_limit_are_kept(model, tmp_path):
    prompts = []

    def write(prompt):
        prompts.append(prompt)
        return draft(prompt, "More words follow. " * 900 * (len(prompts) == 1))

    settings = [f"paper.template={tmp_path}/study/venue", "paper.pages=2"]
    assert (
        run_sample(tmp_path, model, settings=settings, files=VENUE, write=write)["audit"]
        == "passed"
    )
    run, text = tmp_path / "run", pdf_text(tmp_path / "run")
    assert len(prompts) == 2 and "of 2 allowed" in prompts[1]
    assert "Workshop" in text and "Anonymous" in text and "Bergstra and Bengio (2012)" in text
    assert "Instructions" not in text and (run / "paper/kit.sty").exists()
    (tmp_path / "study/venue/kit.sty").unlink()
    with pytest.raises(InputError, match=r"paper\.template: TeX cannot set it: .*kit\.sty"):
        again(run)


@pytest.mark.parametrize("reachable", [True, False])
def test_the_writer_cites_only_what_was_retrieved(reachable, model, tmp_path):
    shelf = [Paper("A larger step for a classifier", doi="10.5555/step"), Paper("Small moths")]
    entry = "@article{{{}, title={{{}}}, author={{Quill, Ada}}, year=2020}}\n"
    bib = entry.format("real", "Small moths") * 2 + entry.format("fake", "Quantum lamps dream")
    prompts, cited = [], r"See \citep{real,KEY}." + " Ours is a novel method." * (not reachable)

    def write(prompt):
        prompts.append(prompt)
        text = draft(prompt, cited.replace("KEY", "quill2020" if reachable else "fake"))
        return text.replace("{random}", "{real}")

    with ScriptedLibrary(shelf) as library:
        library.faults["openalex"] = itertools.repeat(None if reachable else (403, ""))
        settings = ["literature.sources=openalex", "paper.rounds=0"]
        settings.append(f"literature.urls.openalex={library.urls['openalex']}")
        run_sample(tmp_path, model, "max", settings, {"references.bib": bib}, write=write)
    run = tmp_path / "run"
    sources = next(s for s in entries(run, Step) if s.name == "literature").output["sources"]
    statuses = {key: each["status"] for key, each in sources.items() if each["origin"] != "methods"}
    if reachable:
        assert statuses == {"real": "verified", "fake": "not found", "quill2020": "verified"}
        assert "Moths learn what moths see." in prompts[0] and "Quantum" not in prompts[0]
        assert "doi:10.5555/step" in pdf_text(run) and audit_run(run).passed
    else:
        assert statuses == {"real": "unchecked", "fake": "unchecked"}
        assert "claims novelty" in audit_run(run).findings[0].message
