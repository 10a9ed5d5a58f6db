"""What a protocol is."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from audit.core.manifest.base import StrictModel
from audit.core.manifest.schema import Manifest
from audit.core.report_data.analysis import Analysis
from reanalysis.ablation.calls import Unit
from reanalysis.ablation.settings import Settings


@dataclass(frozen=True)
class Stored:
    """The release that a run becomes, beside its log."""

    manifest: Manifest
    # By path in the folder.
    files: dict[str, bytes]


class Protocol(StrictModel):
    """An experiment. Its fields are stored, and must be enough to play and analyse it again.

    `calls` is one model's `Log.frame()`: a row for each call, with its labels. It is never empty, and the
    run may be incomplete or one shard.
    """

    @classmethod
    @abstractmethod
    def configure(cls, *args: Any, **options: Any) -> Self:
        """Build it from a user's options, reading their files. It is given `offline` if it names it."""

    @abstractmethod
    def units(self, seed: int) -> list[Unit]:
        """In a fixed order. Anything random comes from `derived_seed(seed, ...)`."""

    @abstractmethod
    def power(self, calls: pd.DataFrame | None) -> list[str]:
        """Sentences on the smallest effects that it can detect: by a pilot's calls, or else by assumption."""

    def check_new_run(self) -> None:
        """Raises `AuditError` if this design may only be resumed, and not started afresh."""

    @property
    def default_reasoning(self) -> str | None:
        return None

    @abstractmethod
    def store(self, calls: pd.DataFrame, settings: Settings) -> Stored: ...

    @abstractmethod
    def analyse(self, calls: pd.DataFrame, settings: Settings) -> Analysis:
        """Its first section is the validity gate."""
