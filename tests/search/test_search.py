import random

import pytest

from cued.code.syntax import parse
from cued.features.search.chunks import cut, split_lines
from cued.workspace.text import count_tokens


def symbols(answer):
    return [each["symbol"] for each in answer.as_json()["results"]]


def test_the_answer_is_a_whole_symbol_from_the_source_and_not_its_test(shop):
    question = "how long do we sleep before a failed upload is tried again"
    first = shop.json("search", question)["results"][0]
    assert first == {"path": "shop/retry.py", "start": 4, "end": 6, "symbol": "backoff_delay", "kind": "function"}
    text = shop.cued("search", *question.split()).stdout
    for number, line in enumerate((shop.root / "shop/retry.py").read_text().splitlines()[3:6], 4):
        assert f"{number}\t{line}\n" in text


@pytest.mark.parametrize(
    ("path", "source", "question", "symbol"),
    [
        ("a.js", "function parseHTTPHeader() {}\nfunction other() {}\n", "http header parsing", "parseHTTPHeader"),
        ("a.go", "package a\nfunc f() {}\n// g rotates the logs.\nfunc g() {}\n", "rotating logs", "g"),
        ("a.py", "def tidy(filename): ...\n", "file name", "tidy"),
        ("a.py", "def evict(): ...\n", "what is dropped", "evict"),
        ("a.py", 'def f():\n    """部署前必须备份数据库"""\n', "备份", "f"),
        ("a.sql", "CREATE TABLE invoices (id int);\n", "invoice table", ""),
    ],
)
def test_words_are_found_in_the_forms_that_code_gives_them(shop, ask, path, source, question, symbol):
    shop.write(path, source)
    first = ask("search", question).as_json()["results"][0]
    assert (first["path"], first["symbol"]) == (path, symbol)


def test_a_name_outweighs_a_mention(project, ask):
    project.write("a.py", "def mention():\n    return 'checksum'\ndef checksum():\n    return 'mention'\n")
    assert symbols(ask("search", "checksum")) == ["checksum", "mention"]


def test_the_model_settles_what_words_cannot(project, ask, request):
    project.write("a.py", "def list_invoices(): ...\n")
    project.write("b.py", "def list_puppies(): ...\n")
    assert symbols(ask("search", "list the young dogs"))[0] == "list_invoices"
    request.getfixturevalue("model")
    assert symbols(ask("search", "list the young dogs"))[0] == "list_puppies"


@pytest.mark.parametrize(
    "query", ['"', "a AND NOT (b", "name:* NEAR(x y)", "'; DROP TABLE files; --", "%_\\", "\udcff", "…", "::", "."]
)
@pytest.mark.parametrize("command", ["search", "locate", "trace"])
def test_query_syntax_is_only_text(project, ask, command, query):
    project.write("a.py", "def kept(): ...\n")
    assert ask(command, f"{query} ?").text.startswith("Results for")
    assert symbols(ask("locate", "kept")) == ["kept"]


def test_any_budget_holds_and_no_symbol_is_cut(shop, ask):
    for number in range(12):
        shop.write(
            f"m{number}.py", f"def upload_{number}():\n" + "    upload()\n" * (12 * number) + f"    return {number}\n"
        )
    shop.remember("Uploads are idempotent. " * 20, "--anchor", "m1.py::upload_1", "--semantic", "upload")
    for budget in random.Random(6).sample(range(200, 3000), 12):
        text = ask("search", "upload", budget=budget).text
        assert count_tokens(text) <= budget
        assert all((f"def upload_{n}()" in text) == (f"    return {n}\n" in text) for n in range(12))


@pytest.mark.parametrize("command", ["search", "locate", "trace"])
@pytest.mark.parametrize("query", ["close", "备份" * 500], ids=["short", "long"])
def test_the_smallest_budget_holds_an_answer(shop, ask, command, query):
    shop.remember("Closing twice is harmless.", "--symbol", "close", "--semantic", query[:100])
    text = ask(command, query, budget=200).text
    assert text.startswith("Results for")
    assert count_tokens(text) <= 200


