"""The code writes into a folder that it never makes.

Method:
    Works out the path of each file that is written, as far as constants and option defaults allow. It
    reports a folder that is not in the release and that no `mkdir` or `makedirs` may create, in that
    script, in code that it is linked with, or in a shell script or the README. A folder that is named
    after a model or condition, and is there only for the released ones, makes a note. A path that is
    wholly unknown is not judged.

Consequence:
    On a fresh copy the script fails when it first saves, often after the model has been paid for.

Example:
    `frame.to_csv(f"results/{model}/run_{n}.csv")`, with no `makedirs` anywhere.

Remedy:
    Call `path.parent.mkdir(parents=True, exist_ok=True)` before writing.
"""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.files import folders_of, writes_in
from audit.core.source_code.program import Program
from audit.core.source_code.source import Source, source_of
from audit.core.source_code.values import UNKNOWN
from audit.core.sources.snapshot import Snapshot, Unreadable
from checks.code._analysis import replies
from checks.code._analysis.reporting import finding, outcome
from checks.outcome import Outcome

_MAKERS = re.compile(r"(?i)^(mkdirs?|makedirs|mkdtemp|copytree|(ensure|create|make)_?(dir|folder)\w*)$")
_SHELL_MKDIR = re.compile(r"\bmkdir +(?:-\w+ +)*([^\n;&|`]+)")


def check(snapshot: Snapshot, program: Program) -> Outcome:
    present = folders_of(snapshot.entries)
    made = _made_folders(program)
    by_hand = list(_made_by_hand(snapshot, program))
    unmade: dict[tuple[Source, str], list[ast.Call]] = defaultdict(list)
    for write in writes_in(program):
        source = source_of(write.call)
        folder = _folder(values.text(program, write.path))
        linked = [each for other in _linked(program, write.call) for each in made[other]]
        if folder and not any(_covers(each, folder) for each in (*linked, *by_hand)):
            unmade[source, folder].append(write.call)
    # A helper's own write is left to the call that gives it the path.
    helpers = {
        (each.function, folder)
        for (_, folder), calls in unmade.items()
        for call in calls
        for each in program.invocations(call)
    }
    found = (
        _judge(program, present, source, folder, calls)
        for (source, folder), calls in unmade.items()
        if not all((syntax.scope_of(call), folder) in helpers for call in calls)
    )
    return outcome(program, filter(None, found))


def _judge(
    program: Program, present: set[str], source: Source, folder: str, calls: list[ast.Call]
) -> Finding | None:
    # It may be run from the root or from its own folder, and an unknown start may be either.
    tail = folder.removeprefix(f"{UNKNOWN}/")
    patterns = [tail, f"*/{tail}", posixpath.normpath(posixpath.join(posixpath.dirname(source.path), tail))]
    escaped = [pattern.replace("[", "[[]") for pattern in patterns]
    exists = any(fnmatchcase(path, pattern) for pattern in escaped for path in present)
    if (exists and UNKNOWN not in tail) or _is_read_from(program, source, folder):
        return None
    if exists:
        message = (
            f"{source.path} writes into `{tail}/` and never makes that "
            "folder. It works only for the values of "
            "`*` whose folders are already in the release."
        )
    else:
        message = (
            f"{source.path} writes into `{tail}/`, which is not in the "
            "release and which the code never makes."
        )
    return finding(
        calls, "Output folder is never made", message, "note" if exists else "warning", {"folder": tail}
    )


def _folder(path: str) -> str:
    """Empty unless it is relative and some of it is known. `hardcoded-config` reports absolute paths."""
    folder = posixpath.dirname(posixpath.normpath(re.sub(r"\*+", UNKNOWN, path.replace("\\", "/"))))
    known = re.search(r"\w", folder) and not re.match(r"[/~]|\w+:|(?i:your|path[/_-]to)", folder)
    return folder if known else ""


def _made_folders(program: Program) -> dict[Source, list[str]]:
    made = defaultdict(list)
    for call in program.nodes(ast.Call):
        if _MAKERS.match(syntax.called(call)):
            target = call.args[0] if call.args else syntax.receiver(call)
            made[source_of(call)].append(values.text(program, target) if target else UNKNOWN)
    return made


def _made_by_hand(snapshot: Snapshot, program: Program) -> Iterator[str]:
    scripts = [
        path
        for path in snapshot.entries
        if re.search(r"(?i)(^|/)(readme[^/]*|makefile|dockerfile)$|\.sh$", path)
    ]
    texts = [text for _, text in snapshot.read_text(scripts) if not isinstance(text, Unreadable)]
    texts += [line for source in program.sources for line in source.lines if "mkdir " in line]
    for text in texts:
        for names in _SHELL_MKDIR.findall(text):
            yield from (re.sub(r"\$?\{[^}]*\}|\$\w+", UNKNOWN, name.strip("'\")")) for name in names.split())


def _linked(program: Program, call: ast.Call) -> set[Source]:
    """The call's own file, those that call into it, and those that it imports."""
    source = source_of(call)
    functions = [node for node in source.nodes if isinstance(node, syntax.Def)]
    files = {source} | {source_of(each.call) for function in functions for each in program.callers(function)}
    imports = [node for file in files for node in file.nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {getattr(node, "module", None) or alias.name for node in imports for alias in node.names}
    return files | {module for name in names if (module := program.variables.module(name, source))}


def _covers(made: str, folder: str) -> bool:
    """Whether making `made` may make `folder`. An unknown part may be anything, so doubt is no finding."""
    made_parts = [
        part for part in posixpath.normpath(made.replace("\\", "/")).split("/") if part not in (".", "..")
    ]
    parts = [part for part in folder.split("/") if part != ".."]
    if UNKNOWN in made_parts[:1] + parts[:1]:
        known = [part for part in made_parts if UNKNOWN not in part]
        return not known or any(part in known for part in parts)
    if len(made_parts) < len(parts) and UNKNOWN not in "".join(made_parts[-1:]):
        return False
    return all(a == b or UNKNOWN in a + b for a, b in zip(made_parts, parts, strict=False))


def _is_read_from(program: Program, source: Source, folder: str) -> bool:
    """A script that reads its input from the folder has already failed if it is not there."""
    writing = {write.call for write in writes_in(program) if source_of(write.call) is source}
    for call in (
        node for node in source.nodes if isinstance(node, ast.Call) and node not in writing and node.args
    ):
        name = syntax.called(call)
        if name in ("listdir", "glob", "scandir") or replies.READERS.match(name):
            path = values.text(program, call.args[0]) + "/x" * (name in ("listdir", "scandir"))
            if _folder(path) == folder and not any(syntax.guards(call)):
                return True
    return False
