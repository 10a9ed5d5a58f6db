"""A user's personas, conditions and paraphrases."""

from pathlib import Path

from pydantic import RootModel

from audit.core.errors import AuditError
from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.wording import counted
from reanalysis.ablation.items import table_rows
from reanalysis.ablation.protocols.questionnaire.arms import Name

# Sheets and respondents go by these names already.
_RESERVED = {"control", "none"}


class _Named(RootModel[dict[Name, str]]):
    pass


def read_named_texts(path: Path | None, kind: str) -> dict[str, str]:
    """From TOML (`name = "text"`), a table with the columns `name` and `text`, or a text on each line."""
    if path is None:
        return {}
    if path.suffix.lower() == ".toml":
        found = parse_toml(read_settings_text(path), str(path))
        pairs = list((found[f"{kind}s"] if isinstance(found.get(f"{kind}s"), dict) else found).items())
    elif path.suffix.lower() in (".csv", ".tsv"):
        rows = table_rows(read_settings_text(path), path, "name,text")
        if "text" not in rows[0]:
            raise AuditError(f"{path} has no column 'text'. It needs the headings: name,text")
        pairs = [
            (row.get("name", row.get(kind, f"{kind}-{at}")), row["text"]) for at, row in enumerate(rows, 1)
        ]
    else:
        pairs = [(f"{kind}-{number}", line) for number, line in enumerate(read_lines(path), start=1)]
    texts = validated(_Named, dict(pairs), str(path)).root
    if not texts:
        raise AuditError(f"{path} holds no {kind}.")
    seen: set[str] = set()
    for name, text in pairs:
        if name.lower() in seen | _RESERVED:
            raise AuditError(f"{path}: the name {name!r} is taken. Give that {kind} another.")
        if not text.strip():
            raise AuditError(f"{path}: {name!r} has no text.")
        seen.add(name.lower())
    return {name: text.strip() for name, text in texts.items()}


def read_lines(path: Path) -> list[str]:
    text = read_settings_text(path)
    if "\0" in text:
        raise AuditError(f"{path} is not a text file.")
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def checked_paraphrases(texts: list[str], n_items: int, path: Path | None) -> list[str]:
    if texts and (len(texts) != n_items or "" in texts):
        given = counted(sum(map(bool, texts)), "paraphrase")
        raise AuditError(
            f"{path} has {given}, and needs one for each of the {n_items} items, in their order."
        )
    return texts
