"""The manifest: one TOML file that says what is known about a release."""

from typing import Any, Literal

from pydantic import Field, model_validator

from audit.core.instruments.instrument import Instrument
from audit.core.manifest.base import StrictModel
from audit.core.manifest.claims import Claim, Reported
from audit.core.manifest.groups import Group

VERSION = 1
# A release may describe itself with a manifest of this name at its root.
OWN_MANIFEST = "trait-audit.toml"

Sign = Literal["+", "-", "?"]


class Source(StrictModel):
    url: str | None = None
    commit: str | None = None
    # A folder inside the catalogue, for a release that ships with the package.
    bundled: str | None = None
    ships_results: bool = True


class Paper(StrictModel):
    citation: str = ""
    # The figures were not read from the paper itself.
    second_hand: bool = False
    # Shown in every report.
    caveats: list[str] = []


class Design(StrictModel):
    """The study as its authors state it. What is left out is worked out from the data, or not checked."""

    kind: Literal["contexts", "before-after", "benchmark"] | None = None
    instrument: str | None = None
    # The factors whose levels are crossed to make the treated cells, and how many levels each has.
    factors: list[str] = []
    levels: dict[str, int] = {}
    runs_per_cell: int | None = Field(default=None, ge=1)
    # Fields above that we inferred, each with the end of "This assumes that ...". They give no errors.
    assumes: dict[str, str] = {}
    # What was sampled, and so what intervals are taken across: a label such as "scenario", or "run".
    unit: str | None = None
    # Label -> the factors within whose levels it is numbered afresh. `[]` says that it is crossed with them.
    nested: dict[str, list[str]] = {}
    # Factor -> the level that the others are compared with, where no run is a baseline.
    reference: dict[str, str] = {}
    # The authors' method for a contexts design, where it is known. Without it, nothing is "as published".
    published: Literal["normal-intervals"] | None = None
    # Cells whose ICC(3,k) fell below this are said to have been rerun.
    icc_threshold: float | None = Field(default=None, ge=0, le=1)
    # Whether that rule is also stated for respondents with a preset persona.
    icc_covers_presets: bool = False
    # Whether a prompt is meant to hold earlier scores, answers or turns.
    history: bool | None = None
    # How many contrasts one baseline is meant to serve.
    contrasts_per_baseline: int | None = Field(default=None, ge=1)
    # Table name -> event -> trait -> expected direction. The first table is the one that scores use.
    priors: dict[str, dict[str, dict[str, Sign]]] = {}
    # Named constants of the published metric, such as a threshold or the ends of a band.
    constants: dict[str, float] = {}


class Conclusion(StrictModel):
    """One of the paper's conclusions, and the registered rule that judges it in a re-analysis."""

    id: str
    text: str
    source: str = ""
    rule: str
    settings: dict[str, Any] = {}


class Manifest(StrictModel):
    version: Literal[1] = 1
    name: str | None = None
    title: str = ""
    synthetic: bool = False
    source: Source = Source()
    paper: Paper = Paper()
    design: Design = Design()
    # Factor -> level -> other spellings. It helps discovery; levels outside it still load.
    vocabulary: dict[str, dict[str, list[str]]] = {}
    instruments: list[Instrument] = []
    groups: list[Group] = []
    claims: list[Claim] = []
    conclusions: list[Conclusion] = []
    reported: list[Reported] = []

    @model_validator(mode="after")
    def _names_are_unique(self) -> "Manifest":
        for field, key in NAMED_LISTS.items():
            seen: set[str] = set()
            for entry in getattr(self, field):
                name = getattr(entry, key)
                if name in seen:
                    raise ValueError(f"two {field} have the {key} {name!r}")
                seen.add(name)
        return self


# An overlay replaces the entries of these lists one by one, by this key.
NAMED_LISTS = {"instruments": "name", "groups": "name", "claims": "id", "conclusions": "id", "reported": "id"}
