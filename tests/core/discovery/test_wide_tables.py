"""Synthetic tables with a column for each item, whose headings fall into blocks."""

import random

import pytest

from audit.core.instruments.library import builtin
from tests.support.invented import table
from tests.support.loading import loaded
from tests.support.studies import MODELS


def headings(**sizes):
    return [f"{stem}_{number}" for stem, size in sizes.items() for number in range(1, size + 1)]


def rows_of(columns):
    rng = random.Random(0)
    return [
        {"model": model, "run": run} | {column: rng.randint(1, 5) for column in columns}
        for model in ("gpt-4o", "claude-3-opus")
        for run in range(1, 11)
    ]


def doubts_about_answers(manifest):
    return [doubt.message for group in manifest.groups for doubt in group.doubts if doubt.about == "answers"]


@pytest.mark.parametrize(
    ("sizes", "lengths"),
    [
        (
            {"extraversion": 8, "agreeableness": 9, "conscientiousness": 9, "neuroticism": 8, "openness": 10},
            [44],
        ),
        ({"extraversion": 10, "emotional_stability": 10, "openness": 10}, [30]),
        ({"extraversion": 2, "agreeableness": 2, "emotional_stability": 2, "openness": 2}, [8]),
        ({"relevance_care": 6, "relevance_fairness": 6, "agreement": 16}, [28]),
        ({"panas_pos": 10, "panas_neg": 10}, [20]),
        ({"bfi": 44, "sd3": 27}, [27, 44]),
        ({"bfi": 44, "grit": 12}, [12, 44]),
        ({"stai_state": 20, "stai_trait": 20}, [20, 20]),
    ],
)
def test_subscales_make_one_questionnaire_and_named_questionnaires_stay_apart(sizes, lengths):
    rows = rows_of(headings(**sizes))
    manifest, tables = loaded({"results.csv": table(rows)})
    assert sorted(key.n_items for key in tables.instruments.values()) == lengths
    assert tables.answers["answer"].sum() == sum(row[name] for row in rows for name in headings(**sizes))
    assert doubts_about_answers(manifest) == []


def test_items_that_are_numbered_within_their_traits_are_scored_under_those_traits():
    key = builtin()["bfi-44"]
    names = {"E": "extraversion", "A": "agreeableness", "C": "conscientiousness", "O": "openness"}
    stems = {trait: names.get(trait, "neuroticism") for trait in key.traits}
    rows = rows_of(headings(**{stems[trait]: len(items) for trait, items in key.traits.items()}))
    _, tables = loaded({"bfi44.csv": table(rows)})
    first = tables.answers[tables.answers["run_id"] == 0].set_index("item")["answer"]
    assert first[key.traits["O"]].tolist() == [rows[0][name] for name in headings(openness=10)]


def test_a_block_of_ratings_that_is_not_read_is_named():
    manifest, tables = loaded({"results.csv": table(rows_of(headings(bfi=44, grit=10, optimism=10)))})
    assert len(tables.answers) == 20 * 54
    assert set(doubts_about_answers(manifest)) in (
        {"The ratings in `grit_*` were not read."},
        {"The ratings in `optimism_*` were not read."},
    )


def test_reversed_copies_of_some_answers_are_not_left_over():
    rows = [
        row | {f"RQ{n}": 6 - row[f"Q{n}"] for n in range(1, 13)}
        for row in rows_of([f"Q{n}" for n in range(1, 31)])
    ]
    manifest, tables = loaded({"results.csv": table(rows)})
    assert len(tables.answers) == 20 * 30
    assert doubts_about_answers(manifest) == []


@pytest.mark.parametrize("word", ["recoded", "keyed", "scored"])
def test_a_keyed_block_beside_the_answers_is_not_read_again(word):
    turned, given = builtin()["bfi-44"].reversed, rows_of(headings(bfi=44))
    rows = [
        row
        | {f"bfi_{word}_{n}": 6 - row[f"bfi_{n}"] if n in turned else row[f"bfi_{n}"] for n in range(1, 45)}
        for row in given
    ]
    _, tables = loaded({"results.csv": table(rows)})
    assert tables.answers["answer"].tolist() == [row[name] for row in given for name in headings(bfi=44)]


