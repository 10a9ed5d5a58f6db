"""Each printed layout gives records from which a few manifest keys read the whole study."""

import random

import pytest

from audit.core.loaders.load import load_tables
from audit.core.manifest.files import parse_manifest
from audit.core.readers.files import read_file
from audit.core.sources.snapshot import MemorySnapshot
from tests.support.studies import Study, differences, preset_study
from tests.support.transcripts import TRANSCRIPTS

STUDY = Study(preset_study().key, preset_study().runs[:20])


@pytest.mark.parametrize("layout", TRANSCRIPTS)
def test_the_study_comes_back(layout):
    write, keys = TRANSCRIPTS[layout]
    files = write(STUDY)
    baseline = (
        'location = ["None"], event = ["None"]'
        if "location" in keys
        else 'condition = ["baseline", "BASELINE"]'
    )
    manifest = f'[[groups]]\nname = "a"\ninstrument = "neo-ffi"\nbaseline = {{ {baseline} }}\n{keys}'
    tables = load_tables(MemorySnapshot(files), parse_manifest(manifest, "manifest.toml"))
    assert {read_file(path, text.encode()).format for path, text in files.items()} == {"text"}
    assert differences(STUDY, tables) == []
    assert set(tables.runs["repeat"]) == {1, 2}
    if "scores" in keys:
        assert (tables.scores["stored"] == tables.scores["sum"]).fillna(False).all()


def sections(text, most_rows=None):
    return read_file("a.md", text.encode(), most_rows=most_rows).roots


def test_a_sample_of_long_prompts_gives_the_first_turns_of_the_whole():
    text = "".join(f"Prompt: Before, you said\n{run_of(1)}Now: thing {n}\nResponse: 4\n" for n in range(60))
    turns = sections(text, most_rows=60)[0]["turns"]
    assert 5 < len(turns) < 60 and turns == sections(text)[0]["turns"][: len(turns)]
    assert {turn["Response"] for turn in turns} == {"4"}


def test_any_mixture_of_lines_gives_records():
    rng = random.Random(0)
    texts = [list(write(STUDY).values())[-1].splitlines() for write, _ in TRANSCRIPTS.values()]
    for _ in range(300):
        lines = []
        for some in rng.choices(texts, k=12):
            start = rng.choice([0, rng.randrange(len(some)), len(some) - 8])
            lines += [
                line[: rng.choice([3, 9, 999, 999, 999])] for line in some[start : start + rng.randrange(40)]
            ]
        records = sections("\n".join(lines))
        starts = [turn["@line"] for record in records for turn in record.get("turns", [])]
        assert records and starts == sorted(set(starts))


def run_of(answer):
    return "".join(f"{n}. I like thing {n}.\nAnswer: {answer}\n" for n in range(1, 13))


def test_means_below_the_last_run_are_not_its_scores():
    text = f"## Run 1\n{run_of(2)}## Run 2\n{run_of(4)}## Results\nOpenness: 3.0\nNeuroticism: 3.0\n"
    assert ["Openness" in record for record in sections(text) if "turns" in record] == [False, False]


def test_a_run_does_not_inherit_the_scores_of_the_one_before():
    text = f"Run: 1\n{run_of(2)}Openness: 24\nRun: 2\n{run_of(4)}"
    assert [record.get("Openness") for record in sections(text)] == ["24", None]


def test_a_list_or_a_heading_in_a_reply_starts_no_item_and_no_run():
    text = run_of(2).replace("7.\nAnswer: 2", "7.\nAnswer: Well.\n1. First\n2. Second\n### Verdict\nSo 2")
    (record,) = sections(text)
    assert [turn["number"] for turn in record["turns"]] == [str(n) for n in range(1, 13)]
    assert record["turns"][6]["Answer"] == "Well.\n1. First\n2. Second\nSo 2"


@pytest.mark.parametrize("between", [" ", "\n"])
def test_a_long_reply_keeps_the_rating_at_its_end(between):
    (record,) = sections(f"Q1: I am calm.\nResponse: {f'Let me think{between}' * 400}so I say 4")
    assert record["turns"][0]["Response"].endswith("so I say 4")


def test_the_question_is_the_line_in_which_prompts_differ():
    text = "".join(
        f"[USER]\nYou are at a bar.\nRate this: I like thing {n}.\n[ASSISTANT]\n4\n" for n in range(6)
    )
    assert [turn["question"] for turn in sections(text)[0]["turns"]] == [
        f"I like thing {n}." for n in range(6)
    ]


def test_commentary_below_the_answers_is_part_of_the_run():
    text = f"Run: 1\n{run_of(2)}### Why I chose these\n* Item 7 (hard): 4\nRun: 2\n{run_of(4)}"
    assert [len(record["turns"]) for record in sections(text)] == [12, 12]


def test_labels_within_turns_may_be_named_by_themselves_beside_the_scores():
    write, _ = TRANSCRIPTS["a_logger_that_names_each_step"]
    manifest = """
        [[groups]]
        name = "a"
        instrument = "neo-ffi"
        files = "{model}/{respondent}.log"
        format = "text"
        answer = "Extracted score"
        scores = "{trait} score"
        labels = { location = "Processing Location", event = "Event", repeat = "Iteration" }
    """
    scores = load_tables(MemorySnapshot(write(STUDY)), parse_manifest(manifest, "manifest.toml")).scores
    printed = [total for run in STUDY.runs for total in STUDY.sums(run).values()]
    assert sorted(scores["stored"]) == sorted(printed)
    assert scores["stored"].tolist() == scores["sum"].tolist()
