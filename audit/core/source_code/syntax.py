"""Questions about a tree that need nothing but the tree."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

Def = ast.FunctionDef | ast.AsyncFunctionDef
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
For = ast.For | ast.AsyncFor
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = For | ast.While | Comprehension
Sequence = ast.List | ast.Tuple | ast.Set
Exit = ast.Return | ast.Continue | ast.Break | ast.Raise

# Single objects that every tree shares.
_Shared = ast.expr_context | ast.operator | ast.boolop | ast.unaryop | ast.cmpop
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def link(tree: ast.Module) -> list[ast.AST]:
    """Tell each node its parent and scope, and list the nodes in the order written."""
    nodes = []
    waiting: list[ast.AST] = [tree]
    while waiting:
        nodes.append(node := waiting.pop())
        scope = node if isinstance(node, Def | ast.Module) else scope_of(node)
        for child in reversed(list(ast.iter_child_nodes(node))):
            if not isinstance(child, _Shared):
                vars(child).update(parent=node, scope=scope)
                waiting.append(child)
    return nodes


def parent(node: ast.AST | None) -> Any:
    return getattr(node, "parent", None)


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    while node := parent(node):
        yield node


def enclosing(node: ast.AST, kind: Any) -> Any:
    return next((outer for outer in ancestors(node) if isinstance(outer, kind)), None)


def local_ancestors(node: ast.AST) -> Iterator[ast.AST]:
    """Those inside the same function."""
    for outer in ancestors(node):
        if isinstance(outer, Def):
            return
        yield outer


def scope_of(node: ast.AST) -> Any:
    """The function, or else the module."""
    return getattr(node, "scope", None)


def statement_of(node: ast.AST) -> ast.stmt:
    return node if isinstance(node, ast.stmt) else enclosing(node, ast.stmt)


def loops_around(node: ast.AST) -> list[ast.AST]:
    """Innermost first."""
    return [outer for outer in local_ancestors(node) if isinstance(outer, Loop)]


def inside(node: ast.AST, outer: ast.AST) -> bool:
    return node is outer or outer in ancestors(node)


def position(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def walk(*nodes: ast.AST) -> Iterator[ast.AST]:
    return chain.from_iterable(map(_within, nodes))


def _within(node: ast.AST) -> list[ast.AST]:
    """Kept on the node, since checks ask about the same functions and loops again and again."""
    if "within" not in vars(node):
        vars(node)["within"] = list(ast.walk(node))
    return vars(node)["within"]


def calls_in(*nodes: ast.AST) -> list[ast.Call]:
    return [node for node in walk(*nodes) if isinstance(node, ast.Call)]


def block_of(statement: ast.stmt) -> list[ast.stmt]:
    """The statement and its siblings."""
    blocks = (getattr(parent(statement), name, []) for name in ("body", "orelse", "finalbody"))
    return next((block for block in blocks if isinstance(block, list) and statement in block), [statement])


def following(statement: ast.stmt) -> list[ast.stmt]:
    block = block_of(statement)
    return block[block.index(statement) + 1 :]


def last_name(node: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c` and `a["c"]`."""
    if isinstance(node, ast.Subscript):
        return string(node.slice)
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def dotted(node: ast.AST) -> str:
    """`a.b.c` for `a.b(x).c`."""
    match node:
        case ast.Attribute(value=value, attr=name):
            return f"{dotted(value)}.{name}"
        case ast.Call(func=inner) | ast.Subscript(value=inner) | ast.Await(value=inner):
            return dotted(inner)
    return last_name(node)


def called(node: ast.AST | None) -> str:
    """The function's own name, if this is a call."""
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def receiver(call: ast.Call) -> ast.expr | None:
    return call.func.value if isinstance(call.func, ast.Attribute) else None


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def argument(call: ast.Call, index: int, *names: str) -> ast.expr | None:
    by_name = (keyword.value for keyword in call.keywords if keyword.arg in names)
    return next(by_name, call.args[index] if index < len(call.args) else None)


def string(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def shown(node: ast.AST, most: int = 60) -> str:
    """Code for a message."""
    text = ast.unparse(getattr(node, "as_written", node))
    return f"`{text}`" if len(text) <= most else f"`{text[:most].rpartition(' ')[0] or called(node)} ...`"


@lru_cache(maxsize=2**16)
def split(name: str) -> frozenset[str]:
    """The words of a name, in lower case and singular: `baselineScores` has `baseline` and `score`."""
    found = (word.lower() for word in _WORD.findall(name))
    return frozenset(re.sub(r"(?<=\w[^su])s$", "", re.sub(r"ies$", "y", word)) for word in found)


# A set of words to compare with those of names.
vocabulary = split


def own_words(node: ast.AST) -> frozenset[str]:
    """The words of an identifier, a call or a field, or of a string that is a key or a path and not prose."""
    if "own_words" not in vars(node):
        vars(node)["own_words"] = _own_words(node)
    return vars(node)["own_words"]


def _own_words(node: ast.AST) -> frozenset[str]:
    match node:
        case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return split(name)
        case ast.Constant(str(text)) if len(text) < 120 and " " not in text:
            return split(text)
    return split(called(node) or last_name(node))


def words_of(nodes: Iterable[ast.AST]) -> set[str]:
    return {word for node in nodes for word in own_words(node)}


def words(*nodes: ast.AST) -> set[str]:
    """The words of these nodes and of all within them."""
    return words_of(walk(*nodes))


def guards(node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """Each test that decides whether `node` runs, innermost first, with the outcome that leads to it."""
    for outer in local_ancestors(node):
        if isinstance(outer, ast.If | ast.While) and node is not outer.test:
            yield outer.test, node in outer.body
        elif isinstance(outer, ast.IfExp) and node is not outer.test:
            yield outer.test, node is outer.body
        node = outer


def strip_not(test: Any, holds: bool) -> tuple[Any, bool]:
    while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not | ast.Invert):
        test, holds = test.operand, not holds
    return test, holds
