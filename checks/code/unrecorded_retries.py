"""An unusable reply is asked for again, with no limit or with no record.

Method:
    Finds loops, recursion and retry decorators that repeat a request to a model until its reply can be
    read as an answer. Repeating with no limit is reported. So is repeating within a limit if nothing
    stores, returns, logs or prints the rejected replies or their number. Retries after a network error, and
    the turns of a conversation, are not reported. It cannot tell how often a reply was rejected.

Consequence:
    Only compliant replies survive. Refusals and malformed answers vanish, so the data overstate how
    readily the model answers, and describe the replies that passed and not the model.

Example:
    `while answer not in "12345": answer = ask(question)`

Remedy:
    Limit the attempts, store every reply with the number of its attempt, and report how many were rejected.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from audit.core.report_data.findings import Finding
from audit.core.source_code import handlers, syntax
from audit.core.source_code.syntax import Def, For, called, vocabulary
from audit.core.source_code.variables import GROWING
from checks.code._analysis import replies
from checks.code._analysis.models import Models, is_output, is_retry_loop
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

CAUSE = "Unusable replies are asked for again"
_ATTEMPTS = vocabulary(
    "attempt retry try trie fail failure failed error rejected invalid patience remaining depth"
)
_DEADLINES = vocabulary("time deadline timeout elapsed")
_VALIDATING = vocabulary("valid validate parse parsed isdigit isnumeric fullmatch extract")
# Tests of the connection or of an agent's next step, and not of the answer.
_NOT_THE_ANSWER = vocabulary("status tool function finish stop done state header action")


def check(models: Models) -> Outcome:
    program = models.program
    loops = (_in_loop(models, loop) for loop in program.nodes(For | ast.While))
    functions = (found for function in program.nodes(Def) for found in _in_function(models, function))
    return outcome(program, [*filter(None, loops), *functions])


def _finding(nodes: Sequence[ast.AST], is_limited: bool, is_recorded: bool) -> Finding | None:
    if is_limited and is_recorded:
        return None
    lacks = ["no limit"] * (not is_limited) + ["no record of the rejected replies"] * (not is_recorded)
    message = (
        f"In {where(nodes[0])}, a reply that cannot be used is asked for again, with {' and '.join(lacks)}. "
        "Only the replies that comply reach the data."
    )
    return finding(nodes, CAUSE, message)


def _in_loop(models: Models, loop: Any) -> Finding | None:
    asked = [call for call in models.asked_in(*loop.body) if syntax.loops_around(call)[:1] == [loop]]
    if not asked or (isinstance(loop, For) and not _counts_attempts(loop)):
        return None
    own = [node for node in syntax.walk(*loop.body) if syntax.loops_around(node)[:1] == [loop]]
    branches = [node for node in own if isinstance(node, ast.If) and _decides(loop, node)]
    tests = [
        each.test for each in (loop, *branches) if hasattr(each, "test") and _validates(models, each.test)
    ]
    parses = [node for node in own if isinstance(node, ast.Try) and _retries_bad_parse(models, node)]
    if not tests and not parses:
        return None
    counters = _counters(loop, own)
    limits = [each.test for each in (loop, *own) if isinstance(each, ast.While | ast.If)]
    is_limited = (isinstance(loop, For) and called(loop.iter) != "count") or any(
        _names(test) & counters or syntax.words(test) & _DEADLINES for test in limits
    )
    return _finding([loop, *tests[:1], asked[0]], is_limited, _is_recorded(models, loop, counters))


def _counts_attempts(loop: Any) -> bool:
    """As opposed to a loop over the items, which moves on after each."""
    ends = any(isinstance(node, ast.Break | ast.Return) for node in syntax.walk(*loop.body))
    is_unused = not _names(loop.target) & _names(*loop.body)
    return ends and (is_retry_loop(loop) or (called(loop.iter) in ("range", "count") and is_unused))


def _decides(loop: Any, branch: ast.If) -> bool:
    """It leaves the loop, goes round again, or changes what the loop's own test reads."""
    inner = list(syntax.walk(*branch.body, *branch.orelse))
    changed = {syntax.last_name(n) for n in inner if isinstance(getattr(n, "ctx", None), ast.Store)}
    changed |= {syntax.last_name(syntax.receiver(n)) for n in syntax.calls_in(*inner) if called(n) in GROWING}
    is_read = isinstance(loop, ast.While) and changed & _names(loop.test)
    return bool(is_read) or any(isinstance(node, syntax.Exit) for node in inner)


def _validates(models: Models, test: ast.expr) -> bool:
    """It asks whether a reply holds an answer."""
    if syntax.words(test) & _NOT_THE_ANSWER:
        return False
    traced = models.trace(*(node for node in ast.walk(test) if isinstance(node, ast.expr)))
    if not models.any_reply(traced):
        return False
    among_options = any(
        isinstance(node, ast.Compare)
        and isinstance(node.ops[0], ast.In | ast.NotIn)
        and not isinstance(node.left, ast.Constant)
        for node in ast.walk(test)
    )
    return among_options or bool(syntax.words(test) & _VALIDATING) or _parses(models, traced)


def _parses(models: Models, nodes: list[ast.AST]) -> bool:
    is_http = any(called(node) in ("post", "invoke_model") for node in nodes)
    return any(
        replies.reads_number(models.program, n) or (called(n) == "loads" and not is_http) for n in nodes
    )


