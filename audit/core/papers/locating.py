"""Reads the paper that a user names, or the README and the papers of a release."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from audit.core.errors import AuditError
from audit.core.inputs.limits import mebibytes
from audit.core.inputs.text import decode
from audit.core.papers.document import (
    MAX_PDF_BYTES,
    MAX_TEXT_BYTES,
    MAX_TEXT_LINES,
    Document,
    UnreadablePaper,
)
from audit.core.papers.latex import read_latex
from audit.core.papers.latex_source import Opener
from audit.core.papers.markdown import read_markdown
from audit.core.papers.pdf import read_pdf
from audit.core.sources.snapshot import Snapshot, Unreadable
from audit.core.wording import listed

MOST_PAPERS = 6

_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_NAMED_AS_A_PAPER = re.compile(
    r"(?<![a-z])(?:papers?|articles?|manuscript|preprint|arxiv|thesis|submission|camera.?ready|supplement\w*)(?![a-z])"
)
_NOT_A_PAPER = re.compile(
    r"(?<![a-z])(?:fig\w*|plots?|images?|imgs?|charts?|graphics|slides|presentation|poster|references|related|literature"
    r"|stimuli|prompts?|outputs?|responses|data|node_modules|templates?)(?![a-z])"
)


def read_named(path: Path) -> Document:
    """Paths are given from the paper's folder, outside which nothing is opened."""
    try:
        if not path.is_file():
            raise UnreadablePaper(
                "it is a folder; name its main file" if path.is_dir() else "there is no such file"
            )
        _refuse_if_unfit(path.name, size := path.stat().st_size)
        if not size:
            raise UnreadablePaper("it is empty")
        return _read(path.name, path.read_bytes(), partial(_text_in_folder, path.parent.resolve()))
    except UnreadablePaper as why:
        raise AuditError(f"the paper {path} cannot be read: {why}") from None
    except OSError as why:
        raise AuditError(f"the paper {path} cannot be read: {why.strerror}") from None


def read_released(snapshot: Snapshot) -> Iterator[Document]:
    """One that cannot be read comes with nothing but the reason."""
    paths = _papers_in(snapshot)
    for path in paths[:MOST_PAPERS]:
        try:
            _refuse_if_unfit(path, snapshot.entries[path].size)
            [(_, data)] = snapshot.read([path])
            if isinstance(data, Unreadable):
                raise UnreadablePaper(f"it is {data.reason}")
            yield _read(path, data, partial(_text_in_snapshot, snapshot))
        except UnreadablePaper as why:
            yield Document(path, gaps=[f"{path} was not read: {why}"])
    if others := paths[MOST_PAPERS:]:
        yield Document(
            "", gaps=[f"only {MOST_PAPERS} papers are read, so name one of {listed(others, 3)} with --paper"]
        )


def _papers_in(snapshot: Snapshot) -> list[str]:
    """LaTeX is quicker and surer to read, so a release that has it is spared its PDFs."""
    names = {path: path.lower() for path, entry in snapshot.entries.items() if not entry.skipped}
    readmes = [path for path, name in names.items() if name in [f"readme{ending}" for ending in _MARKDOWN]]
    sources = [
        path
        for path, name in names.items()
        if name.endswith(".tex") and snapshot.entries[path].size <= MAX_TEXT_BYTES
    ]
    latex = [
        path for path, data in snapshot.read(sources) if isinstance(data, bytes) and _is_a_latex_paper(data)
    ]
    endings = _MARKDOWN if latex else (*_MARKDOWN, ".pdf")
    others = [
        path
        for path, name in names.items()
        if name.endswith(endings)
        and (_NAMED_AS_A_PAPER.search(name) or (name.endswith(".pdf") and "/" not in name))
        and not _NOT_A_PAPER.search(name)
        and not posixpath.basename(name).startswith("readme")
    ]
    return [*readmes, *latex, *others]


def _is_a_latex_paper(data: bytes) -> bool:
    found = re.search(r"^[ \t]*\\documentclass\s*(?:\[[^\]]*\])?\s*\{(\w+)", decode(data), re.MULTILINE)
    return bool(found and found[1] not in ("standalone", "beamer", "subfiles"))


def _refuse_if_unfit(name: str, size: int) -> None:
    if not name.lower().endswith((".tex", ".pdf", *_MARKDOWN)):
        raise UnreadablePaper("only LaTeX (.tex), PDF (.pdf) and Markdown (.md) are read")
    limit = MAX_PDF_BYTES if name.lower().endswith(".pdf") else MAX_TEXT_BYTES
    if size > limit:
        raise UnreadablePaper(f"it is over the limit of {mebibytes(limit)}")


def _read(path: str, data: bytes, opener: Opener) -> Document:
    if path.lower().endswith(".pdf"):
        return read_pdf(path, data)
    if "\0" in (text := decode(data)):
        raise UnreadablePaper("it is not text")
    if text.count("\n") > MAX_TEXT_LINES:
        raise UnreadablePaper(f"it is over the limit of {MAX_TEXT_LINES:,} lines")
    return read_latex(path, text, opener) if path.lower().endswith(".tex") else read_markdown(path, text)


def _text_in_folder(folder: Path, name: str) -> str | None:
    try:
        path = (folder / name).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            return None
        _refuse_if_unfit(".tex", path.stat().st_size)
        return decode(path.read_bytes())
    except (OSError, RuntimeError):  # The second is a loop of links.
        return None


def _text_in_snapshot(snapshot: Snapshot, path: str) -> str | None:
    if path not in snapshot.entries:
        return None
    _refuse_if_unfit(".tex", snapshot.entries[path].size)
    [(_, text)] = snapshot.read_text([path])
    return None if isinstance(text, Unreadable) else text
