"""Corrections as switches, so that the effect of each can be shown alone and with the others."""

from collections.abc import Mapping

import pandas as pd

from audit.core.errors import AuditError
from audit.core.report_data.exhibits import Table
from audit.core.wording import listed
from reanalysis.pipelines.options import Options

# A pipeline's corrections: each one's name, and what it does in a sentence.
Corrections = Mapping[str, str]

AS_PUBLISHED = "as-published"
# No correction, where the authors' own method is not known.
UNCORRECTED = "uncorrected"
CORRECTED = "corrected"


def in_force(corrections: Corrections, options: Options) -> frozenset[str]:
    """The corrections that `options` leaves on."""
    unknown = sorted(options.without - corrections.keys())
    if unknown:
        known = listed(corrections, most=len(corrections)) or "none"
        raise AuditError(
            f"No correction is named {listed(map(repr, unknown))}. The analysis of these data has: {known}."
        )
    return frozenset(corrections) - options.without


def alone(correction: str) -> str:
    """The name of the variant that has this correction and no other."""
    return f"only-{correction}"


def variants(
    corrections: Corrections, options: Options, origin: str = AS_PUBLISHED
) -> dict[str, frozenset[str]]:
    """The switches of each variant: none, each correction in force alone, then all of them together."""
    active = in_force(corrections, options)
    singly = {alone(name): frozenset([name]) for name in corrections if name in active}
    return {origin: frozenset(), **singly, CORRECTED: active}


def switches_table(corrections: Corrections, options: Options) -> Table:
    active = in_force(corrections, options)
    rows = [(name, "on" if name in active else "off", text) for name, text in corrections.items()]
    frame = pd.DataFrame(rows, columns=["correction", "switch", "what_it_does"])
    return Table("switches", "The corrections", frame, note="`--without NAME` switches one off.")


def settings(corrections: Corrections, options: Options) -> dict[str, str | int | float | bool | None]:
    """What an `Analysis` records in order to be repeated."""
    active = in_force(corrections, options)
    return {
        "seed": options.seed,
        "resamples": options.resamples,
        "corrections": ", ".join(name for name in corrections if name in active) or "none",
    }
