"""Decides which files a command's target, --from and manifest stand for."""

from dataclasses import replace
from pathlib import Path

from audit.core.catalogue import entries
from audit.core.errors import AuditError
from audit.core.manifest.schema import Manifest, Source
from audit.core.sources.folder import FolderSnapshot
from audit.core.sources.snapshot import Snapshot
from audit.core.sources.targets import Target, parse_target


def catalogue_entry(target: str) -> Manifest | None:
    """A catalogue name wins over a folder of that name, which `./NAME` still reaches.

    An address on GitHub has its repository's entry, unless it asks for a revision other than the entry's.
    """
    name = target.partition("@")[0]
    if name in entries.names():
        return entries.entry(name)
    if not target.startswith(("github:", "https://github.com/")):
        return None
    place = parse_target(target)
    if not place.remote or not (found := entries.name_at(place.address)):
        return None
    entry = entries.entry(found)
    return entry if place.revision is None or _is_pinned(place.revision, entry.source) else None


def open_catalogued(target: str, source: Source, elsewhere: Path | str | None, offline: bool) -> Snapshot:
    name, at, text = target.partition("@")
    revision = text if at else None
    if elsewhere:
        return _substitute(parse_target(str(elsewhere)), revision, source, offline)
    if source.bundled:
        if at:
            raise AuditError(f"{name} ships with trait-audit, so it has no revision {revision!r}")
        return FolderSnapshot(entries.FOLDER / source.bundled, "the copy that ships with trait-audit")
    if not source.url:
        raise AuditError(f"the manifest of {name} gives no address; pass a copy with --from PATH")
    wanted = source.commit if revision is None or _is_pinned(revision, source) else revision
    return replace(parse_target(source.url), revision=wanted).open(offline)


def _substitute(place: Target, revision: str | None, source: Source, offline: bool) -> Snapshot:
    if place.revision is not None:
        if revision is not None and revision != place.revision:
            raise AuditError(f"the target names revision {revision!r} and --from names {place.revision!r}")
        return place.open(offline)
    if revision is not None:
        # An unpacked archive of the pinned commit has no history. The report says that it is unconfirmed.
        unpacked = _is_pinned(revision, source) and not place.has_revisions
        return replace(place, revision=None if unpacked else revision).open(offline)
    # Where the release ships no results, the user's own are among the working files and in no commit.
    holds_own_results = place.has_working_files and not source.ships_results
    if source.commit and not holds_own_results and place.holds(source.commit, offline):
        return replace(place, revision=source.commit).open(offline)
    return place.open(offline)


def _is_pinned(revision: str, source: Source) -> bool:
    # Git takes no abbreviation shorter than four characters.
    return len(revision) >= 4 and (source.commit or "").startswith(revision.lower())
