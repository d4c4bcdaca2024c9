"""`report.html`, in a real browser."""

import io
import json
import random
from contextlib import closing, contextmanager

import numpy as np
import pytest
from helpers import KNOBS, PRELUDE, run_campaign
from PIL import Image
from playwright.sync_api import expect
from scripted_team import PROGRAM, STUDY, answer, implement, team, write

from labwright.facts.summary import Summary
from labwright.facts.tex import ASCII, SYMBOLS, to_tex
from labwright.hashing import hash_bytes
from labwright.ledger.entries.campaign import Files
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger
from labwright.report.latex import paper_html
from labwright.report.page import report_page
from labwright.study.tree import Tree

pytestmark = pytest.mark.usefixtures("sandbox")

MARKUP = "</script></pre><img src=x onerror=alert()>\"'><marquee> 中文"
TALKER = f"""{PRELUDE}
def f(split):
    print("said on", split, {MARKUP!r})
    assert not 0.3 < P["y"] < 0.6, {MARKUP!r}
    return P["x"] + P["y"] / 2 + np.random.normal(0, 0.01 + P["x"] / 9)
"""
EVALUATOR = "def evaluate(trial): return {'score': trial.call('f', trial.split)}"
FREE_FORM = r"""
\documentclass{article}\usepackage[final]{venue}\newcommand{\ours}{Slope}
\newcommand{\fact}[2]{#2}\title{On \ours}\date{Unprinted}\begin{document}\maketitle
\section{Method}\label{sec:method} % A comment!

\ours{} is \emph{new} and \strange{odd} \cite{b,a}, see Appendix~\ref{more} and \eqref{gain}.

\subsection{Steps}\paragraph{First.} Caf\'e, $\alpha_t \le \sqrt{x}$ --- {\bf bold}.
\begin{enumerate}\item One \begin{itemize}\item Inner\end{itemize}\item Two\end{enumerate}
\begin{quote}Quoted.\end{quote}
\begin{equation}\label{gain} g = \frac{\fact{winner.mean}{1.5}}{\sum_i w_i}\end{equation}
\begin{align*}a &= b + c \\ d &= \text{<marquee>} \href{javascript:alert()}{e}\end{align*}
\begin{table}[t]\caption{Scores}\begin{tabular}{@{}lr@{}}\toprule \multicolumn{2}{c}{Both}\\
\cmidrule(lr){1-2} Name & Value \\\midrule A \& B & 2 \\\bottomrule\end{tabular}\end{table}
\begin{figure}\includegraphics[width=3cm]{figures/search.pdf}\caption{Course}\end{figure}
\appendix\section{More}\label{more} $x^$ \includegraphics{https://example.org/a.png}
\begin{thebibliography}{2}\bibitem{a} Ann. \bibitem[B]{b} Bob.\end{thebibliography}\end{document}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuner")
    words = {"title": MARKUP, "question": MARKUP, "rules": [MARKUP]}
    run_campaign(folder, TALKER, EVALUATOR, knobs=KNOBS, settings=["budget.trials=24"], **words)
    return folder / "run"


@contextmanager
def opened(browser, path, **options):
    """Fails if the page asks for anything but itself, or has any error."""
    with browser.new_context(offline=True, **options) as context:
        page, trouble = context.new_page(), []
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        yield page
        assert trouble == []
        assert page.locator("marquee, img[src=x], [href^=javascript]").count() == 0


@contextmanager
def copied(run):
    """A record that can grow in memory, and the blobs that were added to it."""
    with closing(Ledger(run)) as ledger:
        blobs = {}
        record = Record(lambda digest: blobs.get(digest) or ledger.blob(digest))
        for entry in ledger.record.entries:
            record.add(entry, "")
        yield record, blobs


def add(record, entry, **changes):
    record.add(entry.model_copy(update=changes | {"seq": len(record.entries) + 1}), "")
    return len(record.entries)


def grow(record, blobs, total):
    """More candidates, each with its own values, log and trial, as the search would add them."""
    step, baseline = record.step("exploration"), record.tree(record.start.baseline)
    output = {name: list(step.output[name]) for name in ("candidates", "trials")}
    like, chance = record.baseline_trials[0], random.Random(0)
    for number in range(len(record.all(Trial)), total):
        params, arm = (
            {"x": chance.random(), "y": chance.random()},
            ("search", "control")[number % 2],
        )
        tree = baseline.with_params(params)
        blobs |= {hash_bytes(data): data for data in tree.files.values()}
        add(record, Files(hash=tree.hash, files=tree.hashes))
        new = Candidate(arm=arm, seed=0, number=number, program=tree.hash, params=params)
        output["candidates"].append(add(record, new))
        result = {"metrics": {"score": params["x"]}, "logs": {"program": f"step {number}\n" * 200}}
        if number % 50 == 0:
            result |= {"metrics": {}, "status": "timeout", "reason": "too slow"}
        output["trials"].append(add(record, like, purpose=arm, program=tree.hash, **result))
    add(record, step, output=step.output | output)


def saved(record, folder):
    Tree({"report.html": report_page(Summary(record), None).encode()}).write(folder)
    return folder / "report.html"


def open_trial(page, fact):
    page.locator(f'article [data-fact="{fact}"]').first.click()
    page.locator("dialog .trial summary").first.click()
    return page.locator("dialog")


def test_a_number_opens_onto_trials_logs_and_diff(browser, run):
    with opened(browser, run / "report.html") as page:
        expect(page.locator(".verdict")).to_be_in_viewport()
        expect(page.locator(".verdict")).to_contain_text("The winner is better than the baseline")
        expect(page.locator("h1")).to_have_text(MARKUP)
        panel = open_trial(page, "winner.mean")
        facts = json.loads((run / "paper/evidence.json").read_text())["facts"]
        expect(panel).to_contain_text(facts["winner.mean"]["meaning"])
        expect(panel.locator(".trial")).to_have_count(len(facts["winner.mean"]["trials"]))
        x = json.loads((run / "winner/params.json").read_text())["x"]
        expect(panel.locator(".added", has_text=str(x))).to_be_visible()
        page.keyboard.press("Escape")
        expect(open_trial(page, "failed").locator(".log")).to_contain_text(f"search {MARKUP}")
    assert "said on final" not in (run / "report.html").read_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible_on_a_phone(browser, run, scheme):
    phone = {"width": 375, "height": 700}
    with opened(browser, run / "report.html", color_scheme=scheme, viewport=phone) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == phone["width"]
        for part in (".verdict", "article .chart", "#cost .chart", "#ablations .gain"):
            picture = Image.open(io.BytesIO(page.locator(part).first.screenshot()))
            shades = np.array(picture.convert("L"), float)
            assert (np.median(shades) < 60) == (scheme == "dark")
            assert np.abs(shades - np.median(shades)).max() > 110


def test_a_failed_audit_comes_first_with_its_findings(browser, run, tmp_path):
    findings = [{"kind": "wrong_value", "file": "paper/paper.tex", "line": 7, "message": MARKUP}]
    with copied(run) as (record, _):
        step = record.step("audit")
        add(record, step, output=step.output | {"passed": False, "findings": findings})
        path = saved(record, tmp_path)
    with opened(browser, path) as page:
        expect(page.locator(".verdict")).to_contain_text("The audit failed")
        expect(page.locator("#audit li")).to_contain_text([f"paper/paper.tex:7 {MARKUP}"])
        expect(page.locator("#check li").first).to_contain_text("Read its 1 finding")


def test_it_reads_without_its_script(browser, run):
    with opened(browser, run / "report.html", java_script_enabled=False) as page:
        page.locator('article [data-fact="winner.mean"]').first.click()
        expect(page.locator(":target + dd")).to_contain_text("Final score of the winner")
        expect(page.locator(".tree .tag.error").first).to_have_text("crashed")
        expect(page.locator("#check")).to_contain_text("about this test set only")


def test_a_free_form_paper_in_another_folder(browser, run, tmp_path):
    evidence = json.loads((run / "paper/evidence.json").read_text())
    evidence["facts"]["winner.mean"]["code"] = ["winner/main.py:5", "winner/gone.py:1"]
    files = Tree(
        {"v2/paper.tex": FREE_FORM.encode(), "v2/evidence.json": json.dumps(evidence).encode()}
    )
    with copied(run) as (record, blobs):
        blobs |= {hash_bytes(data): data for data in files.files.values()}
        add(record, record.step("writing"), files=files.hashes)
        path = saved(record, tmp_path)
    with opened(browser, path) as page:
        paper = page.locator("article")
        expect(page.get_by_text("LaTeX source")).to_have_attribute("href", "v2/paper.tex")
        expect(paper.locator("h3, h4")).to_have_text(
            ["1 Method", "1.1 Steps", "A More", "References"]
        )
        expect(paper).to_contain_text("Slope is new and odd [2, 1], see Appendix A and (1).")
        expect(paper.locator("ol ul li, blockquote")).to_have_text(["Inner", "Quoted."])
        expect(paper.locator("th")).to_have_text(["Both", "Name", "Value"])
        expect(paper.locator("td")).to_have_text(["A & B", "2"])
        expect(paper.locator("figcaption")).to_have_text(["Table 1. Scores", "Figure 1. Course"])
        expect(paper.locator(".title")).to_have_text("On Slope")
        expect(paper.locator("img")).to_have_count(1)
        assert not any(each in paper.inner_text() for each in ("Unprinted", "!", "\\"))
        paper.locator("mfrac .fact").click()
        expect(page.locator("dialog .marked")).to_contain_text(TALKER.splitlines()[4])
        expect(page.locator("dialog")).to_contain_text("winner/gone.py:1 is not in")


def test_text_comes_back_from_latex_as_it_went_in(browser):
    text = " ".join([*ASCII, "--x", "é ű √ · α ≤ € “q”", "中文", "שלום, עולם", MARKUP])  # noqa: RUF001
    with browser.new_page() as page:
        page.set_content(paper_html(to_tex(text), max, str))
        assert page.inner_text("body") == text
    assert [c for c in map(chr, SYMBOLS) if not paper_html(to_tex(c), max, str)] == []


@pytest.mark.parametrize("size", [1, 3, 7])
def test_broken_latex_still_gives_a_page(size):
    for start in range(0, len(FREE_FORM), 11):
        html = paper_html(FREE_FORM[:start] + FREE_FORM[start + size :], max, lambda _: "")
        assert "<marquee" not in html


def test_the_tree_has_the_agents_ideas_and_their_failures(browser, model, tmp_path):
    titles = iter([MARKUP, "Doomed", "Later", "Last"])

    def propose(prompt):
        return answer(title=next(titles), hypothesis=MARKUP, plan="Add.", rubric=["It is added."])

    def build(prompt):
        broken = write("parts.py", "raise ValueError('no luck')") + answer(notes="Broke it.")
        return broken if "Doomed" in prompt else implement(prompt)

    model.brain = team(propose=propose, implement=build)
    settings = [*model.settings(), "workers=1", "budget.ideas=3"]
    run_campaign(tmp_path, PROGRAM, settings=settings, **STUDY)
    with opened(browser, tmp_path / "run/report.html") as page:
        expect(page.locator(".tree summary").first).to_have_text(f"1. {MARKUP}")
        expect(page.locator(".tree li.better").first).to_contain_text("in the winner")
        expect(page.locator("#cost .chart")).to_have_count(3)
        expect(page.locator("article .photo")).to_be_visible()
        page.locator(".tree li.warning", has_text="Doomed").locator("button").click()
        page.locator("dialog .trial summary").first.click()
        expect(page.locator("dialog .added")).to_contain_text("no luck")


def test_ten_thousand_trials(browser, run, tmp_path):
    with copied(run) as (record, blobs):
        grow(record, blobs, 10_000)
        path = saved(record, tmp_path)
    assert path.stat().st_size < 12e6
    with opened(browser, path) as page:
        expect(page.locator("#trials .filter")).to_have_text("10,000 trials")
        assert page.locator("*").count() < 3000
        page.locator("#trials input").fill(f"#{record.all(Trial)[-1].seq}")
        page.locator("#trials .trial summary").click()
        expect(page.locator("#trials .log")).to_contain_text("step 9999")
        expect(page.locator("#trials .added").nth(1)).to_contain_text('"x"')
