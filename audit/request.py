"""What a user asked to have read, and how a report records that."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from audit.core.errors import AuditError
from audit.core.opening.locating import catalogue_entry
from audit.core.opening.stages import open_release
from audit.core.release import Release
from audit.core.report_data.commands import command_line
from audit.core.report_data.provenance import Provenance
from audit.core.sources.targets import parse_target
from audit.results import Loaded

Place = Path | str
Target: TypeAlias = Place | pd.DataFrame | Loaded
Declared = Place | Mapping[str, Any] | None
About = TypeVar("About", bound=Provenance)


@dataclass(frozen=True, eq=False)
class Request:
    target: Target
    source: Place | None = None
    manifest: Declared = None
    offline: bool = False
    waivers: Place | None = None
    paper: Place | None = None
    humans: Place | None = None

    def open(self) -> Release:
        if isinstance(self.target, Loaded):
            if self.source or self.manifest:
                raise AuditError("a Loaded has been read already, so pass `source` and `manifest` to `load`")
            release = self.target.release
            return replace(release, manifest=release.manifest.model_copy(deep=True), cached_at=None)
        target: Any = self.target if isinstance(self.target, pd.DataFrame) else str(self.target)
        if self.source and not isinstance(target, str):
            raise AuditError("`source` goes with a name that `audit list` shows, not with a data frame")
        manifest: Any = self.manifest
        return open_release(target, str(self.source) if self.source else None, manifest, self.offline)

    def people(self) -> Release | None:
        return open_release(str(self.humans), None, None, self.offline) if self.humans else None

    @property
    def inputs(self) -> list[Path]:
        """The files that are read, which writing the result must not remove."""
        given = (self.target, self.source, self.manifest, self.waivers, self.paper, self.humans)
        places = [place for place in given if isinstance(place, str | os.PathLike)]
        earlier = self.target.inputs if isinstance(self.target, Loaded) else []
        return earlier + [Path(place).absolute() for place in places if os.path.isfile(place)]  # noqa: PTH113

    def recorded_in(self, about: About, release: Release, command: str, **options: object) -> About:
        """Adds the command that gives the same result, and a notice if the commit may be out of date."""
        about.run.command = self._command(command, options)
        about.release.notices = [*outdated(release), *about.release.notices]
        about.incomplete = [*outdated(release), *about.incomplete]
        return about

    def _command(self, name: str, options: dict[str, object]) -> str:
        """Empty for a data frame or a dict, which no command can name."""
        files = {"waivers": self.waivers, "paper": self.paper, "humans": self.humans}
        options = {flag: place and Path(place) for flag, place in files.items()} | options
        if isinstance(self.target, Loaded):
            loading = self.target.provenance.run.command.removeprefix("audit load")
            return loading and f"audit {name}{loading}{command_line([], options).removeprefix('audit')}"
        if isinstance(self.target, pd.DataFrame) or isinstance(self.manifest, Mapping):
            return ""
        reading = {
            "source": self.source and parse_target(str(self.source)).shown,
            "manifest": self.manifest and Path(self.manifest),
            "offline": bool(self.offline),
        }
        return command_line([name, _shown(str(self.target))], reading | options)


def outdated(release: Release) -> list[str]:
    return [release.snapshot.outdated] if release.snapshot and release.snapshot.outdated else []


def _shown(target: str) -> str:
    if catalogue_entry(target):
        return target
    shown = parse_target(target).shown
    return f"./{shown}" if shown.startswith("-") or catalogue_entry(shown) else shown
