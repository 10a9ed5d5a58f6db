"""Keys or models are set by editing the source, or paths are absolute.

Method:
    Reports a string, even an empty one or a placeholder, that is assigned or passed as an API key; a string
    with the shape of a vendor's key; a model's name in a global, or a global table of settings, that nothing
    can override; and a path on someone's own machine. Values from the environment, the defaults of options,
    the dummy key of a local server, a script for each of three or more models, and the model with which an
    imported module tries itself out are not reported. Each kind is reported once a file. Keys are hidden in
    the findings of every check. It reads Python only, so it is no secret scanner for other files or for
    history.

Consequence:
    The released code is not what ran for every model, since it had to be edited between runs. It fails on
    another machine, and a real key can be used by anyone.

Example:
    `API_KEY = "put-your-key-here"` and `MODEL = "gpt-4o-mini"` at the top of the script.

Remedy:
    Read keys from the environment, take the model and paths as options, and revoke any committed key.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from audit.core.report_data.findings import Finding
from audit.core.source_code import secrets, syntax, values
from audit.core.source_code.program import Program
from audit.core.source_code.source import Source, source_of
from audit.core.source_code.syntax import called, string
from audit.core.source_code.variables import Variable
from audit.core.wording import counted, listed
from checks.checklist import REAL_KEY
from checks.code._analysis.reporting import finding, outcome
from checks.outcome import Outcome

_DUMMY_KEY = re.compile(
    r"(?i)empty|none|null|ollama|lm-?studio|dummy|unused|not[-_ ]?(needed|required|used)|n/?a|local"
)
_PLACEHOLDER = re.compile(r"(?i)^$|your|here|xxx|\.\.\.|^sk-")
_VARIABLE_NAME = re.compile(r"(?!YOUR|MY_|PUT|INSERT|ENTER)[A-Z][A-Z\d]*(_[A-Z\d]+)*_(KEY|TOKEN|SECRET)")
_MODEL = re.compile(
    r"(?i)gpt|claude|gemini|llama|mistral|mixtral|qwen|deepseek|davinci|palm"
    r"|bison|gemma|glm|kimi|grok|falcon|vicuna"
    r"|\bo[134]\b|\bphi-|\bmpt-|flan|\d+b\b"
)
_MODEL_WORDS = syntax.vocabulary("model engine deployment llm")
_NOT_THE_SUBJECT = syntax.vocabulary("default fallback embedding keyword label")
_OWN_MACHINE = re.compile(
    r"/(home|Users|root|mnt|media|content|scratch|data\d*|workspace"
    r"|Volumes|kaggle|nfs|gpfs|lustre|srv)/[\w.-]"
    r"|[A-Za-z]:[\\/]+[\w$]"
)
_A_SCRIPT_FOR_EACH = 3
_OVERRIDES = frozenset({"getenv", "get", "add_argument", "option", "Option", "Field"})


def check(program: Program) -> Outcome:
    found = [each for source in program.sources for each in (*_keys(program, source), *_paths(source))]
    found += _models(program)
    for each in found:
        each.joins = None if each.observed == REAL_KEY else "Settings are written into the source"
    return outcome(program, found)


def _keys(program: Program, source: Source) -> Iterator[Finding]:
    keys = [key for key in secrets.keys_in(source.nodes) if key.looks_real or _must_be_edited(program, key)]
    if not keys:
        return
    names = listed(dict.fromkeys(f"`{key.name}`" for key in keys if key.name)) or "a string"
    if is_real := any(key.looks_real for key in keys):
        message = (
            f"{source.path} holds what looks like a real key, in {names}. If it is, it should be revoked."
        )
    else:
        message = (
            f"{source.path} takes its credentials from {names} in the source, "
            "which a user must edit to run it."
        )
    yield finding(
        [key.literal for key in keys],
        "Key is set in the source",
        message,
        "warning" if is_real else "note",
        observed=REAL_KEY if is_real else None,
    )


def _must_be_edited(program: Program, key: secrets.Key) -> bool:
    outer = syntax.parent(key.literal)
    if _DUMMY_KEY.fullmatch(key.text) or _VARIABLE_NAME.fullmatch(key.text) or key.text.strip() == "Bearer":
        return False
    if key.name in ("KEY", "TOKEN") and not _PLACEHOLDER.search(key.text):
        return False  # As often a dictionary's key or a tokeniser's token.
    if isinstance(outer, ast.BoolOp | ast.arguments) or called(outer) in _OVERRIDES:
        return False
    if isinstance(outer, ast.AnnAssign) and isinstance(syntax.parent(outer), ast.ClassDef):
        return bool(key.text)  # An empty field of a settings class is filled in by its user.
    if isinstance(outer, ast.Dict) and not key.text and not _is_global(key.literal):
        return False  # The blank settings that an object starts with.
    variable = program.variables.of(outer.targets[0]) if isinstance(outer, ast.Assign) else None
    return not (variable and _is_set_elsewhere(variable))


def _is_set_elsewhere(variable: Variable) -> bool:
    return any(
        not isinstance(value, ast.Constant | syntax.Sequence | ast.Dict) for value in variable.values("set")
    )


def _models(program: Program) -> Iterator[Finding]:
    by_file: dict[Source, list[tuple[Variable, ast.expr]]] = {}
    for variable in program.variables:
        if not syntax.split(variable.name) & _NOT_THE_SUBJECT:
            for value in _fixed_models(program, variable):
                by_file.setdefault(source_of(value), []).append((variable, value))
    # With a script for each model, the scripts do record what ran.
    if len({syntax.shown(settings[0][1]) for settings in by_file.values()}) >= _A_SCRIPT_FOR_EACH:
        return
    for source, settings in by_file.items():
        variable, value = settings[0]
        message = (
            f"{source.path} fixes the model as {syntax.shown(value)} in "
            f"`{variable.name}`. Another model means "
            "editing the file, so it does not record what ran for each."
        )
        yield finding([value for _, value in settings], "Model is set in the source", message, "note")


def _fixed_models(program: Program, variable: Variable) -> list[ast.expr]:
    """A global that is a model's name, or a global table of settings that names one model."""
    made = [value for value in variable.values("set") if _is_global(value) and not _is_chosen(value)]
    if not made or _can_be_overridden(variable) or all(_tries_out_a_module(program, one) for one in made):
        return []
    if not any(isinstance(value, ast.Dict | ast.List) for value in made):
        said = syntax.split(variable.name)
        if (
            said - {"name", "id"} == {"model"}
            and len(variable.values("set")) == 1
            and _is_placeholder(made[0])
        ):
            return made
        return [value for value in made if said & _MODEL_WORDS and _names_model(program, value)]
    tables = (node for node in syntax.walk(*made) if isinstance(node, ast.Dict))
    entries = (entry for table in tables for entry in zip(table.keys, table.values, strict=True))
    named = [value for key, value in entries if syntax.split(string(key)) - {"name"} == {"model"}]
    return named if len(named) == 1 and _names_model(program, named[0]) else []


