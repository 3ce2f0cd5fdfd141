"""Words that a question uses, and those that code tends to use for the same thing."""

from functools import cache

# One group between commas. Each word is in its plain form.
_GROUPS = """
add append insert register attach, remove delete drop discard evict clear eject purge, create make build generate new,
merge combine join concat mix, split divide separate partition,
choose pick select prefer best, find lookup search locate,
check validate verify assert ensure enforce, limit max maximum cap exceed, minimum min, size length len,
start begin init initialize setup launch, stop close shutdown terminate halt kill exit, cancel abort interrupt,
finish done complete end, wait block sleep idle, retry attempt again backoff, delay throttle backoff latency,
timeout deadline expire, fresh stale expire age, duplicate dupe dedupe twice unique seen, save store persist write dump,
load read fetch retrieve, send emit dispatch transmit, receive recv accept, call invoke run execute,
convert transform turn cast coerce, parse decode deserialize unmarshal, serialize encode marshal stringify,
format render print display, compress gzip deflate zip, decompress gunzip inflate unzip, encrypt cipher crypto,
sanitize clean escape secure safe, detect guess sniff infer, discover scan walk, compare equal diff, sort order rank,
copy clone, replace override substitute overwrite, change update modify mutate, rename move, compute calculate,
allow permit allowed trusted, deny forbid reject refuse, ignore skip exclude filter, hide redact mask,
error exception err failure fail, crash panic, warn warning deprecate, log logger logging, report notify,
config configuration settings options opts, environment env environ, argument arg parameter param,
directory dir folder, file filename, url uri link, address addr ip, domain host hostname, connection conn socket,
request req, response res resp reply, message msg, body payload content, header head, id identifier uuid,
authentication auth authorization login credentials, password passwd secret, certificate cert tls ssl https,
memory mem ram, temporary temp tmp, database db sql, dictionary dict map mapping, list array slice, string str text,
number num int integer, function func fn callback, object obj instance, attribute attr property prop field,
context ctx, application app, development dev, package pkg module, command cmd cli, regex regexp pattern,
asynchronous async, synchronous sync, concurrent parallel thread, lock mutex, queue pending backlog, cache memoize,
statistics stats metrics, count counter, time date timestamp, image img picture, mail email smtp, previous prev,
source src, destination dest dst, maximum largest biggest, character char, buffer buf, index idx, random rand,
plugin extension addon, hook listener event signal, route router routing endpoint, version ver, user account,
lowercase lower case insensitive, whitespace space trim strip, nested recursive deep, missing absent unknown,
invalid malformed bad, fake mock stub, capture record, restart reload, resume restore recover, reuse pool
"""
_ENDINGS = (
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ies", "y"),
    ("ied", "y"),
)


def synonyms(word: str) -> list[str]:
    stems = [word.removesuffix(ending) + rest for ending, rest in _ENDINGS if word.endswith(ending)]
    stems += [stem[:-1] for stem in stems[1:] if stem[-1:] == stem[-2:-1]]  # as in "dropped"
    others = (other for group in _groups() if not group.isdisjoint(stems) for other in sorted(group))
    return [other for other in dict.fromkeys(others) if other not in stems]


@cache
def _groups() -> list[frozenset[str]]:
    return [frozenset(group.split()) for group in _GROUPS.split(",")]
