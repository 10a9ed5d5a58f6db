"""From the reading that won to a draft group: the fields that go with the answers, and candidate labels."""

import re

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import Kind, share, typical
from audit.core.discovery.context import Family
from audit.core.discovery.flatten import Field, Sample, literal_words
from audit.core.discovery.judge.agreeing import agree
from audit.core.discovery.judge.items import wordings_beside
from audit.core.discovery.judge.values import sections_left_out
from audit.core.discovery.judge.verdict import Verdict, ratings_left_over
from audit.core.discovery.judge.weights import CLOSE
from audit.core.discovery.keys.in_rows import key_fields
from audit.core.discovery.propose.answers import Column, Reading
from audit.core.instruments.scale import Scale
from audit.core.loaders.cells import SHEET
from audit.core.loaders.fields import TURNS
from audit.core.loaders.legends import legend_in
from audit.core.loaders.values import number
from audit.core.manifest.groups import FIELDS, Group

# With more repeats of an item than this, a file holds several passes and nothing numbers them.
_MANY_REPEATED = 0.2
# With more fractions than this, the answers are means.
_MANY_FRACTIONS = 0.05
_MOST_LEVELS_OF_A_NUMBER = 12
_REPLIES_COMPARED, _ENDING = 200, 12
_LEGEND_SCALES = (Scale(1, 5), Scale(1, 7), Scale(1, 6), Scale(1, 4))


def blank_group(sample: Sample, **keys: object) -> Group:
    shape = sample.shape
    how = {"format": shape.format, "delimiter": shape.delimiter, "header": shape.header}
    sheets = [
        (table.sheet, table.header == shape.form) for content in sample.contents for table in content.tables
    ]
    if not all(is_own for _, is_own in sheets):
        own = sorted({sheet for sheet, is_own in sheets if is_own and sheet})
        keys |= {"labels": {"_of_sheet": SHEET}, "where": {"_of_sheet": own}}
    return Group.model_validate({"origin": "guessed", "query": sample.source.group.query, **how, **keys})


def draft(reading: Reading, verdict: Verdict, paths: list[str]) -> Family:
    sample, answer, item = reading.sample, reading.answer, reading.item
    group = blank_group(sample, name="answers", evidence=[f"It reads best as {reading}."])
    family = Family(group, list(paths), forms={sample.shape.form: paths})
    group.ignore = dict(sample.ignore)
    group.all_items = reading.item_from == "reply"
    group.item_means = share(answer.counts, lambda text: number(text) % 1 > 0) > _MANY_FRACTIONS
    group.cycles = not group.all_items and reading.runs.repeated > _MANY_REPEATED
    family.run_axes = answer.axes - reading.item_axes
    if group.cycles and not answer.is_single and not answer.name:
        family.doubt(
            "answers",
            "Columns of ratings were taken for runs, but items come again within them.",
            "`answer` and `labels`",
        )
    if not group.all_items and sections_left_out(reading):
        family.doubt(
            "replies", "Some sections of the text seem to hold answers, and give none.", "another `reply`"
        )
    companions = _set_answer_fields(reading, family)
    _set_labels(reading, family, companions)
    _set_prompts(reading, group)
    for field in ratings_left_over(reading, verdict):
        if field not in companions and not agree(field, answer):
            headings = re.sub(r"\{\w+\}", "*", field.pattern)
            family.doubt("answers", f"The ratings in `{headings}` were not read.", "a group that reads them")
    family.wording = [one.field.pattern for one in wordings_beside(reading)[:1] if one.field]
    family.wording = group.prompt[-1:] if group.all_items else family.wording
    rival = next(
        (one for one in verdict.losers if one.answer not in companions or one.answer is answer), None
    )
    if rival and rival.score > reading.score - CLOSE:
        group.evidence.append(f"The runner-up was close: {rival}.")
    names = {
        capture: f"_{place}" for place, capture in enumerate(answer.capture_names, 1) if capture != "trait"
    }
    if item and item.capture:
        names[item.capture] = "item"
        group.item_names = [] if all(map(str.isdigit, item.values.levels)) else list(item.values.levels)
    elif reading.item_from == "end of a label" and item and item.field:
        whole = label_for(item.field)
        group.labels["_run_and_item"] = group.labels.pop(whole, [item.field.pattern])
        group.split["_run_and_item"] = [f"{{{whole}}}{reading.joint}{{item}}"]
        family.hints[whole] = "name of the run"
    elif item and item.field:
        group.item = [item.field.pattern]
        names |= dict.fromkeys(reading.item_axes & names.keys(), "_row")
    for capture, name in names.items():
        if name not in ("item", "_row"):
            family.hints[name] = answer.capture_names[capture]
            _name_repeated_headings(reading, capture, name, group)
    rename_captures(group, names)
    family.wording = [_renamed(pattern, names) for pattern in family.wording]
    family.key_fields = {
        name: [_renamed(one, names) for one in some] for name, some in key_fields(reading).items()
    }
    return family


