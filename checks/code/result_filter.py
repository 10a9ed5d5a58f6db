"""Results are discarded, or run again, because of their value.

Method:
    Finds tests that compare a score with a number, or ask whether all scores are the same, and that
    decide whether a result is kept: a `continue`, an early return, a deletion, a rerun, a condition on
    saving, a comprehension, or a pandas mask or query. Tests inside helper functions are followed.
    Tests of validity are not reported: missing values, lengths, the ends of the scale, and markers of 0
    or below. Where the test is for one value on every trait, the finding says how many released runs
    have it. It cannot see results that were removed by hand.

Consequence:
    The released sample is selected on the outcome. Dropping neutral profiles, for one, inflates both the
    apparent personality and its ICC.

Example:
    `if all(score == 36 for score in scores.values()): continue`

Remedy:
    Discard a run only for a recorded failure. Keep and flag the others, and report results both ways.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax
from audit.core.source_code.syntax import Comprehension, called, parent, vocabulary
from audit.core.source_code.variables import GROWING
from audit.core.tables import Tables
from audit.core.wording import counted
from checks.code._analysis.models import Models
from checks.code._analysis.reporting import finding, outcome, where
from checks.code._analysis.value_tests import ValueTest, value_tests
from checks.outcome import Outcome

_KEPT = vocabulary("keep kept valid clean cleaned filtered good usable retained")
_SET_ASIDE = vocabulary("skipped dropped discarded rejected")
_REMOVALS = frozenset({"remove", "unlink", "pop", "drop", "discard", "rmtree"})
_SAVES = re.compile("write|save|dump|to_(csv|json|excel)")
_COUNTING = frozenset({"sum", "len", "any"})


class Decision(NamedTuple):
    condition: ast.expr
    # The outcome for which a result is left out.
    lost_when: bool
    # What is left out is gone, as opposed to being one group of several.
    final: bool


def check(release: Release, models: Models) -> Outcome:
    found: dict[ast.AST, Finding] = {}
    for condition, lost_when, final in (*_branches(models), *_selections(models)):
        for test in value_tests(models, condition, lost_when):
            if (final or test.particular) and condition not in found:
                found[condition] = _finding(release.tables, condition, test)
    return outcome(models.program, found.values())


def _finding(tables: Tables, condition: ast.expr, test: ValueTest) -> Finding:
    label = None if test.value is None else f"{test.value:g}"
    if test.uniform:
        cause = "Uniform results are discarded"
        fault = (
            f"a result whose scores are all {label or 'equal'} is not kept, though such a profile is possible"
        )
    else:
        cause = "Results are discarded for their value"
        fault = f"whether a result is kept depends on its value, through {syntax.shown(test.node)}"
    return finding(
        # A test that was parsed from a query's text has no place of its own.
        [condition, *filter(parent, [test.node])],
        cause,
        f"In {where(condition)}, {fault}. What remains is selected on the outcome.",
        subject={"value": label},
        observed=test.value,
        working=_survivors(tables, test.value) if test.uniform else None,
    )


def _survivors(tables: Tables, value: float | None) -> str | None:
    if tables.scores.empty or value is None:
        return None
    alike = (tables.scores["sum_as_stored"] == value).groupby(tables.scores["run_id"]).all()
    return (
        f"{int(alike.sum()):,} of the {counted(len(alike), 'released run')} have {value:g} on every trait. "
        "Discarded runs leave no trace, so their number is not known."
    )


def _branches(models: Models) -> Iterator[Decision]:
    for branch in models.program.nodes(ast.If):
        if not _keeps(branch.body) and _drops(models, branch.body):
            yield Decision(branch.test, True, final=not isinstance(branch.body[-1], ast.Return))
        elif not _keeps(branch.body) and _leaves_unsaved(branch):
            yield Decision(branch.test, True, final=False)
        elif not _keeps(branch.body) and _keeps(branch.orelse):
            yield Decision(branch.test, True, final=_saves_as_kept(branch.orelse))
        elif not _keeps(branch.orelse) and (_keeps(branch.body) or _accepts_attempt(models, branch)):
            drops = bool(branch.orelse) and _drops(models, branch.orelse)
            yield Decision(branch.test, False, final=drops or _saves_as_kept(branch.body))
    for loop in models.program.nodes(ast.While):
        if models.asked_in(*loop.body):
            yield Decision(loop.test, True, final=True)


def _selections(models: Models) -> Iterator[Decision]:
    for node in models.program.nodes(ast.Subscript | ast.Call | Comprehension):
        match node:
            case ast.Subscript(value=frame, slice=ast.Tuple(elts=[mask, _]) | mask, ctx=ast.Load()):
                dropped = called(parent(parent(node))) == "drop"
                yield Decision(mask, dropped, final=dropped or _replaces(node, frame))
            case ast.Call(func=ast.Attribute(value=frame, attr="query" | "filter"), args=[test]):
                yield Decision(test, False, final=_replaces(node, frame))
            case ast.Call(func=ast.Name("filter" | "filterfalse" as name), args=[test, rows]):
                yield Decision(test, name == "filterfalse", final=_replaces(node, rows))
            case _ if isinstance(node, Comprehension) and called(parent(node)) not in _COUNTING:
                for clause in node.generators:
                    yield from (Decision(test, False, _replaces(node, clause.iter)) for test in clause.ifs)


def _keeps(block: list[ast.stmt]) -> bool:
    return any(map(_stores, syntax.walk(*block))) and not syntax.words(*block) & _SET_ASIDE


def _stores(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        return isinstance(node.ctx, ast.Store) and not isinstance(parent(node), ast.AugAssign)
    return isinstance(node, ast.Yield) or called(node) in GROWING or bool(_SAVES.search(called(node)))


def _drops(models: Models, block: list[ast.stmt]) -> bool:
    match block[-1]:
        case ast.Continue() | ast.Return(value=None | ast.Constant(None)):
            return True
    if any(isinstance(node, ast.Delete) or called(node) in _REMOVALS for node in syntax.walk(*block)):
        return True
    # It repeats a request that the function has already made.
    again = {called(call) for call in models.asked_in(*block)}
    before = models.asked_in(syntax.scope_of(block[0])) if again else []
    return any(called(call) in again and call.lineno < block[0].lineno for call in before)


def _leaves_unsaved(branch: ast.If) -> bool:
    """It raises, or returns something, ahead of the statements that save."""
    saves = (_SAVES.search(called(call)) for call in syntax.calls_in(*syntax.following(branch)))
    return isinstance(branch.body[-1], ast.Raise | ast.Return) and any(saves)


def _accepts_attempt(models: Models, branch: ast.If) -> bool:
    """`if acceptable: break`, in a loop that would otherwise ask again."""
    loops = syntax.loops_around(branch)
    return isinstance(branch.body[-1], ast.Break | ast.Return) and bool(loops and models.asked_in(loops[0]))


def _saves_as_kept(block: list[ast.stmt]) -> bool:
    holders = [call.func for call in syntax.calls_in(*block) if _stores(call)]
    return bool(syntax.words(*holders) & (_KEPT | {"save", "result"}))


def _replaces(subset: ast.expr, whole: ast.expr) -> bool:
    """The subset takes the name of the whole, or one that says that it is what was kept."""
    targets = getattr(syntax.statement_of(subset), "targets", [])
    names = {syntax.dotted(target) for target in targets if not isinstance(target, ast.Subscript)}
    said = syntax.words(*targets) if targets else syntax.own_words(syntax.scope_of(subset))
    same = any(f"{syntax.dotted(whole)}.".startswith(f"{name}.") for name in names if name)
    return same or bool(said & (_KEPT | {"drop", "remove", "exclude"}))
