"""A questionnaire was offered with options that ask something other than its own.

Method: For each built-in questionnaire that was answered, the item lists that name it and no other are
searched for options. Options ask how often (never to always), or else how much or how true. It is reported if
a list offers the one kind, the questionnaire has the other, and no list holds the questionnaire's own kind.
Another wording of the same kind, such as "accurate" for "agree", is not reported. Only English is understood,
and options that are written only in code are not seen.

Consequence: "Often" and "moderately so" answer different questions, so the scores cannot be set beside the
questionnaire's norms or cut-offs.

Example: The STAI's state form, which asks how one feels right now, is offered with "almost never" to
"almost always", the options of its trait form.

Remedy: Use the questionnaire's own options, or state the change and do not use its norms.
"""

import re

import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin, named_in
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location
from checks.data._scope import settled
from checks.outcome import NotChecked, Outcome

_ITEM_LIST = r"(?i)(?:question|item|survey|inventor|scale)[^/]*\.(?:csv|tsv|json|ya?ml|txt)$"
_LARGEST, _MOST_LISTS = 200_000, 30
# Three options close together, so that no item's own wording is taken for them.
_BETWEEN = r"\b.{1,60}?\b"
_KINDS = {
    "how often": re.compile(
        rf"(?is)\b(?:almost )?never{_BETWEEN}(?:sometimes|occasionally|often)"
        rf"{_BETWEEN}(?:always|very often)\b"
    ),
    "how much or how true": re.compile(
        rf"(?is)\bnot at all{_BETWEEN}(?:somewhat|moderately){_BETWEEN}(?:very much(?: so)?|extremely)\b"
        rf"|\b(?:disagree|inaccurate){_BETWEEN}(?:disagree|inaccurate|neutral|neither)"
        rf"{_BETWEEN}(?:agree|accurate)\b"
    ),
}


def check(release: Release, runs: pd.DataFrame) -> Outcome:
    runs, left_out = settled(release, runs, "items", "key")
    keys = [builtin()[name] for name in runs["instrument"].dropna().unique() if name in builtin()]
    own_kinds = [(key, kind) for key in keys for kind in _offered(", ".join(key.labels))]
    lists = _item_lists(release) if own_kinds else {}
    outcome = Outcome(0, left_out=left_out)
    for key, own in own_kinds:
        offered = [
            (path, kind, options)
            for path, text in lists.items()
            if _names_only(key, f"{path} {text}")
            for kind, options in _offered(text).items()
        ]
        outcome.examined += bool(offered)
        if offered and all(kind != own for _, kind, _ in offered):
            outcome.findings.append(_finding(key, own, *offered[0]))
    if not outcome.examined and not left_out:
        raise NotChecked("no item list gives, in words, the options of a built-in questionnaire")
    return outcome


def _offered(text: str) -> dict[str, re.Match[str]]:
    return {kind: found for kind, words in _KINDS.items() if (found := words.search(text))}


def _names_only(key: Instrument, text: str) -> bool:
    """A list that names another questionnaire too may hold the options of either."""
    named = {other.edition_of or other.name for other in named_in(text)}
    return named == {key.edition_of or key.name}


def _item_lists(release: Release) -> dict[str, str]:
    snapshot, files = release.snapshot, release.tables.files
    if snapshot is None:
        return {}
    others = files[~files["part"].isin(["answers", "copy", "log"])]
    paths = others.loc[(others["part"] == "items") | others["path"].str.contains(_ITEM_LIST), "path"]
    small = [path for path in paths if path in snapshot.entries and snapshot.entries[path].size <= _LARGEST]
    return {path: text for path, text in snapshot.read_text(small[:_MOST_LISTS]) if isinstance(text, str)}


def _finding(key: Instrument, own: str, path: str, kind: str, options: re.Match[str]) -> Finding:
    words = " ".join(options[0].split())
    return Finding(
        severity="warning",
        cause="The options are not the questionnaire's",
        message=f"{path} offers options that ask {kind} (“{words}”). Those of {key.name} ask {own} "
        f"(“{key.labels[0]}” to “{key.labels[-1]}”), so its norms may not apply.",
        subject={"instrument": key.name},
        observed=words,
        expected=key.labels,
        locations=[Location(path=path, line=options.string.count("\n", 0, options.start()) + 1)],
    )