def label_for(field: Field) -> str:
    """The draft's name for a field's label. It is the same in every shape that has the field."""
    return "_" + re.sub(r"\W", "_", literal_words(field.pattern).lower().replace("/", "__"))


def rename_captures(group: Group, names: dict[str, str]) -> None:
    for key in ("files", *FIELDS):
        setattr(group, key, [_renamed(pattern, names) for pattern in getattr(group, key)])
    group.values = {_renamed(pattern, names): kind for pattern, kind in group.values.items()}
    group.labels = {name: [_renamed(one, names) for one in some] for name, some in group.labels.items()}
    group.split = {name: [_renamed(one, names) for one in some] for name, some in group.split.items()}
    steps = {step for pattern in group.fields() for step in pattern.split("/")}
    ignore = ((_renamed(step, names), keys) for step, keys in group.ignore.items())
    group.ignore = {step: keys for step, keys in ignore if step in steps}


def _renamed(pattern: str, names: dict[str, str]) -> str:
    return re.sub(r"(?<!\\)\{(\w+)\}", lambda found: f"{{{names.get(found[1], found[1])}}}", pattern)


def _set_answer_fields(reading: Reading, family: Family) -> list[Field]:
    """The stored value and the reply, where the files have both. The trial tests that they agree."""
    answer, group = reading.answer, family.group
    if group.all_items:
        is_bare = share(answer.counts, lambda text: not re.search(r"[a-zA-Z:]|\d\. ", text)) > 0.8
        (group.answer if is_bare else group.reply).append(answer.pattern)
        return [answer]
    fields = [one.field for one in reading.columns if one.field and one is not reading.item]
    named = [
        one for one in fields if one.says(w.ANSWER) and not one.says(w.BOOKKEEPING | w.STATISTIC - {"total"})
    ]
    others = [one for one in named if _is_same_run(one, answer) and len(one.counts) > 1]
    alike = [answer, *(one for one in others if one.axes == answer.axes)]
    numeric = [
        one for one in alike if one.share(Kind.RATING) > 0.9 and one is not answer and len(one.counts) > 1
    ]
    stored = max(numeric, key=lambda one: one.says(w.STORED)) if answer.is_text and numeric else answer
    said = [one for one in alike if one.says(w.REPLY) and one.share(Kind.WORDED, Kind.RATING) > 0.3]
    own = min(said, key=lambda one: (_length(one), not one.says(w.COPY)), default=answer)
    # Of two records of one reply, the longer may start by repeating its prompt.
    if stored in said and answer.is_text and len(said) > 1 and all(_ends_alike(one, own) for one in said):
        group.reply.append(own.pattern)
        return [answer, *others]
    replies = [
        one
        for one in (answer, *others)
        if one is not stored
        and (one.share(Kind.SHEET) > 0.5 or (one in alike and one.share(Kind.WORDED, Kind.RATING) > 0.5))
    ]
    replies.sort(key=lambda one: (not one.says(w.REPLY), -one.share(Kind.WORDED)))
    reply = next((one for one in replies if one.kind != Kind.RATING or agree(one, stored) is not False), None)
    if reply and reply.kind == Kind.RATING == stored.kind:
        if stored.says(w.REPLY) and not reply.says(w.REPLY):
            stored, reply = reply, stored
        reply = reply if reply.says(w.REPLY) or not stored.says(w.REPLY) else None
    is_said = stored.is_text or (stored.says(w.REPLY) and stored.share(Kind.WORDED, Kind.TEXT) > 0)
    (group.reply if is_said and reply is None else group.answer).append(stored.pattern)
    group.reply += [reply.pattern] if reply else []
    for other in numeric:
        if other not in (stored, reply) and other.says(w.STORED) and agree(other, stored) is False:
            message = f"`{stored.name}` and `{other.name}` both hold ratings, and disagree."
            family.doubt("answers", message, f'answer = "{stored.pattern}"')
    return [answer, *others]


def _length(field: Field) -> int:
    return sum(len(text) * size for text, size in field.counts.items())


def _ends_alike(long: Field, short: Field) -> bool:
    place = short.cells.place
    texts = (one.cells.at(place).texts()[:_REPLIES_COMPARED] for one in (long, short))
    pairs = [(one.strip(), other.strip()) for one, other in zip(*texts, strict=True) if one and other]
    return sum(one.endswith(other[-_ENDING:]) for one, other in pairs) > 0.8 * len(pairs)


def _is_same_run(one: Field, answer: Field) -> bool:
    """Not so for `baseline_answer` beside `answer`."""
    differing = " ".join(
        set(w.words(literal_words(one.pattern))) ^ set(w.words(literal_words(answer.pattern)))
    )
    return not (w.says(differing, w.ROLES["baseline"] | w.PEOPLE | w.OF_ANOTHER) or w.is_model(differing))


