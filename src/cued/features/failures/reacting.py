"""What is looked up and written down for one command."""

from cued.features.failures.attempts import Attempt
from cued.features.failures.names import having, live, session_key
from cued.features.failures.recall import by_command, by_error
from cued.features.failures.records import load
from cued.features.failures.updates import record_failure, record_success
from cued.recall.situation import Block, Situation


def before(situation: Situation, attempt: Attempt, names: list[str]) -> list[Block]:
    return by_command(situation, attempt, having(live(names), {attempt.key}))


def after(situation: Situation, attempt: Attempt, names: list[str]) -> list[Block]:
    if attempt.outcome == "failed":
        return _failed(situation, attempt, names)
    if not attempt.is_inline_script and (attempt.outcome == "passed" or attempt.reported_success):
        candidates = having(live(names), {attempt.program_key, session_key(situation.event.session)})
        record_success(situation, attempt, load(situation.workspace, candidates))
    return []


def _failed(situation: Situation, attempt: Attempt, names: list[str]) -> list[Block]:
    from cued.features.failures.signatures import signature_of, storable_output  # its patterns take time to compile

    signature = signature_of(storable_output(situation), situation.workspace.root)
    blocks = by_error(situation, signature, names)
    if not attempt.is_inline_script:
        record_failure(situation, attempt, signature)
    return blocks
