"""Reads a family's files with its draft group, and parts the questionnaires that it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from audit.core.discovery import words as w
from audit.core.discovery.contents import FEWEST_ITEMS, counts_of, share, spread
from audit.core.discovery.context import Context, Family
from audit.core.discovery.inventory import OPEN_ALL_UP_TO, novel
from audit.core.discovery.keys.in_rows import KEY_COLUMNS
from audit.core.discovery.keys.items import Items, in_a_known_order, item_numbers, settle_items, wording
from audit.core.discovery.keys.scales import Observed, answers_in, best_sheet, observe, options_from_stored
from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin, named_in
from audit.core.instruments.scale import Scale
from audit.core.instruments.scoring import Sheets, as_stored
from audit.core.instruments.sheet import numbered_lines
from audit.core.loaders.answers import Part, read_part
from audit.core.loaders.cells import FILE
from audit.core.loaders.coded import Coded, Codes, combine, firsts, ordinals
from audit.core.loaders.members import Members
from audit.core.loaders.records import Records, read_records
from audit.core.loaders.values import is_number, squash

_SAMPLED_FILES, _SHEETS_TRIED, _RUNS_WITH_REPLIES = 300, 12, 30
# With more distinct replies to parse than this, only some runs of each file are tried.
_MANY_REPLIES, _MANY_SHEETS, _RUNS_OF_A_FILE = 4000, 200, 2
# Replies are read only if nearly all are understood, and say what the stored answers do.
_LEAST_UNDERSTOOD, _LEAST_AGREEING = 0.95, 0.85


@dataclass(eq=False)
class Trial:
    """One questionnaire of a family, as far as it was read."""

    family: Family
    items: Items
    observed: Observed
    records: Records
    # The files that `records` counts.
    paths: list[str]

    @property
    def instrument(self) -> Instrument:
        scale = self.observed.scale
        return Instrument(name="trial", n_items=self.items.count, low=scale.low, high=scale.high)

    @cached_property
    def is_whole(self) -> bool:
        said = self.records.columns.get("answer", self.records.columns.get("reply"))
        return said is None or len(said.used().levels) <= (
            _MANY_SHEETS if self.family.group.all_items else _MANY_REPLIES
        )

    @cached_property
    def part(self) -> Part:
        """What the release stored, or else its replies."""
        file = self.records.runs[FILE].to_numpy()
        records = self.records if self.is_whole else only_runs(self.records, ordinals(file) < _RUNS_OF_A_FILE)
        return self.read(records, with_replies="answer" not in records.columns)

    @cached_property
    def sheets(self) -> Sheets:
        grid = as_stored(self.part.answers, np.arange(len(self.part.runs)), self.items.count)
        return np.where((grid >= self.observed.scale.low) & (grid <= self.observed.scale.high), grid, np.nan)

    @cached_property
    def with_replies(self) -> Part:
        runs = np.arange(len(self.records.runs))
        return self.read(
            only_runs(self.records, np.isin(runs, spread(range(len(runs)), _RUNS_WITH_REPLIES))), True
        )

    @cached_property
    def mirrored(self) -> pd.Series:
        """For each item whose replies can tell, whether the stored answer is their reverse."""
        if not (self.family.group.answer and self.family.group.reply):
            return pd.Series(dtype=bool)
        answers, ends = self.with_replies.answers, self.observed.scale.low + self.observed.scale.high
        telling = answers[
            (answers["status"] == "ok") & answers["stored"].notna() & (2 * answers["answer"] != ends)
        ]
        found = (telling["stored"] + telling["answer"] == ends).groupby(telling["item"]).mean() > 0.8
        return found & (found.sum() > 4 or (found.sum() > 1 and len(telling) >= 2 * len(found)))

    def read(self, records: Records, with_replies: bool) -> Part:
        columns = {
            name: one
            for name, one in records.columns.items()
            if name not in ("wording", *KEY_COLUMNS) and (with_replies or name != "reply")
        }
        copy = replace(records, columns=columns, runs=records.runs.copy(), scores=records.scores.copy())
        return read_part(copy, Members(self.family.group, self.paths, {}), self.instrument)


def try_out(context: Context, family: Family) -> list[Trial]:
    paths = family.paths
    if len(paths) > OPEN_ALL_UP_TO:
        sampled = sorted(
            {
                *novel(paths, _SAMPLED_FILES),
                *spread(paths, _SAMPLED_FILES // 2),
                *(some[0] for some in family.forms.values()),
            }
        )
        if len(trials := _tried(context, family, sampled)) == 1:
            trials[0].family.paths = paths
            return trials
    return _tried(context, family, paths)


def _tried(context: Context, family: Family, paths: list[str]) -> list[Trial]:
    extra = family.key_fields | ({"wording": family.wording} if family.wording else {})
    records = read_records(context.snapshot, Members(family.group, paths, {}), context.traits, extra)
    if records is None or not len(records.run):
        return []
    trials, parts = [], list(_questionnaires(records, family, paths, context))
    for runs, where in parts:
        own = records if runs.all() else only_runs(records, runs)
        files = paths if len(parts) == 1 else [paths[file] for file in np.unique(own.runs[FILE])]
        rows = own.runs.assign(path=np.array(paths, object)[own.runs[FILE].to_numpy()])
        part = replace(
            family,
            group=family.group.model_copy(deep=True),
            paths=list(files),
            rows=rows,
            hints=dict(family.hints),
        )
        part.group.where |= where
        if len(parts) > 1:
            part.forms = {form: sorted({*some} & {*files}) for form, some in family.forms.items()}
        if len(own.run) and (trial := _settled(part, own, paths, context)).items.count >= FEWEST_ITEMS:
            trials.append(trial)
    return trials


def only_runs(records: Records, runs: np.ndarray) -> Records:
    number = (np.cumsum(runs) - 1).astype(np.int32)
    scores = records.scores[runs[records.scores["run"].to_numpy(int)]]
    kept = replace(records, runs=records.runs[runs].reset_index(drop=True))
    kept.scores = scores.assign(run=number[scores["run"].to_numpy(int)])
    kept.keep(runs[records.run])
    kept.run, kept.columns = number[kept.run], {name: one.used() for name, one in kept.columns.items()}
    return kept


def _questionnaires(
    records: Records, family: Family, paths: list[str], context: Context
) -> Iterator[tuple[np.ndarray, dict[str, list[str]]]]:
    """The runs of each questionnaire, and the levels that select them. They part by a label or by file."""
    for label, hint in family.hints.items():
        column = Coded.of_column(records.runs[label]) if label in records.runs else Coded.filled(None, 0)
        is_named = w.says(hint, w.LABELS["instrument"] | {"test", "scale", "measure", "sheet", "task"})
        if (
            1
            < len(column.levels)
            <= (
                60
                if label in family.splitting
                and "item" in records.columns
                and item_numbers(records.columns["item"]) is not None
                else 8
            )
            and (column.codes >= 0).all()
            and (is_named or all(map(named_in, column.levels)))
        ):
            kinds = _kinds(records, column.codes, column.levels, context, is_labelled=True)
            if len(set(kinds)) > 1:
                for kind in dict.fromkeys(kinds):
                    codes = [code for code, own in enumerate(kinds) if own == kind]
                    yield np.isin(column.codes, codes), {label: [column.levels[code] for code in codes]}
                return
    file = records.runs[FILE].to_numpy()
    kinds = _kinds(
        records,
        file,
        paths,
        context,
        is_labelled=not family.group.item and "item" in records.columns and len(family.forms) > 1,
    )
    kinds = list(zip(kinds, _respondents(paths, family), strict=True))
    for kind in dict.fromkeys(kinds):
        yield np.array([own == kind for own in kinds])[file], {}


def _respondents(paths: list[str], family: Family) -> list[str]:
    """People's files often have the layout of the models' files, and differ only in their names."""
    if any(w.label_named(hint) == "model" for hint in family.hints.values()):
        return [""] * len(paths)
    named = [any(map(w.is_model, path.split("/"))) for path in paths]
    most_are_named = sum(named) >= 0.7 * len(paths)
    return [
        ""
        if is_named
        else "people"
        if w.says(path.rpartition("/")[2], w.PEOPLE)
        else "unnamed"
        if most_are_named
        and not w.says(path, w.BASELINE | w.LABELS["respondent"])
        and not w.PRESET.search(path)
        else ""
        for path, is_named in zip(paths, named, strict=True)
    ]


def _kinds(
    records: Records, of_runs: Codes, names: list[str], context: Context, is_labelled: bool
) -> list[object]:
    """For each file or level, something that is equal for those of one questionnaire."""
    unit, column = of_runs[records.run], records.columns.get("item")
    titles = [_title(name, context) for name in names]
    if column is None and len(records.run) == len(records.runs):
        sizes = dict.fromkeys(range(len(names)), 0)
    elif (numbers := ordinals(records.run) if column is None else item_numbers(column)) is None and column:
        return _by_shared_items(unit, column, len(names))
    else:
        pairs = pd.DataFrame({"unit": unit, "item": numbers}).query("item >= 0").drop_duplicates()
        ranges = pairs.groupby("unit")["item"].agg(["min", "max", "size"])
        if ranges.empty or (ranges["size"] < 0.6 * (ranges["max"] - ranges["min"])).mean() > 0.5:
            return [0] * len(names)
        sizes = (ranges["max"] + (ranges["min"] == 0)).to_dict()
    texts = records.columns.get("wording", column if column and " " in column.levels[0] else None)
    openings: dict[int, str] = defaultdict(str)
    if texts is not None:
        rows = firsts(combine([unit], len(unit)))
        openings |= {
            int(one): wording(text or "")
            for one, text in zip(unit[rows], texts.take(rows).texts(), strict=True)
        }
    counts = Counter((size, titles[one]) for one, size in sizes.items())
    known = {key.n_items for key in builtin().values()} | {one.instrument.n_items for one in context.shipped}
    whole: dict[tuple[int, str], set[str]] = defaultdict(set)
    kinds: dict[int, tuple[int, str]] = {}
    for one in sorted(sizes, key=lambda one: -sizes[one]):
        kind = sizes[one], titles[one]
        # A run that was cut short opens as the longer runs do.
        longer = [
            other
            for other, opened in whole.items()
            if other[0] >= kind[0] and openings[one] in opened and (kind[1] in ("", other[1]) or not other[1])
        ]
        is_common = counts[kind] > 1 and (kind[0] in known or counts[kind] > 0.2 * len(sizes))
        same = [
            other
            for other in whole
            if other[0] == kind[0] and (not kind[1] or not other[1] or kind[1] == other[1])
        ]
        kinds[one] = same[0] if same else min(longer) if longer and not (is_common or is_labelled) else kind
        whole[kinds[one]].add(openings[one])
    usual = Counter(kinds.values()).most_common(1)
    return [kinds.get(one, usual[0][0] if usual else 0) for one in range(len(names))]


def _title(name: str, context: Context) -> str:
    """The questionnaire that a path or a level names."""
    shipped = [one.instrument.name for one in context.shipped if len(one.instrument.name) > 2]
    own = [key for key in shipped if squash(key) in squash(name) and not w.says_only(key, w.FIELD)]
    keys = named_in(name) if len(shipped) < 2 or not own else []
    return keys[0].name.partition("-")[0] if keys else max(own, key=len, default="")


def _by_shared_items(unit: Codes, items: Coded, size: int) -> list[object]:
    plain = items.map(wording)
    rows = firsts(combine([unit, plain.codes], len(unit)))
    sets: dict[int, set[int]] = defaultdict(set)
    for one, item in zip(unit[rows].tolist(), plain.codes[rows].tolist(), strict=True):
        sets[one].add(item)
    lists: list[set[int]] = []
    kinds: list[object] = [0] * size
    for one in sorted(sets, key=lambda one: -len(sets[one])):
        shared = (
            place for place, known in reversed(list(enumerate(lists))) if _is_same_list(sets[one], known)
        )
        kinds[one] = place = next(shared, len(lists))
        lists += [sets[one]] if place == len(lists) else []
    return kinds


def _is_same_list(items: set[int], known: set[int]) -> bool:
    """Items are numbered as they first come, so a run that was cut short has the lowest numbers."""
    is_cut_short = sorted(items) == sorted(known)[: len(items)]
    # A list of the same length with one statement reworded is a list of its own.
    return is_cut_short or (
        len(items & known) >= 0.6 * len(known) and (items <= known or len(items) != len(known))
    )


def _settled(family: Family, records: Records, paths: list[str], context: Context) -> Trial:
    group = family.group
    said = records.columns["answer" if "answer" in records.columns else "reply"]
    if group.all_items:
        sheets = [best_sheet(text) for text in spread(said.levels, _SHEETS_TRIED)]
        lasts = Counter(max(sheet) for sheet in sheets if sheet)
        is_paged = sum(min(sheet, default=1) > 3 for sheet in sheets) > len(sheets) / 5
        count = max(
            (last for last, size in lasts.items() if is_paged or size >= 0.3 * max(lasts.values())), default=0
        )
        items, counts = Items(count), answers_in(sheets)
        _follow_prompts(family, records, items, context)
        group.in_parts = is_paged
        if group.in_parts or group.item:
            records = read_records(context.snapshot, Members(group, paths, {}), context.traits) or records
            family.rows = records.runs.assign(path=np.array(paths, object)[records.runs[FILE].to_numpy()])
    else:
        items, counts = settle_items(records, group, context), counts_of(said)
        family.runs_span_files = bool(np.median(np.bincount(records.run)) < items.count / 2)
    legends = records.columns["legend"].levels[:20] if "legend" in records.columns else []
    trial = Trial(family, items, observe(counts, legends, context.notes), records, paths)
    group.options = list(trial.observed.scale.labels)
    if group.answer and group.reply and items.count >= FEWEST_ITEMS:
        _test_replies(trial)
    return trial


def _follow_prompts(family: Family, records: Records, items: Items, context: Context) -> None:
    """A reply numbers its answers as its prompt numbers the statements, which may be shuffled."""
    prompts = records.columns["wording"].levels if "wording" in records.columns else []
    pairs = {
        (number, wording(text))
        for prompt in spread(prompts, 30)
        for number, text in numbered_lines(prompt).items()
    }
    texts = sorted({text for _, text in pairs})
    if len(texts) >= 0.9 * items.count and len(pairs) > 1.5 * len(texts):
        if known := in_a_known_order(texts, context):
            family.group.item, family.group.item_names, items.texts = family.wording, known.texts, known.texts
        else:
            items.in_order = False
            family.doubt("items", "The prompts list the items in different orders.", "item and item_names")


def _test_replies(trial: Trial) -> None:
    """Where there are both, the reply decides. So replies that we cannot follow must not be read."""
    group, scale, columns = trial.family.group, trial.observed.scale, trial.records.columns
    rows = np.arange(min(5000, len(trial.records.run)))
    group.options = (
        options_from_stored(
            columns["reply"].take(rows).used(), columns["answer"].take(rows), Scale(scale.low, scale.high)
        )
        or group.options
    )
    answers = trial.with_replies.answers
    answers = answers[answers["stored"].between(scale.low, scale.high)]
    read = answers[answers["status"] == "ok"]
    agree = (read["answer"] == read["stored"]) | (read["answer"] + read["stored"] == scale.low + scale.high)
    understood = (answers["status"] != "invalid").mean()
    if read.empty or understood < _LEAST_UNDERSTOOD or agree.mean() < _LEAST_AGREEING:
        if len(read) > 0.9 * len(answers) > 0 and agree.mean() < 0.5:
            message = f"`{group.answer[0]}` seldom agrees with the replies, so it was left out."
            trial.family.doubt("answers", message, f'answer = "{group.answer[0]}"')
            group.answer = []
            del columns["answer"], trial.with_replies
            return
        group.evidence.append(
            f"The replies in `{group.reply[0]}` were not read: they do not plainly give the stored answers."
        )
        group.reply, group.options = [], list(scale.labels)
        del columns["reply"], trial.with_replies
        # What is left may be a reply too, which only its prompt's legend can read rightly.
        if share(counts_of(columns["answer"]), is_number) < 0.5:
            group.reply, group.answer, columns["reply"] = group.answer, [], columns.pop("answer")
