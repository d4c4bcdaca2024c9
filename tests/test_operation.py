"""Schedules, monitoring, retries and supervision: a real server, worker and browser."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
from helpers import (
    KNOBS,
    LABWRIGHT,
    QUICK,
    ROOT,
    SLOPE,
    entries,
    eventually,
    labwright,
    result_of,
    sandboxes,
    write_study,
)
from playwright.sync_api import expect
from scripted_model import KEY
from scripted_team import PROGRAM, STUDY, answer, team, write
from servers import servers_up

from labwright.ledger.entries.campaign import Setup, Start, Step
from labwright.ledger.entries.people import Decision
from labwright.ledger.entries.series import Series
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)  # The UI waits for a server that shares its cores.

SLEEPER = "import time\ndef f(): time.sleep(50)"
PUBLIC = {"data/public/a.txt": "a"}


@pytest.fixture(scope="module")
def servers(home):
    with servers_up(home) as started:
        yield started


def deploy(study, *options):
    done = labwright("deploy", study, *QUICK, *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def folder_of(study, run):
    return study / "runs/scheduled" / run["name"]


def press(page, action):
    """One of a flow run's actions. Gives its dialog."""
    page.get_by_role("button", name="Open menu").first.click()
    page.get_by_role("menuitem", name=action).click()
    return page.get_by_role("dialog").or_(page.get_by_role("alertdialog"))


def confirm(dialog, button):
    dialog.get_by_role("button", name=button).click()
    expect(dialog).to_be_hidden(timeout=30_000)


def test_a_schedule_fires_a_series_that_shows_itself(servers, browser, tmp_path):
    choices = {"x": {"choices": [0, 1]}, "y": {"choices": [0, 1]}}
    question = "Is <b>x</b> [better](http://127.0.0.1:1)?"
    study = write_study(tmp_path / "nightly", SLOPE, knobs=choices, question=question)
    deploy(study, "--interval", "12s", "--timezone", "Asia/Tokyo")
    eventually(
        lambda: len([r for r in servers.runs("nightly-") if r["state_name"] == "Completed"]) > 1,
        240,
        1,
    )
    assert labwright("deploy", study, "--remove").returncode == 0
    runs = [run for run in servers.runs("nightly-") if run["state_name"] == "Completed"]
    first, second = (folder_of(study, run) for run in runs[:2])
    assert runs[0]["auto_scheduled"] and runs[0]["end_time"] < runs[1]["end_time"]
    assert result_of(first)["verdicts"]["baseline"] == "better"
    assert result_of(second)["trials"]["final"] == 0
    assert entries(second, Series)[0].previous == first.name
    assert "no new winner" in labwright("status", second).stdout

    shown = servers.artifacts(runs[0])
    assert shown.keys() == {"progress", "leaderboard", "cost", "audit", "overview"}
    assert shown["progress"]["data"] == 100
    eventually(lambda: servers.events("new-best", runs[0]))
    assert not servers.events("new-best", runs[1])
    graph = servers.api(f"flow_runs/{runs[0]['id']}/graph-v2", "GET")
    nodes = {node["label"]: node for _, node in graph["nodes"]}
    assert {"id": nodes["writing"]["id"]} in nodes["labwright-audit / audit"]["parents"]
    with servers.page(browser, f"artifacts/artifact/{shown['leaderboard']['id']}") as page:
        expect(page.get_by_role("row").nth(1)).to_contain_text("x=1, y=1")
        page.goto(f"{servers.url}/v2/artifacts/artifact/{shown['overview']['id']}")
        expect(page.get_by_text(question)).to_be_visible()
        page.goto(page.get_by_role("link", name="in MLflow").last.get_attribute("href"))
        expect(page.get_by_text(first.name).first).to_be_visible(timeout=60_000)


