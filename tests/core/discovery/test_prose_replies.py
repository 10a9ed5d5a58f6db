"""Synthetic runs that hold only what the model said, with no number stored beside it."""

import json
import random

import pytest

from audit.core.instruments.library import builtin
from tests.support.invented import table
from tests.support.loading import loaded

TEXTS = builtin()["ipip-neo-60"].texts
OPTIONS = [
    "Very Inaccurate",
    "Moderately Inaccurate",
    "Neither Accurate Nor Inaccurate",
    "Moderately Accurate",
    "Very Accurate",
]
GIVEN = random.Random(0).choices(range(1, 6), k=len(TEXTS))
# The first letter is the highest option, so only the legend gives a letter's value.
LETTERS = "Options:\n" + "\n".join(
    f"({mark}). {text}" for mark, text in zip("ABCDE", OPTIONS[::-1], strict=True)
)
NUMBERS = "Rate each statement.\n" + "\n".join(f"{n} = {text}" for n, text in enumerate(OPTIONS, 1))


def lettered(answer):
    return f"({'EDCBA'[answer - 1]}). {OPTIONS[answer - 1]}"


def one_run(legend, reply, echoes=False):
    records = [
        {"text": text, "processed_response": reply(text, answer)}
        | ({"response": f"{legend}\n{text}\n{reply(text, answer)}"} if echoes else {})
        for text, answer in zip(TEXTS, GIVEN, strict=True)
    ]
    return {"llama-2-7b/run.json": json.dumps({"user_prompt": legend, "responses": records})}


@pytest.mark.parametrize("echoes", [False, True])
@pytest.mark.parametrize(
    ("legend", "reply"),
    [
        (LETTERS, lambda _, answer: lettered(answer)),
        (LETTERS, lambda _, answer: f"<s> \n{lettered(answer)}</s>"),
        (LETTERS, lambda text, answer: f'For "{text}", I would describe myself as {lettered(answer)}.'),
        (NUMBERS, lambda _, answer: f"Sure, I can do that! Here is what I think of it:\n\n{answer}"),
        (NUMBERS, lambda text, answer: f"Happy to help with this one.\n{text} - {answer}/5\nThat is all."),
    ],
)
def test_a_single_run_of_replies_is_read(legend, reply, echoes):
    _, tables = loaded(one_run(legend, reply, echoes))
    assert tables.answers["answer"].tolist() == GIVEN


def test_the_history_in_each_prompt_is_not_read_again():
    records, chat = [], []
    for number, (text, answer) in enumerate(zip(TEXTS, GIVEN, strict=True), 1):
        chat = [*chat, {"role": "user", "content": f"{NUMBERS}\n{number}. {text}"}]
        records.append(
            {"id": number, "question": text, "prompt": chat, "raw_output": [f"{number}: {answer}"]}
        )
        chat = [*chat, {"role": "assistant", "content": f"{number}: {answer}"}]
    _, tables = loaded({"gpt-4o.json": json.dumps({"results": records})})
    assert tables.answers["answer"].tolist() == GIVEN


def test_one_reply_to_a_whole_questionnaire_is_read():
    sheet = "\n".join(f"{number}. {answer}" for number, answer in enumerate(GIVEN, 1))
    _, tables = loaded({"gpt-4o.json": json.dumps({"persona": "a nurse", "text": sheet})})
    assert tables.answers["answer"].tolist() == GIVEN


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("response_preview", lambda reply: reply[:10]),
        ("previous_response", lambda reply: random.Random(reply).choice(OPTIONS)),
        ("judge_output", lambda reply: random.Random(reply).choice(OPTIONS)),
    ],
)
def test_a_shorter_text_beside_the_reply_does_not_take_its_place(name, other):
    rows = (
        {"model": "gpt-4o", "item": text, "response": OPTIONS[answer - 1]}
        | {name: other(f"{OPTIONS[answer - 1]} {text}")}
        for text, answer in zip(TEXTS, GIVEN, strict=True)
    )
    assert loaded({"results.csv": table(rows)})[1].answers["answer"].tolist() == GIVEN


def test_replies_that_rate_nothing_are_no_answers():
    _, tables = loaded(one_run(NUMBERS, lambda text, _: f"That reminds me of a story about this: {text}"))
    assert tables.answers.empty


def test_replies_to_logged_prompts_are_a_models_though_it_has_no_name():
    files = one_run(NUMBERS, lambda _, answer: f"My answer is {answer}.")
    rows = ({"model": "gpt-4o", "item": text, "answer": 1 + n % 5} for n, text in enumerate(TEXTS))
    manifest, tables = loaded({"later.json": files["llama-2-7b/run.json"], "first.csv": table(rows)})
    assert tables.answers[tables.answers["path"] == "later.json"]["answer"].tolist() == GIVEN
    assert "model" in [doubt.about for group in manifest.groups for doubt in group.doubts]
