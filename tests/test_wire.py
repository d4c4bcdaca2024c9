import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from labwright.guest.wire import LENGTH, WireError, decode, encode

seeded = settings(derandomize=True, database=None, deadline=None)
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
plain = st.recursive(
    atoms | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(atoms, inner),
    max_leaves=15,
)


def round_trip(value):
    return decode(bytearray(b"".join(encode(value))))


@seeded
@given(plain)
def test_plain_values_survive(value):
    assert repr(round_trip(value)) == repr(value)


@seeded
@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_survive(array):
    _, back = round_trip([b"odd", array.T])
    assert (back.dtype, back.shape, back.tobytes()) == (
        array.dtype,
        array.T.shape,
        array.T.tobytes(),
    )
    assert back.flags.writeable
    assert back.flags.aligned


@seeded
@given(st.data())
def test_a_damaged_payload_gives_only_a_wire_error(data):
    payload = bytearray(b"".join(encode({"a": np.eye(2), 1: (b"xy", np.int8(3))})))
    payload[data.draw(st.integers(0, len(payload) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(WireError):
        assert isinstance(decode(payload), dict)


@pytest.mark.parametrize(
    "text",
    [
        b'{"array": ["O", [1]]}',
        b'{"array": ["f8", [1000000000000]]}',
        b'{"array": ["f8", [-1]]}',
        b'{"pickle": "x"}',
        b"[" * 100_000,
    ],
    ids=["objects", "huge", "negative", "unknown", "deep"],
)
def test_hostile_payloads_are_refused(text):
    with pytest.raises(WireError):
        decode(bytearray(LENGTH.pack(len(text)) + text + bytes(64)))
