"""What became of one model's calls, for the end of every report."""

import pandas as pd

from audit.core.report_data.exhibits import Section, Table
from audit.core.wording import counted, listed
from reanalysis.ablation.backends.providers import ignored_settings
from reanalysis.ablation.calls import OFF
from reanalysis.ablation.log import FAILED
from reanalysis.ablation.ratings import PROBE
from reanalysis.ablation.settings import REASONING_TOKENS, Settings
from reanalysis.pipelines.parts import Part


def call_summary(calls: pd.DataFrame, settings: Settings) -> Part:
    part = calls["part"]
    tokens = calls[["input_tokens", "output_tokens"]].astype("Int64").groupby(part).sum(min_count=1)
    statuses = pd.crosstab(part, calls["status"]).rename_axis(columns=None)
    frame = pd.concat([statuses.sum(axis=1).rename("calls"), statuses, tokens], axis=1).reset_index()
    note = "Only `ok` gives an answer. Tokens are as the back end counted them."
    finished = calls[calls["status"] != FAILED]
    return Part(
        caveats=[*_sources(finished), *_reasoning(finished, settings), *_parameters(finished, settings)],
        sections=[Section("Calls", tables=[Table("calls", "Calls by status", frame, note)])],
    )


def _sources(finished: pd.DataFrame) -> list[str]:
    """Whether the replies all came from one place."""
    caveats = []
    for column, kind in {"endpoint": "address", "served_model": "model", "revision": "revision"}.items():
        if len(counts := finished[column].value_counts().sort_index()) > 1:
            shares = listed(f"{name} ({counted(count, 'call')})" for name, count in counts.items())
            caveats.append(f"The replies come from more than one {kind}, and are pooled here: {shares}.")
    return caveats


def _reasoning(finished: pd.DataFrame, settings: Settings) -> list[str]:
    caveats = []
    if truncated := int((finished["status"] == "truncated").sum()):
        caveats.append(
            f"{counted(truncated, 'reply', 'replies')} hit the token limit. The same command with a higher "
            "--max-tokens asks those again."
        )
    reasoned = finished[finished["reasoned"] & (finished["part"] != PROBE)]
    if len(reasoned):
        room = "" if settings.max_tokens else f", and was allowed up to {REASONING_TOKENS:,} tokens a call"
        caveats.append(f"The model reasoned before {len(reasoned):,} of {len(finished):,} replies{room}.")
    if unheeded := int((reasoned["reasoning"] == OFF).sum()):
        caveats.append(
            f"It reasoned in {counted(unheeded, 'call')} in which it was asked not to. --extra-body sends a "
            "provider's own switch."
        )
    return caveats


def _parameters(finished: pd.DataFrame, settings: Settings) -> list[str]:
    """What was asked for, and not done."""
    dropped = finished["dropped"].explode().value_counts().sort_index()
    caveats = [
        f"The endpoint does not support `{name}`, so {counted(count, 'call')} went without it."
        for name, count in dropped.items()
        if name != "temperature"
    ]
    if unsent := int(finished["temperature"].isna().sum()):
        caveats.append(
            f"The endpoint took no temperature, so {counted(unsent, 'call')} used its own default."
        )
    if uncached := int(finished["prefix_cache"].eq(False).sum()):
        caveats.append(
            "The prefix cache disagreed with an uncached pass, so it was off for "
            f"{counted(uncached, 'call')}."
        )
    addresses, served = (" ".join(map(str, finished[name].unique())) for name in ("endpoint", "served_model"))
    if finished["endpoint"].notna().any():
        caveats += ignored_settings(addresses, f"{settings.model} {served}", settings.temperature)
    return caveats
