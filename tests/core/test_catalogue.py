"""Which targets have an entry, and what an entry may hold."""

import pytest

from audit import api
from audit.core.catalogue import entries
from audit.core.loaders.load import instrument_of
from audit.core.opening.locating import catalogue_entry


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("github:hjian42/PersonaLLM", "personallm"),
        ("github:hjian42/personallm@cc219f8", "personallm"),
        ("https://github.com/hjian42/PersonaLLM.git", "personallm"),
        ("github:hjian42/PersonaLLM@HEAD", None),
        ("github:hjian42/PersonaLLM@cc219f9", None),
        ("github:fork/PersonaLLM", None),
        ("./personallm", None),
        ("hjian42/PersonaLLM@cc219f8", None),
    ],
)
def test_only_a_name_or_the_pinned_address_has_an_entry(target, name):
    entry = catalogue_entry(target)
    assert (entry and entry.name) == name


@pytest.mark.parametrize("name", entries.names())
def test_an_entry_is_pinned_and_declared_and_holds_no_wording(name):
    entry = entries.entry(name)
    assert entry.name == name
    assert entry.source.bundled or (len(entry.source.commit) == 40 and entry.paper.citation)
    assert not any(key.texts for key in entry.instruments)
    for group in entry.groups:
        assert group.origin == "declared"
        if group.holds_runs and group.skip is None:
            assert instrument_of(group, entry)


def test_personallm_has_its_published_means_and_each_personas_poles(shared_data):
    scores = api.load("github:hjian42/PersonaLLM", source=shared_data / "personallm", offline=True).scores
    own = scores[(scores["model"] == "gpt-4-0613") & (scores["trait"] == "N")]
    assert own["mean"].mean() == pytest.approx(2.9230, abs=5e-5)
    assert (own["respondent"].str.contains("neur") == (own["neuroticism"] == "high")).all()


def test_emotionbench_has_its_scenarios_within_conditions(shared_data):
    loaded = api.load("emotionbench", source=shared_data / "emotionbench", offline=True)
    runs = loaded.release.tables.runs
    assert (len(runs), loaded.release.tables.answers["answer"].count()) == (12_587, 250_540)
    assert (runs["condition"].nunique(), runs.groupby(["condition", "scenario"]).ngroups) == (36, 175)


def test_a_releases_own_query_runs_only_when_the_user_passes_it(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    own = tmp_path / "trait-audit.toml"
    own.write_text(
        """
        [[groups]]
        name = "own"
        files = "a.csv"
        instrument = "tipi"
        query = "SELECT 'from the query' AS model, x AS item, y AS answer FROM records"
        """
    )
    loaded = api.load(tmp_path)
    assert loaded.runs.empty and "own SQL is not run" in loaded.release.unused[0]
    assert api.load(tmp_path, manifest=own).runs["model"].tolist() == ["from the query"]
