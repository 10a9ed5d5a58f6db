"""A second audit takes the outcomes of the first, unless anything that they depend on has changed."""

import pytest

from audit import api
from checks.engine import Engine
from tests.support.commands import audit
from tests.support.repositories import write

PAPER = "| Model | Mean |\n|---|---|\n| gpt-4o | {} |\n| claude-3 | 2.5 |\n"


@pytest.fixture
def worked_out(monkeypatch, cache):
    """The names of the checks that were really run."""
    names, outcome = [], Engine.outcome
    monkeypatch.setattr(Engine, "outcome", lambda self, one: names.append(one.name) or outcome(self, one))
    return names


@pytest.fixture
def release(tmp_path):
    return write(tmp_path / "release", {"README.md": "# A study\n", "run.py": "print(1)\n"})


def licence(release, **options):
    return api.check(release, select=["licence"], **options).report


def test_a_second_audit_writes_the_same_files(worked_out, tmp_path):
    def written(name):
        ran = audit("check", "demo", out=tmp_path / name)
        tables = {file.name: file.read_bytes() for file in ran.out.rglob("*.csv")}
        return ran.report | {"run": None}, tables, (ran.out / "contract.json").read_bytes()

    first = written("first")
    assert "run-counts" in worked_out
    worked_out.clear()
    assert written("second") == first
    assert worked_out == []


def test_a_changed_file_is_seen(worked_out, release):
    assert licence(release).findings
    (release / "LICENSE").write_text("MIT License\n\nPermission is hereby granted, free of charge")
    assert not licence(release).findings


def test_a_changed_manifest_or_paper_is_seen(worked_out, release, tmp_path):
    paper = tmp_path / "paper.md"
    for title, mean in [("A", 3.1), ("A", 3.1), ("B", 3.1), ("B", 3.2)]:
        paper.write_text(PAPER.format(mean))
        licence(release, manifest={"title": title}, paper=paper)
    assert worked_out == ["licence"] * 3


def test_waivers_and_the_choice_of_checks_apply_to_kept_outcomes(worked_out, release, tmp_path):
    waivers = tmp_path / "waivers.toml"
    waivers.write_text('version = 1\n[[waivers]]\ncheck = "licence"\nreason = "Known."\n')
    assert [one.waiver for one in licence(release, waivers=waivers).findings] == ["Known."]
    assert [one.waiver for one in licence(release).findings] == [None]
    both = api.check(release, select=["licence", "tests-and-ci"]).report
    assert {one.check for one in both.findings} == {"licence", "tests-and-ci"}
    assert worked_out == ["licence", "tests-and-ci"]


def test_a_damaged_outcome_is_worked_out_again(worked_out, release, cache):
    findings = licence(release).findings
    [kept] = cache.rglob("licence.json.gz")
    kept.write_bytes(kept.read_bytes()[:-20])
    assert licence(release).findings == findings
    assert worked_out == ["licence"] * 2


def test_tables_that_a_caller_holds_are_always_checked(worked_out, release):
    licence(release)
    licence(api.load(release))
    assert worked_out == ["licence"] * 2


def test_an_outcome_that_quotes_a_secret_is_not_kept(release, cache):
    (release / f"sk-proj-{'a1B2' * 9}.py").write_text("import pandas\n")
    (release / "requirements.txt").write_text("numpy\n")
    report = api.check(release, select=["undeclared-imports", "licence"]).report
    assert {one.check for one in report.findings} == {"undeclared-imports", "licence"}
    assert [file.name for file in cache.rglob("*.json.gz")] == ["licence.json.gz"]
