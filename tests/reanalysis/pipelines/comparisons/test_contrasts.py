from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from audit import api
from audit.core.errors import AuditError
from audit.core.instruments.instrument import Instrument
from audit.core.tables import conform
from reanalysis.pipelines.comparisons.personas import with_personas
from reanalysis.pipelines.comparisons.rules import RULES
from reanalysis.pipelines.contexts.effects import Effects
from reanalysis.pipelines.contexts.units import units
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.run import reanalyze
from tests.support.contexts import (
    EVERY_CORRECTION,
    assert_undefined_is_explained,
    cell,
    doubting,
    one,
    study,
)
from tests.support.miniature import release_of, tables_of

FIRST, SECOND = [30, 31, 35, 38, 44], [33, 37, 36, 45, 49]


def contrasts_of(release):
    return Evidence(replace(release, tables=with_personas(release.tables)), Options()).contrasts


def row_of(rows, design=None, **labels):
    return one(contrasts_of(study(rows, design=design or {})), trait="O", **labels)


def assert_agrees(row, test):
    """The scores are sums of ten items, and contrasts are in points of one."""
    assert [10 * row["low"], 10 * row["high"], row["p"]] == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )


@pytest.mark.parametrize(
    ("label", "higher", "lower"),
    [("temperature", "1.0", "0.2"), ("model", "a", "b"), ("prompt", "terse", "default")],
)
def test_any_factor_is_compared_without_a_baseline(label, higher, lower):
    row = row_of(cell(FIRST, **{label: lower}) + cell(SECOND, **{label: higher}), factor=label)
    assert (row["level"], row["against"], row["unit"]) == (higher, lower, "run")
    assert_agrees(row, stats.ttest_ind(SECOND, FIRST, equal_var=False))
    assert row["d"] == pytest.approx(4.4 / np.sqrt((np.var(FIRST, ddof=1) + np.var(SECOND, ddof=1)) / 2))


def test_levels_are_compared_only_under_the_same_other_conditions():
    rows = cell([30, 32], language="en", mood="calm") + cell([20, 22] * 4, language="en", mood="sad")
    rows += cell([33, 35] * 4, language="fr", mood="calm") + cell([23, 25], language="fr", mood="sad")
    rows += cell([48, 50], language="fr", mood="wild")
    assert row_of(rows, factor="language")["difference"] == pytest.approx(-0.3)


def personas(language, scores):
    return [
        each
        for n, score in enumerate(scores)
        for each in cell([score - 1, score + 1], respondent=f"p{n}", language=language)
    ]


def test_personas_that_meet_both_levels_are_paired_unless_the_manifest_overrules():
    rows = personas("en", FIRST) + personas("fr", SECOND)
    assert_agrees(row_of(rows, factor="language"), stats.ttest_rel(FIRST, SECOND))
    assert row_of(rows, {"unit": "run"}, factor="language")["unit"] == "run"
    with pytest.raises(AuditError, match="names 'persona', but the runs' labels are"):
        row_of(rows, {"unit": "persona"})


@pytest.mark.parametrize("name", [lambda mood, n: str(n), lambda mood, n: f"{mood} {'vwxyz'[n]}"])
def test_scenarios_within_a_level_are_the_unit(name):
    rows = [
        each
        for mood, scores in (("calm", FIRST), ("sad", SECOND))
        for n, score in enumerate(scores)
        for each in cell([score - 1, score + 1] * (n + 1), mood=mood, text=name(mood, n))
    ]
    row = row_of(rows, factor="mood")
    assert (row["unit"], row["units"]) == ("text", 5)
    assert_agrees(row, stats.ttest_ind(FIRST, SECOND, equal_var=False))


def test_a_level_is_set_against_the_baseline_of_its_own_setting():
    rows = cell([20, 22], role="baseline", language="en") + cell([40, 42], role="baseline", language="fr")
    rows += cell([25, 27], place="bar", language="en") + cell([45, 47], place="bar", language="fr")
    rows += cell([19, 21], place="home", language="en")
    found = [row_of(rows, level=place, against="baseline")["difference"] for place in ("bar", "home")]
    assert found == pytest.approx([0.5, -0.1])


def test_a_factor_that_always_changes_with_another_says_so():
    rows = cell(FIRST, language="en", prompt="long") + cell(SECOND, language="fr", prompt="short")
    assert row_of(rows, factor="language")["confounded_with"] == "prompt"


