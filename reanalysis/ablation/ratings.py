"""Asking for ratings, one item at a time or a whole sheet at once, and reading them."""

from collections.abc import Callable, Collection
from functools import cache, partial

import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.replies import Parsed, parse_reply
from audit.core.instruments.scale import Scale
from audit.core.instruments.sheet import Line, parse_sheet
from reanalysis.ablation.calls import Call, Labels, Message, ParsedReply

# The `role` label of calls that serve the validity gate alone. They are logged, and not stored as answers.
GATE = "gate"
# Likewise for the calls that find out whether a model's reasoning can be turned on and off.
PROBE = "probe"


def option_values(instrument: Instrument) -> range:
    return Scale.of(instrument).options


def with_reversed_legend(instrument: Instrument) -> Instrument:
    return instrument.model_copy(update={"labels": instrument.labels[::-1]})


def rating_reader(instrument: Instrument) -> Callable[[str], ParsedReply]:
    scale = Scale.of(instrument)

    @cache
    def read(text: str) -> ParsedReply:
        value, status = parse_reply(text, scale)
        return ParsedReply(int(value) if status == "ok" and value is not None else None, status)

    return read


def sheet_call(name: str, messages: list[Message], labels: Labels, instrument: Instrument) -> Call:
    """A call whose reply has a numbered line for each item."""
    blanks = tuple(("\n" if item > 1 else "") + f"{item}. " for item in range(1, instrument.n_items + 1))
    options = tuple(map(str, option_values(instrument)))
    return Call(
        name,
        messages,
        labels,
        read=partial(read_sheet, instrument=instrument),
        options=options,
        blanks=blanks,
        max_tokens=1600,
        typical_reply="".join(blank + options[-2] for blank in blanks),
    )


def read_sheet(text: str, instrument: Instrument) -> ParsedReply:
    lines = parse_sheet(text, Scale.of(instrument), instrument.n_items)
    parsed = {str(item): lines[item].parsed for item in sorted(lines)}
    valid = {
        item: int(value) for item, (value, status) in parsed.items() if status == "ok" and value is not None
    }
    return ParsedReply(valid, "ok" if valid else "invalid")


def item_answers(
    sheets: pd.DataFrame, instrument: Instrument, turned_arms: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each item of each call, with the item's own `reply`, `answer` and `status`."""
    rows = []
    for call in sheets.itertuples():
        is_turned = call.role == GATE or call.arm in turned_arms
        scale = Scale.of(with_reversed_legend(instrument) if is_turned else instrument)
        lines = parse_sheet(call.reply, scale, instrument.n_items) if call.status == "ok" else {}
        refused = call.status == "invalid" and parse_reply(call.reply, scale).status == "refused"
        absent = Line(Parsed(None, "refused" if refused else "missing" if lines else call.status), "", 0)
        for item in range(1, instrument.n_items + 1):
            (value, status), text, *_ = lines.get(item, absent)
            # The line may need its neighbours to be read, so a valid answer is stored as the bare rating.
            valid = status == "ok"
            rows.append((call.id, item, f"{value:g}" if valid else text, value if valid else None, status))
    answers = pd.DataFrame(rows, columns=["id", "item", "reply", "answer", "status"])
    return sheets.drop(columns=["reply", "answer", "status"]).merge(answers, on="id")


def answer_sheets(
    answers: pd.DataFrame, instrument: Instrument, by: list[str], column: str = "answer"
) -> pd.DataFrame:
    """A row for each sheet, indexed by `by`, and a column for each item, with NaN where there is no value."""
    sheets = answers.astype({column: float}).pivot(index=by, columns="item", values=column)
    return sheets.reindex(columns=range(1, instrument.n_items + 1))
