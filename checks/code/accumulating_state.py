"""A task list, chat history or agent is never reset between repetitions.

Method:
    For each loop over runs or conditions, follows everything that the loop calls. It reports a list or
    text that grows there, is never emptied or made anew there, and is run or sent to a model there as a
    whole: a local, a global, an attribute or a mutable default. It also reports an agent or chat session
    that is made before such a loop and used in it with no reset, and, in any loop, a "reset" that only
    names the same list again. A history that grows within one pass through the questionnaire is not
    reported, nor is a list that only gathers results. A loop that only counts, whatever its names, is
    examined for task lists. It cannot see state that a library keeps, beyond the memory of the usual
    agent classes.

Consequence:
    Later repetitions redo the earlier ones' tasks, or answer with the earlier ones in context. Runs are
    not independent, and their agreement overstates reliability.

Example:
    `tasks = []` stands before `for repetition in range(3):`, which appends to it and runs all of it.

Remedy:
    Make the list or agent inside the loop, or copy the starting value: `history = list(initial)`.
"""

import ast
from collections.abc import Iterator

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import For, called, inside, parent, vocabulary
from audit.core.source_code.variables import Variable, Write
from checks.code._analysis.agents import reused_agents
from checks.code._analysis.models import ITEMS, Models, is_output, is_retry_loop, loop_heads
from checks.code._analysis.reporting import finding, location, outcome, where
from checks.outcome import Outcome

HISTORY = "Chat history is never reset"
_TASKS = vocabulary("task job queue future coroutine coro pending todo work request batch")
_GATHERED = vocabulary("result score record row")
_RUNNERS = vocabulary(
    "run execute gather map imap starmap submit process dispatch completed launch wait worker"
)
_PARTS_OF_A_PASS = ITEMS | vocabulary("trait section page block")
_EMPTYING = frozenset({"clear", "pop", "popleft", "get", "get_nowait", "remove"})


def check(models: Models) -> Outcome:
    program = models.program
    growing = {
        variable: growth
        for variable in program.variables
        if (growth := [write.node for write in variable.writes if _grows(program, variable, write)])
    }
    tasks = {variable: growth for variable, growth in growing.items() if _is_batch(variable, growth)}
    found: dict[Variable, Finding] = {}
    for loop in program.nodes(For | ast.While):
        if models.is_repetition(loop) or _has_inner_pass(loop):
            results = _Repetition(models, loop).findings(growing)
        elif _only_counts(loop):
            results = _Repetition(models, loop).lists(tasks)
        else:
            continue
        for variable, result in results:
            found.setdefault(variable, result)
    found |= dict(_empty_resets(models))
    return outcome(program, found.values())


def _has_inner_pass(loop: For | ast.While) -> bool:
    """Whatever its names, a loop around a loop over the questions repeats the questionnaire."""
    if not isinstance(loop, For) or syntax.words(*loop_heads(loop)) & _PARTS_OF_A_PASS:
        return False
    inner = (node.iter for node in syntax.walk(*loop.body) if isinstance(node, For))
    return any(syntax.words(over) & {"question", "item"} and called(over) != "items" for over in inner)


def _only_counts(loop: For | ast.While) -> bool:
    """`for i in range(n)` or `while i < n`: what it repeats is not known, but no task should run twice."""
    match head := loop_heads(loop)[-1]:
        case ast.Compare(ops=[ast.Lt() | ast.LtE()]) | ast.List(elts=[ast.Constant(int()), *_]):
            return not is_retry_loop(loop)
    return called(head) == "range" and not is_retry_loop(loop)


def _is_batch(variable: Variable, growth: list[ast.AST]) -> bool:
    """Named as tasks, and filled by a loop of its own within another."""
    return bool(syntax.split(variable.name) & _TASKS) and any(len(syntax.loops_around(n)) > 1 for n in growth)


