"""Telling the words of English and of programs from those that someone made up, without a dictionary."""


def listed(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_ENDINGS = listed("ed ing ly able ible tion sion tions ment ments tive sive ary ous ity ies ison")
_ENDINGS_OF_SHORT_WORDS = listed("ent ant ory nal cal ial ful less ness ate ize ise where ance ence")
# Words that follow a secret's name without being its value.
_ORDINARY = frozenset(
    listed(
        "true false null none nil undefined yes off auto any unknown void never str string bytes bool boolean int "
        "number text char varchar object omit include inherit read write same-origin env stdin file prompt input value "
        "empty blank wrong right correct incorrect valid invalid weak strong short long same fine okay set unset reset "
        "sent kept lost gone safe unsafe secure insecure hidden shown known given taken written overwritten forgotten "
        "public private plaintext cleartext random unique default mismatch database argument parameter manager "
        "provider identifier characters frontend backend endpoint keychain password passwords secret secrets token "
        "tokens credentials here there below above this that the not and for with from into only also just still now "
        "new old bad good case field form hash check change policy strength length login user username admin list show "
        "help get add delete create remove update rotate generate status stale fresh needed used error failure "
        "complete whatever therefore"
    )
)
# A long word is a real one if it has one of these endings or starts. Most long words do.
_LONG_ENDINGS = _ENDINGS + listed("ent ant ory nal cal ial tal ual ural less ness ate ize ise ance ence ncy izer")
_LONG_ENDINGS += listed("ator ctor ssor ifier tic ure ism ship logy phy graph script name space point ware store side")
_PLURALS = listed("es ds ts ns rs ks ms gs ls ps")
_LONG_STARTS = listed(
    "ackno advan after allow algor alpha altog appro archi array assert asym async attri authen author auto back "
    "before behav bench block board boiler boot break callb certif chall chang charac check child cipher class cloud "
    "colle comma commi comp conc conf conn const cont corr corou count crede crypt custom dash data decl decr decod "
    "deli depen deri descr destr deter devel dict dire disc dispa dist doc down elast encou encry enter estab every "
    "exec expl ext file finger fore form frame front gener get git guar hand hard health hexa hierar high hook ident "
    "impl inc indiv infra init inst inte intro invest java json key kuber lib life light limit list load local main "
    "mani mark mech member meta micro middle milli mis multi neigh never non norm note other out over param paren "
    "part passwordless perc perf perm pipe place plat play post power pre pro publi py query rec redi refe refr regi "
    "reje relat repl repo requ res retr rev round sched screen sema semi separ serial servi set spec spread sql stack "
    "stand stat straight stream struct style sub superc superse surro synch tempo termin them through time token "
    "trace trade trans trouble type un upstr util valid verif visual walk web what white wire with work"
)


def follows_names(value: str) -> bool:
    return value.lower() in _ORDINARY


def is_ordinary_word(value: str) -> bool:
    word = value.lower()
    endings = _ENDINGS + _ENDINGS_OF_SHORT_WORDS * (len(word) < 12)
    return follows_names(word) or (word.isalpha() and word.endswith(endings))


def is_made_up_word(value: str, shortest: int = 8) -> bool:
    """Such as words that were run together. Enough where a name or a place already points at the value."""
    is_plain = value.isascii() and value.isalpha() and value[1:].islower()
    return is_plain and len(value) >= shortest and not is_ordinary_word(value)


def is_surely_made_up(value: str) -> bool:
    """For a word that is only near some talk of passwords."""
    if not value.islower() or not is_made_up_word(value, 10):
        return False
    return not (value.startswith(_LONG_STARTS) or value.endswith(_LONG_ENDINGS + _PLURALS))
