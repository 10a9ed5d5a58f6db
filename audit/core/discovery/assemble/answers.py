"""From families of answers to groups: tries each out, leaves out copies, and settles its key and labels."""

import re
from collections import defaultdict

import pandas as pd

from audit.core.discovery import leftovers
from audit.core.discovery import words as w
from audit.core.discovery.assemble.search import Search
from audit.core.discovery.contents import share
from audit.core.discovery.context import Context, Family
from audit.core.discovery.copies import Copy, find_copies, fingerprints
from audit.core.discovery.families import (
    fixtures,
    keep_groups_apart,
    n_answers,
    names_models,
    path_labels,
)
from audit.core.discovery.keys.choosing import choose_key
from audit.core.discovery.labels.beside import add_settings
from audit.core.discovery.labels.labelling import label, learn
from audit.core.discovery.labels.slots import Slot
from audit.core.discovery.leftovers import Placing
from audit.core.discovery.trial import Trial, try_out
from audit.core.manifest.groups import Group

# Answers that are under this share of a release's, and fit none of its keys, may be a pilot or a fixture.
_MINOR = 0.02
# A reading under which fewer of the answers are valid has not understood them.
_LEAST_VALID = 0.1


def add_answers(search: Search, families: list[Family]) -> None:
    trials = []
    for family in families:
        family.paths = sorted({*family.paths, *_blank_files(search, family)})
        search.placings |= dict.fromkeys(
            add_settings(family, search.snapshot, search.free), leftovers.SETTINGS
        )
        trials += try_out(search.context, family)
    for trial in trials:
        _set_aside(search, trial, fixtures(trial), Placing("a fixture with a few made-up answers", "other"))
        if trial.part.answers["answer"].count() < _LEAST_VALID * len(trial.part.answers):
            _set_aside(search, trial, trial.family.paths, leftovers.NOT_UNDERSTOOD)
    copies, odd = find_copies([one for one in trials if one.family.paths], search.snapshot)
    second_records = _second_records(search.context, copies)
    for copy in copies:
        _set_aside(
            search, copy.trial, [] if copy.trial in second_records else [copy.path], leftovers.NOT_UNDERSTOOD
        )
    for trial, paths in odd.items():
        _set_aside(
            search,
            trial,
            paths,
            Placing("it seems to be another version of answers that were read, and differs from them"),
        )
    sizes = {trial: n_answers(trial) for trial in trials if trial.family.paths}
    for trial in sorted(sizes, key=lambda one: (not names_models(one.family), -sizes[one])):
        _add_group(
            search,
            trial,
            sum(size for other, size in sizes.items() if other.family.paths == trial.family.paths)
            / sum(sizes.values()),
        )
    for copy in copies:
        if copy.path not in search.read and copy.original.family.group in search.groups:
            search.placings[copy.path] = _placing_of(copy)
    keep_groups_apart([one.family for one in sizes if one.family.group in search.groups])


def _placing_of(copy: Copy) -> Placing:
    """A copy that was edited or added to is not passed over, since the paper may rest on either version."""
    name = copy.original.family.group.name
    if copy.is_faithful:
        return Placing(f"its answers are those of the group {name}", "copy", copy_of=name)
    return Placing(f"it repeats runs of the group {name}, but some of its answers or runs differ")


def _blank_files(search: Search, family: Family) -> list[str]:
    """Runs that are blank, refused throughout or damaged are runs all the same."""
    anchor = "/" + re.sub(r"\{\w+\}", "*", (family.group.answer or family.group.reply)[0])
    anchor = anchor if anchor.count("/") > 2 and not anchor.endswith("*") else ""
    spare = [
        path
        for shape in search.without_answers()
        if (shape.form in family.forms or not shape.form or anchor in shape.form)
        and sum(
            len(one.keys)
            for one in search.samples[shape].fields
            if share(one.counts, lambda text: len(text) > 60) > 0.5 and not one.says(w.PROMPT)
        )
        < 5
        for path in search.left(shape)
    ]
    alike = leftovers.named_alike(family.paths, [*spare, *search.inventory.unreadable])
    return alike if len(alike) <= 2 * len(family.paths) else []


def _set_aside(search: Search, trial: Trial, paths: list[str], placing: Placing) -> None:
    if gone := set(paths):
        family = trial.family
        family.paths = [path for path in family.paths if path not in gone]
        family.rows = family.rows[~family.rows["path"].isin(gone)]
        family.paths = family.paths if len(family.rows) else []
        search.placings |= dict.fromkeys(gone, placing)


def _second_records(context: Context, copies: list[Copy]) -> set[Trial]:
    """A chat beside each table of stored answers is kept, since the loaders join the two into one run."""
    found = defaultdict(list)
    for copy in copies:
        found[copy.trial, copy.original].append(copy.path)
    return {
        trial
        for (trial, original), paths in found.items()
        if trial.family.group.reply
        and not original.family.group.reply
        and len(paths) == len(trial.family.paths) == len(original.family.paths)
        and len(trial.family.rows) == len(paths) == len(original.family.rows)
        and (trial.part.answers["status"] == "invalid").mean() < 0.02
        and path_labels(trial.family, context) == path_labels(original.family, context)
    }


def _add_group(search: Search, trial: Trial, share: float) -> None:
    """`share` is that of the release's answers which this questionnaire's files hold."""
    family, context, is_minor = trial.family, search.context, share < _MINOR
    group, instruments = family.group, dict(context.instruments)
    choose_key(trial, context)
    if len(trial.sheets) == len(trial.records.runs):
        family.rows = family.rows.assign(**{"@content": pd.Series(fingerprints(trial.sheets))})
    key = context.instruments.get(group.instrument or "")
    has_key = key is None or bool(key.traits or key.source) or key.name in instruments
    others_name_models = "model" in context.known.labels
    slots = label(family, context, search.codebooks) if has_key or not is_minor else []
    names = {slot.name for slot in slots}
    if group.population == "model" and (
        placing := _why_not_read(search, group, slots, share, has_key, others_name_models)
    ):
        context.instruments = {name: one for name, one in context.instruments.items() if name in instruments}
        search.placings |= dict.fromkeys(family.paths, placing)
        return
    group.name = "people" if group.population == "human" else group.name
    if "target_trait" in names and not has_key:
        family.doubt(
            "items",
            "Each file is named for a trait, and its items may be numbered within that trait.",
            "item_names",
        )
    wanted = [name for name in context.manifest.design.factors if name not in names]
    if wanted and group.population == "model" and not names & {"role", "respondent"}:
        family.doubt(
            "factors", f"The design's factor {wanted[0]} was not found.", f"a label called `{wanted[0]}`"
        )
    learn(slots, group, context)
    search.add(group, family.paths)


def _why_not_read(
    search: Search, group: Group, slots: list[Slot], share: float, has_key: bool, others_name_models: bool
) -> Placing | None:
    """Answers that do not belong with the rest would add a false model or condition, so the user decides."""
    names = {slot.name for slot in slots}
    models = [
        slot.renames.get(level, level) for slot in slots if slot.name == "model" for level in slot.levels
    ]
    is_of_no_known_model = not models or (
        share < _MINOR / 4 and not all(search.context.known.factors(one) for one in models)
    )
    if share < _MINOR and (
        not has_key or (others_name_models and is_of_no_known_model and "role" not in names)
    ):
        return leftovers.PILOT
    peers = (one for one in search.groups if one.instrument == group.instrument)
    if (
        not (models or (group.prompt and group.reply))
        and any("model" in one.label_names() for one in peers)
        and not names & {"role", "respondent", "location", "event"}
    ):
        return leftovers.NAMELESS
    return None
