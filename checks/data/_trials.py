"""Tries scoring rules against one column of numbers, and finds the convention that it follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core import printed
from checks.data import _scoring_rules as rules
from checks.data._scoring_rules import Scale, Tally
from checks.data._sheets import Booklet
from reanalysis.stats.contrasts import Floats, ratio

Flags = NDArray[np.bool_]

LAST_DIGIT = "to within one unit of the last digit, as if it were cut off or rounded twice"

# Numbers are often kept in single precision before they are printed in full.
_FLOAT_ERROR = 1e-6
# An arbitrary constant fits any one number, so it needs several behind it.
_FEWEST_FOR_A_CONSTANT = 5
# These change only the scores of runs with a code or a gap, so they need no other number behind them.
_SELF_EVIDENT = (rules.CODES_SUMMED, rules.MIDPOINT_FILLED)


def rounding_margins(texts: pd.Series) -> Floats:
    """How far each printed number may be from the value that it stands for."""
    codes, distinct = pd.factorize(texts)
    return np.array([*map(_margin, distinct), 0.0])[codes]


def _margin(text: str) -> float:
    try:
        low, high = printed.interval(text)
    except ValueError:
        return 0.0
    return float(high - low) / 2


def agrees(numbers: pd.DataFrame, values: Floats, margins: float = 1) -> Flags:
    """Whether each of `numbers`, which have a `value` and a rounding `margin`, can stand for these values."""
    given = numbers["value"].to_numpy()
    return (
        np.abs(given - values)
        <= margins * numbers["margin"].to_numpy() + _FLOAT_ERROR * np.abs(given) + 1e-12
    )


def agrees_but_for_the_last_digit(numbers: pd.DataFrame, values: Floats) -> Flags:
    return agrees(numbers, values, 2) & (numbers["margin"] < 0.5).to_numpy()


@dataclass
class Trial:
    """Numbers, and one selection of the run scores behind them. Both have a `target`, counted from 0."""

    numbers: pd.DataFrame
    terms: pd.DataFrame
    booklets: dict[str, Booklet]
    # Whether a number may be an average of the scores that the release stored with its runs.
    from_stored: bool = False

    def average(self, values: pd.Series | Floats) -> Floats:
        """For each number, the mean of those of its terms' values that exist."""
        wanted, given = self._wanted, np.asarray(values, float)
        known = np.isfinite(given)
        owners, size = self._columns["target"][known], wanted.max() + 1
        return ratio(np.bincount(owners, given[known], size), np.bincount(owners, minlength=size))[wanted]

    def under(self, scale: Scale, tally: Tally | None = None) -> Floats:
        arrays = Tally(*(column.to_numpy(float) for column in tally or rules.as_released(self.terms)))
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.average(scale(arrays, self._columns))

    def fits(self, scale: Scale, tally: Tally | None = None) -> Flags:
        return agrees(self.numbers, self.under(scale, tally))

    def fits_as_released(self, scale: Scale) -> Flags:
        return self.fits(scale) | self._averages_stored

    def accepted(self, scale: Scale) -> Flags:
        fits = self.fits_as_released(scale) | self.fits(scale, self._of_complete_runs)
        fits &= ~self.holds_codes
        for tally in [] if fits.all() else self._from_valid_answers:
            fits |= self.fits(scale, tally)
        return fits

    def expected(self, scale: Scale) -> Floats:
        """From the answers, unless the column is better explained as averages of the stored scores."""
        if self._averages_stored.sum() > self.fits(scale).sum():
            return self.average(self.terms["stored"])
        return self.under(scale)

    def explanations(self, scale: Scale) -> dict[str, Flags]:
        """Which numbers each slip reproduces."""
        found = {rules.CODES_SUMMED: self.fits_as_released(scale) & self.holds_codes}
        found[rules.MIDPOINT_FILLED] = self.fits(scale, self._filled_with_midpoint)
        return found | {name: self.fits(scale, tally) for name, tally in self.slips.items()}

    def scales(self) -> dict[str, Scale]:
        gaps = pd.Series(self.numbers["value"] - self.under(rules.SCALES[rules.SUM])).round().value_counts()
        if len(gaps) and gaps.index[0] and gaps.iloc[0] >= _FEWEST_FOR_A_CONSTANT:
            return rules.SCALES | rules.shifted_sum(gaps.index[0])
        return rules.SCALES

    @cached_property
    def holds_codes(self) -> Flags:
        return self.average(rules.holds_codes(self.terms, self.booklets)) > 0

    @cached_property
    def slips(self) -> dict[str, Tally]:
        return rules.slips(self.terms, self.booklets)

    @cached_property
    def _wanted(self) -> np.ndarray:
        return np.asarray(self.numbers["target"])

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {name: self.terms[name].to_numpy() for name in ("target", "run_id", "low", "high")}

    @cached_property
    def _of_complete_runs(self) -> Tally:
        return rules.of_complete_runs(self.terms)

    @cached_property
    def _from_valid_answers(self) -> list[Tally]:
        return rules.from_valid_answers(self.terms)

    @cached_property
    def _filled_with_midpoint(self) -> Tally:
        return rules.filled_with_midpoint(self.terms)

    @cached_property
    def _averages_stored(self) -> Flags:
        if not self.from_stored:
            return np.zeros(len(self.numbers), dtype=bool)
        return agrees(self.numbers, self.average(self.terms["stored"]))


