"""Each provider's own way of failing, replayed by a loopback server."""

import itertools
from dataclasses import replace

import pytest

from audit.core.errors import AuditError
from reanalysis.ablation.backends.base import Rejected
from reanalysis.ablation.backends.providers import reasoning_fields
from reanalysis.ablation.call_summary import call_summary
from reanalysis.ablation.calls import Call, Unit, ask, user
from reanalysis.ablation.estimate import estimate_calls
from reanalysis.ablation.log import Log
from reanalysis.ablation.protocols.ptcbench.protocol import Ptcbench
from reanalysis.ablation.ratings import rating_reader
from tests.support.ablations import SETTINGS, over_http, play, reasoner, short_items
from tests.support.endpoint import Response, completion, failure, serving
from tests.support.respondent import IPIP, Respondent

CALL = Call("c", [user("Statement: Like order.")], read=rating_reader(IPIP), options=tuple("12345"))
GEMINI_FILTER = Response(
    200, {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
)
OPENAI_LIMIT = failure(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. Please try again "
    "with higher max_tokens.",
)
MODERATION = {
    "error": {
        "code": 403,
        "message": "Your input was flagged",
        "metadata": {"reasons": ["violence"], "flagged_input": "..."},
    }
}
VLLM_TOO_LARGE = "'max_tokens' or 'max_completion_tokens' is too large: {}. The context is 4096 tokens."


def ratings(count):
    def script():
        yield (ask(replace(CALL, id=str(number))) for number in range(count))

    return [Unit("u", script)]


def with_settings(**changes):
    return SETTINGS.model_copy(update=changes)


def played(respond, out, units=None, settings=SETTINGS, **pace):
    with serving(respond) as endpoint:
        tally = play(units or ratings(1), over_http(endpoint), out, settings, **pace)
    return tally, endpoint.requests, Log(out).frame()


def caveats(calls, settings=SETTINGS):
    return " ".join(call_summary(calls, settings).caveats)


@pytest.mark.parametrize("response", [GEMINI_FILTER, Response(403, MODERATION), Response(200, MODERATION)])
def test_a_filter_is_a_refusal_and_is_asked_once(tmp_path, response):
    tally, requests, calls = played(lambda request: response, tmp_path)
    assert (tally.problem, len(requests), list(calls["status"])) == (None, 1, ["refused"])


@pytest.mark.parametrize("finish", ["error", "insufficient_system_resource"])
def test_a_completion_that_broke_down_is_retried(tmp_path, finish):
    replies = iter([completion("", finish), "4"])
    assert list(played(lambda request: next(replies), tmp_path)[2]["answer"]) == [4]


def test_openais_400_for_the_limit_is_a_truncation_and_drops_nothing(tmp_path):
    replies = iter([OPENAI_LIMIT, "4"])
    _, requests, calls = played(
        lambda request: next(replies), tmp_path, ratings(2), with_settings(max_tokens=64), concurrency=1
    )
    assert list(calls["status"]) == ["truncated", "ok"] and requests[0].keys() == requests[1].keys() >= {
        "seed",
        "max_tokens",
    }


@pytest.mark.parametrize(
    "message", [VLLM_TOO_LARGE.format(512), "Invalid argument.", "temperature must be at most 0.5"]
)
def test_a_parameter_that_is_not_named_as_unsupported_is_never_dropped(message):
    with serving(lambda request: failure(400, message)) as endpoint, pytest.raises(Rejected):
        over_http(endpoint).complete(CALL)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("seed", 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        ("logprobs", "Logprobs is not enabled for this model"),
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
    ],
)
def test_one_that_is_named_is_dropped_and_the_report_says_so(tmp_path, name, message):
    _, requests, calls = played(
        lambda request: failure(400, message) if name in request else "4",
        tmp_path,
        settings=with_settings(reasoning="off"),
    )
    assert requests[0].keys() - requests[1].keys() - {"top_logprobs"} == {name}
    assert f"does not support `{name}`, so 1 call went without it" in caveats(calls)


def test_anthropics_400_for_credit_is_a_fault_of_the_set_up(tmp_path):
    with serving(
        lambda request: failure(400, "Your credit balance is too low to access the Anthropic API.")
    ) as endpoint:
        tally = play(ratings(50), over_http(endpoint), tmp_path)
    assert isinstance(tally.fatal, AuditError) and "no credit left" in str(tally.fatal)


def test_what_anthropic_ignores_is_said(tmp_path):
    calls = played(lambda request: "4", tmp_path)[2]
    said = caveats(calls, with_settings(model="openai:claude-haiku-4-5", temperature=1.5))
    assert "ignores `seed`" in said and "temperature 1.5 as 1" in said and not caveats(calls)


def test_two_addresses_in_one_folder_are_reported(tmp_path):
    with serving() as first, serving() as second:
        play(ratings(1), over_http(first), tmp_path)
        play(ratings(3), over_http(second), tmp_path)
    said = caveats(Log(tmp_path).frame())
    assert f"{first.url} (1 call)" in said and f"{second.url} (2 calls)" in said


def test_a_reasoning_model_works_by_default_and_within_the_plans_bound(tmp_path):
    tally, requests, calls = played(reasoner(2000), tmp_path, ratings(30))
    assert tally.problem is None and set(calls["answer"]) == {4} and len(requests) <= 30 + 8
    spent = sum(record["output_tokens"] for record in Log(tmp_path).records("u"))
    assert 30 * 2000 <= spent <= estimate_calls(ratings(30)).total.most_output_tokens
    assert played(reasoner(2000), tmp_path, ratings(31))[0].made == 1


