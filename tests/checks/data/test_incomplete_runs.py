import pytest

from tests.support.faults import STEADY, answer, of_runs, repeats, with_stored
from tests.support.loading import declared
from tests.support.miniature import findings, release_of, why_not_checked

SCORES = dict.fromkeys("OCEAN", 3)


def test_a_run_cut_short_is_named_by_its_labels():
    runs = [*repeats(2, event="e"), {"answers": STEADY[:4], "respondent": "p", "event": "e"}]
    [found] = findings("incomplete-runs", of_runs(runs))
    assert found.subject == {"model": "m", "respondent": "p", "event": "e"}
    assert (found.observed, found.expected, found.locations[0].path) == (4, 10, "run_2.csv")
    assert found.cause == "Runs are cut short"


def test_a_blank_between_two_answers_is_one_missing_answer():
    [found] = findings("incomplete-runs", of_runs([{"answers": [1, None, 5, *STEADY[3:]]}]))
    assert (found.observed, found.cause) == (9, "Runs lack some of their answers")


@pytest.mark.parametrize(("last_item", "n_findings"), [("", 0), ("2", 1)])
def test_an_answer_whose_item_could_not_be_told_is_not_called_missing(last_item, n_findings):
    rows = f"item,reply\n1,Agree\n2,Agree\n{last_item},Disagree\n"
    files = {"short.csv": rows, "whole.csv": "item,reply\n1,Agree\n2,Agree\n3,Agree\n"}
    tables = declared(files, 'item = "item"\nreply = "reply"')
    assert tables.files["unread_results"].sum() == 1 - n_findings
    assert len(findings("incomplete-runs", release_of(tables=tables))) == n_findings


def test_many_empty_templates_share_one_finding():
    [found] = findings("incomplete-runs", of_runs(repeats(1) + repeats(20, [], event="e")))
    assert (found.count, found.observed, found.cause) == (20, 0, "Runs hold no answers")


def test_a_baseline_with_only_scores_names_the_runs_that_rest_on_it():
    treated = [{"answers": STEADY, "event": event, "baseline_id": 0} for event in ("divorce", "promotion")]
    release = of_runs([{"answers": [], "role": "baseline"}, *treated])
    with_stored(release.tables, [SCORES, None, None])
    [found] = findings("incomplete-runs", release)
    assert "stored scores" in found.message and "event divorce and event promotion" in found.working


def test_whole_runs_pass_even_with_a_refusal():
    assert findings("incomplete-runs", of_runs(repeats(2, [answer(None, "refused"), *STEADY[1:]]))) == []


def test_files_that_only_ever_held_scores_are_not_accused():
    release = of_runs(repeats(2, []))
    with_stored(release.tables, [SCORES, SCORES])
    assert "scores and no answers" in why_not_checked("incomplete-runs", release)


def test_a_table_with_no_rows_is_not_checked():
    assert "no questionnaire runs" in why_not_checked("incomplete-runs", release_of())


def test_the_runs_of_one_condition_share_a_finding():
    [found] = findings("incomplete-runs", of_runs(repeats(2, event="a") + repeats(10, [], event="b")))
    assert (found.count, found.out_of, found.subject["event"]) == (10, 12, "b")


def test_runs_that_hold_only_scores_are_not_incomplete():
    release = release_of(tables=declared({"a.csv": "O,N\n3,4\n"}, 'kind = "run_scores"\nscores = "{trait}"'))
    assert "hold scores and no answers" in why_not_checked("incomplete-runs", release)
