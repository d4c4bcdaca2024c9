"""The steps' logic on small studies, through the library and real sandboxes."""

import random
import sqlite3
import time

import pytest
from helpers import (
    KNOBS,
    PRELUDE,
    SLOPE,
    complete,
    entries,
    measure,
    new_campaign,
    run_campaign,
    write_study,
)

from labwright.campaign.campaign import open_campaign
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.lab import as_trial
from labwright.campaign.race import Race
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Rerun, Step
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Opening, Trial
from labwright.trials.outcome import Outcome

pytestmark = pytest.mark.usefixtures("sandbox")

SWITCH = {"on": {"choices": [False, True]}}
GUARDED = "def evaluate(trial): return dict(zip(['score', 'side'], trial.call('f', trial.split)))"


def measured(result):
    return {key: result[key] for key in ("final", "verdicts", "gains", "winner", "trials")}


def test_a_true_gain_is_found_and_the_protocol_is_kept(tmp_path):
    result = run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=["budget.trials=18"])
    assert (result["status"], result["audit"]) == ("completed", "passed")
    assert result["verdicts"]["baseline"] == "better"
    assert result["trials"]["search"] == result["trials"]["control"] == 18
    (opening,) = entries(tmp_path / "run", Opening)
    trials = entries(tmp_path / "run", Trial)
    final = [trial for trial in trials if trial.split == "final"]
    assert opening.seq < final[0].seq
    assert set(opening.ablations) == {"x", "y"}
    assert {(t.program, t.seed) for t in final} == {
        (program, seed) for program in opening.programs for seed in opening.seeds
    }
    assert not set(opening.seeds) & {trial.seed for trial in trials if trial.split == "search"}
    assert len({trial.program for trial in final[:6]}) == len(opening.programs)  # Interleaved.
    assert result["gains"]["baseline"]["alpha"] == 0.025


def test_lower_can_be_better(tmp_path):
    metric = {"name": "score", "goal": "min"}
    result = run_campaign(
        tmp_path, SLOPE.replace("return", "return 3 - 2 *"), knobs=KNOBS, metric=metric
    )
    assert result["verdicts"]["baseline"] == "better"
    assert result["final"]["winner"]["mean"] < result["final"]["baseline"]["mean"]
    assert result["gains"]["baseline"]["low"] > 0


def test_with_no_lead_the_winner_is_the_baseline(tmp_path):
    result = run_campaign(tmp_path, PRELUDE + "def f(): return -P['x']", knobs=KNOBS)
    assert result["verdicts"] == {"baseline": "inconclusive", "control": "inconclusive"}
    assert result["final"]["winner"] == result["final"]["baseline"]
    assert (tmp_path / "run" / "winner.patch").read_bytes() == b""


def test_the_same_seed_gives_the_same_result_even_across_an_interruption(tmp_path):
    settings = ["workers=1", "budget.trials=21"]
    first = run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=settings)
    with new_campaign(tmp_path / "study", tmp_path / "again", *settings) as campaign:
        append = campaign.ledger.append

        def interrupt(entry, *blobs, **options):
            if len(campaign.record.all(Trial)) == 30:
                raise KeyboardInterrupt
            return append(entry, *blobs, **options)

        campaign.ledger.append = interrupt
        with pytest.raises(KeyboardInterrupt):
            measure(campaign)
    with open_campaign(tmp_path / "again") as campaign:
        assert measured(complete(campaign)) == measured(first)
    with new_campaign(tmp_path / "study", tmp_path / "other", *settings, "seed=1") as campaign:
        assert complete(campaign)["final"] != first["final"]


def test_failures_are_counted_and_never_selected(tmp_path):
    program = PRELUDE + "def f(): return P['x'] if P['x'] < 0.5 else float('nan')"
    result = run_campaign(tmp_path, program, knobs=KNOBS)
    failed = [t for t in entries(tmp_path / "run", Trial) if t.status == "invalid"]
    assert result["trials"]["failed"] == len(failed) > 0
    assert result["winner"]["params"]["x"] < 0.5


