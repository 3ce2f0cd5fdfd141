import gzip
import json
import random
import re
import time

import pytest

from cued.clients import NAMES
from tests.clients.drivers import driver_for
from tests.clients.script import Read, Say, Shell
from tests.report.sessions import Transcript, later, split
from tests.support.project import Project

SECRET = "ghp_" + "a1B2" * 9


def everything_in(*folders):
    return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}


def test_a_newcomer_sees_their_past_sessions_and_nothing_is_created(project, tmp_path):
    project.write("a.py", "x = 1\n")
    project.write(".cued/notes/abc123.md", '+++\nid = "abc123"\nanchors = ["a.py"]\n+++\nA shared claim.\n')
    project.write(".cued/config.toml", "event_budget = 500\n")
    (project.root / ".git/cued").rmdir()
    folder = project.home / ".claude/projects" / re.sub(r"\W|_", "-", str(project.root))
    folder.mkdir(parents=True)
    Transcript(cwd=str(project.root)).read("a.py").compact().read("a.py").save(folder)
    later(cwd=str(project.root)).read("a.py").save(folder)
    before = everything_in(project.root, project.home)
    report = project.json("report", "--html", tmp_path / "page.html")
    assert (report["source"], split(report), report["delivery"]) == ("transcripts", (0, 1, 0, 1), None)
    assert "A shared claim." in (tmp_path / "page.html").read_text()
    assert everything_in(project.root, project.home) == before

    project.workspace.set_up()
    assert project.json("report")["source"] == "transcripts"
    project.read("a.py")
    assert (project.json("report")["reads"], project.json("report", "--transcripts")["reads"]) == (1, 3)


def test_with_nothing_to_read_it_says_what_to_do(tmp_path, home):
    done = Project(tmp_path, home).cued("report")
    assert "No reads or searches" in done.stdout
    assert "cued init" in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_text_gives_the_rate_the_split_and_the_caveat(project, tmp_path):
    query = f"[bold]\x1b[31m :smile: {SECRET}"
    path = Transcript().read("a.py").compact().read("a.py").search(query).search(query).save(tmp_path)
    text = project.cued("report", path).stdout
    assert "Re-derivation rate: 50.0%" in text
    assert re.search(r"After a compaction +1 +0 +\d+ +25.0%", text)
    assert re.search(r"Within sessions +1 +1 +\d+ +50.0%", text)
    assert "not always avoidable" in text
    assert "[bold] [31m :smile: [redacted GitHub token]" in text
    assert SECRET not in project.cued("report", path, "--json").stdout


def test_a_folder_a_pattern_and_any_way_of_saving_give_the_same_count(project, tmp_path):
    folder = tmp_path / "old sessions"
    (folder / "deeper").mkdir(parents=True)
    one, two = Transcript().read("a.py").read("a.py").save(folder), later().read("a.py").save(tmp_path)
    one.write_bytes(b"\xef\xbb\xbf" + one.read_bytes().replace(b"\n", b"\r\n\r\n"))
    zipped = folder / "deeper/TWO.JSONL.GZ"
    zipped.write_bytes(gzip.compress(two.read_bytes()))
    stray = project.write("README.md", "Notes\n")
    for paths, unreadable in (([folder], 0), ([zipped, one, one, stray], 1)):
        report = project.json("report", *paths)
        assert (report["reads"], split(report)) == (3, (1, 0, 0, 1))
        assert report["skipped"] == {"broken": 0, "unknown": 0, "files": unreadable}
    assert split(project.json("report", folder, "--separately")) == (1, 0, 0, 0)


def test_broken_and_unknown_rows_are_skipped_and_counted_once(project, tmp_path):
    path = Transcript().read("a.py").read("a.py").save(tmp_path)
    rows = path.read_text().splitlines()
    path.write_text("\n".join(["[]", *rows[:2], '{"type": "novelty"}', *rows[2:], '{"type": "us']))
    report = project.json("report", path)
    assert (report["rereads"], report["skipped"]) == (1, {"broken": 2, "unknown": 1, "files": 0})
    assert "Skipped: 2 broken rows, 1 unknown row." in project.cued("report", path).stdout


def test_rows_with_odd_values_never_stop_the_report(project, tmp_path):
    lots, odd = (
        random.Random(3),
        [None, -1, 10**30, "", "\ud83d", "\0", [], {}, "9999-12-31T23:59:59-23:00", "0001-01-01"],
    )

    def damaged(value):
        if lots.random() < 0.06:
            return lots.choice(odd)
        if isinstance(value, dict):
            return {name: damaged(item) for name, item in value.items()}
        return [damaged(item) for item in value] if isinstance(value, list) else value

    session = Transcript()
    for _ in range(300):
        session.read("a.py", 1, 3).search("\ud83d").prompt("\ud83d").shell("cat a.py", "\ud83d")
    session.rows = session.rows[:2] + [damaged(row) for row in session.rows]
    path = session.save(tmp_path)
    assert project.json("report", path, "--html", "page.html")["rereads"] > 100
    assert "Re-derivation rate" in project.cued("report", path).stdout


def test_days_counts_recent_work_against_all_that_came_before(project, tmp_path):
    paths = Transcript(time=time.time() - 9 * 86_400).read("a.py").read("b.py").save(tmp_path)
    recent = Transcript("two", time.time() - 86_400).read("a.py").save(tmp_path)
    report = project.json("report", paths, recent, "--days", "7")
    assert (report["sessions"], report["reads"], report["across_sessions"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.jsonl"], "does not exist"),
        (["notes.txt"], "is not a transcript"),
        (["--html", "notes.txt"], "is not a page"),
        (["--html", "."], "needs a file name"),
        (["--html", "notes.txt/page.html"], "cannot write"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(project, arguments, cause):
    file = project.write("notes.txt", "Mine\n")
    done = project.cued("report", *arguments, status=2)
    assert (cause in done.stderr, done.stderr.count("\n"), file.read_text()) == (True, 1, "Mine\n")


def test_the_json_opens_with_the_fixed_keys(project):
    keys = ["reads", "rereads", "same_window", "after_compaction", "across_agents", "across_sessions", "rate"]
    assert list(json.loads(project.cued("report", "--json").stdout).items())[:7] == [(key, 0) for key in keys]


@pytest.mark.client
@pytest.mark.parametrize("client", NAMES)
def test_a_real_clients_transcripts_and_the_journal_give_the_same_count(project, client):
    project.write("a.py", "".join(f"value_{number} = {number}\n" for number in range(30)))
    project.commit()
    driver = driver_for(client, project)
    driver.install("--no-mcp")
    driver.run("Look", Read("a.py"), Shell("sed -n 3,9p a.py"), Shell("grep -n value_2 a.py"), Say("Seen."))
    driver.run("Look again", Shell("sed -n 5,20p a.py"), Shell("grep -n value_2 a.py"), Say("Seen."))
    for report in (project.json("report"), project.json("report", "--transcripts")):
        counts = (report["sessions"], report["reads"], split(report), report["repeated_searches"])
        assert counts == (2, 3, (1, 0, 0, 1), 1), report["source"]
