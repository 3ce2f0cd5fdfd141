"""Whatever is broken, each hook ends by itself, blocks nothing, leaves no process, and tells the user once."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cued.clients import NAMES, load
from tests.faults import hooks
from tests.faults.hooks import delivered, faults, files_in, fire, fire_all, notices, payloads
from tests.support.project import CUED
from tests.support.shop import CLAIM, stored_bytes

JUNK = random.Random(0).randbytes(5000)
MEGABYTES_AT_MOST = 150


@pytest.fixture
def store(shop):
    hooks.lived_in(shop)
    yield Path(shop.workspace.store)
    assert hooks.processes_in(shop) == []


def assert_told_once(shop, at_once=2, **options):
    for client in NAMES:
        hooks.forget_notices(shop)
        printed = fire_all(shop, client, at_once, **options)
        # The first fault may have come at a session's end, where no client shows a notice, or on a busy machine.
        if not notices(printed):
            hooks.forget_notices(shop)
            printed += [fire(shop, client, payloads(client, shop.root)["prompt"], **options) for _ in range(3)]
        assert len(notices(printed)) == 1, (client, printed)


@pytest.mark.parametrize("client", NAMES)
def test_the_payloads_reach_every_hook(project, client):
    sent = [json.loads(payload) for payload in payloads(client, project.root).values()]
    assert all(load(client).events(payload, {}) for payload in sent)
    named = getattr(load(client)._hooks, "KINDS", ())
    assert {payload.get("hook_event_name") for payload in sent} >= set(named)


def test_a_deleted_store_stays_gone(shop, store):
    shutil.rmtree(store)
    before = files_in(shop.root) | files_in(shop.home)
    assert {printed for client in NAMES for printed in fire_all(shop, client, 2)} == {""}
    assert files_in(shop.root) | files_in(shop.home) == before
    assert not store.exists()


@pytest.mark.parametrize("client", NAMES)
def test_junk_in_every_cache_is_mended_by_any_hook_without_a_word(shop, store, client):
    for sent in payloads(client, shop.root).values():
        for cache in [*files_in(store / "cache"), *store.glob("*.db"), *store.glob("*.lock")]:
            cache.write_bytes(JUNK)
        assert faults([fire(shop, client, sent)]) == []
    assert delivered(shop, client, CLAIM)


def test_junk_in_every_other_file_is_passed_over_and_left_for_its_owner(shop, store):
    note = next(path for path, content in files_in(store / "notes").items() if CLAIM.encode() in content)
    ruined = [path for path in [*files_in(store), *files_in(shop.root / ".cued")] if path != note]
    for path in ruined:
        if path.parent.name != "cache":
            path.write_bytes(JUNK)
    for client in NAMES:
        assert faults(fire_all(shop, client, 2)) == []
        assert delivered(shop, client, CLAIM)
    precious = [path for path in ruined if path.parent.name in ("notes", "tasks", "approvals", "unreviewed")]
    assert {path.read_bytes() for path in precious} == {JUNK}
    named = shop.cued("doctor", status=1).stdout
    assert all(path.name in named for path in precious if path.parent.name in ("notes", "tasks"))


def test_a_read_only_store(shop, store):
    before = files_in(store)
    shop.run("chmod", "-R", "a-w", store)
    assert_told_once(shop, under=hooks.HEEDING_MODES)
    assert files_in(store) == before
    shop.run(*hooks.HEEDING_MODES, CUED, "doctor", status=1)


def test_a_full_disk(shop, store):
    before = shop.json("list")
    assert_told_once(shop, under=hooks.DISK_FULL)
    assert shop.json("list") == before
    assert delivered(shop, "claude-code", CLAIM)


def test_a_locked_store(shop, store):
    with hooks.store_locked(shop):
        assert_told_once(shop, at_once=4)
    assert delivered(shop, "claude-code", CLAIM)


def test_a_git_that_hangs_in_a_child_of_its_own(shop, store):
    [note] = [each["id"] for each in shop.json("list") if each["text"] == CLAIM]
    shop.replace(hooks.FILE, "2**", "3**")
    path = hooks.with_a_hanging_git(shop)
    for client in NAMES:
        hooks.forget_notices(shop)
        printed = fire_all(shop, client, 2, env={"PATH": path})
        assert len(notices(printed)) <= 1
        assert f"{note} fresh" not in "".join(printed)
    assert (shop.home / "git.asked").exists()
    assert delivered(shop, "claude-code", "CHANGED")


@pytest.mark.parametrize("client", NAMES)
def test_garbage_on_stdin(shop, store, client):
    cut_short = payloads(client, shop.root)["read"][:60]
    garbage = [b"", JUNK, cut_short, "[" * 100_000, "null", '{"hook": [], "hook_event_name": {}}', b" " * 33_000_000]
    assert len(notices([fire(shop, client, each) for each in garbage])) == 1
    assert delivered(shop, client, CLAIM)


def test_a_client_that_never_closes_stdin(shop, store):
    with subprocess.Popen(hooks.hook_words("codex"), cwd=shop.root, env=shop.env, stdin=subprocess.PIPE) as hook:
        assert hook.wait(40) in (0, hooks.LAST_RESORT)


@pytest.mark.parametrize("client", NAMES)
def test_20_megabytes_cost_bounded_memory_and_only_an_excerpt_is_kept(shop, store, client, tmp_path):
    peak = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[2:]); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open(sys.argv[1], 'w'))"
    )
    sent, before = payloads(client, shop.root), len(stored_bytes(shop))
    huge = "Error: it broke. " * 1_200_000
    for payload in (sent["ran"].replace("OUTPUT", huge), sent["prompt"].replace(hooks.PROMPT, huge)):
        assert len(payload) > 20_000_000
        assert faults([fire(shop, client, payload, under=[sys.executable, "-Sc", peak, tmp_path / "peak"])]) == []
        assert int((tmp_path / "peak").read_text()) / 1024 < MEGABYTES_AT_MOST
    assert len(stored_bytes(shop)) - before < 100_000


@pytest.mark.parametrize("client", NAMES)
def test_half_a_surrogate_pair_is_no_fault(shop, store, client):
    """JavaScript clients cut text between the halves of an emoji."""
    half = json.dumps("Error: caf\ud83d")[1:-1]
    sent = payloads(client, shop.root)
    cut = [sent["ran"].replace("OUTPUT", half).replace("pytest", f"pytest -k '{half}'")]
    cut += [sent["prompt"].replace(hooks.PROMPT, f"{hooks.PROMPT} a/{half}.py")]
    assert faults([fire(shop, client, each) for each in cut]) == []
