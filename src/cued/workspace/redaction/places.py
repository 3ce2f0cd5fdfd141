"""Secrets that are known by where they stand: in a URL, among a program's arguments, or on its input."""

from collections.abc import Iterator

from cued.workspace.lean import re
from cued.workspace.redaction.values import (
    Span,
    is_machine_made,
    is_password_like,
    is_stand_in,
    positions,
    run_end,
    value_at,
)

_REACH = 400
_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'|;&]+)"""
_ARGUMENTS = r"(?:[^\n|;&]|\\\n)*?"
_LOGIN_FLAG = r"(?:-[a-zA-Z]*[uUa] ?|--[\w-]*(?:user|auth)[ =])"
# Programs, then what stands between a program's name and the secret. A pattern is compiled only beside its program.
_PROGRAMS = {
    "sshpass": r"(?: -[ev])* -p ?",
    "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb 7z 7za 7zz rar unrar": rf"{_ARGUMENTS}\s-h?p(?=\S)",
    "login mongo mongosh mongodump mongorestore mongoexport twine useradd usermod": rf"{_ARGUMENTS}\s-p[ =]?",
    "cqlsh influx cypher-shell rabbitmqadmin oc cf dotnet-sonarscanner beeline": rf"{_ARGUMENTS}\s-p[ =]",
    "sqlcmd bcp isql osql zip unzip ipmitool mosquitto_pub mosquitto_sub security": rf"{_ARGUMENTS}\s-P ?",
    "redis-cli valkey-cli": rf"{_ARGUMENTS}\s(?:-a|(?i:auth)(?: \w+(?= [^\s|;&>]))?) ",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": rf"{_ARGUMENTS}\s-[ws] (?!sub|base|one)",
    "add-generic-password add-internet-password": rf"{_ARGUMENTS}\s-w ",
    "unlock-keychain create-keychain": rf"{_ARGUMENTS}\s-p ",
    "openssl": rf"{_ARGUMENTS}\s(?:-[kK] |-hmac |pass:)|\s+passwd(?: -\w+)* ",
    "ssh-keygen": rf"{_ARGUMENTS}\s-[NP] ",
    "snmpwalk snmpget": rf"{_ARGUMENTS}\s-[cAX] ",
    "htpasswd": rf"(?: -\w+)*? -\w*b\w*(?: -\w+)*(?: {_WORD}){{1,2}} (?=[^\s|;&>])",
    "add_user change_password authenticate_user wpa_passphrase": rf" {_WORD} ",
    "net": rf" user {_WORD} |{_ARGUMENTS}\s/user:{_WORD} (?!/)",
    "xfreerdp wfreerdp signtool schtasks": rf"{_ARGUMENTS}\s/r?p[ :]",
    "-setairportnetwork": rf"(?: {_WORD}){{2}} ",
    "composer poetry": rf" config(?: -[\w-]+)* (?:http-basic\.\S+ {_WORD}|(?:pypi-token|github-oauth)\.\S+) ",
    "bundle": r" config(?: set)?(?: --\w+)* [\w-]+\.[\w.-]+ [^\s:]+:",
    "encrypt_string obscure": " ",
    "bw": r" (?:unlock|login \S+) ",
    "swaks": rf"{_ARGUMENTS}\s-ap ",
    "codecov codecovcli": rf"{_ARGUMENTS}\s-t ",
    "mc": rf" (?:alias set|config host add)(?: {_WORD}){{3}} ",
    "sqlplus expdp impdp rman": r"(?: -\w+)* \w+/",
    "smbclient rpcclient": rf"{_ARGUMENTS}\s(?:-U ?|--user=)['\"]?[^\s%]+%",
    "lftp": rf"{_ARGUMENTS}\s-u [^\s,]+,",
    "curl http https xh etcdctl": rf"{_ARGUMENTS}\s{_LOGIN_FLAG}['\"]?[^\s:/]*:(?!//)",
    "secret secrets": rf"{_ARGUMENTS}\s(?:--body |-b |--value |--from-literal[ =]['\"]?[\w.-]+=)",
    "cargo wandb": " login ",
    "vault": r" (?:login|operator unseal) ",
    "convertto-securestring": r"(?: -String)? ",
    "identified": r"(?i)(?: with \w+)? by (?=['\"])",
}
_PATTERNS = {program: pattern for programs, pattern in _PROGRAMS.items() for program in programs.split()}
_PUNCTUATION = bytes.maketrans(b"\"'`()[]{};|&=/.,", b" " * 16)
_USER_FLAGS = (b"-u", b"--user", b"--username", b"-l")
_SECRET_FLAGS = (b"-p", b"-w", b"-k", b"-t", b"-a")
# What reads a secret from its input, or is a file for one.
_TAKERS = ("stdin", "login", "passw", "_pass", "secret", "token", "sudo -s", "kinit", "cryptsetup", ".key", "pgpass")


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    if "', '-" in text or '", "-' in text:  # a list of arguments, as in a traceback
        text, lowered = (re.sub(r"""['"], ['"]""", "    ", each) for each in (text, lowered))
    words = set(lowered.encode("ascii", "replace").translate(_PUNCTUATION).split())
    for program in sorted(_PATTERNS.keys() & {word.decode() for word in words}):
        yield from _after_program(text, lowered, program)
    if not words.isdisjoint(_USER_FLAGS) and not words.isdisjoint(_SECRET_FLAGS):
        yield from _after_flag(text)
    if b"curl" in words and b"-u" in words:  # a token in the place of the user's name
        yield from ((*match.span(1), "password") for match in re.finditer(r"\s-u ['\"]?([\w-]{20,200}):", text))
    if "@" in text and ":" in text:
        yield from _in_urls(text)
    if (b"echo" in words or b"printf" in words or b"<<<" in words) and any(taker in lowered for taker in _TAKERS):
        yield from _on_input(text, lowered)


