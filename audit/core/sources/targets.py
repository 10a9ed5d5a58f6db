"""What a user types as a target, and the snapshot that it stands for."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from audit.core.errors import AuditError, SourceUnavailable
from audit.core.output.redaction import redacted, shown_address, shown_path
from audit.core.sources.folder import FolderSnapshot
from audit.core.sources.mirror import mirror
from audit.core.sources.repository import (
    Repository,
    check_revision,
    is_bare,
    is_repository,
    require_safe_directory,
)
from audit.core.sources.snapshot import Snapshot

_GITHUB = re.compile(r"github:(?P<address>[\w.-]+/[\w.-]+)(?:@(?P<revision>.*))?")
# An @ before the path belongs to the user name.
_URL = re.compile(
    r"(?P<address>(?:(?:https?|ssh|git)://\w[^/]*/|\w[\w.-]*@\w[\w.-]*:)[^@]*)(?:@(?P<revision>.*))?"
)


@dataclass(frozen=True)
class Target:
    """`address` is a URL, or a path that exists."""

    address: str
    revision: str | None = None
    remote: bool = False

    @property
    def name(self) -> str:
        """The last part of the address, or the one before it in `NAME/repo` and `NAME/.git`."""
        if self.remote:
            address = shown_address(self.address).rstrip("/").removesuffix(".git").rstrip("/")
            return re.split("[:/]", address)[-1]
        place = Path(self.address).resolve()
        if is_bare(place) and place.name.removesuffix(".git") in ("", "repo") and place.parent != Path.home():
            place = place.parent
        return "home" if place == Path.home() else redacted(place.name.removesuffix(".git")) or "root"

    @property
    def shown(self) -> str:
        """The target as it can be typed again, with no secret and none of the user's folders."""
        address = shown_address(self.address) if self.remote else shown_path(self.address)
        if address in ("repo", "repo.git", ".git") and not self.remote and self.address != address:
            address = f"{self.name}/{address}"
        return address if self.revision is None else f"{address}@{self.revision}"

    @property
    def has_revisions(self) -> bool:
        return self.remote or is_repository(Path(self.address))

    @property
    def has_working_files(self) -> bool:
        return not self.remote and not is_bare(Path(self.address))

    def holds(self, commit: str, offline: bool) -> bool:
        try:
            return self.has_revisions and self._repository(commit, offline).resolve(commit) is not None
        except SourceUnavailable:
            # An earlier download may still serve. If there is none, opening the target says so.
            return False

    def open(self, offline: bool) -> Snapshot:
        if self.revision is None and self.has_working_files:
            return self._folder()
        revision = "HEAD" if self.revision is None else self.revision
        check_revision(revision)
        if not self.has_revisions:
            raise AuditError(f"{self.address} is not a git repository, so it has no revision {revision!r}")
        return self._repository(revision, offline).snapshot(revision)

    def _folder(self) -> Snapshot:
        place = Path(self.address)
        snapshot = FolderSnapshot(place, self.name if place.is_dir() else place.name)
        if snapshot.outputs and not snapshot.entries:
            raise AuditError(f"{self.address} holds what trait-audit wrote, so name the release itself")
        return snapshot

    def _repository(self, revision: str, offline: bool) -> Repository:
        if self.remote:
            return mirror(self.address, revision, offline)
        require_safe_directory(Path(self.address), self.address)
        return Repository(Path(self.address), self.name)


def parse_target(text: str) -> Target:
    if found := _GITHUB.fullmatch(text):
        return Target(f"https://github.com/{found['address']}", found["revision"], remote=True)
    if found := _URL.fullmatch(text):
        return Target(found["address"], found["revision"], remote=True)
    if text.startswith("file://"):
        text = url2pathname(urlsplit(text).path)
    address, at, revision = text.rpartition("@")
    for target in [Target(text), *([Target(address, revision)] if at else [])]:
        place = Path(target.address).expanduser()
        if target.address and (place.is_dir() or place.is_file()):
            return Target(str(place), target.revision)
    raise AuditError(f"{text!r} is not a folder, a file, a git address or a name that `audit list` shows")
