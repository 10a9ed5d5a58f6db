"""Reviews several releases, so that one that fails does not stop the rest."""

import itertools
import re
from collections.abc import Callable, Collection

from audit.core.catalogue import entries
from audit.core.errors import AuditError
from audit.core.output.redaction import redacted, shown_address, shown_path
from audit.request import Place, Target
from audit.results import Reviewed, ReviewedSeveral


def with_source(target: Target, source: Place | None) -> tuple[Target, Place | None]:
    """`NAME=PATH` is `NAME --from PATH`, in a form that each of several targets can take."""
    name, _, place = target.partition("=") if isinstance(target, str) else ("", "", "")
    return (
        (name, place)
        if place and not source and name.partition("@")[0] in entries.names()
        else (target, source)
    )


def review_each(targets: list[Target], review: Callable[[Target, Place | None], Reviewed]) -> ReviewedSeveral:
    if not targets:
        raise AuditError("name at least one target")
    outcomes: dict[str, Reviewed | str] = {}
    for given in targets:
        target, source = with_source(given, None)
        try:
            reviewed = review(target, source)
        except Exception as error:
            reason = str(error) if isinstance(error, AuditError) else f"{type(error).__name__}: {error}"
            name = _shown(target)
            for typed in filter(None, [target if isinstance(target, str) else None, source]):
                reason = reason.replace(redacted(str(typed)), _shown(typed))
            outcomes[_folder_name(name, outcomes)] = reason
        else:
            outcomes[_folder_name(reviewed.report.release.name, outcomes)] = reviewed
    several = ReviewedSeveral(outcomes)
    several.inputs = [path for reviewed in several.reviews.values() for path in reviewed.inputs]
    return several


def _shown(target: Target) -> str:
    if not isinstance(target, Place):
        return "data"
    return shown_address(str(target)) if ":" in str(target) else shown_path(target)


def _folder_name(name: str, taken: Collection[str]) -> str:
    """Unique even on a disk that ignores case."""
    stem = re.sub(r"[^\w+-]+", "-", name).strip("-")[:80] or "release"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name.lower() not in map(str.lower, taken))
