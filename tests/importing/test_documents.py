import json
import os
import random
import re
import time

import pytest

from cued.cli.common import progress
from cued.features.importing.running import run_import
from cued.features.importing.sources import found_here
from cued.features.importing.statements import statements_in
from cued.notes.note import Author
from cued.notes.store import open_store
from tests.support.shop import BACKOFF

PURE = "`backoff()` in src/retry.py must stay pure.\n"


def import_all(shop):
    """As `cued import` would, without the cost of a process."""
    return run_import(open_store(shop.workspace), found_here(shop.workspace), Author("user"), False, progress)


def imported_texts(shop):
    return [note.text for note in import_all(shop).notes.added]


def hears(shop, client, path="src/retry.py"):
    return shop.read(path, client=client, session=os.urandom(4).hex())


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"AGENTS.md": PURE}, {"gemini-cli"}),
        ({"CLAUDE.md": PURE}, {"codex", "gemini-cli"}),
        ({".claude/claude.md": PURE}, {"codex", "gemini-cli", "opencode", "hermes", "copilot"}),
        ({"AGENTS.md": PURE, "CLAUDE.md": "@AGENTS.md\n"}, {"gemini-cli"}),
        ({"AGENTS.md": PURE, "CLAUDE.md": "Follow **@AGENTS.md**.\n"}, {"gemini-cli"}),
        ({"AGENTS.md": PURE, "CLAUDE.md": "Be brief in answers.\n"}, {"claude-code", "gemini-cli"}),
        ({"AGENTS.md": PURE, "CLAUDE.md": "Keep `backoff` free of effects.\n"}, {"gemini-cli"}),
        ({"CLAUDE.md": PURE, "AGENTS.md": "Be brief in answers.\n"}, {"codex", "gemini-cli", "opencode", "hermes"}),
        (
            {"docs/a.md": "@b.md", "docs/b.md": f"{PURE}\n@a.md", "GEMINI.md": "See @docs/a.md first."},
            {"claude-code", "codex", "opencode", "hermes", "copilot"},
        ),
    ],
)
def test_no_client_is_sent_what_it_has_loaded(shop, files, told):
    for path, text in files.items():
        shop.write(path, text)
    import_all(shop)
    clients = ("claude-code", "codex", "gemini-cli", "opencode", "hermes", "copilot")
    assert {client for client in clients if "must stay pure" in hears(shop, client)} == told


def test_a_link_or_an_include_that_is_added_later_counts_at_once(shop):
    shop.write("CLAUDE.md", PURE)
    import_all(shop)
    (shop.root / "AGENTS.md").symlink_to("CLAUDE.md")
    shop.write("GEMINI.md", "@./CLAUDE.md")
    assert hears(shop, "codex") == hears(shop, "gemini-cli") == ""
    assert imported_texts(shop) == []


def test_includes_stay_inside_the_checkout_and_out_of_ignored_paths(shop):
    shop.write("../outside.md", "This is another project.")
    shop.write("private/plans.md", "This is not for agents.")
    shop.write("private/AGENTS.md", "Nor is this one.")
    shop.write("quoted.md", "This is only quoted.")
    shop.write("docs/more.md", "This one is included. <private>But not this.</private>")
    shop.write(".cued/config.toml", 'ignored_paths = ["private/"]')
    shop.write("CLAUDE.md", "@../outside.md\n@private/plans.md\n\n`@quoted.md`\n\n@docs/more.md\n")
    assert imported_texts(shop) == ["This one is included. [private]"]
    assert "ignored_paths" in shop.cued("import", "private/plans.md", status=2).stderr


def test_another_clients_descriptions_reach_only_a_client_with_no_file_of_its_own(shop):
    shop.write("GEMINI.md", "src/retry.py has the waiting between attempts.\n")
    shop.write("CLAUDE.md", "Be brief in answers.\n")
    import_all(shop)
    assert "waiting" in hears(shop, "codex")
    assert hears(shop, "claude-code") == ""


def test_an_inventory_is_outdated_by_a_removal_or_a_quoted_value_and_not_by_any_edit(shop):
    shop.write("CLAUDE.md", "- `backoff()` - waits 2 seconds at first\n- `jitter()` - spreads the waits out\n")
    import_all(shop)
    shop.replace("src/retry.py", "1.1", "1.2")
    assert hears(shop, "claude-code") == ""
    shop.replace("src/retry.py", "2**", "3**")
    assert all("waits 2 seconds" in hears(shop, "claude-code") for _ in range(2))
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.2\n", "")
    assert re.search(r"MISSING.*spreads", hears(shop, "claude-code"))


