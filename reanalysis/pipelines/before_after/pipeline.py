"""The re-analysis of personas measured before and after an event."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from audit.core.errors import Undefined
from audit.core.report_data.analysis import Analysis, Verdict
from audit.core.report_data.exhibits import Section
from audit.core.wording import listed
from reanalysis.pipelines import corrections
from reanalysis.pipelines.before_after import chapters
from reanalysis.pipelines.before_after.caveats import caveats
from reanalysis.pipelines.before_after.conclusions import RULES
from reanalysis.pipelines.before_after.exhibit import Chapter
from reanalysis.pipelines.before_after.headlines import headlines
from reanalysis.pipelines.before_after.pairing import pair_up
from reanalysis.pipelines.before_after.published.chapter import as_published
from reanalysis.pipelines.before_after.results import Results
from reanalysis.pipelines.before_after.switches import AGREED_PRIORS, CORRECTIONS, PAPER_BAND
from reanalysis.pipelines.choices import choices_part
from reanalysis.pipelines.comparisons import rules
from reanalysis.pipelines.descriptives.pipeline import common_parts
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import extended
from reanalysis.pipelines.usable import keep_runs
from reanalysis.pipelines.verdicts import Rulebook

BOOK = Rulebook[tuple[Results, Evidence]]()
BOOK.include(RULES, lambda both: both[0])
BOOK.include(rules.RULES, lambda both: both[1])


def analyse(evidence: Evidence) -> Analysis:
    """Raises `Undefined` if no run can be paired with a baseline."""
    release, options = evidence.release, evidence.options
    paired = pair_up(release)
    settings = corrections.settings(CORRECTIONS, options)
    studies = [Results(study, paired.controls, options) for study in paired.studies]
    main = studies[0]
    planned = [chapter for chapter in chapters.CORRECTED if chapter is not chapters.EFFECTS]
    sections, gaps = _sections(
        [*chapters.CORRECTED, as_published(main.study)] if main.study.is_published else planned, studies
    )
    switches = corrections.switches_table(CORRECTIONS, options)
    if effects := next((section for section in sections if section.title == chapters.EFFECTS.title), None):
        effects.tables.insert(0, switches)
    else:
        sections.append(Section("Corrections", tables=[switches]))

    def judge(under: Evidence) -> list[Verdict]:
        if under is evidence:
            return BOOK.judge(release, (main, under))
        kept = paired
        if under.set_aside is not None:
            # If that leaves no pair of runs, there is nothing to judge.
            try:
                kept = pair_up(
                    replace(release, tables=keep_runs(release.tables, pd.Series(~under.set_aside)))
                )
            except Undefined:
                return []
        return BOOK.judge(release, (Results(kept.studies[0], kept.controls, under.options), under))

    analysis = Analysis(
        title=f"Re-analysis of {release.manifest.title or release.name}",
        pipeline="before-after",
        headlines=headlines(main),
        caveats=[*_scope(studies), *paired.caveats, *caveats(main), *gaps],
        verdicts=judge(evidence),
        sections=sections,
        settings=settings,
    )
    return extended(
        analysis,
        [choices_part(evidence, analysis.verdicts, judge, _choices(evidence)), *common_parts(evidence)],
    )


def _choices(evidence: Evidence) -> dict[str, str]:
    """Where the authors themselves give two versions, either could be defended."""
    design = evidence.release.manifest.design
    open_to_choice = {
        ("the authors' last table of priors", AGREED_PRIORS): len(design.priors) > 1,
        ("the band in the authors' code", PAPER_BAND): "code_band_low" in design.constants,
    }
    return dict(choice for choice, applies in open_to_choice.items() if applies)


def _sections(planned: list[Chapter], studies: list[Results]) -> tuple[list[Section], list[str]]:
    """The chapters that have any table, and a caveat for each reason that kept tables out."""
    sections, lacking = [], defaultdict(list)
    for chapter in planned:
        tables = []
        for exhibit in chapter.exhibits:
            try:
                tables.append(exhibit.table(studies))
            except Undefined as why:
                lacking[str(why)].append(exhibit.name)
        if tables:
            sections.append(Section(chapter.title, chapter.paragraphs, tables))
    return sections, [f"Not computed ({listed(names, 3)}): {why}." for why, names in lacking.items()]


def _scope(studies: list[Results]) -> list[str]:
    labels = studies[0].study.labels
    if not labels:
        return []
    main = listed(f"{name} {level!r}" for name, level in labels.items())
    return [f"Each {listed(labels)} is analysed apart. The headlines and verdicts are those of {main}."]
