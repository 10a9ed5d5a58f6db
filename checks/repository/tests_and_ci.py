"""The code has no tests, or nothing runs them automatically.

Method:
    A Python file is a test if it has test functions that assert something; its name alone is not enough,
    since `test_personality.py` is often the experiment. For other languages the usual names count.
    Continuous integration is a GitHub workflow or the settings file of another common service, and a YAML
    file among them must parse. Nothing is run, so it cannot tell whether the tests pass or what they cover.

Consequence:
    Nothing guards the parsing and scoring code, where small slips change every published number.

Example:
    A repository with scripts and results, no `tests/` and no `.github/workflows/`.

Remedy:
    Test the reply parser and the scoring key on a few known cases, and run those tests on each push.
"""

import yaml

from audit.core.report_data.findings import Finding, Location
from audit.core.source_code.program import Program
from audit.core.sources.snapshot import Snapshot
from checks.outcome import Outcome
from checks.repository._files import at_root, matching, texts

_BOTH = "No tests and no continuous integration"
_OTHER_TESTS = r"tests?/.+\.(r|jl|js|ts|sh|bats|rs|java)|[^/]+(\.test\.[jt]s|\.spec\.[jt]s|_test\.go)"
_CI = (
    r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.(circleci|buildkite|ci|woodpecker)/[^/]+|jenkinsfile"
    r"|\.?(gitlab-ci|travis|azure-pipelines|appveyor|bitbucket-pipelines|drone|woodpecker|cirrus)\.ya?ml"
)


def check(project: Snapshot, any_program: Program) -> Outcome:
    found = []
    # A file that could not be parsed may be a test.
    unread = [why for why in any_program.left_out if "test" in why.partition(" ")[0]]
    if not (any_program.tests or matching(project, _OTHER_TESTS) or unread):
        message = "The repository has no automated tests, so nothing checks its parsing or scoring."
        found.append(Finding(severity="warning", cause="No tests", joins=_BOTH, message=message))
    settings = at_root(project, _CI)
    if not settings:
        message = (
            "The repository has no continuous integration, so nothing shows that it runs on a clean machine."
        )
        found.append(
            Finding(severity="note", cause="No continuous integration", joins=_BOTH, message=message)
        )
    for path, text in texts(project, [path for path in settings if path.endswith((".yml", ".yaml"))]):
        if not _is_yaml(text):
            message = f"{path} is not valid YAML, so it runs nothing."
            place = Location(path=path)
            found.append(
                Finding(
                    severity="warning",
                    cause="Unreadable CI file",
                    message=message,
                    subject={"file": path},
                    locations=[place],
                )
            )
    return Outcome(len(project.entries), found, unread)


def _is_yaml(text: str) -> bool:
    try:
        return bool(list(yaml.compose_all(text)))
    except (yaml.YAMLError, RecursionError):
        return False
