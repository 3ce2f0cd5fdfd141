"""Saying how to work here, when it is about to matter."""

import os
from collections.abc import Iterable, Iterator, Sequence

from cued.features.failures.names import key
from cued.features.failures.violations import COMMIT_MESSAGE
from cued.features.howto.record import (
    DefiningFiles,
    Knowledge,
    KnownCommand,
    KnownRule,
    area_of,
    kind_of,
    load,
    suffixes_of,
)
from cued.features.howto.sources import caveat
from cued.recall.situation import Block, Situation
from cued.recall.wording import code, listed, plain
from cued.session.recording import is_held_out
from cued.session.work import is_project_file
from cued.shell.purposes import PURPOSES
from cued.workspace.paths import Workspace

_MOST_RULES = 5
_MOST_COMMANDS = 3
_AGE_OF_ONE_TRIP = 12  # sessions for which a rule is named if it was tripped only once
_OLDEST = 30
_TYPE_CHECKERS = ("tsc", "mypy", "pyright")
_KIND_NAMES = {COMMIT_MESSAGE: "commit messages", ".ts": "JS and TS files", ".c": "C and C++ files"}
_PROSE = (".md", ".mdx", ".txt", ".rst", "")
_ASKED_BY = {
    "test": ("test", "tests", "suite"),
    "lint": ("lint", "linter", "linting"),
    "typecheck": ("typecheck", "typechecker"),
    "build": ("build", "compile"),
}
_ASKING = ("run", "rerun", "pass", "passes", "passing", "fail", "fails", "failing", "green", "red", "broken")
_LONGEST_ASKING_PROMPT = 60  # words
# What each client reads for itself at the root, as far as it can name a command.
_INSTRUCTIONS = {"claude-code": "CLAUDE.md", "gemini-cli": "GEMINI.md"}


def at_edit(situation: Situation) -> tuple[list[Block], tuple[str, ...]]:
    """What concerns the files in hand, and the suffixes of the files about which there is still something to say."""
    known = _known(situation)
    paths = list(filter(is_project_file, situation.activity.edits))
    kinds = {kind_of(path) for path in paths}
    told = situation.ledger.delivered()
    session = key("session", situation.event.session)
    # A main agent has seen what its own session tripped, unless a compaction has taken that away.
    is_news = situation.event.agent or situation.ledger.window
    rules = [rule for rule in _ranked(known) if (is_news or session not in rule.sessions) and _key(rule) not in told]
    due = kinds | ({COMMIT_MESSAGE} if paths else set())
    blocks = list(_rule_blocks(situation.workspace, [rule for rule in rules if rule.kind in due]))
    left = {rule.kind for rule in rules} - due
    if "howto:commands" not in told:
        if commands := _for_files(known, [path for path in paths if kind_of(path) not in _PROSE]):
            blocks += _command_block(situation.workspace, known, _unknown_to(situation, commands))
        else:
            left.update(kind for command in known.commands.values() for kind in command.kinds if kind not in _PROSE)
    return blocks, tuple(sorted(suffix for kind in left - kinds for suffix in suffixes_of(kind)))


def at_prompt(situation: Situation) -> list[Block]:
    """For a short prompt that speaks of running a check, since that may come before any edit."""
    words = [word.strip(".,:;!?`'\"") for word in situation.event.text.lower().split()]
    if len(words) > _LONGEST_ASKING_PROMPT or set(words).isdisjoint(_ASKING):
        return []
    purposes = [purpose for purpose, names in _ASKED_BY.items() if not set(words).isdisjoint(names)]
    known = _known(situation)
    commands = [command for command in _best(known, known.commands.values()) if command.purpose in purposes]
    blocks = _command_block(situation.workspace, known, _unknown_to(situation, commands))
    return [block._replace(reason="the prompt speaks of a check") for block in blocks]


def everything_known(workspace: Workspace) -> list[Block]:
    known = load(workspace) or Knowledge([], {}, {})
    commands = _best(known, known.commands.values())
    return [*_command_block(workspace, known, commands, True), *_rule_blocks(workspace, _ranked(known), True)]


def _known(situation: Situation) -> Knowledge:
    is_withheld = is_held_out(situation.config, situation.event.session)
    return (None if is_withheld else load(situation.workspace)) or Knowledge([], {}, {})


