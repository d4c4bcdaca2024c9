"""`draft`: scripted drafters write studies, and the real harness answers them."""

import json
import subprocess

import numpy as np
import pytest
from exploring import in_turn
from helpers import SPEC, complete, labwright, new_campaign, pdf_text
from peer_tasks import OPENEVOLVE, write_task
from scripted_team import answer, role_in, write

from labwright.campaign.consult import consulting
from labwright.campaign.drafter.delivery import budget_left, draft_study
from labwright.campaign.drafter.material import gather
from labwright.campaign.drafter.preview import preview
from labwright.campaign.drafter.qualifying import FlawError, Qualifier
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.importing.convert import import_task
from labwright.importing.metrics import Wish
from labwright.study.load import load_study
from labwright.study.tree import Tree

OUTLINE = "Can we predict y from x better than a threshold does?"
SPLIT = """
SOURCES = ["data/rows.csv"]
def read(source, rng):
    return (source / SOURCES[0]).read_text(encoding="utf-8-sig").splitlines()[1:]
def split(source, out, rng):
    rows = rng.permutation(read(source, rng))
    for name, part in (("search", rows[::2]), ("final", rows[1::2])):
        (out / name / "rows.txt").write_text("\\n".join(part))
"""
EVALUATOR = """
import numpy as np
def load(trial):
    return np.loadtxt(trial.data / "rows.txt", delimiter=",").T
def evaluate(trial):
    x, y = load(trial)
    return {"score": np.asarray(trial.call_each("predict", x)) == y}
"""
STUDY = {
    "study.yaml": json.dumps(SPEC),
    "evaluate.py": EVALUATOR,
    "program/main.py": "def predict(x): return x > 0",
    "requirements.txt": "numpy",
    "data/split.py": SPLIT,
}
MADE_UP = "[f'{x},{int(x > 0)}' for x in rng.normal(size=400)]"
PAPER = r"""\documentclass{article}\begin{document}\section{Results} \input{table}\end{document}"""
TABLE = "Our threshold reaches an accuracy of 85.0 percent, and its rival 60.0 percent."
METHOD = "CUT = 0\r\n\r\ndef classify(x):\r\n    return x > CUT\r\n"
ADAPTER = {"program/main.py": "from lib.method import classify as predict"}
ACCEPT = answer(
    tests="Whether y follows from x.", objections=[], caveats=["All rows_1 are from 1 site."]
)


@pytest.fixture
def rows(tmp_path):
    rng = np.random.default_rng(0)
    lines = (f"{x:.6f},{int(x + rng.normal(0, 0.5) > 0)}" for x in rng.normal(size=400))
    (path := tmp_path / "rows.csv").write_text("x,y\r\n" + "\r\n".join(lines), "utf-8-sig")
    return path


@pytest.fixture
def repository(tmp_path):
    files = {
        "repo/lib/method.py": METHOD,
        "repo/train.py": "print('scores itself')\n",
        "repo/.gitignore": "keys.txt\n",
        "repo/keys.txt": "hunter2",
        "repo/weights/w.bin": "\0\1",
        "paper/main.tex": PAPER,
        "paper/table.tex": TABLE,
    }
    Tree({name: text.encode() for name, text in files.items()}).write(tmp_path)
    return tmp_path / "repo"


def drafts(changes=None, **fields):
    files = "".join(write(name, text) for name, text in (STUDY | (changes or {})).items())
    return f"mkdir -p program data; {files}" + answer(notes="Halves.", **fields)


def reads(score, **fields):
    paper = {"title": "A novel cut", "score": score, "quote": TABLE, "limitations": ["One cut."]}
    paper["differences"] = ["Half of the 400 rows are kept back."]
    spec = json.dumps(SPEC | {"mounts": {"weights": "code/weights"}})
    changes = ADAPTER | {"study.yaml": spec}
    return "rm -f program/train.py; " + drafts(changes, paper=paper, **fields)


@pytest.fixture
def draft(sandbox, model, tmp_path):
    """Gives the result, with the prompts of each role."""

    def run(material, drafter, judge=ACCEPT, *settings):
        prompts = {"draft": [], "judge": []}
        roles = {"draft": drafter, "judge": in_turn(judge) if isinstance(judge, str) else judge}

        def brain(prompt):
            prompts[role_in(prompt)].append(prompt)
            return roles[role_in(prompt)](prompt)

        model.brain = brain
        given = load_settings("quick", [*model.settings(), "probes=few", *settings])
        return draft_study(material, tmp_path / "study", given) | prompts

    return run


