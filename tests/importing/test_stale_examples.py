import pytest

from cued.code.stale_mentions import StaleFinder


@pytest.fixture
def stale(project):
    """In a repository that once had a page, a folder and a function with the names that people make up."""
    project.write("src/pages/about.ts", "export function mountYourPageRoute() {}\n")
    project.write("src/routes.ts", "export function mount() {}\n")
    project.write("docs/examples/one.md", "One\n")
    project.commit()
    project.git("rm", "--quiet", "-r", "src/pages", "docs")
    project.commit()
    return lambda text: [each.text for each in StaleFinder(project.workspace).find(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Call `mountYourPageRoute` in `src/routes.ts`.",
        "Call `mountMyPage()` in `src/routes.ts`.",
        "Call `mount_your_page()` in `src/routes.ts`.",
        "A page is one file, e.g. `src/pages/about.ts`.",
        "For instance, the shop is in `src/shop.ts`.",
        "Example: see [the shop](src/shop.ts).",
        "For example:\n\n- `src/shop.ts` has the shop\n- `src/pages/about.ts` has a page",
        "## Example layout\n\n```\nsrc/shop.ts\nsrc/pages/about.ts\n```",
        "Decide which docs/examples to update.",
    ],
)
def test_what_was_made_up_is_not_reported(stale, text):
    assert stale(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "`src/pages/about.ts` has the pages, for example the first.",
        "For example:\n- one page\n\nThe pages are in `src/pages/about.ts`.",
        "For example:\n- one page\n\nFiles:\n- `src/pages/about.ts`",
        "See `src/pages/about.ts` for an example.",
    ],
)
def test_what_is_stated_beside_an_example_is(stale, text):
    assert stale(text) == ["src/pages/about.ts"]
