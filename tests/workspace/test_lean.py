"""Each stand-in does what the standard module does."""

import hashlib
import json
import subprocess
import sys
import typing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cued
from cued.workspace.activity import Read
from cued.workspace.lean import hashlib as lean_hashlib
from cued.workspace.lean import json as lean_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)


@given(VALUES, st.sampled_from([{}, {"ensure_ascii": False}, {"separators": (",", ":")}]))
def test_json_is_written_and_read_alike(value, options):
    text = lean_json.dumps([value, Read("a")], **options)
    assert text == json.dumps([value, Read("a")], **options)
    assert repr(lean_json.loads(text)) == repr(json.loads(text))


@pytest.mark.parametrize("data", [' {"a": 1}\n', b"\xef\xbb\xbf[1]", "[1]".encode("utf-16"), b'"\xed\xa0\x80"', b"1\0"])
def test_odd_json_is_read_alike(data):
    assert lean_json.loads(data) == json.loads(data)


@pytest.mark.parametrize("data", ["", "{", "[1] 2", '"\n"', "\x0c1", b'"\xff"', "\ufeff1", None])
def test_bad_json_is_refused_alike(data):
    with pytest.raises((ValueError, TypeError)) as standard:
        json.loads(data)
    with pytest.raises(standard.type) as lean:
        lean_json.loads(data)
    assert str(lean.value) == str(standard.value)


def test_what_json_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="set is not JSON serializable"):
        lean_json.dumps({"a": {1}})


@pytest.mark.parametrize("name", lean_hashlib.__all__)
@given(st.binary())
def test_hashes_are_alike(name, data):
    assert getattr(lean_hashlib, name)(data).hexdigest() == getattr(hashlib, name)(data).hexdigest()


def test_the_public_records_keep_their_annotations():
    assert "run" in typing.get_args(typing.get_type_hints(cued.ToolCall)["action"])


def test_every_module_loads_with_the_blanks_that_a_hook_has_for_typing():
    package = Path(cued.__file__).parent
    users = [file for file in package.rglob("*.py") if "cued.workspace.lean" in file.read_text(encoding="utf-8")]
    names = [".".join(file.relative_to(package.parent).with_suffix("").parts) for file in users]
    code = f"import site; site.main(); import {', '.join(name.removesuffix('.__init__') for name in names)}"
    subprocess.run([sys.executable, "-I", "-S", "-c", code], check=True)
