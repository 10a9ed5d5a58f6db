"""Layouts with no field of answers, or with the answers apart from their labels. A query makes them plain."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import Kind, phrases_in, share
from audit.core.discovery.flatten import Field, Sample, flattened, literal_words
from audit.core.loaders.cells import FILE, ROW, SHEET
from audit.core.loaders.coded import combine
from audit.core.loaders.fields import TURNS, GridSource, key_of, step_for
from audit.core.loaders.members import Members
from audit.core.loaders.queries import apply_query
from audit.core.loaders.values import number
from audit.core.manifest import patterns
from audit.core.manifest.groups import Group
from audit.core.sources.snapshot import Snapshot
from audit.core.sql.quoting import column_names, sql_name, sql_pointer, sql_text

_MOST_OPTIONS, _MOST_COLUMNS = 11, 24
_NO_TICKS = {"", "0", "0.0", "false", "no"}
_TICKS = {"1", "1.0", "true", "x", "yes", "✓", "✔"}


def queried_sample(snapshot: Snapshot, sample: Sample, query: str, paths: list[str]) -> Sample | None:
    shape = sample.shape
    group = Group(name="sample", origin="guessed", format=shape.format, query=query, answer=["answer"])
    group.delimiter, group.header = shape.delimiter, shape.header
    members = Members(group, paths, {})
    apply_query(snapshot, members)
    if members.queried is None:
        return None
    return flattened(
        Sample(shape, paths, [], GridSource(members.queried, group.model_copy(update={"answer": []})))
    )


def likeliest_option_query(sample: Sample) -> str | None:
    """Each option has its probability or its tick, so the answer is the option with the most."""
    if any(
        one.is_single and one.says(w.STORED) and one.share(Kind.RATING, Kind.WORDED) > 0.8
        for one in sample.fields
    ):
        return None
    select = _Select(sample)
    if options := next((one for one in sample.fields if _is_a_choice(one)), None):
        levels = options.cells.place.captures[options.cells.place.last[-1]].levels
        step, parent, axes = options.pattern.rpartition("/")[2], options.parent, options.axes
        steps = [re.sub(r"\{\w+\}", lambda _, level=level: step_for(level), step) for level in levels]  # type: ignore[misc]
    elif headings := _ticked_columns(sample):
        is_worded = all(phrases_in(one) or one.isdigit() for one in headings)
        levels = headings if is_worded else [str(place) for place in range(1, len(headings) + 1)]
        steps, parent, axes = [step_for(one) for one in headings], "", frozenset([FILE, SHEET, ROW])
    else:
        return None
    fields = ["/".join(filter(None, [parent, step])) for step in steps]
    cells = [select.value(field) for field in fields]
    ticks = ", ".join(map(sql_text, sorted(_TICKS)))
    weights = ", ".join(
        f"coalesce(TRY_CAST({cell} AS DOUBLE), (lower({cell}) IN ({ticks}))::INT)" for cell in cells
    )
    beside = [
        one
        for one in sample.fields
        if one.is_single and one.axes <= axes and one.pattern not in (*fields, SHEET)
    ]
    columns = select.columns(beside, parent)
    answers = ", ".join(map(sql_text, levels))
    return (
        f"SELECT * EXCLUDE (p), CASE WHEN len(list_filter(p, lambda x: x = list_max(p))) = 1\n"
        f"  THEN [{answers}][list_position(p, list_max(p))] END AS answer\n"
        f"FROM (SELECT path, line, {''.join(f'{one}, ' for one in columns)}[{weights}] AS p\n"
        f"  FROM {select.source})"
    )


def _ticked_columns(sample: Sample) -> list[str]:
    """Neighbouring columns of which nearly every row ticks just one."""
    if not isinstance(sample.source, GridSource) or len(sample.source.grid.header) > 2 * _MOST_OPTIONS:
        return []
    grid = sample.source.grid
    texts = [text.lower() for text in grid.levels]
    ticked, empty = (
        np.array([text in some for text in texts] + [False])[grid.columns] for some in (_TICKS, _NO_TICKS)
    )
    is_plain = (ticked | empty).mean(axis=1) > 0.9
    for is_option, block in itertools.groupby(range(len(is_plain)), key=is_plain.__getitem__):
        # Empty columns that follow, for notes or totals, are no options.
        columns = list(block)
        while columns and not ticked[columns[-1]].any():
            columns.pop()
        if (
            is_option
            and 3 <= len(columns) <= _MOST_OPTIONS
            and (ticked[columns].sum(axis=0) == 1).mean() > 0.9
        ):
            return [grid.header[column] for column in columns]
    return []


def _is_a_choice(field: Field) -> bool:
    if field.is_single or not 2 <= len(field.keys) <= _MOST_OPTIONS:
        return False
    place = field.cells.place
    if not place.captures.keys() & set(place.last):
        return False
    levels = place.captures[place.last[-1]].levels
    if "trait" in place.last or not all(
        re.fullmatch(r"\d\d?|[A-G]", one) or phrases_in(one) for one in levels
    ):
        return False
    values = field.cells.values.each(
        lambda text: 1.0 if text.lower() in _TICKS else number(text), float, np.nan
    )
    row = combine((codes for axis, codes in place.axes.items() if axis not in place.last), len(place))
    is_log = field.says(frozenset({"logprob", "logprobs", "logit", "logits", "logp"}))
    totals = np.bincount(row, np.nan_to_num(values))
    is_named = field.says(frozenset({"prob", "probs", "probability"})) and bool(
        ((values >= 0) & (values <= 1)).mean() > 0.9
    )
    return len(totals) >= 5 and (
        is_log or is_named or float(np.mean((abs(totals - 1) < 0.03) | (abs(totals - 100) < 1))) > 0.9
    )


def joined_queries(replies: Sample, others: list[Sample]) -> Iterator[tuple[Sample, str]]:
    """As in a batch job, whose requests hold the labels and whose outputs hold the replies."""
    said = [
        one
        for one in replies.fields
        if one.is_single and one.says(w.ANSWER) and one.share(Kind.RATING, Kind.WORDED, Kind.SHEET) > 0.5
    ]
    if not said or replies.shape.format != "jsonl" or "*" in said[0].pattern:
        return
    for key in (one for one in replies.fields if one.says(frozenset({"id"})) and not one.parent):
        for requests in (one for one in others if one.shape.format == "jsonl" and one is not replies):
            twin = next((one for one in requests.fields if one.pattern == key.pattern), None)
            if (
                twin
                and share(key.counts, twin.counts.__contains__) > 0.5
                and len(twin.counts) > 0.9 * twin.counts.total()
            ):
                asked, given = _Select(requests), _Select(replies)
                fields = [one for one in requests.fields if not re.search(r"[*{@]", one.pattern)]
                reply, identity = given.value(said[0].pattern), given.value(key.pattern)
                is_output = f"json_exists(json, {sql_pointer(key_of(said[0].pattern.partition('/')[0]))})"
                yield (
                    requests,
                    (
                        f"SELECT coalesce(o.path, i.path) AS path, coalesce(o.line, i.line) AS line,\n"
                        f"  i.* EXCLUDE (path, line, _id), o.reply\n"
                        f"FROM (SELECT path, line, {identity} AS _id,\n"
                        f"  {', '.join(asked.columns(fields, ''))}\n"
                        f"  FROM records WHERE NOT {is_output}) i\n"
                        f"LEFT JOIN (SELECT path, line, {identity} AS _id, {reply} AS reply\n"
                        f"  FROM records WHERE {is_output}) o USING (_id)\n"
                        "ORDER BY i.path, i.line"
                    ),
                )


def _path(keys: list[str | int]) -> str:
    return sql_pointer(*keys) if keys else sql_text("$")


class _Select:
    """Writes fields as SQL over the table `records`."""

    def __init__(self, sample: Sample) -> None:
        self.is_table = isinstance(sample.source, GridSource)
        self._names = column_names(sample.shape.form)
        self._aliases: dict[tuple[str, ...], str] = {}
        self.source = "records"

    def value(self, pattern: str) -> str:
        if self.is_table:
            return sql_name(self._names[key_of(patterns.plain(pattern) or pattern)])
        node, keys, steps = "json", list[str | int](), pattern.split("/")
        for depth, step in enumerate(steps, 1):
            if (key := patterns.plain(step)) is not None and step != TURNS:
                # A field counts a list from 1, and SQL from 0.
                keys.append(0 if key == "1" and depth < len(steps) else key_of(key))
                continue
            if (start := tuple(steps[:depth])) not in self._aliases:
                self._aliases[start] = f"e{len(self._aliases) + 1}"
                self.source += f", children({node} -> {_path(keys)}) {self._aliases[start]}"
            node, keys = f"{self._aliases[start]}.value", []
        return f"({node} ->> {_path(keys)})"

    def columns(self, fields: list[Field], inside: str) -> list[str]:
        """Each field under its own name, and the keys that lead to `inside`."""
        found: dict[str, str] = {}
        for field in fields[:_MOST_COLUMNS]:
            value = self.value(field.pattern)
            value = f"({value}::JSON ->> '$[#-1].content')" if field.is_chat else value
            name = "prompt" if field.is_chat else field.name
            found[w.unused(name, {*found, "path", "line", "p", "answer", "reply"})] = value
        steps = inside.split("/")
        for depth, step in enumerate(steps, 1):
            if patterns.captures(step) and (alias := self._aliases.get(tuple(steps[:depth]))):
                found[
                    w.unused(literal_words(steps[depth - 2]) if depth > 1 else "key", found, " ") + " key"
                ] = f"{alias}.key"
        return [f"{value} AS {sql_name(name)}" for name, value in found.items()]