class _Repetition:
    """One loop over runs or conditions, with everything that it calls."""

    def __init__(self, models: Models, loop: For | ast.While) -> None:
        self._models = models
        self._program = models.program
        self._loop = loop
        self._extent = models.program.extent(*loop.body)
        self._label = (
            f"The loop `{(location(loop).excerpt or '').partition('#')[0].strip(': ')}` in {where(loop)}"
        )

    def findings(self, growing: dict[Variable, list[ast.AST]]) -> Iterator[tuple[Variable, Finding]]:
        yield from self.lists(growing)
        for variable, call, made in reused_agents(self._models, self._loop, self._extent):
            message = (
                f"`{variable.name}` is made once, by `{called(made)}`, and keeps its conversation. "
                f"{self._label} never resets it, so each pass sees the earlier ones."
            )
            yield (
                variable,
                finding([call, self._loop, made], HISTORY, message, subject={"name": variable.name}),
            )

    def lists(self, growing: dict[Variable, list[ast.AST]]) -> Iterator[tuple[Variable, Finding]]:
        for variable, growth in growing.items():
            if here := [node for node in growth if node in self._extent]:
                yield from self._accumulated(variable, here)

    def _accumulated(self, variable: Variable, growth: list[ast.AST]) -> Iterator[tuple[Variable, Finding]]:
        names = self._aliases(variable)
        if any(self._is_renewed(name, names) for name in names):
            return
        reads = [read for name in names for read in name.reads if read in self._extent and _is_whole(read)]
        said = {word for name in names for word in syntax.split(name.name)}
        run = next((read for read in reads if self._is_run(read, said)), None)
        if use := run or (reads and self._sent(reads)):
            is_tasks = run or said & _TASKS
            effect = (
                "also runs the earlier ones' tasks" if is_tasks else "has the earlier ones in its context"
            )
            cause = "Task list is never reset" if is_tasks else HISTORY
            message = f"{self._label} adds to `{variable.name}` and never resets it, so each pass {effect}."
            yield (
                names[-1],
                finding([growth[0], self._loop, use], cause, message, subject={"name": variable.name}),
            )

    def _aliases(self, variable: Variable) -> list[Variable]:
        """The variable, and those whose object it shares through an assignment or a call in the loop."""
        names = [variable]
        for name in names:
            others = filter(None, map(self._program.variables.of, self._bound_values(name)))
            names += [other for other in dict.fromkeys(others) if other not in names]
        return names

    def _bound_values(self, variable: Variable) -> list[ast.expr]:
        assigned = [
            w.value for w in variable.writes if w.kind == "set" and not _grows(self._program, variable, w)
        ]
        return [value for value in (*assigned, *self._program.passed(variable)) if value in self._extent]

    def _is_renewed(self, variable: Variable, names: list[Variable]) -> bool:
        reads = [read for read in variable.reads if read in self._extent]
        holders = [read.value for read in reads if isinstance(read, ast.Attribute)]
        writes = [write for write in variable.writes if write.kind in ("each", "store")]
        # The attribute of an object that is itself made in the loop is new each time.
        writes += [
            w for holder in holders for w in self._program.reaching(holder) if w.kind in ("set", "each")
        ]
        return (
            any(self._program.variables.of(value) not in names for value in self._bound_values(variable))
            or any(write.node in self._extent or write.node is self._loop for write in writes)
            or any(map(_empties, reads))
        )

    def _is_run(self, read: ast.expr, said: set[str]) -> bool:
        """The list is handed to something that runs tasks, or each of its elements is."""
        outer = syntax.enclosing(read, ast.Call | ast.comprehension | ast.stmt)
        while called(outer) in ("tqdm", "enumerate", "list", "zip"):
            outer = syntax.enclosing(outer, ast.Call | ast.comprehension | ast.stmt)
        if isinstance(outer, ast.Call):
            is_work = said & _TASKS or self._models.asks(outer) or not self._program.invocations(outer)
            return bool(_runs(outer) and is_work and not said & _GATHERED and not self._models.sends(outer))
        work = (
            outer.body if isinstance(outer, For) else [parent(outer)] * isinstance(outer, ast.comprehension)
        )
        return any(
            self._models.asks(call) or (said & _TASKS and _runs(call)) for call in syntax.calls_in(*work)
        )

    def _sent(self, reads: list[ast.expr]) -> ast.expr | None:
        requests = (call for call in self._models.calls if call in self._extent and self._models.sends(call))
        flowing = set(self._models.trace(*(value for call in requests for value in syntax.arguments(call))))
        return next((read for read in reads if read in flowing), None)


