"""The public functions. docs/api.md names what is promised; all other modules may change.

Each takes a target as the commands do. `source` is `--from`. A wrong call raises `AuditError`; a source
that cannot be reached does not, and gives a result whose `exit_status()` is 3.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from audit import ablating
from audit.core.discovery.brief import brief as discovery_brief
from audit.core.errors import AuditError
from audit.core.inputs.arguments import public
from audit.core.manifest.schema import OWN_MANIFEST
from audit.core.output.redaction import redacted
from audit.core.papers.claiming import add_paper_claims
from audit.core.release import Release
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.commands import command_line
from audit.core.report_data.describing import provenance, run_info
from audit.core.report_data.findings import Report, places
from audit.core.report_data.provenance import Provenance, ReleaseInfo
from audit.core.wording import split_names
from audit.request import Declared, Place, Request, Target, outdated
from audit.results import Analysed, Checked, Compared, Loaded, Reviewed, ReviewedSeveral
from audit.several import review_each, with_source
from checks.diff import compare, saved_report
from checks.ranking import rank
from checks.registry import all_checks, expand
from checks.running import run_checks
from checks.waivers import Waiver, apply, read_waivers
from reanalysis.pipelines.options import Options

__all__ = [
    "Analysed",
    "AuditError",
    "Checked",
    "Compared",
    "Loaded",
    "Reviewed",
    "ReviewedSeveral",
    "ablate",
    "check",
    "diff",
    "load",
    "merge",
    "reanalyze",
    "review",
    "simulate",
]

Names = Iterable[str] | None

ablate = public(ablating.ablate)
merge = public(ablating.merge)


@public
def load(
    target: Target,
    *,
    source: Place | None = None,
    manifest: Declared = None,
    offline: bool = False,
    brief: bool = False,
) -> Loaded:
    """Read a release into tables. `brief` also describes it for whoever is to write its manifest."""
    request = Request(target, source, manifest, offline)
    release = request.open()
    about = request.recorded_in(provenance(release), release, "load")
    text = discovery_brief(release, about.run.command) if brief else None
    return Loaded(release, about, text, inputs=request.inputs)


@public
def check(
    target: Target,
    *,
    source: Place | None = None,
    manifest: Declared = None,
    offline: bool = False,
    select: Names = (),
    ignore: Names = (),
    waivers: Place | None = None,
    paper: Place | None = None,
) -> Checked:
    """Run the checks. `select` and `ignore` name checks or families."""
    select, ignore = split_names(select), split_names(ignore)
    chosen = (expand(select) or set(all_checks())) - expand(ignore)
    if not chosen:
        raise AuditError("every check is ignored, so there is nothing to do")
    request = Request(target, source, manifest, offline, waivers, paper)
    waived = _waivers(waivers)
    release = request.open()
    report = request.recorded_in(
        _checked(release, chosen, waived, paper), release, "check", select=select, ignore=ignore
    )
    return Checked(report, release.manifest, inputs=request.inputs)


@public
def reanalyze(
    target: Target,
    *,
    source: Place | None = None,
    manifest: Declared = None,
    offline: bool = False,
    seed: int = Options.seed,
    resamples: int = Options.resamples,
    without: Names = (),
    paper: Place | None = None,
    humans: Place | None = None,
) -> Analysed:
    """Recompute a release's metrics, as published and corrected. `without` switches corrections off."""
    from reanalysis.pipelines import run

    options = Options(seed, resamples, frozenset(split_names(without)))
    request = Request(target, source, manifest, offline, paper=paper, humans=humans)
    release = request.open()
    if paper:
        add_paper_claims(release, Path(paper))
    about = request.recorded_in(
        provenance(release),
        release,
        "reanalyze",
        seed=seed,
        resamples=resamples,
        without=sorted(options.without),
    )
    analysis = run.reanalyze(release, options, request.people())
    if paper:
        from checks.paper.paper_figures import paper_section

        analysis.sections.append(paper_section(release))
    return Analysed(analysis, about, inputs=request.inputs)