def _after_program(text: str, lowered: str, program: str) -> Iterator[Span]:
    start = 0
    for at in positions(lowered, program):
        if at < start:
            continue
        start = at + len(program) + 4 * lowered.startswith(".exe", at + len(program))
        if not text[start : start + 1].isspace() or lowered[at - 1 : at].isalnum():
            continue
        reach, pattern = start + _REACH, re.compile(_PATTERNS[program])
        while match := pattern.match(text, start, reach):
            at = run_end(text, match.end(), " ") if match[0].endswith(" ") else match.end()
            first, start, is_quoted = value_at(text, at)
            value = text[first:start].rpartition("@")[0] if text[match.end() - 1] == "/" else ""
            value = value or text[first:start]
            if not is_stand_in(value) and value[0] != "-" and (is_quoted or not _is_port(value)):
                yield first, first + len(value), "password"
            if _ARGUMENTS not in pattern.pattern:
                break


def _is_port(value: str) -> bool:
    return all(part.isdigit() and len(part) <= 5 for part in value.split(":"))


def _after_flag(text: str) -> Iterator[Span]:
    """No list of programs is complete, but in any of them a password follows a user's name closely."""
    for match in re.finditer(r"\s(?:-[uU]|--user(?:name)?|-l)[ =][^\s|;&]{1,99}[^\n|;&]{0,99}?\s-[pPwkta] ", text):
        start, end, _ = value_at(text, match.end())
        value = text[start:end]
        is_word = match[0][-2] in "pP" and value.isalpha() and len(value) >= 8
        if is_word or is_password_like(value) or (is_machine_made(value) and "/" not in value):
            yield start, end, "password"


def _in_urls(text: str) -> Iterator[Span]:
    for at in positions(text, "://"):
        login, found, _ = "".join(text[at + 3 : at + _REACH].split(None, 1)[:1]).partition("://")[0].rpartition("@")
        user, colon, password = login.partition(":")
        if not found or not text.startswith(login, at + 3) or any(mark in user for mark in "/?\"'"):
            continue
        if colon and not is_stand_in(password) and not _is_port(password.partition("/")[0] if "/" in password else ""):
            yield at + 4 + len(user), at + 3 + len(login), "URL password"
        is_alone = not colon and "http" in text[max(at - 5, 0) : at]
        if (is_alone and user != "git" and not is_stand_in(user)) or is_machine_made(user):
            yield at + 3, at + 3 + len(user), "URL password"
    for at in positions(text, "@"):  # with no scheme, or with a mistyped one
        _, colon, password = text[max(at - 64, 0) : at].rpartition(" ")[2].rpartition(":")
        is_likely = text.startswith("@tcp(", at) or is_password_like(password)
        if colon and is_likely and text[at + 1 : at + 2].isalpha() and not is_stand_in(password):
            yield at - len(password), at, "URL password"


def _on_input(text: str, lowered: str) -> Iterator[Span]:
    for match in re.finditer(r"""\b(?:echo(?: -[neE]+)?|printf(?: ['"]?%s(?:\\n)?['"]?)?) +|<<< ?""", text):
        start, end, is_quoted = value_at(text, match.end())
        if match[0][0] == "<":
            taker = lowered[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        else:
            taker = lowered[end + is_quoted : end + 200].lstrip(" ").partition("\n")[0].partition("&&")[0]
            taker = taker.partition(";")[0] if taker.startswith(("|", ">")) and taker[1:2] != "|" else ""
        is_filter = taker.lstrip("| ").startswith(("grep", "jq", "sed", "awk"))
        if any(word in taker for word in _TAKERS) and not is_filter and not is_stand_in(text[start:end]):
            yield start, end, "password"
