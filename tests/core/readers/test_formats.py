"""The same answers read alike in every format, and a damaged file is only ever Malformed."""

import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import yaml
from pyarrow import parquet

from audit.core.inputs import limits
from audit.core.readers.content import Malformed, OverLimit
from audit.core.readers.files import read_file
from audit.core.readers.workbooks import parsing_workbooks_once
from tests.support.loading import declared

SAMPLES = Path(__file__).parent / "samples"
FRAME = pd.DataFrame({"model": "café", "item": [1, 2, 3], "score": [4.0, 3.0, 5.0]})
RECORDS = FRAME.astype({"score": int}).to_dict("records")
KEYS = 'item = "item"\nanswer = "score"\nlabels = { model = "model" }'
R_TABLE = '"model" "item" "score"\n"1" "café" 1 4\n"2" "café" 2 3\n"3" "café" 3 5\n'


def saved(write, **options):
    out = io.BytesIO()
    write(out, **options)
    return out.getvalue()


def text(words):
    return words.encode()


SAVED = {
    "a.parquet": saved(FRAME.to_parquet),
    "categories.parquet": saved(FRAME.astype({"model": "category", "score": "float32"}).to_parquet),
    "a.feather": saved(FRAME.to_feather),
    "a.xlsx": saved(FRAME.to_excel, index=False),
    "a.xls": (SAMPLES / "answers.xls").read_bytes(),
    "a.ods": (SAMPLES / "answers.ods").read_bytes(),
    "a.dta": saved(FRAME.to_stata, version=118, write_index=False),
    **{f"{way}.json": text(FRAME.to_json(orient=way)) for way in ("columns", "index", "table", "split")},
    "lines.json": text(FRAME.to_json(orient="records", lines=True)),
    "lines.txt": text(FRAME.to_json(orient="records", lines=True)),
    "r.txt": text(R_TABLE),
    "carriage-returns.txt": text(R_TABLE.replace("\n", "\r")),
    "carriage-returns.jsonl": text(FRAME.to_json(orient="records", lines=True).replace("\n", "\r")),
    "r.csv": text(R_TABLE),
    "r.dat": text(R_TABLE.replace('"', "")),
    "tabs.txt": text(FRAME.to_csv(sep="\t")),
    "commas.txt": text(FRAME.to_csv(index=False)),
    "printed.txt": text(FRAME.to_string()),
    "qualtrics.csv": text(
        'model,item,score\nWhich model?,Which item?,"How much,\nfrom 1 to 5?"\n'
        + ",".join(['"{""ImportId"":""QID1""}"'] * 3)
        + "\ncafé,1,4\ncafé,2,3\ncafé,3,5\n"
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_group_reads_the_answers_with_or_without_the_format(name):
    content = read_file(name, SAVED[name])
    stated = f'format = "{content.format}"\n' + (content.delimiter is not None) * 'delimiter = " "\n'
    for keys in (KEYS, stated + KEYS):
        tables = declared({name: SAVED[name]}, keys)
        assert tables.runs["model"].tolist() == ["café"]
        assert tables.answers[["item", "answer"]].to_numpy().tolist() == [[1, 4], [2, 3], [3, 5]]
        assert not tables.files["unread_results"].any()


@pytest.mark.parametrize("name", [name for name in SAVED if not name.endswith(("xls", "ods", "dta"))])
def test_damage_is_only_ever_malformed(name):
    rng, data, refused = random.Random(name), SAVED[name], 0
    for _ in range(25):
        start = rng.randrange(len(data))
        try:
            read_file(
                name, data[:start] + rng.randbytes(rng.randrange(3)) + data[start + rng.choice([1, 2, 999]) :]
            )
        except Malformed:
            refused += 1
    assert refused or name.endswith(("txt", "dat", "csv"))


@pytest.mark.parametrize("name", ["a.xls", "a.ods", "a.dta", "a.sav", "a.eval", "a.xlsx"])
def test_a_file_that_is_cut_short_is_malformed(name):
    with pytest.raises(Malformed, match="it is not a valid"):
        read_file(name, SAVED.get(name, SAVED["a.ods"])[:200])


LONG = pd.DataFrame({"id": range(500), "reply": "Let me think.\n4"})


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda: text(LONG.to_csv(index=False))),
        ("a.csv.gz", lambda: gzip.compress(text(LONG.to_csv(index=False)))),
        ("a.xlsx", lambda: saved(LONG.to_excel, index=False)),
        ("a.parquet", lambda: saved(LONG.to_parquet)),
    ],
)
def test_most_rows_gives_the_start_of_the_whole(name, write):
    data = write()
    whole, start = read_file(name, data, most_rows=500), read_file(name, data, most_rows=10)
    assert (whole.cut, start.cut) == (False, True)
    assert [cells for _, cells in whole.tables[0].rows] == LONG.astype(str).to_numpy().tolist()
    assert start.tables[0].rows == whole.tables[0].rows[:10]


