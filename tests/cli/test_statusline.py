import json
import os
import subprocess

from tests.support.project import CUED
from tests.support.shop import BACKOFF, CLAIM, save


def test_the_line_follows_the_session_that_the_client_names(shop, tmp_path):
    save(shop, CLAIM, anchors=[BACKOFF])
    save(shop, "Carts expire", anchors=["src/cart.py"])
    shop.read("src/retry.py")
    shop.replace("src/retry.py", "2**", "3**")

    def line(session, **options):
        given = json.dumps({"session_id": session, "cwd": str(shop.root)})
        return shop.cued("statusline", stdin=given, cwd=tmp_path, **options).stdout

    assert line("one").startswith("cued: 2 notes, 1 delivered (1 stale), ")
    assert line("another") == "cued: 2 notes\n"
    assert line("one", env={"CUED": "off"}) == "cued: off\n"
    assert shop.cued("statusline", stdin="not JSON", cwd=tmp_path).stdout == ""


def test_it_does_not_wait_for_input_that_never_comes(shop):
    reading, writing = os.pipe()
    with open(reading), open(writing, "w"):
        done = subprocess.run([CUED, "statusline"], cwd=shop.root, stdin=reading, capture_output=True, timeout=60)
    assert done.stdout == b"cued: 0 notes\n"
