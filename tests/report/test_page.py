"""The page, in headless Chromium."""

import os

import pytest

from benchmarks import report_sample
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.events import ToolCall
from tests.report.sessions import Transcript
from tests.support.browser import CHROMIUM, chromium
from tests.support.project import OUTER_ENVIRONMENT, Project, clean_environment

pytestmark = pytest.mark.skipif(not CHROMIUM and not OUTER_ENVIRONMENT.get("CI"), reason="Chromium is not installed")

MARKUP = "</script></style>\"'><img src=x onerror=document.title=1><b id=planted>{{7*7}}&amp;"
# The least contrast of any text with what lies behind it, as WCAG defines it.
LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, at) => sum + v * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const written = [...document.querySelectorAll("body *")].filter((each) => each.innerText?.trim());
  const ratios = written.map((each) => light(getComputedStyle(each).color) / light(behind(each)));
  return [Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))), light(behind(document.body))];
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The sample's page and its JSON."""
    folder = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            patch.delenv(name)
        for name, value in clean_environment(folder).items():
            patch.setenv(name, value)
        project = Project.create(folder / "shop", folder)
        report_sample.build(project, days=5)
        for number in range(4):
            remember(open_store(project.workspace), Note(f"Spare remark {number}"), Author())
    return folder / "page.html", project.json("report", "--html", folder / "page.html")


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards requires that it asked for nothing else and logged no error."""
    pages, requests, errors = [], [], []

    def opened(file, width=1200, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options))
        page.on("request", lambda request: request.url == file.as_uri() or requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert (requests, errors) == ([], [])


def visible_notes(page):
    return page.locator("#note-list > li:visible .claim:visible").all_inner_texts()


def test_the_page_shows_the_figures_of_the_json(sample, visit):
    file, report = sample
    page = visit(file)
    assert float(page.inner_text(".headline").rstrip("%")) == pytest.approx(report["rate"] * 100, abs=0.06)
    rows = [row.split("\t")[1:] for row in page.locator(".split tbody tr").all_inner_texts()]
    assert rows == [[f"{count:,}" for count in kind.values()] for kind in report["split"].values()]
    heights = page.eval_on_selector_all(
        ".bar", "bars => bars.map(bar => [...bar.children].reduce((sum, part) => sum + part.offsetHeight, 0))"
    )
    top = float(page.locator(".scale span").first.inner_text().rstrip("%")) / 100
    pixels = page.locator(".bars").bounding_box()["height"] / top
    assert heights == pytest.approx([period["rate"] * pixels for period in report["over_time"]], abs=4)
    page.locator(".bar").last.hover()
    assert page.inner_text("#readout").startswith(report["over_time"][-1]["start"])
    assert "Send each webhook once" in page.inner_text("#work")
    assert "sent 2 times" in page.inner_text("#work")


def test_notes_filter_by_state_and_by_words_and_show_their_diff(sample, visit):
    page = visit(sample[0])
    assert len(visible_notes(page)) == 8
    page.click("#all-notes")
    assert len(visible_notes(page)) == 11
    page.click("[data-filter=changed]")
    assert [text[:12] for text in visible_notes(page)] == ["Retries stop"]
    assert page.locator(".diff:visible span").all_inner_texts() == [
        "-if attempt > 3:",
        "+if attempt > settings.retries:",
    ]
    page.fill("input", "LEDGER reversal")
    assert (visible_notes(page), page.inner_text("#note-count")) == ([], "No note matches.")
    page.click("[data-filter='']")
    assert [text[:10] for text in visible_notes(page)] == ["The ledger"]
    page.fill("input", "")
    page.click("[data-filter=never-fired]")
    assert len(visible_notes(page)) == len(sample[1]["delivery"]["never_fired"]) >= 4


def test_the_timeline_says_what_fired_and_why_and_leads_to_the_note(sample, visit):
    page = visit(sample[0])
    fired = page.locator("details[open] .fate", has_text="Retries stop").first
    assert "changed" in fired.inner_text()
    assert "src/net/retry.py" in fired.locator(".why").inner_text()
    page.click("[data-filter=fresh]")
    fired.locator("a").click()
    assert page.locator("li:target:visible .claim").inner_text().startswith("Retries stop")


def test_the_first_screen_says_what_to_do(sample, visit):
    file, report = sample
    page = visit(file)
    assert page.locator(".advice .finding").all_inner_texts() == [each["finding"] for each in report["advice"]] != []
    box = page.locator("#advice").bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]


def test_a_conclusion_is_listed_by_its_question_and_opens_to_its_answer(sample, visit):
    page = visit(sample[0])
    page.fill("input", "conclusion")
    assert visible_notes(page) == [report_sample.QUESTION]
    page.click("#note-list summary")
    assert "15 minutes" in visible_notes(page)[1]


def test_without_scripts_every_note_is_shown(sample, visit):
    assert len(visible_notes(visit(sample[0], java_script_enabled=False))) == 11


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible(sample, visit, scheme):
    contrast, ground = visit(sample[0], color_scheme=scheme).evaluate(LEAST_CONTRAST)
    assert contrast >= 4.5
    assert (ground < 0.2) == (scheme == "dark")


def test_nothing_spills_over_at_the_width_of_a_phone(project, sample, visit, tmp_path):
    long = "/".join(["folder" * 3] * 9) + "/" + "Name" * 30
    path = Transcript().prompt("word" * 60).read(long).read(long).search("q" * 400).search("q" * 400).save(tmp_path)
    project.cued("report", path, "--html", "page.html")
    for file in (sample[0], project.root / "page.html"):
        page = visit(file, width=360)
        edges = "[...document.querySelectorAll('body *')].map(each => each.getBoundingClientRect().right)"
        assert page.evaluate(f"Math.max(document.documentElement.scrollWidth, ...{edges})") <= 360


def test_stored_text_stays_text(project, visit):
    name = "<b id=planted>\"'.py"
    project.write(name, "def f():\n    return 1\n")
    project.commit()
    project.remember(f"Claim {MARKUP} `{MARKUP}`", "--anchor", f"{name}::f", "--verify", f"echo {MARKUP}")
    project.replace(name, "1", repr(MARKUP))
    project.cued("task", "start", f"Goal {MARKUP}", "--next", MARKUP)
    who = {"session": MARKUP, "client": MARKUP}
    project.prompt(f"Prompt {MARKUP}", **who)
    project.shell("pytest", 1, f"FAILED t.py::t - AssertionError: {MARKUP}", **who)
    for _ in range(2):
        project.read(name, **who)
        project.tool(ToolCall("search", query=f"Query {MARKUP}"), **who)
    for session in ("first", "second"):
        project.prompt(f"Question {MARKUP}", session=session)
        project.tool(ToolCall("read", paths=(name,), output="word" * 900), session=session)
    project.cued("report", "--html", "page.html")
    page = visit(project.root / "page.html")
    assert f"Question {MARKUP}" in page.inner_text("#advice")
    assert page.locator("#planted, img").count() == 0
    assert (page.locator("script").count(), page.title()) == (1, "cued report: repo")
    for section, lead in (("notes", "Claim"), ("work", "Goal"), ("sessions", "Prompt"), ("rate", "Query")):
        assert f"{lead} {MARKUP}" in page.inner_text(f"#{section}")
    assert "<b id=planted>" in page.inner_text(".diff")


def test_an_empty_report_is_still_a_page(project, visit):
    project.cued("report", "--html", "new folder/page.html")
    assert "No reads or searches" in visit(project.root / "new folder/page.html").inner_text("main")