@public
def review(
    target: Target | Iterable[Target],
    *,
    source: Place | None = None,
    manifest: Declared = None,
    offline: bool = False,
    waivers: Place | None = None,
    paper: Place | None = None,
    humans: Place | None = None,
    seed: int = Options.seed,
    resamples: int = Options.resamples,
) -> Reviewed | ReviewedSeveral:
    """`check` and `reanalyze` in one report. A list of targets gives a review of each, and an index."""
    options, waived = Options(seed, resamples), _waivers(waivers)

    def of_one(target: Target, source: Place | None) -> Reviewed:
        return _review(Request(target, source, manifest, offline, waivers, paper, humans), options, waived)

    if isinstance(target, str | os.PathLike | pd.DataFrame | Loaded):
        return of_one(*with_source(target, source))
    if source or paper or humans or manifest is not None:
        raise AuditError(
            "--from, --manifest, --paper and --humans go with one target. For --from, write NAME=PATH"
        )
    return review_each(list(target), of_one)


@public
def diff(
    before: Target | Checked,
    after: Target | Checked,
    *,
    manifest: Declared = None,
    offline: bool = False,
    waivers: Place | None = None,
) -> Compared:
    """Compare two audits. A side is a target, a saved report.json or its folder, or a result of `check`."""
    waived = _waivers(waivers)
    reports, unread, inputs = [], False, []
    for side in (before, after):
        place = Path(side) if isinstance(side, str | os.PathLike) else None
        report = side.report if isinstance(side, Checked) else saved_report(place) if place else None
        if report is None and not isinstance(side, Checked):
            request = Request(side, manifest=None if isinstance(side, Loaded) else manifest, offline=offline)
            release = request.open()
            inputs += request.inputs
            report = redacted(_checked(release, set(all_checks()), []))
            report.incomplete = [*outdated(release), *report.incomplete]
            unread = unread or not report.release.files or bool(outdated(release))
        elif place:
            # diff.json may be written beside a report that it compares, which then stays whole.
            beside = (place if place.is_dir() else place.parent).glob("*")
            inputs += [file for file in beside if file.name != "diff.json"]
        assert report is not None
        # A copy, so that the caller's own result is not waived too.
        report = report.model_copy(
            update={"findings": [each.model_copy() for each in places(report.findings)]}
        )
        apply(waived, report.findings, report.checks, whole=False)
        reports.append(report)
    return Compared(compare(*reports), unread, inputs=inputs)


@public
def simulate(*, seed: int = Options.seed, studies: int = 400) -> Analysed:
    """Measure the coverage and the false discoveries of the corrected pipelines, on synthetic studies."""
    from reanalysis.pipelines import simulation

    about = Provenance(
        release=ReleaseInfo(name="simulation", source="seeded draws", synthetic=True), run=run_info()
    )
    about.run.command = command_line(["simulate"], {"seed": seed, "studies": studies})
    return Analysed(simulation.simulate(seed, studies), about)


def _waivers(place: Place | None) -> list[Waiver]:
    return read_waivers(Path(place)) if place else []


def _review(request: Request, options: Options, waived: list[Waiver]) -> Reviewed:
    from reanalysis.pipelines import run

    release, people = request.open(), request.people()
    report = _checked(release, set(all_checks()), waived, request.paper)
    try:
        analysis = run.reanalyze(release, options, people)
    except Exception as crash:  # The findings stand without it.
        if os.environ.get("AUDIT_TRACEBACK"):
            raise
        analysis = Analysis("Re-analysis", "none")
        report.incomplete.append(f"The re-analysis failed ({type(crash).__name__}: {crash})")
    request.recorded_in(report, release, "review", seed=options.seed, resamples=options.resamples)
    return Reviewed(report, release.manifest, analysis, inputs=request.inputs)


def _checked(release: Release, chosen: set[str], waived: list[Waiver], paper: Place | None = None) -> Report:
    add_paper_claims(release, Path(paper) if paper else None)
    report = run_checks(release, chosen, waived)
    rank(report)
    paths = list(release.snapshot.entries) if release.snapshot else []
    front = (path for path in paths if path == OWN_MANIFEST or path.lower().startswith("readme"))
    report.front_file = next(front, paths[0] if paths else report.front_file)
    return report