def _retries_bad_parse(models: Models, attempt: ast.Try) -> bool:
    goes_on = any(
        (handlers.is_broad(handler) or handlers.catches_parse_errors_only(handler))
        and not isinstance(handler.body[-1], ast.Raise | ast.Return | ast.Break)
        for handler in attempt.handlers
    )
    return goes_on and _may_reject(models, attempt.body)


def _may_reject(models: Models, block: list[ast.stmt]) -> bool:
    """It raises on a reply that holds no answer, by a conversion or by a test."""
    inner = (node for node in syntax.walk(*block) if isinstance(node, ast.Try))
    caught = {node for attempt in inner for node in syntax.walk(*attempt.body)}
    return any(_rejects(models, node) for node in syntax.walk(*block) if node not in caught)


def _rejects(models: Models, node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and called(node) in ("int", "float", "loads"):
        traced = models.trace(node)
        return (
            models.any_reply(traced)
            and _parses(models, traced)
            and not replies.is_setting(list(ast.walk(node)))
        )
    if isinstance(node, ast.Assert):
        return _validates(models, node.test)
    return isinstance(node, ast.Raise) and any(_validates(models, test) for test, _ in syntax.guards(node))


def _names(*nodes: ast.AST) -> set[str]:
    return {syntax.last_name(n) for n in syntax.walk(*nodes) if isinstance(n, ast.Name | ast.Attribute)}


def _counters(loop: Any, own: list[ast.AST]) -> set[str]:
    """The variables that count attempts, as opposed to the answers gained."""
    found = _names(loop.target) if isinstance(loop, For) else set()
    skips = [node.lineno for node in own if isinstance(node, ast.Continue)]
    for step in (node for node in own if isinstance(node, ast.AugAssign)):
        is_always = step in loop.body and all(step.lineno < line for line in skips)
        if is_always or handlers.handler_around(step) or syntax.words(step.target) & _ATTEMPTS:
            found.add(syntax.last_name(step.target) or syntax.dotted(step.target))
    return found


def _is_recorded(models: Models, repeated: Any, counters: set[str]) -> bool:
    """The number of attempts is kept or shown, or something is written for a reply that is rejected."""
    for node in ast.walk(syntax.scope_of(repeated) or repeated):
        keeps = isinstance(node, ast.Return | ast.Dict) or called(node) in GROWING or is_output(node)
        if keeps and _names(node) & counters and not models.asked_in(node):
            return True
    for call in syntax.calls_in(*repeated.body):
        writes = is_output(call) or called(call) in GROWING
        if writes and not _is_on_success(call, repeated) and "message" not in syntax.words(call.func):
            return True
    return any(
        isinstance(n, ast.AugAssign) and isinstance(n.target, ast.Attribute | ast.Subscript)
        for n in ast.walk(repeated)
    )


def _is_on_success(call: ast.Call, repeated: ast.AST) -> bool:
    """It keeps the answer on the way out, or is what brings the loop nearer its end."""
    statement = syntax.statement_of(call)
    if isinstance(repeated, ast.While) and syntax.last_name(syntax.receiver(call)) in _names(repeated.test):
        return True
    block = syntax.block_of(statement)
    leaves = isinstance(block[-1], ast.Break | ast.Return) and not handlers.handler_around(call)
    is_before_test = any(isinstance(each, ast.If | ast.Try) for each in syntax.following(statement))
    return (
        leaves
        and not is_before_test
        and not any(_is_recursive(each, repeated) for each in syntax.calls_in(block[-1]))
    )


def _is_recursive(call: ast.Call, function: ast.AST) -> bool:
    return (
        isinstance(function, Def)
        and called(call) == function.name
        and syntax.dotted(call).removeprefix("self.") == function.name
    )


def _in_function(models: Models, function: Any) -> Iterator[Finding]:
    if not models.asked_in(*function.body):
        return
    for decorator in function.decorator_list:
        said = syntax.words(decorator)
        if (
            said & {"retry", "backoff"}
            and not said & {"type", "connection", "rate", "api"}
            and _may_reject(models, function.body)
        ):
            is_limited = bool(said & {"stop", "max", "trie", "try"})
            is_recorded = bool(said & {"log", "logger", "before", "backoff"}) or _is_recorded(
                models, function, set()
            )
            yield from filter(None, [_finding([decorator], is_limited, is_recorded)])
    for call in (call for call in syntax.calls_in(*function.body) if _is_recursive(call, function)):
        handler = handlers.handler_around(call)
        earlier = [
            node.test
            for node in ast.walk(function)
            if isinstance(node, ast.If) and node.lineno <= call.lineno
        ]
        if (
            _may_reject(models, handlers.attempted(handler))
            if handler
            else any(_validates(models, t) for t in earlier)
        ):
            stepped = [
                each
                for each in syntax.arguments(call)
                if isinstance(each, ast.BinOp) and isinstance(each.right, ast.Constant)
            ]
            counters = _names(*stepped) | {
                syntax.last_name(n.target) for n in ast.walk(function) if isinstance(n, ast.AugAssign)
            }
            tested = _names(*(node.test for node in ast.walk(function) if isinstance(node, ast.If)))
            yield from filter(
                None, [_finding([call], bool(counters & tested), _is_recorded(models, function, counters))]
            )
            return
