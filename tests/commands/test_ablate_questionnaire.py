"""Several models, the plan, and folders that grow."""

import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from audit.cli import ablate_options
from reanalysis.ablation import plan
from reanalysis.ablation.log import Log
from tests.support.ablations import SMALLEST_MODEL, reasoner, short_items, two_traits
from tests.support.commands import audit
from tests.support.endpoint import failure, serving
from tests.support.respondent import SevenPoints

STORED = Path(__file__).parents[1] / "stored/version-1/ablation"


def by_name(request):
    return SevenPoints(with_history=int(request["model"] == "swayed"))(request)


def ablate(endpoint, folder, *options, models=("steady",), out="run"):
    named = [word for name in models for word in ("--model", f"openai:{name}")]
    return audit("ablate", "questionnaire", *named, "--base-url", endpoint.url, *options, out=folder / out)


def tiny(folder, runs=1):
    """Two items in four sheets."""
    return ["--items", short_items(folder, [1, 2]), "--arms", "history", "--runs", runs]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    (folder / "conditions.toml").write_text('storm = "A storm is coming."')
    options = [
        "--items",
        two_traits(folder),
        "--scale",
        "1-7",
        "--conditions",
        folder / "conditions.toml",
        "--runs",
        2,
    ]
    with serving(by_name) as endpoint:
        ran = ablate(
            endpoint,
            folder,
            *options,
            "--arms",
            "history,reversed-scale,all-items",
            models=["steady", "swayed"],
        )
    return ran, len(endpoint.requests)


def test_two_models_stand_side_by_side(both):
    ran, requests = both
    levels = pd.read_csv(ran.out / "tables/levels.csv")
    assert ran.status == 0 and f"Calls: {requests} made, 0 already in the log." in ran.stdout
    assert list(levels.columns[:7]) == ["model", "arm", "against", "trait", "difference", "low", "high"]
    assert levels.query("q < 0.05")[["model", "arm"]].drop_duplicates().values.tolist() == [
        ["openai:swayed", "history"]
    ]
    assert ran.report["headlines"][:2] == [
        f"openai:{name}: The model passes the validity gate." for name in ("steady", "swayed")
    ]


def test_the_release_has_both_models_on_the_usual_scale(both):
    answers = pd.read_parquet(both[0].out / "answers.parquet")
    assert answers.groupby("model")["run_id"].nunique().to_dict() == {
        "openai:steady": 18,
        "openai:swayed": 18,
    }
    first = answers.query("item == 1 and role == 'control'")
    assert first["arm"].nunique() == 4 and set(first["answer"]) == {5}


def test_check_and_reanalyze_accept_it(both, tmp_path):
    checked = audit("check", both[0].out, out=tmp_path / "checked")
    confounded = {finding["subject"]["arm"] for finding in checked.findings("history-confound")}
    assert checked.status == 0 and confounded == {"history"}
    assert audit("reanalyze", both[0].out, "--resamples", "20", out=tmp_path / "again").status == 0


def test_more_runs_and_another_model_extend_a_folder_and_equal_merged_folders(tmp_path):
    with serving() as endpoint:
        ablate(endpoint, tmp_path, *tiny(tmp_path))
        planned = ablate(endpoint, tmp_path, *tiny(tmp_path, 2), "--dry-run")
        grown = ablate(endpoint, tmp_path, *tiny(tmp_path, 2), models=["other", "steady"])
        assert (
            "6 calls, and 2 for the validity gate" in planned.stdout and len(endpoint.requests) == 2 * 2 * 8
        )
        assert "24 made, 8 already in the log" in grown.stdout
        apart = [
            ablate(endpoint, tmp_path, *tiny(tmp_path, 2), models=[name], out=name).out
            for name in ("steady", "other")
        ]
    merged = audit("ablate", "merge", *apart, out=tmp_path / "merged")
    assert merged.status == 0
    pd.testing.assert_frame_equal(*(pd.read_parquet(ran.out / "answers.parquet") for ran in (grown, merged)))


def test_a_fault_in_the_last_model_shows_before_the_first_is_paid_for(tmp_path):
    with serving(lambda request: "4" if request["model"] == "steady" else failure(404)) as endpoint:
        ran = ablate(endpoint, tmp_path, models=["steady", "mistyped"])
    assert ran.status == 2 and len(endpoint.requests) < 24