@pytest.mark.parametrize(
    ("body", "withheld"),
    [
        ("return P['on'], -(P['on'] and split == 'final')", "broke the guard on side"),
        (
            "assert not P['on'] or split == 'search' or np.random.rand() < 0.7; return P['on'], 0",
            "failed",
        ),
    ],
)
def test_a_winner_that_fails_or_breaks_a_guard_is_not_better(tmp_path, body, withheld):
    guards = [{"name": "side", "goal": "max", "tolerance": 0.5}]
    program = PRELUDE + f"def f(split): {body}"
    result = run_campaign(
        tmp_path, program, GUARDED, knobs=SWITCH, guards=guards, settings=["final.seeds=20"]
    )
    assert result["verdicts"]["baseline"] == "inconclusive"
    assert withheld in result["gains"]["baseline"]["withheld"]
    assert result["gains"]["baseline"]["low"] > 0


def test_a_candidate_that_breaks_a_guard_is_not_selected(tmp_path):
    guards = [{"name": "side", "goal": "min", "tolerance": 0.6}]
    program = PRELUDE + "def f(split): return P['x'], P['x']"
    result = run_campaign(tmp_path, program, GUARDED, knobs=KNOBS, guards=guards)
    assert 0 < result["winner"]["params"]["x"] <= 0.6


@pytest.mark.parametrize("order", ["np.arange(200)", "np.random.permutation(200)"])
@pytest.mark.parametrize("value", ["right", "trial.score(np.mean, right)"])
@pytest.mark.parametrize(("more", "verdict"), [(1, "inconclusive"), (40, "better")])
def test_test_items_are_a_sample_too(tmp_path, order, value, more, verdict):
    program = PRELUDE + f"def f(items): return items % 200 < 100 + {more} * P['on']"
    evaluator = f"""
        import numpy as np
        def evaluate(trial):
            right = trial.call("f", {order} + 200 * (trial.split == "final"))
            return {{"score": {value}}}
    """
    write_study(tmp_path / "study", program, evaluator, knobs=SWITCH)
    with new_campaign(tmp_path / "study", tmp_path / "run", "probes=few") as campaign:
        exploration, final = measure(campaign)
        assert exploration.winner != campaign.baseline.hash
    assert final.verdicts["baseline"] == verdict


CROSS_VALIDATION = """
    import numpy as np
    def evaluate(trial):
        x = np.loadtxt("rows.txt") + (trial.split == "final")
        order, right = np.random.permutation(200), np.empty(200)
        for fold in np.split(order, 4):
            right[fold] = trial.call("f", x[fold] + SHIFT)
        return {"score": right[ORDER]}
"""


@pytest.mark.parametrize("order", [":", "order"], ids=["data order", "fold order"])
@pytest.mark.parametrize("shift", ["0", "np.random.rand() / 9"], ids=["raw", "transformed"])
def test_shuffled_folds_do_not_multiply_the_items(tmp_path, order, shift):
    # It wins 36 items and loses 26, whatever the seed: no more than chance.
    program = (
        PRELUDE
        + "def f(x): return (x // 10 < 100) if P['on'] else (x // 10 >= 36) & (x // 10 < 126)"
    )
    evaluator = CROSS_VALIDATION.replace("SHIFT", shift).replace("ORDER", order)
    files = {"rows.txt": " ".join(str(10 * n) for n in range(200))}
    write_study(tmp_path / "study", program, evaluator, files, knobs=SWITCH)
    with new_campaign(tmp_path / "study", tmp_path / "run", "final.seeds=20") as campaign:
        exploration, final = measure(campaign)
        assert exploration.winner != campaign.baseline.hash
    assert final.verdicts["baseline"] == "inconclusive"


def test_items_that_each_seed_makes_anew_do_add_up(tmp_path):
    program = PRELUDE + "def f(x): return x + P['on'] * (0.2 + np.random.normal(size=len(x)))"
    evaluator = (
        "import numpy as np\ndef evaluate(t): return {'score': t.call('f', np.random.rand(60))}"
    )
    write_study(tmp_path / "study", program, evaluator, knobs=SWITCH)
    with new_campaign(tmp_path / "study", tmp_path / "run", "final.seeds=20") as campaign:
        assert measure(campaign)[1].verdicts["baseline"] == "better"
        assert campaign.record.opening.layout == "regenerated"


