"""One file of code, parsed."""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property

from audit.core.report_data.findings import Location
from audit.core.source_code import secrets, syntax

EXCERPT_LENGTH = 200


@dataclass(eq=False)
class Source:
    path: str
    tree: ast.Module
    # As written, and numbered as the tree numbers them.
    lines: list[str]
    # For each line of a notebook: its line in the file, and its place among the cells.
    places: list[tuple[int, str]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    # `python`, or the language from which the tree was translated: `r` or `javascript`.
    language: str = "python"

    def __post_init__(self) -> None:
        self.nodes = syntax.link(self.tree)
        vars(self.tree)["source"] = self

    @cached_property
    def secrets(self) -> set[str]:
        return {key.text for key in secrets.keys_in(self.nodes)}

    @cached_property
    def is_test(self) -> bool:
        """A software test. In this field `test_personality.py` is as often the experiment itself."""
        name = self.path.rpartition("/")[2]
        if name == "conftest.py":
            return True
        tests = [n for n in self.nodes if isinstance(n, syntax.Def) and n.name.startswith("test")]
        return bool(re.search(r"(^|[/_])test", self.path)) and any(
            isinstance(node, ast.Assert) or re.match("assert|raises", syntax.called(node))
            for test in tests
            for node in ast.walk(test)
        )

    def place(self, line: int) -> tuple[int, str | None]:
        return self.places[line - 1] if self.places else (line, None)

    def location(self, line: int) -> Location:
        excerpt = secrets.redact(self.lines[line - 1].strip(), self.secrets)[:EXCERPT_LENGTH]
        in_file, cell = self.place(line)
        return Location(path=self.path, line=in_file, pointer=cell, excerpt=excerpt)


def source_of(node: ast.AST) -> Source:
    *_, module = node, *syntax.ancestors(node)
    return vars(module)["source"]
