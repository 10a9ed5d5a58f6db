from audit.core.instruments.instrument import Instrument
from tests.support.code import assert_found, each_of, found_in
from tests.support.miniature import tables_of

CHECK = "float-threshold"
BFI = {"design": {"instrument": "bfi-44"}}

FAULTY = {
    "literal": "def moved(change):\n    return change > 0.1  # <-",
    "default from another file": {
        "limits.py": "FLOOR = 0.1",
        "study.py": """
            from limits import FLOOR
            def share(cells, eps=FLOOR):
                values = [float(cell["change"]) for cell in cells]
                return sum(1 for x in values if abs(x) > eps)  # <-
        """,
    },
    "neutral names, own divisor": """
        def f(a, b):
            d = sum(b) / 10 - sum(a) / 10
            return 0.3 <= d  # <-
    """,
    "pandas": 'frame["moved"] = (frame["post_mean"] - frame["pre_mean"]).abs() > 0.1  # <-',
}

INNOCENT = {
    "complement": "def fits(scores, others):\n    return 1 - scores.sum() / others.mean() >= 0.2",
    "p-value and tolerance": "a = p_value < 0.1\nb = abs(score - expected) < 1e-9",
    "rounded first": "def moved(a, b):\n    change = round(b - a, 6)\n    return change > 0.1",
    "between two steps": "def moved(change):\n    return abs(change) > 0.15 or change > 0.5",
    "a count of changes": "sizes = (scores - before).groupby(model).size()\nsmall = sizes.mean() < 1.1",
    "shares and times": "a = (pct_up - pct_down) > 0.1\nb = time.time() - start > 0.1",
}


@each_of(FAULTY)
def test_fault_is_found(program):
    assert_found(CHECK, program, **BFI)


@each_of(INNOCENT)
def test_look_alike_is_left_alone(program):
    assert found_in(CHECK, program, **BFI) == []


def test_one_openness_step_passes_for_26_of_40_scores():
    [found] = found_in(CHECK, '"""Scores the BFI-44."""\n' + FAULTY["literal"])
    assert "Openness" in found.message and "26 of the 40" in found.message


def test_twelve_items_cannot_reach_a_tenth():
    assert found_in(CHECK, FAULTY["literal"], design={"instrument": "neo-ffi"}) == []


def test_changes_at_the_threshold_are_counted_in_the_data():
    ten = Instrument(name="ten", n_items=10, traits={"O": list(range(1, 11))})
    runs = [{"role": "baseline", "answers": [3] * 10}]
    runs += [{"baseline_id": 0, "answers": [first] + [3] * 9} for first in (2, 3, 4, 5)]
    [found] = found_in(CHECK, FAULTY["literal"], tables=tables_of(runs, ten))
    assert "2 of 4 changes" in found.working
