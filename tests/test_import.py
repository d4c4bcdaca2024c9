"""Other systems' tasks, as studies."""

import json
from contextlib import closing

import pytest
from helpers import labwright
from peer_tasks import AGENTIC, INTERNAGENT, OPENEVOLVE, PROGRAM, SCIENTIST, SHINKA, write_task

from labwright.campaign.vetting import vet
from labwright.errors import InputError
from labwright.importing import files
from labwright.importing.convert import import_task, read_layout
from labwright.importing.metrics import Wish, matching
from labwright.sandbox.plain import Plain
from labwright.study.editable import trespass
from labwright.study.load import load_study
from labwright.study.tree import Tree, read_tree
from labwright.trials.executor import LocalExecutor

LOSS = Wish("val/loss", "min")
STAGES = """
    def evaluate(path): return {"combined_score": 100}
    def evaluate_stage1(path): return {"combined_score": "guess" in open(path).read(), "a": 1}
    def evaluate_stage2(path): return {"combined_score": 2}
    async def evaluate_stage3(path): return {"combined_score": 3}
"""


@pytest.fixture
def convert(sandbox, tmp_path):
    def run(task, wish=None, windows=False, **changes):
        folder = write_task(tmp_path / "task", task, windows)
        return import_task(folder, tmp_path / "study", sandbox, wish or Wish(), changes)

    return run


@pytest.fixture
def edited(sandbox, tmp_path):
    """Evaluates the study's baseline with one text replaced."""

    def run(name, old, new):
        study = load_study(tmp_path / "study")
        text = study.baseline.files[name].replace(old.encode(), new.encode())
        with closing(LocalExecutor(study, sandbox, 1)) as executor:
            return vet(study, executor, Tree(study.baseline.files | {name: text}), 0, "few")

    return run


def test_openevolve_scores_the_candidate_and_its_failures_are_statuses(convert, edited, tmp_path):
    imported = convert(OPENEVOLVE, windows=True)
    assert imported.scores == {"combined_score": 1.5}
    assert imported.spec.lacks == ["separate_evaluator", "sealed_split", "seed"]
    assert imported.spec.background == "Guess high."
    study, task = read_tree(tmp_path / "study").files, read_tree(tmp_path / "task").files
    assert study["task/evaluator.py"] == task["evaluator.py"]
    assert b"hush" not in b"".join(study.values())
    assert edited("initial_program.py", "else 2", "else 8").metrics == {"combined_score": 6}
    for value, reason in {"1 / 0": "failed program", "13": "unlucky", "14": "validity = 0"}.items():
        outcome = edited("initial_program.py", "else 2", f"else {value}")
        assert (outcome.status, outcome.metrics) == ("invalid", {})
        assert reason in outcome.reason
    assert "line 7 is outside" in edited("initial_program.py", "return guess()", "return 9").reason
    with pytest.raises(InputError, match="runs only in a sandbox"):
        LocalExecutor(load_study(tmp_path / "study"), Plain(), 1)


@pytest.mark.parametrize(
    ("config", "scores"),
    [
        ("cascade_thresholds: [0.5, 2.5]", {"combined_score": 2, "a": 1}),
        ("timeout: 9", {"combined_score": 3, "a": 1}),
    ],
)
def test_stages_run_while_they_pass_their_thresholds(convert, config, scores):
    task = OPENEVOLVE | {"evaluator.py": STAGES, "config.yaml": f"evaluator: {{{config}}}"}
    assert convert(task).scores == scores


def test_shinka_runs_any_language_and_heeds_the_verdict(convert, edited):
    imported = convert(SHINKA, windows=True)
    assert imported.scores == {"combined_score": 5, "public/size": 7}
    assert imported.spec.background == "Echo more."
    assert "incorrect: out of range" in edited("initial.sh", "x=5", "x=60").reason


def test_the_agentic_scientist_has_its_folders_and_packages(convert, edited):
    assert convert(AGENTIC).spec.rules == ["Stay small.", "Be fair."]
    assert edited("part.py", "4", "5").metrics == {"combined_score": 7}


@pytest.mark.parametrize("task", [SCIENTIST, INTERNAGENT], ids=["AI Scientist", "InternAgent"])
def test_an_experiment_is_scored_on_all_its_data_sets(convert, edited, task):
    imported = convert(task, LOSS, windows=True)
    assert (imported.scores["val/loss"], imported.scores["b/val/loss"]) == (1.5, 2)
    assert "independent_score" in imported.spec.lacks
    dropped = edited("experiment.py", "LOSSES.items()", "[('a', 1), ('c', 1)]")
    assert "no finite b/val/loss" in dropped.reason
    assert "only experiment.py may be edited" in edited("losses.py", "2.0", "0.0").reason


def test_an_error_that_a_launcher_sends_to_a_file_is_shown(convert):
    launcher = "python experiment.py --out_dir $1 > $1/train.log 2>&1"
    with pytest.raises(InputError, match="it imports nowhere, which is not installed"):
        convert(INTERNAGENT | {"launcher.sh": launcher, "losses.py": "import nowhere"}, LOSS)


