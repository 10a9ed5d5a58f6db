"""Which code files are copies of other people's libraries."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

_VENDOR_FOLDER = re.compile(r"(?i)(^|/)((site|dist)-packages|_?vendor(ed)?|(third|3rd)[_-]?party)/")
# Packages that studies copy whole, often to patch a few lines.
_LIBRARY = re.compile(
    r"(py)?autogen(_\w+)?|ag2|camel|metagpt|agentscope|agentverse|crewai|smolagents|concordia|langchain(_\w+)?"
    r"|langgraph|llama_index|dspy|litellm|openai|anthropic|transformers|peft|trl|vllm|fastchat|lm_eval|opencompass"
)
_SAMPLE_FOLDERS = ("examples", "samples", "apps", "notebook", "cookbooks", "docs", "website", "test", "tests")
_LICENCE = re.compile(r"(?i)(licen[cs]e|copying)(\.\w+)?")
_PACKAGING = ("setup.py", "setup.cfg", "pyproject.toml")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)")
_STUDY_WORDS = re.compile(r"questionnaire|likert|big.?five|neuroticism|extr[ao]version|strongly.disagree")


def third_party_files(texts: Mapping[str, str], paths: Collection[str]) -> set[str]:
    """`texts` holds the code by its path, and `paths` every file of the release.

    Code that speaks of questionnaires is kept wherever it lies, since the results may rest on it.
    """
    folders = tuple(_library_folders(texts, paths))
    return {
        path
        for path, text in texts.items()
        if (path.startswith(folders) or _VENDOR_FOLDER.search(path)) and not _STUDY_WORDS.search(text.lower())
    }


def _library_folders(texts: Mapping[str, str], paths: Collection[str]) -> Iterator[str]:
    """Each library's package, and the samples that come with it."""
    packages = {posixpath.dirname(path) for path in texts if posixpath.basename(path) == "__init__.py"}
    # A folder that is only named for the framework that its scripts use has no packages inside it.
    nested = set(map(posixpath.dirname, packages))
    licensed = {posixpath.dirname(path) for path in paths if _LICENCE.fullmatch(posixpath.basename(path))}
    for package in packages:
        parent, name = posixpath.split(package)
        project = posixpath.dirname(parent) if posixpath.basename(parent) == "src" else parent
        is_project = project in licensed and any(
            posixpath.join(project, each) in paths for each in _PACKAGING
        )
        is_known = package in nested and _LIBRARY.fullmatch(name)
        if is_known or (project and is_project and _is_imported_outside(name, project, texts)):
            yield f"{package}/"
            yield from (posixpath.join(project, each, "") for each in _SAMPLE_FOLDERS if is_project)


def _is_imported_outside(name: str, project: str, texts: Mapping[str, str]) -> bool:
    return any(
        name in _IMPORT.findall(text) for path, text in texts.items() if not path.startswith(f"{project}/")
    )
