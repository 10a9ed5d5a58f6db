"""The log: a JSON Lines file for each unit, with a line for each call as it ends."""

import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from audit.core.errors import AuditError
from audit.core.output.redaction import redacted
from reanalysis.ablation.calls import Call, Message, ParsedReply, Reply, Result, part_of, read_text
from reanalysis.ablation.settings import REASONING_TOKENS

VERSION = 1
FOLDER = "calls"
FAILED = "failed"
TRUNCATED = "truncated"
_PREFIX = re.compile(r"(model-\d+\.)?")

Record = dict[str, Any]
# Beside the labels, the columns of the frame that protocols analyse.
_COLUMNS = ["id", "reply", "answer", "status", "error", "distribution", "input_tokens", "output_tokens"]


@dataclass(frozen=True)
class LoggedCall:
    result: Result
    prompt: str
    max_tokens: int | None
    input_tokens: int | None
    provider: object
    # Whether any reply of its unit was ever cut off. Asking that one again changes the prompts after it.
    follows_truncation: bool

    def can_be_reused_for(self, call: Call, max_tokens: int | None) -> bool:
        """A reply that was cut off is asked again, once the token limit is higher."""
        room = max_tokens or (REASONING_TOKENS if self.result.reasoned else 0)
        if self.result.status == TRUNCATED and self.max_tokens and room > self.max_tokens:
            return False
        is_same = self.prompt == prompt_digest(call.messages)
        if not is_same and not self.follows_truncation:
            raise AuditError(
                f"The logged call {call.id} was made with another prompt than this run would send. "
                "The log was edited, or is from another version of trait-audit: choose another --out."
            )
        return is_same


def prompt_digest(messages: list[Message]) -> str:
    return sha256(orjson.dumps(messages)).hexdigest()[:16]


def record_of(call: Call, reply: Reply, tries: list[str], error: str | None = None) -> Record:
    """The log's line for a call. `tries` says why each earlier try failed."""
    text = redacted(reply.text)
    answer, status = ParsedReply(None, reply.status) if reply.status else call.read(text)
    return {
        "version": VERSION,
        "id": call.id,
        "labels": call.labels,
        "status": status,
        "answer": answer if status == "ok" else None,
        "reply": text,
        "distribution": reply.distribution,
        "error": redacted(error),
        "tries": redacted(tries),
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "prompt": prompt_digest(call.messages),
        "messages": reply.messages or call.messages,
        "max_tokens": call.max_tokens,
        "reasoning": call.reasoning,
        "reasoned": reply.reasoned,
        "sent": redacted(reply.sent),
        "received": redacted(reply.received),
    }


def result_of(record: Record) -> Result:
    return Result(record["reply"], record["answer"], record["status"], record.get("reasoned", False))


def usable_status(call: Call, record: Record) -> str:
    """Prose is used even if it was cut off."""
    return "ok" if call.read is read_text and record["reply"].strip() else record["status"]


def prefix_of(name: str) -> str:
    """The start of a log file's name that tells its model: empty for the first, then `model-2.` and so on."""
    return _PREFIX.match(name)[0]  # type: ignore[index]


