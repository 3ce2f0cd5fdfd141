"""The sentences of a prompt that read like a standing instruction or a correction. The model has the last word."""

from cued.workspace.lean import re

_LONGEST_WHOLE = 1500  # characters; a longer prompt is mostly pasted, and the user's own words are at its ends
_ENDS = 300
_LONGEST_SENTENCE = 400
# No pattern below matches without one of these, and looking for them spares most prompts compiling it.
_SIGNS = "always|never|now on|forward|future|time|remember|rule|again|more|told|said|not |n't |dont |stop |instead|ever"
_CLAUSE = r"(?:^|[,;:—] *| - )(?:(?:please|pls|and|also|but|so|no|ok|okay|just|remember|btw),? )*"
_WHO = r"(?:(?:you|we) (?:should|must|need to|have to) |(?:i want|i'd like|i need) you to |make sure (?:to|you) |we )?"
_HERE = r"in (?:this|our) (?:repo|repository|project|codebase|team)"
_PATTERNS = (
    r"\b(?:from now on|from here on|henceforth|as a (?:general )?rule|(?:going|moving) forward(?=,|$| [a-z]+ ))",
    rf"{_CLAUSE}(?:(?:in (?:the )?|for )future|next time)(?:,| please| use| do| don| make| run| ask| you| always)",
    r"\b(?:whenever|every time|each time|any ?time) you\b",
    rf"{_CLAUSE}remember(?: to| that|:|,)",
    # A verb in the third person or the past tells of the program: "always fails", "never worked".
    rf"{_CLAUSE}{_WHO}(?:always|never) (?!mind\b|the\b|an?\b|seen\b|been\b|had\b|got\b|\w+(?:[^su]s|[^e]ed|ing)\b)\w",
    r"\b(?:can|could|would) you (?:please )?(?:always|never)\b",
    rf"{_CLAUSE}{_WHO}(?:do not|don'?t|stop) (?!think|know|see|want|understand|worry)"
    rf".{{0,120}}\b(?:ever|again|any ?more|{_HERE})\b",
    rf"{_CLAUSE}stop \w+ing\b",
    r"\bi(?:'ve| have)? (?:already |just )?(?:told you|said (?:before|not to))|\bhow many times\b",
    r"\bwe (?:do not|don'?t) use\b|\bwe use [^,;]{1,40},? (?:not|never|instead of) ",
    r"^no[,.!]? (?:please )?use [^,;]{1,40},? (?:not|instead)\b",
)
_IN_OTHER_LANGUAGES = (
    "ab jetzt|ab sofort|a partir de ahora|de ahora en adelante|a partir de agora|désormais|dorénavant|"
    "d'ora in poi|впредь|从现在开始|从现在起|以后都|以后请|以后不要|今後は|これからは|앞으로는"
)


def rules_in(prompt: str) -> list[str]:
    text = prompt if len(prompt) <= _LONGEST_WHOLE else f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    if not any(sign in text.lower() for sign in f"{_SIGNS}|here on|hence|{_IN_OTHER_LANGUAGES}".split("|")):
        return []
    own = re.sub(r"(?ms)^\s*```.*?(?:^\s*```|\Z)|^\s*>[^\n]*", "", text)
    sentences = (each.strip(" \t-*") for each in re.split(r"(?<=[.!?])\s+|(?<=。)|[\r\n]+", own))
    return [each for each in sentences if len(each) <= _LONGEST_SENTENCE and _is_rule(each)]


def _is_rule(sentence: str) -> bool:
    text = re.sub(r"`[^`]*`|\"[^\"]*\"", "it", " ".join(sentence.lower().replace("\u2019", "'").split()))
    is_question = text.endswith("?") and not re.search(r"\b(?:can|could|would|will) you\b|how many times", text)
    return not is_question and bool(re.search("|".join([*_PATTERNS, _IN_OTHER_LANGUAGES]), text))
