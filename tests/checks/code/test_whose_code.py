"""Other people's libraries are not held against the authors, and code that nothing runs is only noted."""

import pytest

from checks.engine import Engine
from checks.registry import find
from tests.support.code import assert_found, files_of, found_in
from tests.support.miniature import release_of

FAULT = """
import re

def rating(reply):
    found = re.search(r"[1-5]", reply)
    return int(found.group()) if found else 3  # <-
"""
PROJECT = {"swarmkit/LICENSE": "MIT", "swarmkit/setup.py": "", "swarmkit/swarmkit/__init__.py": ""}
FRAMEWORK = {"camel/__init__.py": "", "camel/agents/__init__.py": ""}


@pytest.mark.parametrize(
    ("path", "beside"),
    [
        ("third_party/kit/parse.py", {}),
        ("env/lib/python3.11/site-packages/kit/parse.py", {}),
        ("camel/agents/parse.py", FRAMEWORK),
        ("swarmkit/swarmkit/parse.py", PROJECT | {"run.py": "import swarmkit"}),
        ("swarmkit/examples/parse.py", PROJECT | {"run.py": "import swarmkit"}),
    ],
)
def test_a_copy_of_a_library_is_listed_and_not_accused(path, beside):
    outcome = Engine(release_of(files_of(beside | {path: FAULT}))).outcome(find("parse-fallback"))
    assert outcome.findings == []
    assert any("copies of libraries" in why and path.split("/")[0] in why for why in outcome.left_out)


@pytest.mark.parametrize(
    "files",
    [
        {"camel/__init__.py": "", "camel/parse.py": FAULT},
        FRAMEWORK | {"camel/agents/parse.py": f"{FAULT}# For the questionnaire."},
        FRAMEWORK | {"examples/parse.py": FAULT},
        PROJECT | {"swarmkit/swarmkit/parse.py": FAULT},
    ],
    ids=["named for a framework", "patched", "beside a library", "the authors' own package"],
)
def test_the_authors_code_is_examined_wherever_it_lies(files):
    assert_found("parse-fallback", files)


@pytest.mark.parametrize(
    ("rest", "severity"),
    [
        ("def main():\n    print(1)\nmain()", "note"),
        ("def old():\n    rating('')\ndef main():\n    print(1)\nmain()", "note"),
        ("def main():\n    print(rating(''))\nmain()", "warning"),
        ("def main():\n    print(map(rating, []))\nmain()", "warning"),
        ("def main():\n    globals()[input()]('')\nmain()", "warning"),
        ("def labels():\n    return []\nLABELS = labels()", "warning"),
    ],
)
def test_a_function_that_a_script_never_reaches_gives_a_note(rest, severity):
    [found] = found_in("parse-fallback", FAULT + rest)
    assert (found.severity, "Nothing in the release runs `rating()`" in found.message) == (
        severity,
        severity == "note",
    )
