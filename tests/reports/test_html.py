import pandas as pd
import pytest
from bs4 import BeautifulSoup

from audit.core.output.unprintable import visible
from audit.core.report_data.exhibits import Table
from audit.core.report_data.findings import ChecklistItem
from reports.html import analysis_page, report_page, review_page
from tests.reports import samples


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def both(label):
    return [
        report_page(samples.report(label)),
        analysis_page(samples.analysis(label), samples.provenance(label)),
        review_page(samples.review(label)),
    ]


@pytest.fixture(scope="module")
def page():
    return parsed(report_page(samples.report()))


def test_notices_come_first_and_sections_follow_in_order(page):
    assert page.select_one("h1 + .notices li").text.strip() == "alpha is not the pinned commit."
    assert [section["id"] for section in page.select("main > section")] == [
        *("claims", "findings", "figures", "passed", "not-checked", "reported", "waivers", "files", "method")
    ]


def test_the_opening_says_what_was_read_found_and_not_checked(page):
    opening = page.select_one("#summary").text
    for part in (
        "2,400 answers",
        "8 errors and 1 warning",
        "Cells stay below",
        "Question of silent-defaults?",
        "left unread",
    ):
        assert part in opening
    assert "No licence" not in opening


def test_a_cause_has_evidence_working_consequence_remedy_and_command(page):
    cause = page.select_one(".cause")
    assert len(cause.select(".finding")) == 8
    for part in (
        "results/alpha.csv:7",
        "(MSR - MSE) / MSR",
        "Consequence of icc-survivors",
        "Remedy for icc-survivors",
        "audit check alpha --select icc-survivors",
    ):
        assert part in cause.text


def test_waivers_and_misses_are_plain_to_see(page):
    assert "alpha is private" in page.select_one(".cause.waived").text
    assert "stale" in page.select("#waivers tbody tr")[1].text
    assert "not reproduced" in page.select_one("#reported tbody tr").text


def test_a_difference_on_other_data_than_the_pinned_is_not_shown_as_an_error(page):
    other = parsed(report_page(samples.report(release=samples.provenance(pinned_commit="0" * 40).release)))
    assert page.select("#claims .error")
    assert not other.select("#claims .error")
    assert all("on these data" in other.select_one(section).text for section in ("#claims", "#reported"))


def test_backticks_in_a_message_mark_code_and_nothing_in_them_is_markup():
    page = parsed(report_page(samples.report(findings=[samples.finding(message="In `ask(<b>)`, 3.")])))
    assert page.select_one(".finding summary code").text == "ask(<b>)"


def test_every_link_within_a_page_has_one_target():
    for page in map(parsed, both("alpha")):
        ids = [tag["id"] for tag in page.select("[id]")]
        assert len(ids) == len(set(ids))
        assert {link["href"][1:] for link in page.select("a[href^='#']")} <= set(ids)


@pytest.mark.parametrize(
    ("base", "links"),
    [
        ("https://example.invalid/blob/abc/", ["https://example.invalid/blob/abc/results/a%20%23%3F.csv#L7"]),
        ("javascript:alert(1)//", []),
        (None, []),
    ],
)
def test_paths_link_to_their_line_where_the_host_is_known(base, links):
    report = samples.report("a #?", release=samples.provenance(link_base=base).release)
    finding = parsed(report_page(report)).select_one(".finding")
    assert [link["href"] for link in finding.select(".place a")] == links


def test_an_analysis_keeps_its_order_and_shows_the_head_of_a_long_table():
    page = parsed(both("alpha")[1])
    assert [heading.text for heading in page.select("[id^=section] > h2")] == ["Validity", "Effects"]
    long = page.select_one(".exhibit")
    assert f"The first {len(long.select('tbody tr'))} of 500 rows: tables/long.csv" in long.text
    assert "tables/saved.csv" in page.select_one("#method").text
    assert "Too detailed" not in [heading.text for heading in page.select("h3")]
    assert "only-in-the-file" not in page.text


def test_hostile_text_stays_text(hostile):
    for text in both(hostile):
        page = parsed(text)
        assert page.h1.text == visible(hostile)
        assert len(page.select("script")) == 1
        assert not page.select("img, [onerror], [href*=invalid]")


def test_a_finding_for_several_places_lists_each_and_the_checklist_stands_for_its_own():
    whole = samples.finding(1, parts=[samples.finding(2), samples.finding(3)])
    item = ChecklistItem(label="Licence", check="licence", status="no", fingerprints=[f"{4:016x}"])
    findings = [whole, samples.finding(4, check="licence", cause="No licence")]
    page = parsed(report_page(samples.report(findings=findings, checklist=[item])))
    assert [part["id"] for part in page.select(".part")] == [f"f-{2:016x}", f"f-{3:016x}"]
    assert "Licence" in page.select_one("#checklist").text
    assert "No licence" not in page.text
    assert "1 error." in page.select_one("#summary").text


def test_a_papers_table_is_whole_and_marks_what_differs():
    frame = pd.DataFrame({"Model": ["m"] * 100, "Mean": ["3.1 ✓"] * 99 + ["3.6 ✗"]})
    page = parsed(report_page(samples.report(exhibits=[Table("paper_1", "Table 1", frame)])))
    assert len(page.select("#paper tbody tr")) == 100
    assert [cell.text for cell in page.select("#paper .differs")] == ["3.6 ✗"]


def test_a_repository_that_was_never_opened_is_said_to_be_unread():
    report = samples.report(release=samples.provenance(files=0).release)
    assert "No files were read." in parsed(report_page(report)).select_one("#summary").text
