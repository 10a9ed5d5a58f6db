import io

from rich.console import Console

from reports.plain import one_line
from reports.terminal import show_analysis, show_diff, show_loaded, show_report
from tests.reports import samples


def printed(show, *shown, **options):
    console = Console(file=io.StringIO(), color_system=None, **options)
    show(*shown, console)
    return console.file.getvalue()


def every_summary(label="alpha", **release):
    about = samples.provenance(label, **release)
    return [
        printed(show_report, samples.report(label, release=about.release)),
        printed(show_loaded, about),
        printed(show_analysis, samples.analysis(label), about),
    ]


def test_a_report_gives_notices_then_the_worst_then_what_was_not_checked():
    assert printed(show_report, samples.report()).splitlines() == [
        "alpha",
        "! alpha is not the pinned commit.",
        "Source  releases/alpha at commit c0ffeec",
        "Read    12 files, 40 runs and 2,400 answers",
        "Models  alpha and beta",
        "",
        "8 errors and 1 warning",
        "5 of 7 checks ran; 2 passed. Not counted: 1 waived finding. The audit is incomplete.",
        "  error    Cells stay below the threshold [icc-survivors, 8 cases]",
        "           alpha in cell-0 has an ICC of 0.56.",
        "           results/alpha.csv:7",
        "           The report has 7 more.",
        "  warning  alpha [implied-runs, derived]",
        "           alpha in cell-8 has an ICC of 0.56.",
        "           results/alpha.csv:7",
        "",
        "Claims against recomputed values: 1 differs and 1 not checked.",
        "Faults reported by others: 1 reproduced and 1 not reproduced.",
        "Stale waivers, which match nothing: feedfeedfeedfeed.",
        "",
        "Not checked",
        "  - silent-defaults and history-confound: there are no replies",
        "",
        "Checked in part",
        "  - duplicate-runs: alpha has one run",
        "",
        "Incomplete",
        "  - 3 files of alpha were left unread",
    ]


def test_many_causes_still_make_a_short_summary():
    findings = [samples.finding(number, cause=f"Cause {number}") for number in range(500)]
    text = printed(show_report, samples.report(findings=findings))
    assert len(text.splitlines()) < 70
    assert "more causes, from icc-survivors" in text


def test_loading_shows_each_group_and_what_was_left():
    text = printed(show_loaded, samples.provenance())
    for part in (
        "alpha (9 files, guessed)",
        "sample    results/alpha.csv",
        "read as   one row an answer",
        "evidence  stored scores",
        "doubt     line 4",
        "75% were read;",
        "3 files unreadable, possibly results",
    ):
        assert part in text


def test_a_diff_keeps_what_was_not_checked_again_apart_from_what_was_fixed():
    diff = samples.diff().model_copy(update={"incomplete": ["a file is corrupt"]})
    text = printed(show_diff, diff)
    assert "Fixed (2)\n  error    Mended" in text
    assert "not fixed (1)\n  error    Unknown" in text
    assert "a file is corrupt" in text
    assert text.endswith("2 fixed, 1 new, 1 unchanged, 1 not checked again\n")


def test_synthetic_data_are_labelled():
    assert all(text.startswith("alpha (synthetic)") for text in every_summary(synthetic=True))


def test_a_terminal_gets_lines_that_fit_it():
    text = printed(show_report, samples.report("long-" * 40), force_terminal=True, width=60)
    assert max(map(len, text.splitlines())) <= 60


def test_a_console_that_cannot_encode_a_label_gets_its_escape():
    console = Console(file=io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    show_report(samples.report("酒"), console)
    assert rb"\u9152 in cell-0" in console.file.buffer.getvalue()


def test_hostile_text_stays_text(hostile):
    for text in [*every_summary(hostile), printed(show_diff, samples.diff(hostile))]:
        assert one_line(hostile) in text
        assert not set(text) & set(samples.ACTIVE_CHARACTERS)
