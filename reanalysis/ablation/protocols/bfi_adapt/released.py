"""Reads BFI-Adapt's own wording out of its repository, as data. None of its code is run."""

import ast
import json
from typing import Any

from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.instruments.library import builtin, trait_name
from audit.core.sources.snapshot import Snapshot, Unreadable
from reanalysis.ablation.protocols.bfi_adapt.wording import LEGEND_LINE, Wording, own_wording

RUNNER, ITEMS = "scripts/full_experiment_v2.py", "BFI.json"
# The expressions in the runner's f-strings, and our names for those blanks.
_BLANKS = {
    "gender": "gender",
    "continent": "continent",
    "personality_desc": "sketch",
    "questions_text": "items",
    "item_id": "number",
    "item.statement": "statement",
    "item.statement.lower()": "lower_statement",
}
# Each of our templates: the runner's function that holds it, and a blank that tells it from its neighbours.
_PROMPTS = {
    "system": ("create_persona_system_prompt", "${sketch}"),
    "questionnaire": ("create_single_call_prompt", "${items}"),
    "item_line": ("create_single_call_prompt", "${number}"),
}
_MALFORMED = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError, MemoryError)


def released_wording(snapshot: Snapshot) -> tuple[Wording, bool]:
    """The wording, and whether its prompts too are the release's. The validations' wording stays ours."""
    texts = {path: _text(snapshot, path) for path in (RUNNER, ITEMS)}
    try:
        runner = ast.parse(texts[RUNNER])
        prompts = _prompts(runner)
        found = _personas_and_events(runner) | prompts
    except _MALFORMED as error:
        raise AuditError(
            f"{RUNNER} in {snapshot.source} does not hold personas and events: {error!r}"
        ) from None
    try:
        found["items"] = _instrument(json.loads(texts[ITEMS]), prompts.get("questionnaire", ""))
    except _MALFORMED as error:
        raise AuditError(f"{ITEMS} in {snapshot.source} does not hold a questionnaire: {error!r}") from None
    return validated(Wording, own_wording().model_dump() | found, snapshot.source), bool(prompts)


def _text(snapshot: Snapshot, path: str) -> str:
    if path not in snapshot.entries:
        raise AuditError(f"{snapshot.source} has no {path}, so it is not a copy of BFI-Adapt's repository.")
    [(_, text)] = snapshot.read_text([path])
    if isinstance(text, Unreadable):
        raise AuditError(f"{path} in {snapshot.source} cannot be read: {text.reason}.")
    return text


def _assigned(scope: ast.Module | ast.FunctionDef) -> dict[str, Any]:
    pairs = [(node.targets[0], node.value) for node in scope.body if isinstance(node, ast.Assign)]
    pairs += [
        (node.target, node.value) for node in scope.body if isinstance(node, ast.AnnAssign) and node.value
    ]
    return {ast.unparse(target): value for target, value in pairs}


def _functions(module: ast.Module) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}


def _personas_and_events(runner: ast.Module) -> dict[str, Any]:
    assigned = _assigned(runner)
    sketches = assigned["PERSONALITY_DESCRIPTIONS"]
    return {
        "genders": ast.literal_eval(assigned["GENDERS"]),
        "continents": ast.literal_eval(assigned["CONTINENTS"]),
        "sketches": {
            ast.literal_eval(name): _sketch(value, runner)
            for name, value in zip(sketches.keys, sketches.values, strict=True)
        },
        "events": {
            name: f"{event['notification']}\n\n{event['reflection_prompt']}"
            for name, event in ast.literal_eval(assigned["LIFE_EVENTS"]).items()
        },
    }


def _sketch(value: ast.expr, runner: ast.Module) -> Any:
    """A literal, or a call that looks its one argument up in the function's one table."""
    if not isinstance(value, ast.Call):
        return ast.literal_eval(value)
    [table] = _assigned(_functions(runner)[ast.unparse(value.func)]).values()
    return ast.literal_eval(table)[ast.literal_eval(value.args[0])]


def _prompts(runner: ast.Module) -> dict[str, str]:
    """All of them, or none if the runner builds its prompts in another way."""
    functions = _functions(runner)
    found = {
        name: template
        for name, (function, blank) in _PROMPTS.items()
        if function in functions
        for node in ast.walk(functions[function])
        if isinstance(node, ast.JoinedStr) and blank in (template := _template(node))
    }
    return found if found.keys() == _PROMPTS.keys() else {}


def _template(text: ast.JoinedStr) -> str:
    """Empty if it has a blank that we cannot fill."""
    parts = []
    for part in text.values:
        if isinstance(part, ast.FormattedValue):
            if (blank := _BLANKS.get(ast.unparse(part.value))) is None:
                return ""
            parts.append(f"${{{blank}}}")
        else:
            parts.append(ast.literal_eval(part).replace("$", "$$"))
    return "".join(parts)


def _instrument(content: dict[str, Any], questionnaire: str) -> dict[str, Any]:
    questions = [content["questions"][str(item)] for item in range(1, len(content["questions"]) + 1)]
    traits: dict[str, list[int]] = {}
    for item, question in enumerate(questions, 1):
        traits.setdefault(trait_name(question["dimension"]) or question["dimension"], []).append(item)
    return {
        "name": "bfi-44",
        "n_items": len(questions),
        "traits": traits,
        "reversed": sorted(map(int, content.get("reverse", []))),
        "labels": [label for _, label in LEGEND_LINE.findall(questionnaire)] or builtin()["bfi-44"].labels,
        "texts": [question["origin_en"] for question in questions],
        "source": ITEMS,
    }
