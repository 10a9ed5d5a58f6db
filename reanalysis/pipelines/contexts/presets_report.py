"""The report on preset personas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from audit.core.errors import Undefined
from audit.core.report_data.exhibits import Figure, Section, Table
from reanalysis.pipelines.comparisons.measures import of_answers
from reanalysis.pipelines.comparisons.personas import ORDER_INFERRED, persona_levels
from reanalysis.pipelines.contexts.presets import (
    Presets,
    level_means,
    presets,
    regression_to_the_mean,
    room,
    separation,
)
from reanalysis.pipelines.corrections import AS_PUBLISHED, CORRECTED
from reanalysis.pipelines.parts import Part, span, stacked
from reanalysis.pipelines.scored import Scored

NO_PRESETS = "no run has a preset persona"


@dataclass(frozen=True)
class PresetResults:
    as_published: list[Presets]
    corrected: list[Presets]
    # Why there are none, if there are none.
    reason: str = NO_PRESETS

    @property
    def order_inferred(self) -> bool:
        return any(system.levels.order_inferred for system in self.corrected)

    def table(self, of: Callable[[Presets], pd.DataFrame]) -> pd.DataFrame:
        """Corrected, for every system."""
        if not self.corrected:
            raise Undefined(self.reason)
        return pd.concat(map(of, self.corrected), ignore_index=True)


def preset_results(studies: Sequence[Scored], attributes: list[str]) -> PresetResults:
    published: list[Presets] = []
    corrected: list[Presets] = []
    reason = NO_PRESETS
    for study in studies:
        if study.traits and study.runs["respondent"].notna().any():
            try:
                levels = persona_levels(of_answers(study), attributes)
            except Undefined as why:
                reason = str(why)
                continue
            published += presets(study, study.stored, levels)
            corrected += presets(study, study.valid, levels)
    return PresetResults(published, corrected, reason)


def presets_part(results: PresetResults, is_published: bool) -> Part:
    if not results.corrected:
        unread = [f"Presets are not analysed by level: {results.reason}."]
        return Part(caveats=[] if results.reason == NO_PRESETS else unread)
    published = {AS_PUBLISHED: pd.concat(map(level_means, results.as_published))} if is_published else {}
    means = stacked({**published, CORRECTED: results.table(level_means)}, "variant")
    rooms, slopes = results.table(room), results.table(regression_to_the_mean)
    tables = [
        Table(
            "preset_room",
            "Where presets start, and their room to move",
            rooms,
            "In points of a trait's sum. Intervals are across presets.",
            Figure(
                "dots", "change_in_sum", "trait", "Change in the sum", "level", "low", "high", "system", 0
            ),
        ),
        Table("preset_means", "Preset means", means, shown=False),
        Table("preset_separation", "The gaps between levels", results.table(separation)),
        Table(
            "preset_regression",
            "Regression to the mean",
            slopes,
            "`naive_slope` is of a preset's change on its baseline. `slope` takes the two from different "
            "baseline runs, so that chance cannot make it negative.",
        ),
    ]
    explanation = (
        "A preset that starts near the top or bottom of a scale can move only one way, and one that starts "
        "there by chance moves back. Either looks like an effect of the preset on stability."
    )
    section = Section("Preset personas", [explanation], [table for table in tables if len(table.frame)])
    return Part(_headlines(rooms), [ORDER_INFERRED] if results.order_inferred else [], [section])


def _headlines(rooms: pd.DataFrame) -> list[str]:
    rooms = rooms.dropna(subset="baseline_sum")
    high, low = (rooms[rooms["level"] == level] for level in ("high", "low"))
    if high.empty or low.empty:
        return []
    return [
        f"High presets start {span(high['room_above'], '.1f')} points below the top of their scale, and low "
        f"ones {span(low['room_below'], '.1f')} above the bottom. That limits how far they can move."
    ]
