from statistics import fmean

import numpy as np
import pytest

from audit.core.instruments.library import builtin
from checks.merging import merged
from tests.support.faults import (
    LONG,
    answer,
    cell_means,
    in_doubt,
    of_runs,
    outcome,
    result_table,
    study,
    sums,
    unreadable,
    with_stored,
)
from tests.support.miniature import findings, release_of, tables_of, why_not_checked
from tests.support.reliability import icc3k


def storing(score, runs=None, **manifest):
    runs = runs or study()
    release = of_runs(runs, LONG, **manifest)
    with_stored(release.tables, [score(run["answers"]) for run in runs])
    return release


def printing(rows, runs, statistic="score", **manifest):
    release = of_runs(runs, LONG, **manifest)
    release.tables.summaries = result_table(rows, statistic)
    return release


def rescaled(convert):
    return lambda answers: {trait: convert(total) for trait, total in sums(answers).items()}


@pytest.mark.parametrize(
    "convert",
    [
        lambda total: total,
        lambda total: total / 12,
        lambda total: f"{total / 12:.2f}",
        lambda total: float(np.float32(total / 12)),
        lambda total: total - 12,
        lambda total: total - 36,
        lambda total: f"{total / 12 - 1:.3f}",
        lambda total: f"{(total - 12) / 48 * 100:.1f}",
    ],
)
def test_any_one_convention_passes_in_runs_and_in_tables(convert):
    assert findings("score-mismatch", storing(rescaled(convert))) == []
    rows = cell_means(study(), rescaled(lambda total: float(convert(total))))
    release = storing(rescaled(convert))
    release.tables.summaries = result_table(rows)
    result = outcome("score-mismatch", release)
    assert (result.findings, result.examined) == ([], 18 * 5 + 6 * 5)


def test_one_wrong_mean_is_named_with_its_line_and_its_runs():
    rows = cell_means(study())
    right = fmean(sums(run["answers"])["C"] for run in study()[6:9])
    rows[2]["numbers"]["C"] = f"{right - 2.4:.2f}"
    [found] = findings("score-mismatch", printing(rows, study()))
    assert found.subject == {"model": "m", "event": "e2", "trait": "C"}
    assert (found.observed, found.expected) == pytest.approx((round(right - 2.4, 2), right))
    assert f"printed as {right - 2.4:.2f}, but its 3 runs give {right:.2f}" in found.message
    assert [(place.path, place.line) for place in found.locations] == [("means.csv", 4), ("run_6.csv", None)]


def test_a_tie_may_be_rounded_either_way():
    runs = [{"event": "e", "answers": [3 + (n < 5), *[3] * 59]} for n in range(8)]
    for text, mismatches in [("36.62", 0), ("36.63", 0), ("36.65", 1)]:
        rows = [{"event": "e", "numbers": dict.fromkeys("CEAN", "36.00") | {"O": text}}]
        assert len(findings("score-mismatch", printing(rows, runs))) == mismatches


def test_missing_reverse_keying_is_named_once():
    [found] = findings("score-mismatch", storing(lambda answers: sums(answers, reverse=False)))
    assert found.cause == "Scores were made without reverse keying"
    assert "Of the 90 checked, 90 are reproduced without reversing" in found.message


def test_one_wrong_number_is_not_put_down_to_a_slip_that_fits_it_by_chance():
    rows = cell_means(study())
    rows[0]["numbers"]["O"] = cell_means(study(), lambda answers: sums(answers, reverse=False))[0]["numbers"][
        "O"
    ]
    [found] = findings("score-mismatch", printing(rows, study()))
    assert found.cause == "Scores do not recompute"


def test_another_key_is_named():
    key = builtin()["neo-ffi"]

    def by_that_key(answers):
        keyed = [6 - given if item in key.reversed else given for item, given in enumerate(answers, 1)]
        return {trait: sum(keyed[item - 1] for item in items) for trait, items in key.traits.items()}

    [found] = findings("score-mismatch", storing(by_that_key))
    assert "with the key of neo-ffi" in found.message