def _ranked(known: Knowledge) -> list[KnownRule]:
    """The rules worth naming. One type error or warning is an accident; a lint error is a rule of the house."""

    def is_due(rule: KnownRule) -> bool:
        is_house_rule = rule.is_error and rule.tool not in _TYPE_CHECKERS
        return known.age(rule.sessions) < (_OLDEST if len(rule.sessions) > 1 else _AGE_OF_ONE_TRIP * is_house_rule)

    return sorted(filter(is_due, reversed(known.rules.values())), key=lambda rule: -len(rule.sessions))


def _rule_blocks(workspace: Workspace, rules: Sequence[KnownRule], with_missing: bool = False) -> Iterator[Block]:
    for kind in dict.fromkeys(rule.kind for rule in rules):
        chosen = [rule for rule in rules if rule.kind == kind][:_MOST_RULES]
        label, doubt, kept = _checked(workspace, [rule.source for rule in chosen], with_missing)
        if named := [f"{plain(r.rule)} ({plain(r.message)})" for r in chosen if r.source in kept]:
            where = _KIND_NAMES.get(kind) or f"{plain(kind)} files"
            text = f"- [{label}] {doubt}Rules tripped before in {where}: {'; '.join(named)}."
            yield Block(_key(chosen[0]), text, reason="the first edit of such a file")


def _key(rule: KnownRule) -> str:
    return f"howto:rules:{rule.kind}"


def _for_files(known: Knowledge, paths: Sequence[str]) -> list[KnownCommand]:
    """Those that were run after such edits; or, where none was, those that are about the whole checkout."""
    kinds, areas = set(map(kind_of, paths)), set(map(area_of, paths))
    alike = [c for c in known.commands.values() if paths and (not c.kinds or kinds.intersection(c.kinds))]
    near = [command for command in alike if areas.intersection(command.areas)]
    general = [c for c in alike if not c.text.startswith("cd ") and not {"--filter", "--workspace"} & {*c.text.split()}]
    return _best(known, [*general, *near], near)


def _best(known: Knowledge, commands: Iterable[KnownCommand], near: Sequence[KnownCommand] = ()) -> list[KnownCommand]:
    working = [c for c in commands if not c.error and known.age(c.sessions) < _OLDEST]
    working.sort(key=lambda c: (c in near, not c.is_filtered, len(c.sessions), -known.age(c.sessions)))
    best = {command.purpose: command for command in working}
    return [best[purpose] for purpose in PURPOSES if purpose in best][:_MOST_COMMANDS]


def _unknown_to(situation: Situation, commands: list[KnownCommand]) -> list[KnownCommand]:
    """Without what this window has run for itself, or has read in its client's instructions."""
    if not commands:
        return []
    event, session = situation.event, key("session", situation.event.session)
    path = os.path.join(situation.workspace.root, _INSTRUCTIONS.get(event.client, "AGENTS.md"))
    instructions = ""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, encoding="utf-8", errors="replace") as file:
            instructions = file.read(200_000)
    has_run = not (event.agent or situation.ledger.window)
    named = {c.purpose for c in _known(situation).commands.values() if not c.error and c.text in instructions}
    return [c for c in commands if not (c.purpose in named or (has_run and session in c.sessions))]


def _command_block(
    workspace: Workspace, known: Knowledge, commands: list[KnownCommand], with_missing: bool = False
) -> list[Block]:
    label, doubt, kept = _checked(workspace, [command.source for command in commands], with_missing)
    parts = []
    for command in (command for command in commands if command.source in kept):
        broken = [c for c in known.commands.values() if c.error and c.purpose == command.purpose][-1:]
        broken = [c for c in broken if known.age(c.sessions) < _OLDEST and not caveat(workspace, c.source)[0]]
        aside = "".join(f" (not {code(c.text)}: {plain(c.error, 80)})" for c in broken)
        parts.append(f"{command.purpose}, {'as in ' * command.is_filtered}{code(command.text)}{aside}")
    text = f"- [{label}] {doubt}What has run here: {'; '.join(parts)}."
    return [Block("howto:commands", text, reason="the first edit of code")] if parts else []


def _checked(
    workspace: Workspace, sources: Sequence[DefiningFiles], with_missing: bool
) -> tuple[str, str, set[DefiningFiles]]:
    """The label, the caveat that comes first, and the sources that are still worth speaking of."""
    caveats = {source: caveat(workspace, source) for source in set(sources)}
    caveats = {source: found for source, found in caveats.items() if with_missing or found[0] != "MISSING"}
    state = max((state for state, _ in caveats.values()), default="")
    files = listed(sorted({path for _, paths in caveats.values() for path in paths}), 3)
    if not state:
        return "how to work here, observed", "", set(caveats)
    return f"how to work here {state}, observed", f"This may no longer hold: {files} changed since. ", set(caveats)
