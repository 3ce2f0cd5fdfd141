import itertools
import random

import pytest

from benchmarks.recall_set import WRITTEN, note_id, note_texts, store_of
from cued.recall.duplicates import near_duplicate_pairs, near_duplicates
from cued.workspace.config import Config

WORDS = Config(model="")
RULE = "Always run the database migrations before starting the integration tests."
REWORDED = "Apply DB migrations first, then launch integration tests."


@pytest.mark.parametrize(
    "text",
    [
        RULE.upper(),
        "Please always run database migrations before starting integration tests!",
        "Before starting the integration tests, always run the database migrations.",
        "Never run the database migrations before starting the integration tests.",
    ],
)
def test_a_repeat_or_a_rival_in_the_same_words_is_found_with_no_model(project, text):
    store = store_of(project.workspace, [RULE, "The integration tests share one schema."])
    assert near_duplicates(store, WORDS, text) == [note_id(0)]


def test_a_rewording_is_found_by_the_model(project, model):
    store = store_of(project.workspace, [RULE, "The integration tests share one schema.", REWORDED])
    assert near_duplicates(store, WORDS, REWORDED) == [note_id(2)]
    assert near_duplicates(store, Config(), REWORDED) == [note_id(2), note_id(0)]
    assert near_duplicate_pairs(store, Config()) == [(note_id(0), note_id(2))]


def test_distinct_notes_make_no_pairs_and_a_repeat_far_down_the_store_makes_one(project, model):
    texts = [RULE, *note_texts(WRITTEN)[:300], REWORDED]
    assert near_duplicate_pairs(store_of(project.workspace, texts), Config()) == [(note_id(0), note_id(301))]


def test_chinese_notes_are_compared_by_their_words(project, model):
    texts = ["部署前必须备份数据库", "缓存键区分租户", "队列满载丢弃消息", "部署前必须先备份数据库"]
    assert near_duplicate_pairs(store_of(project.workspace, texts), Config()) == [(note_id(0), note_id(3))]


def test_an_empty_store_has_no_duplicates(project, model):
    store = store_of(project.workspace, [])
    assert (near_duplicates(store, Config(), RULE), near_duplicate_pairs(store, Config())) == ([], [])


def test_the_short_cut_finds_the_pairs_that_comparing_all_would(project):
    chance = random.Random(3)
    words = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet", "kilo"]
    notes = [chance.sample(words, chance.randint(1, 8)) for _ in range(80)]
    expected = [
        (note_id(i), note_id(j))
        for (i, one), (j, other) in itertools.combinations(enumerate(map(set, notes)), 2)
        if len(one & other) / len(one | other) >= 0.6
    ]
    assert expected
    assert near_duplicate_pairs(store_of(project.workspace, list(map(" ".join, notes))), WORDS) == expected
