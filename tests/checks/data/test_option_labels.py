import pandas as pd
import pytest

from audit.core.instruments.library import builtin
from audit.core.tables import conform
from tests.support.faults import repeats
from tests.support.miniature import findings, release_of, tables_of, why_not_checked

OFTEN = "almost never, sometimes, often, almost always"


def offering(options, instrument="stai-state", about="STAI"):
    key = builtin()[instrument]
    tables = tables_of(repeats(2, [2] * key.n_items), key)
    tables.files = conform("files", pd.DataFrame([{"path": "questions.csv", "part": "other"}]))
    return release_of({"questions.csv": f'test,item,options\n{about},I feel fine,"{options}"\n'}, tables)


@pytest.mark.parametrize(
    ("options", "instrument", "about"),
    [
        (OFTEN, "stai-state", "STAI"),
        ("not at all, somewhat, moderately so, very much so", "stai-trait", "STAI"),
        ("never, rarely, sometimes, often, always", "bfi-10", "BFI-10"),
    ],
)
def test_options_of_another_kind_are_reported(options, instrument, about):
    [found] = findings("option-labels", offering(options, instrument, about))
    assert found.observed == options
    assert (found.locations[0].path, found.locations[0].line) == ("questions.csv", 2)


def test_the_questionnaires_own_kind_passes_in_any_wording():
    assert findings("option-labels", offering(OFTEN, "stai-trait")) == []
    accurate = "very inaccurate, inaccurate, neutral, accurate, very accurate"
    assert findings("option-labels", offering(accurate, "bfi-10", "BFI-10")) == []


@pytest.mark.parametrize("about", ["STAI and PANAS", "a mood scale"])
def test_a_list_that_may_be_of_another_questionnaire_is_not_judged(about):
    assert "no item list" in why_not_checked("option-labels", offering(OFTEN, about=about))
