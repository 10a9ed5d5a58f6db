"""Whether two fields of a sample record the same answers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.core.discovery.flatten import Field
from audit.core.loaders.cells import Place
from audit.core.loaders.values import number


def agree(one: Field, other: Field) -> bool | None:
    """Whether two numeric fields are equal, but for a shift or for items that one of them has reversed.

    None if they have no cell in common.
    """
    place = other.cells.place
    cells = one.cells
    # `RQ9`, which only reversed items have, goes with `Q9`.
    own, theirs = (each.cells.place.captures.keys() - {"trait"} for each in (one, other))
    if len(own - theirs) == len(theirs - own) == 1:
        names = dict(zip(own - theirs, theirs - own, strict=True))
        captures = {names.get(name, name): column for name, column in cells.place.captures.items()}
        cells = replace(cells, place=Place(cells.place.positions, captures, cells.place.line))
    first, second = (each.at(place).each(number, float, np.nan) for each in (cells, other.cells))
    both = np.isfinite(first + second)
    if not both.any():
        return None
    shift, total = (pd.Series(values[both]) for values in (first - second, first + second))
    is_shifted = shift == shift.mode()[0]
    return bool(
        is_shifted.mean() > 0.9 or (is_shifted | (total == total[~is_shifted].mode()[0])).mean() > 0.93
    )
