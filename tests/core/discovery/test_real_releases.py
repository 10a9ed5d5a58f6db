"""Third-party data load with no manifest, to counts that were recomputed separately."""

import pytest

from audit.core.catalogue.entries import entry
from audit.core.discovery.discover import discover
from audit.core.loaders.load import load_tables
from audit.core.manifest.schema import Manifest
from tests.support.repositories import open_target


def load(folder, manifest=None):
    snapshot = open_target(str(folder), offline=True)
    found = discover(snapshot, manifest or Manifest())
    assert not any(group.doubts for group in found.groups)
    return load_tables(snapshot, found)


def test_personallm(shared_data):
    tables = load(shared_data / "personallm")
    assert (len(tables.runs), len(tables.answers), tables.answers["superseded"].count()) == (640, 28_160, 5)
    means = tables.scores.merge(tables.runs).groupby(["model", "trait"])["mean"].mean()
    assert means["gpt-3.5-turbo-0613"][list("EACNO")].round(4).tolist() == [
        3.3289,
        3.2740,
        3.6611,
        2.2828,
        3.9194,
    ]
    printed = tables.summaries.query("statistic == 'sum'")[
        ["model", "respondent", "repeat", "trait", "value"]
    ]
    both = tables.scores.merge(tables.runs).merge(printed)
    assert (both["sum"] == both["value"]).sum() == 3200
    assert tables.files["unread_results"].sum() == 320


def test_emotionbench(shared_data):
    tables = load(shared_data / "emotionbench")
    assert (len(tables.runs), len(tables.answers)) == (12_587, 250_540)
    assert tables.runs.query("status == 'blank'")["model"].tolist() == ["llama3.1-8b"] * 60
    baseline = tables.scores.merge(tables.runs).query("model == 'gpt-4' and role == 'baseline'")
    assert set(baseline.query("trait == 'Negative Affect'")["sum"]) == {10}


def test_agieval(shared_data):
    questions = load(shared_data / "agieval").questions
    repeats = questions[questions.duplicated(["task", "text_hash"])]["task"].value_counts()
    assert repeats.to_dict() == {"gaokao-chemistry": 22, "gaokao-physics": 6, "sat-en": 1}


def test_human_data(shared_data):
    tables = load(shared_data / "human").with_humans()
    assert tables.runs.groupby("instrument").size().to_dict() == {"25-items": 2800, "57-items": 948}
    assert tables.instruments["25-items"].high == 6


@pytest.mark.parametrize("catalogued", [True, False])
def test_bfi_adapt(shared_data, catalogued):
    tables = load(shared_data / "bfi-adapt-synthetic" / "results", entry("bfi-adapt") if catalogued else None)
    treated = tables.runs.query("role == 'treated'")
    assert treated.groupby("model").size().tolist() == [1100, 1097, 1096]
    assert len(tables.runs) - len(treated) == 300
    assert treated["status"].value_counts().to_dict() == {"complete": 3276, "partial": 16, "blank": 1}
    assert (tables.runs["respondent"][treated["baseline_id"]].to_numpy() == treated["respondent"]).all()
    assert set(tables.attributes) >= {"gender", "continent"}
