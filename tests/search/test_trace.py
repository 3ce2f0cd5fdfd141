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


GO_TYPES = "package a\ntype A struct{}\nfunc (a *A) Clear() {}\ntype B struct{}\nfunc (b *B) Clear() {}\n"
TS_TYPES = "export class A {\n  Clear() {}\n}\nexport class B {\n  Clear() {}\n}\n"
PY_TYPES = "class A:\n    def Clear(self): ...\nclass B:\n    def Clear(self): ...\n"
CLASSES = "class A {\n  void Clear() {}\n}\nclass B {\n  void Clear() {}\n}\n"
RUST_TYPES = "".join(f"struct {t};\nimpl {t} {{\n fn new() -> Self {{}}\n fn Clear(&self) {{}}\n}}\n" for t in "AB")
TYPES = {
    "go": GO_TYPES, "ts": TS_TYPES, "js": TS_TYPES, "py": PY_TYPES, "java": CLASSES, "cs": CLASSES, "rs": RUST_TYPES,
    "cc": CLASSES.replace("\n}", "\n};"), "kt": CLASSES.replace("void", "fun"),
    "php": "<?php\n" + CLASSES.replace("void", "function"),
}  # fmt: skip


def marks(ask, name):
    return ["certain" if each["certain"] else "?" for each in ask("trace", name).as_json()["callers"] if each["call"]]


@pytest.mark.parametrize(
    ("extension", "use"),
    [
        ("go", "func use(b B) { b.Clear() }"),
        ("go", "func use() { b := &B{}; b.Clear() }"),
        ("go", "func use() { var b B; b.Clear() }"),
        ("go", "func use() { b := new(B); b.Clear() }"),
        ("go", "func open() (*B, error) { return nil, nil }\nfunc use() { b, _ := open(); b.Clear() }"),
        ("go", "type H struct { b *B }\nfunc (h *H) use() { h.b.Clear() }"),
        ("go", "type H struct { *B }\nfunc use(h H) { h.Clear() }"),
        ("go", "func use(x A) { func(x B) { x.Clear() }(B{}) }"),
        ("go", "func use(x A) { { x := B{}; x.Clear() } }"),
        ("ts", "function use(b: B | undefined) { b?.Clear() }"),
        ("ts", "class H {\n constructor(private b: B) {}\n use() { this.b.Clear() }\n}"),
        ("ts", "function make(): B { return new B() }\nfunction use() { make().Clear() }"),
        ("ts", "function use(x: unknown) { (x as B).Clear() }"),
        ("js", "const b = new B()\nfunction use() { b.Clear() }"),
        ("js", "class H {\n constructor() { this.b = new B() }\n use() { this.b.Clear() }\n}"),
        ("py", "def use(b: 'B | None'):\n    b.Clear()"),
        ("py", "class H:\n  def __init__(self, b: B):\n    self.b = b\n  def use(self):\n    self.b.Clear()"),
        ("java", "class H {\n B b;\n void use() { b.Clear(); }\n}"),
        ("java", "class H {\n void use() { var b = new B(); b.Clear(); }\n}"),
        ("cs", "class H {\n void use() { var b = new B(); b.Clear(); }\n}"),
        ("cs", "class H {\n B Held { get; }\n void use() { Held.Clear(); }\n}"),
        ("rs", "fn run(b: &mut Box<B>) { b.Clear(); }"),
        ("rs", "fn run(x: A) { let x = B::new(); x.Clear(); }"),
        ("cc", "void use(const B* b) { b->Clear(); }"),
        ("kt", "fun use(b: B?) { b?.Clear() }"),
        ("kt", "fun use() {\n val b = B()\n b.Clear()\n}"),
        ("php", "function run(B $b) { $b->Clear(); }"),
    ],
)  # fmt: skip
def test_the_evident_type_of_a_receiver_settles_whose_method_is_called(project, ask, extension, use):
    project.write(f"a.{extension}", f"{TYPES[extension]}{use}\n")
    assert (marks(ask, "A.Clear"), marks(ask, "B.Clear")) == ([], ["certain"])


@pytest.mark.parametrize(
    ("extension", "use", "expected"),
    [
        ("go", 'import "bytes"\nfunc use(b *bytes.Buffer) { b.Clear() }', []),
        ("go", "type H struct { Clear func() }\nfunc use(h H) { h.Clear() }", []),
        ("go", "type I interface {\n Clear()\n Close()\n}\nfunc use(i I) { i.Clear() }", []),
        ("ts", "function use(m: Map<string, A>) { m.Clear() }", []),
        ("ts", "function use() { Atomics.Clear() }", []),
        ("py", "class Cache:\n    def Clear(self): ...\ndef use(cache):\n    cache.Clear()", []),
        ("py", "def use():\n    seen = []\n    seen.Clear()", []),
        ("go", "type I interface { Clear() }\nfunc use(i I) { i.Clear() }", ["?"]),
        ("go", 'import "x.test/lib"\nfunc use(c lib.Clearer) { c.Clear() }', ["?"]),
        ("go", "type Alias = A\nfunc use(a Alias) { a.Clear() }", ["?"]),
        ("go", "func use(x B, all []A) { for _, x := range all { x.Clear() } }", ["?"]),
        ("ts", "function use<T extends A>(x: T) { x.Clear() }", ["?"]),
        ("ts", "function use(x: A | B) { x.Clear() }", ["?"]),
        ("ts", "function use(x: B, all: A[]) { all.forEach(x => x.Clear()) }", ["?"]),
        ("js", "function use(a) { let x = new B(); x = a; x.Clear() }", ["?"]),
        ("py", "def use(a):\n    x = B()\n    if a:\n        x = a\n    x.Clear()", ["?"]),
        ("py", "def use():\n    x = x.next\n    x.Clear()", ["?"]),
    ],
)  # fmt: skip
def test_a_caller_is_left_out_only_where_its_receiver_cannot_be_of_that_type(project, ask, extension, use, expected):
    project.write(f"a.{extension}", f"{TYPES[extension]}{use}\n")
    assert marks(ask, "A.Clear") == expected


def test_a_call_on_a_base_class_may_reach_an_override(project, ask):
    project.write("a.py", PY_TYPES.replace("class B:", "class B(A):") + "def use(a: A):\n    a.Clear()\n")
    assert (marks(ask, "A.Clear"), marks(ask, "B.Clear")) == (["certain"], ["?"])


def test_a_field_is_no_use_of_a_method_but_a_property_and_a_callback_are(project, ask):
    project.write(
        "a.ts",
        """\
        export class Req {
          param() {}
          get url() { return "" }
        }
        function field(args) { return args.param + args.url }
        function callback(r: Req) { return r.param }
        """,
    )
    assert edges(ask("trace", "Req.param"), "callers") == ["a.ts callback"]
    assert edges(ask("trace", "Req.url"), "callers") == ["? a.ts field"]
