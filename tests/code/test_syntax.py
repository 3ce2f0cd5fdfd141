"""Damaged files, limits and the scheme."""

import random
from hashlib import blake2b
from importlib.metadata import version

import pytest

from cued.code.limits import MAX_BYTES
from cued.code.syntax import NORMALISATION, parse
from tests.code.language_samples import SAMPLES, read

CODE = [path for path in SAMPLES if read(path).language.is_code]


def longest_symbol(path):
    return max(read(path).symbols(), key=lambda each: (each.kind != "class", each.spans[-1][1] - each.spans[-1][0]))


@pytest.mark.parametrize("path", SAMPLES)
def test_one_symbol_is_found_alone_as_it_is_among_all(path):
    whole = read(path)
    for symbol in whole.symbols():
        alone = read(path)
        assert (alone.symbol(symbol.name), alone.fingerprint(symbol.name)) == (symbol, whole.fingerprint(symbol.name))
    assert read(path).fingerprint("absent") is None


@pytest.mark.parametrize("path", SAMPLES)
def test_tokens_come_in_the_order_of_their_lines(path):
    tokens = read(path).tokens()
    assert [each.line for each in tokens] == sorted(each.line for each in tokens)
    assert tokens[-1].last_line <= SAMPLES[path].count("\n")


@pytest.mark.parametrize("path", SAMPLES)
def test_a_conflict_at_any_line_of_a_symbol_is_never_the_same(path):
    lines, symbol = SAMPLES[path].split("\n"), longest_symbol(path)
    original, (first, last) = read(path).fingerprint(symbol.name), symbol.spans[-1]
    for at in range(first - 1, last):
        conflict = ["<<<<<<< HEAD", lines[at], "=======", "other", ">>>>>>> topic"]
        parsed = read(path, "\n".join([*lines[:at], *conflict, *lines[at + 1 :]]))
        found = parsed.fingerprint(symbol.name)
        assert not parsed.sound
        assert found is None or found.digest != original.digest, lines[at]


def test_a_conflict_over_a_new_decorator_is_not_sound():
    assert not read("a.py", "<<<<<<< HEAD\n@cache\n=======\n>>>>>>> topic\ndef f(): pass").fingerprint("f").sound


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [("a.cpp", "struct A { operator bool() {} };", "A.operator bool"), ("a.md", "# The `Ref`s #", "The Ref`s")],
)
def test_a_name_with_spaces_or_marks_is_found_alone(path, text, name):
    assert read(path, text).symbol(name)


@pytest.mark.parametrize("path", CODE)
def test_junk_inside_a_symbol_is_never_the_same(path):
    chance, lines, symbol = random.Random(path), SAMPLES[path].split("\n"), longest_symbol(path)
    original, (first, last) = read(path).fingerprint(symbol.name), symbol.spans[-1]
    for _ in range(60):
        at, junk = (
            chance.randrange(first, max(last - 1, first + 1)),
            chance.choice([*"(){}[]\"'", "else", "= =", "x y z"]),
        )
        margin = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
        found = read(path, "\n".join([*lines[:at], margin + junk, *lines[at:]])).fingerprint(symbol.name)
        assert found is None or found.digest != original.digest, (lines[at], junk)


@pytest.mark.parametrize("text", ["def f():\n    a\n      b\n", "def f():\n    a\n    b\n  c\n"])
def test_indentation_that_python_refuses_is_never_the_same(text):
    assert (
        read("a.py", text).fingerprint("f").digest != read("a.py", "def f():\n    a\n    b\n").fingerprint("f").digest
    )


@pytest.mark.parametrize(
    ("path", "good", "bad"),
    [
        ("a.py", "def f():\n    return 1\n", "\ndef g(:\n    pass\n"),
        ("a.js", "function f() {\n  return 1\n}\n", "\nfunction g( {\n  if (\n"),
        ("a.rs", "fn f() {\n    1\n}\n", "\nimpl A {\n    fn g() { (\n"),
    ],
)
def test_an_error_elsewhere_leaves_a_symbol_alone(path, good, bad):
    broken = read(path, good + bad)
    assert not broken.sound
    assert broken.fingerprint("f") == read(path, good).fingerprint("f")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.txt", "no grammar"),
        ("a.py", "x = 1\0"),
        ("a.py", "#" * MAX_BYTES + "\n"),
        ("a.py", "x = " + "(" * 20_000),
        ("a.py", "x = " + "a = " * 5000 + "1"),
        ("a.jsx", "x = " + "<a>" * 5000 + "</a>" * 5000),
        ("a.json", '{"a":' * 5000 + "1" + "}" * 5000),
        ("a.yaml", "- " * 1000 + "a"),
        ("a.yaml", "".join(" " * depth + "a:\n" for depth in range(300))),
        ("a.md", "> " * 1000 + "a"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_safely_is_refused(path, text):
    assert parse(path, text.encode()) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "f = " + "[" * 400 + "]" * 400),
        ("a.py", "f = 1" + " + 1" * 1500),
        ("a.py", "f = 1\n" + "x = g(1)\n" * 5000),
        ("a.rs", "fn f() {" + "m!(" * 200 + "1 + 1" + ")" * 200 + "}"),
        ("a.yaml", "f:\n" + "".join(" " * depth + "a:\n" for depth in range(1, 90))),
    ],
    ids=lambda value: value[:12],
)
def test_deep_or_long_code_within_the_limits_is_read(path, text):
    assert read(path, text).fingerprint("f").sound


def test_bytes_that_are_not_utf_8_still_count():
    one, other = (parse("a.py", b"f = '%c'" % byte).fingerprint("f") for byte in (0xE8, 0xE9))
    assert one.digest != other.digest


def test_the_scheme_names_the_normalisation_and_the_grammar():
    assert read("cart.go").scheme == f"{NORMALISATION}/go-{version('tree-sitter-go')}"


def test_digests_change_only_with_the_scheme():
    """If this fails while the samples and grammars are the same, raise NORMALISATION; then record the new values."""
    paths = [path for path in SAMPLES if path != "Cart.swift"]
    found = [read(path).fingerprint(symbol.name)[:2] for path in paths for symbol in read(path).symbols()]
    assert (NORMALISATION, blake2b(repr(found).encode(), digest_size=6).hexdigest()) == (1, "1438549f9c36")
    assert read("Cart.swift").fingerprint("Cart").digest == "b8221f9555d1de98"
