"""Compares the number of repeats that the README or paper states with the runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from audit.core.papers.document import Document, Place
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location
from audit.core.wording import counted
from checks.data._scope import cell_sizes
from checks.data._wording import places

_WORDS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
_WORDS |= {"twenty": 20, "thirty": 30, "fifty": 50}
_NUMBER = rf"(?<![\w.,-])(\d{{1,4}}|{'|'.join(_WORDS)})"
_STATEMENT = re.compile(
    rf"(?i)\b(?:repeat(?:ed)?|run|ran|administered|asked|queried|sampled|tested)(?: [a-z-]+){{0,4}} {_NUMBER}"
    r" times\b(?! (?:as|more|less|\w+er)\b)"
    rf"|{_NUMBER} (?:independent |separate )?(?:runs|repetitions|repeats|trials|rounds)"
    r" (?:per|for each|of each)\b"
)
# A limit, an example or an instruction to the reader does not say what was done.
_NO_REPORT = re.compile(
    r"(?i)\b(?:up to|at (?:least|most)|max\w*|retr[yi]\w*|default\w*|example|e\.g"
    r"|can|could|will|would|should|you)\b"
)


class _Statement(NamedTuple):
    number: int
    words: str
    place: Place


def against_prose(release: Release, runs: pd.DataFrame) -> list[Finding]:
    """Only where one number is stated, every condition has another, and nothing in the data has the first."""
    statements = list(_statements(release.papers))
    sizes = cell_sizes(runs)
    if len({one.number for one in statements}) != 1 or sizes.nunique() != 1 or runs["repeat"].isna().any():
        return []
    (stated, words, place), found = statements[0], int(sizes.iloc[0])
    # Single runs may be averages, and a multiple may be the repeats of conditions that were not told apart.
    if found == 1 or found % stated == 0 or stated in _other_counts(runs, release.tables.cell_columns):
        return []
    cells = runs.drop_duplicates("cell")
    each = f" in each of {len(cells):,} conditions" if len(cells) > 1 else ""
    return [
        Finding(
            severity="warning",
            basis="derived",
            cause="The number of runs is not the one that the text gives",
            message=f"{place.path} says “{words}”, and the data have {counted(found, 'run')}{each}. "
            "Its figures may rest on other runs than those released.",
            observed=found,
            expected=stated,
            locations=[Location(path=place.path, line=place.line), *places(cells)],
            working="This assumes that the sentence is about these runs. No other number of repeats is "
            "stated, and no label of the runs has that many levels.",
        )
    ]


def _statements(documents: list[Document]) -> Iterator[_Statement]:
    for passage in (passage for document in documents for passage in document.passages):
        for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", passage.text):
            for found in _STATEMENT.finditer(sentence):
                written = (found[1] or found[2]).lower()
                if (number := _WORDS.get(written) or int(written)) > 1 and not _NO_REPORT.search(sentence):
                    yield _Statement(number, found[0], passage.place)


def _other_counts(runs: pd.DataFrame, labels: list[str]) -> set[int]:
    """What else the authors may have counted: all runs, a label's levels, or the runs of one level."""
    tallies = [runs[label].value_counts() for label in labels]
    return {len(runs), *map(len, tallies), *(count for tally in tallies for count in tally)}
