"""A Docker work pool, and PostgreSQL under both servers."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import docker
import psycopg
import pytest
from conftest import missing
from helpers import KNOBS, QUICK, SLOPE, entries, labwright, result_of, write_study
from servers import servers_up

from labwright.ledger.entries.trials import Trial

pytestmark = pytest.mark.slow


@pytest.fixture
def postgres():
    """A server on loopback, with a database for each. It refuses to run as root."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    tools = (
        Path(next(filter(None, found), None) or missing("PostgreSQL is missing")).resolve().parent
    )
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        free.close()
        shutil.chown(folder, user or os.getuid())

        def run(tool, *arguments):
            subprocess.run([tools / tool, *arguments], user=user, cwd=folder, check=True)

        run("initdb", "-D", "data", "-U", "lab", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-p {port} -k {folder} -F", "start")
        try:
            for name in ("prefect", "mlflow"):
                run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "lab", name)
            yield f"postgresql://lab@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def names_in(url, table):
    with psycopg.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT name FROM {table}")
        return {name for (name,) in cursor}


@pytest.mark.docker
@pytest.mark.usefixtures("docker_sandbox")
def test_a_docker_pool_runs_a_campaign_with_both_servers_on_postgresql(postgres, home, tmp_path):
    if not docker.from_env().images.list("labwright-worker"):
        missing("there is no worker image: run `make worker-image`")
    (home / "environments").unlink()  # A link out of the home would lead nowhere in a container.
    files = {"data/search/a.txt": "a", "data/final/b.txt": "b"}
    study = write_study(tmp_path / "boxed study", SLOPE, files=files, knobs=KNOBS)
    databases = {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"{postgres}/prefect",
        "MLFLOW_TRACKING_URI": f"{postgres}/mlflow",
    }
    few = ["budget.trials=3", "control.share=0", "ablation.max=0", "final.seeds=2"]
    options = [*QUICK, "--now", *(part for each in few for part in ("--set", each))]
    with servers_up(home, "--docker", **databases) as servers:
        done = labwright("deploy", study, "--pool", "labwright-docker", *options)
        assert done.returncode == 0, done.stderr
        run = servers.run_in("boxed study-", "Completed", seconds=200)
    folder = study / "runs/scheduled" / run["name"]
    assert (result_of(folder)["audit"], (folder / "paper/paper.pdf").exists()) == ("passed", True)
    assert {trial.sandbox for trial in entries(folder, Trial)} == {"docker"}
    assert run["name"] in names_in(f"{postgres}/prefect", "flow_run")
    assert {run["name"], "exploration"} <= names_in(f"{postgres}/mlflow", "runs")
    assert not list(home.glob("*/*flow.db")) and not (home / "prefect/prefect.db").exists()
