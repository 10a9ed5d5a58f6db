"""Finds the files whose answers stand in other files too, by their content."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import spread
from audit.core.discovery.keys.items import wording
from audit.core.discovery.trial import Trial
from audit.core.instruments.scoring import Sheets
from audit.core.loaders.coded import ordinals
from audit.core.loaders.values import squash
from audit.core.sources.snapshot import Snapshot

log = logging.getLogger(__name__)

Coding = Literal["as stored", "rescaled", "folded"]

# A file is a copy if this share of its runs is found elsewhere.
LEAST_FOUND = 0.95
# Where most files of a shape are copies, one with this share is a copy that was edited.
LEAST_FOUND_AMONG_COPIES = 0.5
LEAST_FOUND_IN_A_VERSION = 0.15
# A file with this many times the usual number of runs may be the others put together.
_MERGED = 1.8
# A run is a copy of one that answers this share of its items, and differs in at most this share.
_LEAST_ANSWERED, _MOST_EDITED = 0.85, 0.02
_DUPLICATE = re.compile(r"(?i)(?: \(\d+\)|(?: -)? copy(?: \d+)?)(?=\.\w+$)|(?<![^/])copy of ")
_RUNS_COMPARED, _ENOUGH_DISTINCT_RUNS, _FEWEST_TO_FOLD = 12, 10, 15


@dataclass(eq=False)
class Copy:
    trial: Trial
    path: str
    original: Trial
    # The share of the runs tried that the original holds too.
    found: float
    # Whether every run is elsewhere, with no answer changed. Cleaning may have left some blank.
    is_faithful: bool


class _Found(NamedTuple):
    share: float = 0.0
    is_edited: bool = False
    # For each run, whether the other file holds its very answers.
    is_equal: np.ndarray = np.zeros(1, bool)


@dataclass(eq=False)
class _Pool:
    """The runs of one questionnaire, and which of them may still serve as originals."""

    trial: Trial
    rows: dict[str, np.ndarray]
    alive: np.ndarray
    hashes: dict[tuple[bytes, Coding], np.ndarray] = field(default_factory=dict)


def find_copies(trials: list[Trial], snapshot: Snapshot) -> tuple[list[Copy], dict[Trial, list[str]]]:
    """The copies, and the files that are copies only in part, or are not although most of their shape are."""
    suspects = {trial: _suspects(trial) for trial in trials}
    if len(trials) == 1 and not suspects[trials[0]]:
        return [], {}
    pools = [
        _Pool(one, one.part.runs.groupby("path").indices, np.ones(len(one.part.runs), bool)) for one in trials
    ]
    pairs = ((one, other, _places(one.trial, other.trial)) for one in pools for other in pools)
    places = {(one, other): found for one, other, found in pairs if found is not None}
    ranks = {(pool, path): rank for pool in pools for path, rank in _ranks(pool, snapshot)}
    files = sorted(ranks, key=ranks.__getitem__, reverse=True)
    nearest = _nearest(files, places, suspects)
    # A cleaned table that dropped a few runs is the copy, though the ranks may take it for the original.
    if shorter := {one.original for one in _with_runs_of_their_own(nearest)}:
        turned = _nearest(sorted(files, key=lambda file: file[0].trial not in shorter), places, suspects)
        adds_few_runs = LEAST_FOUND * _n_runs_left(turned, files) <= _n_runs_left(nearest, files)
        is_better = len(_with_runs_of_their_own(turned)) < len(_with_runs_of_their_own(nearest))
        # A layout gives way only as a whole: some of its files alone would still be read.
        is_whole = not _n_runs_left(turned, [file for file in files if file[0].trial in shorter])
        if adds_few_runs and is_better and is_whole:
            nearest = turned
    copies, odd = [], dict[Trial, list[str]]()
    for pool in pools:
        n_sure = sum(
            one.found >= LEAST_FOUND
            for one in nearest.values()
            if one.trial is pool.trial and one.original is not pool.trial
        )
        for shape in [list(pool.rows)] if 2 * n_sure >= len(pool.rows) else pool.trial.family.forms.values():
            paths = [path for path in shape if path in pool.rows]
            near = [nearest[pool.trial, path] for path in paths if (pool.trial, path) in nearest]
            sure = [one for one in near if one.found >= LEAST_FOUND]
            # A few single runs may well equal another layout's by chance, at temperature 0.
            is_telling = (
                len(sure) == len(paths) or len(sure) >= _ENOUGH_DISTINCT_RUNS or len(paths) == len(pool.rows)
            )
            are_of_others = 2 * sum(one.original is pool.trial for one in sure) < len(sure)
            if 2 * len(sure) >= len(paths) and is_telling and are_of_others:
                own = [one for one in near if one.found >= LEAST_FOUND_AMONG_COPIES]
                odd.setdefault(pool.trial, []).extend(sorted(set(paths) - {one.path for one in own}))
            else:
                # A few equal runs are what a model at temperature 0 gives.
                own = [
                    one
                    for one in sure
                    if one.path in suspects[pool.trial] or _distinct(pool, one.path) >= _ENOUGH_DISTINCT_RUNS
                ]
                odd.setdefault(pool.trial, []).extend(
                    one.path for one in near if one not in sure and _is_another_version(one, pool)
                )
            copies += own
    # Files that others are copies of must be read, whatever they resemble.
    originals = {one.original for one in copies if one.original is not one.trial}
    return copies, {trial: paths for trial, paths in odd.items() if trial not in originals}


def _nearest(
    files: list[tuple[_Pool, str]],
    places: dict[tuple[_Pool, _Pool], np.ndarray],
    suspects: dict[Trial, set[str]],
) -> dict[tuple[Trial, str], Copy]:
    """Where each file's runs are found. A file that is a copy is no original for those after it."""
    for pool in {pool for pool, _ in files}:
        pool.alive[:] = True
    nearest = {}
    for pool, path in files:
        rows = pool.rows[path]
        pool.alive[rows] = False
        found = {
            other.trial: _found_in(pool, path, other, places[one, other])
            for one, other in places
            if one is pool and (other is not pool or path in suspects[pool.trial])
        }
        if total := _total_share(list(found.values())):
            original = max(reversed(found), key=lambda one: found[one].share)
            is_faithful = _total_share([one for one in found.values() if not one.is_edited]) == 1
            nearest[pool.trial, path] = copy = Copy(pool.trial, path, original, total, is_faithful)
            log.debug("%s: %.0f%% of its runs are in other files", path, 100 * total)
            # Of two versions that resemble each other, one must be left to read.
            if total >= LEAST_FOUND or _is_another_version(copy, pool):
                continue
        pool.alive[rows] = True
    return nearest


