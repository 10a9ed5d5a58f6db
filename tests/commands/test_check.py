import shutil

import pytest

from audit.core.catalogue.entries import FOLDER
from audit.core.inputs import limits
from checks.data import run_counts
from tests.support.commands import audit
from tests.support.repositories import blob_file, commit, served, write
from tools import make_demo

# The checks that the faults listed in the demo's README must set off.
PLANTED = {
    "run-counts",
    "icc-survivors",
    "silent-defaults",
    "parse-fallback",
    "score-mismatch",
    "claim-arithmetic",
    "tests-and-ci",
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return audit("check", "demo", "--offline", out=tmp_path_factory.mktemp("demo"))


def test_the_demo_shows_its_planted_faults(demo):
    assert demo.status == 1
    assert {check for check, status in demo.statuses.items() if status == "fail"} >= PLANTED
    assert demo.report["data"]["runs"] == 2 * 7 * 3 + 2
    assert demo.report["data"]["answers"] == (2 * 7 * 3 + 2) * 60
    [survivor] = demo.findings("icc-survivors")
    assert tuple(survivor["subject"][name] for name in ("model", "location", "event")) == make_demo.UNRELIABLE
    assert sum(finding["count"] for finding in demo.findings("silent-defaults")) == 3


def test_the_demo_is_labelled_synthetic_everywhere(demo):
    for name in ("report.html", "report.md", "report.json", "report.sarif", "manifest.toml"):
        assert "synthetic" in (demo.out / name).read_text("utf-8").lower()
    assert "These data are synthetic" in demo.stdout
    assert demo.stderr == ""


def test_the_demo_is_what_its_generator_writes(tmp_path):
    make_demo.main(tmp_path)
    written = list(tmp_path.rglob("*.csv"))
    assert len(written) == 3
    for file in written:
        assert file.read_text() == (FOLDER / "demo-release" / file.relative_to(tmp_path)).read_text()


def without_run(report):
    return {key: value for key, value in report.items() if key != "run"}


def test_the_written_manifest_gives_the_same_report(demo, tmp_path):
    again = audit("check", "demo", "--manifest", demo.out / "manifest.toml", out=tmp_path)
    assert without_run(again.report) == without_run(demo.report)


def test_an_edited_manifest_changes_what_is_loaded_and_is_never_written_over(demo, tmp_path):
    manifest = tmp_path / "manifest.toml"
    edited = (demo.out / "manifest.toml").read_text().replace('origin = "corroborated"', 'skip = "drafts"')
    manifest.write_text(edited)
    assert audit("check", "demo", "--manifest", manifest, out=tmp_path).report["data"]["answers"] == 0
    refused = audit("check", "demo", out=tmp_path)
    assert (refused.status, manifest.read_text()) == (2, edited)
    assert "manifest.toml was edited" in refused.stderr


def test_a_cached_or_damaged_cache_gives_the_same_report(demo, cache, tmp_path):
    audit("load", "demo", out=tmp_path / "load")
    [answers] = cache.rglob("answers.parquet")
    whole = answers.read_bytes()
    answers.write_bytes(whole[:200] + b"damage" + whole[206:])
    for _ in ("rebuilt", "cached"):
        assert without_run(audit("check", "demo", out=tmp_path / "out").report) == without_run(demo.report)
    assert answers.read_bytes() == whole


def test_a_changed_file_is_read_again_and_the_report_folder_is_not(demo_copy):
    out = demo_copy / "audit-out"
    before = audit("check", demo_copy, "--select", "run-counts", out=out).report
    (demo_copy / "answers" / "synthetic-swayed.csv").unlink()
    after = audit("check", demo_copy, "--select", "run-counts", out=out).report
    assert (before["data"]["runs"], after["data"]["runs"]) == (44, 21)
    assert after["release"]["files"] == before["release"]["files"] - 1


def test_a_remote_commit_goes_the_same_way(demo, demo_copy, tmp_path, cache):
    revision = commit(demo_copy, {})
    with served(demo_copy) as (url, _):
        remote = audit("check", f"demo@{revision[:7]}", "--from", url, out=tmp_path / "out")
    assert remote.report["release"]["commit"] == revision
    assert remote.report["data"] == demo.report["data"]


def test_other_data_are_said_not_to_be_the_pinned_commit(demo_copy, tmp_path):
    report = audit(
        "check", "ptcbench", "--from", demo_copy, "--offline", "--select", "licence", out=tmp_path / "out"
    ).report
    assert report["release"]["notices"][0].startswith("This is not the version that the paper is matched to")


def test_an_unreached_source_gives_a_report_and_the_way_out(cache, tmp_path):
    ran = audit("check", "ptcbench@6545f85", "--offline", out=tmp_path / "out")
    assert ran.status == 3
    assert "--from" in ran.stdout
    assert ran.report["release"]["notices"][0].startswith("The repository was not read")
    assert {finding["basis"] for finding in ran.report["findings"]} == {"derived"}


def test_a_lost_blob_and_a_corrupt_file_are_listed_and_the_rest_is_audited(demo_copy, tmp_path):
    commit(demo_copy, {"answers/broken.json": '{"answers": [1, 2'})
    blob_file(demo_copy, "answers/synthetic-swayed.csv").unlink()
    ran = audit("check", "demo@HEAD", "--from", demo_copy, out=tmp_path / "out")
    unreadable = [
        files for files in ran.report["understanding"]["not_read"] if files["status"] == "unreadable"
    ]
    assert {path for files in unreadable for path in files["paths"]} == {
        "answers/broken.json",
        "answers/synthetic-swayed.csv",
    }
    assert (ran.status, ran.statuses["silent-defaults"]) == (3, "fail")


def test_a_catalogue_release_without_its_data_is_incomplete(demo_copy, tmp_path):
    shutil.rmtree(demo_copy / "answers")
    assert audit("check", "demo", "--from", demo_copy, out=tmp_path / "out").status == 3


def test_a_folder_with_nothing_to_examine_is_no_all_clear(tmp_path):
    assert audit("check", write(tmp_path / "in", {"photo.png": b"\x89PNG"}), out=tmp_path / "out").status == 3


def test_a_crashed_check_costs_no_other(monkeypatch, tmp_path, cache):
    monkeypatch.setattr(run_counts, "check", lambda release: 1 / 0)
    ran = audit("check", "demo", out=tmp_path)
    assert (ran.status, ran.statuses["run-counts"], ran.statuses["icc-survivors"]) == (3, "error", "fail")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--fail-on", "never"], 0),
        (["--select", "repository"], 0),
        (["--select", "repository", "--fail-on", "note"], 1),
        (["--select", "repository", "--ignore", "tests-and-ci,environment", "--fail-on", "note"], 0),
    ],
)
def test_selection_and_the_failing_level(tmp_path, arguments, status):
    assert audit("check", "demo", *arguments, out=tmp_path).status == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "'absent' is not a folder"),
        (["release@absent"], "has no revision 'absent'"),
        (["ptcbench@6545f85", "--from", "release"], "has no revision '6545f85'"),
        (["release", "--from", "release"], "--from goes with a name"),
        (["demo", "--manifest", "release/README.md"], "is not valid TOML"),
        (["demo", "--manifest", "absent.toml"], "cannot be read"),
        (["demo", "--select", "run-count"], "did you mean run-counts?"),
        (["demo", "--select", "licence", "--out", "release/README.md"], "cannot be written to"),
    ],
)
def test_a_wrong_call_gets_one_line(demo_copy, monkeypatch, arguments, message):
    commit(demo_copy, {})
    monkeypatch.chdir(demo_copy.parent)
    ran = audit("check", *arguments, "--offline")
    assert (ran.status, ran.stdout, ran.stderr.count("\n")) == (2, "", 1)
    assert message in ran.stderr


