"""Plans an ablation and runs it, then turns its log into a release and a report."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.manifest.files import to_toml
from audit.core.manifest.schema import OWN_MANIFEST
from audit.core.opening.stages import open_release
from audit.core.output.redaction import redacted, shown_address, shown_path, without_keys
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.commands import command_line
from audit.core.report_data.describing import provenance
from audit.core.report_data.provenance import Provenance, ReleaseInfo
from audit.core.wording import listed
from audit.results import Analysed, Loaded
from reanalysis.ablation import folder
from reanalysis.ablation.backends.base import Connection
from reanalysis.ablation.backends.registry import full_spec, is_local, shown_spec
from reanalysis.ablation.plan import Plan
from reanalysis.ablation.prices import Price, listed_price
from reanalysis.ablation.protocols.base import Protocol, Stored
from reanalysis.ablation.protocols.registry import configured, protocol_class
from reanalysis.ablation.runner import Pace
from reanalysis.ablation.settings import Settings, Shard
from reanalysis.ablation.study import Study
from reports.write import write_analysis

Place = Path | str
OneOrMore = str | Sequence[str] | None
_FILE_OPTIONS = {"items", "arms_file", "prompts", "personas", "conditions", "paraphrases", "source"}


@dataclass(repr=False)
class Ablated(Analysed):
    """A run's report. `made` counts the calls sent this time, and `reused` those that the log held."""

    made: int = 0
    reused: int = 0


def ablate(
    protocol: str,
    *,
    model: OneOrMore = None,
    out: Place | None = None,
    dry_run: bool = False,
    seed: int = 0,
    temperature: float | None = None,
    max_tokens: int | None = None,
    reasoning: str | None = None,
    extra_body: str | Mapping[str, Any] | None = None,
    shard: str = "1/1",
    base_url: OneOrMore = None,
    key_env: OneOrMore = None,
    price: OneOrMore = None,
    timeout: float = Connection.timeout,
    offline: bool = False,
    concurrency: int = 8,
    retries: int = 5,
    max_calls: int | None = None,
    max_cost: float | None = None,
    keep_going: bool = False,
    approve: Callable[[Plan], None] = lambda plan: None,
    **options: Any,
) -> Ablated | Plan:
    """Run a protocol on one or more models, or resume it, and write `out`. `options` are the protocol's own.

    A run that stops early gives a result whose `exit_status()` is 3. A dry run gives its plan, and needs no
    `model` or `out`. Otherwise `approve` sees the plan before any call, and may raise to stop.
    """
    design, hidden = _keyless(configured(protocol, options, offline))
    specs = [full_spec(each) for each in _several(model)]
    models = [shown_spec(spec) for spec in specs]
    if not dry_run and not (models and out):
        raise AuditError("--model and --out are needed, except with --dry-run.")
    if len(set(models)) < len(models):
        raise AuditError("--model names one model twice.")
    place, addresses = Path(out) if out else None, [shown_address(url) for url in _several(base_url)]
    if not (place and folder.holds_replies(place)):
        design.check_new_run()
        reasoning = reasoning or design.default_reasoning
    elif not models:
        models = folder.read_settings(place).models
    shared = Connection(timeout=timeout, offline=offline, extra_body=_extra_fields(extra_body))
    connections = _connections(models, shared, base_url, key_env)
    connections |= {
        name: replace(connections[name], spec=spec) for name, spec in zip(models, specs, strict=False)
    }
    given = _for_each_endpoint("--price", price, models)
    prices = {
        name: Price.parse(given[name]) if name in given else listed_price(name, connections[name])
        for name in models
    }
    if max_cost is not None and (unpriced := [name for name in models if not prices[name]]):
        raise AuditError(
            f"--max-cost needs a price, and the list has none for {unpriced[0]}. Give --price IN,OUT."
        )
    fields = {
        "protocol": protocol,
        "model": "",
        "seed": seed,
        "temperature": temperature,
        "max_tokens": max_tokens,
        "reasoning": reasoning,
        "extra_body": redacted(shared.extra_body),
        "shard": Shard.parse(shard),
        "design": design.model_dump(mode="json", exclude_defaults=True),
    }
    wanted = validated(Settings, fields, "").with_models(models or [""])
    limits = {"max_calls": max_calls, "max_cost": max_cost, "keep_going": keep_going}
    pace = validated(Pace, {"concurrency": concurrency, "retries": retries, **limits}, "")
    plan = Study(design, folder.continued(place, wanted) if place else wanted, place).plan(
        connections, prices
    )
    plan.notes.extend(hidden)
    if dry_run or not place:
        return plan
    approve(plan)
    with folder.claimed(place, wanted) as settings:
        study = Study(design, settings, place)
        tally = study.ask(connections, prices, pace, plan)
        gaps = (
            [f"{tally.problem} Finished calls are logged, and the same command resumes."]
            if tally.problem
            else []
        )
        gaps += study.missing([name for name in settings.models if name not in models])
        report = _report(place, study, gaps, _command(settings, addresses, options))
        return Ablated(*report, tally.made, tally.reused)


