"""A made-up key is planted wherever one can be, and no output of any command may hold it."""

import random
import string

import pandas as pd
import pytest

from audit import api
from audit.core.output import redaction
from tests.support.ablations import short_items
from tests.support.commands import audit
from tests.support.endpoint import failure, serving
from tests.support.repositories import commit, served, write

REVIEWER = "jane-reviewer"
SHAPES = {"sk-proj-": 48, "AIza": 35, "hf_": 34, "": 40}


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
    monkeypatch.chdir(tmp_path)
    return tmp_path / REVIEWER


def outputs(ran):
    texts = {"terminal": ran.stdout + ran.stderr}
    for path in filter(lambda path: path.is_file(), ran.out.rglob("*") if ran.out else []):
        text = pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text("utf-8")
        texts[str(path.relative_to(ran.out))] = text
    return texts


def leaks(texts, key):
    """Any ten characters of the key count, in either case, as does the reviewer's name."""
    pieces = [REVIEWER, *(key[at : at + 10].lower() for at in range(8, len(key) - 9))]
    lowered = {name: f"{name}\n{text}".lower() for name, text in texts.items()}
    return [name for name, text in lowered.items() if any(piece in text for piece in pieces)]


def planted(release, key):
    steady = release / "answers" / "synthetic-steady.csv"
    rows = steady.read_text().replace("party", key)
    steady.unlink()
    error = f"Error: 401 for url: https://host.test/v1?key={key}"
    files = {
        f"answers/{key}.csv": rows.replace("Rating: 3,3", f"{error},3", 2),
        f"logs/{key}/cut.json": '{"answers": [1, 2',
        "client.py": f'import os\nAPI_KEY = "{key}"\nopen("/home/x/{key}.csv")\n',
        "README.md": f"Run `python {key}.py`.",
    }
    return write(release, files)


@pytest.mark.parametrize("key", ["sk-proj-"], indirect=True)
def test_no_audit_of_a_release_holds_its_key(key, home, demo_copy):
    release = planted(demo_copy, key).rename(home / "work" / f"study {key}")
    checked = audit("check", release, out=home / "checked")
    assert checked.findings("silent-defaults")
    assert checked.findings("hardcoded-config")
    runs = [
        checked,
        audit("load", release, "--brief", "--verbose", out=home / "loaded"),
        audit("reanalyze", release, "--resamples", 20, out=home / "analysed"),
        audit("review", release, release / "absent", "--resamples", 20, out=home / "reviewed"),
        audit("diff", checked.out, checked.out, out=home / "compared"),
        audit("check", release / "absent"),
        audit("check", release, "--fail-on", key),
    ]
    for ran in runs:
        assert leaks(outputs(ran), key) == []
    results = [api.load(release), api.check(release, select="silent-defaults")]
    assert leaks({repr(result): result._repr_html_() for result in results}, key) == []


def test_no_report_or_mirror_holds_the_key_in_an_address(key, home, cache):
    commit(home / key / "study", {"run.py": "print(1)"})
    with served(home / key) as (url, _):
        url = url.replace("/.git", "/study/.git")
        for number, address in enumerate([url.replace("://", f"://me:{key}@"), f"{url}?private_token={key}"]):
            ran = audit("check", address, "--select", "licence", out=home / f"out{number}")
            assert ran.status == (0, 3)[number]
            assert leaks(outputs(ran), key) == []
    assert not any(key.encode() in path.read_bytes() for path in cache.rglob("*") if path.is_file())


def test_no_ablation_holds_a_key_that_the_server_echoes(key, home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "an ordinary password")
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
    assert not any("ordinary password" in text for text in texts.values())
