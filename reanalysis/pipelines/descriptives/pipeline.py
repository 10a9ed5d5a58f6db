"""The analysis of any design: contrasts, the evidence on measurement, and the scores."""

from audit.core.report_data.analysis import Analysis, Verdict
from audit.core.wording import counted
from reanalysis.pipelines.benchmark import accuracy
from reanalysis.pipelines.benchmark.comparison import attempts_part
from reanalysis.pipelines.benchmark.questions import questions_part
from reanalysis.pipelines.choices import choices_part
from reanalysis.pipelines.comparisons.contrasts import CORRECTIONS
from reanalysis.pipelines.comparisons.report import comparisons_part
from reanalysis.pipelines.comparisons.rules import RULES
from reanalysis.pipelines.corrections import settings
from reanalysis.pipelines.descriptives.means import means_part, varies_a_factor
from reanalysis.pipelines.descriptives.reliability import reliability_part
from reanalysis.pipelines.descriptives.scores import data_part
from reanalysis.pipelines.designs import DESCRIPTIVES
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import Part, assemble
from reanalysis.pipelines.psychometrics.report import psychometrics_parts


def common_parts(evidence: Evidence, leading: bool = False) -> list[Part]:
    """What every questionnaire gets. `leading` says that no other analysis speaks of effects."""
    if evidence.release.tables.runs.empty:
        return [*psychometrics_parts(evidence)] if evidence.release.tables.humans else []
    # Outcomes and people are in a release because its paper is about them, so they come first.
    references, measurement = psychometrics_parts(evidence)
    comparisons = comparisons_part(evidence.release, evidence.contrasts, leading)
    means = means_part(evidence, leading)
    return [
        references,
        *([comparisons, means] if varies_a_factor(evidence) else [means, comparisons]),
        measurement,
        reliability_part(evidence),
        data_part(evidence),
    ]


def describe(evidence: Evidence, reason: str) -> Analysis:
    """`reason` says why no more particular analysis fits."""
    release, options, tables = evidence.release, evidence.options, evidence.release.tables
    chosen = settings({**(accuracy.CORRECTIONS if len(tables.attempts) else {}), **CORRECTIONS}, options)
    verdicts = [
        verdict if each.rule in RULES.rules and len(tables.runs) else _not_applied(verdict, each.rule, reason)
        for each, verdict in zip(release.manifest.conclusions, RULES.judge(release, evidence), strict=True)
    ]
    parts = common_parts(evidence, leading=True)
    if len(evidence.contrasts):
        parts.insert(3, choices_part(evidence, verdicts, lambda other: RULES.judge(release, other)))
    parts.insert(len(parts) if len(evidence.contrasts) else 0, _scope(evidence, reason))
    parts += [attempts_part(tables, options), questions_part(tables.questions)]
    kind = "Re-analysis" if len(evidence.contrasts) else "Description"
    analysis = assemble(f"{kind} of {release.manifest.title or release.name}", DESCRIPTIVES, parts)
    analysis.verdicts, analysis.settings = verdicts, chosen
    return analysis


def _not_applied(verdict: Verdict, rule: str, reason: str) -> Verdict:
    return Verdict(
        verdict.id, verdict.conclusion, "cannot tell", rule, f"The rule could not be applied: {reason}."
    )


def _scope(evidence: Evidence, reason: str) -> Part:
    runs = evidence.release.tables.runs
    if runs.empty and (humans := evidence.release.tables.humans):
        return Part([f"No model's run was read, so this describes only the {len(humans.runs):,} of people."])
    if runs.empty:
        return Part([f"No effect can be re-analysed: {reason}."])
    models = counted(runs["model"].nunique(dropna=False), "model")
    headlines = [f"This covers {counted(len(runs), 'run')} of {models}."]
    if evidence.contrasts.empty:
        why = "no label takes two values that can be compared" if evidence.measured else "no run has a score"
        headlines.insert(0, f"No effect can be re-analysed: {why}.")
    stated = evidence.release.manifest.design.kind
    return Part(headlines, [f"The general analysis is used: {reason}."] if stated else [])
