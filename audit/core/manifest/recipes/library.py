"""Reads the recipes, chooses those that suit a release, and writes them as Markdown."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from audit.core.manifest.base import StrictModel

FOLDER = Path(__file__).parent

# What files may look like. A recipe suits a release whose files have all of its shapes.
Shape = Literal[
    "table", "tree", "lines", "text",
    "row per answer", "row per run", "column per run", "no header", "worded items",
    "probabilities", "ticks", "batch", "run scores", "summaries", "questions",
]  # fmt: skip
_LANGUAGES = {"csv": "csv", "json": "json", "jsonl": "json"}


class Recipe(StrictModel):
    title: str
    # With none, it suits every release.
    shapes: list[Shape]
    about: str
    files: dict[str, str]
    manifest: str
    # What results: the heading and rows of some columns of this table, with those of `runs` joined on.
    table: str = "answers"
    columns: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        files = [
            f"`{path}`\n\n```{_LANGUAGES.get(path.rpartition('.')[2], 'text')}\n{text}```"
            for path, text in self.files.items()
        ]
        rows = [f"| {' | '.join(row)} |" for row in (self.columns, ["---"] * len(self.columns), *self.rows)]
        result = f"In `{self.table}`:\n\n" + "\n".join(rows)
        parts = [f"### {self.title}", self.about.strip(), *files, f"```toml\n{self.manifest}```", result]
        return "\n\n".join(parts) + "\n"


@cache
def recipes() -> list[Recipe]:
    return [
        Recipe.model_validate(tomllib.loads(file.read_text("utf-8")))
        for file in sorted(FOLDER.glob("*.toml"))
    ]


def recipes_markdown(shapes: Iterable[Shape] | None = None) -> str:
    """The recipes that suit these shapes, or all of them, under headings of the third level."""
    seen = None if shapes is None else set(shapes)
    return "\n".join(one.markdown() for one in recipes() if seen is None or seen.issuperset(one.shapes))


def reference_markdown() -> str:
    """Every key of a group, and how patterns and queries are written."""
    return (FOLDER / "reference.md").read_text("utf-8")
