"""Recognises the reading of a number from a reply, and tests of whether that failed."""

import ast
import re

from audit.core.source_code import syntax, values
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import called, string, vocabulary
from checks.code._analysis.models import Models

TRAITS = vocabulary(
    "trait openness conscientiousness extraversion extroversion agreeableness neuroticism ocean"
)
ANSWERS = vocabulary("answer score rating choice likert")
REPLIES = ANSWERS | vocabulary("reply response resp completion generation prediction ans agree accurate")
RESULTS = TRAITS | ANSWERS | vocabulary("result response profile icc")
READERS = re.compile(r"^(load|safe_load|loadtxt|genfromtxt|read|readlines|read_\w+|open|DictReader|reader)$")

_SETTINGS = vocabulary(
    "environ getenv argv header version port stem basename filename fname listdir glob timeout usage metadata"
)
_DIGIT_PATTERN = re.compile(r"\\d|\[\d-\d\]|\[\d{3,}\]|^12345")
_SCALE_PATTERN = re.compile(r"\[[01]-[4-7]\]|12345")
_AGGREGATES = frozenset({"sum", "mean", "fmean", "average", "median", "std", "count", "Counter"})
# Where a pattern matched, and not what it read.
_POSITIONS = frozenset({"start", "end", "span"})
_STATISTICS = vocabulary("sum mean average median std len max min round floor ceil auc corr norm time item")
_NEAREST = 40
_MISSING = frozenset({"isna", "isnull", "isnan", "empty"})
_FAILED = vocabulary("invalid fail failed failure error missing bad refusal refused")


def reads_number(program: Program, node: ast.AST) -> bool:
    """A conversion, a pattern for digits, or a table from option labels to points."""
    if isinstance(node, ast.Call) and called(node) in ("int", "float", "to_numeric") and node.args:
        return not _is_computed(node.args[0])
    if isinstance(node, ast.Dict) and len(node.keys) >= 3 and all(map(string, node.keys)):
        points = [values.number(program, value) for value in node.values]
        return all(point is not None and abs(point) <= 10 for point in points) and len(set(points)) >= 3
    return bool(_DIGIT_PATTERN.search(string(node)))


def _is_computed(value: ast.expr) -> bool:
    """Already a number, as in `float(np.mean(x))`, or a constant, as in `float("nan")`."""
    return isinstance(value, ast.BinOp | ast.Constant | ast.Compare) or bool(
        syntax.split(called(value)) & _STATISTICS
    )


def near(models: Models, *nodes: ast.AST) -> list[ast.AST]:
    """The origins of a value while it is still one answer: short of any file, model or statistic."""

    def ends(node: ast.AST) -> bool:
        combines = isinstance(node, ast.BinOp) and not any(
            isinstance(side, ast.Constant) for side in (node.left, node.right)
        )
        name = called(node)
        extreme = name in ("max", "min") and len(getattr(node, "args", [])) == 1
        is_no_answer = name in _AGGREGATES or name in _POSITIONS
        return combines or extreme or is_no_answer or bool(READERS.match(name)) or models.sends(node)

    return origins(models.program, *nodes, stop=ends, callers=False)


def is_setting(nodes: list[ast.AST]) -> bool:
    """These origins are an option, a file's name or the like."""
    return bool(syntax.words_of(nodes) & _SETTINGS) or "input" in map(called, nodes)


def is_from_reply(models: Models, *nodes: ast.AST) -> bool:
    """By where it comes from or, if the model's call cannot be seen, by what it is called."""
    if is_setting(near(models, *nodes)):
        return False
    traced = models.trace(*nodes)
    said = syntax.words_of([*traced[:_NEAREST], syntax.scope_of(nodes[0])])
    return (
        models.any_reply(traced)
        or bool(said & REPLIES)
        or any(map(_SCALE_PATTERN.search, map(string, traced)))
    )


def means_failure(program: Program, test: ast.expr, holds: bool) -> bool:
    """Whether this outcome of the test is the one where nothing valid was found."""
    test, holds = syntax.strip_not(test, holds)
    if isinstance(test, ast.BoolOp):
        beyond = all(isinstance(part, ast.Compare) and _is_ordering(part) for part in test.values)
        if beyond and isinstance(test.op, ast.Or):
            return holds
        # Where every part holds, one that says "not missing" settles it.
        every = isinstance(test.op, ast.And) == holds
        parts = [syntax.strip_not(part, holds) for part in test.values]
        if every and any(_is_negative(program, part) and not outcome for part, outcome in parts):
            return False
        if every and any(outcome and _finds_a_label(part) for part, outcome in parts):
            return False
        return any(means_failure(program, part, outcome) for part, outcome in parts)
    return _is_negative(program, test) == holds


def seeks_missing(program: Program, node: ast.AST) -> bool:
    """A comparison with 0, None or the like, `not answers[i]`, or a call such as `isna`."""
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot) and _is_nothing(
            program, node.comparators[0]
        )
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not) and isinstance(node.operand, ast.Subscript)
    return called(node) in _MISSING


def _finds_a_label(test: ast.expr) -> bool:
    """As in `"agree" in reply`."""
    is_search = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In)
    label = string(getattr(test, "left", None))
    return bool(is_search and label and not syntax.split(label) & _FAILED)


def _is_ordering(test: ast.Compare) -> bool:
    return isinstance(test.ops[0], ast.Lt | ast.Gt)


def _is_negative(program: Program, test: ast.expr) -> bool:
    match test:
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            count = called(left) == "len"
            nothing = _is_nothing(program, right) or _is_nothing(program, left)
            if isinstance(op, ast.Is | ast.Eq | ast.In):
                return nothing
            if isinstance(op, ast.IsNot | ast.NotEq | ast.NotIn):
                return not nothing
            return isinstance(op, ast.Lt | ast.LtE) and (count or (values.number(program, right) or 0) <= 1)
        case ast.Call(args=[ast.GeneratorExp(elt=inner) | ast.ListComp(elt=inner)]) if called(test) == "any":
            return means_failure(program, inner, True)
        case ast.Call(func=ast.Attribute(value=inner, attr="any")):
            return means_failure(program, inner, True)
    name = called(test) or syntax.last_name(test)
    return name in _MISSING or bool(syntax.split(name) & _FAILED)


def _is_nothing(program: Program, node: ast.expr) -> bool:
    node = values.definition(program, node)
    if isinstance(node, syntax.Sequence):
        return all(_is_nothing(program, part) for part in node.elts if not isinstance(part, ast.Name))
    if (number := values.number(program, node)) is not None:
        return number <= 0
    is_blank = isinstance(node, ast.Constant) and (not node.value or node.value == "0")
    return is_blank or bool(syntax.split(string(node)) & _FAILED)