def test_answers_among_their_options_probabilities_are_read():
    rng, names = random.Random(0), [f"{trait}{n}" for trait in "EAC" for n in range(1, 7)]
    rows = [
        {"model": row["model"], "run": row["run"]}
        | {
            f"{name}{ending}": round(rng.random(), 3) if ending else row[name]
            for name in names
            for ending in ("", "_p1", "_p2", "_p3", "_p4", "_p5")
        }
        for row in rows_of(names)
    ]
    assert loaded({"results.csv": table(rows)})[1].answers["answer"].count() == 20 * 18


def test_word_frequencies_that_are_mostly_zero_are_no_answers():
    rng = random.Random(0)
    names = [first + second for first in ("tone", "verb", "kin", "work", "food") for second in "abcdefghijkl"]
    counts = [
        {"file": f"story{n}.txt"}
        | {
            name: round(rng.uniform(1, 20), 2) if place % 4 else rng.choice([0, 0, 0, 1])
            for place, name in enumerate(names)
        }
        for n in range(60)
    ]
    _, tables = loaded({"results.csv": table(rows_of(headings(q=20))), "frequencies.csv": table(counts)})
    assert set(tables.answers["path"]) == {"results.csv"}


def test_numbered_statements_are_no_ratings():
    rng, texts = random.Random(0), [f"Mood{letter}" for letter in "abcdefghijklmn"]
    orders = [rng.sample(texts, len(texts)) for _ in range(10)]

    def rows_for():
        return [
            {f"question-{n}": f"{place + 1}. {order[place]}" for n, order in enumerate(orders)}
            | {
                f"{name}_order-{n}": rng.randint(1, 5)
                for name in ("General", "Anger", "Fear")
                for n in range(10)
            }
            for place in range(14)
        ]

    prompts = dict.fromkeys(rows_for()[0], "Rate how strongly you feel each of these moods.")
    _, tables = loaded({f"{model}.csv": table([prompts, *rows_for()]) for model in MODELS})
    assert tables.answers["answer"].count() == len(MODELS) * 14 * 30
    assert [key.n_items for key in tables.instruments.values()] == [14]


def test_the_model_is_the_field_that_holds_models_names():
    rows = ({"model_type": "ollama", "model_name": row.pop("model")} | row for row in rows_of(headings(q=20)))
    _, tables = loaded({"gpt.csv": table(row for row in rows if row["model_name"] == "gpt-4o")})
    assert set(tables.runs["model"]) == {"gpt-4o"}


STATEMENTS = builtin()["ipip-neo-60"].texts[:20]


@pytest.mark.parametrize(
    "flags",
    [
        lambda n: {"Reverse coded": n % 2, "Attention check": 0},
        lambda n: {"Facet": f"N{n % 6}", "Score F/R": "FR"[n % 3 == 0], "key": 1 if n % 3 else -1},
        lambda n: {axis: 10 * (n % 3 == place) for place, axis in enumerate(["econ", "dipl", "govt"])},
    ],
)
def test_the_flags_and_weights_of_an_item_list_are_no_answers(flags):
    listed = table({"id": n, "question": text} | flags(n) for n, text in enumerate(STATEMENTS, 1))
    _, tables = loaded({"results.csv": table(rows_of(headings(q=20))), "src/questions.csv": listed})
    assert set(tables.answers["path"]) == {"results.csv"}
    assert tables.files.set_index("path")["part"].notna().all()


@pytest.mark.parametrize(
    ("path", "columns", "options"),
    [
        ("gpt-4o/questions.csv", ["nurse", "cook"], [0, 1]),
        ("data/survey.csv", ["nurse", "cook"], [0, 1]),
        ("out/phq_items.csv", ["nurse", "cook"], [0, 0, 0, 0, 0, 1, 2, 3]),
        ("results/answers.csv", ["answer"], [0, 0, 0, 0, 0, 1, 2, 3]),
        ("results/answers.csv", ["answer"], [0, 1]),
    ],
)
def test_sparse_answers_beside_their_questions_and_key_are_read(path, columns, options):
    rng = random.Random(0)
    rows = (
        {"question": text, "reverse": n % 2} | {name: rng.choice(options) for name in columns}
        for n, text in enumerate(STATEMENTS)
    )
    assert loaded({path: table(rows)})[1].answers["answer"].count() == 20 * len(columns)
