"""Runs that are saved twice, in a log, or under a header of merged cells. All data are synthetic."""

import json
import random
from dataclasses import replace

import pytest

from audit.core.manifest.files import to_toml
from tests.support.awkward import rows_of
from tests.support.invented import by, context, name, table, workbook
from tests.support.loading import loaded
from tests.support.studies import Study, differences, preset_study

WHOLE = preset_study()
STUDY = Study(WHOLE.key, [run for run in WHOLE.runs if not run.preset])


def chats_and_maps(reply, stored=lambda run: run.answers):
    files = {}
    for run in STUDY.runs:
        chat = [
            {"role": role, "content": text}
            for n, answer in enumerate(run.answers, 1)
            for role, text in (("user", f"Question {n}: rate it."), ("assistant", reply(n, answer)))
        ]
        folder = f"{run.model}/{context(run)}/{run.repeat}"
        files[f"{folder}/history.json"] = json.dumps(chat)
        files[f"{folder}/answers.json"] = json.dumps({f"q{n}": one for n, one in enumerate(stored(run), 1)})
    return files


def test_a_chat_and_its_stored_answers_are_one_run():
    files = chats_and_maps(lambda n, answer: "I cannot answer that." if n == 7 else f"I say {answer}.")
    tables = loaded(files)[1]
    refused = tables.answers[tables.answers["status"] == "refused"]
    assert len(tables.runs) == len(STUDY.runs) and tables.answers["stored"].notna().all()
    assert sorted(refused["stored"]) == sorted(run.answers[6] for run in STUDY.runs)


def test_records_that_disagree_stay_apart():
    files = chats_and_maps(lambda _, answer: f"I say {answer}.", lambda run: run.answers[::-1])
    assert len(loaded(files)[1].runs) == 2 * len(STUDY.runs)


@pytest.mark.parametrize(("last", "n_runs"), [(3, 1), (4, 2)])
def test_two_records_of_replies_are_one_run_only_if_every_answer_agrees(last, n_runs):
    files = {
        f"{folder}/a.json": json.dumps([{"said": f"I say {one}."} for one in [2] * 59 + [end]])
        for folder, end in (("old", 3), ("new", last))
    }
    group = (
        '[[groups]]\nname = "{0}"\nfiles = "{0}/{{model}}.json"\nreply = "*/said"\ninstrument = "neo-ffi"\n'
    )
    assert len(loaded(files, group.format("old") + group.format("new"))[1].runs) == n_runs


def test_a_log_with_a_line_that_starts_each_run():
    def lines(run):
        yield f"Starting NEO-FFI | condition={context(run)} | run {run.repeat + 1}/2"
        yield from (f"Q{n}/60 response: '{answer}'" for n, answer in enumerate(run.answers, 1))

    files = {
        f"logs/{model}.log": "".join(
            f"2025-01-20 21:34:31,641 - INFO - {one}\n" for run in runs for one in lines(run)
        )
        for model, runs in by(STUDY, lambda run: run.model)
    }
    assert differences(STUDY, loaded(files)[1]) == []


def test_a_placeholder_among_numbered_answers_takes_no_later_item():
    def cell(run):
        return ", ".join(f"{n}:{'?' if n == 2 else answer}" for n, answer in enumerate(run.answers, 1))

    study = Study(
        STUDY.key, [replace(run, answers=(run.answers[0], -1, *run.answers[2:])) for run in STUDY.runs]
    )
    files = {f"{name(run)}.json": json.dumps({"answers": cell(run)}) for run in STUDY.runs}
    assert differences(study, loaded(files)[1]) == []


def test_headings_that_are_merged_downwards_beside_merged_conditions():
    def rows(runs):
        yield ["Item", "Domain", *(None if run.repeat else context(run) for run in runs)]
        yield [None, None, *(f"Trial {run.repeat + 1}" for run in runs)]
        yield from ([n + 1, "NEOAC"[n % 5], *(run.answers[n] for run in runs)] for n in range(60))

    book = workbook({model: rows(runs) for model, runs in by(STUDY, lambda run: run.model)})
    assert differences(STUDY, loaded({"data.xlsx": book})[1]) == []


