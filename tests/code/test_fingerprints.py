"""What changes a fingerprint and what does not. In the tables, the symbol is always `f`."""

import random
import re

import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment

from tests.code.language_samples import SAMPLES, read

SAME = {
    "py": [
        ('def f():\n    """Doc of f\' kind."""\n    return 1  # one', "def f():\n\treturn (1)"),
        ("def f(a, b): return g(a, b); h()", "def f(\n  a,\n  b,\n):\n  return g(\n a, b,\n )\n  h()"),
        ("f = 'it\\'s' u'\\xAB'", 'f = "it\'s\\xab"'),
        ("f = f'{a+b}' 'x{'", 'f = F"{a + b}x{{"'),
        ("f = 0XFF, 1E5, 1.", "f = (0xFF, 1e5, 1.0)"),
        ("class f():\n  x: a[b] | c | d", "class f:\n  x: (\n a[b] | c | d\n )"),
        ("def f():\n  with a as b, \\\n c: pass", "def f():\n  with (\n a as b,\n c,\n ):\n    pass"),
        ("def f():\n  for (a, b) in c: del (a)", "def f():\n  for a, b in c:\n    del a"),
    ],
    "js": [
        ("/** Doc. */\nconst f = x => { return 'a' /* b */ }", 'const f = (x) => {\n  return "a";\n};'),
        ("const f = {'a': 1.50, b: new B, c: /x/ig, d: 1.0}", "const f = { a: 1.5, b: new B(), c: /x/gi, d: 1, };"),
        ("const f = a && (b && c) || d % 2 * 3", "const f = (a && b && c) || (d % 2) * 3;"),
        ("const e = 1, f = 2", "const f = 2"),
        ("const f = <a b='c'>one two <i/></a>", 'const f = (\n<a b="c">\n one\n two{" "}\n <i />\n {/* x */}\n</a>\n)'),
        ("const f = `a ${b+'c'}`", 'const f = `a ${b + "c"}`'),
        ("class f {\n  #a;\n\n  constructor() {}\n}", "class f {\n  #a\n\n  constructor() {}\n}"),
    ],
    "ts": [
        ("type f = A | (B | C)", "type f =\n  | A\n  | B\n  | C;"),
        ("interface f { 'a': 1, b(): void }", "interface f {\n  a: 1;\n  b(): void;\n}"),
        ("interface f {\n  (a: A): B;\n  <T>(a: T): B;\n}", "interface f {\n  (a: A): B\n  // T\n  <T>(a: T): B\n}"),
        ("enum E { a, f, z }", "enum E { b, f }"),
    ],
    "go": [
        (
            "// Doc.\nfunc f() (int) { if (a) { b(); c() }; return 0XF }",
            "func f() int {\nif a {\nb()\nc()\n}\nreturn 0xF\n}",
        ),
        ("var f = T{1, 2}", "var f = T{\n1,\n2,\n}"),
        ("const f = 1", "const (\ne = 0\nf = 1\n)"),
    ],
    "rs": [
        ("/// Doc.\nfn f<T>() where T: A { g(|x| x) }", "fn f<T>()\nwhere\n T: A,\n{\n g(|x| {\n x\n })\n}"),
        (
            "fn f() { match a { B | _ => b(), _ => return } }",
            "fn f() { match a { | B | _ => { b() } | _ => { return; } } }",
        ),
        ("fn f() { m!(g(a), |x| x); }", "fn f() { m!(g(\n a,\n ), |x| { x },); }"),
        ("#[derive(A)]\n#[derive(B)]\nstruct f;", '#[derive(A, B)]\n#[doc = "x"]\nstruct f;'),
        ("fn f() { #[c] use b::{y, x}; use a::{z}; }", "fn f() { use a::z; #[c] use b::{x, y}; }"),
        ('const f: &str = "a \\\n  b";', 'const f: &str = "a \\\n      b";'),
    ],
    "java": [
        ("/** Doc. */ final public class f { A a = (x) -> (1L); }", "public final class f {\n A a = x -> 1l;\n}"),
        ('class f { A a = """\n  x\n  """; }', 'class f {\n A a = """\n      x\n      """;\n}'),
    ],
    "c": [
        ('char* f(void) { return ("a b"); } // x', 'char *\nf(void)\n{\n\treturn "a "\n "b";\n}'),
        ("#define f(x) (x+1) // y", "#  define f(x) \\\n  (x + 1)"),
        ("API MORE int f(int a, int b) { /* x */ return a; }", "API MORE int\nf(int a,\n  int b)\n{\n  return a;\n}"),
    ],
    "cpp": [("template<class T> T& f(T& a){return (a);}", "template <class T>\nT &f(T &a) {\n  return a;  // a\n}")],
    "cs": [
        (
            "/// Doc.\nclass f { static public int A => (1); }",
            "class f\n{\n#region a\npublic static int A => 1;\n#endregion\n}",
        )
    ],
    "rb": [
        ("def f()\n  g 'a', 1 # x\nend", 'def f\n  g(\n"a",\n1,\n)\nend'),
        ("def f; a.each { |x| x }; if a then b end; end", "def f\n a.each do |x|\n x\n end\n if a\n b\n end\nend"),
    ],
    "php": [
        (r"function f() { list($a) = '\s\\ $'; }", r'function f() { [$a] = "\s\\ \$"; }'),
        ('function f() { return array("a", TRUE, new B); } # x', "function f()\n{\n return ['a', true, new B(),];\n}"),
    ],
    "kt": [("/** Doc. */\nfun f(a: Int) { g((a)); h() }", "fun f(\n a: Int,\n) {\n g(a)\n h()\n}")],
    "sh": [
        ("function f { a 'b'; c `d`; } # x", 'f() {\n  a \\\n  "b"\n  c $(d)\n}'),
        ('f() { case a in (b) c "$( d )"\nesac; }', 'f() {\n case a in\n b) c "$(d)" ;;\n esac\n}'),
    ],
    "yaml": [
        ("f:\n  a: 'b' # x\n  c:\n  - d e", '"f":\n    a: b\n\n    c:\n        - "d\n          e"'),
        ("f: |\n  a\n   b\ng: 1", "f: | # x\n      a\n       b\n\ng: 2"),
        ("f: >\n  a b\n", "f: >\n  a\n  b\n"),
    ],
    "toml": [("[f] # x\na='b'\nc=[1,2]\n[g]", '[f]\n"a" = "b"\n\nc = [\n 1, # y\n 2,\n]\n[g]\nh = 1')],
    "json": [('{"f":{"a":["é"]}}', '{\n  // x\n  "e": 1,\n  "f": {\n    "a": [\n      "\\u00e9"\n    ]\n  }\n}')],
    "md": [
        ("# f\n\n*a* b\nc\n\n* d\n\n<!-- x -->\n\n# g", "f\n===\n\n_a_\nb c\n\n- d\n"),
        ("# f\n\n|a|b|\n|-|-|\n|c|d|\n", "# f\n\n| a   | b   |\n| --- | --- |\n| c   | d   |\n"),
    ],
}
DIFFERENT = {
    "py": [
        ("def f():\n  if a:\n    b\n    c", "def f():\n  if a:\n    b\n  c"),
        ("def f():\n  yield g()", "def f():\n  yield\n  g()"),
        ("f = (a + b) * c", "f = a + b * c"),
        ("f = (a < b) < c", "f = a < b < c"),
        ("f = (a,)", "f = (a)"),
        ("f = a[b,]", "f = a[b]"),
        ("f = g((a, b))", "f = g(a, b)"),
        ("f = ['a', 'b']", "f = ['a' 'b']"),
        ("f = 'a b'", "f = 'a  b'"),
        ("f = 'a'", "f = b'a'"),
        ("f = '\\n'", "f = r'\\n'"),
        ("f = '{a}'", "f = f'{a}'"),
        ("f = f'{a=}'", "f = f'{a = }'"),
        ("f = f'{a: }'", "f = f'{a:}'"),
        ("f = 1", "f = 1.0"),
        ("def f(): f'{g()}'", "def f(): f'{h()}'"),
        ("def f(): pass", "@cache\ndef f(): pass"),
        ("@overload\ndef f(a: int): ...\ndef f(a): pass", "@overload\ndef f(a: str): ...\ndef f(a): pass"),
        ("f = [1]", "f = [1]\nf += [2]"),
    ],
    "js": [
        ("function f() { return g() }", "function f() { return\n g() }"),
        ("function f() { for (a;;) {} }", "function f() { for (;a;) {} }"),
        ("function f() { if (a); b() }", "function f() { if (a) b() }"),
        ("const f = (a?.b).c", "const f = a?.b.c"),
        ("const f = (a || b) && c", "const f = a || b && c"),
        ("const f = [a,]", "const f = [a,,]"),
        ("const f = `a\n b`", "const f = `a\n  b`"),
        ("const f = <a>b <i/></a>", "const f = <a>b\n<i/></a>"),
        ("const f = () => ({})", "const f = () => {}"),
        ("const f = new (a())", "const f = new a()"),
        ("const f = 1", "let f = 1"),
        ("function f() {}", "export function f() {}"),
    ],
    "ts": [
        ("class A { f() {} }", "class A { @Get() f() {} }"),
        ("class A { f() {} }", "class A { private f() {} }"),
        ("function f(a: A): B\nfunction f(a) {}", "function f(a: A): C\nfunction f(a) {}"),
        ("type f = (A | B)[]", "type f = A | B[]"),
        ("enum E { a, f }", "enum E { a, b, f }"),
        ("enum E { a = 1, f }", "enum E { a = 2, f }"),
    ],
    "go": [
        ("func f() { return g() }", "func f() { return\n g() }"),
        ("func f() { for a();; {} }", "func f() { for ;; a() {} }"),
        ("const (\na = iota\nf\n)", "const (\na = iota\nb\nf\n)"),
        ("const (\na = iota\nf\n)", "const (\na = 1 << iota\nf\n)"),
        ("const (\nf = iota\n)", "const (\na = 7\nf = iota\n)"),
        ("const f = 1", "var f = 1"),
        ("//go:embed a\nvar f string", "//go:embed b\nvar f string"),
        ("func (a A) f() {}", "func (a *A) f() {}"),
        ("var f = `a b`", "var f = `a  b`"),
    ],
    "rs": [
        ("fn f() { g() }", "fn f() { g(); }"),
        ("fn f() { h(|| { g() }) }", "fn f() { h(|| { g(); }) }"),
        ("fn f() { m!((a,)) }", "fn f() { m!((a)) }"),
        ("fn f() { #[cfg(a)] use b; use c; }", "fn f() { #[cfg(a)] use c; use b; }"),
        ("fn f() { m!(a) }", "fn f() { m!(a; 2) }"),
        ("fn f() { match a { B | _ => 1 } }", "fn f() { match a { C | _ => 1 } }"),
        ("#[cfg(a)]\n// x\nfn f() {}", "#[cfg(b)]\n// x\nfn f() {}"),
        ("#[derive(A)] struct f;", "#[derive(A, B)] struct f;"),
        ("impl B for A { fn f() {} }", "impl B for A { fn f() {} } impl C for A { fn f() {} }"),
    ],
    "java": [
        ("class A { void f() {} }", "class A { @Test void f() {} }"),
        ("class A { void f() {} }", "class A { void f() {} void f(int a) {} }"),
        ("class A { void f() { if (a); b(); } }", "class A { void f() { if (a) b(); } }"),
    ],
    "c": [
        ("#define f(x) x", "#define f (x) x"),
        ('#define f "a // b"', '#define f "a // c"'),
        ("enum { a, f };", "enum { a, b, f };"),
        ("int *f[2];", "int (*f)[2];"),
        ("API MORE int f() { return a + +b; }", "API MORE int f() { return a ++b; }"),
        ('API MORE int f() { g("a b"); }', 'API MORE int f() { g("a  b"); }'),
    ],
    "cpp": [
        ("template <class T> void f() {}", "template <int T> void f() {}"),
        ("struct A { void f(); };", "struct A { void f() const; };"),
    ],
    "cs": [
        ("class A { void f() {} }", "class A { [Test] void f() {} }"),
        ('class A { string f = $"{a} b"; }', 'class A { string f = $"{a}  b"; }'),
    ],
    "rb": [
        ("def f\n a b\nend", "def f\n a\n b\nend"),
        ("def f\n a b, c\nend", "def f\n a b(c)\nend"),
        ("def f\n super\nend", "def f\n super()\nend"),
        ("def f\n a b { c }\nend", "def f\n a b do c end\nend"),
        ("def f\n '#{a}'\nend", 'def f\n "#{a}"\nend'),
        ("def f\nend", "private def f\nend"),
        ("class A\n def f = <<~B\n  x\n B\nend", "class A\n def f = <<~B\n  y\n B\nend"),
        ("def f\n<<B\n x\nB\nend", "def f\n<<B\n  x\nB\nend"),
    ],
    "php": [
        ("function f() { return '$a'; }", 'function f() { return "$a"; }'),
        ("function f() { return [$a]; }", "function f() { return ($a); }"),
        (r"function f() { return '\n'; }", r'function f() { return "\n"; }'),
        ("function f() {}", "#[Pure] function f() {}"),
    ],
    "kt": [("fun f() {}", "@Test\nfun f() {}"), ("fun f() {\n a - b\n}", "fun f() {\n a\n -b\n}")],
    "sh": [
        ("f() { a b; }", "f() { a; b; }"),
        ("f() { a $b $c; }", "f() { a $b$c; }"),
        ("f() { a $b; }", 'f() { a "$b"; }'),
        ("f() { a '$b'; }", 'f() { a "$b"; }'),
        ("f() { a $(b); }", "f() { a b; }"),
        ("f() { a; b; }", "f() { a & b; }"),
        ("f=1", "export f=1"),
    ],
    "yaml": [
        ("f:\n  a:\n    b: 1", "f:\n  a:\n  b: 1"),
        ("f:\n- a: 1\n  b: 2", "f:\n- a: 1\n- b: 2"),
        ("f: 3.10", "f: '3.10'"),
        ("f: no", "f: 'no'"),
        ("f: |\n  a\n  b", "f: |\n  a\n   b"),
        ("f: |\n  a # b", "f: |\n  a # c"),
        ("a: &a 1\nb: &b [*a]\nf: *b", "a: &a 2\nb: &b [*a]\nf: *b"),
    ],
    "toml": [("[f]\n[g]\n[f.a]\nb = 1", "[f]\n[g]\n[f.a]\nb = 2"), ("f = 1", "f = '1'"), ("f = '\\n'", 'f = "\\n"')],
    "json": [('{"f": 1}', '{"f": "1"}'), ('{"f": [1, 2]}', '{"f": [2, 1]}'), ('{"f": "a b"}', '{"f": "a  b"}')],
    "md": [
        ("# f\n\n## a\n\nb", "# f\n\n## a\n\nc"),
        ("# f\n\n```\na\n b\n```", "# f\n\n```\na\nb\n```"),
        ("# f\n\n- a\n- b", "# f\n\n- a\n  - b"),
        ("# f\n\n`_a`", "# f\n\n`*a`"),
        ("# f\n\n`<!-- a -->`", "# f\n\n`<!-- b -->`"),
    ],
}
PART_OF_A_LINE = {("cart.py", "HIGH"), ("cart.c", "cart"), ("Cart.kt", "Cart.constructor")}
OPENING = {"go": "package a\n", "php": "<?php\n"}
COMMENTS = dict.fromkeys(("py", "rb", "sh", "toml", "yaml"), "# {}") | {"md": "<!-- {} -->"}