def test_a_large_part_is_read_where_it_lies(convert, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGE_BYTES", 2000)
    imported = convert(OPENEVOLVE | {"data/more.txt": "x" * 3000})
    assert imported.scores == {"combined_score": 1.5}
    assert imported.spec.mounts == {"data": str(tmp_path / "task" / "data")}
    assert not (tmp_path / "study" / "task" / "data").exists()


def test_the_command_lists_the_metrics_and_then_takes_one(sandbox, tmp_path):
    command = ("import", write_task(tmp_path / "a task", SCIENTIST), "--out", tmp_path / "study")
    done = labwright(*command, "--json")
    assert done.returncode == 2
    assert "val/loss, epoch, a/val/loss" in done.stderr and "--goal max|min" in done.stderr
    (tmp_path / "study").mkdir()
    flags = ("--metric", "a.val/loss", "--goal", "min", "--set", "limits.seconds=77", "--json")
    assert json.loads(labwright(*command, *flags).stdout)["metric"] == "a/val/loss"
    assert load_study(tmp_path / "study").spec.limits.seconds == 77


def test_a_person_is_asked_only_what_is_unknown(tmp_path):
    task = read_layout(write_task(tmp_path, SCIENTIST), {}).task
    last = Wish(ask=lambda _, choices: choices[-1])
    assert last.settled(task, ["a", "b"]) == Wish("b", "min")
    assert last.settled(task, ["combined_score", "b"]) == Wish("combined_score", "max")
    assert matching("SEIR.means.peak", ["peak", "total"]) == "peak"
    assert matching("loss", ["a/loss", "b/loss"]) is None


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"evaluator.py": "import unheard_of"}, "imports unheard_of"),
        ({"evaluator.py": "import os; os.environ['JUDGE_API_KEY']"}, "needs the network"),
        ({"evaluator.py": "import subprocess; subprocess.run(['nocc'])"}, "needs nocc"),
        ({"evaluator.py": "def evaluate(p): return {'combined_score': 1}"}, "that cannot run"),
        ({"initial_program.py": "# EVOLVE-BLOCK-START\n"}, "no EVOLVE-BLOCK-END"),
        ({"initial_program.rs": ""}, "could be any of"),
        ({"config.yaml": "evaluator: {timeout: soon}"}, "evaluator.timeout"),
    ],
)
def test_a_task_that_cannot_be_used_is_refused_and_leaves_nothing(
    convert, tmp_path, changes, expected
):
    with pytest.raises(InputError, match=expected):
        convert(OPENEVOLVE | changes)
    assert [path.name for path in tmp_path.iterdir()] == ["task"]


def test_a_folder_in_use_or_of_many_tasks_is_refused(convert, tmp_path):
    write_task(tmp_path / "study", {"mine.txt": "keep"})
    with pytest.raises(InputError, match="not empty"):
        convert(OPENEVOLVE)
    assert read_tree(tmp_path / "study").files == {"mine.txt": b"keep"}
    with pytest.raises(InputError, match="one of the tasks in it: task"):
        read_layout(tmp_path, {})


def test_only_listed_and_well_known_packages_are_installed(tmp_path):
    code = {
        "requirements.txt": "scipy>=1  # new\n-e ../..\nevil @ file:///tmp/evil\n",
        "scale.py": "import scipy, sklearn.svm, unheard_of, datasets\nfrom shinka.core import x",
        "datasets.py": "import yaml",
        "plots.py": "import seaborn",
    }
    layout = read_layout(write_task(tmp_path, OPENEVOLVE | code), {})
    assert layout.requirements == ["scipy>=1", "pyyaml", "scikit-learn", "shinka-evolve"]


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        (PROGRAM.replace("def guess", "import re\ndef guess"), {"params.json": b"{}"}, None),
        ("\ufeff" + PROGRAM.replace("\n", "\r\n") + "\r\n", {}, None),
        (PROGRAM + "answer = int", {}, "line 8 was added"),
        (PROGRAM.replace("    return guess()\n", ""), {}, "was removed"),
        (PROGRAM.replace("# EVOLVE-BLOCK-END\n", "") + "# EVOLVE-BLOCK-END", {}, "was removed"),
        (PROGRAM.replace("BLOCK-END", "BLOCK-END\rx = 1"), {}, "line 6 is outside"),
        (PROGRAM.replace("BLOCK-END", ""), {}, "no EVOLVE-BLOCK-END"),
        (PROGRAM, {"evaluator.py": b""}, "evaluator.py was added"),
    ],
    ids=range(8),
)
def test_only_evolve_blocks_may_change(text, more, expected):
    baseline, program = Tree({"p.py": PROGRAM.encode()}), Tree({"p.py": text.encode(), **more})
    reason = trespass(program, baseline, ["p.py"])
    assert expected in reason if expected else reason is None
    assert trespass(program, baseline, []) is None
