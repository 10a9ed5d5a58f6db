"""The tables and text of a PDF."""

import json
import re
import subprocess
import sys
import unicodedata
from itertools import pairwise
from pathlib import Path

from audit.core.papers.document import (
    MAX_PDF_PAGES,
    MAX_PDF_SECONDS,
    Document,
    Passage,
    Place,
    UnreadablePaper,
)
from audit.core.papers.layout import layout_of
from audit.core.papers.pdf_lines import Line, Word, lines_of
from audit.core.papers.pdf_tables import tables_on
from audit.core.wording import counted, listed

# A page with fewer words is a picture, with at most a stamp or a number on it.
_FEWEST_WORDS = 5
# A page with this many numbers in one margin has numbered lines.
_NUMBERED_LINES = 8


def read_pdf(path: str, data: bytes) -> Document:
    pages = _pages(data)
    pictures = [number for number, words in enumerate(pages, 1) if len(words) < _FEWEST_WORDS]
    if len(pictures) == len(pages):
        raise UnreadablePaper("it holds no text, so it may be a scan. Give its LaTeX, or a PDF with text")
    document = Document(path)
    if pictures:
        document.gaps.append(f"{path} has {counted(len(pictures), 'page')} with no text ({listed(pictures)})")
    for number, words in enumerate(pages, 1):
        place, lines = Place(path, page=number), lines_of(_without_line_numbers(words))
        document.passages.append(Passage(place, _running_text(lines)))
        tables, rows_left_out = tables_on(lines, place)
        if rows_left_out:
            rows = counted(rows_left_out, "row")
            document.gaps.append(
                f"{rows} of figures on page {number} of {path} belong to no table that was read"
            )
        for table in tables:
            if layout_of(table):
                document.tables.append(table)
            else:
                name = " ".join(table.caption.split()[:2]).rstrip(":.")
                document.gaps.append(f"no figures were read from {name} on page {number} of {path}")
    return document


def _pages(data: bytes) -> list[list[Word]]:
    # -P keeps the working folder, which may be a release, off the path for imports.
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_words.py")), str(MAX_PDF_PAGES)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=MAX_PDF_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise UnreadablePaper(f"it took over the limit of {MAX_PDF_SECONDS} seconds to read") from None
    except subprocess.CalledProcessError:
        raise UnreadablePaper(
            "the PDF reader stopped on it: it is damaged, or needs too much memory"
        ) from None
    if isinstance(pages := json.loads(done.stdout), str):
        raise UnreadablePaper(pages)
    # NFKC gives plain letters for ligatures and mathematical italics.
    return [[Word(_normal(text), *measures) for text, *measures in words] for words in pages]


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", text))


def _without_line_numbers(words: list[Word]) -> list[Word]:
    """A draft numbers its lines in a margin, which no other word reaches."""
    others = [word for word in words if not word.text.isdecimal()]
    if not others:
        return words
    left, right = min(word.left for word in others), max(word.right for word in others)
    inside = [word for word in words if word.right > left and word.left < right]
    outside = [word.text for word in words if word.right <= left or word.left >= right]
    steps = sum(int(b[:9]) - int(a[:9]) == 1 for a, b in pairwise(outside) if (a + b).isdecimal())
    return inside if steps >= _NUMBERED_LINES else words


def _running_text(lines: list[Line]) -> str:
    return " ".join(line.text for line in lines).replace("\xad ", "-")
