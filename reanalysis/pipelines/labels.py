"""The columns that label a frame of results: naming its rows, and setting values beside them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

GAVE_WAY = "_label"


def names(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """One name for each row, from the labels that it has."""
    rows = frame[list(columns)].to_numpy(dtype=object, na_value=None)
    joined = [" / ".join(str(label) for label in row if label is not None) for row in rows]
    return pd.Series(joined, index=frame.index, dtype="str")


def varying(frame: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """The columns that tell rows apart."""
    return [column for column in columns if frame[column].nunique(dropna=False) > 1]


def headed(frame: pd.DataFrame, column: str, values: object) -> pd.DataFrame:
    """With a new first column."""
    frame = _making_room(frame, [column])
    frame.insert(0, column, values)
    return frame


def _making_room(labels: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """A release names its own factors. One that shares its name with a column of results gives way."""
    clashes = {name: name + GAVE_WAY for name in columns if name in labels}
    return labels.rename(columns=clashes) if clashes else labels.copy(deep=False)


def without_empty_labels(frame: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    return frame.drop(columns=[name for name in labels if name in frame and frame[name].isna().all()])


def beside(labels: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Join row for row."""
    sides = _making_room(labels, values.columns), values
    return pd.concat([side.reset_index(drop=True) for side in sides], axis=1)


def each_trait(labels: pd.DataFrame, traits: Sequence[str], **columns: object) -> pd.DataFrame:
    """A tidy frame from arrays of shape (rows of `labels`, traits), or ones that broadcast to it."""
    shape = (len(labels), len(traits))
    values = {
        name: np.broadcast_to(np.asarray(value), shape).ravel()
        for name, value in ({"trait": traits} | columns).items()
    }
    return beside(labels.iloc[np.repeat(np.arange(shape[0]), shape[1])], pd.DataFrame(values))