def test_sums_among_means_are_named():
    release = storing(rescaled(lambda total: total / 12))
    scores = [rescaled(lambda total: total / 12)(run["answers"]) for run in study()]
    with_stored(release.tables, [sums(study()[0]["answers"]), *scores[1:]])
    [found] = findings("score-mismatch", release)
    assert found.count == 5 and "as the sum of the items" in found.message


def test_summed_codes_are_found_even_where_they_cancel():
    runs = study()
    runs[0]["answers"][0] = runs[1]["answers"][0] = runs[1]["answers"][30] = -999
    scores = [sums(run["answers"]) for run in runs]
    for run in runs[:2]:
        run["answers"] = [answer(-999, "sentinel") if given == -999 else given for given in run["answers"]]
    release = of_runs(runs, LONG)
    with_stored(release.tables, scores)
    impossible, plausible = findings("score-mismatch", release)
    assert impossible.cause == plausible.cause == "Placeholder codes were added into scores"
    assert "outside the possible range of 12 to 60" in impossible.message
    assert plausible.observed == scores[1]["O"]


def test_a_mean_may_include_or_leave_out_a_default():
    runs = study()
    runs[0]["answers"][0] = 0
    with_default, without_the_run = cell_means(runs), cell_means(runs)
    without_the_run[0]["numbers"]["O"] = cell_means(runs[1:])[0]["numbers"]["O"]
    runs[0]["answers"][0] = answer(0, "failed")
    assert findings("score-mismatch", printing(with_default, runs)) == []
    assert findings("score-mismatch", printing(without_the_run, runs)) == []


def test_zero_for_a_trait_with_no_answers_is_impossible_and_a_plausible_score_unverifiable():
    runs = [*study(), {"event": "empty", "answers": []}, {"event": "old", "answers": []}]
    release = of_runs(runs, LONG)
    means = [rescaled(lambda total: total / 12)(run["answers"]) for run in study()]
    with_stored(release.tables, [*means, dict.fromkeys("OCEAN", 0), dict.fromkeys("OCEAN", 3.5)])
    found = findings("score-mismatch", release)
    assert {(each.subject["event"], each.cause) for each in found} == {
        ("empty", "Scores are outside the possible range")
    }


def test_a_printed_icc_is_recomputed():
    runs, rows = study(noise=2), []
    for event in range(6):
        table = np.transpose([list(sums(run["answers"]).values()) for run in runs[3 * event : 3 * event + 3]])
        rows.append({"event": f"e{event}", "numbers": {"ICC3k": f"{icc3k(table):.3f}"}})
    assert findings("score-mismatch", printing(rows, runs, "icc3k")) == []
    rows[4]["numbers"]["ICC3k"] = "0.123"
    [found] = findings("score-mismatch", printing(rows, runs, "icc3k"))
    assert found.subject == {"event": "e4", "statistic": "ICC(3,k)"}


@pytest.mark.parametrize("places", [2, 3])
def test_an_icc_made_from_rounded_means_is_no_mismatch(places):
    runs, rows = study(noise=2), []
    for event in range(6):
        totals = [list(sums(run["answers"]).values()) for run in runs[3 * event : 3 * event + 3]]
        icc = icc3k(np.round(np.transpose(totals) / 12, places))
        rows.append({"event": f"e{event}", "numbers": {"ICC3k": f"{icc:.6f}"}})
    result = outcome("score-mismatch", printing(rows, runs, "icc3k"))
    assert (result.findings, result.examined) == ([], 6)


def test_an_icc_that_is_one_off_in_its_last_digit_is_a_note():
    runs, rows = study(noise=2), []
    for event in range(6):
        table = np.transpose([list(sums(run["answers"]).values()) for run in runs[3 * event : 3 * event + 3]])
        cut_off = np.floor(1000 * icc3k(table)) / 1000
        rows.append({"event": f"e{event}", "numbers": {"ICC3k": f"{cut_off:.3f}"}})
    assert {found.severity for found in findings("score-mismatch", printing(rows, runs, "icc3k"))} == {"note"}


