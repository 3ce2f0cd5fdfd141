"""cued's entries go into any valid settings text and come out again, and the rest is untouched."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cued.install.json_settings import json_entry, json_hooks
from cued.install.json_text import parse
from cued.install.receipts import receipt_for
from cued.install.toml_settings import toml_table

HOOKS = json_hooks(
    "file",
    {"command": "/new/python -I -S /new/cued/gate.py client"},
    {"Start": "", "Tool": "Read"},
    {"": 10},
    comments=True,
)
SERVER = json_entry("file", "server", ("servers", "cued"), {"command": "é"}, comments=True)

words = st.text(st.characters(codec="utf-8") | st.sampled_from('"/*\\{,'), max_size=5)
values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
groups = st.lists(st.fixed_dictionaries({"hooks": st.lists(st.fixed_dictionaries({"command": words}), max_size=2)}))
documents = st.fixed_dictionaries(
    {},
    optional={
        "first": values,
        "hooks": st.dictionaries(st.sampled_from(["Start", "Tool", "Other"]), groups),
        "servers": st.dictionaries(st.sampled_from(["a", "b"]), values),
        "last": values,
    },
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(documents, st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans(), st.sampled_from(["", " // c, }", " /* c */"]))
def test_any_layout_is_kept_and_restored(document, indent, ascii_only, comment):
    original = json.dumps(document, indent=indent, ensure_ascii=ascii_only).replace("\n", f"{comment}\n")
    added = SERVER.add(HOOKS.add(original))
    result = parse(added, comments=True)

    assert SERVER.add(HOOKS.add(added)) == added
    assert len(HOOKS.commands(added)) == 2
    assert result["servers"] == document.get("servers", {}) | {"cued": {"command": "é"}}
    for event, foreign in document.get("hooks", {}).items():
        assert result["hooks"][event][: len(foreign)] == foreign
    assert all(result[key] == document[key] for key in document.keys() & {"first", "last"})

    cleaned = HOOKS.remove(SERVER.remove(added))
    assert "cued" not in json.dumps(parse(cleaned, comments=True))
    assert receipt_for("/file", original, cleaned).original(cleaned) == original


def test_an_old_entry_is_renewed_in_its_place_and_strays_are_dropped():
    old, foreign = {"command": "/old/python -E -P -m cued.hook client"}, {"command": "lint"}
    before = {"Start": [{"hooks": [old]}, {"hooks": [foreign, old]}], "Gone": [{"hooks": [old]}]}
    after = json.loads(HOOKS.add(json.dumps({"hooks": before})))["hooks"]
    assert list(after) == ["Start", "Tool"]
    assert "gate.py" in after["Start"][0]["hooks"][0]["command"]
    assert after["Start"][1:] == [{"hooks": [foreign]}]
    assert "/old/" not in json.dumps(after)


def test_what_the_user_added_to_cueds_server_is_kept():
    renewed = SERVER.add('{"servers": {"cued": {"command": "old", "env": {"A": "1"}}}}')
    assert json.loads(renewed)["servers"]["cued"] == {"command": "é", "env": {"A": "1"}}


@pytest.mark.parametrize(
    "original",
    [
        "",
        'model = "x"',
        '# mine\nmodel = "x"  # why\n\n[mcp.other]\ncommand = "y"\n\n\n[later]\nkey = 1\n',
        "[mcp.a]\nk = 1\n[between]\nk = 1\n[mcp.b]\nk = 1\n",
        'mcp = { other = { command = "y" } }\n',
        'mcp.other.command = "y"\nmodel = "x"\n',
        "[mcp]\n",
    ],
)
def test_a_toml_table_goes_in_and_out(original):
    edit = toml_table("file", "server", "mcp", "cued", {"command": "it's", "args": ["-m"]})
    added, before = edit.add(original), tomllib.loads(original)
    assert tomllib.loads(added) == before | {
        "mcp": before.get("mcp", {}) | {"cued": {"command": "it's", "args": ["-m"]}}
    }
    assert edit.add(added) == added
    cleaned = edit.remove(added)
    assert {"mcp": {}} | tomllib.loads(cleaned) == {"mcp": {}} | before
    assert cleaned.count("#") == original.count("#")
    assert receipt_for("/file", original, cleaned).original(cleaned) == original


def test_a_comment_that_follows_cueds_toml_table_outlives_it():
    edit = toml_table("file", "server", "mcp", "cued", {"command": "x"})
    assert (
        edit.remove(edit.add("") + "\n# Why this is set\n[later]\nkey = 1\n") == "# Why this is set\n[later]\nkey = 1\n"
    )
