import json
import re
import time

import pytest

from cued.workspace.text import timestamp
from tests.conclusions.support import ANSWER, QUESTION, RETRY, SIMILAR, conclusions, investigate, states

PADDED = RETRY + "# Notes on the gateway, to make this a file of a usual size.\n" * 40


def past_session(shop, shown=PADDED, root=None, ago=3600, **arguments):
    """It ran an hour ago, so every file is newer than it, as in a fresh clone."""
    root = root or str(shop.root)
    first = arguments.get("offset", 1)
    lines = list(enumerate(shown.splitlines(), 1))[first - 1 :]
    call = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": f"{root}/shop/retry.py", **arguments}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "\n".join(f"{n:6}→{line}" for n, line in lines)}
    answer = ANSWER.replace("shop/", f"{root}/shop/")
    messages = [("user", QUESTION), ("assistant", [call]), ("user", [result]), ("assistant", answer)]
    common = {"sessionId": "past", "cwd": root, "uuid": "u", "parentUuid": None}
    rows = [
        {"type": role, "timestamp": timestamp(time.time() - ago + at), "message": {"content": content}} | common
        for at, (role, content) in enumerate(messages)
    ]
    folder = shop.home / ".claude" / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(shop.root))
    return shop.write(folder / "past.jsonl", "\n".join(map(json.dumps, rows)))


@pytest.fixture(autouse=True)
def padded(shop):
    shop.write("shop/retry.py", PADDED)


@pytest.mark.parametrize("root", [None, "/elsewhere/shop-app"])
def test_an_answer_about_code_that_is_as_it_was_shown_is_fresh(shop, root):
    transcript = past_session(shop, root=root)
    shop.cued("import", transcript, "--dry-run")
    assert conclusions(shop) == []
    shop.cued("import", transcript)
    [first] = conclusions(shop)
    assert ANSWER in (told := shop.prompt(SIMILAR))
    assert "fresh" in told
    shop.cued("import", transcript)
    assert conclusions(shop) == [first]


def test_a_change_since_the_session_comes_with_its_diff(shop):
    past_session(shop)
    shop.replace("shop/retry.py", "= 3", "= 5")
    shop.cued("import")
    told = shop.prompt(SIMILAR)
    assert all(part in told for part in ("CHANGED", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 5"))


def test_a_change_to_other_code_since_the_session_leaves_it_fresh(shop):
    past_session(shop)
    shop.replace("shop/retry.py", '"""\n', '"""\n\nimport os\n')
    shop.cued("import")
    assert "retry.py:16" in shop.prompt(SIMILAR)
    assert states(shop) == ["fresh"]


@pytest.mark.parametrize(("committed", "state"), [(True, "changed"), (False, "unchecked")])
def test_a_file_that_was_read_in_part_is_taken_from_git_or_left_unchecked(shop, committed, state):
    if committed:
        shop.git("add", "--all")
        shop.run("git", "commit", "-qm", "Then", env={"GIT_COMMITTER_DATE": timestamp(time.time() - 7200)})
    past_session(shop, offset=4)
    shop.replace("shop/retry.py", "= 3", "= 5")
    shop.cued("import")
    assert states(shop) == [state]


def test_a_past_answer_does_not_displace_a_later_one(shop):
    past_session(shop, PADDED.replace("2**", "4**"))
    investigate(shop, f"{ANSWER} That is all.")
    shop.cued("import")
    assert [note.session for note in conclusions(shop)] == ["one"]


def test_an_answer_that_the_hooks_kept_is_not_made_again(shop):
    investigate(shop, session="past")
    kept = conclusions(shop)
    past_session(shop, PADDED.replace("2**", "4**"), ago=-60)
    shop.cued("import")
    assert conclusions(shop) == kept != []
