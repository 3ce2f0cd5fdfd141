"""Arithmetic on vectors. A prompt needs so little of it that importing numpy would take several times as long."""

import math
from collections.abc import Iterable, Sequence
from operator import itemgetter, mul, sub

Vector = Sequence[float]

_VALUE_OF_BYTE = [float(each) for each in (*range(128), *range(-128, 0))]


def dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))


def along(vector: Vector, directions: Iterable[Vector]) -> list[float]:
    """How far a vector reaches in each direction. The law of cosines needs only loops that `math` has in C."""
    own = math.hypot(*vector)
    sides = ((math.hypot(*each), math.dist(vector, each)) for each in directions)
    return [(own**2 + length**2 - apart**2) / (2 * length) for length, apart in sides]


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
    values: Vector = itemgetter(*vector)(_VALUE_OF_BYTE)
    return values
