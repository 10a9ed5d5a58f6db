"""The same answers stored twice count once. Equal answers in runs of their own all count."""

import json
import random
from dataclasses import replace

import pytest

from tests.support.invented import by, context, keyed, table
from tests.support.loading import loaded
from tests.support.studies import Study, differences, preset_study

WHOLE = preset_study("bfi-44")
MODEL_OF = {"HHMLL": "phi-4", "LMHHL": "mistral-7b", "MMMLH": "claude-3-haiku"}
STUDY = Study(
    WHOLE.key, [replace(run, model=MODEL_OF.get(run.preset, run.model), preset=None) for run in WHOLE.runs]
)


def labels(run):
    return {"model": run.model, "condition": context(run), "run": run.repeat + 1}


def wide(runs, answer=lambda item, given: given, items=range(1, 45)):
    return table(labels(run) | {f"Q{n}": answer(n, run.answers[n - 1]) for n in items} for run in runs)


def long(runs):
    return table(
        labels(run) | {"item": n, "answer": answer} for run in runs for n, answer in enumerate(run.answers, 1)
    )


def by_model(study, save=wide, folder="raw"):
    return {f"{folder}/{model}.csv": save(runs) for model, runs in by(study, lambda run: run.model)}


def by_run(study):
    return {
        f"raw/{run.model}/{context(run)}/run{run.repeat + 1}.json": json.dumps({"answers": run.answers})
        for run in study.runs
    }