def _total_share(found: list[_Found]) -> float:
    """Where one original holds nearly all runs, those that are also found in another count once."""
    total, main = sum(one.share for one in found), max(found, key=lambda one: one.share, default=_Found())
    if main.share >= LEAST_FOUND:
        total -= sum(float(np.mean(one.is_equal & main.is_equal)) for one in found if one is not main)
    return min(1, round(total, 9))


def _n_runs_left(nearest: dict[tuple[Trial, str], Copy], files: list[tuple[_Pool, str]]) -> int:
    copied = {file for file, one in nearest.items() if one.found >= LEAST_FOUND}
    return sum(len(pool.rows[path]) for pool, path in files if (pool.trial, path) not in copied)


def _with_runs_of_their_own(nearest: dict[tuple[Trial, str], Copy]) -> list[Copy]:
    return [one for one in nearest.values() if LEAST_FOUND <= one.found < 1 and one.original is not one.trial]


def _ranks(pool: _Pool, snapshot: Snapshot) -> Iterator[tuple[str, tuple[float, ...]]]:
    """Of two equal files, the copy is the merged, less complete, bulkier, renamed or reverse-keyed one."""
    trial, runs = pool.trial, Counter(pool.trial.family.rows["path"])
    for paths in ([path for path in shape if path in pool.rows] for shape in _shapes(pool)):
        rows = np.concatenate([np.empty(0, int), *(pool.rows[path] for path in paths)])
        gaps = round(100 * np.isnan(trial.sheets[rows]).sum() / max(1, trial.sheets[rows].size))
        bulk = sum(snapshot.entries[path].size for path in paths) / max(1, sum(runs[path] for path in paths))
        shared_variance = round(math.log(_variance(trial.sheets[spread(rows.tolist(), 500)]) + 0.01, 1.5))
        for path in paths:
            marks = sum(word in w.COPY for word in w.words(path))
            # Reversing items makes the answers within a run more alike.
            variance = _variance(trial.sheets[pool.rows[path][:200]])
            size = round(math.log2(max(1, runs[path])))
            yield (
                path,
                (not trial.is_whole, size, gaps, -shared_variance, bulk, marks, -variance, -runs[path]),
            )


def _variance(sheets: Sheets) -> float:
    return float(np.ma.filled(np.ma.masked_invalid(sheets).var(axis=1).mean(), 0)) if len(sheets) else 0


def _shapes(pool: _Pool) -> list[list[str]]:
    """With the blank or damaged files that the family took in."""
    shapes = pool.trial.family.forms.values()
    return [*shapes, sorted(pool.rows.keys() - {path for shape in shapes for path in shape})]


