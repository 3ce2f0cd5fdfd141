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
    "rb": PY_TYPES.replace(":\n", "\n").replace("(self): ...", "; end\nend"),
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
        ("go", "func use(all []B) { for _, b := range all { b.Clear() } }"),
        ("go", "func use(all map[string]*B) { all[\"a\"].Clear() }"),
        ("go", "func use(x, b B) { defer b.Clear() }"),
        ("go", "var g B\nfunc use() { g.Clear() }"),
        ("ts", "function use(all: B[]) { for (const b of all) b.Clear() }"),
        ("ts", "function use(all: Array<B>) { all[0].Clear() }"),
        ("ts", "function use(all: B[]) { all.forEach(x => x.Clear()) }"),
        ("ts", "const use = (x: B) => x.Clear()"),
        ("ts", "function use(x = new B()) { x.Clear() }"),
        ("ts", "function use<T extends B>(x: T) { x.Clear() }"),
        ("ts", "class H {\n get x(): B { return new B() }\n use() { this.x.Clear() }\n}"),
        ("ts", "const make = (): B => new B()\nfunction use() { make().Clear() }"),
        ("py", "def use(all: list[B]):\n    for x in all:\n        x.Clear()"),
        ("py", "def use():\n    B().Clear()"),
        ("py", "class H:\n  @property\n  def x(self) -> B: ...\n  def use(self):\n    self.x.Clear()"),
        ("py", "async def make() -> B: ...\nasync def use():\n    x = await make()\n    x.Clear()"),
        ("java", "class H {\n void use(B x) { x.Clear(); }\n}"),
        ("java", "class H {\n void use() { try (B x = open()) { x.Clear(); } }\n}"),
        ("java", "class H {\n void use(Object o) { if (o instanceof B x) x.Clear(); }\n}"),
        ("java", "record H(B x) {\n void use() { x.Clear(); }\n}"),
        ("cs", "class H {\n void use(B[] all) { foreach (B x in all) x.Clear(); }\n}"),
        ("cs", "class H {\n void use(List<B> all) { foreach (var x in all) x.Clear(); }\n}"),
        ("cs", "class H {\n void use(object o) { if (o is B x) x.Clear(); }\n}"),
        ("cs", "class H {\n void use() { using (var x = new B()) { x.Clear(); } }\n}"),
        ("rs", "struct H { x: B }\nimpl H {\n fn run(&self) { self.x.Clear(); }\n}"),
        ("rs", "fn run() { let mut x = B::new(); x.Clear(); }"),
        ("rs", "fn run(x: B) { B::Clear(&x); }"),
        ("rs", "fn make() -> Result<B, E> {}\nfn run() { let x = make()?; x.Clear(); }"),
        ("rs", "fn run(all: Vec<B>) { for x in &all { x.Clear(); } }"),
        ("cc", "void use() { B x; x.Clear(); }"),
        ("cc", "void use(B& x) { x.Clear(); }"),
        ("cc", "void use() { auto x = new B(); x->Clear(); }"),
        ("cc", "void use() { auto x = std::make_unique<B>(); x->Clear(); }"),
        ("cc", "void use(std::vector<B> all) { for (B& x : all) x.Clear(); }"),
        ("kt", "class H(val x: B) {\n fun use() { x.Clear() }\n}"),
        ("kt", "fun make(): B = B()\nfun use() { make().Clear() }"),
        ("kt", "class H {\n val x = B()\n fun use() { x.Clear() }\n}"),
        ("php", "function run() { $x = new B(); $x->Clear(); }"),
        ("php", "class H {\n private B $x;\n function run() { $this->x->Clear(); }\n}"),
        ("rb", "def use\n  x = B.new\n  x.Clear\nend"),
        ("rb", "class H\n  def initialize\n    @x = B.new\n  end\n  def use\n    @x.Clear\n  end\nend"),
        ("cs", "class H {\n void use(List<int> x, B b) { x.Clear();\n b.Clear(); }\n}"),
        ("rs", "fn run(x: Vec<u8>, b: B) { x.Clear();\n b.Clear(); }"),
        ("kt", "fun use(x: List<Int>, b: B) { x.Clear()\n b.Clear() }"),
        ("cc", "void use(std::string x, B b) { x.Clear();\n b.Clear(); }"),
        ("ts", "async function f(): Promise<B> {}\nasync function use() { const x = await f(); x.Clear() }"),
        ("ts", "class H {\n constructor(public x = new B()) {}\n use() { this.x.Clear() }\n}"),
        ("ts", "function use(all: undefined | Map<string, B>) { all?.get('a')?.Clear() }"),
        ("ts", "class H extends A {\n filter(): B {}\n}\nfunction use(h: H) { h.filter().Clear() }"),
        ("ts", "function use(all: B<string>[]) { all.shift()!.Clear() }"),
        ("ts", "function use() { const x: B = make(() => x.Clear()) }"),
        ("go", "type W interface { B() B }\nfunc use(w W) { w.B().Clear() }"),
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
        ("go", "func use(x B, all []A) { for _, x := range all { x.Clear() } }", ["certain"]),
        ("ts", "function use<T extends A>(x: T) { x.Clear() }", ["certain"]),
        ("ts", "function f<T extends B>() {}\nfunction use<T>(x: T) { x.Clear() }", ["?"]),
        ("ts", "function use<T extends T>(x: T) { x.Clear() }", ["?"]),
        ("ts", "function use(x: B, all) { all.forEach(x => x.Clear()) }", ["?"]),
        ("py", "def use(all: dict[B, A]):\n    for x in all.values():\n        x.Clear()", ["?"]),
        ("rs", "fn run(x: &dyn Wipe) { x.Clear(); }", ["?"]),
        ("go", 'import "x.test/lib"\nfunc use() { lib.Must(1).Clear() }', ["?"]),
        ("go", 'import "x.test/lib"\nfunc use() { x := lib.NewPool(); x.Clear() }', []),
        ("ts", "function use(x: A | B) { x.Clear() }", ["?"]),
        ("ts", "function use(x: B, all: A[]) { all.forEach(x => x.Clear()) }", ["certain"]),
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


