"""A program's output, within a time limit. Importing `subprocess` takes longer than most of git's answers."""

import os
import select
import time
from collections.abc import Mapping

from cued.workspace.files import IS_WINDOWS

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0001, 0.05


def output_of(command: list[str], environment: Mapping[str, str], seconds: float) -> bytes | None:
    """None if it fails or is not installed. Raises TimeoutError once it has been ended for taking too long."""
    try:
        process = (_PortableProcess if IS_WINDOWS else _PosixProcess)(command, environment)
    except FileNotFoundError:
        return None
    end = time.monotonic() + seconds
    try:
        if not process.wait(end - seconds / 2):
            # The means to end it take long to load, so they are loaded while there is still time.
            from cued.workspace.processes import kill_with_children

            if not process.wait(end):
                kill_with_children(process.pid)
                raise TimeoutError
    finally:
        process.close()
    return process.output if process.has_succeeded else None


class _PosixProcess:
    def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
        self._pipe, stdout = os.pipe()
        silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 2)]
        try:
            streams = [(os.POSIX_SPAWN_DUP2, stdout, 1), *silenced]
            self.pid = os.posix_spawnp(command[0], command, environment, file_actions=streams)
        except BaseException:
            os.close(self._pipe)
            raise
        finally:
            os.close(stdout)
        self.output, self.has_succeeded, self._has_ended = b"", False, False

    def wait(self, until: float) -> bool:
        """Whether it has ended by then."""
        pause = _SHORTEST_PAUSE
        if not self._read(until):
            return False
        while not self._reap(os.WNOHANG) and time.monotonic() < until:
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
        return self._has_ended

    def close(self) -> None:
        os.close(self._pipe)
        self._reap(0)

    def _read(self, until: float) -> bool:
        readable, parts, is_over = select.poll(), [self.output], False
        readable.register(self._pipe, select.POLLIN)
        while not is_over and (left := until - time.monotonic()) > 0 and readable.poll(left * 1000):
            parts.append(os.read(self._pipe, 1 << 16))
            is_over = not parts[-1]
        self.output = b"".join(parts)
        return is_over

    def _reap(self, options: int) -> bool:
        if not self._has_ended:
            try:
                pid, status = os.waitpid(self.pid, options)
            except ChildProcessError:  # where SIGCHLD is ignored no status is kept, and `subprocess` assumes 0 too
                pid, status = self.pid, 0
            self._has_ended, self.has_succeeded = bool(pid), bool(pid) and status == 0
        return self._has_ended


class _PortableProcess:
    def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        self._process = Popen(command, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
        self.pid, self.output, self.has_succeeded = self._process.pid, b"", False

    def wait(self, until: float) -> bool:
        from subprocess import TimeoutExpired

        try:
            self.output = self._process.communicate(timeout=until - time.monotonic())[0]
        except TimeoutExpired:
            return False
        self.has_succeeded = self._process.returncode == 0
        return True

    def close(self) -> None:
        self._process.__exit__(None, None, None)