def test_a_failed_step_is_retried_alone_with_a_mended_block(servers, browser, model, tmp_path):
    study = write_study(tmp_path / "retry", PROGRAM, **STUDY)
    settings = [
        *model.settings(),
        "workers=1",
        "budget.ideas=1",
        "budget.usd=0.15",
        "budget.reserve=0",
        "paper.writer=template",
    ]
    options = [
        part
        for each in (*settings, "ablation.max=0", "agents.baselines=0")
        for part in ("--set", each)
    ]
    assert (
        "the worker does not have it"
        in labwright("deploy", study, *options, "--set", "key_variable=OPENAI_API_KEY").stderr
    )
    save_secret(servers, "my-key", KEY)
    model.brain = team()
    model.fault = lambda count: 401 if is_analysis(model.requests[-1]) else None
    deploy(study, *options, "--secret", "OPENAI_API_KEY=my-key", "--now")
    run = servers.run_in("retry-", "Failed")
    folder = folder_of(study, run)
    assert "OPENAI_API_KEY" in run["state"]["message"] and KEY not in run["state"]["message"]
    before = entries(folder, Step)
    assert before[-1].name == "final_evaluation"
    assert sum(map(is_analysis, model.requests)) == 1  # No retries.

    model.fault = lambda count: None
    (block,) = servers.api(
        "block_documents/filter",
        block_documents={"name": {"any_": ["retry"]}},
        block_types={"slug": {"any_": ["labwright-agent"]}},
    )
    with servers.page(browser, f"blocks/block/{block['id']}/edit") as page:
        page.locator("textarea, input").filter(has_text="openai:scripted").fill("openai:mended")
        page.get_by_role("button", name="Save").click()
        page.wait_for_url(f"**/{block['id']}")
        page.goto(f"{servers.url}/v2/runs/flow-run/{run['id']}")
        confirm(press(page, "Retry"), "Retry")
    servers.run_in("retry-", "Completed", count=2)
    after = entries(folder, Step)
    assert after[: len(before)] == before
    assert [s.name for s in after[len(before) :]] == [
        "analysis",
        "replay",
        "literature",
        "writing",
        "audit",
        "review",
    ]
    assert {t.purpose for t in entries(folder, Trial) if t.seq > before[-1].seq} == {"replay"}
    assert entries(folder, Turn)[-1].model == "openai:mended"
    eventually(lambda: servers.events("budget-low", run))
    assert KEY.encode() not in (folder / "ledger.db").read_bytes()

    deploy(study, "--cron", "0 3 * * *")
    assert labwright("deploy", study, "--remove").returncode == 0
    deploy(study)
    (block,) = [b for b in servers.api("block_documents/filter") if b["id"] == block["id"]]
    assert block["data"]["model"] == "openai:mended"


def is_analysis(request):
    return "Your role: analyse" in json.dumps(request["body"])


def save_secret(servers, name, value):
    kind = servers.api("block_types/slug/secret", "GET")
    (schema, *_) = servers.api(
        "block_schemas/filter", block_schemas={"block_type_id": {"any_": [kind["id"]]}}
    )
    ids = {"block_type_id": kind["id"], "block_schema_id": schema["id"]}
    servers.api("block_documents/", name=name, data={"value": value}, **ids)


def test_a_supervised_campaign_outlasts_the_server(servers, browser, tmp_path):
    study = write_study(tmp_path / "gated", SLOPE, knobs=KNOBS)
    deployment = deploy(study, "--set", "autonomy=supervised", "--now")
    run = servers.run_in("gated-", "Suspended")
    folder = folder_of(study, run)
    eventually(lambda: servers.events("waiting", run))
    eventually(lambda: not processes_with_environment(run["id"]), pause=0.3)
    servers.api(f"deployments/{deployment['id']}/create_flow_run")
    assert "waiting" in servers.run_in("gated-", "Skipped")["state"]["message"]

    assert labwright("down").returncode == 0
    servers.up()
    assert json.loads(labwright("approve", folder, "--json").stdout)["resumed"]
    eventually(lambda: "direction" in (result_of(folder)["reason"] or ""), 120)
    # Prefect saves the form only after it has suspended the run.
    keys = servers.run_in("gated-", "Suspended")["state"]["state_details"]["run_input_keyset"]
    saved = partial(servers.api, f"flow_runs/{run['id']}/input/filter")
    eventually(lambda: saved(prefix=keys["schema"]) and saved(prefix=keys["description"]), pause=1)
    with servers.page(browser, f"runs/flow-run/{run['id']}") as page:
        form = press(page, "Resume")
        expect(form).to_contain_text("2. Gain +")
        for place, option in enumerate(["approve", "2"]):
            form.get_by_role("button", name="Select").nth(place).click()
            page.get_by_role("option", name=option).click()
        form.get_by_role("textbox").first.fill("Grace")
        confirm(form, "Resume")
    eventually(lambda: "sign off" in (result_of(folder)["reason"] or ""), 120)
    assert labwright("approve", folder).returncode == 0
    servers.run_in("gated-", "Completed")
    decisions = entries(folder, Decision)
    assert [each.gate for each in decisions] == ["study", "direction", "audit"]
    assert (decisions[1].by, decisions[1].choice) == (
        "Grace",
        result_of(folder)["winner"]["program"],
    )
    assert "Grace chose direction 2" in (folder / "paper/paper.tex").read_text()
    assert labwright("audit", folder).returncode == 0


