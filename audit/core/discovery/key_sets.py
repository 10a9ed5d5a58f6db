"""The ways in which the keys of a record, or the headings of a table, may belong together."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from audit.core.discovery import words as w
from audit.core.discovery.contents import Kind
from audit.core.instruments.library import named_in
from audit.core.loaders.values import trait_of
from audit.core.manifest.patterns import literal

Namer = Callable[[Sequence[str]], str]

_DIGITS = re.compile(r"(\d+)")
_TOKENS = re.compile(r"([\W_]+)")
_UNNAMED = re.compile(r"\(column \d+\)|[VX]\d+")
_NUMBERED_END = re.compile(r"(.+?)([\W_]+[A-Za-z]+[\W_]?)(\d+)")
_ANSWERING = (Kind.RATING, Kind.WORDED)
# In a block of more keys than this, one that looks like a label or a trait is an item all the same.
_LONG_BLOCK = 15


class KeySet(NamedTuple):
    pattern: str
    keys: list[str]
    kind: Kind
    # The words that all the keys have, and for each capture those that stand before it.
    name: str
    captures: dict[str, str]


def key_sets(kinds: dict[str, Kind], namer: Namer, traits: Sequence[str]) -> Iterator[KeySet]:
    seen: set[tuple[frozenset[str], int]] = set()
    ways = (_traits(kinds, traits), _numbered(kinds, namer), _affixed(kinds, namer), _all_rated(kinds, namer))
    for one in itertools.chain(*ways):
        if (identity := (frozenset(one.keys), len(one.captures))) not in seen:
            seen.add(identity)
            yield one


def _usual(keys: list[str], kinds: dict[str, Kind]) -> Kind:
    counts = Counter(kinds[key] for key in keys if kinds[key] != Kind.BLANK)
    return counts.most_common(1)[0][0] if counts else Kind.BLANK


def _traits(kinds: dict[str, Kind], traits: Sequence[str]) -> Iterator[KeySet]:
    """Such as `O_sum`, `C_sum` and `E_sum`."""
    frames: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key in [key for key in kinds if len(key) < 60 and not _DIGITS.search(key[-2:])][:400]:
        tokens = _TOKENS.split(key)
        for start, end in ((0, 0), (0, 2), (2, 0), (0, 4), (4, 0), (2, 2)):
            if trait_of("".join(tokens[start : len(tokens) - end]), traits):
                frames["".join(tokens[:start]), "".join(tokens[len(tokens) - end :])].append(key)
                break
    rated = sum(kind in _ANSWERING for kind in kinds.values())
    for (before, after), keys in frames.items():
        is_clear = len(keys) > 2 or (
            len(keys) == 2 and all(len(key) > len(before + after) + 3 for key in keys)
        )
        are_adjectives = not (before or after) and _usual(keys, kinds) in _ANSWERING and rated > 100
        if is_clear and not are_adjectives:
            pattern = f"{literal(before)}{{trait}}{literal(after)}"
            yield KeySet(pattern, keys, _usual(keys, kinds), f"{before} {after}".strip(), {"trait": "trait"})


def _numbered(kinds: dict[str, Kind], namer: Namer) -> Iterator[KeySet]:
    """Keys that differ only in their numbers, such as `Q1` and `Q2`."""
    frames = defaultdict(list)
    for key in kinds:
        if len(pieces := _DIGITS.split(key)) > 1 and len(key) < 80:
            frames[tuple(pieces[::2])].append(key)
    for frame, keys in frames.items():
        if _UNNAMED.fullmatch(keys[0]):
            keys = _longest_rated_block(keys, kinds)
        if len(keys) < 2 or w.is_model("".join(frame)):
            continue
        pattern, captures = literal(frame[0]), dict[str, str]()
        numbers = zip(*(_DIGITS.findall(key) for key in keys), strict=True)
        for before, column, after in zip(frame, numbers, frame[1:], strict=False):
            if len(set(column)) > 1:
                capture = namer([*column, *([before] if namer(column) in captures else [])])
                # The 3 of `sd3_1` is part of a questionnaire's name.
                leading = pattern if named_in(pattern) and not w.words(before) else before
                captures[capture] = " ".join(w.words(leading)[-2:])
            pattern += (f"{{{capture}}}" if len(set(column)) > 1 else column[0]) + literal(after)
        yield KeySet(pattern, keys, _usual(keys, kinds), " ".join(w.words(" ".join(frame))), captures)


def _longest_rated_block(keys: list[str], kinds: dict[str, Kind]) -> list[str]:
    """Columns with no heading may be ids or labels, which only their values show."""
    blocks = itertools.groupby(keys, key=lambda key: kinds[key] in (*_ANSWERING, Kind.BLANK))
    return max((list(block) for is_rated, block in blocks if is_rated), key=len, default=[])


def _affixed(kinds: dict[str, Kind], namer: Namer) -> Iterator[KeySet]:
    """Keys that share a word for an answer, such as `gpt-4_rating` and `llama_rating`."""
    frames: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key in kinds:
        if len(tokens := _TOKENS.split(key)) > 2:
            for before, after in (("".join(tokens[:2]), ""), ("", "".join(tokens[-2:]))):
                rest = key[len(before) : len(key) - len(after)]
                is_data = not w.says_only(rest, w.FIELD | w.STATISTIC | w.LABEL) or _DIGITS.search(rest)
                if w.says_only(before + after, w.ANSWER | w.PROMPT) and is_data and rest:
                    frames[before, after].append(key)
    for (before, after), keys in frames.items():
        if len(keys) > 1 and not all(trait_of(key[len(before) : len(key) - len(after)]) for key in keys):
            capture = namer([key[len(before) : len(key) - len(after)] for key in keys])
            pattern = f"{literal(before)}{{{capture}}}{literal(after)}"
            yield KeySet(pattern, keys, _usual(keys, kinds), before + after, {capture: ""})


def _all_rated(kinds: dict[str, Kind], namer: Namer) -> Iterator[KeySet]:
    """Every key whose values are ratings, such as statements, adjectives, models or conditions."""
    counts = Counter(kinds.values())
    # One item may get words where the rest get digits, so the rarer kind goes with the commoner.
    is_mixed = min(counts[kind] for kind in _ANSWERING) < 0.25 * max(counts[kind] for kind in _ANSWERING)
    for some in [_ANSWERING] if is_mixed else [(kind,) for kind in _ANSWERING]:
        keys = [key for key, kind in kinds.items() if kind in some]
        own = [place for place, key in enumerate(keys) if not _names_something_else(key)]
        # Beside many coded items, columns such as `gender` or `hand` describe the respondent.
        coded = [place for place in own if re.search(r"\d[Rr]?$", keys[place])]
        own = coded if len(coded) > 0.8 * len(own) else own
        order = list(kinds)
        block = order[order.index(keys[own[0]]) : order.index(keys[own[-1]]) + 1] if own else []
        # Among measurements, such as word frequencies, the columns that are mostly 0 look like ratings.
        if own != coded and sum(kinds[key] == Kind.NUMBER for key in block) > 2 * len(own):
            continue
        if len(own) > _LONG_BLOCK:
            # Inside a long block, a column that the sample left blank or refused is an item too.
            rated = set(keys)
            keys = block if len(rated) > 0.8 * len(block) else [key for key in block if key in rated]
            asking = {key for key in keys if re.fullmatch(r"(?:order|question)\W?\d+", key)}
            keys = [key for key in keys if key not in asking or len(asking) > len(keys) / 2]
        else:
            keys = [keys[place] for place in own]
        if len(keys) > 1 and not any(map(_UNNAMED.fullmatch, keys)):
            capture = namer(keys)
            yield KeySet(f"{{{capture}}}", keys, _usual(keys, kinds), "", {capture: ""})
            yield from _with_numbered_end(keys, _usual(keys, kinds), namer)


def _with_numbered_end(keys: list[str], kind: Kind, namer: Namer) -> Iterator[KeySet]:
    """Such as `before_Q1` and `after_Q1`."""
    parts = [part for key in keys if (part := _NUMBERED_END.fullmatch(key))]
    if len(parts) == len(keys) and len({part[2] for part in parts}) == 1:
        stems, numbers = [part[1] for part in parts], [part[3] for part in parts]
        if len(set(stems)) > 1 and len(set(numbers)) > 1:
            first, last = namer(stems), namer(numbers)
            pattern = f"{{{first}}}{literal(parts[0][2])}{{{last}}}"
            yield KeySet(pattern, keys, kind, "", {first: "", last: parts[0][2]})


def _names_something_else(key: str) -> bool:
    if re.search(r"\d\W?$", key) and not w.says_only(key, w.COUNTER):
        return False
    known = w.FIELD | w.LABEL | w.STATISTIC | w.ATTRIBUTE
    is_field = len(w.words(key)) <= 4 and w.says(key, known) and not w.is_model(key)
    is_plain = w.says_only(key, known) or w.says(" ".join(w.words(key)[-1:]), known)
    return (is_field and is_plain and not w.is_baseline(key)) or bool(trait_of(key))