def test_a_symbol_over_the_budget_is_still_named_first(project, ask):
    project.write("a.py", "def upload():\n" + "    upload()\n" * 2000)
    project.write("b.py", "def other():\n    upload()\n")
    assert ask("search", "upload").text.splitlines()[1].startswith("a.py:1-2001 upload")


def test_notes_on_the_results_come_with_them_and_others_do_not(shop, ask):
    wanted = shop.remember("Capped at a minute.", "--anchor", "shop/retry.py::backoff_delay")
    shop.remember("Never closes.", "--anchor", "shop/orders.py::Ledger")
    notes = ask("search", "sleep after failed upload").as_json()["notes"]
    assert [(each["id"], each["state"]) for each in notes] == [(wanted, "fresh")]


def test_every_word_of_a_file_is_in_exactly_one_chunk():
    chance = random.Random(6)
    shapes = [
        "def f{0}():\n    w{0}\n",
        "# w{0}\n",
        "class C{0}:\n    x = w{0}\n    def m(self): ...\n",
        "\nprint(w{0})\n",
    ]
    for _ in range(30):
        count = chance.randrange(1, 120)
        source = "".join(chance.choice(shapes).format(number) for number in range(count)).encode()
        words = " ".join(chunk.words for chunk in cut(split_lines(source), parse("a.py", source).symbols())).split()
        assert [words.count(f"w{number}") for number in range(count)] == [1] * count


IMPLEMENTATION = "impl FromRequest for {0} {{\n    fn from_request() {{ FromRequest::read() }}\n}}\n"
BODY = "int {0}(int size) {{\n  return size + 1;\n}}\n"


