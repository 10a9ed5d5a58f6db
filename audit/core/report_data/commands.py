"""The command that a report gives for making it again."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from audit.core.output.redaction import redacted, shown_path


def command_line(words: Iterable[object], options: Mapping[str, object]) -> str:
    """A `Path` is shown without the user's folders. An option that is None, False or empty is left out."""
    parts = ["audit", *map(_word, words)]
    for name, value in options.items():
        flag = "--from" if name == "source" else f"--{name.replace('_', '-')}"
        if value is True:
            parts.append(flag)
        elif value is not None and value is not False and (text := _word(value)):
            parts += [flag, text]
    return shlex.join(parts)


def _word(value: object) -> str:
    if isinstance(value, Path):
        return shown_path(value)
    return redacted(",".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
