from audit.core.report_data.provenance import Understanding
from reports.outline import Outline, by_model
from tests.reports.samples import checked, finding, report


def test_causes_keep_their_order_and_the_waived_come_last():
    findings = [
        finding(cause="waived", waiver="known"),
        finding(cause="grave"),
        finding(cause="slight", severity="note"),
        finding(cause="grave"),
    ]
    outline = Outline(report(findings=findings))
    assert [(cause.title, len(cause.findings)) for cause in outline.causes] == [
        ("grave", 2),
        ("slight", 1),
        ("waived", 1),
    ]
    assert outline.tally == "2 errors and 1 note"


def test_one_check_with_many_causes_does_not_crowd_out_the_others():
    findings = [
        *(finding(cause=cause) for cause in "abc"),
        finding(check="run-counts", cause="d"),
        finding(check="licence", cause="e", severity="warning"),
    ]
    assert [cause.title for cause in Outline(report(findings=findings)).foremost(3)] == ["a", "b", "d"]


def test_gaps_are_grouped_by_reason_with_crashes_first():
    checks = [*report().checks, checked("readme-paths", "error", "it crashed")]
    assert [(gap.extent, gap.checks) for gap in Outline(report(checks=checks)).gaps] == [
        ("crashed", ["readme-paths"]),
        ("not checked", ["silent-defaults", "history-confound"]),
        ("checked in part", ["duplicate-runs"]),
    ]


def test_a_release_that_is_partly_understood_never_looks_clean():
    def coverage(share):
        return Outline(report(findings=[], incomplete=[], understanding=Understanding(share=share))).coverage

    assert "not an all-clear" in coverage(0.999)
    assert coverage(1.0) == "2 passed."


def test_no_findings_is_not_said_when_nothing_ran():
    nothing = report(findings=[], checks=[checked("licence", "not_checked", "no files")])
    assert Outline(nothing).tally == "Nothing was checked"


def test_the_heading_says_how_little_was_checked():
    checks = [checked("licence", "pass"), *(checked(name, "not_checked", "no files") for name in "abc")]
    assert Outline(report(findings=[], checks=checks)).tally.startswith("Only 1 of 4 checks ran")


def test_headlines_are_gathered_under_their_models():
    lines = ["a: One.", "hf:b: Two.", "Both: three.", "a: Four."]
    assert by_model(lines, ["a", "hf:b"]) == {"": ["Both: three."], "a": ["One.", "Four."], "hf:b": ["Two."]}
