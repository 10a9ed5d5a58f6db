"""The code files of a release, each parsed at most once."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from audit.core.inputs import limits
from audit.core.source_code.idioms import normalised
from audit.core.source_code.javascript import parse_javascript
from audit.core.source_code.notebooks import Cell, code_cells
from audit.core.source_code.parsing import TOO_DEEP, Unparsed, parse
from audit.core.source_code.r import chunks, parse_r
from audit.core.source_code.source import Source
from audit.core.source_code.third_party import third_party_files
from audit.core.sources.snapshot import Snapshot, Unreadable

PYTHON = (".py", ".ipynb")
R = (".r", ".rmd", ".qmd")
JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")
PARSED = PYTHON + R + JAVASCRIPT
NOT_PARSED = (".jl", ".java", ".go", ".rs", ".cpp", ".m", ".do", ".sh")
# Copies of the authors' code, and other people's.
_NOT_THEIR_OWN = re.compile(r"(^|/)(\.ipynb_checkpoints|__MACOSX|node_modules|renv|site_libs)/|\.min\.js$")
_LIBRARY_BANNER = re.compile(r"\s*/\*(!|[\s*]*@license)")
MOST_JAVASCRIPT = 200_000
THIRD_PARTY = "it is a copy of a library"


def code_files(snapshot: Snapshot) -> list[str]:
    """In any language."""
    return [
        path
        for path, entry in snapshot.entries.items()
        if path.lower().endswith(PARSED + NOT_PARSED)
        and not entry.skipped
        and not _NOT_THEIR_OWN.search(path)
    ]


@dataclass
class CodeFile:
    """A file's code as text. `source` parses it on demand, so that a search of `text` can come first."""

    path: str
    language: str = ""
    text: str = ""
    cells: list[Cell] | None = None
    # Why it cannot be read or parsed.
    problem: str | None = None
    _source: Source | None = field(default=None, repr=False)

    def source(self) -> Source | None:
        if self._source is None and self.problem is None:
            try:
                self._source = _parse_file(self) if self.cells is None else _parse_notebook(self, self.cells)
            except Unparsed as why:
                self.problem = str(why)
        return self._source


_READ: WeakKeyDictionary[Snapshot, list[CodeFile]] = WeakKeyDictionary()


def read_code(snapshot: Snapshot) -> list[CodeFile]:
    """Every file in a language that can be parsed."""
    if snapshot not in _READ:
        paths = [path for path in code_files(snapshot) if path.lower().endswith(PARSED)]
        files = sorted(_read(snapshot, paths), key=lambda file: file.path)
        copies = third_party_files({file.path: file.text for file in files}, snapshot.entries)
        _READ[snapshot] = [CodeFile(f.path, problem=THIRD_PARTY) if f.path in copies else f for f in files]
    return _READ[snapshot]


def sources_matching(snapshot: Snapshot, wanted: Callable[[str], object]) -> list[Source]:
    """The files whose text `wanted` accepts, but for software tests."""
    sources = (file.source() for file in read_code(snapshot) if wanted(file.text))
    return [source for source in sources if source and not source.is_test]


def _read(snapshot: Snapshot, paths: list[str]) -> Iterable[CodeFile]:
    small = []
    for path in paths:
        # A notebook's outputs can be far larger than its code, which is measured once it has been found.
        limit = limits.MAX_SETTINGS_BYTES if path.lower().endswith(".ipynb") else limits.MAX_SOURCE_BYTES
        if snapshot.entries[path].size > limit:
            yield CodeFile(path, problem=_over(limit))
        else:
            small.append(path)
    for path, text in snapshot.read_text(small):
        try:
            yield (
                CodeFile(path, problem=text.reason) if isinstance(text, Unreadable) else code_file(path, text)
            )
        except Unparsed as why:
            yield CodeFile(path, problem=str(why))


def _over(limit: int) -> str:
    return f"it is over the limit of {limits.mebibytes(limit)}"


def code_file(path: str, text: str) -> CodeFile:
    suffix = path[path.rindex(".") :].lower()
    if suffix == ".ipynb":
        language, cells = code_cells(text)
        code = "\n".join(line for cell in cells for line in cell.lines)
        if len(code) > limits.MAX_SOURCE_BYTES:
            raise Unparsed(_over(limits.MAX_SOURCE_BYTES))
        return CodeFile(path, language, code, cells)
    lines = re.split(r"\r\n?|\n", text)
    if suffix in JAVASCRIPT and _LIBRARY_BANNER.match(text):
        raise Unparsed(THIRD_PARTY)
    if suffix in JAVASCRIPT and len(text) > MOST_JAVASCRIPT:
        raise Unparsed("at its size it is taken for a generated bundle")
    language = "python" if suffix in PYTHON else "r" if suffix in R else "javascript"
    return CodeFile(path, language, "\n".join(chunks(lines) if suffix in (".rmd", ".qmd") else lines))


def _tree(file: CodeFile, code: str) -> ast.Module:
    if file.language == "javascript":
        return parse_javascript(code, file.path)
    return parse_r(code) if file.language == "r" else _normalised(parse(code))


def _normalised(tree: ast.Module) -> ast.Module:
    try:
        return normalised(tree)
    except RecursionError:
        raise Unparsed(TOO_DEEP) from None


def _parse_file(file: CodeFile) -> Source:
    lines = file.text.split("\n")
    try:
        return Source(file.path, _tree(file, file.text), lines, language=file.language)
    except Unparsed as why:
        tree = _all_but_one_statement(file, lines, why.line)
        if not tree.body:
            raise
        return Source(file.path, tree, lines, [], [f"{file.path} was not read whole: {why}"], file.language)


def _parse_notebook(file: CodeFile, cells: list[Cell]) -> Source:
    """Cells are parsed one by one, so that a broken one costs only itself."""
    body: list[ast.stmt] = []
    lines: list[str] = []
    places, left_out = [], []
    for cell in cells:
        try:
            tree = _parse_cell(file, cell)
        except Unparsed as why:
            tree = _all_but_one_statement(file, cell.python, why.line)
            left_out.append(
                f"{file.path}, cell {cell.number}, was not read{' whole' * bool(tree.body)}: {why}"
            )
        body += ast.increment_lineno(tree, len(lines)).body
        lines += cell.lines
        places += [(line, f"cell {cell.number}, line {n}") for n, line in enumerate(cell.file_lines, 1)]
    return Source(file.path, ast.Module(body, []), lines, places, left_out, file.language)


def _parse_cell(file: CodeFile, cell: Cell) -> ast.Module:
    # A line of a long string can look like a magic, so the cell is first tried as it stands.
    try:
        return _tree(file, "\n".join(cell.lines))
    except Unparsed:
        return _tree(file, "\n".join(cell.python))


def _all_but_one_statement(file: CodeFile, lines: list[str], broken_line: int | None) -> ast.Module:
    """One slip should not hide the key or the parser that stands beside it."""
    starts = [n for n, line in enumerate(lines) if re.match(r"[A-Za-z_@]", line)]
    first = max((n for n in starts if n < (broken_line or 0)), default=0)
    end = min((n for n in starts if n >= (broken_line or len(lines))), default=len(lines))
    try:
        return _tree(file, "\n".join([*lines[:first], *[""] * (end - first), *lines[end:]]))
    except Unparsed:
        return ast.Module([], [])
