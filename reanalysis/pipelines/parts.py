"""The pieces of which an analysis is put together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Section
from reanalysis.pipelines.labels import headed


@dataclass
class Part:
    headlines: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    measurement: list[str] = field(default_factory=list)


def assemble(title: str, pipeline: str, parts: Iterable[Part]) -> Analysis:
    return extended(Analysis(title, pipeline), parts)


def extended(analysis: Analysis, parts: Iterable[Part]) -> Analysis:
    for part in parts:
        analysis.headlines += part.headlines
        analysis.caveats += part.caveats
        analysis.sections += part.sections
        analysis.measurement += part.measurement
    return analysis


def first_reason(*reasons: tuple[pd.Series, str | pd.Series]) -> pd.Series:
    """A `reason` column: for each row, the first reason whose condition it meets."""
    return pd.Series(index=reasons[0][0].index, dtype="str").case_when(list(reasons))


def stacked(frames: Mapping[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """The frames one under another, with each one's key in a first column."""
    joined = pd.concat(frames)
    return headed(joined.reset_index(drop=True), column, joined.index.get_level_values(0))


def span(values: pd.Series, form: str) -> str:
    """`0.12 to 0.30`, or one number if they print alike."""
    if values.isna().all():
        return "undefined"
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
