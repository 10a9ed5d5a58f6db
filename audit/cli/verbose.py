"""`--verbose`: the debug log of how files are read, on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

from audit.core.output.redaction import redacted
from audit.core.output.unprintable import visible


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(visible(redacted(record.getMessage())), err=True)


@contextmanager
def explaining() -> Iterator[None]:
    log, handler = logging.getLogger("audit.core.discovery"), _Echo()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