@pytest.mark.parametrize(
    ("extension", "source"),
    [
        ("rs", "struct R { param: u8 }\nimpl R {\n fn param(&self) -> u8 { self.param }\n}"),
        ("py", "class Req:\n  def param(self): ...\ndef f(args):\n  return args.param"),
        ("js", "class Req {\n param() {}\n}\nfunction f(args) { return args.param }"),
        ("go", "package a\ntype Req struct{}\nfunc (r Req) param() {}\nfunc f() { args := g(); h(args.param) }"),
        ("java", "class Req {\n void param() {}\n}\nclass H { int f(Object args) { return g().param + req.param; } }"),
        ("cs", "class Req {\n void param() {}\n}\nclass H { int f() { return g().param; } }"),
        ("kt", "class Req {\n fun param() {}\n}\nfun f() = g().param + req.param"),
        ("cc", "class Req {\n int param() { return 1; }\n};\nint f() { return g().param; }"),
    ],
)
def test_a_field_is_no_use_of_a_method_in_any_language(project, ask, extension, source):
    project.write(f"a.{extension}", f"{source}\n")
    answer = ask("trace", "param").as_json()
    assert (len(answer["definitions"]), answer["callers"]) == (1, [])


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.cs", "static class E {\n static void Wipe(this List<int> x) {}\n void F(List<int> y) { y.Wipe(); }\n}"),
        ("a.rs", "impl E for Vec<u8> {\n fn Wipe(&self) {}\n}\nfn f(y: Vec<u8>) { y.Wipe(); }"),
        ("a.kt", "fun List<Int>.Wipe() {}\nfun f(y: List<Int>) { y.Wipe() }"),
    ],
)
def test_a_method_that_is_added_to_a_library_type_keeps_its_callers(project, ask, path, source):
    project.write(path, f"{source}\n")
    assert len(marks(ask, "Wipe")) == 1


def test_a_method_of_an_object_does_not_hide_the_global_that_it_wraps(project, ask):
    project.write("a.js", "const timers = {\n  setTimeout(f) { return setTimeout(f) },\n}\n")
    assert marks(ask, "timers.setTimeout") == []


def test_an_unknown_receiver_may_be_a_returned_object_but_hardly_a_passed_one(project, ask):
    passed = "function pass(s) {\n  s.on({ Clear() {} })\n}\n"
    project.write("a.js", passed + "function make() {\n  return { Clear() {} }\n}\nfunction use(x) { x.Clear() }\n")
    assert marks(ask, "pass.Clear") == ["?"]
    project.write("b.js", TS_TYPES)
    assert (marks(ask, "pass.Clear"), marks(ask, "make.Clear")) == ([], ["?"])
