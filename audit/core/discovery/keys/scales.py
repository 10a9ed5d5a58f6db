"""Works out the scale that a family's answers are on, and what its words or letters stand for."""

import math
import re
import string
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from audit.core.discovery.contents import (
    BARE_ANSWER,
    BARE_LIST,
    HIGHEST,
    LOWEST,
    REPLY_SCALES,
    WORDINGS,
    Counts,
    counts_of,
    letter_in,
    option_in,
    share,
    typical,
)
from audit.core.discovery.notes import Notes
from audit.core.instruments.library import builtin
from audit.core.instruments.replies import parse_reply
from audit.core.instruments.scale import Scale
from audit.core.instruments.sheet import Line, parse_sheet, quoted_replies
from audit.core.loaders.coded import Coded
from audit.core.loaders.legends import legend_in
from audit.core.loaders.values import number

USUAL_SCALES = (Scale(1, 5), Scale(1, 7), Scale(1, 6), Scale(1, 4), Scale(0, 10))
_USUAL_HIGHS = (5, 7, 10)
# A value that fewer answers than this have may be a code for a failure.
_RARE = 0.004
# Beside 0 and 1, a -1 that fewer answers than this have marks a failure.
_FAILED = 0.05
_MOST_TEXTS = 120
# A scale on which fewer of the replies can be read is not theirs.
_LEAST_READ = 0.3


@dataclass
class Observed:
    scale: Scale
    # The commonest answers, as written.
    texts: dict[str, float] = field(default_factory=dict)
    # Letters or words of which nothing says which way they run.
    is_unordered: bool = False
    # Words fix the number of options, where numbers may leave the ends of a scale unused.
    is_worded: bool = False
    # Some steps of a guessed wording were never chosen, so they may not have been offered.
    has_gaps: bool = False

    def share_read_on(self, scale: Scale) -> float:
        read = sum(size for text, size in self.texts.items() if _is_on(text, scale))
        return read / max(1, sum(self.texts.values()))


def _is_on(text: str, scale: Scale) -> bool:
    value = number(text)
    return parse_reply(text, scale).status == "ok" if math.isnan(value) else scale.low <= value <= scale.high


def observe(counts: Counts, legends: list[str], notes: Notes) -> Observed:
    texts = typical(counts, _MOST_TEXTS)
    if (
        share(counts, letter_in) > 0.5
        and share(counts, lambda text: len(text) < 5 or not option_in(text[2:])) > 0.1
    ):
        return _lettered(texts, "\n".join([*legends, *filter(letter_in, texts)]), notes)
    numbers: dict[float, float] = defaultdict(float)
    phrases: dict[str, float] = defaultdict(float)
    for text, size in texts.items():
        if (value := _number_in(text)) is not None:
            numbers[value] += size
        elif phrase := option_in(text):
            phrases[phrase] += size
    total = sum(texts.values())
    if sum(phrases.values()) > max(0.2 * total, sum(numbers.values())):
        return _worded(texts, phrases)
    longest_first = sorted(USUAL_SCALES[:4], key=lambda one: -one.high)
    stated = next((scale for scale in longest_first for text in legends if legend_in(text, scale)), None)
    if sum(numbers.values()) >= 0.2 * total:
        return Observed(stated or _spanned(numbers), texts)
    # Options that follow a letter or stand among prose are found only by the parser.
    usual = [Observed(scale, texts, is_worded=True) for scale in ([stated] if stated else REPLY_SCALES)]
    best = max(usual, key=lambda one: one.share_read_on(one.scale))
    common = [text for text, size in counts.most_common(HIGHEST) if size > _RARE * total and len(text) < 40]
    if len(common) < 2 or best.share_read_on(best.scale) > _LEAST_READ:
        return best
    return Observed(Scale(1, len(common), tuple(common)), texts, True)


def _number_in(text: str) -> float | None:
    if not math.isnan(value := number(text)):
        return value
    if any(map(str.isdigit, text)):
        readings = (parse_reply(text, scale) for scale in USUAL_SCALES)
        return next((one.value for one in readings if one.status == "ok"), None)
    return None


def _spanned(numbers: dict[float, float]) -> Scale:
    """A value that stands apart from the rest, such as -1 or 99, is a code and no option."""
    total = sum(numbers.values())
    if sum(size for value, size in numbers.items() if HIGHEST < value <= 100 and value != 99) > 0.2 * total:
        return Scale(0, 100)
    sizes: dict[int, float] = defaultdict(float)
    for value, size in numbers.items():
        for end in {math.floor(value), math.ceil(value)} if LOWEST <= value <= HIGHEST else ():
            sizes[end] += size
    used = [value for value, size in sizes.items() if size >= _RARE * total] or [1, 5]
    low, high = min(*used, 1), max(used)
    if high == 9 and not {6, 7, 8} & set(used):
        high = max(value for value in (*used, 1) if value < 9)
    if low < 0 and (low != -high or (low == -1 and sizes[-1] < _FAILED * total)):
        low = 0 if 0 in used else 1
    while high not in _USUAL_HIGHS and high + 1 in sizes and high > 1:
        high += 1
    if low == 0 and high in (5, 7) and sizes[0] < 0.02 * total:
        low = 1
    return Scale(low, max(high, low + 1))


