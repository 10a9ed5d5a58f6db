"""The README, as passages of prose and lines of code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it import MarkdownIt

from audit.core.report_data.findings import Location
from audit.core.sources.snapshot import Snapshot
from checks.repository._files import at_root, line_at, texts


class Passage(NamedTuple):
    # Markdown as written: a paragraph, a list item or a table row; or a whole block of code.
    text: str
    line: int
    is_code: bool
    # The heading above it and, for a list, table or block, the sentence that leads into it.
    heading: str
    lead: str

    @property
    def context(self) -> str:
        """The words that say what its paths are relative to. For a tree, that is its first line."""
        own = self.text.partition("\n")[0] if self.is_code else self.text
        return f"{self.heading} {self.lead} {own}"


@dataclass(frozen=True)
class Readme:
    path: str
    text: str

    def location(self, line: int) -> Location:
        return line_at(self.path, self.text, line)

    def passages(self) -> Iterator[Passage]:
        shown = re.sub(r"(?s)<!--.*?(-->|$)", lambda comment: "\n" * comment[0].count("\n"), self.text)
        lines = shown.splitlines()
        heading = lead = ""
        tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(lines))
        for token in (token for token in tokens if token.map):
            start, end = token.map or (0, 0)
            text = "\n".join(lines[start:end])
            if token.type in ("fence", "code_block"):
                yield Passage(token.content, start + 1 + (token.type == "fence"), True, heading, lead)
            elif token.type == "heading_open":
                heading, lead = text, ""
            elif token.type in ("paragraph_open", "tr_open", "html_block"):
                yield Passage(text, start + 1, False, heading, lead if token.level else "")
                if text.rstrip("* ").endswith((":", "：")):
                    lead = text
                elif not token.level:
                    lead = ""


def read_readme(snapshot: Snapshot) -> Readme | None:
    paths = at_root(snapshot, r"readme(\.\w+)?") or at_root(snapshot, r"(\.github/|docs/)?readme[^/]*")
    paths.sort(key=lambda path: not path.lower().endswith(".md"))
    return next((Readme(path, text) for path, text in texts(snapshot, paths[:1])), None)
