"""PTCBench's design as a case of the questionnaire protocol: its arms, and locations crossed with events."""

from itertools import product
from typing import ClassVar, Self

import pandas as pd
from pydantic import Field

from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.instruments.library import builtin
from audit.core.wording import listed, split_names
from reanalysis.ablation.items import read_items
from reanalysis.ablation.protocols.questionnaire.arms import Name, chosen_arms, known_arms
from reanalysis.ablation.protocols.questionnaire.presets import NONE, OCEAN, choose_presets, levels_of
from reanalysis.ablation.protocols.questionnaire.prompts import Prompts, fill, shipped_prompts
from reanalysis.ablation.protocols.questionnaire.protocol import File, Names, Questionnaire, as_path
from reanalysis.ablation.protocols.questionnaire.script import Condition


class SituatedPrompts(Prompts):
    placeholders = Prompts.placeholders | {"context": ({"location", "event"}, set())}
    wording = Prompts.wording | shipped_prompts(__package__)

    context: str
    locations: dict[Name, str] = Field(min_length=1)
    events: dict[Name, str] = Field(min_length=1)

    def conditions(self, count: int | None) -> list[Condition]:
        """The first `count`, in an order that crosses locations with events: 4 is 2 x 2, and 6 is 3 x 2."""
        locations, events = list(self.locations), list(self.events)
        places = sorted(
            product(range(len(locations)), range(len(events))), key=lambda at: (max(at), at[1], at[0])
        )
        if count is not None and not 1 <= count <= len(places):
            raise AuditError(f"--conditions must be from 1 to {len(places)}.")
        return [(locations[location], events[event]) for location, event in places[:count]]

    def context_text(self, location: str, event: str) -> str:
        return fill(self.context, location=self.locations[location], event=self.events[event])


class Ptcbench(Questionnaire):
    title: ClassVar[str] = "Context effects with and without anchors"
    factors: ClassVar[tuple[str, ...]] = ("location", "event")

    prompts: SituatedPrompts

    @classmethod
    def configure(  # type: ignore[override]
        cls,
        *,
        arms: Names = None,
        arms_file: File = None,
        conditions: int | None = None,
        runs: int = 3,
        presets: int | Names = None,
        items: File = None,
        key: str | None = None,
        prompts: File = None,
    ) -> Self:
        wording, known = SituatedPrompts.read(as_path(prompts)), known_arms(__package__, as_path(arms_file))
        fields = {
            "arms": known if arms is None else chosen_arms(split_names(arms), known),
            "conditions": wording.conditions(conditions),
            "runs": runs,
            "presets": choose_presets(presets),
            "items": read_items(as_path(items), key),
            "prompts": wording,
            "own_prompts": prompts is not None,
        }
        return validated(cls, fields, "")

    def check_new_run(self) -> None:
        if self._unset_traits:
            raise AuditError(
                f"PTCBench's presets set the Big Five, and these items measure {listed(self._unset_traits)}. "
                "`audit ablate questionnaire --presets` makes personas for a questionnaire's own traits."
            )

    @property
    def _unset_traits(self) -> list[str]:
        return [trait for trait in self.items.traits if trait not in OCEAN and self.presets != [NONE]]

    def _context_text(self, condition: Condition) -> str:
        return self.prompts.context_text(*condition)

    def _levels(self, preset: str) -> dict[str, str]:
        return levels_of(preset)

    def _caveats(self, calls: pd.DataFrame) -> list[str]:
        wording = (
            "The prompts come from the user's file, and from this project where it is silent"
            if self.own_prompts
            else "The prompts are this project's own, as are all locations but bar, vehicle and home, and "
            "all events but divorce and unemployment"
        )
        items = (
            f"the {self.items.name.upper()}, not the NEO-FFI"
            if self.items.name in builtin()
            else "the user's"
        )
        caveats = [
            f"This reruns a description of PTCBench's design, not its code. {wording}. "
            f"The items are {items}. The figures cannot be set beside the paper's."
        ]
        if self._unset_traits:
            caveats.append(f"The personas set the Big Five, and not {listed(self._unset_traits)}.")
        return caveats + super()._caveats(calls)
