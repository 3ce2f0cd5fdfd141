"""Arithmetic on vectors. A prompt needs so little of it that importing numpy would take several times as long."""

import math
import sys
from collections.abc import Iterable, Sequence
from operator import mul, sub

Vector = Sequence[float]

_SIGN_OF_BYTE = b"0" + b"1" * 127 + b"0" * 128


def dot(one: Vector, other: Vector) -> float:
    if sys.version_info >= (3, 12):
        return math.sumprod(one, other)
    return float(sum(map(mul, one, other)))


def along(vector: Vector, direction: Vector) -> float:
    """As `dot`, with `direction` taken at length 1."""
    return dot(vector, direction) / math.hypot(*direction)


def unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    return [each / length for each in vector]


def difference(one: Vector, other: Vector) -> Vector:
    return list(map(sub, one, other))


def mean(vectors: Iterable[Vector]) -> Vector:
    return [sum(column) / len(column) for column in zip(*vectors, strict=True)]


def packed(vector: Vector) -> bytes:
    """Its direction, at a byte a dimension."""
    scale = 127 / max(map(abs, vector))
    return bytes(round(each * scale) % 256 for each in vector)


def unpacked(vector: bytes) -> Vector:
    return memoryview(vector).cast("b").tolist()


def signs(vector: bytes) -> bytes:
    """A bit for each dimension of a packed vector, set if it is positive, in whole words of 64."""
    bits = vector.translate(_SIGN_OF_BYTE) + b"0" * (-len(vector) % 64)
    return int(bits, 2).to_bytes(len(bits) // 8)
