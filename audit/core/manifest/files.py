"""Manifests as TOML, and one manifest laid over another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.manifest.schema import NAMED_LISTS, VERSION, Manifest
from audit.core.output.unprintable import escaped

_HEADER = """\
# How trait-audit understood this release. Correct it, and pass it back with --manifest.
# A guessed group keeps its doubts until you set origin = "declared". skip = "reason" leaves a group out.

"""


def parse_manifest(text: str, name: str) -> Manifest:
    return validated(Manifest, parse_toml(text, name), name)


def read_manifest(path: Path) -> Manifest:
    return parse_manifest(read_settings_text(path), str(path))


def given_manifest(given: Path | str | Mapping[str, Any] | None) -> Manifest:
    """What a user passes as `manifest`: a file, or what such a file would parse to."""
    if isinstance(given, Mapping):
        return validated(Manifest, dict(given), "the manifest")
    return read_manifest(Path(given)) if given else Manifest()


def without_queries(manifest: Manifest) -> tuple[Manifest, list[str]]:
    """A release's own SQL is never run. Also gives the names of the groups that were left out."""
    names = [group.name for group in manifest.groups if group.query is not None]
    kept = [group for group in manifest.groups if group.query is None]
    return manifest.model_copy(update={"groups": kept}) if names else manifest, names


def to_toml(manifest: Manifest) -> str:
    body = manifest.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude_none=True)
    # The origin is the line that a user changes, so it is written even where it is the default.
    for written, group in zip(body.get("groups", []), manifest.groups, strict=True):
        written["origin"] = group.origin
    # A query reads best on its own lines, but TOML's long strings do not keep a carriage return.
    is_readable = any(group.query for group in manifest.groups) and "\\r" not in manifest.model_dump_json()
    return _HEADER + escaped(tomli_w.dumps({"version": VERSION} | body, multiline_strings=is_readable))


def overlay(base: Manifest, over: Manifest) -> Manifest:
    """Groups, claims and the like are replaced one by one, and settings key by key."""
    changes: dict[str, Any] = {}
    for field in over.model_fields_set:
        old, new = getattr(base, field), getattr(over, field)
        if key := NAMED_LISTS.get(field):
            changes[field] = list({getattr(entry, key): entry for entry in [*old, *new]}.values())
        else:
            changes[field] = _merged(old, new)
    return base.model_copy(update=changes)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(new, dict) and isinstance(old, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if hasattr(new, "model_fields_set"):
        changes = {field: _merged(getattr(old, field), getattr(new, field)) for field in new.model_fields_set}
        return old.model_copy(update=changes)
    return new
