"""`diff --format html`, as headless Chromium shows it."""

import re

import pytest

from captures.tally import Capture
from harness import SOURCE, tool
from report import shader_scenes
from report.diff_scenes import FAILED, PASSED, UNDECIDED

GODOT = (SOURCE / "tests/captures/version1/godot.tally",
         SOURCE / "tests/report/captures/godot-more-light.tally", "--skip", 14)
LLAMA = (SOURCE / "tests/captures/version1/llama-q4.tally",
         SOURCE / "tests/report/captures/llama-q8-small-submits.tally", "--per", "run")
HEBREW = "צל רך"

# The words of each heading, item and row, and where a text is drawn in an element.
LINES = """[...document.querySelectorAll("h2, p, tr")].map(
    (line) => line.cells ? [...line.cells].map((cell) => cell.textContent).join(" ")
                         : line.textContent)"""
LEFT_EDGE = """(selector, text) => {
    const nodes = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(text));
    const range = new Range(), at = nodes.currentNode.data.indexOf(text);
    range.setStart(nodes.currentNode, at);
    range.setEnd(nodes.currentNode, at + text.length);
    return range.getBoundingClientRect().left;
}"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a diff's page, which must have no script, raise no error and request no other URL."""
    def open_diff(*arguments, status=PASSED, **view):
        path = tmp_path / "diff.html"
        tool("diff", "--format", "html", "-o", path, *arguments, status=status)
        browser.open(path, **view)
        assert browser.evaluate("document.querySelectorAll('script, img, a').length") == 0
        assert browser.problems == []
        assert [url for url in browser.requests if not url.startswith("data:")] == [path.as_uri()]
        return browser

    return open_diff


def labelled(path, names, vertices):
    with Capture(path) as capture, capture.repeat(5):
        with capture.submit():
            for name in names:
                with capture.label(name):
                    capture.draw(pipeline="12 lamps", ia_vertices=vertices)
        capture.present()
    return path


def pair(folder, names):
    return labelled(folder / "a.tally", names, 30), labelled(folder / "b.tally", names, 45)


def sorted_words(lines):
    return sorted(line.split() for line in lines if line.strip())


def test_the_page_has_the_lines_of_the_text(show, tmp_path):
    shaders = [shader_scenes.run(tmp_path / f"{rounds}.tally", rounds=rounds) for rounds in (4, 20)]
    for arguments, counter in [(GODOT, "draws"), (LLAMA, "cs_invocations"),
                               (shaders, "fs_alu_instructions")]:
        arguments = *arguments, "--fail-above", f"{counter}=1%"
        text = tool("diff", *arguments, status=FAILED).stdout
        page = show(*arguments, status=FAILED)
        assert sorted_words(page.evaluate(LINES)) == sorted_words(text.splitlines())
    assert page.texts("h2")[:4] == [
        "Gates", "Paths that changed, largest change first",
        "Shaders that changed, largest change first", "Totals per frame"]


@pytest.mark.parametrize("gates, status, title", [
    ([], PASSED, "GPU work compared"),
    (["ia_vertices=15"], PASSED, "all gates passed"),
    (["draws=0", "ia_vertices=14"], FAILED, "a gate failed"),
    (["draws=0@nowhere"], UNDECIDED, "a gate could not be decided"),
])
def test_the_title_and_the_exit_status_give_the_verdict(show, tmp_path, gates, status, title):
    page = show(*pair(tmp_path, ["main"]), *(f"--fail-above={gate}" for gate in gates),
                status=status)
    assert page.evaluate("document.title") == f"vktally: {title}"
    assert page.text("h1") == f"vktally: {title} Values are per frame"
    assert page.texts("tbody td")[:7] == [
        "main/12 lamps", "grew", "ia_vertices", "30", "45", "+15", "+50.0%"]


def test_names_stay_text_and_fit_a_narrow_window(show, tmp_path):
    shown = {
        b"</td></table><img src=x><script>": "</td></table><img src=x><script>",
        b"<!-- &amp;  %s": "<!-- &amp;  %s",
        b"two\nlines \x1b[2J": r"two\nlines \x1b[2J",
        b"bad \xff bytes": r"bad \xff bytes",
        "x\u202ey \u2067z".encode(): r"x\u202ey \u2067z",
        f"影 🙂 {HEBREW}".encode(): f"影 🙂 {HEBREW}",
        b"w" * 900: "w" * 900,
    }
    page = show(*pair(tmp_path, shown), "--fail-above", "ia_vertices=0@<!--*", status=FAILED,
                width=390)
    assert sorted(page.texts("table:first-of-type td.name")) == sorted(
        f"{name}/12 lamps" for name in shown.values())
    assert page.text("h2 + p").startswith("FAILED ia_vertices=0@<!--*: <!-- &amp;  %s")
    assert page.on("html", "scrollWidth") == 390


def test_a_right_to_left_name_leaves_the_next_number_in_its_place(show, tmp_path):
    page = show(*pair(tmp_path, [HEBREW]), "--fail-above", "ia_vertices=0", status=FAILED)
    for selector in "td.name", "h2 + p":
        edges = [page.evaluate(f"({LEFT_EDGE})({selector!r}, {text!r})")
                 for text in (*reversed(HEBREW.split()), "12", "lamps")]
        assert edges == sorted(edges)


def luminance(colour):
    """As WCAG defines it, of `rgb(R, G, B)`."""
    parts = (int(part) / 255 for part in re.findall(r"\d+", colour))
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
              for part in parts)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phones_first_screen_has_the_verdict_and_the_largest_change(show, scheme):
    page = show(*GODOT, "--fail-above", "fs_invocations=2%", "--fail-above", "dispatches=0",
                "--fail-above", "draws=0@nowhere", status=UNDECIDED, scheme=scheme, width=390)
    assert page.text("tbody td") == "Command Graph (L#) (Draw)"
    assert page.on("tbody tr", "getBoundingClientRect().bottom") < 844
    assert page.evaluate("""[...document.querySelectorAll("html, td, th")].every(
        (element) => element.scrollWidth <= element.clientWidth)""")
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.5) == (scheme == "dark")
    inks = page.evaluate("[...document.querySelectorAll('b, td')].map("
                         "(element) => getComputedStyle(element).color)")
    for ink in set(inks):
        darker, lighter = sorted((paper, luminance(ink)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
