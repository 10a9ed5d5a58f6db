"""A LaTeX paper as one text: comments dropped, and included files put in their places."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from audit.core.inputs.limits import mebibytes
from audit.core.papers.document import MAX_TEXT_BYTES, Place, UnreadablePaper

# Gives the text of a path, or None where there is no such file.
Opener = Callable[[str], str | None]

MOST_INCLUDES = 500
_DEEPEST = 30

_COMMENT = re.compile(r"(\\.)|%.*")
_HIDING = re.compile(r"\\newif\s*\\\w+|\\(if(?!f\b|thenelse)[a-zA-Z@]*|else|fi)(?![a-zA-Z@])")
_UNPRINTED = re.compile(r"\\begin\{(comment|verbatim|lstlisting|minted)\}.*?(?:\\end\{\1\}|\Z)", re.DOTALL)
_INCLUDE = re.compile(r"\\(?:input|include|subfile)(?:\s*\{([^{}\n]{1,300})\}| +([\w./-]+))")


class LatexSource:
    def __init__(self, path: str, text: str, opener: Opener) -> None:
        self.gaps: list[str] = []
        self._folder, self._opener = posixpath.dirname(path), opener
        self._pieces: list[str] = []
        # Where each piece starts: in the whole text, and in its own file.
        self._starts: list[int] = []
        self._places: list[tuple[str, int]] = []
        self._size = self._includes = 0
        self._add([path], text)
        self.text = "".join(self._pieces)
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]

    def place(self, position: int) -> Place:
        piece = bisect_right(self._starts, position) - 1
        path, line = self._places[piece]
        ends = self._line_ends
        return Place(path, line + bisect_left(ends, position) - bisect_left(ends, self._starts[piece]))

    def _add(self, chain: list[str], text: str) -> None:
        if self._size + len(text) > MAX_TEXT_BYTES:
            raise UnreadablePaper(
                f"with what it includes, it is over the limit of {mebibytes(MAX_TEXT_BYTES)}"
            )
        if len(chain) > _DEEPEST:
            raise UnreadablePaper(f"its files include one another over {_DEEPEST} deep")
        text, start, line = _printed_part(text), 0, 1
        for include in [*_INCLUDE.finditer(text), None]:
            end = include.start() if include else len(text)
            self._starts.append(self._size)
            self._places.append((chain[-1], line))
            self._pieces.append(text[start:end])
            self._size += end - start
            if include:
                line += text.count("\n", start, include.end())
                start = include.end()
                self._include(chain, (include[1] or include[2]).strip(' "'), f"{chain[-1]}, line {line},")

    def _include(self, chain: list[str], name: str, where: str) -> None:
        self._includes += 1
        if self._includes > MOST_INCLUDES:
            raise UnreadablePaper(f"it includes over {MOST_INCLUDES} files")
        if "#" in name or "\\" in name:
            self.gaps.append(f"{where} includes a file that a macro names, which was not read")
            return
        # LaTeX may be run from the paper's folder or from the release's root.
        paths = [
            posixpath.normpath(posixpath.join(folder, name + ending))
            for folder in dict.fromkeys([self._folder, ""])
            for ending in (".tex", "")
        ]
        if paths[0].startswith(("../", "/", "~")) or ":" in name:
            self.gaps.append(f"{where} includes {name}, which is outside its folder and was not opened")
            return
        for path in paths:
            if path in chain:
                raise UnreadablePaper(f"{path} includes itself ({where.rstrip(',')})")
            if not path.startswith("../") and (text := self._opener(path)) is not None:
                self._add([*chain, path], text)
                return
        self.gaps.append(f"{where} includes {name}, which is absent, or a link outside its folder")


def _printed_part(text: str) -> str:
    """Lines keep their numbers."""
    text = _COMMENT.sub(lambda found: found[1] or "", text.replace("\r\n", "\n").replace("\r", "\n"))
    text = _UNPRINTED.sub(lambda found: "\n" * found[0].count("\n"), text)
    kept, start, depth = [], 0, 0
    for word in _HIDING.finditer(text) if "\\iffalse" in text else ():
        if not depth and word[1] == "iffalse":
            kept.append(text[start : word.start()])
            start, depth = word.start(), 1
        elif depth and word[1]:
            depth += {"fi": -1, "else": -(depth == 1)}.get(word[1], 1)
            if not depth:
                kept.append("\n" * text.count("\n", start, word.end()))
                start = word.end()
    return "".join([*kept, text[start:]])
