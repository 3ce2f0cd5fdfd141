"""Getting the model, from a folder or from a hub on loopback, and doing without it."""

import hashlib
import random
import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from benchmarks.recall_set import note_id, note_texts, store_of
from cued.recall.model import download, find, load, status
from cued.recall.model_files import NETWORKS, TOKENIZER, cache_folder, runtime_folder
from cued.recall.similarity import scored, similar
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from tests.support.model import EXPORT

PROMPT = "why does the cart expire from Redis?"
CART = (note_id(2), "")
_DOWNLOAD = """
import sys
from cued.recall.model import download, status
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
try:
    download(Config(model=sys.argv[1]), print)
except CuedError as error:
    sys.exit(str(error))
print(status(Config(model=sys.argv[1])))
"""


@pytest.fixture
def folder(project, model, monkeypatch, tmp_path):
    """A copy of the model's files, and an empty cache."""
    monkeypatch.delenv("XDG_CACHE_HOME")
    del project.env["XDG_CACHE_HOME"]
    return shutil.copytree(EXPORT, tmp_path / "my model é")


@pytest.fixture
def hub(project, folder):
    """Serves `folder` as `acme/encoder`, and lists the requests."""
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            file = folder / self.path.removeprefix("/acme/encoder/resolve/main/").lstrip("/")
            body = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if body else 404)
            if not body:
                self.send_header("X-Error-Code", "EntryNotFound" if "/acme/encoder/" in self.path else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        project.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": "0"}
        yield requests
        server.shutdown()


def fetch(project, name, status=0):
    return project.run(sys.executable, "-c", _DOWNLOAD, name, status=status)


def test_without_the_model_words_decide_and_the_status_says_why(project):
    store = store_of(project.workspace, note_texts(5))
    assert scored(store, Config(), PROMPT)[CART].by == "words"
    assert CART in similar(store, Config(), PROMPT)
    works, line = status(Config())
    assert not works
    assert "words alone" in line
    assert "cued init" in line
    assert "words alone" in project.cued("doctor", status=None).stdout


def test_an_empty_setting_switches_the_model_off_and_is_no_fault(model):
    assert load(Config(model="")) is None
    assert status(Config(model=""))[0]
    assert status(Config()) == (True, "prompts are matched by meaning, with Xenova/all-MiniLM-L6-v2")


def test_another_model_is_downloaded_with_progress_and_only_once(project, folder, hub):
    (folder / NETWORKS[0]).rename(network := folder / "model.onnx")
    *progress, outcome = fetch(project, "acme/encoder").stdout.splitlines()
    assert progress[-1] == f"{network.stat().st_size} {network.stat().st_size}"
    assert outcome.startswith("(True, 'prompts are matched by meaning, with acme/encoder")
    assert "similarity_floor" in outcome
    hub.clear()
    fetch(project, "acme/encoder")
    assert hub == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("acme/absent", "cannot download acme/absent (Client error '404"),
        ("acme/encoder", "no ONNX export"),
        ("./a/b", "absolute"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(project, folder, hub, name, cause):
    (folder / NETWORKS[0]).unlink()
    assert cause in fetch(project, name, status=1).stderr.splitlines()[-1]
    assert list(Path(cache_folder(Config())).parent.iterdir()) == []


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_with_a_proxy_that_the_hubs_client_cannot_use_init_goes_on_with_no_model(project, hub, scheme):
    proxy = {"ALL_PROXY": project.env["HF_ENDPOINT"].replace("http", scheme)}
    said = project.cued("init", "--harness", "claude-code", env=proxy).stdout
    assert "words alone for now" in said
    assert "proxy" in said


def test_the_default_model_is_asked_for_by_its_revision(project, hub):
    fetch(project, Config().model, status=1)
    assert re.search(r"/resolve/[0-9a-f]{40}/", str(hub))


def test_offline_mode_is_named_as_the_cause(project):
    assert "HF_HUB_OFFLINE" in fetch(project, Config().model, status=1).stderr


def test_a_hook_never_fetches_a_missing_model(project, hub):
    store_of(project.workspace, note_texts(5))
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project.root), "prompt": PROMPT}
    assert "The cart is kept in Redis" in str(project.hook("claude-code", payload))
    assert hub == []


