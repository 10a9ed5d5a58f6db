"""An exception becomes a number, or is passed over with no record.

Method:
    Reads each `except` clause that does not raise again. It reports one that yields a number in place
    of the result (itself, after its retries run out, or through a starting value); one that skips a
    model's call, a reply or a file of results without logging or counting the failure; and a bare
    `except:` around a call or a reply. An error that is returned, as by `asyncio.gather`, and
    replaced by a number counts too.
    A retry, an optional import, a clean-up, a parser that returns `None` and skipping a stored value that is
    no number are not reported. A negative marker that other code leaves out makes a note, as does skipping
    one unreadable reply.
    Where the data store the number against a reply that does not support it, the finding is an error
    and gives the count. It cannot tell how often a silent skip happened.

Consequence:
    A timeout is scored as an answer, or rows vanish and the sample is smaller than the paper says.

Example:
    `except Exception: return 0` around the request to the model.

Remedy:
    Catch only the errors that you expect, record each with its item, and store a missing value.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code import handlers, syntax, values
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import called
from checks.code._analysis import replies
from checks.code._analysis.evidence import stored_defaults
from checks.code._analysis.fallbacks import Fallbacks
from checks.code._analysis.models import Models, is_retry_loop, loop_heads
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

SKIPPED = "Error is silently skipped"
_ASKING, _PARSING, _FILES = "asking the model", "reading a reply", "handling a file"
_RESULTS = "working on results"
_BLANK = re.compile(r"None|False|''|\{\}|[\w.]+\(\)|\w+\.nan|float\('nan'\)")
_NOT_FAILURES = frozenset(
    {
        "ImportError",
        "ModuleNotFoundError",
        "KeyboardInterrupt",
        "StopIteration",
        "FileExistsError",
        "EOFError",
    }
)


def check(release: Release, models: Models, fallbacks: Fallbacks) -> Outcome:
    program = models.program
    unparsed = {default for defaults in fallbacks.values() for default in defaults}
    found = [_judge(release, models, handler, unparsed) for handler in program.nodes(ast.ExceptHandler)]
    return outcome(program, [*filter(None, found), *_gathered(release, program)])


def _judge(
    release: Release, models: Models, handler: ast.ExceptHandler, unparsed: set[ast.expr]
) -> Finding | None:
    tried = handlers.attempted(handler)
    if handlers.caught(handler) <= _NOT_FAILURES or _gives_up(handler) or _only_prepares(tried):
        return None
    defaults = [*_returned_numbers(models.program, handler), *_stored_numbers(models.program, handler)]
    if not (defaults or _is_silent(handler) or handler.type is None):
        return None
    work = _work(models, tried)
    if work != _ASKING and unparsed.intersection(defaults):
        return None  # `parse-fallback` reports it.
    if defaults and _is_unexpected(models, handler, work):
        return _number_finding(release, models.program, handler, work, defaults[0])
    # A reply or a value that comes back blank is still there to be counted.
    hides_failure = handlers.is_broad(handler) and work in (_ASKING, _FILES)
    if (
        work
        and _is_silent(handler)
        and (hides_failure or _drops_a_row(models, handler))
        and not _is_retried(models, handler)
    ):
        message = (
            f"In {where(handler)}, an error while {work} is passed over with no message or count, so nothing "
            "shows how much was lost."
        )
        is_one_value = handlers.catches_parse_errors_only(handler) and len(tried) == len(handler.body) == 1
        if is_one_value and work == _RESULTS:
            return None
        return finding([handler], SKIPPED, message, "note" if is_one_value and work != _FILES else "warning")
    returns_a_blank = _is_silent(handler) and isinstance(handler.body[-1], ast.Return)
    if handler.type is None and (work == _ASKING or (work == _PARSING and not returns_a_blank)):
        message = (
            f"In {where(handler)}, a bare `except:` treats every error while {work} alike, bugs included."
        )
        return finding([handler], "Bare except", message)
    return None


def _is_unexpected(models: Models, handler: ast.ExceptHandler, work: str | None) -> bool:
    """Not the default of a setting, nor a failed parse, which `parse-fallback` reports."""
    tried = handlers.attempted(handler)
    if handlers.is_broad(handler):
        return bool(work) or not replies.is_setting(list(syntax.walk(*tried)))
    return bool(work) and not (handlers.catches_parse_errors_only(handler) and _parses(models, tried))


def _number_finding(
    release: Release, program: Program, handler: ast.AST, work: str | None, default: ast.expr
) -> Finding:
    value = values.filler(program, default)
    error = f"an error while {work}" if work else "an error"
    return finding(
        [handler, default],
        "Exception becomes a number",
        f"In {where(handler)}, {error} becomes {value:g}, which later code can take for a real value.",
        subject={"value": f"{value:g}"},
        observed=value,
        **stored_defaults(release.tables, program, value, work in (_ASKING, _PARSING)),
    )


def _work(models: Models, tried: list[ast.stmt]) -> str | None:
    """What the guarded statements do, if it bears on results."""
    if models.asked_in(*tried):
        return _ASKING
    if _parses(models, tried):
        return _PARSING
    nodes = list(syntax.walk(*tried))
    said = syntax.words_of(nodes)
    if replies.is_setting(nodes) or said & {"cache", "config", "setting"}:
        return None
    reads = [node for node in models.program.extent(*tried) if replies.READERS.match(called(node))]
    if any("browser" not in syntax.dotted(node) for node in reads):
        return _FILES
    if decoded := [call for call in syntax.calls_in(*tried) if called(call) == "loads"]:
        return _PARSING if replies.is_from_reply(models, *decoded) else _FILES
    converted = [call for call in syntax.calls_in(*tried) if called(call) in ("int", "float")]
    if said & replies.RESULTS or syntax.words_of(models.trace(*converted)) & replies.RESULTS:
        return _RESULTS
    return None


def _parses(models: Models, tried: list[ast.stmt]) -> bool:
    conversions = [
        node
        for node in syntax.walk(*tried)
        if isinstance(node, ast.Call | ast.Subscript)
        and any(replies.reads_number(models.program, each) for each in replies.near(models, node))
    ]
    if not conversions or not replies.is_from_reply(models, *conversions):
        return False
    # Numbers that were stored earlier are results, not replies.
    traced = models.trace(*conversions)
    return models.any_reply(traced) or not any(replies.READERS.match(called(node)) for node in traced)


def _gives_up(handler: ast.ExceptHandler) -> bool:
    return any(
        isinstance(n, ast.Raise) or called(n) in ("exit", "quit", "_exit") for n in syntax.walk(*handler.body)
    )


def _only_prepares(tried: list[ast.stmt]) -> bool:
    """Optional imports, and the making or removing of files."""
    names = {called(call) for call in syntax.calls_in(*tried)}
    imports = isinstance(tried[0], ast.Import | ast.ImportFrom)
    return imports or bool(
        names & {"remove", "unlink", "rmtree", "mkdir", "makedirs", "close"} and len(tried) == 1
    )


def _is_retried(models: Models, handler: ast.ExceptHandler) -> bool:
    loops = syntax.loops_around(handler)
    return bool(models.asked_in(*handler.body) or (loops and is_retry_loop(loops[0])))


def _is_silent(handler: ast.ExceptHandler) -> bool:
    """It moves on or leaves a blank. It does not report, count or keep the error, or find another value."""
    return all(map(_leaves_a_blank, handler.body))


def _leaves_a_blank(statement: ast.stmt) -> bool:
    if value := _value_left(statement):
        return _is_blank(value)
    return isinstance(statement, ast.Pass | ast.Continue | ast.Break | ast.Return)


def _is_blank(value: ast.expr) -> bool:
    if isinstance(value, syntax.Sequence):
        return all(map(_is_blank, value.elts))
    return bool(_BLANK.fullmatch(ast.unparse(value)))


def _drops_a_row(models: Models, handler: ast.ExceptHandler) -> bool:
    """It moves on in a loop that gathers, as opposed to one that searches a text or for what works first."""
    loops = syntax.loops_around(handler)
    # The release's own exception, such as `Undefined`, is a result and no failure.
    if all(
        variable and variable.values("define")
        for variable in map(models.program.variables.of, getattr(handler.type, "elts", [handler.type]))
    ):
        return False
    if not loops or not isinstance(handler.body[-1], ast.Continue | ast.Break | ast.Pass):
        return False
    attempt = syntax.parent(handler)
    on_success = syntax.walk(*attempt.body, *attempt.orelse, *syntax.following(attempt))
    heads = replies.near(models, *loop_heads(loops[0])[1:])
    over_words = any(
        isinstance(node, ast.Call) and called(node) == "split" and not node.args for node in heads
    )
    return not over_words and not any(isinstance(node, ast.Return | ast.Break) for node in on_success)


def _returned_numbers(program: Program, handler: ast.ExceptHandler) -> Iterator[ast.expr]:
    if getattr(syntax.scope_of(handler), "name", "") != "main":  # There a number is an exit status.
        for node in _statements_after(handler):
            if isinstance(node, ast.Return) and node.value:
                yield from _numeric_parts(program, node.value)


def _stored_numbers(program: Program, handler: ast.ExceptHandler) -> Iterator[ast.expr]:
    """The numbers left in a variable that would have held the result: by the clause, or from before."""
    attempt = syntax.parent(handler)
    touched = map(program.variables.of, syntax.walk(*attempt.body, *attempt.orelse))
    for variable in dict.fromkeys(filter(None, touched)):
        writes = variable.assignments()
        tried = [w for w in writes if any(syntax.inside(w.node, s) for s in (*attempt.body, *attempt.orelse))]
        left = [write for write in writes if syntax.inside(write.node, handler)]
        if not left and not isinstance(handler.body[-1], syntax.Exit) and all(w.kind == "set" for w in tried):
            left = [
                write for write in writes if attempt in syntax.following(syntax.statement_of(write.node))
            ][-1:]
        if any(values.filler(program, write.value) is None for write in tried):
            yield from (part for write in left for part in _numeric_parts(program, write.value))


def _statements_after(handler: ast.ExceptHandler) -> list[ast.AST]:
    """The clause's own, and then the one that is reached only when every attempt has failed."""
    own = list(syntax.walk(*handler.body))
    if isinstance(handler.body[-1], ast.Return) or not any(
        isinstance(node, ast.Return) for node in syntax.walk(*handlers.attempted(handler))
    ):
        return own
    loops = syntax.loops_around(handler)
    if not loops:
        return [*own, *syntax.following(syntax.parent(handler))[:1]]
    if isinstance(loops[0], syntax.For | ast.While) and is_retry_loop(loops[0]):
        return [*own, *syntax.following(loops[0])[:2]]
    return own


