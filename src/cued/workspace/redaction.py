"""Taking secrets out of text before it is written anywhere."""

import re
from typing import NamedTuple


class Redacted(NamedTuple):
    text: str
    found: tuple[str, ...]  # the kinds of secret that were taken out


_NAMES = ("secret", "token", "passw", "passphrase", "_pwd", "_pass", "key", "credential")
_SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|_pwd|_pass|credentials?"
    r"|(?:api|access|account|auth|app|secret|private|signing|encryption|master|license)[_-]?key(?:_base)?)"
)
# Values that only point at a secret: $VAR, <placeholder>, {template}, a path, a redaction.
_REAL = r"(?![$<{\[(%*/~]|\.\.?/)"

# Kind, words of which one must occur in lower case, pattern. Compiling every pattern would cost a hook 5 ms.
# Where a pattern has a group, only that part goes.
_RULES: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
    ),
    ("URL password", ("://",), r"://[^\s/:@]{0,200}:" + _REAL + r"([^\s/]{1,200})@"),
    ("API key", ("sk-",), r"\bsk-(?=[\w-]{0,200}\d)(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    ("AWS key", ("akia", "asia"), r"\bA[KS]IA[A-Z0-9]{16}\b"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[A-Za-z0-9]{20,}"),
    ("GitHub token", ("github_pat_",), r"\bgithub_pat_\w{20,}"),
    ("GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    ("Slack token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("Google key", ("aiza", "ya29.", "gocspx-"), r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("access token", ("npm_", "hf_", "gsk_", "dop_v1_", "xai-"), r"\b(?:npm_|hf_|gsk_|dop_v1_|xai-)[A-Za-z0-9]{30,}"),
    ("PyPI token", ("pypi-ag",), r"\bpypi-Ag[\w-]{30,}"),
    ("SendGrid key", ("sg.",), r"\bSG\.[\w-]{16,64}\.[\w-]{16,}"),
    ("JWT", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    ("credentials", ("bearer ",), r"(?i)\bbearer ((?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{16,})"),
    ("credentials", ("authorization",), r"(?i)authorization[\"']?: *[\"']?(?:basic|token) ([\w.~+/=-]{8,})"),
    ("password", ("curl",), r"\bcurl\b[^\n|;&]{0,300}? (?:-u|--user)[ =][\"']?[^\s:]{1,99}:" + _REAL + r"([^\s\"']+)"),
    ("password", ("mysql",), r"\bmysql\w{0,8} (?:[^\n|;&]{0,300}? )?-p[\"']?" + _REAL + r"([^\s\"']{4,})"),
    ("secret", ("--password", "--token", "--api-key", "--secret"), r"--(?:password|token|api-key|secret)"
     r"(?:=| (?=\S{0,40}\d))[\"']?" + _REAL + r"([^\s\"'-][^\s\"']{5,})"),
    # A line of an environment file.
    ("secret", _NAMES, rf"{_SECRET_NAME.upper()}=[\"']?{_REAL}(?![\w.]+[(\[])"
     r"((?<=[\"'])[^\"'\n]{4,}|[^\s\"']{4,})"),
    # An assignment in code or config, when the value does not look like a word or a name.
    ("secret", _NAMES, rf"(?i:{_SECRET_NAME})[\"']? ?(?:[:=]|is) ?[\"']?{_REAL}(?![A-Za-z_][\w.]*[(\[.]\w?[\w\"')])"
     r"((?=[^\s\"',;]{0,99}\d)(?=[^\s\"',;]{0,99}[A-Za-z])[^\s\"',;]{7,}[^\s\"',;.)])"),
)  # fmt: skip


def redact(text: str) -> Redacted:
    lowered = text.lower()
    found: list[str] = []
    for kind, words, pattern in _RULES:
        if any(word in lowered for word in words):
            cleaned = _replace(pattern, f"[redacted {kind}]", text)
            if cleaned != text and kind not in found:
                found.append(kind)
            text = cleaned
    return Redacted(text, tuple(found))


def excerpt(text: str, limit: int) -> str:
    """At most `limit` characters from the start of a text, safe to store."""
    # The margin lets a secret that straddles the cut be recognised whole.
    cleaned = redact(text[: limit + 2000]).text
    return cleaned if len(cleaned) <= limit else cleaned[: limit - 1] + "…"


def _replace(pattern: str, label: str, text: str) -> str:
    def hide(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        return text[match.start() : start] + label + text[end : match.end()]

    return re.sub(pattern, hide, text)
