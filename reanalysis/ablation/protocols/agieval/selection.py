"""The gain of the best context, chosen on one half of the questions and tested on the other."""

import pandas as pd

from audit.core.report_data.exhibits import Section, Table
from reanalysis.ablation.protocols.questionnaire.presets import NONE
from reanalysis.ablation.settings import derived_seed
from reanalysis.pipelines.benchmark.accuracy import ALL_TASKS, CORRECTIONS, differences
from reanalysis.pipelines.parts import Part, stacked

_METHOD = (
    "The largest of several differences is above zero by chance alone. So the questions are split in two "
    "by a seeded hash, the context with the largest gain over no context is chosen on the first half, and "
    "only the second half tests it. The first row shows what reporting the chosen gain would have claimed."
)


def best_context(attempts: pd.DataFrame, contexts: list[str], seed: int) -> Part:
    in_first = attempts["text_hash"].map(lambda text: derived_seed(seed, "half", text) % 2 == 0)
    choosing = _gains(attempts[in_first], contexts)
    if len(choosing) < 2:
        return Part()
    chosen = choosing.nlargest(1, "points")
    tested = _gains(attempts[~in_first], list(chosen["condition"]))
    if tested.empty:
        return Part()
    # The first half chose the context, so an interval or a test on it would be biased.
    halves = {"chosen on": chosen[["condition", "questions", "points"]], "tested on": tested}
    [best] = tested.itertuples()
    headline = (
        f"The context that did best on one half of the questions ({best.condition}) changes accuracy on the "
        f"other half by {best.points:+.1f} points (95% interval {best.low:+.1f} to {best.high:+.1f})."
    )
    table = Table("best_context", "The best context, on each half", stacked(halves, "half"))
    return Part([headline], sections=[Section("Choosing the best context", [_METHOD], [table])])


def _gains(attempts: pd.DataFrame, contexts: list[str]) -> pd.DataFrame:
    table = differences(attempts, [(context, NONE) for context in contexts], frozenset(CORRECTIONS))
    overall = table[(table["task"] == ALL_TASKS) & table["points"].notna()]
    return overall[["condition", "questions", "points", "low", "high", "p"]]
