"""Finds the groups that hold scores or statistics, in files of their own or beside the answers."""

from collections import defaultdict
from collections.abc import Iterator

from audit.core.discovery import words as w
from audit.core.discovery.assemble.search import Search
from audit.core.discovery.context import Context, Family
from audit.core.discovery.families import (
    merged,
)
from audit.core.discovery.flatten import sample_of
from audit.core.discovery.labels.labelling import label, learn
from audit.core.discovery.labels.slots import Slot
from audit.core.discovery.propose.summaries import RECOMPUTED, as_run_scores, summary_draft, try_rows

_LABELS_OF_ANY_RELEASE = {"trait", "statistic", "model", "role", "repeat", "respondent"}
# A file with fewer rows than this may hold the scores of one run.
_ROWS_OF_ONE_RUN = 12


def add_summaries(search: Search, answers: list[Family]) -> None:
    context, n_read = search.context, len(search.read)
    has_answers = search.has_results or any(group.kind == "answers" for group in search.groups)
    families = merged(list(_drafts(search, answers, has_answers)))
    for family in sorted(families, key=lambda one: (not one.group.holds_runs, -len(one.paths))):
        group = family.group
        if not try_rows(family, context, list(group.values) or group.scores):
            continue
        if (
            len(family.paths) > n_read / 2 > 1
            and len(family.rows) < _ROWS_OF_ONE_RUN * len(family.paths)
            and family.paths[0] not in search.read
        ):
            group.kind = group.name = "scores"
        slots = label(family, context, search.codebooks)
        learn(slots, group, context)
        if has_answers and group.kind == "summaries" and set(group.values.values()) & set(RECOMPUTED):
            _hold_back_if_unmatched(family, slots, context)
        search.add(group, family.paths)


def _drafts(search: Search, answers: list[Family], has_answers: bool) -> Iterator[Family]:
    context = search.context
    for shape, sample in search.samples.items():
        is_of_answers, paths = bool(search.verdicts[shape].winners), search.left(shape)
        if context.shipped and not is_of_answers and paths:
            # The release's own keys name more traits.
            sample = (
                sample_of(search.snapshot, shape, search.inventory.paths[shape], context.traits) or sample
            )
        beside = next((one for one in answers if shape.form in one.forms and is_of_answers), None)
        already_read = [path for path in search.inventory.paths[shape] if path in search.read]
        if beside:
            paths = already_read
        elif shape.format == "xlsx" and not is_of_answers:
            # Another sheet of the workbook may hold the answers.
            paths = [*already_read, *paths]
        by_statistic = defaultdict(list)
        for path in paths:
            by_statistic[w.statistic_named(path.rpartition("/")[2])].append(path)
        for some in by_statistic.values():
            if family := summary_draft(sample, some, context, beside):
                if not has_answers:
                    as_run_scores(family, sample)
                yield family


def _hold_back_if_unmatched(family: Family, slots: list[Slot], context: Context) -> None:
    """Numbers under a label that no run has would be compared with the wrong runs."""
    known, group = {*context.known.labels, *_LABELS_OF_ANY_RELEASE}, family.group
    unknown = next((slot.name for slot in slots if slot.name not in known and not slot.is_constant), None)
    if unknown is None:
        return
    message = f"No run has the label {unknown}, so these numbers cannot be matched with runs."
    if any(slot.name == "model" for slot in slots):
        family.doubt("factors", message, f"write the name of a label of the runs for {unknown}")
    else:
        group.evidence.append(message)
        group.values = {
            field: "other" if kind in RECOMPUTED else kind for field, kind in group.values.items()
        }
