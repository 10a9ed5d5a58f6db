import hashlib
import itertools
import os
import subprocess
import sys

import pytest

from audit.core.errors import AuditError
from audit.core.sources.targets import Target, parse_target
from tests.support.repositories import commit, git, open_target, write


@pytest.mark.parametrize(
    ("text", "address", "revision"),
    [
        ("github:owner/repo@v1.0", "https://github.com/owner/repo", "v1.0"),
        ("https://host.test/a/b.git", "https://host.test/a/b.git", None),
        ("https://me:secret@host.test/a/b@fix/one", "https://me:secret@host.test/a/b", "fix/one"),
        ("git@host.test:a/b.git@abc123", "git@host.test:a/b.git", "abc123"),
        ("ssh://git@host.test/a/b", "ssh://git@host.test/a/b", None),
    ],
)
def test_remote_forms(text, address, revision):
    assert parse_target(text) == Target(address, revision, remote=True)


@pytest.mark.parametrize(
    "text", ["", "@HEAD", "absent", "absent@HEAD", "ext::sh -c true", "ssh://-oProxyCommand=x/a"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(AuditError, match="is not a folder"):
        parse_target(text)


def contents(target):
    snapshot = open_target(str(target), offline=True)
    return dict(snapshot.read(snapshot.entries))


def test_a_path_is_read_as_it_is_and_a_revision_as_committed(tmp_path):
    place = tmp_path / "with@sign"
    first = commit(place, {"a.txt": "one"})
    commit(place, {"a.txt": "two"})
    write(place, {"a.txt": "three"})
    git(tmp_path, "clone", "-q", "--bare", str(place), "bare")
    assert contents(place) == contents(place / "a.txt") == {"a.txt": b"three"}
    assert contents(tmp_path / "bare") == contents(f"{place}@main") == {"a.txt": b"two"}
    assert contents(f"{place}@{first[:7]}") == contents(f"file://{place}@main~1") == {"a.txt": b"one"}


@pytest.mark.parametrize("revision", ["--output=stolen", "-h", ":/files", "HEAD:a.txt", ""])
def test_an_option_like_revision_does_nothing(tmp_path, revision):
    commit(tmp_path, {"a.txt": "one"})
    with pytest.raises(AuditError, match="is not a commit id"):
        contents(f"{tmp_path}@{revision}")


def test_a_folder_inside_a_repository_has_no_revisions(tmp_path):
    commit(tmp_path, {"inner/a.txt": "one"})
    with pytest.raises(AuditError, match="not a git repository"):
        contents(f"{tmp_path}/inner@HEAD")


def test_an_ambiguous_id_is_called_that(tmp_path):
    commit(tmp_path, {"a.txt": "one"})
    tree, seen = git(tmp_path, "rev-parse", "HEAD^{tree}"), {}
    for number in itertools.count():
        body = f"tree {tree}\nauthor a <a> 0 +0000\ncommitter a <a> 0 +0000\n\n{number}\n"
        start = hashlib.sha1(f"commit {len(body)}\0{body}".encode()).hexdigest()[:4]
        if seen.setdefault(start, body) != body:
            break
    for text in (seen[start], body):
        git(tmp_path, "hash-object", "-w", "-t", "commit", "--stdin", given=text)
    with pytest.raises(AuditError, match="is ambiguous"):
        contents(f"{tmp_path}@{start}")


def test_a_repository_that_git_refuses_is_refused(tmp_path, monkeypatch):
    commit(tmp_path / "theirs", {"a.txt": "one"})
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(AuditError, match=r"safe\.directory"):
        contents(f"{tmp_path}/theirs@HEAD")
    write(tmp_path, {"config": f"[safe]\ndirectory = {tmp_path / 'theirs'}\n"})
    assert contents(f"{tmp_path}/theirs@HEAD") == {"a.txt": b"one"}


def test_without_git_a_folder_is_read_and_a_commit_says_why_not(tmp_path):
    commit(tmp_path, {"a.txt": "one"})
    program = (
        "import sys; from audit.core.sources.targets import parse_target\n"
        "print(*parse_target(sys.argv[1]).open(False).entries)\n"
        "parse_target(sys.argv[1] + '@HEAD').open(False)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path],
        env=os.environ | {"PATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "a.txt\n"
    assert done.stderr.endswith("git is needed to read a commit or a remote, and is not installed\n")


def test_a_mirror_is_named_for_its_release(tmp_path):
    commit(tmp_path / "study", {"a.txt": "one"})
    git(tmp_path, "clone", "-q", "--bare", "study", "mirrors/owner+study/repo")
    mirror = parse_target(f"{tmp_path}/mirrors/owner+study/repo@main")
    assert (mirror.name, mirror.shown) == ("owner+study", "owner+study/repo@main")
    assert parse_target(f"{tmp_path}/study/.git").name == "study"
    assert parse_target("https://host.test/a/study.git?private_token=abcdef").name == "study"
