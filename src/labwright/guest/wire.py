"""How plain data crosses a sandbox's wall. Never pickle.

A frame is a kind, a length and a payload. A payload is the length of a JSON text, the text, and
the raw buffers that the text names, in order.
"""

import json
import math
import os
import re
import struct
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import Any

HEADER = struct.Struct("<BQ")
LENGTH = struct.Struct("<Q")
ALIGNMENT = 16
ARRAY_KINDS = "biufcSUMm"
DTYPE = re.compile(rf"[<>|][{ARRAY_KINDS}]\d+(\[\w+\])?")
SMALL = 1 << 16
MAX_AXES = 64
# An empty array costs nothing to send, and much to loop over or to sum along its empty axis.
MAX_EMPTY_ROWS = 1_000_000
MAX_EMPTY_BYTES = 64 << 20
# About the bytes that Python needs for what each mark of a JSON text begins.
COSTS = {",": 40, "[": 96, "{": 256}
QUOTE_COST = 24

CONVERSIONS = {"DataFrame": "to_dict('records')", "Series": "tolist()", "Tensor": "cpu().numpy()"}
ATOMS = (type(None), bool, int, float, str)

Buffer = bytes | bytearray | memoryview
OpenHandle = Callable[[dict[str, Any]], Any] | None


class Kind(IntEnum):
    START = 1
    CALL = 2
    ANSWER = 3
    RESET = 4
    LOG = 5
    FAILED = 6
    SCORED = 7
    RESULT = 8
    EVENT = 9
    LINE = 10
    CALLBACK = 11
    RETURN = 12
    SAVE = 13


class WireError(Exception):
    """A value that is not plain data, or bytes that are not a frame."""


class Handle:
    """Stands for something that stays behind. Only `about` crosses."""

    about: dict[str, Any]
    mark = 0
    """A fingerprint of what it stands for."""


class Channel:
    """Frames over a pair of functions that move bytes."""

    def __init__(
        self,
        read_into: Callable[[memoryview], int],
        write: Callable[[Buffer], object],
        descriptor: int,
    ):
        self._read_into = read_into
        self.write = write
        self.descriptor = descriptor
        """The one that is read."""

    def read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = self._read_into(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return data

    def read_header(self) -> tuple[int, int]:
        kind, size = HEADER.unpack(self.read(HEADER.size))
        return kind, size

    def receive(self, open_handle: OpenHandle = None) -> tuple[int, Any]:
        """From a side that is trusted. What any other sends goes to `decode`."""
        kind, size = self.read_header()
        return kind, _Decoder(self.read(size), open_handle).decode()

    def send(self, kind: Kind, value: object = None) -> None:
        self.write_parts(frame(kind, value))

    def write_parts(self, parts: list[Buffer]) -> None:
        for part in parts:
            self.write(part)


def write_all(descriptor: int, data: Buffer) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def frame(kind: Kind, value: object) -> list[Buffer]:
    """A small one is joined, for one system call. A large one is not copied."""
    parts = encode(value)
    size = sum(map(len, parts))
    parts.insert(0, HEADER.pack(kind, size))
    return [b"".join(parts)] if size < SMALL else parts


def encode(value: object) -> list[Buffer]:
    buffers: list[Buffer] = []
    try:
        text = json.dumps(_flatten(value, buffers)).encode()
    except RecursionError:
        raise WireError("the value is nested too deeply") from None
    except ValueError:
        raise WireError("an integer has too many digits: send it as bytes") from None
    parts: list[Buffer] = [LENGTH.pack(len(text)), text]
    offset = LENGTH.size + len(text)
    for buffer in buffers:
        padding = -offset % ALIGNMENT
        parts += [bytes(padding), buffer]
        offset += padding + len(buffer)
    return parts


def _flatten(value: Any, buffers: list[Buffer]) -> Any:
    if isinstance(value, ATOMS):
        return value
    if isinstance(value, list):
        return [_flatten(item, buffers) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _flatten(list(value), buffers)}
    if isinstance(value, dict):
        return {"dict": [_flatten(list(pair), buffers) for pair in value.items()]}
    if isinstance(value, bytes | bytearray):
        buffers.append(value)
        return {"bytes": len(value)}
    if isinstance(value, Handle):
        return {"handle": _flatten(value.about, buffers)}
    return _flatten_array(value, buffers)


def _flatten_array(value: Any, buffers: list[Buffer]) -> Any:
    np = sys.modules.get("numpy")
    if not np or not isinstance(value, np.ndarray | np.generic):
        kind = type(value).__name__
        hint = f": convert it with {CONVERSIONS[kind]}" if kind in CONVERSIONS else ""
        raise WireError(f"a {kind} is not a JSON value, bytes or a NumPy array{hint}")
    if value.dtype.kind not in ARRAY_KINDS:
        raise WireError(f"an array of dtype {value.dtype} is not plain data: convert with astype")
    buffers.append(memoryview(np.ascontiguousarray(value).reshape(-1).view(np.uint8)))
    tag = "scalar" if isinstance(value, np.generic) else "array"
    return {tag: [value.dtype.str, value.shape]}


def is_plain(value: object) -> bool:
    try:
        return bool(encode(value))
    except WireError:
        return False


def decode(payload: bytearray, room: float = math.inf) -> Any:
    """The value in a payload that may be hostile. Arrays share the payload's memory.

    All else may take about `room` bytes.
    """
    return _WaryDecoder(payload, room).decode()


class _Decoder:
    def __init__(self, payload: bytearray, open_handle: OpenHandle):
        self.open_handle = open_handle
        self.payload = memoryview(payload)
        self.offset = LENGTH.size

    def decode(self) -> Any:
        try:
            (size,) = LENGTH.unpack_from(self.payload)
            return self.parse(self.take(size))
        except (ValueError, TypeError, OverflowError, RecursionError, struct.error) as error:
            raise WireError(f"the message is malformed ({type(error).__name__})") from None

    def parse(self, text: memoryview) -> Any:
        return json.loads(str(text, "ascii"), object_hook=self.build)

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.payload) - self.offset:
            raise ValueError
        self.offset += size
        return self.payload[self.offset - size : self.offset]

    def buffer(self, size: int) -> memoryview:
        self.take(-self.offset % ALIGNMENT)
        return self.take(size)

    def build(self, node: dict[str, Any]) -> Any:
        ((tag, body),) = node.items()
        match tag, body:
            case "tuple", list():
                return tuple(body)
            case "dict", list() if all(type(pair) is list for pair in body):
                return dict(body)
            case "bytes", int():
                return self.copy(body)
            case "array", [str(code), list(shape)]:
                return self.array(code, shape)
            case "scalar", [str(code), []]:
                return self.scalar(code)
            case "handle", dict() if self.open_handle:
                return self.open_handle(body)
        raise ValueError

    def copy(self, size: int) -> bytes:
        return bytes(self.buffer(size))

    def scalar(self, code: str) -> Any:
        return self.array(code, [])[()]

    def array(self, code: str, shape: list[int]) -> Any:
        import numpy as np

        sound = len(shape) <= MAX_AXES and all(type(n) is int and n >= 0 for n in shape)
        if not sound or not DTYPE.fullmatch(code):
            raise ValueError
        dtype = np.dtype(code)
        data = self.buffer(math.prod(shape) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)


