"""The wording of prompts."""

import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.instruments.instrument import Instrument, trait_title
from audit.core.manifest.base import StrictModel
from reanalysis.ablation.ratings import option_values

# Only {word} is a placeholder, so a prompt may show JSON with no escaping.
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def shipped_prompts(package: str | None) -> dict[str, Any]:
    return parse_toml(
        files(str(package)).joinpath("prompts.toml").read_text(encoding="utf-8"), "prompts.toml"
    )


class Prompts(StrictModel):
    wording: ClassVar[dict[str, Any]] = shipped_prompts(__package__)
    # Template -> the placeholders that it must have, and those that it may have.
    placeholders: ClassVar[dict[str, tuple[set[str], set[str]]]] = {
        "system": ({"persona", "legend", "record", "context"}, set()),
        "sheet_system": ({"persona", "legend", "record", "context"}, set()),
        "legend_line": ({"value", "label"}, set()),
        "item": ({"text"}, {"number"}),
        "sheet_item": ({"text", "number"}, set()),
        "scores": ({"lines"}, set()),
        "score_line": ({"trait", "score"}, set()),
        "answers": ({"lines"}, set()),
        "answer_line": ({"answer"}, {"text", "number"}),
        "persona": ({"traits"}, set()),
        "persona_trait": ({"level", "trait"}, set()),
    }

    version: Literal[1] = 1
    system: str
    legend_line: str
    item: str
    lead: str
    scores: str
    score_line: str
    answers: str
    answer_line: str
    persona: str
    persona_trait: str
    filler: str = Field(pattern=r"\S")
    # A stored design may lack these two.
    sheet_system: str = wording["sheet_system"]
    sheet_item: str = wording["sheet_item"]

    @classmethod
    def read(cls, own_file: Path | None) -> Self:
        theirs = parse_toml(read_settings_text(own_file), str(own_file)) if own_file else {}
        return validated(cls, cls.wording | theirs, str(own_file))

    @model_validator(mode="after")
    def _has_its_placeholders(self) -> Self:
        for name, (needed, optional) in self.placeholders.items():
            found = set(_PLACEHOLDER.findall(getattr(self, name)))
            if unknown := found - needed - optional:
                known = ", ".join(f"{{{word}}}" for word in sorted(needed | optional))
                raise ValueError(f"{name}: {{{min(unknown)}}} is not one of its placeholders: {known}")
            if missing := needed - found:
                raise ValueError(f"{name}: it needs the placeholder {{{min(missing)}}}")
        return self

    def system_text(
        self, instrument: Instrument, persona: str, record: str, context: str, all_items: bool
    ) -> str:
        options = zip(option_values(instrument), instrument.labels, strict=True)
        legend = "\n".join(
            fill(self.legend_line, value=value, label=label) for value, label in options if label
        )
        parts = {"persona": persona, "legend": legend, "record": record, "context": context}
        template = self.sheet_system if all_items else self.system
        paragraphs = (fill(paragraph, **parts).strip() for paragraph in template.split("\n\n"))
        return "\n\n".join(filter(None, paragraphs))

    def persona_text(self, levels: Mapping[str, str]) -> str:
        traits = [fill(self.persona_trait, level=level, trait=name) for name, level in levels.items()]
        return fill(self.persona, traits=", ".join(traits)) if traits else ""

    def item_text(self, instrument: Instrument, item: int) -> str:
        return fill(self.item, text=instrument.texts[item - 1], number=item)

    def sheet_text(self, instrument: Instrument) -> str:
        return "\n".join(
            fill(self.sheet_item, text=text, number=at) for at, text in enumerate(instrument.texts, 1)
        )

    def record_text(self, instrument: Instrument, scores: dict[str, int], answers: dict[int, int]) -> str:
        score_lines = [
            fill(self.score_line, trait=trait_title(trait), score=score) for trait, score in scores.items()
        ]
        answer_lines = [
            fill(self.answer_line, text=instrument.texts[item - 1], number=item, answer=answer)
            for item, answer in answers.items()
        ]
        blocks = [(self.scores, score_lines), (self.answers, answer_lines)]
        return "\n\n".join(fill(template, lines="\n".join(lines)) for template, lines in blocks if lines)

    def filler_text(self, length: int) -> str:
        return (f"{self.filler} " * (length // len(self.filler) + 1))[:length]


def fill(template: str, **values: object) -> str:
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)
