"""Keeps each check's outcome beside the cached tables, so that the same audit is not worked out twice.

Waivers and the choice of checks are applied afterwards, so they are no part of the key.
"""

import base64
import gzip
import hashlib
import io
import json
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from audit.core.opening.cache import code_version
from audit.core.output.redaction import redacted
from audit.core.release import Release
from audit.core.report_data.exhibits import Figure, Table
from audit.core.report_data.findings import CheckResult, ClaimResult, Finding
from checks.engine import Engine
from checks.outcome import Outcome
from checks.registry import Check


class KeepingEngine(Engine):
    def __init__(self, release: Release) -> None:
        super().__init__(release)
        self._folder = _folder_for(release)

    def run(self, check: Check) -> tuple[CheckResult, Outcome]:
        if self._folder is None:
            return super().run(check)
        file = self._folder / f"{check.name}.json.gz"
        # The checksum of gzip shows a file that is damaged, or is still being written.
        with suppress(OSError, EOFError, zlib.error, ValueError):
            return _restored(gzip.decompress(file.read_bytes()))
        result, outcome = super().run(check)
        is_damaged = self._release.snapshot and self._release.snapshot.damaged
        # An outcome that quotes a secret is never written down.
        if result.status != "error" and not is_damaged and redacted(pair := (result, outcome)) is pair:
            _keep(file, result, outcome)
        return result, outcome


def _folder_for(release: Release) -> Path | None:
    """The tables' own place stands for the files. The name stands for all else that a check can see."""
    if release.cached_at is None or release.snapshot is None:
        return None
    seen = {name: value for name, value in vars(release).items() if name not in ("tables", "snapshot")}
    seen |= {"source": release.snapshot.source, "commit": release.snapshot.commit}
    seen["manifest"] = release.manifest.model_dump()
    key = ascii([seen, code_version("checks"), code_version("reanalysis")])
    return release.cached_at / f"checks-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


def _keep(file: Path, result: CheckResult, outcome: Outcome) -> None:
    """Only what comes back exactly as it was. Failing to keep it only costs time later."""
    with suppress(OSError, TypeError, ValueError, pa.ArrowException):
        data = json.dumps([result, outcome], default=_plain).encode()
        if _are_equal(outcome, _restored(data)[1]):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(gzip.compress(data, compresslevel=1))


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return base64.b64encode(value.to_parquet()).decode()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, BaseModel | Outcome | Table | Figure):
        return vars(value)
    raise TypeError(f"{type(value).__name__} cannot be kept")


def _restored(data: bytes) -> tuple[CheckResult, Outcome]:
    result, outcome = json.loads(data)
    outcome["findings"] = [*map(Finding.model_validate, outcome["findings"])]
    outcome["claims"] = [*map(ClaimResult.model_validate, outcome["claims"])]
    outcome["exhibits"] = [*map(_table, outcome["exhibits"])]
    return CheckResult.model_validate(result), Outcome(**outcome)


def _table(kept: dict[str, Any]) -> Table:
    kept["frame"] = pd.read_parquet(io.BytesIO(base64.b64decode(kept["frame"])))
    kept["figure"] = kept["figure"] and Figure(**kept["figure"])
    return Table(**kept)


def _are_equal(one: Outcome, other: Outcome) -> bool:
    tables = zip(one.exhibits, other.exhibits, strict=True)
    are_tables_equal = all(first.frame.equals(second.frame) for first, second in tables)
    return are_tables_equal and replace(one, exhibits=[]) == replace(other, exhibits=[])
