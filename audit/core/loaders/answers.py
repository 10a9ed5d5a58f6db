"""The runs, answers and stored scores of one group."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import trait_in
from audit.core.instruments.replies import parse_reply
from audit.core.instruments.sheet import numbered_lines
from audit.core.loaders import labels
from audit.core.loaders.cells import FILE
from audit.core.loaders.coded import Coded, Codes, combine, firsts, ordinals
from audit.core.loaders.items import MOST_ITEMS, item_finder
from audit.core.loaders.members import Members
from audit.core.loaders.ratings import Reader
from audit.core.loaders.records import Records
from audit.core.loaders.values import is_number, number, scored_trait, trait_of
from audit.core.tables import conform
from audit.core.wording import counted

_DIGIT = re.compile(r"(?<![\w.])\d(?!\w|\.\d)")


@dataclass
class Part:
    """Runs are numbered from 0 within the part. `stored` has run_id, trait or outcome, and text."""

    runs: pd.DataFrame
    answers: pd.DataFrame
    stored: pd.DataFrame


def read_part(records: Records, members: Members, instrument: Instrument) -> Part:
    group, reader = members.group, Reader(members.group, instrument)
    item = (
        _items_of_sheets(records, members, reader)
        if group.all_items
        else _items(records, members, instrument)
    )
    asked = item
    if group.all_items and group.item_names and "item" in records.columns:
        asked, item = _as_listed(records, members, asked)
    if group.cycles:
        _split_cycles(records, item, members)
    paths = Coded(records.file, members.paths)
    answers = pd.DataFrame(
        {
            "run_id": records.run,
            "item": item.astype(np.int16),
            **reader.rate(records.columns, asked),
            "path": paths.categorical(),
            "line": _lines(records.line),
            "pointer": records.columns["pointer"].categorical(),
        },
        copy=False,
    )
    if group.item_means:
        _accept_fractions(answers)
    answers = _without_blank_runs(_later_answers(answers), len(records.runs))
    runs = _runs(records, members, instrument).assign(
        status=_statuses(answers, len(records.runs), instrument)
    )
    return Part(runs, answers, _stored(records, instrument))


def read_run_scores(records: Records, members: Members, instrument: Instrument) -> Part:
    """Runs that have trait scores and no answers."""
    if "item" in records.columns:
        traits = labels.renamed(members.group, {"trait": records.columns["item"]})["trait"]
        rows = {"run": records.run, "trait": traits.strings(), "text": records.columns["answer"].strings()}
        records.scores = pd.concat([pd.DataFrame(rows).dropna(), records.scores], ignore_index=True)
    stored, runs = _stored(records, instrument), _runs(records, members, instrument)
    is_scored = runs.index.isin(stored["run_id"][stored["trait"].notna()])
    return Part(runs.assign(status=np.where(is_scored, "scores_only", "blank")), conform("answers"), stored)


def _stored(records: Records, instrument: Instrument) -> pd.DataFrame:
    stored = records.scores.rename(columns={"run": "run_id"})
    stored["trait"] = (
        Coded.of_column(stored["trait"])
        .map(lambda name: trait_in(instrument, name) or trait_of(name, instrument.traits) or name)
        .strings()
    )
    # A task that is passed or failed has the outcome 1 or 0.
    truths = stored["text"].str.lower().map({"true": "1", "false": "0"}).where(stored["outcome"].notna())
    stored["text"] = stored["text"].mask(truths.notna(), truths)
    return stored[Coded.of_column(stored["text"]).each(is_number, bool, False)]


def _accept_fractions(answers: pd.DataFrame) -> None:
    rows = (answers["status"] == "fractional") & answers["stored"].notna()
    answers["answer"] = answers["answer"].mask(rows, answers["stored"])
    answers["status"] = answers["status"].mask(rows, "unverified")


def _lines(lines: np.ndarray) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(lines.astype(np.int32, copy=False), lines == 0)


def _items(records: Records, members: Members, instrument: Instrument) -> Codes:
    """Leaves out the rows that name no item. Those that name a trait hold its stored score."""
    names = records.columns.get("item")
    if names is None:
        position = ordinals(records.run)
        item = position % instrument.n_items + 1 if members.group.cycles else position + 1
        item = np.where(item > MOST_ITEMS, 0, item)
    else:
        item = names.each(item_finder(members.group), np.int32, 0)
    if (item == 0).any():
        _account_for(records, item == 0, members, instrument)
    if (item <= 0).any():
        records.keep(item > 0)
    return item[item > 0]


def _account_for(records: Records, rows: np.ndarray, members: Members, instrument: Instrument) -> None:
    values = records.columns["answer" if "answer" in records.columns else "reply"].take(rows).used()
    names = (
        records.columns["item"].take(rows).used()
        if "item" in records.columns
        else Coded.filled(None, len(values))
    )
    traits = names.map(lambda name: scored_trait(name, instrument.traits))
    totals = pd.DataFrame({"run": records.run[rows], "trait": traits.texts(), "text": values.texts()})
    records.scores = pd.concat([records.scores, totals.dropna()], ignore_index=True)
    numbers = values.each(number, float, np.nan)
    scale = Reader(members.group, instrument).scale
    is_rating = np.isin(numbers, scale.options)
    is_rating |= values.each(
        lambda text: not is_number(text) and parse_reply(text, scale).status == "ok", bool, False
    )
    # A row of means has some whole numbers among its fractions.
    row = combine([records.file[rows], records.line[rows], names.codes], len(names))
    of_means = np.bincount(row, numbers % 1 > 0)[row] > np.bincount(row)[row] / 3
    in_another_table = (names.codes < 0) & (members.group.format == "text") & ("item" in records.columns)
    lost = (traits.codes < 0) & is_rating & ~of_means & ~in_another_table
    _note_lost(records.file[rows][lost], members)


def _items_of_sheets(records: Records, members: Members, reader: Reader) -> Codes:
    """Turns each reply to the whole questionnaire into one cell for each item that it answers."""
    replies = records.columns["reply" if "reply" in records.columns else "answer"]
    legends, which = reader.legends(records.columns.get("legend"), len(replies))
    sheets = [
        reader.sheet(text or "", legends[one]) for text, one in zip(replies.texts(), which, strict=True)
    ]
    for file, text, sheet in zip(records.file.tolist(), replies.texts(), sheets, strict=True):
        if not sheet and len(_DIGIT.findall(text or "")) >= reader.instrument.n_items / 2:
            members.partly_read[file] = "a reply whose numbers could not be matched with the items"
    records.keep(np.repeat(np.arange(len(sheets)), [len(sheet) for sheet in sheets]))
    if "reply" not in records.columns:
        records.columns["answer"] = Coded.of([line.text for sheet in sheets for line in sheet.values()])
    if records.columns["pointer"].levels == ["/text"]:
        records.line += np.array([line.line - 1 for sheet in sheets for line in sheet.values()], np.int32)
    return np.array([item for sheet in sheets for item in sheet], np.int32)


def _as_listed(records: Records, members: Members, asked: Codes) -> tuple[Codes, Codes]:
    """Each answer's number in its reply, and the item that its prompt lists under that number."""
    find, prompts = cache(item_finder(members.group)), records.columns["item"]
    lists = [*map(numbered_lines, prompts.levels), {}]
    pairs = zip(prompts.codes.tolist(), asked.tolist(), strict=True)
    item = np.array([find(lists[prompt].get(number, "")) for prompt, number in pairs], np.int32)
    _note_lost(records.file[item == 0], members)
    records.keep(item > 0)
    return asked[item > 0], item[item > 0]


