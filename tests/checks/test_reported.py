import pandas as pd
import pytest

from audit.core.report_data.findings import CheckDoc, CheckResult, Finding, Location
from audit.core.tables import conform
from checks.reported import judge
from tests.support.miniature import release_of, tables_of

FINDING = Finding(
    check="some-check",
    fingerprint="f1",
    severity="error",
    cause="Too low",
    message="One cell is low.",
    subject={"model": "m", "event": "divorce", "claim": "rule"},
    observed=0.16431,
    locations=[Location(path="src/icc.py", excerpt="LIMIT = 0.8")],
)


def reporting(paper=None, **fault):
    return release_of(
        tables=tables_of([{"answers": [3] * 10, "event": event} for event in ("divorce", "marriage")]),
        reported=[{"id": "r", "text": "A fault.", "check": "some-check"} | fault],
        paper=paper or {},
    )


def judged(release, findings=(FINDING,), family="code", status="fail", reason=None):
    result = CheckResult(check="some-check", status=status, reason=reason, doc=CheckDoc(family=family))
    [row] = judge(release, [result], list(findings))
    return row


@pytest.mark.parametrize(
    "signs",
    [
        {},
        {"subject": {"event": "Divorce"}},
        {"observed": "0.164"},
        {"mentions": ["^too low$", r"icc\.py", "LIMIT"]},
    ],
)
def test_a_matching_finding_reproduces_it(signs):
    row = judged(reporting(**signs))
    assert (row.outcome, row.fingerprints) == ("reproduced", ["f1"])


@pytest.mark.parametrize(
    "signs", [{"subject": {"event": "marriage"}}, {"observed": "0.572"}, {"mentions": ["low", "statsmodels"]}]
)
def test_another_finding_of_the_same_check_does_not(signs):
    row = judged(reporting(**signs))
    assert (row.outcome, row.fingerprints) == ("not_reproduced", [])


def test_a_finding_of_another_check_does_not():
    other = FINDING.model_copy(update={"check": "other"})
    assert judged(reporting(), [other], status="pass").outcome == "not_reproduced"


@pytest.mark.parametrize("status", ["not_checked", "error"])
def test_a_check_that_did_not_run_decides_nothing(status):
    row = judged(reporting(), [], status=status, reason="no code")
    assert (row.outcome, row.reason) == ("not_checked", "some-check did not run: no code")


def test_an_unknown_check_decides_nothing():
    row = judged(reporting(check="misspelt"))
    assert (row.outcome, row.reason) == ("not_checked", "there is no check named misspelt")


def test_a_conflict_of_meaning_says_why():
    row = judged(reporting(check=None, why="it is a matter of wording"))
    assert (row.outcome, row.reason) == ("not_checked", "it is a matter of wording")


def test_a_miss_in_part_of_the_code_decides_nothing():
    row = judged(reporting(), [], status="pass", reason="b.py was not read")
    assert row.outcome == "not_checked"
    assert "b.py was not read" in row.reason


@pytest.mark.parametrize(
    ("event", "outcome"), [("marriage", "not_reproduced"), ("retirement", "not_checked")]
)
def test_a_fault_in_one_cell_is_judged_if_that_cell_was_read(event, outcome):
    assert judged(reporting(subject={"event": event}), family="data", reason="presets").outcome == outcome


def test_a_fault_may_be_in_unread_results():
    release = reporting()
    release.tables.files = conform("files", pd.DataFrame([{"path": "more.bin", "unread_results": True}]))
    assert judged(release, [], family="data", status="pass").outcome == "not_checked"


@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        ("claims rule, other: no data", "not_checked"),
        ("claim a: no data; claims b, rule: undefined", "not_checked"),
        ("claim icc-rule: no data", "not_reproduced"),
        (None, "not_reproduced"),
    ],
)
def test_a_fault_in_a_claim_is_judged_if_that_claim_was_checked(reason, outcome):
    assert judged(reporting(subject={"claim": "rule"}), [], "paper", "pass", reason).outcome == outcome


@pytest.mark.parametrize(("second_hand", "outcome"), [(True, "not_checked"), (False, "reproduced")])
def test_second_hand_figures_cannot_confirm_their_own_report(second_hand, outcome):
    derived = FINDING.model_copy(update={"basis": "derived"})
    assert judged(reporting({"second_hand": second_hand}), [derived], "paper").outcome == outcome


@pytest.mark.parametrize("findings", [[FINDING], []])
def test_other_data_than_the_pinned_commit_are_named(findings):
    release = reporting()
    release.off_pin = True
    assert "on these data" in judged(release, findings).reason
