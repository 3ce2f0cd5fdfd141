import pytest

from tests.code.judging.support import BACKOFF, CLIENT, HELPERS, committed, judge

PATH = "net/retry.py"
DIAL = "def dial(address: Address) -> Client:\n    return Client(address)\n"


@pytest.mark.parametrize(("old", "new", "name"), [("1.1", "1.2", "jitter"), ("= 3", "= 5", "MAX_ATTEMPTS")])
@pytest.mark.parametrize("ref", [f"{PATH}::backoff", f"{PATH}:9-11"])
def test_a_changed_function_or_constant_makes_its_user_suspect_until_it_is_back(project, ref, old, new, name):
    anchor = committed(project, ref)
    project.replace(PATH, old, new)
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.detail) == ("suspect", f"uses {name}, which changed")
    project.replace(PATH, new, old)
    assert judge(project, anchor).state == "fresh"


def test_a_method_of_the_same_class_counts(project):
    anchor = committed(project, f"{PATH}::Client.connect")
    project.replace(PATH, '"hello"', '"hi"')
    assert judge(project, anchor).detail == "uses self.greeting, which changed"


def test_a_class_counts_by_its_constructor_alone(project):
    anchor = committed(project, "a.py::dial", {"a.py": "class Address:\n    port = 1\n" + CLIENT + DIAL})
    project.replace("a.py", '"hello"', '"hi"')
    project.replace("a.py", "port = 1", "port = 2")
    assert judge(project, anchor).state == "fresh"
    project.replace("a.py", "self.address = address", "self.address = address.lower()")
    assert judge(project, anchor).detail == "uses Client, which changed"


def test_only_direct_uses_count(project):
    code = "def outer():\n    return middle()\ndef middle():\n    return inner()\ndef inner():\n    return 1\n"
    anchor = committed(project, "a.py::outer", {"a.py": code})
    project.replace("a.py", "return 1", "return 2")
    assert judge(project, anchor).state == "fresh"


@pytest.mark.parametrize("ref", ["a.py::scale", "a.py:7-8"])
def test_a_parameter_is_not_the_function_of_that_name(project, ref):
    anchor = committed(project, ref, {"a.py": HELPERS + "\ndef scale(jitter):\n    return jitter(2)\n"})
    project.replace("a.py", "1.1", "1.2")
    assert judge(project, anchor).state == "fresh"


@pytest.mark.parametrize(
    "files",
    [
        {PATH: "from net.helpers import jitter\n" + BACKOFF},
        {PATH: "from .helpers import jitter\n" + BACKOFF},
        {PATH: "from net import jitter\n" + BACKOFF, "net/__init__.py": "from .helpers import jitter\n"},
        {PATH: "from net import helpers as h\n" + BACKOFF.replace("jitter", "h.jitter")},
    ],
)
def test_a_use_is_followed_through_an_import(project, files):
    anchor = committed(project, files={"net/helpers.py": HELPERS, **files})
    project.replace("net/helpers.py", "    return", "    # Spread out.\n    return")
    assert judge(project, anchor).state == "fresh"
    project.replace("net/helpers.py", "1.1", "1.2")
    verdict = judge(project, anchor)
    assert verdict.state == "suspect"
    assert verdict.detail.endswith("jitter in net/helpers.py, which changed")


def test_a_namesake_that_is_not_imported_does_not_count(project):
    anchor = committed(project, files={"net/helpers.py": HELPERS, PATH: "from vendor import jitter\n" + BACKOFF})
    project.replace("net/helpers.py", "1.1", "1.2")
    assert judge(project, anchor).state == "fresh"


def test_a_used_function_may_move_but_not_be_swapped_on_the_way(project):
    files = {
        "net/a.py": HELPERS,
        "net/__init__.py": "from .a import jitter\n",
        PATH: "from . import jitter\n" + BACKOFF,
    }
    anchor = committed(project, files=files)
    project.write("net/b.py", HELPERS)
    project.write("net/c.py", HELPERS.replace("1.1", "9"))
    project.replace("net/__init__.py", ".a", ".b")
    assert judge(project, anchor).state == "fresh"
    project.replace("net/__init__.py", ".b", ".c")
    assert judge(project, anchor).detail == "uses jitter in net/c.py, which changed"


def test_a_used_function_that_is_gone_is_named_until_it_returns(project):
    anchor = committed(project, files={"net/helpers.py": HELPERS, PATH: "from .helpers import jitter\n" + BACKOFF})
    (project.root / "net/helpers.py").unlink()
    assert judge(project, anchor).detail == "uses jitter, which is no longer where it was"
    project.write("net/helpers.py", HELPERS)
    assert judge(project, anchor).state == "fresh"


def test_moved_code_can_be_suspect_too(project):
    anchor = committed(project)
    project.replace(PATH, "def backoff", "def wait_time")
    project.replace(PATH, "1.1", "1.2")
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.now) == ("suspect", f"{PATH}::wait_time")
    assert verdict.detail == f"moved from {PATH}::backoff; uses jitter, which changed"


@pytest.mark.parametrize(
    ("ref", "files"),
    [
        (
            "src/cart.ts::total",
            {
                "src/tax.ts": "export const rate = () => 19;\n",
                "src/cart.ts": "import { rate } from './tax.js';\nexport const total = (n: number) => n * rate();\n",
            },
        ),
        (
            "cart.go::Cart.Total",
            {
                "tax.go": "package shop\n\nfunc (c *Cart) rate() int { return 19 }\n",
                "cart.go": "package shop\n\ntype Cart struct{}\n\nfunc (c *Cart) Total() int { return c.rate() }\n",
            },
        ),
        (
            "src/lib.rs::total",
            {
                "src/tax.rs": "pub const RATE: u32 = 19;\n",
                "src/lib.rs": "mod tax;\nuse crate::tax::RATE;\nfn total(n: u32) -> u32 { n * RATE }\n",
            },
        ),
        (
            "shop/Cart.java::Cart.total",
            {
                "shop/Tax.java": "package shop;\nclass Tax { static int rate() { return 19; } }\n",
                "shop/Cart.java": "package shop;\nclass Cart { int total(int n) { return n * Tax.rate(); } }\n",
            },
        ),
    ],
)
def test_uses_cross_files_in_other_languages(project, ref, files):
    anchor = committed(project, ref, files)
    used = next(iter(files))
    project.replace(used, "19", "21")
    verdict = judge(project, anchor)
    assert verdict.state == "suspect"
    assert f"in {used}, which changed" in verdict.detail
