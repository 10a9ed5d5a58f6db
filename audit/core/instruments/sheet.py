"""Reads a reply, or a transcript, that answers many items at once."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from audit.core.instruments.cleaning import plain, with_one_line_ending, without_trace
from audit.core.instruments.replies import Parsed, Reading, read_reply
from audit.core.instruments.scale import Scale, label_pattern, labels_of, plain_words
from audit.core.instruments.structure import LINE_WITHIN_A_LINE, with_objects_as_lines

# An answer in a list with no item numbers, or what holds its place.
BARE = r"(?:-?\d\d?|(?i:n/a|nan|na|none|null|x)|[?_])"
# Python and JSON print a list of replies with each in quotation marks.
_QUOTED = rf"""'[^']*'|"[^"]*"|{BARE}(?:\.0)?"""
_QUOTED_LIST = re.compile(rf"(?:{_QUOTED})(?:,? ?(?:{_QUOTED})(?=,| |$)){{2,}}+")
_PREFIX = r"(?:[-+•>#] ?){0,6}[\"']?(?:(?:question|item|statement|q|no\.)[ _#]{0,2})?"
_NUMBERED = re.compile(
    rf"{_PREFIX}(?:[(\[](?P<enclosed>\d{{1,4}})(?:/\d{{1,4}})?[)\]][.:]?"
    rf"|(?P<bare>(?:(?<=[a-z])|(?<=[a-z] ))\d{{1,4}}(?=/\d)|\d{{1,4}}(?!/))(?:/\d{{1,4}})?"
    r"[\"']?(?:\.(?!\d\d)| ?[:)=,;-]| |$))(?P<rest>.*)",
    re.IGNORECASE,
)
_LETTERED = re.compile(
    r"(?:[-+•>] ?)?(?:\((?P<enclosed>[a-z]{1,2})\)[.:]?|(?P<bare>[a-z]{1,2})[.)] )(?P<rest>.*)", re.IGNORECASE
)
_ANSWER_LINE = re.compile(
    r"\W{0,4}(?:a|ans|answer|response|reply|rating|score|assistant|model)\W{0,2}\d{0,4} ?[:=]"
    r"|(?:-{1,2}>|=>|→) ?",
    re.IGNORECASE,
)
# Where one line holds "1. 4, 2. 3" or "(a) 4 (b) 3", this finds the start of each later item.
_NEXT_ITEM = re.compile(
    r"(?<=[\d\"])[,;]? (?=\"?[Qq]?\d{1,4}\"?[.:)] ?\"?\d\b|\([a-z]{1,2}\) ?\d\b)|(?<=[\d\"]),(?=\"\w{1,5}\":)"
    rf"|[,;] (?=[Qq]?\d{{1,3}}: ?{BARE}(?:[,;] [Qq]?\d{{1,3}}:|$))"
)
# One bare number answers the item above it, and three or more are a list of answers.
_UNLABELLED = re.compile(r"\d+(?:(?:[,; ] ?\d+){2,})?")
_LAST_FIELD = re.compile(r"(?:[:|=]| - |-> )([^:|=]{1,60})$")
# A statement and then its rating, with nothing between them.
_TRAILING_NUMBER = re.compile(r"([^\d]*)\s(\d)\.?")
_LEADS_TO_A_NUMBER = re.compile(
    r"\b(?:say|said|not|never|than|or|am|was|be|choose|pick|myself|it|least|most)(?: an?)?$"
)
_ENDS_IN_A_RATING = re.compile(r"\d(?: ?[(-][\w ]{1,30})?\W{0,3}$")
_OPENS_WITH_A_NUMBER = re.compile(r"\W{0,3}\d")
# By itself, "1: I never do." may be a numbered statement. After an item's number it opens with a rating.
_RATING_AND_REASON = re.compile(r"(\d\d?)[.):] ([^\W\d].*)")


class Line(NamedTuple):
    parsed: Parsed
    text: str
    # Counted from 1, within the text that was given.
    line: int
    # An earlier answer to the same item, which this one replaces.
    superseded: float | None = None
    # As in `Reading`.
    is_plain: bool = True


@dataclass
class _Entry:
    item: int
    line: int
    rest: str
    following: list[str]
    # How its number is written, such as "item #:".
    form: str = ""


def parse_sheet(
    text: str | None, scale: Scale, n_items: int | None = None, texts: Sequence[str] = ()
) -> dict[int, Line]:
    """Items count from 1. They are known by number, letter or wording; by position only if all are there."""
    text = with_one_line_ending(text or "")
    spoken = without_trace(text) or ""
    first_line = text.count("\n", 0, text.rfind(spoken)) + 1
    lines = list(_lines(with_objects_as_lines(spoken), first_line))
    readings = [
        _by_position(lines, scale, n_items),
        _answers(_numbered(lines, scale, n_items), scale),
        _answers(_labelled(lines, _LETTERED), scale),
        _answers(_worded(lines, texts), scale),
    ]
    within = [{item: line for item, line in one.items() if item <= (n_items or item)} for one in readings]
    return max(within, key=lambda one: (sum(line.parsed.status == "ok" for line in one.values()), len(one)))


