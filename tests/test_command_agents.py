"""The `labwright` command with agents: `doctor`, keys and stopping."""

import json
import signal
import sqlite3
import subprocess
import time
import zlib
from contextlib import closing

import pytest
import scripted_team
from helpers import (
    LABWRIGHT,
    QUICK,
    entries,
    eventually,
    labwright,
    mlflow_runs,
    processes_with,
    write_study,
)
from scripted_model import KEY

from labwright.ledger.entries.campaign import End

slow = pytest.mark.slow


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


@slow
def test_a_401_stops_the_campaign_at_once_and_the_key_is_stored_nowhere(
    served, home, model, tmp_path
):
    refused = []
    model.brain = scripted_team.team()
    model.fault = lambda count: (refused.append(time.time()) or 401) if count > 8 else None
    study = write_study(tmp_path / "study", scripted_team.PROGRAM, **scripted_team.STUDY)
    run, settings = tmp_path / "keyed", sets(*model.settings(), "budget.ideas=3", "workers=2")
    first = labwright("run", study, "--out", run, *QUICK, *settings)
    # By the ledger's clock: the command then waits for MLflow, which is slow to load.
    (end,) = entries(run, End)
    assert (end.status, end.time - refused[0] < 10) == ("failed", True)
    assert len(refused) <= 2  # No worker tried again.
    assert (first.returncode, "Traceback" in first.stderr) == (2, False)
    assert "OPENAI_API_KEY: openai:scripted was refused with 401" in first.stderr
    assert "labwright resume" in first.stderr

    model.fault = lambda count: None
    second = labwright("resume", run, "--json")
    result = json.loads(second.stdout)
    assert (result["verdicts"]["baseline"], "MLflow is behind" in second.stderr) == (
        "better",
        False,
    )
    _, parent, _ = mlflow_runs(f"sqlite:///{home}/mlflow/mlflow.db", run)
    assert parent.data.metrics["cost_usd"] == result["cost_usd"] > 0
    with closing(sqlite3.connect(run / "ledger.db")) as ledger:
        stored = [zlib.decompress(data) for (data,) in ledger.execute("SELECT data FROM blobs")]
    folders = [run, home / "prefect", home / "mlflow"]
    stored += [path.read_bytes() for each in folders for path in each.rglob("*") if path.is_file()]
    stored += [(done.stdout + done.stderr).encode() for done in (first, second)]
    assert not any(KEY.encode() in data for data in stored)
    keyless = labwright("rerun", run, "writing", OPENAI_API_KEY="")
    assert (keyless.returncode, "OPENAI_API_KEY" in keyless.stderr) == (2, True)
    keyless = labwright("rerun", run, "writing", *sets("paper.writer=template"), OPENAI_API_KEY="")
    assert keyless.returncode == 0, keyless.stderr


@slow
def test_ctrl_c_stops_agents_in_mid_turn(served, sandbox, tmp_path):
    study, run = write_study(tmp_path / "study"), tmp_path / "agents"
    settings = sets("agent=command", "command=sleep 987.654")
    command = [LABWRIGHT, "run", study, "--out", run, *settings]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def agents():
        return [each for each in processes_with("sleep 987.654") if each.info["name"] == "sleep"]

    eventually(agents, 120)
    process.send_signal(signal.SIGINT)
    assert "labwright resume" in process.communicate(timeout=30)[1]
    assert (process.returncode, agents()) == (1, [])


@pytest.mark.parametrize(
    ("changes", "key", "expected"),
    [
        ([], KEY, None),
        ([], "sk-a-wrong-one", "refused with 401"),
        (["base_url=null"], "", "OPENAI_API_KEY: it is not set"),
        (["price.input=null"], KEY, "price of openai:scripted is not known"),
        (["price.input=null", "budget.tokens=1000"], KEY, None),
        (["agent=claude"], KEY, "claude cannot speak to openai:scripted"),
        (["agent=codex", "command=no-such-codex"], KEY, "npm install --global @openai/codex@"),
        (["agent=tuner"], KEY, "would ignore the model"),
        (["sandbox=none"], KEY, "never runs without one"),
    ],
)
def test_doctor_finds_what_is_missing_and_spends_nothing(model, tex, changes, key, expected):
    done = labwright("doctor", "--json", *sets(*model.settings(), *changes), OPENAI_API_KEY=key)
    failed = [check["detail"] for check in json.loads(done.stdout)["checks"] if not check["passed"]]
    assert (done.returncode, model.requests) == (1 if expected else 0, [])
    assert not expected or expected in " ".join(failed)


def test_run_checks_the_same_before_any_trial(model, sandbox, tmp_path):
    study, settings = write_study(tmp_path / "study"), sets(*model.settings())
    done = labwright("run", study, "--out", tmp_path / "run", *settings, OPENAI_API_KEY="sk-wrong")
    assert (done.returncode, "401" in done.stderr, "drafting" in done.stderr) == (2, True, False)
    assert not (tmp_path / "run").exists()
