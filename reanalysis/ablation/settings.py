"""What defines a run. The run's folder stores it, and then accepts only the same run, or a larger one."""

import re
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from pydantic import Field

from audit.core.errors import AuditError
from audit.core.manifest.base import StrictModel

# The limit on a reply once a model is seen to reason, unless the user sets one.
REASONING_TOKENS = 8192


class Shard(NamedTuple):
    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """`I/N`. 0/N is N/N, so that job arrays may count from 0 or from 1."""
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not match or not int(match[2]) or int(match[1]) > int(match[2]):
            raise AuditError(f"--shard {text!r} is not I/N with I at most N, such as 2/8.")
        return cls(int(match[1]) or int(match[2]), int(match[2]))

    def holds(self, position: int) -> bool:
        return position % self.of == self.number - 1

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


class Settings(StrictModel):
    version: Literal[1] = 1
    protocol: str
    model: str
    more_models: list[str] = []
    seed: int = 0
    # None leaves each call with the protocol's own value.
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    max_tokens: int | None = Field(default=None, ge=1)
    reasoning: Literal["off", "minimal", "low", "medium", "high"] | None = None
    extra_body: dict[str, Any] = {}
    shard: Shard = Shard()
    # The protocol's fields, with every file that it was given read in.
    design: dict[str, Any] = {}

    @property
    def models(self) -> list[str]:
        return [self.model, *self.more_models]

    def with_models(self, models: list[str]) -> "Settings":
        first, *more = dict.fromkeys(models)
        return self.model_copy(update={"model": first, "more_models": more})

    def differences(self, other: "Settings") -> list[str]:
        mine, theirs = self._flat(), other._flat()
        return [
            _difference(key, mine.get(key), theirs.get(key))
            for key in mine | theirs
            if mine.get(key) != theirs.get(key)
        ]

    def _flat(self) -> dict[str, Any]:
        return self.design | self.model_dump(mode="json", exclude={"design"}) | {"shard": str(self.shard)}


def _difference(key: str, before: Any, after: Any) -> str:
    if any(isinstance(value, dict | list) for value in (before, after)):
        return key
    return f"{key} ({before} there, {after} here)"


def derived_seed(seed: int, *names: object) -> int:
    """The same for the same names, whatever the shard or the order of calls. It fits 31 bits."""
    return int.from_bytes(sha256("/".join(map(str, (seed, *names))).encode()).digest()[:4]) >> 1