def _runs(call: ast.Call) -> bool:
    return bool(syntax.split(called(call)) & _RUNNERS) and not is_output(call)


def _grows(program: Program, variable: Variable, write: Write) -> bool:
    if write.kind == "set":  # `history = history + [turn]`
        joins = isinstance(write.value, ast.BinOp | ast.List | ast.JoinedStr)
        adds = joins and any(
            program.variables.of(n) is variable and _is_whole(n) for n in ast.walk(write.value)
        )
    else:
        adds = write.kind == "grow" and called(write.node) not in ("update", "add")
    return adds and not _is_tally(program, variable)


def _is_tally(program: Program, variable: Variable) -> bool:
    """A number, or a dictionary with a list for each run or condition."""
    starts = variable.values("set", "parameter")
    keyed = any(isinstance(start, ast.Dict | ast.DictComp) for start in starts)
    if keyed and not any(isinstance(write.part, str) for write in variable.writes):
        return True
    return any(values.number(program, start) is not None for start in starts)


def _empties(read: ast.expr) -> bool:
    match parent(read):
        case ast.Attribute(attr=method):
            return method in _EMPTYING
        case ast.Subscript(ctx=ast.Del()):
            return True
    return False


def _is_whole(read: ast.AST) -> bool:
    """Not one element or slice of it, its length, or the call that makes it grow."""
    match outer := parent(read):
        case ast.Subscript(slice=key):
            return bool(syntax.string(key)) and _is_whole(outer)
        case ast.Attribute(attr=method):
            return method == "copy"
    return called(outer) != "len"


def _empty_resets(models: Models) -> Iterator[tuple[Variable, Finding]]:
    """`history = initial` in a loop, where `history` has been growing that very list."""
    program = models.program
    for variable in program.variables:
        for reset in (write for write in variable.writes if write.kind == "set"):
            start, loops = program.variables.of(reset.value), syntax.loops_around(reset.node)
            grown = [
                w.node
                for w in variable.writes
                if start and loops and w.kind == "grow" and inside(w.node, loops[0])
            ]
            if not (start and grown and _is_list_from_before(program, reset.value, loops[0])):
                continue
            asked = [value for call in models.asked_in(loops[0]) for value in syntax.arguments(call)]
            if not set(variable.reads).isdisjoint(origins(program, *asked, callers=False)):
                message = (
                    f"In {where(reset.node)}, `{variable.name} = {start.name}` "
                    "resets nothing: both names are one "
                    "list, which keeps growing. Each request therefore carries all the earlier ones."
                )
                shared = [
                    write.node for write in variable.writes if program.variables.of(write.value) is start
                ]
                nodes = [reset.node, *shared, *grown]
                yield start, finding(nodes, "Reset has no effect", message, subject={"name": variable.name})


def _is_list_from_before(program: Program, name: ast.expr, loop: ast.AST) -> bool:
    """A string or a tuple would be copied as it grows."""
    if any(write.kind in ("set", "each") and inside(write.node, loop) for write in program.reaching(name)):
        return False
    made = origins(
        program,
        name,
        stop=lambda node: not isinstance(node, ast.Name | ast.Attribute | ast.arg),
        skip=lambda write, read: write.kind not in ("set", "parameter"),
    )
    return any(isinstance(node, ast.List | ast.ListComp) for node in made)
