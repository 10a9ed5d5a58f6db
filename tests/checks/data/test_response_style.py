import numpy as np
import pytest

from audit.core.instruments.instrument import Instrument
from tests.support.faults import LONG, of_runs, repeats, sheet, study
from tests.support.miniature import findings, why_not_checked

MOODS = Instrument(name="moods", n_items=10, traits={"mood": list(range(1, 11))})


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([4] * 60, "one answer throughout"),
        ([3, 3, 3, 3, 3, 4] * 10, "midpoint"),
        ([4, 5] * 30, "Runs agree"),
        ([1, 2] * 30, "Runs disagree"),
    ],
)
def test_a_widespread_style_is_a_warning(answers, cause):
    [found] = findings("response-style", of_runs(study(events=1) + repeats(3, answers), LONG))
    assert cause in found.cause
    assert (found.severity, found.count, found.observed) == ("warning", 3, 0.5)


def test_one_straight_line_among_many_runs_is_a_note():
    [found] = findings("response-style", of_runs(study() + repeats(1, [5] * 60), LONG))
    assert (found.severity, found.locations[0].path) == ("note", "run_18.csv")


def test_one_straight_line_in_over_a_thousand_runs_is_not_reported():
    assert findings("response-style", of_runs(study() * 60 + repeats(1, [5] * 60), LONG)) == []


def test_an_extreme_but_consistent_persona_has_no_style():
    high = sheet(np.random.default_rng(0), [5] * 5, noise=0)
    assert findings("response-style", of_runs(study() + repeats(18, high), LONG)) == []


def test_no_symptoms_at_all_is_an_ordinary_answer():
    assert findings("response-style", of_runs(repeats(3, [1] * 10), MOODS)) == []


def test_too_few_answers_are_not_checked():
    assert "under 10 answers" in why_not_checked("response-style", of_runs(repeats(3, [4] * 4)))


def test_runs_that_alternate_are_flagged_however_few():
    slip = [5, 1] * 20 + [4, 1] + [5, 1] * 9
    [found] = findings("response-style", of_runs(study() + repeats(1, [5, 1] * 30) + repeats(1, slip), LONG))
    assert ("pattern" in found.cause, found.severity, found.count) == (True, "note", 2)


def test_a_cycle_that_the_key_itself_has_is_a_consistent_answer():
    by_turns = Instrument(
        name="turns", n_items=20, traits={"mood": list(range(1, 21))}, reversed=list(range(2, 21, 2))
    )
    assert findings("response-style", of_runs(repeats(3, [5, 1] * 10), by_turns)) == []


def test_the_first_option_throughout_a_forced_choice():
    pairs = Instrument(name="pairs", n_items=20, low=1, high=2)
    [found] = findings("response-style", of_runs(repeats(3, [1] * 20), pairs))
    assert "one answer throughout" in found.cause


def test_runs_of_only_the_midpoint_are_counted_with_those_that_pile_on_it():
    runs = study(events=1) + repeats(2, [3] * 60) + repeats(1, [3, 3, 3, 3, 3, 4] * 10)
    [found] = findings("response-style", of_runs(runs, LONG))
    assert (found.cause, found.count, found.out_of) == ("Answers pile on the midpoint", 3, 6)
