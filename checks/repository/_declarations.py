"""The dependencies that a repository declares, in any of the usual files."""

import ast
import configparser
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from audit.core.inputs import limits
from audit.core.report_data.findings import Location
from audit.core.source_code import syntax
from audit.core.source_code.parsing import Unparsed, parse
from audit.core.sources.snapshot import Snapshot
from checks.repository._files import line_at, matching, texts

_LOCKS = (
    r"(uv|poetry|pdm|pixi|pipfile|renv|yarn|cargo)\.lock|pylock[^/]*\.toml"
    r"|conda-lock\.ya?ml|package-lock\.json"
)
_OTHER_LANGUAGES = r"(?-i:DESCRIPTION)|package\.json|project\.toml|cargo\.toml|go\.mod|pom\.xml"
_INSTALL = re.compile(r"\b(?:pip3?|conda|mamba|uv|poetry|pipenv) +(?:install|add) +((?:[^\n`;&|#\\]|\\\n)+)")
_SCRIPT_BLOCK = re.compile(r"(?m)^# /// script\r?\n((?:#(?: .*)?\r?\n)+?)# ///\r?$")
_CONDA = re.compile(r"(?:[\w-]+::)?([\w.-]+)\s*([=<>!~].*|\d\S*)?")


class Dependency(NamedTuple):
    name: str
    # Its version has an upper end, so that a later release cannot take its place unnoticed.
    pinned: bool


class Invalid(Exception):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


@dataclass
class Declarations:
    by_file: dict[str, list[Dependency]] = field(default_factory=dict)
    invalid: list[tuple[Location, str]] = field(default_factory=list)
    locks: list[str] = field(default_factory=list)
    # Files whose contents are not read: another language's, or a `setup.py` that works its list out.
    opaque: list[str] = field(default_factory=list)

    @property
    def names(self) -> set[str]:
        return {dependency.name for listed in self.by_file.values() for dependency in listed}


def read_declarations(snapshot: Snapshot) -> Declarations:
    found = Declarations(locks=matching(snapshot, _LOCKS), opaque=matching(snapshot, _OTHER_LANGUAGES))
    files = [(reader, matching(snapshot, pattern)) for pattern, reader in _READERS.items()]
    for reader, paths in [*files, (_script, _scripts_with_a_list(snapshot))]:
        for path, text in texts(snapshot, paths):
            dependencies: list[Dependency] = []
            try:
                dependencies.extend(reader(text))
            except Invalid as why:
                found.invalid.append((line_at(path, text, why.line), str(why)))
            except (
                ValueError,
                TypeError,
                AttributeError,
                RecursionError,
                Unparsed,
                yaml.YAMLError,
                configparser.Error,
            ):
                found.invalid.append((Location(path=path), "it does not follow its format"))
            if dependencies:
                found.by_file[path] = dependencies
            elif path.endswith("setup.py") and "install_requires" in text:
                found.opaque.append(path)
    return found


def _scripts_with_a_list(snapshot: Snapshot) -> list[str]:
    scripts = matching(snapshot, r"[^/]+\.py")
    small = [path for path in scripts if snapshot.entries[path].size <= limits.MAX_SOURCE_BYTES]
    return [
        path for path, text in snapshot.read_text(small) if isinstance(text, str) and "# /// script" in text
    ]


def installed_by_command(text: str) -> Iterator[Dependency]:
    """The packages of each `pip install` in a README, script or notebook."""
    for command in _INSTALL.findall(text):
        words = re.sub(r"(?<!\S)(-[rceifn]|--(?:extra-)?index-url|--requirement) +\S+", "", command).split()
        yield from filter(
            None,
            (_requirement(word.strip("'\",")) for word in words if word[0].isalnum() or word[0] in "'\""),
        )


def _requirement(text: str) -> Dependency | None:
    if address := re.match(
        r"(?:-e +)?(?:git\+|https?://)\S*?([\w.-]+?)(?:\.git)?(@[^/#]+)?(?:#egg=([\w.-]+).*)?$", text
    ):
        return Dependency(canonicalize_name(address[3] or address[1]), bool(address[2]))
    try:
        parsed = Requirement(text)
    except InvalidRequirement:
        return None
    capped = any(each.operator in ("==", "===", "~=", "<", "<=") for each in parsed.specifier)
    return Dependency(canonicalize_name(parsed.name), capped or bool(parsed.url))