@pytest.mark.parametrize(
    ("files", "name", "first"),
    [
        ({"src/z.rs": "/// Reads.\npub trait FromRequest {\n    fn read();\n}\n",
          **{f"src/from_request/{each}.rs": IMPLEMENTATION.format(each) for each in ("Json", "Form", "Path")}},
         "FromRequest", ("src/z.rs", 2)),
        ({"pool_grow.h": "/* pool_grow */\nint pool_grow(\n  int size);\n", "z.c": BODY.format("pool_grow")},
         "pool_grow", ("z.c", 1)),
        ({"a.c": "static int grow(int);\n" + BODY.format("other") + BODY.format("grow")}, "grow", ("a.c", 5)),
        ({"a.h": "extern int pool_size;\ntypedef struct pool pool;\n", "z.c": "int pool_size = 3;\n"},
         "pool_size", ("z.c", 1)),
        ({"a.h": "typedef struct pool pool;\n", "z.c": "struct pool { int size; };\n"}, "pool", ("z.c", 1)),
        ({"a.h": "class Box {\n  int put(int a);\n};\n", "z.cc": "int Box::put(int a) { return a; }\n"},
         "Box::put", ("z.cc", 1)),
        ({"a.py": "class A:\n    MAX_SIZE = 3\n", "max_size.py": "def f():\n    return A.MAX_SIZE * A.MAX_SIZE\n"},
         "`MAX_SIZE`", ("a.py", 2)),
        ({"Pool.java": "class Pool {\n  Pool() {}\n}\n", "PoolTest.java": "class Pool {}\n"}, "Pool", ("Pool.java", 1)),
        ({"a.h": "/* {x} */\nint pool_run(int p /* in */);\n", "z.c": BODY.format("pool_run")}, "pool_run", ("z.c", 1)),
        ({"a.h": "API_EXTERN int pool_run(int);\n", "z.c": BODY.format("pool_run")}, "pool_run", ("z.c", 1)),
        ({"a.hpp": "int pool_run(Opt p = {});\n", "z.cc": BODY.format("pool_run")}, "pool_run", ("z.cc", 1)),
        ({"a.cc": "class Box;\n", "z.h": "class Box {\n  int a;\n};\n"}, "Box", ("z.h", 1)),
        ({"a.ts": "declare function drain(): void\n", "z.ts": "function drain() {}\n"}, "drain", ("z.ts", 1)),
        ({"a.ts": "export type Pool = z.Pool\n", "z.ts": "export class Pool {}\n"}, "Pool", ("z.ts", 1)),
        ({"a.js": "const Pool = require('./z')\n", "z.js": "class Pool {}\n"}, "Pool", ("z.js", 1)),
        ({"a.pyi": "class Pool: ...\n", "b.py": "Pool = z.Pool\n", "z.py": "class Pool: ...\n"}, "Pool", ("z.py", 1)),
        ({"a.kt": "expect fun drain()\n", "z.kt": "actual fun drain() { go() }\n"}, "drain", ("z.kt", 1)),
        ({"a.kt": "fun Codec(): Codec = Json()\n", "z.kt": "interface Codec\n"}, "Codec", ("z.kt", 1)),
        ({"a.rs": "impl X for Y {\n  type Denial = Denial;\n}\n", "z.rs": "struct Denial;\n"}, "Denial", ("z.rs", 1)),
        ({"a.cs": "class A : Codec {\n  Codec Codec { get; }\n}\n", "z.cs": "class Codec {}\n"}, "Codec", ("z.cs", 1)),
        ({"a.go": "package a\nfunc (a A) Router() Router {}\n", "z.go": "package a\ntype Router interface{}\n"},
         "Router", ("z.go", 2)),
        ({"a.rs": "trait Gate {}\n", "gate.rs": "pub struct Gate;\n"}, "Gate", ("gate.rs", 1)),
        ({"a.rb": "class Pool\n  class Error; end\nend\n", "pool.rb": "class Pool\nend\n"}, "Pool", ("pool.rb", 1)),
    ],
)  # fmt: skip
@pytest.mark.parametrize("command", ["search", "locate"])
def test_a_name_gives_its_definition_first(project, ask, command, files, name, first):
    for path, source in files.items():
        project.write(path, source)
    result = ask(command, name).as_json()["results"][0]
    assert (result["path"], result["start"]) == first


@pytest.mark.parametrize(
    ("path", "source", "symbol", "lines"),
    [
        ("a.swift", "import OS\n\nfinal class Pool {\n  func drain(\n    all: Bool\n  ) {\n    go()\n  }\n}\n",
         "Pool.drain", (4, 8)),
        ("a.ex", "defmodule Shop.Pool do\n  def drain(pool) do\n    pool\n  end\nend\n", "Shop.Pool.drain", (2, 4)),
        ("a.scala", "object Pool:\n  def drain() =\n    go()\n\n  val size = 1\n", "Pool.drain", (2, 3)),
    ],
)  # fmt: skip
def test_a_language_without_a_grammar_is_cut_at_its_definitions(project, ask, path, source, symbol, lines):
    project.write(path, source)
    project.write("drain.py", "def f():\n    drain(drain)\n")
    first = ask("search", "drain").as_json()["results"][0]
    assert (first["symbol"], (first["start"], first["end"])) == (symbol, lines)


def test_the_first_word_of_a_question_is_its_likeliest_subject(project, ask):
    for name in ("cookies", "sessions"):
        project.write(f"{name}.py", f"def keep():\n    return 'session cookie {name}'\n")
    firsts = [ask("search", each).as_json()["results"][0]["path"] for each in ("cookie session", "session cookie")]
    assert firsts == ["cookies.py", "sessions.py"]


def test_a_file_named_after_the_topic_comes_before_a_mention(project, ask):
    project.write("app.py", "def run():\n    return 'configuration loading'\n")
    project.write("config.py", "def from_file(path):\n    return load(path)\n")
    assert symbols(ask("search", "configuration loading")) == ["from_file", "run"]
