import ast
import json
from pathlib import Path

import pytest

from benchmarks.search.locate import definitions
from cued.workspace.errors import CuedError
from cued.workspace.text import count_tokens


def found(answer):
    return [(each["path"], each["line"], each["symbol"]) for each in answer.as_json()["results"]]


@pytest.mark.parametrize(
    "name",
    ["send", "Client.send", "shop.net.Client.send", "shop.Client.send", "shop/net.py::Client.send", "Client::send",
     "Client#send", "`send()`", "def send", "./shop/net.py::Client.send", "shop/net.py::send", "net.py::send"],
)  # fmt: skip
def test_a_name_is_found_however_it_is_qualified(shop, ask, name):
    answer = ask("locate", name)
    assert found(answer) == [("shop/net.py", 15, "Client.send")]
    assert answer.as_json()["results"][0]["exact"]
    assert "def send(self, body):" in answer.text


@pytest.mark.parametrize(
    ("name", "match"),
    [
        ("Other.backoff_delay", "qualifier"),
        ("backoffDelay", "spelling"),
        ("backoff", "partial"),
        ("bakoff_dely", "similar"),
    ],
)
def test_an_inexact_match_is_labelled(shop, ask, name, match):
    answer = ask("locate", name)
    first = answer.as_json()["results"][0]
    assert (first["symbol"], first["exact"], first["match"]) == ("backoff_delay", False, match)
    assert "NO EXACT MATCH" in answer.text


def test_an_unknown_name_gives_no_result(shop, ask):
    answer = ask("locate", "zebra_crossing")
    assert answer.as_json() == {"results": [], "notes": []}
    assert "no definition" in answer.text


def test_source_comes_before_tests_and_data(project, ask):
    project.write("a.json", '{"build": 1}')
    project.write("tests/a.py", "def build(): ...\n")
    project.write("z.py", "def build(): ...\n")
    assert [path for path, _, _ in found(ask("locate", "build"))] == ["z.py", "tests/a.py", "a.json"]


@pytest.mark.parametrize(
    ("path", "source", "symbol"),
    [
        ("a.ts", "export class Pool {\n  drain(): void {}\n}\n", "Pool.drain"),
        ("a.js", "\nconst drain = () => 1\n", "drain"),
        ("a.go", "package a\nfunc (p *Pool) drain() {}\n", "Pool.drain"),
        ("a.rs", "impl Pool {\n    fn drain(&self) {}\n}\n", "Pool.drain"),
        ("Pool.java", "class Pool {\n  void drain() {}\n}\n", "Pool.drain"),
        ("a.c", "\nint drain(void) { return 0; }\n", "drain"),
        ("a.rb", "class Pool\n  def drain; end\nend\n", "Pool.drain"),
        ("a.py", "\ufeff\x0c# page\r\ndef drain(): ...\r\n", "drain"),
        ("größe 文件.py", "\ndef drain(): ...\n", "drain"),
    ],
)
def test_each_kind_of_file_gives_the_right_line(project, ask, path, source, symbol):
    project.write(path, source)
    answer = ask("locate", "drain")
    assert found(answer) == [(path, 2, symbol)]
    assert source.split("\n")[1].strip() in answer.text


def test_every_definition_that_ast_finds_in_a_real_package_is_located(project, ask):
    wanted = {}
    for file in Path(json.__file__).parent.glob("*.py"):
        project.write(file.name, file.read_text(encoding="utf-8"))
        named = definitions(ast.parse(file.read_bytes()))
        wanted |= {f"{file.name}::{name}": line for kind, name, line in named if kind == "definition"}
    assert len(wanted) > 25
    for ref, line in wanted.items():
        assert line in [each[1] for each in found(ask("locate", ref))], ref


def test_many_definitions_keep_to_the_budget_and_are_counted(project, ask):
    project.write("a.py", "".join(f"class C{n}:\n    def run(self): ...\n" for n in range(300)))
    answer = ask("locate", "run", budget=300)
    shown = answer.text.count("a.py:")
    assert count_tokens(answer.text) <= 300
    assert f"({300 - shown} more left out" in answer.text
    assert len(found(answer)) == 300


@pytest.mark.parametrize(
    ("query", "budget", "cause"), [(" \n", 0, "empty"), ("x" * 5000, 0, "limit"), ("x", -5, "at least")]
)
def test_bad_input_is_refused_with_its_cause(ask, query, budget, cause):
    with pytest.raises(CuedError, match=cause):
        ask("locate", query, budget=budget)


def test_notes_come_beside_the_result_with_their_state(shop):
    note = shop.remember("The delay is capped at a minute.", "--anchor", "shop/retry.py::backoff_delay")
    shop.remember("Only for logs.", "--anchor", "shop/retry.py::describe")
    shop.replace("shop/retry.py", "60", "90")
    answer = shop.json("locate", "backoff_delay")
    assert [(each["id"], each["state"]) for each in answer["notes"]] == [(note, "changed")]
    text = shop.cued("locate", "backoff_delay", cwd="tests").stdout
    assert text.index("shop/retry.py:4") < text.index("CHANGED") < text.index("capped at a minute")


def test_a_note_on_deleted_code_still_answers_for_its_name(shop, ask):
    shop.remember("The delay is capped at a minute.", "--anchor", "shop/retry.py::backoff_delay")
    shop.write("shop/retry.py", "")
    assert "MISSING" in ask("locate", "backoff_delay").text
