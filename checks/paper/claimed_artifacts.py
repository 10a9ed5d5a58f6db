"""A promised file, data set or method is not in the release.

Method: A promised file is looked for by name, and promised results among what was loaded. A method counts
as present if the code uses one of its names in an identifier or a one-word string. A README, a comment
or a docstring is not code. A method may be written under another name, so its absence is a warning, as is
any absence from a release that has unopened archives or submodules.

Consequence: What the paper says was done or shared cannot be inspected or rerun.

Example: The paper reports Wilson intervals, and no script computes one.

Remedy: Add what is missing, or say in the paper that it is not released.
"""

import fnmatch
import re
from collections.abc import Iterator

from audit.core.errors import Undefined
from audit.core.manifest.claims import Artifact, Claim
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code.program import Program
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted, listed
from checks.outcome import NotChecked, Outcome
from checks.paper._code_names import CodeNames
from checks.paper._findings import examine

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")


def check(release: Release, claims: list[Claim], snapshot: Snapshot, any_program: Program) -> Outcome:
    promised = [claim for claim in claims if isinstance(claim, Artifact)]
    if not promised:
        raise NotChecked("no claim promises a file, a data set or a method")
    code = CodeNames(snapshot, any_program)
    return examine(promised, lambda claim: _absence(claim, release, snapshot, code))


def _absence(claim: Artifact, release: Release, snapshot: Snapshot, code: CodeNames) -> Iterator[Finding]:
    if _has_file(snapshot, claim.files) or (claim.results and _has_results(release)):
        return
    if claim.names and code.uses(claim.names):
        return
    finding = _of_method(claim) if claim.names else _of_file(claim)
    if closed := _unopened(snapshot):
        finding.severity = "warning"
        finding.working = f"{finding.working} It may be inside {listed(closed, 3)}, which went unopened."
    yield finding


def _of_method(claim: Artifact) -> Finding:
    return Finding(
        severity="warning",
        cause="No code was found for a stated method",
        message=f"{claim.text}, according to the paper, but no code for that was found in the release.",
        working=f"{_sought(claim)} Comments and prose do not count. The code may use another name.",
    )


def _of_file(claim: Artifact) -> Finding:
    return Finding(
        severity="error",
        cause="Something promised is not in the release",
        message=f"{claim.text}, according to the paper, but the release holds nothing of the kind.",
        working=_sought(claim),
    )


def _sought(claim: Artifact) -> str:
    signs = {
        "model outputs in any layout": claim.results,
        f"files named {' or '.join(claim.files)}": claim.files,
        f"the name {' or '.join(claim.names)} in code": claim.names,
    }
    return f"Looked for {listed(words for words, given in signs.items() if given)}."


def _has_file(snapshot: Snapshot, patterns: list[str]) -> bool:
    if not patterns:
        return False
    named = re.compile(f"(?:.*/)?(?:{'|'.join(map(fnmatch.translate, patterns))})", re.IGNORECASE)
    # An empty file keeps no promise.
    return any(
        (entry.size or entry.skipped) and named.match(path) for path, entry in snapshot.entries.items()
    )


def _has_results(release: Release) -> bool:
    tables = release.tables
    if len(tables.runs) or len(tables.attempts):
        return True
    if unread := int(tables.files["unread_results"].sum()):
        raise Undefined(f"{counted(unread, 'file')} that may hold results went unread")
    return False


def _unopened(snapshot: Snapshot) -> list[str]:
    return [
        path
        for path, entry in snapshot.entries.items()
        if "submodule" in (entry.skipped or "") or path.lower().endswith(_ARCHIVES)
    ]
