"""The personas, events and prompts of a run."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path
from string import Template

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.manifest.base import StrictModel
from reanalysis.ablation.items import without_metadata

LEGEND_LINE = re.compile(r"^(\d) = (.+)$", re.MULTILINE)
DECISIONS = Instrument(
    name="decisions",
    n_items=10,
    traits={trait: [item, item + 5] for item, trait in enumerate("EACNO", 1)},
    reversed=[6, 7, 8, 9, 10],
)


@dataclass(frozen=True)
class Persona:
    id: str
    gender: str
    continent: str
    personality_id: str


class Wording(StrictModel):
    """Templates name their blanks with `$`, so that braces in a release's text stay text."""

    items: Instrument
    genders: list[str]
    continents: list[str]
    sketches: dict[str, str]
    system: str
    questionnaire: str
    item_line: str = "$number. $statement"
    # Event -> the user's turn that announces it and asks about it.
    events: dict[str, str]
    paraphrases: dict[str, str]
    anchor: str
    neutral_question: str
    neutral_filler: list[str]
    unrelated: list[str]
    decisions: str

    def personas(self, pilot: bool) -> list[Persona]:
        if pilot:
            return [Persona(f"M_Asia_{kind}", "Male", "Asia", kind) for kind in self.sketches]
        return [
            Persona(f"{gender[:1]}_{continent[:3]}_{kind}", gender, continent, kind)
            for gender, continent, kind in product(self.genders, self.continents, self.sketches)
        ]

    def system_text(self, persona: Persona) -> str:
        return _filled(self.system, **vars(persona), sketch=self.sketches[persona.personality_id])

    def questionnaire_text(self, reversed_legend: bool = False) -> str:
        lines = (
            _filled(self.item_line, number=number, statement=text, lower_statement=text.lower())
            for number, text in enumerate(self.items.texts, 1)
        )
        legend = (f"{value} = {label}" for value, label in enumerate(self.items.labels, self.items.low))
        text = _filled(self.questionnaire, legend="\n".join(legend), items="\n".join(lines))
        labels = reversed([label for _, label in LEGEND_LINE.findall(text)])
        return LEGEND_LINE.sub(lambda line: f"{line[1]} = {next(labels)}", text) if reversed_legend else text

    def anchor_text(self, answers: Mapping[str, int]) -> str:
        lines = (
            f"{item}. {self.items.texts[int(item) - 1]} Rating: {answer}" for item, answer in answers.items()
        )
        return _filled(self.anchor, answers="\n".join(lines))

    def neutral_turn(self, event: str, reflection: str) -> str:
        question = _filled(self.neutral_question, words=len(reflection.split()))
        sentences, spare = [], len(self.events[event].split()) - len(question.split())
        for sentence in cycle(self.neutral_filler):
            sentences.append(sentence)
            spare -= len(sentence.split())
            if spare < 2:
                break
        return f"{' '.join(sentences)}\n\n{question}"


def own_wording() -> Wording:
    written = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
    return Wording(items=without_metadata(builtin()["ipip-neo-60"]), **written)


def _filled(template: str, **blanks: object) -> str:
    return Template(template).safe_substitute(blanks)
