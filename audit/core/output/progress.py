"""Progress, shown on standard error and only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from audit.core.output.redaction import redacted

Update = Callable[[float, float | None], None]


@contextmanager
def progress(description: str) -> Iterator[Update]:
    """Show a bar while the block runs. Call what it gives with the amount done and the total, if known."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(escape(redacted(description)), total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
