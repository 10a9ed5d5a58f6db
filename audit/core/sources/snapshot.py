"""A snapshot: the files of one commit or folder, listed up front and read in batches."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from audit.core.errors import AuditError
from audit.core.inputs import limits
from audit.core.inputs.text import decode
from audit.core.output.record import MANIFEST, SIGNS, own_files
from audit.core.output.redaction import remember_keys_in
from audit.core.places import OUTPUT_MARK

LINK = "a symbolic link, which is never followed"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def path_text(name: bytes) -> str:
    """A file name that can be stored and printed, whatever bytes it holds."""
    return name.decode(errors="backslashreplace")


class Entry(NamedTuple):
    path: str
    size: int
    # Where the content is kept: a blob id, or a place on disk.
    address: str = ""
    # Why this is never opened: it is a link, a submodule or a virtual environment.
    skipped: str | None = None


@dataclass(frozen=True)
class Unreadable:
    """Stands in for content that could not be had."""

    reason: str


class Snapshot(ABC):
    """`entries` maps each path, with forward slashes and in sorted order, to what is there."""

    def __init__(self, source: str, commit: str | None, entries: Iterable[Entry]) -> None:
        self.source = source
        self.commit = commit
        # Set once content turns out to be lost or corrupt, which `digest` may not show.
        self.damaged = False
        # Set if the remote could not be asked whether this is still the commit that was meant.
        self.outdated: str | None = None
        self.entries = {entry.path: entry for entry in sorted(_within_limits(entries, source))}
        # What trait-audit itself wrote here. It is left out of `entries`.
        self.outputs = sorted(self._own_outputs())
        for path in self.outputs:
            del self.entries[path]
        remember_keys_in(self.entries)

    @property
    @abstractmethod
    def digest(self) -> str:
        """Changes whenever a name or any content does."""

    @abstractmethod
    def _contents(self, entries: list[Entry]) -> Iterator[bytes | Unreadable]:
        """One value for each entry, in order."""

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | Unreadable]]:
        """Stream files in the order asked. One call for many files is far faster than a call for each."""
        entries = [self.entries[path] for path in paths]
        contents = self._contents([entry for entry in entries if not _refusal(entry)])
        for entry in entries:
            content = _refusal(entry) or next(contents)
            if isinstance(content, bytes) and content.startswith(_LFS_POINTER):
                content = Unreadable("a Git LFS pointer: the content is not in the repository")
            yield entry.path, content

    def read_text(self, paths: Iterable[str]) -> Iterator[tuple[str, str | Unreadable]]:
        for path, content in self.read(paths):
            yield path, content if isinstance(content, Unreadable) else decode(content)

    def _own_outputs(self) -> set[str]:
        signs = (path.rpartition("/") for path in self.entries if path.endswith(SIGNS))
        paths, own = list(self.entries), set[str]()
        for folder in {folder + slash for folder, slash, name in signs if name in SIGNS}:
            inside = paths[bisect_left(paths, folder) : bisect_left(paths, f"{folder}\U0010ffff")]
            names = {path.removeprefix(folder) for path in inside}
            own.update(folder + name for name in self._own_in(folder, names))
        return own

    def _own_in(self, folder: str, names: set[str]) -> list[str]:
        def read(name: str) -> bytes | None:
            content = next(self.read([folder + name]))[1] if name in names else None
            return content if isinstance(content, bytes) else None

        if OUTPUT_MARK not in names and not names & {"report.html", MANIFEST, "diff.json"}:
            return []
        # An output that was changed may be a result put in its place. A manifest is meant to be edited.
        own = [name for name, same in own_files(names, read).items() if same or name == MANIFEST]
        return own + [OUTPUT_MARK] * (OUTPUT_MARK in names)


class MemorySnapshot(Snapshot):
    """Files given as a mapping, such as a miniature release in a test."""

    def __init__(self, files: dict[str, str | bytes], source: str = "memory") -> None:
        self._files = {path: body.encode() if isinstance(body, str) else body for path, body in files.items()}
        super().__init__(source, None, (Entry(path, len(body)) for path, body in self._files.items()))

    @property
    def digest(self) -> str:
        return str(hash(frozenset(self._files.items())))

    def _contents(self, entries: list[Entry]) -> Iterator[bytes | Unreadable]:
        return (self._files[entry.path] for entry in entries)


def _refusal(entry: Entry) -> Unreadable | None:
    if entry.skipped:
        return Unreadable(entry.skipped)
    if entry.size > limits.MAX_FILE_BYTES:
        size, limit = limits.mebibytes(entry.size), limits.mebibytes(limits.MAX_FILE_BYTES)
        return Unreadable(f"{size} is over the limit of {limit} for one file")
    return None


def _within_limits(entries: Iterable[Entry], source: str) -> Iterator[Entry]:
    total = 0
    for count, entry in enumerate(entries, 1):
        total += 0 if _refusal(entry) else entry.size
        if count > limits.MAX_FILES:
            raise AuditError(f"{source} is over the limit of {limits.MAX_FILES:,} files")
        if total > limits.MAX_TOTAL_BYTES:
            limit = limits.mebibytes(limits.MAX_TOTAL_BYTES)
            raise AuditError(f"{source} is over the limit of {limit} for all files together")
        yield entry
