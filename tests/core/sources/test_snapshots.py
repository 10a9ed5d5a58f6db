import os

import pytest

from audit.core.errors import AuditError
from audit.core.inputs import limits
from audit.core.output.folder import write_outputs
from audit.core.sources.snapshot import Unreadable
from tests.support.repositories import blob_file, commit, git, open_target, write

FILES = {"a.txt": "one", "b/café.json": "{}", "c d.txt": "", "z.txt": "last"}


@pytest.fixture(params=["", "@HEAD"], ids=["folder", "commit"])
def opened(request, tmp_path):
    return lambda: open_target(f"{tmp_path}{request.param}")


def test_files_are_read_under_their_names_in_the_order_asked(tmp_path, opened):
    commit(tmp_path, FILES)
    assert list(opened().read_text(reversed(FILES))) == list(reversed(FILES.items()))


def test_a_half_read_stream_does_not_disturb_the_next(tmp_path, opened):
    commit(tmp_path, FILES)
    snapshot = opened()
    unfinished = snapshot.read(FILES)
    next(unfinished)
    assert dict(snapshot.read(["z.txt"])) == {"z.txt": b"last"}


def test_links_and_pointers_are_not_followed(tmp_path, opened):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    commit(tmp_path, {"big.csv": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"})
    read = dict(opened().read(opened().entries))
    assert "Git LFS" in read["big.csv"].reason
    assert "never followed" in read["link"].reason


def test_the_digest_follows_names_and_content(tmp_path, opened):
    digests = set()
    for files in [{"a": "1"}, {"a": "2"}, {"b": ""}]:
        commit(tmp_path, files)
        digests |= {opened().digest, opened().digest}
    assert len(digests) == 3


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_FILES", "3 files"), ("MAX_TOTAL_BYTES", "all files together")]
)
def test_a_release_past_a_limit_is_refused(tmp_path, opened, monkeypatch, limit, message):
    commit(tmp_path, FILES)
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(AuditError, match=message):
        opened()


def test_a_file_past_the_limit_is_not_opened(tmp_path, opened, monkeypatch):
    commit(tmp_path, FILES)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 3)
    read = dict(opened().read(FILES))
    assert read["a.txt"] == b"one"
    assert "over the limit" in read["z.txt"].reason


def test_a_submodule_is_listed_and_never_fetched(tmp_path):
    first = commit(tmp_path, FILES)
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{first},inner")
    git(tmp_path, "commit", "-q", "-m", "submodule")
    assert "submodule" in open_target(f"{tmp_path}@HEAD").entries["inner"].skipped


@pytest.mark.parametrize("kept", [None, 0, 5, -12])
def test_a_lost_or_corrupt_blob_leaves_the_rest_readable(tmp_path, kept):
    commit(tmp_path, FILES | {"m.txt": str(list(range(500)))})
    blob = blob_file(tmp_path, "m.txt")
    content = blob.read_bytes()
    blob.unlink()
    if kept is not None:
        blob.write_bytes(content[:kept])
    snapshot = open_target(f"{tmp_path}@HEAD")
    read = dict(snapshot.read_text(snapshot.entries))
    assert isinstance(read.pop("m.txt"), Unreadable)
    assert read == FILES


def test_a_folder_leaves_out_what_is_no_part_of_a_release(tmp_path):
    write(tmp_path, {"a.txt": "", "env/pyvenv.cfg": ""})
    write_outputs(tmp_path / "out", {"report.json": ""})
    os.mkfifo(tmp_path / "pipe")
    skipped = {path: entry.skipped for path, entry in open_target(str(tmp_path)).entries.items()}
    assert skipped == {"a.txt": None, "env": "a virtual environment", "pipe": "not a plain file"}
