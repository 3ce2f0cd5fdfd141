"""The process that a client starts for each event: `python -m cued.hook CLIENT`, with the payload on stdin.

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
MAX_PAYLOAD_BYTES = 32_000_000


class _Run:
    """One run of the hook. Its answer comes from the work or from the watchdog, whichever is first."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.started = time.monotonic()
        self.answering = _thread.allocate_lock()
        self.event: Event | None = None

    def work(self) -> str:
        import json

        from cued import clients
        from cued.workspace.errors import CuedError

        harness = clients.load(self.client)
        raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        if len(raw) > MAX_PAYLOAD_BYTES:
            raise CuedError(f"the event is over the limit of {MAX_PAYLOAD_BYTES:,} bytes")
        events = harness.events(json.loads(raw), os.environ)
        del raw
        if os.environ.get("CUED_PROBE"):
            import cued.engine  # noqa: F401 - a broken install shows here

            return "cued-probe-ok"
        if not events:
            return ""
        from cued.engine import handle, workspace_of
        from cued.workspace.events import Reply

        self.event = events[-1]
        workspace = workspace_of(self.event)._replace(deadline=self.started + _SOFT_DEADLINE)
        replies = [handle(workspace, event, harness.replies) for event in events]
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
        time.sleep(_HARD_DEADLINE)
        from cued.workspace.errors import OutOfTimeError

        self.finish(OutOfTimeError("the hook ran out of time"))

    def finish(self, outcome: str | BaseException) -> None:
        self.answering.acquire()
        try:
            output = outcome if isinstance(outcome, str) else self.apologise(outcome)
            sys.stdout.buffer.write(output.encode("utf-8", "replace"))
            sys.stdout.buffer.flush()
        finally:
            # Tidying the interpreter would add a tenth to the hook's time, and everything is already on disk.
            os._exit(0)


def main() -> None:
    gc.disable()
    run = _Run(sys.argv[1] if len(sys.argv) > 1 else "")
    try:
        faulthandler.dump_traceback_later(_LAST_RESORT, exit=True)
        _thread.start_new_thread(run.watch, ())
        run.finish(run.work())
    except BaseException as error:  # noqa: BLE001 - the agent must work as it would without cued
        run.finish(error)


if __name__ == "__main__":
    main()
