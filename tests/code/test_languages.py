"""What each language's query file finds in its sample."""

from pathlib import Path

import pytest
from tree_sitter import Query, QueryCursor

from cued.code.grammars import load_grammar
from cued.code.languages import LANGUAGES, language_of
from cued.code.modules import SYSTEMS
from cued.code.patterns import index_patterns, matches, pattern_texts, query_text, read_pattern
from tests.code.language_samples import SAMPLES, read

MANUAL = Path(__file__).parents[2] / "docs" / "languages.md"
SYMBOLS = {
    "Cart.cs": """
        class Cart 5-32, constant Cart.Limit 8-8, method Cart.Size 10-10, constructor Cart.Cart 12-15, method
        Cart.Total 17-29, method Cart.RoundUp 31-31, type Size 34-38, constant Size.Small 36-36, constant Size.Large
        37-37""",
    "Cart.java": """
        class Cart 5-36, constant Cart.LIMIT 7-7, constructor Cart.Cart 9-11, method Cart.total 13-22, method
        Cart.roundUp 24-30, class Cart.Size 32-35, constant Cart.Size.SMALL 33-33, constant Cart.Size.LARGE 34-34""",
    "Cart.kt": """
        constant LIMIT 5-5, type Id 6-6, class Cart 8-26, constructor Cart.constructor 9-9, constant Cart.size
        10-10, method Cart.total 12-21, method Cart.empty 24-24, class Size 28-30, constant Size.SMALL 29-29,
        function roundUp 32-32""",
    "Cart.php": """
        constant MOST 6-6, class Cart 8-28, constant Cart.LIMIT 11-11, constant Cart.items 12-12, constructor
        Cart.__construct 14-16, method Cart.total 18-27, function round_up 30-33""",
    "Cart.swift": """
        constant limit 3-3, class Priced 5-7, method Priced.total 6-6, class Size 9-12, constant Size.small 10-10,
        constant Size.large 11-11, class Cart 15-27, constant Cart.items 16-16, constructor Cart.init 18-20, method
        Cart.total 22-26, method Cart.label 30-30, function fee 33-35""",
    "cart.c": """
        constant LIMIT 2-2, function TWICE 3-3, type cart_t 5-7, class cart 5-7, type size 9-12, constant SMALL
        10-10, constant LARGE 11-11, constant names 14-14, function round_up 15-29, function total 17-24""",
    "cart.cpp": """
        constant LIMIT 5-5, type Id 6-6, type Size 8-10, constant Size.Small 9-9, class Cart 12-20, constructor
        Cart.Cart 15-15, method Cart.~Cart 16-16, method Cart.total 17-29, method Cart.operator== 18-18, constant
        Cart.most 19-19""",
    "cart.go": """
        constant Limit 8-8, constant Small 11-11, constant Large 12-12, constant names 15-15, type Cart 17-19, type
        Priced 21-23, method Priced.Cost 22-22, method Cart.Total 25-34, function roundUp 36-38""",
    "cart.js": """
        constant LIMIT 4-4, class Cart 6-22, constant Cart.size 7-7, constructor Cart.constructor 9-11, method
        Cart.total 13-21, function roundUp 24-24, function view 26-28, method Cart.clear 30-32""",
    "cart.json": "key name 2-2, key scripts 3-5, key scripts.test:unit 4-4, key sizes 6-6",
    "cart.md": "heading Cart 1-19, heading Cart.Getting started 5-12, heading Cart.Limits 14-19",
    "cart.py": """
        constant LIMIT 4-4, constant LOW 5-5, constant HIGH 5-5, class Cart 8-21, constant Cart.size 10-10,
        constructor Cart.__init__ 12-13, method Cart.total 15-21, function round_up 24-25""",
    "cart.rb": """
        class Shop 3-30, class Shop.Cart 4-29, constant Shop.Cart.LIMIT 5-5, constant Shop.Cart.HELP 6-8,
        constructor Shop.Cart.initialize 10-12, method Shop.Cart.total 14-20, method Shop.Cart.empty 22-24, method
        Shop.Cart.round_up 26-28""",
    "cart.rs": """
        constant LIMIT 3-3, type Cart 5-8, type Size 10-13, constant Size.Small 11-11, constant Size.Large 12-12,
        class Priced 15-17, method Priced.cost 16-16, method Cart.total 20-32, function round_up 35-37, function
        twice 39-43, function tests.adds 46-46""",
    "cart.sh": "constant LIMIT 3-3, constant NAME 4-4, function total 6-17, function round_up 19-21",
    "cart.toml": """
        key name 1-1, key tool 3-11, key tool.ruff 3-8, key tool.ruff.line-length 4-4, key tool.ruff.format 5-5, key
        tool.ruff.format.quote-style 5-5, key tool.ruff.lint 7-8, key tool.ruff.lint.select 8-8, key tool.mypy
        10-11, key tool.mypy.overrides 10-11, key tool.mypy.overrides.strict 11-11""",
    "cart.ts": """
        constant LIMIT 3-3, type Id 4-4, type Priced 6-9, method Priced.cost 8-8, type Size 11-14, constant
        Size.Small 12-12, constant Size.Large 13-13, class Cart 16-27, constant Cart.items 18-18, constructor
        Cart.constructor 20-20, method Cart.total 22-26, function roundUp 29-32, function Shop.open 35-35""",
    "cart.tsx": "constant LIMIT 3-3, function Cart 5-13",
    "cart.yaml": """
        key defaults 1-2, key defaults.retries 2-2, key jobs 3-11, key jobs.test 4-11, key jobs.test.<< 5-5, key
        jobs.test.os 6-6, key jobs.test.steps 7-11, key jobs.test.steps.run 8-11""",
}
USES = [
    ("Cart.cs", "Cart.Total", "Obsolete items Limit this.IsFree() RoundUp() Prices Prices.Tax() Receipt()"),
    ("Cart.java", "Cart.total", "Override items LIMIT roundUp() Tax() ?.levy()"),
    ("Cart.kt", "Cart.total", "Failure Failure.class items LIMIT ?.isFree() roundUp() levy() size"),
    (
        "Cart.php",
        "Cart.total",
        "this.items() $item.count self.LIMIT $item.free round_up() $item.price Tax Tax.levy() Receipt()",
    ),
    ("Cart.swift", "Cart.total", "items items.reduce() fee() items.count"),
    ("cart.c", "total", "LIMIT round_up() tax()"),
    ("cart.cpp", "Cart.total", "items round_up() this.fee() LIMIT prices.tax()"),
    ("cart.go", "Cart.Total", "self.Items Limit self.free() roundUp() log log.Info() prices prices.Tax()"),
    ("cart.js", "Cart.total", "this.items LIMIT ?.test() roundUp() levy() this.name()"),
    ("cart.py", "Cart.total", "self.items LIMIT round_up() levy() self.name()"),
    ("cart.rb", "Shop.Cart.total", "?.each() round_up() LIMIT Prices Prices.tax() Receipt()"),
    ("cart.rs", "Cart.total", "self.items LIMIT round_up() self.skip() assert() is_valid() Some() levy()"),
    ("cart.sh", "total", "LIMIT is_free() round_up() MODE tax() cat()"),
    ("cart.ts", "Cart.total", "roundUp() this.count() LIMIT prices prices.tax()"),
    ("cart.tsx", "Cart", "useItems() LIMIT Row()"),
]
IMPORTS = [
    ("a.py", "import a.b, c as d\nfrom . import e\nfrom ..f import *", ["a.b||a.b", "c||d", ".|e|e", "..f|*|"]),
    ("a.py", "def f():\n    if x:\n        from a import (b, c as d)", ["a|b|b", "a|c|d"]),
    ("a.js", "import a, {b as c} from 'm'\nimport * as d from 'n'", ["m|default|a", "m|b|c", "n||d"]),
    ("a.js", "const {a, b: c} = require('m')\nmodule.exports = f", ["m|a|a", "m|b|c", "|f|default"]),
    ("a.ts", "export * from 'm'\nexport {a as b} from 'n'\nexport {c as d}", ["m|*|", "n|a|b", "|c|d"]),
    ("a.ts", "import type {A} from 'm'\nimport b = require('n')", ["m|A|A", "n||b"]),
    ("a.go", 'package a\nimport (\n"m/b/v2"\nc "m/d"\n. "m/e"\n_ "m/f"\n)', ["m/b/v2||b", "m/d||c", "m/e|*|"]),
    ("a.rs", "use a::{self, b::{c as d, *}, /* no */ e};", ["|a|a", "a::b|c|d", "a::b|*|", "a|e|e"]),
    ("a.rs", "mod tests { use super::*; }", []),
    ("A.java", "import a.B; import static a.B.c; import d.*;", ["a|B|B", "a.B|c|c", "d|*|"]),
    ("a.kt", "import a.b as c\nimport d.*\n", ["a|b|c", "d|*|"]),
    ("a.php", "<?php use A\\{B, C as D}; use function A\\f;", ["A|B|B", "A|C|D", "A|f|f"]),
    ("a.c", '#include <stdio.h>\n#ifdef A\n#include "b/c.h"\n#endif', ["b/c.h|*|"]),
    ("a.rb", "require_relative 'b'", ["b|*|"]),
    ("a.sh", ". ./b.sh\nsource c.sh", ["./b.sh|*|", "c.sh|*|"]),
]


