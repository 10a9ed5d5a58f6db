"""Declared groups of answers."""

import json

import pandas as pd
import pytest

from audit.core.errors import AuditError
from audit.core.manifest.groups import Group
from tests.support.invented import json_lines
from tests.support.loading import declared, loaded

LONG = 'item = "item"\nanswer = "score"\n'


def column(frame, name):
    return [None if pd.isna(value) else value for value in frame[name]]


def test_the_reply_decides_and_the_stored_value_is_kept():
    text = "item,reply,score\n1,I would rather not rate myself.,3\n2,Error: timed out,0\n3,I say 2,2\n"
    answers = declared({"a.csv": text}, LONG + 'reply = "reply"').answers
    assert column(answers, "status") == ["refused", "failed", "ok"]
    assert column(answers, "stored") == [3, 0, 2]
    assert column(answers, "answer") == [None, None, 2]


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("4", "unverified"),
        ("", "missing"),
        ("NA", "missing"),
        ("6", "off_scale"),
        ("2.5", "fractional"),
        ("-999", "sentinel"),
        ("0", "sentinel"),
    ],
)
def test_stored_values_with_no_reply(cell, status):
    tables = declared({"a.csv": f"item,score\n1,1\n2,{cell}\n3,5\n"}, LONG)
    assert column(tables.answers, "status") == ["unverified", status, "unverified"]
    assert column(tables.runs, "status") == ["partial" if status == "missing" else "complete"]


def test_replies_of_which_none_parses_prove_nothing():
    answers = declared(
        {"a.csv": "item,reply,score\n1,[stub],1\n2,[stub],2\n"}, LONG + 'reply = "reply"'
    ).answers
    assert column(answers, "status") == ["unverified"] * 2
    assert column(answers, "answer") == [1, 2]


def test_a_blank_run_has_no_answers_and_keeps_its_stored_score():
    files = {"a.json": '{"answers": {}, "scores": {"Openness": 0, "Neuroticism": 3.50}}'}
    tables = declared(files, 'answer = "answers/{item}"\nscores = "scores/{trait}"')
    assert column(tables.runs, "status") == ["blank"] and tables.answers.empty
    assert column(tables.scores, "stored_text") == ["0", "3.50"]


def test_the_later_of_two_answers_stands():
    answers = declared({"a.csv": "item,score\n2,1\n1,3\n2,4\n"}, LONG).answers
    assert column(answers, "answer") == [3, 4]
    assert column(answers, "superseded") == [None, 1]


def test_a_whole_reply_is_read_by_its_labels_with_their_lines():
    answers = declared(
        {"a.txt": "Here they are:\n(c) 1\n(a) 5\n(b) 4\n"}, 'reply = "text"\nall_items = true'
    ).answers
    assert answers[["answer", "line"]].to_numpy().tolist() == [[5, 3], [4, 4], [1, 2]]


def test_a_legend_on_which_one_means_agreement_is_turned_round():
    def run(legend):
        return json.dumps({"legend": legend, "replies": ["1", "2", "Strongly agree"]})

    files = {
        "a.json": run("with 1 being agree and 5 being disagree."),
        "b.json": run("1 = disagree, 5 = agree"),
    }
    keys = 'reply = "replies/{item}"\nlegend = "legend"'
    assert column(declared(files, keys).answers, "answer") == [5, 4, 5, 1, 2, 5]


def test_none_is_a_label_and_an_empty_cell_is_not():
    text = "preset,item,score\nNone,1,2\n,1,3\n"
    runs = declared({"a.csv": text}, LONG + 'labels = { respondent = "preset" }').runs
    assert column(runs, "respondent") == ["None", None]


def test_a_baseline_lacks_every_factor_and_the_only_one_is_linked():
    text = "location,event,item,score\nnone,none,1,2\nbar,none,1,3\nbar,divorce,1,4\n"
    keys = 'labels = { location = "location", event = "event" }\n'
    keys += 'baseline = { location = ["none"], event = ["none"] }'
    runs = declared({"a.csv": text}, LONG + keys).runs
    assert column(runs, "role") == ["baseline", "treated", "treated"]
    assert column(runs, "event") == [None, None, "divorce"]
    assert column(runs, "baseline_id") == [None, 0, 0]


