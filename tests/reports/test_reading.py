from reports import reading
from tests.reports import samples


def test_a_guess_about_result_tables_is_told_beside_confirmed_answers():
    read = samples.provenance()
    groups = read.understanding.groups
    tables = groups[0].model_copy(update={"holds_runs": False})
    groups[:] = [tables.model_copy(update={"origin": "corroborated", "files": 2, "holds_runs": True})]
    assert "guess" not in reading.certainty(read)
    groups.append(tables)
    assert "9 files is our guess" in reading.certainty(read)
    assert "2 files was inferred" in reading.certainty(read)
