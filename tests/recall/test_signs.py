import random

import numpy as np
import pytest

from cued.recall.signs import by_agreement, signs


@pytest.mark.parametrize("size", [8, 64, 100, 384])
def test_signs_are_laid_out_as_in_the_packs_on_disk(size):
    vector = random.Random(size).randbytes(size - 2) + b"\0\x80"
    bits = np.pad(np.frombuffer(vector, np.int8) > 0, (0, -size % 64))
    assert signs(vector) == np.packbits(bits).tobytes()


@pytest.mark.parametrize("width", [8, 48, 128])
def test_rows_come_in_the_order_of_how_many_bits_differ(width):
    chance = random.Random(width)
    wanted = chance.randbytes(width)
    rows = [bytes(255 - byte for byte in wanted), *(chance.randbytes(width) for _ in range(300)), wanted]
    apart = [(int.from_bytes(row) ^ int.from_bytes(wanted)).bit_count() for row in rows]
    assert list(by_agreement(b"".join(rows), wanted)) == sorted(range(len(rows)), key=apart.__getitem__)
    assert list(by_agreement(b"", wanted)) == []
