"""AGIEval's multiple-choice questions, each counted once."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from string import ascii_uppercase

from audit.core.errors import AuditError
from audit.core.loaders.benchmarks import text_hash
from audit.core.manifest.base import StrictModel
from audit.core.sources.snapshot import Snapshot, Unreadable
from audit.core.wording import counted, listed


class Question(StrictModel):
    task: str
    text_hash: str
    text: str
    letters: str
    # Sorted, and joined by commas.
    label: str


def read_questions(
    snapshot: Snapshot, tasks: list[str], limit: int | None
) -> tuple[list[Question], list[str]]:
    """The first `limit` usable questions of each task, and what was set aside."""
    found = [
        question
        for path, text in snapshot.read_text(_task_files(snapshot, tasks))
        for question in _questions(path, text)
    ]
    choosable = [
        question for question in found if question.label and set(question.label) <= {*question.letters, ","}
    ]
    copies = defaultdict(list)
    for question in choosable:
        copies[question.text_hash].append(question)
    agreed = [same[0] for same in copies.values() if len({question.label for question in same}) == 1]
    by_task = defaultdict(list)
    for question in agreed:
        by_task[question.task].append(question)
    if empty := [task for task in tasks if task not in by_task] or ([] if by_task else ["any task"]):
        raise AuditError(f"{snapshot.source} has no usable multiple-choice question for {listed(empty)}.")
    aside = {
        "with no options or no right option": len(found) - len(choosable),
        "repeating an earlier one": len(choosable) - len(copies),
        "whose copies have conflicting labels": len(copies) - len(agreed),
    }
    return (
        [question for questions in by_task.values() for question in questions[:limit]],
        [f"{counted(count, 'question')} {why}" for why, count in aside.items() if count],
    )


def _task_files(snapshot: Snapshot, tasks: list[str]) -> list[str]:
    files = defaultdict(list)
    for path in map(PurePosixPath, snapshot.entries):
        if path.suffix == ".jsonl" and not path.name.startswith("."):
            files[path.stem].append(str(path))
    if unknown := [task for task in tasks if task not in files]:
        raise AuditError(
            f"There is no task {listed(unknown)}. {snapshot.source} has {listed(files, most=30) or 'none'}."
        )
    chosen = [paths for task, paths in sorted(files.items()) if not tasks or task in tasks]
    for paths in chosen:
        if len(paths) > 1:
            raise AuditError(f"{listed(paths)} are the same task. Point --from at the folder of one version.")
    return [path for [path] in chosen]


def _questions(path: str, text: str | Unreadable) -> Iterator[Question]:
    if isinstance(text, Unreadable):
        raise AuditError(f"{path} cannot be read: {text.reason}.")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            passage, question, options = row.get("passage"), row["question"], row.get("options") or []
            yield Question(
                task=PurePosixPath(path).stem,
                text_hash=text_hash(passage, question, options),
                text="\n\n".join(filter(None, [passage, question, "\n".join(options)])),
                letters=ascii_uppercase[: len(options)],
                label=",".join(sorted(set(re.findall("[A-Z]", "".join(row.get("label") or ""))))),
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise AuditError(f"{path}, line {number}, is not an AGIEval question: {error!r:.200}") from None
