import random
from collections import Counter

import pytest

from cued.features.report import shown_lines
from cued.features.report.history import KINDS
from tests.report.sessions import CODE, START, Transcript, later, report_on, split

EDITED = [*CODE[:49], "value_50 = 0", *CODE[50:]]


def test_a_reread_counts_as_the_nearest_kind_that_applies(tmp_path):
    one = Transcript().read("a.py").read("a.py").compact().read("a.py").read("a.py", agent="helper").read("b.py")
    report = report_on(tmp_path, one, later().read("a.py").read("a.py"))
    assert split(report) == (2, 1, 1, 1)
    assert (report["reads"], report["rereads"], report["rereads_within_sessions"]) == (7, 5, 4)
    assert report["rate"] == round(5 / 7, 4)
    assert report["files"] == [{"name": "a.py", "repeats": 5, "tokens": report["repeated_tokens"]}]


def test_one_agents_compaction_leaves_anothers_window_alone(tmp_path):
    one = Transcript().read("a.py", agent="helper").compact().read("a.py", agent="helper")
    assert split(report_on(tmp_path, one)) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("lines", "rereads"), [((101, 200), 0), ((100, 200), 0), ((99, 200), 1), ((100, 100), 1), ((20, 30), 1)]
)
def test_paging_through_a_file_repeats_nothing(tmp_path, lines, rereads):
    assert report_on(tmp_path, Transcript().read("a.py", 1, 100).read("a.py", *lines))["rereads"] == rereads


def test_only_the_lines_seen_before_are_paid_again(tmp_path):
    last = report_on(tmp_path, Transcript().read("a.py", 101, 300))["tokens"]
    report = report_on(tmp_path, Transcript().read("a.py", 101, 140).read("a.py", 131, 150).read("a.py", 101, 300))
    assert report["repeated_tokens"] == pytest.approx(last * (10 + 50) / 200, rel=0.01)


@pytest.mark.parametrize(
    "command", ["sed -i s/a/b/ a.py", "echo x >> a.py", "mv b.py a.py", "cat a.py && sed -i s/a/b/ a.py"]
)
def test_an_edit_by_shell_makes_the_next_read_new(tmp_path, command):
    one = Transcript().read("a.py", 1, 20).shell(command).read("a.py", 1, 30)
    assert report_on(tmp_path, one)["rereads"] == 0


def test_an_edit_clears_its_own_file_alone_and_a_failed_edit_none(tmp_path):
    one = Transcript().read("a.py").read("b.py").edit("a.py").edit("b.py", failed=True).read("a.py").read("b.py")
    assert [each["name"] for each in report_on(tmp_path, one)["files"]] == ["b.py"]


def test_a_failed_read_is_no_read(tmp_path):
    assert report_on(tmp_path, Transcript().read("a.py", failed=True).read("a.py"))["reads"] == 1


def test_a_change_that_no_transcript_saw_shows_in_the_text(tmp_path):
    assert report_on(tmp_path, Transcript().read("a.py").read("a.py", code=EDITED))["rereads"] == 0
    report = report_on(tmp_path, Transcript().read("a.py"), later().read("a.py", 40, 60, code=EDITED))
    assert (report["rereads"], report["unconfirmed_rereads"]) == (0, 0)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cd src && sed -n 40,60p a.py", "\r\n".join(CODE[39:60]) + "\r\n"),
        ("nl -ba src/a.py | sed -n 40,60p", "\n".join(f"{at:6}\t{CODE[at - 1]}" for at in range(40, 61))),
    ],
    ids=["plain", "numbered"],
)
def test_the_same_lines_are_known_through_another_tool(tmp_path, command, output):
    report = report_on(tmp_path, Transcript().read("/srv/shop/src/a.py"), later().shell(command, output))
    assert split(report) == (0, 0, 0, 1)


def test_a_clients_remark_in_place_of_the_text_is_no_sign_of_a_change(tmp_path):
    one = Transcript().read("a.py").call("Read", "File unchanged since last read.", file_path="a.py").read("a.py")
    assert split(report_on(tmp_path, one)) == (2, 0, 0, 0)


def test_between_sessions_a_reread_needs_proof(tmp_path):
    one = Transcript().shell("echo first; cat a.py", "first\nx")
    unproven = report_on(tmp_path, one, later().shell("echo second; cat a.py", "second\nx"))
    assert (unproven["rereads"], unproven["unconfirmed_rereads"]) == (0, 1)
    assert report_on(tmp_path, one, later().shell("echo first; cat a.py", "first\nx"))["across_sessions"] == 1


@pytest.mark.parametrize(("between", "rereads"), [("ls", 1), ("git checkout main", 0), ("rm -r src", 0)])
def test_after_an_edit_of_unnamed_files_a_reread_needs_proof(tmp_path, between, rereads):
    one = Transcript().read("src/a.py").shell(between).shell("date; cat src/a.py", "noon\nx")
    assert report_on(tmp_path, one)["rereads"] == rereads


