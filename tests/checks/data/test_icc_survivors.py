import numpy as np
import pandas as pd
import pytest

from audit.core.tables import conform
from tests.support.faults import (
    LONG,
    answer,
    of_runs,
    outcome,
    repeats,
    sheet,
    study,
    sums,
    unreadable,
    with_stored,
)
from tests.support.miniature import findings, why_not_checked
from tests.support.reliability import icc3k

RULE = {"icc_threshold": 0.8}


def flat_cell(**labels):
    rng = np.random.default_rng(1)
    return [{"event": "low", "answers": sheet(rng, [3] * 5, noise=1)} | labels for _ in range(3)]


def icc_of(runs):
    return icc3k(np.transpose([list(sums(run["answers"]).values()) for run in runs]))


def test_only_the_low_cell_is_reported_with_its_icc_and_files():
    [found] = findings("icc-survivors", of_runs(flat_cell() + study(), LONG, design=RULE))
    assert found.subject == {"model": "m", "event": "low"}
    assert found.observed == pytest.approx(icc_of(flat_cell()))
    assert (found.severity, found.expected) == ("error", ">= 0.8")
    assert [place.path for place in found.locations] == ["run_0.csv", "run_1.csv", "run_2.csv"]


@pytest.mark.parametrize(("runs_read", "severity"), [(2, "warning"), (3, "error")])
def test_a_low_cell_whose_other_runs_may_be_unread_is_only_a_warning(runs_read, severity):
    release = of_runs(flat_cell()[:runs_read] + study(), LONG, design=RULE)
    release.tables.files = unreadable("run_99.csv")
    [found] = findings("icc-survivors", release)
    assert (found.severity, "could not be read" in found.message) == (severity, severity == "warning")


def test_reliable_cells_pass_and_are_drawn():
    result = outcome("icc-survivors", of_runs(study(), LONG, design=RULE))
    assert (result.findings, result.examined, len(result.exhibits[0].frame)) == ([], 6, 6)


def test_a_default_counts_as_the_release_stored_it():
    runs = flat_cell()
    runs[0]["answers"][0] = 0
    expected = icc_of(runs)
    runs[0]["answers"][0] = answer(0, "failed")
    assert findings("icc-survivors", of_runs(runs, LONG, design=RULE))[0].observed == pytest.approx(expected)


def test_the_releases_own_scores_come_first():
    release = of_runs(study(events=1), LONG, design=RULE)
    with_stored(release.tables, [sums(run["answers"]) for run in flat_cell()])
    assert findings("icc-survivors", release)[0].observed == pytest.approx(icc_of(flat_cell()))


def test_an_icc_at_the_threshold_is_not_below_it():
    release = of_runs(repeats(2), design=RULE)
    with_stored(
        release.tables, [dict(zip("OCEAN", row, strict=True)) for row in ([9, 7, 5, 3, 1], [6, 7, 5, 3, 4])]
    )
    release.manifest.design.icc_threshold = findings("icc-survivors", release)[0].observed + 1e-13
    assert findings("icc-survivors", release) == []


@pytest.mark.parametrize(
    ("runs", "why"), [(repeats(3, [3] * 10), "same mean"), (repeats(1), "fewer than two")]
)
def test_an_undefined_icc_is_flagged_with_its_reason(runs, why):
    [found] = findings("icc-survivors", of_runs(runs, design=RULE))
    assert found.observed is None and why in found.message


def test_a_baseline_is_covered_unless_it_was_taken_once():
    baseline = flat_cell(role="baseline", event=None)
    [found] = findings("icc-survivors", of_runs(study() + baseline, LONG, design=RULE))
    assert found.subject == {"model": "m", "role": "baseline", "event": None}
    assert findings("icc-survivors", of_runs(study() + baseline[:1], LONG, design=RULE)) == []


def test_presets_are_counted_but_not_reported_unless_the_rule_covers_them():
    runs = study() + flat_cell(respondent="MMMMM")
    result = outcome("icc-survivors", of_runs(runs, LONG, design=RULE))
    assert result.findings == [] and "of which 1 would be low" in result.left_out[0]
    assert findings("icc-survivors", of_runs(runs, LONG, design=RULE | {"icc_covers_presets": True}))


def test_the_preset_called_none_is_no_preset():
    assert findings("icc-survivors", of_runs(flat_cell(respondent="None"), LONG, design=RULE))


def test_with_no_stated_threshold_nothing_is_checked():
    assert "icc_threshold" in why_not_checked("icc-survivors", of_runs(flat_cell(), LONG))


def test_the_icc_can_be_redone_from_the_findings_own_table():
    [found] = findings("icc-survivors", of_runs(flat_cell() + study(), LONG, design=RULE))
    headings, *rows = found.table
    scores = np.array([row[1:] for row in rows], dtype=float)
    assert (len(headings), len(rows)) == (4, 5)
    assert icc3k(scores) == pytest.approx(found.observed)
    assert f"{LONG.reversed[-1]} reversed as 6 - x" in found.working


def test_the_releases_own_icc_is_cited():
    release = of_runs(flat_cell() + study(), LONG, design=RULE)
    printed = {"model": "m", "statistic": "icc3k", "path": "icc.csv", "line": [2, 3], "row": [0, 1]}
    rows = pd.DataFrame(printed | {"event": ["low", "other"], "text": ["0.164", "0.950"]})
    release.tables.summaries = conform("summaries", rows)
    [found] = findings("icc-survivors", release)
    assert found.message.endswith("The release itself prints 0.164, in icc.csv.")
    assert (found.locations[-1].path, found.locations[-1].line) == ("icc.csv", 2)
