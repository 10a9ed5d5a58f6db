import pytest

from audit.core.papers.markdown import read_markdown
from tests.support.faults import STEADY, in_doubt, of_runs, outcome, repeats, unreadable
from tests.support.miniature import findings, why_not_checked


def runs_of(model, *counts, **labels):
    return [
        run for n, count in enumerate(counts) for run in repeats(count, model=model, event=f"e{n}", **labels)
    ]


def test_models_that_differ_are_named_with_their_counts():
    [found] = findings("run-counts", of_runs(runs_of("a", 3, 3) + runs_of("b", 5, 5)))
    assert found.observed == {"a": 3, "b": 5}
    assert "3 runs for a; 5 runs for b" in found.message
    assert [place.path for place in found.locations] == ["run_0.csv", "run_6.csv"]


def test_each_model_is_held_to_the_stated_number():
    release = of_runs(runs_of("a", 3, 3) + runs_of("b", 5, 5), design={"runs_per_cell": 3})
    [found] = [each for each in findings("run-counts", release) if each.severity == "error"]
    assert (found.subject, found.observed, found.expected) == ({"model": "b"}, 5, 3)


def test_short_cells_are_named_and_the_lost_runs_added_up():
    [found] = findings("run-counts", of_runs(runs_of("a", 10, 10, 3, 4, 10) + runs_of("b", *[10] * 5)))
    assert (found.subject, found.count) == ({"model": "a"}, 13)
    assert found.observed == {"event e2": 3, "event e3": 4}
    assert "13 runs missing in 2 conditions: 7 missing in (event e2) and 6 missing in" in found.message


def test_a_number_that_we_inferred_gives_one_note_that_says_so():
    design = {"runs_per_cell": 3, "assumes": {"runs_per_cell": "the total counts single answers"}}
    release = of_runs(runs_of("a", 3, 3) + runs_of("b", 5, 5) + runs_of("c", 5, 5), design=design)
    inferred, unequal = findings("run-counts", release)
    assert (inferred.severity, unequal.severity) == ("note", "warning")
    assert "5 for b and c. This assumes that the total counts single answers" in inferred.message


def test_baselines_presets_and_other_experiments_may_have_their_own_counts():
    runs = runs_of("a", 3, 3) + repeats(50, model="a", role="baseline") + runs_of("a", 1, 1, respondent="HHH")
    assert findings("run-counts", of_runs(runs, design={"runs_per_cell": 3})) == []
    two = runs_of("a", 3, 3, experiment="main") + runs_of("b", 1, 1, experiment="pilot")
    assert findings("run-counts", of_runs(two)) == []


def test_a_count_that_every_model_shares_is_planned_unless_another_is_stated():
    runs = runs_of("a", 5, 5, 2) + runs_of("b", 5, 5, 2)
    assert findings("run-counts", of_runs(runs)) == []
    assert len(findings("run-counts", of_runs(runs, design={"runs_per_cell": 5}))) == 2


def test_a_second_unnumbered_run_counts_only_against_a_stated_number():
    runs = [run | {"repeat": None} for run in runs_of("a", 1, 1, 2)]
    assert findings("run-counts", of_runs(runs)) == []
    assert findings("run-counts", of_runs(runs, design={"runs_per_cell": 1}))


def test_an_unreadable_file_is_offered_as_the_cause():
    release = of_runs(runs_of("a", 3, 3, 2))
    release.tables.files = unreadable("run_9.csv")
    assert "1 file could not be read" in findings("run-counts", release)[0].message


def test_the_figure_has_a_row_for_each_cell():
    [table] = outcome("run-counts", of_runs(runs_of("a", 3, 2), design={"runs_per_cell": 3})).exhibits
    assert table.frame.to_numpy().tolist() == [["a", "event e0", 3], ["a", "event e1", 2]]
    assert table.figure.reference == 3


def test_a_group_in_doubt_is_not_checked_and_the_deciding_line_is_given():
    release = of_runs(runs_of("a", 3, 5), groups=in_doubt("factors"))
    assert 'origin = "declared"' in why_not_checked("run-counts", release)


def test_a_doubt_about_something_else_does_not_stop_it():
    assert findings("run-counts", of_runs(runs_of("a", 3, 5), groups=in_doubt("key")))


def test_one_run_at_temperature_zero_is_the_design():
    runs = runs_of("a", 1, 1, 1, temperature="0.0") + runs_of("a", 20, 20, 17, temperature="0.7")
    [found] = findings("run-counts", of_runs(runs))
    assert (found.expected, found.count) == (20, 3)
    [found] = findings("run-counts", of_runs(runs_of("a", 3, 3, 1, temperature="0")))
    assert found.count == 2


def test_single_runs_beside_repeated_ones_are_the_finding_and_the_repeats_are_no_surplus():
    [found] = findings("run-counts", of_runs(runs_of("a", 5, 5, 1, 1, 1)))
    assert (found.severity, found.count, found.out_of) == ("note", 3, 5)
    assert "a single run in 3 of its 5 conditions, and 5 runs in the others" in found.message


def test_runs_of_no_named_model_are_not_compared_as_a_model():
    assert findings("run-counts", of_runs(runs_of("a", 3, 3) + runs_of(None, 1, 1))) == []


@pytest.mark.parametrize(("origin", "n_findings"), [("corroborated", 0), ("declared", 1)])
def test_a_stray_run_that_lacks_a_discovered_label_is_no_condition(origin, n_findings):
    runs = runs_of("a", *[5] * 6) + repeats(1, model="a", event=None)
    release = of_runs(runs, groups=[{"name": "runs", "origin": origin}])
    assert len(findings("run-counts", release)) == n_findings


def with_readme(text, runs):
    release = of_runs(runs)
    release.papers = [read_markdown("README.md", f"# Study\n\n{text}\n")]
    return release


@pytest.mark.parametrize("text", ["The test was repeated 5 times.", "We made five runs per event."])
def test_a_number_of_repeats_in_the_readme_is_compared(text):
    [found] = findings("run-counts", with_readme(text, runs_of("a", 7, 7)))
    assert (found.severity, found.observed, found.expected) == ("warning", 7, 5)
    assert (found.locations[0].path, found.locations[0].line) == ("README.md", 3)


@pytest.mark.parametrize(
    "text",
    [
        "The test was repeated 7 times.",
        "The model was asked 14 times.",
        "The test was run two times.",
        "The test was repeated 7 times. Each game was repeated 5 times.",
        "A failed call is repeated up to 5 times.",
        "The script ran 5 times faster.",
        "You can have it repeated 5 times.",
    ],
)
def test_a_number_that_fits_or_may_mean_something_else_is_no_finding(text):
    assert findings("run-counts", with_readme(text, runs_of("a", 7, 7))) == []


def test_a_single_run_that_is_unnumbered_or_deterministic_is_the_design():
    once = [{"model": "a", "event": "once", "answers": STEADY}]
    assert findings("run-counts", of_runs(runs_of("a", 5, 5) + once)) == []
    for decoding, n_findings in [("greedy", 0), ("deterministic_a", 0), ("non-deterministic", 1)]:
        runs = runs_of("a", 5, 5, decoding="sampled") + runs_of("a", 1, decoding=decoding)
        assert len(findings("run-counts", of_runs(runs))) == n_findings
