"""Every key here is made up."""

import random
import string
from dataclasses import dataclass

import pandas as pd
import pytest

from audit.core.errors import AuditError
from audit.core.output import redaction
from audit.core.output.redaction import redacted, remember_keys_in, remember_secret, shown_address, shown_path
from audit.core.report_data.findings import Finding, Location

BODY = "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=24))
KEY = f"sk-proj-{BODY}"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(redaction, "_remembered", frozenset())


@pytest.mark.parametrize(
    "text",
    [
        f"Error: 401 for url: https://host.test/v1/models?key=AIza{BODY}",
        f"Incorrect API key provided: {KEY}.",
        f"Incorrect API key provided: {BODY}.",
        f"results/run_{KEY}_1.csv",
        f"a line\\nsk-{BODY}",
        f"q=my%20hf_{BODY}",
        f"https://me:{BODY}@host.test/a.git",
        f"https://host.test/a.git?page=2&private_token={BODY}",
        f"Authorization: Bearer {BODY}",
        f'{{"api_key": "{BODY}"}}',
        f"export MISTRAL={BODY}{BODY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
        f"cut short: {KEY[:20]}…",
    ],
)
def test_a_secret_is_hidden_once(text):
    hidden = redacted(text)
    assert BODY[:8] not in hidden
    assert redacted(hidden) == hidden


@pytest.mark.parametrize(
    "text",
    [
        "task-2-with-a-long-name-of-its-own and risk-taking-behaviour-2024",
        "sk-learn-compatible-estimators",
        "https://github.com/a/b/blob/6545f85c0ffee6545f85c0ffee6545f85c0ffee12/run.py#L3",
        "meta-llama/Llama-3.1-70B-Instruct and Llama2Chat70BInstructQuantizedFourBit",
        'key = "ipip-neo-120"; max_tokens=512; api_key=OPENAI_API_KEY_2; the token: agreeableness',
        "ssh://git@host.test/a/b and hf_hub_download",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redacted(text) == text


def test_a_remembered_secret_needs_no_shape():
    remember_secret("correct horse")
    assert str(AuditError("the server said: Correct Horse is wrong")) == "the server said: [hidden] is wrong"
    assert redacted(pd.DataFrame({"a": ["correct horse"]}))["a"].tolist() == ["[hidden]"]


def test_a_key_in_a_path_is_hidden_when_split_into_labels():
    remember_keys_in([f"results/{KEY}_neuroticism.csv"])
    assert redacted([BODY, BODY.lower(), "neuroticism"]) == ["[hidden]", "[hidden]", "neuroticism"]


def test_an_address_gives_up_its_secrets():
    shown = shown_address(f"https://me:p%40ssword@host.test/{BODY}/v1?api-version=2024-02-01&token=t0ken1")
    assert shown == "https://host.test/[hidden]/v1"
    assert redacted(f"p@ssword {BODY} t0ken1 2024-02-01") == "[hidden] [hidden] [hidden] 2024-02-01"


def test_whatever_holds_text_is_searched_and_left_as_it_was():
    @dataclass(frozen=True)
    class Holder:
        finding: Finding
        frame: pd.DataFrame

    labels = [KEY, f"{KEY}2", None]
    frame = pd.DataFrame({KEY: labels, "coded": pd.Categorical(labels), "mixed": [[KEY], 1, None], "n": 1})
    finding = Finding(
        severity="note", cause="c", message="m", observed={KEY: 1}, locations=[Location(path=KEY)]
    )
    hidden = redacted(Holder(finding, frame))
    assert BODY not in hidden.finding.model_dump_json() + hidden.frame.to_csv()
    assert hidden.frame["coded"].nunique() == 2
    assert hidden.frame.isna().sum().tolist() == [1, 1, 1, 0]
    assert (finding.locations[0].path, frame[KEY][0]) == (KEY, KEY)


def test_the_users_folders_are_not_named(tmp_path, monkeypatch):
    home = tmp_path / "jane"
    (home / "work").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home / "work")
    assert redacted(f"{home}/a.csv and {home}t") == f"~/a.csv and {home}t"
    places = [home / "work/a/b", home / "beside", "~/Smith lab/study", "/elsewhere/jane/study", "."]
    assert [shown_path(place) for place in places] == ["a/b", "../beside", "study", "study", "."]
    monkeypatch.chdir(tmp_path)
    assert shown_path("jane/work") == "work"
