"""Where a value ends, and what it looks like: a stand-in, a word, a password or something that a machine made."""

from collections.abc import Iterator
from itertools import pairwise

from cued.workspace.redaction.words import listed

Span = tuple[int, int, str]  # start, end and the kind of secret
Word = tuple[int, int, str]

GUESS = "random value"  # the kind of a secret that only its shape gave away
LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
DIGITS = "0123456789"
HEX = "0123456789abcdefABCDEF"
SYMBOLS = "!@#$%^&*?"
QUOTES = "\"'`"
# Random, but made to be shown: checksums, content addresses, public keys, and ids of messages and of GitHub's objects.
PUBLIC_STARTS = listed("sha Qm baf k51 12D3Koo toolu_ msg_ req_ call_ chatcmpl- AAAAB3 AAAAC3")
_LONGEST_VALUE = 600
# Each letter, then the letters that commonly follow it in English and in identifiers.
_PAIRS = (
    "abcdgiklmnprstuvwy baeilorsuy cacehiklorstu dadeilorsu eabcdefgilmnoprstvwxy faefilorsu gaehilnorsu haeiot "
    "iabcdefglmnoprstvxz jaeos keis ladeilostuy mabeimopsu nacdefgiklnopstuv obcdfgiklmnoprstuvw paeiloprstuy qu "
    "racdefgiklmnoprstuy sacehiklopstuy tacefhilmoprstuy uabceilmnprst vaeio waehior xept ynps ze"
)
_FOLLOWERS = {letters[0]: letters[1:] for letters in _PAIRS.split()}
_CLASSES = bytes.maketrans(f"{LETTERS}{DIGITS}".encode(), b"a" * 26 + b"A" * 26 + b"0" * 10)
_SYMBOLS_AS_DIGITS = bytes.maketrans(SYMBOLS.encode(), b"0" * len(SYMBOLS))
_BREAKS = bytes.maketrans(b"?\"'`,;:()[]{}<>\\", b" " * 16)
_TECHNICAL = listed(
    "sha1 sha2 sha3 sha5 md5 aes1 aes2 rsa2 rsa4 base3 base5 base6 utf8 utf1 int8 int16 int32 int64 float32 float64 "
    "bytes32 argon2 pbkdf2 oauth2 auth0 http2 http4 25519 256 512 x509 pkcs bip3 python3 win32 amd64 arm64 e2e i18n "
    "web3 "
)


def positions(text: str, word: str) -> Iterator[int]:
    at = text.find(word)
    while at >= 0:
        yield at
        at = text.find(word, at + len(word))


def run_end(text: str, start: int, characters: str) -> int:
    """Where the run of these characters that begins at `start` ends."""
    while (piece := text[start : start + 200]) and not piece.lstrip(characters):
        start += len(piece)
    return start + len(piece) - len(piece.lstrip(characters))


def value_at(text: str, start: int) -> tuple[int, int, bool]:
    """The start and the end of the value that is written here, and whether it is in quotes."""
    rest = text[start : start + _LONGEST_VALUE].partition("\n")[0]
    opening = len(rest[:8]) - len(rest[:8].lstrip("\\")) or int(rest[:1] in "bruf@$" and rest[1:2] in ("'", '"'))
    if (mark := rest[opening : opening + 1]) and mark in QUOTES:
        quote = mark * 3 if rest.startswith(mark * 3, opening) else mark
        first = opening + len(quote)
        closing = rest[:first] if rest[0] == "\\" else quote
        last = (rest if rest[0] == "\\" else rest.replace("\\" + mark, "  ")).find(closing, first)
        if last >= 0:
            return start + first, start + last, True
        start, rest = start + first, rest[first:]
    word = rest.split(None, 1)[0] if rest[:1].strip() else ""
    for stop in ('"', "'", "`", "\\n", "</", "，", "。"):  # noqa: RUF001
        word = word.partition(stop)[0]
    for separator in "&;,":  # before the next setting of a query or a connection string
        head, _, tail = word.partition(separator)
        word = head if "=" in tail[2:] or tail[:1] == "&" else word
    return start, start + len(word.rstrip(".,;:)]}\\")), False


def words_in(text: str, start: int, end: int, shortest: int = 1) -> Iterator[Word]:
    """Each with its place, and without the punctuation around it. Other scripts count as spaces."""
    plain = text[start:end].replace("?", "\0").encode("ascii", "replace").translate(_BREAKS).decode()
    position = 0
    for word in [word for word in plain.split() if len(word) >= shortest]:
        position = plain.index(word, position) + len(word)
        if len(bare := word.rstrip(".\0").removeprefix("**").removesuffix("**")) >= shortest:
            first = start + position - len(word) + word.index(bare)
            yield first, first + len(bare), text[first : first + len(bare)]


