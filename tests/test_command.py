"""The `labwright` command as a user runs it, with real Prefect and MLflow."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
import requests
from helpers import (
    KNOBS,
    LABWRIGHT,
    QUICK,
    SLOPE,
    entries,
    eventually,
    labwright,
    mlflow_runs,
    working_in,
    write_study,
)

from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Trial
from labwright.ledger.store import Ledger

STEPS = [
    *("drafting", "exploration", "selection", "ablation", "final_evaluation", "analysis"),
    *("replay", "literature", "writing", "audit", "review"),
]
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def finished(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    write_study(folder / "my study", SLOPE, knobs=KNOBS)
    done = labwright("run", "my study", "--out", "the run", *QUICK, cwd=folder)
    assert done.returncode == 0, done.stderr
    done.servers_left = working_in(home / "prefect")
    return folder / "the run", done


def task_states(home, run):
    """For the latest command on this run folder. Of a step's rounds, the one tried most often."""
    query = """
        WITH top AS (SELECT id FROM flow_run WHERE name = ? ORDER BY created DESC LIMIT 1),
        sub AS (SELECT f.id FROM flow_run f JOIN task_run t ON f.parent_task_run_id = t.id, top
                WHERE t.flow_run_id = top.id)
        SELECT name, state_name, run_count FROM task_run
        WHERE flow_run_id IN (SELECT id FROM top UNION SELECT id FROM sub)
        ORDER BY run_count
    """
    with closing(sqlite3.connect(home / "prefect/prefect.db")) as database:
        rows = database.execute(query, (run.name,)).fetchall()
    return {name: (state, count) for name, state, count in rows if name in STEPS}


def start_slow_campaign(tmp_path):
    program = SLOPE.replace("return", "time.sleep(0.2); return")
    study, run = write_study(tmp_path / "study", program, knobs=KNOBS), tmp_path / tmp_path.name
    command = [LABWRIGHT, "run", study, "--out", run, *QUICK]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, start_new_session=True, **pipes)
    eventually(lambda: (run / "result.json").exists() and len(entries(run, Trial)) > 9, 120)
    return process, run, psutil.Process(process.pid).children(recursive=True)


def test_new_makes_a_study_that_evaluates(sandbox, tmp_path):
    assert labwright("new", tmp_path / "mine").returncode == 0
    (tmp_path / "mine/requirements.txt").write_text("numpy")
    done = labwright("evaluate", tmp_path / "mine", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["reason"]) == (0, "ok", None)
    assert 0 < result["metrics"]["squared_error"] < 0.1
    assert labwright("new", tmp_path / "mine").returncode == 2


def test_evaluate_takes_a_seed_and_another_program(sandbox, tmp_path):
    study = write_study(
        tmp_path / "s", evaluator="def evaluate(t): return {'score': t.seed * t.call('f')}"
    )
    other = write_study(tmp_path / "o", "def f(): return 2") / "program"
    done = labwright("evaluate", study, "--seed", 21, "--program", other, "--json")
    assert json.loads(done.stdout)["metrics"] == {"score": 42}
    (other / "main.py").write_text("def f(): raise ValueError('[bold]mine')")
    done = labwright("evaluate", study, "--program", other)
    assert (done.returncode, "ValueError: [bold]mine" in done.stdout) == (1, True)


