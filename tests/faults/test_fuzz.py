"""A short, seeded run of `benchmarks.fuzz`, and the inputs that it has found."""

import contextlib
from random import Random

import pytest

from benchmarks.fuzz.mutation import damaged
from benchmarks.fuzz.targets import targets
from cued.clients.payloads import paths
from cued.code.anchors import Ref, parse_ref
from cued.features.importing.statements import statements_in
from cued.workspace.errors import CuedError
from tests.support.shop import BACKOFF, CLAIM, save


@pytest.mark.parametrize(("in_a_session", "count"), [(False, 200), (True, 25)])
def test_no_damaged_input_crashes_a_parser(shop, monkeypatch, in_a_session, count):
    monkeypatch.chdir(shop.root)
    for name, target in targets(shop).items():
        chance = Random(name)
        if name.endswith("in a session") == in_a_session:
            target.run(target.samples[0])
            for _ in range(count):
                with contextlib.suppress(*[CuedError] * target.may_refuse):
                    target.run(damaged(target.samples, chance))


def test_a_line_number_of_thousands_of_digits_is_part_of_the_path():
    assert parse_ref(text := "a.py:" + "9" * 5000) == Ref(text)


def test_a_nul_in_a_command_hides_nothing(shop):
    assert save(shop, CLAIM, anchors=[BACKOFF]) in shop.shell("cd src\0 && cat *.py")


def test_a_path_longer_than_any_system_allows_is_dropped():
    assert paths("a/" * 2048, "a/" * 2049) == ("a/" * 2048,)


def test_a_passage_of_very_many_lines_stays_whole():
    assert [passage.text for passage in statements_in("ls\n" * 20_000)] == ["\n".join(["ls"] * 20_000)]


def test_a_comment_that_never_closes_hides_nothing():
    assert [passage.text for passage in statements_in("<!-- a -->One\n\nTwo <!-- b")] == ["One", "Two <!-- b"]
