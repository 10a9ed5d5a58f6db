"""Finds models that answered different forms of one questionnaire."""

from collections import defaultdict
from itertools import combinations

import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.report_data.findings import Finding
from checks.data._wording import models_of, places


def unlike_forms(runs: pd.DataFrame, instruments: dict[str, Instrument]) -> list[Finding]:
    """One finding for each questionnaire of which some two models have no form in common."""
    firsts = runs[runs["model"].notna()].drop_duplicates(["experiment", "instrument", "model"])
    families = {name: _family(key) for name, key in instruments.items() if name in builtin()}
    firsts = firsts.assign(_family=firsts["instrument"].map(families)).dropna(subset="_family")
    findings = []
    for _, same in firsts.groupby(["experiment", "_family"], dropna=False):
        lengths: dict[str, set[int]] = defaultdict(set)
        for model, name in zip(same["model"], same["instrument"], strict=True):
            lengths[model].add(instruments[name].n_items)
        if any(not one & other for one, other in combinations(lengths.values(), 2)):
            findings.append(_finding(same, instruments))
    return findings


def _family(key: Instrument) -> str:
    """Forms share the start of their name and their traits, as `bfi-10` and `bfi-44` do."""
    return " ".join([key.name.partition("-")[0], *sorted(key.traits)])


def _finding(firsts: pd.DataFrame, instruments: dict[str, Instrument]) -> Finding:
    forms = dict(list(firsts.groupby("instrument")))
    told = [
        f"{models_of(some)} answered {name} ({instruments[name].n_items} items)"
        for name, some in forms.items()
    ]
    return Finding(
        severity="warning",
        cause="Models answered different forms of a questionnaire",
        message=f"Not every model answered the same form: {'; '.join(told)}. A difference between these "
        "models may come from the form.",
        subject={"questionnaire": firsts["_family"].iloc[0].partition(" ")[0]},
        observed={name: some["model"].tolist() for name, some in forms.items()},
        expected="one form for every model",
        count=len(firsts),
        locations=places(firsts),
    )
