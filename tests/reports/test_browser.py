"""The pages in Chromium, with the network off."""

import shutil

import pandas as pd
import pytest

from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Figure, Section, Table
from reports.html import analysis_page, report_page, review_page
from tests.reports import samples

pytestmark = pytest.mark.browser

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE, DESK = 360, 1280
EVERYTHING_HOSTILE = " ".join(samples.HOSTILE.values())
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
CLIPPED_TEXT = """[...document.querySelectorAll('svg[role=img]')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    return [...svg.querySelectorAll('text')].filter(text => {
        const box = text.getBoundingClientRect();
        return Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top) > 2;
    }).map(text => text.textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails if the page asks for anything else or logs anything."""
    trouble, contexts = [], []

    def open_page(html, width=DESK, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        contexts.append(
            browser.new_context(offline=True, viewport={"width": width, "height": 800}, **options)
        )
        page = contexts[-1].new_page()
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url)
        )
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def unfiltered(page):
    return page.locator(".cause:not([hidden]) .finding:not([hidden])").count()


@pytest.mark.parametrize("label", [EVERYTHING_HOSTILE, "unbroken" * 40], ids=["hostile", "long"])
def test_nothing_runs_or_overflows_at_phone_or_desk_width(visit, label):
    about = samples.provenance(label)
    for html in (review_page(samples.review(label)), analysis_page(samples.analysis(label), about)):
        page = visit(html)
        page.evaluate(UNFOLD)
        assert page.evaluate("window.hit") is None
        for width in (PHONE, 700, DESK):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_reviews_summary_fits_a_phones_screen(visit):
    page = visit(review_page(samples.review("gpt-4o")), PHONE)
    assert page.evaluate("document.querySelector('#summary').getBoundingClientRect().bottom") <= 740


def test_no_label_of_a_figure_is_clipped_on_a_phone(visit):
    names = ["GPT-4O-MINI", "酒吧" * 8, "a model with a very long name, " * 4]
    frame = pd.DataFrame({"model": names, "event": names[::-1], "value": [-12345.6, 0.004, 98765]})
    tables = [
        Table(kind, kind, frame, figure=Figure(kind, "value", "model", names[2], series="event", panel=panel))
        for kind in ("bars", "dots", "heatmap")
        for panel in (None, "model")
    ]
    analysis = Analysis("Labels", "contexts", sections=[Section("Figures", tables=tables)])
    assert visit(analysis_page(analysis, samples.provenance()), PHONE).evaluate(CLIPPED_TEXT) == []


def test_a_headline_with_names_in_it_flows_as_one_sentence(visit):
    analysis = Analysis("Arms", "ablation", headlines=["`planted` against `original`: no difference."])
    page = visit(analysis_page(analysis, samples.provenance()))
    assert page.locator(".headlines").inner_text() == "planted against original: no difference."


def test_the_filters_combine_and_a_link_undoes_them(visit):
    page = visit(report_page(samples.report()))
    page.get_by_label("Search findings").fill("CELL-6 alpha.csv")
    assert page.locator(".finding:visible > summary").all_inner_texts() == [
        "alpha in cell-6 has an ICC of 0.56."
    ]
    assert page.get_by_role("status").inner_text() == "Showing 1 of 10 findings."
    page.get_by_label("Search findings").fill("")
    page.get_by_label("8 errors").uncheck()
    assert unfiltered(page) == 2
    page.get_by_label("Check", exact=True).select_option("licence")
    assert page.locator(".cause:visible h3").all_inner_texts() == ["No licence"]
    page.locator("#reported a").click()
    page.locator("#f-0000000000000007 dl").wait_for()
    assert unfiltered(page) == 10
    page.go_back()
    page.get_by_text("Showing 1 of 10 findings.").wait_for()
    assert (page.locator("#check").input_value(), page.get_by_label("8 errors").is_checked()) == (
        "licence",
        False,
    )


def test_the_filters_and_the_list_agree_after_leaving_and_coming_back(visit):
    page = visit(report_page(samples.report()))
    page.get_by_label("8 errors").uncheck()
    page.goto("about:blank")
    page.go_back()
    page.get_by_text("Showing 2 of 10 findings.").wait_for()
    assert not page.get_by_label("8 errors").is_checked()


def test_a_findings_link_opens_it_on_arrival_and_when_the_address_changes(visit):
    page = visit(review_page(samples.review()))
    address = page.url + page.locator("#f-0000000000000006 .permalink").get_attribute("href")
    page.goto("about:blank")
    page.goto(address)
    page.locator("#f-0000000000000006 dl").wait_for()
    page.evaluate("location.hash = 'f-0000000000000008'")
    page.wait_for_timeout(100)
    assert 0 <= page.locator("#f-0000000000000008 dl").bounding_box()["y"] < 800


def test_search_covers_remedies_and_an_empty_result_can_be_reset(visit):
    page = visit(report_page(samples.report()))
    page.locator("#search").fill("remedy for implied")
    assert unfiltered(page) == 1
    page.locator("#search").fill("nowhere")
    assert page.get_by_role("status").inner_text() == "No finding matches."
    page.get_by_role("button", name="Show all").click()
    assert (unfiltered(page), page.locator("#search").input_value()) == (10, "")


def test_on_a_phone_the_menu_and_a_tables_labels_stay_in_view(visit):
    frame = pd.DataFrame({"model": ["alpha"]} | {f"measure {number}": [1234.5] for number in range(12)})
    analysis = samples.analysis()
    analysis.sections.append(Section("Wide", tables=[Table("wide", "Wide", frame)]))
    page = visit(analysis_page(analysis, samples.provenance()), PHONE)
    assert page.locator("nav").bounding_box()["y"] < 300
    table = page.get_by_role("region", name="Wide")
    table.evaluate("table => { table.scrollIntoView(); table.scrollLeft = 600 }")
    assert page.locator("nav").bounding_box()["y"] == 0
    assert table.get_by_text("alpha").bounding_box()["x"] >= 0


def test_it_reads_without_javascript(visit):
    page = visit(report_page(samples.report()), java_script_enabled=False)
    assert not page.locator("#filters").is_visible()
    assert page.locator("svg[role=img]").first.is_visible()
    page.locator(".more > summary").click()
    assert page.locator(".more").get_by_text("alpha in cell-7").is_visible()


def test_printing_unfolds_findings_and_tables_and_drops_the_controls(visit):
    page = visit(report_page(samples.report()))
    page.emulate_media(media="print")
    assert page.locator("#f-0000000000000007 dl").evaluate("evidence => evidence.checkVisibility()")
    assert page.locator(".exhibit details table").first.evaluate("table => table.checkVisibility()")
    assert not page.locator("#filters").is_visible()


def test_ten_thousand_findings_stay_folded_and_can_be_searched(visit):
    page = visit(report_page(samples.report(findings=[samples.finding(number) for number in range(10_000)])))
    assert page.evaluate("document.documentElement.scrollHeight") < 6000
    page.locator("#search").fill("cell-9876")
    assert page.locator(f"#f-{9876:016x}").is_visible()
    assert unfiltered(page) == 1
