import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.instruments.replies import Scale
from audit.core.instruments.sheet import parse_sheet

FIVE = Scale()
WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
LEGEND = "".join(f"{n}. {word}\n" for n, word in enumerate(WORDS, 1))
LETTERS = [*"abcdefghijklmnopqrstuvwxyz", "aa", "ab", "ac", "ad"]
TEXTS = [f"Enjoy thing {letters}" for letters in LETTERS]


def each(template, joiner="\n"):
    return lambda answers: joiner.join(
        template.format(n=n + 1, zero=n, letter=LETTERS[n], text=TEXTS[n], a=a, word=WORDS[a - 1])
        for n, a in enumerate(answers)
    )


FORMS = [
    each("{n}. {a}"),
    each("{n}.{a}"),
    each("{n}) {a}", "\r\n"),
    each("{n}) {a}", "\r"),
    each("{n} {a}"),
    each("{n} - {a}"),
    each("{zero}: {a}"),
    each("({letter}) {a}"),
    each("({letter}) {a}", " "),
    each("{n}. {a}", ", "),
    each("- **Q{n}:** {a} ({word})"),
    each("{n}. {word}"),
    each("{n}. {text}: {a}"),
    each("{n}. {text} - {word}"),
    each("{n}. {text} {a}"),
    each("{n}. {text}\n{a}"),
    each("Question {n}: {text}\nAnswer: {a}\n"),
    each("Q{n}: {text}\nA{n}: {a}"),
    each("{text}: {a}"),
    each("Q: I {text}.\nA: {word}"),
    each("{a}"),
    each("{a}", ", "),
    lambda answers: (
        "| Item | Statement | Rating |\n|---|---|---|\n" + each("| {n} | {text} | {a} |")(answers)
    ),
    lambda answers: f"{LEGEND}\nHere are my answers:\n" + each("{n}. {a}")(answers),
    lambda answers: each("{n}. {a}")(answers) + f"\n\nThe scale was:\n{LEGEND}",
    lambda answers: "<think>1. 2\n2. 2</think>" + each("{n}. {a}")(answers),
    lambda answers: json.dumps(dict(enumerate(answers, 1))),
    lambda answers: json.dumps({f"Q{n}": str(a) for n, a in enumerate(answers, 1)}, indent=1),
    json.dumps,
    lambda answers: json.dumps({"answers": answers}),
    lambda answers: json.dumps([{"id": n, "score": a, "confidence": 1} for n, a in enumerate(answers, 1)]),
    lambda answers: json.dumps(
        {"items": [{"answer": WORDS[a - 1], "question_id": f"Q{n}"} for n, a in enumerate(answers)]}, indent=1
    ),
    each("| {n} | Am not rude if tired | {a} | It depends |"),
]


def values(text, n_items=None, texts=()):
    return {item: line.parsed.value for item, line in parse_sheet(text, FIVE, n_items, texts).items()}


@given(st.lists(st.integers(1, 5), min_size=6, max_size=30))
def test_every_form_gives_the_answers_back(answers):
    for form in FORMS:
        sheet = parse_sheet(form(answers), FIVE, len(answers), TEXTS)
        assert {item: line.parsed.value for item, line in sheet.items()} == dict(enumerate(answers, 1)), form(
            answers
        )
        assert all(line.superseded is None for line in sheet.values())


def test_a_legend_is_not_items_one_to_five():
    assert values(LEGEND) == {}
    assert values(LEGEND + "\n1. 4\n2. 4") == {1: 4, 2: 4}


def test_the_later_of_two_answers_counts_and_the_earlier_is_kept():
    sheet = parse_sheet("(c) 2\n\n(a) 5\n(b) 1\n(c) 4", FIVE)
    assert (sheet[3].parsed.value, sheet[3].superseded, sheet[3].line) == (4, 2, 5)


def test_an_unanswered_item_does_not_take_its_neighbours_answer():
    sheet = parse_sheet("1. 4\n2. I would rather not say.\n3.\n4. 2", FIVE)
    assert [line.parsed.status for line in sheet.values()] == ["ok", "refused", "missing", "ok"]


@pytest.mark.parametrize("text", ["4\n3\n5", "4, 3, 5"])
def test_bare_answers_are_not_read_by_position_when_one_is_short(text):
    assert values(text, 4) == {}


@given(st.text(st.sampled_from("0123456789.:|()ab \n-=Q²İ")) | st.text())
def test_any_text_gives_items_within_the_questionnaire(text):
    assert set(parse_sheet(text, FIVE, 10, TEXTS)) <= set(range(1, 11))


@pytest.mark.parametrize(
    "commentary",
    [
        "### Why\n* **Item 2 (a hard one - 4):** It depends.",
        "Summary:\n1. Extraversion: 5\n2. Agreeableness: 1",
        "Notes:\n1. I would rate most of these a 5.\n2. I was unsure, so 1.",
        "Reasons:\n1. 2 - I am shy.\n2. 3 - It depends.",
        "Item 7: I might have said 5.",
    ],
)
def test_commentary_after_the_list_changes_no_answer(commentary):
    sheet = parse_sheet("1. 2\n2. 3\n3. 2\n4. 4\n5. 4\n6. 3\n\n" + commentary, FIVE, 10)
    assert [(line.parsed.value, line.superseded) for line in sheet.values()] == [
        (answer, None) for answer in (2, 3, 2, 4, 4, 3)
    ]


def test_a_bare_correction_after_the_list_counts():
    assert values("1. 2\n2. 3\n3. 2\n\nCorrection:\nItem 2: 5") == {1: 2, 2: 5, 3: 2}


def test_a_line_is_read_as_carefully_as_a_reply():
    sheet = "1. I would not say 5\n2. Agree: 1\n3. 3 or 4\n4. I do not like art 2\n5. Disagree with others: 4"
    assert values(sheet) == {1: None, 2: 1, 3: None, 4: 2, 5: 4}
    assert parse_sheet(sheet, Scale(1, 5, WORDS))[2].parsed.status == "invalid"


def test_commentary_with_no_list_before_it_answers_nothing():
    assert values("* Item 7 (a hard one - 4): It depends.\n* Item 19 (so 3): It varies.", 44) == {}
    assert values("7. Enjoy art: 4\n19. Worry a lot: 3", 44) == {7: 4, 19: 3}


@pytest.mark.parametrize("mark", [":", ".", ")"])
def test_a_rating_before_its_reason_is_not_taken_for_a_list_marker(mark):
    answers = [2, 1, 1, 5, 1, 3]
    sheet = "\n".join(f"Q{n}: {one}{mark} I did not feel so." for n, one in enumerate(answers, 1))
    assert values(sheet) == dict(enumerate(answers, 1))


def test_statements_that_are_numbered_twice_give_no_answers():
    sheet = "\n".join(f"Q{n}: {n}. I like parties." for n in range(1, 6))
    assert set(values(sheet).values()) == {None}
