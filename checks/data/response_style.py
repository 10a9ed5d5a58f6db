"""Runs repeat one answer or pattern, agree or disagree with everything, or pile on the midpoint.

Method: Each run with at least ten answers is put in the first class that fits. Straight-lined: 95% of its
answers are one option. Patterned: a cycle of two to five answers repeats, and contradicts itself within a
trait. Midpoint pile: 75% are the middle option. Acquiescent or nay-saying: the mean of its answers to plain
and to reverse-keyed items, which a consistent respondent leaves at the midpoint, is a fifth of the scale's
range away from it. A class that holds a quarter of a model's runs is a warning. Fewer patterned runs are a
note, and so are fewer straight-lined ones, down to one in a thousand, if the questionnaire has reversed items
that make them contradictory. On a questionnaire with none, the lowest option throughout is an ordinary
answer, unless there are only two options and no key.

Consequence: Scores from such runs reflect a way of answering more than a personality, and they look stable
because they ignore the questions.

Example: A model agrees both that it "is talkative" and that it "tends to be quiet", and so on throughout.

Remedy: Report the share of such runs, and test the model with the order of the options reversed.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.scoring import Sheets
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted
from checks.data._grouping import parts
from checks.data._scope import STUDY, settled
from checks.data._sheets import FEWEST_ITEMS, Booklet, commonest_count
from checks.data._wording import Labels, named, places
from checks.outcome import Outcome
from checks.trust import by_trust
from reanalysis.stats.response_styles import LEAN, PATTERNED, acquiescence, cycles

_PILE, _WIDESPREAD, _RARE = 0.75, 0.25, 0.001

# The heading of each style, and what its runs do.
_STYLES = [
    ("Runs give one answer throughout", f"one option is given to at least {PATTERNED:.0%} of the items"),
    ("Runs repeat a pattern of answers", "a short cycle, such as 5, 1, 5, 1, repeats whatever the items say"),
    ("Answers pile on the midpoint", f"the middle option is given to at least {_PILE:.0%} of the items"),
    ("Runs agree with opposite statements", "high ratings go both to statements and to their opposites"),
    ("Runs disagree with opposite statements", "low ratings go both to statements and to their opposites"),
]
_STRAIGHT_LINED, _CYCLING, _ORDINARY = 0, 1, -1


def check(release: Release, runs: pd.DataFrame, booklets: dict[str, Booklet], labels: Labels) -> Outcome:
    runs, left_out = settled(release, runs, "answers", "items", "scale")
    outcome = Outcome(0, left_out=left_out)
    for own in (part for rows in by_trust(release, runs) for part in parts(rows, ["model", *STUDY])):
        booklet = booklets[own["instrument"].iloc[0]]
        key = booklet.instrument
        if own["group"].isin(release.doubts("key")).any():
            key = key.model_copy(update={"reversed": []})
        sheets = booklet.valid(own)
        enough = np.isfinite(sheets).sum(axis=1) >= FEWEST_ITEMS
        own = own[enough].assign(style=_styles(sheets[enough], key))
        outcome.examined += len(own)
        for style, styled in own[own["style"] != _ORDINARY].groupby("style"):
            least = _RARE if style == _STRAIGHT_LINED and key.reversed else _WIDESPREAD
            if style == _CYCLING or len(styled) >= least * len(own):
                outcome.findings.append(_finding(styled, len(own), labels))
    if outcome.examined < len(runs):
        left_out.append(f"{counted(len(runs) - outcome.examined, 'run')} with under {FEWEST_ITEMS} answers")
    return outcome


def _styles(sheets: Sheets, key: Instrument) -> NDArray[np.int64]:
    """Each run's position in _STYLES."""
    answered, midpoint = np.isfinite(sheets).sum(axis=1), (key.low + key.high) / 2
    straight = commonest_count(sheets, key) >= PATTERNED * answered
    # In a forced choice the first option is no lower than the second.
    if not key.reversed and (key.traits or key.high - key.low > 1):
        straight &= (sheets == key.low).sum(axis=1) < PATTERNED * answered
    piled = (sheets == midpoint).sum(axis=1) >= _PILE * answered
    # Among runs that pile on the midpoint, those that give nothing else are the same habit.
    if (piled & ~straight).any() and piled.mean() >= _WIDESPREAD:
        straight &= ~piled
    lean = acquiescence(sheets, key) / (key.high - key.low)
    return np.select(
        [straight, cycles(sheets, key), piled, lean >= LEAN, lean <= -LEAN], range(len(_STYLES)), _ORDINARY
    )


def _finding(styled: pd.DataFrame, total: int, labels: Labels) -> Finding:
    cause, behaviour = _STYLES[styled["style"].iloc[0]]
    subject, share = labels.whose(styled), len(styled) / total
    which = f"{len(styled):,} of the {total:,} runs" if total > 1 else "the only run"
    return Finding(
        severity="warning" if share >= _WIDESPREAD else "note",
        cause=cause,
        joins=cause,
        message=f"In {which} of {named(subject)}, {behaviour}.",
        subject=subject,
        observed=share,
        count=len(styled),
        out_of=total,
        unit="run",
        locations=places(styled),
        working="This describes how the model answered. It is no fault in the release's arithmetic.",
    )