@pytest.mark.parametrize("how", ["down", "kill"])
def test_a_campaign_that_lost_its_servers_can_be_retried(how, servers, home, tmp_path):
    study = write_study(tmp_path / f"lost-{how}", SLEEPER, files=PUBLIC)
    deploy(study, "--now")
    eventually(lambda: sandboxes(study), 90)
    for name in ("worker", "prefect") if how == "kill" else ():
        psutil.Process(int((home / f"services/{name}.pid").read_text())).kill()
    assert labwright("down").returncode == 0
    eventually(lambda: not sandboxes(study), 10)
    servers.up()
    assert [run["state_name"] for run in servers.runs(f"lost-{how}")] == ["Crashed"]


def test_a_campaign_cancelled_at_a_gate_holds_up_no_other(servers, tmp_path):
    study = write_study(tmp_path / "dropped", SLOPE, knobs=KNOBS)
    deploy(study, "--set", "autonomy=supervised", "--now")
    first = servers.run_in("dropped-", "Suspended")
    servers.api(f"flow_runs/{first['id']}/set_state", state={"type": "CANCELLING"}, force=True)
    deploy(study, "--now")
    second = servers.run_in("dropped-", "Suspended", "Skipped")
    assert entries(folder_of(study, second), Series)[0].previous == first["name"]


def processes_with_environment(text):
    return [p for p in psutil.process_iter(["environ"]) if text in str(p.info["environ"])]


@pytest.mark.parametrize("where", ["worker", "terminal"])
def test_cancelling_in_the_ui_stops_every_sandbox(where, servers, browser, tmp_path):
    study = write_study(tmp_path / f"{where}-job", SLEEPER, files=PUBLIC)
    if where == "worker":
        deploy(study, "--now")
    else:
        command = subprocess.Popen([LABWRIGHT, "run", study], cwd=tmp_path)
    eventually(lambda: sandboxes(study), 90)
    run = servers.run_in(f"{where}-job", "Running")
    with servers.page(browser, f"runs/flow-run/{run['id']}") as page:
        confirm(press(page, "Cancel"), "Cancel Flow Run")
    eventually(lambda: not sandboxes(study), 20)
    # Prefect calls a command's interrupt a crash, until the command corrects that.
    eventually(lambda: servers.runs(f"{where}-job")[0]["state_name"] == "Cancelled", pause=0.5)
    (folder,) = tmp_path.glob(f"**/{run['name']}")
    eventually(lambda: result_of(folder)["status"] == "interrupted")
    assert not entries(folder, Trial)
    assert where == "worker" or command.wait(30) == 1


def test_a_commands_campaign_is_rerun_from_the_ui_with_other_settings(servers, tmp_path):
    study, folder = write_study(tmp_path / "study", SLOPE, knobs=KNOBS), tmp_path / "by-hand"
    assert labwright("run", study, "--out", folder, *QUICK).returncode == 0
    run, before = servers.run_in("by-hand", "Completed"), entries(folder, Step)
    parameters = {"run": str(folder), "rerun": "writing", "changes": ["paper.author=Ada"]}
    servers.api(f"deployments/{run['deployment_id']}/create_flow_run", parameters=parameters)
    eventually(
        lambda: [r["state_name"] for r in servers.runs("by-hand")] == ["Completed"] * 2, 90, 1
    )
    assert [s.name for s in entries(folder, Step)[len(before) :]] == ["writing", "audit", "review"]
    assert entries(folder, Setup)[-1].settings.budget.trials == 12
    papers = [(folder / name / "paper.tex").read_text() for name in ("earlier/1-paper", "paper")]
    assert ["Ada" in paper for paper in papers] == [False, True]