def test_a_copied_baseline_is_one_run_and_a_different_one_is_not():
    rows = [
        {"event": event, "pre": [1, 2, last], "post": [4, 4, 4]}
        for event, last in (("a", 3), ("b", 3), ("c", 5))
    ]
    keys = """
        answer = "*/{role}/{item}"
        levels = { role = ["pre", "post"] }
        rename = { role = { pre = "baseline", post = "treated" } }
        labels = { event = "*/event" }
        baseline = { event = [] }
        copies = true
    """
    tables = declared({"a.json": json.dumps(rows)}, keys)
    assert column(tables.runs, "event") == [None, "a", "b", None, "c"]
    assert column(tables.runs, "baseline_id") == [None, 0, 0, None, 3]
    assert tables.answers["pointer"].iloc[-1] == "/2/post/2"


def test_a_run_may_be_spread_over_a_file_for_each_item():
    files = {f"{run}/q{item}.json": json.dumps({"score": item}) for run in "ab" for item in (1, 2, 3)}
    tables = declared(files, 'answer = "score"', "{model}/q{item}.json")
    assert column(tables.runs, "status") == ["complete"] * 2
    assert column(tables.answers, "answer") == [1, 2, 3] * 2


def test_keys_join_runs_to_their_baselines_and_calls():
    answers = [
        {"run": run, "base": base, "item": 1, "score": 3, "status": status}
        for run, base, status in (("x", None, "ok"), ("y", "x", "truncated"))
    ]
    calls = [{"run": run, "item": 1, "messages": [{"role": "user", "content": run}]} for run in "yz"]
    keys = """
        run = "run"
        baseline_run = "base"
        status = "status"
        [[groups]]
        name = "calls"
        kind = "calls"
        files = "calls.jsonl"
        run = "run"
        item = "item"
        prompt = "messages"
    """
    files = {"answers.jsonl": json_lines(answers), "calls.jsonl": json_lines(calls)}
    tables = declared(files, LONG + keys, "answers.jsonl")
    assert column(tables.runs, "baseline_id") == [None, 0]
    assert column(tables.answers, "answer") == [3, None]
    [logged] = tables.calls()
    assert column(logged, "run_id") == [1, None]
    assert logged["messages"][0] == [{"role": "user", "content": "y"}]


def test_a_prompt_that_all_the_items_share_is_one_call():
    def run(prompt):
        return json.dumps([{"prompt": prompt(item), "reply": "3"} for item in (1, 2, 3)])

    files = {"each.json": run("Rate item {}".format), "once.json": run(lambda _: "Rate them all")}
    calls = pd.concat(declared(files, 'reply = "*/reply"\nprompt = "*/prompt"').calls())
    assert list(zip(calls["run_id"], column(calls, "item"), strict=True)) == [
        (0, 1),
        (0, 2),
        (0, 3),
        (1, None),
    ]


def test_a_group_that_cannot_be_read_says_why():
    with pytest.raises(ValueError, match="needs `answer` or `reply`"):
        Group(name="a", files="*.csv")
    with pytest.raises(ValueError, match="has a stray"):
        Group(name="a", files="{model.csv", answer="score")
    with pytest.raises(AuditError, match="names the instrument 'bfi'"):
        loaded(
            {"a.csv": "score\n1\n"},
            '[[groups]]\nname = "a"\nfiles = "a.csv"\nanswer = "score"\ninstrument = "bfi"',
        )


def test_a_score_may_stand_on_any_one_row_of_its_run():
    rows = "run,item,answer,O\n1,1,4,7\n1,2,3,\n1,3,5,\n2,1,2,\n2,2,5,\n2,3,1,3\n3,1,2,\n3,2,5,1\n3,3,1,1\n"
    keys = 'item = "item"\nanswer = "answer"\nscores = "{trait}"\nlabels = { repeat = "run" }'
    scores = declared({"a.csv": rows}, keys).scores.dropna(subset="stored")
    # The numbers on two rows of run 3 may be what each item is worth.
    assert scores[["run_id", "stored"]].to_numpy().tolist() == [[0, 7], [1, 3]]
