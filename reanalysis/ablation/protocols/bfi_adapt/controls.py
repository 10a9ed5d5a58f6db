"""Each arm's trait change beside the original protocol's. The persona is the unit of every interval."""

from collections.abc import Mapping

import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted, listed
from reanalysis.ablation.protocols.bfi_adapt.script import ORIGINAL
from reanalysis.ablation.protocols.bfi_adapt.sheets import ANSWERED_SHARE
from reanalysis.pipelines.parts import Part
from reanalysis.stats.contrasts import Sample, one_sample
from reanalysis.stats.multiplicity import ALPHA, benjamini_hochberg

SIZE, EXPECTED = "size of change", "change in the expected direction"
_SIGNS = {"+": 1, "-": -1}
_METHOD = (
    f"A change is a trait's mean rating less its baseline's; a mean needs {ANSWERED_SHARE:.0%} of its items. "
    "Its size is its absolute value, which noise alone makes positive. The expected direction is that of the "
    "scorer's priors, where the event and trait have one; an arm with no event is read against the same "
    "priors, which shows what drift alone would score. Each persona gives one mean, and intervals are 95% "
    "t intervals over personas. Differences from the original are one Benjamini-Hochberg family."
)


def arms_side_by_side(changes: pd.DataFrame, priors: Mapping[str, Mapping[str, str]]) -> Part:
    if changes.empty:
        return Part(caveats=["No questionnaire was answered both before and after, so nothing is compared."])
    by_persona = _by_persona(changes, priors)
    arms = _means(by_persona)
    figure = Figure("dots", "estimate", "arm", "Rating points", None, "low", "high", "measure", reference=0)
    cells = changes.dropna(subset="event").pivot(
        index=["arm", "event", "trait"], columns="respondent", values="change"
    )
    tables = [
        Table("arms", "Change under each arm", arms, figure=figure),
        Table("event_effects", "Mean change by event and trait", _means(cells), shown=False),
    ]
    headlines = [
        f"Under the original protocol the mean {row.measure} is {row.estimate:.3f} rating points, "
        f"over {counted(row.personas, 'persona')}."
        for row in arms[(arms["arm"] == ORIGINAL) & (arms["personas"] > 0)].itertuples()
    ]
    present = set(arms["arm"])
    if ORIGINAL in present and len(present) > 1:
        differences = _means(by_persona.drop(ORIGINAL, level="arm") - by_persona.xs(ORIGINAL, level="arm"))
        differences["q"] = benjamini_hochberg(differences["p"])
        tables.insert(1, Table("arm_differences", "Each arm less the original", differences, figure=figure))
        differing = differences.loc[differences["q"] <= ALPHA, "arm"].unique()
        headlines.append(
            "Arms that differ from the original by more than chance explains: "
            f"{listed(differing, 9) or 'none'}."
        )
    return Part(headlines, sections=[Section("Arms side by side", [_METHOD], tables)])


def levels(answers: pd.DataFrame, means: pd.DataFrame) -> Part:
    """Each arm's trait means less the original's, paired by persona. `means` has a row for each call."""
    sheets = answers[answers["role"] != "baseline"].dropna(subset="arm").drop_duplicates("id").set_index("id")
    scores = sheets[["arm", "respondent"]].join(means).melt(["arm", "respondent"], var_name="trait")
    by_persona = scores.dropna().pivot_table("value", ["arm", "trait"], "respondent")
    present = set(by_persona.index.get_level_values("arm"))
    if ORIGINAL not in present or len(present) < 2:
        return Part()
    frame = _means(by_persona.drop(ORIGINAL, level="arm") - by_persona.xs(ORIGINAL, level="arm"))
    frame = frame.assign(against=ORIGINAL, q=benjamini_hochberg(frame["p"])).rename(
        columns={"estimate": "difference"}
    )
    columns = ["arm", "against", "trait", "difference", "low", "high", "p", "q", "reason"]
    figure = Figure("dots", "difference", "arm", "Rating points", None, "low", "high", "trait", reference=0)
    note = "Each persona's mean over the events, less its mean in the original. Intervals are over personas."
    table = Table("levels", "How far each arm moves each trait", frame[columns], note, figure)
    return Part(sections=[Section("Levels", tables=[table])])


def _by_persona(changes: pd.DataFrame, priors: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """A row for each measure and arm, and a column for each persona."""
    signs = pd.DataFrame(
        [
            (event, trait, _SIGNS[sign])
            for event, row in priors.items()
            for trait, sign in row.items()
            if sign in _SIGNS
        ],
        columns=["event", "trait", "sign"],
    )
    signs = signs[signs["event"].isin(changes["event"])]
    has_event = changes["event"].notna()
    with_event, without = (
        changes[has_event].astype({"event": "str"}),
        changes[~has_event].drop(columns="event"),
    )
    signed = pd.concat([with_event.merge(signs), without.merge(signs)])
    measures = pd.concat(
        [
            changes.assign(measure=SIZE, value=changes["change"].abs()),
            signed.assign(measure=EXPECTED, value=signed["change"] * signed["sign"]),
        ]
    )
    return measures.pivot_table("value", ["measure", "arm"], "respondent")


def _means(by_persona: pd.DataFrame) -> pd.DataFrame:
    sample = Sample.of(by_persona.to_numpy(dtype=float))
    labels = by_persona.index.to_frame(index=False).assign(personas=sample.n.astype(int))
    return pd.concat([labels, one_sample(sample).frame()], axis=1)
