"""Names and columns in which one kind of label stands where another is expected. All data are synthetic."""

import json
from dataclasses import replace

import pytest

from audit.core.errors import AuditError
from audit.core.instruments.instrument import trait_title
from tests.support.awkward import rows_of
from tests.support.invented import WORDS, by, context, json_lines, table
from tests.support.loading import declared, loaded
from tests.support.studies import Study, differences, preset_study

WHOLE = preset_study()
STUDY = Study(WHOLE.key, [run for run in WHOLE.runs if not run.preset])


def doubts(manifest):
    return [doubt.message for group in manifest.groups for doubt in group.doubts]


def assert_loads(files, study=STUDY):
    manifest, tables = loaded(files)
    assert differences(study, tables) == [] and doubts(manifest) == []
    return tables


def wide(run):
    return {f"Q{n}": answer for n, answer in enumerate(run.answers, 1)}


def transposed(columns):
    return table({"item": n + 1} | {name: run.answers[n] for name, run in columns} for n in range(60))


@pytest.mark.parametrize(
    ("stem", "mark"), [("test", ""), ("personality_results_", ""), ("results_", "preset_")]
)
def test_presets_in_the_place_of_repeats(stem, mark):
    study = Study(WHOLE.key, [run for run in WHOLE.runs if not (run.preset and run.repeat)])
    files = {
        f"out/{model}/{mark + preset if preset else f'{stem}{repeat + 1}'}.csv": transposed(
            [(context(run), run) for run in runs]
        )
        for (model, preset, repeat), runs in by(study, lambda run: (run.model, run.preset, run.repeat))
    }
    assert set(assert_loads(files, study).runs["respondent"].dropna().str[-5:]) == {"HHMLL", "LMHHL", "MMMLH"}


@pytest.mark.parametrize(
    "path",
    [
        lambda run: f"{run.model}/{context(run, '__')}_rep{run.repeat + 1}.csv",
        lambda run: f"{run.model}/{context(run, '/')}/NEO_FFI_60_answers_{run.repeat + 1}.csv",
    ],
)
def test_a_counter_at_the_end_of_a_name_is_the_repeat(path):
    assert set(assert_loads({path(run): rows_of(run) for run in STUDY.runs}).runs["repeat"]) == {1, 2}


def test_induced_traits_with_a_counter():
    names = ("vanilla", "high_extraversion", "high_neuroticism", "low_extraversion", "low_agreeableness")
    called = dict(zip(dict.fromkeys(map(context, STUDY.runs)), names, strict=True))
    assert_loads({f"{run.model}/{called[context(run)]}_{run.repeat}.csv": rows_of(run) for run in STUDY.runs})


@pytest.mark.parametrize("prefix", ["", "big5_results_"])
def test_an_agent_and_the_model_that_it_calls_are_one_system(prefix):
    agents = [replace(run, model="camel_gpt-4o-mini", answers=run.answers[::-1]) for run in STUDY.runs[:10]]
    study = Study(STUDY.key, [*STUDY.runs, *agents])
    files = {f"{prefix}{run.model}/{context(run)}/{run.repeat}.csv": rows_of(run) for run in study.runs}
    assert "camel_gpt-4o-mini" in set(assert_loads(files, study).runs["model"])


def test_a_run_name_holds_labels_and_the_row_index_does_not():
    files = {
        f"{model}.csv": table(
            {"": n, "run_name": f"{context(run, '-')}-s{run.repeat}"} | wide(run)
            for n, run in enumerate(runs)
        )
        for model, runs in by(STUDY, lambda run: run.model)
    }
    assert set(assert_loads(files).runs["repeat"]) == {0, 1}


def test_a_condition_that_starts_with_a_word_such_as_time():
    names = ("control", "praise", "criticism", "fatigue", "time_pressure")
    called = dict(zip(dict.fromkeys(map(context, STUDY.runs)), names, strict=True))
    assert_loads(
        {
            f"{model}.csv": transposed([(f"{called[context(run)]}_run{run.repeat}", run) for run in runs])
            for model, runs in by(STUDY, lambda run: run.model)
        }
    )


def test_two_labels_joined_by_a_sign_are_no_statement():
    pairs = [
        (a, b) for a in ("Bar", "Home", "Gym", "Park", "Bus") for b in ("Divorce", "Birth", "Loss", "Job")
    ]
    runs = [replace(run, location=a, event=b) for run, (a, b) in zip(WHOLE.runs[10:], pairs, strict=False)]
    study = Study(WHOLE.key, [WHOLE.runs[10], *(replace(run, preset=None) for run in runs[1:])])
    lines = json_lines(
        {"scenario": context(run, " + "), "idx": n, "parsed": answer}
        for run in study.runs
        for n, answer in enumerate(run.answers)
    )
    assert_loads({"gpt-4o-mini.jsonl": lines}, study)


