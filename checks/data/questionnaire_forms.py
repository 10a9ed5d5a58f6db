"""Models answered different forms of one questionnaire.

Method: Built-in questionnaires with the same name and traits, such as BFI-10 and BFI-44, are forms of one.
It is reported if, within one experiment, some two models answered no form of the same length. Runs that name
no model are left out.

Consequence: Forms differ in their items and their reliability, so a difference between these models may come
from the form.

Example: Two models answer the 10 items of the BFI-10, and a third the 44 of the BFI, in files named "bfi".

Remedy: Give every model the same form, or compare them only on the items that all answered.
"""

from collections import defaultdict
from itertools import combinations

import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from checks.data._scope import settled
from checks.data._wording import models_of, places
from checks.outcome import Outcome


def check(release: Release, runs: pd.DataFrame) -> Outcome:
    runs, left_out = settled(release, runs, "items", "model")
    instruments = release.tables.instruments
    families = {name: _family(key) for name, key in instruments.items() if name in builtin()}
    firsts = runs.drop_duplicates(["experiment", "instrument", "model"])
    firsts = firsts.assign(_family=firsts["instrument"].map(families)).dropna(subset=["model", "_family"])
    outcome = Outcome(0, left_out=left_out)
    for _, same in firsts.groupby(["experiment", "_family"], dropna=False):
        lengths: dict[str, set[int]] = defaultdict(set)
        for model, name in zip(same["model"], same["instrument"], strict=True):
            lengths[model].add(instruments[name].n_items)
        outcome.examined += len(lengths) if len(lengths) > 1 else 0
        if any(not one & other for one, other in combinations(lengths.values(), 2)):
            outcome.findings.append(_finding(same, instruments))
    if not outcome.examined:
        left_out.append("no built-in questionnaire was answered by two or more named models")
    return outcome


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
