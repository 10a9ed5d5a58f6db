import pytest

from audit.core.errors import AuditError, SourceUnavailable
from tests.support.repositories import blob_file, commit, git, open_target, served


@pytest.fixture
def origin(tmp_path, cache):
    return tmp_path / "origin"


def test_a_commit_is_downloaded_once(origin):
    first = commit(origin, {"a.txt": "one"})
    with served(origin) as (url, asked):
        assert open_target(f"{url}@{first[:7]}").commit == first
        asked.clear()
        assert dict(open_target(f"{url}@{first[:7]}").read(["a.txt"])) == {"a.txt": b"one"}
        assert asked == []


def test_a_branch_is_brought_up_to_date_unless_offline(origin):
    first = commit(origin, {"a.txt": "one"})
    with served(origin) as (url, _):
        assert open_target(url).commit == first
        second = commit(origin, {"a.txt": "two"})
        assert open_target(url, offline=True).commit == first
        assert open_target(url).commit == open_target(f"{url}@main").commit == second
        with pytest.raises(AuditError, match="has no revision 'absent'"):
            open_target(f"{url}@absent")
    assert open_target(url, offline=True).outdated is None
    assert second[:7] in open_target(url).outdated


def test_offline_asks_for_nothing(origin):
    commit(origin, {"a.txt": "one"})
    with served(origin) as (url, asked), pytest.raises(SourceUnavailable, match="--from"):
        open_target(url, offline=True)
    assert asked == []


def test_a_broken_download_does_not_poison_the_cache(origin):
    first = commit(origin, {"a.txt": "one"})
    blob = blob_file(origin, "a.txt")
    aside = blob.rename(origin.parent / "aside")
    with served(origin) as (url, _):
        for offline in (False, True):
            with pytest.raises(SourceUnavailable, match="--from"):
                open_target(url, offline)
        aside.rename(blob)
        assert open_target(url).commit == first


def test_a_token_in_the_address_is_neither_shown_nor_stored(origin, cache):
    commit(origin, {"a.txt": "one"})
    with served(origin) as (url, _):
        with_token = url.replace("://", "://me:t0ken@")
        assert open_target(with_token).source == url
        with pytest.raises(SourceUnavailable) as failure:
            open_target(with_token.replace("origin", "absent"))
    assert "t0ken" not in str(failure.value)
    assert not any(b"t0ken" in file.read_bytes() for file in cache.rglob("*") if file.is_file())


def test_a_commit_on_no_branch_is_fetched_by_its_id(origin):
    commit(origin, {"a.txt": "one"})
    dropped = commit(origin, {"a.txt": "two"})
    git(origin, "reset", "-q", "--hard", "HEAD~1")
    git(origin, "update-server-info")
    with served(origin, smart=True) as (url, _):
        with pytest.raises(AuditError, match="only by its whole id"):
            open_target(f"{url}@{dropped[:7]}")
        assert open_target(f"{url}@{dropped}").commit == dropped
        with pytest.raises(AuditError, match="has no revision") as failure:
            open_target(f"{url}@{'0123' * 10}")
    assert not isinstance(failure.value, SourceUnavailable)


def test_a_pull_requests_commit_is_found_by_a_short_id(origin):
    commit(origin, {"a.txt": "one"})
    proposed = commit(origin, {"a.txt": "two"})
    git(origin, "update-ref", "refs/pull/1/head", proposed)
    git(origin, "reset", "-q", "--hard", "HEAD~1")
    with served(origin, smart=True) as (url, _):
        assert open_target(f"{url}@{proposed[:7]}").commit == proposed


def test_a_commit_that_was_read_outlives_a_force_push(origin, cache):
    commit(origin, {"a.txt": "one"})
    pinned = commit(origin, {"a.txt": "two"})
    with served(origin) as (url, _):
        open_target(f"{url}@{pinned}")
        git(origin, "reset", "-q", "--hard", "HEAD~1")
        rewritten = commit(origin, {"a.txt": "three"})
        assert open_target(url).commit == rewritten
    [mirror] = [place for place in (cache / "mirrors").iterdir() if place.is_dir()]
    git(mirror, "gc", "-q", "--prune=now")
    assert dict(open_target(f"{url}@{pinned}", offline=True).read(["a.txt"])) == {"a.txt": b"two"}


def test_a_remote_with_no_default_branch_says_so_and_serves_its_others(origin):
    first = commit(origin, {"a.txt": "one"})
    git(origin, "symbolic-ref", "HEAD", "refs/heads/gone")
    with served(origin, smart=True) as (url, _):
        with pytest.raises(AuditError, match=r"has no default branch.*one of main"):
            open_target(url)
        assert open_target(f"{url}@main").commit == first
