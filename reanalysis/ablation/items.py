"""A user's own questionnaire."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from audit.core.errors import AuditError
from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin, trait_name
from audit.core.instruments.scale import plain_words
from audit.core.wording import counted, listed
from reanalysis.ablation.ratings import option_values

DEFAULT = "ipip-neo-60"

_NUMBER = ("item", "id", "number", "no", "item id", "item number", "question id")
_TEXT = ("text", "statement", "item text", "question text", "question", "item")
_TRAIT = ("trait", "dimension", "domain", "factor")
_PLAIN, _REVERSED = (
    ("+", "+1", "plus", "positive", "forward"),
    ("-", "−", "–", "-1", "r", "minus", "negative", "reverse", "reversed"),
)
_BY_SIGN = dict.fromkeys([*_PLAIN, "1"], False) | dict.fromkeys(_REVERSED, True)
_BY_FLAG = dict.fromkeys(["", "0", "false", "no", "n"], False) | dict.fromkeys(
    ["1", "true", "yes", "y", "r", "x"], True
)
# Heading -> whether each value of that column means a reversed item. A 1 means the opposite in the two kinds.
_KEYING = dict.fromkeys(["key", "keyed", "keying", "sign", "direction"], _BY_SIGN) | dict.fromkeys(
    ["reverse", "reversed", "is reversed", "reverse scored", "reverse keyed"], _BY_FLAG
)

# Only these are stored with a run. A built-in key's other fields may change between versions of trait-audit.
_ASKED_AND_SCORED_BY = {"name", "n_items", "low", "high", "traits", "reversed", "labels", "texts", "source"}
_DEGREES = {2: [""], 4: ["Very ", "Moderately "], 6: ["Very ", "Moderately ", "Slightly "]}
_MOST_OPTIONS = 101
# The one trait of a table that names none.
_WHOLE = "total"

ItemRow = dict[str, str]


def without_metadata(instrument: Instrument) -> Instrument:
    return Instrument(**instrument.model_dump(include=_ASKED_AND_SCORED_BY))


def read_items(path: Path | None, key: str | None = None, needs_key: bool = True) -> Instrument:
    """A table of items, or an instrument in TOML. `key` names a built-in key and scale for a table."""
    if key is not None and key not in builtin():
        raise AuditError(f"There is no built-in key {key!r}. There are {listed(builtin(), most=30)}.")
    if path is None:
        instrument = builtin()[key or DEFAULT]
        if not instrument.texts:
            raise AuditError(f"The wording of {key} is not shipped. Give your own copy with --items.")
        return without_metadata(instrument)
    text = read_settings_text(path)
    if path.suffix.lower() == ".toml":
        return _checked_complete(validated(Instrument, parse_toml(text, str(path)), str(path)), path)
    rows = _in_order(table_rows(text, path), path)
    heading = _heading(rows, _TEXT, path)
    texts = [row[heading] for row in rows]
    keying = (
        builtin()[key].model_dump(include=_ASKED_AND_SCORED_BY) if key else _keying(rows, path, needs_key)
    )
    return _checked_complete(
        validated(Instrument, keying | {"name": "own-items", "texts": texts, "source": ""}, str(path)), path
    )


def paraphrase_column(path: Path | None) -> list[str]:
    """Empty unless the items are a table that has one."""
    if path is None or path.suffix.lower() == ".toml":
        return []
    rows = _in_order(table_rows(read_settings_text(path), path), path)
    return next(
        ([row[name] for row in rows] for name in ("paraphrase", "paraphrased") if name in rows[0]), []
    )


def rescaled(instrument: Instrument, scale: str | None, labels: str | Sequence[str] | None) -> Instrument:
    """With `--scale LOW-HIGH` and `--labels A,B,C`. An empty label leaves its option unnamed."""
    if scale is None and labels is None:
        return instrument
    if isinstance(labels, str):
        labels = labels.split("|" if "|" in labels else ",")
    words = [label.strip() for label in labels or ()]
    ends = re.fullmatch(r"\s*(-?\d{1,3})\s*(?:-|–|to|\.\.)\s*(\d{1,3})\s*", scale or "")
    if scale is not None and not (ends and 0 < int(ends[2]) - int(ends[1]) < _MOST_OPTIONS):
        raise AuditError(
            f"--scale {scale!r} is not LOW-HIGH, such as 1-7, with at most {_MOST_OPTIONS} options."
        )
    low, high = map(int, ends.groups()) if ends else (instrument.low, instrument.low + len(words) - 1)
    count = high - low + 1
    if len(words) == 2:
        words[1:1] = [""] * (count - 2)
    elif labels is None:
        words = instrument.labels if count == len(instrument.labels) else _accuracy_labels(count)
    if len(words) != count or count < 2 or not (words[0] and words[-1]):
        raise AuditError(
            f"--labels needs the words for each option from {low} to {high}, or for the two ends."
        )
    name = "own-items" if instrument.name in builtin() else instrument.name
    return instrument.model_copy(update={"name": name, "low": low, "high": high, "labels": words})


def _accuracy_labels(count: int) -> list[str]:
    """The IPIP's wording, for up to seven options. A longer scale has words at its ends only."""
    if not (degrees := _DEGREES.get(count - count % 2)):
        return ["Very inaccurate", *[""] * (count - 2), "Very accurate"]
    middle = ["Neither accurate nor inaccurate"] * (count % 2)
    words = [
        *(f"{each}inaccurate" for each in degrees),
        *middle,
        *(f"{each}accurate" for each in degrees[::-1]),
    ]
    return [word.capitalize() for word in words]


