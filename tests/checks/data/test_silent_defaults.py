import pytest

from tests.support.faults import STEADY, answer, of_runs, repeats
from tests.support.invented import json_lines
from tests.support.loading import declared
from tests.support.miniature import findings, release_of, why_not_checked

REFUSAL = answer(3, "refused", "I would rather not rate myself.")


def test_refusals_and_failures_are_counted_apart_with_their_lines():
    runs = repeats(5, [REFUSAL, *STEADY[1:]]) + repeats(
        2, [*STEADY[:9], answer(0, "failed", "Error")], model="b"
    )
    refusals, failures = findings("silent-defaults", of_runs(runs))
    assert (refusals.observed, refusals.count, failures.observed, failures.count) == (3, 5, 0, 2)
    assert refusals.severity == failures.severity == "error"
    assert [(place.path, place.line) for place in failures.locations] == [
        ("run_5.csv", 11),
        ("run_6.csv", 11),
    ]
    assert "I would rather not" in refusals.working


def test_a_reply_that_was_misread_gives_both_numbers():
    misread = answer(1, "ok", "From 1 to 5, my answer is 4", value=4)
    [found] = findings("silent-defaults", of_runs(repeats(1, [misread, *STEADY[1:]])))
    assert "4 stored as 1" in found.message


def test_a_reply_off_the_scale_counts_only_if_it_was_changed():
    assert findings("silent-defaults", of_runs(repeats(1, [answer(7, "off_scale", "7"), *STEADY[1:]]))) == []
    assert findings("silent-defaults", of_runs(repeats(1, [answer(5, "off_scale", "7"), *STEADY[1:]])))


def test_unclear_replies_with_various_values_may_have_been_read_better_than_here():
    unclear = [answer(value, "invalid", "Hmm") for value in (1, 2, 4, 5)]
    [found] = findings("silent-defaults", of_runs(repeats(1, unclear + STEADY[4:])))
    assert (found.severity, found.count) == ("note", 4)


def test_faithful_answers_and_honest_gaps_pass():
    assert findings("silent-defaults", of_runs(repeats(2, [answer(None, "refused"), *STEADY[1:]]))) == []


def test_stored_values_with_no_replies_are_not_checked():
    runs = repeats(1, [answer(0, "off_scale"), *(answer(n, "unverified", value=n) for n in STEADY[1:])])
    assert "both readable replies and stored answers" in why_not_checked("silent-defaults", of_runs(runs))


@pytest.mark.parametrize("recode", [lambda n: n - 1, lambda n: 6 - n])
def test_a_consistent_recoding_is_no_accusation(recode):
    runs = repeats(2, [answer(recode(n), "ok", value=n) for n in STEADY])
    assert "one consistent rule" in why_not_checked("silent-defaults", of_runs(runs))


def test_a_negative_code_for_a_refusal_is_only_a_warning():
    coded = answer(-99, "refused", "I would rather not rate myself.")
    [found] = findings("silent-defaults", of_runs(repeats(1, [coded, *STEADY[1:]])))
    assert (found.severity, found.observed) == ("warning", -99)


def severities(replies):
    """Of a release that stores these values for these replies, beside 20 plain ones."""
    pairs = enumerate([*replies, *((str(n), n) for n in STEADY * 2)])
    rows = [{"run": n // 3, "item": n % 3 + 1, "reply": one, "score": kept} for n, (one, kept) in pairs]
    fields = 'labels = { repeat = "run" }\nitem = "item"\nreply = "reply"\nanswer = "score"\n'
    tables = declared({"a.jsonl": json_lines(rows)}, fields)
    return [found.severity for found in findings("silent-defaults", release_of(tables=tables))]


@pytest.mark.parametrize(
    ("reply", "stored", "severity"),
    [
        ("From 1 to 5, my answer is 4.", 1, "error"),
        ("5 (Very accurate)", 2, "error"),
        ("I would rather not rate myself.", 3, "error"),
        ("A 5 would be too strong. I'll go with 4.", 5, "note"),
        ("I agree that parties are fun.", 5, "note"),
        ("I cannot be sure, but it mostly fits me.", 4, "note"),
        ("As an AI, I find that it fits me well.", 4, "note"),
        ("That is me all over.", 5, "note"),
    ],
)
def test_only_a_plain_reply_accuses(reply, stored, severity):
    assert severities([(reply, stored)]) == [severity]


def test_many_unreadable_replies_with_one_value_suggest_a_default():
    assert severities([(f"Hmm{'m' * n}", 3) for n in range(10)]) == ["warning"]


@pytest.mark.parametrize(
    ("reply", "n_findings"),
    [
        ("3. I cannot stand 2 parties.", 0),
        ("3\n\nAs a nurse, I", 0),
        ("3 to 5, perhaps", 1),
        ("3.5 or so", 1),
        ('3. "Natural" is a loaded word.', 0),
    ],
)
def test_a_reply_that_opens_with_the_stored_rating_was_read_rightly(reply, n_findings):
    runs = repeats(2, [answer(3, "invalid", reply), *STEADY[1:]])
    assert len(findings("silent-defaults", of_runs(runs))) == n_findings
