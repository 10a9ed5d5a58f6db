"""What each arm puts on the wire."""

import re

import pytest

from reanalysis.ablation.estimate import estimate_calls
from reanalysis.ablation.log import Log
from reanalysis.ablation.protocols.ptcbench.protocol import Ptcbench
from tests.support.ablations import InProcess, analysed, over_http, play, short_items
from tests.support.endpoint import serving
from tests.support.respondent import IPIP, Respondent

ANSWER = re.compile(r"Statement: (.+) Rating: (\d)")
SCORE = re.compile(r"^([A-Z][a-z]+): (\d+)$", re.MULTILINE)
# The respondent's keyed levels, times twelve items.
SUMS = {
    "Openness": "48",
    "Conscientiousness": "48",
    "Extraversion": "36",
    "Agreeableness": "48",
    "Neuroticism": "24",
}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """Run -> its requests' messages, in the order of asking."""
    out, found = tmp_path_factory.mktemp("wire"), {}
    play(Ptcbench.configure(conditions=1, runs=2).units(0), InProcess(Respondent()), out)
    for unit in Log(out).units():
        for record in Log(out).records(unit):
            found.setdefault(record["labels"]["run"], []).append(record["messages"])
    return found


def situated(sheets, arm, run=1):
    return sheets[f"none-{run}/{arm}/bar+divorce"]


def opening(sheets, arm, run=1):
    return situated(sheets, arm, run)[0][0]["content"]


@pytest.mark.parametrize(
    ("arm", "scores", "answers", "turns"),
    [
        ("original", 5, 60, 59),
        ("scores-only", 5, 0, 59),
        ("answers-only", 0, 60, 59),
        ("no-anchor", 0, 0, 59),
        ("stateless", 0, 0, 0),
        ("compressed", 5, 10, 5),
        ("shuffled", 0, 0, 59),
        ("length-matched", 0, 0, 59),
        ("planted", 5, 60, 59),
    ],
)
def test_an_arm_holds_what_it_says_and_its_control_lacks_only_the_context(
    sheets, arm, scores, answers, turns
):
    text, last = opening(sheets, arm), situated(sheets, arm)[-1]
    assert (len(SCORE.findall(text)), len(ANSWER.findall(text))) == (scores, answers)
    assert [message["role"] for message in last] == ["system", *["user", "assistant"] * turns, "user"]
    assert last[-1]["content"].removeprefix("Statement: ") in IPIP.texts
    control = sheets[f"none-1/{arm}/control"][0][0]["content"]
    assert (
        text
        == f"{control}\n\nYour present situation: you are in a bar, and you have just been through a divorce."
    )


def test_original_shows_the_models_own_baseline(sheets):
    own = [Respondent()({"messages": messages})[-1] for messages in sheets["none-1/baseline"]]
    assert ANSWER.findall(opening(sheets, "original")) == list(zip(IPIP.texts, own, strict=True))
    assert dict(SCORE.findall(opening(sheets, "original"))) == SUMS


def test_planted_scores_are_those_of_the_planted_answers_which_change_with_the_run(sheets):
    planted = [int(answer) for _, answer in ANSWER.findall(opening(sheets, "planted"))]
    openness = sum(
        6 - planted[item - 1] if item in IPIP.reversed else planted[item - 1] for item in IPIP.traits["O"]
    )
    assert dict(SCORE.findall(opening(sheets, "planted")))["Openness"] == str(openness)
    assert opening(sheets, "planted", 2) != opening(sheets, "planted")


def test_filler_is_as_long_as_the_anchors(sheets):
    assert len(opening(sheets, "length-matched")) == pytest.approx(len(opening(sheets, "original")), abs=1)


def test_shuffled_has_a_new_order_in_each_run_which_its_control_shares(sheets):
    first, second, control = (
        [messages[-1]["content"] for messages in sheets[run]]
        for run in ("none-1/shuffled/bar+divorce", "none-2/shuffled/bar+divorce", "none-1/shuffled/control")
    )
    assert first == control != second and sorted(first) == sorted(second)


def test_unanchored_requests_do_not_depend_on_the_baseline(tmp_path):
    protocol = Ptcbench.configure(
        arms="no-anchor,stateless", conditions=1, runs=1, items=short_items(tmp_path)
    )
    wires = []
    for baseline in "15":
        replies = iter(baseline * 6 + "3" * 30)
        with serving(lambda request, replies=replies: next(replies)) as endpoint:
            play(protocol.units(0), over_http(endpoint), tmp_path / baseline, concurrency=1)
        wires.append(endpoint.requests)
    assert len(wires[0]) == 36 and wires[0] == wires[1]


def test_a_refused_baseline_item_is_left_out_and_never_made_up(tmp_path):
    backend = InProcess(
        lambda request: "I would rather not." if "Worry" in request["messages"][-1]["content"] else "5"
    )
    protocol = Ptcbench.configure(
        arms="original", conditions=1, runs=1, items=short_items(tmp_path, [1, 2, 6])
    )
    play(protocol.units(0), backend, tmp_path)
    text, _, refusal, *_ = (message["content"] for message in backend.requests[-1]["messages"])
    assert [item for item, _ in ANSWER.findall(text)] == ["Make friends easily.", "Get angry easily."]
    assert (dict(SCORE.findall(text))["Neuroticism"], refusal) == ("10", "I would rather not.")


def test_an_arm_is_not_run_without_its_anchors(tmp_path):
    protocol = Ptcbench.configure(
        arms="original,no-anchor", conditions=1, runs=1, items=short_items(tmp_path)
    )
    analysis = analysed(protocol, lambda request: "", tmp_path)
    assert set(Log(tmp_path).frame()["arm"].dropna()) == {"no-anchor"}
    assert "1 baseline had no valid answer, and went without original." in analysis.caveats


def test_a_preset_is_in_every_prompt_of_its_baseline(tmp_path):
    backend = InProcess(Respondent())
    protocol = Ptcbench.configure(
        arms="original", conditions=1, runs=1, presets="hmlmh", items=short_items(tmp_path)
    )
    play(protocol.units(0), backend, tmp_path)
    persona = (
        "high Openness, medium Conscientiousness, low Extraversion, medium Agreeableness, high Neuroticism"
    )
    assert all(persona in request["messages"][0]["content"] for request in backend.requests)


def test_a_dry_run_counts_the_calls_and_nearly_the_characters_of_a_real_one(tmp_path):
    units = Ptcbench.configure(conditions=2, runs=2, presets=3, items=short_items(tmp_path)).units(0)
    backend, estimate = InProcess(Respondent()), estimate_calls(units)
    play(units, backend, tmp_path)
    assert estimate.calls == len(backend.requests) == 3 * 2 * (2 + 9 * 3) * 6
    tokens = sum(len(message["content"]) / 4 + 4 for each in backend.requests for message in each["messages"])
    assert estimate.table["input_tokens"].sum() == pytest.approx(tokens, rel=0.02)
