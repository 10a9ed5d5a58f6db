import json
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest

from audit.core.errors import AuditError
from audit.core.output.folder import write_outputs
from audit.core.report_data.findings import Report
from reports.write import report_files, write_analysis
from tests.reports import samples


def write_report(report, folder):
    write_outputs(folder, report_files(report))


def written(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def write_both(folder, label="alpha", **release):
    about = samples.provenance(label, **release)
    write_report(samples.report(label, release=about.release), folder / "check")
    write_analysis(samples.analysis(label), about, folder / "analysis")
    return written(folder)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_a_report_is_four_files_and_its_attachments(tmp_path):
    write_report(samples.report(attachments={"suite.json": "{}"}), tmp_path)
    assert set(written(tmp_path)) == {"report.html", "report.md", "report.json", "report.sarif", "suite.json"}


def test_report_json_opens_as_the_report_that_was_written(tmp_path):
    write_report(samples.report(), tmp_path)
    assert Report.model_validate_json(written(tmp_path)["report.json"]) == samples.report(exhibits=[])


def test_values_from_numpy_and_pandas_become_strict_json(tmp_path):
    observed = {3: np.int64(5), "gaps": [np.nan, np.float32("inf"), pd.NA], "set": {2, 1}, "row": np.ones(1)}
    write_report(samples.report(findings=[samples.finding(observed=observed)]), tmp_path)
    (finding,) = strict(written(tmp_path)["report.json"])["findings"]
    assert finding["observed"] == {"3": 5, "gaps": [None] * 3, "set": [1, 2], "row": [1.0]}


def test_an_analysis_saves_every_table_and_figure(tmp_path):
    write_analysis(samples.analysis(), samples.provenance(), tmp_path)
    files = written(tmp_path)
    assert set(files) == {
        *(f"report.{kind}" for kind in ("html", "md", "json")),
        *(f"tables/{name}.csv" for name in ("long", "saved", "dots", "heatmap", "bars")),
        *(f"figures/{name}.svg" for name in ("dots", "heatmap", "bars")),
    }
    assert len(files["tables/long.csv"].splitlines()) == 501
    saved = strict(files["report.json"])
    assert (saved["schema_version"], saved["release"]["name"], saved["settings"]["seed"]) == (1, "alpha", 0)
    assert saved["verdicts"][0]["outcome"] == "cannot tell"
    assert [row["d"] for row in saved["tables"]["dots"]["rows"]] == [-1 / 3, 0.25, 1.5, None]


def test_the_same_input_gives_the_same_bytes(tmp_path):
    assert write_both(tmp_path / "first") == write_both(tmp_path / "second")


def test_synthetic_data_are_labelled_in_every_report_and_figure(tmp_path):
    for name, text in write_both(tmp_path, synthetic=True).items():
        if name.endswith(".json"):
            assert strict(text)["release"]["synthetic"]
        elif not name.endswith(".csv"):
            assert "synthetic" in text, name


def test_a_saved_figure_says_when_its_data_are_not_the_pinned_ones(tmp_path):
    files = write_both(tmp_path, commit=None, pinned_commit="0" * 40)
    words = " ".join(ET.fromstring(files["analysis/figures/dots.svg"]).itertext())
    assert "not the expected version" in " ".join(words.split())


def test_no_file_holds_a_character_that_acts_on_a_display(tmp_path, hostile):
    files = write_both(tmp_path, hostile)
    assert not set("".join(files.values())) & set(samples.ACTIVE_CHARACTERS)
    reopened = Report.model_validate_json(files["check/report.json"])
    assert reopened.release.name == hostile.encode(errors="backslashreplace").decode()


def test_a_place_that_cannot_be_written_is_one_clear_error(tmp_path):
    (tmp_path / "taken").write_text("a file")
    with pytest.raises(AuditError, match="taken cannot be written to"):
        write_report(samples.report(), tmp_path / "taken")
