"""A made-up key is planted wherever one can be, and no output of any command may hold it."""

import inspect
import json
import random
import re
import string

import click
import pandas as pd
import pytest

from audit import api
from audit.cli.main import WRONG_CALL, main
from audit.core.output import redaction
from audit.core.report_data.analysis import Analysis
from reanalysis.pipelines import simulation
from tests.support.ablations import short_items
from tests.support.commands import audit
from tests.support.endpoint import failure, serving
from tests.support.repositories import commit, served, write

REVIEWER = "jane-reviewer"
SHAPES = {"sk-proj-": 48, "AIza": 35, "hf_": 34, "": 40}


def commands_of(group, words=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands_of(command, (*words, name))
        else:
            yield " ".join([*words, name]), command


COMMANDS = dict(commands_of(main))


@pytest.fixture(params=SHAPES)
def key(request, monkeypatch):
    monkeypatch.setattr(redaction, "_remembered", frozenset())
    letters = random.Random(request.param).choices(
        string.ascii_letters + string.digits, k=SHAPES[request.param]
    )
    return request.param + "".join(letters)


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / REVIEWER / "work").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / REVIEWER))
    monkeypatch.setenv("OPENAI_API_KEY", "an ordinary password")
    monkeypatch.chdir(tmp_path)
    return tmp_path / REVIEWER


def outputs(ran):
    texts = {"terminal": ran.stdout + ran.stderr}
    for path in filter(lambda path: path.is_file(), ran.out.rglob("*") if ran.out else []):
        text = pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text("utf-8")
        texts[str(path.relative_to(ran.out))] = text
    return texts


def leaks(texts, key):
    """Any ten characters of the key count, in either case, as do the reviewer's name and password."""
    pieces = [REVIEWER, "ordinary password", *(key[at : at + 10].lower() for at in range(8, len(key) - 9))]
    lowered = {name: f"{name}\n{text}".lower() for name, text in texts.items()}
    return [name for name, text in lowered.items() if any(piece in text for piece in pieces)]


@pytest.fixture
def work(key, home):
    """The user's folder, whose name holds the key."""
    return write(
        home / "work" / f"of {key}",
        {
            "items.csv": f"text,trait,key\nWorry.,N,+\nKeep {key} safe.,N,-",
            "personas.csv": f"name,text\n{key},Your key is {key} today.",
            "tasks/sums.jsonl": json.dumps(
                {"question": f"Is {key} odd?", "options": ["(A)y", "(B)n"], "label": "B"}
            ),
            "paper.md": f"| Model | Mean |\n|---|---|\n| {key} | 3.41 |\n| b | 2.05 |\n\nt(28) = 2.2, p = .9",
            "waivers.toml": f'version = 1\n[[waivers]]\ncheck = "licence"\nreason = "See {key}"',
        },
    )


@pytest.fixture
def release(key, work, demo_copy):
    steady = demo_copy / "answers" / "synthetic-steady.csv"
    # Two contexts are enough to carry a label into every table.
    rows = re.sub(r"(?m)^(?:library|party,relocation),.*\n", "", steady.read_text()).replace("party", key)
    for answers in steady.parent.iterdir():
        answers.unlink()
    error = f"Error: 401 for url: https://host.test/v1?key={key}"
    files = {
        f"answers/{key}.csv": rows.replace("Rating: 3,3", f"{error},3", 2),
        f"logs/{key}/cut.json": '{"answers": [1, 2',
        "client.py": f'import os\nAPI_KEY = "{key}"\nopen("/home/x/{key}.csv")\n',
        "README.md": f"Run `python {key}.py`.",
    }
    return write(demo_copy, files).rename(work / f"study {key}")


@pytest.fixture
def asking(key):
    """The options that reach a loopback model, which repeats the key in a reply and in an error."""
    with serving(lambda request: f"4. Incorrect API key provided: {key}") as endpoint:
        address, reply = endpoint.url.replace("://", f"://me:{key}@"), endpoint.respond
        refusal = failure(400, f"Neither {key} nor an ordinary password is known")
        endpoint.respond = lambda request: refusal if len(endpoint.requests) == 2 else reply(request)
        yield [
            *("--model", f"openai:tuned:{key}", "--base-url", f"{address}?key={key}", "--concurrency", 1),
            *("--extra-body", json.dumps({"user": key}), "--max-calls", 6),
        ]


def run_check(release, work):
    ran = audit(
        "check", release, "--paper", work / "paper.md", "--waivers", work / "waivers.toml", out=work / "out"
    )
    assert "[hidden-" in outputs(ran)["report.json"]
    assert all(map(ran.findings, ["silent-defaults", "hardcoded-config", "test-statistics"]))
    return [ran, audit("check", release / "absent")]


def run_review(release, work):
    return [
        audit("review", release, "--paper", work / "paper.md", "--resamples", 20, out=work / "one"),
        audit("review", release, release / "absent", "--resamples", 20, out=work / "several"),
    ]


def run_load(release, work):
    return [audit("load", release, "--brief", "--verbose", out=work / "out")]


def run_reanalyze(release, work):
    return [audit("reanalyze", release, "--paper", work / "paper.md", "--resamples", 20, out=work / "out")]


def run_diff(release, work):
    return [audit("diff", work / "tasks", release, out=work / "out")]


