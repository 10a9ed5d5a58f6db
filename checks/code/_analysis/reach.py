"""Functions that nothing in a release runs."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from audit.core.source_code import syntax
from audit.core.source_code.program import Program
from audit.core.source_code.source import Source
from audit.core.source_code.syntax import Def


def unreached_functions(program: Program) -> list[Def]:
    """Any mention of its name reaches a function. Only a file that is otherwise in use is judged.

    So a library that is released without the script that drives it has none.
    """
    if not any(map(program.invocations, _commands(program))):
        return []
    plain = [function for function in program.nodes(Def) if _is_plain(function)]
    owner = {node: function for function in plain for node in ast.walk(function)}
    mentions: dict[Def | None, set[str]] = defaultdict(set)
    for node in program.nodes(ast.Name | ast.Attribute | ast.Constant | ast.alias):
        mentions[owner.get(node)].add(node.name if isinstance(node, ast.alias) else _name(node))
    reached, unreached = mentions[None], plain
    while newly := [function for function in unreached if function.name in reached]:
        unreached = [function for function in unreached if function.name not in reached]
        reached |= {name for function in newly for name in mentions[function]}
    # These can call a function whose name is put together, or given on the command line.
    if reached & {"globals", "Fire"}:
        return []
    in_use = {syntax.parent(function) for function in plain if function.name in reached}
    return [function for function in unreached if syntax.parent(function) in in_use]


def _is_plain(function: Def) -> bool:
    """A framework may call a method or a decorated function without naming it."""
    return isinstance(syntax.parent(function), ast.Module) and not function.decorator_list


def _name(node: ast.AST) -> str:
    return syntax.string(node) or syntax.last_name(node)


def _commands(program: Program) -> Iterator[ast.Call]:
    """The calls that a script makes when it is run, other than to set a global."""
    for source in program.sources:
        yield from syntax.calls_in(*(line for line in source.tree.body if _is_command(source, line)))


def _is_command(source: Source, line: ast.stmt) -> bool:
    is_notebook = bool(source.places)
    return not isinstance(line, Def | ast.ClassDef) and (is_notebook or not isinstance(line, ast.Assign))
