"""A reply that cannot be parsed, or a score with no answers, is replaced by a number.

Method:
    Finds each place where a constant number stands in for a number read from a reply: the other branch
    of a condition, `or 3`, the default of `get`, `next` or a `defaultdict`, `fillna`, a masked assignment,
    an `except` around the conversion, a starting value that survives, or a last `return` or `case`.
    Constants are followed through names, and replies
    through helpers and files. A random number counts too, and so does 0 for the mean of a trait with no
    items. A negative marker does not if the code tests that very value, and makes a note if other code
    leaves such markers out. Where the data store the number against a reply that does not support it,
    the finding is an error and gives the count. It cannot see a default that is read from a settings file
    or applied inside a library.

Consequence:
    Refusals and garbled replies are scored as answers. A midpoint pulls every trait towards neutral,
    and a marker such as -999 is summed into the scores.

Example:
    `return int(found.group()) if found else 3`

Remedy:
    Return `None`, store the raw reply, and report how many answers are missing.
"""

import ast

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code.program import Program
from checks.code._analysis.evidence import stored_defaults
from checks.code._analysis.fallbacks import EMPTY, Fallbacks
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome


def check(release: Release, program: Program, fallbacks: Fallbacks) -> Outcome:
    found = (
        _finding(release, program, nodes, cause, value) for (_, cause, value), nodes in fallbacks.items()
    )
    return outcome(program, found)


def _finding(
    release: Release, program: Program, nodes: list[ast.expr], cause: str, value: float | str
) -> Finding:
    label = value if isinstance(value, str) else f"{value:g}"
    if cause == EMPTY:
        message = (
            f"In {where(nodes[0])}, a score with no answers becomes {label}, which reads as a measurement."
        )
    else:
        message = (
            f"In {where(nodes[0])}, a reply with no readable answer becomes "
            f"{label} instead of a missing value."
        )
    data = stored_defaults(release.tables, program, None if isinstance(value, str) else value, cause != EMPTY)
    return finding(nodes, cause, message, subject={"value": label}, observed=value, **data)
