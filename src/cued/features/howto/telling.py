"""Saying how to work here, when it is about to matter."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from cued.features.failures.names import key
from cued.features.failures.violations import COMMIT_MESSAGE, TYPE_CHECKERS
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
from cued.shell.mentions import commands_in
from cued.shell.purposes import PURPOSES
from cued.shell.targets import settings_text
from cued.workspace.loading import loaded_files
from cued.workspace.paths import Workspace

_MOST_RULES = 6
_MOST_COMMANDS = 3
_AGE_OF_ONE_TRIP = 12  # sessions for which a rule is named if it was tripped only once
_AGE_PER_TRIP = 3  # sessions for which each trip keeps a rule worth a line
_AGE_PER_RUN = 3  # likewise for each session that ran a command
_OLDEST = 30
_KIND_NAMES = {COMMIT_MESSAGE: "commit messages", ".ts": "JS and TS files", ".c": "C and C++ files"}
_PROSE = (".md", ".mdx", ".txt", ".rst", "")
_TOOLS_OF = {
    ".ts": "npm npx pnpm yarn bun eslint tsc jest vitest",
    ".py": "pytest unittest ruff mypy pyright tox nox",
    ".rs": "cargo",
    ".go": "go golangci-lint",
}
_LIMITING = ("cd", "--filter", "--workspace", "workspace", "--prefix", "-C")  # before a package or its folder
_ASKED_BY = {
    "test": ("test", "tests", "suite"),
    "lint": ("lint", "linter", "linting"),
    "typecheck": ("typecheck", "typechecker"),
    "build": ("build", "compile"),
}
_ASKING = ("run", "rerun", "pass", "passes", "passing", "fail", "fails", "failing", "green", "red", "broken")
_LONGEST_ASKING_PROMPT = 60  # words


def at_edit(situation: Situation) -> tuple[list[Block], tuple[str, ...]]:
    """What concerns the files in hand, and the suffixes of the files about which there is still something to say."""
    known = _known(situation)
    paths = [path for path in situation.activity.edits if is_project_file(path) and _is_written(situation, path)]
    kinds = {kind_of(path) for path in paths}
    told = situation.ledger.delivered()
    session = key("session", situation.event.session)
    # A main agent has seen what its own session tripped, unless a compaction has taken that away.
    is_news = situation.event.agent or situation.ledger.window
    rules = [rule for rule in _ranked(known) if (is_news or session not in rule.sessions) and _key(rule) not in told]
    likely = {rule.kind for rule in rules if _is_likely(known, rule)}
    due = likely & {*kinds, *[COMMIT_MESSAGE] * bool(paths)}
    blocks = list(_rule_blocks(situation.workspace, [rule for rule in rules if rule.kind in due]))
    left = likely - due
    if "howto:commands" not in told:
        if commands := _for_files(known, [path for path in paths if kind_of(path) not in _PROSE]):
            blocks += _command_block(situation.workspace, known, _unknown_to(situation, known, commands))
        else:
            left.update(kind for command in known.commands.values() for kind in command.kinds if kind not in _PROSE)
    return blocks, tuple(sorted(suffix for kind in left - kinds for suffix in suffixes_of(kind)))


def at_prompt(situation: Situation) -> list[Block]:
    """For a short prompt that speaks of running a check and names no command, since that may come before any edit."""
    words = [word.strip(".,:;!?`'\"") for word in situation.event.text.lower().split()]
    if len(words) > _LONGEST_ASKING_PROMPT or set(words).isdisjoint(_ASKING):
        return []
    purposes = [purpose for purpose, names in _ASKED_BY.items() if not set(words).isdisjoint(names)]
    known = _known(situation)
    commands = [command for command in _best(known, known.commands.values()) if command.purpose in purposes]
    commands = [] if commands_in(situation.event.text) else commands
    blocks = _command_block(situation.workspace, known, _unknown_to(situation, known, commands))
    return [block._replace(reason="the prompt speaks of a check") for block in blocks]


def everything_known(workspace: Workspace) -> list[Block]:
    known = load(workspace) or Knowledge([], {}, {})
    commands = _best(known, known.commands.values())
    return [*_command_block(workspace, known, commands, True), *_rule_blocks(workspace, _ranked(known), True)]


def _known(situation: Situation) -> Knowledge:
    is_withheld = is_held_out(situation.config, situation.event.session)
    return (None if is_withheld else load(situation.workspace)) or Knowledge([], {}, {})


def _ranked(known: Knowledge) -> list[KnownRule]:
    """The rules that are still worth naming, the most often tripped first."""

    def is_due(rule: KnownRule) -> bool:
        return known.age(rule.sessions) < (_OLDEST if len(rule.sessions) > 1 else _AGE_OF_ONE_TRIP)

    return sorted(filter(is_due, reversed(known.rules.values())), key=lambda rule: -len(rule.sessions))


def _is_likely(known: Knowledge, rule: KnownRule) -> bool:
    """Whether it is tripped often enough to be worth a line. The others of its kind then come along.

    A lint error is a rule of the house. One type error or warning may be an accident.
    """
    if rule.kind == COMMIT_MESSAGE:  # it would come with every edit, and a refused message is mended in seconds
        return known.age(rule.sessions) < len(rule.sessions) - 1
    is_house_rule = rule.is_error and rule.tool not in TYPE_CHECKERS
    return known.age(rule.sessions) < max(1, _AGE_PER_TRIP * (len(rule.sessions) - (not is_house_rule)))


def _is_written(situation: Situation, path: str) -> bool:
    """Not merely moved or removed. Small changes to prose seldom trip a rule, so of that only a new file counts."""
    moves = (each for each in situation.activity.invocations if {"mv", "rm", "cp", "touch"} & {*each.words[:2]})
    if any(os.path.basename(path) in " ".join(each.words) for each in moves):
        return False
    return kind_of(path) not in _PROSE or not any(path in work.reads for work in situation.fold.works.works.values())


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
    """The best of each kind that can check these files. A build counts only if it is the checkout's only check."""
    kinds, areas = set(map(kind_of, paths)), set(map(area_of, paths))
    alike = [c for c in known.commands.values() if not c.kinds or kinds.intersection(c.kinds)]
    fitting = [command for command in alike if any(_reaches(command, path) for path in paths)]
    best = _best(known, fitting, [command for command in fitting if areas.intersection(command.areas)])
    return [command for command in best if command.purpose != "build" or (len(best) == 1 and _is_whole(command))]