def test_a_folder_works_as_it_is_and_the_same_once_prepared(project, folder):
    store, config = store_of(project.workspace, note_texts(5)), Config(model=str(folder))
    before = scored(store, config, PROMPT)[CART]
    download(config)
    assert not find(config).network.startswith(str(folder))
    after = scored(store, config, PROMPT)[CART]
    assert (before.by, after.by) == ("meaning", "meaning")
    assert after.value == pytest.approx(before.value, abs=0.02)
    assert not load(config).can_read("部署前必须备份数据库")


def test_a_folder_with_another_kind_of_tokenizer_gets_vectors_of_its_own(project, folder, tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    store = store_of(project.workspace, note_texts(5))
    first = scored(store, Config(model=str(folder)), note_texts(5)[2])[CART]
    other = shutil.copytree(folder, tmp_path / "other")
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(note_texts(100), trainers.BpeTrainer(show_progress=False))
    tokenizer.save(str(other / TOKENIZER))
    download(config := Config(model=str(other)))
    assert find(config).key != find(Config(model=str(folder))).key
    assert scored(store, config, note_texts(5)[2])[CART].by == first.by == "meaning"
    vector = load(config).packed(note_texts(5)[2])
    assert any(vector in path.read_bytes() for path in Path(project.workspace.store, "cache").glob("vectors-pass*"))


@pytest.mark.parametrize("name", [TOKENIZER, NETWORKS[0]])
@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("junk")])
def test_a_folder_with_a_file_missing_or_spoiled_is_refused(folder, name, spoil):
    spoil(folder / name)
    config = Config(model=str(folder))
    assert load(config) is None
    assert not status(config)[0]
    with pytest.raises(CuedError, match=r"holds no model|cannot be loaded"):
        download(config)


def test_any_prepared_file_cut_short_leaves_words_until_it_is_set_up_again(project, folder, tmp_path, monkeypatch):
    store, config = store_of(project.workspace, note_texts(5)), Config(model=str(folder))
    download(config)
    files = sorted(Path(cache_folder(config)).iterdir())
    assert len(files) == 4
    for file in files:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / file.name))
        copy = shutil.copytree(file.parent, Path(cache_folder(config))) / file.name
        copy.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert scored(store, config, PROMPT)[CART].by == "words"
        assert "cued init" in status(config)[1]
    download(config)
    assert scored(store, config, PROMPT)[CART].by == "meaning"


def test_the_split_tokenizer_gives_the_ids_that_the_whole_one_does_from_any_thread(model):
    from cued.recall.tokenizing import SplitTokenizer, WholeTokenizer

    whole, split = WholeTokenizer(str(EXPORT / TOKENIZER)), SplitTokenizer(find(Config()).tokenizer)
    chance = random.Random(7)
    pieces = [*"aeiost #_-.'\"\\\n\t\0éßİñ备份キャ한я😀\u200b\u0301", "tion", "telecommunications", "x" * 101, "HTTP"]
    texts = ["", " ".join(note_texts(40)), *note_texts(200)]
    texts += ["".join(chance.choices(pieces, k=chance.randint(1, 40))) for _ in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(split.ids, texts)) == list(map(whole.ids, texts))
    assert split.size == whole.size


def test_the_library_gives_what_the_package_does_from_any_thread(model):
    from cued.recall.embedding import LibraryNetwork
    from cued.recall.model_package import PackageNetwork

    path = find(Config()).network
    library, package = LibraryNetwork(runtime_folder(), path), PackageNetwork(path)
    assert library.inputs == package.inputs
    given = [
        {"input_ids": range(1000, 1000 + count), "attention_mask": [1] * count, "token_type_ids": [0] * count}
        for count in (1, 2, 30, 256)
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(library.run, given)) == list(map(package.run, given))


def test_an_onnxruntime_that_comes_without_the_library_gives_the_same_vectors(model, monkeypatch, tmp_path):
    from cued.recall import embedding

    vector = load(Config()).embed(PROMPT)
    (tmp_path / "capi").mkdir()
    monkeypatch.setattr(embedding, "runtime_folder", lambda: str(tmp_path))
    assert embedding.Model(find(Config())).embed(PROMPT) == vector
