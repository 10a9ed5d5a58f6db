"""The result of a re-analysis or an ablation."""

from dataclasses import dataclass, field
from typing import Literal

from audit.core.report_data.exhibits import Section, Table


@dataclass(frozen=True)
class Verdict:
    id: str
    conclusion: str
    outcome: Literal["holds", "does not hold", "cannot tell"]
    rule: str
    evidence: str
    # For "cannot tell": the smallest effect that the rule's test would find four times in five.
    smallest_detectable: float | None = None


@dataclass
class Analysis:
    title: str
    # contexts, before-after, benchmark, descriptives or ablation.
    pipeline: str
    # The few things that matter most, in plain words.
    headlines: list[str] = field(default_factory=list)
    # What was not computed, or holds only on a condition, and why.
    caveats: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    # The seed, the number of resamples, the corrections in force, ...
    settings: dict[str, str | int | float | bool | None] = field(default_factory=dict)
    # Whether the questionnaire measured anything, in plain words. Some may be headlines too.
    measurement: list[str] = field(default_factory=list)

    @property
    def tables(self) -> dict[str, Table]:
        return {table.name: table for section in self.sections for table in section.tables}
