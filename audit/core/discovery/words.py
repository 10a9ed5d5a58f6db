"""What a name says. The word lists are in words.toml."""

import re
import tomllib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _sets(table: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(text.split()) for name, text in DATA[table].items()}


_LISTS = _sets("lists")
LABELS, LEVELS, ROLES, STATISTICS = map(_sets, ("labels", "levels", "roles", "statistics"))
STORED, REPLY, ITEM, PROMPT = (_LISTS[name] for name in ("stored", "reply", "item", "prompt"))
COUNTER, POSITION, TRAIT, REVERSE = (_LISTS[name] for name in ("counter", "position", "trait", "reverse"))
FILLER, BOOKKEEPING, ATTRIBUTE = (_LISTS[name] for name in ("filler", "bookkeeping", "attribute"))
PEOPLE, FIXTURE, COPY, SETTINGS = (_LISTS[name] for name in ("people", "fixture", "copy", "settings"))
BASELINE, PERHAPS_BASELINE, AGENT = (_LISTS[name] for name in ("baseline", "perhaps_baseline", "agent"))
PRESET_LEVEL, BACKWARDS, KEYED = (_LISTS[name] for name in ("preset_level", "backwards", "keyed"))
OF_ANOTHER = _LISTS["of_another"]
ANSWER = STORED | REPLY
LABEL = frozenset().union(*LABELS.values())
STATISTIC = frozenset({"icc"}).union(*STATISTICS.values())
# Words that name a field of a record, as opposed to a model, a condition or an item.
FIELD = ANSWER | ITEM | COUNTER | PROMPT | TRAIT | REVERSE | FILLER | BOOKKEEPING | _LISTS["structure"]
# Words in a path that say what kind of file it is, and nothing about the runs in it.
GENERIC = ANSWER | FILLER | PROMPT | LABEL | STATISTIC | TRAIT | {"transcript", "with", "at", "in"}

