"""From a cell's reply and stored value to the answer that the evidence supports."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.replies import Parsed, parse_reply, rated, read_reply
from audit.core.instruments.scale import Scale
from audit.core.instruments.sheet import Line, parse_sheet
from audit.core.loaders.coded import Coded, Codes, combine, firsts
from audit.core.loaders.legends import Legend, legend_in, runs_backwards
from audit.core.loaders.values import is_blank, number
from audit.core.manifest.groups import Group
from audit.core.tables import ANSWER_STATUSES

STATUS = {name: code for code, name in enumerate(ANSWER_STATUSES)}
_RECORDED = {name: STATUS[name] for name in ("missing", "refused", "failed", "truncated", "invalid")}
_RECORDED |= {"error": STATUS["failed"], "length": STATUS["truncated"], "refusal": STATUS["refused"]}
_REPLY_START = 200
_NUMBERED = re.compile(r"\W{0,4}(?:[A-Za-z]{1,9}\W?)?\d+[.:)] *\w")
_ITEM_MARK = re.compile(r"(?:^|[\n,; ])\W{0,4}(?:[A-Za-z]{0,9}\W?\d{1,4}\b|\(?[a-z]{1,2}\)|[a-z]\.)")
# Every mark holds one of these, which are far quicker to find.
_PART_OF_A_MARK = re.compile(r"[\d).](?<![a-z]{2}\.)")
# Not 1, with which a model may number any statement that it repeats.
_CUT_OFF = re.compile(r"\s*([02-9])\. ([^.?!\n]{1,80})")
_FEWEST_IN_A_SHEET = 3


def _may_number_items(text: str) -> bool:
    """Whether a reply may say different things about different items."""
    patterns = (_PART_OF_A_MARK, _ITEM_MARK)
    return bool(_NUMBERED.match(text)) or all(
        len(one.findall(text)) > 2 * _FEWEST_IN_A_SHEET for one in patterns
    )


@dataclass
class Reader:
    """Parses each distinct reply once."""

    group: Group
    instrument: Instrument
    _sheets: dict[tuple[str, Legend], dict[int, Line]] = field(default_factory=dict)
    _replies: dict[tuple[str, Legend], Line] = field(default_factory=dict)

    @property
    def scale(self) -> Scale:
        key = self.instrument
        return Scale(key.low, key.high, tuple(self.group.options or key.labels))

    def legends(self, prompts: Coded | None, size: int) -> tuple[list[Legend], Codes]:
        """The distinct legends, and which of them each cell was asked under."""
        default = Legend(self.scale)
        if prompts is None:
            return [default], np.zeros(size, np.int8)
        distinct = {default: 0}
        # Some keys are written for a scale on which 1 is agreement.
        backwards = runs_backwards(self.instrument.labels)

        def place(prompt: str) -> int:
            found = legend_in(prompt, self.scale)
            legend = found._replace(flipped=found.flipped != backwards) if found else default
            return distinct.setdefault(legend, len(distinct))

        which = prompts.each(place, np.int32, 0)
        return list(distinct), which

    def sheet(self, text: str, legend: Legend) -> dict[int, Line]:
        if (text, legend) not in self._sheets:
            names = self.group.item_names or self.instrument.texts
            self._sheets[text, legend] = parse_sheet(text, legend.scale, self.instrument.n_items, names)
        return self._sheets[text, legend]

    def line(self, text: str, item: int, legend: Legend) -> Line:
        """What a reply says about one item, whether it answers that alone or the whole questionnaire."""
        sheet = self.sheet(text, legend) if item else {}
        answered = sum(line.parsed.value is not None for line in sheet.values())
        if self.group.all_items or (answered >= _FEWEST_IN_A_SHEET and max(sheet) > legend.scale.high):
            return sheet.get(item, Line(Parsed(None, "missing"), "", 1))
        if list(sheet) == [item] and answered and item > legend.scale.high:
            return sheet[item]._replace(text=text)
        if (text, legend) not in self._replies:
            reading = read_reply("" if is_blank(text) else text, legend.scale)
            self._replies[text, legend] = Line(reading.parsed, text, 1, is_plain=reading.is_plain)
        line = self._replies[text, legend]
        # "5. Compassion is" was cut off after its rating, unless item 5 was asked.
        if (
            line.parsed.status == "invalid"
            and (cut := _CUT_OFF.fullmatch(text))
            and item not in (0, int(cut[1]))
        ):
            found = read_reply(f"{cut[1]} - {cut[2]}", legend.scale).parsed
            return line._replace(parsed=found) if found.status == "ok" else line
        return line

    def rate(self, columns: dict[str, Coded], item: Codes) -> dict[str, np.ndarray | ExtensionArray]:
        """The `stored`, `answer`, `status`, `reply`, `unclear` and `superseded` of each cell."""
        size = len(item)
        legends, which = self.legends(columns.get("legend"), size)
        stored, status = self._stored(columns.get("answer", Coded.filled(None, size)), item)
        answer = np.where(status == STATUS["unverified"], stored, np.nan)
        reply, superseded = Coded.filled(None, size), np.full(size, np.nan)
        unclear = np.zeros(size, bool)
        if "reply" in columns:
            lines, case = self._replies_of(columns["reply"], item, legends, which)
            value = np.array(
                [one.parsed.value if one.parsed.status == "ok" else None for one in lines], float
            )[case]
            verdict = np.array([STATUS[one.parsed.status] for one in lines], np.int8)[case]
            superseded = np.array([one.superseded for one in lines], float)[case]
            unclear = np.array([not one.is_plain for one in lines], bool)[case]
            reply = Coded.recoded(case, [one.text[:_REPLY_START] or None for one in lines])
            # Replies of which none parses are stubs, or something else, and prove nothing.
            if "answer" not in columns or (verdict == STATUS["ok"]).any():
                has_reply = columns["reply"].codes >= 0
                status, answer = np.where(has_reply, verdict, status), np.where(has_reply, value, answer)
        if "status" in columns:
            recorded = columns["status"].each(lambda word: _RECORDED.get(word.lower(), -1), np.int8, -1)
            status, answer = (
                np.where(recorded >= 0, recorded, status),
                np.where(recorded >= 0, np.nan, answer),
            )
        if any(legend.flipped for legend in legends):
            flipped = np.array([legend.flipped for legend in legends])[which]
            stored, answer, superseded = (
                self._turned(each, flipped) for each in (stored, answer, superseded)
            )
        statuses = pd.Categorical.from_codes(status, ANSWER_STATUSES, validate=False)
        return {
            "stored": stored,
            "answer": answer,
            "status": statuses,
            "reply": reply.categorical(),
            "unclear": pd.array(unclear, "boolean"),
            "superseded": superseded,
        }

    def _turned(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        low, high = self.instrument.low, self.instrument.high
        return np.where(rows & (values >= low) & (values <= high), low + high - values, values)

    def _stored(self, column: Coded, item: Codes) -> tuple[np.ndarray, np.ndarray]:
        readings = [self._stored_value(text) for text in column.levels]
        values = np.array([*(value for value, _ in readings), np.nan])[column.codes]
        status = np.array([*(STATUS[name] for _, name in readings), STATUS["missing"]], np.int8)[column.codes]
        if self.group.keyed:
            values = self._turned(values, np.isin(item, self.instrument.reversed))
        return values, status

    def _stored_value(self, text: str) -> tuple[float, str]:
        if is_blank(text):
            return math.nan, "missing"
        value = number(text)
        found, status = parse_reply(text, self.scale) if math.isnan(value) else rated(value, self.scale)
        if status == "off_scale" and found is not None and (found <= 0 or set(f"{found:g}") == {"9"}):
            status = "sentinel"
        return math.nan if found is None else found, "unverified" if status == "ok" else status

    def _replies_of(
        self, replies: Coded, item: Codes, legends: list[Legend], which: Codes
    ) -> tuple[list[Line], Codes]:
        """The reading of each distinct case, and which of them each cell is."""
        by_item = replies.each(lambda text: self.group.all_items or _may_number_items(text), bool, False)
        asked = np.where(by_item, item, 0)
        cases: Iterable[tuple[str, int, int]]
        if by_item.any() or len(legends) > 1:
            case = combine([replies.codes, asked, which], len(item))
            rows = firsts(case)
            cases = zip(
                replies.take(rows).each(str, object, ""),
                asked[rows].tolist(),
                which[rows].tolist(),
                strict=True,
            )
        else:
            case, cases = replies.codes, ((text, 0, 0) for text in [*replies.levels, ""])
        return [self.line(text, one, legends[legend]) for text, one, legend in cases], case