def _set_labels(reading: Reading, family: Family, companions: list[Field]) -> None:
    group, answer = family.group, reading.answer
    run_axes = answer.axes - reading.item_axes - {SHEET}
    for column in reading.columns:
        field = column.field
        if field is None or column is reading.item or not (field.is_single or field.pattern == SHEET):
            continue
        if column not in reading.runs.labels:
            if not reading.is_constant_in_runs(column):
                family.varying.add(label_for(field))
            if field in companions or label_for(field) in family.varying or _is_no_label(column):
                continue
            if _is_outcome(column):
                group.outcomes += [field.pattern] if run_axes <= field.axes else []
                continue
        group.labels[label_for(field)], family.hints[label_for(field)] = [field.pattern], column.name
        if column in reading.runs.labels:
            family.splitting.add(label_for(field))
    by_trait = [
        one
        for one in reading.sample.fields
        if "trait" in one.cells.place.last or "trait" in one.axes - answer.axes
    ]
    for field in [one for one in by_trait if one.axes - {"trait"} <= answer.axes]:
        if (
            field.kind == Kind.TEXT
            and share(field.counts, lambda text: w.says_only(text, w.PRESET_LEVEL)) > 0.9
            and (not field.name or field.says(w.LABELS["respondent"] | {"target", "set"}))
        ):
            group.labels["_preset"], family.hints["_preset"] = [field.pattern], "preset"
        elif (
            run_axes <= field.axes
            and field.share(Kind.NUMBER, Kind.RATING) > 0.8
            and is_a_score(field)
            and _is_of_whole_runs(field, reading)
        ):
            group.scores = group.scores or [field.pattern]


def _is_of_whole_runs(scores: Field, reading: Reading) -> bool:
    return reading.is_constant_in_runs(Column(scores.name, scores.cells.at(reading.answer.cells.place)))


def is_a_score(field: Field) -> bool:
    statistics = {w.statistic_named(step) for step in literal_words(field.pattern).split("/")}
    return statistics <= {None, "sum", "mean"} and all(
        word in w.GENERIC - w.LABEL for word in w.words(literal_words(field.pattern.rpartition("/")[2]))
    )


def _is_no_label(column: Column) -> bool:
    """A column that says nothing in the sample might cut runs in pieces elsewhere."""
    if w.label_named(column.name) or column.field is None:
        return False
    if column.field.pattern.endswith(f"{TURNS}/prompt"):
        return True
    is_long = max(map(len, column.counts), default=0) > 300 and not w.says(column.name, w.PROMPT)
    is_silent = len(column.counts) < 2 and w.says(column.name, w.BOOKKEEPING | w.FIELD - w.FILLER)
    return is_long or is_silent or column.field.kind == Kind.SHEET or column.name.strip() in ("text", "")


def _is_outcome(column: Column) -> bool:
    if w.label_named(column.name) or w.says(column.name, w.ATTRIBUTE | w.BOOKKEEPING | w.COUNTER):
        return False
    return (
        len(column.counts) > _MOST_LEVELS_OF_A_NUMBER
        and share(column.counts, lambda text: np.isfinite(number(text))) > 0.9
    )


def _set_prompts(reading: Reading, group: Group) -> None:
    beside = [
        one
        for one in reading.sample.beside(reading.answer)
        if one.pattern not in (*group.answer, *group.reply)
    ]
    asking = [
        one
        for one in beside
        if one.is_chat
        or (
            one.says(w.PROMPT)
            and not one.says(w.ANSWER | w.BOOKKEEPING)
            and share(one.counts, lambda text: len(text) > 25) > 0.5
        )
    ]
    chats = [one for one in asking if one.is_chat]
    group.prompt = [
        one.pattern
        for one in chats[-1:] or sorted(asking, key=lambda one: not one.says(frozenset({"system"})))[:2]
    ]
    texts = [
        one for one in beside if one.says(w.PROMPT | w.LABELS["template"] | {"legend"}) and not one.is_chat
    ]
    group.legend = [
        one.pattern
        for one in texts
        if any(legend_in(text, scale) for text in typical(one.counts, 6) for scale in _LEGEND_SCALES)
    ]


def _name_repeated_headings(reading: Reading, capture: str, name: str, group: Group) -> None:
    """Where `Answers` heads several columns, the heading to the left of each says whose they are."""
    header = reading.sample.shape.form
    if reading.answer.pattern.endswith(f"|{{{capture}}}") and reading.answer.keys <= set(header):
        left = {key.rpartition("|")[2]: header[header.index(key) - 1] for key in reading.answer.keys}
        if not any("|" in text or text.startswith("(column") for text in left.values()):
            group.rename[name] = dict(sorted(left.items()))
