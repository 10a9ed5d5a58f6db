import numpy as np
import pytest

from audit.core.loaders.coded import combine, firsts


@pytest.mark.parametrize(("size", "highest"), [(0, 1), (500, 0), (500, 3), (500, 300), (500, 2**30)])
def test_rows_are_numbered_as_they_first_come(size, highest):
    columns = np.random.default_rng(0).integers(-1, highest, (4, size), np.int32)
    numbers = {}
    expected = [numbers.setdefault(row, len(numbers)) for row in map(tuple, columns.T)]
    codes = combine(columns, size)
    assert codes.tolist() == expected
    assert firsts(codes).tolist() == [expected.index(code) for code in numbers.values()]
