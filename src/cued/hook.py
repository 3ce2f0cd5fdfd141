"""The hook's process, once the gate has passed an event on. `python -m cued.hook CLIENT` starts it with no gate.

Whatever happens, it ends within two seconds and blocks nothing that a guard did not.
"""

import _thread
import faulthandler
import gc
import os
import sys
import time

TYPE_CHECKING = False  # as in `cued/__init__.py`
if TYPE_CHECKING:
    from cued.workspace.events import Event

# Work that can wait stops at the first; at the second the hook gives up; the third ends even a stuck C call.
_SOFT_DEADLINE, _HARD_DEADLINE, _LAST_RESORT = 1.4, 1.7, 1.9


class _Run:
    """One run of the hook. Its answer comes from the work or from the watchdog, whichever is first."""

    def __init__(self, client: str, started: float) -> None:
        self.client = client
        self.started = started
        self.speaking, self.ending = _thread.allocate_lock(), _thread.allocate_lock()
        self.event: Event | None = None
        self.ready = ""  # the reply so far, which goes out even if what follows it fails

    def work(self, payload: bytes | None) -> str:
        from cued import clients
        from cued.quick import MAX_PAYLOAD_BYTES
        from cued.workspace.errors import CuedError
        from cued.workspace.lean import json

        harness = clients.load(self.client)
        raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1) if payload is None else payload
        if len(raw) > MAX_PAYLOAD_BYTES:
            raise CuedError(f"the event is over the limit of {MAX_PAYLOAD_BYTES:,} bytes")
        events = harness.events(json.loads(raw), os.environ)
        if os.environ.get("CUED_PROBE"):
            import cued.engine  # noqa: F401 - a broken install shows here

            return "cued-probe-ok"
        if not events:
            return ""
        from cued.engine import handle, workspace_of
        from cued.workspace.events import Reply
        from cued.workspace.opting import should_answer

        self.event = events[-1]
        workspace = workspace_of(self.event)._replace(deadline=self.started + _SOFT_DEADLINE)
        if not should_answer(workspace, self.event, raw, "--user" in sys.argv):
            return ""
        replies: list[Reply] = []

        def hold(reply: Reply) -> None:
            self.ready = harness.respond(events[-1], Reply.joined([*replies, reply]))
            if reply.deny:  # said before it is recorded, so that no kill can come between
                self.say(self.ready)

        for event in events:
            replies.append(handle(workspace, event, harness.replies, hold))
        return harness.respond(self.event, Reply.joined(replies))

    def apologise(self, error: BaseException) -> str:
        from cued import clients
        from cued.workspace.events import Event, Reply
        from cued.workspace.faults import report_fault
        from cued.workspace.paths import find_workspace

        event = self.event or Event("post-tool", self.client, "", os.getcwd(), time.time())
        notice = report_fault(find_workspace(event.cwd), event.session, error)
        return clients.load(self.client).respond(event, Reply(notice=notice)) if notice else ""

    def watch(self) -> None:
        time.sleep(max(0, self.started + _HARD_DEADLINE - time.monotonic()))
        from cued.workspace.errors import OutOfTimeError

        self.finish(OutOfTimeError("the hook ran out of time"))

    def say(self, output: str) -> None:
        """Only the first thing that is said goes out."""
        if self.speaking.acquire(blocking=False):
            sys.stdout.buffer.write(output.encode("utf-8", "replace"))
            sys.stdout.buffer.flush()

    def finish(self, outcome: str | BaseException) -> None:
        self.ending.acquire()
        try:
            self.say(outcome if isinstance(outcome, str) else self.ready or self.apologise(outcome))
        finally:
            # Tidying the interpreter would add a tenth to the hook's time, and everything is already on disk.
            os._exit(0)


def main(payload: bytes | None = None, started: float | None = None) -> None:
    """The gate has read the payload, and set the last resort, by the time that it calls this."""
    gc.disable()
    run = _Run(sys.argv[1] if len(sys.argv) > 1 else "", started or time.monotonic())
    try:
        if started is None:
            faulthandler.dump_traceback_later(_LAST_RESORT, exit=True)
        _thread.start_new_thread(run.watch, ())
        run.finish(run.work(payload))
    except BaseException as error:  # noqa: BLE001 - the agent must work as it would without cued
        run.finish(error)


if __name__ == "__main__":
    main()
