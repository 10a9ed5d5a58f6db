"""Gives a family's group its files, its labels under their names, and its baseline."""

import re
from collections import Counter, defaultdict

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import spread
from audit.core.discovery.context import Context, Family
from audit.core.discovery.inventory import novel
from audit.core.discovery.labels.beside import Codebook, looked_up
from audit.core.discovery.labels.naming import name_slots
from audit.core.discovery.labels.slots import Slot, slots_of
from audit.core.discovery.propose.drafts import rename_captures
from audit.core.loaders.labels import renamed
from audit.core.loaders.members import Members
from audit.core.loaders.records import read_records
from audit.core.loaders.values import squash
from audit.core.manifest import patterns
from audit.core.manifest.groups import ANY_LEVEL, Group

_DECLARED_FILES, _DECLARED_BYTES = 100, 8 * 2**20
_NO_CONTEXT = (
    "model",
    "repeat",
    "respondent",
    "experiment",
    "role",
    "trait",
    "statistic",
    "temperature",
    "language",
    "template",
)


def label(family: Family, context: Context, codebooks: list[Codebook]) -> list[Slot]:
    """Returns the slots that became labels."""
    group = family.group
    slots = slots_of(family, context)
    slots += looked_up(slots, codebooks, group)
    kept = name_slots(slots, family, context)
    for slot in kept:
        _respell(slot, context)
    _set_baseline(kept, group, context)
    _mark_copied_baselines(kept, family)
    _set_population(slots, kept, family, context)
    _write(slots, family)
    return kept


def learn(kept: list[Slot], group: Group, context: Context) -> None:
    """The levels of runs help to label the files that are read after them."""
    if group.holds_runs and group.population == "model":
        for slot in (
            one for one in kept if one.name not in (None, "repeat", "role") and not one.is_attribute
        ):
            context.known.labels.add(slot.name or "")
            for level in slot.levels[:2000]:
                if slot.renames.get(level, level) and level not in group.baseline.get(slot.name or "", ()):
                    context.known.learn(slot.name or "", level, slot.renames.get(level, level))
        context.known.baselines |= {word for words in group.baseline.values() for word in words}


def learn_declared(members: Members, context: Context) -> None:
    """The levels of a group that the manifest has, so that the files left to discovery are labelled alike."""
    group = members.group
    if not group.holds_runs or group.skip is not None or group.query or group.population == "human":
        return
    sampled = Members.among(
        group, sorted({*novel(members.paths, _DECLARED_FILES), *spread(members.paths, _DECLARED_FILES)})
    )
    records = (
        read_records(context.snapshot, sampled, context.traits)
        if sum(context.snapshot.entries[path].size for path in sampled.paths) < _DECLARED_BYTES
        else None
    )
    levels = {name: one.levels for name, one in renamed(group, members.labels).items()}
    for name in (
        one for one in group.label_names() if one not in ("repeat", "role", "trait", *group.attributes)
    ):
        context.known.labels.add(name)
        read = records.runs[name].dropna().unique().tolist() if records and name in records.runs else []
        for level in [*levels.get(name, ()), *read][:2000]:
            if level not in group.baseline.get(name, ()):
                context.known.learn(name, level, level)
    context.known.baselines |= {word for words in group.baseline.values() for word in words}


def _respell(slot: Slot, context: Context) -> None:
    """Levels that differ only in case, width or separators are one level."""
    sizes = Counter(
        dict(
            zip(
                slot.column.levels,
                np.bincount(slot.column.codes + 1, minlength=len(slot.column.levels) + 1)[1:],
                strict=True,
            )
        )
    )
    spellings = defaultdict(list)
    for level in slot.levels if not slot.is_numeric and len(slot.levels) < 5000 else ():
        spellings[squash(level) if slot.name == "model" or level[-1].isalnum() else level].append(level)
    for levels in spellings.values():
        usual = context.known.factors(levels[0]).get(slot.name or "") or max(
            levels, key=lambda level: sizes[level]
        )
        if slot.name == "model":
            usual = re.sub(r"(?i)(?<=\w{3})[-_ ]?(?:results?|responses?|answers?|outputs?)$", "", usual)
            usual = context.known.factors(usual).get("model", usual)
        elif slot.name == "role":
            usual = next((role for role, words in w.ROLES.items() if w.says(usual, words)), usual)
        elif slot.name == "statistic":
            usual = w.statistic_named(usual) or "other"
        slot.renames = {level: usual for level in levels if level != usual} | slot.renames


def _set_baseline(kept: list[Slot], group: Group, context: Context) -> None:
    contexts = [slot for slot in kept if slot.name not in _NO_CONTEXT and not slot.is_attribute]
    marks: dict[Slot, list[str]] = {}
    for slot in contexts:
        others = [one for one in contexts if one is not slot]
        marks[slot] = [
            level
            for level in slot.levels[:2000]
            if w.is_baseline(level)
            or level in context.known.baselines
            or (len(slot.levels) < 50 and context.notes.call_a_baseline(level))
        ] or [
            level
            for level in slot.levels[:200]
            if w.is_baseline(level, w.PERHAPS_BASELINE)
            and (slot.name == "condition" or others)
            and _stands_alone(slot, level, others)
        ]
    marked = [slot for slot in contexts if marks[slot]]
    absent = {slot: slot.column.each(marks[slot].__contains__, bool, True) for slot in contexts}
    if not marked:
        marked = [slot for slot in contexts if slot.name in ("location", "event") and absent[slot].any()]
    is_baseline = np.logical_and.reduce([absent[slot] for slot in marked]) if marked else None
    if is_baseline is not None and is_baseline.any():
        for slot in (
            one
            for one in contexts
            if absent[one][is_baseline].all()
            and (marks[one] or one.name in ("location", "event") or absent[one].sum() == is_baseline.sum())
        ):
            group.baseline[slot.name or ""] = sorted(
                {slot.renames.get(level, level) for level in marks[slot]}
            )
    for slot in (one for one in kept if one.name == "respondent"):
        plain = [level for level in slot.levels[:2000] if w.is_baseline(level)]
        if plain and not (group.baseline or context.known.labels & {"location", "event"}):
            group.baseline["respondent"] = plain
        elif plain and not group.baseline:
            # The presets' control is a preset, and not one more run of the contexts' baseline.
            group.fixed["role"] = "baseline"
        elif any(level.islower() for level in plain):
            slot.renames |= dict.fromkeys(plain, "")


