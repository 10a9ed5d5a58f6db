"""Nothing says how to install and run the code.

Method:
    Looks in the README, and in other Markdown or reStructuredText pages at the root or under `docs/`, for a
    command that installs (pip, uv, conda, poetry, docker and the like) and one that runs (an interpreter
    with a script or module, a shell script, make, a notebook, or a sentence that says which script to run).
    Code that needs only the standard library needs no install command. The commands are not tried.

Consequence:
    A reader must work out from the source which script gives which result, and in what order.

Example:
    A README that describes the study and has no command.

Remedy:
    Give the commands that lead from a fresh clone to each table of the paper.
"""

import re

from audit.core.report_data.findings import Finding, Location
from audit.core.source_code.program import Program
from audit.core.sources.snapshot import Snapshot
from checks.outcome import Outcome
from checks.repository._files import at_root, texts
from checks.repository._imports import outside_imports
from checks.repository._readme import Readme

_INSTALL = re.compile(
    r"\b(pip3?|pipx|pipenv|poetry|pdm|pixi|conda|mamba|npm|make"
    r"|setup\.py) +(install|add|sync|develop|setup)\b"
    r"|\buvx?\b +\w|\b(conda|mamba) +(env +)?create|\bdocker[- ](build"
    r"|compose|run|pull)|install\.packages|renv::"
    r"|(install|setup)\w*\.sh|(?i:\binstall\w*\b[^\n]{0,80}(requirements\S*\.txt|environment\.ya?ml))"
)
_RUN = re.compile(
    r"\b(python[\d.]*|Rscript|julia|node|bash|sh|sbatch|torchrun)( +-\w+)* +(-m +(?!pip"
    r"|venv)\w|\S+\.(py|R|r|jl|js|sh)\b)"
    r"|(?<![\w.])\./\S+\.(sh|py)|\b(uv|poetry|pixi|docker|npm|streamlit) +run\b"
    r"|\bdocker[- ]compose +up|\bjupyter +\w"
    r"|(?m:^[$ ]*make\b)|`make\b|colab\.research\.google|(?i:\b(run|execute|open"
    r"|launch)\w*\b[^\n.]{0,60}[\w/]\.(py|ipynb|sh|R)\b)"
    r"|(?m:^(>>> )?from [\w.]+ import )"
)


def check(project: Snapshot, readme: Readme | None, any_program: Program) -> Outcome:
    if readme is None:
        message = "The repository has no README, so nothing says how to install or run it."
        return Outcome(
            len(project.entries), [Finding(severity="warning", cause="No README", message=message)]
        )
    pages = dict(texts(project, at_root(project, r"(docs?/.*|[^/]*)\.(md|rst)|[^/]+/readme[^/]*"))) | {
        readme.path: readme.text
    }
    text = "\n".join(pages.values())
    missing = []
    if not _INSTALL.search(text) and outside_imports(project, any_program):
        missing.append(("No install command", "installs what the code needs"))
    if not _RUN.search(text) and not any(
        re.search(rf"(?m)^[$ ]*{re.escape(name)} ", text) for name in _commands(project)
    ):
        missing.append(("No run command", "runs the code"))
    found = [
        Finding(
            severity="warning",
            cause=cause,
            joins="No command to install or run",
            message=f"{readme.path} gives no command that {does}.",
            locations=[Location(path=readme.path)],
        )
        for cause, does in missing
    ]
    return Outcome(len(pages), found)


def _commands(project: Snapshot) -> list[str]:
    """The commands that the package installs: `name = "module:function"`."""
    settings = texts(project, at_root(project, r"pyproject\.toml|setup\.(py|cfg)"))
    return [name for _, text in settings for name in re.findall(r"([\w-]+) *= *\"?[\w.]+:\w+", text)]
