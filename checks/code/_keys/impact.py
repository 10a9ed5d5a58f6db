"""How far another key, or other arithmetic, moves a release's scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from audit.core.instruments.instrument import Instrument, trait_title
from audit.core.instruments.library import editions
from audit.core.instruments.scoring import as_stored
from audit.core.release import Release
from audit.core.wording import counted, listed

# Stored scores are often rounded to two decimals.
_ROUNDING = 0.0051
# The share of the telling scores that one way of scoring must give, to be the one that was used.
_MOST = 0.8
# A message names the traits that move most.
_MOST_TRAITS = 3


@dataclass
class Impact:
    # A sentence for the message.
    size: str
    # The largest change in any score, in points of the item mean.
    largest: float
    # The runs were read as this instrument, and not by a mere guess.
    is_in_use: bool = False
    # Whether the stored scores follow the faulty scoring or the right one. None where they do not show.
    took_effect: bool | None = None

    @property
    def evidence(self) -> str:
        return {
            True: "The scores stored with the runs were made this way.",
            False: "The scores stored with the runs are right, so they were not made by this code.",
            None: "No stored score shows whether this code made the published figures.",
        }[self.took_effect]


def as_read(release: Release, standard: Instrument) -> Instrument | None:
    """The instrument of the release's runs that is this one, on the scale on which it was answered."""
    names = {standard.name, *(each.name for each in editions(standard))}
    for each in release.tables.instruments.values():
        is_same = each.name in names or (each.traits and each.source == standard.source)
        if each.n_items == standard.n_items and (is_same or _is_nearly(each, standard)):
            return each
    return None


def _is_nearly(read: Instrument, standard: Instrument) -> bool:
    """The runs may have been read with the release's own key, faults and all."""
    shared = sum(max(len({*a} & {*b}) for b in standard.traits.values()) for a in read.traits.values())
    return min(shared, read.n_items - len({*read.reversed} ^ {*standard.reversed})) >= _MOST * read.n_items


def impact(
    release: Release,
    standard: Instrument,
    own: Instrument,
    total: float | None = None,
    slips: dict[int, float] | None = None,
) -> Impact:
    """Of scoring with `own` in place of `standard`.

    Its reversed answers are taken from `total`, but for the options to which `slips` gives another value.
    """
    read = as_read(release, standard)
    low, high = (read or standard).low, (read or standard).high
    total = low + high if total is None else total
    runs = release.tables.runs
    runs = runs[runs["instrument"] == (read.name if read else "")]
    grid = as_stored(release.tables.answers, runs["run_id"].to_numpy(), standard.n_items)
    grid[(grid < low) | (grid > high)] = np.nan
    right, wrong = _means(grid, standard, low + high), _means(grid, own, total, slips)
    moves = {
        t: gap[~np.isnan(gap)]
        for t in right
        if (gap := np.abs(wrong[t] - right[t])).size and np.nansum(gap) > 1e-9
    }
    if not moves:
        return _possible_impact(standard, own, low, high, total, slips)
    groups = {group.name: group.trust for group in release.manifest.groups}
    ranked = sorted(moves.items(), key=lambda move: -move[1].mean())
    sizes = [f"{trait_title(t)} by {gap.mean():.2f} (at most {gap.max():.2f})" for t, gap in ranked]
    return Impact(
        f"In the {counted(max(map(len, moves.values())), 'run')} read, on the scale of {low} to {high}, "
        f"this moves {listed(sizes, _MOST_TRAITS)} on average.",
        max(float(gap.max()) for gap in moves.values()),
        is_in_use=any(groups.get(name) != "guessed" for name in runs["group"].unique()),
        took_effect=_took_effect(release, runs["run_id"].to_numpy(), standard, own, right, wrong),
    )


def _means(
    grid: NDArray[np.float64], key: Instrument, total: float, slips: dict[int, float] | None = None
) -> dict[str, NDArray[np.float64]]:
    """Of the runs that answered every item of the trait."""
    turned = total - grid
    for option, result in (slips or {}).items():
        turned[grid == option] = result
    keyed = np.where(np.isin(np.arange(1, key.n_items + 1), key.reversed), turned, grid)
    return {trait: keyed[:, np.array(items) - 1].mean(axis=1) for trait, items in key.traits.items()}


def _possible_impact(
    standard: Instrument, own: Instrument, low: int, high: int, total: float, slips: dict[int, float] | None
) -> Impact:
    """A score is linear in the answers, so its largest change is at an end of the scale for each item."""
    middle = np.full((1, standard.n_items), (low + high) / 2)
    grid = np.vstack([middle, middle + np.eye(standard.n_items) * (high - low) / 2])
    if slips:  # Then the largest change is where every answer is the option that goes most wrong.
        grid = np.full_like(middle, max(slips, key=lambda option: abs(option + slips[option] - total)))
    right, wrong = _means(grid, standard, low + high), _means(grid, own, total, slips)
    gaps = {trait: wrong[trait] - right[trait] for trait in right}
    most = {trait: float(abs(gap[0]) + np.abs(gap[1:] - gap[0]).sum()) for trait, gap in gaps.items()}
    ranked = sorted(most.items(), key=lambda move: -move[1])
    sizes = [f"{trait_title(trait)} by up to {size:.2f}" for trait, size in ranked if size > 1e-9]
    return Impact(
        f"On the scale of {low} to {high}, this can move {listed(sizes, _MOST_TRAITS)}." if sizes else "",
        max(most.values(), default=0),
    )


def _took_effect(
    release: Release,
    run_ids: NDArray[np.integer],
    standard: Instrument,
    own: Instrument,
    right: dict[str, NDArray[np.float64]],
    wrong: dict[str, NDArray[np.float64]],
) -> bool | None:
    scores = release.tables.scores.dropna(subset="stored")
    follows_right = follows_wrong = telling = 0
    for trait in right:
        stored = scores[scores["trait"] == trait].set_index("run_id")["stored"].reindex(run_ids).to_numpy()
        tells = ~np.isnan(stored) & (np.abs(right[trait] - wrong[trait]) > 2 * _ROUNDING)
        telling += int(tells.sum())
        follows_right += int((tells & _gives(stored, right[trait], len(standard.traits[trait]))).sum())
        follows_wrong += int((tells & _gives(stored, wrong[trait], len(own.traits[trait]))).sum())
    if max(follows_right, follows_wrong) <= _MOST * telling:
        return None
    return follows_wrong > follows_right


def _gives(stored: NDArray[np.float64], means: NDArray[np.float64], n_items: int) -> NDArray[np.bool_]:
    """As a mean or as a sum."""
    return (np.abs(stored - means) < _ROUNDING) | (np.abs(stored - means * n_items) < _ROUNDING)