def _note_lost(files: Codes, members: Members) -> None:
    for file, count in zip(*np.unique(files, return_counts=True), strict=True):
        members.partly_read[int(file)] = f"{counted(int(count), 'rating')} with no item that could be told"


def _split_cycles(records: Records, item: Codes, members: Members) -> None:
    """The second time that a run comes to an item, a new run has begun."""
    passes = ordinals(combine([records.run, item], len(item)))
    run = combine([records.run, passes], len(item))
    first = firsts(run)
    old = records.run[first]
    order = np.append(old, np.setdiff1d(np.arange(len(records.runs)), old))
    file_of_run = records.runs["@file"].to_numpy()
    records.runs = records.runs.iloc[order].reset_index(drop=True)
    starts = pd.DataFrame(
        {"@line": records.line[first], "@pointer": records.columns["pointer"].take(first).strings()}
    )
    records.runs[list(starts)] = pd.concat([starts, records.runs[list(starts)][len(first) :]])
    # One stored score cannot be shared among the passes.
    counts = np.bincount(order)
    single = {was: now for now, was in enumerate(order.tolist()) if counts[was] == 1}
    for run_id in set(records.scores["run"]) - single.keys():
        members.partly_read[int(file_of_run[run_id])] = (
            "stored scores that belong to none of its passes alone"
        )
    records.scores = (
        records.scores.assign(run=records.scores["run"].map(single))
        .dropna(subset="run")
        .astype({"run": "int64"})
    )
    records.run = run.astype(np.int32)


def _later_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """Sorted by run and item. Where an item was answered twice, the later answer stands."""
    key = answers["run_id"].to_numpy().astype(np.int64) * (MOST_ITEMS + 1) + answers["item"].to_numpy()
    if (np.diff(key) > 0).all():
        return answers
    order = np.argsort(key, kind="stable")
    answers, key = answers.take(order), key[order]
    repeated = np.append(False, np.diff(key) == 0)
    if repeated.any():
        earlier = np.roll(answers["answer"].to_numpy(), 1)
        answers["superseded"] = np.where(repeated, earlier, answers["superseded"])
        answers = answers[~np.roll(repeated, -1)]
    return answers.reset_index(drop=True)


def _without_blank_runs(answers: pd.DataFrame, n_runs: int) -> pd.DataFrame:
    blank = ((answers["status"] == "missing") & answers["stored"].isna()).to_numpy()
    if not blank.any():
        return answers
    run = answers["run_id"].to_numpy()
    return answers[(np.bincount(run[~blank], minlength=n_runs) > 0)[run]].reset_index(drop=True)


def _statuses(answers: pd.DataFrame, n_runs: int, instrument: Instrument) -> np.ndarray:
    run = answers["run_id"].to_numpy()
    given = ((answers["status"] != "missing") | answers["stored"].notna()).to_numpy()
    counts = np.bincount(run[given], minlength=n_runs)
    return np.where(counts >= instrument.n_items, "complete", np.where(counts > 0, "partial", "blank"))


def _runs(records: Records, members: Members, instrument: Instrument) -> pd.DataFrame:
    runs = labels.with_population(members.group, labels.finished(members.group, records.runs, "treated"))
    return runs.assign(
        group=members.group.name,
        instrument=instrument.name,
        path=np.array(members.paths, object)[runs[FILE].to_numpy()],
        line=_lines(runs["@line"].to_numpy()),
        pointer=runs["@pointer"],
    )