COPIES = {
    "merged": {"raw/all.csv": wide(STUDY.runs)},
    "backed up": by_model(STUDY, folder="raw/backup"),
    "cleaned": {"tidy.csv": wide(STUDY.runs[3:], lambda n, given: "" if (n, given) == (7, 3) else given)},
    "reverse-keyed": {"tidy.csv": wide(STUDY.runs, lambda n, given: keyed(STUDY, n, given))},
    "counted from 0": {"tidy.csv": wide(STUDY.runs, lambda n, given: given - 1)},
    "long": {"tidy.csv": long(STUDY.runs)},
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_counts_once(kind):
    _, tables = loaded(by_model(STUDY) | COPIES[kind])
    assert differences(STUDY, tables) == []
    assert set(tables.files["path"][tables.files["part"] == "copy"]) == set(COPIES[kind])
    assert not tables.files["unread_results"].any()


def test_a_copy_with_runs_of_its_own_is_listed_as_unread():
    runs = [run for run in STUDY.runs if run.model == "phi-4"]
    edited = [replace(run, answers=run.answers[::-1]) for run in runs[: len(runs) // 4]]
    files = (
        by_model(STUDY)
        | by_model(STUDY, long, "tidy")
        | {"tidy/phi-4.csv": long(edited + runs[len(edited) :])}
    )
    _, tables = loaded(files)
    assert differences(STUDY, tables) == []
    assert tables.files["path"][tables.files["unread_results"]].tolist() == ["tidy/phi-4.csv"]


def test_a_table_of_some_of_the_items_is_a_copy():
    def worded(count):
        rows = ({STUDY.text(n + 1): run.answers[n] for n in range(count)} for run in STUDY.runs)
        return table(labels(run) | row for run, row in zip(STUDY.runs, rows, strict=True))

    _, tables = loaded({"whole.csv": worded(44), "some.csv": worded(20)})
    assert differences(STUDY, tables) == []
    assert tables.files.set_index("path")["part"].to_dict() == {"whole.csv": "answers", "some.csv": "copy"}


def answering_as(source):
    """The study in which each run has the answers of `source(run)`."""
    sheets = {replace(run, answers=()): run.answers for run in STUDY.runs}
    return Study(
        STUDY.key, [replace(run, answers=sheets[source(replace(run, answers=()))]) for run in STUDY.runs]
    )


EQUAL_RUNS = {
    "temperature 0": answering_as(lambda run: replace(run, repeat=0)),
    "two models": answering_as(
        lambda run: replace(run, model=run.model.replace("gemini-2.0-flash", "gpt-4o-mini"))
    ),
    "an anchored baseline": answering_as(lambda run: replace(run, location=None, event=None)),
}


@pytest.mark.parametrize("save", [by_model, by_run])
@pytest.mark.parametrize("kind", EQUAL_RUNS)
def test_equal_runs_are_no_copies(kind, save):
    _, tables = loaded(save(EQUAL_RUNS[kind]))
    assert differences(EQUAL_RUNS[kind], tables) == []
    assert set(tables.files["part"]) == {"answers"}


def test_baselines_in_another_format_are_no_copy_of_the_runs_anchored_on_them():
    study = EQUAL_RUNS["an anchored baseline"]
    situated = Study(study.key, [run for run in study.runs if run.location])
    _, tables = loaded(
        by_run(situated) | {"baseline.csv": wide(run for run in study.runs if not run.location)}
    )
    assert len(tables.runs) == len(study.runs) and (tables.runs["role"] == "baseline").sum() == 10


@pytest.mark.parametrize("n_edited", [0, 1])
def test_one_changed_answer_in_a_cleaned_copy_is_not_passed_over(n_edited):
    study = preset_study("neo-ffi")
    study = Study(study.key, [run for run in study.runs if not run.preset])
    last = study.runs[-1]
    edited = replace(last, answers=(*last.answers[:-1], (last.answers[-1] + n_edited - 1) % 5 + 1))
    cleaned = wide([*study.runs[:-1], edited], lambda n, given: "" if n == 7 else given, range(1, 61))
    files = by_model(study, lambda runs: wide(runs, items=range(1, 61))) | {"tidy.csv": cleaned}
    _, tables = loaded(files)
    assert differences(study, tables) == []
    assert tables.files["path"][tables.files["unread_results"]].tolist() == ["tidy.csv"] * n_edited


@pytest.mark.parametrize("is_like_the_next", [False, True])
def test_a_cleaned_table_that_dropped_a_run_is_the_copy(is_like_the_next):
    first, *rest = STUDY.runs
    first = replace(first, answers=("", *rest[0].answers[1:])) if is_like_the_next else first
    # The raw table is the bulkier, which would otherwise mark it as the copy.
    files = {"raw.csv": long([first, *rest]), "tidy.csv": wide(rest)}
    _, tables = loaded(files)
    assert len(tables.runs) == len(STUDY.runs)
    assert tables.files.set_index("path")["part"].to_dict() == {"raw.csv": "answers", "tidy.csv": "copy"}


def test_a_raw_table_of_some_of_the_runs_is_not_counted_again():
    some = [run for run in STUDY.runs if run.event][:20]
    extra = replace(some[0], repeat=9, answers=some[0].answers[::-1])
    _, tables = loaded(by_run(STUDY) | {"log.csv": long([*some, extra])})
    assert differences(STUDY, tables) == []
    assert tables.files.set_index("path")["unread_results"]["log.csv"]


@pytest.mark.parametrize(("n_shared", "is_read"), [(0, True), (6, False)])
def test_a_small_table_that_repeats_a_quarter_of_its_runs_is_another_version(n_shared, is_read):
    runs = [replace(run, answers=run.answers[::-1]) for run in STUDY.runs[n_shared:24]]
    _, tables = loaded({"raw.csv": wide(STUDY.runs), "later.csv": long(STUDY.runs[:n_shared] + runs)})
    assert set(tables.runs["path"]) == {"raw.csv"} | ({"later.csv"} if is_read else set())
    assert tables.files["unread_results"].sum() == (not is_read)


def test_tables_that_each_join_one_large_sample_with_a_few_runs_are_the_copies():
    rng = random.Random(0)
    people = [{f"Q{n}": rng.randint(1, 5) for n in range(1, 45)} for _ in range(500)]
    files = by_model(STUDY, long) | {"humans.csv": table(people)}
    for model, runs in by(STUDY, lambda run: run.model):
        own = [{f"item{n}": one for n, one in enumerate(run.answers, 1)} for run in runs[:20]]
        rows = [{f"item{name[1:]}": one for name, one in row.items()} for row in people]
        files[f"joined/{model}.csv"] = table(rows + own)
    _, tables = loaded(files)
    assert differences(STUDY, tables) == []
    assert set(tables.files["part"][tables.files["path"].str.startswith("joined")]) == {"copy"}