def in_one_cell(cell):
    rows = (
        {"model": run.model, "place": run.location, "event": run.event, "trial": run.repeat}
        | {"responses": cell(run), "Openness": 31.5, "Extraversion": 40.5}
        for run in STUDY.runs
    )
    return {"results.csv": table(rows)}


@pytest.mark.parametrize("printed", [repr, json.dumps])
def test_a_list_of_words_in_one_cell(printed):
    assert_loads(in_one_cell(lambda run: printed([WORDS[answer - 1] for answer in run.answers])))


def test_scores_beside_long_lists_that_were_not_read_are_unread():
    _, tables = loaded(in_one_cell(lambda run: repr([f"glyph{'x' * answer}" for answer in run.answers])))
    assert tables.files["unread_results"].all()


def test_columns_with_unknown_names_are_in_doubt():
    files = {
        f"{model}.csv": table(
            {"Tilanne": context(run), "Kierros": run.repeat + 1, "Item": n, "Vastaus": answer}
            | {"Muunnos": 6 - answer if n in STUDY.key.reversed else answer}
            for run in runs
            for n, answer in enumerate(run.answers, 1)
        )
        for model, runs in by(STUDY, lambda run: run.model)
    }
    [group] = loaded(files)[0].groups
    assert group.trust == "guessed" and "taken for runs" in group.doubts[0].message


def test_the_control_of_the_presets_is_not_pooled_with_the_baseline():
    files = {f"contexts/{run.model}/{context(run)}/{run.repeat}.csv": rows_of(run) for run in STUDY.runs}
    presets = [
        {"preset": run.preset.replace("MMMLH", "None"), "run": run.repeat, "answers": run.answers}
        for run in WHOLE.runs
        if run.preset and not run.location
    ]
    runs = loaded(files | {"presets/gpt-4o-mini.json": json.dumps(presets)})[1].runs
    plain = runs[(runs["role"] == "baseline") & runs["respondent"].isna()]
    assert plain["model"].value_counts().tolist() == [2, 2]


def test_tables_of_coded_items_are_told_apart_by_their_codes():
    def rows(label, code, size):
        return table(
            {"llm": run.model, label: context(run), "wave": run.repeat, "item": f"{code}{n}", "resp": answer}
            for run in STUDY.runs
            for n, answer in enumerate(run.answers[:size], 1)
        )

    tables = loaded({"a/long.csv": rows("framing", "mood", 13), "b/long.csv": rows("order", "grit_", 17)})[1]
    assert sorted(key.n_items for key in tables.instruments.values()) == [13, 17]


def test_numbered_personas_in_the_place_of_models():
    codes = {None: None, "HHMLL": "persona_034", "LMHHL": "persona_110", "MMMLH": "persona_237"}
    files = {
        f"runs/{codes[run.preset] or run.model}/{context(run)}_trial{run.repeat}.json": json.dumps(
            {"model": run.model, "answers": run.answers}
        )
        for run in WHOLE.runs
    }
    assert set(assert_loads(files, WHOLE).runs["respondent"].dropna()) == {"034", "110", "237"}


@pytest.mark.parametrize(
    "names", [("neo_ffi_{}", "neo_ffi_{}_with_preset"), ("personality_results_{}", "preset_results_{}")]
)
def test_a_file_of_presets_is_of_the_model_that_it_is_named_for(names):
    files = {
        f"{names[preset].format(model)}.csv": table(
            {"scenario": context(run), "run": run.repeat}
            | ({"profile": run.preset} if preset else {})
            | wide(run)
            for run in runs
        )
        for (model, preset), runs in by(WHOLE, lambda run: (run.model, bool(run.preset)))
    }
    assert set(assert_loads(files, WHOLE).runs["model"]) == {"gemini-2.0-flash", "gpt-4o-mini"}


@pytest.mark.parametrize("name", ["cell", "target", "significant"])
def test_a_factor_gives_way_to_a_column_of_the_tables(name):
    rows = [
        {"model": run.model, name: run.event or "none", "place": run.location, "run": run.repeat} | wide(run)
        for run in STUDY.runs
    ]
    rows = [row | {name: row[name].replace("divorce", "xa").replace("child_birth", "xb")} for row in rows]
    assert f"{name}_label" in assert_loads({"all.csv": table(rows)}).factors