def cases(table):
    return [(suffix, *pair) for suffix, pairs in table.items() for pair in pairs]


def fingerprint(suffix, text, name="f"):
    parsed = read(f"a.{suffix}", OPENING.get(suffix, "") + text)
    (symbol,) = (each for each in parsed.symbols() if each.name.rpartition(".")[2] == name)
    found = parsed.fingerprint(symbol.name)
    assert found.sound
    return found


def digests(path, text):
    parsed = read(path, text)
    found = {symbol.name: parsed.fingerprint(symbol.name).digest for symbol in parsed.symbols()}
    return found | {"": parsed.file_fingerprint().digest}


@pytest.mark.parametrize(("suffix", "before", "after"), cases(SAME))
def test_layout_changes_nothing(suffix, before, after):
    assert fingerprint(suffix, before).digest == fingerprint(suffix, after).digest


@pytest.mark.parametrize(("suffix", "before", "after"), cases(DIFFERENT))
def test_meaning_changes_the_digest_and_the_shape(suffix, before, after):
    old, new = fingerprint(suffix, before), fingerprint(suffix, after)
    assert old.digest != new.digest
    assert old.shape != new.shape


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", "class A:\n  def NAME(self): return self.NAME(self.file.save())"),
        ("js", "exports.NAME = function (a) { return a.save() }"),
        ("go", "func NAME(a int) int { return NAME(a - 1) }"),
        ("cpp", "int A::NAME(int a) { return NAME(a - 1); }"),
        ("java", "class NAME { NAME() {} }"),
        ("yaml", "NAME: {a: save}"),
        ("toml", "[NAME]\na = 1"),
        ("md", "# NAME\n\nHow to save"),
    ],
)
def test_a_rename_keeps_the_shape(suffix, text):
    old, new = (read(f"a.{suffix}", OPENING.get(suffix, "") + text.replace("NAME", name)) for name in ("save", "store"))
    name = next(each.name for each in old.symbols() if each.name.endswith("save"))
    before, after = old.fingerprint(name), new.fingerprint(name.replace("save", "store"))
    assert before.shape == after.shape
    assert before.digest != after.digest