def _is_another_version(copy: Copy, pool: _Pool) -> bool:
    """A file that shares many runs with larger ones, and differs in the rest."""
    is_apart = (
        copy.original is not copy.trial
        or copy.path not in max(copy.trial.family.forms.values(), key=len)
        or len(copy.trial.family.paths) < 5
    )
    is_smaller = 2 * pool.trial.sheets[pool.rows[copy.path]].size <= copy.original.sheets.size
    return (
        copy.found >= LEAST_FOUND_IN_A_VERSION
        and is_apart
        and is_smaller
        and _distinct(pool, copy.path) >= _ENOUGH_DISTINCT_RUNS
    )


def _suspects(trial: Trial) -> set[str]:
    """Within one layout, equal answers are for `duplicate-runs` to report, unless a file stands out."""
    runs = Counter(trial.family.rows["path"])
    if len(runs) < 2:
        return set()
    usual, main = median(runs.values()), set(sorted(trial.family.forms.values(), key=len)[-1])
    marks = {path: frozenset(word for word in w.words(path) if word in w.COPY) for path in runs}
    plain = frozenset.intersection(*marks.values())
    bare = Counter(map(_without_copy_words, runs))
    alike = defaultdict(list)
    for path, rows in (
        trial.part.runs.groupby("path").indices.items() if max(runs.values()) >= _ENOUGH_DISTINCT_RUNS else ()
    ):
        hashes = fingerprints(
            _coded(
                trial,
                trial.sheets[rows],
                "folded"
                if trial.items.count >= _FEWEST_TO_FOLD and trial.observed.scale.high > 3
                else "as stored",
            )
        )
        if len(set(hashes.tolist())) >= _ENOUGH_DISTINCT_RUNS:
            alike[frozenset(_models(path)), int(hashes.sum())].append(path)
    twins = {path for paths in alike.values() if len(paths) > 1 for path in paths}
    return _duplicated(trial) | {
        path
        for path, count in runs.items()
        if count >= _MERGED * usual
        or (path not in main and count > 2)
        or (marks[path] != plain and (count > 2 or bare[_without_copy_words(path)] > 1))
        or path in twins
    }


def _duplicated(trial: Trial) -> set[str]:
    """Files that a file manager named as copies, and folders that hold the whole tree again."""
    rows = trial.part.runs.groupby("path").indices
    renamed = {path for path in rows if (plain := _DUPLICATE.sub("", path)) != path and plain in rows}
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for path in rows:
        for slash in re.finditer("/", path):
            if "/" in (original := path[slash.end() :]) and original in rows:
                folders[path[: slash.end()]][path] = original
    hashes = fingerprints(trial.sheets) if folders else np.empty(0)
    for pairs in folders.values():
        if all(np.array_equal(hashes[rows[one]], hashes[rows[other]]) for one, other in pairs.items()):
            renamed.update(pairs)
    return renamed


