"""Whatever is changed in a run folder, the audit fails and names it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from conftest import open_sandbox
from helpers import (
    KNOBS,
    PRELUDE,
    SLOPE,
    complete,
    entries,
    labwright,
    measure,
    new_campaign,
    run_campaign,
    write_study,
)

from labwright.audit.run import audit_run
from labwright.facts.fact import claims_in
from labwright.hashing import hash_values
from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import GENESIS


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    open_sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("audited")
    run_campaign(folder, SLOPE, knobs=KNOBS)
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original / "run", tmp_path / "moved run")


def places(run):
    audit = audit_run(run)
    assert not audit.passed
    return {(finding.kind, finding.file, finding.line) for finding in audit.findings}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def tamper(run, *statements, rechain=False):
    with closing(sqlite3.connect(run / "ledger.db")) as database, database:
        for (name,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type='trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {name}")
        for statement in statements:
            assert database.execute(statement).rowcount
        head = GENESIS
        for row in (
            database.execute("SELECT seq, time, kind, body FROM entries").fetchall() * rechain
        ):
            head = hash_values(head, *row)
            database.execute("UPDATE entries SET hash = ? WHERE seq = ?", (head, row[0]))


def test_a_moved_folder_passes_and_is_not_written_to(run):
    before = {path: path.stat().st_mtime_ns for path in [run, *run.rglob("*")]}
    done = labwright("audit", run, "--json")
    assert (done.returncode, json.loads(done.stdout)["findings"]) == (0, [])
    assert {path: path.stat().st_mtime_ns for path in [run, *run.rglob("*")]} == before


def test_the_campaigns_own_audit_had_a_read_only_mount(run):
    (step,) = [step for step in entries(run, Step) if step.name == "audit"]
    assert step.output["audited"]["mount"] == "read-only"
    assert step.output["audited"]["paper/paper.tex"] == audit_run(run).audited["paper/paper.tex"]


def test_every_changed_claim_is_named(run):
    paper = run / "paper/paper.tex"
    source = paper.read_text()
    claims = {claim.name: claim for claim in claims_in(source)}
    assert len(claims) > 60
    for claim in claims.values():
        paper.write_text(source[: claim.end - 1] + "1" + source[claim.end - 1 :])
        assert ("wrong_value", "paper/paper.tex", claim.line) in places(run), claim.name


def test_the_command_exits_1_and_names_the_fact(run):
    edit(run / "paper/paper.tex", "\\fact{winner.mean}{", "\\fact{winner.mean}{9")
    done = labwright("audit", run)
    assert done.returncode == 1
    assert "winner.mean is printed as 9" in done.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "kind"),
    [
        (
            "paper/paper.tex",
            "\\section{Results}",
            "\\section{Results} It is 12.5 up.",
            "untraced_number",
        ),
        ("paper/paper.tex", "\\fact{winner.mean}", "\\fact{made.up}", "untraced_number"),
        ("paper/paper.tex", "\\fact{winner.mean}", "\\fact{baseline.mean}", "wrong_value"),
        ("paper/paper.tex", "\\section{Results}", "\\section{Results} It is novel.", "overstated"),
        ("paper/evidence.json", '"status": "ok"', '"status": "timeout"', "wrong_evidence"),
        ("winner/main.py", "0.01", "0.02", "file_changed"),
        ("winner.patch", "+", "-", "file_changed"),
        ("result.json", '"better"', '"worse"', "wrong_value"),
        ("result.json", '"completed"', '"running"', "wrong_value"),
        ("report.html", "better than", "far better than", "file_changed"),
    ],
)
def test_a_changed_file_is_named(run, file, old, new, kind):
    edit(run / file, old, new)
    assert (kind, file) in {place[:2] for place in places(run)}


def test_added_missing_and_linked_files_are_named(run, tmp_path):
    (run / "winner/extra.py").write_text("")
    (run / "paper/figures/search.pdf").unlink()
    (run / "winner/main.py").rename(tmp_path / "main.py")
    (run / "winner/main.py").symlink_to(tmp_path / "main.py")
    assert {place for place in places(run) if place[0] != "broken_reference"} == {
        ("file_added", "winner/extra.py", None),
        ("file_missing", "paper/figures/search.pdf", None),
        ("file_missing", "winner/main.py", None),
    }


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET body = body || ' ' WHERE seq = {}",
        "UPDATE entries SET time = 0 WHERE seq = {}",
        "UPDATE entries SET hash = 'x' WHERE seq = {}",
        "DELETE FROM entries WHERE seq = {}",
    ],
)
@pytest.mark.parametrize("row", ["first", "trial", "last"])
def test_a_changed_row_is_named(run, statement, row):
    last = entries(run, Step)[-1].seq + 1
    seq = {"first": 1, "trial": entries(run, Trial)[20].seq, "last": last}[row]
    tamper(run, statement.format(seq))
    assert places(run) == {("ledger_changed", "ledger.db", seq)}


@pytest.mark.parametrize("damage", ["blob", "garbage", "gone"])
def test_other_damage_to_the_ledger_fails_the_audit(run, damage):
    if damage == "blob":
        tamper(run, "UPDATE blobs SET data = x'00' WHERE rowid = 1")
    elif damage == "garbage":
        (run / "ledger.db").write_bytes(b"not a database" * 99)
    else:
        (run / "ledger.db").unlink()
    done = labwright("audit", run, "--json")
    assert (done.returncode, json.loads(done.stdout)["findings"][0]["file"]) == (1, "ledger.db")


def test_a_rewritten_chain_no_longer_has_the_papers_head(run):
    seq = entries(run, Trial)[20].seq
    tamper(run, f"UPDATE entries SET time = 0 WHERE seq = {seq}", rechain=True)
    assert places(run) == {("ledger_changed", "ledger.db", None)}


def test_a_commit_that_a_kill_cut_short_is_no_damage(run):
    writer = (
        "import os, sqlite3, sys; d = sqlite3.connect(sys.argv[1]); "
        "d.execute('INSERT INTO blobs VALUES (1, zeroblob(20000000))'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", writer, run / "ledger.db"], check=True)
    assert (run / "ledger.db-journal").exists()
    assert audit_run(run).passed


def test_expect_checks_the_head(run):
    head = json.loads((run / "paper/evidence.json").read_text())["ledger_head"]
    codes = [labwright("audit", run, "--expect", h).returncode for h in (head, "0" * 64, "xyz")]
    assert codes == [0, 1, 2]


def test_replay_against_the_study(original, run):
    done = labwright("audit", run, "--replay", original / "study")
    assert (done.returncode, "Ran 1 search trial again" in done.stdout) == (0, True)


def test_a_score_that_does_not_replay_fails_the_campaign(sandbox, tmp_path):
    # A hidden file is not frozen, so through one the scores can drift after the search.
    evaluator = (
        "def evaluate(t): return {'score': t.call('f') + float((t.public / '.drift').read_text())}"
    )
    files = {"data/public/a.txt": "a", "data/public/.drift": "0"}
    study = write_study(tmp_path / "study", SLOPE, evaluator, knobs=KNOBS, files=files)
    with new_campaign(study, tmp_path / "run") as campaign:
        measure(campaign)
        (study / "data/public/.drift").write_text("0.5")
        result = complete(campaign)
    assert (result["status"], result["audit"]) == ("failed", "failed")
    assert {place[0] for place in places(tmp_path / "run")} == {"replay"}


def test_noise_on_one_seed_is_no_alarm(sandbox, tmp_path):
    program = PRELUDE + "def f(): return P['x'] + np.random.default_rng().uniform(0, 0.01)"
    result = run_campaign(tmp_path, program, knobs=KNOBS)
    assert (result["audit"], result["trials"]["replay"]) == ("passed", 5)
