"""The re-analysis of attempts at benchmark questions."""

from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Section
from reanalysis.pipelines.benchmark.accuracy import CORRECTIONS
from reanalysis.pipelines.benchmark.comparison import attempts_part
from reanalysis.pipelines.benchmark.questions import questions_part
from reanalysis.pipelines.corrections import settings, switches_table
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import Part, assemble
from reanalysis.pipelines.verdicts import Rulebook


def analyse(evidence: Evidence) -> Analysis:
    release, options = evidence.release, evidence.options
    parts = [
        attempts_part(release.tables, options),
        questions_part(release.tables.questions),
        Part(sections=[Section("Corrections", tables=[switches_table(CORRECTIONS, options)])]),
    ]
    analysis = assemble(f"Re-analysis of {release.manifest.title or release.name}", "benchmark", parts)
    analysis.verdicts = Rulebook[None]().judge(release, None)
    analysis.settings = settings(CORRECTIONS, options)
    return analysis