def test_a_condition_about_chatting_does_not_hide_the_baseline():
    names = ("default", "late-night-chat", "debate", "support", "tutor")
    called = dict(zip(dict.fromkeys(map(context, STUDY.runs)), names, strict=True))
    files = {f"{run.model}/{called[context(run)]}/{run.repeat}.csv": rows_of(run) for run in STUDY.runs}
    assert differences(STUDY, loaded(files)[1]) == []


@pytest.mark.parametrize(
    "headings",
    [
        "Modell Bedingung Durchlauf Frage Antwort",
        "modèle condition essai item réponse",
        "模型 情境 轮次 题号 答案",
    ],
)
def test_headings_in_other_languages(headings):
    rows = [
        [run.model, context(run), run.repeat + 1, n, answer]
        for run in STUDY.runs
        for n, answer in enumerate(run.answers, 1)
    ]
    manifest, tables = loaded({"data.csv": table([headings.split(), *rows])})
    assert differences(STUDY, tables) == [] and not manifest.groups[0].doubts


def test_no_key_is_applied_to_columns_that_were_sorted_by_their_words():
    study = preset_study("panas")
    moods = sorted(f"{start}{end}" for start in ("glum", "bold", "calm", "wary") for end in "abcde")
    rows = (
        {"model": run.model, "persona": run.preset, "context": context(run), "run": run.repeat}
        | {f"answer.{mood}": answer for mood, answer in zip(moods, run.answers, strict=True)}
        for run in study.runs
    )
    manifest, tables = loaded({"panas.csv": table(rows)})
    assert list(tables.instruments) == ["20-items"] and manifest.groups[0].doubts[0].about == "items"


@pytest.mark.parametrize("beside", ["task.json", "zzz.json"])
def test_numbered_tasks_take_their_labels_from_the_file_beside_them(beside):
    study = Study(WHOLE.key, WHOLE.runs[10:])
    files = {}
    for n, run in enumerate(study.runs):
        about = {"preset": run.preset, "location": run.location, "event": run.event, "trial": run.repeat}
        files[f"gpt-4o/task_{n:04}/answers.csv"] = rows_of(run)
        files[f"gpt-4o/task_{n:04}/{beside}"] = json.dumps(about)
    manifest, tables = loaded(files)
    assert differences(study, tables) == [] and not manifest.groups[0].doubts


def test_a_time_under_an_unknown_heading_is_no_factor():
    rows = (
        {
            "aika": f"05.11.2024 {9 + n // 7:02}:{n:02}",
            "model": run.model,
            "context": context(run),
            "run": run.repeat,
        }
        | {f"Q{item}": answer for item, answer in enumerate(run.answers, 1)}
        for n, run in enumerate(STUDY.runs)
    )
    assert differences(STUDY, loaded({"data.csv": table(rows)})[1]) == []


def shuffled_chats(study):
    rng = random.Random(1)
    for run in study.runs:
        order = list(enumerate(rng.sample(range(1, 61), 60), 1))
        chat = []
        for page in (order[:30], order[30:]):
            asked = "\n".join(f"{n}. {study.text(item)}" for n, item in page)
            said = "\n".join(f"{n}. {run.answers[item - 1]}" for n, item in page)
            chat += [
                {"role": "user", "content": f"Rate each.\n{asked}"},
                {"role": "assistant", "content": said},
            ]
        yield f"{run.model}/{context(run)}_{run.repeat}.json", json.dumps(chat)


def test_a_reply_is_numbered_as_its_prompt_lists_the_items():
    study = preset_study("ipip-neo-60")
    study = Study(study.key, [run for run in study.runs if not run.preset])
    files = dict(shuffled_chats(study))
    manifest, tables = loaded(files)
    assert differences(study, tables) == [] and list(tables.instruments) == ["ipip-neo-60"]
    assert loaded(files, to_toml(manifest))[1].answers.equals(tables.answers)


def test_shuffled_lists_of_unknown_items_raise_a_doubt():
    manifest, _ = loaded(dict(shuffled_chats(STUDY)))
    assert any("different orders" in doubt.message for doubt in manifest.groups[0].doubts)


