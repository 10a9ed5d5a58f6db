"""The means that a paper would print: by model and by the level of each factor, with people's beside them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.report_data.exhibits import Figure, Section, Table
from reanalysis.pipelines.comparisons.measures import ITEM_MEAN, ONE_ITEM, Measured
from reanalysis.pipelines.comparisons.structure import (
    FEWEST_SAMPLED,
    REFERENCE_ROLES,
    Structure,
    numbered_within,
)
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.labels import each_trait, names, varying
from reanalysis.pipelines.parts import Part
from reanalysis.pipelines.scored import grouped, system_columns
from reanalysis.stats.contrasts import summarise
from reanalysis.stats.standardised import Spread

PEOPLE = "people"
_MOST_LEVELS, _MOST_COLUMNS, _MOST_PROFILES = 39, 12, 2
_AXIS = "Scores are on the scale of one answer or, where a release holds no answers, as it stores them"
_PLAIN_MEANS = "Every run counts once, so a mean includes the effects of whatever other factors its runs had."
_SPREADS = (
    "`between_personas` is the SD of the personas' mean scores, and `between_repeats` that of the runs "
    "within one condition."
)


def means_part(evidence: Evidence, leading: bool) -> Part:
    """`leading` says that no other analysis speaks of effects, so that these make headlines."""
    scored = [each for each in evidence.measured if each.scale != ONE_ITEM]
    if not scored:
        return Part()
    shared = [
        each
        for each in (evidence.humans.measured if evidence.humans else [])
        if any((each.instrument, each.scale) == (own.instrument, own.scale) for own in scored)
    ]
    sources = [(evidence, each) for each in scored] + [(evidence.humans or evidence, each) for each in shared]
    overall = pd.concat([_by_model(*source) for source in sources], ignore_index=True)
    by_level = pd.concat([_by_level(*source) for source in sources], ignore_index=True)
    figure = Figure("heatmap", "mean", "group", _AXIS, "trait", panel="instrument")
    if max(len(each.traits) for each in scored) > max(_MOST_COLUMNS, overall["group"].nunique()):
        figure = replace(figure, label="trait", series="group")
    by_level_leads = len(by_level) > 0 and varies_a_factor(evidence)
    tables = [Table("means", "Mean scores", overall, figure=figure, leading=not by_level_leads)]
    if len(by_level):
        by_level["panel"] = names(by_level, ["group", *varying(by_level, ["instrument"])])
        figure = Figure("heatmap", "mean", "condition", _AXIS, "trait", panel="panel")
        title = "Mean scores under each condition"
        tables.append(Table("level_means", title, by_level, _PLAIN_MEANS, figure, leading=by_level_leads))
    spreads = pd.concat([_spreads(evidence, each) for each in scored], ignore_index=True)
    if len(spreads):
        tables.append(
            Table("persona_spreads", "How far personas and repeats move a score", spreads, _SPREADS)
        )
    headlines = [*_about_spreads(spreads), *_about_profiles(overall, scored)] if leading else []
    return Part(headlines, sections=[Section("The scores", tables=tables)])


def varies_a_factor(evidence: Evidence) -> bool:
    """Whether anything is tested within a model. If not, the scores themselves are the result."""
    return bool((evidence.contrasts["model"].notna() & evidence.contrasts["q"].notna()).any())


def _groups(evidence: Evidence, runs: pd.DataFrame) -> pd.Series:
    """For each run: whose it is."""
    everyone = evidence.release.tables.runs
    if (runs["population"] == "human").all():
        return pd.Series(PEOPLE, index=runs.index, dtype="str")
    columns = [name for name in system_columns(everyone) if name != "instrument"]
    is_persona = runs["respondent"].notna() & everyone["respondent"].isna().any()
    labels = runs[columns].assign(_personas=is_persona.map({True: "personas"}))
    groups, group_of = grouped(labels, list(labels))
    named = names(groups, list(groups)).replace("", "the model")
    return pd.Series(named.to_numpy()[group_of], runs.index, "str")


def _means(measured: Measured, labels: pd.DataFrame) -> pd.DataFrame:
    """Of the runs that have every label."""
    kept = labels.notna().all(axis=1).to_numpy()
    groups, group_of = grouped(labels[kept], list(labels))
    found = summarise(measured.values[kept], group_of, len(groups))
    groups = groups.assign(instrument=pd.Series(measured.instrument, groups.index, "str"))
    numbers = {"runs": found.n.astype(int), "mean": found.mean, "sd": np.sqrt(found.variance)}
    frame = each_trait(groups, measured.traits, **numbers).query("runs > 0")
    return frame.assign(reason=pd.Series("one run has no SD", frame.index, "str").where(frame["runs"] == 1))


def _by_model(evidence: Evidence, measured: Measured) -> pd.DataFrame:
    runs = measured.runs
    group = _groups(evidence, runs)
    if runs.groupby(group)["role"].nunique().max() > 1:
        group = group + " / " + runs["role"].replace("treated", "in a context")
    return _means(measured, group.to_frame("group"))


def _by_level(evidence: Evidence, measured: Measured) -> pd.DataFrame:
    runs, release = measured.runs, evidence.release
    structure, group = Structure.of(release, runs, numbered_within(release)), _groups(evidence, runs)
    is_reference = runs["role"].isin(REFERENCE_ROLES) & (runs["role"] == "treated").any()
    factors = {}
    for name in ("respondent", *release.tables.factors):
        levels = runs[name].mask(is_reference)
        within_a_model = levels.groupby(group).nunique().max()
        if name not in structure.sampled and 1 < within_a_model <= _MOST_LEVELS:
            factors[name] = levels
    conditions = _conditions(pd.DataFrame(factors))
    if conditions and is_reference.any():
        conditions.insert(0, runs["role"].where(is_reference))
    frames = [_means(measured, pd.DataFrame({"group": group, "condition": each})) for each in conditions]
    return pd.concat(frames) if frames else pd.DataFrame()


def _conditions(factors: pd.DataFrame) -> list[pd.Series]:
    """Each factor alone if they are crossed; otherwise, since that would mix them, their combinations."""
    labelled = factors.dropna(how="all")
    combinations = len(labelled.drop_duplicates())
    if combinations < labelled.nunique(dropna=False).prod() and 1 < combinations <= _MOST_LEVELS:
        # To keep it short, only a level that is a number goes by its factor's name.
        spoken = labelled.apply(
            lambda each: each.mask(each.str.match(r"-?\d", na=False), f"{each.name} " + each)
        )
        return [names(spoken, list(spoken)).reindex(factors.index)]
    return [f"{name}: " + factors[name] for name in factors]


def _spreads(evidence: Evidence, measured: Measured) -> pd.DataFrame:
    """For each model that played a sample of personas, each of them more than once."""
    frames = []
    personas = measured.at(measured.runs["respondent"].notna().to_numpy())
    if personas.runs.empty:
        return pd.DataFrame()
    groups = _groups(evidence, personas.runs).str.removesuffix(" / personas")
    for group, rows in personas.runs.groupby(groups).indices.items():
        own = personas.at(rows)
        persona_of, cell_of = (
            grouped(own.runs, by)[1] for by in (["respondent"], evidence.release.tables.cell_columns)
        )
        if persona_of.max() + 1 >= FEWEST_SAMPLED and cell_of.max() + 1 < len(rows):
            means, cells = (summarise(own.values, codes, codes.max() + 1) for codes in (persona_of, cell_of))
            frames.append(
                each_trait(
                    pd.DataFrame({"group": [group], "instrument": measured.instrument, "scale": own.scale}),
                    own.traits,
                    between_personas=pd.DataFrame(means.mean).std().to_numpy(),
                    between_repeats=Spread.pooled(type(cells)(*(part.T for part in cells))).sd,
                )
            )
    return pd.concat(frames) if frames else pd.DataFrame()


def _about_spreads(spreads: pd.DataFrame) -> list[str]:
    if spreads.empty:
        return []
    own = spreads[(spreads["scale"] == ITEM_MEAN) & spreads["instrument"].isin(spreads["instrument"][:1])]
    sds = own.groupby("group")[["between_personas", "between_repeats"]].mean().dropna()
    if len(sds) < 3:
        return []
    personas, repeats = sds["between_personas"], sds["between_repeats"]
    return [
        f"Personas move the scores most in {personas.idxmax()} and least in {personas.idxmin()} (SDs of "
        f"{personas.max():.2f} and {personas.min():.2f} points of an item). Repeats agree best in "
        f"{repeats.idxmin()} and worst in {repeats.idxmax()} ({repeats.min():.2f} and {repeats.max():.2f})."
    ]


def _about_profiles(overall: pd.DataFrame, scored: list[Measured]) -> list[str]:
    """Personas have no profile in common, and stored scores may each have a scale of their own."""
    profiled = [
        each
        for each in scored
        if each.scale == ITEM_MEAN and len(each.traits) > 2 and each.runs["respondent"].isna().all()
    ]
    lines = []
    for each in sorted(profiled, key=lambda each: -each.values.size)[:_MOST_PROFILES]:
        own = overall[(overall["instrument"] == each.instrument) & ~overall["group"].str.startswith(PEOPLE)]
        means = own.groupby("trait")["mean"].mean()
        high, low = (
            f"{trait_title(trait)} ({means[trait]:.2f})" for trait in (means.idxmax(), means.idxmin())
        )
        lines.append(f"On {each.instrument}, the mean answer is highest for {high} and lowest for {low}.")
    return lines
