"""The shipped examples, from the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from helpers import QUICK, ROOT, complete, labwright, new_campaign, pdf_text, run_trials
from uv import find_uv_bin

pytestmark = pytest.mark.slow


def example(name, tmp_path):
    return shutil.copytree(ROOT / "examples" / name, tmp_path / name)


BASELINES = {
    "digits": (0.92, 1),
    "ood": (0.93, 1),
    "circles": (2.55, 2.635984),
    "optimiser": (-3, 0),
    "kernel": (1, 1000),
    "forecast": (0.5, 0.9),
    "tabular": (0.85, 0.95),
}
BRIEF = [
    "budget.trials=2",
    "control.share=0",
    "ablation.max=0",
    "drafting.seeds=2",
    "drafting.repeats=1",
]


@pytest.mark.parametrize("name", BASELINES)
def test_an_example_has_a_fair_baseline_and_an_audited_paper(home, tex, tmp_path, name):
    assert labwright("new", tmp_path / name, "--kind", name).returncode == 0
    with new_campaign(tmp_path / name, tmp_path / "run", *BRIEF, "final.seeds=3") as campaign:
        result = complete(campaign)
    assert (result["audit"], result["trials"]["failed"]) == ("passed", 0)
    assert BASELINES[name][0] < result["final"]["baseline"]["mean"] < BASELINES[name][1]
    assert "Limitations" in pdf_text(tmp_path / "run")


@pytest.mark.docker
def test_a_campaign_in_docker(docker_sandbox, tmp_path):
    settings = ["sandbox=docker", *BRIEF, "final.seeds=2", "probes=few"]
    with new_campaign(ROOT / "examples" / "circles", tmp_path / "run", *settings) as campaign:
        assert complete(campaign)["audit"] == "passed"
    assert "(sandbox: docker)" in pdf_text(tmp_path / "run")


@pytest.mark.parametrize(
    ("radius", "status"),
    [(1 / 16, "ok"), (1 / 16 + 2e-17, "invalid"), (float("nan"), "invalid"), (-1.0, "invalid")],
)
def test_circles_are_checked_exactly(sandbox, tmp_path, radius, status):
    study = example("circles", tmp_path)
    grid = f"[[(i % 6 + 1) / 8, (i // 6 + 1) / 8, float('{radius!r}')] for i in range(n)]"
    (study / "program/main.py").write_text(f"def pack(n): return {grid}")
    assert run_trials(sandbox, study)[0].status == status


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("(images - images.mean(axis=0)) @", "depend on the other items"),
        ("__import__('sklearn') @", "No module named 'sklearn'"),
    ],
)
def test_the_detector_has_neither_the_batch_nor_the_data_set(sandbox, tmp_path, change, reason):
    main = example("ood", tmp_path) / "program/main.py"
    main.write_text(main.read_text().replace('(images - model["mean"]) @', change))
    assert reason in run_trials(sandbox, tmp_path / "ood")[0].reason


def call(*command, cwd=None):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def borrow_bytecode(venv):
    """Of the same libraries here. Python checks each file against its source before using it."""
    ours, theirs = Path(sysconfig.get_path("purelib")), next(venv.glob("lib/*/site-packages"))
    for cache in ours.rglob("__pycache__"):
        if (place := theirs / cache.relative_to(ours)).parent.exists() and not place.exists():
            shutil.copytree(cache, place, copy_function=os.symlink)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_outside_the_checkout(sandbox, tex, tmp_path, source):
    clone, uv = tmp_path / "clone", find_uv_bin()
    litter = shutil.ignore_patterns(".*", "build", "runs", "*.egg-info", "__pycache__", "weights")
    shutil.copytree(ROOT, clone, ignore=litter)
    if source == "wheel":
        call(uv, "build", "--quiet", "--out-dir", tmp_path, clone)
        (target,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(target).namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"labwright"}
    else:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
            call("git", *step, cwd=clone)
        target = f"git+{clone.as_uri()}"
    call(uv, "venv", "--quiet", "--python", sys.executable, venv := tmp_path / "venv")
    call(uv, "pip", "install", "--quiet", "--python", venv, "-c", ROOT / "constraints.txt", target)
    shutil.rmtree(clone)

    installed = {"command": str(venv / "bin/labwright"), "cwd": tmp_path}
    assert labwright("new", "study", "--kind", "digits", **installed).returncode == 0
    if source == "git":  # Both are built by one back end, so one campaign will do.
        assert labwright("evaluate", "study", **installed).returncode == 0
        return
    borrow_bytecode(venv)
    brief = [word for setting in BRIEF for word in ("--set", setting)]
    done = labwright("run", "study", "--out", "run", *QUICK, *brief, **installed)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["audit"] == "passed"
    assert (tmp_path / "run/paper/paper.pdf").exists()
