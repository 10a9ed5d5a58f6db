"""What is read, what is left out, and where a finding is said to be."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.inputs import limits
from audit.core.release import Release
from audit.core.source_code.parsing import Unparsed, parse
from checks.engine import Engine
from checks.registry import all_checks, find
from tests.support.miniature import findings, release_of, why_not_checked

FAULT = "def parse(reply):\n    return int(reply) if reply.isdigit() else 3\n"
CODE_CHECKS = [
    check for check in all_checks().values() if check.family == "code" and check.name != "scoring-key"
]
BOTH_FAMILIES = [check.name for check in all_checks().values() if check.family in ("code", "repository")]

NEWER_SYNTAX = {
    "nested quotes": 'text = f"""a\n{"\\n".join(rows)} {row["x"]!r:>{width}}\n""" "b"\n',
    "type parameters": (
        "type Pair[T] = tuple[T, T]\nclass Box[T: int = int]: ...\ndef first[\n  T\n](x: T): ...\n"
    ),
    "template string": 'text = t"a {b}"\n',
    "except without brackets": "try:\n    pass\nexcept KeyError, IndexError:\n    pass\n",
    "Python 2": 'print "done", 1\n',
}


def notebook(*cells, indent=1):
    listed = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"cells": listed, "metadata": {}}, indent=indent)


def outcome(files):
    return Engine(release_of(files)).outcome(find("parse-fallback"))


@pytest.mark.parametrize("code", NEWER_SYNTAX.values(), ids=NEWER_SYNTAX)
def test_other_versions_of_python_keep_their_line_numbers(code):
    [found] = findings("parse-fallback", release_of({"a.py": code + FAULT}))
    assert found.locations[0].line == code.count("\n") + 2


def test_values_inside_a_newer_f_string_are_followed():
    code = 'prompt = f"""Hello.\nYou scored {", ".join(row["baseline_scores"])}\n{"\\n"}"""'
    [found] = findings("prompt-anchoring", release_of({"a.py": code}))
    assert found.locations[0].line == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_as_editors_save_them(encoding, ending):
    saved = f"# café\n\f\n{FAULT}".replace("\n", ending).encode(encoding)
    [found] = outcome({"a.py": saved}).findings
    assert (found.locations[0].line, found.locations[0].excerpt) == (4, FAULT.splitlines()[1].strip())


def test_a_notebook_finding_gives_the_cell_and_the_line_of_the_file():
    code = "%%time\n!pip install \\\n  openai\nif True:\n    %cd ..\n    files = !ls\n" + FAULT
    text = notebook(("markdown", "# Title"), ("code", "%%bash\necho $("), ("code", code))
    result = outcome({"a.ipynb": text})
    place = result.findings[0].locations[0]
    assert place.pointer == "cell 3, line 8" and "else 3" in text.splitlines()[place.line - 1]
    assert result.left_out == []


def test_a_broken_cell_costs_only_itself():
    result = outcome({"a.ipynb": notebook(("code", "def ("), ("code", FAULT), indent=None)})
    assert result.findings[0].locations[0].line == 1
    assert result.left_out == ["a.ipynb, cell 1, was not read: it is not valid Python (line 1)"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("b.py", "def (", "not valid Python"),
        ("b.py", "x = 1\0", "not"),
        ("b.py", "#" * (limits.MAX_SOURCE_BYTES + 1), "over the limit"),
        ("b.py", "x = " + "1 + " * 20_000 + "1", "nested"),
        ("b.py", "x = " + "[" * 5_000 + "]" * 5_000, "nested"),
        ("b.ipynb", "[1]", "not a valid notebook"),
        ("b.R", "x <- 1", "only Python"),
    ],
    ids=["syntax", "binary", "large", "long chain", "deep", "notebook", "language"],
)
def test_what_cannot_be_read_is_named_and_the_rest_is_checked(name, content, reason):
    result = outcome({"a.py": FAULT, name: content})
    assert (result.examined, len(result.findings)) == (1, 1)
    assert reason in result.left_out[0]


def test_nothing_readable_is_not_a_pass():
    assert "a.py was not read" in why_not_checked("parse-fallback", release_of({"a.py": "def ("}))


def test_deep_and_circular_code_crashes_no_check():
    chain = "scores = scores" + ".a()" * 90 + "\nprompt = " + "prompt + " * 60 + "ask(prompt)\n"
    aliases = "".join(f"v{n + 1} = v{n}.x\n" for n in range(1100)) + "ask(v1100.y)\n"
    circle = "from b import x\nclass A(B): ...\nclass B(A):\n    def f(self): return self.f()\na = b\nb = a\n"
    engine = Engine(release_of({"a.py": chain + circle, "b.py": "from a import x\n" + aliases}))
    assert [engine.run(check)[0].status for check in CODE_CHECKS] == ["pass"] * len(CODE_CHECKS)


@given(
    st.lists(st.sampled_from([*"f\"'{}()[]:\\\n é#t", "def ", "type ", "print ", "except ", '"""'])).map(
        "".join
    )
)
def test_any_text_is_parsed_or_refused(text):
    try:
        assert all(node.lineno <= text.count("\n") + 1 for node in parse(text).body)
    except Unparsed as why:
        assert str(why).startswith("it is")


def test_an_experiment_named_test_is_examined_and_a_software_test_is_not():
    result = outcome({"test_personality.py": FAULT, "tests/test_a.py": FAULT + "def test_a():\n    assert 1"})
    assert [found.locations[0].path for found in result.findings] == ["test_personality.py"]


@pytest.mark.parametrize("check", BOTH_FAMILIES)
def test_no_source_and_loose_data_are_not_checked(check):
    assert why_not_checked(check, Release("x", unavailable="offline")) == "the repository was not read"
    assert why_not_checked(check, release_of({"a.csv": "1", "b.csv": "2"}))
    substituted = release_of({"a.csv": "1", "README.md": "See `absent.py`."})
    substituted.substituted = True
    assert "results and no code" in why_not_checked(check, substituted)


def test_a_broken_statement_does_not_cost_its_whole_cell():
    result = outcome({"a.ipynb": notebook(("code", "settings = {\n  'delay': 2 =\n}\n" + FAULT))})
    assert result.findings[0].locations[0].pointer == "cell 1, line 5"
    assert result.left_out == ["a.ipynb, cell 1, was not read whole: it is not valid Python (line 2)"]


def test_a_script_that_breaks_off_is_read_up_to_there():
    result = outcome({"a.py": FAULT + "for row in rows:\n"})
    assert len(result.findings) == 1 and "a.py was not read whole" in result.left_out[0]
