"""The protocol: its options, its units, what it stores and what it reports."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import Field

from audit.core.catalogue.entries import entry
from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.manifest.groups import Group
from audit.core.manifest.schema import Design
from audit.core.opening.locating import open_catalogued
from audit.core.report_data.analysis import Analysis
from audit.core.wording import listed, split_names
from reanalysis.ablation.calls import OFF, Unit
from reanalysis.ablation.gate import questionnaire_gate
from reanalysis.ablation.protocols.base import Protocol, Stored
from reanalysis.ablation.protocols.bfi_adapt import upstream
from reanalysis.ablation.protocols.bfi_adapt.controls import arms_side_by_side, levels
from reanalysis.ablation.protocols.bfi_adapt.released import released_wording
from reanalysis.ablation.protocols.bfi_adapt.script import (
    CONTROLS,
    DECISIONS_STEP,
    ORIGINAL,
    VALIDATIONS,
    PersonaRun,
)
from reanalysis.ablation.protocols.bfi_adapt.sheets import changes, trait_means
from reanalysis.ablation.protocols.bfi_adapt.validations import validations
from reanalysis.ablation.protocols.bfi_adapt.wording import DECISIONS, Persona, Wording, own_wording
from reanalysis.ablation.ratings import item_answers
from reanalysis.ablation.settings import Settings
from reanalysis.ablation.storing import questionnaire_release
from reanalysis.pipelines.parts import Part, assemble

RELEASE = "bfi-adapt"
PILOT_EVENTS = ["graduation", "promotion", "chronic_illness"]
_ARMS = (ORIGINAL, *VALIDATIONS, *CONTROLS)
_ARM_SETS = {"all": _ARMS, "validations": VALIDATIONS, "controls": CONTROLS}

Names = str | Sequence[str] | None


class BfiAdapt(Protocol):
    wording: Wording
    arms: list[str]
    events: list[str]
    pilot: bool = False
    personas: int | None = Field(default=None, ge=1)
    # Where the wording came from, and how much of it: None for this project's own.
    released: Literal["pinned", "unpinned", "without prompts"] | None = None

    @classmethod
    def configure(
        cls,
        *,
        pilot: bool = False,
        personas: int | None = None,
        events: Names = None,
        arms: Names = None,
        wording: str = "own",
        source: Path | str | None = None,
        offline: bool = False,
    ) -> Self:
        text, released = _wording(wording, source, offline)
        asked = [arm for name in split_names(arms) for arm in _ARM_SETS.get(name, [name])]
        chosen = _known(
            "event", split_names(events) or (PILOT_EVENTS if pilot else list(text.events)), list(text.events)
        )
        if "paraphrase" in asked:
            _known("paraphrase of", chosen, list(text.paraphrases))
        fields = {
            "wording": text,
            "released": released,
            "pilot": pilot,
            "personas": personas,
            "events": chosen,
        }
        return validated(cls, fields | {"arms": _known("arm", [ORIGINAL, *asked], _ARMS)}, "")

    def units(self, seed: int) -> list[Unit]:
        runs = [PersonaRun(self.wording, persona, self.events, self.arms) for persona in self._personas]
        return [Unit(run.persona.id, run.script, run.persona.personality_id) for run in runs]

    @property
    def default_reasoning(self) -> str | None:
        return OFF if self.released else None  # As the release's own runner asks.

    def power(self, calls: pd.DataFrame | None) -> list[str]:
        from scipy.special import stdtrit

        personas = len(self._personas)
        if personas < 2:
            return ["One persona gives no interval, so no effect can be shown."]
        size = (stdtrit(personas - 1, 0.975) + stdtrit(personas - 1, 0.8)) / personas**0.5
        return [
            f"With {personas} personas, the smallest detectable mean change, in one test with 80% power, is "
            f"{size:.2f} times the SD of change between personas."
        ]

    def store(self, calls: pd.DataFrame, settings: Settings) -> Stored:
        stated = entry(RELEASE).design
        design = Design(
            kind=stated.kind,
            instrument=self.wording.items.name,
            priors=stated.priors,
            constants=stated.constants,
        )
        people = pd.DataFrame(map(asdict, self._personas)).set_index("id")
        answers = self._answers(calls).join(people, on="respondent")
        stored = questionnaire_release(
            answers, settings, design, self.wording.items, ["arm", "event"], list(people)
        )
        if self.released:
            stored.files.update(
                upstream.result_files(calls, self.wording, self._personas, self.events, settings.model)
            )
            reason = "the same answers, in the format of BFI-Adapt's scripts"
            stored.manifest.groups.append(
                Group(name="upstream", files=[f"{upstream.FOLDER}/**"], skip=reason)
            )
        return stored

    def analyse(self, calls: pd.DataFrame, settings: Settings) -> Analysis:
        answers = self._answers(calls)
        trait_changes = changes(answers, self.wording.items)
        decisions = item_answers(calls[calls["step"] == DECISIONS_STEP], DECISIONS)
        decisions["baseline"] = (decisions["respondent"] + f"/{DECISIONS_STEP}").where(
            decisions["event"].notna()
        )
        parts = [
            questionnaire_gate(answers, self.wording.items),
            arms_side_by_side(trait_changes, next(iter(entry(RELEASE).design.priors.values()))),
            levels(answers, trait_means(answers, self.wording.items)),
            validations(pd.concat([trait_changes, changes(decisions, DECISIONS)]), self.arms, settings.seed),
            Part(caveats=[self._comparability(settings), *self._lengths(calls)]),
        ]
        analysis = assemble("Personality change after life events, with controls", "ablation", parts)
        analysis.settings = {
            "personas": len(self._personas),
            "events": len(self.events),
            "arms": ", ".join(self.arms),
        }
        return analysis

    @property
    def _personas(self) -> list[Persona]:
        return self.wording.personas(self.pilot)[: self.personas]

    def _answers(self, calls: pd.DataFrame) -> pd.DataFrame:
        return item_answers(calls.dropna(subset="role"), self.wording.items)

    def _comparability(self, settings: Settings) -> str:
        if not self.released:
            return (
                "The personas, events and prompts are this project's own, and the items are the IPIP-NEO-60. "
                "Only a run with --wording release is comparable with the published leaderboard."
            )
        whole = len(self._personas) == len(self.wording.personas(pilot=False)) and self.events == list(
            self.wording.events
        )
        departures = {
            "the copy that was read is not confirmed to be the pinned commit": self.released == "unpinned",
            "that copy's prompts could not be read, so they are this project's": self.released
            == "without prompts",
            "it has only some personas or events": not whole,
            "the temperature or the token limit was changed": settings.temperature is not None
            or settings.max_tokens,
            "thinking was not turned off": settings.reasoning != OFF,
        }
        limits = listed(text for text, applies in departures.items() if applies)
        limits = f"; in this one, {limits}" if limits else ""
        return (
            "The personas, events and items are the release's. Only such a run is comparable with the "
            f"published leaderboard{limits}. Replies are read by this project's parser, and the wording of "
            "validations and controls is its own."
        )

    def _lengths(self, calls: pd.DataFrame) -> list[str]:
        talk = calls[(calls["step"] == "talk") & calls["arm"].isin([ORIGINAL, "neutral"])]
        if talk["arm"].nunique() < 2:
            return []
        words = (talk["words"] + talk["reply"].str.split().str.len()).groupby(talk["arm"]).mean()
        return [
            f"A neutral conversation had {words['neutral']:.0f} words on average, and an event's "
            f"{words[ORIGINAL]:.0f}."
        ]


def _wording(choice: str, source: Path | str | None, offline: bool) -> tuple[Wording, str | None]:
    if choice not in ("own", "release"):
        raise AuditError(f"--wording is own or release, not {choice!r}.")
    if choice == "own":
        if source:
            raise AuditError("--from names a copy of the release, so it goes with --wording release.")
        return own_wording(), None
    pinned = entry(RELEASE).source
    # The wording is in the commit, so a clone is read there, whatever its working files hold.
    snapshot = open_catalogued(RELEASE, pinned.model_copy(update={"ships_results": True}), source, offline)
    wording, has_prompts = released_wording(snapshot)
    if not has_prompts:
        return wording, "without prompts"
    return wording, "pinned" if snapshot.commit == pinned.commit else "unpinned"


def _known(kind: str, names: Sequence[str], known: Sequence[str]) -> list[str]:
    """In the order of `known`, so that the order of typing makes no other run."""
    if unknown := [name for name in names if name not in known]:
        raise AuditError(f"There is no {kind} {listed(unknown)}. There are {listed(known, most=20)}.")
    return [name for name in known if name in names]
