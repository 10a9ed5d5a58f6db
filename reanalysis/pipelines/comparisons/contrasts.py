"""The table of contrasts: which levels are compared, and across what."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from audit.core.errors import Undefined
from audit.core.release import Release
from audit.core.wording import listed
from reanalysis.pipelines.comparisons import estimating
from reanalysis.pipelines.comparisons.estimating import OTHERS, REFERENCE, Estimates, Pair, Rows
from reanalysis.pipelines.comparisons.measures import Measured
from reanalysis.pipelines.comparisons.personas import LEVELS, persona_levels, sets_a_trait
from reanalysis.pipelines.comparisons.structure import (
    ABSENT,
    BASELINE_RUN,
    REFERENCE_ROLES,
    RUN,
    Structure,
    combined,
    is_within,
    n_levels,
    numbered_within,
)
from reanalysis.pipelines.scored import PARTIAL_SCALES
from reanalysis.stats.contrasts import NO_RUNS, NO_SPREAD, Codes, Contrast, Floats, ratio, summarise
from reanalysis.stats.multiplicity import benjamini_hochberg, bonferroni

CORRECTIONS = {
    "missing-answers": "An answer that was defaulted, failed or is off the scale is missing. "
    + PARTIAL_SCALES,
    "unit": "Where personas or scenarios were sampled, intervals are across those, and not across runs.",
    "moderation": "A cell with few runs borrows from the variances of the other cells and traits.",
    "fdr": "p-values are adjusted (Benjamini-Hochberg) over one system's tests in one table.",
}
# A switch for another defensible choice, and no correction: hold the chance of any false discovery.
FAMILY_WISE = "family-wise"

PERSONA, CHOSEN = "persona", "chosen runs"
THE_OTHERS = "the other levels"
NONE = "none"
CONDITION = "condition of the other factors"
NOT_MATCHED = "the two levels have no usable runs under the same other conditions"

# With more levels than this, each is compared with the rest, and not with each other one.
MOST_PAIRWISE = 8
MOST_LEVELS = 200
# Sampled levels are also compared with one another if there are no more than this.
_MOST_SAMPLED = 12
_REFERENCE_LEVEL = re.compile(r"baseline|control|neutral|none|default|original|stateless", re.IGNORECASE)
_LABELS = ["model", "instrument", "respondents", "trait", "factor", "level", "against"]
_NUMBERS = ["difference", "low", "high", "d", "p", "q", "smallest_detectable"]
COLUMNS = [*_LABELS, *_NUMBERS, "scale", "unit", "units", "confounded_with", "reason"]


def adjusted(p: Floats, switches: frozenset[str]) -> Floats:
    if FAMILY_WISE in switches:
        return bonferroni(p)
    return benjamini_hochberg(p) if "fdr" in switches else p


def contrasts(release: Release, measured: list[Measured], switches: frozenset[str]) -> pd.DataFrame:
    """Every factor within each model, then the models. One model's rows on one instrument are a family."""
    frames = []
    for each in measured:
        whole, levels = _comparer(release, each, switches), _levels(release, each)
        for model, own in whole.by_model():
            found = [frame for part in own.by_respondents() for frame in part.within_a_model(levels)]
            frames += _family(found, model, switches)
        found = [frame for part in whole.by_respondents() for frame in part.between_models()]
        frames += _family(found, None, switches)
    table = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
    types = dict.fromkeys(COLUMNS, "str") | dict.fromkeys(_NUMBERS, "float64") | {"units": "int64"}
    return table.reindex(columns=COLUMNS).astype(types)


def of_personas(table: pd.DataFrame) -> pd.Series:
    """Which contrasts are of personas set high, medium or low. A factor may have the same name."""
    return (table["factor"] == PERSONA) & table["level"].isin(LEVELS) & table["against"].isin(LEVELS)


def persona_effects(release: Release, measured: Measured, switches: frozenset[str]) -> pd.DataFrame:
    """High against low personas on every trait, and not only on the one that is set."""
    levels, frames = _levels(release, measured), []
    if levels.empty:
        return pd.DataFrame()
    for model, own in _comparer(release, measured, switches).by_model():
        found = [
            columns | {"set_trait": np.full(len(columns["trait"]), trait, dtype=object)}
            for part in own.by_respondents()
            for trait, columns in part.personas(levels.where(levels != "medium"))
        ]
        frames += _family(found, model, switches)
    shown = ["model", "instrument", "set_trait", "trait", "difference", "low", "high", "d", "q", "reason"]
    return pd.concat(frames, ignore_index=True)[shown].astype({"reason": "str"}) if frames else pd.DataFrame()


