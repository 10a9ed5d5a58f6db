"""The published tables against what a transcription of the upstream scripts gives for synthetic results."""

import json

import pandas as pd
import pytest

from audit import api
from audit.core.opening.stages import open_release
from reanalysis.pipelines.registry import statistics

LABELS = ["model", "event", "trait", "bucket", "envelope_bin", "baseline_sum", "post_sum"]


@pytest.fixture(scope="module")
def data(shared_data):
    return shared_data / "bfi-adapt-synthetic"


@pytest.fixture(scope="module")
def tables(data):
    return api.reanalyze("bfi-adapt", source=data / "results", offline=True).tables


def by_label(frame):
    labels = [label for label in LABELS if label in frame]
    return frame.astype(dict.fromkeys(labels, "str")).set_index(labels).sort_index()


def test_every_table_agrees(data, tables):
    files = sorted((data / "expected").glob("*.csv"))
    assert len(files) == 22
    for file in files:
        expected = pd.read_csv(file, dtype={"expected_sign": "str"})
        pd.testing.assert_frame_equal(
            by_label(tables[file.stem]),
            by_label(expected),
            check_like=True,
            check_dtype=False,
            check_categorical=False,
            rtol=0,
            atol=1e-9,
            obj=file.name,
        )


def test_the_summary_agrees(data, tables):
    expected = json.loads((data / "expected" / "summary.json").read_text())
    assert tables["construct_validity"].to_dict("records") == [expected["construct_validity"]]
    assert tables["summary"].set_index("model").to_dict("index") == expected["per_model"]


@pytest.mark.parametrize(
    ("variant", "file"), [("as-published", "per_model.csv"), ("runner-priors", "per_model_runner_priors.csv")]
)
def test_the_leaderboard_holds_the_means_over_pairs(data, tables, variant, file):
    expected = pd.read_csv(data / "expected" / file, index_col="model")
    board = tables["leaderboard"].query("variant == @variant").set_index("model").sort_index()
    assert board[["bfi_adapt", "kappa", "dcr", "dc"]].to_numpy() == pytest.approx(
        expected[["adapt_v2", "kappa_avg", "dcr_avg", "dc_correct_l2"]].to_numpy(), abs=1e-9
    )


def test_only_the_model_that_follows_the_events_passes_the_permutation_test(tables):
    tests = tables["event_test"].query("variant == 'corrected'")
    assert tests.loc[tests["q"] < 0.05, "model"].tolist() == ["synthetic-a"]


def test_the_planted_still_pairs_are_no_change_and_not_reversals(data, tables):
    planted = json.loads((data / "planted.json").read_text())["models"]["synthetic-c"]["planted"]
    still = [
        ("synthetic-c", pair["event"], pair["trait"]) for pair in planted if pair["kind"] == "zero_movement"
    ]
    pairs = tables["directions"].set_index(["model", "event", "trait"]).loc[still]
    assert pairs["direction"].tolist() == ["no change"] * 4
    assert pairs["match_rate"].isna().all()


def test_statistics_give_the_published_values(data):
    release = open_release("bfi-adapt", source=str(data / "results"), offline=True)
    models = pd.read_csv(data / "expected" / "per_model.csv")
    classes = pd.read_csv(data / "expected" / "rq1_full_grid_summary.csv")["class"]
    bins = pd.read_csv(data / "expected" / "rq2_bin_counts.csv").query("bucket == 'prior'")
    in_band = (
        bins.query("envelope_bin == 'in_range'").groupby("model")["n"].sum()
        / bins.groupby("model")["n"].sum()
    )
    expected = {
        "bfi-adapt": models["adapt_v2"],
        "kappa": models["kappa"],
        "dc": models["dc_correct_l2"],
        "rating-pairs": models["n_pairs"],
        "trajectories": [1100, 1097, 1096],
        "combinations": [165],
        "definite-pairs": [27],
        "pooling-reorders": [2],
        "pair-classes": [(classes == "match").sum(), (classes == "reverse").sum()],
    }
    for name, values in expected.items():
        assert statistics()[name](release)["value"].tolist() == pytest.approx(list(values)), name
    shares = statistics()["magnitude-share"](release).query("bin == 'in_band'")
    assert shares["value"].tolist() == pytest.approx(in_band.tolist())
