"""From text to token ids.

Loading a whole vocabulary takes longer than running the model on a prompt. So a WordPiece vocabulary is kept in SQLite,
and each text gets a tokenizer with only the pieces that it could use.
"""

import os
import threading
from contextlib import closing

from cued.recall.model_files import RULES, TOKENIZER
from cued.workspace.lean import json, sqlite3
from cued.workspace.lean.extensions import extension_of
from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from tokenizers.models import WordPiece
else:
    _core = extension_of("tokenizers", "tokenizers")
    Tokenizer, WordPiece = _core.Tokenizer, _core.models.WordPiece

_VOCABULARY = "vocabulary.db"
_MAX_TOKENS = 256


class WholeTokenizer:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._tokenizer = Tokenizer.from_buffer(file.read())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self.size: int = self._tokenizer.get_vocab_size(with_added_tokens=False)

    def ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)


class SplitTokenizer(WholeTokenizer):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._vocabulary = sqlite3.connect(os.path.join(os.path.dirname(path), _VOCABULARY), check_same_thread=False)
        self._turn = threading.Lock()  # threads share the connection
        self.size, self._longest = self._vocabulary.execute("SELECT size, longest FROM measures").fetchone()

    def ids(self, text: str) -> list[int]:
        rules, model = self._tokenizer, self._tokenizer.model
        prefix = model.continuing_subword_prefix
        words = {word for word, _ in rules.pre_tokenizer.pre_tokenize_str(rules.normalizer.normalize_str(text))}
        pieces = {
            (prefix if start else "") + word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        }
        query = "SELECT piece, id FROM pieces WHERE piece IN (SELECT value FROM json_each(?))"
        with self._turn:
            usable = dict(self._vocabulary.execute(query, (json.dumps([*pieces, model.unk_token]),)))
        settings = {name: getattr(model, name) for name in ("unk_token", "max_input_chars_per_word")}
        tokenizer = Tokenizer(WordPiece(usable, continuing_subword_prefix=prefix, **settings))
        tokenizer.normalizer, tokenizer.pre_tokenizer = rules.normalizer, rules.pre_tokenizer
        tokenizer.post_processor = rules.post_processor
        tokenizer.enable_truncation(_MAX_TOKENS)
        return list(tokenizer.encode(text).ids)


def open_tokenizer(path: str) -> WholeTokenizer:
    return SplitTokenizer(path) if os.path.basename(path) == RULES else WholeTokenizer(path)


def prepare_tokenizer(path: str, folder: str) -> None:
    """Save it in `folder`, split if it is of the kind that can be."""
    tokenizer = Tokenizer.from_file(path)
    model = tokenizer.model
    if not (isinstance(model, WordPiece) and tokenizer.normalizer and tokenizer.pre_tokenizer):
        tokenizer.save(os.path.join(folder, TOKENIZER), pretty=False)
        return
    description = json.loads(tokenizer.to_str())
    pieces = description["model"]["vocab"]
    with closing(sqlite3.connect(os.path.join(folder, _VOCABULARY))) as database, database:
        database.execute("CREATE TABLE pieces(piece PRIMARY KEY, id) WITHOUT ROWID")
        database.executemany("INSERT INTO pieces VALUES (?, ?)", sorted(pieces.items()))
        database.execute("CREATE TABLE measures AS SELECT count(*) AS size, max(length(piece)) AS longest FROM pieces")
    description["model"]["vocab"] = {}
    with open(os.path.join(folder, RULES), "w", encoding="utf-8") as file:
        file.write(json.dumps(description))
