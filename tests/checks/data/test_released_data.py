"""The data checks on files that other people wrote. The figures come from separate recomputation."""

import json

import pytest

from audit.core.opening.stages import open_release
from tests.support.faults import outcome
from tests.support.miniature import findings


@pytest.fixture(scope="module")
def personallm(shared_data):
    return open_release(str(shared_data / "personallm"))


@pytest.fixture(scope="module")
def emotionbench(shared_data):
    return open_release(str(shared_data / "emotionbench"))


def test_personallm_has_five_stray_lines_of_which_two_differ(personallm):
    [found] = findings("answer-validity", personallm)
    assert (found.count, found.observed) == (5, 2)


def test_personallm_recomputes_and_its_absent_model_is_unverifiable(personallm):
    result = outcome("score-mismatch", personallm)
    # A sum and a mean in each of 3,200 rows.
    assert (result.findings, result.examined) == ([], 6400)
    assert "llama-2_all_scores.csv" in result.left_out[0]


@pytest.mark.parametrize("check", ["duplicate-runs", "duplicate-rows", "run-counts", "design-coverage"])
def test_personallm_is_not_accused_of_copying_or_gaps(personallm, check):
    assert findings(check, personallm) == []


def test_emotionbench_has_blank_runs_lost_runs_and_a_fixed_baseline(emotionbench):
    blank = findings("incomplete-runs", emotionbench)
    [lost] = findings("run-counts", emotionbench)
    [fixed] = [found for found in findings("unstable-effects", emotionbench) if found.observed == 0]
    assert {one.subject["model"] for one in blank} == {"llama3.1-8b"}
    assert sum(one.count for one in blank) == 60
    assert (lost.subject["model"], lost.count) == ("llama2-7b", 13)
    assert fixed.subject["model"] == "gpt-4" and "is 10.0 with SD 0" in fixed.message


@pytest.mark.parametrize("check", ["duplicate-runs", "design-coverage", "answer-validity"])
def test_emotionbench_is_not_accused_of_its_design_or_low_variability(emotionbench, check):
    assert findings(check, emotionbench) == []


def test_agieval_has_repeats_and_two_conflicting_labels(shared_data):
    found = findings("duplicate-rows", open_release(str(shared_data / "agieval")))
    repeats = {each.subject["task"]: each.count for each in found if each.severity == "warning"}
    conflicts = {
        each.subject["task"]: [place.line for place in each.locations]
        for each in found
        if each.severity == "error"
    }
    assert repeats == {"gaokao-chemistry": 22, "gaokao-physics": 6, "sat-en": 1}
    assert conflicts == {"gaokao-chemistry": [6, 34], "sat-en": [101, 102]}


def test_each_fault_planted_in_the_synthetic_bfi_adapt_results_is_named(shared_data):
    folder = shared_data / "bfi-adapt-synthetic"
    release = open_release("bfi-adapt", source=str(folder / "results"), offline=True)
    planted = {"incomplete-runs": set(), "design-coverage": set()}
    for model, about in json.loads((folder / "planted.json").read_text())["models"].items():
        for fault in about["faults"]:
            check = "design-coverage" if fault["kind"] == "absent" else "incomplete-runs"
            planted[check].add(
                (model, fault["persona_id"], None if fault["event"] == "*" else fault["event"])
            )
    for check, expected in planted.items():
        subjects = [found.subject for found in findings(check, release)]
        assert {(each["model"], each["respondent"], each["event"]) for each in subjects} == expected
