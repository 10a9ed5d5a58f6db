"""The re-analysis of a baseline against contexts."""

from dataclasses import replace

from audit.core.errors import Undefined
from audit.core.report_data.analysis import Analysis, Verdict
from audit.core.report_data.exhibits import Table
from audit.core.tables import Tables
from audit.core.wording import listed
from reanalysis.pipelines.benchmark import accuracy
from reanalysis.pipelines.benchmark.comparison import attempts_part
from reanalysis.pipelines.choices import choices_part
from reanalysis.pipelines.contexts import reasoning_report
from reanalysis.pipelines.contexts.effects import CORRECTIONS, Effects
from reanalysis.pipelines.contexts.effects_report import effects_part
from reanalysis.pipelines.contexts.presets_report import preset_results, presets_part
from reanalysis.pipelines.contexts.rerunning import rerunning_part
from reanalysis.pipelines.contexts.rules import RULES, Results
from reanalysis.pipelines.contexts.sensitivity import sensitivity_part
from reanalysis.pipelines.contexts.units import units
from reanalysis.pipelines.corrections import (
    AS_PUBLISHED,
    CORRECTED,
    UNCORRECTED,
    Corrections,
    settings,
    switches_table,
    variants,
)
from reanalysis.pipelines.descriptives.pipeline import common_parts
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import Part, assemble

_USUAL_THRESHOLD = 0.8
_FROM_A_DESCRIPTION = (
    '"As published" follows a description of this kind of study, and not the authors\' code: sums of the '
    "stored answers, changes from baseline, normal intervals with no adjustment, and d on the baseline's SD. "
    "The paper's own figures may come from other formulas."
)


def analyse(evidence: Evidence) -> Analysis:
    release, options = evidence.release, evidence.options
    tables, design = release.tables, release.manifest.design
    known, published = _corrections(tables), design.published is not None
    chosen = settings(known, options)
    switches = variants(CORRECTIONS, options.about(CORRECTIONS), AS_PUBLISHED if published else UNCORRECTED)
    found, left_out = units(release, evidence.studies)
    if not found:
        raise Undefined("no run in a context has both trait scores and a baseline to compare them with")
    effects = {name: [Effects(unit, on) for unit in found] for name, on in switches.items()}
    verdicts = RULES.judge(release, Results(evidence, effects[CORRECTED]))
    threshold = _USUAL_THRESHOLD if design.icc_threshold is None else design.icc_threshold
    unmatched = [f"No effects are given for {listed(left_out)}, for want of a baseline or a key."]
    parts = [
        Part(caveats=[*([_FROM_A_DESCRIPTION] if published else []), *(unmatched if left_out else [])]),
        effects_part(effects),
        choices_part(evidence, verdicts, _judge),
        sensitivity_part(
            effects, threshold, design.icc_threshold is not None, switches_table(known, options)
        ),
        rerunning_part(effects[CORRECTED], threshold, design.icc_threshold is not None, options),
        presets_part(preset_results(evidence.studies, tables.attributes), published),
        reasoning_report.reasoning_part(tables, options),
        attempts_part(tables, options),
        *common_parts(evidence),
    ]
    analysis = assemble(f"Re-analysis of {release.manifest.title or release.name}", "contexts", parts)
    analysis.sections = [
        replace(each, tables=list(map(_by_model, each.tables))) for each in analysis.sections
    ]
    analysis.verdicts, analysis.settings = verdicts, chosen
    return analysis


def _judge(evidence: Evidence) -> list[Verdict]:
    switches = (frozenset(CORRECTIONS) - evidence.options.without) | evidence.extra
    effects = [Effects(unit, switches) for unit in units(evidence.release, evidence.studies)[0]]
    return RULES.judge(evidence.release, Results(evidence, effects))


def _by_model(table: Table) -> Table:
    """Where every system is simply a model, one column names it."""
    frame, figure = table.frame, table.figure
    if not ({"system", "model"} <= set(frame) and frame["system"].equals(frame["model"])):
        return table
    if figure and figure.panel == "system":
        figure = replace(figure, panel="model")
    return replace(table, frame=frame.drop(columns="system"), figure=figure)


def _corrections(tables: Tables) -> Corrections:
    known = CORRECTIONS | reasoning_report.CORRECTIONS
    if len(tables.attempts):
        known |= {name: text for name, text in accuracy.CORRECTIONS.items() if name not in known}
    return known
