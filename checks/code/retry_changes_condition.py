"""After a failure, the question is asked again under a different prompt.

Method:
    Finds requests to a model that run only when an earlier one failed: under a test of its result, in an
    `except`, after `or`, in a retry loop that replaces the prompt, or in a separate repair pass. It
    compares what goes into each request, and reports a retry that leaves out text, variables or settings
    of the original. A retry that only adds a reminder is not reported. Where a repair pass reads stored
    results, so that the original cannot be traced, it is reported if it uses a prompt named as the
    baseline's for results named as situated, or if it has the wording of a request with no location or
    event, while another request has one and no repair does.
    It cannot see what prompt files hold.

Consequence:
    Answers given under one condition are stored under another, which shrinks or blurs the contrast.

Example:
    `if answer == 0: answer = ask(baseline_prompt(question))` inside the situated run.

Remedy:
    Send the same messages again, and record the number of attempts.
"""

import ast
from collections.abc import Iterable, Iterator
from itertools import islice

from audit.core.report_data.findings import Finding
from audit.core.source_code import handlers, syntax
from audit.core.source_code.flow import origins
from audit.core.source_code.source import source_of
from audit.core.source_code.syntax import For, called, inside, position, scope_of, statement_of, vocabulary
from audit.core.source_code.variables import Variable, container
from audit.core.wording import listed
from checks.code._analysis import repairs, replies, requests
from checks.code._analysis.models import Models, is_retry_loop, loop_heads
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

CAUSE = "Retry asks under another prompt"
_MOST_CONDITIONS = 3
_MOST_ORIGINALS = 6
_FINDERS = frozenset({"where", "argwhere", "nonzero", "flatnonzero"})
_REPAIRS = vocabulary("repair fix refill patch redo rerun retry reask backfill")


def check(models: Models) -> Outcome:
    tests = {call: _failure_tests(models, call) for call in models.calls}
    repairing = {call: tests[call] for call in tests if _is_repair(models, call, tests[call])}
    found = {call: _judge(models, call, tests[call], call in repairing) for call in tests}
    unexplained = {call: repairing[call] for call in repairing if not found[call]}
    others = [*_unconditioned_repairs(models, unexplained), *_replaced_prompts(models)]
    return outcome(models.program, [*filter(None, found.values()), *others])


def _failure_tests(models: Models, call: ast.Call) -> list[ast.expr]:
    nearest = [*islice(_conditions(call), _MOST_CONDITIONS), *_selecting(models, call)]
    return [test for test, holds in nearest if replies.means_failure(models.program, test, holds)]


def _judge(models: Models, retry: ast.Call, tests: list[ast.expr], is_repair: bool) -> Finding | None:
    originals = _failed_calls(models, retry, tests)
    beside = [call for call in originals if scope_of(call) is scope_of(retry)]
    if not (beside or is_repair):
        return None
    for original in beside[:1] or originals[:_MOST_ORIGINALS]:
        if lost := _lost(models, original, retry):
            return _finding([retry, original], lost)
    if not beside and repairs.names_baseline_for_situated(models, retry, tests):
        message = (
            f"In {where(retry)}, a failed answer among the situated results is asked again with "
            f"{syntax.shown(retry)}, which names the baseline's prompt and no condition."
        )
        return finding([retry], CAUSE, message)
    return None


def _unconditioned_repairs(models: Models, repairing: dict[ast.Call, list[ast.expr]]) -> Iterator[Finding]:
    """Where one repair has the condition, another without it may be meant for the baseline alone."""
    if any(repairs.may_hold_condition(models, call) for call in repairing):
        return
    for repair, tests in repairing.items():
        if others := repairs.counterparts(models, repair, tests):
            plain, situated = others
            message = (
                f"In {where(repair)}, stored answers that failed are asked again with the prompt of "
                f"{syntax.shown(plain)}, which has no location or event, though {syntax.shown(situated)} "
                "has. Any situated answer that this repairs is replaced by one given under no condition."
            )
            yield finding([repair, plain, situated], CAUSE, message)


def _finding(nodes: list[ast.AST], lost: list[str]) -> Finding:
    return finding(
        nodes,
        CAUSE,
        f"In {where(nodes[0])}, a failed request is repeated without "
        f"{listed(lost, 4)}, which the original had. "
        "The new answer takes the place of one given under another condition.",
    )


