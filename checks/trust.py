"""What may be said of a reading that is only guessed: notes, put as questions."""

from collections.abc import Iterator

import pandas as pd

from audit.core.manifest.groups import Group
from audit.core.release import Release
from audit.core.report_data.findings import Finding

_OFF_SCALE = "answer-validity"
_OF_THE_DESIGN = ("run-counts", "design-coverage", "shared-baseline")


def by_trust(release: Release, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rows of guessed groups apart from the rest, so that holding back the one does not weaken the other."""
    return (part for _, part in rows.groupby(rows["group"].isin(release.guessed()).to_numpy()))


def with_inferred_scale(release: Release) -> set[str]:
    return {one.name for one in release.manifest.groups if one.scale_inferred and one.trust != "declared"}


def hold_back(release: Release, check: str, findings: list[Finding]) -> None:
    """For the findings of a data check. One that names no file may rest on any group."""
    groups = [one for one in release.manifest.groups if one.skip is None and one.kind != "unknown"]
    with_runs = [one for one in groups if one.holds_runs and one.population == "model"]
    guessed = set(release.guessed())
    inferred = with_inferred_scale(release)
    doubted = set(release.doubts("kind", "answers", "items", "scale", "key", "factors", "roles", "scores"))
    runs = release.tables.runs
    tangled = check in _OF_THE_DESIGN and any(
        one.trust != "declared" and _is_tangled(one, runs) for one in with_runs
    )
    if not (guessed or inferred or doubted or tangled):
        return
    owners = runs.drop_duplicates(["path", "group"]).groupby("path", observed=True)["group"].agg(set)
    for finding in (one for one in findings if one.severity != "note"):
        named = set().union(*(owners.get(place.path, ()) for place in finding.locations))
        rests_on = named or {one.name for one in with_runs}
        if unsure := sorted(rests_on & guessed):
            _ask(finding, f"Is the group {unsure[0]!r} read rightly? Its reading is only guessed. If so:")
        elif check == _OFF_SCALE and rests_on & inferred:
            _ask(finding, "Is the scale the one that most answers suggest? Nothing states it. If so:")
        elif tangled:
            _ask(finding, "Are the conditions the ones that the files' names suggest? If so:")
        elif rests_on & doubted and finding.severity == "error":
            finding.severity, finding.basis = "warning", "derived"
            finding.message += " Part of the reading of these files is in doubt."


def _is_tangled(group: Group, runs: pd.DataFrame) -> bool:
    """Whether its unnamed labels are too many, or too unlike between models, to show what was planned."""
    if "condition_3" in group.label_names():
        return True
    if not {"condition", "condition_2"} <= set(group.label_names()).intersection(runs):
        return False
    own = runs[runs["group"] == group.name]
    models = own.groupby("condition", observed=True)["model"].nunique()
    return own["model"].nunique() > 1 and bool((models == 1).mean() > 0.5)


def _ask(finding: Finding, question: str) -> None:
    finding.severity, finding.basis = "note", "derived"
    finding.message = f"{question} {finding.message}"
