"""A paper's claims, and the faults that others have reported. They hold figures, and never a verdict."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from audit.core.manifest.base import StrictModel
from audit.core.manifest.formula import Formula, is_number


def _as_text(given: Any) -> Any:
    if isinstance(given, float):
        raise ValueError(
            "write the number in quotes, exactly as printed: "
            "a bare number loses its trailing zeros, and they say how it was rounded"
        )
    return str(given) if type(given) is int else given


def _number(text: str) -> str:
    if not is_number(text.strip()):
        raise ValueError(f'{text!r} is not a printed number such as "3.40", "48,400" or "70.4%"')
    return text.strip()


def _compared(text: str) -> str:
    if not re.fullmatch(
        r"[<>]? ?[-+]?(?=\.?\d)[\d,]{0,20}(?:\.\d{1,20})?(?:[eE][-+]?[0-3]?\d{1,2})?", text.strip()
    ):
        raise ValueError(f'{text!r} is not a printed number or bound such as ".036", "< .001" or "2e-5"')
    return text.strip()


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as why:
        raise ValueError(f"{text!r} is not a regular expression: {why}") from None
    return text


Printed = Annotated[str, BeforeValidator(_as_text), AfterValidator(_number)]
Compared = Annotated[str, BeforeValidator(_as_text), AfterValidator(_compared)]
Arithmetic = Annotated[str, BeforeValidator(_as_text), AfterValidator(lambda text: Formula(text).text)]
Pattern = Annotated[str, AfterValidator(_pattern)]


class Stated(StrictModel):
    """What every claim has."""

    id: str
    text: str
    source: str = ""
    # Shown with any finding about the claim.
    caveat: str | None = None
    # An assumption about what the paper means. It is shown too, and findings are warnings at most.
    assumes: str | None = None
    # Why a difference may be no fault of the paper. It is shown too, and findings are notes.
    doubt: str | None = None


class Measured(Stated):
    """A claim about the values of some quantity."""

    # Claims that name the same quantity must be able to hold together. With `quantity` the claim
    # describes all of its values; with `among`, only some.
    quantity: str | None = None
    among: str | None = None
    # A registered statistic, the rows of it that count ("" is no label), and how they become one value.
    statistic: str | None = None
    where: dict[str, str | list[str]] = {}
    absolute: bool = False
    summary: Literal["sum", "mean", "sd", "median", "min", "max"] | None = None
    by: list[str] = []
    # For `mean`, `sd`, `d` and `r`: whether a run's score is the mean or the sum of its items, or as stored.
    score: Literal["mean", "sum", "stored"] | None = None
    # For `d`, the labels in which the other runs differ. For `r`, the other `trait`, or an `outcome`.
    against: dict[str, str | list[str]] = {}
    # Why the statistic may not be what the paper computed. A difference from the data is then a note.
    reading: str | None = None

    @property
    def is_of_chosen_runs(self) -> bool:
        """Whether the labels choose runs, from whose scores the statistic is then computed."""
        return self.statistic in ("mean", "sd") or bool(self.against)

    @model_validator(mode="after")
    def _is_coherent(self) -> "Measured":
        if self.quantity and self.among:
            raise ValueError("give `quantity` or `among`, not both")
        if self.by and not (self.summary or self.is_of_chosen_runs):
            raise ValueError("`by` needs a `summary`")
        if self.against and self.statistic not in ("d", "r"):
            raise ValueError("only the statistics `d` and `r` take `against`")
        if (self.where or self.absolute or self.summary) and not self.statistic:
            raise ValueError("`where`, `absolute` and `summary` need a `statistic`")
        return self


class Figure(Measured):
    """One number. A count is exact, and the others are rounded."""

    kind: Literal["count", "share", "mean", "value"]
    value: Printed
    # A product, a ratio or a sum that is said to give the value.
    formula: Arithmetic | None = None
    # The value is a whole number over this: the cases of a share, or the answers in a mean.
    n: Arithmetic | None = None


class Range(Measured):
    """The lowest and the highest value."""

    kind: Literal["range"]
    low: Printed
    high: Printed
    n: Arithmetic | None = None


class Limit(Measured):
    """No value lies beyond these ends, which need not be reached."""

    kind: Literal["limit"]
    low: Printed | None = None
    high: Printed | None = None

    @model_validator(mode="after")
    def _has_an_end(self) -> "Limit":
        if self.low is None and self.high is None:
            raise ValueError("a limit needs `low`, `high` or both")
        return self


class Direction(Measured):
    kind: Literal["direction"]
    side: Literal["above", "below"]
    than: Arithmetic = "0"


class Gain(Measured):
    """The largest improvement, as a percentage that may mean points or a share of the baseline."""

    kind: Literal["gain"]
    value: Printed
    baseline: Arithmetic | None = None
    # The same change as `statistic`, over its baseline.
    relative_statistic: str | None = None


class Cell(StrictModel):
    where: dict[str, str]
    value: Printed


class Cells(Measured):
    """A printed table of one statistic."""

    kind: Literal["table"]
    cells: list[Cell] = Field(min_length=1)


class IccPair(StrictModel):
    model: str
    single: Printed
    average: Printed


class IccPairs(Measured):
    """ICC(3,1) and ICC(3,k), side by side. `statistic` recomputes the first."""

    kind: Literal["icc-pairs"]
    # What the paper calls these rows.
    label: str = ""
    pairs: list[IccPair] = Field(min_length=1)
    runs: Arithmetic = "{design.runs_per_cell}"
    # Whether a row may be the mean of several cells' coefficients.
    averaged: bool = True
    average_statistic: str | None = None


class Rows(Stated):
    """Some or all rows of a table. `quantity` is the number of its rows that differ in `distinct_by`."""

    kind: Literal["rows"]
    quantity: str
    n_rows: int = Field(ge=1)
    rows: list[dict[str, str]] = Field(min_length=1)
    distinct_by: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_coherent(self) -> "Rows":
        if len(self.rows) > self.n_rows:
            raise ValueError(f"{len(self.rows)} rows are listed, but `n_rows` is {self.n_rows}")
        if absent := [label for label in self.distinct_by if any(label not in row for row in self.rows)]:
            raise ValueError(f"every row needs {absent[0]!r}, which `distinct_by` names")
        return self


class Prior(Stated):
    """The direction in which an event is said to move a trait."""

    kind: Literal["prior"]
    event: str
    trait: str
    sign: Literal["+", "-", "?"]


class Artifact(Stated):
    """Something that the release should hold. Any one of the signs given shows that it does."""

    kind: Literal["artifact"]
    # Glob patterns for a file's path, or its end.
    files: list[str] = []
    # Words that code for the method would use in a name.
    names: list[str] = []
    # Model outputs, in any layout.
    results: bool = False

    @model_validator(mode="after")
    def _has_a_sign(self) -> "Artifact":
        if not (self.files or self.names or self.results):
            raise ValueError("an artifact needs `files`, `names` or `results = true`")
        return self


class Statement(Stated):
    """A claim in words alone, which nothing computes."""

    kind: Literal["statement"]


class FromPaper(Stated):
    """A claim that can be read from the paper itself."""

    # The paper, and a digest of what was read there. A correction stands while the paper still reads so.
    paper: str | None = None
    digest: str | None = None
    # Its file, where that is in the release.
    path: str | None = None


class PrintedTable(FromPaper):
    """A table as printed. Each line holds its cells with `|` between them."""

    kind: Literal["printed-table"]
    header: list[str] = Field(min_length=1)
    rows: list[str] = Field(min_length=1)
    # How many cells at the start of each row are labels.
    label_columns: int = Field(default=1, ge=1)
    # The line of each row in its file.
    lines: list[int] = []

    @model_validator(mode="after")
    def _is_rectangular(self) -> "PrintedTable":
        width = len(cells_of(self.header[0]))
        for line in [*self.header, *self.rows]:
            if len(cells_of(line)) != width:
                raise ValueError(f"{line!r} has {len(cells_of(line))} cells, and the header has {width}")
        if self.label_columns >= width:
            raise ValueError("`label_columns` leaves no column for figures")
        return self


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


class ReportedTest(FromPaper):
    """A p-value, and the statistic that it is said to follow from."""

    kind: Literal["test"]
    test: Literal["t", "F", "r", "chi2", "z"] | None = None
    df: list[Printed] = []
    value: Compared | None = None
    p: Literal["ns"] | Compared
    # What the paper says of its tests, for which a p may rightly differ from the plain two-sided one.
    allow: list[Literal["one-sided", "corrected", "resampled"]] = []
    line: int | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> "ReportedTest":
        if (self.test is None) != (self.value is None):
            raise ValueError("give both `test` and `value`, or neither")
        if len(self.df) != (needed := {"F": 2, "z": 0, None: 0}.get(self.test, 1)):
            raise ValueError(f"`df` must hold {needed} numbers for this test")
        return self


Claim = Annotated[
    Figure
    | Range
    | Limit
    | Direction
    | Gain
    | Cells
    | IccPairs
    | Rows
    | Prior
    | Artifact
    | Statement
    | PrintedTable
    | ReportedTest,
    Field(discriminator="kind"),
]


class Reported(StrictModel):
    """A fault that someone else reported, and how to know it among a check's findings."""

    id: str
    text: str
    source: str = ""
    check: str | None = None
    # In place of `check`: why no check can show it.
    why: str | None = None
    # A finding must meet all that are given. `mentions` are searched in its words, paths and excerpts.
    subject: dict[str, str] = {}
    observed: Printed | None = None
    mentions: list[Pattern] = []

    @model_validator(mode="after")
    def _can_be_judged(self) -> "Reported":
        if (self.check is None) == (self.why is None):
            raise ValueError("give either `check`, or `why` no check can show this")
        return self
