"""A script asks one model and saves its answers under the name of another.

Method:
    Takes each script, or notebook cell, that names exactly one model, and the names that it gives to the
    files that it writes. A name of the same family is reported if it has another major version or another
    tier, or if it leaves out a "mini" or "nano" without which it is the name of a larger model. It knows the
    GPT, Claude, Gemini, Llama and Grok families. The script may have been edited since it ran, so the
    finding says only that the two disagree.

Consequence:
    Results may be credited to a model that did not produce them.

Example:
    `MODEL = "gpt-4o-mini"`, with the answers saved in `gpt-4o.csv`.

Remedy:
    Store the model's name as the endpoint returns it with each answer, and label tables from that.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax
from audit.core.source_code.files import writes_in
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.source import source_of
from checks.code._analysis.reporting import finding, outcome
from checks.outcome import Outcome

_TIER = "mini|nano|haiku|sonnet|opus|flash|pro"
_NAME = re.compile(
    rf"(?i)(?P<family>gpt|claude|gemini|llama|grok)(?:[-_](?:{_TIER}))?(?P<gap>[-_]?)(?P<major>[2-5])(?!\d\d|\d?b)"
)
_SMALL_TIERS = ("mini", "nano")


class _Model(NamedTuple):
    family: str
    major: str
    tier: str | None
    # As in `gpt_2.csv`, where the number may count runs.
    may_be_a_counter: bool


def check(program: Program) -> Outcome:
    return outcome(program, _mislabelled(program))


def _mislabelled(program: Program) -> Iterator[Finding]:
    asked: dict[Any, dict[str, ast.AST]] = defaultdict(dict)
    for literal in program.nodes(ast.Constant):
        if _is_model_setting(literal):
            asked[_part_of(literal)][literal.value] = literal
    seen = set()
    for write in writes_in(program) if asked else []:
        if len(settings := asked[_part_of(write.call)]) != 1:
            continue
        [(name, setting)] = settings.items()
        for label in origins(program, write.path, callers=False):
            is_new = _part_of(label) == _part_of(setting) and label not in seen
            if is_new and _names_another(syntax.string(label), name):
                seen.add(label)
                message = f"{source_of(label).path} asks `{name}`, and saves under `{syntax.string(label)}`, "
                yield finding(
                    [label, setting],
                    "Results are saved under another model's name",
                    f"{message}which names another model.",
                    subject={"model": name},
                )


def _part_of(node: Any) -> tuple[object, str]:
    """Its script, or its cell of a notebook."""
    source = source_of(node)
    return source, source.places[node.lineno - 1][1].partition(",")[0] if source.places else ""


def _is_model_setting(literal: ast.Constant) -> bool:
    holder = syntax.parent(literal)
    if not isinstance(holder, ast.keyword | ast.Assign) or not _parsed(syntax.string(literal)):
        return False
    name = holder.arg if isinstance(holder, ast.keyword) else syntax.last_name(holder.targets[0])
    return syntax.split(name or "") - {"name", "id"} == {"model"}


def _parsed(text: str) -> _Model | None:
    found = list(_NAME.finditer(text))
    if len(found) != 1 or " " in text:
        return None
    name = found[0]
    tier = re.search(rf"(?<![a-z])({_TIER})(?![a-z])|(?<=o)mini", text[name.start() :].lower())
    is_counter = name["gap"] == "_" and not re.match(r"\.?o|[._]\d", text[name.end() :])
    return _Model(name["family"].lower(), name["major"], tier[0] if tier else None, is_counter)


def _names_another(label: str, model: str) -> bool:
    saved, asked = _parsed(label), _parsed(model)
    if not saved or not asked or saved.family != asked.family or saved.may_be_a_counter:
        return False
    return saved.major != asked.major or (
        saved.tier != asked.tier and bool((saved.tier and asked.tier) or asked.tier in _SMALL_TIERS)
    )