def _conditions(node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """Enclosing tests, and earlier ones that leave: after `if valid: continue`, `valid` is false."""
    yield from syntax.guards(node)
    for outer in syntax.local_ancestors(node):
        if isinstance(outer, ast.stmt):
            block = syntax.block_of(outer)
            earlier = (each for each in reversed(block[: block.index(outer)]) if isinstance(each, ast.If))
            yield from ((each.test, False) for each in earlier if isinstance(each.body[-1], syntax.Exit))
        elif isinstance(outer, syntax.Comprehension):
            yield from ((test, True) for clause in outer.generators for test in clause.ifs)
        elif (
            isinstance(outer, ast.BoolOp)
            and isinstance(outer.op, ast.Or)
            and not inside(node, outer.values[0])
        ):
            yield outer.values[0], False


def _selecting(models: Models, retry: ast.Call) -> Iterator[tuple[ast.expr, bool]]:
    """The tests that chose what its loop goes over: a comprehension's, a mask, or one before `append`."""
    heads = (head for loop in syntax.loops_around(retry)[:1] for head in loop_heads(loop))
    for node in replies.near(models, *heads):
        if isinstance(node, syntax.Comprehension):
            yield from ((test, True) for clause in node.generators for test in clause.ifs)
        elif isinstance(node, ast.Subscript) and replies.seeks_missing(models.program, node.slice):
            yield node.slice, True
        elif isinstance(node, ast.Call) and called(node) in _FINDERS:
            yield from ((mask, True) for mask in node.args[:1])
        elif called(syntax.parent(node)) == "append":
            nearest = islice(syntax.guards(node), 1)
            yield from (each for each in nearest if replies.seeks_missing(models.program, each[0]))


def _failed_calls(models: Models, retry: ast.Call, tests: list[ast.expr]) -> list[ast.Call]:
    """The requests whose failure leads here, nearest first."""
    if handler := handlers.handler_around(retry):
        return models.asked_in(*handlers.attempted(handler))
    if attempts := _attempts_before(models, retry):
        return attempts
    traced = models.trace(*(node for node in syntax.walk(*tests) if isinstance(node, ast.expr)))
    return [
        call
        for call in traced
        if isinstance(call, ast.Call) and models.asks(call) and not inside(call, retry)
    ]


def _attempts_before(models: Models, retry: ast.Call) -> list[ast.Call]:
    """For a last try, after a loop of attempts that leaves on success."""
    statement = statement_of(retry)
    block = syntax.block_of(statement)
    for loop in block[: block.index(statement)][-1:]:
        returns = any(isinstance(node, ast.Return) for node in ast.walk(loop))
        if isinstance(loop, For | ast.While) and is_retry_loop(loop) and returns:
            return models.asked_in(*loop.body)
    return []


def _lost(models: Models, original: ast.Call, retry: ast.Call) -> list[str]:
    program = models.program
    scope = scope_of(retry) if scope_of(original) is scope_of(retry) else None
    overwrites = _is_copied_over(models, retry, original)
    if scope and not (overwrites or _takes_its_place(retry, original)):
        return []
    if original in program.extent(*(each.function for each in program.invocations(retry))):
        return []  # It runs the original again.
    if _adds_to(models, requests.content(original), requests.content(retry)):
        return []
    before, after = (requests.of_call(models, call, scope) for call in (original, retry))
    if scope and not overwrites and before.keys().isdisjoint(after) and called(retry) != called(original):
        return []  # Not even the item is the same.
    quotes_reply = original in origins(program, *syntax.arguments(retry), stop=models.asks, callers=False)
    if quotes_reply and not (scope and _destination(retry) & _destination(original)):
        return []  # It is a question about the first reply.
    # The variable of a loop that has ended is only a name for what the loop went over.
    before = {key: label for key, label in before.items() if not _has_ended(key, retry)}
    return requests.lost(before, after) or requests.omitted(program, original, retry)


def _adds_to(models: Models, first: list[ast.expr], later: list[ast.expr]) -> bool:
    """The later prompt is the first attempt's with a reminder, as in `base + "Answer with a number"`."""

    def forms(value: ast.expr) -> list[ast.expr]:
        return [write.value for write in models.program.reaching(value) if write.kind == "set"] or [value]

    def variables(nodes: Iterable[ast.AST]) -> set[Variable | None]:
        return set(map(models.program.variables.of, nodes)) - {None}

    sums = [form for value in later for form in (value, *forms(value)) if isinstance(form, ast.BinOp)]
    extended = variables(each.left for each in sums)
    return bool(first) and all(variables([value, *forms(value)]) & extended for value in first)


def _has_ended(ingredient: object, retry: ast.Call) -> bool:
    writes = ingredient.writes if isinstance(ingredient, Variable) else []
    return bool(writes) and all(write.kind == "each" and not inside(retry, write.node) for write in writes)


def _is_copied_over(models: Models, retry: ast.Call, original: ast.Call) -> bool:
    """The new answers are stored, at once or later, among the first ones."""
    holders = map(models.program.variables.of, getattr(statement_of(original), "targets", []))
    stored = [value for holder in holders if holder for value in holder.values("store")]
    return retry in origins(models.program, *stored, stop=models.asks, callers=False)


def _takes_its_place(retry: ast.Call, original: ast.Call) -> bool:
    """As opposed to a further question, whose answer is kept apart, or another step of the program."""
    if statement_of(retry) is statement_of(original):
        return True
    ours, theirs = _destination(retry), _destination(original)
    tested = {syntax.last_name(node) for test, _ in _conditions(retry) for node in ast.walk(test)}
    same_request = syntax.dotted(retry) == syntax.dotted(original)
    return position(original) < position(retry) and bool(ours & (theirs | tested) or (ours and same_request))


def _destination(call: ast.Call) -> set[str]:
    """Where the answer goes; nowhere if the call is made for its effect."""
    match statement_of(call):
        case ast.Return():
            return {"return"}
        case ast.Assign(targets=targets):
            stored = (each for target in targets for each in getattr(target, "elts", [target]))
            return {syntax.dotted(container(each)) for each in stored}
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr="append"))):
            return {syntax.dotted(holder)}
    return set()


