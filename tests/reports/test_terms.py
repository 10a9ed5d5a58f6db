from reports.terms import explained


def test_only_the_terms_that_a_reader_sees_are_explained():
    meanings = explained('<a href="#alpha">An ICC(3,k) of 0.75, though it was rerun</a>')
    assert meanings == "An ICC is how well repeated runs agree, where 1 is perfect."
