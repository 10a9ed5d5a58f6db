"""What a design can detect, and the runs that it needs: by a pilot's noise, or else by assumption."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from audit.core.instruments.instrument import Instrument
from audit.core.wording import counted
from reanalysis.ablation.protocols.questionnaire.arms import Arm
from reanalysis.ablation.protocols.questionnaire.comparisons import (
    Comparisons,
    order_pairs,
    partners,
    question_count,
)
from reanalysis.ablation.protocols.questionnaire.effects import Effects, OverallEffect, difference_interval
from reanalysis.stats.multiplicity import ALPHA

MOST_RUNS = 1000
# These three are shares of the scale's range. The comments give them for a scale of 1 to 5.
ANSWER_SD = 0.2  # 0.8 points
WANTED_SHIFT = 1 / 16  # 0.25 points
CONTEXT_EFFECT = 1 / 24  # 2 points of a 12-item sum
# Advice aims above 80%, since a pilot's noise is itself an estimate.
ADVISED_POWER = 0.85
_STUDIES = 400
# More runs than this barely change a simulated standard error.
_MOST_SIMULATED_DF = 30


@dataclass(frozen=True)
class Planner:
    arms: Mapping[str, Arm]
    instrument: Instrument
    personas: int
    runs: int
    conditions: int
    pilot: Comparisons | None = None

    def sentences(self) -> list[str]:
        if self._df(self.runs) < 1:
            return ["One run gives no interval, so no effect can be shown. --runs 3 is enough for a pilot."]
        basis = (
            "With the noise seen in this folder"
            if self._measured
            else f"Assuming, until there is a pilot, an SD of {ANSWER_SD * self._range:.2g} for an answer"
        )
        findings = [self._level_sentence(), self._copying_sentence(), self._context_sentence()]
        said = [finding for finding in findings if finding]
        return [f"Power, at {counted(self.runs, 'run')}. {basis}:", *said] if said else []

    def detectable_shift(self, runs: int, power: float = 0.8) -> float:
        """In points of one trait's item mean, if it is the only shift."""
        from scipy.special import stdtrit

        if self.pilot and self._measured:
            rows = self.pilot.levels[self.pilot.levels["is_trait"]]
            se, df_per_run = rows["se"].median(), rows["df"].median() / self._df(self._pilot_runs)
            se *= np.sqrt(self._pilot_runs / runs)
        else:
            answers = self._items * (self.conditions + 1) * self.personas * runs
            # One arm's error is taken from whole runs, with a floor that raises it by about a twentieth.
            se, df_per_run = 1.05 * ANSWER_SD * self._range * np.sqrt(2 / answers), 2.5
        tests = len(partners(self.arms) + order_pairs(self.arms)) * (len(self.instrument.traits) + 2)
        df = df_per_run * self._df(runs)
        return float((stdtrit(df, 1 - self._alpha(tests) / 2) + stdtrit(df, power)) * se)

    def halving_power(self) -> Callable[[int, float], float]:
        """Runs, and a factor on the noise -> the chance of showing that the conditions' effect is halved."""
        traits, random = len(self.instrument.traits), np.random.default_rng(0)
        shape = (2, _STUDIES, _MOST_SIMULATED_DF + 1, self.conditions + 1, traits)
        sheets = random.standard_normal(shape, dtype=np.float32)
        noise = (sheets[..., 1:, :] - sheets[..., :1, :]).reshape(*shape[:3], -1)
        effect, sds = self._effect_and_noise()

        def power(runs: int, factor: float = 1.0) -> float:
            df = self._df(runs)
            rows, sizes = min(df, _MOST_SIMULATED_DF), []
            for true, sd, draws in zip((effect, effect / 2), sds, noise, strict=True):
                scaled = draws[:, : rows + 1] * np.float32(factor * sd / np.sqrt(runs * self.personas))
                sizes.append(OverallEffect.of(true + scaled[:, 0], scaled[:, 1:] / np.sqrt(rows), df))
            return float(
                (difference_interval(sizes[0], sizes[1], self._alpha(len(partners(self.arms))))[0] > 0).mean()
            )

        return power

    def runs_for_halving(self, power: Callable[[int, float], float]) -> int | None:
        from scipy.special import chdtri

        # A small pilot may show little noise by chance, so its noise is taken at its upper 80% bound.
        df = self._df(self._pilot_runs) * len(self.instrument.traits) * 2
        factor = float(np.sqrt(df / chdtri(df, 0.8))) if self._measured else 1.0
        return _fewest_runs(lambda runs: power(runs, factor) >= ADVISED_POWER)

    def _level_sentence(self) -> str | None:
        if not partners(self.arms):
            return None
        wanted = WANTED_SHIFT * self._range
        needed = _fewest_runs(lambda runs: self.detectable_shift(runs, ADVISED_POWER) <= wanted)
        shift, advice = self.detectable_shift(self.runs), _advice(needed, f"a shift of {wanted:.2g}")
        if shift > self._range:
            return f"No shift in one trait's level is detectable with 80% power. {advice}"
        return (
            f"The smallest detectable shift in one trait's level, with 80% power, is about {shift:.2f} "
            f"points of the item mean. {advice}"
        )

    def _copying_sentence(self) -> str | None:
        from scipy.special import ndtri

        if not any(arm.record == "planted" and arm.answers is True for arm in self.arms.values()):
            return None
        chance, planted = 1 / (self._range + 1), self.instrument.n_items * self.personas * self.runs
        tests = len(partners(self.arms) + order_pairs(self.arms)) + 1
        gap = ndtri(1 - self._alpha(tests)) * np.sqrt(chance * (1 - chance)) + ndtri(0.8) / 2
        share = gap / np.sqrt(planted) / (1 - chance)
        if share > 1:
            return "There are too few planted answers to detect copying."
        return (
            f"A planted baseline detects copying of {share:.0%} of the answers, or more, with at least 80% "
            "power."
        )

    def _context_sentence(self) -> str | None:
        if not (self.conditions and partners(self.arms)):
            return None
        power = self.halving_power()
        return (
            f"If every condition moves each trait's sum by {self._effect_and_noise()[0]:.2g} points, and an "
            "arm halves that, as copying half of the answers would, the power to show it is "
            f"{power(self.runs, 1):.0%}. " + _advice(self.runs_for_halving(power), "that")
        )

    def _effect_and_noise(self) -> tuple[float, tuple[float, float]]:
        """The effect with no anchors, and the SD of a sum without them and with them."""
        effect, sd = (
            CONTEXT_EFFECT * self._range * self._items,
            ANSWER_SD * self._range * np.sqrt(self._items),
        )
        if not (self.pilot and self._measured):
            # Where both sheets copy an answer, which is one time in four, it adds no noise.
            return effect, (sd, sd * np.sqrt(0.75))
        pairs = [
            pair for pair in partners(self.pilot.arms) if len({self.arms[n].shows_baseline for n in pair}) > 1
        ]
        pair = sorted((pairs or partners(self.pilot.arms))[0], key=lambda name: self.arms[name].shows_record)
        free, anchored = (Effects(self.pilot.effect_values[name]) for name in pair)
        sds = np.nan_to_num([free.sheet_sd(), anchored.sheet_sd()], nan=sd)
        return float(np.fmax(effect, free.size().interval()[0])), (sds[0], sds[1])

    def _df(self, runs: int) -> int:
        return self.personas * (runs - 1) if runs > 1 else self.personas - 1

    def _alpha(self, tests: int) -> float:
        return ALPHA / question_count(self.conditions > 0) / tests

    @property
    def _measured(self) -> bool:
        return bool(self.pilot and partners(self.pilot.arms) and self.pilot.levels["se"].notna().any())

    @property
    def _pilot_runs(self) -> int:
        if not self.pilot:
            return self.runs
        answered = [np.isfinite(grid).any(axis=(0, 2, 3)).sum() for grid in self.pilot.grids.values()]
        return int(np.ceil(np.median(answered)))

    @property
    def _range(self) -> int:
        return self.instrument.high - self.instrument.low

    @property
    def _items(self) -> float:
        return float(np.mean([len(items) for items in self.instrument.traits.values()]))


def _fewest_runs(suffice: Callable[[int], bool]) -> int | None:
    runs = 2 + bisect_left(range(2, MOST_RUNS + 1), True, key=suffice)
    return runs if runs <= MOST_RUNS else None


def _advice(runs: int | None, target: str) -> str:
    return (
        f"To detect {target}, use --runs {runs}."
        if runs
        else f"To detect {target}, {MOST_RUNS:,} runs are too few."
    )
