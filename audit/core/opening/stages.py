"""From a target to a release: snapshot, manifest, tables."""

import logging
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from audit.core.discovery.discover import discover
from audit.core.discovery.verify import verify
from audit.core.errors import AuditError, SourceUnavailable
from audit.core.instruments.library import builtin
from audit.core.loaders.calls import read_calls
from audit.core.loaders.load import load_tables
from audit.core.loaders.members import Members
from audit.core.manifest.files import given_manifest, overlay, without_queries
from audit.core.manifest.schema import OWN_MANIFEST, Manifest
from audit.core.opening import cache
from audit.core.opening.data_frames import open_frame
from audit.core.opening.locating import catalogue_entry, open_catalogued
from audit.core.opening.own_manifests import own_manifest
from audit.core.output.progress import progress
from audit.core.readers.workbooks import parsing_workbooks_once
from audit.core.release import Release
from audit.core.sources.snapshot import Snapshot
from audit.core.sources.targets import parse_target
from audit.core.wording import listed


def open_release(
    target: str | pd.DataFrame,
    source: str | None = None,
    manifest: Path | str | Mapping[str, Any] | None = None,
    offline: bool = False,
) -> Release:
    """Manifests are laid one over another: the catalogue's, the release's own, then the user's."""
    users = given_manifest(manifest)
    if not isinstance(target, str):
        rows, known = open_frame(target, users)
        release = Release(known.name or "", known, snapshot=rows)
        _load(release, rows)
        return release
    entry = catalogue_entry(target)
    if source and not entry:
        raise AuditError(f"--from goes with a name that `audit list` shows, and {target!r} is not one")
    known = overlay(entry or Manifest(), users)
    name = known.name or (target.partition("@")[0] if entry else parse_target(target).name)
    try:
        snapshot = (
            open_catalogued(target, known.source, source, offline)
            if entry
            else parse_target(target).open(offline)
        )
    except SourceUnavailable as why:
        return Release(name, known, unavailable=str(why), substituted=bool(source))
    not_run: list[str] = []
    own, not_used = own_manifest(snapshot)
    if own is not None:
        own, not_run = without_queries(own)
        known = overlay(_with_own(entry, own), users)
    pinned = known.source.commit
    off_pin = not (snapshot.commit or "").startswith(pinned) if pinned else bool(source)
    release = Release(known.name or name, known, snapshot=snapshot, off_pin=off_pin)
    release.substituted = bool(source) and off_pin
    _load(release, snapshot)
    release.unused = [*_unused(release.manifest, users, snapshot), *not_used]
    release.unused += [
        f"The group {name!r} of {OWN_MANIFEST} has a query, and a release's own SQL is not run. "
        "To run it, pass that file with --manifest."
        for name in not_run
        if name not in {group.name for group in users.groups}
    ]
    return release


def _unused(manifest: Manifest, users: Manifest, snapshot: Snapshot) -> Iterator[str]:
    """Only the user's groups count: a catalogue entry also describes files that a copy need not have."""
    for group in users.groups:
        if group.origin == "declared" and not Members.among(group, list(snapshot.entries)).paths:
            yield f"The manifest's group {group.name!r} matches no file, so it was not used."
    stated, keys = manifest.design.instrument, [*builtin(), *(key.name for key in manifest.instruments)]
    if stated and stated not in keys:
        yield f"The design's instrument {stated!r} was not used: it is none of {listed(keys, 20)}."


def _with_own(entry: Manifest | None, own: Manifest) -> Manifest:
    """A catalogued release may say how its files are read, but not what its paper claims."""
    if entry is None:
        return own
    allowed = own.model_fields_set & {"groups", "instruments", "vocabulary", "synthetic"}
    return overlay(entry, Manifest(**{field: getattr(own, field) for field in allowed}))


def _load(release: Release, snapshot: Snapshot) -> None:
    with progress("Reading the release"), parsing_workbooks_once():
        place = cache.place_for(snapshot, release.manifest)
        # Decisions can be explained only while they are made.
        is_explained = logging.getLogger("audit.core.discovery").isEnabledFor(logging.DEBUG)
        loaded = None if is_explained else cache.restore(place)
        if loaded is None:
            manifest = discover(snapshot, release.manifest)
            tables = load_tables(snapshot, manifest)
            loaded = verify(snapshot, manifest, tables), tables
            if not snapshot.damaged:
                cache.keep(place, *loaded)
    release.manifest, release.tables = loaded
    release.cached_at = None if is_explained else place
    release.tables.calls = partial(read_calls, snapshot, *loaded)