def test_failures_and_objections_go_back_until_the_study_qualifies(draft, rows, tmp_path):
    broken = drafts({"program/main.py": "def predict(x): return nothing"})
    objection = {"kind": "off_question", "problem": "It counts the wrong thing.", "remedy": "No."}
    judge = in_turn(answer(tests="Another.", objections=[objection]), ACCEPT)
    material = gather(OUTLINE, rows, None, None)
    result = draft(material, in_turn(broken, drafts()), judge)
    assert (result["status"], result["rounds"]) == ("qualified", 3)
    assert "name 'nothing' is not defined" in result["draft"][1]
    assert "It counts the wrong thing." in result["draft"][2]
    assert OUTLINE in result["judge"][0] and "def evaluate" in result["judge"][0]
    lines = rows.read_text().splitlines()
    assert lines[1] in result["draft"][0] and lines[9] not in result["draft"][0]
    study = load_study(tmp_path / "study")
    halves = [(study.data[name] / "rows.txt").read_text().split() for name in ("search", "final")]
    assert sorted(halves[0] + halves[1]) == sorted(lines[1:])
    left = budget_left(load_settings(None, ["budget.usd=1"]), result)
    assert result["cost_usd"] > 0 and left == [f"budget.usd={1 - result['cost_usd']}"]

    (study.folder / "evaluate.py").write_text(edited := EVALUATOR + "# Mine now.\n")
    again = draft(material, in_turn(broken))
    assert (again["status"], again["cost_usd"], again["draft"]) == ("qualified", 0, [])
    assert (study.folder / "evaluate.py").read_text() == edited
    with pytest.raises(InputError, match="a draft of another outline"):
        draft(gather("Can we do another thing?", rows, None, None), in_turn(broken))


def test_rounds_are_bounded_and_more_of_them_go_on_from_the_last(draft, rows, tmp_path):
    material, broken = gather(OUTLINE, rows, None, None), drafts({"evaluate.py": "x = ("})
    result = draft(material, in_turn(broken), ACCEPT, "drafting.rounds=1")
    assert (result["status"], len(result["draft"])) == ("failed", 2)
    assert "evaluate.py" in result["reason"] and not (tmp_path / "study/study.yaml").exists()
    tries = "mkdir -p data; " + write("evaluate.py", EVALUATOR) + ".labwright/try > /tmp/t; "
    tries += "grep -q \"^ok .*'score'\" /tmp/t && { " + answer(notes="Tried.") + "}"
    result = draft(material, in_turn(tries), ACCEPT, "drafting.rounds=2")
    assert (result["status"], result["rounds"], len(result["draft"])) == ("qualified", 3, 1)


def test_data_that_is_missing_is_asked_for(draft):
    with pytest.raises(InputError, match=r"(?s)the images of CIFAR.*--data"):
        lacking = answer(notes="", missing="the images of CIFAR")
        draft(gather("Classify CIFAR better than a small net.", None, None, None), in_turn(lacking))


def fallback(code, call, instead):
    body = f"    try: return real(*a)\n    except OSError: {instead}"
    return f"{code}\nreal = {call}\ndef {call}(*a):\n{body}"


FLAWS = {
    "with its sources taken away": {
        "data/split.py": fallback(SPLIT, "read", f"rng = a[1]; return {MADE_UP}")
    },
    "of the decimal values": {
        "data/split.py": SPLIT.replace("rows = ", f"read(source, rng); rows = {MADE_UP} or ")
    },
    "with trial.data empty": {
        "evaluate.py": fallback(EVALUATOR, "load", "return np.arange(9.0), np.ones(9)")
    },
    "must use data/rows.csv": {"data/split.py": "SOURCES = []\ndef split(*a): pass"},
    "the splits overlap": {"data/split.py": SPLIT.replace("rows[1::2]", "rows[:300]")},
    "of the same names": {"data/split.py": SPLIT.replace('"rows.txt"', 'f"{name}.txt"')},
    "outside out/public": {"data/split.py": SPLIT + "    (out / 'prepare.py').write_text('')"},
    "remove data/prepare.py": {"data/prepare.py": ""},
    "none of the listed files": {"study.yaml": json.dumps(SPEC | {"mounts": {"m": "/etc"}})},
    "'data/rows.csv/..' is none": {"data/split.py": "SOURCES = ['data/rows.csv/..']"},
    "would show data/rows.csv": {"study.yaml": json.dumps(SPEC | {"mounts": ["data/rows.csv"]})},
    "remove `image`": {"study.yaml": json.dumps(SPEC | {"image": "mine"})},
    "skikit-learn is not allowed": {"requirements.txt": "skikit-learn"},
    "is not allowed": {"requirements-evaluator.txt": "numpy @ file:///numpy.tar.gz"},
    "cannot run": {"evaluate.py": EVALUATOR.replace('trial.call_each("predict", x)', "x > 0")},
}


