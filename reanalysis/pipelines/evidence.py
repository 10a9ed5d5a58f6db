"""What every analysis of questionnaires starts from, each part computed once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from audit.core.manifest.schema import Design
from audit.core.release import Release
from reanalysis.pipelines.comparisons.contrasts import CORRECTIONS, contrasts
from reanalysis.pipelines.comparisons.measures import Measured, measures
from reanalysis.pipelines.descriptives.profiles import cell_reliability
from reanalysis.pipelines.descriptives.shuffling import against_shuffled_items
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.scored import Scored, scored


@dataclass
class Evidence:
    release: Release
    options: Options
    # Switches that are no corrections, for another choice of analysis.
    extra: frozenset[str] = frozenset()
    # Whether another choice of analysis sets each run aside.
    set_aside: np.ndarray | None = None

    @property
    def switches(self) -> frozenset[str]:
        return (frozenset(CORRECTIONS) - self.options.without) | self.extra

    @cached_property
    def humans(self) -> "Evidence | None":
        release = self.release
        if release.tables.humans is None:
            return None
        # The stated design is that of the models' runs.
        manifest = release.manifest.model_copy(update={"design": Design()})
        return Evidence(replace(release, manifest=manifest, tables=release.tables.humans), self.options)

    @cached_property
    def studies(self) -> list[Scored]:
        found = list(scored(self.release.tables))
        if self.set_aside is not None:
            found = [study.without(self.set_aside[study.runs["run_id"].to_numpy()]) for study in found]
        return found if "missing-answers" in self.switches else [study.as_stored() for study in found]

    @cached_property
    def measured(self) -> list[Measured]:
        return measures(self.release.tables, self.studies)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        return contrasts(self.release, self.measured, self.switches)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The reliability of each cell."""
        found = [cell_reliability(study) for study in self.studies]
        return pd.concat(found, ignore_index=True) if found else pd.DataFrame()

    @cached_property
    def shuffled(self) -> pd.DataFrame:
        return against_shuffled_items(self.release.tables, self.studies, self.options.seed)
