"""Saying how to work here, when it is about to matter."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from cued.features.failures.names import foretold, session_key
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
from cued.features.howto.slips import applies_to, slip_blocks, slips_due, waits_for_brackets
from cued.features.howto.sources import caveat
from cued.features.howto.spotting import sign_of, spotted
from cued.recall.situation import Block, Situation
from cued.recall.wording import code, listed, plain
from cued.session.recording import is_held_out
from cued.session.work import is_project_file
from cued.shell.mentions import commands_in
from cued.shell.purposes import PURPOSES
from cued.shell.targets import settings_text
from cued.workspace.loading import loaded_files
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

_MOST_RULES = 6
_MOST_COMMANDS = 3
_AGE_OF_ONE_TRIP = 12  # sessions for which a rule is named if it was tripped only once
_AGE_PER_RUN = 3  # sessions for which each one that ran a command keeps it worth a line
_MOST_SPOTTED_FILES = 5
_LONGEST_ERROR = 80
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
    rules = [rule for rule in _ranked(known) if _is_news(situation, rule.sessions) and _key(rule) not in told]
    likely = {rule.kind for rule in rules if _is_likely(known, rule)}
    due = likely & {*kinds, *[COMMIT_MESSAGE] * bool(paths)}
    named = [rule for rule in rules if known.is_young or _is_house_rule(rule) or _is_likely(known, rule)]
    blocks = list(_rule_blocks(situation.workspace, [rule for rule in named if rule.kind in due]))
    left = likely - due
    if "howto:commands" not in told:
        if commands := _for_files(known, [path for path in paths if kind_of(path) not in _PROSE]):
            blocks += _command_block(situation.workspace, known, _unknown_to(situation, known, commands))
        else:
            left.update(kind for command in known.commands.values() for kind in command.kinds if kind not in _PROSE)
    blocks += _slips(situation, known, situation.activity.edits, blocks)
    watched = [rule for rule in _ranked(known) if sign_of(rule) and _spotted_key(rule) not in told]
    if situation.has_edited and not due:
        blocks += _spotted_blocks(situation, watched)
    # These wait for a certain text or a certain path, which any later edit may bring.
    left = (left - kinds) | {rule.kind for rule in watched} | ({".ts"} if waits_for_brackets(known, told) else set())
    return blocks, tuple(sorted(suffix for kind in left for suffix in suffixes_of(kind)))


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
    blocks = [block._replace(reason="the prompt speaks of a check") for block in blocks]
    return [*blocks, *_slips(situation, known, (), blocks)] if purposes else []


def everything_known(workspace: Workspace) -> list[Block]:
    known = load(workspace) or Knowledge.nothing()
    return [
        *_command_block(workspace, known, _best(known, known.commands.values()), True),
        *slip_blocks(workspace, slips_due(known)),
        *_rule_blocks(workspace, _ranked(known), True),
    ]


def _known(situation: Situation) -> Knowledge:
    is_withheld = is_held_out(situation.config, situation.event.session)
    return (None if is_withheld else load(situation.workspace)) or Knowledge.nothing()


def _is_news(situation: Situation, sessions: Sequence[str]) -> bool:
    """A main agent has seen what its own session met, unless a compaction has taken that away."""
    event = situation.event
    return bool(event.agent or situation.ledger.window) or session_key(event.session) not in sessions


def _slips(situation: Situation, known: Knowledge, paths: Sequence[str], said: Sequence[Block]) -> list[Block]:
    """A line on commands may have named the error already."""
    due = [slip for slip in slips_due(known) if _is_news(situation, slip.sessions) and applies_to(slip, paths)]
    named = [slip for slip in due if any(plain(slip.error, _LONGEST_ERROR) in block.text for block in said)]
    for slip in named:
        situation.ledger.charge(foretold(slip.key))
    return slip_blocks(situation.workspace, [slip for slip in due if slip not in named])


def _ranked(known: Knowledge) -> list[KnownRule]:
    """The rules that are still worth naming, the most often tripped first."""

    def is_due(rule: KnownRule) -> bool:
        return known.age(rule.sessions) < (_OLDEST if len(rule.sessions) > 1 else _AGE_OF_ONE_TRIP)

    return sorted(filter(is_due, reversed(known.rules.values())), key=lambda rule: -len(rule.sessions))


def _is_likely(known: Knowledge, rule: KnownRule) -> bool:
    """Whether it is tripped often enough to be worth a line. The others of its kind then come along.

    A lint error is a rule of the house, and a session that breaks one is apt to break another. A type error or a
    warning may be an accident.
    """
    age = known.age(rule.sessions)
    if rule.kind == COMMIT_MESSAGE:  # it would come with every edit, and a refused message is mended in seconds
        return age < len(rule.sessions) - 1
    if known.is_young:
        return _is_house_rule(rule) or age < len(rule.sessions)
    if sign_of(rule):
        return False
    if not _is_house_rule(rule):
        return not age and known.is_recurring(rule.sessions)
    alike = [each for each in known.rules.values() if each.kind == rule.kind and _is_house_rule(each)]
    return known.is_recurring({session for each in alike if not sign_of(each) for session in each.sessions})


def _is_house_rule(rule: KnownRule) -> bool:
    return rule.is_error and rule.tool not in TYPE_CHECKERS


def _spotted_blocks(situation: Situation, rules: Sequence[KnownRule]) -> Iterator[Block]:
    workspace = situation.workspace
    for path in filter(is_project_file, situation.activity.edits[:_MOST_SPOTTED_FILES]):
        own = [rule for rule in rules if rule.kind == kind_of(path)]
        for rule, line in spotted(workspace, path, own) if own and not is_ignored(situation.config, path) else ():
            label, doubt, is_kept = _checked(workspace, [rule.source], with_missing=False)
            text = f"{plain(path)}:{line} may trip {_named(rule)}, which was tripped here before."
            if is_kept:
                yield Block(_spotted_key(rule), f"- [{label}] {doubt}{text}", reason="the edit looks like a breach")


def _named(rule: KnownRule) -> str:
    return f"{plain(rule.rule)} ({plain(rule.message)})"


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
        if named := [_named(rule) for rule in chosen if rule.source in kept]:
            where = _KIND_NAMES.get(kind) or f"{plain(kind)} files"
            text = f"- [{label}] {doubt}Rules tripped before in {where}: {'; '.join(named)}."
            yield Block(_key(chosen[0]), text, reason="the first edit of such a file")


def _key(rule: KnownRule) -> str:
    return f"howto:rules:{rule.kind}"


def _spotted_key(rule: KnownRule) -> str:
    return f"howto:spotted:{rule.key}"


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

    A command that replaces one which keeps failing is news. Others are not, where the client's instructions say how
    to check, or where they have the usual name and a few sessions have shown that agents find them.
    """
    event, session = situation.event, session_key(situation.event.session)
    ran = {c.purpose for c in known.commands.values() if session in c.sessions and not (c.error or event.agent)}
    commands = [c for c in commands if c.purpose not in ran]
    commands = [c for c in commands if known.age(c.sessions) < _AGE_PER_RUN * len(c.sessions)]
    instructions = _instructions(situation) if commands else ""
    is_documented = any(not c.error and c.text in instructions for c in known.commands.values())
    broken = [c for c in known.commands.values() if c.error and (known.is_young or known.is_recurring(c.sessions))]

    def is_news(command: KnownCommand) -> bool:
        if any(_was_replaced(each, command) for each in broken):
            return command.text not in instructions
        return not is_documented and (known.is_young or not command.is_usual)

    return list(filter(is_news, commands))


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
        aside = "".join(f" (not {code(c.text)}: {plain(c.error, _LONGEST_ERROR)})" for c in broken)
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