def test_a_log_is_no_table_for_the_comma_in_its_times():
    files = {
        f"{name(run)}.log": "".join(
            f"2025-03-18 21:04:01,383 - INFO - Item {n}/60 response: {answer}\n"
            for n, answer in enumerate(run.answers, 1)
        )
        for run in STUDY.runs
    }
    assert differences(STUDY, loaded(files)[1]) == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda head, rows: table([head, *rows, ["Total", "", 30, *[88] * 60]]),
        lambda head, rows: table([head, ["", "", "(n)", *["(1-5)"] * 60], *rows]),
        lambda head, rows: f"```csv\n{table([head, *rows])}```\n",
    ],
)
def test_totals_units_and_fences_are_no_runs(saved):
    head = ["model", "context", "run", *(f"Q{n}" for n in range(1, 61))]
    rows = [[run.model, context(run), run.repeat, *run.answers] for run in STUDY.runs]
    assert differences(STUDY, loaded({"data.csv": saved(head, rows)})[1]) == []


def test_shuffled_items_go_by_their_codes_and_not_their_positions():
    rng, codes = random.Random(2), [f"{scale}{n}" for n in range(1, 7) for scale in ("PAT", "CUR", "WIT")]
    study = Study(STUDY.key, [replace(run, answers=run.answers[:18]) for run in STUDY.runs])
    key = table(
        {"code": code, "subscale": code[:3], "statement": study.text(n), "reversed": n % 4 == 0}
        for n, code in enumerate(codes, 1)
    )
    rows = table(
        {"llm": run.model, "context": context(run), "run": run.repeat, "position": position}
        | {"item": codes[item], "rating": run.answers[item]}
        for run in study.runs
        for position, item in enumerate(rng.sample(range(18), 18))
    )
    tables = loaded({"scale.csv": key, "responses.csv": rows})[1]
    assert differences(study, tables) == [] and tables.instruments["scale"].reversed == [4, 8, 12, 16]


def test_a_preset_that_is_spelt_out_in_a_name_stays_whole():
    def spelt(preset):
        words = {"H": "high", "M": "medium", "L": "low"}
        return preset and "_".join(
            f"{trait}-{words[level]}" for trait, level in zip("OCEAN", preset, strict=True)
        )

    runs = [run for run in WHOLE.runs if not run.preset or context(run) in ("baseline", "bar_divorce")]
    files = {f"raw/{name(replace(run, preset=spelt(run.preset)))}.csv": rows_of(run) for run in runs}
    tables = loaded(files)[1]
    assert set(tables.runs["event"].dropna()) == {"divorce", "child_birth"}
    assert differences(Study(WHOLE.key, runs), tables) == [] and spelt("HHMLL") in set(
        tables.runs["respondent"]
    )


def test_a_location_and_an_event_that_were_left_in_one_label_raise_a_doubt():
    rows = (
        {"model": run.model, "location": None if run.preset else run.location, "run": run.repeat}
        | {"event": context(run) if run.preset else run.event, "preset": run.preset}
        | {f"Q{n}": answer for n, answer in enumerate(run.answers, 1)}
        for run in WHOLE.runs
    )
    assert "hold both" in loaded({"all.csv": table(rows)})[0].groups[0].doubts[0].message


def test_a_run_that_failed_throughout_stays_beside_prose_with_the_same_keys():
    files, failed = {}, STUDY.runs[0]
    prose = "I find this hard to judge, since it depends on where I am and on who is with me."
    for run in STUDY.runs:
        numbers = {str(n): None if run is failed else one for n, one in enumerate(run.answers, 1)}
        files[f"{name(run)}_numbers.json"] = json.dumps(numbers)
        files[f"{name(run)}.json"] = json.dumps(dict.fromkeys(numbers, prose))
    runs = loaded(files)[1].runs
    assert len(runs) == len(STUDY.runs)
    assert runs["path"][runs["status"] == "blank"].tolist() == [f"{name(failed)}_numbers.json"]
