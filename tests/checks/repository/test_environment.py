import pytest

from tests.support.miniature import findings, release_of


def found(files):
    return findings("environment", release_of({"run.py": "import openai"} | files))


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "# pinned\n-r more.txt\nopenai==1.5.0 \\\n  --hash=sha256:00\n-e .\n"},
        {"requirements.txt": "openai~=1.30\r\n".encode("utf-16")},
        {"pyproject.toml": '[project]\ndependencies = ["openai>=1"]', "uv.lock": ""},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = ">=3.10"\nopenai = "^1.2"'},
        {"environment.yml": "dependencies:\n- python\n- numpy=1.26\n- pip:\n  - openai==1.5"},
        {"setup.py": 'NEEDS = ["openai<2"]\nsetup(install_requires=NEEDS)'},
        {"setup.cfg": "[options]\ninstall_requires =\n  openai==1.5"},
        {"Dockerfile": "FROM python\nRUN pip install --no-cache-dir openai==1.5"},
        {"run.py": "import json"},
    ],
)
def test_a_fixed_environment_passes(files):
    assert found(files) == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No dependency file"),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 99"}, "No dependency file"),
        ({"requirements.txt": "openai\nnumpy>=1"}, "Unpinned dependencies"),
        ({"Pipfile": '[packages]\nopenai = "*"'}, "Unpinned dependencies"),
        ({"pyproject.toml": "[project"}, "Unreadable dependency file"),
        ({"environment.yml": "dependencies: [a"}, "Unreadable dependency file"),
    ],
)
def test_each_fault(files, cause):
    assert [each.cause for each in found(files)] == [cause]


def test_the_invalid_line_is_shown():
    [invalid] = found({"requirements.txt": "openai==1.5\npandas 2.0 or later\n"})
    assert (invalid.locations[0].line, invalid.locations[0].excerpt) == (2, "pandas 2.0 or later")


def test_a_scripts_own_pin_fixes_no_version_for_other_code():
    script = '# /// script\n# dependencies = ["openai==1.0"]\n# ///\nimport openai'
    [found] = findings("environment", release_of({"plots.py": script, "requirements.txt": "openai"}))
    assert (found.cause, found.subject) == ("Unpinned dependencies", {"file": "requirements.txt"})
