import random

import pytest

from cued.code.checker import Checker
from tests.code.judging.support import BACKOFF, RETRY, committed, judge, place, stamp

PATH, REF = "net/retry.py", "net/retry.py:9-10"
GUARD = "    if attempt > MAX_ATTEMPTS:\n        raise TimeoutError(attempt)\n"
CLOSING = "def {}(handle):\n    handle.{}()\n    handle.close()\n    return None\n"


def test_a_range_follows_its_lines_down_the_file(project):
    anchor = committed(project, REF)
    project.write(PATH, "import os\nimport sys\n\n" + RETRY)
    assert place(project, anchor) == ("fresh", f"{PATH}:12-13")


def test_a_range_grows_with_comments_and_wrapping(project):
    anchor = committed(project, REF)
    project.replace(PATH, "raise TimeoutError(attempt)", "# No more.\n        raise TimeoutError(\n  attempt,\n)")
    assert place(project, anchor) == ("fresh", f"{PATH}:9-13")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("attempt > MAX", "attempt >= MAX"),
        ("        raise Timeout", "        log(attempt)\n        raise Timeout"),
        ("TimeoutError(attempt)", "TimeoutError(attempt) from None"),
        ("        raise TimeoutError(attempt)", "        pass\n    raise TimeoutError(attempt)"),
    ],
)
def test_a_change_inside_is_changed_with_a_diff(project, old, new):
    anchor = committed(project, REF)
    project.write(PATH, "import os\n" + RETRY.replace(old, new))
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.line) == ("changed", 10)
    assert "+" in verdict.diff


def test_indenting_a_line_into_a_block_is_a_change(project):
    anchor = committed(project, f"{PATH}:11")
    project.replace(PATH, "    return jitter(base", "        return jitter(base")
    assert judge(project, anchor).state == "changed"


def test_a_new_statement_further_up_or_a_narrower_indent_is_no_change(project):
    code = "def run(jobs):\n    for job in sorted(jobs, key=priority, reverse=True):\n        job.start()\n"
    anchor = committed(project, "a.py:3", {"a.py": code})
    project.write("a.py", "import os\n" + code.replace("    for", "    log(jobs)\n    for").replace("    ", "  "))
    assert place(project, anchor) == ("fresh", "a.py:5-5")


def test_deleted_lines_are_missing(project):
    anchor = committed(project, REF)
    project.replace(PATH, GUARD, "")
    assert place(project, anchor) == ("missing", "")


def test_lines_are_followed_to_another_file(project):
    anchor = committed(project, f"{PATH}:8-11")
    project.replace(PATH, BACKOFF, "")
    project.write("net/waiting.py", "from .retry import *\n" + BACKOFF)
    assert place(project, anchor) == ("moved", "net/waiting.py:2-5")


def test_of_identical_lines_the_right_one_is_followed(project):
    first, second = CLOSING.format("save", "flush"), CLOSING.format("abort", "discard")
    anchor = committed(project, "a.py:7", {"a.py": first + second})
    project.write("a.py", second + first)
    assert place(project, anchor) == ("fresh", "a.py:3-3")
    project.write("a.py", first + second.replace("close()", "close(True)"))
    assert place(project, anchor) == ("changed", "a.py:7-7")
    project.write("a.py", first)
    assert judge(project, anchor).state in ("changed", "missing")


def test_a_range_of_comments_is_about_those_comments(project):
    anchor = committed(project, "a.py:1-2", {"a.py": "# Never call this\n# from a thread.\nrun()\n"})
    project.replace("a.py", "a thread", "a signal handler")
    assert judge(project, anchor).state == "changed"


@pytest.mark.parametrize(("path", "line"), [("a.py", "value_{0} = compute({0})"), ("a.cfg", "option {0} on")])
def test_under_random_edits_a_range_is_fresh_exactly_while_its_lines_stand(project, path, line):
    dice = random.Random(path)
    original = [line.format(number) for number in range(60)]
    project.write(path, "\n".join(original))
    anchors = {start: stamp(project, f"{path}:{start + 1}-{start + 3}") for start in range(0, 58, 3)}
    for round_number in range(25):
        lines = list(original)
        for edit in range(dice.randint(1, 8)):
            at, new = dice.randrange(len(lines)), line.format(f"{round_number + 1}00{edit}")
            lines[at : at + dice.randint(0, 1)] = [new] * dice.randint(0, 1)
        project.write(path, "\n".join(lines))
        verdicts = Checker(project.workspace).judge_all(list(anchors.values()))
        for start, verdict in zip(anchors, verdicts, strict=True):
            places = [at + 1 for at in range(len(lines)) if lines[at : at + 3] == original[start : start + 3]]
            assert ([verdict.line] if verdict.state == "fresh" else []) == places


@pytest.mark.parametrize(
    ("ref", "text", "idle", "real"),
    [
        (
            "a.yaml:2-3",
            "on: push\njobs:\n  retries: 3\nname: ci\n",
            ("3\n", "3  # Enough.\n"),
            ("  retries", "retries"),
        ),
        ("a.toml:2-3", "[a]\nhost = 'x'\nport = 80\n", ("port = 80", "# Plain.\nport=80"), ("=80", "=81")),
        ("a.json:2", '{\n"hosts": ["x", "y"],\n"port": 80\n}\n', ('"x", ', '\n  "x",\n  '), ('"y"', '"z"')),
        (
            "a.md:3-4",
            "# A\n\nRun it twice,\nthen wait.\n\n# B\n",
            ("twice,\nthen ", "twice, then\n"),
            ("twice", "once"),
        ),
    ],
)
def test_a_range_in_data_or_prose_ignores_comments_and_layout_too(project, ref, text, idle, real):
    path = ref.partition(":")[0]
    anchor = committed(project, ref, {path: text})
    project.replace(path, *idle)
    assert judge(project, anchor).state == "fresh"
    project.replace(path, *real)
    assert judge(project, anchor).state == "changed"


def test_in_a_file_with_an_error_a_twin_does_not_stand_in_for_changed_lines(project):
    source = CLOSING.format("save", "flush") + CLOSING.format("drop", "clear") + "x = = 1\n"
    anchor = committed(project, "a.py:7-8", {"a.py": source})
    project.replace("a.py", "clear()\n    handle.close()", "clear()\n    handle.detach()")
    assert judge(project, anchor).state == "changed"
