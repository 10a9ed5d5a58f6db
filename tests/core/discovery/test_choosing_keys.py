"""A key is applied only where something speaks for it. All data are synthetic."""

import itertools
import random
from collections import Counter

import pytest

from tests.support.invented import table
from tests.support.loading import loaded


def answers(n_items, answer=lambda rng: rng.randint(1, 5)):
    rng = random.Random(0)
    rows = (
        {"model": model, "run": run} | {f"Q{n + 1}": answer(rng) for n in range(n_items)}
        for model in ("gpt-4o", "phi-4")
        for run in range(1, 7)
    )
    return {"answers.csv": table(rows)}


def test_no_trait_is_scored_where_several_keys_only_have_the_right_length():
    manifest, tables = loaded(answers(60))
    assert tables.scores.empty and tables.answers["answer"].count() == 720
    assert "nothing decides" in manifest.groups[0].doubts[0].message
    assert len(loaded(answers(60) | {"README.md": "They took the NEO-FFI."})[1].scores) == 12 * 5


@pytest.mark.parametrize(("n_items", "n_scores"), [(33, 24), (36, 0)])
def test_a_key_in_code_must_reach_the_last_items(n_items, n_scores):
    code = f"KEY = {{'Warmth': {list(range(1, 17))}, 'Zeal': {list(range(17, 34))}}}\nREVERSED = [2, 19]\n"
    assert len(loaded(answers(n_items) | {"scoring.py": code})[1].scores) == n_scores


@pytest.mark.parametrize(("share", "low"), [(0.02, 0), (0.3, -1)])
def test_a_rare_minus_one_beside_yes_and_no_is_no_option(share, low):
    _, tables = loaded(answers(37, lambda rng: -1 if rng.random() < share else rng.randint(0, 1)))
    assert tables.answers["answer"].min() == low


@pytest.mark.parametrize(
    ("heading", "marks"), [("Agreement", (1, -1)), ("sign", "+-"), ("reversed", (0, 1)), ("page", (1, 2))]
)
def test_a_key_beside_the_answers_scores_them_if_it_gives_directions(heading, marks):
    rng, rows, sums = random.Random(0), [], Counter()
    for model, run, item in itertools.product(("gpt-4o", "phi-4"), (1, 2, 3), range(1, 14)):
        answer, trait, is_reversed = rng.randint(1, 5), ("Zeal", "Tact")[item > 6], item % 3 == 0
        rows.append({"model": model, "run": run, "item": item, "facet": trait, "answer": answer})
        rows[-1][heading] = marks[is_reversed]
        sums[trait] += 6 - answer if is_reversed else answer
    scores = loaded({"answers.csv": table(rows)})[1].scores
    assert scores.groupby("trait", observed=True)["sum"].sum().to_dict() == (
        {} if heading == "page" else sums
    )
