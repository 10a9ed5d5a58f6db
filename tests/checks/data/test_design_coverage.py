from itertools import product

import pytest

from tests.support.faults import STEADY, in_doubt, of_runs, outcome
from tests.support.miniature import findings, why_not_checked

STATED = {"factors": ["location", "event"], "levels": {"location": 2, "event": 3}}


def grid(model, without=(), locations=("bar", "home"), events="xyz", **labels):
    return [
        {"answers": STEADY, "model": model, "location": location, "event": event, **labels}
        for location, event in product(locations, events)
        if (location, event) not in without
    ]


def test_a_cell_that_other_models_have_is_missing():
    [found] = findings("design-coverage", of_runs(grid("a") + grid("b", without=[("bar", "y")])))
    assert found.subject == {"model": "b", "location": "bar", "event": "y"}
    assert found.locations[0].path == "run_6.csv"


def test_a_cell_that_nobody_has_is_missing_only_from_a_stated_design():
    runs = grid("a", [("bar", "y")]) + grid("b", [("bar", "y")])
    assert findings("design-coverage", of_runs(runs)) == []
    assert [each.subject["model"] for each in findings("design-coverage", of_runs(runs, design=STATED))] == [
        "a",
        "b",
    ]


def test_one_models_personas_are_compared_with_each_other():
    runs = [run for name in "pq" for run in grid("a", respondent=name)] + grid(
        "a", [("home", "z")], respondent="r"
    )
    [found] = findings("design-coverage", of_runs(runs))
    assert found.subject == {"model": "a", "respondent": "r", "location": "home", "event": "z"}


def test_a_missing_baseline_is_a_missing_cell():
    baseline = {"answers": STEADY, "model": "a", "role": "baseline"}
    [found] = findings("design-coverage", of_runs([baseline, *grid("a"), *grid("b")]))
    assert found.message == "There is no run of b (baseline)."


def test_a_whole_level_that_is_absent_is_counted_against_the_stated_number():
    [found] = findings("design-coverage", of_runs(grid("a", events="xy"), design=STATED))
    assert (found.subject, found.observed, found.expected) == ({"factor": "event"}, 2, 3)


def test_presets_on_one_model_and_a_few_conditions_are_by_design():
    presets = [run for name in "HL" for run in grid("a", events="x", respondent=name)]
    assert findings("design-coverage", of_runs(grid("a") + grid("b") + presets, design=STATED)) == []


def test_a_model_in_a_side_study_is_left_out_and_said_to_be():
    result = outcome("design-coverage", of_runs(grid("a") + grid("b") + grid("c", events="x")))
    assert result.findings == [] and "2 conditions of side studies" in result.left_out[0]


def test_one_models_extra_conditions_are_not_expected_of_the_rest():
    runs = grid("a", events="wxyz") + grid("b") + grid("c") + grid("d")
    assert findings("design-coverage", of_runs(runs)) == []


def test_many_missing_cells_share_one_finding():
    runs = grid("a", events="abcdefghijkl") + grid("b", events="a")
    [found] = findings("design-coverage", of_runs(runs, design={"factors": ["location", "event"]}))
    assert (found.subject, found.count, len(found.observed)) == ({"model": "b"}, 22, 22)


def test_a_cell_is_not_called_missing_while_a_group_that_may_hold_it_is_in_doubt():
    runs = grid("a") + grid("b", [("bar", "y")]) + grid("b", locations=["bar"], events="y", group="odd")
    assert "in doubt" in why_not_checked("design-coverage", of_runs(runs, groups=in_doubt("factors", "odd")))


def test_one_model_with_no_stated_design_is_not_checked():
    assert "design.factors" in why_not_checked("design-coverage", of_runs(grid("a")))


def test_a_factor_may_be_named_condition():
    runs = [
        {"answers": STEADY, "model": model, "condition": condition}
        for model, condition in product("ab", "wxyz")
        if (model, condition) != ("b", "y")
    ]
    [found] = findings("design-coverage", of_runs(runs))
    assert found.subject == {"model": "b", "condition": "y"}


def test_a_level_that_a_model_never_ran_is_named_once():
    events = [f"e{n}" for n in range(16)]
    runs = grid("a", events=events) + grid("b", locations=["bar"], events=events)
    [found] = findings("design-coverage", of_runs(runs))
    assert found.message == "b has no run with location home, which is 16 conditions."


@pytest.mark.parametrize(("origin", "n_findings"), [("guessed", 0), ("declared", 1)])
def test_runs_that_a_guess_put_under_a_like_questionnaire_are_not_missing(origin, n_findings):
    apart = grid("b", locations=["bar"], events="y", group="apart")
    runs = grid("a") + grid("b", without=[("bar", "y")]) + apart
    release = of_runs(runs, groups=[{"name": "apart", "origin": origin}])
    release.tables.runs.loc[len(runs) - 1, "instrument"] = "tiny-2"
    release.tables.instruments["tiny-2"] = release.tables.instruments["tiny"]
    assert len(findings("design-coverage", release)) == n_findings