_ENGLISH = {word: english for english, some in _sets("translations").items() for word in some}
_KNOWN = FIELD | LABEL | STATISTIC | ATTRIBUTE | PEOPLE | FIXTURE
_FAMILIES, _SHORT, _PARTS = ("|".join(DATA["models"][key].split()) for key in DATA["models"])
_VERSION = (
    r"v?\d+(?:\.\d+)+[a-z]?|\d+(?:\.\d+)?(?:x\d+)?\.?[bmko]|a\d+b|[vr]\d|0\d{2,3}|1[01]\d\d|(?:fp|bf|float|int)\d+"
    r"|20\d\d(?:-?[01]\d-?[0-3]\d)?(?![-_T]?\d{4}|[-_]\d\d[-_]\d\d)"
)
_PART = rf"(?:{_VERSION}|{_PARTS})(?![a-z\d])"
# A family, then its generation, then any sizes, dates and tunings.
MODEL = re.compile(
    rf"(?<![a-z])(?:(?:chat|text[-_]|instruct|code)?(?:{_FAMILIES})[a-z]{{0,3}}(?:results?)?"
    rf"|{_SHORT}|o[134](?!\d))(?![a-z])"
    rf"(?:\d+(?:\.\d+)?(?:[bo]|[a-z](?![a-z]))?|[-_ ]\d(?![a-z\d.])(?:[-_]\d(?=[-_]{_PART}))?)?"
    rf"(?:[-_ :]?(?:sonnet|haiku|opus)[-_ ]?\d(?![a-z\d.])(?:-\d(?!\d))?|[-_ :]{_PART})*",
    re.IGNORECASE,
)
# A level for each trait, such as HMLLH or O-high_C-low_E-high.
PRESET = re.compile(
    r"(?<![A-Za-z])(?:[HML]{5}|[hml]{5}|(?:[OCEAN][-+=012HML]_?){4}[OCEAN][-+=012HML]"
    r"|(?:[A-Za-z]{1,17}[-_=]?(?i:high|low|medium|med)[-_ ]){2,4}"
    r"[A-Za-z]{1,17}[-_=]?(?i:high|low|medium|med))"
    r"(?![A-Za-z])"
)
# A time or a hash, which makes each name unlike every other.
STAMP = re.compile(
    r"20\d\d[-_]?[01]\d[-_]?[0-3]\d[-_T ]?\d\d[-:_]?\d\d(?:[-:_]?\d\d(?:[.-]\d{3,6})?)?(?:Z|_[AP]M)?"
    r"|(?<![a-z\d])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![A-Za-z\d])(?:(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{8,64}|\d{10,20})(?![A-Za-z\d])"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_LETTERS = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=2**15)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case. Those that we know are singular, and English."""
    pieces = (_ENGLISH.get(letters.lower(), letters) for letters in _LETTERS.findall(name[:200]))
    return tuple(_singular(word.lower()) for piece in pieces for word in _WORD.findall(piece))


def _singular(word: str) -> str:
    forms = (re.sub("ies$", "y", word), word.removesuffix("s")) if len(word) > 3 else ()
    return next((form for form in forms if form in _KNOWN), word)


def says(name: str, lexicon: Collection[str]) -> bool:
    return any(word in lexicon for word in words(name))


def says_only(name: str, lexicon: Collection[str]) -> bool:
    return bool(words(name)) and all(word in lexicon for word in words(name))


@lru_cache(maxsize=2**12)
def label_named(name: str) -> str | None:
    """The label that a name such as `model_name` or `life_event` stands for."""
    if words(name)[:1] in (("n",), ("num",)) or len(words(name)) > 4:
        return None
    named = (label for label, lexicon in LABELS.items() if says(name, lexicon))
    return next(
        (label for label in named if label != "model" or not says(name, PROMPT | ANSWER | BOOKKEEPING)), None
    )


@lru_cache(maxsize=2**14)
def is_model(text: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=GPT|[A-Z][a-z])", " ", text[:120])
    return len(text) < 120 and bool(MODEL.search(text) or MODEL.search(spaced) or says(text.lower(), AGENT))


@lru_cache(maxsize=2**12)
def is_baseline(text: str, lexicon: frozenset[str] = BASELINE) -> bool:
    """Also `baseline_baseline`, `no_event` and `without context`."""
    found = words(text)
    negated = len(found) in (2, 3) and found[0] in ("no", "without") and found[-1] in LABEL | PROMPT
    joined = len(found) == 1 and found[0].startswith("no") and found[0][2:] in LABEL
    plain = says(text, lexicon) and says_only(text, lexicon | ANSWER | FILLER)
    text = re.sub(r"(?i)(?<=baseline)[_-]\d$", "", text)
    return (
        negated
        or joined
        or ((plain or "baseline" in found[:1] + found[-1:]) and not any(map(str.isdigit, text)))
    )


def statistic_named(name: str) -> str | None:
    # A lone letter is a statistic in `d` or `p_value`, and not in `bar_r1`.
    is_short = len(words(name)) <= 2 and not re.search(r"\d", name)
    found = {word for word in words(name) if len(word) > 1 or is_short} | ({"mean"} if name == "M" else set())
    if icc := re.search(r"icc([123ac]?)([1k]?)", re.sub(r"[^a-z0-9]", "", name.lower())):
        if found & (STATISTICS["other"] | STATISTICS["sd"] | STATISTICS["n"]) or icc[1] not in ("3", "c"):
            return "other"
        return "icc3k" if icc[2] == "k" or found & STATISTICS["mean"] - {"mean"} else "icc3"
    return next((statistic for statistic, lexicon in STATISTICS.items() if found & lexicon), None)


def unused(name: str, taken: Collection[object], separator: str = "_") -> str:
    """The name itself, or else the name with the first number that is free."""
    names = (name, *(f"{name}{separator}{n}" for n in range(2, len(taken) + 2)))
    return next(one for one in names if one not in taken)
