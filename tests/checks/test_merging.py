import pytest

from audit.core.report_data.findings import places
from checks.running import run_checks
from checks.waivers import Waiver
from tests.support.miniature import findings, release_of, tables_of

FAULT = "def parse(reply):\n    return int(reply) if reply.isdigit() else 3\n"
RELEASE = release_of({"a.py": FAULT, "b.py": FAULT, "c.py": FAULT, "README.md": "Run `python a.py`."})


def report(release=RELEASE, checks=("parse-fallback",), **waiver):
    return run_checks(release, set(checks), [Waiver(reason="Known.", **waiver)] if waiver else [])


def test_one_cause_is_one_finding_with_its_places():
    [found] = report().findings
    assert [place.path for place in found.locations] == ["a.py", "b.py", "c.py"]
    assert found.count == 3 and "b.py and c.py" in found.message


def test_a_waiver_of_one_place_hides_no_other():
    first = findings("parse-fallback", RELEASE)[0].fingerprint
    waived = {bool(found.waiver): len(found.locations) for found in report(fingerprint=first).findings}
    assert waived == {True: 1, False: 2}


def test_the_joined_fingerprint_waives_every_place():
    [found] = report(fingerprint=report().findings[0].fingerprint).findings
    assert found.waiver == "Known."


def test_a_code_check_that_matches_nothing_says_so():
    results = {result.check: result for result in report(checks=["result-filter"]).checks}
    assert results["result-filter"].passed == "no known pattern found"


def test_the_checklist():
    checked = report(checks=["licence", "tests-and-ci", "environment"])
    assert {item.label: item.status for item in checked.checklist if item.status != "not_checked"} == {
        "Licence": "no",
        "Tests": "no",
        "Continuous integration": "no",
        "Dependencies": "yes",
    }


def test_a_real_key_and_a_missing_module_stay_off_the_checklist():
    code = "import utils\nAPI_KEY = 'sk-" + "a1B2" * 8 + "'\nMODEL = 'gpt-4'"
    checked = report(release_of({"a.py": code}), ["hardcoded-config", "undeclared-imports"])
    listed = {fingerprint for item in checked.checklist for fingerprint in item.fingerprints}
    assert [found.cause for found in checked.findings if found.fingerprint in listed] == [
        "Model is set in the source"
    ]
    assert len(checked.findings) == 3


def test_with_no_dependency_file_one_finding_stands_for_every_package():
    reported = [
        {"id": "sm", "text": "Undeclared.", "check": "undeclared-imports", "subject": {"module": "scipy"}}
    ]
    release = release_of({"a.py": "import numpy, scipy"}, reported=reported)
    checked = report(release, ["environment", "undeclared-imports"])
    [found] = checked.findings
    assert (found.cause, len(found.parts)) == ("No dependency file", 3)
    assert checked.reported[0].outcome == "reproduced"


@pytest.mark.parametrize(
    ("scoring", "checks"),
    [
        ("kept = [rating for rating in ratings if rating != -1]", ["answer-validity"]),
        ("kept = ratings", ["answer-validity", "parse-fallback"]),
    ],
)
def test_a_marker_that_scoring_leaves_out_is_one_finding(scoring, checks):
    marked = {"stored": -1, "answer": None, "status": "sentinel"}
    tables = tables_of([{"answers": [marked, *[4] * 9]}, {"answers": [2] * 10}])
    code = {"ask.py": FAULT.replace("else 3", "else -1"), "score.py": f"def mean(ratings):\n    {scoring}\n"}
    checked = report(release_of(code, tables), ["answer-validity", "parse-fallback"])
    assert sorted(found.check for found in checked.findings) == checks
    assert sorted(part.check for part in places(checked.findings)) == ["answer-validity", "parse-fallback"]
