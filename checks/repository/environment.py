"""The software environment is not declared, not pinned, or cannot be parsed.

Method:
    Reads requirements files, pyproject.toml, setup.py, setup.cfg, Pipfile, conda and pixi files, a script's
    inline list (PEP 723), and a Dockerfile's install commands. It reports code that imports outside packages
    with none of these, a file that does not parse, and dependencies with no upper bound on their version
    where there is no lock file and no other file pins them. Python that uses only the standard library needs
    no such file. Nothing is installed, so it cannot tell whether the versions work together.

Consequence:
    A reader must guess the packages and versions, and clients for model APIs change in incompatible ways.

Example:
    Scripts import `openai` and `pandas`, and there is no requirements file.

Remedy:
    Commit a lock file, or a requirements file with the versions that produced the results.
"""

from collections.abc import Iterator

from audit.core.report_data.findings import Finding, Location
from audit.core.source_code.program import Program
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted, listed
from checks.outcome import Outcome
from checks.repository._declarations import Declarations
from checks.repository._imports import outside_imports


def check(project: Snapshot, declarations: Declarations, program: Program) -> Outcome:
    found = [
        Finding(
            severity="warning",
            cause="Unreadable dependency file",
            message=f"{place.path} cannot be installed from: {why}.",
            subject={"file": place.path},
            locations=[place],
        )
        for place, why in declarations.invalid
    ]
    declared = declarations.by_file or declarations.locks or declarations.opaque or found
    if not declared and (needed := outside_imports(project, program)):
        message = (
            "No requirements file, pyproject.toml, conda file, lock file "
            "or container declares the environment, "
            f"though the code imports {listed(sorted(needed), 8)}."
        )
        found.append(Finding(severity="warning", cause="No dependency file", message=message))
    if not declarations.locks:
        found += _unpinned(declarations)
    return Outcome(len(project.entries), found, [f"{path} was not read" for path in declarations.opaque])


def _unpinned(declarations: Declarations) -> Iterator[Finding]:
    for path, dependencies in declarations.by_file.items():
        # A script's own list pins nothing for other code.
        lists = (
            some for other, some in declarations.by_file.items() if other == path or not _is_script(other)
        )
        pinned = {each.name for some in lists for each in some if each.pinned}
        if loose := list(dict.fromkeys(each.name for each in dependencies if each.name not in pinned)):
            yield Finding(
                severity="warning",
                cause="Unpinned dependencies",
                message=f"{path} does not fix the version of {counted(len(loose), 'package')} "
                f"({listed(loose)}), and there is no lock file. A later install may behave differently.",
                subject={"file": path},
                count=len(loose),
                locations=[Location(path=path)],
            )


def _is_script(path: str) -> bool:
    return path.endswith(".py") and path.rpartition("/")[2] != "setup.py"
