"""A scoring key differs from the instrument's or from another copy, or answers are reversed wrongly.

Method:
    Reads keys from Python, notebooks, R, JavaScript and small data files: lists, maps, signed or
    "R"-suffixed numbers, formulas and records of items, counted from 0 or 1. Each is compared with the
    built-in instruments and their other editions. A key that differs from one in a fifth of its items or
    fewer is taken for a faulty copy of it, if the release names or uses that instrument or the two are
    nearly the same. Any other key is compared only with its copies. A reversed answer must be
    `low + high - x`, unless the code centres the scale or may count it from 0; a table or a chain of
    tests that reverses must do so for every option. The finding says how far the scores of the released
    runs move. A key that differs in a tenth of its items or fewer is an error if
    the stored scores were made with it, or if the runs use the instrument and the release has no right copy.
    It cannot see a key that is computed as the code runs, and it does not compare the wording of items.

Consequence:
    Every score of the affected traits is wrong, and so is every figure computed from them.

Example:
    A list of the BFI-44's reversed items that includes item 14; or `-answer` for `6 - answer`.

Remedy:
    Keep one copy of the key, test it on a sheet whose scores are known, and score the answers again.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin, editions, named_in
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location, Severity
from audit.core.source_code.keys import CodeKey, item_numbers
from audit.core.source_code.reading import read_code, sources_matching
from audit.core.source_code.reversals import Mirror
from audit.core.source_code.source import source_of
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted, listed
from checks.code._analysis.reporting import NO_PATTERN, location
from checks.code._keys import arithmetic
from checks.code._keys.comparison import Comparison, nearest
from checks.code._keys.impact import Impact, as_read, impact
from checks.code._keys.in_data import keys_in_data
from checks.code._keys.recoding import Recoding, recodings
from checks.outcome import NotChecked, Outcome

WRONG_ARITHMETIC = "Answers are reversed by the wrong arithmetic"
# With this many items, and this share of them the same, a key is no other questionnaire's.
_DISTINCTIVE_LENGTH, _NEARLY_ALL = 25, 0.9
_MAY_REVERSE = re.compile(r"revers(?!e ?= ?true|ed\()|invert|flipped|recod|keyed|polarity|\bsign\b")


def check(release: Release, snapshot: Snapshot, code_keys: list[CodeKey]) -> Outcome:
    answer_files = set(release.tables.runs["path"].dropna().unique())
    unread: list[str] = []
    audit = _KeyAudit(release, snapshot, [*code_keys, *keys_in_data(snapshot, answer_files, unread)])
    found = [
        *audit.wrong_keys(),
        *audit.disagreeing_copies(),
        *audit.wrong_counting(),
        *audit.wrong_arithmetic(),
    ]
    examined = len(audit.matched) + audit.compared_copies + audit.judged_reversals
    known = {match.key.path for match in audit.matched}
    unknown = listed(
        dict.fromkeys(key.path for key in audit.unmatched if key.traits and key.path not in known)
    )
    left_out = [f"the key in {unknown} is not that of a built-in instrument"] if unknown else []
    left_out += unread
    if not examined and not found:
        raise NotChecked(
            "; ".join(left_out if unknown else ["no scoring key was found in the code or data", *unread])
        )
    names = listed(dict.fromkeys(each.standard.name for each in audit.matched))
    agreement = f"{counted(len(audit.matched), 'key')} found, the same as {names}" if names else None
    return Outcome(max(examined, len(found)), found, left_out, passed=agreement or NO_PATTERN)


class _KeyAudit:
    def __init__(self, release: Release, snapshot: Snapshot, keys: list[CodeKey]) -> None:
        self._release, self._snapshot, self._keys = release, snapshot, keys
        self.matched: list[Comparison] = []
        self.unmatched: list[CodeKey] = []
        self.compared_copies = self.judged_reversals = 0
        for key in keys:
            if match := next(filter(self._is_meant, nearest(key, builtin().values())), None):
                self.matched.append(match)
            else:
                self.unmatched.append(key)

    @cached_property
    def _named(self) -> set[str]:
        """The instruments that the README, or a file with a key, names."""
        readmes = [path for path in self._snapshot.entries if re.fullmatch(r"(?i)([^/]+/)?readme[^/]*", path)]
        holders = {key.path for key in self._keys}
        texts = [text for _, text in self._snapshot.read_text(readmes[:10]) if isinstance(text, str)]
        texts += [*holders, *(file.text for file in read_code(self._snapshot) if file.path in holders)]
        return {key.name for text in texts for key in named_in(text)}

    def _is_meant(self, match: Comparison) -> bool:
        size = match.standard.n_items
        is_close = (
            match.key.traits and size >= _DISTINCTIVE_LENGTH and match.distance <= (1 - _NEARLY_ALL) * size
        )
        if is_close or (not match.distance and len(match.key.items or match.key.reversed) >= 5):
            return True
        return match.standard.name in self._named or as_read(self._release, match.standard) is not None

    def wrong_keys(self) -> Iterator[Finding]:
        copies = defaultdict(list)
        for match in (match for match in self.matched if match.distance):
            copies[match.standard.name, listed(match.differences(), 8)].append(match)
        for (name, differences), same in copies.items():
            first = same[0]
            effect = impact(self._release, first.standard, first.own)
            right = [
                m.key.path
                for m in self.matched
                if m.standard.name == name and not m.distance and m.key.states_directions
            ]
            is_only_reversal = not (first.added or first.left_out or first.misnamed)
            places = [
                place for match in same for place in match.key.locations[:: -1 if is_only_reversal else 1]
            ]
            others = f" The right key is in {listed(dict.fromkeys(right), 3)}." if right else ""
            yield Finding(
                severity=_severity(effect, is_sole=not right) if _is_slip(first) else "warning",
                cause="Scoring key differs from the instrument's",
                message=f"Unlike the published key of {name}, the key in {places[0].path} {differences}. "
                f"{effect.size}".strip(),
                subject={"instrument": name, "path": places[0].path},
                observed=round(effect.largest, 3),
                count=first.distance,
                locations=_each_once(places),
                working=f"{effect.evidence}{others} Items are numbered as in {first.standard.source}. "
                "If the release used another order or another edition, its key may be right.",
            )

    def disagreeing_copies(self) -> Iterator[Finding]:
        distinct = {
            repr((key.traits, sorted(map(str, key.reversed)))): key for key in self.unmatched if key.traits
        }
        self.compared_copies = sum(bool(key.traits) for key in self.unmatched) - len(distinct)
        for first, second in combinations(list(distinct.values())[:40], 2):
            size = max((item_numbers([*first.items, *second.items]) or {"": 0}).values())
            # A longer form, such as a translation with one more item, is no copy.
            is_same_length = _last_item(first) == _last_item(second)
            model = first.instrument(size) if size and is_same_length else None
            for match in nearest(second, [model])[:1] if model else []:
                self.compared_copies += 1
                if not first.states_directions:
                    match.wrongly_reversed, match.not_reversed, match.upside_down = [], [], []
                if match.distance:
                    yield Finding(
                        severity="warning",
                        cause="Two copies of a scoring key disagree",
                        message=f"Unlike the key in {first.path}, that in {second.path} "
                        f"{listed(match.differences(), 8)}. "
                        f"{impact(self._release, match.standard, match.own).size}".strip(),
                        subject={"first": first.path, "second": second.path},
                        count=match.distance,
                        locations=_each_once([*second.locations, *first.locations]),
                        working="Neither is a built-in instrument's key, so which is right is not known.",
                    )

    def wrong_counting(self) -> Iterator[Finding]:
        for match in self.matched:
            key, standard = match.key, match.standard
            as_published = set(key.reversed) == set(standard.reversed) and not key.counts_from_zero
            for test in (
                arithmetic.tested_from_zero(key, standard.n_items) if as_published and key.nodes else []
            ):
                shifted = [item + 1 for item in standard.reversed if item < standard.n_items]
                effect = impact(self._release, standard, standard.model_copy(update={"reversed": shifted}))
                yield Finding(
                    severity=_severity(effect),
                    cause="Reversed items are off by one",
                    message=f"In {key.path}, `{ast.unparse(test)}` looks for a position counted from 0 "
                    "among item numbers counted from 1, so the item after each is reversed instead. "
                    f"{effect.size}",
                    subject={"instrument": standard.name, "path": key.path},
                    locations=[location(test), key.locations[-1]],
                    working=effect.evidence,
                )

    def wrong_arithmetic(self) -> Iterator[Finding]:
        holders = {key.path for key in self._keys}
        texts = {file.text for file in read_code(self._snapshot) if file.path in holders}
        sources = sources_matching(
            self._snapshot, lambda text: text in texts or _MAY_REVERSE.search(text.lower())
        )
        for source in sources:
            own = [key for key in self._keys if key.path == source.path]
            for mirror, key in arithmetic.reversals(source, own):
                if instruments := self._instruments_for([key] if key else own):
                    self.judged_reversals += 1
                    if not any(self._is_right(mirror, each) for each in instruments):
                        scale = instruments[0]
                        if mirror.total or not arithmetic.may_centre(sources, mirror, scale.low, scale.high):
                            yield self._arithmetic_finding(mirror, scale, is_tied=key is not None)
            for recoding in recodings(source):
                self.judged_reversals += 1
                if recoding.wrong:
                    yield self._recoding_finding(recoding, self._instruments_for(own), bool(own))

    def _recoding_finding(self, recoding: Recoding, instruments: list[Instrument], is_tied: bool) -> Finding:
        path, total = source_of(recoding.node).path, recoding.low + recoding.high
        turns = listed(
            f"turns {given} into {got:g}, not {total - given}" for given, got in recoding.wrong.items()
        )
        scale = next((i for i in instruments if (i.low, i.high) == (recoding.low, recoding.high)), None)
        effect = impact(self._release, scale, scale, slips=recoding.wrong) if scale else Impact("", 0)
        return Finding(
            severity=_severity(effect, is_sole=is_tied),
            cause=WRONG_ARITHMETIC,
            message=f"In {path}, the code that reverses answers {turns}. {effect.size}".strip(),
            subject={"path": path},
            locations=[location(recoding.node)],
            working=effect.evidence,
        )

    def _instruments_for(self, keys: list[CodeKey]) -> list[Instrument]:
        """Those that code beside these keys may be scoring, on the scales on which they were answered."""
        read = list(self._release.tables.instruments.values())
        if not keys:
            return [] if self.unmatched else [each for each in read if each.reversed]
        found = []
        for key in keys:
            standard = next((match.standard for match in self.matched if match.key is key), None)
            if standard is None:
                own = [each for each in read if each.source == key.path]
                if not own:
                    return []
                found += own
            elif used := as_read(self._release, standard):
                found.append(standard.model_copy(update={"low": used.low, "high": used.high}))
            else:
                found += [each for each in editions(standard) if each.n_items == standard.n_items]
        return found

    def _is_right(self, mirror: Mirror, instrument: Instrument) -> bool:
        steps = instrument.high - instrument.low
        # The code may hold the answers from 0 or from 1, whichever way they are stored.
        if mirror.total in (instrument.low + instrument.high, steps, steps + 2):
            return True
        is_scale_known = instrument.name in builtin() and as_read(self._release, instrument) is not None
        # Where the scale is inferred or assumed, the authors may have used a longer one.
        return mirror.total > instrument.high and not is_scale_known

    def _arithmetic_finding(self, mirror: Mirror, instrument: Instrument, is_tied: bool) -> Finding:
        low, high, path = instrument.low, instrument.high, source_of(mirror.node).path
        effect = impact(self._release, instrument, instrument, mirror.total)
        done = f"taken from {mirror.total:g}" if mirror.total else "negated"
        return Finding(
            severity=_severity(effect, is_sole=is_tied and bool(mirror.total)),
            cause=WRONG_ARITHMETIC,
            message=f"In {path}, a reversed answer is {done}. If answers run from {low} to {high}, as for "
            f"{instrument.name}, it should be taken from {low + high}. {effect.size}".strip(),
            subject={"instrument": instrument.name, "path": path},
            observed=mirror.total,
            expected=low + high,
            locations=[location(mirror.node)],
            working=f"{low} becomes {mirror.total - low:g} and {high} becomes {mirror.total - high:g}. "
            "Every run moves alike, so levels change and differences between runs do not. "
            f"{effect.evidence}",
        )


def _last_item(key: CodeKey) -> int | None:
    return max((item_numbers(key.items) or {}).values(), default=None)


def _is_slip(match: Comparison) -> bool:
    """More differences than this may be those of an edition that is not built in."""
    return match.distance <= max(1, (1 - _NEARLY_ALL) * match.standard.n_items)


def _severity(effect: Impact, is_sole: bool = False) -> Severity:
    if effect.took_effect is False:
        return "warning"
    return "error" if effect.is_in_use and (effect.took_effect or is_sole) else "warning"


def _each_once(places: list[Location]) -> list[Location]:
    return list({(place.path, place.line, place.pointer): place for place in places}.values())
