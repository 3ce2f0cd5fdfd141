"""Values that nothing names, but that stand out in a passage about logging in or about keys."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from cued.workspace.redaction.values import (
    GUESS,
    PUBLIC_STARTS,
    QUOTES,
    Span,
    Word,
    classes,
    is_generated_password,
    is_hex,
    is_jumble,
    is_password_like,
    positions,
    word_likeness,
    words_in,
)
from cued.workspace.redaction.words import is_ordinary_word, is_surely_made_up, listed

# What a passage speaks of: a password outright, something that takes one, a key, or a code of a few groups.
_PASSWORD, _ACCESS, _KEY, _CODE = 1, 2, 4, 8
_TOPICS = {
    _PASSWORD | _KEY: "passw,pasw,passph,_pass,pw ,secret,credential,creds,login,log in,sign in,unlock,phrase,mnemonic",
    _PASSWORD: "sudo ,community,-encrypt,is encrypted,is locked,opens with,wifi,pgpass,requirepass,masterauth",
    _ACCESS: "user,account,admin,connect,crypt,sign(",
    _ACCESS | _KEY: "auth,token",
    _KEY: "key,bearer,webhook,cookie,licen,otp,rtmp",
    _KEY | _CODE: "2fa,mfa,backup code,recovery code,access code",
}
_PASSWORD_WORDS = [word for topic, words in _TOPICS.items() if topic & _PASSWORD for word in words.split(",")]
_BEFORE_NOUNS = listed("a an the this that of for in on by from how its their no any each more most very not")
_NO_MENTIONS = ("author ", "authors", "authore", "author:", "author.", "keyb", "keyw", "tokeniz", "tokens")
_FIELDS = (".login ", ".login,", ".login}", ".user.")  # as in a query of GitHub's API
_BEFORE, _AFTER = 160, 240  # characters
_NAMES_OF_IDS = listed("commit sha hash sum digest id tenant request trace git address public session version user")
_LINKS = listed("password passphrase is to are : > = \" ' `")
_SMALL_WORDS = frozenset(
    listed("are was but you can has have will when then than which what they them its all each via per our your")
)


def nearby_secrets(text: str, lowered: str, is_code: bool) -> Iterator[Span]:
    for start, end, topics in _passages(lowered):
        for first, last, _ in words_in(text, start, end, shortest=8):
            if _stands_out(text, first, last, topics, is_code):
                yield first, last, GUESS
        if topics & _PASSWORD and not is_code:
            yield from _phrases(text, words_in(text, start, end))


def _passages(lowered: str) -> Iterator[tuple[int, int, int]]:
    """The line of each mention and the next two that hold anything. Passages that overlap are one."""
    mentions = sorted(
        (at, topic)
        for topic, words in _TOPICS.items()
        for word in words.split(",")
        for at in positions(lowered, word)
        if not (lowered.startswith(_NO_MENTIONS, at) or lowered.startswith(_FIELDS, max(at - 1, 0)))
    )
    start = end = topics = 0
    for at, topic in mentions:
        earlier = lowered[max(at - _BEFORE, 0) : at]
        first = at - len(earlier.rpartition("\n")[2])
        if first > end or (end - start > 4 * _AFTER and at > end - _AFTER // 2):
            yield from [(start, end, topics)] * bool(topics)
            start, topics = first, 0
        later = lowered[at : at + _AFTER].replace("\n\n", "\n ").replace("\n```", "    ").split("\n", 3)
        end, topics = at + len("\n".join(later[:3])), topics | topic
    yield from [(start, end, topics)] * bool(topics)


def _stands_out(text: str, first: int, last: int, topics: int, is_code: bool) -> bool:
    word, before, after = text[first:last], text[max(first - 24, 0) : first], text[last : last + 3]
    if word[0] in "-/" or (word.startswith(PUBLIC_STARTS) and not word.isalpha()):
        return False
    is_quoted = before[-1:] in ("'", '"') and after[:1] in (before[-1:], "\\") and after[1:2] != ":"
    if (is_code and not (is_quoted or before.endswith(">"))) or after[:1] == "(":
        return False
    if word.isalpha() and word.islower() and not is_jumble(word):
        is_paired = before.endswith(("/ ", "/ `", "/ **")) or (before[-1:] == ":" and before[-2:-1].isalnum())
        is_set_apart = is_quoted or is_paired or before.endswith("<value>")
        if not topics & (_PASSWORD | _ACCESS) or not is_surely_made_up(word) or _is_a_name(text, first, last):
            return False
        return is_set_apart or _is_offered(text, first, last)
    if word.isdigit():
        return len(word) < 10 and any(name in before.lower() for name in ("passw", "pw ", "pass "))
    if topics & (_PASSWORD | _ACCESS) and (_is_word_and_number(word) or is_generated_password(word)):
        return True
    if not (topics & (_KEY | _PASSWORD) or is_quoted):
        return False
    if is_hex(word) and len(word) >= (16 if topics & _PASSWORD else 32):
        return not any(name in " ".join(before.lower().split()[-2:]) for name in _NAMES_OF_IDS)
    return _is_code(word.split("-"), topics) or (is_jumble(word) and (len(word) >= 12 or bool(topics & _PASSWORD)))


def _is_word_and_number(word: str) -> bool:
    shape = classes(word).rstrip(b"!@#")
    return shape.endswith(b"000") and b"aaa" in shape and shape.isalnum() and is_password_like(word)


def _is_offered(text: str, first: int, last: int) -> bool:
    """Whether a bare word is on a line about passwords, and is no part of the sentence around it."""
    before = text[max(first - 80, 0) : first].rpartition("\n")[2].lower()
    after = text[last : last + 80].partition("\n")[0].lower()
    if not any(word in before or word in after for word in _PASSWORD_WORDS):
        return before.endswith(",") and after[:1] in ("", ",")  # a cell under a heading
    following = after.split(" ")[1] if after[:1] == " " else ""
    is_in_sentence = following.isalpha() and len(following) > 6
    return not is_in_sentence and before.rstrip().rpartition(" ")[2] not in _BEFORE_NOUNS


def _is_a_name(text: str, first: int, last: int) -> bool:
    """Whether it also names a folder, a package or a function close by."""
    word, around = text[first:last], text[max(first - 1000, 0) : last + 1000]
    is_sought = "grep" in text[max(first - 20, 0) : first]
    return (
        is_sought
        or text[last : last + 1] == ":"
        or any(f"{word}{mark}" in around for mark in "/(_-")
        or f"/{word}" in around
    )


def _is_code(groups: list[str], topics: int) -> bool:
    """Such as a licence key, a recovery code or an app password."""
    joined = "".join(groups)
    if len(groups) < (2 if topics & _CODE else 4) or len(set(map(len, groups))) > 1 or not joined.isalnum():
        return False
    return bool(topics & _CODE) if joined.isdigit() else len(groups[0]) >= 4 and word_likeness(joined) < 0.55


def _phrases(text: str, words: Iterable[Word]) -> Iterator[Span]:
    """Four words or more that make no sentence, and are all that follows "is" or a colon."""
    for is_plain, group in groupby(words, lambda word: _may_be_in_phrase(word[2].strip("*"))):
        run = list(group)
        run = run[: next((n for n, word in enumerate(run, 1) if text[word[1] : word[1] + 1] != " "), len(run))]
        if not is_plain or len(run) < 4:
            continue
        first, last, values = run[0][0], run[-1][1], [word[2].strip("*") for word in run]
        before, after = text[max(first - 60, 0) : first].rstrip(), text[last : last + 5]
        is_whole = after[:1] in ("", *",.\n", *QUOTES) or after.startswith((" but ", " and ")) or len(run) >= 12
        is_named = "phrase" in before or "mnemonic" in before or before.endswith((" is", " set to"))
        is_phrase = is_whole and is_named and all(map(str.isalpha, values))
        if before.endswith(_LINKS) and (is_phrase or _is_code(values, 0)):
            yield first, last, GUESS


def _may_be_in_phrase(word: str) -> bool:
    if len(word) == 4 and word.isalnum():
        return word not in _SMALL_WORDS and (word_likeness(word) < 0.7 or not is_ordinary_word(word))
    return 3 <= len(word) <= 9 and word.islower() and word not in _SMALL_WORDS and not is_ordinary_word(word)
