"""The code imports a module that is neither standard, in the repository, nor declared.

Method:
    Compares each import with the standard library, the repository's own files and folders, the dependency
    files, and any `pip install` in the README, a shell script or a notebook. Packages whose import has
    another name, such as scikit-learn, are known. An import inside `try` with an `except ImportError` is
    optional. A package that a declared one is known to bring along makes a note. A module that a README
    names as a file is the user's to write. With no dependency file at all, each package is a note under the
    finding of `environment`, unless it is named like a file of the authors', such as `utils`. No registry is
    asked, so the name is all that tells a missing file from a package.

Consequence:
    The script stops at its first lines on a clean machine. If the module is the authors' own, part of the
    method is missing.

Example:
    `import statsmodels.api as sm`, with no statsmodels in requirements.txt.

Remedy:
    Declare the package, commit the missing file, or remove the import.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name

from audit.core.report_data.findings import Finding, Severity
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import split, vocabulary
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted
from checks.checklist import OWN_MODULE
from checks.code._analysis.reporting import location
from checks.outcome import NotChecked, Outcome
from checks.repository._declarations import Declarations, installed_by_command
from checks.repository._files import matching, texts
from checks.repository._imports import absolute_imports, outside_imports

# Names that no outside package would have.
_OWN_FOLDERS = ("src", "scripts", "utils")
_OWN_WORDS = vocabulary(
    "util utility helper common config configuration constant setting prompt model data loader score scoring "
    "analysis eval evaluation function tool key api my local gpt chat llm query question persona personality "
    "bfi parse main base agent experiment credential private process processing src lib"
)
# Imports whose package's name cannot be guessed from them.
_PACKAGES = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "PIL": "pillow",
    "cv2": "opencv",
    "bs4": "beautifulsoup4",
    "git": "gitpython",
    "attr": "attrs",
    "fitz": "pymupdf",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "autogen": "ag2",
    "google.protobuf": "protobuf",
    "google.cloud": "google-cloud",
    "vertexai": "google-cloud-aiplatform",
    "googleapiclient": "google-api-python-client",
    "zmq": "pyzmq",
    "Crypto": "pycryptodome",
}
# What a declared package always installs with it.
_BROUGHT = {
    "pandas": "numpy dateutil pytz",
    "scipy": "numpy",
    "matplotlib": "numpy PIL",
    "seaborn": "numpy pandas matplotlib",
    "scikit-learn": "numpy scipy joblib",
    "statsmodels": "numpy scipy pandas patsy",
    "pingouin": "numpy scipy pandas matplotlib seaborn statsmodels sklearn",
    "openai": "httpx pydantic tqdm typing_extensions",
    "pydantic": "typing_extensions pydantic_core",
    "transformers": "numpy tqdm huggingface_hub tokenizers yaml regex safetensors",
    "datasets": "numpy pandas pyarrow tqdm huggingface_hub",
    "requests": "urllib3",
    "typer": "click rich typing_extensions",
    "langchain": "langchain_core pydantic",
    "autogen-agentchat": "autogen_core",
    "google-generativeai": "google.api_core google.protobuf",
    "jinja2": "markupsafe",
}


def check(project: Snapshot, declarations: Declarations, program: Program) -> Outcome:
    unread = [path for path in declarations.opaque if path.endswith(".py")]
    unread += [place.path for place, _ in declarations.invalid]
    if unread and not declarations.by_file:
        raise NotChecked(f"the dependencies in {unread[0]} could not be read")
    declared = declarations.names | _installed_by_hand(project, program)
    pages = "\n".join(text for _, text in texts(project, matching(project, r"(readme|install)(\.\w+)?")))
    found = [
        _undeclared(module, imports, declared, bool(declarations.by_file))
        for module, imports in sorted(outside_imports(project, program).items())
        if not _is_declared(module, declared) and f"{module}.py" not in pages
    ]
    examined = len(program.sources) + len(program.tests)
    return Outcome(examined, [*found, *_missing_local(project, program, declared)], program.left_out)


def _installed_by_hand(project: Snapshot, program: Program) -> set[str]:
    pages = [text for _, text in texts(project, matching(project, r"(readme|install)(\.\w+)?|[^/]+\.sh"))]
    pages += [line for source in program.sources if source.places for line in source.lines]
    return {dependency.name for text in pages for dependency in installed_by_command(text)}


def _is_declared(module: str, declared: set[str]) -> bool:
    """`yaml` is PyYAML, `dotenv` is python-dotenv and `camel` is camel-ai."""
    names = {canonicalize_name(module), _PACKAGES.get(module, canonicalize_name(module))}
    return any(
        package in (name, f"py{name}", f"python-{name}", f"{name}py") or package.startswith(f"{name}-")
        for name in names
        for package in declared
    )


def _undeclared(module: str, imports: list[ast.stmt], declared: set[str], has_file: bool) -> Finding:
    severity: Severity = "warning"
    if bringer := next((name for name in sorted(declared) if module in _BROUGHT.get(name, "").split()), None):
        severity, why = "note", f"is not declared, and is installed only because {bringer} needs it"
    elif _is_own(module):
        why = (
            "is not in the repository, and its name suggests a file of the authors' that was never committed"
        )
    elif has_file:
        why = "is not in the standard library, the repository or its dependency files"
    else:
        severity, why = "note", "is not in the standard library or the repository, and nothing declares it"
    found = _finding(severity, "Undeclared import", module, imports, why)
    return found.model_copy(update={"observed": OWN_MODULE}) if _is_own(module) else found


def _is_own(module: str) -> bool:
    return bool(split(module)) and split(module) <= _OWN_WORDS


def _missing_local(project: Snapshot, program: Program, declared: set[str]) -> Iterator[Finding]:
    """`from src.scoring import ...`, where `src/` is a package here and has no `scoring`."""
    code = [PurePosixPath(path) for path in project.entries if path.endswith((".py", ".pyx", ".so"))]
    packages = {
        path.parts[0]
        for path in code
        if len(path.parts) == 2 and (path.stem == "__init__" or path.parts[0] in _OWN_FOLDERS)
    }
    present = {(outer, inner.partition(".")[0]) for path in code for outer, inner in pairwise(path.parts)}
    missing = defaultdict(list)
    for module, statement in absolute_imports(program):
        top, inner, *_ = *module.split("."), ""
        if inner and top in packages and (top, inner) not in present and not _is_declared(top, declared):
            missing[module].append(statement)
    for module, imports in missing.items():
        yield _finding(
            "warning", "Missing local module", module, imports, "its package here has no such file"
        )


def _finding(severity: Severity, cause: str, module: str, imports: list[ast.stmt], why: str) -> Finding:
    places = [location(statement) for statement in imports]
    files = {place.path for place in places}
    importer = places[0].path if len(files) == 1 else counted(len(files), "file")
    return Finding(
        severity=severity,
        cause=cause,
        message=f"`{module}` is imported by {importer}, but {why}.",
        subject={"module": module},
        count=len(files),
        locations=places,
    )
