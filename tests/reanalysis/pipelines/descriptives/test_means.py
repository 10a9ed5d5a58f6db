import statistics

import pytest

from reanalysis.pipelines.options import Options
from reanalysis.pipelines.run import reanalyze
from tests.support.contexts import FIFTY, assert_undefined_is_explained, cell, one, study
from tests.support.miniature import tables_of


def leading(analysis):
    return [name for name, table in analysis.tables.items() if table.leading]


def test_a_study_of_conditions_leads_with_the_mean_under_each():
    rows = cell([20, 22], role="baseline") + cell([30, 34], mood="calm") + cell([40, 41, 45], mood="sad")
    analysis = reanalyze(study(rows), Options())
    means = analysis.tables["level_means"].frame.query("trait == 'O'").set_index("condition")["mean"]
    assert means.to_dict() == pytest.approx({"baseline": 2.1, "mood: calm": 3.2, "mood: sad": 4.2})
    assert leading(analysis) == ["level_means"]


def test_single_runs_of_models_lead_with_their_scores_beside_peoples():
    release = study(cell([20], model="a") + cell([45], model="b"))
    release.tables.humans = tables_of(cell([30, 36], model=None, population="human"), FIFTY)
    analysis = reanalyze(release, Options())
    means = analysis.tables["means"].frame.query("trait == 'O'").set_index("group")["mean"]
    assert means.to_dict() == pytest.approx({"a": 2, "b": 4.5, "people": 3.3})
    assert leading(analysis) == ["means"]
    assert "Openness in a: 2.00 against people's 3.30" in analysis.headlines[0]
    assert_undefined_is_explained(analysis)


def test_the_spread_of_personas_is_told_from_that_of_repeats():
    centres = {"wide": [15, 20, 30, 40, 45], "narrow": [28, 29, 30, 31, 32], "noisy": [20, 25, 30, 35, 40]}
    noise = {"wide": 2, "narrow": 1, "noisy": 4}
    rows = [
        row
        for model, own in centres.items()
        for at, centre in enumerate(own)
        for row in cell([centre - noise[model], centre + noise[model]], model=model, respondent=f"p{at}")
    ]
    analysis = reanalyze(study(rows), Options())
    wide = one(analysis.tables["persona_spreads"].frame, group="wide", trait="O")
    assert 10 * wide["between_personas"] == pytest.approx(statistics.stdev(centres["wide"]))
    assert 10 * wide["between_repeats"] == pytest.approx(statistics.stdev([-2, 2]))
    assert "most in wide and least in narrow" in " ".join(analysis.headlines)
    assert "best in narrow and worst in noisy" in " ".join(analysis.headlines)


def test_factors_that_are_not_crossed_are_given_in_combination():
    rows = cell([20, 22], mood="calm", room="a") + cell([30, 32], mood="sad", room="a")
    rows += cell([40, 42], mood="sad", room="b")
    means = reanalyze(study(rows), Options()).tables["level_means"].frame
    assert one(means, condition="sad / a", trait="O")["mean"] == pytest.approx(3.1)