@pytest.mark.parametrize("reason", FLAWS)
def test_an_unsound_draft_is_refused_by_code(reason, sandbox, rows, tmp_path):
    tree = Tree({name: text.encode() for name, text in (STUDY | FLAWS[reason]).items()})
    settings = load_settings("quick", ["agent=manual", "probes=few"])
    with consulting(tmp_path / "own", settings) as panel, pytest.raises(FlawError) as flaw:
        Qualifier(panel, gather(OUTLINE, rows, None, None)).qualify(tree, None)
    assert reason in str(flaw.value)


def test_a_paper_is_reproduced_before_it_is_built_on(draft, tex, rows, repository, tmp_path):
    material = gather(None, rows, tmp_path / "paper/main.tex", repository)
    result = draft(material, in_turn(reads(0.99), reads(0.6), reads(0.85)))
    assert (result["status"], result["rounds"]) == ("qualified", 2)
    assert "must stand in paper.quote" in result["draft"][1]
    assert "does not agree with the paper's 0.6" in result["draft"][2]
    assert TABLE in result["draft"][0] and "hunter2" not in "".join(result["draft"])
    study = load_study(tmp_path / "study")
    assert (study.spec.paper.score, study.spec.paper.limitations) == (0.85, ["One cut."])
    assert study.spec.mounts == {"weights": str(repository / "weights")}
    assert sorted(study.baseline.files) == ["lib/method.py", "main.py"]

    (study.folder / "program/lib/method.py").write_bytes(edited := f"{METHOD}# Mine.\r\n".encode())
    with new_campaign(study.folder, run := tmp_path / "run", "probes=few") as campaign:
        assert complete(campaign)["audit"] == "passed"
    paper = pdf_text(run)
    assert "That paper reports 0.85." in paper and "Half of the 400 rows" in paper
    assert "(openai:scripted) drafted the study" in paper and "are from 1 site" in paper
    subprocess.run(["git", "apply", run / "winner.patch"], cwd=repository, check=True)
    assert (repository / "lib/method.py").read_bytes() == edited
    assert (repository / "main.py").exists() and (repository / "train.py").exists()
    bare = labwright("evaluate", study.folder, "--set", "sandbox=none")
    assert bare.returncode == 2 and "runs only in a sandbox" in bare.stderr


def test_a_gap_that_is_explained_is_left_to_the_researcher(draft, rows, repository, tmp_path):
    material = gather(None, rows, tmp_path / "paper", repository)
    result = draft(material, in_turn(reads(0.6, gap="The paper used other rows.")))
    assert (result["status"], result["reason"]) == ("unreproduced", "The paper used other rows.")
    with (
        pytest.raises(InputError, match=r"paper\.score: .* does not agree with the paper's 0\.6"),
        new_campaign(tmp_path / "study", tmp_path / "run") as campaign,
    ):
        complete(campaign)


def test_an_imported_task_is_lifted_to_a_full_study(draft, sandbox, rows, tmp_path):
    import_task(write_task(tmp_path / "task", OPENEVOLVE), tmp_path / "old", sandbox, Wish(), {})
    found = "test -f program/initial_program.py -a -f .labwright/original/task/scale.py || exit; "
    result = draft(gather(str(tmp_path / "old"), rows, None, None), in_turn(found + drafts()))
    assert (result["status"], result["rounds"]) == ("qualified", 1)
    for prompt in (*result["draft"], *result["judge"]):
        assert "There is no sealed split" in prompt and "Guess high." in prompt
    assert load_study(tmp_path / "study").spec.lacks == []
    with pytest.raises(InputError, match="lacks no guarantee"):
        gather(str(tmp_path / "study"), None, None, None)


def test_a_preview_stays_short_for_many_files(tmp_path):
    for number in range(500):
        (tmp_path / f"{number}.txt").write_text("word " * 1000)
    text = preview({f"data/{path.name}": path for path in tmp_path.iterdir()}, set())
    assert len(text) < 6000 and "492 more like data/*.txt" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["draft"], "OUTLINE: it is missing"),
        (["draft", "outlin.md"], "no file, and no sentence"),
        (["draft", OUTLINE], "agent: this needs one"),
        (["draft", OUTLINE, "--data", "nowhere.csv"], "no such file or folder"),
        (["draft", "--paper", "paper.pdf"], "--code: it is missing"),
        (
            ["draft", OUTLINE, "--set", "agent=manual", "--set", "sandbox=none"],
            "never runs without",
        ),
        (["run", OUTLINE], "agent: this needs one"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(arguments, message, tmp_path):
    done = labwright(*arguments, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
    assert not list(tmp_path.iterdir())