def merge(shards: Iterable[Place], *, out: Place) -> Ablated:
    """Join the folders of shards, or of models, into the folder that one run would have made.

    It calls no model.
    """
    folders = [Path(shard) for shard in shards]
    with folder.merged(folders, Path(out)) as settings:
        design = validated(protocol_class(settings.protocol), settings.design, folder.SETTINGS_FILE)
        study = Study(design, settings, Path(out))
        command = command_line(["ablate", "merge", *folders], {})
        return Ablated(*_report(Path(out), study, study.missing(settings.models), command))


def _keyless(design: Protocol) -> tuple[Protocol, list[str]]:
    """With a note for the plan. The log holds what was sent, so a key is hidden before either sees it."""
    fields = design.model_dump(mode="json", exclude_defaults=True)
    if (hidden := without_keys(fields)) is fields:
        return design, []
    where = listed(name for name in fields if hidden[name] != fields[name])
    note = f"What looks like an API key in the {where} is hidden, in the prompts too."
    return validated(type(design), hidden, ""), [note]


def _several(given: OneOrMore) -> list[str]:
    return [given] if isinstance(given, str) and given else list(given or ())


def _for_each_endpoint(flag: str, given: OneOrMore, models: list[str]) -> dict[str, str]:
    values, remote = _several(given), [name for name in models if not is_local(name)]
    if len(values) not in (0, 1, len(remote)):
        raise AuditError(
            f"Give {flag} once, or once for each of the {len(remote)} models that are not hf:, in order."
        )
    return dict(zip(remote, values * len(remote), strict=False))


def _connections(
    models: list[str], shared: Connection, base_url: OneOrMore, key_env: OneOrMore
) -> dict[str, Connection]:
    urls, keys = (
        _for_each_endpoint("--base-url", base_url, models),
        _for_each_endpoint("--key-env", key_env, models),
    )
    return {
        name: replace(shared, base_url=urls.get(name), key_env=keys.get(name, shared.key_env))
        for name in models
    }


def _extra_fields(given: str | Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        fields = json.loads(given if isinstance(given, str) else json.dumps(dict(given or {})))
    except (ValueError, TypeError):
        fields = None
    if not isinstance(fields, dict):
        raise AuditError("""--extra-body must be a JSON object, such as '{"top_p": 0.9}'.""")
    # The log, the plan and --max-cost rely on these.
    own = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"}
    own |= {name for name in ("temperature", "seed") if fields.get(name) is not None}
    if taken := sorted(fields.keys() & own):
        raise AuditError(f"--extra-body may not set `{taken[0]}`, which the run itself sets.")
    return fields


def _report(out: Path, study: Study, gaps: list[str], command: str) -> tuple[Analysis, Provenance]:
    analysis, stored, useless = study.results()
    stored.manifest.paper.caveats += ["This ablation is not finished."] * bool(gaps)
    gaps = gaps or useless
    about, tables = (
        Provenance(release=ReleaseInfo(name=stored.manifest.name or "", source=shown_path(out))),
        {},
    )
    # A release past the limits on input cannot be read back, and still has its report.
    with _noting_failure("The release", gaps):
        about, tables["answers.parquet"] = _publish(out, stored)
    about.release.notices, about.run.command = [], command
    about.incomplete = gaps + about.incomplete
    with _noting_failure("The report", about.incomplete):
        write_analysis(analysis, about, out, tables)
    return analysis, about


@contextmanager
def _noting_failure(what: str, gaps: list[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, AuditError) as error:
        gaps.append(f"{what} could not be written ({error}). The same command writes it from the log.")


def _publish(out: Path, stored: Stored) -> tuple[Provenance, pd.DataFrame]:
    """Write the release, and read it back as any other, so that `answers.parquet` is what `load` gives."""
    for name, content in (stored.files | {OWN_MANIFEST: to_toml(redacted(stored.manifest)).encode()}).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    release = open_release(str(out.resolve()), offline=True)
    loaded = Loaded(release, provenance(release))
    return loaded.provenance, loaded.answers if len(loaded.answers) else loaded.attempts


def _command(settings: Settings, addresses: list[str], options: dict[str, Any]) -> str:
    """For a reader of the report to rerun."""
    repeated = [("--model", name) for name in settings.models] + [("--base-url", url) for url in addresses]
    flags = settings.model_dump(include={"seed", "temperature", "max_tokens", "reasoning"})
    flags["extra_body"] = json.dumps(settings.extra_body) if settings.extra_body else None
    flags["shard"] = settings.shard.of > 1 and str(settings.shard)
    for name, value in options.items():
        is_file = name in _FILE_OPTIONS and isinstance(value, str)
        flags[name] = (shown_address(value) if "://" in value else Path(value)) if is_file else value
    return command_line(["ablate", settings.protocol, *(word for pair in repeated for word in pair)], flags)