def test_every_language_has_a_sample_and_a_way_to_find_modules():
    assert {language_of(path) for path in SAMPLES} == set(LANGUAGES)
    assert {language.modules for language in LANGUAGES if language.is_code} == set(SYSTEMS)


@pytest.mark.parametrize(
    ("path", "name"), [("A/B.PY", "python"), ("Gemfile", "ruby"), ("x/.bashrc", "bash"), ("a.d.ts", "typescript")]
)
def test_a_language_is_known_by_the_file_name(path, name):
    assert language_of(path).name == name


@pytest.mark.parametrize("path", SAMPLES)
def test_the_symbols_of_a_sample(path):
    parsed = read(path)
    found = [f"{each.kind} {each.name} {each.first_line}-{each.last_line}" for each in parsed.symbols()]
    assert parsed.sound
    assert found == " ".join(SYMBOLS[path].split()).split(", ")


@pytest.mark.parametrize(("path", "name", "expected"), USES)
def test_uses_leave_out_locals_parameters_and_annotations(path, name, expected):
    found = [f"{each.receiver}.{each.name}".lstrip(".") + "()" * each.is_call for each in read(path).uses(name)]
    assert found == expected.split()


@pytest.mark.parametrize(("path", "text", "expected"), IMPORTS)
def test_imports_are_read_as_written(path, text, expected):
    assert ["|".join(each[:3]) for each in read(path, text).imports()] == expected


@pytest.mark.parametrize("path", SAMPLES)
def test_our_matcher_captures_what_tree_sitter_does(path):
    language = language_of(path)
    grammar = load_grammar(language.package, language.entry)
    root = grammar.parse(SAMPLES[path].encode())
    captures = QueryCursor(Query(grammar.language, query_text(language.queries))).captures(root)
    index, nodes = index_patterns(language.queries, captures_of(language)), [root]
    for node in nodes:
        nodes += node.children
    ours = {(name, each) for node in nodes for match in matches(index.get(node.type, ()), node) for name, each in match}
    assert ours == {(name, each) for name, found in captures.items() for each in found}


def test_the_manual_names_every_extension_and_capture():
    manual = MANUAL.read_text()
    extensions = {each for language in LANGUAGES for each in language.extensions.split()}
    captures = {f"@{each}" for language in LANGUAGES for each in captures_of(language) if not each.startswith("_")}
    assert [word for word in sorted(extensions | captures) if f"`{word}`" not in manual.lower()] == []


def captures_of(language):
    return frozenset().union(*(read_pattern(text).captures for text in pattern_texts(language.queries)))
