"""A simulation of the rule that cells with a low ICC are run again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from reanalysis.pipelines.contexts.effects import Effects
from reanalysis.pipelines.descriptives.profiles import has_profile
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.parts import Part, first_reason, span
from reanalysis.stats.contrasts import Floats
from reanalysis.stats.reruns import MOST_RERUNS, rerun_until_reliable

_TRUE_ICCS = (0.3, 0.5, 0.7, 0.9)
_OWN = "like those of "


def rerunning_part(corrected: Sequence[Effects], threshold: float, stated: bool, options: Options) -> Part:
    """`stated` says whether the release's design has such a rule, or the threshold is only the usual one."""
    repeated = [each for each in corrected if has_profile(each.cells.mean) and each.unit.usual_runs > 1]
    if not repeated:
        return Part()
    rng, size = np.random.default_rng(options.seed), options.resamples
    rows = []
    for runs, traits in sorted({(each.unit.usual_runs, len(each.unit.traits)) for each in repeated}):
        for true in _TRUE_ICCS:
            profiles = np.tile(_profile(traits, true), (size, 1))
            found = _inflation(profiles, np.ones_like(profiles), runs, threshold, rng)
            rows.append({"cells": f"true ICC(3,1) {true}, {runs} runs"} | found)
    for each in repeated:
        usable = np.flatnonzero((each.cells.n > 1).all(axis=1))
        if len(usable):
            drawn = rng.choice(usable, size)
            found = _inflation(
                each.cells.mean[drawn],
                np.sqrt(each.cells.variance[drawn]),
                each.unit.usual_runs,
                threshold,
                rng,
            )
            rows.append({"cells": _OWN + each.unit.name} | found)
    table = pd.DataFrame(rows)
    table["reason"] = first_reason((table["icc3_first"].isna(), "the cells' profiles are flat"))
    explanation = (
        ("" if stated else "The manifest states no rule for reruns, so this only shows what one would do. ")
        + f"Each row simulates {size:,} cells, and reruns any with ICC(3,k) below {threshold:g} up to "
        f"{MOST_RERUNS} times. Only the noise is drawn again, so the whole gain is selection. Cells like a "
        "system's own take their means and SDs from its runs; if those were already selected, the "
        "gain is understated."
    )
    figure = Figure("bars", "icc3_gain", "cells", "Gain in mean ICC(3,1) from rerunning")
    exhibit = Table("rerun_inflation", "Simulated ICCs before and after reruns", table, figure=figure)
    section = Section("What rerunning low cells would do", [explanation], [exhibit])
    return Part(_headlines(table) if stated else [], sections=[section])


def _headlines(table: pd.DataFrame) -> list[str]:
    is_own = table["cells"].str.startswith(_OWN)
    own, any_cells = table.loc[is_own, "icc3_gain"].dropna(), table.loc[~is_own, "icc3_gain"]
    if own.empty:
        return []
    return [
        f"In simulation, the rule of rerunning low cells adds {span(own, '.2f')} to the mean ICC(3,1) of "
        f"cells like these, and up to {any_cells.max():.2f} to that of noisier ones."
    ]


def _profile(traits: int, true_icc: float) -> Floats:
    """Evenly spaced scores whose variance is this share of the total, when noise has an SD of 1."""
    steps = np.arange(traits, dtype=float)
    return steps / steps.std(ddof=1) * np.sqrt(true_icc / (1 - true_icc))


def _inflation(
    profiles: Floats, noise: Floats, runs: int, threshold: float, rng: np.random.Generator
) -> dict[str, float]:
    first, last = rerun_until_reliable(profiles, noise, runs, threshold, rng)
    return {
        "share_rerun": (first["icc3k"] < threshold).mean(),
        "icc3_first": first["icc3"].mean(),
        "icc3_kept": last["icc3"].mean(),
        "icc3_gain": (last["icc3"] - first["icc3"]).mean(),
        # ICC(3,k) has no lower bound, so a few cells would rule its mean.
        "median_icc3k_first": first["icc3k"].median(),
        "median_icc3k_kept": last["icc3k"].median(),
    }