@pytest.mark.parametrize("path", SAMPLES)
def test_a_bom_and_other_line_endings_change_nothing(path):
    text = SAMPLES[path]
    assert digests(path, "\ufeff" + text.replace("\n", "\r\n").rstrip()) == digests(path, text)


@pytest.mark.parametrize("path", SAMPLES)
def test_comments_and_blank_lines_between_symbols_and_statements_change_nothing(path):
    chance, lines = random.Random(path), SAMPLES[path].split("\n")
    comment = COMMENTS.get(path.rpartition(".")[2], "// {}")
    in_text = {line for token in read(path).tokens() for line in range(token.line - 1, token.last_line + 1)
               if token.line < token.last_line}  # fmt: skip
    places = [at for at in range(1, len(lines)) if at not in in_text and (path != "cart.md" or not lines[at - 1])]
    places = [at for at in places if not re.match(r"\s*(Your|<[/R]|make|in all|TEXT|Add)", lines[at])]
    for _ in range(10):
        edited = lines.copy()
        for at in sorted(chance.sample(places, 3), reverse=True):
            edited[at:at] = [comment.format(chance.choice(["it's (", 'say "x', "return 1;"])), ""]
        assert digests(path, "\n".join(edited)) == digests(path, SAMPLES[path]), "\n".join(edited)


