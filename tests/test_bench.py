"""The runner that every benchmark shares."""

import json
import re

import numpy as np
import pytest
from scipy import stats
from scripted_team import answer

from labwright.agents.answers import Answer
from labwright.agents.prompts import Prompts
from labwright.bench.figures import Figure, mean_of, over_set, percent_of
from labwright.bench.result import conclude, part_of
from labwright.bench.runner import answer_to, contest, draw
from labwright.campaign.team.turn import Question
from labwright.cli.benching import prepare, show
from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.study.tree import Tree

ITEMS = {f"item {number}": number for number in range(4)}


class Doubled(Answer):
    twice: int


def double(prompt):
    number = int(re.search(r"Double (\d+)", prompt)[1])
    return answer(twice="much" if number == 3 else 2 * number)


def bench(folder, *assignments, items=ITEMS):
    """As a benchmark's command does it."""
    terminal = Terminal(as_json=False)
    folder, settings = prepare(terminal, "sums", folder, None, list(assignments))
    with contest(folder, "sums", settings) as panel:
        panel.prompts = Prompts({"queries.md.j2": "Double {{ source }}"}, folder)
        question = Question("referee", "double", Doubled, Tree({}), template="queries")
        outcomes = panel.run(
            "doubling", items, lambda n: answer_to(panel, question, source=n).twice, None
        )
        part = part_of("doubling", outcomes, {"mean": mean_of(outcomes.values)})
        show(terminal, folder, conclude(panel, "sums", [part]))
    return terminal.code, json.loads((folder / "bench.json").read_text())


def test_a_capped_benchmark_goes_on_and_pays_for_nothing_twice(model, sandbox, tmp_path, capsys):
    model.brain = double
    settings = [*model.settings(), "agents.retries=0", "workers=1", "budget.usd=0.02"]
    code, result = bench(tmp_path, *settings)
    (part,) = result["parts"]
    assert (code, part["drawn"], len(part["unfinished"])) == (1, 4, 3)
    assert "budget.usd ran out" in capsys.readouterr().out

    code, result = bench(tmp_path, "budget.usd=1", "workers=2")
    (part,) = result["parts"]
    assert (code, part["scored"]) == (0, {"item 0": 0, "item 1": 2, "item 2": 4})
    assert list(part["failed"]) == ["item 3"]
    assert (part["figures"]["mean"]["value"], part["failure_percent"]["value"]) == (2, 25)
    assert (len(model.requests), result["cost_usd"]) == (8, pytest.approx(8 * 0.011))
    assert "3 scored, 1 failed" in capsys.readouterr().out

    # The failure gets no second chance, and only the item that has changed is asked again.
    _, result = bench(tmp_path, "seed=5", items=ITEMS | {"item 0": 7})
    assert (result["parts"][0]["scored"]["item 0"], len(model.requests)) == (14, 10)

    with pytest.raises(InputError, match=r"roles.referee: .* openai:scripted .* not api openai:b"):
        bench(tmp_path, "roles.referee.model=openai:b", "budget.tokens=1000000")
    with pytest.raises(InputError, match="`bench other` did not make it"):
        prepare(Terminal(as_json=False), "other", tmp_path, None, [])


def test_a_refused_prompt_fails_its_item_but_a_refused_key_stops_all(model, sandbox, tmp_path):
    model.fault = lambda count: 400
    code, result = bench(tmp_path, *model.settings(), items={"long": 1})
    (part,) = result["parts"]
    assert (code, part["figures"]["mean"]["value"]) == (1, None)
    assert "took no call" in part["failed"]["long"]
    model.fault = lambda count: 401
    with pytest.raises(InputError, match="was refused with 401"):
        bench(tmp_path, items={"long": 1})


def test_a_larger_draw_keeps_the_smaller_and_another_seed_does_not():
    names = list(map(str, range(100)))
    assert draw(names, 10, 0) == draw(names[::-1], 20, 0)[:10] != draw(names, 10, 1)
    assert sorted(draw(names, None, 0)) == sorted(names)


def test_intervals_agree_with_their_definitions():
    values = list(np.random.default_rng(0).normal(5, 1, 200))
    exact = stats.ttest_1samp(values, 0).confidence_interval()
    by_formula, resampled = mean_of(values), over_set(np.mean, values)
    assert (by_formula.low, by_formula.high) == pytest.approx(exact)
    assert (resampled.low, resampled.high) == pytest.approx(exact, abs=0.02)
    assert percent_of([False] * 10).high == pytest.approx(100 * (1 - 0.025**0.1))
    assert (mean_of([9, 10], 1, 10).high, mean_of([7, 7])) == (10, Figure(n=2, value=7))
    assert over_set(np.mean, values[:9]).low is over_set(np.mean, [1] * 20).low is None
    assert mean_of([]) == percent_of([]) == over_set(np.mean, []) == Figure(n=0)
