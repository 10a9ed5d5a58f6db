"""Each arm against its partner: in level, in variability, in copying, and in the effect of conditions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument
from reanalysis.ablation.protocols.questionnaire.arms import Arm
from reanalysis.ablation.protocols.questionnaire.effects import (
    Effects,
    context_effects,
    difference_interval,
    difference_p,
)
from reanalysis.ablation.protocols.questionnaire.grid import LEAST_SUM_VARIANCE, trait_means
from reanalysis.ablation.protocols.questionnaire.levels import cluster_of, level_contrast, measures
from reanalysis.ablation.protocols.questionnaire.variability import (
    SOURCES,
    log_sd_ratio,
    run_variance,
    variance_shares,
)
from reanalysis.stats.contrasts import Floats
from reanalysis.stats.multiplicity import benjamini_hochberg

OVERALL = "overall"
Pair = tuple[str, str]


def partners(arms: Mapping[str, Arm]) -> list[Pair]:
    return [(name, arm.against) for name, arm in arms.items() if arm.against and arm.against in arms]


def order_pairs(arms: Mapping[str, Arm]) -> list[Pair]:
    """Arms that differ in item order alone, and are not partners already."""
    return [
        (name, other)
        for name, arm in arms.items()
        for other in arms
        if arm.shuffle and arm.against != other and arm.switches | {"shuffle": False} == arms[other].switches
    ]


def question_count(has_conditions: bool) -> int:
    """The families of tests that share the 5%: levels, variability with copying, and conditions if any."""
    return 2 + has_conditions


@dataclass(frozen=True)
class Comparisons:
    """`grids` holds each arm's `answer_grid`, and `copies` the `copy_rates`. There is at least one arm."""

    grids: Mapping[str, Floats]
    arms: Mapping[str, Arm]
    instrument: Instrument
    copies: pd.DataFrame

    @property
    def has_conditions(self) -> bool:
        return next(iter(self.grids.values())).shape[2] > 1

    @cached_property
    def levels(self) -> pd.DataFrame:
        """A row for each pair and each of `measures`.

        `is_trait` and `is_order` tell the kinds of row apart.
        """
        weights, traits, orders = (
            measures(self.instrument),
            len(self.instrument.traits),
            order_pairs(self.arms),
        )
        parts = []
        for name, against in partners(self.arms) + orders:
            clusters = cluster_of(self.arms[name]), cluster_of(self.arms[against])
            contrast = level_contrast(self.grids[name], self.grids[against], clusters, weights.to_numpy())
            labels = {"arm": name, "against": against, "trait": weights.index}
            kinds = {"is_trait": np.arange(len(weights)) < traits, "is_order": (name, against) in orders}
            parts.append(pd.DataFrame(labels | kinds).join(contrast.frame()))
        frame = pd.concat(parts, ignore_index=True).rename(columns={"estimate": "difference"})
        return frame.assign(q=self._q(frame["p"]))

    @cached_property
    def variability(self) -> pd.DataFrame:
        frame = self._spreads
        return frame.assign(q=self._shared_q[: len(frame)])

    @cached_property
    def copying(self) -> pd.DataFrame:
        return self.copies.assign(q=self._shared_q[len(self._spreads) :])

    @cached_property
    def variance(self) -> pd.DataFrame:
        """Planted arms are left out: nobody asks in that way."""
        scores = [self._scores[name] for name, arm in self.arms.items() if arm.record != "planted"]
        if len(scores) < 2:
            return pd.DataFrame()
        parts = [
            pd.DataFrame({"trait": trait, "source": SOURCES}).join(
                variance_shares(np.stack(scores)[..., at]).frame()
            )
            for at, trait in enumerate(self.instrument.traits)
        ]
        frame = pd.concat(parts, ignore_index=True).rename(columns={"estimate": "share"})
        frame[["share", "low", "high"]] = frame[["share", "low", "high"]].clip(0, 1)
        personas, _, sheets, _ = scores[0].shape
        absent = ["persona"] * (personas == 1) + ["condition"] * (sheets == 1)
        return frame[~frame["source"].isin(absent)].drop(columns=["se", "df", "p"])

    @cached_property
    def effect_values(self) -> dict[str, Floats]:
        return {name: context_effects(grid, self.instrument) for name, grid in self.grids.items()}

    @cached_property
    def effect_differences(self) -> pd.DataFrame:
        """The `overall` row of each pair, then a row for each pair and trait."""
        overall, by_trait = [], []
        for name, against in partners(self.arms):
            one, other = self.effect_values[name], self.effect_values[against]
            # Both keep only the sheets that both have.
            first, second = Effects(one + 0 * other), Effects(other + 0 * one)
            sizes, labels = (first.size(), second.size()), {"arm": name, "against": against}
            low, high = difference_interval(*sizes)
            numbers = {"estimate": sizes[0].estimate - sizes[1].estimate, "low": low, "high": high}
            numbers = {column: float(value) for column, value in numbers.items()}  # type: ignore[misc]
            overall.append(
                labels | {"trait": OVERALL, **numbers, "p": difference_p(*sizes), "reason": first.reason}
            )
            rows = Effects(one - other).by_trait().frame().drop(columns=["se", "df"])
            by_trait.append(pd.DataFrame(labels | {"trait": list(self.instrument.traits)}).join(rows))
        families = [pd.DataFrame(overall).astype({"reason": "str"}), pd.concat(by_trait)]
        frame = pd.concat([each.assign(q=self._q(each["p"])) for each in families], ignore_index=True)
        return frame.assign(reason=frame.pop("reason"))[[*frame.columns, "reason"]]

    @cached_property
    def _scores(self) -> dict[str, Floats]:
        return {name: trait_means(grid, self.instrument) for name, grid in self.grids.items()}

    @cached_property
    def _spreads(self) -> pd.DataFrame:
        least = float(
            np.mean([LEAST_SUM_VARIANCE / len(items) ** 2 for items in self.instrument.traits.values()])
        )
        unpaired = [(name, None) for name in self.arms if name not in dict(partners(self.arms))]
        rows = []
        for name, against in [*unpaired, *partners(self.arms), *order_pairs(self.arms)]:
            answer_sd, score_sd = (np.sqrt(run_variance(each[name])) for each in (self.grids, self._scores))
            row = {"arm": name, "against": against, "answer_sd": answer_sd, "score_sd": score_sd}
            if against:
                [found] = log_sd_ratio(self._scores[name], self._scores[against], least).frame().itertuples()
                ratio, low, high = np.exp([found.estimate, found.low, found.high])
                row |= {"ratio": ratio, "low": low, "high": high, "p": found.p, "reason": found.reason}
            rows.append(row if against else row | {"reason": "it is compared with no other arm"})
        columns = ["arm", "against", "answer_sd", "score_sd", "ratio", "low", "high", "p", "reason"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def _shared_q(self) -> Floats:
        return self._q([*self._spreads["p"], *self.copies["p"]])

    def _q(self, p: "pd.Series | list[float]") -> Floats:
        return np.minimum(1, question_count(self.has_conditions) * benjamini_hochberg(p))
