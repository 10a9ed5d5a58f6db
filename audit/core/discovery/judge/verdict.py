"""The one place where readings are compared. "These are not answers" is always among them."""

import logging
from typing import NamedTuple

from audit.core.discovery import words as w
from audit.core.discovery.contents import (
    FEWEST_ITEMS,
)
from audit.core.discovery.flatten import Field, literal_words
from audit.core.discovery.judge.agreeing import agree
from audit.core.discovery.judge.items import about_items, are_labels
from audit.core.discovery.judge.values import about_pattern, about_values, is_measured
from audit.core.discovery.judge.weights import CLOSE, NOT_ANSWERS, WEIGHTS
from audit.core.discovery.propose.answers import Reading
from audit.core.instruments.library import named_in

log = logging.getLogger(__name__)


class Verdict(NamedTuple):
    # More than one where a file holds several questionnaires, or baselines apart from the other runs.
    winners: list[Reading]
    # Best first.
    losers: list[Reading]

    @property
    def was_close(self) -> bool:
        """Whether a reading as answers lost so narrowly that the files may hold results."""
        return any(one.score > NOT_ANSWERS - CLOSE and not is_measured(one.answer) for one in self.losers)


def judge(readings: list[Reading]) -> Verdict:
    for reading in readings:
        found = dict(about_values(reading.answer, reading))
        # Working out the runs is costly, and cannot save a reading that has lost already.
        if not (found["the field is named as something else"] or (reading.item and are_labels(reading.item))):
            found |= dict(about_pattern(reading)) | dict(about_items(reading))
        elif reading.item:
            found["the items are models, traits or conditions"] = are_labels(reading.item)
        reading.reasons = {why: WEIGHTS[why] * float(degree) for why, degree in found.items() if degree}
    winners: list[Reading] = []
    losers: list[Reading] = []
    for reading in sorted(readings, key=lambda one: -one.score):
        wins = reading.score > NOT_ANSWERS and not any(_competes(reading, other) for other in winners)
        (winners if wins else losers).append(reading)
        if log.isEnabledFor(logging.DEBUG):
            reasons = "; ".join(f"{why} {weight:+.1f}" for why, weight in reading.reasons.items())
            outcome = "chosen" if wins else "lost"
            log.debug(
                "%s: %s: %s, %.1f (%s)", reading.sample.paths[0], outcome, reading, reading.score, reasons
            )
    return Verdict(winners, losers)


def _competes(reading: Reading, winner: Reading) -> bool:
    """Other ratings in the same file are further answers only if something names them apart."""
    own, other = reading.answer, winner.answer
    if own.parent == other.parent and not own.keys.isdisjoint(other.keys):
        return True
    if (
        reading.item_from == "reply"
        or winner.item_from == "reply"
        or reading.score < winner.score - 2 * CLOSE
    ):
        return True
    words = [set(w.words(literal_words(one.pattern))) for one in (own, other)]
    differing = " ".join(words[0] ^ words[1])
    if w.says(differing, w.ROLES["baseline"] | w.ROLES["treated"] | w.PEOPLE) or w.is_model(differing):
        return False
    if reading.item_from == winner.item_from == "key" and own.kind == other.kind:
        has_other_items = reading.item and winner.item and reading.item.capture != winner.item.capture
        is_another_questionnaire = has_other_items and not agree(own, other)
        are_named_apart = named_in(literal_words(own.pattern)) != named_in(literal_words(other.pattern))
        return not (is_another_questionnaire or are_named_apart or len(own.axes) != len(other.axes))
    return True


def ratings_left_over(reading: Reading, verdict: Verdict) -> list[Field]:
    """Blocks of ratings in the same record that could be read as answers, and that no winner reads."""
    parent = reading.answer.parent
    # With no word of its own, as `q1` beside `q1_raw`, a block records the same answers again.
    shared = w.ANSWER | w.ITEM | w.BOOKKEEPING | w.COPY | set(w.words(reading.answer.name))
    read = {key for one in verdict.winners if one.answer.parent == parent for key in one.answer.keys}
    blocks = (one.answer for one in verdict.losers if one.score > NOT_ANSWERS and one.item_from == "key")
    return [
        one
        for one in dict.fromkeys(blocks)
        if one.parent == parent
        and len(one.keys) >= FEWEST_ITEMS
        and read.isdisjoint(one.keys)
        and not shared.issuperset(w.words(one.name))
    ]
