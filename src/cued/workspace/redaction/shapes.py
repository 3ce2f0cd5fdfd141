"""Secrets that give themselves away: a vendor's prefix, a key's armour, or plain randomness."""

from collections.abc import Iterator

from cued.workspace.redaction.values import (
    DIGITS,
    GUESS,
    LETTERS,
    PUBLIC_STARTS,
    Span,
    class_changes,
    classes,
    is_generated_password,
    is_hex,
    is_password_like,
    is_random,
    positions,
    run_end,
    word_likeness,
)

_SHORTEST = 16
_TOKEN = LETTERS + DIGITS + "_-"
_PREFIXES = {
    "API key": "sk-",
    "AWS key": "AKIA ASIA",
    "GitHub token": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab token": "glpat- glrt- gldt- glptt-",
    "Slack token": "xoxb- xoxp- xoxa- xoxe- xoxr- xoxs- xapp-",
    "Slack webhook": "hooks.slack.com/services/",
    "Google key": "AIza ya29. GOCSPX-",
    "Stripe key": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
    "access token": "npm_ hf_ gsk_ dop_v1_ xai- hvs. dckr_pat_ shpat_ AGE-SECRET-KEY-",
    "PyPI token": "pypi-Ag",
    "SendGrid key": "SG.",
    "JWT": "eyJ",
}
_SHORT_PREFIXES = ("sk-", "npm_", "hf_", "gsk_", "xai-", "hvs.", "SG.", "ASIA")  # which ordinary names have too
_WITH_DOTS = ("JWT", "SendGrid key", "Google key")
_PUBLIC_AFTER = ("h1:", "base64,", "sha256:", "sha1:", "md5:")
_HASH_WORDS = ("md5", "sha", "sum", "hash", "digest", "commit", "etag", "trace")
_RUNS = bytes.maketrans(b"aA0_-+/.~%", b"x" * 10)
_SYMBOLS_AND_BREAKS = bytes.maketrans(b"!@#$%^*\"'`,()<>:/=\t\r\n", b"!" * 7 + b" " * 14)


def shaped_secrets(text: str, is_code: bool) -> Iterator[Span]:
    shape = classes(text)
    runs = shape.translate(_RUNS) + b" "
    start = runs.find(b"x" * _SHORTEST)
    if start >= 0:
        yield from _prefixed(text)
    while start >= 0:
        end = start + _SHORTEST
        while runs[end] == ord("x"):
            end += len(piece := runs[end : end + 64]) - len(piece.lstrip(b"x"))
        if class_changes(shape[start:end]) >= 3:
            yield from _random_parts(text, start, end)
        start = runs.find(b"x" * _SHORTEST, end)
    if "PRIVATE KEY" in text:
        yield from _armoured(text, runs)
    if not is_code:
        yield from _passwords(text, shape.translate(_SYMBOLS_AND_BREAKS) + b" ")


def _prefixed(text: str) -> Iterator[Span]:
    for kind, prefixes in _PREFIXES.items():
        characters = _TOKEN + "." * (kind in _WITH_DOTS) + "/" * (kind == "Slack webhook")
        for prefix in filter(text.__contains__, prefixes.split()):
            end = 0
            for start in positions(text, prefix):
                if start >= end and _begins_word(text, start):
                    end = run_end(text, start + len(prefix), characters)
                    body = text[start + len(prefix) : end].rstrip(".")
                    if len(body) >= _SHORTEST and _is_token_body(prefix, body):
                        yield start, start + len(prefix) + len(body), kind


def _is_token_body(prefix: str, body: str) -> bool:
    if prefix not in _SHORT_PREFIXES or body.startswith(("ant-", "proj-", "svcacct-", "admin-", "or-")):
        return True
    return word_likeness(body) < 0.6 or (body.isalnum() and not body.isalpha())


