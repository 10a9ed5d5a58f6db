"""What was read, in the words that every output shares."""

from collections import Counter
from urllib.parse import quote

from audit.core.report_data.provenance import GroupInfo, Provenance, ReleaseInfo
from audit.core.wording import counted, listed
from reports.plain import percent

TRUST_MEANINGS = {
    "guessed": "is our guess, which the authors should confirm",
    "corroborated": "was inferred, and other evidence in the release confirms it",
    "declared": "was described for this release, and is not a guess",
}


def title(release: ReleaseInfo) -> str:
    name = release.title or release.name
    return f"{name} (synthetic)" if release.synthetic and "synthetic" not in name.lower() else name


def is_off_pin(release: ReleaseInfo) -> bool:
    """Whether files were read that may not be those that the paper rests on."""
    pinned = release.pinned_commit
    return bool(release.files and pinned and not (release.commit or "").startswith(pinned))


def qualified(text: str, release: ReleaseInfo) -> str:
    return f"{text}, on these data" if is_off_pin(release) else text


def origin(release: ReleaseInfo) -> str:
    """The source, and the commit that was really read."""
    commit = f" at commit {release.commit[:7]}" if release.commit else ""
    remark = " (not the expected version)" if is_off_pin(release) else ""
    return f"{release.source}{commit}{remark}"


def contents(provenance: Provenance) -> str:
    """`120 files, 40 runs and 2,400 answers`."""
    data = provenance.data
    amounts = {
        "file": provenance.release.files,
        "run": data.runs,
        "answer": data.answers,
        "summary figure": data.summaries,
        "question": data.questions,
        "attempt": data.attempts,
    }
    parts = [counted(count, noun) for noun, count in amounts.items() if count]
    return listed(parts, most=len(parts)) or "no files"


def evidence(provenance: Provenance) -> str:
    """What the results rest on, in an editor's words."""
    data = provenance.data
    answers = f"{counted(data.answers, 'answer')} in " * bool(data.answers)
    parts = {
        f"{answers}{counted(data.runs, 'run')} of a questionnaire": data.runs,
        counted(data.questions, "benchmark question"): data.questions,
        f"{counted(data.attempts, 'attempt')} at benchmark questions": data.attempts,
        f"{counted(data.summaries, 'number')} in result tables": data.summaries,
    }
    return listed(part for part, count in parts.items() if count) or "No answers or results"


def understood(provenance: Provenance) -> str:
    share = provenance.understanding.share
    if not provenance.release.files:
        return "No files were read."
    if share is None:
        return "No file that looks like results was found."
    if share == 1:
        return "Every file that looks like results was read."
    return f"Of the files that look like results, {percent(share)} were read; the rest are unread or unclear."


def _of_runs(provenance: Provenance) -> list[GroupInfo]:
    groups = provenance.understanding.groups
    return [group for group in groups if group.holds_runs] or groups


def weakest_trust(provenance: Provenance) -> str | None:
    origins = {group.origin for group in _of_runs(provenance)}
    return next((trust for trust in TRUST_MEANINGS if trust in origins), None)


def certainty(provenance: Provenance) -> str:
    """How sure we are that the files mean what we took them to."""
    files: Counter[str] = Counter()
    for group in _of_runs(provenance):
        files[group.origin] += group.files
    # Findings also rest on result tables, so a guess about those is not passed over.
    files["guessed"] = sum(g.files for g in provenance.understanding.groups if g.origin == "guessed")
    parts = [
        f"the layout of {'the files' if len(+files) == 1 else counted(files[trust], 'file')} {meaning}"
        for trust, meaning in TRUST_MEANINGS.items()
        if files[trust]
    ]
    text = "; ".join(parts)
    return text and f"{text[0].upper()}{text[1:]}."


def is_partial(provenance: Provenance) -> bool:
    """Whether a lack of findings could be due to what was not read."""
    share = provenance.understanding.share
    return bool(provenance.incomplete) or (share is not None and share < 1)


def quoted(path: str) -> str:
    """A path as part of a URI. Bytes of a file name that are not UTF-8 arrive as surrogates."""
    try:
        return quote(path, errors="surrogateescape")
    except UnicodeEncodeError:
        return quote(path, errors="backslashreplace")


def link(release: ReleaseInfo, path: str, line: int | None = None) -> str | None:
    """The address of a file at the commit that was read, if its host is known."""
    base = release.link_base
    if not base or not base.startswith(("https://", "http://")):
        return None
    return quote(base, safe=":/%?=&@+") + quoted(path) + (f"#L{line}" if line else "")
