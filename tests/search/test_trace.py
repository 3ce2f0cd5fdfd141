import pytest

from cued.workspace.text import count_tokens


def edges(answer, relation):
    return [("" if e["certain"] else "? ") + f"{e['path']} {e['symbol']}".strip() for e in answer.as_json()[relation]]


def test_callers_and_importers_are_followed_through_aliases_and_modules(shop, ask):
    answer = ask("trace", "backoff_delay")
    assert edges(answer, "callers") == [
        "shop/net.py Client.send",
        "shop/orders.py place_order",
        "tests/test_retry.py test_a_failed_upload_sleeps_before_it_is_tried_again",
    ]
    assert [each["line"] for each in answer.as_json()["callers"]] == [16, 11, 5]
    assert edges(answer, "importers") == ["shop/net.py", "shop/orders.py", "tests/test_retry.py"]
    assert edges(answer, "callees") == ["shop/retry.py MAX_ATTEMPTS"]


def test_callees_include_inherited_methods_and_no_library_namesake(shop, ask):
    shop.write("shop/store.py", "class Store:\n    def dumps(self): ...\n")
    assert edges(ask("trace", "Client.send"), "callees") == [
        "shop/net.py Transport.close",
        "shop/retry.py backoff_delay",
    ]


def test_a_call_on_an_unknown_value_is_marked_and_a_call_of_a_namesake_is_left_out(shop, ask):
    assert edges(ask("trace", "Ledger.close"), "callers") == ["? shop/orders.py place_order"]
    assert edges(ask("trace", "Transport.close"), "callers") == [
        "shop/net.py Client.send",
        "? shop/orders.py place_order",
    ]


def test_an_ambiguous_name_is_said_to_be(shop):
    assert shop.json("trace", "close")["ambiguous"]
    text = shop.cued("trace", "close").stdout
    assert "ambiguous" in text
    assert "shop/net.py:17 Client.send [shop/net.py::Transport.close]" in text


def test_calling_a_class_calls_its_constructor(shop, ask):
    assert edges(ask("trace", "Client.__init__"), "callers") == ["shop/orders.py place_order"]


def test_a_parameter_or_a_local_function_hides_the_name(shop, ask):
    shop.write("other.py", "def a(describe):\n    describe()\ndef b():\n    def describe(): ...\n    describe()\n")
    assert edges(ask("trace", "shop/retry.py::describe"), "callers") == []


def test_a_guessed_name_is_offered_and_not_traced(shop, ask):
    answer = ask("trace", "backoff")
    assert "NO EXACT MATCH" in answer.text
    assert answer.as_json()["callers"] == []


def test_classes_that_derive_from_each_other_end(project, ask):
    project.write("a.py", "class A(B):\n    def f(self):\n        self.g()\nclass B(A):\n    def g(self): ...\n")
    assert edges(ask("trace", "B.g"), "callers") == ["a.py A.f"]


@pytest.mark.parametrize(
    ("files", "name", "caller"),
    [
        ({"a.ts": "export function drain() {}\n", "b.ts": "import {drain as d} from './a'\nfunction use() { d() }\n"},
         "drain", "b.ts use"),
        ({"a.js": "export default function drain() {}\n", "b.js": "import d from './a.js'\nfunction use() { d() }\n"},
         "drain", "b.js use"),
        ({"a.js": "function drain() {}\nmodule.exports = {drain}\n",
          "b.js": "const {drain} = require('./a')\nfunction use() { drain() }\n"}, "drain", "b.js use"),
        ({"a.go": "package a\ntype P struct{}\nfunc (p *P) drain() {}\n",
          "b.go": "package a\nfunc (q *P) use() { q.drain() }\n"},
         "P.drain", "b.go P.use"),
        ({"go.mod": "module x.test/m\n", "a/a.go": "package a\nfunc Drain() {}\n",
          "b.go": 'package m\nimport "x.test/m/a"\nfunc use() { a.Drain() }\n'}, "Drain", "b.go use"),
        ({"src/a.rs": "pub fn drain() {}\n", "src/lib.rs": "mod a;\nuse crate::a::drain;\nfn run() { drain(); }\n"},
         "drain", "src/lib.rs run"),
        ({"A.java": "class A { void drain() {} }\n", "B.java": "class B extends A {\n void use() { drain(); }\n}\n"},
         "drain", "B.java B.use"),
        ({"a.c": "int drain(void) { return 0; }\n", "b.c": "int use(void) { return drain(); }\n"},
         "drain", "? b.c use"),
        ({"a.rb": "class A\n  def empty?; end\n  def use\n    self.empty?\n  end\nend\n"},
         "empty?", "a.rb A.use"),
    ],
)  # fmt: skip
def test_callers_in_other_languages(project, ask, files, name, caller):
    for path, source in files.items():
        project.write(path, source)
    assert edges(ask("trace", name), "callers")[:1] == [caller]


def test_many_callers_leave_room_for_callees(shop, ask):
    shop.write("many.py", "from shop.retry import backoff_delay\n" + "backoff_delay(1)\n" * 400)
    text = ask("trace", "backoff_delay", budget=400).text
    assert count_tokens(text) <= 400
    assert "more left out" in text
    assert "MAX_ATTEMPTS" in text
