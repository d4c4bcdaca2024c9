"""`up`, `down` and `status`, with the real servers."""

import json
import os
import signal

import pytest
import requests
from helpers import (
    KNOBS,
    QUICK,
    SLOPE,
    eventually,
    labwright,
    new_campaign,
    working_in,
    write_study,
)

pytestmark = pytest.mark.usefixtures("home")


def status(*arguments):
    done = labwright("status", *arguments, "--json")
    return done.returncode, json.loads(done.stdout)


@pytest.fixture
def up(home):
    done = labwright("up", "--json")
    assert done.returncode == 0, done.stderr
    yield json.loads(done.stdout)
    assert labwright("down").returncode == 0
    eventually(lambda: not working_in(home / "services"))


@pytest.mark.slow
def test_the_servers_want_a_login_serve_campaigns_and_recover(up, home, tmp_path):
    login = tuple(up["login"].split(":"))
    runs, experiments = (
        f"{up['prefect']}/api/flow_runs/filter",
        f"{up['mlflow']}/api/2.0/mlflow/experiments/search",
    )

    def ask(url, auth=login, **body):
        return requests.post(url, json=body, auth=auth, timeout=60)

    assert {
        ask(url, auth).status_code for url in (runs, experiments) for auth in (None, ("a", "b"))
    } == {401}
    assert len(ask(f"{up['prefect']}/api/work_pools/labwright/workers/filter").json()) >= 1
    assert "<html" in requests.get(up["prefect"], timeout=60).text
    assert json.loads(labwright("up", "--json").stdout) == up

    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    assert labwright("run", study, "--out", tmp_path / "served", *QUICK).returncode == 0
    assert not (home / "prefect/server.log").exists()  # It started no server of its own.
    assert {run["name"]: run["state_type"] for run in ask(runs).json()}["served"] == "COMPLETED"
    assert "A test" in ask(experiments, max_results=10).text
    code, state = status(tmp_path / "served")
    assert (code, state["status"], state["verdict"]) == (0, "completed", "better")

    os.kill(int((home / "services/prefect.pid").read_text()), signal.SIGKILL)
    assert labwright("resume", tmp_path / "served").returncode == 0
    assert (home / "prefect/server.log").exists()
    assert json.loads(labwright("up", "--json").stdout)["login"] != up["login"]


def test_status_tells_a_running_campaign_from_a_killed_one(tmp_path):
    with new_campaign(write_study(tmp_path / "study"), run := tmp_path / "my run"):
        assert status(run)[1]["status"] == "running"
    code, state = status(run)
    assert (code, state["status"], state["verdict"]) == (1, "interrupted", None)
    assert f"labwright resume '{run}'" in labwright("status", run).stdout
    assert state in status()[1]["campaigns"]
    (run / "ledger.db").write_bytes(b"not a database" * 99)
    assert (status(run)[0], status()[0]) == (2, 0)
