import json
import os
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest

from audit import api
from audit.core.output import folder as output_folder
from audit.core.output.folder import write_outputs
from tests.support.commands import audit
from tests.support.repositories import commit, open_target, served, write

QUICK = ["--select", "licence"]
STORED = Path(__file__).parents[1] / "stored" / "version-1"


def held(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_file_that_we_did_not_write_is_never_replaced(tmp_path):
    write(tmp_path, {"report.md": "mine"})
    ran = audit("check", "demo", *QUICK, out=tmp_path)
    assert (ran.status, held(tmp_path)) == (2, {"report.md": b"mine"})
    assert "report.md was not written by trait-audit" in ran.stderr


@pytest.mark.parametrize("name", ["a.md", "tables/b.csv"])
def test_an_edited_file_is_never_replaced_or_removed(tmp_path, name):
    write_outputs(tmp_path, {"a.md": "1", "tables/b.csv": "1"})
    before = held(write(tmp_path, {name: "edited"}))
    with pytest.raises(api.AuditError, match=f"{name} was edited"):
        write_outputs(tmp_path, {"a.md": "2", "tables/b.csv": "2"})
    assert held(tmp_path) == before
    write_outputs(tmp_path, {"c.md": "3"})
    assert held(tmp_path) == {name: b"edited", "c.md": b"3"}


def test_the_folder_holds_one_runs_outputs_and_the_users_files(tmp_path):
    write(tmp_path, {"tables/mine.csv": "mine"})
    write_outputs(tmp_path, {"report.sarif": "1", "tables/a.csv": "1", "figures/a.svg": "1"})
    write_outputs(tmp_path, {"tables/b.csv": "2"})
    assert held(tmp_path) == {"tables/mine.csv": b"mine", "tables/b.csv": b"2"}
    assert not (tmp_path / "figures").exists()


def test_a_failed_write_leaves_the_last_run_whole(tmp_path, monkeypatch):
    write_outputs(tmp_path, {"a": "1", "b": "1"})
    save = output_folder._save

    def disk_fills(content, path):
        if path.name == "b":
            raise OSError(28, "No space left on device")
        return save(content, path)

    monkeypatch.setattr(output_folder, "_save", disk_fills)
    with pytest.raises(api.AuditError, match="No space"):
        write_outputs(tmp_path, {"a": "2", "b": "2"})
    assert held(tmp_path) == {"a": b"1", "b": b"1"}


def test_a_link_or_a_record_leads_to_no_file_outside(tmp_path):
    out = tmp_path / "out"
    write_outputs(out, {"a": "1"})
    record = json.loads((out / ".trait-audit-output").read_text())
    record["files"]["../outside"] = record["files"]["a"]
    write(tmp_path, {"outside": "1", "out/.trait-audit-output": json.dumps(record)})
    (out / "b").symlink_to(tmp_path / "outside")
    with pytest.raises(api.AuditError, match="b was not written"):
        write_outputs(out, {"b": "2"})
    write_outputs(out, {"a": "2"})
    assert (tmp_path / "outside").read_text() == "1"


def test_what_a_command_reads_is_not_removed(tmp_path):
    saved = audit("check", "demo", *QUICK, out=tmp_path).out
    before = held(saved)
    assert audit("diff", saved, saved, out=saved).status == 0
    assert held(saved).keys() == {*before, "diff.json"}
    api.reanalyze("demo", manifest=saved / "manifest.toml", resamples=20).save(saved)
    assert (saved / "manifest.toml").read_bytes() == before["manifest.toml"]
    assert not (saved / "report.sarif").exists()


@pytest.mark.parametrize("revision", ["", "@HEAD"])
def test_our_files_are_known_one_by_one(tmp_path, revision):
    write(tmp_path, {"analysis/notes.txt": ""})
    write_outputs(tmp_path / "analysis", {"tables/scores.csv": "ours", "tables/replaced.csv": "ours"})
    commit(tmp_path, {"analysis/tables/replaced.csv": "theirs", "analysis/answers.csv": "theirs"})
    assert set(open_target(f"{tmp_path}{revision}").entries) == {
        "analysis/notes.txt",
        "analysis/answers.csv",
        "analysis/tables/replaced.csv",
    }


def test_answers_moved_into_the_output_folder_are_read(demo_copy):
    audit("check", demo_copy, *QUICK, out=demo_copy / "results")
    shutil.move(demo_copy / "answers", demo_copy / "results")
    assert audit("check", demo_copy, *QUICK, out=demo_copy / "results").report["data"]["runs"] == 44


def test_a_release_that_holds_a_report_is_not_taken_for_one(demo_copy):
    commit(demo_copy, {})
    audit("check", demo_copy, *QUICK, out=demo_copy)
    ran = audit("diff", demo_copy, f"{demo_copy}@HEAD")
    assert ran.status == 2
    assert "could mean the saved report in it, or the release" in ran.stderr


@pytest.mark.parametrize("damage", [b"\0\1\2", b""])
def test_a_file_that_can_no_longer_be_read_fails_a_diff(demo_copy, damage):
    before = api.check(demo_copy, select="licence")
    assert (
        api.diff(before, api.check(write(demo_copy, {"NOTES.md": "x"}), select="licence")).exit_status() == 0
    )
    after = api.check(write(demo_copy, {"answers/synthetic-steady.csv": damage}), select="licence")
    assert api.diff(before, after).exit_status() == 3
    assert "answers/synthetic-steady.csv" in api.diff(before, after).diff.lost[0]
    assert api.diff(after, after).exit_status() == 0


def test_a_findings_command_runs_and_leaves_the_full_report(demo_copy, monkeypatch):
    monkeypatch.chdir(demo_copy.parent)
    flags = "--offline --select code,licence --ignore licence --fail-on never"
    first = audit("check", demo_copy, *flags.split())
    before = held(Path("audit-out"))
    assert json.loads(before["report.json"])["run"]["command"] == f"audit check release {flags}"
    [command] = [
        line for line in before["report.md"].decode().split("`") if "--select parse-fallback" in line
    ]
    assert audit(*shlex.split(command)[1:]).status == first.status != 2
    assert held(Path("audit-out")) == before
    findings = json.loads(Path("audit-parse-fallback/report.json").read_text())["findings"]
    assert {finding["check"] for finding in findings} == {"parse-fallback"}


def test_a_branch_that_could_not_be_updated_is_said_first(tmp_path, cache):
    commit(tmp_path / "origin", {"run.py": "print(1)"})
    with served(tmp_path / "origin") as (url, _):
        assert audit("check", url, *QUICK, out=tmp_path / "out").status == 0
    ran = audit("check", url, *QUICK, out=tmp_path / "out")
    assert ran.status == 3
    assert "an earlier download of HEAD was read" in ran.report["release"]["notices"][0]
    assert audit("check", url, *QUICK, "--offline", out=tmp_path / "out").status == 0


@pytest.fixture
def old(tmp_path):
    """What version 0.1.0 wrote for the demo: `check`, then `reanalyze`, then `load`, into one folder."""
    with tarfile.open(STORED / "output-folder.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "audit-out"


def test_an_old_folder_is_not_audited_and_is_replaced_whole(old):
    write(old, {"tables/mine.csv": "mine"})
    assert list(open_target(str(old.parent)).entries) == ["audit-out/tables/mine.csv"]
    write_outputs(old, {"report.md": "new"})
    assert held(old) == {"report.md": b"new", "tables/mine.csv": b"mine"}


@pytest.mark.parametrize("name", ["report.md", "tables/scores.csv", "manifest.toml"])
def test_an_edit_in_an_old_folder_is_noticed(old, name):
    written = (old / name).stat().st_mtime
    (old / name).write_text((old / name).read_text().replace("synthetic", "mine", 1))
    os.utime(old / name, (written + 600, written + 600))
    with pytest.raises(api.AuditError, match=f"{name} was edited"):
        write_outputs(old, {name: "new"})
