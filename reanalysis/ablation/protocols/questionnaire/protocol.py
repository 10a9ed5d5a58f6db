"""The protocol: its options, its units, what it stores and what it reports."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.instruments.instrument import BIG_FIVE, Instrument
from audit.core.manifest.schema import Design
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Section
from audit.core.wording import counted, listed, split_names
from reanalysis.ablation.calls import OFF, Unit
from reanalysis.ablation.gate import questionnaire_gate
from reanalysis.ablation.items import paraphrase_column, read_items, rescaled
from reanalysis.ablation.log import FAILED
from reanalysis.ablation.protocols.base import Protocol, Stored
from reanalysis.ablation.protocols.questionnaire import report
from reanalysis.ablation.protocols.questionnaire.arms import Arm, chosen_arms, known_arms
from reanalysis.ablation.protocols.questionnaire.comparisons import Comparisons
from reanalysis.ablation.protocols.questionnaire.copying import baseline_agreement, copy_rates
from reanalysis.ablation.protocols.questionnaire.effects import Effects, context_effects
from reanalysis.ablation.protocols.questionnaire.grid import answer_grid
from reanalysis.ablation.protocols.questionnaire.power import MOST_RUNS, Planner
from reanalysis.ablation.protocols.questionnaire.presets import NONE, OCEAN, choose_presets, levels_of
from reanalysis.ablation.protocols.questionnaire.prompts import Prompts
from reanalysis.ablation.protocols.questionnaire.script import CONTROL, Condition, RespondentRun, sheet_name
from reanalysis.ablation.protocols.questionnaire.texts import (
    checked_paraphrases,
    read_lines,
    read_named_texts,
)
from reanalysis.ablation.ratings import PROBE, item_answers, option_values
from reanalysis.ablation.settings import Settings
from reanalysis.ablation.storing import questionnaire_release
from reanalysis.pipelines.parts import Part, assemble
from reanalysis.stats.contrasts import Floats

File = Path | str | None
Names = str | Sequence[str] | None
REFERENCE = "stateless"


class Questionnaire(Protocol):
    title: ClassVar[str] = "How the way of asking changes a questionnaire's scores"
    # A condition is a level of each.
    factors: ClassVar[tuple[str, ...]] = ("condition",)

    arms: dict[str, Arm]
    conditions: list[Condition]
    runs: int = Field(ge=1, le=MOST_RUNS)
    # The respondents: `none`, codes of preset levels, or the names in `personas`.
    presets: list[str]
    items: Instrument
    prompts: Prompts
    own_prompts: bool = False
    personas: dict[str, str] = {}
    situations: dict[str, str] = {}
    paraphrases: list[str] = []

    @classmethod
    def configure(
        cls,
        *,
        items: File = None,
        key: str | None = None,
        scale: str | None = None,
        labels: Names = None,
        personas: File = None,
        presets: int | Names = None,
        conditions: File = None,
        paraphrases: File = None,
        arms: Names = None,
        arms_file: File = None,
        runs: int = 5,
        prompts: File = None,
    ) -> Self:
        if personas and presets is not None:
            raise AuditError("Give --personas or --presets, and not both.")
        instrument = rescaled(read_items(as_path(items), key, needs_key=False), scale, labels)
        reworded = read_lines(Path(paraphrases)) if paraphrases else paraphrase_column(as_path(items))
        reworded = checked_paraphrases(reworded, instrument.n_items, as_path(paraphrases or items))
        known = known_arms(__package__, as_path(arms_file))
        possible = [
            name for name, arm in known.items() if not arm.reasoning and (reworded or not arm.paraphrase)
        ]
        people, situations = (
            read_named_texts(as_path(personas), "persona"),
            read_named_texts(as_path(conditions), "condition"),
        )
        fields = {
            "arms": chosen_arms([REFERENCE, *(possible if arms is None else split_names(arms))], known),
            "conditions": [(name,) for name in situations],
            "runs": runs,
            "presets": list(people) or choose_presets(presets, _preset_order(instrument)),
            "items": instrument,
            "prompts": Prompts.read(as_path(prompts)),
            "own_prompts": prompts is not None,
            "personas": people,
            "situations": situations,
            "paraphrases": reworded,
        }
        return validated(cls, fields, "")

    @model_validator(mode="after")
    def _has_its_paraphrases(self) -> Self:
        if not self.paraphrases and (needing := [name for name, arm in self.arms.items() if arm.paraphrase]):
            raise ValueError(
                f"The arm {listed(needing)} needs each item in other words. `audit ablate questionnaire` "
                "takes them from --paraphrases, or from a `paraphrase` column in --items."
            )
        return self

    def units(self, seed: int) -> list[Unit]:
        contexts = {condition: self._context_text(condition) for condition in self.conditions}
        design = (self.items, self.paraphrases, self.prompts, self.arms, self.factors, contexts)
        units = []
        for number, respondent in enumerate(self.presets, start=1):
            persona = self.personas.get(respondent) or self.prompts.persona_text(self._levels(respondent))
            # A user's name for a persona may not be a valid file name.
            stem = f"persona{number}" if self.personas else respondent
            shape = stem if self.personas or respondent == NONE else "preset"
            for repeat in range(1, self.runs + 1):
                run = RespondentRun(*design, f"{stem}-{repeat}", respondent, persona, repeat, seed)
                units.append(Unit(run.name, run.script, shape))
        return units

    def power(self, calls: pd.DataFrame | None) -> list[str]:
        return self._planner(None if calls is None else self._comparisons(self._answers(calls))).sentences()

    def store(self, calls: pd.DataFrame, settings: Settings) -> Stored:
        crossed = np.prod([len(set(levels)) for levels in zip(*self.conditions, strict=True)])
        # Stated factors promise every pair of their levels, which `--conditions 3` does not ask for.
        factors = list(self.factors) if len(self.conditions) == crossed else []
        design = Design(
            kind="contexts" if self.conditions else None, instrument=self.items.name, factors=factors
        )
        # Each trait's level is stated, so that a re-analysis need not work out the order of a code.
        levels = pd.DataFrame([self._levels(preset) for preset in self.presets], index=self.presets)
        levels = levels.rename(columns=_attribute_name)
        answers = self._answers(calls)
        answers = (
            answers.assign(respondent=None)
            if self.presets == [NONE]
            else answers.join(levels, on="respondent")
        )
        labels = ["arm", *(self.factors if self.conditions else ())]
        return questionnaire_release(answers, settings, design, self.items, labels, list(levels))

    def analyse(self, calls: pd.DataFrame, settings: Settings) -> Analysis:
        answers = self._answers(calls)
        parts = [questionnaire_gate(answers, self.items, exempt=self._planted)]
        if found := self._comparisons(answers):
            conditions = pd.DataFrame(self.conditions, columns=list(self.factors))
            parts += [
                report.copying_part(found),
                report.levels_part(found),
                report.effects_part(found, conditions, self._descriptions(answers)),
                report.variability_part(found),
            ]
            if power := self._planner(found).sentences():
                parts.append(Part([" ".join(power)], sections=[Section("Power", power)]))
        analysis = assemble(self.title, "ablation", [*parts, Part(caveats=self._caveats(calls))])
        analysis.settings = {
            "conditions": len(self.conditions),
            "runs": self.runs,
            "presets": len(self.presets),
        }
        return analysis

    def _context_text(self, condition: Condition) -> str:
        return self.situations[condition[0]]

    def _levels(self, preset: str) -> dict[str, str]:
        return {} if self.personas else levels_of(preset, _preset_order(self.items))

    @property
    def _planted(self) -> list[str]:
        return [name for name, arm in self.arms.items() if arm.record == "planted"]

    def _answers(self, calls: pd.DataFrame) -> pd.DataFrame:
        """A row for each item that was asked, on the scale as the questionnaire has it."""
        calls = calls[calls["role"] != PROBE]
        turned = [name for name, arm in self.arms.items() if arm.reverse_scale]
        is_sheet = calls["item"].isna()
        answers = calls[~is_sheet]
        if is_sheet.any():
            lines = item_answers(calls[is_sheet].drop(columns="item"), self.items, turned)
            answers = pd.concat([answers, lines], ignore_index=True) if len(answers) else lines
        answers = answers.astype({"item": int, "answer": float})
        is_turned = answers["arm"].isin(turned) & answers["answer"].notna()
        if is_turned.any():
            back = self.items.low + self.items.high - answers.loc[is_turned, "answer"]
            # The stored reply is turned back too, so that it matches. The log keeps the model's own words.
            answers.loc[is_turned, "answer"], answers.loc[is_turned, "reply"] = (
                back,
                back.astype(int).astype(str),
            )
        return answers.assign(sheet=answers["run"].str.rsplit("/", n=1).str[-1])

    def _grid(self, answers: pd.DataFrame, arm: str, column: str = "answer") -> Floats:
        sheets = [CONTROL, *map(sheet_name, self.conditions)]
        return answer_grid(
            answers[answers["arm"] == arm], self.presets, self.runs, sheets, self.items, column
        )

    def _comparisons(self, answers: pd.DataFrame) -> Comparisons | None:
        """Of the arms that were asked."""
        arms = {name: arm for name, arm in self.arms.items() if (answers["arm"] == name).any()}
        copies = copy_rates(answers, self._planted, 1 / len(option_values(self.items)))
        return (
            Comparisons({name: self._grid(answers, name) for name in arms}, arms, self.items, copies)
            if arms
            else None
        )

    def _planner(self, pilot: Comparisons | None) -> Planner:
        return Planner(self.arms, self.items, len(self.presets), self.runs, len(self.conditions), pilot)

    def _descriptions(self, answers: pd.DataFrame) -> dict[str, dict[str, float]]:
        columns = {"baseline_agreement": baseline_agreement(answers).to_dict()}
        expected = answers["distribution"].map(_expected_answer)
        if not self.conditions or expected.isna().all():
            return columns
        # A whole sheet has one distribution, for all of its items together.
        arms = [name for name, arm in self.arms.items() if not arm.all_items]
        grids = {name: self._grid(answers.assign(expected=expected), name, "expected") for name in arms}
        sizes = {
            name: Effects(context_effects(grid, self.items)).mean_absolute() for name, grid in grids.items()
        }
        return {"mean_absolute_expected": sizes} | columns

    def _caveats(self, calls: pd.DataFrame) -> list[str]:
        caveats = []
        if not self.items.reversed:
            caveats.append(
                "No item is marked as reverse-keyed, so a higher answer always gives a higher score."
            )
        if len(self.presets) > 1:
            caveats.append(
                "Figures are averaged over personas. `audit reanalyze` on this folder takes them apart."
            )
        finished = calls[calls["status"] != FAILED]
        blank = int((finished[finished["role"] == "baseline"].groupby("unit")["answer"].count() == 0).sum())
        if blank and (anchored := [name for name, arm in self.arms.items() if arm.shows_baseline]):
            caveats.append(
                f"{counted(blank, 'baseline')} had no valid answer, and went without {listed(anchored)}."
            )
        probes = finished[finished["role"] == PROBE]
        if unswitched := probes.loc[probes["reasoned"] == (probes["reasoning"] == OFF), "unit"].nunique():
            reasoning = [name for name, arm in self.arms.items() if arm.reasoning]
            caveats.append(
                f"{counted(unswitched, 'run')} went without {listed(reasoning)}, since the model's "
                "reasoning could not be turned both on and off."
            )
        return caveats


def as_path(file: File) -> Path | None:
    return None if file is None else Path(file)


def _preset_order(instrument: Instrument) -> list[str]:
    """O, C, E, A, N for the Big Five, and otherwise the questionnaire's own order."""
    is_big_five = instrument.traits.keys() <= set(OCEAN)
    return (
        [trait for trait in OCEAN if trait in instrument.traits] if is_big_five else list(instrument.traits)
    )


def _attribute_name(trait: str) -> str:
    """A user's trait may have any name, such as one that the tables use."""
    return trait.lower() if trait in BIG_FIVE.values() else re.sub(r"\W+", "_", f"preset_{trait.lower()}")


def _expected_answer(distribution: object) -> float:
    if not isinstance(distribution, dict) or not (mass := sum(distribution.values())):
        return np.nan
    return sum(int(option) * probability for option, probability in distribution.items()) / mass