def _is_whole(command: KnownCommand) -> bool:
    return set(command.text.split()).isdisjoint(_LIMITING)


def _reaches(command: KnownCommand, path: str) -> bool:
    """Whether it can check this file, going by its tools and by the package that it is limited to."""
    words = command.text.split()
    tools = {os.path.basename(word) for word in words}
    own = {kind for kind, names in _TOOLS_OF.items() if tools.intersection(names.split())}
    if own and kind_of(path) not in own.union(kind for kind in command.kinds if kind not in _TOOLS_OF):
        return False
    limits = (word.rstrip("/.").rpartition("/")[2] for before, word in pairwise(words) if before in _LIMITING)
    return all(any(name.strip("'\"").endswith(folder) for folder in path.split("/")[:-1]) for name in limits if name)


def _best(known: Knowledge, commands: Iterable[KnownCommand], near: Sequence[KnownCommand] = ()) -> list[KnownCommand]:
    # How to pick tests is worth showing. Another check's choice of files was for that day only.
    working = [c for c in commands if not c.error and known.age(c.sessions) < _OLDEST]
    working = [c for c in working if c.purpose == "test" or not c.is_filtered]
    working.sort(key=lambda c: (c in near, not c.is_filtered, len(c.sessions), -known.age(c.sessions)))
    best = {command.purpose: command for command in working}
    return [best[purpose] for purpose in PURPOSES if purpose in best][:_MOST_COMMANDS]


def _unknown_to(situation: Situation, known: Knowledge, commands: list[KnownCommand]) -> list[KnownCommand]:
    """Without the kinds of check that this agent has run for itself, and what has fallen out of use.

    Where the client's instructions already say how to check, only a command that replaced a failing one is news.
    """
    event, session = situation.event, key("session", situation.event.session)
    ran = {c.purpose for c in known.commands.values() if session in c.sessions and not (c.error or event.agent)}
    commands = [c for c in commands if c.purpose not in ran]
    commands = [c for c in commands if known.age(c.sessions) < _AGE_PER_RUN * len(c.sessions)]
    instructions = _instructions(situation) if commands else ""
    if not any(not c.error and c.text in instructions for c in known.commands.values()):
        return commands
    broken = [c for c in known.commands.values() if c.error]
    return [c for c in commands if c.text not in instructions and any(_was_replaced(each, c) for each in broken)]


def _instructions(situation: Situation) -> str:
    files = loaded_files(situation.workspace, situation.event.client, "", situation.event.cwd)
    return "\n".join(settings_text(os.path.join(situation.workspace.root, file)) for file in files)


def _command_block(
    workspace: Workspace, known: Knowledge, commands: list[KnownCommand], with_missing: bool = False
) -> list[Block]:
    label, doubt, kept = _checked(workspace, [command.source for command in commands], with_missing)
    parts = []
    for command in (command for command in commands if command.source in kept):
        broken = [c for c in known.commands.values() if c.error and _was_replaced(c, command)][-1:]
        broken = [c for c in broken if known.age(c.sessions) < _OLDEST and not caveat(workspace, c.source)[0]]
        aside = "".join(f" (not {code(c.text)}: {plain(c.error, 80)})" for c in broken)
        parts.append(f"{command.purpose}, {'as in ' * command.is_filtered}{code(command.text)}{aside}")
    text = f"- [{label}] {doubt}What has run here: {'; '.join(parts)}."
    return [Block("howto:commands", text, reason="the first edit of code")] if parts else []


def _was_replaced(broken: KnownCommand, working: KnownCommand) -> bool:
    """Whether one session tried both, or both start the same tool."""
    is_related = {*broken.sessions} & {*working.sessions} or broken.source.names == working.source.names
    return broken.purpose == working.purpose and bool(is_related) and "<tmp>" not in broken.error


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
