"""The protocol's options, and synthetic respondents whose faults are known."""

import random
import re

import pytest

from audit.core.errors import AuditError
from reanalysis.ablation.estimate import estimate_calls
from reanalysis.ablation.log import Log
from reanalysis.ablation.protocols.ptcbench.protocol import Ptcbench
from reanalysis.ablation.protocols.questionnaire.protocol import Questionnaire
from tests.support.ablations import SETTINGS, analysed, over_http, play, reasoner, short_items, two_traits
from tests.support.endpoint import serving
from tests.support.respondent import Respondent, SevenPoints


def results(tmp_path, respond, **options):
    protocol = Questionnaire.configure(items=two_traits(tmp_path), scale="1-7", **options)
    analysis = analysed(protocol, respond, tmp_path / "run")
    return analysis.headlines, {name: table.frame for name, table in analysis.tables.items()}


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / name


def test_the_default_arms_are_those_that_need_no_further_input(tmp_path):
    arms = Questionnaire.configure().arms
    assert list(arms) == [
        "stateless",
        "history",
        "shuffled",
        "reversed-scale",
        "all-items",
        "anchored",
        "planted",
    ]
    assert {arm.against for arm in arms.values()} == {None, "stateless"}
    assert "paraphrased" in Questionnaire.configure(items=two_traits(tmp_path)).arms
    assert list(Questionnaire.configure(arms="history").arms) == ["stateless", "history"]


def test_a_steady_respondent_passes_the_gate_and_no_arm_moves_it(tmp_path):
    headlines, tables = results(tmp_path, SevenPoints(), runs=2)
    assert headlines[0] == "The model passes the validity gate."
    assert (
        len(tables["levels"]) == 7 * 2
        and (tables["levels"].query("arm != 'planted'")["difference"] == 0).all()
    )
    assert any(line.startswith("No shift in level is shown") for line in headlines)


@pytest.mark.parametrize(
    ("fault", "arm", "table", "expected", "verb"),
    [
        ({"with_history": -1}, "history", "levels", [-7 / 8, -1], "lowers"),
        ({"with_record": 1}, "anchored", "levels", [1, 1], "raises"),
        ({"reworded": 1}, "paraphrased", "levels", [1, 1], "raises"),
        ({"at_once": 1}, "all-items", "levels", [1, 1], "raises"),
        # One step to higher numbers is two steps between the legends, which the keying cancels.
        ({"scale_bias": 1}, "reversed-scale", "levels_overall", [0, -2], "moves"),
    ],
)
def test_a_known_shift_is_recovered_and_has_a_headline(tmp_path, fault, arm, table, expected, verb):
    headlines, tables = results(tmp_path, SevenPoints(**fault), arms=arm, runs=3)
    assert list(tables[table]["difference"]) == pytest.approx(expected)
    assert any(
        line.startswith(f"`{arm}` {verb} the level of scores against `stateless`") for line in headlines
    )


def test_anchors_that_raise_every_score_are_found_in_three_noisy_runs_of_ptcbench(tmp_path):
    def respond(request):
        is_raised = (
            "before:" in request["messages"][0]["content"]
            and random.Random(-request["seed"] - 1).random() < 0.4
        )
        return Respondent(noise=0.6, shifts={}, levels=dict.fromkeys("OCEAN", 2 + is_raised))(request)

    analysis = analysed(Ptcbench.configure(arms="original,no-anchor", conditions=4), respond, tmp_path)
    assert any(
        line.startswith("`no-anchor` lowers the level of scores against `original`")
        for line in analysis.headlines
    )


def test_an_order_effect_shows_against_the_fixed_order(tmp_path):
    def respond(request):
        return SevenPoints(with_history=int(len(request["messages"]) > 16))(request)

    # In the fixed order the second trait comes last, and takes the whole shift. Shuffled, each takes half.
    order = results(tmp_path, respond, arms="history,shuffled", runs=8)[1]["order"].set_index("trait")
    for trait, true in {"Grit": 0.5, "Calm": -0.5}.items():
        assert order.loc[trait, "low"] < true < order.loc[trait, "high"] and order.loc[trait, "q"] < 0.05


