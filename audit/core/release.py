"""A release, as read."""

from dataclasses import dataclass, field
from pathlib import Path

from audit.core.manifest.groups import Doubt, Topic
from audit.core.manifest.schema import Manifest
from audit.core.papers.document import Document
from audit.core.sources.snapshot import Snapshot
from audit.core.tables import Tables


@dataclass
class Release:
    name: str
    # With discovery's guesses filled in.
    manifest: Manifest = field(default_factory=Manifest)
    tables: Tables = field(default_factory=Tables)
    # None when the source could not be read; `unavailable` then says why.
    snapshot: Snapshot | None = None
    unavailable: str | None = None
    # The manifest pins a commit and something else was read, so the paper may not describe these data.
    off_pin: bool = False
    # Read through `--from`, and not at the pinned commit, so it may hold results and no code.
    substituted: bool = False
    # Lines of the manifest that had no effect, which are most often misspelt.
    unused: list[str] = field(default_factory=list)
    # The README and the paper, as read. Their tables and tests are among the manifest's claims.
    papers: list[Document] = field(default_factory=list)
    # Where the cache has these very tables. None once a caller may have changed them.
    cached_at: Path | None = None

    def guessed(self) -> list[str]:
        """The groups of runs whose reading nothing in the release confirms."""
        loaded = set(self.tables.runs["group"].unique())
        return [one.name for one in self.manifest.groups if one.trust == "guessed" and one.name in loaded]

    def doubts(self, *topics: Topic) -> dict[str, list[Doubt]]:
        """The groups in doubt about any of these topics; with none named, about anything."""
        found = {
            group.name: [doubt for doubt in group.doubts if not topics or doubt.about in topics]
            for group in self.manifest.groups
            if group.origin != "declared" and group.skip is None
        }
        return {name: doubts for name, doubts in found.items() if doubts}
