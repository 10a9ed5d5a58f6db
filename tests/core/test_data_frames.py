import pandas as pd
import pytest

from audit.core.errors import AuditError
from audit.core.loaders.load import load_tables
from audit.core.manifest.files import given_manifest
from audit.core.opening.data_frames import open_frame


def tables_of(frame, manifest=None):
    return load_tables(*open_frame(frame, given_manifest(manifest)))


def test_columns_say_everything():
    frame = pd.DataFrame(
        {
            "Model": ["a", "a", "b"],
            "instrument": ["tipi", "tipi", "panas"],
            "sheet": ["x", "x", None],
            "item": [1, 2, 1],
            "answer": [7.0, None, 2.0],
        }
    )
    tables = tables_of(frame.set_index("Model"))
    assert tables.runs[["model", "instrument"]].to_numpy().tolist() == [["a", "tipi"], ["b", "panas"]]
    assert (tables.factors, tables.answers["answer"].dropna().tolist()) == (["sheet"], [7, 2])


def test_a_group_with_no_files_is_about_the_frame():
    frame = pd.DataFrame({"event": ["none", "loss"], "trait": "Openness", "score": [3.5, 4.0]})
    group = {"name": "mine", "kind": "run_scores", "baseline": {"event": ["none"]}}
    tables = tables_of(frame, {"groups": [group]})
    assert tables.runs["role"].tolist() == ["baseline", "treated"]
    assert tables.scores["stored"].tolist() == [3.5, 4]


@pytest.mark.parametrize(
    ("columns", "reason"),
    [(["item", "rating"], "needs a column `answer`"), (["answer", "trial"], "call that label `trial_label`")],
)
def test_a_frame_that_cannot_be_read_says_why(columns, reason):
    with pytest.raises(AuditError, match=reason):
        tables_of(pd.DataFrame([[1, 2]], columns=columns))
