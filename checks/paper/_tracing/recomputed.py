"""Sources made from the release's runs: scores, item means, and the statistics that a table names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from audit.core.errors import Undefined
from audit.core.instruments.instrument import Instrument, trait_title
from audit.core.instruments.library import trait_in
from audit.core.instruments.scoring import as_stored, keyed, sheets
from audit.core.release import Release
from checks.paper._persona_levels import levels_of_scores
from checks.paper._recomputing import Recomputer
from checks.paper._tracing.entries import TracedTable
from checks.paper._tracing.sources import Factor, Source, key_of
from checks.paper._tracing.views import Codes, Floats, combined
from reanalysis.pipelines.scored import whole_sums

# A statistic is computed only for a paper whose headings or captions have its words.
STATISTIC_WORDS = {
    r"\bICC": ("icc3", "icc3k"),
    r"α|\balpha|cronbach": ("alpha",),
    r"ω|\bomega": ("omega",),
    r"cohen|\bd\b|effect size": ("d", "standardised-effect"),
    r"\bcorrelat": ("r",),
    r"\baccura": ("accuracy",),
    r"\bcoefficient|β": ("coefficient",),
    r"\bchanges?\b|\bshifts?\b|Δ": ("context-change", "difference", "reasoning-change"),
    r"\bpresets?\b": ("preset-mean",),
    r"κ|\bkappa": ("kappa", "kappa-average"),
    r"\bDCR?\b|BFI.Adapt": ("dc", "dcr", "bfi-adapt"),
    r"\bmatch": ("match-rate", "trait-match-rate", "overall-match-rate"),
}


def recomputed_sources(
    release: Release, tables: list[TracedTable], data: Recomputer, with_statistics: bool = True
) -> Iterator[Source]:
    labels = list(dict.fromkeys(label for table in tables for label in table.labels))
    runs = _Runs(release, with_levels=bool({"high", "low"} & set(map(key_of, labels))))
    if (
        not any(len(factor.matches(labels)) > 1 for factor in [*runs.factors.values(), runs.traits()])
        and release.tables.attempts.empty
    ):
        return
    for source in runs.scores():
        yield source
        if (means := _cell_means(source)) is not None:
            yield means
    for name, instrument in release.tables.instruments.items():
        if any(trait_in(instrument, label) for label in labels):
            yield from runs.facets(name, instrument, labels)
            yield from runs.item_means(name, instrument)
    words = " ".join([*labels, *(table.claim.text for table in tables)])
    for pattern, names in STATISTIC_WORDS.items() if with_statistics else ():
        for name in names if re.search(pattern, words, re.IGNORECASE) else ():
            with suppress(Undefined):
                yield runs.of_statistic(name, data.frame(name))


class _Runs:
    def __init__(self, release: Release, with_levels: bool) -> None:
        self._with_levels = with_levels
        self._release, self._tables = release, release.tables
        runs = release.tables.runs
        names = [
            "model",
            *release.tables.factors,
            "respondent",
            "role",
            "experiment",
            "instrument",
            "group",
            "repeat",
        ]
        columns = {name: runs[name] for name in names if name in runs} | {
            "persona": runs["respondent"].notna().map({True: "given", False: None})
        }
        self.factors = {name: self._factor(name, column) for name, column in columns.items()}
        self._in_doubt = runs["group"].isin([*release.guessed(), *release.doubts()]).to_numpy()
        self._unread = bool(release.tables.files["unread_results"].any())

    def traits(self) -> Factor:
        return self._factor("trait", self._tables.scores["trait"])

    def scores(self) -> Iterator[Source]:
        scores = self._tables.scores
        stored = whole_sums(scores)
        ways = {
            "the runs' item means": scores["mean"],
            "the runs' sums": scores["sum"],
            "the runs' item means, from the stored values": stored / scores["n_items"],
            "the runs' sums, from the stored values": stored,
            "the runs' stored scores": scores["stored"],
        }
        own = {"trait": self.traits()}
        if self._with_levels:
            own["persona's level"] = Factor.of(levels_of_scores(self._tables))
        given: list[Floats] = []
        partial_scales = (scores["n_answered"] < scores["n_items"]) & scores["stored"].isna()
        incomplete = np.isin(np.arange(len(self._tables.runs)), scores["run_id"][partial_scales])
        gaps = (1 - scores["n_answered"] / scores["n_items"]).where(partial_scales, 0).to_numpy(dtype=float)
        for name, column in ways.items():
            values = column.to_numpy(dtype=float, na_value=np.nan)
            if np.isfinite(values).any() and not any(
                np.allclose(values, other, equal_nan=True) for other in given
            ):
                given.append(values)
                yield self._source(name, values, scores["run_id"].to_numpy(), own, incomplete, gaps)

    def facets(self, name: str, instrument: Instrument, labels: list[str]) -> Iterator[Source]:
        if not {trait_in(instrument, label) for label in labels} & set(instrument.facets):
            return
        run_ids = np.flatnonzero(self._tables.runs["instrument"] == name)
        grid = keyed(sheets(self._tables.answers, run_ids, instrument.n_items), instrument)
        means = np.concatenate(
            [grid[:, np.array(items) - 1].mean(axis=1) for items in instrument.facets.values()]
        )
        facet = self._factor("trait", pd.Series(np.repeat(list(instrument.facets), len(run_ids))))
        incomplete = (self._tables.runs["status"] != "complete").to_numpy()
        yield self._source(
            "the runs' facet means",
            means,
            np.tile(run_ids, len(instrument.facets)),
            {"trait": facet},
            incomplete,
        )

    def item_means(self, name: str, instrument: Instrument) -> Iterator[Source]:
        """Some papers average each item over a cell's runs first, and give the spread between items."""
        run_ids = np.flatnonzero(self._tables.runs["instrument"] == name)
        valid = sheets(self._tables.answers, run_ids, instrument.n_items)
        stored = as_stored(self._tables.answers, run_ids, instrument.n_items)
        stored[(stored < instrument.low) | (stored > instrument.high)] = np.nan
        yield self._item_means("the mean answers to each item", valid, run_ids, instrument)
        # A release may keep a rating that its reply does not support.
        if not np.array_equal(valid, stored, equal_nan=True):
            yield self._item_means("the mean stored ratings of each item", stored, run_ids, instrument)

    def _item_means(self, name: str, answers: Floats, run_ids: Codes, instrument: Instrument) -> Source:
        grid = pd.DataFrame(keyed(answers, instrument))
        cell = combined(
            [factor.codes[run_ids] for label, factor in self.factors.items() if label != "repeat"],
            len(run_ids),
        )
        means, first = grid.groupby(cell).mean().to_numpy(), run_ids[np.unique(cell, return_index=True)[1]]
        incomplete = np.zeros(len(self._tables.runs))
        gaps = grid.isna().groupby(cell).mean().to_numpy()
        incomplete[first] = grid.isna().any(axis=1).groupby(cell).mean()
        traits, items = zip(
            *((trait, item) for trait, own in instrument.traits.items() for item in own), strict=True
        )
        trait = self._factor("trait", pd.Series(traits)).take(np.tile(np.arange(len(items)), len(first)))
        source = self._source(
            name,
            means[:, np.array(items) - 1].ravel(),
            np.repeat(first, len(items)),
            {"trait": trait},
            incomplete,
            gaps[:, np.array(items) - 1].ravel(),
        )
        del source.factors["repeat"]
        return source

    def of_statistic(self, name: str, frame: pd.DataFrame) -> Source:
        factors = {
            label: self._factor(label, frame[label]) for label in frame if label not in ("value", "reason")
        }
        # The paper may have worked it out otherwise wherever an answer is missing.
        scores = self._tables.scores
        unsure = np.full(
            len(frame), self._unread or (scores["n_answered"] < scores["n_items"]).any(), dtype=float
        )
        values = frame["value"].to_numpy(dtype=float, na_value=np.nan)
        guessed = np.full(len(frame), self._in_doubt.any())
        return Source(
            "recomputed",
            f"the statistic `{name}`",
            values,
            factors,
            {"trait", "with"},
            unsure=unsure,
            guessed=guessed,
        )

    def _source(
        self,
        name: str,
        values: Floats,
        run_ids: Codes,
        own: dict[str, Factor],
        incomplete: np.ndarray,
        gaps: Floats | None = None,
    ) -> Source:
        factors = own | {label: factor.take(run_ids) for label, factor in self.factors.items()}
        unsure, guessed = incomplete[run_ids].astype(float), self._in_doubt[run_ids]
        return Source(
            "recomputed",
            name,
            values,
            factors,
            {"trait", "instrument"},
            unsure=unsure,
            gaps=gaps,
            guessed=guessed,
        )

    def _factor(self, name: str, column: pd.Series) -> Factor:
        factor = Factor.of(column)
        if name in ("trait", "with"):
            factor.alias = partial(_trait_named, list(self._tables.instruments.values()), set(factor.levels))
        elif spellings := self._release.manifest.vocabulary.get(name):
            levels = {key_of(other): level for level, others in spellings.items() for other in others}
            factor.alias = lambda label: levels.get(key_of(label))
        return factor


def _trait_named(instruments: list[Instrument], traits: set[str], label: str) -> str | None:
    named = {trait_in(instrument, label) for instrument in instruments} & traits
    return (
        named.pop()
        if len(named) == 1
        else next((trait for trait in traits if trait_title(trait) == label), None)
    )


def _cell_means(source: Source) -> Source | None:
    """Repetitions averaged first, so that a spread is between personas or models."""
    factors = {name: factor for name, factor in source.factors.items() if name != "repeat"}
    cell = combined([factor.codes for factor in factors.values()], len(source.values))
    first = np.unique(cell, return_index=True)[1]
    if len(first) == len(cell) or source.unsure is None or source.gaps is None or source.guessed is None:
        return None
    means, unsure, gaps = (
        pd.Series(column).groupby(cell).mean().to_numpy()
        for column in (source.values, source.unsure, source.gaps)
    )
    factors = {name: factor.take(first) for name, factor in factors.items()}
    return Source(
        "recomputed",
        f"{source.name}, averaged over repetitions",
        means,
        factors,
        source.never_pooled,
        unsure=unsure,
        gaps=gaps,
        guessed=source.guessed[first],
    )
