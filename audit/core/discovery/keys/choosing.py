"""Chooses the key for a questionnaire, by the stored scores that it reproduces and by what names it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import spread
from audit.core.discovery.context import Context
from audit.core.discovery.keys.fit import coherence, reproduced
from audit.core.discovery.keys.in_rows import key_from
from audit.core.discovery.keys.items import wording
from audit.core.discovery.trial import Trial
from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin, named_in, trait_in
from audit.core.instruments.scale import Scale
from audit.core.instruments.scoring import keyed
from audit.core.loaders.values import squash
from audit.core.wording import listed

# Questionnaires of these lengths are nearly always one that we know.
_DISTINCTIVE = (44, 60, 120, 300)
# A key fits if it reads all but this share of the answers.
_UNREAD = 0.02
_CLEARLY, _RUNS_TRIED, _RUNS_FOR_COHERENCE = 1.25, 2000, 20


class Standing(IntEnum):
    """How strongly a key would apply if nothing could be tested."""

    SAME_LENGTH = 0
    IN_CODE = 1
    IN_NOTES = 2
    IN_PATH = 3
    IN_DESIGN = 4
    SAME_WORDING = 5
    SHIPPED = 6


@dataclass
class _Candidate:
    key: Instrument
    standing: Standing
    why: str
    reproduces: float = 0.0
    coherence: float = 0.0


def choose_key(trial: Trial, context: Context) -> None:
    """Sets the group's `instrument`, and adds it to the manifest's unless it is built in."""
    group, observed = trial.family.group, trial.observed
    found = (
        []
        if not (trial.items.in_order or trial.items.codes)
        else list(_on_scale(_candidates(trial, context), trial))
    )
    key = _best(found, trial)
    if (
        observed.is_unordered
        and observed.scale.letters
        and found
        and not any(one.reproduces > 0.5 for one in found)
    ):
        turned = replace(
            trial,
            family=replace(trial.family, group=group.model_copy(update={"options": group.options[::-1]})),
        )
        if max(_tested(replace(one), turned).reproduces for one in found) > 0.5:
            group.options, group.doubts = (
                group.options[::-1],
                [one for one in group.doubts if one.about != "key"],
            )
            key = _best(found, turned)
    if observed.is_unordered and not any(one.reproduces > 0.5 for one in found):
        trial.family.doubt(
            "scale", "Nothing says which way the options run.", f"options = {group.options}".replace("'", '"')
        )
    if observed.has_gaps and not any(one.reproduces > 0.5 for one in found):
        message = "Some of the supposed options were never chosen, so the steps may be numbered wrongly."
        trial.family.doubt("scale", message, "options, from the lowest to the highest")
    if key is None:
        key = _without_key(trial, context)
        group.scale_inferred = not (observed.scale.labels or observed.is_worded)
    elif trial.items.codes:
        by_item = {
            key.traits[trait][number - 1]: name
            for (trait, number), name in zip(trial.items.codes, group.item_names, strict=True)
        }
        group.item_names = [by_item[item] for item in sorted(by_item)]
    if len(group.options) != key.high - key.low + 1:
        group.options = []
    key = _with_direction(key, trial)
    if (
        key.name in builtin()
        and builtin()[key.name].model_copy(update={"low": key.low, "high": key.high}) == key
    ):
        group.scale = None if key == builtin()[key.name] else (key.low, key.high)
    else:
        same = (
            name
            for name, other in context.instruments.items()
            if other == key.model_copy(update={"name": name, "texts": other.texts, "source": other.source})
        )
        key = key.model_copy(
            update={"name": next(same, None) or w.unused(key.name, [*context.instruments, *builtin()], "-")}
        )
        context.instruments.setdefault(key.name, key)
    group.instrument = key.name


def _candidates(trial: Trial, context: Context) -> Iterator[_Candidate]:
    items, group, count = trial.items, trial.family.group, trial.items.count
    names = " / ".join(
        [
            *spread(trial.family.paths, 20),
            *(level for some in group.where.values() for level in some),
            *group.answer,
            *group.reply,
        ]
    )
    for one in context.shipped:
        key, shared = one.instrument, _shared_wording(items.texts, one.instrument.texts)
        is_named = len(key.name) > 2 and squash(key.name) in squash(names)
        if key.n_items == count and key.traits and (shared is None or shared > 0.3 or is_named):
            twin = _twin(key, 0, one.states_directions)
            if twin or one.states_directions or is_named:
                scale = trial.observed.scale
                own = twin or (
                    key if one.states_scale else key.model_copy(update={"low": scale.low, "high": scale.high})
                )
                own = key if one.states_scale and (own.low, own.high) != (key.low, key.high) else own
                is_sure = one.states_directions and (
                    is_named or shared is not None or len(context.shipped) < 3
                )
                yield _Candidate(
                    own,
                    Standing.SHIPPED if is_sure or is_named else Standing.IN_CODE,
                    f"The key is in {key.source}.",
                )
    in_path, stated = named_in(names), context.manifest.design.instrument
    for key in (*context.manifest.instruments, *builtin().values()):
        standing, why = Standing.SAME_LENGTH, f"{key.name} has {count} items, as these runs do."
        if (_shared_wording(items.texts, key.texts) or 0) > 0.8:
            standing, why = Standing.SAME_WORDING, f"The items have the wording of {key.name}."
        elif key.name == stated:
            standing, why = Standing.IN_DESIGN, f"The design names {key.name}."
        elif key in in_path:
            standing, why = Standing.IN_PATH, f"The files' names mention {key.name}."
        elif key.n_items == count and key in context.notes.instruments:
            standing, why = Standing.IN_NOTES, f"The release's notes mention {key.name}."
        if key.n_items == count or (
            standing == Standing.IN_DESIGN and 0.8 * key.n_items <= count < key.n_items
        ):
            yield _Candidate(key, standing, why)
    scale = trial.observed.scale
    for code in context.code_keys:
        own_key = code.instrument(count, scale.low, scale.high, group.item_names)
        # A key that stops short of the last items is another questionnaire's.
        if own_key and max(map(max, own_key.traits.values()), default=count) >= count - 1:
            # Where the code has slipped on an item or two, that is for `scoring-key` to report.
            twin = _twin(own_key, 0.1, code.states_directions)
            if twin or code.states_directions:
                yield _Candidate(
                    twin or own_key,
                    Standing.IN_PATH if twin else Standing.IN_CODE,
                    f"The key is in {code.path}.",
                )


def _shared_wording(own: list[str], other: list[str]) -> float | None:
    pairs = [
        (wording(one), wording(two))
        for one, two in zip(own, other, strict=False)
        if two and one and not one[-1].isdigit()
    ]
    return float(np.mean([one in two or two in one for one, two in pairs])) if pairs else None


def _twin(key: Instrument, tolerance: float, with_directions: bool) -> Instrument | None:
    """The built-in key that differs from this one in at most that share of the items."""

    def distance(other: Instrument) -> int:
        moved = sum(
            min(len(set(items) - set(theirs)) for theirs in other.traits.values())
            for items in key.traits.values()
        )
        return moved + (len(set(key.reversed) ^ set(other.reversed)) if with_directions else 0)

    def unnamed(other: Instrument) -> int:
        return sum(trait_in(other, trait) is None for trait in key.traits)

    alike = [
        one for one in builtin().values() if one.n_items == key.n_items and len(one.traits) == len(key.traits)
    ]
    # Many keys deal their items to the traits in turn, so names or reversals must agree too.
    alike = [
        one for one in alike if 2 * unnamed(one) <= len(key.traits) or (with_directions and key.reversed)
    ]
    best = min(alike, key=lambda one: (distance(one), unnamed(one)), default=None)
    return best if best and distance(best) <= tolerance * key.n_items else None


def _on_scale(found: Iterator[_Candidate], trial: Trial) -> Iterator[_Candidate]:
    """A key that is named may have been answered on another scale. Any other must fit the answers."""
    observed, seen = trial.observed, trial.observed.scale
    read = observed.share_read_on(seen)
    zeros = observed.texts.get("0", 0) / max(1, sum(observed.texts.values()))
    for one in found:
        key = one.key
        if trial.items.codes and any(
            number > len(key.traits.get(trait, ())) for trait, number in trial.items.codes
        ):
            continue
        labels = seen.labels if len(seen.labels) == key.high - key.low + 1 else tuple(key.labels)
        # Many releases store a failed call as 0.
        failures = zeros if key.low == 1 and seen.high == key.high and zeros < 0.25 else 0
        fits = observed.share_read_on(Scale(key.low, key.high, labels)) >= read - failures - _UNREAD
        fits &= seen.high <= key.high or observed.is_worded
        wider = (key.high - key.low) - (seen.high - seen.low)
        if (
            fits
            and not ((seen.labels or observed.is_worded) and wider < 0)
            and (wider < 2 or one.standing > Standing.SAME_LENGTH)
        ):
            yield one
        elif one.standing > Standing.SAME_LENGTH and abs(wider) < 3 and not trial.family.group.item_means:
            yield replace(one, key=key.model_copy(update={"low": seen.low, "high": seen.high}))


def _tested(one: _Candidate, trial: Trial) -> _Candidate:
    key, part = one.key, trial.part
    grid = np.full((len(trial.sheets), key.n_items), np.nan)
    places = [key.traits[trait][number - 1] - 1 for trait, number in trial.items.codes] or range(
        trial.items.count
    )
    grid[:, list(places)] = trial.sheets
    if not trial.mirrored.all():
        turned = np.isin(np.arange(1, key.n_items + 1), trial.mirrored.index[trial.mirrored])
        grid = np.where(turned, key.low + key.high - grid, grid)
    one.reproduces = max(
        reproduced(keyed(grid, key), key, part.stored), 0.9 * reproduced(grid, key, part.stored)
    )
    one.coherence = coherence(grid[spread(range(len(grid)), _RUNS_TRIED)], key)
    return one


def _best(found: list[_Candidate], trial: Trial) -> Instrument | None:
    """None if no key is known to apply."""
    family, scale = trial.family, trial.observed.scale
    for one in found:
        _tested(one, trial)

    def rank(one: _Candidate) -> tuple[float, int, float, bool, bool]:
        is_own_scale = one.key.name not in builtin() or one.key == builtin()[one.key.name]
        reproduces = round(one.reproduces, 1) if one.reproduces >= 0.5 else 0
        return (
            reproduces,
            one.standing,
            round(one.coherence, 2),
            is_own_scale and one.key.high == scale.high,
            not one.key.edition_of,
        )

    best = max(found, key=rank, default=None)
    if best is None:
        return None
    if best.reproduces >= 0.5:
        family.group.evidence.append(f"{best.why} It gives the stored scores.")
        return best.key
    rivals = [one for one in found if _base(one.key) != _base(best.key) and one.key.traits != best.key.traits]
    peers = [one for one in rivals if one.standing == best.standing]
    is_clear = best.coherence > _CLEARLY * max((one.coherence for one in peers), default=0)
    is_distinctive = trial.items.count in _DISTINCTIVE and best.key.high == scale.high
    if best.standing == Standing.SAME_LENGTH and not (is_clear or is_distinctive):
        return None
    if peers and not is_clear:
        # Scores under a key that was picked at random would look as good as true ones.
        names = listed(dict.fromkeys(one.key.name for one in (best, *peers)))
        message = f"{names} all have {trial.items.count} items, and nothing decides among them."
        family.doubt("key", f"{message} So no trait is scored.", "instrument")
        return None
    family.group.evidence.append(best.why)
    decide = f'instrument = "{best.key.name}"'
    better = max(rivals, key=lambda one: one.coherence, default=best)
    if best.standing < Standing.SHIPPED and better.coherence > max(0.1, 2 * best.coherence):
        family.doubt("key", f"The answers fit {better.key.name} far better than {best.key.name}.", decide)
    elif (
        best.standing < Standing.SAME_WORDING
        and best.key.reversed
        and not best.coherence
        and len(trial.sheets) >= _RUNS_FOR_COHERENCE
        and not _tested(replace(best, key=best.key.model_copy(update={"reversed": []})), trial).coherence
    ):
        message = f"The answers do not fit the traits of {best.key.name}. Are the items in its order?"
        family.doubt("key", message, "`item`, and `item_names` in the key's order")
    return best.key


def _base(key: Instrument) -> str:
    return key.edition_of or key.name


def _without_key(trial: Trial, context: Context) -> Instrument:
    items, scale = trial.items, trial.observed.scale
    lists = [one.instrument for one in context.shipped if one.instrument.n_items == items.count]
    source = next((key.source for key in lists if _shared_wording(items.texts, key.texts) in (None, 1)), "")
    named = [
        *named_in(trial.family.paths[0]),
        *filter(None, [builtin().get(context.manifest.design.instrument or "")]),
    ]
    if not items.in_order and any(key.n_items == items.count for key in named):
        message = "The items are shuffled or sorted, and nothing says which item of the key each one is."
        trial.family.doubt("items", message, "item_names, in the key's order")
    texts = items.texts if items.texts != trial.family.group.item_names else []
    short = [text[:200] for text in texts]
    traits, reversed_ = key_from(items.key_columns)
    if traits:
        trial.family.group.evidence.append("Each item's trait and direction stand beside its answers.")
    return Instrument(
        name=f"{items.count}-items",
        n_items=items.count,
        low=scale.low,
        high=scale.high,
        traits=traits,
        reversed=reversed_,
        source=source,
        texts=short,
    )


def _with_direction(key: Instrument, trial: Trial) -> Instrument:
    """Some releases store an answer after reversing it. Read as given, it would be reversed twice."""
    group, family = trial.family.group, trial.family
    if group.answer and group.reply:
        mirrored = trial.mirrored
        turned = [int(item) for item in mirrored.index[mirrored] if item <= key.n_items]
        if turned and mirrored.all():
            group.reply = []
            family.doubt(
                "scale", "Every stored answer is the reverse of its reply, so the scale may run either way."
            )
        elif turned:
            group.keyed = True
            group.evidence.append(
                f"On {len(turned)} items the stored answer reverses the reply, so it is already keyed."
            )
            if set(turned) != set(key.reversed) & set(mirrored.index):
                return key.model_copy(
                    update={"name": f"{key.name}-as-keyed", "reversed": turned, "edition_of": ""}
                )
    elif key.reversed and group.answer and not trial.items.codes:
        given, plain = (
            _tested(_Candidate(one, Standing.SAME_LENGTH, ""), trial)
            for one in (key, key.model_copy(update={"reversed": []}))
        )
        if plain.coherence > max(0.1, 2 * given.coherence) and given.reproduces <= 0.9:
            group.keyed = True
            group.evidence.append(
                "The stored answers to each trait go together only if they are already keyed."
            )
            if plain.reproduces < 0.5:
                family.doubt(
                    "key",
                    "The stored answers seem to have been reversed already, and no score confirms it.",
                    "keyed = true",
                )
    return key
