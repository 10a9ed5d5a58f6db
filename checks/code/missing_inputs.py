"""The code reads a file that the release lacks.

Method:
    Works out the path of each file that Python, R or JavaScript reads, as far as constants allow, and looks
    for it from the root and from each folder above the script. A file is not reported if any code may write
    it, if a README or shell script names it or the option that replaces it, if the code first tests that it
    is there, or if it may be in an archive or a submodule. A file that is listed but whose content is
    held elsewhere, as with Git LFS, is there. A file of that name in another folder makes a note. A path
    whose file name is not fully known is not judged.

Consequence:
    The script stops on a fresh copy. If the file held answers or a key, the results that rest on it cannot
    be checked.

Example:
    `json.load(open("results/claude.json"))`, where `results/` has files for the other models only.

Remedy:
    Commit the file, correct the path, or say in the README where it comes from.
"""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from audit.core.inputs import limits
from audit.core.report_data.findings import Finding
from audit.core.source_code import handlers, syntax, values
from audit.core.source_code.constants import Constants
from audit.core.source_code.files import reads_in, writes_in
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.reading import read_code
from audit.core.source_code.source import Source, source_of
from audit.core.source_code.syntax import called
from audit.core.source_code.values import UNKNOWN
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted, listed
from checks.code._analysis.reporting import NO_PATTERN, finding
from checks.outcome import NotChecked, Outcome

_OTHER_READER = re.compile(r"read[._]\w+|readRDS|readLines|fread|load|readFile(Sync)?")
_OTHER_WRITER = re.compile(r"(?i)write|save|download")
_FILE_NAME = re.compile(r"[^*{}<>]*\w\.[A-Za-z]\w{0,7}")
_NOT_IN_A_RELEASE = re.compile(
    r"(?i)^([/~]|\w+:)|path[/_-]to|your|xxx|example|\.\.\.|\.env\b|secret|credential|token|api_?key|(\b|_)keys?\.txt"
)
_PAGES = re.compile(r"(?i)(\.(md|rst|sh)|(^|/)(readme[^/]*|makefile|dockerfile))$")
_HOLDS_FILES = re.compile(r"\.(zip|t?gz|bz2|xz|zst|7z|rar|tar|dvc)$")
_EXISTS = frozenset({"exists", "isfile", "is_file", "file.exists", "existsSync"})
_ABSENCE = frozenset({"FileNotFoundError", "OSError", "IOError"})


def check(snapshot: Snapshot, any_program: Program) -> Outcome:
    files = (file for file in read_code(snapshot) if file.language in ("r", "javascript"))
    others = [
        source for file in files if re.search("read|load|write|save", file.text) and (source := file.source())
    ]
    others = [source for source in others if not re.search(r"(^|/)tests?/|\.(test|spec)\.", source.path)]
    if not any_program.sources and not others:
        raise NotChecked("no code that may read a file could be parsed")
    tree = _Tree(snapshot, [*_written(any_program), *(p for _, p in _other_paths(others, _OTHER_WRITER))])
    reads = [*_python_reads(any_program, tree), *_other_paths(others, _OTHER_READER)]
    absent: dict[tuple[Source, bool], dict[str, list[ast.AST]]] = defaultdict(lambda: defaultdict(list))
    for call, written_as in reads:
        path, source = _normal(written_as), source_of(call)
        is_judged = _FILE_NAME.fullmatch(posixpath.basename(path)) and not _NOT_IN_A_RELEASE.search(path)
        if is_judged and not _is_optional(call) and tree.lacks(path, source.path):
            absent[source, bool(tree.namesake(path))][path].append(call)
    found = [_finding(tree, source, paths, elsewhere) for (source, elsewhere), paths in absent.items()]
    unread = [why for why in any_program.left_out if not why.startswith("only Python")]
    return Outcome(len(any_program.sources) + len(others), found, unread, NO_PATTERN)


def _finding(tree: "_Tree", source: Source, paths: dict[str, list[ast.AST]], elsewhere: bool) -> Finding:
    names = listed((f"`{path.removeprefix(UNKNOWN + '/')}`" for path in paths), 3)
    calls = [call for each in paths.values() for call in each]
    if elsewhere:
        message = (
            f"{source.path} reads {counted(len(paths), 'file')} from the wrong place: {names}. "
            f"The release has `{tree.namesake(next(iter(paths)))}`."
        )
        return finding(calls, "Input file is in another place", message, "note", count=len(paths))
    message = f"{source.path} reads {names}, which the release lacks."
    return finding(
        calls,
        "Input file is missing",
        message,
        working="No code that was read writes it, and no README says where it comes from.",
        count=len(paths),
    )