class _WaryDecoder(_Decoder):
    """Refuses what is small on the wire, and would overwhelm whoever uses it."""

    def __init__(self, payload: bytearray, room: float):
        super().__init__(payload, None)
        self.room = room
        self.empty_rows = 0

    def spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise WireError("it would take too much memory once decoded: send arrays, or less")

    def parse(self, text: memoryview) -> Any:
        self.spend(2 * len(text))  # The text, and the strings that are cut from it.
        source = str(text, "ascii")
        self.spend(3 * len(text) if "\\u" in source else 0)  # One wide letter widens them all.
        self.spend(objects_size(source))
        return json.loads(source, object_hook=self.build, parse_int=bounded_integer)

    def copy(self, size: int) -> bytes:
        self.spend(size)
        return super().copy(size)

    def scalar(self, code: str) -> Any:
        array = self.array(code, [])
        self.spend(2 * array.nbytes)
        return array[()]

    def array(self, code: str, shape: list[int]) -> Any:
        array = super().array(code, shape)
        if not array.size:
            self.empty_rows += math.prod(shape[: shape.index(0)]) - 1
            filled = math.prod(filter(None, shape)) * array.itemsize
            if self.empty_rows > MAX_EMPTY_ROWS or filled > MAX_EMPTY_BYTES:
                raise WireError(f"an empty array has the huge shape {array.shape}")
        elif array.dtype.kind == "U":
            letters = array.reshape(-1).view(f"{code[0]}u4")
            if letters.max() > sys.maxunicode:
                raise ValueError
        return array


def bounded_integer(digits: str) -> int:
    """One beyond every float is as unfit for a score as infinity."""
    if abs(number := int(digits)) > sys.float_info.max:
        raise WireError("an integer is too large for a float: send it as bytes")
    return number


def objects_size(text: str) -> int:
    """About the memory for the objects of a JSON text, without making them."""
    text = text.replace("\\\\", "").replace('\\"', "")
    # These wrappers are common, and are gone as soon as their value is made.
    text = text.replace('{"scalar": [', "").replace('{"tuple": ', "")
    size = quotes = 0
    for start in range(0, len(text), SMALL):
        pieces = text[start : start + SMALL].split('"')
        outside = "".join(pieces[quotes % 2 :: 2])
        size += sum(cost * outside.count(mark) for mark, cost in COSTS.items())
        quotes += len(pieces) - 1
    return size + QUOTE_COST * quotes