def _tries_out_a_module(program: Program, value: ast.expr) -> bool:
    """Under `if __name__ == "__main__"` in a file that other code imports."""
    if not syntax.guards(value):
        return False
    name = PurePosixPath(source_of(value).path).stem
    imported = (
        module
        for node in program.nodes(ast.Import | ast.ImportFrom)
        for module in (getattr(node, "module", None) or "", *(alias.name for alias in node.names))
    )
    return any(module.rpartition(".")[2] == name for module in imported)


def _is_global(value: ast.expr) -> bool:
    scope = syntax.scope_of(value)
    return isinstance(scope, ast.Module) or scope.name == "main"


def _names_model(program: Program, value: ast.expr) -> bool:
    if _is_picked(value):  # `MODELS[0]`
        options = getattr(values.definition(program, getattr(value, "value", value)), "elts", [])
        return any(_names_model(program, option) for option in options)
    name = string(value) or (syntax.dotted(value) if isinstance(value, ast.Attribute) else "")
    return bool(_MODEL.search(name)) and " " not in name


def _is_placeholder(value: ast.expr) -> bool:
    return (
        isinstance(value, ast.Constant)
        and isinstance(value.value, str)
        and bool(_PLACEHOLDER.search(value.value))
    )


def _is_picked(value: ast.expr) -> bool:
    return isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Constant)


def _can_be_overridden(variable: Variable) -> bool:
    def is_default(read: ast.expr) -> bool:
        outer = syntax.parent(read)
        call = syntax.parent(outer) if isinstance(outer, ast.keyword) else outer
        is_merged = isinstance(outer, ast.Dict) and None in outer.keys
        return is_merged or isinstance(outer, ast.BoolOp | ast.IfExp) or called(call) in _OVERRIDES

    from_code = variable.values("store", "grow") or any(
        not (isinstance(value, ast.Constant | ast.Attribute | ast.Dict | ast.List) or _is_picked(value))
        for value in variable.values("set")
    )
    return (
        bool(from_code)
        or any(map(is_default, variable.reads))
        or (isinstance(variable.owner, ast.ClassDef) and _is_field(variable))
    )


def _is_field(variable: Variable) -> bool:
    """Of a dataclass, an enumeration or the like."""
    return bool(variable.owner.decorator_list or variable.owner.bases)


def _is_chosen(value: ast.expr) -> bool:
    """One branch of a choice that is made at run time."""
    return any("main" not in syntax.words(test) for test, _ in syntax.guards(value))


def _paths(source: Source) -> Iterator[Finding]:
    def is_path(node: ast.AST) -> bool:
        outer = syntax.parent(node)
        starts = not isinstance(outer, ast.JoinedStr | ast.BinOp) or node is next(ast.iter_child_nodes(outer))
        return (
            bool(_OWN_MACHINE.match(string(node)))
            and starts
            and not isinstance(outer, ast.Expr)
            and called(outer) != "mount"
        )

    if paths := list(filter(is_path, source.nodes)):
        message = (
            f"{source.path} uses {counted(len(paths), 'absolute path')}, such as `{string(paths[0])[:80]}`, "
            "which will not exist on another machine."
        )
        yield finding(paths, "Absolute path", message, count=len(paths))
