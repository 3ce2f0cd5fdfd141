import time

import pytest

from cued.features.conclusions.splitting import split_answer
from cued.workspace.events import ToolCall
from tests.conclusions.support import QUESTION, conclusions, investigate, read, states

ALL = ("shop/retry.py", "shop/settings.py", "shop/cart.py")
ATTEMPTS = ("shop/retry.py", "= 3", "= 5")
DOUBLING = ("shop/retry.py", "2**", "3**")


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        ("the wait doubles, see shop/retry.py:11", DOUBLING),
        ("the wait doubles, see retry.py (11)", DOUBLING),
        ("the wait doubles, see [the code](shop/retry.py#L9-L11)", DOUBLING),
        ("the wait doubles on lines 9\u201311 of `retry.py`", DOUBLING),
        ("the wait doubles in backoff()", DOUBLING),
        ("the wait is `2**attempt`", DOUBLING),
        ("the wait doubles:\n```python\n    return 2**attempt\n```", DOUBLING),
        ("`MAX_ATTEMPTS` bounds a wait that doubles", DOUBLING),
        ("`describe` masks it, and the backoff doubles", DOUBLING),
        ("`describe` masks it, and it gives up after 3 attempts", ATTEMPTS),
        ("`describe` masks it, and it gives up after three attempts", ATTEMPTS),
        ("`total` sums, and the gateway gets 45 seconds", ("shop/settings.py", "45", "60")),
        ("`total` sums, and a session lasts 5 minutes", ("shop/settings.py", "300_000", "600_000")),
        ("`total` sums, and a session lasts 300,000 ticks", ("shop/settings.py", "300_000", "600_000")),
        ("`total` sums, and pages are 'dark'", ("shop/settings.py", "dark", "light")),
        ("`total` in shop/cart.py sums, and postage is 499", ("shop/cart.py", "499", "599")),
        ("postage is worked out in shop/cart.py", ("shop/cart.py", "499", "599")),
    ],
)
def test_a_change_to_what_it_says_is_never_fresh(shop, claim, change):
    investigate(shop, f"As far as the code goes, the short answer here is that {claim}", paths=ALL)
    assert states(shop) == ["fresh"]
    shop.replace(*change)
    assert states(shop) in (["changed"], ["suspect"])


def test_a_change_elsewhere_in_the_file_leaves_it_fresh(shop):
    investigate(shop, paths=ALL)
    shop.replace("shop/retry.py", "-4:", "-6:")
    shop.replace("shop/cart.py", "499", "599")
    assert states(shop) == ["fresh"]


def test_where_nothing_is_named_it_rests_on_what_was_read(shop):
    shop.prompt(QUESTION)
    read(shop, "shop/retry.py", 14, 19)
    shop.send("stop", text="Each attempt asks the gateway to pay with the card, under a timeout.")
    assert "shop/retry.py::charge" in [anchor.ref for anchor in conclusions(shop)[0].anchors]


def test_a_value_that_only_a_search_showed_is_anchored(shop):
    shop.prompt(QUESTION)
    read(shop, "shop/cart.py")
    shop.tool(ToolCall("search", query="TIMEOUT", output="shop/settings.py:1:GATEWAY_TIMEOUT = 45"))
    shop.send("stop", text="The amount comes from `total`, and the gateway then has 45 seconds to reply.")
    shop.replace("shop/settings.py", "45", "60")
    assert states(shop) == ["changed"]


def test_what_an_earlier_turn_read_is_anchored(shop):
    investigate(shop, "Yes.", "Is there a settings file?", ["shop/settings.py"])
    investigate(shop, "The amount comes from `total`, and `THEME` makes its page a dark one.", paths=["shop/cart.py"])
    shop.replace("shop/settings.py", "dark", "light")
    assert states(shop) == ["changed"]


def test_a_value_that_is_set_away_from_its_definition_is_anchored(shop):
    shop.write("share.ts", "export class Share {\n  isHidden: boolean;\n}\n")
    shop.write("service.ts", "export function conceal(share) {\n  share.isHidden = true;\n}\n")
    shop.commit()
    answer = "As far as the code goes, the short answer here is that the endpoint sets isHidden=true."
    investigate(shop, answer, paths=["share.ts", "service.ts"])
    assert states(shop) == ["fresh"]
    shop.replace("service.ts", "true", "false")
    assert states(shop) == ["changed"]


def test_very_many_places_are_anchored_by_the_file(shop):
    shop.write("many.py", "".join(f"def step_{n}():\n    return {n + 100}\n" for n in range(80)))
    investigate(shop, "The steps are " + ", ".join(f"`step_{n}`" for n in range(80)), paths=["many.py"])
    assert [anchor.ref for anchor in conclusions(shop)[0].anchors] == ["many.py"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_report_loses_its_chatter_decoration_and_copied_code(newline):
    code = [f"line_{n} = {n}" for n in range(20)]
    lines = ["Perfect! Now I have all the information.", "", "---", "## 1. **Retries**", "", "They use `2 ** n`:"]
    lines += ["```py", *code, "```", "## Limits", "| a | b |", "|---|---|", "| 1 | 2 |", "", "Want me to fix it?"]
    parts = split_answer(newline.join(lines))
    assert [part.text for part in parts] == ["Retries:\nThey use `2 ** n`:", "Limits:\n| a | b |\n| 1 | 2 |"]
    assert parts[0].code == tuple(code)


GO = """\
package pool

type Pool struct{ size int }

// Grow doubles the pool.
func (p *PoolRunner) Run() int { return p.size * 2 }

func (p *Pool) Shrink() int { return p.size - 17 }
"""


@pytest.mark.parametrize(
    ("claim", "old"), [("`Pool` gets smaller in `Shrink`", "17"), ("`Run` doubles it", "* 2"), ("see pool.go:5", "* 2")]
)
def test_methods_outside_their_type_and_under_their_comment_are_anchored(shop, claim, old):
    shop.write("pool.go", GO)
    investigate(shop, f"As far as the code goes, the short answer here is that {claim}", paths=["pool.go"])
    shop.replace("pool.go", old, f"{old}0")
    assert states(shop) == ["changed"]


def test_a_function_of_the_same_name_in_another_file_that_was_read_is_anchored(shop):
    shop.write("shop/mail.py", "def backoff(attempt):\n    return 60\n")
    shop.commit()
    answer = "`charge` in shop/retry.py tries a card again, while for mail `backoff()` waits the same each time."
    investigate(shop, answer, paths=["shop/retry.py", "shop/mail.py"])
    shop.replace("shop/mail.py", "60", "60 * attempt")
    assert states(shop) == ["changed"]


@pytest.mark.parametrize(("changed", "state"), [("replica.py", "changed"), ("db.py", "fresh")])
def test_a_method_is_that_of_the_type_that_it_is_written_with(shop, changed, state):
    shop.write(
        "db.py", "def sync(replica):\n    replica.start()\n\n\nclass DB:\n    def monitor(self):\n        return x\n"
    )
    shop.write("replica.py", "class Replica:\n    def monitor(self):\n        return x\n")
    shop.commit()
    time.sleep(0.03)
    investigate(shop, "After `sync` has started it, `Replica.monitor` keeps copying for ever.", paths=["db.py"])
    shop.replace(changed, "return x", "return y")
    assert states(shop) == [state]
