"""The tables of psychometric evidence, for models and for people."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from audit.core.errors import Undefined
from reanalysis.pipelines.comparisons.contrasts import persona_effects
from reanalysis.pipelines.comparisons.measures import ONE_ITEM, Measured
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.psychometrics import consistency, correlations, factor_structure, people, variance
from reanalysis.pipelines.psychometrics.factor_structure import Solution
from reanalysis.pipelines.psychometrics.respondents import HUMAN, MODEL, Respondents, respondents, table_of
from reanalysis.pipelines.scored import Scored


@dataclass
class Findings:
    """Each table is empty where the data hold nothing for it."""

    evidence: Evidence

    @property
    def humans(self) -> Evidence | None:
        return self.evidence.humans

    @cached_property
    def _populations(self) -> dict[str, Evidence]:
        return {MODEL: self.evidence} | ({HUMAN: self.humans} if self.humans else {})

    @cached_property
    def _answered(self) -> list[tuple[Scored, Respondents]]:
        return [
            (study, group)
            for population, evidence in self._populations.items()
            for study in evidence.studies
            for group in respondents(evidence.release.tables, study.runs, population)
        ]

    @cached_property
    def _scored(self) -> list[tuple[Evidence, Measured, list[Respondents]]]:
        return [
            (evidence, each, list(respondents(evidence.release.tables, each.runs, population)))
            for population, evidence in self._populations.items()
            for each in evidence.measured
        ]

    def _of_scales(
        self, rows: Callable[[Scored, Respondents], list[dict]], columns: list[str]
    ) -> pd.DataFrame:
        keyed = [(study, group) for study, group in self._answered if study.traits]
        return table_of([(group, row) for study, group in keyed for row in rows(study, group)], columns)

    @cached_property
    def consistency(self) -> pd.DataFrame:
        return self._of_scales(consistency.consistency, consistency.CONSISTENCY).astype(
            {"complete_runs": "Int64"}
        )

    @cached_property
    def item_variance(self) -> pd.DataFrame:
        return self._of_scales(consistency.item_variance, consistency.ITEM_VARIANCE).drop(columns="reason")

    @cached_property
    def acquiescence(self) -> pd.DataFrame:
        return self._of_scales(consistency.agreeing, consistency.ACQUIESCENCE)

    @cached_property
    def _solutions(self) -> list[tuple[Respondents, Solution | str]]:
        found: list[tuple[Respondents, Solution | str]] = []
        for study, group in self._answered:
            try:
                found.append((group, factor_structure.solve(study, group, self.evidence.options.seed)))
            except Undefined as why:
                found.append((group, str(why)))
        return found

    @cached_property
    def structure(self) -> pd.DataFrame:
        solved = [(group, each) for group, each in self._solutions if not isinstance(each, str)]
        of_people = {(each.key.name, group.labels["role"]): each for group, each in solved if group.is_human}
        any_role = {name: each for (name, _), each in reversed(of_people.items())}
        rows = []
        for group, each in self._solutions:
            if isinstance(each, str):
                rows.append((group, {"reason": each}))
                continue
            theirs = of_people.get((each.key.name, group.labels["role"]), any_role.get(each.key.name))
            rows += [(group, row) for row in factor_structure.structure_rows(each, theirs)]
        counts = dict.fromkeys(["items", "items_in_place", "factors_beyond_chance"], "Int64")
        return table_of(rows, factor_structure.STRUCTURE).astype(counts)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        solved = [(group, each) for group, each in self._solutions if not isinstance(each, str)]
        rows = [(group, row) for group, each in solved for row in factor_structure.loading_rows(each)]
        return table_of(rows, factor_structure.LOADINGS).drop(columns="reason")

    @cached_property
    def correlations(self) -> pd.DataFrame:
        rows = [
            (group, row)
            for _, each, groups in self._scored
            if each.scale != ONE_ITEM
            for group in groups
            for row in correlations.between_scales(each, group)
        ]
        return table_of(rows, correlations.BETWEEN_SCALES)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        rows = []
        for evidence, each, groups in self._scored:
            if each.scale != ONE_ITEM and len(evidence.release.tables.outcomes):
                of = partial(
                    correlations.with_outcomes, each, correlations.outcomes_of(evidence.release.tables, each)
                )
                rows += [(group, row) for group in groups for row in of(group)]
        return table_of(rows, correlations.WITH_OUTCOMES)

    @cached_property
    def people(self) -> pd.DataFrame:
        return table_of(list(self._against_people()), people.COLUMNS)

    def _against_people(self) -> Iterator[tuple[Respondents, dict]]:
        for evidence, each, groups in self._scored:
            if (
                self.humans
                and evidence is self.evidence
                and (theirs := people.counterpart(each, self.humans.measured))
            ):
                yield from (
                    (group, row) for group in groups for row in people.against_people(each, theirs, group)
                )

    def _of_traits(self, table: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        evidence = self.evidence
        frames = [table(evidence.release, each) for each in evidence.measured if each.scale != ONE_ITEM]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def components(self) -> pd.DataFrame:
        return self._of_traits(variance.variance_components)

    @cached_property
    def runs_needed(self) -> pd.DataFrame:
        return self._of_traits(variance.runs_needed)

    @cached_property
    def manipulation(self) -> pd.DataFrame:
        return self._of_traits(partial(persona_effects, switches=self.evidence.switches))
