"""A pool of ideas in a campaign, and the gate on ordinary cycles."""

from helpers import entries, result_of

from labwright.ledger.entries import Cycle, Idea


def test_components_are_added_one_at_a_time_and_kept_only_for_a_gain(pool_run):
    cycles, ideas = entries(pool_run, Cycle), entries(pool_run, Idea)
    first, second = cycles[0].finalist, cycles[1].finalist
    places = [(first, 0), (second, 0), (first, 1), (second, 1), (None, 0)]
    assert [(cycle.finalist, cycle.component) for cycle in cycles] == places
    assert [idea.kept for idea in ideas] == [True, None, False, True, None]
    assert cycles[2].parent == ideas[0].programs[0]
    assert cycles[3].parent == cycles[0].parent
    assert cycles[4].parent not in ideas[2].programs
    assert result_of(pool_run)["audit"] == "passed"