def test_watching_a_log_outside_the_checkout_repeats_nothing(tmp_path):
    one = Transcript().shell("tail /var/log/build", "started").shell("tail /var/log/build", "finished")
    assert report_on(tmp_path, one)["rereads"] == 0


def test_two_repositories_share_nothing(tmp_path):
    one, other = Transcript().read("a.py").search("x"), later(cwd="/srv/other").read("a.py").search("x")
    assert report_on(tmp_path, one, other)["rate"] == 0


def test_a_session_started_in_a_subfolder_shares_its_repositorys_history(project, tmp_path):
    one = Transcript(cwd=str(project.root)).read("src/a.py")
    report = report_on(tmp_path, one, later(cwd=str(project.root / "src")).read("a.py"))
    assert [each["name"] for each in report["files"]] == ["src/a.py"]


def test_a_search_repeats_when_it_returns_the_same_hits_in_any_order(tmp_path):
    one = Transcript().search("Token", "a:1\nb:2").search("Token", "a:1\nb:3").search("Other", "a:1\nb:2")
    report = report_on(tmp_path, one.compact().shell("rg Token", "b:2\na:1"))
    assert (report["searches"], report["repeated_searches"], report["rereads"], report["rate"]) == (4, 1, 0, 0.25)
    assert report["split"]["after_compaction"] == {"reads": 0, "searches": 1, "tokens": 2}
    assert report["queries"] == [{"name": "Token", "repeats": 1, "tokens": 2}]


def test_sessions_that_overlap_are_taken_in_order_of_time(tmp_path):
    long = Transcript().read("a.py")
    long.time += 100
    editor = Transcript("two", START + 50).edit("a.py")
    assert report_on(tmp_path, long.read("a.py"), editor)["rereads"] == 0


def test_a_fork_that_copies_its_parents_calls_does_not_repeat_them(tmp_path):
    one = Transcript().read("a.py").read("b.py")
    fork = later()
    fork.rows = [row | {"sessionId": "two"} for row in one.rows]
    report = report_on(tmp_path, one, fork.read("c.py"))
    assert (report["reads"], report["rereads"]) == (3, 0)


def test_more_simultaneous_sessions_than_may_be_open_are_all_counted(tmp_path):
    sessions = [Transcript(f"s{number}").read("a.py", 1, 5).read(f"{number}.py", 1, 5) for number in range(120)]
    report = report_on(tmp_path, *sessions)
    assert (report["sessions"], report["reads"], report["across_sessions"]) == (120, 240, 119)


def test_past_the_limit_on_kept_text_the_oldest_files_lose_their_proof(tmp_path, monkeypatch):
    monkeypatch.setattr(shown_lines, "_MOST_LINES", 250)
    one = Transcript().read("a.py").read("b.py").read("c.py")
    report = report_on(tmp_path, one, later().read("c.py", 5, 9).read("a.py", 5, 9))
    assert ([each["name"] for each in report["files"]], report["unconfirmed_rereads"]) == (["c.py"], 1)


@pytest.mark.parametrize(
    ("days", "unit", "starts"),
    [
        (1, "hour", ("2026-03-02 09:00", "2026-03-03 09:00", 25)),
        (9, "day", ("2026-03-02", "2026-03-11", 10)),
        (100, "week", ("2026-03-02", "2026-06-08", 15)),
        (700, "month", ("2026-03", "2028-01", 23)),
    ],
)
def test_the_rate_over_time_keeps_idle_periods(tmp_path, days, unit, starts):
    report = report_on(tmp_path, Transcript().read("a.py"), later(days=days).read("a.py").read("b.py"))
    periods = report["over_time"]
    assert (report["period"], (periods[0]["start"], periods[-1]["start"], len(periods))) == (unit, starts)
    assert [(each["lookups"], each["rate"]) for each in periods if each["lookups"]] == [(1, 0), (2, 0.5)]


@pytest.mark.parametrize("seed", range(8))
def test_random_sessions_agree_with_a_count_kept_line_by_line(tmp_path, seed):
    lots, expected, sessions = random.Random(seed), Counter(), []
    seen = {path: [] for path in ("a.py", "b.py", "c.py")}
    for day in range(3):
        sessions.append(session := later(f"s{day}", day))
        windows = Counter()
        for _ in range(25):
            path, agent, lot = lots.choice(list(seen)), lots.choice(["", "", "helper"]), lots.random()
            if lot < 0.1:
                session.compact(agent)
                windows[agent] += 1
            elif lot < 0.25:
                session.edit(path, agent=agent)
                seen[path].clear()
            else:
                first = lots.randrange(10) * 20 + 1
                lines, who = set(range(first, first + lots.choice([20, 40, 100]))), (day, agent, windows[agent])
                session.read(path, min(lines), max(lines), agent=agent)
                others = [other for other, theirs in seen[path] if lines & theirs]
                shared = [length for length in (3, 2, 1, 0) if any(o[:length] == who[:length] for o in others)]
                expected.update(KINDS[3 - length] for length in shared[:1])
                seen[path].append((who, lines))
    lots.shuffle(sessions)
    assert split(report_on(tmp_path, *sessions)) == tuple(expected[kind] for kind in KINDS)