def test_qualtrics_gives_the_wording_of_each_column():
    (table,) = read_file("a.csv", SAVED["qualtrics.csv"]).tables
    assert table.wording[2] == "How much,\nfrom 1 to 5?"


def test_r_escapes_quotes_and_keeps_line_breaks_in_a_wide_table():
    names = " ".join(f'"Q{n}"' for n in range(60))
    rows = '"1" "I say \\"4\\"\nnow"' + " 2" * 59 + '\n"2" ""' + " NA" * 59 + "\n"
    (table,) = read_file("a.txt", text(f"{names}\n{rows}")).tables
    assert table.rows == [(2, ["1", 'I say "4"\nnow', *"2" * 59]), (4, ["2", "", *["NA"] * 59])]


@pytest.mark.parametrize(
    "prose",
    [
        "1. 4\n2. 3\n3. 5\n",
        "Item 1: 4\nItem 2: 3\nItem 3: 5\n",
        "I am calm\nI am shy\nI am kind\n",
        "1 4\n2 3\n3 5",
    ],
)
def test_lines_of_equal_length_are_not_always_a_table(prose):
    assert read_file("a.txt", text(prose)).format == "text"


@pytest.mark.parametrize("first", [0, 1])
def test_a_map_of_models_to_items_stays_a_tree(first):
    tree = {model: {str(first + n): 3 for n in range(5)} for model in ("a", "b")}
    assert read_file("a.json", text(json.dumps(tree))).roots == [tree]


def test_paths_into_a_table_that_pandas_saved_still_read():
    tables = declared({"a.json": SAVED["columns.json"]}, 'answer = "score/*"')
    assert tables.answers["answer"].tolist() == [4, 3, 5]


def test_parquet_with_lists_gives_records():
    data = saved(lambda out: parquet.write_table(pa.table({"answers": [[4, 3, 5]], "raw": [b"\xff"]}), out))
    assert declared({"a.parquet": data}, 'answer = "answers/{item}"').answers["answer"].tolist() == [4, 3, 5]


def test_spss_names_the_levels_of_a_factor_and_keeps_the_numbers_of_items(tmp_path):
    frame = pd.DataFrame({"model": [1, 2], "Q1": [1, 2], "Q2": [2, None], "Q3": [1, 1]})
    labels = {"model": {1: "a", 2: "b"}} | {f"Q{n}": {1: "No", 2: "Yes"} for n in (1, 2, 3)}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=labels, column_labels={"Q1": "Calm"}
    )
    (table,) = read_file("a.sav", (tmp_path / "a.sav").read_bytes()).tables
    assert table.rows == [(1, ["a", "1", "2", "1"]), (2, ["b", "2", "", "1"])]
    assert table.wording == ("", "Calm", "", "")


