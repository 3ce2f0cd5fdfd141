"""Secrets that are known by the name beside them: in a setting, after a flag, or in a sentence."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from cued.workspace.lean import re
from cued.workspace.redaction.values import (
    DIGITS,
    GUESS,
    LETTERS,
    QUOTES,
    Span,
    is_hex,
    is_jumble,
    is_machine_made,
    is_password_like,
    is_stand_in,
    is_technical,
    positions,
    value_at,
    words_in,
)
from cued.workspace.redaction.words import follows_names, is_made_up_word, is_ordinary_word, listed

# How much a name says. Any literal may be a password; a key must look like one; a session's must be assigned too.
_PASSWORD, _SECRET, _KEY, _HINT = range(4)
_NAMES = {
    _PASSWORD: "password passwd passphrase passcode pass pwd pw psk pin creds mnemonic passwort kennwort wachtwoord "
    "contraseña senha passe пароль 密码 パスワード 비밀번호",
    _SECRET: "secret credential credentials 密钥",
    _KEY: "key token pat bearer auth authorization login logon 令牌",
    _HINT: "cookie session sessionid sessid sid sig signature salt pepper seed appid dsn license otp totp",
}
_LEVELS = {word: level for level, words in _NAMES.items() for word in words.split()}
_WHOLE_WORDS = ("pw", "pin", "pat", "sid", "sig", "salt", "seed", "otp", "passe", "senha", "auth", "login")
_VAGUE = ("pass", "pwd", "pin", "pw", "passe")  # alone, these are everyday words too
_TELLING_STARTS = listed(
    "api access account auth app secret private signing encryption master license client admin bot refresh bearer "
    "shared subscription deploy"
)
_HARMLESS_STARTS = listed(
    "by com sur cache sort primary foreign partition pub public storage hot mon idempotency no ask first second max"
)
_SAME_ENDINGS = ("", "prod", "production", "dev", "test", "staging", "live", "base", "b64", "value", "str", "string")
_HARMLESS_ENDINGS = ("id", "ids", "file", "path", "dir", "name", "url", "uri", "type", "stdin", "env", "ref", "arn")
_NAME = LETTERS + DIGITS + "_-"
_OPERATORS = ("===", "==", "=>", ":=", ":-", "?=", "||", "??", "or ", "=", ":", "：", ">", ",", "(")  # noqa: RUF001
_TYPES = ("string", "String", "str", "&str", "SecretStr", "bytes")
_LINKS = ("is", "was", "to", "be", "now", "still", "just", "ist", "lautet", "es", "est", "é", "=", "-", "->", "→", "s")
_REACH = 200


def named_secrets(text: str, lowered: str, is_code: bool) -> Iterator[Span]:
    for word in filter(lowered.__contains__, _LEVELS):
        for at in positions(lowered, word):
            if _stands_out(text, at, word):
                before, after = text[max(at - 80, 0) : at], text[at + len(word) : at + len(word) + 40]
                start = at - (len(before) - len(before.rstrip(_NAME)))
                end = at + len(word) + (len(after) - len(after.lstrip(_NAME))) * word.isascii()
                level = _level(word, lowered[start:at], lowered[at + len(word) : end], text[start : end + 1])
                if level is not None:
                    yield from _values_of(text, start, end, level, is_code)


def _stands_out(text: str, at: int, word: str) -> bool:
    """Whether it ends a word, as in `apiKey`, `API_KEY_2` and `apikey`, but not in `keyboard`."""
    end = at + len(word)
    if not word.isascii():
        return True
    if text[end : end + 1].isalpha() and text[end].isascii() and text[end].isupper() == text[end - 1].isupper():
        return False
    return (
        word not in _WHOLE_WORDS or not text[at - 1 : at].isalpha() or (text[at].isupper() and text[at - 1].islower())
    )


def _level(word: str, start: str, ending: str, written: str) -> int | None:
    level, qualifier, ending = _LEVELS[word], start.rstrip("_-"), ending.strip("_-" + DIGITS)
    if ending.endswith(_HARMLESS_ENDINGS) and not (word == "secret" and ending == "id"):
        return None
    if word in ("key", "token", *_VAGUE) and qualifier.rpartition("_")[2] in _HARMLESS_STARTS:
        return None
    if ending not in _SAME_ENDINGS:
        return max(level, _KEY)
    if word in ("key", "token"):
        is_variable = written.isupper() and written.endswith("=")
        is_flag = word == "token" and start.startswith("-")
        if is_variable or is_flag or qualifier.endswith(_TELLING_STARTS):
            return _SECRET
    return level


def _values_of(text: str, start: int, end: int, level: int, is_code: bool) -> Iterator[Span]:
    name, kind = text[start:end], "password" if level == _PASSWORD else "secret"
    operator, at = _operator(text, start, end)
    if text.startswith("${", at) and ":-" in (variable := text[at : at + 60].partition("}")[0]):
        at += variable.index(":-") + 2  # its default
    first, last, is_quoted = value_at(text, at)
    value = text[first:last]
    if (operator or level < _HINT) and not is_stand_in(value) and value[0] != "-":
        is_expression = is_code and not (operator == "=" and at == end + 1 and _is_in_text(text, start))
        is_literal = is_quoted or not (is_expression or operator in (",", "(", "==", "===", "||", "??", "or "))
        if _looks_secret(value, level, is_literal) and (is_quoted or operator or name[0] == "-"):
            yield first, last, kind
        elif level <= _SECRET and is_literal and _is_given(text, (start, end), operator, (first, last), is_quoted):
            yield first, last if is_quoted or level != _PASSWORD else _phrase_end(text, operator, first, last), kind
    if name.lower().endswith(("login", "auth")) and "(" in text[end : end + 3]:
        yield from _second_argument(text, end)
    if level < _HINT and name not in text[end : end + 2 * len(name) + 8]:  # or the next mention reads on
        is_password = level == _PASSWORD and (name.lower() not in ("pass", "pin") or name == "PIN") and name.isalpha()
        if is_code and not _is_in_text(text, start):
            level, is_password = _KEY, False
        yield from _in_sentence(text, start, end, level, is_password)
    if level <= _KEY and text[end : end + 2] == " |":
        yield from _in_column(text, start, level)


def _in_column(text: str, at: int, level: int) -> Iterator[Span]:
    """The cells under a heading of a Markdown table."""
    column = text[max(at - _REACH, 0) : at].rpartition("\n")[2].count("|")
    heading, *rows = text[at : at + 5 * _REACH].split("\n")
    at += len(heading) + 1
    for row in takewhile(lambda row: row.count("|") > column > 0, rows):
        value = row.split("|")[column].strip(" `")
        if _looks_secret(value, level, True) or (level == _PASSWORD and is_made_up_word(value)):
            yield at + row.index(value), at + row.index(value) + len(value), GUESS
        at += len(row) + 1


def _is_in_text(code: str, at: int) -> bool:
    """Whether a place in source code seems to be in a comment or a string."""
    line = code[max(at - _REACH, 0) : at].rpartition("\n")[2]
    return "//" in line or "# " in line or any(line.count(quote) % 2 for quote in QUOTES)


def _operator(text: str, start: int, end: int) -> tuple[str, int]:
    """What joins a name to its value, and where the value begins. A name can have one with nothing in between."""
    rest = whole = text[end : end + _REACH]
    rest = rest.lstrip("\\\"'`]*)").lstrip(" \t")
    for word in (*_TYPES, "value", '"value"', "default"):
        after = rest.lstrip(":,{ \t\r\n")
        if after.startswith(word) and after[len(word) :].lstrip(" ")[:1] in ("=", ":"):
            rest = after[len(word) :].lstrip(" ")
    operator = next((each for each in _OPERATORS if rest.startswith(each)), "")
    if not operator or rest.startswith("::"):
        return "", end + len(whole) - len(whole.lstrip(" \t"))
    if operator == "," and text[start - 1 : start] not in ("'", '"', "#"):
        return "", end
    rest = rest[len(operator) :].removeprefix("** ").lstrip(" \t")
    if operator != "=" or whole[0] == " ":  # or it is a variable that was left empty
        rest = rest.removeprefix("|").removeprefix(">-").lstrip()
    scheme = next(
        (each for each in ("Basic ", "Token ", "token ", "ApiKey ") if rest.lstrip("\"'[").startswith(each)), ""
    )
    return operator, end + len(whole) - len(rest.partition(scheme)[2] if scheme else rest)


def _looks_secret(value: str, level: int, is_literal: bool) -> bool:
    return is_machine_made(value) or (is_literal and level < _HINT and (is_password_like(value) or is_jumble(value)))


def _is_given(text: str, name: tuple[int, int], operator: str, place: tuple[int, int], is_quoted: bool) -> bool:
    """Whether a value with nothing secret about its looks is the one that the name is given."""
    written, value = text[slice(*name)], text[slice(*place)]
    before = text[max(name[0] - 80, 0) : name[0]].rpartition("\n")[2]
    after = text[place[1] : place[1] + 80].partition("\n")[0].strip(" \r,;\"'")
    if "typeof " in before[-12:] or _is_name_or_message(value, written) or (value.isdigit() and len(value) < 4):
        return False
    if is_quoted and operator in (",", "("):
        return " " not in value and (
            "(" in before[-4:] if operator == "," else "set" in written.lower()[:4] or "with" in written
        )
    if is_quoted and written.lower() in _VAGUE:
        is_sentence = before.endswith(("s ", "l ")) and " " in value  # "all tests pass: `make test`"
        return (
            bool(operator) and not is_sentence and (value.isdigit() or (len(value) > 5 and not is_ordinary_word(value)))
        )
    if is_quoted:
        return bool(operator) or text[name[1]] in " \t"
    if any(mark in value for mark in "([<") or f" {value.lower()} " in " true false null none nil ":
        return False
    is_tight = (
        operator in ("=", ":-", ">") and text[name[1] : place[0]].startswith(operator) and text[place[0] - 1] != " "
    )
    is_argument = (written[0] == "-" and not before.endswith(("the ", "a ", "`"))) or (
        before.endswith(("config set ", "configure set ")) and not operator
    )
    if is_argument and not operator:
        return not follows_names(value)
    if written[0] == "-" or (is_tight and written.isupper()):
        return not is_ordinary_word(value) or (is_tight and written[0] != "-")
    if is_ordinary_word(value) or _is_identifier(value) or "\n" in text[name[1] : place[0]].split("value")[-1]:
        return False
    if is_tight or (operator and is_made_up_word(value, 10)):
        return True
    is_last = not after or after[0] in "#|&}-"
    if operator:
        return (is_last or _phrase_end(text, operator, *place) > place[1]) and (len(value) >= 6 or len(written) > 4)
    is_setting = not written.isalpha() or not before.strip() or " login " in before or before.endswith("set ")
    return is_last and len(value) >= 6 and (is_setting or is_made_up_word(value, 10)) and "/" not in value


def _is_name_or_message(value: str, name: str) -> bool:
    words = value.lower().replace("_", " ").replace("-", " ").split()
    if " " in value:
        return value.isupper() or any(
            _LEVELS.get(word, _HINT) < _HINT or word in ("the", "is", "not", "a", "to", "be") for word in words
        )
    return (name.lower() in value.lower() and (value.lower() == name.lower() or _is_identifier(value))) or (
        value.isupper() and "_" in value and _is_identifier(value)
    )


def _is_identifier(value: str) -> bool:
    """Of more than one word, as code has them: `user.password`, `new_hash`, `sharedSecret`."""
    letters = value.rstrip("!").replace("_", "").replace("?.", "").replace(".", "")
    has_parts = letters.isalpha() and (letters != value or not value[1:].islower())
    return (has_parts and not is_jumble(value)) or is_technical(value)


def _phrase_end(text: str, operator: str, first: int, last: int) -> int:
    """A pass phrase without quotes is the rest of its line, if that is all plain words and no sentence."""
    line = text[first : first + _REACH].partition("\n")[0].rstrip()
    words = line.split(" ")
    is_phrase = len(words) >= 3 and all(len(w) > 2 and w.isalpha() and w.islower() for w in words)
    return first + len(line) if operator and is_phrase and sum(map(is_ordinary_word, words)) * 4 <= len(words) else last


def _second_argument(text: str, end: int) -> Iterator[Span]:
    """As in `login("ann", "…")`."""
    if match := re.compile(r"""[ =]{0,3}\(\s*(?:["'][^"'\n]*["']|\w+),\s*(?=["'])""").match(text, end, end + _REACH):
        first, last, _ = value_at(text, match.end())
        if not is_stand_in(text[first:last]):
            yield first, last, "password"


def _in_sentence(text: str, start: int, end: int, level: int, is_password: bool) -> Iterator[Span]:
    """Such as "the password for staging is …" and "use … as the key"."""
    line, newline, below = text[end : end + _REACH].partition(". ")[0].partition("\n")
    if line.rstrip().endswith((":", " is")):  # the value may stand alone below
        first_below = "".join(below.replace("```", "   ").split(None, 1)[:1])
        line += newline + below[: below.find(first_below) + len(first_below)]
    previous = ""
    for count, (first, last, word) in enumerate(words_in(text, end, end + len(line))):
        if count > (10 if level <= _SECRET else 5) or word in ("&&", "|", "||"):
            break
        is_linked = previous in _LINKS or text[max(first - 3, 0) : first].rstrip(" " + QUOTES).endswith(":")
        if is_password and is_linked and text[first - 1] in QUOTES:
            last = value_at(text, first - 1)[1]
            word = text[first:last]
            if not (is_stand_in(word) or is_ordinary_word(word) or _is_identifier(word) or "(" in word or "/" in word):
                yield first, last, "password"
        elif is_password and is_linked and _is_stated(word, text[last : last + 2], count):
            yield first, last, "password"
        elif _is_telling(word, previous, level, is_password) or (
            is_password and not count and is_made_up_word(word, 10)
        ):
            yield first, last, "secret" if is_linked else GUESS
        previous = word.lower()
    if " as " not in (before := text[max(start - 40, 0) : start]) and " is " not in before:
        return
    earlier = list(words_in(text, max(start - 100, 0), start))[-5:]
    for (first, last, word), (_, _, link) in pairwise(earlier):
        is_stated = _is_telling(word, "", level, is_password) or (is_password and is_made_up_word(word, 10))
        if link in ("as", "is") and is_stated and "\n" not in text[last:start]:
            yield first, last, GUESS


def _is_stated(word: str, after: str, count: int) -> bool:
    ends_clause = count <= 1 and after[:1] in ("", ".", ",", "\n") and len(word) >= 6 and not is_ordinary_word(word)
    return is_made_up_word(word, 10) or (ends_clause and word.isalnum()) or (word.isdigit() and len(word) >= 6)


def _is_telling(word: str, previous: str, level: int, is_password: bool) -> bool:
    if is_stand_in(word) or previous.endswith(("commit", "sha", "id", "session", "hash")):
        return False
    if is_hex(word):
        return len(word) >= (16 if is_password else 32)
    if is_machine_made(word) and "/" not in word and "." not in word:
        return True
    return level <= _SECRET and (
        is_jumble(word) or is_password_like(word) or (is_password and is_made_up_word(word, 14))
    )
