import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.recall_set import note_id, note_texts, store_of
from cued.notes.store import open_store
from cued.recall import vectors
from cued.recall.model import load
from cued.recall.similarity import scored, similar, warm
from cued.workspace.config import Config
from cued.workspace.database import drop_caches
from cued.workspace.paths import find_workspace

PROMPT = "does reading the cart refresh its TTL in Redis?"
CART = (note_id(2), "")


@pytest.fixture
def embedded(project, model, monkeypatch):
    """The texts of the notes that get embedded from now on."""
    warm(open_store(project.workspace), Config())
    encoder, texts = load(Config()), []
    real = encoder.packed
    monkeypatch.setattr(encoder, "packed", lambda text: texts.append(text) or real(text))
    return texts


def stored_bytes(project):
    return b"".join(path.read_bytes() for path in Path(project.workspace.store).rglob("*") if path.is_file())


def test_a_text_is_embedded_once_even_if_it_is_repeated_or_the_index_is_rebuilt(project, embedded):
    texts = note_texts(5)
    warm(store_of(project.workspace, [*texts, texts[0]]), Config())
    drop_caches(project.workspace, "notes")
    assert CART in similar(open_store(project.workspace), Config(), PROMPT)
    assert sorted(embedded) == sorted(texts)


def test_an_edit_embeds_only_that_note_and_takes_effect_at_once(project, embedded):
    warm(store_of(project.workspace, note_texts(5)), Config())
    embedded.clear()
    store = store_of(project.workspace, ["Fonts are served from our own host."], first=2)
    assert similar(store, Config(), PROMPT) == {}
    assert embedded == ["Fonts are served from our own host."]


def test_a_hook_embeds_a_backlog_bit_by_bit_and_words_stand_in_meanwhile(project, embedded, monkeypatch):
    store_of(project.workspace, note_texts(60))
    # Every look at this clock takes a fifth of a second.
    monkeypatch.setattr(vectors, "time", SimpleNamespace(monotonic=itertools.count(step=0.2).__next__))
    store = open_store(project.workspace.with_time_limit(600))
    score = scored(store, Config(), PROMPT)[CART]
    assert (score.by, score.fires) == ("words", True)
    assert 0 < len(embedded) <= 15
    for _ in range(5):
        score = scored(store, Config(), PROMPT)[CART]
    assert (score.by, score.fires) == ("meaning", True)
    assert sorted(embedded) == sorted(note_texts(60))


def test_a_backlog_gets_only_a_share_of_the_time_that_a_hook_has_left(project, embedded, monkeypatch):
    from cued.recall.matrix import Matrix

    store_of(project.workspace, note_texts(60))
    monkeypatch.setattr(vectors, "time", SimpleNamespace(monotonic=lambda: len(embedded) * 0.1))
    assert len(Matrix(open_store(project.workspace.with_time_limit(1.4)), load(Config())).waiting) >= 56
    embedded.clear()
    Matrix(open_store(project.workspace.with_time_limit(0)), load(Config()))
    assert embedded == []


def test_warming_reports_progress_to_the_end(project, model):
    seen = []
    warm(store_of(project.workspace, note_texts(40)), Config(), lambda done, total: seen.append((done, total)))
    assert seen == [(32, 40), (40, 40)]


def test_forgetting_a_note_leaves_its_vector_in_no_file_even_with_the_model_gone(project, model):
    texts = note_texts(30)
    warm(store_of(project.workspace, texts[:20]), Config())
    warm(store_of(project.workspace, texts), Config())  # replaces the pack, which frees its pages
    gone, kept = (load(Config()).packed(text) for text in texts[2:4])
    assert gone in stored_bytes(project)
    project.cued("forget", note_id(2), env={"XDG_CACHE_HOME": str(project.home / "empty")})
    assert gone[:100] not in stored_bytes(project)
    assert gone[-100:] not in stored_bytes(project)
    assert kept in stored_bytes(project)


def test_a_junk_cache_is_rebuilt(project, model):
    warm(store_of(project.workspace, note_texts(5)), Config())
    caches = list(Path(project.workspace.store, "cache").glob("vectors-*"))
    for cache in caches:
        cache.write_bytes(b"junk" * 2000)
    assert caches
    assert "The cart is kept in Redis" in project.prompt(PROMPT)


def test_each_worktree_matches_private_notes_and_only_its_own_shared_ones(project, model, tmp_path):
    project.commit()
    project.git("worktree", "add", "--quiet", tmp_path / "other")
    store_of(project.workspace, note_texts(5))
    shared = project.remember("Redis evicts the cart when it expires.", "--share", "--by", "user")
    here, there = (open_store(find_workspace(str(root))) for root in (project.root, tmp_path / "other"))
    assert similar(here, Config(), PROMPT).keys() == {CART, (shared, "")}
    assert similar(there, Config(), PROMPT).keys() == {CART}
