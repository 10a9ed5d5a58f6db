"""Runs the stages of discovery, and writes the groups that a manifest lacks."""

from audit.core.discovery import leftovers
from audit.core.discovery import words as w
from audit.core.discovery.assemble.answers import add_answers
from audit.core.discovery.assemble.search import Search
from audit.core.discovery.assemble.summaries import add_summaries
from audit.core.discovery.contents import share
from audit.core.discovery.context import Context, Family
from audit.core.discovery.families import (
    merged,
)
from audit.core.discovery.flatten import sample_of
from audit.core.discovery.inventory import Inventory
from audit.core.discovery.judge.values import is_measured
from audit.core.discovery.judge.verdict import Verdict, judge
from audit.core.discovery.keys.shipped import keys_in
from audit.core.discovery.labels.beside import codebooks_in
from audit.core.discovery.labels.labelling import label, learn_declared
from audit.core.discovery.labels.vocabulary import Vocabulary
from audit.core.discovery.notes import Notes
from audit.core.discovery.propose.answers import readings
from audit.core.discovery.propose.benchmarks import benchmark_groups
from audit.core.discovery.propose.drafts import draft
from audit.core.discovery.propose.queries import joined_queries, likeliest_option_query, queried_sample
from audit.core.discovery.propose.summaries import try_rows
from audit.core.loaders.batches import without_collection
from audit.core.loaders.files import assign
from audit.core.loaders.values import trait_of
from audit.core.manifest.patterns import literal
from audit.core.manifest.schema import Manifest
from audit.core.readers.files import format_of
from audit.core.sources.snapshot import Snapshot

_MOST_SHAPES, _MOST_KEY_FILES = 400, 24


def discover(snapshot: Snapshot, manifest: Manifest) -> Manifest:
    """Files that a group already selects are left to it."""
    members = assign(snapshot, manifest)
    taken = {path for one in members for path in one.paths}
    free = [path for path, entry in snapshot.entries.items() if path not in taken and not entry.skipped]
    instruments = {instrument.name: instrument for instrument in manifest.instruments}
    context = Context(snapshot, manifest, Notes(snapshot), Vocabulary(manifest.vocabulary), instruments)
    groups = list(manifest.groups)
    with without_collection():
        if any(format_of(path) for path in free):
            for one in members:
                learn_declared(one, context)
        has_results = any(one.paths and one.group.skip is None for one in members)
        search = Search(context, free, has_results, Inventory.of(snapshot, free))
        _take_samples(search)
        _add_benchmarks(search)
        families = _judged(search)
        _find_items_and_codebooks(search)
        add_answers(search, families)
        add_summaries(search, families)
        _place_leftovers(search)
        for group in search.groups:
            group.name = w.unused(group.name, [other.name for other in groups], "-")
            groups.append(group)
    return manifest.model_copy(update={"groups": groups, "instruments": list(context.instruments.values())})


def _take_samples(search: Search) -> None:
    paths = search.inventory.paths
    for shape in sorted(paths, key=lambda shape: -len(paths[shape]))[:_MOST_SHAPES]:
        if sample := sample_of(search.snapshot, shape, paths[shape], search.context.traits):
            search.samples[shape] = sample


def _add_benchmarks(search: Search) -> None:
    families = []
    for shape, sample in list(search.samples.items()):
        for group in benchmark_groups(sample.paths, sample.contents):
            families.append(Family(group, list(search.inventory.paths[shape])))
            search.samples.pop(shape, None)
    for family in merged(families):
        group = family.group
        if group.kind == "questions":
            places = {(path[: path.rfind("/") + 1], path.rpartition(".")[2]) for path in family.paths}
            group.files = sorted(f"{literal(folder)}{{task}}.{literal(ending)}" for folder, ending in places)
        elif try_rows(family, search.context, group.chosen or group.correct):
            label(family, search.context, [])
        search.add(group, family.paths)


def _judged(search: Search) -> list[Family]:
    for shape, sample in search.samples.items():
        if (
            shape.delimiter == " "
            and shape.header is False
            and any(share(one.counts, trait_of) > 0.9 for one in sample.fields)
        ):
            search.verdicts[shape] = Verdict([], [])
            continue
        query = likeliest_option_query(sample)
        plain = queried_sample(search.snapshot, sample, query, sample.paths) if query else None
        search.verdicts[shape] = judge(list(readings(plain or sample)))
    for shape in search.samples:
        for requests, query in joined_queries(
            search.samples[shape], [search.samples[one] for one in search.without_answers()]
        ):
            joined = queried_sample(
                search.snapshot, search.samples[shape], query, [*search.samples[shape].paths, *requests.paths]
            )
            if joined and (verdict := judge(list(readings(joined)))).winners:
                search.verdicts[shape] = verdict
                search.inventory.paths[shape] += search.inventory.paths[requests.shape]
                break
    winners = [(shape, one) for shape, verdict in search.verdicts.items() for one in verdict.winners]
    # Beside whole answers, fractions are the means that were taken of them.
    if any(not is_measured(one.answer) for _, one in winners) or search.has_results:
        for shape, one in [
            pair
            for pair in winners
            if is_measured(pair[1].answer) and not pair[1].answer.says(frozenset({"answer", "response"}))
        ]:
            winners.remove((shape, one))
            search.verdicts[shape].winners.remove(one)
    return merged(draft(one, search.verdicts[shape], search.inventory.paths[shape]) for shape, one in winners)


def _find_items_and_codebooks(search: Search) -> None:
    answered = {shape.form for shape, verdict in search.verdicts.items() if verdict.winners}
    for shape in search.without_answers():
        if len(search.inventory.paths[shape]) <= _MOST_KEY_FILES and shape.form not in answered:
            keys = [] if search.verdicts[shape].was_close else keys_in(search.samples[shape])
            search.context.shipped += keys
            for name in (
                key.instrument.name for key in keys if not w.says_only(key.instrument.name, w.FIELD)
            ):
                search.context.known.learn("instrument", name, name)
            search.placings |= {key.instrument.source: leftovers.ITEMS for key in keys}
            search.codebooks += [] if keys else codebooks_in(search.samples[shape])


def _place_leftovers(search: Search) -> None:
    for shape in search.inventory.paths:
        sample, verdict = search.samples.get(shape), search.verdicts.get(shape)
        if sample is None or verdict is None:
            placing = leftovers.NOT_UNDERSTOOD if shape.rated - {"blank"} else leftovers.HARMLESS
        else:
            placing = leftovers.placing_of(sample, bool(verdict.winners) or verdict.was_close)
        for path in search.inventory.paths[shape]:
            # Of a workbook's sheets, one that may hold results decides.
            if path not in search.placings or (
                placing.part is None
                and search.placings[path].part in ("other", "summaries")
                and shape.format == "xlsx"
            ):
                search.placings[path] = placing
    harmless = [path for path, placing in search.placings.items() if placing == leftovers.HARMLESS]
    search.placings |= leftovers.of_other_models(harmless, search.context.known, search.snapshot)
    left = [path for path in search.free if path not in search.read and path not in search.placings]
    has_results = (
        search.has_results
        or not search.context.manifest.source.ships_results
        or any(group.kind != "summaries" for group in search.groups)
    )
    search.placings |= leftovers.unopened(left, search.inventory.unreadable, harmless, has_results)
    unread = {path: placing for path, placing in search.placings.items() if path not in search.read}
    search.groups += leftovers.groups_for(unread, search.snapshot)
