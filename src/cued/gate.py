"""What a client starts for each event: `python -I -S gate.py CLIENT`, with the payload on stdin.

Most events are plain tool calls that bring no note. Those end here, at the cost of little more than an interpreter.
Python compiles a script on every run, so this one is short, and the work is in modules whose bytecode is kept.
"""

import faulthandler
import gc
import os
import sys
import time


def main() -> None:
    started = time.monotonic()
    gc.disable()
    faulthandler.dump_traceback_later(1.9, exit=True)
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    from cued import finders

    finders.install()
    from cued.quick import MAX_PAYLOAD_BYTES, is_settled

    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if is_settled(sys.argv[1:], payload):
        os._exit(0)
    from cued import hook

    hook.main(payload, started)


if __name__ == "__main__":
    main()
