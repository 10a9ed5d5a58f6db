"""Logged prompts carry earlier scores or answers, or grow as the run goes on.

Method: Each run's logged prompts are read. Its last prompt is searched for the run's own earlier questions
and answers. Its first is searched for the answers or scores of an earlier run: chat turns that rate half
of the questionnaire, a list introduced as the respondent's earlier results, or the baseline's own scores. A
legend, a persona, a whole questionnaire in one prompt and a reflection in prose do not count. Findings are
given for each arm: warnings, or errors where `design.history` is false.

Consequence: A model that sees its earlier answers tends to repeat them. Stability then measures recall, and
a change mixes the condition with item order and the length of the prompt.

Example: In a mode called "new context", the prompt for item 50 holds all 50 questions.

Remedy: Ask each item in a fresh conversation, or add such an arm and report the difference.
"""

from functools import partial

import numpy as np
import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data import _history
from checks.data._grouping import parts
from checks.data._scope import settled
from checks.data._wording import Labels, named, places
from checks.outcome import NotChecked, Outcome

# A score that is quoted in a prompt may have been rounded to one decimal.
_ROUNDING = 0.05 + 1e-9


def check(release: Release, runs: pd.DataFrame, contrasts: pd.DataFrame, labels: Labels) -> Outcome:
    runs, left_out = settled(release, runs)
    seen = [
        _examine(
            calls, runs.loc[run_id], release.tables, partial(_is_baselines, run_id, runs, contrasts, release)
        )
        for batch in release.tables.calls()
        for run_id, calls in batch[batch["run_id"].isin(runs["run_id"])].groupby("run_id")
    ]
    if not seen:
        raise NotChecked("; ".join(left_out) or "the release logs no prompts for its runs")
    logged = pd.DataFrame(seen).join(runs.drop(columns=["run_id", "path", "line", "pointer"]), on="run_id")
    if len(logged) < len(runs):
        left_out.append(f"{counted(len(runs) - len(logged), 'run')} with no logged prompts")
    by = ["carries", "arm"] if "arm" in logged else ["carries"]
    carrying = parts(logged[logged["carries"] != ""], by)
    return Outcome(len(logged), [_finding(some, release, labels) for some in carrying], left_out)


def _examine(
    calls: pd.DataFrame, run: pd.Series, tables: Tables, is_baselines: partial[bool]
) -> dict[str, object]:
    key = tables.instruments[run["instrument"]]
    prompts = [_history.without_reply(messages) for messages in calls["messages"]]
    carries = _history.within_run(prompts, key) + _history.from_earlier_runs(prompts[0], key, is_baselines)
    return {
        **calls.iloc[-1][["run_id", "path", "line", "pointer"]],
        "carries": listed(carries),
        "calls": len(prompts),
        "first": sum(role == "user" for role, _ in prompts[0]),
        "last": sum(role == "user" for role, _ in prompts[-1]),
    }


def _is_baselines(
    run_id: int, runs: pd.DataFrame, contrasts: pd.DataFrame, release: Release, quoted: dict[str, float]
) -> bool:
    """Whether these are the scores of one of the run's baselines. A persona's would be whole scale points."""
    cells = contrasts.loc[contrasts["cell"] == runs.loc[run_id, "cell"], "baseline_cell"]
    key = release.tables.instruments[runs.loc[run_id, "instrument"]]
    if cells.empty or all(score in range(key.low, key.high + 1) for score in quoted.values()):
        return False
    scores = release.tables.scores
    own = scores[
        scores["run_id"].isin(runs["run_id"][runs["cell"].isin(cells)]) & scores["trait"].isin(quoted)
    ]
    wanted = own["trait"].astype("str").map(quoted)
    close = (np.abs(own[column] - wanted) <= _ROUNDING for column in ("sum_as_stored", "mean", "stored"))
    return any(matches.groupby(own["run_id"]).all().any() for matches in close)


def _finding(runs: pd.DataFrame, release: Release, labels: Labels) -> Finding:
    first, denied = runs.iloc[0], release.manifest.design.history is False
    message = (
        f"In {counted(len(runs), 'run')} of {named(labels.shared(runs))}, prompts carry {first['carries']}."
    )
    if first["last"] > first["first"]:
        message += f" The last prompt holds {first['last']} questions, and the first {first['first']}."
    return Finding(
        severity="error" if denied else "warning",
        cause="Prompts carry earlier questions, answers or scores",
        message=message + (" The stated design says that they do not." if denied else ""),
        subject=({"arm": first["arm"]} if pd.notna(first.get("arm")) else {}) | {"carries": first["carries"]},
        observed=first["carries"],
        expected="each item asked afresh",
        count=len(runs),
        locations=places(runs),
        working="Each place listed is the last logged call of one run. This may be the design; it limits "
        "what a change or its absence can be put down to.",
    )
