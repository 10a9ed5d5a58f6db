"""A run as a release: files, and the groups that declare how they are read."""

from collections.abc import Sequence

import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.manifest.groups import Group
from audit.core.manifest.schema import Design, Manifest
from audit.core.wording import listed
from reanalysis.ablation import log
from reanalysis.ablation.folder import SETTINGS_FILE
from reanalysis.ablation.items import without_metadata
from reanalysis.ablation.protocols.base import Stored
from reanalysis.ablation.ratings import GATE, PROBE
from reanalysis.ablation.settings import Settings

_ANSWERS = "answers"
_LOG = Group(
    name="calls",
    kind="calls",
    files=[f"{log.FOLDER}/*.jsonl"],
    run=["run", "labels/run"],
    item=["labels/item"],
    step=["labels/step"],
    prompt=["messages"],
    reply=["reply"],
    status=["status"],
)
_DERIVED = Group(
    name="derived",
    files=["tables/**", "figures/**", "report.*", "answers.parquet", SETTINGS_FILE, ".ablation.*"],
    skip="the run's settings, or derived from its answers",
)


def manifest_of(settings: Settings, design: Design, groups: Sequence[Group]) -> Manifest:
    """The protocol's own groups, then the log, then what is not to be read."""
    return Manifest(
        name=f"{settings.protocol}-ablation",
        title=f"The {settings.protocol} protocol, rerun on {listed(settings.models)}",
        design=design,
        groups=[*groups, _LOG, _DERIVED],
    )


def json_lines(rows: pd.DataFrame, folder: str) -> dict[str, bytes]:
    """A file for each `unit`. JSON keeps a reply exactly as it came, which a CSV for spreadsheets cannot."""
    return {
        f"{folder}/{unit}.jsonl": part.drop(columns="unit").to_json(orient="records", lines=True).encode()
        for unit, part in rows.groupby("unit")
    }


def questionnaire_release(
    answers: pd.DataFrame,
    settings: Settings,
    design: Design,
    instrument: Instrument,
    factors: Sequence[str],
    attributes: Sequence[str] = (),
) -> Stored:
    """The release of a questionnaire's answers.

    `answers` has a row for each item: `unit`, `run`, `baseline` (a run), `respondent`, `repeat`, `role`,
    `item`, `reply`, `answer`, `status`, the factors and the attributes.
    """
    labels = ["model", "respondent", "repeat", "role", *factors, *attributes]
    rows = (
        answers[~answers["role"].isin([GATE, PROBE])]
        .assign(model=settings.model)
        .sort_values(["run", "item"])
    )
    prefix = log.prefix_of(answers["unit"].iloc[0]) if len(answers) else ""
    rows = rows.assign(
        run=prefix + rows["run"].astype("str"), baseline=prefix + rows["baseline"].astype("str")
    )
    rows = rows.astype({"item": "Int64", "answer": "Int64", "repeat": "Int64"})
    group = Group(
        name=_ANSWERS,
        files=[f"{_ANSWERS}/*.jsonl"],
        instrument=instrument.name,
        run=["run"],
        baseline_run=["baseline"],
        item=["item"],
        reply=["reply"],
        answer=["answer"],
        status=["status"],
        labels={label: [label] for label in labels},
        attributes=list(attributes),
    )
    manifest = manifest_of(settings, design, [group])
    if instrument.name not in builtin() or without_metadata(instrument) != without_metadata(
        builtin()[instrument.name]
    ):
        manifest.instruments = [instrument]
    columns = ["unit", "run", "baseline", *labels, "item", "reply", "answer", "status"]
    return Stored(manifest, json_lines(rows[columns], _ANSWERS))
