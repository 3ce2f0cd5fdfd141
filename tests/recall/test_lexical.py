"""Matching with no model."""

import random

import pytest

from benchmarks.recall_set import cases, note_id, note_texts, store_of
from cued.recall.similarity import ranked, similar
from cued.workspace.config import Config

WORDS = Config(model="")


def store_with(project, text):
    """The note is `n00000`, among thirty others."""
    return store_of(project.workspace, [text, *note_texts(300)[-30:]])


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("部署前必须备份数据库", "备份"),
        ("本番環境ではキャッシュを削除しないこと", "キャッシュ"),
        ("배포하기 전에 데이터베이스를 백업해야 한다", "백업"),
        ("运行migrate之前先停止服务", "migrate"),
        ("Перед выкладкой нужна резервная копия", "Резервная"),
        ("Das Löschen dauert lange", "loschen"),
        ("reserveItems locks rows", "reserve_items"),
        ("reserve_items locks rows", "ReserveItems"),
        ("HTTPRetryPolicy is shared", "retry policy"),
        ("MAX_RETRIES is read once", "retry"),
    ],
)
def test_a_search_finds_a_note_in_any_script_and_by_the_parts_of_a_name(project, note, query):
    assert next(iter(ranked(store_with(project, note), WORDS, query, 5))) == (note_id(0), "")


def test_the_command_finds_two_chinese_characters(project):
    wanted = project.remember("部署前必须备份数据库")
    project.remember("日志文件每天轮换")
    assert [note["id"] for note in project.json("recall", "备份")] == [wanted]


def test_a_chinese_prompt_brings_its_note_and_no_other(project):
    store_of(project.workspace, ["部署前必须备份数据库", "日志文件每天轮换"])
    assert project.prompt("把这个函数重命名一下") == ""
    context = project.prompt("部署之前要备份数据库吗")
    assert "部署前必须备份数据库" in context
    assert "日志" not in context


def test_one_word_in_common_is_enough_for_a_search_but_not_for_a_prompt(project):
    store = store_with(project, "Stripe webhooks can arrive twice and out of order.")
    prompt = "put a grey stripe on the table"
    assert (note_id(0), "") in ranked(store, WORDS, prompt, 5)
    assert similar(store, WORDS, prompt) == {}
    assert list(similar(store, WORDS, "handle the Stripe webhook")) == [(note_id(0), "")]


@pytest.mark.parametrize("prompt", ["", "  \n", "ok, go ahead", "thanks, looks good!", "2", "y", "???"])
def test_chatter_matches_nothing_even_in_a_note_made_of_it(project, prompt):
    assert similar(store_with(project, "ok go ahead thanks looks good 2 y"), WORDS, prompt) == {}


def test_query_syntax_and_odd_characters_are_only_text(project):
    store = store_with(project, "Kafka consumers commit offsets late.")
    pieces = ['"', "'", "*", "(", ")", "NEAR", "AND", "NOT", "^", "terms:", "-", "\0", "\ud800", "_", "`", "😀", "\r"]
    chance = random.Random(5)
    for _ in range(100):
        noise = "".join(chance.choices([*pieces, " "], k=8))
        assert next(iter(ranked(store, WORDS, f"kafka consumers {noise} offsets", 5))) == (note_id(0), "")
        assert similar(store, WORDS, noise * chance.choice([1, 200])) == {}


def test_words_alone_find_most_direct_prompts_and_seldom_fire_for_nothing(project):
    store = store_of(project.workspace, note_texts(200))
    fired = [(case, similar(store, WORDS, case.prompt)) for case in cases("report")]
    direct = [(case.note_id, "") in found for case, found in fired if case.kind == "direct"]
    false = [bool(found) for case, found in fired if not case.note_id]
    assert sum(direct) >= 0.65 * len(direct)
    assert sum(false) <= 0.03 * len(false)