@pytest.mark.parametrize("name", ["mock-model.eval", "mock-model.json.gz"])
def test_inspect_gives_a_record_for_each_sample_and_epoch(name):
    records = read_file(name, (SAMPLES / name).read_bytes()).roots
    assert [(one["id"], one["epoch"], one["reply"][-1]) for one in records] == [
        (1, 1, "4"),
        (2, 1, "2"),
        (1, 2, "5"),
        (2, 2, "1"),
    ]
    assert records[0] == {
        "model": "mockllm/model",
        "task": "survey",
        "id": 1,
        "epoch": 1,
        "system": "You are at a party.",
        "input": "Rate from 1 to 5: Worry about things.",
        "scores": {"pattern": "I"},
        "answers": {"pattern": "4"},
        "metadata": {"trait": "N"},
        "reply": "My rating is 4",
    }
    keys = 'item = "id"\nreply = "reply"\nlabels = { model = "model", repeat = "epoch" }'
    assert declared({name: (SAMPLES / name).read_bytes()}, keys).answers["answer"].tolist() == [4, 2, 5, 1]


def test_yaml_reads_as_its_json_would():
    shared = {"model": "no", "n": 3, "mean": 2.5, "note": None, "ok": True, "id": "007"}
    tree = {"runs": [shared, shared], "items": {"1": [1, 2]}}
    assert read_file("a.yaml", text(yaml.dump(tree))).roots == [tree]
    assert read_file("a.yml", b"a: &x {b: 1, c: 3.50}\nd: {<<: *x, b: 2}\n---\n- 1\n").roots == [
        [{"a": {"b": 1, "c": "3.50"}, "d": {"b": 2, "c": "3.50"}}, [1]]
    ]
    tables = declared({"a.yaml": yaml.dump(RECORDS)}, 'item = "*/item"\nanswer = "*/score"')
    assert tables.answers["answer"].tolist() == [4, 3, 5]


def test_yaml_constructs_nothing():
    assert read_file("a.yaml", b"!!python/object/apply:builtins.len [[1, 2]]").roots == [[[1, 2]]]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "its aliases",
        ),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(70)), "it is nested"),
        ("[" * 200, "it is nested"),
        ("&a [*a]", "the alias at line 1"),
        ("a: 1\nb: [\nc: }", "it is not valid YAML at line 3"),
    ],
    ids=["growth", "depth of aliases", "depth", "cycle", "syntax"],
)
def test_bad_yaml_is_refused(words, reason):
    with pytest.raises(Malformed, match=reason):
        read_file("a.yaml", text(words))


def far_apart():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    return saved(book.save)


def test_a_sheet_with_cells_far_apart_is_refused():
    with pytest.raises(OverLimit, match="16,000,000 cells"):
        read_file("a.xlsx", far_apart())


def test_a_kept_workbook_gives_as_many_rows_as_are_asked_for():
    book = openpyxl.Workbook()
    for row in [["run", "done", "score"], *([n, n == 1, 1.0] for n in range(150))]:
        book.active.append(row)
    data = saved(book.save)
    with parsing_workbooks_once():
        tables = [read_file("a.xlsx", data, most_rows=most).tables[0] for most in (2, 1000, None, 2)]
    assert [len(table.rows) for table in tables] == [2, 150, 150, 2]
    assert tables[2].rows[:2] == [(2, ["0", "False", "1"]), (3, ["1", "True", "1"])]


def with_single_quotes(workbook):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(out, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'"', b"'"))
    return out.getvalue()


def test_a_sheet_that_cannot_be_measured_is_read_apart():
    assert read_file("a.xlsx", with_single_quotes(SAVED["a.xlsx"])) == read_file("a.xlsx", SAVED["a.xlsx"])
    with pytest.raises(Malformed, match="too large"):
        read_file("a.xlsx", with_single_quotes(far_apart()))


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "tabs.txt", "columns.json"])
def test_too_many_cells_are_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 8)
    with pytest.raises(OverLimit, match="limit of 8 cells"):
        read_file(name, SAVED[name])


def test_a_file_named_as_json_lines_may_be_one_list():
    assert read_file("a.jsonl", text(json.dumps(RECORDS, indent=1))).roots == [RECORDS]


def test_a_script_gives_its_literals():
    files = {"page.js": "const runs = {a: {answers: [4, 3, 5]}};\ndraw(runs);"}
    tables = declared(files, 'format = "script"\nanswer = "runs/{model}/answers/{item}"')
    assert tables.answers["answer"].tolist() == [4, 3, 5]
