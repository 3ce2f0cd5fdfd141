"""A bit for each dimension of a vector. Two vectors that point the same way agree in most of them."""

from collections.abc import Iterator

_SIGN_OF_BYTE = b"0" + b"1" * 127 + b"0" * 128
_BYTES = bytes(range(256))
_ONES_IN_BYTE = bytes(map(int.bit_count, _BYTES))
_COLUMNS_AT_ONCE = 255 // 8  # so that their sum fits in a byte


def signs(vector: bytes) -> bytes:
    """Of a packed vector: set where it is positive, in whole words of 64."""
    bits = vector.translate(_SIGN_OF_BYTE) + b"0" * (-len(vector) % 64)
    return int(bits, 2).to_bytes(len(bits) // 8)


def by_agreement(rows: bytes, wanted: bytes) -> Iterator[int]:
    """The positions of the rows, each as long as `wanted`, from the one that differs from it in the fewest bits."""
    distances = _distances(rows, wanted)
    for distance in map(chr, range(8 * len(wanted) + 1)):
        at = -1
        while (at := distances.find(distance, at + 1)) >= 0:
            yield at


def _distances(rows: bytes, wanted: bytes) -> str:
    """A character for each row. A loop over rows is slow, so whole columns are added, each as one long number."""
    width, count, total = len(wanted), len(rows) // len(wanted), 0
    for first in range(0, width, _COLUMNS_AT_ONCE):
        columns = range(width)[first : first + _COLUMNS_AT_ONCE]
        part = sum(int.from_bytes(rows[at::width].translate(_bits_apart_from(wanted[at]))) for at in columns)
        widened = bytearray(2 * count)
        widened[1::2] = part.to_bytes(count)
        total += int.from_bytes(widened)
    return total.to_bytes(2 * count).decode("utf-16-be")


def _bits_apart_from(byte: int) -> bytes:
    """A table for `translate`."""
    return (int.from_bytes(_BYTES) ^ int.from_bytes(bytes([byte]) * 256)).to_bytes(256).translate(_ONES_IN_BYTE)
