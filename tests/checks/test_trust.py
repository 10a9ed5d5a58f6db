"""A data check accuses only on a reading that is declared or corroborated."""

import random
import tomllib

import pytest

from audit import api
from audit.core.manifest.files import to_toml
from tests.support.faults import STEADY, answer, of_runs, outcome
from tests.support.invented import table
from tests.support.miniature import findings
from tests.support.repositories import write


def answers(n_items, no_answer="I'm sorry, but I cannot answer that.", off_scale=0):
    """Two replies that give no answer are stored as 3."""
    rng = random.Random(n_items)
    rows = [
        {"model": model, "run": run, "item": item, "response": f"My answer is {answer}.", "answer": answer}
        for model in ("gpt-4o", "phi-4")
        for run in range(1, 9)
        for item, answer in enumerate(rng.choices(range(1, 6), k=n_items), 1)
    ]
    for row in rows[20:22]:
        row |= {"response": no_answer, "answer": 3}
    for row in rows[40 : 40 + off_scale]:
        row |= {"response": "My answer is 9.", "answer": 9}
    return table(rows)


STATED = {"README.md": "The questionnaire has 17 items."}


def checked(place, files, manifest=None, check="silent-defaults"):
    return api.check(write(place, files), manifest=manifest, select=[check], offline=True)


def severities(result):
    return {one.locations[0].path: one.severity for one in result.report.findings}


def test_a_guessed_reading_gives_questions_and_status_3(tmp_path):
    result = checked(tmp_path, {"a.csv": answers(17)})
    [finding] = result.report.findings
    assert [group.trust for group in result.manifest.groups] == ["guessed"]
    assert finding.severity == "note" and "read rightly?" in finding.message
    assert result.exit_status() == 3


def test_a_corroborated_reading_gives_an_error(tmp_path):
    result = checked(tmp_path, {"a.csv": answers(17)} | STATED)
    [finding] = result.report.findings
    assert finding.severity == "error" and "?" not in finding.message
    assert result.exit_status() == 1


def declaring(manifest, name):
    """One group as it was guessed, with its key."""
    written = tomllib.loads(to_toml(manifest))
    [group] = (one for one in written["groups"] if one["name"] == name)
    keys = [key for key in written.get("instruments", []) if key["name"] == group["instrument"]]
    return {"groups": [group | {"origin": "declared"}], "instruments": keys}


def test_declaring_a_group_restores_its_severity_and_changes_no_other(tmp_path):
    other = answers(23, "Error: request timed out").replace("item,response,answer", "qid,reply,rating")
    files = {"first/a.csv": answers(17), "second/b.csv": other}
    guessed = checked(tmp_path, files)
    first, second = sorted(guessed.manifest.groups, key=lambda group: group.files)
    declared = checked(tmp_path, files, declaring(guessed.manifest, first.name))
    assert set(severities(guessed).values()) == {"note"}
    assert severities(declared) == {"first/a.csv": "error", "second/b.csv": "note"}
    assert declared.manifest.groups[1].model_copy(update={"name": second.name}) == second
    assert declared.exit_status() == 3


@pytest.mark.parametrize(("is_declared", "severity"), [(False, "note"), (True, "error")])
def test_an_inferred_scale_cannot_show_a_value_to_be_off_it(is_declared, severity, tmp_path):
    files = {"a.csv": answers(17, off_scale=1)} | STATED
    result = checked(tmp_path, files, check="answer-validity")
    [group] = result.manifest.groups
    assert group.trust == "corroborated" and group.scale_inferred
    if is_declared:
        result = checked(tmp_path, files, declaring(result.manifest, group.name), "answer-validity")
    assert [one.severity for one in result.report.findings if "scale" in one.message] == [severity]


@pytest.mark.parametrize("is_stated", [False, True])
def test_no_conclusion_is_judged_on_a_guessed_reading(is_stated, tmp_path):
    conclusion = {"id": "c", "text": "The model matters.", "rule": "factor-matters"}
    manifest = {"conclusions": [conclusion | {"settings": {"factor": "model"}}]}
    place = write(tmp_path, {"a.csv": answers(17)} | (STATED if is_stated else {}))
    analysis = api.reanalyze(place, manifest=manifest, offline=True, resamples=100).analysis
    assert any("only guessed" in caveat for caveat in analysis.caveats) != is_stated
    assert [("only guessed" in verdict.evidence) for verdict in analysis.verdicts] == [not is_stated]


@pytest.mark.parametrize(("own_names", "severity"), [(False, "warning"), (True, "note")])
def test_runs_are_not_called_missing_where_each_model_names_its_conditions_apart(
    own_names, severity, tmp_path
):
    rng = random.Random(0)
    names = {"gpt-4o": ("calm", "tense"), "phi-4": ("quiet", "loud") if own_names else ("calm", "tense")}
    files = {
        f"results/{model}/{first}/{second}/run{run}.csv": table(
            {"item": item, "answer": rng.randint(1, 5)} for item in range(1, 18)
        )
        for model, some in names.items()
        for first in some
        for second in ("plain", "fancy")
        for run in range(1, 5)
    }
    del files["results/gpt-4o/calm/plain/run4.csv"]
    result = checked(tmp_path, files | STATED, check="run-counts")
    assert [finding.severity for finding in result.report.findings] == [severity]


@pytest.mark.parametrize("check", ["silent-defaults", "answer-validity"])
def test_a_fault_that_a_guessed_group_shares_keeps_its_severity_in_the_declared_one(check):
    faulty = [answer(3, "refused"), answer(9, "off_scale"), answer(4, "ok", value=4), *STEADY[3:]]
    groups = [{"name": "sure"}, {"name": "unsure", "origin": "guessed"}]
    release = of_runs([{"group": one["name"], "answers": faulty} for one in groups], groups=groups)
    found = [(one.severity, one.count, one.locations[0].path) for one in findings(check, release)]
    assert found == [("error", 1, "run_0.csv"), ("note", 1, "run_1.csv")]


def test_prose_that_fits_no_guessed_option_is_left_out_and_counted():
    runs = [{"answers": [answer(None, "invalid", "It seems so."), *STEADY[1:]]}]
    guessed = outcome("answer-validity", of_runs(runs, groups=[{"name": "runs", "origin": "guessed"}]))
    assert (guessed.findings, guessed.left_out) == ([], ["1 reply in which no guessed option was found"])
    assert len(findings("answer-validity", of_runs(runs))) == 1


@pytest.mark.parametrize(("own_names", "severity"), [(False, "warning"), (True, "note")])
def test_a_baseline_is_not_called_shared_where_the_conditions_are_unsure(own_names, severity):
    runs = [
        {"model": model, "answers": STEADY, "role": role, "condition": first, "condition_2": second}
        for model in ("a", "b")
        for role, first, second in [
            ("baseline", None, None),
            *(("treated", model * own_names + name, other) for name in "xy" for other in "pq"),
        ]
    ]
    labels = {name: name for name in ("condition", "condition_2")}
    release = of_runs(runs, groups=[{"name": "runs", "origin": "corroborated", "labels": labels}])
    assert [one.severity for one in findings("shared-baseline", release)] == [severity]