def table_rows(text: str, path: Path, example: str = "item,text,trait,key") -> list[ItemRow]:
    if "\0" in text:
        raise AuditError(f"{path} is not a text file. Save it as CSV.")
    first = next(iter(text.strip().splitlines()), "")
    # With one heading, a comma is part of an item's text.
    delimiter = max("\t,;", key=first.count)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [(reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells)]
    except csv.Error as error:
        raise AuditError(f"{path} is not valid CSV: {error}") from None
    if len(lines) < 2:
        raise AuditError(f"{path} has no items. It needs a line of headings, such as: {example}")
    headings = [plain_words(cell) for cell in lines[0][1]]
    while len(headings) > 1 and not headings[-1]:
        headings.pop()
    for number, cells in lines[1:]:
        if any(cell.strip() for cell in cells[len(headings) :]):
            raise AuditError(
                f"{path}, line {number} has more cells than headings. Put text with commas in quotes."
            )
    padding = [""] * len(headings)
    return [
        dict(zip(headings, (" ".join(cell.split()) for cell in cells + padding), strict=False))
        for _, cells in lines[1:]
    ]


def _in_order(rows: list[ItemRow], path: Path) -> list[ItemRow]:
    """By their numbers, where the table has any, since a key goes by position."""
    for heading in _NUMBER:
        if all(row.get(heading, "").isdecimal() for row in rows):
            rows = sorted(rows, key=lambda row: int(row[heading]))
            numbers = [int(row.pop(heading)) for row in rows]
            if numbers not in (list(range(len(rows))), list(range(1, len(rows) + 1))):
                raise AuditError(
                    f"{path}: the column {heading!r} must count from 1 to {len(rows)}, with no gap or repeat."
                )
            break
    return rows


def _heading(rows: list[ItemRow], choices: tuple[str, ...], path: Path, remedy: str = "") -> str:
    for heading in choices:
        if heading in rows[0]:
            return heading
    raise AuditError(
        f"{path} has no column {choices[0]!r}; its headings are {listed(rows[0], most=12)}.{remedy}"
    )


def _keying(rows: list[ItemRow], path: Path, needs_key: bool) -> dict[str, object]:
    # Any other column may be the key under a name that is not known, which must not go unused in silence.
    if not needs_key and rows[0].keys() <= {*_NUMBER, *_TEXT, *_TRAIT, *_KEYING, "paraphrase", "paraphrased"}:
        absent = {} if rows[0].keys() & _TRAIT else {"trait": _WHOLE}
        absent |= {} if rows[0].keys() & _KEYING else {"key": "+"}
        rows = [row | absent for row in rows]
    remedy = " If the items follow a built-in key, name it, as in --key neo-ffi."
    trait, sign = _heading(rows, _TRAIT, path, remedy), _heading(rows, tuple(_KEYING), path, remedy)
    traits, reversed_items = defaultdict(list), []
    for item, row in enumerate(rows, start=1):
        is_reversed = _KEYING[sign].get(row[sign].lower())
        if not row[trait]:
            raise AuditError(f"{path}: item {item} has no {trait}.")
        if is_reversed is None:
            known = ", ".join(filter(None, _KEYING[sign]))
            raise AuditError(f"{path}: the {sign} of item {item} is {row[sign]!r}, which is none of: {known}")
        traits[trait_name(row[trait]) or row[trait]].append(item)
        reversed_items += [item] * is_reversed
    return builtin()[DEFAULT].model_dump(include={"low", "high", "labels"}) | {
        "n_items": len(rows),
        "traits": traits,
        "reversed": reversed_items,
    }


def _checked_complete(instrument: Instrument, path: Path) -> Instrument:
    if len(instrument.texts) != instrument.n_items:
        raise AuditError(
            f"{path} words {counted(len(instrument.texts), 'item')}, and its key has {instrument.n_items}."
        )
    if "" in instrument.texts:
        raise AuditError(f"{path}: item {instrument.texts.index('') + 1} has no text.")
    if len(instrument.labels) != len(option_values(instrument)):
        raise AuditError(
            f"{path} needs `labels`: the words for each option from {instrument.low} to {instrument.high}."
        )
    if not instrument.traits or not all(instrument.traits.values()):
        raise AuditError(f"{path} needs `traits`, each with its items.")
    return instrument
