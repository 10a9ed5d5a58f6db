"""What every protocol's command shares. The library is imported only when one runs."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from audit.cli import options
from audit.cli.options import Command
from audit.core.errors import AuditError

if TYPE_CHECKING:
    from audit.ablating import Ablated
    from reanalysis.ablation.plan import Plan

_SHARED: list[Callable[[Any], Any]] = [
    click.option(
        "--model",
        metavar="SPEC",
        multiple=True,
        help="A back end and a model, such as openai:NAME or hf:NAME. Repeat it to set models side by side.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        multiple=True,
        help=(
            "An OpenAI-compatible endpoint, for all models or once for each. [default: OPENAI_BASE_URL, or "
            "OpenAI]"
        ),
    ),
    click.option(
        "--key-env",
        metavar="NAME",
        multiple=True,
        help="The environment variable that holds the key, likewise. [default: OPENAI_API_KEY]",
    ),
    click.option("--temperature", type=click.FloatRange(min=0), help="[default: the protocol's]"),
    click.option(
        "--max-tokens",
        type=click.IntRange(min=1),
        help="For each reply. [default: the protocol's, and more once a model reasons]",
    ),
    click.option(
        "--reasoning",
        type=click.Choice(["off", "minimal", "low", "medium", "high"]),
        help="The effort of a model that reasons. [default: the endpoint's; off for hf:]",
    ),
    click.option("--extra-body", metavar="JSON", help="More fields for each request to an endpoint."),
    options.seed,
    click.option(
        "--concurrency",
        type=click.IntRange(1, 1024),
        default=8,
        show_default=True,
        help="Calls in flight at once.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(min=0),
        default=5,
        show_default=True,
        help="Further tries after a 429, a 5xx or no answer.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=120.0,
        show_default=True,
        help="Seconds for each try.",
    ),
    click.option(
        "--max-calls", type=click.IntRange(min=0), help="Stop after so many new calls, with status 3."
    ),
    click.option(
        "--max-cost",
        type=click.FloatRange(min=0),
        metavar="USD",
        help="Stop before new calls can cost more, with status 3.",
    ),
    click.option(
        "--price",
        metavar="IN,OUT",
        multiple=True,
        help="Dollars for a million tokens, for all models or once for each. [default: the price list's]",
    ),
    click.option(
        "--keep-going", is_flag=True, help="Do not stop for unusable replies, or prompts that seem cut."
    ),
    click.option("--yes", "-y", is_flag=True, help="Do not ask before a large run."),
    click.option(
        "--shard",
        metavar="I/N",
        default="1/1",
        help="Run one Nth of the baselines. I counts from 0 or from 1.",
    ),
    click.option(
        "--dry-run",
        is_flag=True,
        help="Show calls, tokens, cost, power and sample prompts. Call and write nothing.",
    ),
    options.offline,
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The run's folder. The same command resumes it.",
    ),
]


def shared(command: Command) -> Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def run(protocol: str, arguments: dict[str, Any]) -> NoReturn:
    """`arguments` are the shared options and the protocol's, named as its `configure` names them."""
    from audit.ablating import Ablated, ablate

    approve = partial(_approve, ask=not arguments.pop("yes") and _at_a_terminal())
    try:
        result = ablate(protocol, approve=approve, **arguments)
    except KeyboardInterrupt:
        click.echo("Finished calls are logged, and the same command resumes.", err=True)
        raise
    if isinstance(result, Ablated):
        click.echo(f"Calls: {result.made:,} made, {result.reused:,} already in the log.")
        finish(result, arguments["out"])
    _show_plan(result)
    sys.exit(0)


def finish(result: "Ablated", out: Path) -> NoReturn:
    from rich.console import Console

    from reports.terminal import show_analysis

    show_analysis(result.analysis, result.provenance, Console())
    _say(f"\nThe log and the report are kept in {click.format_filename(out)}.")
    sys.exit(result.exit_status())


def _at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _approve(plan: "Plan", ask: bool) -> None:
    _say(repr(plan))
    if ask and plan.is_large and not click.confirm("Go on?"):
        raise AuditError("Nothing was called.")


def _show_plan(plan: "Plan") -> None:
    for name, cost in plan.parts.items():
        click.secho(f"== {name}: a sample prompt ==", bold=True)
        for message in cost.sample:
            _say(f"[{message['role']}] {message['content']}")
        click.echo()
    if plan.calls:
        _say(
            plan.table.to_string(index=False, formatters=dict.fromkeys(plan.table.columns[1:], "{:,}".format))
        )
    _say(f"\n{plan}\nNothing was called.")


def _say(text: str) -> None:
    from audit.core.output.redaction import redacted
    from audit.core.output.unprintable import visible

    click.echo(visible(redacted(text)))