@pytest.mark.parametrize("command", ["run", "evaluate", "resume", "audit"])
def test_bad_input_exits_2_and_leaves_nothing(tmp_path, command):
    write_study(tmp_path / "study", metrc=1)
    done = labwright(command, "study", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Remedy: " in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


@slow
def test_run_prints_the_result_and_fills_the_run_folder(finished, tex):
    run, done = finished
    result = json.loads(done.stdout)
    assert result == json.loads((run / "result.json").read_text())
    assert (result["format"], result["status"], result["cost_usd"]) == (1, "completed", 0)
    assert result["verdicts"]["baseline"] == "better"
    for name in ("report.html", "paper/paper.pdf", "paper/evidence.json", "winner/main.py"):
        assert (run / name).stat().st_size
    assert "Traceback" not in done.stderr
    assert sorted(path.name for path in run.parent.iterdir()) == ["my study", "the run"]


@slow
def test_prefect_has_every_tasks_end_and_no_server_is_left(finished, home):
    run, done = finished
    assert task_states(home, run) == dict.fromkeys(STEPS, ("Completed", 1))
    assert not done.servers_left


@slow
def test_mlflow_has_the_campaign_its_steps_and_its_candidates(finished, home):
    run, done = finished
    client, parent, children = mlflow_runs(f"sqlite:///{home}/mlflow/mlflow.db", run)
    steps = {c.info.run_name: c.data.metrics for c in children if c.data.tags["kind"] == "step"}
    own = ["baseline_noise", "best_trial", "new_winner", "effect/x", "winner/low"]
    own += ["search_optimism", "agreed", "records", "claims_traced", "findings", "checks_passed"]
    for step, metric in zip(STEPS, own, strict=True):
        assert {metric, "seconds", "cost_usd"} <= steps[step].keys()
    assert len(children) - len(steps) == len(entries(run, Candidate))
    assert parent.info.status == "FINISHED"
    assert (
        parent.data.metrics["final/winner_mean"]
        == json.loads(done.stdout)["final"]["winner"]["mean"]
    )
    assert len(client.get_metric_history(parent.info.run_id, "best_so_far/search")) == 12


@slow
def test_our_own_store_gets_the_same_runs_as_one_that_is_written_by_the_client(
    finished, home, tmp_path
):
    from labwright.blocks.mlflow_mirror import Mirror
    from labwright.blocks.tracking import Tracking

    def children_in(database, name):
        client, _, children = mlflow_runs(f"sqlite:///{database}", run.with_name(name))
        shown = {}
        for child in children:
            info, data = child.info, child.data
            del data.tags["mlflow.parentRunId"]
            curves = {name: client.get_metric_history(info.run_id, name) for name in data.metrics}
            points = {
                name: {(m.step, m.timestamp, m.value) for m in curves[name]} for name in curves
            }
            place = info.artifact_uri.replace(info.run_id, "")
            shown[info.run_name] = data.to_dictionary(), points, info.status, info.end_time, place
        return shown

    run, ours = finished[0], home / "mlflow/mlflow.db"
    theirs = shutil.copy(ours, tmp_path)
    with closing(Ledger(run)) as ledger:
        tracking = Tracking(uri=f"sqlite:///{theirs}", experiment="Another")
        assert not Mirror(tracking, ledger.record, run.with_name("again")).sync()
    assert children_in(ours, run.name) == children_in(theirs, "again") != {}


@slow
def test_rerunning_writing_runs_no_trial_and_audits_afresh(finished, served, home, tmp_path):
    run = shutil.copytree(finished[0], tmp_path / "rewritten")
    trials = len(entries(run, Trial))
    done = labwright("rerun", run, "writing", "--set", "paper.author=Ada")
    assert (done.returncode, "Verdict: better" in done.stdout) == (0, True), done.stderr
    assert len(entries(run, Trial)) == trials
    states = {name: state for name, (state, _) in task_states(home, run).items()}
    assert states == dict.fromkeys(STEPS[:8], "Cached") | dict.fromkeys(STEPS[8:], "Completed")
    first, second = (s.output["audited"] for s in entries(run, Step) if s.name == "audit")
    assert first["paper/paper.tex"] != second["paper/paper.tex"]
    assert "Ada" in (run / "paper/paper.tex").read_text()

    before = (run / "ledger.db").read_bytes()
    done = labwright("rerun", run, "exploration", "--set", "budget.trials=30")
    assert (done.returncode, "--reopen" in done.stderr) == (2, True)
    assert (run / "ledger.db").read_bytes() == before


@slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_campaign_leaves_nothing_running_and_resumes(home, prefect, tmp_path, how):
    process, run, children = start_slow_campaign(tmp_path)
    os.killpg(process.pid, how)
    out, err = process.communicate(timeout=60)
    if how != signal.SIGKILL:
        assert "Traceback" not in err, err
        assert (process.returncode, json.loads(out)["status"]) == (1, "interrupted")
        assert f"labwright resume {run}" in err
        assert task_states(home, run)["exploration"][0] == "Crashed"
    eventually(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))
    kept = entries(run, Trial)
    done = labwright("resume", run, "--json", **prefect)
    result = json.loads(done.stdout)
    assert (result["status"], result["trials"]["search"], result["trials"]["failed"]) == (
        "completed",
        12,
        0,
    )
    assert entries(run, Trial)[: len(kept)] == kept
    _, parent, inner = mlflow_runs(f"sqlite:///{home}/mlflow/mlflow.db", run)
    assert (parent.info.status, len(inner)) == (
        "FINISHED",
        len(STEPS) + len(entries(run, Candidate)),
    )


@slow
def test_a_run_folder_takes_one_command_and_the_server_wants_a_password(home, tmp_path):
    process, run, children = start_slow_campaign(tmp_path)
    process.send_signal(signal.SIGSTOP)
    try:
        (server,) = [c for c in children if c.is_running() and "prefect_server" in str(c.cmdline())]
        url = server.environ()["PREFECT_API_URL"]
        assert url.startswith("http://127.0.0.1:")
        assert requests.post(f"{url}/flow_runs/filter", timeout=30).status_code == 401
        done = labwright("resume", run)
        assert (done.returncode, "another command is using it" in done.stderr) == (2, True)
    finally:
        process.kill()
        process.communicate()


