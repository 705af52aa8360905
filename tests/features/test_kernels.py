"""The compiled loops, against the plain Python that they stand for."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from plugcoref._ext.columns import Remembered, capped, ranks, take
from plugcoref._ext.hashing import hash_column, hash_value
from plugcoref._ext.pairs import by_anaphor, nearby_pairs

small = st.integers(0, 6)


@given(st.lists(st.integers() | st.integers(-2, 1100) | st.booleans()))
def test_a_value_is_hashed_as_its_text(values):
    assert list(hash_column(values)[1:]) == [hash_value(str(value)) for value in values]


@given(st.lists(small))
def test_ranks_count_earlier_equals(values):
    assert ranks(values) == [values[:at].count(value) for at, value in enumerate(values)]
    assert capped((0, 1, 2), values) == [min(value, 2) for value in values]


def test_a_node_beyond_the_document_is_an_error_and_no_crash():
    with pytest.raises(IndexError):
        take(("a", "b"), [2])


def test_a_remembered_function_is_called_once_for_each_row():
    calls = []
    joined = Remembered(lambda *row: calls.append(row) or "".join(row))
    assert [joined("aba", "xyx"), joined("b", "y")] == [["ax", "by", "ax"], ["by"]]
    assert len(calls) == 2


@given(st.lists(st.tuples(st.integers(1, 6), small)), st.booleans())
def test_pairs_are_grouped_from_the_nearest_antecedent(pairs, dummy):
    ends = np.array(pairs, np.int32).reshape(-1, 2).T
    anaphors, antecedents, offsets = by_anaphor(*ends, 7, dummy)
    pairs += [(anaphor, 0) for anaphor in range(1, 7)] * dummy
    expected = sorted(set(pairs), key=lambda pair: (pair[0], -pair[1]))
    assert list(zip(anaphors, antecedents, strict=True)) == expected
    assert list(offsets) == [sum(anaphor <= at for anaphor, _ in expected) for at in range(7)]


@given(st.lists(st.sets(st.sampled_from("abc"))), small, st.integers(1, 3))
def test_nearby_pairs_are_the_window_and_the_latest_matches_beyond_it(keys, window, far):
    expected = {
        (anaphor, other)
        for anaphor, own in enumerate(keys, 1)
        for key in own
        for other in [at for at in range(1, anaphor - window) if key in keys[at - 1]][-far:]
    }
    expected |= {(b, a) for b in range(len(keys) + 1) for a in range(max(1, b - window), b)}
    assert set(zip(*nearby_pairs(len(keys), window, keys, far), strict=True)) == expected
