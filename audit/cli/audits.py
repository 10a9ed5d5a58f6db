"""The commands that write a report. Each imports the library only when it runs, so help stays instant."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console

from audit.cli import options
from audit.cli.verbose import explaining
from audit.core.output.redaction import redacted

if TYPE_CHECKING:
    from audit.results import Analysed

_REPORTS = ["report.html", "report.md", "report.json"]


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@options.source
@options.manifest
@options.offline
@options.paper
@options.humans
@options.waivers
@options.seed
@options.resamples
@options.fail_on
@options.out
def review(targets: tuple[str, ...], fail_on: str, out: Path, **arguments: Any) -> None:
    """Check and re-analyse a release, in one report for an editor.

    Several targets give a review of each, and an index. NAME=PATH reads a catalogue release from PATH.
    """
    from audit import api
    from reports.terminal import show_index, show_review

    pages = ["index.html", "index.csv"] if targets[1:] else [*_REPORTS, "manifest.toml"]
    _require_room(out, pages, arguments)
    result = api.review(targets if targets[1:] else targets[0], **arguments)
    if isinstance(result, api.Reviewed):
        result.report.run.command += f" --fail-on {fail_on}" * (fail_on != "error")
        result.save(out)
        show_review(result.review, Console())
    else:
        result.save(out)
        show_index(result.entries, Console())
    _finish(out / pages[0], result.exit_status(fail_on))


@click.command()
@options.target
@click.option("--select", multiple=True, metavar="NAMES", help="Run only these checks or families.")
@click.option("--ignore", multiple=True, metavar="NAMES", help="Leave these checks or families out.")
@options.paper
@options.waivers
@options.fail_on
@options.out
def check(fail_on: str, out: Path, **arguments: Any) -> None:
    """Audit a release's data, paper, repository and code."""
    from audit import api
    from reports.terminal import show_report

    _require_room(out, [*_REPORTS, "report.sarif", "manifest.toml"], arguments)
    result = api.check(**arguments)
    if fail_on != "error":
        result.report.run.command += f" --fail-on {fail_on}"
    result.save(out)
    show_report(result.report, Console())
    _finish(out / "report.html", result.exit_status(fail_on))


@click.command()
@options.target
@click.option("--brief", is_flag=True, help="Also write brief.md, from which a manifest can be written.")
@click.option("--verbose", is_flag=True, help="Explain each decision about the files, on standard error.")
@options.out
def load(out: Path, verbose: bool, **arguments: Any) -> None:
    """Read a release into tables, and show how it was understood."""
    from audit import api
    from reports.terminal import show_loaded

    _require_room(out, ["answers.parquet", "manifest.toml"], arguments)
    with explaining() if verbose else nullcontext():
        result = api.load(**arguments)
    result.save(out)
    show_loaded(result.provenance, Console())
    _finish(out / "manifest.toml", result.exit_status())


@click.command()
@options.target
@options.seed
@options.resamples
@click.option("--without", multiple=True, metavar="NAMES", help="Switch these corrections off.")
@options.paper
@options.humans
@options.out
def reanalyze(out: Path, **arguments: Any) -> None:
    """Recompute a release's metrics, as published and corrected."""
    from audit import api

    _require_room(out, _REPORTS, arguments)
    _finish_analysis(api.reanalyze(**arguments), out)


@click.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@options.manifest
@options.offline
@options.waivers
@options.fail_on
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Also write diff.json here.")
def diff(fail_on: str, out: Path | None, **arguments: Any) -> None:
    """Show the findings fixed, new and unchanged from A to B.

    Each is a target, a saved report.json, or the folder that holds one.
    """
    from audit import api
    from reports.terminal import show_diff

    result = api.diff(**arguments)
    if out:
        result.save(out)
    show_diff(result.diff, Console())
    sys.exit(result.exit_status(fail_on))


@click.command()
@options.seed
@click.option("--studies", type=click.IntRange(min=2), default=400, show_default=True, help="For each case.")
@options.out
def simulate(out: Path, **arguments: Any) -> None:
    """Measure the re-analysis's intervals and tests on synthetic studies."""
    from audit import api

    _require_room(out, _REPORTS, arguments)
    _finish_analysis(api.simulate(**arguments), out)


def _require_room(out: Path, names: list[str], arguments: dict[str, Any]) -> None:
    from audit.core.output.folder import require_room

    require_room(out, names, [Path(manifest)] if (manifest := arguments.get("manifest")) else [])


def _finish_analysis(result: "Analysed", out: Path) -> None:
    from reports.terminal import show_analysis

    result.save(out)
    show_analysis(result.analysis, result.provenance, Console())
    _finish(out / "report.html", result.exit_status())


def _finish(written: Path, status: int) -> None:
    click.echo(f"\nWrote {redacted(click.format_filename(written))} and the files beside it.")
    sys.exit(status)