def _normal(path: str) -> str:
    return posixpath.normpath(re.sub(r"\*+", UNKNOWN, path.replace("\\", "/")))


def _written(program: Program) -> Iterator[str]:
    for write in writes_in(program):
        yield _normal(values.text(program, write.path))
        # Where the path cannot be put together, its parts still show what may be written.
        yield from filter(_FILE_NAME.fullmatch, map(syntax.string, origins(program, write.path)))


def _python_reads(program: Program, tree: "_Tree") -> Iterator[tuple[ast.AST, str]]:
    for call, path in reads_in(program):
        options = [
            n
            for n in origins(program, path)
            if isinstance(n, ast.Attribute) and "arg" in syntax.words(n.value)
        ]
        if not any(tree.documents(option.attr) for option in options) and _may_run(program, call):
            yield call, values.text(program, path)


def _may_run(program: Program, call: ast.AST) -> bool:
    function = syntax.scope_of(call)
    return not isinstance(function, syntax.Def) or bool(
        program.variables.lookup(function.name, function).reads
    )


def _other_paths(sources: list[Source], functions: re.Pattern[str]) -> Iterator[tuple[ast.AST, str]]:
    for source in sources:
        constants = Constants(source)
        for call in (node for node in source.nodes if isinstance(node, ast.Call)):
            if functions.match(called(call)):
                given = call.args[:1] if functions is _OTHER_READER else syntax.arguments(call)
                yield from ((call, path) for path in map(constants.value, given) if isinstance(path, str))


def _is_optional(call: ast.AST) -> bool:
    """The code expects that the file may be absent, and goes on without it."""
    tested = any(called(node) in _EXISTS for test, _ in syntax.guards(call) for node in ast.walk(test))
    attempt = syntax.enclosing(call, ast.Try)
    return tested or any(
        handlers.caught(handler) & _ABSENCE and isinstance(handler.body[-1], ast.Assign | ast.Pass)
        for handler in getattr(attempt, "handlers", [])
    )


class _Tree:
    def __init__(self, snapshot: Snapshot, written: list[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in snapshot.entries:
            self._by_name[path.rpartition("/")[2].lower()].append(path)
        self._closed = [p for p, entry in snapshot.entries.items() if entry.skipped or _HOLDS_FILES.search(p)]
        self._written = set(written)
        pages = [
            p for p, e in snapshot.entries.items() if _PAGES.search(p) and e.size <= limits.MAX_SOURCE_BYTES
        ]
        texts = [text for _, text in snapshot.read_text(pages[:200]) if isinstance(text, str)]
        fetching = re.compile(r"wget|curl|gdown|download|urlretrieve|unzip|upload")
        texts += [
            line for file in read_code(snapshot) for line in file.text.split("\n") if fetching.search(line)
        ]
        self._told = "\n".join(texts)

    def lacks(self, path: str, script: str) -> bool:
        folder, name = posixpath.split(path)
        if self._has(path, script) or name in self._told or any(_may_write(w, path) for w in self._written):
            return False
        parts = {*folder.split("/"), name.partition(".")[0]}
        return not any(closed.rpartition("/")[2].partition(".")[0] in parts for closed in self._closed)

    def documents(self, option: str) -> bool:
        return any(f"--{each}" in self._told for each in (option, option.replace("_", "-")))

    def namesake(self, path: str) -> str | None:
        return next(iter(self._by_name.get(path.rpartition("/")[2].lower(), [])), None)

    def _has(self, path: str, script: str) -> bool:
        named = self._by_name.get(path.rpartition("/")[2].lower(), [])
        if UNKNOWN in path:
            known_end = path.rpartition(UNKNOWN)[2].replace("/..", "")
            return any(f"/{each}".endswith(known_end) for each in named)
        above = script.split("/")[:-1]
        starts = ("/".join(above[:depth]) for depth in range(len(above) + 1))
        return any(posixpath.normpath(posixpath.join(start, path)) in named for start in starts)


def _may_write(pattern: str, path: str) -> bool:
    """A name that is wholly unknown counts only in the same folder."""
    (folder, name), (own_folder, own_name) = posixpath.split(pattern), posixpath.split(path)
    if not fnmatchcase(own_name, name.replace("[", "[[]")):
        return False
    is_named = name.partition(".")[0] != UNKNOWN
    return is_named or (bool(folder) and posixpath.basename(folder) == posixpath.basename(own_folder))