def _is_repair(models: Models, retry: ast.Call, tests: list[ast.expr]) -> bool:
    """It fills in the stored answers that are 0 or missing."""
    is_named = (syntax.own_words(scope_of(retry)) | syntax.split(source_of(retry).path)) & _REPAIRS
    fills_in = _destination(retry) and (is_named or syntax.loops_around(retry))
    return bool(fills_in) and any(replies.seeks_missing(models.program, node) for node in syntax.walk(*tests))


def _replaced_prompts(models: Models) -> Iterator[Finding]:
    """A loop of attempts with one request, whose prompt is replaced after the first."""
    for loop in models.program.nodes(For | ast.While):
        asked = models.asked_in(*loop.body) if _repeats_until_success(loop) else []
        for value in requests.content(asked[0]) if len(asked) == 1 else []:
            for first, later in (*_reassigned(models, value, loop), *_chosen_by_attempt(models, value, loop)):
                before, after = (
                    requests.of_values(models, [each], scope_of(loop)) for each in (first, later)
                )
                if (lost := requests.lost(before, after)) and not _adds_to(models, [first], [later]):
                    yield _finding([later, asked[0]], lost)


def _repeats_until_success(loop: For | ast.While) -> bool:
    counts = isinstance(loop, ast.While) or called(loop.iter) == "range"
    leaves = any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
    return is_retry_loop(loop) or (counts and leaves)


def _reassigned(models: Models, value: ast.expr, loop: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    program = models.program
    writes = [write for write in program.reaching(value) if write.kind in ("set", "parameter")]
    earlier = [
        write.value if write.kind == "set" else value for write in writes if not inside(write.node, loop)
    ]
    for write in (write for write in writes if earlier and inside(write.node, loop)):
        builds_on_it = program.variables.of(value) in map(program.variables.of, ast.walk(write.value))
        is_conditional = any(inside(test, loop) for test, _ in syntax.guards(write.node))
        continues = models.any_reply(models.trace(write.value))  # The next turn of a conversation.
        if not (builds_on_it or continues) and (is_conditional or position(write.node) > position(value)):
            yield earlier[-1], write.value


def _chosen_by_attempt(models: Models, value: ast.expr, loop: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """`first if attempt == 0 else later`, as an expression or as two assignments."""
    assigned = [write.value for write in models.program.reaching(value) if write.kind == "set"]
    branches = [
        side
        for each in (value, *assigned)
        if isinstance(each, ast.IfExp)
        for side in (each.body, each.orelse)
    ]
    counter = syntax.words(*loop_heads(loop)[:1])
    at_first: dict[bool, ast.expr] = {}
    for branch in branches or assigned:
        test, holds = next(syntax.guards(branch), (None, False))
        if test and inside(test, loop) and syntax.words(test) & counter:
            at_first[replies.means_failure(models.program, test, holds)] = branch
    if len(at_first) == 2:
        yield at_first[True], at_first[False]
