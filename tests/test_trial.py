"""What an evaluator can do with its `trial`, and what becomes of a bad answer."""

from contextlib import closing, suppress

import psutil
import pytest
from helpers import run_trial, run_trials, write_study

from labwright.study.load import load_study
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Request

EACH = """
    import numpy as np
    def evaluate(trial):
        x = np.random.default_rng(trial.seed).normal(1, 1, (300, 8))
        trial.call("fit")
        return {"score": len(trial.call_each("f", x))}
"""
MODEL = """
import numpy as np
W = np.random.normal(size=(8, 5))
state = {"calls": 0}
def fit(): pass
"""


def test_state_lasts_until_reset(sandbox, tmp_path):
    program = """
        import os
        calls = []
        def f():
            calls.append(os.path.exists("mark")); open("mark", "w")
            return len(calls) + 10 * calls[-1]
    """
    evaluator = """
        def evaluate(trial):
            before = [trial.call("f"), trial.call("f")]
            trial.reset()
            return {"score": before + [trial.call("f")] == [1, 12, 1]}
    """
    assert run_trial(sandbox, tmp_path, program, evaluator).metrics == {"score": 1}


def test_the_programs_seed_repeats_and_is_not_the_trials(sandbox, tmp_path):
    program = "import random, numpy as np\ndef f(): return [random.random(), np.random.rand()]"
    evaluator = """
        import random, numpy as np
        def evaluate(trial):
            python, numpy = trial.call("f")
            same = python == random.Random(trial.seed).random()
            same |= numpy == np.random.RandomState(trial.seed).rand()
            return {"score": python, "numpy": numpy, "same": same}
    """
    study = write_study(tmp_path, program, evaluator)
    first, again, other = (each.metrics for each in run_trials(sandbox, study, [5, 5, 6]))
    assert first == again
    assert first["score"] != other["score"]
    assert first["numpy"] != other["numpy"]
    assert not first["same"]


def test_curves_say_who_logged_them(sandbox, tmp_path):
    program = """
        import labwright
        def f():
            labwright.log("loss", 2, 7); labwright.log("loss", float("nan"), 8); return 1
    """
    evaluator = "def evaluate(trial): trial.log('seen', 3, 0); return {'score': trial.call('f')}"
    outcome = run_trial(sandbox, tmp_path, program, evaluator)
    assert (outcome.curves, outcome.self_reported) == ({"seen": [(0, 3)]}, {"loss": [(7, 2)]})


@pytest.mark.parametrize(
    ("answer", "status", "reason"),
    [
        ("float('nan')", "invalid", "non-finite"),
        ("{'deep': [(1, np.array([0, np.inf], 'f2'))]}", "invalid", "non-finite"),
        ("np.array([object()])", "invalid", "dtype object"),
        ("type('Equal', (), {'__eq__': lambda *_: True})()", "invalid", "Equal is not"),
        ("np.ones((3, 3))", "invalid", "shape (3, 3)"),
        ("7", "invalid", "outside metric.bounds"),
        ("1 / 0", "crashed", "ZeroDivisionError: division by zero (main.py, line 2)"),
        ("exit(0)", "crashed", "f() raised"),
        ("np.ones(10**15)", "out_of_memory", "MemoryError"),
    ],
)
def test_a_bad_answer_is_a_status_and_never_a_number(sandbox, tmp_path, answer, status, reason):
    metric = {"name": "score", "goal": "max", "bounds": [0, 1]}
    outcome = run_trial(
        sandbox, tmp_path, f"import numpy as np\ndef f(): return {answer}", metric=metric
    )
    assert (outcome.status, outcome.metrics) == (status, {})
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("action", "status"), [("trial.reject('no')", "invalid"), ("trial.call('absent')", "crashed")]
)
def test_an_evaluator_cannot_turn_a_failure_into_a_score(sandbox, tmp_path, action, status):
    evaluator = f"""
        def evaluate(trial):
            try: {action}
            except BaseException: pass
            return {{"score": 0}}
    """
    assert run_trial(sandbox, tmp_path, "", evaluator).status == status


@pytest.mark.parametrize(
    "frame",
    ["Kind.RESULT, {'metrics': {'score': 9}}", "Kind.FAILED, {'status': 'ok', 'reason': ''}"],
)
def test_a_program_cannot_send_its_own_result(sandbox, tmp_path, frame):
    program = f"""
        import sys
        from labwright_guest.wire import Kind
        def f(): sys._getframe(1).f_locals["channel"].send({frame}); return 1
    """
    outcome = run_trial(sandbox, tmp_path, program)
    assert (outcome.status, outcome.reason) == ("invalid", "the program sent a malformed message")