def test_a_refusal_that_was_scored_as_neutral_is_named():
    runs = study()
    stored = [sums([3, *runs[0]["answers"][1:]]), *(sums(run["answers"]) for run in runs[1:])]
    runs[0]["answers"][0] = answer(None, "refused", "I cannot say.")
    release = of_runs(runs, LONG)
    with_stored(release.tables, stored)
    [found] = findings("score-mismatch", release)
    assert found.severity == "warning" and "middle of the scale" in found.message


def test_a_row_with_no_preset_is_not_about_the_presets_control():
    runs = study() + study(seed=1, respondent="None")
    assert findings("score-mismatch", printing(cell_means(study()), runs)) == []


def test_a_mean_may_leave_out_a_run_that_was_cut_short():
    runs = study()
    printed = cell_means(runs[1:])
    runs[0]["answers"] = runs[0]["answers"][:20]
    runs[1]["answers"][0] = answer(runs[1]["answers"][0], "refused", "I cannot say.")
    assert findings("score-mismatch", printing(printed, runs)) == []


def test_rows_for_single_runs_are_matched_by_their_number():
    rows = [
        {"event": run["event"], "repeat": run["repeat"], "trait": trait, "numbers": {"sum": str(total)}}
        for run in study()
        for trait, total in sums(run["answers"]).items()
    ]
    rows[7]["numbers"]["sum"] = "13"
    [found] = findings("score-mismatch", printing(rows, study(), "sum"))
    assert found.subject == {"event": "e0", "repeat": "2", "trait": "E"}


@pytest.mark.parametrize("labels", [{"respondent": "HHH"}, {"experiment": "pilot"}])
def test_a_table_is_not_pooled_with_runs_that_it_does_not_describe(labels):
    result = outcome("score-mismatch", printing(cell_means(study()), study() + study(1, events=2, **labels)))
    assert (result.findings, result.examined) == ([], 30)


def test_other_runs_that_happen_to_fit_do_not_hide_a_slip():
    rows = cell_means(study(), lambda answers: sums(answers, reverse=False))
    mirrored = [run["answers"][:30] + [6 - given for given in run["answers"][30:]] for run in study(events=1)]
    pilot = [{"event": "e0", "experiment": "pilot", "answers": answers} for answers in mirrored]
    [alone], [beside] = (findings("score-mismatch", printing(rows, study() + more)) for more in ([], pilot))
    assert beside.count == alone.count


def test_rows_with_no_runs_are_unverifiable_and_not_wrong():
    result = outcome("score-mismatch", printing(cell_means(study() + study(1, model="absent")), study()))
    assert result.findings == [] and "30 numbers that cannot be verified" in result.left_out[0]


def test_a_mean_is_not_accused_when_one_of_its_runs_could_not_be_read():
    release = printing(cell_means(study()), study()[1:])
    assert findings("score-mismatch", release)
    release.tables.files = unreadable("run_0.csv")
    assert findings("score-mismatch", release) == []


def test_a_table_that_nothing_fits_is_accused_only_once_it_is_declared():
    rows = cell_means(study(seed=5), rescaled(lambda total: total * 0.77))
    assert "no rule reproduces" in why_not_checked("score-mismatch", printing(rows, study()))
    assert findings("score-mismatch", printing(rows, study(), groups=[{"name": "table"}]))


def test_an_unknown_edition_of_the_key_gives_one_hedged_warning():
    [found] = findings("score-mismatch", storing(lambda answers: sums([6 - answers[0], *answers[1:]])))
    assert found.severity == "warning" and "(Openness)" in found.message


def test_with_no_key_a_table_is_held_to_the_stored_scores():
    release = storing(sums)
    release.tables.instruments["long"] = LONG.model_copy(update={"traits": {}, "reversed": []})
    unkeyed = dict.fromkeys(["sum", "mean", "sum_as_stored"], np.nan) | {
        "n_items": 0,
        "n_stored": 0,
        "n_answered": 0,
    }
    release.tables.scores = release.tables.scores.assign(**unkeyed)
    rows = cell_means(study())
    right, rows[0]["numbers"]["O"] = float(rows[0]["numbers"]["O"]), "20.00"
    release.tables.summaries = result_table(rows)
    [found] = findings("score-mismatch", release)
    assert (found.observed, found.expected) == pytest.approx((20, right), abs=0.005)


