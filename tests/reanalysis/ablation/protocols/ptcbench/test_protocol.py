"""The options, and the files that a user gives."""

from collections import Counter

import pytest

from audit.core.errors import AuditError
from reanalysis.ablation.estimate import estimate_calls
from reanalysis.ablation.protocols.ptcbench.protocol import Ptcbench


def with_file(tmp_path, option, text, **options):
    (tmp_path / "own.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return Ptcbench.configure(**{option: tmp_path / "own.toml"}, **options)


@pytest.mark.parametrize(
    ("count", "locations", "events"), [(1, 1, 1), (2, 2, 1), (4, 2, 2), (6, 3, 2), (None, 6, 6)]
)
def test_conditions_are_crossed(count, locations, events):
    conditions = Ptcbench.configure(conditions=count).conditions
    assert len(set(conditions)) == locations * events
    assert [len(set(levels)) for levels in zip(*conditions, strict=True)] == [locations, events]


def test_all_presets_are_243_profiles_and_the_control():
    presets = Ptcbench.configure(presets="all").presets
    assert len(set(presets)) == 244 and presets[0] == "none"
    assert sorted(Ptcbench.configure(presets=244).presets) == sorted(presets)


def test_a_number_of_presets_is_the_control_and_balanced_profiles():
    control, *profiles = Ptcbench.configure(presets="7").presets
    assert control == "none"
    assert [Counter(levels) for levels in zip(*profiles, strict=True)] == [Counter("HHMMLL")] * 5


def test_the_order_of_names_does_not_make_another_configuration():
    first = Ptcbench.configure(arms="stateless, original", presets="LLLLL,None,hhhhh")
    second = Ptcbench.configure(arms=["original", "stateless"], presets=["none", "HHHHH", "LLLLL"])
    assert first.model_dump_json() == second.model_dump_json()


def test_an_arm_whose_partner_is_not_run_is_compared_with_the_next():
    arms = Ptcbench.configure(arms="original,stateless").arms
    assert (arms["stateless"].against, arms["stateless"].isolates) == ("original", "")
    assert Ptcbench.configure(arms="stateless").arms["stateless"].against is None


def test_the_stored_design_plays_as_the_configured_one():
    protocol = Ptcbench.configure(conditions=2)
    stored = Ptcbench.model_validate_json(protocol.model_dump_json(exclude_defaults=True))
    assert stored.model_dump_json() == protocol.model_dump_json()


def test_a_user_adds_an_arm(tmp_path):
    text = '[arms.glimpse]\nanswers = 1\nhistory = 1\nagainst = "stateless"'
    protocol = with_file(tmp_path, "arms_file", text, arms="glimpse,stateless", conditions=1, runs=1)
    sample = estimate_calls(protocol.units(0)).parts["glimpse"].sample
    assert len(sample) == 4 and sample[0]["content"].count("Statement:") == 1


def test_a_users_prompts_replace_only_the_keys_that_they_name(tmp_path):
    text = """item = 'Q{number}: {text} As {"n": 1}'\nlocations = { "café" = "in a café" }"""
    protocol = with_file(tmp_path, "prompts", text, arms="stateless", runs=1, conditions=2)
    opening, item = estimate_calls(protocol.units(0)).parts["stateless"].sample
    assert "in a café, and you have just been through a divorce" in opening["content"]
    assert item["content"] == 'Q3: Have a vivid imagination. As {"n": 1}'


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("prompts", 'item = "{question}"', r"item: \{question\} is not one of its placeholders"),
        ("prompts", 'system = "{persona} {legend} {context}"', r"needs the placeholder \{record\}"),
        ("prompts", 'sytem = ""', "sytem: unknown key"),
        ("prompts", "version = 2", "format version 2"),
        ("prompts", "item = ", "not valid TOML"),
        ("arms_file", "[arms.original]", "original is built in"),
        ("arms_file", '[arms.mine]\nagainst = "nothing"', "'nothing' is not another arm"),
        ("arms_file", "[arms.mine]\nhistroy = true", "histroy: unknown key"),
        ("arms_file", '[arms.mine]\nhistory = "some"', "true, false or a number"),
        ("arms_file", '[arms."a/b"]', "letters, digits"),
        ("arms_file", "[arms.baseline]", "baseline is built in"),
    ],
)
def test_a_fault_in_a_file_is_named(tmp_path, option, text, message):
    with pytest.raises(AuditError, match=message):
        with_file(tmp_path, option, text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arms": "orignal"}, "no arm orignal. The arms are original"),
        ({"conditions": 37}, "from 1 to 36"),
        ({"presets": "HML"}, "H, M or L for each"),
        ({"presets": 245}, "from 1 to 244"),
        ({"runs": 0}, "runs"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(AuditError, match=message):
        Ptcbench.configure(**options)
