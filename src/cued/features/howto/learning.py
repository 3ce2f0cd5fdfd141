"""Learning from a check that was seen to run."""

import os
from functools import partial

from cued.features.failures.names import key
from cued.features.failures.signatures import shown_text, signature_of, storable_output
from cued.features.failures.violations import COMMIT_MESSAGE, TYPE_CHECKERS, Violation, violations_in
from cued.features.howto.record import Knowledge, KnownCommand, KnownRule, area_of, kind_of, update, with_session
from cued.features.howto.sources import source_of
from cued.recall.situation import Situation
from cued.shell.arguments import program_of
from cued.shell.patterns import essence
from cued.shell.purposes import is_side_effect, named_purpose, targets_of
from cued.shell.quoting import in_folder, quoted
from cued.shell.reports import reports_in
from cued.shell.selection import unfiltered
from cued.workspace.activity import Invocation
from cued.workspace.redaction import redact

_LONGEST_COMMAND = 120
_MOST_AREAS = 8
_RECENT_EDITS = 6
_MOST_RULES = 12  # of one run; one that breaks more was a new linter's first


def learn_checks(situation: Situation) -> None:
    update(situation.workspace, situation.event.session, partial(_add_checks, situation))


def _add_checks(situation: Situation, known: Knowledge) -> None:
    text = shown_text(storable_output(situation), situation.workspace.root)
    checks = [each for each in situation.activity.invocations if each.purpose]
    edits = situation.fold.works.edits_since(0)
    for check in checks:
        _learn_command(situation, known, check, text, edits[-_RECENT_EDITS:])
    tripped = {(each.rule, kind): each for each in violations_in(text) if (kind := _kind_tripped(each, edits))}
    for (_, kind), violation in list(tripped.items())[:_MOST_RULES]:
        _learn_rule(situation, known, violation, kind, checks[0].folder)


def _learn_command(situation: Situation, known: Knowledge, check: Invocation, output: str, edits: list[str]) -> None:
    words, wrappers = check.words, check.written[: len(check.written) - len(check.words) + 1]
    text = in_folder(check.folder, quoted(check.written))
    if not _is_repeatable(check, text) or (error := _error_at_start(situation, check, output)) is None:
        return
    base = unfiltered(words)
    name = key("command", check.folder, *wrappers, *essence(base))
    old = known.commands.get(name) or KnownCommand(name, text, check.purpose, base != words)
    if error and base != words and ((old.sessions and not old.error) or "no tests" in error.lower()):
        return  # only the choice of tests was wrong
    areas = _latest(old.areas, [area_of(path) for path in edits])
    is_runner = program_of(words).role == "runner"
    script = words[1:2] if program_of(words).role == "interpreter" else words[:1]
    names = (words[0], *targets_of(words)[:1]) if is_runner else script
    packages = [area for area in areas if is_runner and any(w.endswith(area.rpartition("/")[2]) for w in words[1:])]
    known.commands.pop(name, None)
    known.commands[name] = old._replace(
        text=text if base == words or old.is_filtered else old.text,
        is_filtered=old.is_filtered and base != words,
        is_usual=bool(named_purpose(words)),
        error=error,
        areas=areas,
        kinds=_latest(old.kinds, [kind_of(path) for path in edits]),
        sessions=with_session(old.sessions, situation.event.session),
        source=source_of(situation.workspace, names, [check.folder, *packages[-2:]]),
    )


def _is_repeatable(check: Invocation, text: str) -> bool:
    """Whether another session could type it as it stands, and would do so in order to check."""
    is_inline = program_of(check.words).role == "interpreter" and check.words[1:2] in ((), ("-",), ("-c",), ("-e",))
    is_elsewhere = os.path.isabs(check.folder) or check.folder == "?" or "/tmp/" in text or "$" in text
    is_plain = len(text) <= _LONGEST_COMMAND and text.isprintable() and not redact(text).found
    return is_plain and not (is_inline or is_elsewhere or check.words[0] == "git" or is_side_effect(check.words))


def _error_at_start(situation: Situation, check: Invocation, output: str) -> str | None:
    """Empty if the check got to do its work, whatever it found. None if that cannot be told."""
    if check.outcome == "passed" or check.reported_success:
        return ""
    if check.outcome == "unknown":
        return None
    signature = signature_of(output, situation.workspace.root)
    if signature.setup:
        return signature.errors[0]
    return "" if any(report.purpose for report in reports_in(output)) else None


def _kind_tripped(violation: Violation, edits: list[str]) -> str:
    """The kind of file, unless this is an old warning or type error in code that the session never touched."""
    if violation.path == COMMIT_MESSAGE:
        return COMMIT_MESSAGE
    is_edited = any(f"/{path}".endswith(f"/{violation.path}") or violation.path.endswith(f"/{path}") for path in edits)
    # Many projects live with a few type errors, which every run of the checker then reports again.
    may_be_old = not violation.is_error or (violation.tool in TYPE_CHECKERS and edits and violation.path)
    if may_be_old and not is_edited:
        return ""
    return kind_of(violation.path or "".join(edits[-1:]))


def _learn_rule(situation: Situation, known: Knowledge, violation: Violation, kind: str, folder: str) -> None:
    name = key("rule", violation.rule, kind)
    old = known.rules.pop(name, None)
    sessions = with_session(old.sessions if old else (), situation.event.session)
    source = source_of(situation.workspace, [violation.tool], [folder])
    tool, rule, message, _, is_error = violation
    known.rules[name] = KnownRule(name, tool, rule, message, kind, is_error, sessions, source)


def _latest(old: tuple[str, ...], new: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*old, *new)))[-_MOST_AREAS:]
