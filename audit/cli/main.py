"""The `audit` command, and the one place where a failure becomes a line and an exit status."""

import atexit
import gc
import os
import sys
from typing import Any, NoReturn

import click

from audit.cli import audits, reference
from audit.cli.ablate import ablate
from audit.core.errors import AuditError, SourceUnavailable
from audit.core.output.redaction import redacted
from audit.core.output.unprintable import visible

WRONG_CALL, INCOMPLETE, INTERRUPTED = 2, 3, 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            vars(error)["message"] = redacted(error.message)
            raise
        except (click.exceptions.Exit, BrokenPipeError):
            raise
        except (KeyboardInterrupt, click.Abort):
            _fail("interrupted", INTERRUPTED)
        except SourceUnavailable as error:
            _fail(str(error), INCOMPLETE)
        except (AuditError, OSError) as error:
            _fail(str(error), WRONG_CALL)
        except Exception as error:
            if os.environ.get("AUDIT_TRACEBACK"):
                raise
            # Python's own status for a crash is 1, which would read as "there are findings".
            _fail(
                f"trait-audit failed ({type(error).__name__}: {error}). AUDIT_TRACEBACK=1 shows where",
                INCOMPLETE,
            )


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {visible(' '.join(redacted(message).split()))}", err=True)
    sys.exit(status)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="trait-audit")
def main() -> None:
    """Audit and re-analyse the released artifacts of LLM personality benchmarks.

    A TARGET is a name from `audit list`, github:OWNER/REPO, a git URL, or a folder or file.
    Add @REV to name a commit. Try: audit review demo

    \b
    Exit status:
      0  done, with no finding at or above --fail-on
      1  such findings
      2  a wrong call, or unusable input
      3  incomplete: something could not be read or checked
    """
    # A large release is millions of objects and few cycles. Searching them often, and at exit, is slow.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)


for command in (
    audits.review,
    audits.check,
    audits.load,
    audits.reanalyze,
    ablate,
    audits.diff,
    audits.simulate,
    reference.list_,
    reference.explain,
):
    main.add_command(command)
