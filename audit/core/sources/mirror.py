"""A remote repository, mirrored once into the cache."""

import hashlib
import re
import shutil
from pathlib import Path

from filelock import FileLock

from audit.core.errors import SourceUnavailable
from audit.core.output.progress import progress
from audit.core.output.redaction import shown_address
from audit.core.places import cache_root
from audit.core.sources.repository import COMMIT_ID, Repository, complaint, gitpython

_WAY_OUT = "Get a copy some other way and pass it with --from PATH"
_TRANSFER = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git",
    "GIT_TERMINAL_PROMPT": "0",
    # A transfer that has stalled for a minute ends, where git would wait for ever.
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "60",
}
_BRANCHES_AND_TAGS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
_DEFAULT_BRANCH = "refs/default"
_PULL_REQUESTS = [f"+refs/{kind}/*/head:refs/{kind}/*/head" for kind in ("pull", "merge-requests")]
# How a server says that it lacks a commit, or will not give one by its id.
_NOT_OFFERED = re.compile(r"not our ref|unadvertised object|couldn't find remote ref|Unable to find", re.I)


class _FetchFailed(Exception):
    pass


def mirror(url: str, revision: str, offline: bool) -> Repository:
    """The mirror of `url`, brought up to date unless `revision` is a commit id that it already holds."""
    source = shown_address(url)
    identity = re.sub(r"(?<=://)[^/\s]*@", "", url).partition("?")[0]
    place = cache_root() / "mirrors" / hashlib.sha256(identity.encode()).hexdigest()[:24]
    repository = Repository(place, source)
    held = repository.resolve(revision) if place.exists() else None
    if held and (offline or held.startswith(revision.lower())):
        repository.keep(held)
        return repository
    if offline:
        raise SourceUnavailable(
            f"{source} at {revision} is not in the cache, and --offline is set. {_WAY_OUT}"
        )
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(place.with_suffix(".lock")):
            (_update if place.exists() else _download)(place, url)
            if COMMIT_ID.fullmatch(revision) and not repository.resolve(revision):
                _fetch_commit(place, url, revision)
    except _FetchFailed as reason:
        if not held:
            raise SourceUnavailable(f"{source} could not be reached ({reason}). {_WAY_OUT}") from None
        repository.outdated = (
            f"{source} could not be reached ({reason}), so an earlier download of {revision} was read "
            f"(commit {held[:7]}). It may be out of date."
        )
    if commit := repository.resolve(revision):
        repository.keep(commit)
    return repository


def _download(place: Path, url: str) -> None:
    """The mirror gets its name only once it is whole, so an interrupted download is never mistaken for it."""
    partial = place.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        with gitpython().Repo.init(partial, bare=True) as repo:
            repo.git.symbolic_ref("HEAD", _DEFAULT_BRANCH)
        _update(partial, url)
        partial.rename(place)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _update(place: Path, url: str) -> None:
    try:
        _fetch(place, url, [*_BRANCHES_AND_TAGS, f"+HEAD:{_DEFAULT_BRANCH}"])
    except _FetchFailed as reason:
        if "couldn't find remote ref HEAD" not in str(reason):
            raise
        # The remote's default branch is gone. Its other branches and its tags still serve.
        _fetch(place, url, _BRANCHES_AND_TAGS)
        with gitpython().Repo(place) as repo:
            repo.git.update_ref("-d", _DEFAULT_BRANCH)


def _fetch_commit(place: Path, url: str, commit: str) -> None:
    """A commit on no branch or tag: by its whole id, or else among the pull requests."""
    if len(commit) == 40:
        try:
            _fetch(place, url, [f"{commit.lower()}:refs/kept/{commit.lower()}"])
            return
        except _FetchFailed as reason:
            if not _NOT_OFFERED.search(str(reason)):
                raise
    _fetch(place, url, _PULL_REQUESTS)


def _fetch(place: Path, url: str, refs: list[str]) -> None:
    git = gitpython()
    from git.util import CallableRemoteProgress

    # The address is given with each fetch and never stored, since it may hold a token.
    arguments = ["--progress", "--prune", "--no-write-fetch-head", "--", url, *refs]
    with git.Repo(place) as repo, progress(f"Mirroring {shown_address(url)}") as update:
        watcher = CallableRemoteProgress(lambda _stage, done, total, _text: update(done, total))
        fetch = repo.git.fetch(*arguments, env=_TRANSFER, as_process=True, universal_newlines=True)
        report = watcher.new_message_handler()
        for line in fetch.stderr:
            report(line)
        try:
            fetch.wait(stderr="\n".join(watcher.error_lines))
        except git.GitCommandError as error:
            raise _FetchFailed(complaint(error).rstrip(".")) from None