def mutations(path, chance):
    """The sample with one token altered, for every token by Pygments that is not a separator or a comment."""
    text = SAMPLES[path]
    for start, kind, value in get_lexer_for_filename(path, stripnl=False).get_tokens_unprocessed(text):
        if (kind in Comment and "Preproc" not in str(kind)) or text[start : start + len(value)] != value:
            continue
        for word in re.finditer(r"\w+|[-+*/%<>=!&|?.:@]", value):
            if word[0].isdigit():
                choices = [str(int(word[0]) + chance.randint(1, 9))]
            elif word[0][0].isalpha():
                choices = [word[0] + chance.choice("xyz"), ""]
            else:
                choices = [chance.choice([each for each in "+-*<>|&" if each != word[0]]), ""]
            at, end = start + word.start(), start + word.end()
            yield from ((text.count("\n", 0, at) + 1, text[:at] + other + text[end:]) for other in choices)


@pytest.mark.parametrize("path", [path for path in SAMPLES if path != "cart.md"])
def test_any_change_to_a_meaningful_token_changes_every_symbol_around_it(path):
    original, symbols = (
        digests(path, SAMPLES[path]),
        [each for each in read(path).symbols() if (path, each.name) not in PART_OF_A_LINE],
    )
    missed, tried = [], 0
    for line, text in mutations(path, random.Random(path)):
        parsed, tried = read(path, text), tried + 1
        around = [each.name for each in symbols if any(first <= line <= last for first, last in each.spans)]
        now = {name: parsed.fingerprint(name) for name in around} | {"": parsed.file_fingerprint()}
        same = [name for name, found in now.items() if found and found.digest == original[name]]
        missed += [(name, text.split("\n")[line - 1].strip()) for name in same]
    assert tried > 20
    assert missed == []


def test_any_change_to_a_word_of_prose_changes_its_headings():
    text = SAMPLES["cart.md"]
    original = digests("a.md", text)
    for word in re.finditer(r"[a-zA-Z]+", text):
        assert digests("a.md", text[: word.end()] + "x" + text[word.end() :]).get("Cart") != original["Cart"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.go", 'package a\nimport (\n"b"\n"a"\n)', 'package a\nimport (\n"a"\n"b"\n)'),
        ("a.rs", "use b;\nuse a;\nmod d;\nmod c;", "use a;\nuse b;\nmod c;\nmod d;"),
        ("a.rs", "fn a() { b(1) }\n\npub macro c($d:e) {}\n", "fn a() {\n    b(1,)\n}\n\npub macro c($d:e) {}\n"),
    ],
)
def test_a_formatter_leaves_a_whole_file_the_same(path, before, after):
    assert read(path, before).file_fingerprint().digest == read(path, after).file_fingerprint().digest
