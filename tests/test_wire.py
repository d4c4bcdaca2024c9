import contextlib
import io
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from labwright.guest.wire import (
    LENGTH,
    SMALL,
    Channel,
    Handle,
    Kind,
    WireError,
    _Decoder,
    decode,
    encode,
    frame,
    objects_size,
)

seeded = settings(derandomize=True, database=None, deadline=None)
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
plain = st.recursive(
    atoms | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(atoms, inner),
    max_leaves=15,
)


def payload_of(value):
    return bytearray(b"".join(encode(value)))


def round_trip(value):
    return decode(payload_of(value))


def forged(text):
    return bytearray(LENGTH.pack(len(text)) + text + b"\xff" * 64)


def reading(data, most):
    """A channel whose reads give at most so many bytes, as a socket's may."""
    stream = io.BytesIO(data)
    return Channel(lambda view: stream.readinto(view[:most]), print, -1)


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
        b'{"array": ["<f8", [1000000000000]]}',
        b'{"array": ["|O8", [1]]}',
        b'{"array": ["(,)f8", [1]]}',
        b'{"array": ["<f8", [0, 1000000000000]]}',
        b"[%s]" % b",".join([b'{"array": ["<f8", [600000, 0]]}'] * 2),
        b'{"tuple": {"bytes": 8}}',
        b'{"scalar": ["<U1", []]}',
    ],
    ids=[
        "objects",
        "huge",
        "negative",
        "unknown",
        "deep",
        "short",
        "pointers",
        "syntax",
        "empty",
        "empty rows",
        "unpacked",
        "no letter",
    ],
)
def test_hostile_payloads_are_refused(text):
    with pytest.raises(WireError):
        decode(forged(text))


words = st.sampled_from(["<f8", ">U2", "|S0", "<M8[s]", "<m8[x]", "|b1", "<i3"])
lengths = st.sampled_from([-1, 0, 1, 2, 10**12, 10**30, 1.5, True])
tags = st.sampled_from(["tuple", "dict", "bytes", "array", "scalar", "handle"])
forgeries = st.recursive(
    lengths | st.tuples(words, st.lists(lengths, max_size=3)),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(tags, inner, max_size=1),
    max_leaves=4,
)


@seeded
@given(tags, forgeries)
def test_a_forged_payload_gives_a_wire_error_or_a_small_plain_value(tag, body):
    with contextlib.suppress(WireError):
        assert len(payload_of(decode(forged(json.dumps({tag: body}).encode())))) < 1000


@pytest.mark.parametrize("shape", [(0, 3, 1024, 1024), (100_000, 0)])
def test_an_empty_array_of_a_likely_shape_survives(shape):
    assert round_trip(np.empty(shape)).shape == shape


def test_a_trusted_side_may_send_a_huge_integer():
    assert reading(b"".join(frame(Kind.CALL, 2**2048)), 99).receive()[1] == 2**2048


@pytest.mark.parametrize(
    "item",
    [
        [],
        [[0.5]],
        (0.5, 1),
        {},
        {"a": 1},
        0.5,
        999,
        "ab",
        "a" * 99 + "\U0001f600",
        b"x" * 99,
        np.ones(1),
        np.int8(1),
    ],
    ids=lambda item: ascii(item)[:16],
)
def test_room_bounds_what_decoding_takes(item, monkeypatch):
    monkeypatch.setattr(
        "labwright.guest.wire.SMALL", 512
    )  # So that the estimate's own work is small.
    payload = payload_of([item] * 2000)
    tracemalloc.start()
    try:
        decode(payload)
        taken = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(decode(payload, room=8 * taken)) == 2000
    with pytest.raises(WireError, match="too much memory"):
        decode(payload, room=0.75 * taken)


@seeded
@given(st.text(',[{"\\a'), st.sampled_from([0, SMALL - 5]))
def test_marks_inside_a_string_are_not_taken_for_objects(text, before):
    assert objects_size(json.dumps(["a" * before + text, []])) == objects_size('["", []]')


@seeded
@given(st.dictionaries(st.text(), atoms | st.binary(), max_size=3), st.binary())
def test_a_handle_opens_only_where_one_is_expected(about, after):
    handle = Handle()
    handle.about = about
    payload = payload_of([handle, after])
    assert _Decoder(payload, lambda found: ("opened", found)).decode() == [("opened", about), after]
    with pytest.raises(WireError):
        decode(payload)


@settings(seeded, max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(Kind), plain | st.just(bytes(SMALL))), min_size=1, max_size=3
    ),
    st.integers(7, 5000),
    st.data(),
)
def test_frames_survive_any_pieces_and_a_cut_one_is_never_a_value(frames, most, data):
    sent = [b"".join(frame(*each)) for each in frames]
    cut = sent[0][: data.draw(st.integers(0, len(sent[0]) - 1))]
    channel = reading(b"".join(sent) + cut, most)
    assert [channel.receive() for _ in frames] == frames
    with pytest.raises(EOFError):
        channel.receive()
