"""Every file ends as read, skipped or unreadable, and input past a limit is refused."""

import gzip
import io
import json
import zipfile

import pytest

from audit.core.inputs import limits
from tests.support.invented import workbook
from tests.support.loading import declared

GOOD = "item,score\n1,4\n2,3\n3,5\n"
LONG = 'item = "item"\nanswer = "score"'
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def outcome(tables, path):
    row = tables.files.set_index("path").loc[path]
    return row["status"], row["reason"], row["unread_results"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "the file is empty"),
        (LFS, "a Git LFS pointer"),
        (b"\x00\x01\x02,\x00\n\x00", "it is not text"),
        ('item,score\n1,"4\n2,3\n', "a quotation mark from line 2 on is not closed"),
        ("item,score\n1,4\n2,3,extra\n", "line 3 has 3 cells, and the header has 2"),
        ("name,age\nx,3\n", "it has no field `score`"),
    ],
)
def test_a_damaged_file_is_unreadable_and_the_rest_loads(content, reason):
    tables = declared({"a.csv": GOOD, "b.csv": content, "c.csv": GOOD}, LONG)
    status, why, unread = outcome(tables, "b.csv")
    assert (status, unread) == ("unreadable", True) and why.startswith(reason)
    assert tables.runs["path"].tolist() == ["a.csv", "c.csv"]
    assert tables.answers["answer"].tolist() == [4, 3, 5] * 2


def test_open_quotation_marks_do_not_join_files():
    files = {"a.csv": 'item,score\n1,"4\n', "b.csv": 'item,score\n2,3"\n', "c.csv": GOOD}
    tables = declared(files, LONG)
    assert outcome(tables, "a.csv")[0] == "unreadable"
    assert tables.runs["path"].tolist() == ["b.csv", "c.csv"]


def test_a_broken_line_is_reported_and_the_others_are_read():
    tables = declared({"a.jsonl": '{"item": 1, "score": 4}\n{"item": 2, "score": 2}\n{"item": 3, "sc'}, LONG)
    assert outcome(tables, "a.jsonl") == ("read", "1 line not valid JSON, from line 3", True)
    assert tables.answers["line"].tolist() == [1, 2]


def test_a_rating_with_no_item_is_not_dropped_in_silence():
    tables = declared({"a.csv": GOOD + "something else entirely,2\n"}, LONG)
    assert outcome(tables, "a.csv") == ("read", "1 rating with no item that could be told", True)


def test_a_declared_skip_beats_a_group_that_reads():
    skip = '\n[[groups]]\nname = "old"\nfiles = "b.*"\nskip = "a pilot"'
    tables = declared({"a.csv": GOOD, "b.csv": GOOD}, LONG + skip)
    assert outcome(tables, "b.csv") == ("skipped", "a pilot", False)
    assert len(tables.runs) == 1


@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 2000, 200_000])
def test_nesting_past_the_limit_is_refused(depth):
    tables = declared({"a.json": "[" * depth + "]" * depth}, 'answer = "{item}"')
    assert outcome(tables, "a.json")[1] == "it is nested over the limit of 64 levels"


def test_nesting_at_the_limit_is_read():
    deep = "[" * (limits.MAX_NESTING - 1) + "]" * (limits.MAX_NESTING - 1)
    tables = declared({"a.json": f'{{"a": [1, 2, 3], "b": {deep}}}'}, 'answer = "a/{item}"')
    assert tables.answers["answer"].tolist() == [1, 2, 3]


def test_unpacking_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    packed = io.BytesIO(workbook({"s": [["item", "score"], [1, 4]]}))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", " " * 2**21)
    files = {"a.xlsx": packed.getvalue(), "b.csv.gz": gzip.compress(b"1,4\n" * 2**19)}
    tables = declared(files, LONG)
    assert set(tables.files["reason"]) == {"it unpacks to over the limit of 1 MiB"}


def test_a_pattern_with_many_captures_cannot_run_away():
    pattern = "_".join(f"{{part{n}}}" for n in range(30)) + "!"
    tables = declared({"a.json": json.dumps({"_" * 5000: [1, 2, 3]})}, f'answer = "{pattern}/{{item}}"')
    assert tables.answers.empty