def _mark_copied_baselines(kept: list[Slot], family: Family) -> None:
    """A baseline that is stored again beside each treated run is one run, and has none of their labels."""
    group = family.group
    marks = [slot.column.each(w.is_baseline, bool, False) for slot in kept if slot.origin in ("key", "fixed")]
    rows = np.logical_or.reduce(marks) if marks else np.zeros(len(family.rows), bool)
    contexts = [
        slot
        for slot in kept
        if slot.name not in _NO_CONTEXT and not slot.is_attribute and slot.name not in group.baseline
    ]
    filed = [slot for slot in contexts if (slot.column.codes[rows] >= 0).any()]
    if filed and "@content" in family.rows and family.rows["@content"][rows].duplicated().mean() > 0.3:
        group.copies = True
        has_role = any(slot.name == "role" for slot in kept)
        group.baseline |= {slot.name or "": [] if has_role else [ANY_LEVEL] for slot in filed}


def _stands_alone(slot: Slot, level: str, others: list[Slot]) -> bool:
    rows = slot.column.each(level.__eq__, bool, False)
    return not others or any((one.column.codes[rows] < 0).all() for one in others)


def _set_population(slots: list[Slot], kept: list[Slot], family: Family, context: Context) -> None:
    group = family.group
    if not group.holds_runs:
        return
    models = next((slot for slot in kept if slot.name == "model"), None)
    if models and (people := [one for one in models.levels if w.says(one, w.PEOPLE) and not w.is_model(one)]):
        models.renames |= dict.fromkeys(people, "human")
        group.lookup["model"] = {level: {"model": level, "population": "human"} for level in people}
        return
    hints = " ".join(slot.hint for slot in slots)
    is_named = any(
        w.says(slot.levels[0], w.PEOPLE)
        for slot in slots
        if slot.is_constant and slot.levels and slot.origin != "field"
    )
    is_named = is_named or all(w.says(path.rpartition("/")[2], w.PEOPLE) for path in family.paths[:20])
    has_demographics = len(set(w.words(hints)) & (w.ATTRIBUTE | w.PEOPLE)) > 1
    is_machine = (
        models
        or group.reply
        or group.prompt
        or w.says(hints, w.LABELS["temperature"] | {"persona", "prompt"})
    )
    if not models and (is_named or (has_demographics and not is_machine)):
        group.population = "human"
        group.evidence.append("It names no model, and its name or its columns speak of people.")
        if not is_named and "model" not in context.known.labels and w.MODEL.search(context.notes.text):
            family.doubt(
                "kind", "These may be people, or personas that a model played.", 'population = "model"'
            )


def _write(slots: list[Slot], family: Family) -> None:
    """Replaces the drafts' names. A slot that was left out goes, unless it has a place in a pattern."""
    group, names = family.group, {slot.draft: slot.name for slot in slots if slot.name}
    for slot in slots:
        if slot.name and slot.renames:
            group.rename[slot.name] = group.rename.get(slot.name, {}) | slot.renames
        if slot.name and slot.origin == "fixed":
            group.fixed[slot.name] = slot.levels[0]
        if slot.name and slot.is_attribute:
            group.attributes.append(slot.name)
        if slot.origin == "path" and slot.name is None and len(slot.levels) == 1:
            text = patterns.literal(slot.levels[0])
            group.files = [pattern.replace(f"{{{slot.draft}}}", text) for pattern in group.files]
            group.levels.pop(slot.draft, None)
        elif (
            slot.name in ("repeat", "order")
            and not all(map(str.isdigit, slot.levels))
            and slot.origin != "field"
        ):
            group.levels[slot.draft] = slot.levels
    for whole in [name for name in group.split if name in family.hints]:
        # Text that fits none of the patterns stays under this name, so it must not be a hidden one.
        parts = {part for pattern in group.split[whole] for part in patterns.captures(pattern)}
        if not parts.isdisjoint(names):
            names[whole] = w.unused("name", [*names.values()])
        elif parts.isdisjoint(group.lookup):
            del group.split[whole]
            group.levels = {name: some for name, some in group.levels.items() if name not in parts}
    labels: dict[str, list[str]] = defaultdict(list)
    for draft, fields in group.labels.items():
        if draft in (*names, *family.splitting, *group.where, *group.lookup, *group.split) or draft[0] != "_":
            labels[names.get(draft, draft)] += fields
    group.labels = dict(labels)
    group.split = {names.get(name, name): some for name, some in group.split.items()}
    group.lookup = {
        names.get(name, name): {
            code: {names.get(part, part): text for part, text in meaning.items()}
            for code, meaning in codes.items()
        }
        for name, codes in group.lookup.items()
    }
    levels: dict[str, list[str]] = defaultdict(list)
    for draft, some in group.levels.items():
        levels[names.get(draft, draft)] += [one for one in some if one not in levels[names.get(draft, draft)]]
    group.levels = dict(levels)
    rename_captures(group, names)
