"""The replay, on a made-up history whose figures are known beforehand."""

import json
import sys
from collections import Counter

import pytest

from benchmarks.replay import labels, tables
from benchmarks.replay.checkout import ReplayedCheckout
from benchmarks.replay.outcomes import outcome_of
from benchmarks.replay.outputs import Injection, named_files, split_reply
from benchmarks.replay.player import INIT, isolated_player
from benchmarks.replay.records import ROOT, RecordedSession, Step
from benchmarks.replay.sessions import BRANCH, load_sessions
from benchmarks.support import CHECKOUT
from cued.workspace.text import count_tokens, timestamp
from tests.support.project import Project

START = 1_772_442_000
THEIR_ROOT = "/Users/someone/shop"
RETRY = "def backoff(attempt):\n    return 2**attempt\n"


class Recording:
    def __init__(self, name, day):
        self.name, self.time, self.branch, self.rows = name, START + day * 86_400, "main", []

    def add(self, kind, content=None, **more):
        self.time += 10
        place = {"cwd": THEIR_ROOT, "gitBranch": self.branch, "timestamp": timestamp(self.time)}
        self.rows.append(
            {"type": kind, "uuid": f"{self.name}{self.time}", "message": {"content": content}} | place | more
        )
        return self

    def call(self, tool, arguments, output, response=None, inside=(), failed=False):
        name = f"call{self.time}"
        self.add("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}])
        for row in inside:
            self.add("progress", parentToolUseID=name, data={"type": "agent_progress", "agentId": "a1", "message": row})
        result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
        return self.add("user", [result], toolUseResult=response)

    def read(self, path):
        return self.call("Read", {"file_path": f"{THEIR_ROOT}/{path}"}, "     1→def backoff(attempt):")

    def edit(self, path, old, new):
        return self.call("Edit", {"file_path": f"{THEIR_ROOT}/{path}", "old_string": old, "new_string": new}, "Done")


@pytest.fixture
def history(tmp_path, home, monkeypatch):
    """Three sessions. The first edits and commits on a new branch; the second resumes it and delegates."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    source = Project.create(tmp_path / "source", home)
    source.write("src/retry.py", RETRY)
    source.commit()
    source.replace("src/retry.py", "2**", "3**")
    source.write("by_hand.txt", "A person added this.\n")
    made = source.commit("Wait longer\n\nEntire-Checkpoint: first0")
    first = Recording("first", 0).add("user", "<command-name>/clear</command-name>").add("user", "Wait longer")
    first.branch = "longer"
    first.read("src/retry.py").edit("src/retry.py", "2**", "3**").edit("../escaped.py", "", "x")
    first.call("Bash", {"command": f"touch {tmp_path}/ran"}, "Exit code 1\nno", failed=True)
    first.call("Bash", {"command": "git commit -am x"}, f"[longer {made[:7]}] Wait longer").add("assistant", "Done.")
    second = Recording("second", 1)
    second.rows = first.rows.copy()
    second.add("user", "<command-message>look</command-message><command-name>/look</command-name>")
    report = {"content": [{"type": "text", "text": "It triples."}]}
    second.call("Task", {"prompt": "How long?"}, "It triples.", report, Recording("a", 1).read("src/retry.py").rows)
    second.add("system", subtype="compact_boundary").add("user", "So far", isCompactSummary=True)
    second.add("assistant", "Half an ans").add("user", "[Request interrupted by user]")
    third = Recording("third", 2).add("user", "Look again").read("src/retry.py")
    source.git("checkout", "--quiet", "--orphan", BRANCH)
    for each in (third, second, first):
        for number, rows in enumerate([each.rows[:3], each.rows]):
            metadata = {"agent": "Claude Code", "session_id": each.name, "checkpoint_id": f"{each.name}{number}"}
            source.write(f"{each.name}/{number}/metadata.json", json.dumps(metadata))
            source.write(f"{each.name}/{number}/full.jsonl", "\n".join(map(json.dumps, rows)) + '\n{"type": "us')
    source.commit()
    source.git("checkout", "--quiet", "main")
    return source


def test_sessions_come_in_order_once_each_and_the_newest_third_stays_unseen(history):
    first, second = load_sessions(history.root)
    assert [(each.id, each.is_unseen) for each in load_sessions(history.root, with_unseen=True)][2] == ("third", True)
    assert (first.base, [step.text for step in first.prompts]) == (history.git("rev-parse", "main~"), ["Wait longer"])
    assert [step.hook for step in first.commands] == ["PostToolUseFailure", "PostToolUse"]
    assert [step.text for step in first.answers] == ["Done."]
    assert [(step.hook, step.agent, step.text or step.path) for step in second.steps] == [
        ("SessionStart", "", "startup"),
        ("UserPromptSubmit", "", "/look"),
        ("PreToolUse", "", ""),
        ("SubagentStart", "a1", "How long?"),
        ("PreToolUse", "a1", "src/retry.py"),
        ("PostToolUse", "a1", "src/retry.py"),
        ("SubagentStop", "a1", "It triples."),
        ("PostToolUse", "", ""),
        ("PreCompact", "", ""),
        ("SessionStart", "", "compact"),
        ("PostCompact", "", "So far"),
        ("Said", "", "Half an ans"),
        ("SessionEnd", "", ""),
    ]


def test_the_checkout_follows_edits_branches_and_commits_and_runs_nothing(history, tmp_path):
    session, checkout = load_sessions(history.root)[0], ReplayedCheckout(history.root, tmp_path / "new/checkout")
    copy, states = Project(checkout.root, history.home), []
    checkout.begin(session)
    for position in range(len(session.steps)):
        checkout.follow(session, position)
        text = (checkout.root / "src/retry.py").read_text()
        states.append((copy.git("status", "--short", "--branch"), "3**" in text, "by_hand.txt" in checkout.files))
    assert list(dict.fromkeys(states)) == [
        ("## main", False, False),
        ("## longer", False, False),
        ("## longer\n M src/retry.py", True, False),
        ("## longer", True, True),
    ]
    assert copy.git("rev-parse", "HEAD") == history.git("rev-parse", "main")
    assert not [*tmp_path.glob("**/ran"), *tmp_path.glob("**/escaped.py")]


def test_a_note_is_counted_under_its_kind_and_goes_stale_with_the_recorded_edit(history, tmp_path):
    session = load_sessions(history.root)[0]
    note = ["remember", "The wait doubles.", "--kind", "gotcha", "--anchor", "src/retry.py::backoff"]
    heard = []
    with isolated_player(history.root, tmp_path / "new", tmp_path / "cache") as player:
        player.set_up(session, [[*INIT, "--no-model"], note])
        player.after_event = lambda event, reply, workspace: heard.append((event.time, reply.context))
        played = player.play(session)
    found = [each for each in played.injections if each.kind == "gotcha"]
    assert [(session.steps[each.position].tool, each.state) for each in found] == [
        ("Read", "fresh"),
        ("Edit", "changed"),
    ]
    assert all("The wait doubles" in each.text and each.files == ["src/retry.py"] for each in found)
    assert (played.faults, heard[0][0], len(played.cpu)) == ([], session.steps[0].time, len(heard))
    assert played.tokens == sum(count_tokens(context) for _, context in heard)


def test_the_command_reports_the_unseen_third_only_when_asked(history, tmp_path):
    for flags, names in (([], ["first", "second"]), (["--unseen"], ["third"])):
        command = [sys.executable, "-m", "benchmarks.replay", history.root, "--no-model", "--json", tmp_path / "out"]
        done = history.run(*command, *flags, cwd=CHECKOUT, env={"TMPDIR": str(tmp_path)})
        assert [each["id"] for each in json.loads((tmp_path / "out").read_text())] == names
        assert f"Turns interrupted: 0 of {len(names)}" in done.stdout


def read(path, tokens, agent=""):
    arguments = {"file_path": f"{ROOT}/{path}"}
    return Step("PostToolUse", 0, agent=agent, tool="Read", arguments=arguments, output="word" * tokens)


def test_use_counts_only_news_and_only_in_the_agents_own_turn():
    steps = [
        Step("UserPromptSubmit", 0, text="Look at seen.py"),
        Step("SubagentStart", 0, agent="one"),
        read("seen.py", 100, "one"),
        read("new.py", 20, "two"),
        Step("PostToolUse", 0, tool="Bash", arguments={"command": "make lint | tail; cat shown.py"}, output="word"),
        Step("Stop", 0),
        read("late.py", 7),
    ]

    def outcome(position, *files):
        injection = Injection(position, "conclusion", "", "", "", 5, "Run `make lint`, or `make all`.", list(files))
        return outcome_of(RecordedSession("", "", steps), injection)

    main = outcome(0, "late.py", "new.py", "seen.py", "shown.py")
    assert main.news == ["late.py", "new.py", "shown.py", "make lint", "make all"]
    assert (main.used, main.reads) == (["new.py", "shown.py", "make lint"], {"2": 100, "3": 20, "4": 1})
    assert outcome(1, "new.py", "seen.py").used == ["seen.py"]
    assert (outcome(0, "late.py").files_read, outcome(0, "late.py").is_read_later) == ([], True)


def test_a_read_that_two_conclusions_name_counts_once(capsys):
    hit = {"kind": "conclusion", "event": "SubagentStart", "tokens": 50, "news": [], "used": [], "is_read_later": True}
    hit |= {"files": ["a.py", "b.py"], "files_read": ["a.py"], "reads": {"3": 600}}
    miss = hit | {"files_read": [], "reads": {}, "is_read_later": False}
    session = {"id": "one", "tokens": 170, "turns": 4, "interruptions": 1, "faults": [], "injections": [hit, hit, miss]}
    tables.print_figures("", [session | {"cpu": [(0.1, "Stop"), (0.4, "Stop")]}])
    printed = capsys.readouterr().out
    assert "| **All** | 2 of 3 (67%) | 0 of 3 (0%) | 2 of 3 (67%) | 150 | 600 | 4.0 |" in printed
    for figure in ("| headings | 20 |", "interrupted: 1 of 4", "Over 0.3 s: 1 of 2"):
        assert figure in printed


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("See retry.py.", ["src/retry.py"]),
        ("page.tsx, my-retry.py and other/retry.py", []),
        (f"`[slug]/page.tsx:8` and {ROOT}/README.md", ["README.md", "app/[slug]/page.tsx"]),
        ("docs/README.md", ["docs/README.md"]),
    ],
)
def test_a_file_is_named_by_an_ending_that_no_other_has(text, named):
    files = ["src/retry.py", "app/page.tsx", "app/[slug]/page.tsx", "README.md", "docs/README.md"]
    assert named_files(text, files) == named


def test_a_reply_is_split_into_its_items_whatever_their_order():
    items = {"bbb": "- [bbb] Same size.", "brief:checks": "- [checks]\n  `make` passed.", "aaa": "- [aaa] Same size."}
    reply = "\n".join(["Heading, same size:", *reversed(items.values())])
    assert split_reply(reply, [(key, count_tokens(text)) for key, text in items.items()]) == list(items.values())


def test_labels_are_blind_and_every_case_needs_one():
    shared = {"reason": "REASON", "task": "", "before": [], "moment": "", "text": "## Case 9", "after": []}
    cases = labels.sample([{"injections": [shared | {"kind": f"KIND{at % 2}"} for at in range(9)]}], 2, 0, "KIND1")
    task = labels.task(cases)
    assert ("KIND" in task, "REASON" in task, task.count("\n## Case")) == (False, False, 2)
    assert labels.score(cases, "1 helpful: yes\r\n\r\n2. **Misleading**") == {"KIND1": Counter(helpful=1, misleading=1)}
    with pytest.raises(SystemExit, match="cases 2"):
        labels.score(cases, "1 helpful")
