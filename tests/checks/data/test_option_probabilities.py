import json
import math

import pytest

from tests.support.faults import repeats
from tests.support.miniature import findings, release_of, tables_of, why_not_checked


def with_total(totals):
    answers = {f"q{n}": {"probs": {"1": 75, "2": 25}, "total_prob": total} for n, total in enumerate(totals)}
    return "m.json", json.dumps({"answers": answers})


def with_logprobs(totals):
    rows = ({"logprobs": {"A": math.log(0.75 * total), "B": math.log(0.25 * total)}} for total in totals)
    return "m.jsonl", "\n".join(map(json.dumps, rows))


def with_columns(totals):
    rows = (f"{n},{0.75 * total:.6f},{0.25 * total:.6f}" for n, total in enumerate(totals))
    return "m.csv", "\n".join(["item,prob_1,prob_2", *rows])


def holding(path, text):
    return release_of({path: text}, tables_of(repeats(1, path=path)), groups=[{"name": "runs"}])


@pytest.mark.parametrize("layout", [with_total, with_logprobs, with_columns])
def test_answers_with_most_of_their_probability_elsewhere_are_counted(layout):
    [found] = findings("option-probabilities", holding(*layout([0.9] * 18 + [0.4, 0.2])))
    assert (found.severity, found.count, found.out_of) == ("warning", 2, 20)
    assert found.observed == pytest.approx(0.2)
    assert findings("option-probabilities", holding(*layout([0.9] * 19 + [0.6]))) == []


def test_a_rare_one_is_a_note_with_its_place():
    [found] = findings("option-probabilities", holding(*with_total([0.9] * 39 + [0.4])))
    assert (found.severity, found.locations[0].pointer) == ("note", "/answers/q39")


@pytest.mark.parametrize(
    "record", [{"probability": 0.1}, {"logprobs": {"The": -3.0, "answer": -4.0}}, {"problem": 0.1}]
)
def test_other_probabilities_are_not_those_of_the_options(record):
    release = holding("m.jsonl", "\n".join([json.dumps(record)] * 20))
    assert "no file of answers records" in why_not_checked("option-probabilities", release)