def test_a_deterministic_study_is_compared_without_a_test(tmp_path):
    result = run_campaign(
        tmp_path, PRELUDE + "def f(): return P['x']", knobs=KNOBS, deterministic=True
    )
    gain = result["gains"]["baseline"]
    assert (result["verdicts"]["baseline"], gain["n"]) == ("better", 2)
    assert gain["low"] == gain["high"] == result["winner"]["params"]["x"]
    assert len(entries(tmp_path / "run", Candidate)) == 24


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        (
            {"program": "def f(): 1 / 0"},
            "(?s)main.py: the baseline's trial ended as crashed.*line 1",
        ),
        ({"evaluator": "def evaluate(t): return {'score': 1}"}, "does not measure the program"),
        ({"program": SLOPE, "knobs": KNOBS, "deterministic": True}, "deterministic: .* varies"),
        ({"files": {"data/search/a.txt": "1\n2", "data/final/a.txt": "2\n3"}}, "splits overlap"),
        ({"files": {"requirements.txt": "numpy<0"}}, "requirements.txt: uv could not install"),
    ],
)
def test_drafting_refuses_an_unfit_study(tmp_path, study, expected):
    write_study(tmp_path / "study", **study)
    with (
        new_campaign(tmp_path / "study", tmp_path / "run") as campaign,
        pytest.raises(InputError, match=expected),
    ):
        DRAFTING.run(campaign)


def test_code_is_frozen_and_changed_data_stops_the_campaign(tmp_path):
    files = {"data/search/a.txt": "1", "data/final/a.txt": "2"}
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS, files=files)
    with new_campaign(study, tmp_path / "run") as campaign:
        DRAFTING.run(campaign)
        (study / "evaluate.py").write_text("def evaluate(trial): return {'score': 99}")
        (study / "data/search/a.txt").write_text("3")
        drafted = len(campaign.record.all(Trial))
        time.sleep(0.1)
        with pytest.raises(InputError, match="data/search: it has changed"):
            measure(campaign)
        assert len(campaign.record.all(Trial)) == drafted
        (study / "data/search/a.txt").write_text("1")
        assert complete(campaign)["final"]["winner"]["mean"] < 2


def test_reruns_reuse_trials_and_another_opening_must_be_asked_for(tmp_path):
    first = run_campaign(tmp_path, SLOPE, knobs=KNOBS)
    run = tmp_path / "run"
    with open_campaign(run) as campaign:
        campaign.ledger.append(Rerun(step="exploration"))
        assert measured(complete(campaign)) == measured(first)
    names = [step.name for step in entries(run, Step)]
    assert (names.count("drafting"), names.count("exploration"), names.count("writing")) == (
        1,
        2,
        2,
    )

    def more_seeds(record):
        return load_settings(None, ["final.seeds=7"], record.setup.settings)

    with open_campaign(run, more_seeds) as campaign:
        with pytest.raises(InputError, match="--reopen"):
            complete(campaign)
        campaign.ledger.append(Rerun(step="final_evaluation", reopen=True))
        result = complete(campaign)
    before, after = entries(run, Opening)
    assert (after.number, after.alpha, len(after.seeds)) == (2, 0.05 / 6, 7)
    assert not set(before.seeds) & set(after.seeds)
    assert result["audit"] == "passed"
    assert (
        "opened the final split \\fact{openings.own}{2 times}"
        in (run / "paper/paper.tex").read_text()
    )


def test_an_earlier_opening_cannot_be_gone_back_to(tmp_path):
    run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=["final.seeds=3"])
    for seeds in (4, 3):
        settings = load_settings("quick", [f"final.seeds={seeds}"])
        with open_campaign(tmp_path / "run", lambda _: settings) as campaign:  # noqa: B023
            campaign.ledger.append(Rerun(step="final_evaluation", reopen=True))
            complete(campaign)
    assert [each.number for each in entries(tmp_path / "run", Opening)] == [1, 2, 3]
    assert "earlier verdicts were" in (tmp_path / "run/paper/paper.tex").read_text()


def test_openings_by_other_campaigns_are_counted(tmp_path):
    study = write_study(tmp_path / "study", files={"note.txt": str(tmp_path)})
    for count in range(2):
        with new_campaign(study, tmp_path / str(count)) as campaign:
            measure(campaign)
            assert campaign.record.opening.earlier == count


def test_an_edited_paper_is_kept_when_it_is_rewritten(tmp_path):
    run_campaign(tmp_path)
    (tmp_path / "run/paper/paper.tex").write_text("my edits")
    with open_campaign(tmp_path / "run") as campaign:
        assert complete(campaign)["audit"] == "passed"
    assert (tmp_path / "run/paper/paper.tex").read_text() == "my edits"
    assert (tmp_path / "run/paper-2/paper.tex").exists()


