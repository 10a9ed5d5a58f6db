"""A commit of a local git repository, streamed with no checkout."""

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from audit.core.errors import AuditError
from audit.core.output.redaction import redacted
from audit.core.sources.snapshot import LINK, Entry, Snapshot, Unreadable, path_text
from audit.core.wording import listed

# Reading must show the objects as committed, and must never reach for the network to fill a gap.
_READ_ONLY = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NEVER_OPENED = {b"120000": LINK, b"160000": "a submodule, which is never fetched"}
# Names, ids and their ancestors. Git's other forms search messages, read the reflog or look like options.
_REVISION = re.compile(r"\w[\w./+~^-]*")
_CHUNK = 2**20
COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,40}")


def gitpython() -> Any:
    """GitPython fails on import where there is no git, which a folder can be audited without."""
    try:
        import git
    except ImportError:
        raise AuditError("git is needed to read a commit or a remote, and is not installed") from None
    return git


def is_bare(place: Path) -> bool:
    return (place / "HEAD").is_file() and (place / "objects").is_dir()


def is_repository(place: Path) -> bool:
    return is_bare(place) or (place / ".git").exists()


def check_revision(revision: str) -> None:
    if not _REVISION.fullmatch(revision):
        raise AuditError(f"{revision!r} is not a commit id, a branch or a tag")


def require_safe_directory(place: Path, source: str) -> None:
    """Git refuses another user's repository, but only one that it finds itself, with no GIT_DIR set."""
    executable = gitpython().Git.GIT_PYTHON_GIT_EXECUTABLE
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"} | {"LC_ALL": "C"}
    asked = subprocess.run(
        [executable, "rev-parse", "--git-dir"], cwd=place, env=environment, capture_output=True, check=False
    )
    if asked.returncode and b"safe.directory" in asked.stderr:
        raise AuditError(
            f"git refuses to read {source}, which belongs to another user. "
            "If you trust it, add it to git's safe.directory setting"
        )


def complaint(error: Any) -> str:
    """The line of git's output that says what went wrong."""
    lines = error.stderr.strip().removeprefix("stderr: '").removesuffix("'").splitlines()
    faults = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return redacted((faults or lines or ["git gave no reason"])[0].strip())


class Repository:
    def __init__(self, place: Path, source: str) -> None:
        self.source = source
        # Why a branch or tag may no longer stand for the commit that it does here.
        self.outdated: str | None = None
        self._git = gitpython().Git(place)
        # Naming the directory stops git from searching the folders above it.
        directory = place / ".git" if (place / ".git").exists() else place
        self._git.update_environment(GIT_DIR=str(directory.absolute()), **_READ_ONLY)

    def resolve(self, revision: str, kind: str = "commit") -> str | None:
        check_revision(revision)
        try:
            return str(
                self._git.rev_parse("--verify", "--quiet", "--end-of-options", f"{revision}^{{{kind}}}")
            )
        except gitpython().GitCommandError as error:
            if error.status == 1:
                return None
            raise AuditError(
                f"{self.source} cannot be read as a git repository: {complaint(error)}"
            ) from None

    def snapshot(self, revision: str) -> Snapshot:
        commit = self.resolve(revision)
        if commit is None:
            raise AuditError(self._why_not(revision))
        snapshot = _CommitSnapshot(self, commit)
        snapshot.outdated = self.outdated
        return snapshot

    def keep(self, commit: str) -> None:
        """Name a mirror's commit, so that git does not discard it after a force-push."""
        with suppress(gitpython().GitCommandError):
            self._git.update_ref(f"refs/kept/{commit}", commit)

    def _why_not(self, revision: str) -> str:
        if revision == "HEAD":
            branches = self._git.for_each_ref("--format=%(refname:short)", "refs/heads").split()
            if not branches:
                return f"{self.source} has no commits"
            return f"{self.source} has no default branch. Add @BRANCH to name one of {listed(branches)}"
        missing = f"{self.source} has no revision {revision!r}"
        if not COMMIT_ID.fullmatch(revision) or len(revision) == 40:
            return missing
        ids = self._git.rev_parse(f"--disambiguate={revision}").split()
        if len(commits := [found[:12] for found in ids if self.resolve(found)]) > 1:
            return f"{revision!r} is ambiguous in {self.source}: it begins {listed(commits)}"
        return f"{missing}. A commit that is on no branch is found only by its whole id"

    def listing(self, commit: str) -> Iterator[tuple[Entry, bool]]:
        """Each entry, and whether its blob is there. Streamed, so that an endless tree meets the limit."""
        with self._running("ls-tree", "-r", "-l", "-z", "--end-of-options", commit) as process:
            for record in _records(process.stdout):
                head, _, name = record.partition(b"\t")
                mode, _, blob, size = head.split()
                known = size.isdigit()
                skipped = _NEVER_OPENED.get(mode)
                entry = Entry(path_text(name), int(size) if known else 0, blob.decode(), skipped)
                yield entry, known or skipped is not None
            try:
                process.wait()
            except gitpython().GitCommandError as error:
                raise AuditError(f"the files of {self.source} cannot be listed: {complaint(error)}") from None

    def blobs(self, ids: list[str]) -> Iterator[bytes | None]:
        """The contents in order, from one stream. None stands for a blob that is lost or corrupt."""
        done = 0
        while done < len(ids):
            for content in self._blobs_until_broken(ids[done:]):
                done += 1
                yield content

    def _blobs_until_broken(self, ids: list[str]) -> Iterator[bytes | None]:
        with tempfile.TemporaryFile() as request:
            request.write("\n".join([*ids, ""]).encode())
            request.seek(0)
            with self._running("cat-file", "--batch", "--buffer", istream=request) as process:
                stream = process.stdout
                for _ in ids:
                    header = stream.readline().split()
                    content = stream.read(int(header[2])) if len(header) == 3 else None
                    if content is None or stream.read(1) != b"\n":
                        # Start afresh, before git's complaints can fill their pipe and stall it.
                        yield None
                        return
                    yield content

    @contextmanager
    def _running(self, *arguments: str, istream: Any = None) -> Iterator[Any]:
        process: Any = self._git.execute(["git", *arguments], istream=istream, as_process=True)
        try:
            yield process
        finally:
            process.proc.kill()
            process.proc.communicate()


class _CommitSnapshot(Snapshot):
    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._lost: set[str] = set()
        super().__init__(repository.source, commit, self._noting_lost(repository.listing(commit)))
        self._tree = repository.resolve(commit, "tree")

    def _noting_lost(self, listing: Iterator[tuple[Entry, bool]]) -> Iterator[Entry]:
        for entry, is_there in listing:
            if not is_there:
                self._lost.add(entry.address)
            yield entry

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self._tree}{sorted(self._lost)}".encode()).hexdigest()

    def _contents(self, entries: list[Entry]) -> Iterator[bytes | Unreadable]:
        blobs = self._repository.blobs(
            [entry.address for entry in entries if entry.address not in self._lost]
        )
        for entry in entries:
            if entry.address in self._lost:
                yield Unreadable("the commit lists it, but the repository lacks its content")
            elif (content := next(blobs)) is None:
                self.damaged = True
                yield Unreadable("its content is corrupt in the repository")
            else:
                yield content


def _records(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := stream.read(_CHUNK):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
