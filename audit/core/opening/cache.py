"""Keeps the discovered manifest and the tables, so that a second audit of the same content reads no files."""

import hashlib
import json
import shutil
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from audit.core.instruments.instrument import Instrument
from audit.core.manifest.schema import Manifest
from audit.core.places import cache_root
from audit.core.sources.snapshot import Snapshot
from audit.core.tables import COLUMNS, Tables

_STORED = [name for name in COLUMNS if name != "calls"]
# Each row group would repeat the dictionary of paths, and nothing here skips rows by their statistics.
_READ_WHOLE = {"row_group_size": 2**26, "write_statistics": False}


def place_for(snapshot: Snapshot, manifest: Manifest) -> Path:
    key = hashlib.sha256(
        f"{snapshot.digest}{manifest.model_dump_json()}{code_version('audit/core')}".encode()
    )
    return cache_root() / "tables" / key.hexdigest()[:32]


def restore(place: Path) -> tuple[Manifest, Tables] | None:
    """None if nothing is there. A damaged entry is cleared away, to be rebuilt."""
    if not place.exists():
        return None
    try:
        checksums = json.loads((place / "checksums.json").read_bytes())
        about = json.loads(_verified(place / "about.json", checksums))
        frames = {
            name: pd.read_parquet(pa.BufferReader(_verified(place / f"{name}.parquet", checksums)))
            for name in _STORED
        }
    except (OSError, ValueError, LookupError, TypeError):
        shutil.rmtree(place, ignore_errors=True)
        return None
    for name, frame in frames.items():
        # Parquet forgets that a column with no values was categorical.
        frames[name] = frame.astype(COLUMNS[name])
    instruments = {name: Instrument.model_validate(key) for name, key in about["instruments"].items()}
    tables = Tables(
        **frames, factors=about["factors"], attributes=about["attributes"], instruments=instruments
    )
    return Manifest.model_validate(about["manifest"]), tables.humans_apart()


def keep(place: Path, manifest: Manifest, tables: Tables) -> None:
    """An entry appears whole or not at all. Losing a race, or having no room, only costs time later."""
    tables = tables.with_humans()
    about = {
        "manifest": manifest.model_dump(mode="json", by_alias=True),
        "factors": tables.factors,
        "attributes": tables.attributes,
        "instruments": {name: key.model_dump() for name, key in tables.instruments.items()},
    }
    with suppress(OSError):
        place.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=place.parent, prefix="partial-") as scratch:
            draft = Path(scratch) / "entry"
            draft.mkdir()
            (draft / "about.json").write_text(json.dumps(about))
            for name in _STORED:
                getattr(tables, name).to_parquet(draft / f"{name}.parquet", index=False, **_READ_WHOLE)
            checksums = {file.name: zlib.crc32(file.read_bytes()) for file in draft.iterdir()}
            (draft / "checksums.json").write_text(json.dumps(checksums))
            draft.rename(place)


def _verified(file: Path, checksums: dict[str, int]) -> bytes:
    data = file.read_bytes()
    if zlib.crc32(data) != checksums[file.name]:
        raise ValueError(f"{file} is damaged")
    return data


@cache
def code_version(package: str) -> str:
    """A package's source itself, since an install from git can change with no new version number.

    The versions of Python and of the installed libraries count too.
    """
    folder = Path(__file__).parents[3] / package
    files = [file for kind in ("py", "toml") for file in folder.rglob(f"*.{kind}")]
    libraries = sorted({found.name for place in sys.path for found in Path(place).glob("*.dist-info")})
    source = b"".join(file.read_bytes() for file in sorted(files))
    return hashlib.sha256(source + ascii([sys.version, libraries]).encode()).hexdigest()