def test_a_small_run_with_no_usable_reply_is_no_success_and_takes_a_higher_limit(tmp_path):
    with serving(reasoner(100)) as endpoint:
        cut = ablate(endpoint, tmp_path, *tiny(tmp_path), "--max-tokens", "50")
        assert cut.status == 3 and "hit the token limit" in cut.report["incomplete"][0]
        assert ablate(endpoint, tmp_path, *tiny(tmp_path), "--max-tokens", "200").status == 0


def test_max_cost_is_never_passed(tmp_path):
    options = ["--max-tokens", "101", "--max-cost", "0.5"]
    with serving(reasoner(100)) as endpoint:
        unpriced = ablate(endpoint, tmp_path, *options)
        ran = ablate(endpoint, tmp_path, *options, "--price", "0,1000")
    # Each call costs 10.1 cents.
    assert (unpriced.status, ran.status, len(endpoint.requests)) == (2, 3, 4) and "--price" in unpriced.stderr


def test_tries_that_time_out_count_towards_max_cost(tmp_path, monkeypatch):
    monkeypatch.setattr("reanalysis.ablation.runner.FIRST_WAIT", 0)
    over = threading.Event()
    options = ["--max-tokens", "101", "--max-cost", "0.5", "--price", "0,1000", "--timeout", "0.2"]
    with serving(lambda request: str(over.wait(30))) as endpoint:
        ran = ablate(endpoint, tmp_path, *options)
        over.set()
    assert ran.status == 3 and 1 <= len(endpoint.requests) <= 4


def test_the_plan_gives_money_for_a_listed_model():
    ran = audit("ablate", "questionnaire", "--model", "openai:gpt-4o-mini", "--dry-run")
    assert (
        "at OpenAI's list price of $0.15 in and $0.6 out" in ran.stdout
        and "smallest detectable" in ran.stdout
    )


@pytest.mark.parametrize(("options", "status"), [([], 2), (["--yes"], 0)])
def test_a_terminal_is_asked_before_a_large_run(tmp_path, monkeypatch, options, status):
    monkeypatch.setattr(ablate_options, "_at_a_terminal", lambda: True)
    monkeypatch.setattr(plan, "LARGE_CALLS", 5)
    monkeypatch.setattr("click.confirm", lambda question: False)
    with serving() as endpoint:
        ran = ablate(endpoint, tmp_path, *tiny(tmp_path), *options)
    assert ran.status == status and bool(endpoint.requests) == ran.out.exists() == (status == 0)


def test_a_version_1_folder_grows_with_no_finished_call_repeated(tmp_path):
    out = shutil.copytree(STORED, tmp_path / "run")
    before = Log(out).path("none-1").read_bytes()
    texts = [
        line["messages"][-1]["content"].removeprefix("Statement: ")
        for line in Log(out).records("none-1")
        if line["labels"]["role"] == "baseline"
    ]
    (tmp_path / "items.csv").write_text("text,trait,key\n{},E,+\n{},E,-".format(*texts))
    options = ["--arms", "original", "--conditions", "1", "--runs", "2", "--items", tmp_path / "items.csv"]
    with serving() as endpoint:
        ran = audit(
            "ablate", "ptcbench", "--model", "openai:simulated", "--base-url", endpoint.url, *options, out=out
        )
    assert (
        ran.status == 0
        and "8 made, 8 already" in ran.stdout
        and Log(out).path("none-1").read_bytes() == before
    )


@pytest.mark.model
def test_a_model_in_a_folder_is_stored_without_its_path(tmp_path):
    hub = pytest.importorskip("huggingface_hub", reason="needs the hf extra")
    model = tmp_path / "a-reviewer" / "tuned"
    model.parent.mkdir()
    model.symlink_to(hub.snapshot_download(SMALLEST_MODEL, allow_patterns=["*.json", "*.safetensors"]))
    ran = audit("ablate", "questionnaire", "--model", f"hf:{model}", *tiny(tmp_path), out=tmp_path / "run")
    assert ran.status == 0 and "hf:tuned#" in ran.stdout
    assert not any(b"a-reviewer" in path.read_bytes() for path in ran.out.rglob("*") if path.is_file())
