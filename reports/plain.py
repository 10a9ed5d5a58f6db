"""Values as plain text that is safe to show. Every output passes a release's text through here."""

from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

from audit.core.output.unprintable import visible
from audit.core.report_data.findings import Location


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since paths and labels tend to differ at their ends."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1]}…{text[len(text) - tail :]}"


def one_line(text: object, most: int = 1000) -> str:
    return shortened(
        " ".join(filter(None, map(str.strip, visible(text).replace("\t", " ").split("\n")))), most
    )


def value_text(value: object) -> str:
    """An observed value, an expected one or a setting, of whatever type."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or (isinstance(value, Real) and value != value):
        return "undefined"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        number = float(value)
        return f"{number:,.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:,.6g}"
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {value_text(part)}" for key, part in value.items()) or "none"
    if isinstance(value, list | tuple | set | frozenset):
        parts = [value_text(part) for part in value]
        return ", ".join(parts if isinstance(value, list | tuple) else sorted(parts)) or "none"
    return str(value)


def place(location: Location) -> str:
    """`path:line`, then the column or JSON pointer if there is one."""
    line = f":{location.line}" if location.line else ""
    pointer = f" ({location.pointer})" if location.pointer else ""
    return f"{location.path}{line}{pointer}"


def percent(share: float) -> str:
    """A part is never rounded up to the whole, or down to nothing."""
    if 0.99 < share < 1:
        return "over 99%"
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def sentence(text: str) -> str:
    """End a reason, which is written as a clause, with a full stop."""
    return text if text.rstrip().endswith((".", "?", "!")) else f"{text.rstrip()}."


def words(name: object) -> str:
    """`not_checked` as `not checked`."""
    return str(name).replace("_", " ")
