import pytest

from audit.core.sources.snapshot import MemorySnapshot
from tests.support.miniature import findings, release_of, why_not_checked


def causes(files):
    return [found.cause for found in findings("licence", release_of({"run.py": ""} | files))]


@pytest.mark.parametrize("name", ["LICENSE", "licence.md", "COPYING", "LICENSE-MIT", "LICENSES/MIT.txt"])
def test_a_licence_file_passes(name):
    assert causes({name: "Permission is granted."}) == []


@pytest.mark.parametrize(
    "files", [{}, {"LICENSE": ""}, {"vendor/tool/LICENSE": "MIT"}, {"license.py": "x = 1"}]
)
def test_no_licence_of_its_own(files):
    assert causes(files) == ["No licence"]


def test_the_licence_of_one_folder_is_named():
    [found] = findings("licence", release_of({"run.py": "", "generation/LICENSE": "MIT"}))
    assert "generation/LICENSE may cover only a part" in found.message


def test_a_licence_that_is_only_named():
    assert causes({"README.md": "## License\n\nMIT"}) == ["Licence named but not included"]


def test_an_unpacked_archive_has_its_root_one_folder_down():
    assert findings("licence", release_of({"study-main/run.py": "", "study-main/LICENSE": "MIT"})) == []


def test_a_commit_of_data_needs_a_licence_and_a_single_file_does_not():
    release = release_of({"a.csv": "1"})
    release.snapshot.commit = "0" * 40
    assert len(findings("licence", release)) == 1
    release.snapshot = MemorySnapshot({"run.py": ""}, source="study/run.py")
    assert "single file" in why_not_checked("licence", release)
