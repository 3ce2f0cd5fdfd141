"""Reading many files on all cores.

Each batch gets a process of its own. Unlike a `multiprocessing` pool, that is safe in a program that has threads or
an unguarded main module, and no worker outlives its batch if the parent is killed.
"""

import gc
import math
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from cued.features.search.reading import Reading, read_file
from cued.workspace.errors import CuedError

_FEWEST_FOR_WORKERS = 60
_BATCH = 400  # files; starting a process costs about as much as reading twenty


def read_batches(root: str, paths: Sequence[str]) -> Iterator[list[Reading]]:
    if len(paths) < _FEWEST_FOR_WORKERS:
        yield [read_file(root, path) for path in paths]
        return
    cores = os.cpu_count() or 1
    count = min(cores * math.ceil(len(paths) / (cores * _BATCH)), len(paths) // (_FEWEST_FOR_WORKERS // 2))
    waiting: deque[Future[list[Reading]]] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for start in range(count):
            waiting.append(pool.submit(_in_a_process, root, paths[start::count]))
            if len(waiting) > 2 * cores:  # which bounds the memory held by results
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _in_a_process(root: str, paths: Sequence[str]) -> list[Reading]:
    command = [sys.executable, "-P", "-m", "cued.features.search.workers"]
    done = subprocess.run(command, input=pickle.dumps((root, paths)), capture_output=True, check=False)
    if done.returncode:
        cause = (done.stderr.decode("utf-8", "replace").splitlines() or [f"exit status {done.returncode}"])[-1]
        raise CuedError(f"a process that was indexing files failed ({cause}); try again, or run `cued doctor`")
    readings: list[Reading] = pickle.loads(done.stdout)
    return readings


def _work() -> None:
    gc.disable()  # the process is short-lived, and its records hold no cycles
    root, paths = pickle.load(sys.stdin.buffer)
    pickle.dump([read_file(root, path) for path in paths], sys.stdout.buffer)


if __name__ == "__main__":
    _work()
