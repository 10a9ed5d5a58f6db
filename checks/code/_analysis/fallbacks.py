"""The places where a constant stands in for a number that could not be read from a reply."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from audit.core.source_code import handlers, syntax, values
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import Def, called
from checks.code._analysis import replies
from checks.code._analysis.models import Models

UNPARSED = "Unparsed reply becomes a number"
EMPTY = "Empty score becomes a number"
RANDOM = "a random number"
# Defaults that need no further sign that the text is a reply.
_TELLING = (3, -99, -999)
# Keys that pick an item's answer.
_IDS = syntax.vocabulary("i q id idx index item question qid n num number str key")
# A loop over these fills only the places that the reply has.
_FOUND_PARTS = syntax.vocabulary("findall finditer match matches split splitlines line parsed")
# One answer has no spread, so a gap among these is no unreadable reply.
_SPREADS = syntax.vocabulary("std sd stdev deviation variance sem uncertainty")
_MEANS = frozenset({"mean", "fmean", "average", "nanmean"})


class Substitution(NamedTuple):
    default: ast.expr
    # What takes the same place when all goes well.
    usual: list[ast.expr]


# The constants, by their function, the cause and their value.
Fallbacks = dict[tuple[ast.AST, str, float | str], list[ast.expr]]


def find_fallbacks(models: Models) -> Fallbacks:
    found: Fallbacks = defaultdict(list)
    for each in (*_in_expressions(models), *_in_statements(models)):
        value = _stand_in(models.program, each.default)
        if value is not None and (cause := _cause(models, each, value)):
            found[syntax.scope_of(each.default), cause, value].append(each.default)
    return found


def _stand_in(program: Program, node: ast.expr) -> float | str | None:
    if isinstance(node, ast.Call) and called(node) in ("randint", "randrange", "choice"):
        return RANDOM if any(type(getattr(n, "value", None)) is int for n in ast.walk(node)) else None
    owner = getattr(program.variables.of(node), "owner", None)
    if isinstance(owner, ast.ClassDef) and "enum" in syntax.words(*owner.bases):
        return None
    digits = syntax.string(values.definition(program, node))
    return int(digits) if len(digits) == 1 and digits in "0123456789" else values.filler(program, node)


def _in_expressions(models: Models) -> Iterator[Substitution]:
    for node in models.program.nodes(ast.IfExp | ast.BoolOp | ast.Call):
        outer = syntax.parent(node)
        converted = [outer] if called(outer) in ("int", "float", "astype") else []
        match node:
            case ast.IfExp(test=test, body=body, orelse=orelse):
                failed = replies.means_failure(models.program, test, True)
                default, usual = (body, orelse) if failed else (orelse, body)
                yield Substitution(default, [usual, *converted])
            case ast.BoolOp(op=ast.Or(), values=[*usual_values, default]):
                yield Substitution(default, [*usual_values, *converted])
            case ast.Call(func=ast.Attribute(attr="get" | "setdefault"), args=[_, default]):
                # `counts.get(key, 0) + 1` starts a tally.
                if not (isinstance(outer, ast.BinOp) and values.number(models.program, default) == 0):
                    yield Substitution(default, [node, *converted])
            case ast.Call(func=ast.Name("next"), args=[usual, default]):
                yield Substitution(default, [usual, *converted])


def _in_statements(models: Models) -> Iterator[Substitution]:
    """Among the values that one function returns, or gives to one variable."""
    program = models.program
    slots = [program.results(function) for function in program.nodes(Def)]
    for variable in program.variables:
        by_place = defaultdict(list)
        for write in variable.assignments():
            by_place[syntax.scope_of(write.node), write.part].append(write.value)
        slots += by_place.values()
    for slot in (slot for slot in slots if len(slot) > 1):
        for alike in _by_position(slot):
            defaults = [
                v for v in alike if _stand_in(program, v) is not None and _is_last_resort(models, v, alike)
            ]
            yield from (Substitution(each, [v for v in alike if v not in defaults]) for each in defaults)


def _by_position(slot: list[ast.expr]) -> list[list[ast.expr]]:
    """`return 3, reply` is compared with other tuples, place by place."""
    tuples = [value.elts for value in slot if isinstance(value, ast.Tuple)]
    return [list(column) for column in zip(*tuples, strict=False)] if len(tuples) == len(slot) else [slot]


def _is_last_resort(models: Models, default: ast.expr, slot: list[ast.expr]) -> bool:
    if handler := handlers.handler_around(default):
        return not _catches_failed_request(models, handler)
    others = [value for value in slot if value is not default]
    if all(_is_lost_only_with_request(models, other, default) for other in others):
        return False
    for test, holds in syntax.guards(default):
        if not all((test, holds) in syntax.guards(other) for other in others):
            return replies.means_failure(models.program, test, holds)
    later = [other for other in others if syntax.position(other) > syntax.position(default)]
    if isinstance(syntax.statement_of(default), ast.Return):
        return not later
    return bool(later) and all(
        _may_be_skipped(other, default) and not _is_flagged(models.program, other) for other in later
    )


def _is_flagged(program: Program, value: ast.expr) -> bool:
    """A flag or count is set with it, and the variable is read only under a test of that."""
    statement = syntax.statement_of(value)
    stored = [
        n for n in syntax.walk(*syntax.block_of(statement)) if isinstance(getattr(n, "ctx", None), ast.Store)
    ]
    flags = {syntax.last_name(n) for n in stored if not syntax.inside(n, statement)} - {""}
    variable = program.variables.of(statement.targets[0]) if isinstance(statement, ast.Assign) else None
    tested = (
        {syntax.last_name(n) for test, _ in syntax.guards(read) for n in ast.walk(test)}
        for read in (variable.reads if variable else [])
    )
    return bool(variable and variable.reads) and all(flags & names for names in tested)


def _catches_failed_request(models: Models, handler: ast.ExceptHandler) -> bool:
    """What comes of that belongs to `swallowed-errors`."""
    asks = models.asked_in(*handlers.attempted(handler))
    return bool(asks) and not handlers.catches_parse_errors_only(handler)


def _is_lost_only_with_request(models: Models, value: ast.expr, default: ast.expr) -> bool:
    """No test stands between the request and this value, so only an exception leads to the default."""
    attempt = syntax.parent(syntax.statement_of(value))
    if not isinstance(attempt, ast.Try) or syntax.inside(default, attempt):
        return False
    leaves = any(isinstance(node, ast.Continue | ast.Break) for node in syntax.walk(*attempt.body))
    caught = [_catches_failed_request(models, handler) for handler in attempt.handlers]
    return bool(caught) and all(caught) and not leaves


def _may_be_skipped(value: ast.expr, start: ast.expr) -> bool:
    """Whether the starting value can outlast this later one."""
    own = [outer for outer in syntax.local_ancestors(value) if not syntax.inside(start, outer)]
    if any(isinstance(outer, ast.While) for outer in own) or called(value) in ("max", "min"):
        return False
    is_sheet = isinstance(start, syntax.Comprehension | syntax.Sequence | ast.Dict)
    if is_sheet and any(
        isinstance(outer, syntax.For) and syntax.words(outer.iter) & _FOUND_PARTS for outer in own
    ):
        return True
    branches = [outer for outer in own if isinstance(outer, ast.If | ast.Try)]
    return bool(branches) and all(isinstance(outer, ast.Try) or not outer.orelse for outer in branches[:1])


def _cause(models: Models, each: Substitution, value: float | str) -> str | None:
    gaps_in = {word for usual in each.usual for word in syntax.split(syntax.last_name(usual))}
    gaps_in = gaps_in if _fills_gaps(each.default) else set()
    if gaps_in & _SPREADS:
        return None
    if gaps_in & _MEANS or any(map(_is_mean, each.usual)):
        named = syntax.words(syntax.statement_of(each.default)) | syntax.own_words(
            syntax.scope_of(each.default)
        )
        return EMPTY if named & (replies.TRAITS | {"score", "rating"}) and "accuracy" not in named else None
    read = [node for usual in each.usual for node in _reading(models, usual, each, value)]
    if not read or replies.is_setting(replies.near(models, *read)) or _is_tested(models, each.default, value):
        return None
    patterned = any("\\d" in syntax.string(node) for node in replies.near(models, *read))
    return UNPARSED if replies.is_from_reply(models, *read) or (patterned and value in _TELLING) else None


def _is_mean(node: ast.expr) -> bool:
    while isinstance(node, ast.Call) and called(node) in ("round", "float") and node.args:
        node = node.args[0]
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Div) and called(node.right) == "len" and _sums_values(node.left)
    return called(node) in _MEANS


def _sums_values(node: ast.expr) -> bool:
    """Not `sum(1 for ...)` or `sum(a == b for ...)`, which make a share."""
    counts = any(isinstance(n, ast.Compare) for n in ast.walk(node))
    return not counts and (called(node) == "sum" or "total" in syntax.words(node))


def _reading(models: Models, usual: ast.expr, each: Substitution, value: float | str) -> list[ast.AST]:
    """The text that `usual` reads a number from; nothing if it reads none."""
    if matched := _matched_text(models.program, usual, len(each.usual)):
        return matched
    if value and syntax.string(each.default):  # A digit in place of the text, to be converted later.
        return [usual]
    source = usual
    if isinstance(usual, ast.Call) and each.default in usual.args[1:]:  # `source.get(key, default)`
        source, key = syntax.receiver(usual) or usual, usual.args[0]
        if syntax.string(key) and not syntax.words(key) & (replies.ANSWERS | replies.TRAITS):
            return []
        if (
            value
            and syntax.words(source, key) & replies.ANSWERS
            and syntax.words(key) <= replies.ANSWERS | _IDS
        ):
            return [usual]
    if value and _fills_gaps(each.default) and syntax.words(source) & replies.REPLIES:
        return [usual]
    close = replies.near(models, source)
    return (
        [usual] if any(replies.reads_number(models.program, n) or called(n) == "loads" for n in close) else []
    )


def _fills_gaps(default: ast.expr) -> bool:
    choice = syntax.parent(default)
    return isinstance(choice, ast.IfExp) and bool(
        syntax.words(choice.test) & {"isna", "isnull", "isnan", "notna", "notnull"}
    )


def _matched_text(program: Program, usual: ast.expr, alternatives: int) -> list[ast.AST]:
    """For `if label in text: return points`, in a loop over the labels or spelt out for each."""
    test, holds = next(syntax.guards(usual), (None, False))
    looped = any(write.kind == "each" for name in ast.walk(usual) for write in program.reaching(name))
    spelt_out = alternatives >= 3 and values.number(program, usual) is not None
    for node in ast.walk(test) if test and holds and (looped or spelt_out) else []:
        if isinstance(node, ast.Compare) and (
            isinstance(node.ops[0], ast.In) or (spelt_out and syntax.string(node.comparators[0]))
        ):
            return [node.left, *node.comparators]
        if called(node) in ("startswith", "search"):
            return [node]
    return []


def _is_tested(models: Models, default: ast.expr, value: float | str) -> bool:
    """A negative marker that the code later looks for is a missing value by another name."""
    if isinstance(value, str) or value >= 0:
        return False
    for test in models.program.nodes(ast.Compare):
        sides = [test.left, *test.comparators]
        marked = any(values.number(models.program, side) in (value, 0, 1) for side in sides)
        if marked and not isinstance(test.ops[0], ast.Is) and default in replies.near(models, *sides):
            return True
    return False