def _numeric_parts(program: Program, value: ast.expr) -> list[ast.expr]:
    parts = [value]
    if isinstance(value, ast.Tuple):
        # `return index, question, 0` has an answer last; `return None, 0, 0` has counts there.
        is_labelled = len(value.elts) == 2 or not any(isinstance(p, ast.Constant) for p in value.elts[:-1])
        parts = value.elts[:1] + value.elts[1:][-1:] * is_labelled
    elif isinstance(value, ast.Dict):
        pairs = zip(value.keys, value.values, strict=True)
        parts += [part for key, part in pairs if key and syntax.words(key) & (replies.RESULTS | {"value"})]
    return [part for part in parts if values.filler(program, part) is not None]


def _gathered(release: Release, program: Program) -> Iterator[Finding]:
    """`0 if isinstance(result, Exception) else result`, where errors are returned and not raised."""
    for branch in program.nodes(ast.If | ast.IfExp):
        test, failed = syntax.strip_not(branch.test, True)
        if called(test) == "isinstance" and "exception" in syntax.words(*test.args[1:]):
            taken, usual = _sides(branch) if failed else reversed(_sides(branch))
            left = [
                part
                for value in filter(None, map(_value_left, taken))
                for part in _numeric_parts(program, value)
            ]
            # Unless the result is used when there is one, the number only counts the errors.
            if left and ast.dump(test.args[0]) in map(ast.dump, syntax.walk(*usual)):
                yield _number_finding(release, program, branch, None, left[0])


def _sides(branch: ast.If | ast.IfExp) -> list[Sequence[ast.AST]]:
    if isinstance(branch, ast.IfExp):
        return [[branch.body], [branch.orelse]]
    return [branch.body, branch.orelse or syntax.following(branch)]


def _value_left(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append"), args=[value])):
            return value
        case ast.Assign(value=value) | ast.Return(value=ast.expr() as value):
            return value
    return node if isinstance(node, ast.expr) else None
