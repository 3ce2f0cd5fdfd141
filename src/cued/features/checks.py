"""Recording a note's check when the agent happens to run it."""

from cued.recall.situation import Said, Situation


def observe(situation: Situation) -> Said:
    store, invocations = situation.store, situation.activity.invocations
    if all(invocation.outcome == "unknown" for invocation in invocations):
        return Said()
    words = {word.rstrip("/").rpartition("/")[2] for each in invocations for word in each.words + each.written}
    for stored in store.triggered("verify", words | {"*"}):
        from cued.shell.patterns import same_command

        outcome = same_command(stored.note.verify, invocations)
        if outcome in ("passed", "failed"):
            from cued.notes.judged import judge
            from cued.notes.lifecycle import record_check

            record_check(store, judge(store, stored), outcome == "passed")
            situation.ledger.count_use(stored.note.id)
    return Said()
