"""The report on whether the questionnaire measures anything."""

from collections.abc import Sequence

import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import listed
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.labels import names, varying
from reanalysis.pipelines.parts import Part
from reanalysis.pipelines.psychometrics import wording
from reanalysis.pipelines.psychometrics.findings import Findings
from reanalysis.pipelines.psychometrics.respondents import HUMAN

_WHO = (
    "Each row names its respondents, and a model's runs are not a sample of people. Among repeats of one "
    "condition, these figures ask only whether noise moves a scale's items together. Where five or more "
    "personas, conditions or models were each run several times, intervals are across those."
)
_NOTES = {
    "alpha": "Omega is from one factor of the items that vary. Both use the runs that answered every item.",
    "variance_components": (
        "Each label is a random effect, fitted by REML. The share of a label with few levels is rough, and "
        "describes these levels only."
    ),
    "runs_needed": "The repeats of one condition whose mean has a 95% interval of plus or minus `precision`.",
    "acquiescence": (
        "The mean rating of plain and of reversed items, less the scale's midpoint. `share_leaning` is the "
        "share of runs that are a fifth of the scale's range from it."
    ),
    "factor_structure": (
        "Least-squares factors with an oblimin rotation, each matched with the trait that it fits best. "
        f"Tucker's congruence with the key is about {wording.LIKE_THE_KEY} or more for people, and between "
        f"two samples {wording.SIMILAR} is a fair likeness. An item is in place if it loads most on its own "
        "trait's factor, the right way round."
    ),
    "manipulation_check": "High against low personas on `set_trait`, which should move that trait alone.",
    "people": "The interval is of the difference between the means. `in_human_sds` is that over people's SD.",
    "outcome_correlations": "Pearson's r across runs. One set of respondents' correlations are a family.",
}
_MOST_DRAWN = 60


def psychometrics_parts(evidence: Evidence) -> tuple[Part, Part]:
    """The scores against outcomes and people; and whether they measure anything."""
    found = Findings(evidence)
    alphas, structure = _with_entry(found.consistency), _with_entry(found.structure)
    measurement = [
        _table(
            "variance_components",
            "Where the variance comes from",
            found.components,
            _shares(found.components),
        ),
        _table("runs_needed", "Runs needed for a stated precision", found.runs_needed),
        _table(
            "alpha", "Internal consistency: alpha and omega", alphas, _map(alphas, "alpha", "trait", "Alpha")
        ),
        _table("item_variance", "Variance due to respondents and items", found.item_variance, shown=False),
        _table("scale_correlations", "Correlations between scales", found.correlations),
        _table("acquiescence", "Acquiescence", found.acquiescence),
        _table(
            "factor_structure",
            "Factors against the key, and against people's",
            structure,
            _map(structure, "congruence_with_key", "factor", "Congruence with the key"),
        ),
        _table("loadings", "Factor loadings, of items as they were answered", found.loadings, shown=False),
        _table(
            "manipulation_check",
            "Do personas move their own trait?",
            found.manipulation,
            _aims(found.manipulation),
        ),
    ]
    references = [
        Section(
            "Traits and outcomes", [], _some([_table("outcome_correlations", "Correlations", found.outcomes)])
        ),
        Section("People as the reference", [], _some(_people(found))),
    ]
    caveats = []
    if found.humans and len(evidence.release.tables.runs) and found.people.empty:
        caveats.append("People are not set beside the models, since they have no scores on the same scale.")
    answer = [wording.answer(found)] if len(evidence.release.tables.runs) else []
    section = Section(
        "Does the questionnaire measure anything?", [_WHO, *_lacking(found)], _some(measurement), True
    )
    return (
        Part(
            [*wording.about_outcomes(found), *wording.about_people(found)],
            caveats,
            [each for each in references if each.tables],
        ),
        Part(
            [f"Did the questionnaire measure anything? {each}" for each in answer],
            sections=[section] if section.tables else [],
            measurement=[*answer, *wording.details(found)],
        ),
    )


def _people(found: Findings) -> list[Table]:
    gaps = _with_entry(found.people)
    tables = [
        _table(
            "people",
            "Means and spreads",
            gaps,
            _map(gaps, "in_human_sds", "trait", "Distance in human SDs", 0),
        )
    ]
    if found.humans:
        own = found.humans.contrasts.drop(columns=["model", "respondents"])
        tables.append(_table("people_contrasts", "Contrasts among the people", own, shown=False))
    return tables


def _table(
    name: str, title: str, frame: pd.DataFrame, figure: Figure | None = None, shown: bool = True
) -> Table:
    if "population" in frame and not (frame["population"] == HUMAN).any():
        frame = frame.drop(columns="population")
    return Table(name, title, frame, _NOTES.get(name, ""), figure, shown)


def _some(tables: Sequence[Table]) -> list[Table]:
    return [table for table in tables if len(table.frame)]


def _with_entry(frame: pd.DataFrame) -> pd.DataFrame:
    """With one name for each set of respondents, for a figure."""
    if frame.empty:
        return frame
    labels = frame.loc[:, "population":"preset"].assign(preset=frame["preset"].map({"yes": "personas"}))
    labels["model"] = labels["model"].mask(labels.pop("population") == HUMAN, "people")
    return frame.assign(entry=names(labels, ["model", *varying(labels, list(labels)[1:])]))


def _map(
    frame: pd.DataFrame, value: str, series: str, title: str, reference: float | None = None
) -> Figure | None:
    if (
        frame.empty
        or frame[value].isna().all()
        or max(frame["entry"].nunique(), frame[series].nunique()) > _MOST_DRAWN
    ):
        return None
    return (
        None
        if frame[series].isna().any()
        else Figure("heatmap", value, "entry", title, series, reference=reference)
    )


def _shares(frame: pd.DataFrame) -> Figure | None:
    if (
        frame.empty
        or frame["source"].isna().any()
        or frame.duplicated(["instrument", "trait", "label", "source"]).any()
    ):
        return None
    frame["entry"] = frame["label"].fillna(frame["source"])
    return Figure("heatmap", "share", "entry", "Share of the variance", "trait", panel="instrument")


def _aims(frame: pd.DataFrame) -> Figure | None:
    if frame.empty or frame.duplicated(["model", "set_trait", "trait"]).any():
        return None
    return Figure("heatmap", "difference", "set_trait", "High less low", "trait", "low", "high", "model", 0)


def _lacking(found: Findings) -> list[str]:
    """Why a kind of evidence has no table."""
    evidence = found.evidence
    keyed, scored = any(study.traits for study in evidence.studies), len(found.components) > 0
    no_items = "no key is known" if evidence.studies else "the release holds no answers to single items"
    reasons = {
        "variance components and the runs needed": None if scored else "no model has trait scores",
        "alpha, omega and acquiescence": None if keyed or len(found.consistency) else no_items,
        "the factor structure": None if len(found.structure) else no_items,
        "correlations between scales": None
        if len(found.correlations)
        else "they need two scales and ten runs",
        "the manipulation check": None if len(found.manipulation) else "no persona sets a trait high and low",
        "the comparison with people": None
        if found.humans
        else "the release ships none; give a table with `--humans`",
    }
    lacking = [f"{what} ({why})" for what, why in reasons.items() if why]
    return [f"Not computed: {listed(lacking, most=len(lacking))}."] if lacking else []