def chosen_contrasts(
    release: Release,
    measured: Measured,
    switches: frozenset[str],
    sides: tuple[np.ndarray, np.ndarray],
    unit: str | None,
) -> pd.DataFrame:
    """Two sets of runs within each model or, if no model has both, between the models."""
    whole = _comparer(release, measured, switches)
    whole, models = whole.across(unit) if unit else whole, whole.structure.codes["model"]
    frames = []
    for code, (model, own) in zip(np.unique(models), whole.by_model(), strict=True):
        frames += _family([*own.sides(*(side[models == code] for side in sides))], model, switches)
    frames = frames or _family([*whole.sides(*sides)], None, switches)
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=COLUMNS)


def _comparer(release: Release, measured: Measured, switches: frozenset[str]) -> "_Comparer":
    structure = Structure.of(release, measured.runs, numbered_within(release))
    return _Comparer(measured, structure, switches, release.manifest.design.reference)


def _levels(release: Release, measured: Measured) -> pd.DataFrame:
    with suppress(Undefined):
        return persona_levels(measured, release.tables.attributes).table
    return pd.DataFrame()


def _family(
    found: list[dict[str, np.ndarray]], model: str | None, switches: frozenset[str]
) -> list[pd.DataFrame]:
    if not found:
        return []
    columns = {name: np.concatenate([each[name] for each in found]) for name in found[0]}
    contrast = Contrast(columns["difference"], columns.pop("se"), columns.pop("df"), columns["reason"])
    (low, high), p = contrast.interval(), contrast.p
    tests = int(np.count_nonzero(~np.isnan(p)))
    results = {"low": low, "high": high, "p": p, "q": adjusted(p, switches)}
    return [
        pd.DataFrame(columns | results | {"model": model, "smallest_detectable": contrast.detectable(tests)})
    ]


