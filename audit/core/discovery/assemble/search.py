"""What discovery has found so far."""

from dataclasses import dataclass, field

from audit.core.discovery import words as w
from audit.core.discovery.context import Context
from audit.core.discovery.covering import exclude_others
from audit.core.discovery.flatten import Sample
from audit.core.discovery.inventory import Inventory, Shape
from audit.core.discovery.judge.verdict import Verdict
from audit.core.discovery.labels.beside import Codebook
from audit.core.discovery.leftovers import Placing
from audit.core.loaders.members import Members
from audit.core.manifest.groups import Group
from audit.core.sources.snapshot import Snapshot


@dataclass
class Search:
    context: Context
    # The files that no group of the given manifest selects.
    free: list[str]
    # Whether a group of the given manifest reads any file.
    has_results: bool
    inventory: Inventory
    samples: dict[Shape, Sample] = field(default_factory=dict)
    verdicts: dict[Shape, Verdict] = field(default_factory=dict)
    codebooks: list[Codebook] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    # The files that a group reads, and what each of the others is.
    read: set[str] = field(default_factory=set)
    placings: dict[str, Placing] = field(default_factory=dict)

    @property
    def snapshot(self) -> Snapshot:
        return self.context.snapshot

    def left(self, shape: Shape) -> list[str]:
        """The files of this shape that have no part yet."""
        return [
            path
            for path in self.inventory.paths[shape]
            if path not in self.read and path not in self.placings
        ]

    def without_answers(self) -> list[Shape]:
        return [shape for shape in self.samples if not self.verdicts[shape].winners]

    def add(self, group: Group, paths: list[str]) -> None:
        exclude_others(group, paths, self.free)
        # A file that the patterns miss is left to be placed with the rest.
        paths = Members.among(group, paths).paths
        group.name = w.unused(
            group.name, [one.name for one in (*self.context.manifest.groups, *self.groups)], "-"
        )
        self.groups.append(group)
        self.read.update(paths)