def is_stand_in(value: str) -> bool:
    """Whether it only points at a secret: a variable, a template, a path, a pattern or a label."""
    if len(value) < 3 or value[0] in " \t<{[(|\\" or len(set(value.lower()) - set("-_.")) <= 1:
        return True
    if value.startswith(("${", "$(", "#{", "%(", "%s", "$env:", "./", "../", "~/", "...", ".*", "@/", "op://", "http")):
        return True
    name = value[1:].partition("/")[0].partition(":")[0].rstrip("%").replace("_", "a")
    is_variable = value[0] in "$%" and name.isalnum() and (name.isupper() or word_likeness(name) > 0.6 or len(name) < 8)
    is_path = value[0] == "/" and not is_random(value)
    is_example = value.rstrip(DIGITS) == "value"
    return (
        is_variable
        or is_path
        or is_example
        or value.lower().startswith(("your", "xxx"))
        or value.endswith(("...", "…"))
    )


def is_hex(value: str) -> bool:
    return not value.removeprefix("0x").strip(HEX + "-") and bool(value.strip(DIGITS + "-"))


def is_machine_made(value: str) -> bool:
    """Enough for a value that something else already marks as a likely secret."""
    if is_hex(value):
        return len(value) >= 16
    return len(value) >= 12 and not value.strip(LETTERS + DIGITS + "+/=_.~%:-") and is_random(value)


def is_password_like(value: str) -> bool:
    """Letters with digits or symbols, as a person or a password manager mixes them and a programmer does not."""
    if not 6 <= len(value) <= 64 or value.strip(LETTERS + DIGITS + SYMBOLS + "_+=-"):
        return False
    shape = classes(value.rstrip("?"))
    if b"a" not in shape.lower() or is_stand_in(value):
        return False
    if any(symbol in value.rstrip("?") for symbol in SYMBOLS):
        return (b"0" in shape and value.count("-") < 2) or is_random(value) or is_generated_password(value)
    is_size = value[0].isdigit() and value.strip(DIGITS) == "x"
    if not value.isalnum() or is_hex(value) or is_technical(value) or is_size:
        return False
    return shape.endswith((b"a0", b"00")) or shape.lower().count(b"0a") >= 2


def is_generated_password(value: str) -> bool:
    """Letters of both cases and symbols, in no order."""
    shape = classes(value).translate(_SYMBOLS_AS_DIGITS)
    is_mixed = len(value) >= 12 and b"a" in shape and b"A" in shape and not shape.strip(b"aA0") and not value.isalnum()
    return is_mixed and word_likeness(value) < 0.6 and class_changes(shape) >= 4


def is_jumble(value: str) -> bool:
    """Too short, or too even in its letters, to count as random with no other sign."""
    plain = value.rstrip("=").replace("_", "").replace("-", "").replace("+", "")
    if len(plain) < 8 or not plain.isalnum() or is_hex(value) or is_technical(value):
        return False
    shape = classes(value)
    parts = shape.replace(b"A", b" A").split()
    if (len(parts) > 1 and min(part.count(b"a") for part in parts) >= 2) or len(value) - shape.count(b"0") < 3:
        return False  # a name such as `sealAesGcm`, or a size
    if len(plain) < 16 and (plain != value.rstrip("=") or class_changes(shape) < 2):
        return len(plain) >= 12 and word_likeness(value) < 0.3
    return word_likeness(value) < (0.45 if len(plain) < 12 else 0.55)


def is_technical(value: str) -> bool:
    """Whether its digits are those of a name such as `sha256` or `Uint8Array`."""
    shape = value.lower()
    return not value.isalpha() and any(word in shape for word in _TECHNICAL)


def is_random(value: str) -> bool:
    changes = class_changes(classes(value))
    if changes * 12 < len(value):
        return False
    likeness = word_likeness(value)
    return likeness < 0.5 and changes * (7 if likeness > 0.35 else 12) >= len(value)


def word_likeness(value: str) -> float:
    """The share of neighbouring characters that would be at home in a word: 0.9 in names, 0.25 in a random string."""
    usual = counted = 0
    for one, other in pairwise(value[:200]):
        if one.isalnum() and other.isalnum() and not (one.isdigit() and other.isdigit()):
            counted += 1
            usual += other.lower() in _FOLLOWERS.get(one.lower(), "") and not (one.islower() and other.isupper())
    return usual / counted if counted else 1.0


def classes(text: str) -> bytes:
    """As long as the text, with `a`, `A` or `0` for each letter or digit."""
    return text.encode("ascii", "replace").translate(_CLASSES)


def class_changes(shape: bytes) -> int:
    return sum(map(shape.count, (b"aA", b"a0", b"0a", b"A0", b"0A")))
