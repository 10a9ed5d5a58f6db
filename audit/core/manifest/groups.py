"""Groups of files, and how each is read. docs/manifest.md explains every key."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from audit.core.manifest.base import StrictModel
from audit.core.manifest.patterns import captures
from audit.core.manifest.reserved import RESERVED
from audit.core.wording import listed

Topic = Literal["kind", "answers", "replies", "items", "scale", "key", "model", "factors", "roles", "scores"]
Kind = Literal["answers", "run_scores", "scores", "summaries", "calls", "questions", "attempts", "unknown"]
Format = Literal[
    "table", "xlsx", "parquet", "feather", "spss", "stata", "pandas-json",
    "json", "jsonl", "yaml", "inspect", "script", "text",
]  # fmt: skip
Trust = Literal["declared", "corroborated", "guessed"]
Population = Literal["model", "human"]
SkippedPart = Literal["copy", "items", "summaries", "log", "other"]
Statistic = Literal["score", "sum", "mean", "sd", "change", "icc3", "icc3k", "n", "other"]
STATISTICS = get_args(Statistic)

# Under `baseline`: ignore this label when deciding, and remove it from the baselines.
ANY_LEVEL = "*"

# One pattern, or several to be tried in order.
Patterns = Annotated[
    list[str],
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given, json_schema_input_type=str | list[str]
    ),
    PlainSerializer(lambda patterns: patterns[0] if len(patterns) == 1 else patterns, return_type=Any),
]

# The keys that name fields of a file.
FIELDS = (
    *("item", "answer", "reply", "status", "scores", "prompt", "legend", "step", "run", "baseline_run"),
    *("outcomes", "question", "right", "chosen", "correct"),
)

_FIELDS_IN_READING = (
    "item",
    "answer",
    "reply",
    "scores",
    "outcomes",
    "values",
    "question",
    "chosen",
    "prompt",
)

# A group of each kind must name at least one of these.
_NEEDS = {
    "answers": ("answer", "reply"),
    "run_scores": ("scores",),
    "scores": ("values",),
    "summaries": ("values",),
    "calls": ("prompt",),
    "questions": ("question",),
    "attempts": ("chosen", "correct"),
}


class Doubt(StrictModel):
    """Two readings fit. Whatever depends on `about` is not checked for this group."""

    about: Topic
    message: str
    # The manifest line that decides.
    decide: str


class Group(StrictModel):
    name: str
    origin: Trust = "declared"
    kind: Kind = "answers"
    population: Population = "model"
    skip: str | None = None
    # What skipped files are, and for a copy, the group that holds the original.
    part: SkippedPart | None = None
    copy_of: str | None = None

    files: Patterns = []
    exclude: Patterns = []
    # Each of these three is worked out from the file when it is left out.
    format: Format | None = None
    delimiter: str | None = Field(default=None, min_length=1, max_length=1)
    header: bool | None = None
    # A settings file near each data file, whose fields `labels` names as `@settings/KEY`.
    settings: str | None = None
    # DuckDB SQL over the files, which gives the group's rows.
    query: str | None = None

    item: Patterns = []
    answer: Patterns = []
    reply: Patterns = []
    status: Patterns = []
    scores: Patterns = []
    # Numbers that stand beside each run and are not its answers or scores, such as its result in a task.
    outcomes: Patterns = []
    prompt: Patterns = []
    legend: Patterns = []
    step: Patterns = []
    run: Patterns = []
    baseline_run: Patterns = []
    question: Patterns = []
    right: Patterns = []
    chosen: Patterns = []
    correct: Patterns = []
    values: dict[str, Statistic] = {}

    instrument: str | None = None
    # The lowest and highest option, where the questionnaire was not answered on its key's own scale.
    scale: tuple[int, int] | None = None
    # The scale was worked out from the answers, so it cannot show that any of them is off the scale.
    scale_inferred: bool = False
    # The numbers that the files give to the first and last item. Numbers outside them are not this group's.
    first_item: int = Field(default=1, ge=0)
    last_item: int | None = None
    item_names: list[str] = []
    options: list[str] = []
    all_items: bool = False
    in_parts: bool = False
    keyed: bool = False
    # Each answer is a mean over samples or probabilities, so it may lie between two options.
    item_means: bool = False
    cycles: bool = False
    copies: bool = False

    # Every capture is a label too. These keys are applied in this order.
    labels: dict[str, Patterns] = {}
    fixed: dict[str, str] = {}
    levels: dict[str, list[str]] = {}
    ignore: dict[str, list[str]] = {}
    split: dict[str, Patterns] = {}
    lookup: dict[str, dict[str, dict[str, str]]] = {}
    where: dict[str, list[str]] = {}
    rename: dict[str, dict[str, str]] = {}
    baseline: dict[str, list[str]] = {}
    attributes: list[str] = []

    evidence: list[str] = []
    doubts: list[Doubt] = []

    @model_validator(mode="after")
    def _can_be_read(self) -> "Group":
        for pattern in self._patterns():
            captures(pattern)
        if self.files and self.skip is None and not self.query and not self.names_its_rows:
            needs = " or ".join(f"`{key}`" for key in _NEEDS[self.kind])
            raise ValueError(f"a group of {self.kind} needs {needs}")
        if self.skip is None and (self.part or self.copy_of):
            raise ValueError("`part` and `copy_of` describe files that are left out, so they need `skip`")
        if self.skip is None and self.population == "human" and not self.holds_runs:
            raise ValueError("only people's answers and run scores are read, so leave this out with `skip`")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("`scale` must give the lowest option and then the highest")
        if self.last_item is not None and self.last_item < self.first_item:
            raise ValueError("`last_item` must not be below `first_item`")
        if self.holds_runs and (taken := sorted(RESERVED.intersection(self.label_names()))):
            raise ValueError(
                f"the tables use the name `{taken[0]}`, so call that label `{taken[0]}_label`, "
                "or `repeat` or `respondent` if it is one"
            )
        return self

    @property
    def trust(self) -> Trust:
        return self.origin

    @property
    def holds_runs(self) -> bool:
        return self.kind in ("answers", "run_scores")

    @property
    def names_its_rows(self) -> bool:
        """Whether the group names a field that its kind requires, such as `answer` or `reply`."""
        return self.kind not in _NEEDS or any(getattr(self, key) for key in _NEEDS[self.kind])

    @property
    def attribute_columns(self) -> list[str]:
        """A label `population` with levels of its own, such as students, becomes `stated_population`."""
        return ["stated_population" if name == "population" else name for name in self.attributes]

    def fields(self) -> list[str]:
        """Every field that the group reads."""
        named = [*(getattr(self, key) for key in ("values", *FIELDS)), *self.labels.values()]
        return [field for some in named for field in some]

    def _patterns(self) -> list[str]:
        named = [getattr(self, key) for key in ("files", "exclude", "values", *FIELDS)]
        return [each for some in (*named, *self.labels.values(), *self.split.values()) for each in some]

    def label_names(self) -> list[str]:
        """The labels that this group gives its rows, in the order in which they are written."""
        labelling = [pattern for pattern in self._patterns() if pattern not in self.outcomes]
        names = [name for pattern in labelling for name in captures(pattern)]
        looked_up = [name for codes in self.lookup.values() for labels in codes.values() for name in labels]
        names = list(dict.fromkeys([*names, *self.labels, *self.fixed, *looked_up]))
        return [name for name in names if name not in (*self.split, "item") and not name.startswith("_")]

    def reading(self) -> str:
        """One plain line that says how these files are read."""
        if self.skip is not None:
            return f"skipped: {self.skip}"
        if self.kind == "unknown":
            return "not understood"
        what = ("people's " if self.population == "human" else "") + self.kind.replace("_", " ")
        parts = [f"{what} to {self.instrument}" if self.instrument else what]
        if self.query:
            parts.append("rows and labels from a query")
        for key in _FIELDS_IN_READING:
            if fields := getattr(self, key):
                parts.append(f"{key} from {listed((f'`{field}`' for field in fields), 3)}")
        if names := [name for name in self.label_names() if name != "trait" or not self.holds_runs]:
            parts.append(f"{'also ' if self.query else ''}labelled by {listed(names, 8)}")
        return "; ".join(parts)
