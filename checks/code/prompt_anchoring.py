"""Earlier scores or answers are written into a later prompt.

Method:
    Follows each request to a model back to the pieces of its prompt: f-strings, `format`, `%`, `+`,
    templates, `join` and lists of messages. It reports a piece that comes from a model's parsed answers
    or from a finished pass through the questionnaire, or whose name, file or introduction in the prompt
    says that it holds baseline or earlier results. The running conversation within one pass is not
    reported (`history-confound` measures that in logged prompts), nor is a preset persona's target
    profile, nor free text such as a reflection. It cannot see results that come from a file if both
    its name and the prompt's words are neutral.

Consequence:
    The model can copy or adjust what it is shown. The contrast with the baseline then measures
    anchoring and recall as well as the condition, and stability is overstated.

Example:
    `f"You are at {place} after {event}. Your scores were {baseline_scores}."`

Remedy:
    Ask each condition in a fresh context, or add a control arm that has the anchors and no condition.
"""

import ast
import re
from collections import defaultdict
from functools import cache, partial

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import inside, position, scope_of, vocabulary
from audit.core.source_code.variables import Write
from audit.core.wording import listed
from checks.code._analysis import replies
from checks.code._analysis.models import Models, loop_heads
from checks.code._analysis.prompts import has_wording, is_prose, pieces, prompts, wording
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

_BASELINE = vocabulary("baseline pretest")
_EARLIER = _BASELINE | vocabulary(
    "base previous prev prior earlier initial original pre last past old before"
)
_MEASURED = replies.TRAITS | vocabulary("score answer rating qa")
_RECORDS = _MEASURED | vocabulary("result response reply history conversation transcript profile personality")
_NOT_RESULTS = vocabulary("prompt template question url model target")
# Fields of a stored record that are the question's, not the answer's.
_QUESTION_FIELDS = vocabulary("question item statement text id name location event persona model")
_JUDGING = vocabulary("judge grader grade critique critic reviewer")
_BUILDERS = vocabulary("prompt message instruction context agent")
_QUESTIONS = vocabulary("question item statement q")
_YOUR_EARLIER = re.compile(
    r"(?i)\byour (previous|earlier|baseline|original|prior|initial) "
    r"([\w-]+ ){0,3}(answer|score|response|rating)s"
)

# A text, and a value that is written into it.
Piece = tuple[ast.AST, ast.expr]


def check(models: Models) -> Outcome:
    program, tracer = models.program, _Tracer(models)

    def ends(node: ast.AST) -> bool:
        # Beyond a conversion lies the parsing of a reply, not the making of a prompt.
        return models.sends(node) or replies.reads_number(program, node)

    parts = origins(program, *prompts(models), stop=ends, skip=tracer.is_running_history)
    by_function: dict[ast.AST, list[Piece]] = defaultdict(list)
    for text in parts:
        for value in pieces(text):
            if not syntax.own_words(scope_of(text)) & _JUDGING and tracer.is_earlier(text, value):
                by_function[scope_of(text)].append((text, value))
    # Helpers that only join values are left out: the place that words or sends the text is reported.
    writers = {
        scope_of(text) for text in parts if is_prose(text) or (pieces(text) and has_wording(program, text))
    }
    worded = [group for function, group in by_function.items() if function in writers]
    assembled = [
        group
        for function, group in by_function.items()
        if syntax.own_words(function) & _BUILDERS or models.asked_in(function)
    ]
    return outcome(program, (_finding(models, group) for group in worded or assembled))


def _finding(models: Models, group: list[Piece]) -> Finding:
    group = sorted(group, key=lambda piece: (not has_wording(models.program, piece[0]), position(piece[1])))
    names = listed(dict.fromkeys(syntax.shown(value, 40) for _, value in group), 3)
    return finding(
        [_place(text, value) for text, value in group],
        "Earlier results enter a prompt",
        f"In {where(group[0][0])}, a prompt includes earlier scores or "
        f"answers, through {names}. The model can "
        "anchor on them, so a later answer is not an independent measurement.",
    )