def test_a_folder_of_reports_is_no_release(demo, tmp_path):
    ran = audit("check", demo.out, out=tmp_path)
    assert ran.status == 2
    assert "holds what trait-audit wrote" in ran.stderr


def test_a_releases_own_manifest_has_the_limit_of_any_other(demo_copy, tmp_path):
    with (demo_copy / "trait-audit.toml").open("wb") as manifest:
        manifest.truncate(limits.MAX_SETTINGS_BYTES + 1)
    ran = audit("load", demo_copy, out=tmp_path / "out")
    assert (ran.status, ran.stderr) == (2, "Error: trait-audit.toml is over the limit of 64 MiB\n")


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        ('groups = [{ name = "old", files = "answer/*", skip = "old" }]', "group 'old' matches no file"),
        ('groups = [{ name = "old", files = "answers/*", skip = "old" }]', None),
        ('design.instrument = "bfi44"', "instrument 'bfi44' was not used"),
        ('design.instrument = "mood"\ninstruments = [{ name = "mood", n_items = 60 }]', None),
    ],
)
def test_a_manifest_line_that_has_no_effect_is_named(demo_copy, tmp_path, lines, notice):
    manifest = write(tmp_path, {"mine.toml": lines}) / "mine.toml"
    ran = audit("check", demo_copy, "--manifest", manifest, "--select", "licence", out=tmp_path / "out")
    unused = [line for line in ran.report["release"]["notices"] if "not used" in line]
    assert [notice in line for line in unused] == ([True] if notice else [])


def test_an_unknown_key_is_answered_with_those_that_exist(tmp_path):
    manifest = write(tmp_path, {"mine.toml": "[design]\nruns_per_cel = 3"}) / "mine.toml"
    message = audit("check", "demo", "--manifest", manifest, out=tmp_path / "out").stderr
    assert "did you mean runs_per_cell?" in message
    assert "icc_threshold" in message
    assert "groups" not in message


@pytest.mark.parametrize(("said", "is_gap"), [("", True), ("4", False)])
def test_a_declared_group_that_gives_no_answer_is_no_all_clear(tmp_path, said, is_gap):
    group = '[[groups]]\nname = "own"\nfiles = "*.csv"\nanswer = "said"\nitem = "n"\ninstrument = "tipi"\n'
    rows = "".join(f"{n},{said}\n" for n in range(1, 11))
    write(tmp_path / "release", {"phi-4.csv": f"n,said\n{rows}", "trait-audit.toml": group})
    result = audit("check", tmp_path / "release", "--fail-on", "never", out=tmp_path / "out")
    assert (result.status == 3, "gave no answer at all" in result.stdout) == (is_gap, is_gap)
