"""Arms: the ways of asking."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, StrictBool, model_validator

from audit.core.errors import AuditError
from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.manifest.base import StrictModel
from audit.core.wording import listed
from reanalysis.ablation.ratings import GATE, PROBE

# The calls that belong to no arm go by these names in tables.
_RESERVED = {"baseline", GATE, PROBE}


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w .-]{0,59}", text):
        raise ValueError("a name has up to 60 letters, digits, spaces, dots and dashes")
    return text


def _amount(value: object) -> object:
    if not isinstance(value, int) or value < 0:
        raise ValueError("it must be true, false or a number")
    return value


# Safe in a call's id, a command line and a table.
Name = Annotated[str, AfterValidator(_name)]
# All, none, or so many.
Amount = Annotated[bool | int, BeforeValidator(_amount)]


class Arm(StrictModel):
    about: str = ""
    scores: StrictBool = False
    # A number takes that many items, spread over the traits.
    answers: Amount = False
    # A number keeps that many of the latest turns.
    history: Amount = False
    shuffle: StrictBool = False
    reverse_scale: StrictBool = False
    paraphrase: StrictBool = False
    all_items: StrictBool = False
    # In a run with such an arm, every other call has reasoning off.
    reasoning: StrictBool = False
    # Whose scores and answers are shown: the model's, a random sheet's, or filler of their length.
    record: Literal["baseline", "planted", "filler"] = "baseline"
    # The arm that this one is compared with, and what the difference is the effect of.
    against: str | None = None
    isolates: str = ""

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if self.all_items and (self.history or self.shuffle):
            raise ValueError("`all_items` is one message in the items' order, with no `history` or `shuffle`")
        if self.all_items and self.record == "planted":
            raise ValueError(
                "copying is counted item by item, so `all_items` cannot go with a planted record"
            )
        if self.reverse_scale and self.shows_record:
            raise ValueError("a record is on the usual scale, so it cannot go with `reverse_scale`")
        return self

    @property
    def shows_record(self) -> bool:
        return bool(self.scores or self.answers)

    @property
    def shows_baseline(self) -> bool:
        return self.record == "baseline" and self.shows_record

    @property
    def switches(self) -> dict[str, Any]:
        return self.model_dump(exclude={"about", "against", "isolates"})


class _ArmsFile(StrictModel):
    version: Literal[1] = 1
    arms: dict[Name, Arm]


def known_arms(package: str | None, own_file: Path | None) -> dict[str, Arm]:
    """Those of a protocol's `arms.toml`, and the user's."""
    known = _parse(files(str(package)).joinpath("arms.toml").read_text(encoding="utf-8"), "arms.toml")
    if own_file:
        own = _parse(read_settings_text(own_file), str(own_file))
        if taken := sorted(own.keys() & {*known, *_RESERVED}):
            raise AuditError(f"{own_file}: {listed(taken)} is built in. Give your arm another name.")
        known |= own
        for name, arm in own.items():
            if arm.against is not None and arm.against not in known.keys() - {name}:
                raise AuditError(f"{own_file}: arms.{name}.against: {arm.against!r} is not another arm.")
    return known


def chosen_arms(names: Sequence[str], known: dict[str, Arm]) -> dict[str, Arm]:
    """They come in the order of their definition, however they were asked for."""
    wanted = set(names)
    if not wanted or wanted - known.keys():
        fault = f"There is no arm {listed(sorted(wanted - known.keys()))}" if wanted else "--arms is empty"
        raise AuditError(f"{fault}. The arms are {listed(known, most=30)}.")
    return {name: _compared_within(name, known, wanted) for name in known if name in wanted}


def _compared_within(name: str, known: dict[str, Arm], wanted: set[str]) -> Arm:
    """If an arm's partner is not run, it is compared with that partner's partner, and so on."""
    arm, against = known[name], known[name].against
    for _ in known:
        if against is None or against in wanted:
            break
        against = known[against].against
    if against == arm.against and against in wanted:
        return arm
    return arm.model_copy(update={"against": against if against in wanted - {name} else None, "isolates": ""})


def _parse(text: str, name: str) -> dict[str, Arm]:
    return validated(_ArmsFile, parse_toml(text, name), name).arms