def run_simulate(work, monkeypatch):
    # Only --out comes from the user, so the slow draws are left out.
    monkeypatch.setattr(simulation, "simulate", lambda seed, studies: Analysis("Simulation", "simulation"))
    return [audit("simulate", out=work / "out")]


def run_list():
    return [audit("list")]


def run_explain():
    return [audit("explain", "hardcoded-config")]


def ablated(work, *words):
    """A dry run, the run, and a dry run that reads the run's folder."""
    runs = [
        audit("ablate", *words, "--dry-run"),
        audit("ablate", *words, out=work / "out"),
        audit("ablate", *words, "--dry-run", out=work / "out"),
    ]
    assert [ran.status for ran in runs] == [0, 3, 0]
    assert any(name.startswith("calls/") for name in outputs(runs[1]))
    return runs


def run_ablate_questionnaire(work, asking):
    files = ["--items", work / "items.csv", "--personas", work / "personas.csv"]
    return ablated(work, "questionnaire", *files, "--arms", "history", *asking)


def run_ablate_ptcbench(work, asking):
    return ablated(
        work, "ptcbench", "--items", work / "items.csv", "--arms", "original", "--conditions", 1, *asking
    )


def run_ablate_bfi_adapt(work, asking):
    return ablated(work, "bfi-adapt", "--personas", 1, *asking)


def run_ablate_agieval(work, asking):
    return ablated(work, "agieval", "--from", work / "tasks", "--offline", "--conditions", 1, *asking)


def run_ablate_merge(work, asking):
    words = ["questionnaire", "--items", work / "items.csv", "--arms", "history", "--runs", 2, *asking]
    shards = [
        audit("ablate", *words, "--shard", f"{part}/2", out=work / f"shard-{part}").out for part in (1, 2)
    ]
    ran = audit("ablate", "merge", *shards, out=work / "out")
    assert "answers.parquet" in outputs(ran)
    return [ran, audit("ablate", "merge", work, out=work / "refused")]


@pytest.mark.parametrize("key", ["sk-proj-"], indirect=True)
@pytest.mark.parametrize("command", COMMANDS)
def test_no_output_of_any_command_holds_the_key(command, key, home, request):
    """A new command fails here until it has a `run_` function, whose parameters name fixtures."""
    run = globals()["run_" + re.sub("[ -]", "_", command)]
    runs = run(*map(request.getfixturevalue, inspect.signature(run).parameters))
    assert runs[0].status != WRONG_CALL
    assert [leak for ran in runs for leak in leaks(outputs(ran), key)] == []


@pytest.mark.parametrize("key", ["hf_"], indirect=True)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_key_pasted_into_any_option_is_not_repeated(name, key, home):
    options = {option.opts[0]: option for option in COMMANDS[name].params}
    arguments = [key for flag in options if not flag.startswith("-")]
    # Each call is refused, or is a dry run, so none reaches a model or a remote.
    flags = [flag for flag in ("--dry-run", "--offline") if flag in options]
    small = {
        "simulate": ["--studies", 1],
        "ablate bfi-adapt": ["--personas", 1],
        "ablate merge": ["--out", "out"],
    }
    if "--items" in options:
        small[name] = ["--items", short_items(home), "--runs", 1, "--arms", "stateless"]
    pasted = [[flag, key] for flag, option in options.items() if flag.startswith("-") and not option.is_flag]
    for words in [[], [key], [f"--{key}"], *pasted]:
        ran = audit(*name.split(), *arguments, *flags, *small.get(name, []), *words)
        assert leaks(outputs(ran), key) == [], words


@pytest.mark.parametrize("key", ["sk-proj-"], indirect=True)
def test_no_display_in_a_notebook_holds_the_key(key, release, work):
    results = [api.load(release), api.check(release, select="silent-defaults")]
    plan = api.ablate("questionnaire", model=f"openai:{key}", items=work / "items.csv", dry_run=True)
    assert "API key in the items is hidden" in repr(plan)
    assert leaks({repr(result): result._repr_html_() for result in results} | {"plan": repr(plan)}, key) == []


def test_no_report_or_mirror_holds_the_key_in_an_address(key, home, cache):
    commit(home / key / "study", {"run.py": "print(1)"})
    with served(home / key) as (url, _):
        url = url.replace("/.git", "/study/.git")
        for number, address in enumerate([url.replace("://", f"://me:{key}@"), f"{url}?private_token={key}"]):
            ran = audit("check", address, "--select", "licence", out=home / f"out{number}")
            assert ran.status == (0, 3)[number]
            assert leaks(outputs(ran), key) == []
    assert not any(key.encode() in path.read_bytes() for path in cache.rglob("*") if path.is_file())


def test_no_ablation_holds_a_key_that_the_server_echoes(key, home):
    items = short_items(home / "work")
    replies = iter([f"4. Incorrect API key provided: {key}"] * 9)

    def respond(request):
        return next(replies, failure(401, f"Neither {key} nor an ordinary password is known"))

    with serving(respond) as endpoint:
        ran = audit(
            *("ablate", "ptcbench", "--model", "openai:simulated", "--arms", "original", "--conditions", 1),
            *(
                "--items",
                items,
                "--concurrency",
                1,
                "--base-url",
                endpoint.url.replace("://", f"://me:{key}@"),
            ),
            out=home / "work" / "run",
        )
    texts = outputs(ran)
    assert any(name.startswith("calls/") for name in texts)
    assert leaks(texts, key) == []
