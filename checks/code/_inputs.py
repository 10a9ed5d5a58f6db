"""What the code checks work on."""

from pathlib import PurePosixPath

from audit.core.release import Release
from audit.core.source_code.key_finding import keys_in_code
from audit.core.source_code.keys import CodeKey
from audit.core.source_code.program import Program
from audit.core.source_code.reading import PYTHON, THIRD_PARTY, code_files, read_code
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted, listed
from checks.code._analysis.fallbacks import Fallbacks, find_fallbacks
from checks.code._analysis.models import Models
from checks.outcome import NotChecked


def snapshot(release: Release) -> Snapshot:
    if release.snapshot is None:
        raise NotChecked("the repository was not read")
    if release.substituted and not code_files(release.snapshot):
        raise NotChecked("what was read in place of the repository holds results and no code")
    return release.snapshot


def any_program(snapshot: Snapshot) -> Program:
    """Empty if there is no Python."""
    sources, left_out, copies = [], [], []
    for file in (file for file in read_code(snapshot) if file.path.lower().endswith(PYTHON)):
        if file.problem == THIRD_PARTY:
            copies.append(file.path)
        elif file.language == "r":
            left_out.append(f"{file.path} was not read: its language is R")
        elif source := file.source():
            sources.append(source)
            left_out += source.left_out
        else:
            left_out.append(f"{file.path} was not read: {file.problem}")
    if copies:
        folders = listed(dict.fromkeys("/".join(path.split("/")[:-1][:2]) for path in copies), 3)
        left_out.append(f"copies of libraries are not examined ({counted(len(copies), 'file')} in {folders})")
    suffixes = [PurePosixPath(path).suffix for path in code_files(snapshot)]
    if others := [suffix for suffix in suffixes if suffix.lower() not in PYTHON]:
        kinds = listed(sorted(set(others)))
        left_out.append(f"only Python is read, not {counted(len(others), 'file')} ending in {kinds}")
    return Program(sources, left_out)


def program(any_program: Program) -> Program:
    if not any_program.sources and not any_program.tests:
        raise NotChecked("; ".join(any_program.left_out) or "there is no Python file or notebook")
    return any_program


def code_keys(snapshot: Snapshot) -> list[CodeKey]:
    return keys_in_code(snapshot)


def fallbacks(models: Models) -> Fallbacks:
    return find_fallbacks(models)


def models(program: Program) -> Models:
    return Models(program)
