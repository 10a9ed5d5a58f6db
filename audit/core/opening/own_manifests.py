"""What a release says of itself: in `trait-audit.toml` at its root, or else in those of its folders."""

from audit.core.errors import AuditError
from audit.core.inputs.settings import check_size
from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.manifest.files import parse_manifest
from audit.core.manifest.groups import Group
from audit.core.manifest.patterns import literal
from audit.core.manifest.schema import OWN_MANIFEST, Design, Manifest
from audit.core.sources.snapshot import Snapshot, Unreadable


def own_manifest(snapshot: Snapshot) -> tuple[Manifest | None, list[str]]:
    """Also gives a line for each folder's manifest that could not be used."""
    if OWN_MANIFEST in snapshot.entries:
        return _read(snapshot, OWN_MANIFEST), []
    folders = [
        path.removesuffix(OWN_MANIFEST) for path in snapshot.entries if path.endswith(f"/{OWN_MANIFEST}")
    ]
    found: dict[str, Manifest] = {}
    unused = []
    for folder in sorted(folders):
        if any(folder.startswith(outer) for outer in found):
            continue
        try:
            found[folder] = _read(snapshot, folder + OWN_MANIFEST)
        except AuditError as why:
            unused.append(f"A folder's own manifest was not used. {why}")
    return _of_folders(found) if found else None, unused


def _read(snapshot: Snapshot, path: str) -> Manifest:
    check_size(snapshot.entries[path].size, path)
    [(_, text)] = snapshot.read_text([path])
    if isinstance(text, Unreadable):
        raise AuditError(f"{path} cannot be read: {text.reason}")
    return parse_manifest(text, path)


def _of_folders(manifests: dict[str, Manifest]) -> Manifest:
    """A folder's claims are about that folder alone, so they are left out. So is a design that differs."""
    instruments: dict[str, Instrument] = {}
    groups = []
    for folder, manifest in manifests.items():
        names = {}
        for key in manifest.instruments:
            clashes = (builtin() | instruments).get(key.name, key) != key
            names[key.name] = f"{key.name} ({folder.removesuffix('/')})" if clashes else key.name
            instruments[names[key.name]] = key.model_copy(update={"name": names[key.name]})
        for group in manifest.groups:
            name = group.instrument or (manifest.design.instrument if group.holds_runs else None)
            groups.append(
                _within(folder, group).model_copy(update={"instrument": names.get(name or "", name)})
            )
    design, *others = (manifest.design for manifest in manifests.values())
    whole = Manifest(groups=groups, instruments=list(instruments.values()))
    if design != Design() and all(other == design for other in others):
        whole.design = design
    if any(manifest.synthetic for manifest in manifests.values()):
        whole.synthetic = True
    return whole


def _within(folder: str, group: Group) -> Group:
    changes = {
        "name": folder + group.name,
        "copy_of": group.copy_of and folder + group.copy_of,
        "files": [literal(folder) + pattern for pattern in group.files],
        "exclude": [literal(folder) + pattern for pattern in group.exclude],
    }
    return group.model_copy(update=changes)