def judge(trials: list[Trial]) -> pd.DataFrame:
    """For each number: whether it `agrees`, what is `expected` on which `scale`, and any `rule` behind it.

    `least` and `most` are the ends of that scale, `rule_fits` counts all that the rule reproduces, and
    `trial` is the position of the selection that suits the column best.
    """
    position, name, scale = _convention(trials)
    trial = trials[position]
    fits = trial.accepted(scale)
    least, most = (trial.under(scale, tally) for tally in rules.extremes(trial.terms))
    verdicts = pd.DataFrame(
        {"agrees": fits, "expected": trial.expected(scale), "least": least, "most": most, "rule_fits": 0},
        index=trial.numbers.index,
    ).assign(scale=name, rule=None, trial=position)
    if not fits.all():
        _explain(verdicts, trial, name, scale)
        # Another selection excuses a number, unless a slip that runs through the column gives it anyway.
        elsewhere = np.any([each.accepted(scale) for each in trials], axis=0)
        verdicts["agrees"] |= elsewhere & ~(
            verdicts["rule"].isin(trial.slips) & (verdicts["rule_fits"] > fits.sum())
        )
    return verdicts


def _convention(trials: list[Trial]) -> tuple[int, str, Scale]:
    """The selection and scale that reproduce most, with one slip's help if need be. Earlier wins a tie."""
    choices = [(n, name, scale) for n, trial in enumerate(trials) for name, scale in trial.scales().items()]
    plain = []
    for position, name, scale in choices:
        # Stored scores fit whatever scale is tried, so they have no say in it.
        plain.append(trials[position].fits(scale))
        if plain[-1].mean() > 0.9:
            return position, name, scale
    counts = []
    for (position, _, scale), fits in zip(choices, plain, strict=True):
        accepted = fits | trials[position].accepted(scale)
        helped = max((accepted | slip).sum() for slip in trials[position].explanations(scale).values())
        counts.append((helped, accepted.sum(), fits.sum()))
    return choices[counts.index(max(counts))]


def _explain(verdicts: pd.DataFrame, trial: Trial, name: str, scale: Scale) -> None:
    """A rule is credited only if it gives at least half of what is still unexplained."""
    found = trial.explanations(scale)
    found |= {f"as {other}": trial.fits(rules.SCALES[other]) for other in rules.SCALES if other != name}
    found[LAST_DIGIT] = agrees_but_for_the_last_digit(trial.numbers, trial.under(scale))
    unexplained = ~verdicts["agrees"].to_numpy()
    for rule in sorted(
        found,
        key=lambda rule: (
            rule != rules.CODES_SUMMED,
            rule != rules.MIDPOINT_FILLED,
            -(found[rule] & unexplained).sum(),
        ),
    ):
        explained = found[rule] & unexplained
        # Another key lands near the right value, so it fits a lone wrong number now and then.
        needed = max(unexplained.sum() / 2, 2 if rule in trial.slips else 1)
        if rule in _SELF_EVIDENT or explained.sum() >= needed:
            verdicts.loc[explained, ["rule", "rule_fits"]] = rule, found[rule].sum()
            unexplained &= ~explained
