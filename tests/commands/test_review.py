import json
import re

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from audit import api
from audit.core.report_data.analysis import Verdict
from checks.registry import all_checks
from reanalysis.pipelines import run
from reports.review import Review
from tests.reports import samples
from tests.support.commands import audit
from tests.support.repositories import write


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return audit("review", "demo", "--resamples", 50, out=tmp_path_factory.mktemp("review"))


def page_of(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_a_review_answers_in_order_and_ends_with_questions(demo):
    page = page_of(demo.out / "report.html")
    sections = [section["id"] for section in page.select("main > section")]
    assert sections == ["files", "paper", "findings", "measurement", "not-checked", "questions"]
    asked = [question.text for question in page.select("#questions li")]
    assert len(asked) == len(demo.report["questions"]) > 3
    assert all(question.endswith("?") for question in asked)
    assert any("50.00" in question and "47.00" in question for question in asked)
    assert demo.status == 1
    for link in page.select("a:not([href^='#'])"):
        assert (demo.out / link["href"]).is_file()


def test_the_first_screen_uses_none_of_our_jargon(demo):
    text = page_of(demo.out / "report.html").select_one("#summary").text
    assert not re.search(
        "|".join([r"\bcells?\b", "pinned", "catalogue", *(name for name in all_checks() if "-" in name)]),
        text,
    )


def test_its_findings_are_those_of_check(demo):
    assert set(api.diff(demo.out, api.check("demo")).findings["change"]) == {"unchanged"}
    assert demo.report["analysis"]["headlines"]


def test_a_conclusion_that_fails_is_asked_about_first():
    analysis = samples.analysis()
    analysis.verdicts.append(
        Verdict("x", "Events move traits.", "does not hold", "a rule", "No effect in 30.")
    )
    review = Review(samples.report(), analysis)
    assert review.conclusions == "Of 2 conclusions tested, 1 does not hold and 1 cannot be decided."
    assert "“Events move traits”. No effect in 30." in review.questions[0]
    assert not any("No licence" in question or "licence?" in question for question in review.questions)


def test_a_failed_reanalysis_costs_no_finding(monkeypatch, tmp_path):
    monkeypatch.setattr(run, "reanalyze", lambda *_: 1 / 0)
    monkeypatch.delenv("AUDIT_TRACEBACK", raising=False)
    reviewed = api.review(write(tmp_path, {"run.py": "import absent"}))
    assert (reviewed.exit_status(), len(reviewed.findings) > 0) == (3, True)
    assert "The re-analysis failed" in reviewed.report.incomplete[-1]


def test_several_targets_give_an_index_and_one_failure_stops_none(tmp_path):
    for place in ("a", "b"):
        write(tmp_path, {f"{place}/study/run.py": "print(1)"})
    targets = [
        tmp_path / "a/study",
        tmp_path / "absent",
        tmp_path / "b/study",
        f"ptcbench={tmp_path / 'a/study'}",
    ]
    ran = audit("review", *targets, "--offline", out=tmp_path / "out")
    index = pd.read_csv(ran.out / "index.csv")
    assert index[["release", "status"]].to_numpy().tolist() == [
        ["study", "complete"],
        ["absent", "failed"],
        ["study-2", "complete"],
        ["ptcbench", "incomplete"],
    ]
    assert ran.status == 3
    assert str(tmp_path) not in (ran.out / "index.csv").read_text()
    for link in page_of(ran.out / "index.html").select("a"):
        assert (ran.out / link["href"].partition("#")[0]).is_file()
    assert "findings" in json.loads((ran.out / "study-2/report.json").read_text())


def test_one_manifest_cannot_serve_several_targets():
    with pytest.raises(api.AuditError, match="go with one target"):
        api.review(["demo", "demo"], manifest={})


def test_questions_about_other_data_than_the_authors_say_so():
    other = samples.review(release=samples.provenance(pinned_commit="0" * 40).release)
    assert "may not be the authors' own" in other.before_sending
    assert "authors' own" not in samples.review().before_sending
