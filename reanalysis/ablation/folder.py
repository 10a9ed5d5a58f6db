"""A run's folder: who may use it, and the joining of shards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import orjson
from filelock import FileLock, Timeout

from audit.core.errors import AuditError
from audit.core.inputs.settings import read_settings_text, validated
from audit.core.manifest.schema import OWN_MANIFEST
from audit.core.wording import listed
from reanalysis.ablation import log
from reanalysis.ablation.backends.registry import shown_spec
from reanalysis.ablation.settings import Settings, Shard

SETTINGS_FILE = "ablation.json"
LOCK_FILE = ".ablation.lock"
_WRITTEN = (
    OWN_MANIFEST,
    log.FOLDER,
    "answers",
    "answers.parquet",
    "report.html",
    "report.json",
    "report.md",
    "tables",
    "figures",
)


@contextmanager
def claimed(out: Path, wanted: Settings) -> Iterator[Settings]:
    """Hold the folder, and give its settings. Raises `AuditError` if it is another run's, or in use."""
    if not (out / SETTINGS_FILE).exists():
        _refuse_to_overwrite(out)
    with _locked(out):
        settings = continued(out, wanted)
        if (out / SETTINGS_FILE).exists() and (stored := read_settings(out)) != settings:
            for position in range(len(_models_with_replies(out)), len(stored.models)):
                _discard(out, log.Log(out, position))
        draft = out / f".{SETTINGS_FILE}"
        unset = {name for name in ("more_models", "reasoning", "extra_body") if not getattr(settings, name)}
        draft.write_text(settings.model_dump_json(indent=2, exclude=unset) + "\n", encoding="utf-8")
        draft.replace(out / SETTINGS_FILE)
        yield settings


def continued(out: Path, wanted: Settings) -> Settings:
    """The settings of `out` once it takes this run. More runs, models or tokens extend what it holds."""
    kept = _models_with_replies(out)
    if not kept:
        return wanted  # Nothing of use was paid for, so a mistyped option does not cost the folder.
    stored = read_settings(out)
    # The token limit and the effort stay as they are unless they are given.
    carried = {name: getattr(wanted, name) or getattr(stored, name) for name in ("max_tokens", "reasoning")}
    settings = wanted.model_copy(update=carried).with_models([*kept, *wanted.models])
    grown = {
        "design": stored.design | _more_runs(stored, wanted),
        "max_tokens": max(stored.max_tokens or 0, settings.max_tokens or 0) or None,
    }
    differences = stored.model_copy(update=grown).with_models(settings.models).differences(settings)
    if not set(wanted.models) & set(stored.models):
        differences.insert(0, f"model ({stored.model} there, {wanted.model} here)")
    if differences:
        raise AuditError(
            f"{out} holds a run with another configuration: it differs in {listed(differences)}. "
            "Repeat that run's options to resume it, with more runs or models if need be, or choose "
            "another --out."
        )
    return settings


def holds_replies(out: Path) -> bool:
    return bool(_models_with_replies(out))


def _more_runs(stored: Settings, wanted: Settings) -> dict[str, int]:
    runs = wanted.design.get("runs", 0)
    return {"runs": runs} if runs > stored.design.get("runs", runs) else {}


def _models_with_replies(out: Path) -> list[str]:
    """Up to the last model that has replied. Earlier ones stay, since a model's position names its files."""
    models = read_settings(out).models if (out / SETTINGS_FILE).exists() else []
    while models and not log.Log(out, len(models) - 1).holds_a_reply():
        models.pop()
    return models


def _discard(out: Path, calls: log.Log) -> None:
    for unit in calls.units():
        for path in list(out.glob(f"*/{calls.path(unit).name}")):
            path.unlink()


def read_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise AuditError(f"{folder} is not the folder of an ablation: it has no {SETTINGS_FILE}.")
    try:
        settings = validated(Settings, orjson.loads(read_settings_text(path)), str(path))
    except orjson.JSONDecodeError as error:
        raise AuditError(f"{path} is not valid JSON: {error}") from None
    return settings.with_models([shown_spec(model) for model in settings.models])


@contextmanager
def merged(shards: Sequence[Path], out: Path) -> Iterator[Settings]:
    """Copy the logs of shards, or of models, into `out`, the whole run's folder, and hold it."""
    folders = list({folder.resolve(): folder for folder in shards}.values())
    if out.resolve() in [folder.resolve() for folder in folders]:
        raise AuditError(f"--out {out} is one of the folders to merge. Choose a new folder.")
    wanted = continued(out, _common_settings(folders))
    sources = {model: _unit_files([out] * holds_replies(out) + folders, model) for model in wanted.models}
    with claimed(out, wanted) as settings:
        for position, model in enumerate(settings.models):
            for unit, source in sources[model].items():
                log.Log(out, position).copy_from(source, unit)
        yield settings


def _common_settings(folders: list[Path]) -> Settings:
    if not folders:
        raise AuditError("Name the folders to merge.")
    parts = [read_settings(folder) for folder in folders]
    models = [model for part in parts for model in part.models]
    limit = max(part.max_tokens or 0 for part in parts) or None
    first, *others = (
        part.model_copy(update={"shard": Shard(), "max_tokens": limit}).with_models(models) for part in parts
    )
    for folder, settings in zip(folders[1:], others, strict=True):
        if differences := first.differences(settings):
            raise AuditError(
                f"{folder} is not a shard of the run in {folders[0]}: it differs in {listed(differences)}."
            )
    return first


def _unit_files(folders: list[Path], model: str) -> dict[str, log.Log]:
    """The log to take each unit from. Of two logs of one unit, one must be the start of the other."""
    chosen: dict[str, log.Log] = {}
    for folder in folders:
        if model not in (models := read_settings(folder).models):
            continue
        calls = log.Log(folder, models.index(model))
        for unit in calls.units():
            earlier = chosen.setdefault(unit, calls)
            if earlier is calls:
                continue
            mine, theirs = (each.fingerprints(unit) for each in (calls, earlier))
            if mine[: len(theirs)] != theirs[: len(mine)]:
                raise AuditError(
                    f"{earlier.path(unit)} and {calls.path(unit)} are two different runs of one baseline. "
                    "Leave one out."
                )
            chosen[unit] = calls if len(mine) > len(theirs) else earlier
    return chosen


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system releases this lock when its process ends, so a killed run leaves none behind."""
    lock = FileLock(folder / LOCK_FILE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise AuditError(
            f"Another run is using {folder}. Give each run and each shard its own --out."
        ) from None
    except OSError as error:
        raise AuditError(f"{folder} cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def _refuse_to_overwrite(out: Path) -> None:
    if taken := [name for name in _WRITTEN if (out / name).exists()]:
        raise AuditError(f"{out} is not an ablation's folder, and its {listed(taken)} would be overwritten.")