def _place(text: ast.AST, value: ast.expr) -> ast.AST:
    """Before Python 3.12, a value in an f-string can be given a line outside the string."""
    return value if position(text)[0] <= value.lineno <= getattr(text, "end_lineno", 0) else text


class _Tracer:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._program = models.program
        self._extent = cache(models.program.extent)
        self._is_elsewhere = cache(partial(_belongs_elsewhere, models.program))

    def is_running_history(self, write: Write, read: ast.AST) -> bool:
        """The write only carries a turn of one pass to the next question of that pass."""
        if write.kind not in ("grow", "store", "set"):
            return False
        loops = [loop for loop in syntax.loops_around(write.node) if not self._models.is_repetition(loop)]
        if loops:
            carried = write.kind != "set" or position(write.node) > position(read)
            return (
                carried
                and read in self._extent(loops[-1])
                and self._models.any_reply(self._extent(loops[-1]))
            )
        # An object's own record of the conversation.
        holder = syntax.enclosing(write.node, ast.ClassDef)
        is_member = isinstance(read, ast.Attribute) and holder is not None and inside(read, holder)
        return is_member and write.kind == "grow" and not syntax.loops_around(write.node)

    def is_earlier(self, text: ast.AST, value: ast.expr) -> bool:
        def is_elsewhere(node: ast.AST) -> bool:
            return node is not text and self._is_elsewhere(node)

        def ends(node: ast.AST) -> bool:
            return is_elsewhere(node) or self._models.sends(node)

        traced = origins(self._program, value, stop=ends, skip=self.is_running_history)
        traced = [node for node in traced if not is_elsewhere(node)]
        running = any(
            self.is_running_history(w, node) for node in traced for w in self._program.reaching(node)
        )
        return (
            self._is_measured(traced)
            or any(_is_named_earlier(node, running) for node in traced)
            or (not running and self._is_introduced_as_earlier(text, traced))
        )

    def _is_introduced_as_earlier(self, text: ast.AST, traced: list[ast.AST]) -> bool:
        """It holds answers from a file, and the prompt's own words call them the model's earlier ones."""
        from_file = any(replies.READERS.match(syntax.called(node)) for node in traced)
        stored = from_file and syntax.words_of(traced) & _RECORDS
        return bool(stored) and any(map(_YOUR_EARLIER.search, wording(self._program, text)))

    def _is_measured(self, traced: list[ast.AST]) -> bool:
        """It is a model's reply that was read as a number, or the record of a finished pass."""
        asked = [node for node in traced if self._models.asks(node)]
        if asked and any(replies.reads_number(self._program, node) for node in traced):
            return True
        passes = (loop for call in asked for loop in syntax.loops_around(call))
        return any(syntax.words(*loop_heads(loop)) & _QUESTIONS and _leaves(loop, traced) for loop in passes)


def _belongs_elsewhere(program: Program, node: ast.AST) -> bool:
    """A question's own field, or a piece with wording, which is judged where it is written."""
    field = syntax.own_words(node) if isinstance(node, ast.Subscript | ast.Attribute) else None
    return bool(field and field <= _QUESTION_FIELDS) or (bool(pieces(node)) and has_wording(program, node))


def _leaves(loop: ast.AST, traced: list[ast.AST]) -> bool:
    """The value is taken from the loop once that has ended."""
    return loop in traced or any(
        scope_of(node) is scope_of(loop) and position(node) > position(loop) and not inside(node, loop)
        for node in traced
    )


def _is_named_earlier(node: ast.AST, running: bool) -> bool:
    """`previous_answers` is no evidence where it is known to be this pass's own history."""
    said = syntax.words(node) if isinstance(node, ast.Subscript | ast.Attribute) else syntax.own_words(node)
    if said & _NOT_RESULTS:
        return False
    is_file = syntax.string(node).endswith((".csv", ".json"))
    of_baseline = said & _BASELINE and (said & _RECORDS or is_file)
    return bool(of_baseline or (said & _EARLIER and said & _MEASURED and not running))