def _without_copy_words(path: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[a-z]+|\d+", path.lower()) if word not in w.COPY)


def _models(path: str) -> set[str]:
    return {squash(found[0]) for found in w.MODEL.finditer(path)}


def _places(trial: Trial, other: Trial) -> np.ndarray | None:
    """Where each of a questionnaire's items stands in another, if all of them do."""
    if not other.is_whole and len(other.part.runs) < len(other.records.runs):
        return None
    for own, known in (
        (trial.family.group.item_names, other.family.group.item_names),
        (trial.items.texts, other.items.texts),
    ):
        places = {wording(text): place for place, text in enumerate(known)}
        if own and len(places) >= 0.9 * len(known) and all(wording(text) in places for text in own):
            return np.array([places[wording(text)] for text in own])
    return np.arange(trial.items.count) if trial.items.count == other.items.count else None


def _distinct(pool: _Pool, path: str) -> int:
    return len(set(fingerprints(pool.trial.sheets[pool.rows[path]]).tolist()))


def _coded(trial: Trial, sheets: Sheets, coding: Coding) -> Sheets:
    """Rescaled, 0 to 3 equals 1 to 4. Folded about the middle, a reversed answer equals the answer itself."""
    if coding == "as stored":
        return sheets
    scale = trial.observed.scale
    rescaled = (sheets - scale.low) / (scale.high - scale.low) - 0.5
    return abs(rescaled) if coding == "folded" else rescaled


def fingerprints(sheets: Sheets) -> np.ndarray:
    weights = np.random.default_rng(0).integers(1, 2**62, sheets.shape[1])
    return np.nan_to_num(sheets * 1000, nan=-7).round().astype(np.int64) @ weights


def _found_in(pool: _Pool, path: str, other: _Pool, places: np.ndarray) -> _Found:
    own = pool.trial.sheets[pool.rows[path]]
    own = own[np.isfinite(own).sum(axis=1) >= min(10, own.shape[1] / 2)]
    if not len(own) or not other.alive.any() or _is_another_run(pool, path, other):
        return _Found()
    if other is pool and np.nanmin(own) == 0:
        # Files of one layout share one scale, so a copy that counts from 0 is not rescaled with it.
        rest = pool.trial.sheets[pool.alive]
        own = own + (np.nanmin(rest, initial=9) == 1 and np.nanmax(rest, initial=0) == np.nanmax(own) + 1)
    scale, best = pool.trial.observed.scale, _Found()
    can_fold = scale.high - scale.low >= 3 and own.shape[1] >= _FEWEST_TO_FOLD
    codings: list[Coding] = ["as stored"]
    codings += ["rescaled"] if scale != other.trial.observed.scale else []
    codings += ["folded"] if can_fold else []
    for coding in codings:
        if (places.tobytes(), coding) not in other.hashes:
            other.hashes[places.tobytes(), coding] = fingerprints(
                _coded(other.trial, other.trial.sheets[:, places], coding)
            )
        known, sought = other.hashes[places.tobytes(), coding], _coded(pool.trial, own, coding)
        hashes = fingerprints(sought)
        hits = np.flatnonzero(np.isin(known, hashes) & other.alive)
        found = Counter(hashes.tolist()) & Counter(known[hits].tolist())
        is_equal = np.isin(hashes, known[hits])
        missed = np.flatnonzero(~is_equal)
        if len(hits) and _names_other_models(path, other, hits):
            return _Found()
        alike = _Found()
        if len(missed):
            # A run that is the original of one cannot be the original of another too.
            matched = np.array([found[one] for one in known[hits].tolist()], int)
            taken = hits[ordinals(np.unique(known[hits], return_inverse=True)[1]) < matched]
            free = np.setdiff1d(np.flatnonzero(other.alive), taken, assume_unique=True)
            alike = _alike(sought[missed], partial(_fewest_edits, other.trial, free, places, coding))
        if (share := (found.total() + alike.share * len(missed)) / len(own)) > best.share:
            best = _Found(share, alike.is_edited, is_equal)
        if best.share >= LEAST_FOUND:
            break
    return best


def _alike(sought: Sheets, fewest_edits: Callable[[np.ndarray], int | None]) -> _Found:
    """The share of runs that nearly equal another wherever both have an answer, as after cleaning."""
    edits = []
    for row in spread(range(len(sought)), _RUNS_COMPARED):
        edits.append(fewest_edits(sought[row]))
        if edits == [None] * 3:
            return _Found()
    # A sample tells a copy, but an edit may be in any run.
    every_run = (fewest_edits(sheet) != 0 for sheet in sought)
    is_edited = any(edits) or (None not in edits and len(edits) < len(sought) and any(every_run))
    return _Found(sum(one is not None for one in edits) / len(edits), is_edited)


def _fewest_edits(
    other: Trial, rows: np.ndarray, places: np.ndarray, coding: Coding, sheet: np.ndarray
) -> int | None:
    """In how many answers a run differs from the nearest of these rows. None if no run is near."""
    answered = np.flatnonzero(np.isfinite(sheet))
    differing = np.zeros(len(rows), int)
    # The first few items rule out nearly every run.
    for items in np.split(answered, [4, 12]):
        values = _coded(other, other.sheets[np.ix_(rows, places[items])], coding)
        differing += (abs(values - sheet[items]) > 0.001).sum(axis=1)
        close = differing <= _MOST_EDITED * len(answered)
        rows, differing = rows[close], differing[close]
    is_full = np.isfinite(other.sheets[np.ix_(rows, places[answered])]).mean(axis=1) >= _LEAST_ANSWERED
    return int(differing[is_full].min()) if is_full.any() else None


def _is_another_run(pool: _Pool, path: str, other: _Pool) -> bool:
    """A model that copies its baseline gives equal answers in a run of its own."""
    if other is pool:
        return False
    fields = " ".join(
        one
        for each in (pool, other)
        for one in each.trial.family.group.answer + each.trial.family.group.reply
    )
    is_baseline = w.says(path, w.ROLES["baseline"])
    differs = all(w.says(one, w.ROLES["baseline"]) != is_baseline for one in spread(list(other.rows), 50))
    return path in other.rows or w.says(fields, w.ROLES["baseline"]) or differs


def _names_other_models(path: str, other: _Pool, hits: np.ndarray) -> bool:
    """Equal answers under two models' names are a fault to report, and no copy to leave out."""
    own = {re.sub(r"[^a-z].*", "", name)[-3:] for name in _models(path)}
    theirs = {
        re.sub(r"[^a-z].*", "", name)[-3:]
        for one in set(other.trial.part.runs["path"].to_numpy()[hits[:200]])
        for name in _models(one)
    }
    return bool(own and theirs and own.isdisjoint(theirs))
