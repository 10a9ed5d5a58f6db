"""An answer is taken from option probabilities, though most of the probability lay on no option.

Method: Where a file of answers records the probability of the options, their total is found for each answer:
from a field such as `total_prob`, or else by adding up a field such as `probs` or `logprobs`, or columns such
as `prob_1` to `prob_5`. A total under one half is reported. It is a warning if that holds for 5% of a
file's answers, and otherwise a note. Probabilities that were rescaled to add up to one, with no record of the
total, cannot show this.

Consequence: The model was about to write something else, such as a refusal or an explanation. Rescaling the
remainder gives a confident answer that the model did not give.

Example: The four options hold 37% of the probability of the first token, and the likeliest is stored.

Remedy: Report the total for each model, and treat answers with a low total as missing or read the full reply.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from audit.core.loaders.values import number
from audit.core.manifest.groups import Group
from audit.core.readers.content import Content, Malformed
from audit.core.readers.files import read_file
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted
from checks.data._scope import settled
from checks.data._wording import models_of
from checks.outcome import NotChecked, Outcome

_LOW, _WIDESPREAD = 0.5, 0.05
_PROBABILITY = r"prob(?:s|ability|abilities)?"
_TOTAL = re.compile(
    rf"(?i)(?:total|sum)[_ ]?{_PROBABILITY}|{_PROBABILITY}[_ ]?(?:total|sum|mass)"
    r"|(?:options?|choices?)[_ ]?mass"
)
_BY_OPTION = re.compile(rf"(?i)(?:(?:option|choice|answer|token)s?[_ ]?)?(?P<log>log[_ ]?)?{_PROBABILITY}")
_OF_ONE_OPTION = re.compile(rf"(?i)(?P<log>log[_ ]?)?{_PROBABILITY}[_ ]?(?:\d\d?|[a-g])")
_OPTION = re.compile(r"(?i)\s?(?:\d\d?|[a-g]|yes|no)")
# A group whose first file starts with no such name is not read again.
_FIELD_NAME = re.compile(
    rb"(?i)(?:prob(?:s|ability|abilities)?|mass)(?:[_ ]?(?:\d\d?|[a-g]|total|sum))?[\",;\t\r\n]"
)
_FIRST_BYTES = 20_000


def check(release: Release, runs: pd.DataFrame) -> Outcome:
    runs, left_out = settled(release, runs, "answers")
    outcome = Outcome(0, left_out=left_out)
    for group in release.manifest.groups:
        own = runs[runs["group"] == group.name]
        if release.snapshot is None or group.kind != "answers" or own.empty:
            continue
        for path, totals in _totals_by_file(release.snapshot, group, own["path"].dropna().unique().tolist()):
            outcome.examined += len(totals)
            if any(total < _LOW for total, _ in totals):
                outcome.findings.append(_finding(totals, own[own["path"] == path]))
    if not outcome.examined and not left_out:
        raise NotChecked("no file of answers records the probabilities of the options")
    return outcome


def _totals_by_file(
    snapshot: Snapshot, group: Group, paths: list[str]
) -> Iterator[tuple[str, list[tuple[float, Location]]]]:
    paths = sorted(
        (path for path in paths if path in snapshot.entries), key=lambda p: snapshot.entries[p].size
    )
    # The smallest file is the cheapest to look at, unless it is a stub.
    sample = [path for path in paths if snapshot.entries[path].size > 200][:1]
    heads = [data[:_FIRST_BYTES] for _, data in snapshot.read(sample) if isinstance(data, bytes)]
    if not any(map(_FIELD_NAME.search, heads)):
        return
    for path, data in snapshot.read(paths):
        if not isinstance(data, bytes):
            continue
        try:
            content = read_file(path, data, group.format, group.delimiter, group.header)
        except Malformed:  # The loader has already listed it as unreadable.
            continue
        found = ((_total(record), line, pointer) for record, line, pointer in _records(content))
        yield (
            path,
            [
                (total, Location(path=path, line=line or None, pointer=pointer or None))
                for total, line, pointer in found
                if total is not None
            ],
        )


def _records(content: Content) -> Iterator[tuple[dict[str, Any], int, str]]:
    """Each row, and each object at any depth, with its line and pointer."""
    for table in content.tables:
        if any(_TOTAL.fullmatch(name) or _OF_ONE_OPTION.fullmatch(name) for name in table.header):
            yield from (
                (dict(zip(table.header, cells, strict=False)), line, "") for line, cells in table.rows
            )
    for root, line in zip(content.roots, content.lines, strict=False):
        waiting = [(root, "")]
        while waiting:
            node, pointer = waiting.pop()
            if isinstance(node, dict):
                yield node, line, pointer
            children = (
                node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
            )
            inner = [(child, f"{pointer}/{key}") for key, child in children if isinstance(child, dict | list)]
            waiting += reversed(inner)


def _total(record: dict[str, Any]) -> float | None:
    """The probability on all the options together. A record of one option alone gives none."""
    columns, is_log = [], False
    for name, value in record.items():
        if _TOTAL.fullmatch(str(name)) and 0 <= (total := number(str(value))) <= 1.01:
            return total
    for name, value in record.items():
        if found := _OF_ONE_OPTION.fullmatch(str(name)):
            columns.append(value)
            is_log = bool(found["log"])
        elif (found := _BY_OPTION.fullmatch(str(name))) and _is_keyed_by_option(value):
            return _added(list(value.values()), bool(found["log"]))
    return _added(columns, is_log)


def _is_keyed_by_option(value: Any) -> bool:
    return isinstance(value, dict) and all(_OPTION.fullmatch(str(option)) for option in value)


def _added(values: list[Any], is_log: bool) -> float | None:
    numbers = [number(str(value)) for value in values]
    if len(numbers) < 2 or not all(each <= 0 if is_log else each >= 0 for each in numbers):
        return None
    return sum(map(math.exp, numbers)) if is_log else sum(numbers)


def _finding(totals: list[tuple[float, Location]], runs: pd.DataFrame) -> Finding:
    low = sorted((pair for pair in totals if pair[0] < _LOW), key=lambda pair: pair[0])
    cause = "Most of the probability is on no option"
    return Finding(
        severity="warning" if len(low) >= _WIDESPREAD * len(totals) else "note",
        cause=cause,
        joins=cause,
        message=f"For {len(low):,} of {counted(len(totals), 'answer')} of {models_of(runs)}, the options "
        f"together hold under half of the probability, and at the least {low[0][0]:.0%}.",
        subject={"path": low[0][1].path, "model": models_of(runs)},
        observed=low[0][0],
        expected=f"at least {_LOW}",
        count=len(low),
        out_of=len(totals),
        unit="answer",
        locations=[place for _, place in low],
    )