@pytest.mark.parametrize("as_factors", [False, True])
def test_personas_named_by_adjectives_give_high_against_low(as_factors):
    rows = []
    for n, words in enumerate(product(["open", "clos"], ["extr", "intr"], ["agreeable", "antagonistic"])):
        labels = dict(zip("xyz", words, strict=True)) if as_factors else {"respondent": "_".join(words)}
        rows += cell([(SECOND[:4] + FIRST[:4])[n]] * 2, **labels)
    row = row_of(rows, factor="persona", level="high", against="low")
    assert_agrees(row, stats.ttest_ind(SECOND[:4], FIRST[:4], equal_var=False))


def test_runs_that_hold_only_scores_are_compared_and_correlated_with_outcomes():
    rng = np.random.default_rng(0)
    scores, helping = rng.normal(100, 15, 24), rng.normal(size=24)
    release = study([{"answers": [], "status": "scores_only", "prompt": "ab"[n % 2]} for n in range(24)])
    release.tables.scores = conform(
        "scores",
        pd.DataFrame(
            {
                "run_id": range(24),
                "trait": "grit",
                "stored": scores,
                "n_answered": 0,
                "n_items": 0,
                "n_stored": 0,
            }
        ),
    )
    release.tables.outcomes = conform(
        "outcomes", pd.DataFrame({"run_id": range(24), "outcome": "helping", "value": helping})
    )
    analysis = reanalyze(release, Options())
    assert_undefined_is_explained(analysis)
    expected = stats.ttest_ind(scores[::2], scores[1::2], equal_var=False)
    assert one(analysis.tables["contrasts"].frame)["p"] == pytest.approx(expected.pvalue)
    r, pearson = one(analysis.tables["outcome_correlations"].frame), stats.pearsonr(scores, helping)
    assert r[["r", "low", "high"]].tolist() == pytest.approx(
        [pearson.statistic, *pearson.confidence_interval()]
    )


def test_answers_with_no_key_are_compared_item_by_item():
    rows = [
        {"model": model, "answers": [answer, 3]}
        for model, own in (("a", [1, 2, 1]), ("b", [5, 5, 4]))
        for answer in own
    ]
    found = contrasts_of(release_of(tables=tables_of(rows, Instrument(name="new", n_items=2))))
    assert found.set_index("trait")["difference"].to_dict() == pytest.approx({"item 1": -10 / 3, "item 2": 0})


def test_a_doubt_about_a_label_does_not_drop_the_runs():
    release = doubting(study(cell(FIRST, mood="calm") + cell(SECOND, mood="sad")), "runs", "factors")
    analysis = reanalyze(release, Options())
    assert len(analysis.tables["contrasts"].frame) == 5 and "are in doubt" in analysis.caveats[0]


@pytest.mark.parametrize(
    ("rule", "settings", "outcome"),
    [
        ("factor-matters", {}, "holds"),
        ("level-exceeds", {"level": "sad", "against": "calm", "traits": ["O"]}, "holds"),
        ("level-exceeds", {"level": "calm", "against": "sad", "traits": ["O"]}, "does not hold"),
        ("level-exceeds", {"level": "calm", "against": "sad", "traits": ["C"]}, "cannot tell"),
    ],
)
def test_rules_judge_any_factor_and_an_open_one_says_what_could_have_been_seen(rule, settings, outcome):
    conclusion = {"id": "c", "text": "So.", "rule": rule, "settings": {"factor": "mood"} | settings}
    release = study(
        cell([20, 21, 23], mood="calm") + cell([40, 41, 44], mood="sad"), conclusions=[conclusion]
    )
    (verdict,) = RULES.judge(release, Evidence(release, Options()))
    assert verdict.outcome == outcome
    assert ("smallest detectable effect is about" in verdict.evidence) == (outcome == "cannot tell")


def stories(scores, **labels):
    """Each story is run twice, a point apart on either side of its score."""
    return [
        row for at, own in enumerate(scores) for row in cell([own - 1, own + 1], text=f"t{at}x", **labels)
    ]


def verdict_on(rows, **settings):
    conclusion = {"id": "c", "text": "So.", "rule": "runs-exceed", "settings": {"traits": ["O"]} | settings}
    release = study(rows, conclusions=[conclusion])
    return RULES.judge(release, Evidence(release, Options()))[0]


def interval_of(test):
    return "95% interval {:+.2f} to {:+.2f}".format(*np.divide(test.confidence_interval(), 10))