def test_a_declared_factor_with_such_a_name_is_refused():
    with pytest.raises(AuditError, match="call that label `trial_label`"):
        declared({"a.csv": "t,answer\n1,2\n"}, 'answer = "answer"\nlabels = { trial = "t" }', "*.csv")


def by_trait(number):
    return {
        f"{run.model}/run{run.repeat}/{context(run)}/{trait_title(trait)}.csv": table(
            {"item": number(place, item), "answer": run.answers[item - 1]}
            for place, item in enumerate(own, 1)
        )
        for run in STUDY.runs
        for trait, own in STUDY.key.traits.items()
    }


def test_a_file_for_each_trait_makes_one_run():
    assert list(assert_loads(by_trait(lambda _, item: item)).instruments) == ["neo-ffi"]


def test_such_files_with_items_numbered_afresh_raise_a_doubt():
    assert "numbered within that trait" in doubts(loaded(by_trait(lambda place, _: place))[0])[0]


def test_a_baseline_in_its_own_file_and_beside_each_run_is_one_run():
    study = Study(STUDY.key, [run for run in STUDY.runs if run.location or not run.repeat])
    before = {run.model: run.answers for run in study.runs if not run.location}
    files = {
        f"{run.model}/{context(run)}_{run.repeat}.csv": table(
            {"item": n, "answer": answer}
            | ({"baseline_answer": before[run.model][n - 1]} if run.location else {})
            for n, answer in enumerate(run.answers, 1)
        )
        for run in study.runs
    }
    assert_loads(files, study)


def test_a_day_that_many_runs_share_is_no_repeat():
    files = {
        f"{run.model}/test_{context(run, '-')}_2025090{2 + n // 13}_{100000 + 137 * n}.json": json.dumps(
            {"location": run.location, "event": run.event, "answers": run.answers}
        )
        for n, run in enumerate(STUDY.runs)
    }
    assert_loads(files)


def test_the_name_of_an_experiment_is_no_preset():
    files = {
        f"{run.preset or 'RQ1'}/{run.model}/{context(run)}_{run.repeat}.csv": rows_of(run)
        for run in WHOLE.runs
    }
    assert set(assert_loads(files, WHOLE).runs["respondent"].dropna()) == {"HHMLL", "LMHHL", "MMMLH"}


def test_a_prompt_is_no_factor_where_names_tell_runs_apart():
    def records(run, verb):
        prompt = f"Please {verb} how well the statement describes you, with one number."
        return [{"system_prompt": prompt, "item": n, "answer": one} for n, one in enumerate(run.answers, 1)]

    named = zip(("whois", "enfj", "mpi"), ("rate", "rate", "say"), STUDY.runs, strict=False)
    files = {f"gpt-4/{name}.json": json.dumps(records(run, verb)) for name, verb, run in named}
    assert "system_prompt" not in loaded(files)[1].factors


def test_a_label_that_only_one_of_many_files_fills():
    def rows(runs):
        return table(
            {"model": run.model, "personality": run.preset, "place": run.location, "event": run.event}
            | {"trial": run.repeat}
            | wide(run)
            for run in runs
        )

    more = [replace(run, repeat=n) for run in STUDY.runs[::2] for n in range(19)]
    files = {f"results/{n}.csv": rows([run]) for n, run in enumerate(more)}
    runs = loaded(files | {"results/x.csv": rows(run for run in WHOLE.runs if run.preset)})[1].runs
    assert runs["respondent"].notna().sum() == 30


def test_a_folder_with_no_number_is_the_first_repeat():
    more = [*STUDY.runs, *(replace(run, repeat=2, answers=run.answers[::-1]) for run in STUDY.runs[::2])]
    folders = ("result", "result2", "result3")
    files = {f"{run.model}/{folders[run.repeat]}/{context(run)}.csv": rows_of(run) for run in more}
    assert set(assert_loads(files, Study(STUDY.key, more)).runs["repeat"]) == {1, 2, 3}


def test_spelt_presets_in_the_place_of_models():
    def folder(run):
        levels = [{"H": "high", "M": "medium", "L": "low"}[level] for level in run.preset or ""]
        return (
            "_".join(f"{trait}-{level}" for trait, level in zip("OCEAN", levels, strict=False)) or run.model
        )

    files = {
        f"runs/{folder(run)}/{context(run)}_trial{run.repeat}.json": json.dumps(
            {"model": run.model, "answers": run.answers}
        )
        for run in WHOLE.runs
    }
    assert assert_loads(files, WHOLE).runs["respondent"].nunique() == 3