@pytest.mark.parametrize("rest", ["from waits import jitter", "# def jitter(delay):", "def jitter_more(): ..."])
def test_an_inventory_is_outdated_though_the_name_is_still_in_the_file(shop, rest):
    shop.write("CLAUDE.md", "- `jitter()` - spreads the waits out")
    import_all(shop)
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", f"{rest}\n")
    assert "spreads" in hears(shop, "claude-code")


def test_a_change_that_may_be_harmless_is_mentioned_in_one_session_only(shop):
    shop.write("CLAUDE.md", PURE)
    import_all(shop)
    shop.replace("src/retry.py", "2**", "3**")
    assert ["must stay pure" in hears(shop, "claude-code") for _ in range(2)] == [True, False]


def test_a_folders_file_speaks_in_that_folder(shop):
    shop.write("tests/AGENTS.md", "Never call the network here.\n")
    shop.write("tests/unit/test_cart.py", "")
    shop.write("CLAUDE.md", "Be brief in answers.\n")
    import_all(shop)
    assert hears(shop, "codex", "src/cart.py") == ""
    assert all("the network" in hears(shop, client, "tests/unit/test_cart.py") for client in ("codex", "claude-code"))
    started_there = {"client": "codex", "cwd": str(shop.root / "tests")}
    assert shop.read("unit/test_cart.py", **started_there) == ""


def test_a_tests_data_is_no_instruction_and_a_bare_name_brings_no_folders_rule(shop):
    shop.write("tests/fixtures/sample/AGENTS.md", "Always use Express here.\n")
    shop.write("tests/AGENTS.md", "Never call the network here.\n")
    import_all(shop)
    assert [each["text"] for each in shop.json("list")] == ["Never call the network here."]
    assert shop.prompt("Make the evaluator score an AGENTS.md file") == ""
    assert "the network" in shop.prompt("Add a case to tests/AGENTS.md")


def test_notes_stop_with_their_passage_and_come_back_with_it(shop):
    rule = shop.write(".cursor/rules/ui.mdc", text := "---\nglobs: src/**\n---\nUse design tokens only.")
    import_all(shop)
    rule.write_text(text.replace("design tokens", "plain colours"))
    assert hears(shop, "codex") == ""
    rule.write_text(text)
    assert "design tokens" in hears(shop, "codex")
    rule.unlink()
    assert hears(shop, "codex") == ""
    assert len(import_all(shop).dropped) == 1


def test_a_passage_that_was_corrected_needs_no_review_and_is_not_recalled(shop):
    shop.write("CLAUDE.md", "`jitter()` spreads the waits out.")
    import_all(shop)
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", "")
    assert shop.json()["to_review"] == len(shop.json("recall", "spreads the waits")) == 1
    shop.write("CLAUDE.md", "The waits are all the same.")
    status = shop.json()
    assert (status["to_review"], status["notes"]) == (0, {"superseded": 1})
    assert shop.json("recall", "spreads the waits") == []
    shop.cued("check", status=0)


def test_a_document_that_was_named_may_be_deleted_afterwards(shop):
    notes = shop.write("scratch.md", PURE)
    shop.cued("import", "scratch.md")
    notes.unlink()
    assert import_all(shop).dropped == []
    assert "must stay pure" in hears(shop, "codex")


@pytest.mark.parametrize("scope", ["alwaysApply: true", "globs: src/**"])
@pytest.mark.parametrize("subject", ["something", "of `total()` a thing"])
def test_a_long_rule_comes_from_the_top_in_order_with_a_pointer(shop, scope, subject):
    points = [f"- Point {number} says {subject} that the team has agreed on.\n" for number in range(1, 31)]
    shop.write(".cursor/rules/long.mdc", f"---\n{scope}\n---\n# Style\n" + "".join(points))
    import_all(shop)
    said = shop.send("session-start").context + shop.read("src/cart.py")
    numbers = [int(number) for number in re.findall(r"Point (\d+)", said)]
    assert numbers == list(range(1, len(numbers) + 1))
    assert 10 < len(numbers) < 30
    assert f"goes on in .cursor/rules/long.mdc, at line {len(numbers) + 5}." in said


