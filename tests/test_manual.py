"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from audit.core.inputs import limits
from tools import make_check_docs

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text("utf-8"), re.MULTILINE | re.DOTALL)


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "sh")])
def test_shell_examples(name, tmp_path):
    """A command must succeed, or end with the status that its `# exits N` comment gives."""
    script = re.sub(r"# exits (\d).*", r"&& exit 9 || [ $? -eq \1 ]", "".join(blocks(name, "sh")))
    run(["bash", "-ex", "-c", script], tmp_path)


def test_the_api_example(tmp_path):
    run([sys.executable, "-c", "".join(blocks("api.md", "python"))], tmp_path)
    assert (tmp_path / "audit-out" / "report.html").exists()


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", PAGES[name].read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        page = PAGES[name].parent / (target or name)
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_ci_ends_with_the_test_command_of_the_readme():
    [command] = [block for block in blocks("README.md", "console") if "pytest" in block]
    assert (ROOT / ".ci" / "run").read_text("utf-8").endswith(command)


def test_the_page_of_checks_is_current():
    assert PAGES["checks.md"].read_text("utf-8") == make_check_docs.page()


def test_the_limits_are_stated():
    page = PAGES["limits.md"].read_text("utf-8") + PAGES["formats.md"].read_text("utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert (limits.mebibytes(value) if name.endswith("BYTES") else f"{value:,}") in page, name