class Log:
    """The calls of one model, by its position in the run."""

    def __init__(self, out: Path, position: int = 0) -> None:
        self._prefix = f"model-{position + 1}." if position else ""
        self._folder = out / FOLDER
        self._writing = threading.Lock()

    def path(self, unit: str) -> Path:
        return self._folder / f"{self._prefix}{unit}.jsonl"

    def units(self) -> list[str]:
        names = (path.stem for path in self._folder.glob("[!.]*.jsonl"))
        return sorted(name.removeprefix(self._prefix) for name in names if prefix_of(name) == self._prefix)

    def append(self, unit: str, record: Record) -> None:
        line = self._line(record)
        with self._writing:
            self._folder.mkdir(exist_ok=True)
            with self.path(unit).open("a+b", buffering=0) as file:
                _drop_unfinished_line(file.fileno())
                while line:
                    line = line[file.write(line) :]

    def copy_from(self, source: "Log", unit: str) -> None:
        self._folder.mkdir(exist_ok=True)
        draft = self._folder / ".copy"
        with draft.open("wb") as file:
            file.writelines(map(self._line, source.records(unit)))
        draft.replace(self.path(unit))

    def fingerprints(self, unit: str) -> list[tuple[str, str]]:
        return [(record["id"], record["time"]) for record in self.records(unit)]

    def _line(self, record: Record) -> bytes:
        """All models have the same labels, so each model after the first gets its prefix in a field `run`."""
        record = {key: value for key, value in record.items() if key != "run"}
        if self._prefix and (run := record["labels"].get("run")):
            record["run"] = self._prefix + run
        return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS)

    def records(self, unit: str) -> Iterator[Record]:
        """Every whole line. A last line with no end was cut off, so its call counts as not made."""
        path = self.path(unit)
        if not path.exists():
            return
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if line.endswith(b"\n") and line.strip():
                    yield _parsed(line, f"{path}, line {number}")

    def finished(self, unit: str) -> dict[str, LoggedCall]:
        found, any_truncated = {}, False
        for record in self.records(unit):
            sent = record["sent"]
            limit = record.get("max_tokens") or sent.get("max_tokens") or sent.get("max_completion_tokens")
            counts = (record["input_tokens"], record["received"].get("provider"))
            any_truncated |= record["status"] == TRUNCATED
            if record["status"] != FAILED:
                found[record["id"]] = (result_of(record), record["prompt"], limit, *counts)
        return {name: LoggedCall(*fields, any_truncated) for name, fields in found.items()}

    def holds_a_reply(self) -> bool:
        """False if every call failed, or was cut off before its first word."""
        return any(
            record["status"] != FAILED and (record["status"] != TRUNCATED or record["reply"].strip())
            for unit in self.units()
            for record in self.records(unit)
        )

    def times_failed(self, unit: str, name: str) -> int:
        return sum(record["id"] == name and record["status"] == FAILED for record in self.records(unit))

    def frame(self) -> pd.DataFrame:
        """A row for each call, from its last line, sorted by id so that timing does not matter."""
        rows = {
            record["id"]: {
                **record["labels"],
                **{column: record[column] for column in _COLUMNS},
                "unit": self._prefix + unit,
                "part": part_of(record["labels"]),
                "reasoning": record.get("reasoning"),
                "reasoned": record.get("reasoned", False),
                "dropped": record["sent"].get("dropped", []),
                "temperature": record["sent"].get("temperature"),
                "endpoint": record["sent"].get("endpoint"),
                "revision": record["received"].get("revision"),
                "prefix_cache": record["received"].get("prefix_cache"),
                "served_model": record["received"].get("model"),
            }
            for unit in self.units()
            for record in self.records(unit)
        }
        return pd.DataFrame([rows[name] for name in sorted(rows)])


def _parsed(line: bytes, place: str) -> Record:
    try:
        record = orjson.loads(line)
        version = record["version"]
    except (orjson.JSONDecodeError, KeyError, TypeError):
        raise AuditError(f"{place} is not a logged call. Restore the file, or delete that line.") from None
    if version != VERSION:
        raise AuditError(f"{place} has version {version}, which needs a newer trait-audit.")
    return record


def _drop_unfinished_line(descriptor: int, block: int = 4096) -> None:
    """Drop what a kill or a full disk left after the last line's end, so that the next line starts clean."""
    size = end = os.lseek(descriptor, 0, os.SEEK_END)
    while end:
        start = os.lseek(descriptor, max(0, end - block), os.SEEK_SET)
        kept = os.read(descriptor, end - start).rfind(b"\n") + 1
        end = start + kept
        if kept:
            break
    if end < size:
        os.ftruncate(descriptor, end)
