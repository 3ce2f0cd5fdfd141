"""Session files written call by call, and the report on them."""

import json
from collections import Counter
from functools import partial

from cued.clients.transcripts import read_transcript
from cued.features.report.history import KINDS
from cued.features.report.measure import measure_transcripts
from cued.features.report.sources import in_order, transcript_source
from cued.workspace.text import timestamp

START = 1_772_442_000  # a Monday, 09:00 UTC
CODE = [f"value_{number} = {number} * factor" for number in range(1, 301)]


class Transcript:
    def __init__(self, name="one", time=START, cwd="/srv/shop"):
        self.name, self.time, self.cwd, self.rows = name, time, cwd, []

    def call(self, tool, output, agent="", failed=False, **arguments):
        call_id = f"toolu_{self.name}_{len(self.rows):016}"
        self._add("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}], agent)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        return self._add("user", [result], agent)

    def read(self, path, first=1, last=100, code=CODE, **more):
        output = "\n".join(f"{number}\t{code[number - 1]}" for number in range(first, last + 1))
        return self.call("Read", output, file_path=path, offset=first, limit=last - first + 1, **more)

    def shell(self, command, output="", **more):
        return self.call("Bash", output, command=command, **more)

    def search(self, query, output="a.py:1", **more):
        return self.call("Grep", output, pattern=query, **more)

    def edit(self, path, **more):
        return self.call("Edit", "done", file_path=path, **more)

    def prompt(self, text):
        return self._add("user", text)

    def compact(self, agent=""):
        return self._add("system", None, agent, subtype="compact_boundary")

    def save(self, folder):
        path = folder / f"{self.name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        return path

    def _add(self, kind, content, agent="", **more):
        self.time += 1
        place = {"parentUuid": None, "sessionId": self.name, "cwd": self.cwd, "agentId": agent}
        self.rows.append(
            {"type": kind, "timestamp": timestamp(self.time), "message": {"content": content}} | place | more
        )
        return self


def later(name="two", days=1, **more):
    return Transcript(name, START + days * 86_400, **more)


def report_on(folder, *transcripts):
    sources = [transcript_source(partial(read_transcript, str(each.save(folder)))) for each in transcripts]
    skipped = Counter()
    return measure_transcripts([in_order(sources, skipped)], skipped).as_json()


def split(report):
    return tuple(report[kind] for kind in KINDS)
