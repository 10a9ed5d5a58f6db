"""Looks for a catalogue entry's second-hand figures in the paper itself."""

import re
from collections.abc import Iterator

import pandas as pd

from audit.core.manifest.claims import Cells, Claim, Figure, Gain, IccPairs, Range
from audit.core.papers.document import Document, Place
from audit.core.release import Release
from audit.core.report_data.exhibits import Table
from checks.paper._tracing.sources import words_of

_CONTEXT, _TELLING_DIGITS = 70, 3
_COMMON_WORDS = {"that", "which", "with", "each", "every", "from", "paper", "table", "have", "over"}
_NOTE = (
    "This entry's figures were not taken from the paper itself. Each is shown here with the paper's words "
    "around it, where those best fit the claim. The same number may mean something else, so read the words. "
    "A figure that the entry worked out, or that is only in a picture, is not found."
)


def second_hand_figures(release: Release) -> list[Table]:
    papers = [document for document in release.papers if "readme" not in document.path.lower()]
    texts = [text for document in papers for text in _texts(document)]
    if not (release.manifest.paper.second_hand and texts):
        return []
    rows = [
        {"claim": claim.id, "of": label, "figure": ", ".join(figures)}
        | _sighting(figures, f"{label} {claim.text}", texts)
        for claim in release.manifest.claims
        for label, figures in _figures(claim)
    ]
    found = sum(row["place"] != "not found" for row in rows)
    title = f"Second-hand figures: {found} of {len(rows)} are printed in the paper"
    return [Table("paper_second_hand", title, pd.DataFrame(rows), _NOTE)] if rows else []


def _texts(document: Document) -> Iterator[tuple[Place, str]]:
    yield from ((table.place, " ".join(row)) for table in document.tables for row in table.rows)
    yield from document.passages


def _figures(claim: Claim) -> list[tuple[str, list[str]]]:
    """Figures that are printed together, with what they are of."""
    match claim:
        case Figure() | Gain():
            return [("", [claim.value])]
        case Range():
            return [("lowest", [claim.low]), ("highest", [claim.high])]
        case Cells():
            return [(" ".join(cell.where.values()), [cell.value]) for cell in claim.cells]
        case IccPairs():
            return [(pair.model, [pair.single, pair.average]) for pair in claim.pairs]
    return []


def _sighting(figures: list[str], about: str, texts: list[tuple[Place, str]]) -> dict[str, str]:
    pattern, wanted = re.compile(".{0,30}?".join(map(_pattern, figures))), set(words_of(about))
    sightings = [
        (place, text[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT])
        for place, text in texts
        for found in pattern.finditer(text)
    ]
    if sum(map(str.isdigit, "".join(figures).lstrip("-−0."))) < _TELLING_DIGITS:
        # Any paper prints a 6 somewhere, so a word of the claim must stand near it.
        telling = {word for word in wanted if len(word) > 3} - _COMMON_WORDS
        sightings = [sighting for sighting in sightings if telling & set(words_of(sighting[1]))]
    if not sightings:
        return {"place": "not found", "words around it": ""}
    place, words = max(sightings, key=lambda sighting: len(wanted & set(words_of(sighting[1]))))
    return {
        "place": f"page {place.page}" if place.page else f"{place.path}, line {place.line}",
        "words around it": words,
    }


def _pattern(figure: str) -> str:
    """The same digits and sign, with or without separators, a leading zero or a percent sign."""
    digits = re.sub(r"^0(?=\.)", "", figure.lstrip("+-−").removesuffix("%"))
    sign = "[-−–] ?" if figure[0] in "-−" else r"(?<![\d.,−])(?<!\s-)"
    return rf"{sign}{'0?' if digits[0] == '.' else ''}{re.escape(digits).replace(',', '[, ]?')}(?![.,]?\d)"
