import os

import psutil
import pytest

from cued.workspace import spawning
from cued.workspace.spawning import output_of


@pytest.fixture(autouse=True, params=["posix", "windows"])
def _system(request, monkeypatch):
    monkeypatch.setattr(spawning, "IS_WINDOWS", request.param == "windows")
    process = psutil.Process()
    before = process.num_fds(), process.children()
    yield
    assert process.num_fds() <= before[0]
    assert process.children() == before[1]


def shell(script, seconds=60):
    return output_of(["sh", "-c", script], {"PATH": os.environ["PATH"], "WORD": "given"}, seconds)


def test_the_output_comes_whole_and_alone():
    assert shell("cat; echo noise >&2; echo $WORD; head -c 500000 /dev/zero") == b"given\n" + bytes(500_000)


def test_a_program_that_fails_or_is_absent_has_none():
    assert shell("echo some; exit 1") is None
    assert shell("echo some; kill -9 $$") is None
    assert output_of(["no-such-program"], {}, 60) is None


@pytest.mark.parametrize("script", ["exec sleep 600", "exec sleep 600 >&-", "while :; do echo more; done"])
def test_one_that_takes_too_long_is_ended(script):
    with pytest.raises(TimeoutError):
        shell(script, 0.2)
