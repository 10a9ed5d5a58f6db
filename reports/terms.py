"""The technical terms that a summary may use, in words that need no training in statistics."""

import re

_MEANINGS = {
    r"\bruns?\b": "A run is one pass through the questionnaire.",
    r"\bpersonas?\b|\bpresets?\b": "A persona, or preset, is a character that the model was told to play.",
    r"\bbaselines?\b": "The baseline is the model's score with no added context.",
    r"\bicc\b": "An ICC is how well repeated runs agree, where 1 is perfect.",
    r"\balpha\b": "Alpha is how well one trait's questions agree, where 1 is perfect.",
    r"\bsds?\b": "SD is the standard deviation.",
    r"\bpoints of (an|one) item\b": "Points of an item are steps on the answer scale.",
}


def explained(page: str) -> str:
    """The meanings of the terms in this HTML."""
    text = re.sub(r"<[^>]*>", " ", page)
    return " ".join(meaning for term, meaning in _MEANINGS.items() if re.search(term, text, re.IGNORECASE))