def test_room_for_reasoning_is_cut_to_fit_a_small_server(tmp_path):
    def respond(request):
        limit = request["max_tokens"]
        return failure(400, VLLM_TOO_LARGE.format(limit)) if limit > 4000 else reasoner(1000)(request)

    _, requests, calls = played(respond, tmp_path)
    assert [request["max_tokens"] for request in requests] == [512, 8192, 4096, 2048] and list(
        calls["answer"]
    ) == [4]


@pytest.mark.parametrize("limit", [None, 64])
def test_a_model_that_never_finishes_stops_the_run_and_a_higher_limit_resumes_it(tmp_path, limit):
    tally, requests, _ = played(
        reasoner(10_000), tmp_path, ratings(80), with_settings(max_tokens=limit), concurrency=64
    )
    assert len(requests) <= 40 and "hit the token limit. Raise --max-tokens" in tally.problem
    tally, _, calls = played(reasoner(10_000), tmp_path, ratings(80), with_settings(max_tokens=20_000))
    assert (tally.made, set(calls["status"])) == (80, {"ok"})


def test_replies_that_turn_unusable_later_stop_the_run_unless_told_to_go_on(tmp_path):
    number = itertools.count()

    def respond(request):
        return "4" if next(number) < 20 else "I would rather not rate myself."

    tally = played(respond, tmp_path, ratings(90), concurrency=1)[0]
    assert tally.made == 20 + 22 and "were refusals" in tally.problem
    assert played(respond, tmp_path, ratings(90), keep_going=True)[0].problem is None


def test_a_higher_limit_gives_the_run_that_it_would_have_given_from_the_start(tmp_path):
    def respond(request):
        is_hard = "vivid" in request["messages"][-1]["content"]
        return reasoner(100 * is_hard, Respondent(noise=0.5))(request)

    units = Ptcbench.configure(arms="no-anchor", conditions=1, runs=1, items=short_items(tmp_path)).units(0)
    fresh = played(respond, tmp_path / "fresh", units, with_settings(max_tokens=200))[2]
    played(respond, tmp_path / "raised", units, with_settings(max_tokens=50))
    tally, _, raised = played(respond, tmp_path / "raised", units, with_settings(max_tokens=200))
    # The third of six items in four sheets, and the three that follow it in two conversations.
    assert tally.made == 4 + 2 * 3 and raised[["id", "reply"]].equals(fresh[["id", "reply"]])


def test_reasoning_in_the_reply_is_no_part_of_the_answer_or_the_history(tmp_path):
    calls = played(lambda request: "<think>Perhaps 2.</think>\n\n4", tmp_path)[2]
    assert calls[["reply", "answer", "reasoned"]].values.tolist() == [["4", 4, True]]


def test_reasoning_can_be_turned_off_and_the_report_says_if_it_was_not(tmp_path):
    _, [request], calls = played(reasoner(100), tmp_path, settings=with_settings(reasoning="off"))
    assert (request["reasoning_effort"], request["chat_template_kwargs"]) == (
        "none",
        {"enable_thinking": False},
    )
    assert "asked not to" not in caveats(calls)
    stubborn = played(
        lambda request: completion("4", reasoning_content="Hm."),
        tmp_path / "b",
        settings=with_settings(reasoning="off"),
    )
    assert "asked not to" in caveats(stubborn[2])


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("api.deepseek.com", {"thinking": {"type": "disabled"}}),
        ("ark.cn-beijing.volces.com", {"thinking": {"type": "disabled"}}),
        ("api.siliconflow.cn", {"enable_thinking": False}),
        ("openrouter.ai", {"reasoning": {"enabled": False}}),
        ("generativelanguage.googleapis.com", {"reasoning_effort": "none"}),
    ],
)
def test_each_provider_gets_its_own_switch(host, fields):
    assert (reasoning_fields(host, "off"), reasoning_fields(host, None)) == (fields, {})


def test_extra_fields_are_sent_and_a_null_leaves_one_out():
    with serving() as endpoint:
        over_http(endpoint, extra_body={"top_p": 0.9, "logprobs": None}).complete(CALL)
    assert endpoint.requests[0].keys() == {"model", "messages", "max_tokens", "temperature", "seed", "top_p"}


def ollama(context):
    """Keeps the system message, and the latest turns that fit."""

    def respond(request):
        opening, *turns = (len(message["content"]) // 4 + 4 for message in request["messages"])
        while opening + sum(turns) > context and len(turns) > 1:
            turns.pop(0)
        response = completion("Rating: 4")
        response.body["usage"] = {"prompt_tokens": opening + sum(turns), "completion_tokens": 3}
        return response

    return respond


def test_a_server_that_drops_old_turns_stops_the_run_and_a_longer_context_resumes_it(tmp_path):
    items = short_items(tmp_path, range(1, 16))
    units = Ptcbench.configure(arms="no-anchor", conditions=1, runs=1, items=items).units(0)
    for _ in range(2):
        tally = played(ollama(200), tmp_path, units, concurrency=1)[0]
        assert "OLLAMA_CONTEXT_LENGTH" in tally.problem
    answered = [record["messages"] for record in Log(tmp_path).records("none-1") if record["status"] == "ok"]
    # A turn is about 16 tokens, so at most one cut prompt gave an answer.
    assert max(sum(len(message["content"]) // 4 + 4 for message in each) for each in answered) < 200 + 20
    assert played(ollama(4096), tmp_path, units)[0].problem is None
