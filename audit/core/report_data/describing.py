"""Says what was read of a release, and what keeps that from being the whole of it."""

import re
from datetime import UTC, datetime
from importlib.metadata import version
from platform import python_version

import pandas as pd

from audit.core.manifest.groups import Doubt, Group
from audit.core.release import Release
from audit.core.report_data.provenance import (
    DataInfo,
    FileInfo,
    GroupInfo,
    Provenance,
    ReleaseInfo,
    RunInfo,
    Understanding,
)
from audit.core.wording import counted, listed

_PACKAGES = (
    "trait-audit",
    "pandas",
    "pyarrow",
    "numpy",
    "scipy",
    "statsmodels",
    "duckdb",
)
_KNOWN_HOST = re.compile(r"(?:https://|git@)(github\.com|gitlab\.com)[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_MOST_PATHS = 200


def provenance(release: Release) -> Provenance:
    manifest, snapshot, tables = release.manifest, release.snapshot, release.tables
    models = pd.concat([tables.runs["model"], tables.attempts["model"]]).dropna()
    return Provenance(
        release=ReleaseInfo(
            name=release.name,
            title=manifest.title,
            source=snapshot.source if snapshot else "not read",
            commit=snapshot.commit if snapshot else None,
            pinned_commit=manifest.source.commit,
            files=len(snapshot.entries) if snapshot else 0,
            synthetic=manifest.synthetic,
            link_base=_link_base(release),
            notices=_notices(release),
        ),
        data=DataInfo(
            runs=len(tables.runs),
            answers=len(tables.answers),
            valid_answers=tables.answers["answer"].count(),
            instruments=list(tables.runs["instrument"].dropna().unique()),
            models=sorted(models.unique()),
            questions=len(tables.questions),
            attempts=len(tables.attempts),
            summaries=len(tables.summaries),
        ),
        understanding=_understanding(release),
        incomplete=_gaps(release),
        run=run_info(),
    )


def run_info() -> RunInfo:
    return RunInfo(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"python": python_version()} | {package: version(package) for package in _PACKAGES},
    )


def _notices(release: Release) -> list[str]:
    manifest, snapshot = release.manifest, release.snapshot
    notices = []
    if snapshot is None:
        notices.append("The repository was not read. Nothing here was verified against its files.")
    elif release.off_pin:
        read = f"commit {snapshot.commit[:7]}" if snapshot.commit else "files that are tied to no commit"
        commit = manifest.source.commit
        pinned = f"the version that the paper is matched to (commit {commit[:7]})" if commit else release.name
        notices.append(
            f"This is not {pinned}: what was read is {snapshot.source} ({read}). "
            "Results hold on these data, which may not be those behind the paper."
        )
    if manifest.synthetic:
        notices.append("These data are synthetic: they say nothing about any real model or paper.")
    if manifest.paper.second_hand:
        notices.append(
            "The paper's figures are second-hand: check each against the paper before you cite it."
        )
    notices += [
        f"The manifest's group {group.name!r} may be wrong: {doubt.message} Look at: {doubt.decide}"
        for group in manifest.groups
        if group.origin == "declared"
        for doubt in group.doubts
    ]
    return notices + release.unused + manifest.paper.caveats


def _link_base(release: Release) -> str | None:
    snapshot = release.snapshot
    if snapshot is None or snapshot.commit is None:
        return None
    is_pinned = release.manifest.source.commit and not release.off_pin
    address = (release.manifest.source.url if is_pinned else None) or snapshot.source
    found = _KNOWN_HOST.fullmatch(address.replace("github:", "https://github.com/"))
    return f"https://{found[1]}/{found[2]}/blob/{snapshot.commit}/" if found else None


def _gaps(release: Release) -> list[str]:
    if release.unavailable:
        return [release.unavailable]
    tables = release.tables
    gaps = [
        f"{counted(len(files), 'file')} that may hold results went unread ({reason}): "
        + listed(files["path"], 2)
        for reason, files in tables.files[tables.files["unread_results"]].groupby("reason")
    ]
    gaps += [
        f"The reading of {name} is in doubt: {doubt.message} To decide: {doubt.decide}"
        for name, doubts in release.doubts().items()
        for doubt in doubts
    ]
    gaps += [
        f"The reading of {name} is only guessed, since nothing in the release confirms it. "
        'Stored scores that recompute would, or a list of its items, or origin = "declared" in a manifest'
        for name in release.guessed()
        if name not in release.doubts()
    ]
    declared = {group.name for group in release.manifest.groups if group.origin == "declared"}
    is_blank = (tables.runs["status"] == "blank").groupby(tables.runs["group"]).all()
    gaps += [
        f"The group {name} gave no answer at all." for name in is_blank.index[is_blank] if name in declared
    ]
    source = release.manifest.source
    promised = (source.url or source.bundled) and source.ships_results
    if promised and not any(map(len, [tables.runs, tables.questions, tables.attempts])):
        gaps.append(
            f"No answers of {release.name} were found. Name their files in a manifest, with --manifest"
        )
    return gaps


def _understanding(release: Release) -> Understanding:
    files = release.tables.files
    doubted = release.doubts()
    unsure = [*doubted, *release.guessed()]
    read = files[files["status"] == "read"]
    results = len(read) + int(files["unread_results"].sum())
    paths = files.groupby("group")["path"].agg(list).to_dict()
    unread = files[files["status"] != "read"].fillna({"reason": ""})
    return Understanding(
        groups=[
            _group(group, paths.get(group.name, []), doubted)
            for group in release.manifest.groups
            if group.name in paths
        ],
        not_read=[
            FileInfo(
                status=status,
                reason=reason,
                count=len(rows),
                look_like_results=not harmless,
                paths=list(rows["path"][:_MOST_PATHS]),
            )
            for (harmless, status, reason), rows in unread.groupby(
                [~unread["unread_results"], "status", "reason"]
            )
        ],
        share=int((~read["group"].isin(unsure)).sum()) / results if results else None,
    )


def _group(group: Group, paths: list[str], doubted: dict[str, list[Doubt]]) -> GroupInfo:
    return GroupInfo(
        name=group.name,
        origin=group.origin,
        holds_runs=group.holds_runs and group.skip is None,
        files=len(paths),
        sample=paths[0],
        reading=group.reading(),
        evidence=group.evidence,
        doubts=[f"{doubt.message} To decide: {doubt.decide}" for doubt in doubted.get(group.name, [])],
    )
