import json

import pytest

from tests.support.miniature import findings, release_of, why_not_checked

CHECK = "undeclared-imports"


def modules(files):
    return [found.subject["module"] for found in findings(CHECK, release_of(files))]


def test_each_module_is_reported_once_with_every_place():
    files = {
        "a.py": "import os\nimport statsmodels.api as sm",
        "b.py": "from statsmodels import api",
        "requirements.txt": "openai",
    }
    [found] = findings(CHECK, release_of(files))
    assert [(place.path, place.line) for place in found.locations] == [("a.py", 2), ("b.py", 1)]


def test_a_folder_of_results_does_not_stand_in_for_a_module():
    assert modules({"a.py": "import camel", "results/camel/1.csv": "", "requirements.txt": "tqdm"}) == [
        "camel"
    ]


def test_with_no_dependency_file_only_the_authors_own_modules_are_warnings():
    files = {"a.py": "import openai, gpt, local_keys", "README.md": "Create `local_keys.py`."}
    found = findings(CHECK, release_of(files))
    assert {each.subject["module"]: each.severity for each in found} == {"gpt": "warning", "openai": "note"}


def test_a_script_may_declare_its_own_packages():
    header = '# /// script\n# dependencies = [\n#     "altair==5.5.0",\n# ]\n# ///\n'
    assert modules({"plots.py": f"{header}import altair, polars", "requirements.txt": "openai"}) == ["polars"]


def test_a_missing_file_of_a_local_package():
    assert modules({"a.py": "from src.key import K\nfrom src.io import load", "src/io.py": ""}) == ["src.key"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "import yaml, sklearn, dotenv, camel, autogen\nfrom google import genai",
            "requirements.txt": "PyYAML\nscikit_learn\npython-dotenv\ncamel-ai[all]\npyautogen\ngoogle-genai",
        },
        {
            "a.py": "import helpers, tomllib\nfrom . import b\nfrom pkg.c import d",
            "lib/helpers.py": "",
            "src/pkg/c.py": "",
        },
        {"a.py": "try:\n    import ujson\nexcept ImportError:\n    ujson = None"},
        {"a.py": "import openai", "README.md": "Run `pip install -U openai==1.5` first."},
        {
            "a.ipynb": json.dumps(
                {"cells": [{"cell_type": "code", "source": "%pip install openai\nimport openai"}]}
            )
        },
    ],
    ids=["other names", "standard and local", "optional", "README", "notebook"],
)
def test_declared_imports_pass(files):
    assert modules(files) == []


def test_a_package_that_another_brings_is_a_note():
    [found] = findings(CHECK, release_of({"a.py": "import numpy", "requirements.txt": "pandas"}))
    assert found.severity == "note"


def test_a_list_that_only_running_would_give_is_not_checked():
    files = {"a.py": "import openai", "setup.py": "setup(install_requires=compute())"}
    assert "setup.py" in why_not_checked(CHECK, release_of(files))
