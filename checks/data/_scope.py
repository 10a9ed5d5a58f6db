"""Which rows a check may rely on."""

import pandas as pd

from audit.core.instruments.scale import plain_words
from audit.core.manifest.groups import Topic
from audit.core.release import Release
from audit.core.wording import counted

# Labels within which conditions can be compared with one another.
STUDY = ["experiment", "instrument"]

_NEARLY_ALL = 0.95
_NO_PRESET = ("none", "no preset", "no persona", "no personality")


def settled(release: Release, rows: pd.DataFrame, *topics: Topic) -> tuple[pd.DataFrame, list[str]]:
    """The rows whose group is in no doubt about these topics, and a line for each group that is."""
    doubts = release.doubts("kind", *topics)
    in_doubt = rows["group"].isin(doubts)
    left_out = [
        f"the group {name!r} is left out, since its reading is in doubt "
        f"({doubt.message.removesuffix('.')}); the manifest line that decides is `{doubt.decide}`"
        for name in rows.loc[in_doubt, "group"].unique()
        for doubt in doubts[name][:1]
    ]
    return rows[~in_doubt], left_out


def settled_studies(release: Release, runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The studies with no run whose labels are in doubt. What seems to be missing may be among such runs."""
    kept, left_out = settled(release, runs, "factors", "roles")
    study = runs.groupby(STUDY, dropna=False).ngroup()
    whole = runs[~study.isin(study.drop(kept.index))]
    if len(whole) < len(kept):
        left_out.append(f"{counted(len(kept) - len(whole), 'other run')} of the same experiment")
    strays = _strays(release, whole)
    if strays.any():
        left_out.append(f"{counted(strays.sum(), 'run')} that lack a label which nearly all the others have")
    return whole[~strays], left_out


def _strays(release: Release, runs: pd.DataFrame) -> pd.Series:
    """A trial run that was left outside the usual folders would look like a condition that others lack."""
    discovered = [group.name for group in release.manifest.groups if group.origin != "declared"]
    treated = runs[runs["group"].isin(discovered) & (runs["role"] == "treated")]
    given = treated[[name for name in release.tables.cell_columns if name in release.tables.factors]].notna()
    usual = given.groupby(treated["group"]).transform("mean") >= _NEARLY_ALL
    return (usual & ~given).any(axis="columns").reindex(runs.index, fill_value=False)


def has_preset(runs: pd.DataFrame) -> pd.Series:
    """A preset that is printed as "None" is the absence of one."""
    names = runs["respondent"].dropna().unique()
    return runs["respondent"].isin([name for name in names if plain_words(name) not in _NO_PRESET])


def cell_sizes(runs: pd.DataFrame) -> pd.Series:
    """For each run, the number of runs in its cell."""
    return runs.groupby("cell")["cell"].transform("size")


def short_of_runs(runs: pd.DataFrame) -> pd.Series:
    """Whether each run's cell is smaller than another of its model and role."""
    sizes = cell_sizes(runs)
    return sizes < sizes.groupby([runs["model"], runs["role"]], dropna=False).transform("max")


def lost_files(release: Release) -> pd.DataFrame:
    """Files that may hold runs and were not read. Whatever seems absent may be in them."""
    files = release.tables.files
    in_a_group = (files["status"] == "unreadable") & files["group"].notna()
    return files[files["unread_results"] | in_a_group]


def lost_caveat(release: Release) -> str:
    lost = len(lost_files(release))
    return f" {counted(lost, 'file')} could not be read, and may hold what is missing." if lost else ""
