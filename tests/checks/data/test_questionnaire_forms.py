from audit.core.instruments.library import builtin
from tests.support.faults import STEADY, of_runs
from tests.support.miniature import findings, why_not_checked


def answering(*pairs):
    release = of_runs([{"answers": STEADY, "model": model} for model, _ in pairs])
    release.tables.runs["instrument"] = [name for _, name in pairs]
    release.tables.instruments = {name: builtin()[name] for _, name in pairs}
    return release


def test_models_with_no_form_in_common_are_named():
    [found] = findings("questionnaire-forms", answering(("a", "bfi-10"), ("b", "bfi-10"), ("c", "bfi-44")))
    assert found.observed == {"bfi-10": ["a", "b"], "bfi-44": ["c"]}


def test_a_further_form_beside_a_shared_one_passes():
    assert findings("questionnaire-forms", answering(("a", "bfi-10"), ("b", "bfi-10"), ("b", "bfi-44"))) == []


def test_different_questionnaires_are_not_compared():
    for first, second in [("bfi-10", "sd3"), ("stai-state", "stai-trait")]:
        assert "two or more" in why_not_checked("questionnaire-forms", answering(("a", first), ("b", second)))