@dataclass(frozen=True)
class _Comparer:
    """Each method yields columns of the table."""

    measured: Measured
    structure: Structure
    switches: frozenset[str]
    stated_references: dict[str, str]

    def at(self, kept: np.ndarray) -> "_Comparer":
        return (
            self
            if kept.all()
            else replace(self, measured=self.measured.at(kept), structure=self.structure.at(kept))
        )

    def by_model(self) -> Iterator[tuple[str | None, "_Comparer"]]:
        codes, names = self.structure.codes["model"], self.structure.levels["model"]
        return (
            (None if code == ABSENT else names[code], self.at(codes == code)) for code in np.unique(codes)
        )

    def by_respondents(self) -> Iterator["_Comparer"]:
        """The model as itself, and as personas."""
        plain = self.structure.codes["respondent"] == ABSENT
        return (self.at(kept) for kept in (plain, ~plain) if kept.any())

    def within_a_model(self, levels: pd.DataFrame) -> Iterator[dict[str, np.ndarray]]:
        structure = self.structure
        for trait, columns in self.personas(levels):
            yield {name: values[columns["trait"] == trait] for name, values in columns.items()}
        treated = structure.at(structure.having("treated"))
        contexts = [name for name in structure.contexts if n_levels(treated.codes[name])]
        # The contrasts of personas are those of the attributes that set their traits.
        done = ["role", BASELINE_RUN, *(self._trait_attributes() if len(levels) else [])]
        for name in structure.codes:
            if name in contexts or (name in structure.varying and name not in done):
                yield from self.factor(name)
        if not contexts and len(treated):
            yield from self._against_reference("role")

    def between_models(self) -> Iterator[dict[str, np.ndarray]]:
        """The models, and then the kinds of model, such as their makers. For those a model counts once."""
        yield from self.factor("model")
        structure, models = self.structure, self.structure.codes["model"]
        plain = next((kept for role in REFERENCE_ROLES if (kept := structure.having(role)).any()), None)
        own = self.at(plain) if plain is not None and n_levels(models[plain]) == n_levels(models) else self
        for name in structure.attributes:
            if is_within(models, structure.codes[name]) and n_levels(structure.codes[name]) < n_levels(
                models
            ):
                yield from own.across("model").factor(name)

    def across(self, unit: str) -> "_Comparer":
        return replace(self, structure=replace(self.structure, stated=unit))

    def sides(self, first: np.ndarray, second: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
        """Any two sets of runs."""
        if first.any() and second.any():
            own, is_first = self.at(first | second), first[first | second]
            is_reference = np.any([own.structure.having(role) for role in REFERENCE_ROLES], axis=0)
            other = REFERENCE if (is_reference == ~is_first).all() else 1
            yield own._compare(CHOSEN, np.where(is_first, 0, other), ["first", "second"], [(0, other)])

    def factor(self, name: str) -> Iterator[dict[str, np.ndarray]]:
        structure = self.structure
        codes = structure.codes[name]
        if n_levels(codes) > (_MOST_SAMPLED if self._is_only_a_sample(name) else MOST_LEVELS):
            return
        own = self
        treated = structure.having("treated")
        if name in structure.contexts:
            yield from self._against_reference(name)
            own = self.at(treated)
        elif any(
            n_levels(structure.codes[label]) for label in structure.sampled if label in structure.contexts
        ):
            # A baseline belongs to no scenario, so it has no part in a comparison across scenarios.
            own = self.at(treated)
        codes, levels = own.structure.codes[name], own.structure.levels[name]
        if name in ("model", "experiment", *structure.attributes) or NONE in levels:
            own = own.at(codes != ABSENT)
            codes = own.structure.codes[name]
        codes, levels = np.where(codes == ABSENT, len(levels), codes), [*levels, NONE]
        if pairs := _pairs(np.unique(codes), levels, self.stated_references.get(name)):
            yield own._compare(name, codes, levels, pairs)

    def _trait_attributes(self) -> list[str]:
        return [name for name in self.structure.attributes if sets_a_trait(name, self.structure.levels[name])]

    def _is_only_a_sample(self, name: str) -> bool:
        """A sampled label that holds a sample of its own, as a theme holds scenarios, is a factor too."""
        codes = self.structure.codes
        holds = [
            other
            for other in self.structure.sampled
            if other != name and is_within(codes[other], codes[name])
        ]
        return name in self.structure.sampled and not holds

    def personas(self, levels: pd.DataFrame) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
        """For each trait that is set, its levels compared, before any context where there are such runs."""
        structure, measured = self.structure, self.measured
        if levels.empty or (structure.codes["respondent"] == ABSENT).any():
            return
        before = [kept for role in REFERENCE_ROLES[::-1] if (kept := structure.having(role)).any()]
        own, names = self.at(before[0]) if before else self, list(LEVELS)
        for trait in measured.traits:
            by_persona = pd.Index(names).get_indexer(levels[trait].reindex(structure.levels["respondent"]))
            codes = by_persona[own.structure.codes["respondent"]]
            if pairs := list(combinations(np.unique(codes[codes != ABSENT]), 2)):
                yield trait, own.at(codes != ABSENT)._compare(PERSONA, codes[codes != ABSENT], names, pairs)

    def _against_reference(self, name: str) -> Iterator[dict[str, np.ndarray]]:
        structure = self.structure
        role = next((role for role in REFERENCE_ROLES if structure.having(role).any()), None)
        treated = structure.having("treated") & (structure.codes[name] != ABSENT)
        if role and treated.any():
            own = self.at(treated | structure.having(role))
            codes = np.where(own.structure.having(role), REFERENCE, own.structure.codes[name])
            pairs = [(level, REFERENCE) for level in np.unique(codes[codes != REFERENCE])]
            yield own._compare(name, codes, structure.levels[name], pairs, role)

    def _compare(
        self, name: str, codes: Codes, levels: list[str], pairs: list[Pair], role: str = ""
    ) -> dict[str, np.ndarray]:
        measured, is_treated = self.measured, codes != REFERENCE
        treated, factor = self.structure.at(is_treated), codes[is_treated]
        unit = RUN
        if "unit" in self.switches:
            unit = treated.unit_for(factor, name)
        held, settings = treated.crossed_with(factor, name, unit), self._settings(is_treated, unit)
        columns = self.structure.codes
        strata, setting = (
            combined([columns[label] for label in each], len(codes)) for each in (held, settings)
        )
        unit, (contrast, units) = self._estimate(
            Rows(measured.values, codes, strata, setting), pairs, unit, name
        )
        confounded = [
            label for label in treated.confounded_with(factor, name) if label not in self._trait_attributes()
        ]
        sd = _sd_of_runs(measured.values, codes, pairs)
        reason = np.where(contrast.reason == NO_RUNS, NOT_MATCHED, contrast.reason)
        named = {OTHERS: THE_OTHERS, REFERENCE: role} | dict(enumerate(levels))
        values = {
            "instrument": measured.instrument,
            "respondents": "the model itself" if (columns["respondent"] == ABSENT).all() else "personas",
            "trait": np.array(measured.traits, dtype=object),
            "factor": name,
            "level": np.array([[named[level]] for level, _ in pairs], dtype=object),
            "against": np.array([[named[against]] for _, against in pairs], dtype=object),
            "difference": contrast.estimate,
            "se": contrast.se,
            "df": contrast.df,
            "d": ratio(contrast.estimate, sd),
            "scale": measured.scale,
            "unit": unit,
            "units": units,
            "confounded_with": listed(confounded) or None,
            "reason": np.where(reason.astype(bool) | (sd > 0), reason, "runs that do not vary give no d"),
        }
        return {key: np.broadcast_to(_array(value), sd.shape).ravel() for key, value in values.items()}

    def _settings(self, is_treated: np.ndarray, unit: str) -> list[str]:
        """The labels by which a run finds its reference. A reference that lacks one serves all its levels."""
        structure = self.structure
        return [
            label
            for label in structure.varying
            if label not in (unit, "role", BASELINE_RUN, *structure.contexts, *structure.attributes)
            and np.isin(structure.codes[label][~is_treated], structure.codes[label][is_treated]).any()
        ]

    def _estimate(self, rows: Rows, pairs: list[Pair], unit: str, name: str) -> tuple[str, Estimates]:
        # One model's noise says little about another's.
        step, moderated = self.measured.step, "moderation" in self.switches and name not in ("model", CHOSEN)
        is_treated = rows.level != REFERENCE
        if unit != RUN:
            units = self.structure.codes[unit]
            if _met_both_sides(units, rows.level):
                return unit, estimating.within_units(rows, units, pairs, step, repeats=unit == BASELINE_RUN)
            return unit, estimating.between_units(rows, units, pairs, step, moderated)
        if is_treated.all() and n_levels(rows.stratum) > 2 and not estimating.has_replicates(rows):
            return CONDITION, estimating.within_units(rows, rows.stratum, pairs, step, repeats=False)
        return RUN, estimating.independent(rows, pairs, step, moderated)


def _array(value: object) -> np.ndarray:
    return value if isinstance(value, np.ndarray) else np.array(value, dtype=object)


def _met_both_sides(units: Codes, level: Codes) -> bool:
    """Whether most of the units can be compared with themselves."""
    if (units == ABSENT).any():
        return False
    side = (level == REFERENCE).astype(np.intp) if (level == REFERENCE).any() else level
    first = np.unique(combined([units, side], len(units)), return_index=True)[1]
    met = np.bincount(units[first])
    return bool((met > 1).sum() >= 0.5 * n_levels(units[level != REFERENCE]))


def _pairs(present: Codes, levels: list[str], stated: str | None) -> list[Pair]:
    """The higher level comes first, and a reference level last."""

    def is_reference(code: int) -> bool:
        return levels[code] == stated if stated else bool(_REFERENCE_LEVEL.fullmatch(levels[code]))

    def rank(code: int) -> tuple[bool, float]:
        level = levels[code].lower()
        size = float(level) if re.fullmatch(r"-?\d+(\.\d+)?", level) else LEVELS.get(level, 0)
        return is_reference(code), -size

    ordered = sorted(map(int, present), key=rank)
    if len(ordered) <= MOST_PAIRWISE:
        return list(combinations(ordered, 2))
    if is_reference(ordered[-1]) and levels[ordered[-1]] != NONE:
        return [(level, ordered[-1]) for level in ordered[:-1]]
    return [(level, OTHERS) for level in ordered]


def _sd_of_runs(values: Floats, codes: Codes, pairs: list[Pair]) -> Floats:
    """The SD of single runs, pooled within the levels that are compared, as in Cohen's d."""
    cells = summarise(values, codes - REFERENCE, codes.max() - REFERENCE + 1)
    df = np.maximum(cells.n - 1, 0)
    squares = np.nan_to_num(cells.variance) * df
    used = [slice(None) if pair[1] == OTHERS else np.subtract(pair, REFERENCE) for pair in pairs]
    sd = np.sqrt([ratio(squares[levels].sum(axis=0), df[levels].sum(axis=0)) for levels in used])
    return np.where(sd > NO_SPREAD, sd, np.nan)