def numbered_lines(text: str) -> dict[int, str]:
    """What follows each number in a prompt that lists its items. They come after any legend."""
    return {entry.item: entry.rest for entry in _labelled(list(_lines(text, 1)), _NUMBERED) if entry.rest}


def quoted_replies(text: str) -> list[str]:
    """The replies in a printed list, such as `['Agree', None, 'Neutral']`."""
    inner = text.strip().removeprefix("[").removesuffix("]")
    return (
        [token.strip("'\"") for token in re.findall(_QUOTED, inner)] if _QUOTED_LIST.fullmatch(inner) else []
    )


def _lines(text: str, first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(plain(text).split("\n"), first):
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("| ").split("|")]
            yield number, f"{cells[0].rstrip('.:')}: {' | '.join(cells[1:])}"
        elif line:
            parts = (part for one in line.split(LINE_WITHIN_A_LINE) for part in _NEXT_ITEM.split(one))
            yield from ((number, part) for part in parts if part.strip())


def _labelled(lines: list[tuple[int, str]], pattern: re.Pattern[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in lines:
        found = pattern.fullmatch(line)
        if found and not _UNLABELLED.fullmatch(line) and not _ANSWER_LINE.match(line):
            label = found["enclosed"] or found["bare"]
            form = line[: found.start("rest")].replace(label, "#", 1).lower().strip()
            entries.append(_Entry(_ordinal(label), number, found["rest"].strip(), [], form))
        elif entries:
            entries[-1].following.append(line)
    return entries


def _ordinal(label: str) -> int:
    """Letters run a to z, then aa, ab and so on."""
    if label.isdigit():
        return int(label)
    return sum((ord(letter) - 96) * 26**place for place, letter in enumerate(reversed(label.lower())))


def _numbered(lines: list[tuple[int, str]], scale: Scale, n_items: int | None) -> list[_Entry]:
    entries = _without_legends(_labelled(lines, _NUMBERED), scale)
    items = {entry.item for entry in entries}
    shift = 1 if 0 in items and n_items not in items else 0
    return [replace(one, item=one.item + shift) for one in entries if one.item + shift > 0]


def _without_legends(entries: list[_Entry], scale: Scale) -> list[_Entry]:
    """A legend runs through the options in words, and the next item does not carry on from it."""
    kept: list[_Entry] = []
    size, start = len(scale.options), 0
    while start < len(entries):
        block = entries[start : start + size]
        runs_through = sorted(entry.item for entry in block) == list(scale.options)
        worded = all(entry.rest and not re.search(r"\d", entry.rest) for entry in block)
        unanswered = not any(entry.following for entry in block[:-1])
        carries_on = any(entry.item == scale.high + 1 for entry in entries[start + size : start + size + 1])
        if runs_through and worded and unanswered and not carries_on and _names_options(block, scale):
            # A legend may stand between a statement and its answer.
            for entry in kept[-1:]:
                entry.following += block[-1].following
            start += size
        else:
            kept.append(entries[start])
            start += 1
    return kept


def _names_options(block: list[_Entry], scale: Scale) -> bool:
    """False for five items that happen to be answered in words: a legend's labels are in order."""
    labels = [labels_of(scale).get(plain_words(entry.rest)) for entry in block]
    values = [label.value if label else None for label in labels]
    return None in values or values in (list(scale.options), list(reversed(scale.options)))


def _worded(lines: list[tuple[int, str]], texts: Sequence[str]) -> list[_Entry]:
    items = {plain_words(text): item for item, text in enumerate(texts, 1)}
    entries: list[_Entry] = []
    for number, line in lines if items else []:
        field = _LAST_FIELD.search(line)
        splits = [(line[: field.start()], field[1])] if field else []
        for statement, rest in [*splits, (line, "")]:
            words = re.sub(r"^(?:q|question|statement|item|user)\b ?\d* ?|^\d+ ", "", plain_words(statement))
            if item := items.get(words) or items.get(words.removeprefix("i ")):
                entries.append(_Entry(item, number, rest.strip(), []))
                break
        else:
            for entry in entries[-1:]:
                entry.following.append(line)
    return entries


def _answers(entries: list[_Entry], scale: Scale) -> dict[int, Line]:
    answers: dict[int, Line] = {}
    sources: dict[int, _Entry] = {}
    entries = _without_commentary(entries, scale)
    is_numbered_twice = _is_numbered_twice(entries)
    for entry in entries:
        line, earlier = _answer(entry, scale, is_numbered_twice), answers.get(entry.item)
        if earlier is not None and earlier.parsed.value is not None:
            if line.parsed.value is None or not _answers_again(entry, sources[entry.item], scale):
                continue
            # An explanation often begins by repeating the answer.
            if line.parsed == earlier.parsed and _wording(entry, scale) != _wording(
                sources[entry.item], scale
            ):
                continue
            if _answers_again(sources[entry.item], entry, scale):
                line = line._replace(superseded=earlier.parsed.value)
        answers[entry.item], sources[entry.item] = line, entry
    return answers


def _is_numbered_twice(entries: list[_Entry]) -> bool:
    """As in "Q2: 2. Finds fault.", where the second number is no rating."""
    second = [(int(found[1]), one.item) for one in entries if (found := _RATING_AND_REASON.match(one.rest))]
    return 2 * sum(number == item for number, item in second) >= len(second)


def _without_commentary(entries: list[_Entry], scale: Scale) -> list[_Entry]:
    """After the list, prose under numbers of another form discusses the answers and gives none."""
    first_forms = {entry.item: entry.form for entry in reversed(entries)}
    if not first_forms:
        return []
    # So does prose that picks out a few items, where it stands apart from the list.
    is_sparse = len(first_forms) > 1 and not any(item + 1 in first_forms for item in first_forms)
    if is_sparse and not any(_gives_a_rating(entry, scale) for entry in entries):
        return []
    [(usual, _)] = Counter(first_forms.values()).most_common(1)
    end = max(place for place, entry in enumerate(entries) if entry.form == usual) + 1
    return [*entries[:end], *(entry for entry in entries[end:] if not _wording(entry, scale))]


def _gives_a_rating(entry: _Entry, scale: Scale) -> bool:
    """Its rating opens or closes its line, or has a line of its own."""
    opens_or_closes = entry.rest[:1].isdigit() or _ENDS_IN_A_RATING.search(entry.rest)
    return bool(opens_or_closes) or not _wording(entry, scale) or not re.search(r"\d", entry.rest)


def _answers_again(entry: _Entry, other: _Entry, scale: Scale) -> bool:
    """True of a bare answer, and of a line in the other's words. "1. Extraversion: 4" is neither."""
    is_bare = _OPENS_WITH_A_NUMBER.match(entry.rest) or not _wording(entry, scale)
    return bool(is_bare) or _wording(entry, scale) == _wording(other, scale)


def _wording(entry: _Entry, scale: Scale) -> str:
    """What a line says beside its answer."""
    return plain_words(re.sub(r"\d", "", label_pattern(scale).sub("", entry.rest.lower())))


def _answer(entry: _Entry, scale: Scale, is_numbered_twice: bool) -> Line:
    if marked := next((line for line in entry.following if _ANSWER_LINE.match(line)), None):
        reply = _ANSWER_LINE.sub("", marked, count=1).strip()
        return _line(_read(reply, scale), reply, entry.line)
    whole = _read(entry.rest, scale)
    if whole.parsed.value is None:
        for reply in _after_the_statement(entry, scale):
            if (reading := _read(reply, scale)).parsed.value is not None:
                return _line(reading, reply, entry.line)
        if not is_numbered_twice and (explained := _RATING_AND_REASON.match(entry.rest)):
            whole = _read(explained.expand(r"\1 - \2"), scale)
    return _line(whole, entry.rest, entry.line)


def _after_the_statement(entry: _Entry, scale: Scale) -> Iterator[str]:
    """Where an answer may stand, if what comes before it is the item's wording and names no option."""
    splits = [(entry.rest, line) for line in entry.following[:1]]
    if field := _LAST_FIELD.search(entry.rest):
        splits.insert(0, (entry.rest[: field.start()], field[1]))
    cells = entry.rest.split(" | ")
    if len(rated := [cell for cell in cells if cell.isdigit()]) == 1:
        splits.append((" ".join(cell for cell in cells if cell not in rated), rated[0]))
    if (trailing := _TRAILING_NUMBER.fullmatch(entry.rest)) and not _LEADS_TO_A_NUMBER.search(trailing[1]):
        splits.append((trailing[1], trailing[2]))
    for statement, reply in splits:
        reading = _read(statement, scale)
        if not reading.names_an_option:
            yield reply


@lru_cache(maxsize=4096)
def _read(text: str, scale: Scale) -> Reading:
    """The lines of sheets repeat, though whole sheets seldom do."""
    return read_reply(text, scale)


def _line(reading: Reading, text: str, number: int) -> Line:
    return Line(reading.parsed, text, number, is_plain=reading.is_plain)


def _by_position(lines: list[tuple[int, str]], scale: Scale, n_items: int | None) -> dict[int, Line]:
    """Bare answers with no labels. One too few would shift all the rest, so the count must be exact."""
    tokens = [
        (number, token)
        for number, line in lines
        for token in _bare_answers(line.strip("[]() ,.").removeprefix("- "), scale)
    ]
    if len(tokens) != n_items:
        return {}
    return {item: _line(_read(token, scale), token, number) for item, (number, token) in enumerate(tokens, 1)}


def _bare_answers(line: str, scale: Scale) -> list[str]:
    if re.fullmatch(rf"{BARE}(?:[,; ] ?{BARE})*", line):
        return re.findall(BARE, line)
    return [line] if plain_words(line) in labels_of(scale) else quoted_replies(line)
