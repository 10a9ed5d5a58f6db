"""What the stages of discovery share, and the family of files that each of them works on."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from audit.core.discovery.keys.shipped import ShippedKey
from audit.core.discovery.labels.vocabulary import Vocabulary
from audit.core.discovery.notes import Notes
from audit.core.instruments.instrument import Instrument
from audit.core.manifest.groups import Doubt, Group, Topic
from audit.core.manifest.schema import Manifest
from audit.core.source_code.keys import CodeKey
from audit.core.sources.snapshot import Snapshot


@dataclass
class Context:
    snapshot: Snapshot
    manifest: Manifest
    notes: Notes
    known: Vocabulary
    # The manifest's own, and those that discovery adds.
    instruments: dict[str, Instrument]
    shipped: list[ShippedKey] = field(default_factory=list)

    @property
    def traits(self) -> list[str]:
        keys = (*self.instruments.values(), *(one.instrument for one in self.shipped))
        return [trait for key in keys for trait in key.traits]

    @cached_property
    def code_keys(self) -> list[CodeKey]:
        from audit.core.source_code.key_finding import keys_in_code

        return keys_in_code(self.snapshot)


@dataclass(eq=False)
class Family:
    """Files that are read in one way. Its group starts as a draft, whose labels have no names yet."""

    group: Group
    paths: list[str]
    # For each label of the draft, the words that name it in the files.
    hints: dict[str, str] = field(default_factory=dict)
    # The labels without which the rows of two runs would be taken for one.
    splitting: set[str] = field(default_factory=set)
    # The fields that vary within a run, in any of its shapes.
    varying: set[str] = field(default_factory=set)
    run_axes: frozenset[str] = frozenset()
    # Whether each file holds only some items of its runs.
    runs_span_files: bool = False
    # The fields that hold each item's wording.
    wording: list[str] = field(default_factory=list)
    # The fields that hold each item's trait and direction. See `keys.in_rows`.
    key_fields: dict[str, list[str]] = field(default_factory=dict)
    # The files that went into the family, by their headings or the outline of their tree.
    forms: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    # A row for each run or number that was tried, with its `path` and the draft's labels.
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)

    def doubt(self, about: Topic, message: str, decide: str = 'origin = "declared"') -> None:
        self.group.doubts.append(Doubt(about=about, message=message, decide=decide))
