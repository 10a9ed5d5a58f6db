"""The one owner of an output folder. It replaces the files that it wrote, all together, and no others."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from audit.core.errors import AuditError
from audit.core.manifest.files import to_toml
from audit.core.manifest.schema import Manifest
from audit.core.output.record import MANIFEST, Record, own_files, read_record, record_text
from audit.core.output.redaction import redacted
from audit.core.places import OUTPUT_DRAFTS, OUTPUT_MARK
from audit.core.wording import listed

# Text is written as it is, so render it from redacted values. A data frame is written as Parquet.
Content: TypeAlias = str | pd.DataFrame | Manifest

_ROWS_AT_ONCE = 250_000


def write_outputs(out: Path | str, files: Mapping[str, Content], inputs: Iterable[Path] = ()) -> None:
    """Make these the folder's only outputs. `inputs`, which this run read, are never removed."""
    folder = Path(out)
    try:
        with _alone_in(folder):
            own, kept = _own(folder), _names_in(folder, inputs)
            files = {name: files[name] for name in _writable(folder, files, own, kept)}
            stale = [name for name in own if own[name] and name not in files and name not in kept]
            with _drafts(folder) as drafts:
                written = {name: [_save(content, drafts / name)] for name, content in files.items()}
                _replace(folder, drafts, own, written, stale)
    except OSError as error:
        raise AuditError(f"{folder} cannot be written to: {error.strerror}") from None


def require_room(out: Path, names: Collection[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse before the work what `write_outputs` would refuse after it."""
    _writable(out, names, _own(out), _names_in(out, inputs))


def _save_table(frame: pd.DataFrame, path: Path) -> None:
    """Labels are stored as plain text, which every reader of Parquet groups and compares as expected."""
    table = pa.Table.from_pandas(redacted(frame), preserve_index=False)
    as_text = pa.schema(
        field.with_type(pa.large_string()) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    )
    with pq.ParquetWriter(path, as_text) as writer:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            writer.write_batch(batch.cast(as_text))


def _writable(folder: Path, names: Collection[str], own: dict[str, bool], kept: set[str]) -> list[str]:
    # A manifest is corrected in place and passed back with --manifest. It then stays as it is.
    names = [name for name in names if not (name == MANIFEST and name in kept and not own.get(name))]
    taken = [name for name in names if os.path.lexists(folder / name) and not own.get(name)]
    taken += [name for name in names if name in kept and name not in (MANIFEST, *taken)]
    if not taken:
        return names
    reasons = {True: "is read by this command", False: "was edited", None: "was not written by trait-audit"}
    which = listed(f"{folder / name} {reasons[own.get(name)]}" for name in taken)
    hint = " To use an edited manifest, pass it with --manifest." * (own.get(MANIFEST) is False)
    raise AuditError(
        f"{which}, so nothing was written. Choose another --out, or move what is in the way.{hint}"
    )


def _own(folder: Path) -> dict[str, bool]:
    def read(name: str) -> bytes | None:
        path = folder / name
        return path.read_bytes() if path.is_file() and not path.is_symlink() else None

    record = read_record(read)
    if record is not None:
        return own_files([name for name in record if (folder / name).exists()], read)
    paths = (path for pattern in ("*", "tables/*", "figures/*") for path in folder.glob(pattern))
    own = own_files({path.relative_to(folder).as_posix() for path in paths}, read)
    return {name: same and not _changed_later(folder, name) for name, same in own.items()}


def _changed_later(folder: Path, name: str) -> bool:
    """With no record, an edit shows only in a file's time: it is later than the last file of its run."""
    last = folder / ("files.parquet" if name.endswith(".parquet") else "report.html")
    seconds = 1
    if name == "report.html":
        last, seconds = folder / "report.json", 60
    if name in (MANIFEST, "diff.json") or not last.exists():
        return False
    return (folder / name).stat().st_mtime > last.stat().st_mtime + seconds


def _names_in(folder: Path, paths: Iterable[Path]) -> set[str]:
    root = folder.resolve()
    places = (path.resolve() for path in paths)
    return {place.relative_to(root).as_posix() for place in places if place.is_relative_to(root)}


def _save(content: Content, path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        _save_table(content, path)
    else:
        text = content if isinstance(content, str) else to_toml(redacted(content))
        path.write_bytes(text.encode(errors="backslashreplace"))
    return _digest(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _replace(folder: Path, drafts: Path, own: dict[str, bool], written: Record, stale: list[str]) -> None:
    """The record first lists the old files and the new, so a run that is killed here disowns neither."""
    for name in written:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    before = {name: [_digest(folder / name)] if same else [] for name, same in own.items()}
    _record(folder, drafts, before | {name: before.get(name, []) + new for name, new in written.items()})
    for name in stale:
        (folder / name).unlink()
    for name in written:
        (drafts / name).replace(folder / name)
    _record(folder, drafts, {name: before[name] for name in before if name not in stale} | written)
    for parent in sorted({parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


def _record(folder: Path, drafts: Path, record: Record) -> None:
    (drafts / OUTPUT_MARK).write_text(record_text(record), "utf-8")
    (drafts / OUTPUT_MARK).replace(folder / OUTPUT_MARK)


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    drafts = folder / OUTPUT_DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir(parents=True)
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _alone_in(folder: Path) -> FileLock:
    """Two commands with one --out take turns. The lock is kept elsewhere, to leave the folder clean."""
    user, place = (hashlib.sha256(os.fsencode(path)).hexdigest() for path in (Path.home(), folder.resolve()))
    return FileLock(Path(tempfile.gettempdir(), f"trait-audit-{user[:8]}-{place[0]}.lock"))
