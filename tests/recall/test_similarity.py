"""Matching with the real model."""

import sys

import pytest

from benchmarks.recall_set import LABELLED, cases, note_id, note_texts, store_of
from cued.notes.store import open_store
from cued.recall.model import load
from cued.recall.similarity import ranked, scored, scores, similar, warm
from cued.workspace.config import Config

pytestmark = pytest.mark.usefixtures("model")

BACKUPS = "Nightly backups go to the db-backups bucket; restoring takes about 40 minutes with scripts/restore.sh."
CENTS = "Prices are stored as integer cents. Never use floats for money."
STRIPE = "Stripe webhooks can arrive twice and out of order, so handlers must never assume sequence."
PARAPHRASE = "how do we recover the database from yesterday's snapshot?"
FIRST = (note_id(0), "")
LOG = "".join(f"10:14:{second:02} INFO step {second} finished in {second * 7} ms\n" for second in range(60))


@pytest.fixture
def store(project):
    return store_of(project.workspace, [BACKUPS, CENTS, STRIPE])


def test_a_prompt_in_other_words_brings_the_note_only_with_the_model(project, store):
    assert list(similar(store, Config(), PARAPHRASE)) == [FIRST]
    assert similar(store, Config(model=""), PARAPHRASE) == {}
    assert BACKUPS in project.prompt(PARAPHRASE)


def test_the_held_out_half_meets_the_targets(project):
    store = store_of(project.workspace, note_texts(LABELLED))
    warm(store, Config())
    fired = [(case, {key[0] for key in similar(store, Config(), case.prompt)}) for case in cases("report")]

    def mean(values):
        return sum(values) / len(values)

    assert mean([case.note_id in ids for case, ids in fired if case.kind == "direct"]) >= 0.85
    assert mean([case.note_id in ids for case, ids in fired if case.kind == "paraphrase"]) >= 0.30
    assert mean([bool(ids) for case, ids in fired if not case.note_id]) <= 0.03
    assert mean([len(ids - {case.note_id}) for case, ids in fired if case.note_id]) <= 0.5


def test_at_most_3_of_100_unrelated_prompts_bring_one_of_200_notes(project):
    warm(store_of(project.workspace, note_texts(200)), Config())
    prompts = [case.prompt for case in cases("report") if case.kind == "unrelated"][:100]
    noisy = [prompt for number, prompt in enumerate(prompts) if project.prompt(prompt, session=f"s{number}")]
    assert len(prompts) == 100
    assert len(noisy) <= 3, noisy


def test_a_word_in_another_sense_does_not_fire(store):
    assert similar(store, Config(), "put a grey stripe on every second row") == {}
    assert list(similar(store, Config(), "add a handler for the Stripe webhook")) == [(note_id(2), "")]


def test_a_name_matches_in_another_spelling(project):
    store = store_of(project.workspace, ["reserve_items must lock rows in sorted order.", CENTS])
    assert list(similar(store, Config(), "why is reserveItems so slow?")) == [FIRST]


@pytest.mark.parametrize(
    "layout", ["{ask}\n\n{log}", "{log}\n{ask}", "{ask}\r\n```\r\n{log}```", "```\n{log}```\n{ask}"]
)
def test_a_request_is_found_beside_pasted_output(store, layout):
    assert list(similar(store, Config(), layout.format(ask=PARAPHRASE, log=LOG * 5))) == [FIRST]
    assert similar(store, Config(), layout.format(ask="tidy this up", log=LOG * 5)) == {}


def test_scripts_that_the_model_cannot_read_are_matched_by_words(project):
    store = store_of(project.workspace, ["部署前必须备份数据库", "日志文件每天轮换", "Журналы хранятся неделю"])
    assert similar(store, Config(), "把这个函数重命名一下") == {}
    assert similar(store, Config(), "сделай заголовок покороче") == {}
    assert list(similar(store, Config(), "部署之前要备份数据库吗")) == [FIRST]
    assert next(iter(ranked(store, Config(), "备份", 5))) == FIRST


def test_a_semantic_cue_is_matched_in_place_of_the_text(project):
    project.remember("Ask the platform team first.", "--semantic", "restoring a database backup")
    assert project.prompt("which team should I ask first about the platform?") == ""
    assert "Ask the platform team first." in project.prompt(PARAPHRASE)


def test_a_cue_that_a_long_request_spells_out_fires(project):
    project.remember("It needs two approvals.", "--semantic", "zorblax")
    assert "two approvals" in project.prompt("tidy the footer, fix the heading colours, and then look at zorblax too")


def test_the_floor_can_be_set(store):
    value = scored(store, Config(), PARAPHRASE)[FIRST].value
    assert FIRST in similar(store, Config(similarity_floor=value - 0.01), PARAPHRASE)
    assert FIRST not in similar(store, Config(similarity_floor=value + 0.01), PARAPHRASE)


def test_the_floor_rises_with_the_store():
    from cued.recall.meaning import Meaning

    floors = [Meaning.floor(count) for count in (1, 200, 500, 1000, 10_000)]
    assert floors == sorted(set(floors))
    assert floors[-1] < 0.6


def test_a_far_note_still_has_a_score_to_explain(project):
    store = store_of(project.workspace, [CENTS, *(f"Restore backup {n} from its snapshot." for n in range(60))])
    warm(store, Config())
    assert FIRST not in scored(store, Config(), PARAPHRASE)
    score = scores(store, Config(), PARAPHRASE, note_id(0))[""]
    assert (score.by, score.fires) == ("meaning", False)


def test_a_hook_with_no_time_to_load_the_model_matches_by_words(project, store):
    late = open_store(project.workspace.with_time_limit(0.2))
    assert {score.by for score in scored(late, Config(), "restore the nightly backups").values()} == {"words"}


@pytest.mark.parametrize("text", ["\ud800 backups \0", "x" * 50_000, "`" * 700, "a\n" * 700, "\u200b 😀 é"])
def test_odd_prompts_are_no_error(store, text):
    assert similar(store, Config(), text).keys() <= {FIRST}
    assert len(load(Config()).embed(text)) == 384


_PROMPT_AND_LIST_MODULES = """
import sys
from cued.recall.similarity import similar
from cued.notes.store import open_store
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace
print(len(similar(open_store(find_workspace(".")), Config(), sys.argv[1])), *sys.modules)
"""


def test_matching_loads_nothing_that_talks_to_a_network_and_leaves_nothing_at_home(project, store):
    fired, *modules = project.run(sys.executable, "-c", _PROMPT_AND_LIST_MODULES, PARAPHRASE).stdout.split()
    assert fired == "1"
    assert not {"huggingface_hub", "socket", "ssl"} & set(modules)
    assert not {"numpy", "onnxruntime"} & set(modules)
    assert list(project.home.iterdir()) == []


def test_chatter_does_not_load_the_model(project, store):
    modules = project.run(sys.executable, "-c", _PROMPT_AND_LIST_MODULES, "ok, go ahead").stdout.split()
    assert "cued.recall.similarity" in modules
    assert not {"cued.recall.embedding", "numpy", "onnxruntime"} & set(modules)
