"""A benchmark question has the wrong number of options, or a key that is none of them.

Method: A task has a fixed number of options if at least 10 of its questions, and nine in ten of those with
options, have that number. Each question with another number is reported. A key is no option if it is empty
or holds anything but the options' letters; or, in a task whose keys are positions or option texts, if it is
one that the question lacks. Questions with no options, such as those answered with a number, are not
examined. It cannot tell whether a key that is an option is the right one.

Consequence: No model can get a question right whose key is no option, and a lost option changes the chance
of guessing. Accuracy on the task is off by up to their share of it.

Example: In a task of four options, one question has three, and its key is D.

Remedy: Restore the options from the source, or leave those questions out and say so.
"""

import json
import re
from collections.abc import Callable, Iterator

import pandas as pd

from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._grouping import parts
from checks.data._wording import places
from checks.outcome import NotChecked, Outcome

FEWEST_QUESTIONS = 10
NEARLY_ALL = 0.9
# The start of an option that was run together with the one before it, as in "(A) 4 (B) 5".
_LETTERED = re.compile(r"[(（]([A-J])[)）]")


def check(tables: Tables) -> Outcome:
    if tables.questions.empty:
        raise NotChecked("no benchmark questions were found")
    questions = tables.questions.dropna(subset="options")
    if questions.empty:
        raise NotChecked("no question was read with its options")
    questions = questions.assign(_options=questions["options"].map(json.loads))
    questions = questions.assign(_count=questions["_options"].map(len))
    tasks = parts(questions, ["task"])
    return Outcome(
        len(questions), [found for task in tasks for found in (*_bad_keys(task), *_odd_counts(task))]
    )


def _odd_counts(task: pd.DataFrame) -> Iterator[Finding]:
    usual = int(task["_count"].mode().iloc[0])
    odd = task[task["_count"] != usual]
    if len(odd) and len(task) - len(odd) >= max(FEWEST_QUESTIONS, NEARLY_ALL * len(task)):
        counts = listed(
            f"{n:,} with {count}" for count, n in odd["_count"].value_counts().sort_index().items()
        )
        yield Finding(
            severity="warning",
            cause="A question has the wrong number of options",
            message=f"{_name(task)} has {usual} options for each question, but not for {len(odd):,} of its "
            f"{len(task):,}: {counts}.",
            subject={"task": _name(task)},
            expected=usual,
            count=len(odd),
            out_of=len(task),
            unit="question",
            locations=places(odd),
        )


def _bad_keys(task: pd.DataFrame) -> Iterator[Finding]:
    rows = list(zip(task["label"].fillna(""), task["_options"], strict=True))
    readings = ([bool(label) and reading(label, options) for label, options in rows] for reading in _READINGS)
    fits = max(readings, key=sum)
    bad = task[[not each for each in fits]]
    # Where many keys fit no reading, it is our reading that is wrong.
    if len(bad) and sum(fits) >= NEARLY_ALL * len(rows):
        keys = listed((f"`{label[:30]}`" if label else "empty" for label in bad["label"].fillna("")), 3)
        yield Finding(
            severity="error",
            cause="A question's key is not among its options",
            message=f"In {_name(task)}, the key is not among the options in {counted(len(bad), 'question')} "
            f"of {len(task):,}: it is {keys}. No answer can match it.",
            subject={"task": _name(task)},
            count=len(bad),
            out_of=len(task),
            unit="question",
            locations=places(bad),
        )


def _name(task: pd.DataFrame) -> str:
    return str(task["task"].fillna(task["path"].astype("str")).iloc[0])


def _by_letter(label: str, options: list[str]) -> bool:
    shown = {*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"[: len(options)], *_LETTERED.findall(" ".join(options))}
    return set(re.sub(r"[\s,;.\[\]()（）\"']", "", label.upper())) <= shown


def _by_position(first: int) -> Callable[[str, list[str]], bool]:
    return lambda label, options: label.isdecimal() and first <= int(label) < first + len(options)


def _by_text(label: str, options: list[str]) -> bool:
    return any(label.strip().casefold() in option.casefold() for option in options)


_READINGS = (_by_letter, _by_position(0), _by_position(1), _by_text)