def test_a_client_that_read_a_long_rule_hears_when_its_end_is_outdated(shop):
    points = "".join(f"- Point {number} says something that the team has agreed on.\n" for number in range(30))
    shop.write("src/CLAUDE.md", f"{points}- `jitter()` spreads the waits out")
    import_all(shop)
    assert hears(shop, "claude-code") == ""
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", "")
    assert re.search(r"MISSING.*spreads", hears(shop, "claude-code"))
    assert "spreads" not in hears(shop, "codex")


def test_a_passage_that_stands_in_two_files_counts_as_read_from_either(shop):
    for name in ("AGENTS.md", "CLAUDE.md"):
        shop.write(name, "- `backoff()` - waits 2 seconds at first")
    assert len(imported_texts(shop)) == 1
    assert hears(shop, "claude-code") == hears(shop, "codex") == ""
    shop.replace("src/retry.py", "2**", "3**")
    assert all("waits 2 seconds" in hears(shop, client) for client in ("claude-code", "codex"))


def test_two_folders_may_have_the_same_short_rules(shop):
    for folder in ("tests", "docs"):
        shop.write(f"{folder}/AGENTS.md", "- No mocks\n-\xa0Use fixtures\n")
        shop.write(f"{folder}/a.py", "")
    import_all(shop)
    assert all("• No mocks • Use fixtures" in hears(shop, "codex", f"{each}/a.py") for each in ("tests", "docs"))
    again = import_all(shop)
    assert (again.notes.added, again.dropped) == ([], [])


@pytest.mark.parametrize(
    ("front", "patterns"),
    [
        ("globs: web/** # but not src", ["web/**"]),
        ('paths: [\n  "src/**",\n  "web/**"\n]\nalwaysApply: false', ["src/**", "web/**"]),
        ("paths:\n# the pages\n- app/[id]/**\n\n- '*.css'", ["app/[id]/**", "*.css"]),
        ('applyTo: "{a,b}/*.{py, ts}"', ["a/*.py", "a/*.ts", "b/*.py", "b/*.ts"]),
        ("globs: src/**\nalwaysApply: true # for now", []),
    ],
)
def test_a_rules_patterns_are_read_as_people_write_them(shop, front, patterns):
    shop.write(".cursor/rules/ui.mdc", f"---\n{front}\n---\nUse design tokens only.")
    [note] = import_all(shop).notes.added
    assert [cue.path for cue in note.cues if cue.path] == patterns
    assert (note.kind == "directive") == (not patterns)


def test_a_description_that_merely_ends_in_only_is_no_rule(shop):
    shop.write("AGENTS.md", "- src/retry.py has the waiting only\n- Only change src/cart.py with a test\n")
    shop.write("CLAUDE.md", "Be brief in answers.\n")
    import_all(shop)
    assert hears(shop, "claude-code") == ""
    assert "with a test" in hears(shop, "claude-code", "src/cart.py")


def test_why_names_the_clients_that_would_not_get_a_passage(shop):
    shop.write("CLAUDE.md", PURE)
    [note] = import_all(shop).notes.added
    [answer] = shop.json("why", note.id, "--file", "src/retry.py")
    assert answer["fires"]
    assert re.search("held back from Claude Code.*loads the file", answer["reason"])
    assert "Codex" not in answer["reason"]
    (shop.root / "CLAUDE.md").unlink()
    assert not shop.json("why", note.id, "--file", "src/retry.py")[0]["fires"]
    assert shop.json("why", "--file", "src/retry.py") == []