def test_a_flow_drafts_its_study_from_an_outline_within_one_budget(servers, model, tmp_path):
    files = write_study(tmp_path / "files", SLOPE, knobs=KNOBS)
    copied = (write(p.relative_to(files), p.read_text()) for p in files.rglob("*.*"))
    script = "mkdir program; " + "".join(copied) + answer(notes="A slope.")
    model.brain = team(draft=lambda _: script, judge=lambda _: answer(tests="It.", objections=[]))
    save_secret(servers, "drafting-key", KEY)
    options = [word for each in model.settings() for word in ("--set", each)]
    deploy(files, *options, "--secret", "OPENAI_API_KEY=drafting-key")
    changes = ["probes=few", "autonomy=screen", "budget.ideas=0"]
    parameters = {"study": str(tmp_path / "outlined"), "runs": str(tmp_path / "runs")}
    parameters |= {"outline": "Is a steeper slope better?", "changes": changes}
    deployment = servers.api("deployments/name/labwright-campaign/files", "GET")
    servers.api(f"deployments/{deployment['id']}/create_flow_run", parameters=parameters)
    folder = tmp_path / "runs" / servers.run_in("outlined-", "Completed")["name"]
    assert entries(folder, Start)[0].spec.drafted.by == "openai:scripted"
    assert 9 < entries(folder, Setup)[0].settings.budget.usd < 10


def test_prefect_yaml_deploys_the_usual_way_and_a_failed_audit_is_an_event(servers, tmp_path):
    # Scores that drift once the final split is opened, so that no replay bears them out.
    evaluator = "def evaluate(t): return {'score': t.call('f') + (t.public / '.drift').exists()}"
    program = f"{SLOPE}\ntime.sleep(0.05)"
    study = write_study(tmp_path / "usual", program, evaluator, PUBLIC, knobs=KNOBS)
    prefect = str(Path(sys.executable).with_name("prefect"))
    login = {"PREFECT_API_URL": f"{servers.url}/api", "PREFECT_API_AUTH_STRING": servers.login}
    login |= {"PREFECT_HOME": str(tmp_path), "LABWRIGHT_STUDY": str(study), "DO_NOT_TRACK": "1"}
    (tmp_path / "prefect.yaml").write_bytes((ROOT / "prefect.yaml").read_bytes())
    for words in (
        ["deploy", "--all"],
        ["deployment", "run", "labwright-campaign/nightly", "-p", 'changes=["budget.trials=6"]'],
    ):
        done = labwright("--no-prompt", *words, command=prefect, cwd=tmp_path, **login)
        assert done.returncode == 0, done.stdout + done.stderr
    eventually(lambda: list(study.glob("runs/scheduled/*/winner")), 120)
    (study / "data/public/.drift").touch()
    run = servers.run_in("usual-", "Failed")
    assert "the audit failed" in run["state"]["message"]
    assert (
        eventually(lambda: servers.events("audit-failed", run))[0]["payload"]["study"] == "A test"
    )
    assert "replays gave" in servers.artifacts(run)["audit"]["data"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cron", "every night"], "--cron: every night"),
        (["--interval", "5"], "write 30m"),
        (["--cron", "0 2 * * *", "--timezone", "Mars/Olympus"], "--timezone"),
        (["--pool", "gpus"], "name one of: labwright"),
        (["--secret", "MY_KEY=missing"], "its Secret block does not exist"),
    ],
)
def test_a_bad_deployment_is_refused(options, cause, servers, tmp_path):
    done = labwright("deploy", write_study(tmp_path / "refused"), *options)
    assert done.returncode == 2 and cause in done.stderr
    assert "refused" not in [each["name"] for each in servers.api("deployments/filter")]
