"""The repository has no licence.

Method:
    Looks at the root for a file named LICENSE, LICENCE, COPYING or UNLICENSE, with any ending, that is not
    empty, or for a LICENSES folder. A licence that is only named, in the README or the package's metadata,
    makes a note. The licence of a bundled data set or library does not cover the rest. The terms are not
    read. A loose folder or file of data is not checked.

Consequence:
    Others may read the code and data but have no right to copy, change or redistribute them.

Example:
    A repository of scripts and results with no LICENSE file.

Remedy:
    Add a licence file, and say whether it covers the data and the questionnaire's items.
"""

import re

from audit.core.report_data.findings import Finding
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import listed
from checks.outcome import Outcome
from checks.repository._files import at_root, line_at, matching, texts

_FILES = r"([\w.]+[-_])?(un)?licen[cs]e([-_.][\w.-]*)?|copying[\w.-]*|licen[cs]es/[^/]+"
_METADATA = r"readme[^/]*|pyproject\.toml|setup\.(py|cfg)|citation\.cff|package\.json|description"
_NAMED = re.compile(
    r"(?i:licen[cs]e).{0,60}?\b(MIT|Apache|BSD|[AL]?GPL|MPL|CC0|CC[- ]BY|Creative Commons)"
    r"|\b(MIT|Apache|BSD|[AL]?GPL|MPL|CC0|CC[- ]BY|Creative Commons)\b.{0,30}?(?i:licen[cs]e)",
    re.S,
)


def check(repository: Snapshot) -> Outcome:
    examined = len(repository.entries)
    files = [path for path in at_root(repository, _FILES) if not path.endswith(".py")]
    if any(repository.entries[path].size or repository.entries[path].skipped for path in files):
        return Outcome(examined)
    for path, text in texts(repository, at_root(repository, _METADATA)):
        if named := _NAMED.search(text):
            message = (
                f"{path} names a licence ({named[1] or named[2]}), but its text is not in the repository."
            )
            place = line_at(path, text, text.count("\n", 0, named.start(named.lastindex or 0)) + 1)
            cause = "Licence named but not included"
            return Outcome(
                examined, [Finding(severity="note", cause=cause, message=message, locations=[place])]
            )
    absent = f"{files[0]} is empty" if files else "The repository has no licence file"
    message = f"{absent}, so others have no stated right to reuse its code or data."
    if not files and (inner := [path for path in matching(repository, _FILES) if not path.endswith(".py")]):
        message = f"The repository has no licence at its top, and {listed(inner, 2)} may cover only a part."
    return Outcome(examined, [Finding(severity="warning", cause="No licence", message=message)])