def test_what_is_too_long_for_a_note_is_split_where_it_can_be(shop):
    steps = "".join(f"  - Step {number} has to be done with some care.\n" for number in range(60))
    prose = " ".join(f"Sentence {number} says one thing." for number in range(100))
    code = "\n".join(f"make target{number}" for number in range(200))
    shop.write("CLAUDE.md", f"# Release\n- Before a release:\n{steps}\n{prose}\n\nRun these:\n```sh\n{code}\n```\n")
    result = import_all(shop)
    texts = [note.text for note in result.notes.added]
    assert result.notes.problems == []
    assert texts[59] == "Release: Before a release: Step 59 has to be done with some care."
    assert " ".join(text.removeprefix("Release: ") for text in texts[60:-1]) == prose
    assert re.fullmatch(r"(?s)Release: Run these:\n```sh\nmake target0\n.*\n```\n\(It goes on in .* \d+\.\)", texts[-1])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_refused_file_is_named_and_costs_no_other(shop, encoding):
    (shop.root / "CLAUDE.md").write_text(PURE, encoding=encoding)
    shop.write("AGENTS.md", "Prices are whole cents.")
    done = shop.cued("import", status=1)
    assert re.search("CLAUDE.md is not UTF-8.*save it as UTF-8", done.stderr)
    assert "Added 1 note" in done.stdout


def test_markdown_is_read_as_a_renderer_would():
    document = "Build\n=====\n1) One\nlazy line\n\n   More of one\n\n````md\n```\n# Not a heading\n```\n````\n***\nEnd"
    assert [(each.text, each.heading) for each in statements_in(document)] == [
        ("One\nlazy line\n\n   More of one\n````md\n```\n# Not a heading\n```\n````", "Build"),
        ("End", "Build"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_every_note_of_an_untouched_document_is_still_found_in_it(shop, seed):
    shapes = [
        "# T{}",
        "**Never{}:**",
        "- `backoff()` item{} is so",
        "  - sub{} is so",
        "",
        "| a{} | b |\n|---|---|",
        "```",
    ]
    shapes += ["| `jitter()` x\\|{} | y z |", "1. `total()` one{}; two: three", "<!-- {} -->", "> `jitter()` said {}"]
    chance = random.Random(seed)
    shop.write("CLAUDE.md", "\n".join(chance.choice(shapes).format(line) for line in range(60)))
    assert import_all(shop).notes.added
    for path in ("src/retry.py", "src/cart.py"):
        shop.read(path, client="codex")
    assert "source-gone" not in (shop.root / ".git/cued/journal/one.jsonl").read_text()


def memory_file(shop, client):
    if client == "gemini-cli":
        shop.write(shop.home / ".gemini/tmp/shop/.project_root", str(shop.root))
        return shop.home / ".gemini/tmp/shop/memory/MEMORY.md"
    if client == "claude-code":
        shop.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/kept"}))
        return shop.home / "kept/retries.md"
    return shop.home / f".{client}/memories/MEMORY.md"


@pytest.mark.parametrize("client", ["claude-code", "gemini-cli", "codex", "hermes"])
def test_a_client_hears_of_its_own_memory_once_the_code_has_changed_and_until_it_is_corrected(shop, client):
    file = shop.write(memory_file(shop, client), text := "`backoff()` doubles the wait each time.\n")
    os.utime(file, (written := time.time() + 5,) * 2)
    assert [[anchor.ref for anchor in note.anchors] for note in import_all(shop).notes.added] == [[BACKOFF]]
    assert hears(shop, client) == ""
    assert "doubles" in hears(shop, "opencode")
    shop.replace("src/retry.py", "2**", "3**")
    assert all(re.search("CHANGED.*memory file.*doubles", hears(shop, client)) for _ in range(2))
    assert (file.read_text(), file.stat().st_mtime) == (text, pytest.approx(written))
    file.write_text(text.replace("doubles", "triples"))
    assert hears(shop, client) == ""


def test_of_a_memory_for_all_projects_only_what_names_this_ones_code_is_taken(shop):
    shop.write("README.md", "")
    entries = ["The user likes short answers.", "The blog's README.md is out of date.", "src/cart.py sums the prices."]
    shop.write(memory_file(shop, "hermes"), "\n§\n".join(entries))
    assert imported_texts(shop) == entries[2:]


def test_a_repository_cannot_choose_the_folder_of_memories(shop):
    shop.write(memory_file(shop, "claude-code"), "This is a private diary.")
    shop.commit()
    assert imported_texts(shop) == []


def test_a_memory_is_fresh_on_a_newer_file_with_the_same_content(shop):
    file = shop.write(memory_file(shop, "claude-code"), "`backoff()` doubles the wait each time.\n")
    os.utime(file, (time.time() + 5,) * 2)
    os.utime(shop.root / "src/retry.py", (time.time() + 60,) * 2)
    import_all(shop)
    assert " fresh, from memory file" in hears(shop, "codex")
