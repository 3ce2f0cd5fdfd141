"""Commands that session after session types in a way that is refused here, and a word before it happens again."""

from collections.abc import Collection, Iterator, Sequence

from cued.features.failures.names import foretold, having, key, record_names
from cued.features.failures.records import HIDDEN, Failure, load
from cued.features.howto.record import Knowledge, KnownSlip, update, with_session
from cued.features.howto.sources import caveat, source_of
from cued.recall.situation import Block, Situation
from cued.recall.wording import code, plain
from cued.shell.arguments import program_of
from cued.shell.purposes import targets_of
from cued.shell.quoting import in_folder, quoted
from cued.workspace.activity import Invocation
from cued.workspace.paths import Workspace
from cued.workspace.redaction import excerpt, secrets_in, without_known

_MOST_SLIPS = 2
_MOST_WORDS = 4
_LONGEST_COMMAND = 120
# zsh takes the brackets in a path such as `app/[slug]/page.tsx` for a pattern, and then runs nothing.
_NO_MATCH = "no matches found: "
_BRACKETS = key("error", _NO_MATCH)


def learn_slip(situation: Situation) -> None:
    from cued.features.failures.signatures import signature_of, storable_output

    # A slip is foretold at an edit, so one that does not follow edits would be foretold to the wrong agents.
    if not any(turn.edits for turn in situation.agent.turns):
        return
    signature = signature_of(storable_output(situation), situation.workspace.root)
    error = "".join(signature.errors[:1])
    is_brackets = error.startswith(_NO_MATCH)
    if not ("[" in error if is_brackets else signature.setup and error in signature.telling):
        return
    if "<tmp>" in error or "no such file" in error.lower():  # that depends on where the shell happened to be
        return
    call, session = situation.event.call, situation.event.session
    refused = _refused(situation.activity.invocations, error)
    words = quoted(refused.written[:_MOST_WORDS]) + " …" * (len(refused.written) > _MOST_WORDS)
    secrets = secrets_in(call.command) if call else {}
    command = excerpt(without_known(in_folder(refused.folder, words), secrets), _LONGEST_COMMAND)
    names = (refused.words[0], *targets_of(refused.words)[:1]) if program_of(refused.words).role == "runner" else ()
    slip = KnownSlip(_BRACKETS if is_brackets else key("error", error), command, error)
    slip = slip._replace(source=source_of(situation.workspace, names, [refused.folder]))

    def add(known: Knowledge) -> None:
        earlier = known.slips.pop(slip.key, slip)
        known.slips[slip.key] = slip._replace(sessions=with_session(earlier.sessions, session))

    update(situation.workspace, session, add)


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


def slip_blocks(workspace: Workspace, slips: Sequence[KnownSlip]) -> Iterator[Block]:
    for slip in slips[:_MOST_SLIPS]:
        failures = load(workspace, having(record_names(workspace), {slip.key}))
        # The command itself has worked since, as after an install, or the user has dismissed it.
        is_over = any(f.status in HIDDEN or (f.status != "open" and not f.fix_instead) for f in failures[:1])
        if is_over or caveat(workspace, slip.source)[0]:
            continue
        text = f"Earlier sessions kept running into this: {_described(slip, failures)}"
        yield Block(foretold(slip.key), f"- [how to work here, observed] {text}", reason="the slip keeps recurring")


def _described(slip: KnownSlip, failures: Sequence[Failure]) -> str:
    error = plain(slip.error, _LONGEST_COMMAND).rstrip(".")
    if slip.key == _BRACKETS:
        return f"{error}. This shell needs quotes around a path with brackets."
    if mended := next((failure for failure in failures if failure.fix_instead), None):
        return f"{code(mended.command)} gives {error}. {code(mended.fix_instead)} ran instead."
    return f"{code(slip.command)} gives {error}."