def test_too_few_hours_still_end_in_a_paper(tmp_path):
    program = SLOPE.replace("return", "time.sleep(0.1); return")
    settings = ["budget.hours=0.006", "budget.trials=5000"]
    result = run_campaign(tmp_path, program, knobs=KNOBS, settings=settings)
    assert result["audit"] == "passed"
    assert result["trials"]["search"] < 200
    assert result["final"]["baseline"]["n"] >= 2


def test_a_smaller_control_is_printed_as_it_is(tmp_path):
    result = run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=["control.share=0.25"])
    assert result["trials"]["control"] == 3
    assert "\\fact{control.ratio}{0.25}" in (tmp_path / "run/paper/paper.tex").read_text()
    (review,) = [step for step in entries(tmp_path / "run", Step) if step.name == "review"]
    assert {c["name"]: c["passed"] for c in review.output["checks"]}["Control"] is False


def test_the_ledger_is_append_only_and_has_a_format(tmp_path):
    with new_campaign(write_study(tmp_path / "study"), tmp_path / "run"):
        pass
    database = sqlite3.connect(tmp_path / "run/ledger.db")
    for statement in ("UPDATE entries SET time = 0", "DELETE FROM entries", "DELETE FROM blobs"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute(statement)
    database.rollback()
    database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(InputError, match="format 2"), open_campaign(tmp_path / "run"):
        pass


def test_an_interrupt_just_after_a_commit_loses_nothing(tmp_path):
    def interrupt(*_):
        del campaign.record.add
        raise KeyboardInterrupt

    with new_campaign(write_study(tmp_path / "study"), tmp_path / "run") as campaign:
        campaign.record.add = interrupt
        with pytest.raises(KeyboardInterrupt):
            campaign.ledger.append(Rerun(step="first"))
        campaign.ledger.append(Rerun(step="second"))
    assert [each.step for each in entries(tmp_path / "run", Rerun)] == ["first", "second"]


def test_entries_that_wait_for_a_commit_can_be_used_and_are_saved_in_order(tmp_path):
    run = tmp_path / "run"
    with new_campaign(write_study(tmp_path / "study"), run) as campaign:
        ledger, record = campaign.ledger, campaign.record
        tree, before = campaign.baseline.with_params({"x": 1}), record.saved
        ledger.add_tree(tree, later=True)
        ledger.append(Rerun(step="first"), later=True)
        assert (record.tree(tree.hash), record.saved, entries(run, Rerun)) == (tree, before, [])
        ledger.append(Rerun(step="second"))
        ledger.append(Rerun(step="third"), later=True)
        ledger.save()
        assert record.saved == before + 4
    with open_campaign(run) as campaign:
        assert [each.step for each in campaign.record.all(Rerun)] == ["first", "second", "third"]
        assert campaign.record.tree(tree.hash) == tree


def raced(campaign, width, dice):
    """A race whose trials end in any order: its result, and how many trials ran ahead."""
    race = Race(campaign, "control", 90, {t.seed: t for t in campaign.record.baseline_trials})
    running, ahead = [], 0
    while True:
        while len(running) < width and (order := race.next_order()):
            running.append(order)
            ahead += (order.program.hash, order.seed) in race.early
        if not running:
            return (race.directions(), race.programs), ahead
        order = running.pop(dice.randrange(len(running)))
        luck = random.Random(f"{order.program.hash}{order.seed}")
        outcome = Outcome(status="ok", metrics={"score": luck.randint(1, 6)})  # With many ties.
        outcome = Outcome(status="crashed") if luck.random() < 0.1 else outcome
        race.finished(as_trial(campaign.record, order, outcome))


def test_a_round_starts_early_and_runs_the_same_trials_whatever_ends_first(tmp_path):
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    with new_campaign(study, tmp_path / "run") as campaign:
        DRAFTING.run(campaign)
        in_turn, ahead = raced(campaign, 1, random.Random(0))
        assert ahead == 0
        for width in (2, 3, 8, 64):
            result, ahead = raced(campaign, width, random.Random(width))
            assert result == in_turn
            assert ahead > 0
