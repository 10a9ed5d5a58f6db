"""Compares the findings of two reports by fingerprint."""

import json
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from audit.core.errors import AuditError
from audit.core.inputs.settings import read_settings_text, validated
from audit.core.report_data.findings import Diff, Finding, Report, places
from audit.core.report_data.provenance import FileInfo
from audit.core.sources.folder import FolderSnapshot
from audit.core.wording import counted, listed


def saved_report(path: Path) -> Report | None:
    """The report at this path, or None if the path is something else, to be audited as a target."""
    if path.is_dir():
        if not _is_report_folder(path):
            return None
        path = path / "report.json"
    elif path.stem == "report" and path.suffix in (".html", ".md", ".sarif"):
        raise AuditError(f"{path} cannot be compared; name the report.json beside it")
    elif not (path.is_file() and (path.stem == "report" or path.suffix.lower() == ".json")):
        return None
    text = read_settings_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{path} is not a report.json of `audit check`: {error}") from None
    if not isinstance(content, dict) or "schema_version" not in content:
        return None
    if "findings" not in content:
        raise AuditError(f"{path} holds no findings: only reports of `audit check` can be compared")
    return validated(Report, content, str(path))


def _is_report_folder(folder: Path) -> bool:
    if not (folder / "report.json").is_file():
        return False
    snapshot = FolderSnapshot(folder, str(folder))
    if "report.json" not in snapshot.outputs:
        return False
    # An edited report is not a release, and neither is what a file manager leaves.
    others = [path for path in snapshot.entries if not path.startswith((".", "report.", "manifest."))]
    if others:
        raise AuditError(
            f"{folder} could mean the saved report in it, or the release ({listed(others, 2)}). "
            f"For the first, name {folder / 'report.json'}. "
            "For the second, run `audit check` on it and name that report"
        )
    return True


def compare(before: Report, after: Report) -> Diff:
    # Place by place, so that a known fault in a new place is new.
    was, now = places(before.findings), places(after.findings)
    earlier = {finding.fingerprint for finding in was}
    later = {finding.fingerprint for finding in now}
    diff = Diff(
        before=_title(before),
        after=_title(after),
        new=[finding for finding in now if finding.fingerprint not in earlier],
        unchanged=[finding for finding in now if finding.fingerprint in earlier],
        incomplete=after.incomplete,
        lost=list(_lost(before, after)),
    )
    for finding in was:
        if finding.fingerprint not in later:
            (diff.fixed if _rechecked(finding, before, after) else diff.not_rechecked).append(finding)
    return diff


def _lost(before: Report, after: Report) -> Iterator[str]:
    """What the earlier audit could read or check, and the later one could not."""
    was, now = (_unread(report) for report in (before, after))
    listed_before = {path for files in before.understanding.not_read for path in files.paths}
    # A file that is emptied or garbled may no longer look like results. It then shows in the counts.
    shrank = _files_read(after) < _files_read(before)
    kinds = tuple(PurePosixPath(group.sample).suffix for group in before.understanding.groups if group.sample)
    newly = [
        path
        for files in after.understanding.not_read
        for path in files.paths
        if path not in listed_before and (files.look_like_results or (shrank and path.endswith(kinds)))
    ]
    more = sum(files.count for files in now) - sum(files.count for files in was)
    lists_are_whole = all(files.count == len(files.paths) for files in was)
    if more > 0 or (newly and lists_are_whole):
        yield f"{counted(max(more, len(newly)), 'more file')} went unread: {listed(newly or now[0].paths)}"
    crashed_before = {result.check for result in before.checks if result.status == "error"}
    for result in after.checks:
        if result.status == "error" and result.check not in crashed_before:
            yield f"{result.check}: {result.reason}"


def _unread(report: Report) -> list[FileInfo]:
    return [files for files in report.understanding.not_read if files.look_like_results]


def _files_read(report: Report) -> int:
    return report.release.files - sum(files.count for files in report.understanding.not_read)


def _title(report: Report) -> str:
    release = report.release
    return f"{release.name} ({release.source}{f' at {release.commit[:7]}' if release.commit else ''})"


def _rechecked(finding: Finding, before: Report, after: Report) -> bool:
    """A finding that is gone counts as fixed only if the later audit looked where it was."""
    was, now = (
        {result.check: result for result in report.checks}.get(finding.check) for report in (before, after)
    )
    if now is None or now.status not in ("pass", "fail"):
        return False
    if finding.basis == "verified" and not after.release.files:
        return False
    # Anything that is newly left out may be where the finding was.
    left_out_before = set((was.reason or "").split("; ")) if was else set()
    newly_left_out = set((now.reason or "").split("; ")) - left_out_before - {""}
    paths = {location.path for location in finding.locations}
    if any(path in reason for path in paths for reason in newly_left_out):
        return False
    if now.doc.family == "data" and set(after.incomplete) - set(before.incomplete):
        return False
    unreadable = (files for files in after.understanding.not_read if files.status == "unreadable")
    return not any(paths.intersection(files.paths) for files in unreadable)
