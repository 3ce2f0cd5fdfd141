"""Sample code, and stamping and judging as separate processes would."""

import textwrap
import time

from cued.code.checker import Checker

BACKOFF = """\
def backoff(attempt, base_delay):
    if attempt > MAX_ATTEMPTS:
        raise TimeoutError(attempt)
    return jitter(base_delay * 2**attempt)
"""
HELPERS = """\
MAX_ATTEMPTS = 3


def jitter(seconds):
    return seconds * 1.1
"""
CLIENT = """\
class Client:
    def __init__(self, address):
        self.address = address

    def connect(self, timeout):
        channel = open_channel(self.address, timeout=timeout)
        channel.handshake(self.greeting())
        return channel

    def greeting(self):
        return "hello"
"""
RETRY = "\n\n".join([HELPERS, BACKOFF, CLIENT])


def stamp(project, ref):
    return Checker(project.workspace).stamp(ref)


def judge(project, anchor):
    """Twice, and after the files have settled, so that what the cache keeps is put to the test as well."""
    time.sleep(0.025)
    verdict = Checker(project.workspace).dated(anchor)
    assert Checker(project.workspace).dated(anchor) == verdict
    return verdict


def place(project, anchor):
    verdict = judge(project, anchor)
    return verdict.state, verdict.now


def committed(project, ref="net/retry.py::backoff", files=None):
    """Commit the files, by default the sample, and stamp a ref."""
    for path, text in (files or {"net/retry.py": RETRY}).items():
        project.write(path, text)
    project.commit()
    return stamp(project, ref)


def append(project, path, text):
    project.write(path, (project.root / path).read_text() + textwrap.dedent(text))