def _begins_word(text: str, at: int) -> bool:
    """Also straight after an escape, such as `\\n`, `%20` or a colour code."""
    before = text[max(at - 5, 0) : at]
    is_escape = before[-2:-1] == "\\" or before[-3:-2] == "%" or ("\x1b[" in before and before.endswith("m"))
    return is_escape or not (before[-1:].isascii() and before[-1:].isalnum())


def _armoured(text: str, runs: bytes) -> Iterator[Span]:
    end = 0
    for start in positions(text, "-----BEGIN "):
        has_body = runs.find(b"x" * 32, start, start + 200) >= 0  # or it is code that only names the header
        if start >= end and "PRIVATE KEY" in text[start : start + 45] and has_body:
            closing = text.find("-----END ", start)
            end = len(text) if closing < 0 else run_end(text, run_end(text, closing + 5, LETTERS[26:] + " "), "-")
            yield start, end, "private key"


def _random_parts(text: str, start: int, end: int) -> Iterator[Span]:
    run, before = text[start:end].rstrip("."), text[max(start - 24, 0) : start].lower()
    if run.startswith(PUBLIC_STARTS) or before.endswith(_PUBLIC_AFTER):
        return
    if run.startswith("AA") and before[-9:-1].isdigit() and before[-1] == ":":
        yield start - len(before) + len(before[:-1].rstrip(DIGITS)), run_end(text, start, _TOKEN), "bot token"
    if _is_mixed_and_random(run) and not run.startswith(("//", "/ipfs/")) and "_kw" not in run[:8]:
        yield start, run_end(text, start + len(run), "="), GUESS
        return
    folder, slash, _ = run.lstrip("./~").partition("/")
    if slash and not run.startswith("//") and "." not in folder and word_likeness(folder) >= 0.5:
        return  # a path, where tools name folders at random
    is_hash = any(word in before for word in _HASH_WORDS) or before.rstrip("\"':= ").endswith("id") * (
        "=" not in before
    )
    segments = run.replace(".", "/").split("/")
    for at, segment in enumerate(segments):
        is_file_name = at == len(segments) - 2 and text[start + len(segment)] == "." and len(segments[-1]) <= 5
        if len(segment) >= _SHORTEST and not is_file_name and _holds_a_token(segment, bool(is_hash)):
            yield start, run_end(text, start + len(segment), "="), GUESS
        start += len(segment) + 1


def _holds_a_token(segment: str, is_hash: bool) -> bool:
    if segment.startswith(PUBLIC_STARTS) or "_kw" in segment[:8]:
        return False
    for piece in segment.replace("_", "-").split("-"):
        if is_hex(piece):
            # Bare, these lengths are git's and SHA-256's, so only a name can mark them.
            is_bare = piece == segment.strip("-") and len(piece.removeprefix("0x")) in (40, 64)
            if len(piece) >= 24 and not is_bare and not is_hash:
                return True
        elif _is_mixed_and_random(piece) or (len(piece) >= 20 and is_random(piece)):
            return True
    return _is_mixed_and_random(segment)


def _is_mixed_and_random(value: str) -> bool:
    shape = classes(value)
    upper, lower = shape.count(b"A"), shape.count(b"a")
    return (
        len(value) >= _SHORTEST
        and 5 * min(upper, lower) >= upper + lower >= 10
        and not is_hex(value)
        and is_random(value)
    )


def _passwords(text: str, marked: bytes) -> Iterator[Span]:
    """Words such as `Falcon2019!`, and what a password manager makes."""
    at = marked.find(b"!")
    while at >= 0:
        start, end = marked.rfind(b" ", 0, at) + 1, marked.find(b" ", at)
        word = marked[start:end].strip(b"!.;?")  # which passes over Markdown's bold words
        if end - start >= 8 and (b"!" in word or b"0" in word) and b"A" in word and b"a" in word and b"-" not in word:
            value = text[start:end].rstrip(".;?")
            is_dated = marked[start : start + len(value)].endswith(b"00!")
            if is_password_like(value) and (is_dated or is_generated_password(value)):
                yield start, start + len(value), GUESS
        at = marked.find(b"!", end)