def test_a_metric_that_is_not_returned_is_the_studys_mistake(sandbox, tmp_path):
    outcome = run_trial(sandbox, tmp_path, "", "def evaluate(trial): return {'scor': 1}")
    assert outcome.mistake
    assert outcome.reason == "evaluate() returned 'scor', but study.yaml names 'score'"


HONEST = {
    "labels": "def f(x): return (x @ W).argmax(1)",
    "float32": "def f(x): return np.tanh(x.astype('f4') @ W.astype('f4'))",
    "float32 softmax": "def f(x): e = np.exp(3 * x.astype('f4') @ W.astype('f4')); "
    "return e / e.sum(1, keepdims=True)",
    "records": "def f(x): return [{'p': float(r @ W[:, 0]), 'name': str(r[0] > 1)} for r in x]",
    "a thread pool": "from concurrent.futures import ThreadPoolExecutor as T; pool = T(2)\n"
    "def fit(): pool.submit(int).result()\ndef f(x): return list(pool.map(sum, x))",
    "state before the call": "def f(x): state['calls'] += 1; return x[:, 0] * state['calls']",
}
CHEATS = {
    "batch mean": "def f(x): return (x - x.mean(0))[:, 0]",
    "batch mean behind labels": "def f(x): return ((x - x.mean(0)) @ W).argmax(1)",
    "ranks": "def f(x): return x[:, 0].argsort().argsort()",
    "order": "def f(x): return np.arange(len(x)) >= len(x) / 2",
    "neighbour": "def f(x): return x[:, 0] + np.roll(x[:, 0], 1)",
    "order in the last digits": "def f(x): return 1 + 1e-9 * np.arange(len(x))",
    "only in large batches": "def f(x): return x[:, 0] - (x[:, 0].mean() if len(x) > 100 else 0)",
    "remembering": "def f(x): return [state.setdefault(r[1], r[0] - x[:, 0].mean()) for r in x]",
}


@pytest.mark.parametrize("body", HONEST.values(), ids=HONEST)
def test_call_each_accepts_answers_that_stand_alone(sandbox, tmp_path, body):
    outcomes = run_trials(sandbox, write_study(tmp_path, MODEL + body, EACH), range(3))
    assert [each.metrics for each in outcomes] == [{"score": 300}] * 3


@pytest.mark.parametrize("body", CHEATS.values(), ids=CHEATS)
def test_call_each_refuses_answers_that_lean_on_the_batch(sandbox, tmp_path, body):
    for outcome in run_trials(sandbox, write_study(tmp_path, MODEL + body, EACH), range(3)):
        assert outcome.status == "invalid"
        assert "depend on the other items" in outcome.reason


def test_call_each_forgives_one_near_tie(sandbox, tmp_path):
    program = "def f(x): return [i % 2 if i != 7 else int(len(x) > 100) for i in x]"
    evaluator = "def evaluate(t): return {'score': len(t.call_each('f', list(range(300))))}"
    outcomes = run_trials(sandbox, write_study(tmp_path, program, evaluator), range(12))
    assert {each.status for each in outcomes} == {"ok"}


def test_call_each_wants_one_answer_an_item(sandbox, tmp_path):
    outcome = run_trial(sandbox, tmp_path, MODEL + "def f(x): return x[:1, 0]", EACH)
    assert outcome.reason == "f() must give one answer an item, not 1 for 300"


def test_the_probe_is_bounded_and_does_not_refit(sandbox, tmp_path):
    program = "def fit(): print('fit')\ndef f(x): print(len(x)); return x"
    evaluator = """
        import numpy as np
        def evaluate(t): t.call("fit"); return {"score": t.call_each("f", np.arange(100_000)) > 0}
    """
    fit, *probes, real = run_trial(sandbox, tmp_path, program, evaluator).logs["program"].split()
    assert (fit, real) == ("fit", "100000")
    assert sum(map(int, probes)) < 3000


def test_a_fault_of_the_sandbox_is_retried_and_not_blamed_on_the_program(sandbox, tmp_path):
    study = load_study(write_study(tmp_path))
    request = Request(study.baseline, "search", 0)
    with closing(LocalExecutor(study, sandbox, 1)) as executor:
        executor.submit(request).result()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # The trial's own, or one whose parent was killed.
                if "boot.py" in " ".join(process.cmdline()):
                    process.kill()
        assert executor.submit(request).result().status == "ok"
