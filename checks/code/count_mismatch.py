"""A count fixed in the code disagrees with a name, the stated design or the data.

Method:
    Works out sizes that need no running: lists, ranges, products and plain loops that fill a list. It
    compares a list's size with the number in its own name, in the name of the file that it is saved to,
    or in a constant such as `N_ITEMS`; the list of a factor's levels with the design and the claims; and
    a fixed number of runs with the runs that each model has in the data, or else with the stated number.
    Code that checks whether each run's file exists is not held to its count. It cannot see counts that
    come from a file or the command line, beyond their defaults.

Consequence:
    The code cannot have made, or cannot read, the released data as it stands, or a file is not the
    instrument that its name says.

Example:
    A list of 50 questions is saved as `NEO_FFI_60.json`. The ICC script reads five runs, and one model
    has three.

Remedy:
    Derive each count from the data, and assert it where the design fixes it.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.core.manifest.schema import Manifest
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.files import writes_in
from audit.core.source_code.program import Program
from audit.core.source_code.variables import GROWING, Variable
from audit.core.wording import listed
from checks.code._analysis.models import Models
from checks.code._analysis.reporting import finding, outcome
from checks.code._analysis.run_counts import run_count_findings
from checks.outcome import Outcome

_COUNTED = r"(?:neo|ffi|bfi2?|ipip|hexaco|mpi|pi_?r|items?|questions?|statements?|personas?|presets?)"
_COUNT_IN_NAME = re.compile(
    rf"(?i)(?<![a-z]){_COUNTED}[-_ ]?(?P<after>[1-9]\d{{1,2}})(?![\da-z])"
    rf"|(?<![\w.])(?P<before>[1-9]\d{{1,2}})[-_]?{_COUNTED}"
    rf"|_(?P<inner>[1-9]\d{{1,2}})_?{_COUNTED}"
)
_COUNT_WORDS = syntax.vocabulary("n num number total count expected of")
# A part of the whole, which the whole's number does not describe.
_PARTS = syntax.vocabulary(
    "reverse reversed rev key keyed trait scale subscale facet option "
    "label choice sample subset pilot positive "
    "negative column dimension domain openness conscientiousness extraversion agreeableness neuroticism"
)
_WHOLE = syntax.vocabulary("all life list type name level external combination combo")
_ITEM_FIELDS = ({"question"}, {"item"}, {"statement"})
FEWEST = 5


class Sized(NamedTuple):
    variable: Variable
    made: ast.expr
    size: int


class Named(NamedTuple):
    """A name that promises a count, and the size of what it names (0 if that is not known)."""

    name: str
    promised: int
    size: int
    nodes: list[ast.AST]


def check(release: Release, models: Models) -> Outcome:
    program = models.program
    sized = list(_sized_variables(program))
    found = [*_against_names(program, sized), *_against_design(release.manifest, sized)]
    return outcome(program, [*found, *run_count_findings(release, models)])


def _sized_variables(program: Program) -> Iterator[Sized]:
    """Each collection that is made once, with its size when it is last used."""
    for variable in program.variables:
        made = variable.values("set")
        if len(made) != 1 or isinstance(made[0], ast.Name | ast.Attribute) or variable.values("store"):
            continue
        last = variable.reads[-1] if variable.reads else made[0]
        still_growing = syntax.last_name(syntax.parent(last)) in GROWING
        if not still_growing and (size := values.size(program, last)):
            yield Sized(variable, made[0], size)


def _promised(name: str) -> int | None:
    found = _COUNT_IN_NAME.search(name)
    return int(found[found.lastgroup or 0]) if found else None


def _against_names(program: Program, sized: list[Sized]) -> Iterator[Finding]:
    seen = set()
    named = (*_saved_names(program), *_own_names(program, sized), *_count_constants(program, sized))
    for name, promised, size, nodes in named:
        # Far apart, they count different things: five traits, say, and their 60 items.
        if size != promised and size >= FEWEST and 0.4 < size / promised < 2.5 and (name, size) not in seen:
            seen.add((name, size))
            yield finding(
                nodes,
                "Count disagrees with a name",
                f"`{name}` says {promised}, but the code gives it {size} entries.",
                subject={"name": name, "count": str(size)},
                observed=size,
                expected=promised,
            )


def _saved_names(program: Program) -> Iterator[Named]:
    for write in writes_in(program):
        name = values.text(program, write.path).rpartition("/")[2]
        if promised := _promised(name):
            for content in write.contents:
                nodes = [
                    values.definition(program, write.path),
                    write.call,
                    values.definition(program, content),
                ]
                yield Named(name, promised, _entries(program, content, promised), nodes)


def _entries(program: Program, collection: ast.AST, promised: int) -> int:
    """A dictionary holds its items one level down: a list for each trait, or one among other fields."""
    size = values.size(program, collection) or 0
    table = values.definition(program, collection)
    if size == promised or not isinstance(table, ast.Dict):
        return size
    inner = [values.size(program, each) or 0 for each in table.values]
    for key, count in zip(table.keys, inner, strict=True):
        if syntax.split(syntax.string(key)) in _ITEM_FIELDS:
            return count
    by_trait = all(inner) and not any(isinstance(each, ast.Dict) for each in table.values)
    return sum(inner) if by_trait and promised not in inner else size


def _own_names(program: Program, sized: list[Sized]) -> Iterator[Named]:
    for variable, made, size in sized:
        if (promised := _promised(variable.name)) and not syntax.split(variable.name) & _PARTS:
            total = _entries(program, made, promised) if isinstance(made, ast.Dict) else size
            yield Named(variable.name, promised, total, [made])
    for function in program.nodes(syntax.Def):
        if (promised := _promised(function.name)) and not syntax.own_words(function) & (_PARTS | {"score"}):
            for result in program.results(function):
                yield Named(function.name, promised, values.size(program, result) or 0, [function, result])


def _count_constants(program: Program, sized: list[Sized]) -> Iterator[Named]:
    """`N_ITEMS` beside `ITEMS`."""
    by_noun = {(each.variable.owner, syntax.split(each.variable.name) - _WHOLE): each for each in sized}
    for variable in program.variables:
        said, made = syntax.split(variable.name), variable.values("set")
        table = by_noun.get((variable.owner, said - _COUNT_WORDS))
        is_constant = said & _COUNT_WORDS and len(made) == 1 and isinstance(made[0], ast.Constant)
        if table and is_constant and not _limits(variable) and (promised := values.number(program, made[0])):
            yield Named(variable.name, int(promised), table.size, [made[0], table.made])


def _limits(count: Variable) -> bool:
    """It picks a sample, as in `items[:N_ITEMS]`."""
    return any(
        isinstance(syntax.parent(read), ast.Slice) or syntax.called(syntax.parent(read)) in ("sample", "head")
        for read in count.reads
    )


def _against_design(manifest: Manifest, sized: list[Sized]) -> Iterator[Finding]:
    for noun, (stated, source) in _stated_counts(manifest).items():
        lists = [(v, made, size) for v, made, size in sized if syntax.split(v.name) - _WHOLE == noun]
        # A list may also hold the control, as None.
        agrees = any(stated in (size, size - _controls(made)) for _, made, size in lists)
        if lists and not agrees:
            variable, made, size = max(lists, key=lambda each: each[2])
            yield finding(
                [made],
                "Count disagrees with the stated design",
                f"`{variable.name}` has {size} entries, but {source} gives "
                f"{stated} for {listed(sorted(noun))}s.",
                subject={"name": variable.name, "count": str(size)},
                observed=size,
                expected=stated,
            )


def _stated_counts(manifest: Manifest) -> dict[frozenset[str], tuple[int, str]]:
    stated = {syntax.split(factor): (count, "the design") for factor, count in manifest.design.levels.items()}
    for claim in manifest.claims:
        if (
            claim.kind == "count"
            and claim.value.isdigit()
            and len(noun := syntax.split(claim.quantity or claim.id)) == 1
        ):
            stated.setdefault(noun, (int(claim.value), f"the claim `{claim.id}`"))
    return stated


def _controls(made: ast.expr) -> int:
    entries = getattr(made, "elts", getattr(made, "keys", []))
    blank = ("none", "baseline", "base", "control", "default", "neutral", "")
    return sum(isinstance(entry, ast.Constant) and str(entry.value).lower() in blank for entry in entries)