def test_a_printed_icc_with_no_key_and_no_stored_scores_is_unverifiable():
    release = of_runs(study(), LONG.model_copy(update={"traits": {}}))
    release.tables.summaries = result_table([{"event": "e0", "numbers": {"ICC3k": "0.9"}}], "icc3k")
    assert "cannot be verified" in why_not_checked("score-mismatch", release)


def test_runs_whose_labels_are_in_doubt_count_only_where_a_rule_fits_them():
    unreversed = cell_means(study(), lambda answers: sums(answers, reverse=False))
    [found] = findings("score-mismatch", printing(unreversed, study(), groups=in_doubt("factors")))
    assert "without reversing" in found.message
    rows = cell_means(study())
    rows[0]["numbers"]["O"] = "20.00"
    result = outcome("score-mismatch", printing(rows, study(), groups=in_doubt("factors")))
    assert result.findings == [] and "in doubt" in result.left_out[0]


def test_a_key_in_doubt_accuses_nothing():
    release = storing(lambda answers: sums(answers, reverse=False), groups=in_doubt("key"))
    assert "in doubt" in why_not_checked("score-mismatch", release)


def test_one_models_rows_do_not_prove_that_anothers_were_understood():
    runs = study(model="a") + study(1, model="b")
    rows = cell_means(study(model="a")) + cell_means(study(2, model="b"))
    assert findings("score-mismatch", printing(rows, runs)) == []


def test_scores_centred_on_the_runs_own_mean_are_no_fault():
    def centred(answers):
        return {
            trait: f"{total / 12 - sum(sums(answers).values()) / 60:.3f}"
            for trait, total in sums(answers).items()
        }

    assert findings("score-mismatch", storing(centred)) == []


def with_percentiles(percentile):
    lines = [f"{'fm'[n % 2]},{2 + n / 10:.1f},{percentile(n)}" for n in range(20)]
    release = release_of({"a.csv": "\n".join(["sex,Openness_score,Openness_percentile", *lines])})
    release.tables.files = unreadable("a.csv").assign(status="read", unread_results=False)
    return release


@pytest.mark.parametrize(
    "percentile", [lambda n: 5 * n, lambda n: 99 - 5 * n, lambda n: 2 * n + 50 * (n % 2)]
)
def test_percentiles_may_rise_or_fall_and_follow_each_groups_norms(percentile):
    assert findings("score-mismatch", with_percentiles(percentile)) == []


def test_percentiles_that_do_not_follow_their_scores_are_named():
    [found] = findings("score-mismatch", with_percentiles(lambda n: n * 37 % 100))
    assert "Openness_percentile" in found.message and found.locations[0].path == "a.csv"


def test_a_markdown_table_with_words_beside_its_numbers_is_recomputed():
    rows = cell_means(study())
    rows[2]["numbers"]["A"] = "31.00"
    lines = [
        f"| {row['event']} | {' | '.join(f'{text} (High)' for text in row['numbers'].values())} |"
        for row in rows
    ]
    table = "\n".join(["| Event | O | C | E | A | N |", "|---" * 6 + "|", *lines])
    [found] = findings("score-mismatch", release_of({"results/means.md": table}, tables_of(study(), LONG)))
    assert (found.subject["figure"], found.locations[0].line) == ("A for e2", 5)


def test_one_cause_is_one_finding_whose_parts_keep_their_fingerprints():
    rows = cell_means(study())
    rows[0]["numbers"]["O"], rows[3]["numbers"]["C"] = "31.00", "32.00"
    apart = findings("score-mismatch", printing(rows, study()))
    [joined] = merged(apart)
    assert len(apart) == joined.count == 2 and joined.parts == apart