@slow
def test_a_refused_baseline_leaves_no_run_folder(served, tmp_path):
    study = write_study(tmp_path / "study", "def f(): return undefined")
    done = labwright("run", study, "--out", tmp_path / "run")
    assert (done.returncode, "NameError" in done.stderr) == (2, True)
    assert not (tmp_path / "run").exists()


@slow
def test_with_no_sandbox_and_no_tex_it_says_so_first_and_still_delivers(served, tmp_path):
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    bare = {"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/none"}
    done = labwright("run", study, "--out", tmp_path / "bare", "--config", "quick", **bare)
    assert done.returncode == 0, done.stderr
    assert (
        done.stderr.index("No sandbox")
        < done.stderr.index("No TeX")
        < done.stderr.index("drafting")
    )
    assert "paper.tex" in done.stdout
    assert "Trials ran with no sandbox" in (tmp_path / "bare/paper/paper.tex").read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, health, folder, **environment):
    def answers():
        try:
            return requests.get(health, timeout=5).ok
        except requests.RequestException:
            return False

    program = str(Path(sys.executable).with_name(command[0]))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(
        [program, *command[1:]],
        cwd=folder,
        env=os.environ | environment,
        start_new_session=True,
        **quiet,
    )
    try:
        eventually(answers, 180)
        yield
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@slow
def test_the_users_own_servers_are_used_and_tracking_catches_up(home, tmp_path):
    prefect, mlflow = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    theirs = {"PREFECT_API_URL": f"{prefect}/api", "MLFLOW_TRACKING_URI": mlflow}
    theirs |= {"PREFECT_HOME": str(tmp_path), "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    theirs |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    study, run = write_study(tmp_path / "study", SLOPE, knobs=KNOBS), tmp_path / "theirs"
    done = labwright("run", study, "--out", run, **theirs)
    assert (done.returncode, "PREFECT_API_URL: the server does not answer" in done.stderr) == (
        2,
        True,
    )

    start = ["prefect", "server", "start", "--no-ui", "--port", prefect.rpartition(":")[2]]
    with serving(start, f"{prefect}/api/health", tmp_path, **theirs):
        done = labwright("run", study, "--out", run, *QUICK, **theirs)
        assert (done.returncode, "MLflow is behind" in done.stderr) == (0, True), done.stderr
        flows = requests.post(f"{prefect}/api/flow_runs/filter", timeout=30).json()
        assert {f["name"]: f["state_type"] for f in flows} == {
            "theirs": "COMPLETED",
            "audit": "COMPLETED",
        }
        start = ["mlflow", "server", "--workers", "1", "--port", mlflow.rpartition(":")[2]]
        with serving(start, f"{mlflow}/health", tmp_path, **theirs):
            assert labwright("resume", run, **theirs).returncode == 0
            client, parent, children = mlflow_runs(mlflow, run)
            assert len(children) > len(entries(run, Candidate))
            assert "report.html" in [
                each.path for each in client.list_artifacts(parent.info.run_id)
            ]


FAULTS = """
import sys
import time
import zlib
from labwright.campaign import auditing, writing
from labwright.cli.main import main
from labwright.errors import MachineError

faults = [MachineError("the machine hiccuped")]
real_source, real_run = writing.compute_facts, auditing.run_once

def flaky_source(*arguments):
    if faults:
        raise faults.pop()
    return real_source(*arguments)

def run_after_a_change(sandbox, job, value):
    (job.mounts["run"] / "winner" / "main.py").write_text("changed")
    return real_run(sandbox, job, value)

writing.compute_facts, auditing.run_once = flaky_source, run_after_a_change
main()
"""


@slow
def test_a_transient_fault_is_retried_and_a_failed_audit_fails_the_campaign(served, home, tmp_path):
    study, run = write_study(tmp_path / "study"), tmp_path / "faulty"
    done = labwright("-c", FAULTS, "run", study, "--out", run, *QUICK, command=sys.executable)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["audit"]) == (1, "failed", "failed")
    states = task_states(home, run)
    assert (states["writing"], "review" in states) == (("Completed", 2), False)
    assert "The audit failed" in (run / "report.html").read_text()
    assert json.loads(labwright("resume", run, "--json").stdout)["audit"] == "passed"


def test_what_only_later_steps_need_is_not_loaded_before_the_first_trial():
    code = "import sys, labwright.cli.conduct; print(*sys.modules)"
    loaded = set(labwright("-c", code, command=sys.executable).stdout.split())
    assert "labwright.flows.campaign" in loaded
    assert not loaded & {"matplotlib", "mlflow", "requests_cache", "scipy.integrate"}