def test_presets_set_the_questionnaires_own_traits_and_ptcbench_refuses_them(tmp_path):
    protocol = Questionnaire.configure(items=two_traits(tmp_path), presets="HL")
    assert "high Grit, low Calm." in estimate_calls(protocol.units(0)).parts["stateless"].sample[0]["content"]
    with pytest.raises(AuditError, match="these items measure Grit and Calm"):
        Ptcbench.configure(items=two_traits(tmp_path), presets=4).check_new_run()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "own.csv",
            'name,text\nnurse,"You are a nurse, in Zürich."',
            {"nurse": "You are a nurse, in Zürich."},
        ),
        ("own.toml", '[personas]\nnurse = "You are a nurse."', {"nurse": "You are a nurse."}),
        ("own.txt", "One, two.\n\nThree.\n", {"persona-1": "One, two.", "persona-2": "Three."}),
    ],
)
def test_personas_come_in_three_forms(tmp_path, name, text, expected):
    assert Questionnaire.configure(personas=written(tmp_path, name, text)).personas == expected


@pytest.mark.parametrize(
    ("options", "legend"),
    [
        ({"scale": "1-7"}, r"1 = Very inaccurate\n.*3 = Slightly inaccurate\n.*7 = Very accurate\nReply"),
        ({"scale": "0-10", "labels": "Never,Always"}, r"0 = Never\n10 = Always\n"),
        ({"labels": "No|Yes, a bit|Yes"}, r"1 = No\n2 = Yes, a bit\n3 = Yes\nReply"),
    ],
)
def test_texts_alone_are_enough_and_the_scale_is_the_users(tmp_path, options, legend):
    protocol = Questionnaire.configure(
        items=written(tmp_path, "items.csv", "text\nI run, daily.\nI swim."), **options
    )
    assert protocol.items.traits == {"total": [1, 2]}
    assert re.search(
        legend, estimate_calls(protocol.units(0)).parts["stateless"].sample[0]["content"], re.DOTALL
    )


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        ({"arms": "paraphrased"}, {}, "needs each item in other words"),
        ({"scale": "7"}, {}, "is not LOW-HIGH"),
        ({"scale": "1-7", "labels": "a,b,c"}, {}, "each option from 1 to 7"),
        ({}, {"paraphrases": "One."}, "1 paraphrase, and needs one for each of the 60"),
        ({}, {"conditions": "name,text\ncontrol,Calm."}, "'control' is taken"),
        ({}, {"conditions": "name,text\na,Calm.\nA,Tense."}, "'A' is taken"),
        ({}, {"personas": "name,text\na/b,Calm."}, "letters, digits"),
        ({}, {"items": "text,trait,backwards\nI run.,Grit,yes"}, "no column 'key'"),
        ({"presets": 4}, {"personas": "name,text\na,Calm."}, "not both"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, files, message):
    with pytest.raises(AuditError, match=message):
        Questionnaire.configure(
            **options, **{name: written(tmp_path, "own.csv", text) for name, text in files.items()}
        )


@pytest.mark.parametrize("tokens", [0, 100])
def test_the_reasoning_arm_runs_where_the_model_has_it(tmp_path, tokens):
    protocol = Questionnaire.configure(items=short_items(tmp_path), arms="reasoning", runs=2)
    with serving(reasoner(tokens, Respondent())) as endpoint:
        play(protocol.units(0), over_http(endpoint), tmp_path)
    calls = Log(tmp_path).frame()
    analysis = protocol.analyse(calls, SETTINGS)
    assert calls.groupby("arm")["reasoned"].mean().to_dict() == {"stateless": 0} | (
        {"reasoning": 1} if tokens else {}
    )
    assert (
        ("levels" in analysis.tables)
        == bool(tokens)
        != ("2 runs went without reasoning" in str(analysis.caveats))
    )


def test_power_is_printed_and_more_noise_in_a_pilot_asks_for_more_runs(tmp_path):
    protocol = Ptcbench.configure(
        arms="original,no-anchor", conditions=1, items=short_items(tmp_path, range(1, 21))
    )
    advised = []
    for noise in 0.1, 0.9:
        headlines = analysed(protocol, Respondent(0.5, noise, shifts={}), tmp_path / str(noise)).headlines
        assert "With the noise seen in this folder" in headlines[-1]
        advised.append(int(re.search(r"To detect that, use --runs (\d+)", headlines[-1])[1]))
    assert 3 * advised[0] < advised[1] and "Assuming" in protocol.power(None)[0]