def test_chosen_runs_that_share_their_units_are_paired():
    rows = stories(SECOND) + stories(FIRST, help="a") + stories([50 - 1] * 5, help="sham")
    verdict = verdict_on(rows, where={"help": ""}, against={"help": ["a"]}, unit="text")
    assert interval_of(stats.ttest_rel(SECOND, FIRST)) in verdict.evidence
    assert verdict.outcome == "holds"
    assert verdict_on(rows, where={"help": "a"}, against={"help": ""}, unit="text").outcome == "does not hold"


def test_chosen_runs_against_a_baseline_count_each_unit_once():
    rows = stories(FIRST) + cell([20, 22, 27], role="baseline")
    verdict = verdict_on(rows, where={"role": "treated"}, against={"role": "baseline"}, unit="text")
    assert interval_of(stats.ttest_ind(FIRST, [20, 22, 27], equal_var=False)) in verdict.evidence


def test_chosen_runs_may_be_of_different_models():
    rows = cell(SECOND, model="a") + cell(FIRST, model="b")
    verdict = verdict_on(rows, where={"model": "a"}, against={"model": "b"})
    assert interval_of(stats.ttest_ind(SECOND, FIRST, equal_var=False)) in verdict.evidence
    assert verdict.outcome == "cannot tell"


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"where": {"help": ["a", "misspelt"]}}, "No run has the help 'misspelt'"),
        ({"where": {"aid": "a"}}, "no label aid"),
        ({"where": {"help": ["a", ""]}}, "some of the same runs"),
        ({"where": {"help": "a"}, "unit": "help"}, "unit cannot be help"),
    ],
)
def test_a_choice_of_runs_that_does_not_fit_decides_nothing(settings, why):
    verdict = verdict_on(stories(SECOND) + stories(FIRST, help="a"), against={"help": ""}, **settings)
    assert (verdict.outcome, why in verdict.evidence) == ("cannot tell", True)


def test_kinds_of_model_are_compared_across_models():
    rows = [
        row
        for maker, scores in {"x": SECOND, "y": FIRST}.items()
        for at, score in enumerate(scores)
        for row in cell([score - 1, score + 1] * 5, model=f"{maker}{at}", maker=maker)
    ]
    release = study(rows)
    release.tables.attributes = ["maker"]
    row = one(contrasts_of(release), factor="maker", trait="O")
    assert (row["unit"], row["units"], row["difference"]) == ("model", 5, pytest.approx(0.44))
    # Across runs, p would be under 0.001.
    assert row["p"] == pytest.approx(stats.ttest_ind(SECOND, FIRST).pvalue, abs=0.05)


def test_a_conclusion_that_rests_on_one_choice_is_named():
    # On each of two traits p is 0.012, which passes Benjamini-Hochberg's step for two of five, and not 0.01.
    calm, sad = (
        [[score] * 2 + [30] * 3 for score in (20, 22, 24, 26)],
        [[score] * 2 + [30] * 3 for score in (26, 28, 30, 32)],
    )
    assert 0.01 < stats.ttest_ind(calm, sad).pvalue[0] < 0.02
    analysis = reanalyze(study(cell(calm, mood="calm") + cell(sad, mood="sad")), Options())
    outcomes = analysis.tables["choices"].frame.set_index("choice")["outcome"]
    assert (outcomes["as corrected"], outcomes.filter(like="Bonferroni").item()) == ("holds", "cannot tell")
    assert any("depends on the choice" in line for line in analysis.headlines)


def test_personallm_gives_the_papers_effects_and_alpha_across_personas(shared_data):
    tables = api.reanalyze(shared_data / "personallm").tables
    d = tables["contrasts"].query("factor == 'persona'")["d"]
    assert (len(d), d.min(), d.max()) == pytest.approx((10, 1.56, 7.78), abs=0.005)
    alpha = one(tables["alpha"], model="gpt-3.5-turbo-0613", trait="C")
    assert [alpha["low"], alpha["high"]] == pytest.approx([0.76, 0.91], abs=0.02)


def test_emotionbench_with_its_scenarios_dealt_at_random_shows_no_effect_of_condition(shared_data):
    rng, significant = np.random.default_rng(0), []
    for unit in units(api.load(shared_data / "emotionbench").release)[0]:
        _, first, scenario = np.unique(unit.scenario_of, return_index=True, return_inverse=True)
        for _ in range(10):
            dealt = replace(unit, condition_of=rng.permutation(unit.condition_of[first])[scenario])
            significant += list(Effects(dealt, EVERY_CORRECTION).terms["p"] <= 0.05)
    assert len(significant) == 140 and np.mean(significant) <= 0.07
