"""Each parser, with the code that uses its result. One may refuse an input, with a CuedError, and nothing else."""

import contextlib
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.fuzz import samples
from cued import clients, engine
from cued.clients.transcripts import read_transcript
from cued.code.checker import Checker
from cued.code.mentions import find_mentions
from cued.features.capture.answer_format import blocks_in, parse_block
from cued.features.failures.signatures import signature_of
from cued.features.importing.statements import statements_in
from cued.install.layouts import installation_of
from cued.install.plan import Target as Place
from cued.notes.exchange import import_notes, parse_lines
from cued.notes.note import Author
from cued.notes.note_file import MAX_FILE_BYTES, format_note, parse_note
from cued.notes.records import to_record
from cued.notes.store import open_store
from cued.session.describe import describe
from cued.shell.patches import patched_paths
from cued.shell.patterns import applies, same_command
from cued.workspace.config import Config, config_files
from cued.workspace.config_file import read_settings
from cued.workspace.errors import CuedError
from cued.workspace.events import ToolCall
from cued.workspace.globs import matches_path
from cued.workspace.loading import MAX_DOCUMENT_BYTES
from cued.workspace.redaction import redact
from tests.adapters.test_forwarded_input import TRANSCRIPTS
from tests.faults.hooks import FILE, payloads
from tests.support.project import Project
from tests.support.shop import BACKOFF, CLAIM, save


class Target(NamedTuple):
    samples: Sequence[str]
    run: Callable[[str], object]
    longest: int  # the most characters that can reach it
    may_refuse: bool = False


def targets(shop: Project) -> dict[str, Target]:
    """`shop` is a project with `src/retry.py`."""
    root = str(shop.root)
    stamped = open_store(shop.workspace).get(save(shop, CLAIM, anchors=[BACKOFF, f"{FILE}:1-7", FILE])).note
    notes = [*samples.NOTES, format_note(stamped._replace(id="stamped"))]
    records = [json.dumps({"text": "A claim"} | to_record(parse_note(note, "a"))) for note in notes]
    hooks = [
        json.dumps({"client": name, "sent": json.loads(sent)})
        for name in clients.NAMES
        for sent in payloads(name, root).values()
    ]
    logs = [*samples.TRANSCRIPTS, *("\n".join(map(json.dumps, rows)) for rows in TRANSCRIPTS.values())]
    shop.replace(FILE, "2**", "3**")  # so that the stamps are put to use
    return {
        "Note files": Target(notes, _rewrite, MAX_FILE_BYTES, may_refuse=True),
        "A repository's notes, in a session": Target(notes, _cloned(shop, "notes/a.md"), MAX_FILE_BYTES),
        "A repository's tasks, in a session": Target(samples.TASKS, _cloned(shop, "tasks/t1.a.json"), 100_000),
        "A repository's config, in a session": Target(samples.CONFIGS, _cloned(shop, "config.toml"), 64_000),
        "Config files": Target(samples.CONFIGS, lambda text: _configure(shop, text), 64_000),
        "Import records": Target(records, lambda text: _import(shop, text), 1_000_000),
        "Refs": Target(samples.REFS, lambda text: Checker(shop.workspace).stamp(text), 2000, may_refuse=True),
        "Cue patterns": Target(samples.PATTERNS, lambda text: _match(shop, text), 2000),
        "Answer blocks": Target(samples.ANSWERS, lambda text: list(map(parse_block, blocks_in(text))), 100_000),
        "Markdown passages": Target(samples.MARKDOWN, _read_markdown, MAX_DOCUMENT_BYTES),
        "Shell commands": Target(samples.COMMANDS, lambda text: _ran(shop, text), 200_000),
        "Command output": Target(samples.OUTPUTS, lambda text: _failed(shop, text), 120_000),
        "Prompts": Target(samples.PROMPTS, shop.prompt, 1_000_000),
        "Patches": Target(samples.PATCHES, patched_paths, 1_000_000),
        "Payloads, in a session": Target(hooks, _hook, 100_000),
        "Transcripts": Target([log.replace("ROOT", root) for log in logs], lambda t: _log(shop, t), 100_000, True),
        "Settings files": Target(list(samples.SETTINGS.values()), _settings(shop), 20_000),
        "Redaction": Target(samples.SECRETS, redact, 500_000),
    }


def _rewrite(text: str) -> None:
    note = parse_note(text, "a")._replace(revoked="outdated")
    assert parse_note(format_note(note, text), "a") == note == parse_note(format_note(note), "a")


def _cloned(shop: Project, name: str) -> Callable[[str], None]:
    def session(text: str) -> None:
        file, session = shop.write(f".cued/{name}", ""), os.urandom(4).hex()
        file.write_bytes(text.encode("utf-8", "surrogatepass"))
        try:
            calls = [ToolCall("run", command=f"cat {FILE} && pytest -x"), ToolCall("edit", paths=(FILE,))]
            replies = [shop.send(kind, session=session, text="backoff") for kind in ("session-start", "prompt")]
            replies += [shop.send("pre-tool", session=session, call=call) for call in calls]
            assert not any(reply.deny for reply in [*replies, shop.send("stop", session=session, attended=True)])
        finally:
            file.unlink()

    return session


def _configure(shop: Project, text: str) -> None:
    file = shop.write(".cued/config.toml", text)
    json.dumps(read_settings(shop.workspace, config_files(shop.workspace), Config._field_defaults))
    file.unlink()


def _import(shop: Project, text: str) -> None:
    import_notes(open_store(shop.workspace), parse_lines(text, []), Author("user"), dry_run=True)


def _ran(shop: Project, command: str, output: str = "", exit_code: int = 0):
    call = ToolCall("run", command=command, output=output, exit_code=exit_code)
    return describe(shop.event("post-tool", call=call), str(shop.root)).invocations


def _failed(shop: Project, output: str) -> None:
    _ran(shop, "pytest | tail; npm test | tail", output)
    signature_of(output, str(shop.root))


def _match(shop: Project, pattern: str) -> None:
    invocations = _ran(shop, f"cd a && git push --force {'a' * 200} && npx tsc")
    matches_path(pattern, f"src/pages/{'a' * 200}.py")
    applies(pattern, pattern, invocations)
    same_command(pattern, invocations)


def _read_markdown(text: str) -> None:
    statements_in(text)
    find_mentions(text)


def _hook(text: str) -> None:
    try:
        message = dict(json.loads(text))
        harness = clients.load(message["client"])
    except (ValueError, TypeError, KeyError, RecursionError, CuedError):
        return
    for event in harness.events(message.get("sent"), {}):
        harness.respond(event, engine.handle(engine.workspace_of(event), event, harness.replies))


def _log(shop: Project, text: str) -> None:
    (file := shop.home / "transcript").write_bytes(text.encode("utf-8", "surrogatepass"))
    for event in read_transcript(str(file), Counter()):
        describe(event, str(shop.root))


def _settings(shop: Project) -> Callable[[str], None]:
    installations = [installation_of(harness, Place(shop.workspace)) for harness in clients.HARNESSES]
    every = [edit for each in installations for edit in each.hooks + each.mcp]
    edits = [edit for edit in every if edit.what != "plugin" and edit.path.endswith(tuple(samples.SETTINGS))]

    def edit_all(text: str) -> None:
        for edit in edits:
            with contextlib.suppress(ValueError):  # how an editor refuses a text
                edit.commands(text)
                added = edit.add(text.replace("\r\n", "\n").removeprefix("\ufeff"))
                assert edit.add(added) == added
                edit.remove(added)

    return edit_all
