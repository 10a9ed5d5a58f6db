"""Running the pipeline that fits a release's design."""

from dataclasses import replace
from importlib import import_module

from audit.core.errors import Undefined
from audit.core.release import Release
from audit.core.report_data.analysis import Analysis
from audit.core.wording import listed
from reanalysis.pipelines.comparisons.personas import with_personas
from reanalysis.pipelines.descriptives.pipeline import describe
from reanalysis.pipelines.designs import DESCRIPTIVES, choose
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.psychometrics.people import with_people
from reanalysis.pipelines.usable import usable


def reanalyze(release: Release, options: Options, people: Release | None = None) -> Analysis:
    """Recompute a release's results: corrected, and as published where the authors' method is known.

    `people` holds a human sample to set beside the models.
    """
    release = with_people(release, people) if people else release
    had_runs = len(release.tables.runs)
    release, left_out = usable(release)
    evidence = Evidence(replace(release, tables=with_personas(release.tables)), options)
    if had_runs and release.tables.runs.empty and release.tables.attempts.empty:
        analysis = describe(evidence, f"the reading of all {had_runs:,} runs is in doubt")
    else:
        analysis = _analyse(evidence)
    analysis.caveats[:0] = left_out
    if people and len(people.tables.with_humans().answers):
        analysis.caveats.append(
            f"{people.name} is taken to hold unreversed answers, in the questionnaire's order."
        )
    if options.without:
        off = listed(sorted(options.without), most=len(options.without))
        analysis.caveats.insert(0, f'"Corrected" here leaves out what was switched off: {off}.')
    return analysis


def _analyse(evidence: Evidence) -> Analysis:
    kind, reason = choose(evidence.release)
    if kind != DESCRIPTIVES:
        pipeline = import_module(f"reanalysis.pipelines.{kind.replace('-', '_')}.pipeline")
        try:
            return pipeline.analyse(evidence)
        except Undefined as why:
            reason = str(why)
    return describe(evidence, reason)
