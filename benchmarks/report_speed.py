"""The time and memory of `cued report` on large generated transcripts, beside a bare JSON parse of the same files.

    python -m benchmarks.report_speed [--megabytes 500]

Exits 1 if a count is wrong, if memory passes 300 MB, or if sessions of real density take over 30 s for each 500 MB.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from cued.workspace.text import timestamp
from tests.support.project import CUED, clean_environment

SECONDS_PER_MEGABYTE = 30 / 500
MOST_MEMORY = 300
BARE_PARSE = "import json, sys\nfor path in sys.argv[1:]:\n    for line in open(path, 'rb'): json.loads(line)"
WORDS = ("order", "total", "= self.load(", "return", "if not", "cart.items", "for each in", "raise Invalid(", "):")


class Shape(NamedTuple):
    name: str
    files: int
    lines: int  # of a typical result
    is_timed: bool = True


# Real sessions average about 13 kB a tool call, as the first two do. The third is a stress test.
SHAPES = (Shape("One file", 1, 170), Shape("1,000 sessions", 1000, 170), Shape("Small results", 100, 35, False))


class Writer:
    """Writes session files in which the number of repeats is known: a third of the reads return to an earlier file."""

    def __init__(self, lines):
        self.lots, self.lines = random.Random(1), lines
        self.code = [" ".join(self.lots.choices(WORDS, k=5)) for _ in range(5000)]
        self.calls = self.files_read = self.rereads = 0

    def write(self, path, size):
        with path.open("w") as file:
            while file.tell() < size:
                self.calls += 1
                file.writelines(json.dumps(row) + "\n" for row in self._rows(path.stem))

    def _rows(self, session):
        base = {"sessionId": session, "cwd": "/srv/shop", "timestamp": timestamp(1.77e9 + self.calls * 20)}
        base |= {"parentUuid": f"{self.calls:036}", "uuid": f"{self.calls + 1:036}", "isSidechain": False}
        name, arguments, output = self._call()
        use = {"type": "tool_use", "id": f"toolu_{self.calls:024}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": output}
        if self.calls % 150 == 0:
            yield base | {"type": "system", "subtype": "compact_boundary"}
        yield base | {"type": "assistant", "message": {"role": "assistant", "content": [use]}}
        yield base | {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": output}}

    def _call(self):
        lot = self.lots.random()
        if lot < 0.45:
            hits = "\n".join(self.lots.sample(self.code, self.lines // 3))
            command = f"cd src && grep -rn 'name{self.calls}' . --include='*.py' | head -60"
            return "Bash", {"command": command if lot < 0.35 else f"uv run pytest -q -k case{self.calls} 2>&1"}, hits
        is_repeat = self.files_read > 0 and self.lots.random() < 1 / 3
        number = self.lots.randrange(self.files_read) if is_repeat else self.files_read
        self.rereads += is_repeat
        self.files_read += not is_repeat
        path, lines = f"/srv/shop/src/part{number % 200}/file{number}.py", self.code[number % 4000 :][: self.lines]
        if lot < 0.55:
            return "Bash", {"command": f"sed -n '1,{self.lines}p' {path}"}, "\n".join(lines)
        return "Read", {"file_path": path}, "\n".join(f"{at}\t{line}" for at, line in enumerate(lines, 1))


def measured(command, folder):
    """The output, wall seconds, CPU seconds and peak megabytes of a process."""
    start = time.monotonic()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=clean_environment(folder), **streams) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return output, time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    print(f"| {megabytes} MB as | Tool calls | Re-reads found | Wall | CPU | CPU over a bare parse | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    passed = True
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            writer, paths = Writer(shape.lines), [Path(folder, f"{at:04}.jsonl") for at in range(shape.files)]
            for path in paths:
                writer.write(path, megabytes * 1e6 / shape.files)
            bare = measured([sys.executable, "-c", BARE_PARSE, *paths], folder)[2]
            output, wall, cpu, peak = measured([CUED, "report", folder, "--json", "--html", "page.html"], folder)
        found = json.loads(output)["rereads"]
        passed &= found == writer.rereads and peak < MOST_MEMORY
        passed &= wall < megabytes * SECONDS_PER_MEGABYTE or not shape.is_timed
        counts = f"{writer.calls:,} | {found:,} of {writer.rereads:,}"
        print(
            f"| {shape.name} | {counts} | {wall:.1f} s | {cpu:.1f} s | {cpu / bare:.1f}x | {peak:.0f} MB |", flush=True
        )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
