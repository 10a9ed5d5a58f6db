"""The README names a file or folder that is not in the repository.

Method:
    Takes paths from the README's links, code spans, prose, commands and directory trees, and looks for each
    anywhere in the repository, except that a folder of data deep in the tree does not answer for one that is
    named as if at the top. A path is left alone if its sentence, heading or lead-in says that it is written,
    created, downloaded, removed or an example; if the code writes a file of that name; if git ignores it; or
    if it is a pattern or a placeholder. In commands only the script and a requirements file must exist.
    Words with a slash, such as `train/test` or a model's name, are paths only if they end in a slash or a
    known extension, or start at a folder that is there. It understands English cues only.

Consequence:
    The release is not what its documentation describes, and code or results that a reader needs may be
    missing.

Example:
    "Agents are in `camel/` and plots in `figures/`", with neither folder committed.

Remedy:
    Commit what is missing, or correct the README.
"""

import posixpath
import re
from collections import defaultdict

from pathspec import GitIgnoreSpec

from audit.core.report_data.findings import Finding
from audit.core.source_code import values
from audit.core.source_code.files import folders_of, writes_in
from audit.core.source_code.program import Program
from audit.core.source_code.reading import code_files
from audit.core.sources.snapshot import Snapshot
from checks.outcome import NotChecked, Outcome
from checks.repository._files import at_root, root_of, texts
from checks.repository._mentions import Mention, mentions
from checks.repository._readme import Readme

_SPLITS = frozenset({"train", "test", "dev", "val", "valid", "input", "output"})


def check(snapshot: Snapshot, readme: Readme | None, any_program: Program) -> Outcome:
    if readme is None:
        raise NotChecked("there is no README")
    tree = _Tree(snapshot)
    lines: dict[str, list[int]] = defaultdict(list)
    # The names of the files that the code writes.
    excused = {posixpath.basename(values.text(any_program, write.path)) for write in writes_in(any_program)}
    for passage in readme.passages():
        for mention in filter(tree.is_path, mentions(passage)):
            name = posixpath.normpath(mention.path)
            if not mention.expected:
                excused.add(name)
            elif not tree.has(name, mention, passage.context) and not tree.ignores(name):
                lines[name].append(passage.line + passage.text.count("\n", 0, mention.offset))
    found = [
        Finding(
            severity="warning",
            cause="README names a missing path",
            message=f"{readme.path} names `{name}`, which {tree.absence(name)}.",
            subject={"named": name},
            locations=[readme.location(line) for line in dict.fromkeys(numbers)],
        )
        for name, numbers in lines.items()
        if name not in excused
    ]
    return Outcome(1, found)


class _Tree:
    def __init__(self, snapshot: Snapshot) -> None:
        root = root_of(snapshot)
        self._files = [path.removeprefix(root) for path in snapshot.entries]
        self._folders = folders_of(self._files)
        self._code_folders = folders_of([path.removeprefix(root) for path in code_files(snapshot)])
        self._own_name = re.sub(
            r"(\.git)?(@.*)?$", "/", snapshot.source.rstrip("/").rpartition("/")[2], count=1
        )
        # What is inside a submodule or behind a link is not known.
        self._closed = tuple(
            f"{path.removeprefix(root)}/" for path, e in snapshot.entries.items() if e.skipped
        )
        rules = [
            line
            for _, text in texts(snapshot, at_root(snapshot, r"\.gitignore"))
            for line in text.splitlines()
        ]
        self._ignored = GitIgnoreSpec.from_lines(
            rule for rule in rules if not rule.rstrip().endswith(("\\", "!"))
        )

    def is_path(self, mention: Mention) -> bool:
        """`results/gpt4` is one if `results/` is there."""
        first, _, rest = mention.path.removeprefix("./").partition("/")
        return mention.is_surely_a_path or (
            bool(rest) and first in self._folders and not {first, rest} <= _SPLITS
        )

    def has(self, name: str, mention: Mention, context: str) -> bool:
        """A README often names a path from within some folder, so most may be anywhere."""
        name = f"{name}/".removeprefix(self._own_name).rstrip("/")
        if name in ("", ".") or name in self._folders or f"{name}/".startswith(self._closed):
            return True
        # Of a name with spaces, prose gives only the last word.
        if any(f"/{path}".endswith((f"/{name}", f" {name}")) for path in self._files):
            return True
        # But `results/camel/` is not the `camel/` of a README that is speaking of the top level.
        return any(
            mention.nested or "/" in name or folder in self._code_folders or _is_named_in(context, folder)
            for folder in self._deeper(name)
        )

    def ignores(self, name: str) -> bool:
        return self._ignored.match_file(name) or self._ignored.match_file(f"{name}/")

    def absence(self, name: str) -> str:
        if deeper := self._deeper(name):
            return f"is not at the top of the repository (`{deeper[0]}` has that name, but holds no code)"
        return "is not in the repository"

    def _deeper(self, name: str) -> list[str]:
        return sorted(folder for folder in self._folders if folder.endswith(f"/{name}"))


def _is_named_in(context: str, folder: str) -> bool:
    """Some folder above it is."""
    return any(re.search(rf"(?i)\b{re.escape(above)}\b", context) for above in folder.split("/")[:-1])
