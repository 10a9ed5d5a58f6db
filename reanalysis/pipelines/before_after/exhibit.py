"""A table that is declared once, and computed for every study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from audit.core.errors import Undefined
from audit.core.report_data.exhibits import Figure, Table
from reanalysis.pipelines.before_after.results import Results
from reanalysis.pipelines.labels import names


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    compute: Callable[[Results], pd.DataFrame]
    note: str = ""
    figure: Figure | None = None
    shown: bool = True

    def table(self, studies: list[Results]) -> Table:
        """The studies' rows one under another, each with its labels. Undefined only if it is so for all."""
        frames, left_out = [], {}
        for results in studies:
            try:
                frame = self.compute(results).reset_index(drop=True)
            except Undefined as why:
                left_out[" / ".join(results.study.labels.values())] = why
                continue
            labels = pd.DataFrame(results.study.labels, frame.index)
            frames.append(labels.merge(frame, left_index=True, right_index=True, suffixes=("_of_study", "")))
        if not frames:
            raise next(iter(left_out.values()))
        frame, figure = pd.concat(frames, ignore_index=True), self.figure
        if figure and len(studies) > 1:
            # A figure must not draw two arms of one model as one thing.
            frame["entry"] = names(frame, ["model", *studies[0].study.labels])
            fields: dict[str, Any] = {
                role: "entry" for role, column in vars(figure).items() if column == "model"
            }
            figure = replace(figure, **fields)
        note = self.note + "".join(f" Not computed for {name}: {why}." for name, why in left_out.items())
        return Table(self.name, self.title, frame, note.strip(), figure, self.shown)


@dataclass(frozen=True)
class Chapter:
    title: str
    paragraphs: list[str]
    exhibits: list[Exhibit]
