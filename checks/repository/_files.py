"""Finding and reading a repository's small files."""

import re
from collections.abc import Iterator

from audit.core.inputs import limits
from audit.core.report_data.findings import Location
from audit.core.source_code.secrets import redact
from audit.core.source_code.source import EXCERPT_LENGTH
from audit.core.sources.snapshot import Snapshot, Unreadable
from checks.outcome import NotChecked

_RESULTS = (".csv", ".json", ".jsonl")


def matching(snapshot: Snapshot, pattern: str) -> list[str]:
    """The paths that end in `pattern`, at the start of a name and in any case. The shallowest come first."""
    ending = re.compile(rf"(?:^|/)(?:{pattern})$", re.I)
    # Results can be nearly all of a release's paths, and are never what is looked for.
    possible = (path for path in snapshot.entries if not path.endswith(_RESULTS) or "package" in path)
    found = (path for path in possible if ending.search(path) and not snapshot.entries[path].skipped)
    return sorted(found, key=lambda path: path.count("/"))


def root_of(snapshot: Snapshot) -> str:
    """The folder that holds everything, as an unpacked archive has; usually none."""
    paths = list(snapshot.entries)
    top = paths[0].partition("/")[0] + "/" if paths else ""
    return top if paths and paths[0].startswith(top) and paths[-1].startswith(top) else ""


def at_root(snapshot: Snapshot, pattern: str) -> list[str]:
    """As `matching`, for the whole path. A link counts, since it is there."""
    whole = re.compile(rf"(?:{re.escape(root_of(snapshot))})?(?:{pattern})", re.I)
    return [path for path in snapshot.entries if whole.fullmatch(path)]


def texts(snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, str]]:
    """What cannot be read cannot be said to lack anything, so it stops the check."""
    if large := [path for path in paths if snapshot.entries[path].size > limits.MAX_SOURCE_BYTES]:
        raise NotChecked(f"{large[0]} is over the limit of {limits.mebibytes(limits.MAX_SOURCE_BYTES)}")
    for path, text in list(snapshot.read_text(paths)):
        if isinstance(text, Unreadable):
            raise NotChecked(f"{path} was not read: {text.reason}")
        yield path, text


def line_at(path: str, text: str, line: int) -> Location:
    lines = text.splitlines()
    excerpt = redact(lines[line - 1].strip())[:EXCERPT_LENGTH] if 0 < line <= len(lines) else None
    return Location(path=path, line=line, excerpt=excerpt)