def _requirements(text: str) -> Iterator[Dependency]:
    """Every valid line is given before the first invalid one is raised."""
    invalid = []
    for number, written in enumerate(text.splitlines(), 1):
        line = re.sub(r"(^|\s)(#|--hash|--\w[\w-]*=).*", "", written).rstrip("\\ ").strip()
        if dependency := _requirement(line):
            yield dependency
        elif exported := re.fullmatch(r"([\w.-]+)=[^=]+=\S+", line):  # From `conda list --export`.
            yield Dependency(canonicalize_name(exported[1]), True)
        elif line and not re.match(r"[-./]|\S+\.whl$", line):
            invalid.append(number)
    if invalid:
        raise Invalid(f"line {invalid[0]} is not a requirement that pip accepts", invalid[0])


def _toml(text: str) -> Iterator[Dependency]:
    """pyproject.toml in its standard and Poetry forms, Pipfile and pixi.toml."""
    document = tomllib.loads(text)
    project, poetry = document.get("project", {}), document.get("tool", {}).get("poetry", {})
    groups = [
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    ]
    yield from _listed([line for group in (project.get("dependencies", []), *groups) for line in group])
    tables = [
        document.get(name, {}) for name in ("packages", "dev-packages", "dependencies", "pypi-dependencies")
    ]
    tables += [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for name, version in (entry for table in tables for entry in table.items() if entry[0] != "python"):
        wanted = str(version.get("version", "0") if isinstance(version, dict) else version)
        yield Dependency(canonicalize_name(name), wanted != "*" and (">" not in wanted or "<" in wanted))


def _script(text: str) -> Iterator[Dependency]:
    """A script's own list, in the comment block of PEP 723."""
    if block := _SCRIPT_BLOCK.search(text):
        yield from _listed(tomllib.loads(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies", []))


def _listed(lines: list[Any]) -> Iterator[Dependency]:
    return filter(None, (_requirement(line.strip()) for line in lines if isinstance(line, str)))


def _conda(text: str) -> Iterator[Dependency]:
    document = yaml.safe_load(text)
    for entry in (document.get("dependencies") if isinstance(document, dict) else None) or []:
        if isinstance(entry, dict):
            yield from _listed(entry.get("pip") or [])
        elif (found := _CONDA.fullmatch(str(entry))) and found[1] not in ("python", "pip"):
            version = found[2] or ">"
            yield Dependency(canonicalize_name(found[1]), ">" not in version or "<" in version)


def _setup_py(text: str) -> Iterator[Dependency]:
    tree = parse(text)
    assigned = {syntax.last_name(n.targets[0]): n.value for n in tree.body if isinstance(n, ast.Assign)}
    for keyword in (node for node in ast.walk(tree) if isinstance(node, ast.keyword)):
        value = assigned.get(syntax.last_name(keyword.value), keyword.value)
        if keyword.arg in ("install_requires", "extras_require"):
            lists = value.values if isinstance(value, ast.Dict) else [value]
            yield from _listed([syntax.string(part) for each in lists for part in getattr(each, "elts", [])])


def _setup_cfg(text: str) -> Iterator[Dependency]:
    settings = configparser.ConfigParser(interpolation=None)
    settings.read_string(text)
    extras = settings["options.extras_require"].values() if "options.extras_require" in settings else []
    yield from _listed(
        "\n".join([settings.get("options", "install_requires", fallback=""), *extras]).splitlines()
    )


_READERS: dict[str, Callable[[str], Iterator[Dependency]]] = {
    r"[\w.-]*requirements?[\w.-]*\.(txt|in)|requirements/[^/]+\.(txt|in)": _requirements,
    r"pyproject\.toml|pipfile|pixi\.toml": _toml,
    r"[\w.-]*(environment|conda|env)[\w.-]*(?<!-lock)\.ya?ml": _conda,
    r"setup\.py": _setup_py,
    r"setup\.cfg": _setup_cfg,
    r"dockerfile[^/]*|containerfile": installed_by_command,
}