def _worded(texts: dict[str, float], phrases: dict[str, float]) -> Observed:
    ranks = max(
        WORDINGS.values(), key=lambda one: sum(size for phrase, size in phrases.items() if phrase in one)
    )
    said = {ranks[phrase]: phrase for phrase in sorted(phrases, key=phrases.__getitem__) if phrase in ranks}
    if min(ranks.values()) < 0:
        steps = sorted({*said, *(-rank for rank in said)})
    else:
        steps = list(range(max(ranks.values()) + 1))
    labels = tuple(said.get(rank) or next(one for one in ranks if ranks[one] == rank) for rank in steps)
    low = 0 if labels in (("no", "yes"), ("false", "true")) else 1
    own = Observed(Scale(low, low + max(1, len(labels) - 1), labels if len(labels) > 1 else ()), texts)
    # The parser knows the usual wordings, with the options that these replies never use.
    usual = [Scale(1, size) for size in (len(labels), 5, 7) if size >= max(4, len(labels))]
    if min(ranks.values()) == 0:
        # A ladder lists the steps of several scales together, so a shorter scale that reads them comes first.
        stated = dict.fromkeys(tuple(key.labels) for key in builtin().values() if key.labels)
        shorter = [Scale(1, 5), *(Scale(1, len(some), some) for some in stated)]
        usual[:0] = [one for one in shorter if len(said) <= one.high < len(labels)]
    known = next(
        (one for one in usual if own.share_read_on(one) >= own.share_read_on(own.scale) - 0.005), None
    )
    has_gaps = known is None and min(ranks.values()) == 0 and len(said) < len(steps)
    return Observed(known or own.scale, texts, is_worded=True, has_gaps=has_gaps)


def _lettered(texts: dict[str, float], prompts: str, notes: Notes) -> Observed:
    total, sizes = sum(texts.values()), Counter[str]()
    for text, size in texts.items():
        sizes[letter_in(text) or "A"] += round(size)
    last = max(
        string.ascii_uppercase.index(one) + 1
        for one, size in sizes.items()
        if size > _RARE * total or one == "A"
    )
    for size in (5, 7, 6, 4):
        scale = Scale(1, size, tuple(string.ascii_uppercase[:size]))
        legend = legend_in(prompts, scale) or legend_in(notes.text.replace('"', ""), scale)
        if legend and size >= last:
            return Observed(Scale(1, size, tuple(legend.scale.letters)), texts)
    return Observed(Scale(1, max(2, last), tuple(string.ascii_uppercase[: max(2, last)])), texts, last > 2)


def best_sheet(text: str) -> dict[int, Line]:
    scales = (*USUAL_SCALES, Scale(1, 7, tuple("ABCDEFG")), Scale(0, 1, ("No", "Yes")))
    best: dict[int, Line] = {}
    # A list with no item numbers is read only at a stated length.
    length = (
        len(re.findall(BARE_ANSWER, text)) if BARE_LIST.match(text.strip()) else len(quoted_replies(text))
    )
    for scale in scales:
        sheet = parse_sheet(text, scale, length or None)
        best = max(best, sheet, key=lambda one: sum(line.parsed.status == "ok" for line in one.values()))
        if best and all(line.parsed.status == "ok" for line in best.values()):
            break
    return best


def answers_in(sheets: list[dict[int, Line]]) -> Counts:
    return Counter(
        line.text
        if line.parsed.value is None or not any(map(str.isdigit, line.text))
        else f"{line.parsed.value:g}"
        for sheet in sheets
        for line in sheet.values()
    )


def options_from_stored(replies: Coded, stored: Coded, scale: Scale) -> list[str]:
    """Where the parser does not know the replies' words or letters, the stored answers say what they mean."""
    said: dict[float, Counts] = defaultdict(Counter)
    for (reply, value), size in Counter(zip(replies.texts(), stored.texts(), strict=True)).items():
        if reply and value:
            said[number(value)][letter_in(reply) or reply] += size
    usual = {option: said[option].most_common(1)[0] for option in scale.options if said[option]}
    letters = list(string.ascii_uppercase[: len(scale.options)])
    # Reversed items pair each stored value with the opposite letter too, and are the fewer.
    least = 0.5 if all(text in letters for text, _ in usual.values()) else 0.75
    is_steady = all(
        size >= least * said[option].total() and len(text) < 60 for option, (text, size) in usual.items()
    )
    unread = share(counts_of(replies), lambda text: parse_reply(text, scale).value is None)
    if not is_steady or unread < 0.5 or len({text for text, _ in usual.values()}) < max(2, len(usual)):
        return []
    for way in (letters, letters[::-1]):
        if all(way[option - scale.low] == text for option, (text, _) in usual.items()):
            return way
    return [usual[option][0] if option in usual else f"option {option}" for option in scale.options]
