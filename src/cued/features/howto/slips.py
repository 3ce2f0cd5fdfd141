"""Commands that session after session types in a way that is refused here, and a word before it happens again."""

import os
from collections.abc import Collection, Sequence

from cued.features.failures.names import foretold, having, key, record_names
from cued.features.failures.records import HIDDEN, Failure, load
from cued.features.failures.refusals import is_refusal
from cued.features.howto.record import Knowledge, KnownSlip, update, with_session
from cued.features.howto.sources import caveat, source_of
from cued.recall.situation import Block, Situation
from cued.recall.wording import code, plain
from cued.shell.arguments import program_of
from cued.shell.purposes import is_idle
from cued.shell.quoting import in_folder, quoted
from cued.workspace.activity import Invocation
from cued.workspace.events import ToolCall
from cued.workspace.paths import Workspace
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.redaction import excerpt, secrets_in, without_known

_LEAD = "- [how to work here, observed] Earlier sessions kept running into this:"
_MOST_SLIPS = 2
_MOST_WORDS = 4
_LONGEST_COMMAND = 120
# zsh takes the brackets in a path such as `app/[slug]/page.tsx` for a pattern, and then runs nothing.
_NO_MATCH = "no matches found: "
_BRACKETS = key("error", _NO_MATCH)


def learn_slip(situation: Situation, call: ToolCall) -> None:
    if not (error := _error_of_a_slip(situation)):
        return
    session, refused = situation.event.session, _refused(situation.activity.invocations, error)
    words = quoted(refused.written[:_MOST_WORDS]) + " …" * (len(refused.written) > _MOST_WORDS)
    command = excerpt(without_known(in_folder(refused.folder, words), secrets_in(call.command)), _LONGEST_COMMAND)
    runner = refused.words[:1] if program_of(refused.words).role == "runner" else ()
    slip = KnownSlip(_BRACKETS if error.startswith(_NO_MATCH) else key("error", error), command, error)
    slip = slip._replace(source=source_of(situation.workspace, runner, [refused.folder]))

    def add(known: Knowledge) -> None:
        earlier = known.slips.pop(slip.key, slip)
        known.slips[slip.key] = slip._replace(sessions=with_session(earlier.sessions, session))

    update(situation.workspace, session, add)


def _error_of_a_slip(situation: Situation) -> str:
    from cued.features.failures.signatures import signature_of, storable_output

    # A slip is foretold at an edit, so one that does not follow edits would be foretold to the wrong agents.
    if not any(turn.edits for turn in situation.agent.turns):
        return ""
    activity, output = situation.activity, storable_output(situation)
    paths = (os.path.normpath(f"{each.folder}/{word}") for each in activity.invocations for word in each.written)
    if any(holds_secrets(path) or is_ignored(situation.config, path.replace(os.sep, "/")) for path in paths):
        return ""
    # With no exit code to go by, an error further down may be quoted, and a line on usage may have been asked for.
    is_asked_for = any(is_idle(each.words) for each in activity.invocations)
    if activity.outcome != "failed" and (is_asked_for or not is_refusal(output.strip().partition("\n")[0])):
        return ""
    signature = signature_of(output, situation.workspace.root)
    error = "".join(signature.errors[:1])
    if error.startswith(_NO_MATCH):
        return error if "[" in error else ""
    depends_on_the_folder = "<tmp>" in error or "no such file" in error.lower()
    return error if is_refusal(error) and error in signature.telling and not depends_on_the_folder else ""


def _refused(invocations: Sequence[Invocation], error: str) -> Invocation:
    """The program that failed, or else the first that the error speaks of."""
    return max(
        invocations,
        key=lambda each: (
            each.outcome == "failed",
            any(len(word) > 2 and word in error for word in each.written),
            program_of(each.words).role != "scaffolding",
        ),
    )


def slips_due(known: Knowledge) -> list[KnownSlip]:
    """Those that keep being made, the most frequent first."""
    due = [slip for slip in known.slips.values() if known.is_recurring(slip.sessions)]
    return sorted(due, key=lambda slip: -len(slip.sessions))


def applies_to(slip: KnownSlip, paths: Sequence[str]) -> bool:
    return slip.key != _BRACKETS or any("[" in path for path in paths)


def waits_for_brackets(known: Knowledge, told: Collection[str]) -> bool:
    return foretold(_BRACKETS) not in told and any(slip.key == _BRACKETS for slip in slips_due(known))


def slip_blocks(workspace: Workspace, slips: Sequence[KnownSlip]) -> list[Block]:
    blocks = []
    for slip in slips:
        failures = load(workspace, having(record_names(workspace), {key("error", slip.error)}))
        # The user has dismissed it, or the command itself has worked since, as after an install. Quotes mend nothing.
        is_mended = slip.key != _BRACKETS and any(f.status != "open" and not f.fix_instead for f in failures[:1])
        if not (is_mended or any(f.status in HIDDEN for f in failures[:1]) or caveat(workspace, slip.source)[0]):
            text = f"{_LEAD} {_described(slip, failures)}"
            blocks.append(Block(foretold(slip.key), text, reason="the slip keeps recurring"))
    return blocks[:_MOST_SLIPS]


def _described(slip: KnownSlip, failures: Sequence[Failure]) -> str:
    error = plain(slip.error, _LONGEST_COMMAND).rstrip(".")
    if slip.key == _BRACKETS:
        return f"{error}. This shell needs quotes around a path with brackets."
    if mended := next((failure for failure in failures if failure.fix_instead), None):
        return f"{code(mended.command)} gives {error}. {code(mended.fix_instead)} ran instead."
    return f"{code(slip.command)} gives {error}."
