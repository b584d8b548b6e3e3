"""`report --format html`, used in headless Chromium as a person would use it."""

import json
import re
from pathlib import Path

import pytest

import harness
from browser import CONTROL, Browser
from captures.tally import Capture
from report.report_scenes import budgeted, shared_draws, with_uploads
from view_scenes import NAMES, game_frame, write_names, write_numbered

# In pixels: the left edge of the timeline's time axis, and the middle of the row of labels.
TIMELINE_LEFT = 132
LABEL_ROW = 80


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a capture's report. The page must raise no error and request no other URL."""
    path = tmp_path / "report.html"

    def open_report(capture, *options, **view):
        harness.tool("report", "--format", "html", "-o", path, *options, capture)
        browser.open(path, **view)
        return browser

    yield open_report
    browser.evaluate("new Promise(requestAnimationFrame)")
    assert browser.problems == []
    assert [url for url in browser.requests if not url.startswith("data:")] == [path.as_uri()]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """Twenty frames of 4 ms; in frame 13 the shadows take 9 ms instead of 1 ms."""
    with Capture(tmp_path_factory.mktemp("game") / "game.tally") as capture:
        for frame in range(20):
            game_frame(capture, 9_000_000 if frame == 13 else 1_000_000)
    return capture.path


def column(page, name):
    place = page.texts("#tree th").index(name) + 1
    return page.texts(f"#tree td:nth-child({place})")


def sort_by(page, name):
    page.click(f"#tree th:nth-child({page.texts('#tree th').index(name) + 1}) button")


def chosen_frame(page):
    return int(page.on("#frame-number", "value"))


def type_frame(page, number):
    page.on("#frame-number", "focus()")
    page.on("#frame-number", "select()")
    page.press(*str(number), "Enter")


def label_at(page, share):
    """Clicks at this fraction of the timeline's width, and returns the chosen label's path."""
    width = page.on("#timeline", "clientWidth") - TIMELINE_LEFT
    page.click("#timeline", TIMELINE_LEFT + share * width, LABEL_ROW)
    return page.text("#scope strong")


def test_the_first_screen_shows_frame_times_and_mean_counters(show, game):
    page = show(game)
    assert page.text("#program") == "scene" and "Test GPU" in page.text("#facts")
    assert page.texts("#tiles .figure")[:4] == ["20", "4.00 ms", "12.0 ms", "5.00 ms"]
    assert column(page, "name") == ["frame", "lighting", "sun", "lamps", "shadows", "depth"]
    assert column(page, "gpu_time_ns") == [
        "4.40 ms", "3.00 ms", "2.00 ms", "1.00 ms", "1.40 ms", "1.40 ms"]
    assert column(page, "fs_invocations") == ["4,196", "4,196", "4,096", "100", "0", "0"]
    assert page.text("#frame-summary").split(": ")[1].startswith("GPU 4.00 ms")
    assert page.on("#key-startup", "hidden")


@pytest.mark.parametrize("options", [["--names", "exact"], ["--path", "commands/*"]])
def test_exact_paths_have_a_row_for_each_position(show, game, options):
    page = show(game, *options)
    assert ("Exact paths are shown" in page.text("#warnings")) == ("--path" in options)
    for tree in ("#tree-all", "#tree-frame"):
        page.click(tree)
        assert column(page, "name")[1:] == [
            "commands", "lighting", "vkCmdDraw", "vkCmdDraw#2", "shadows", "vkCmdDraw"]
        assert column(page, "pipeline")[3:] == ["sun", "lamps", "", "depth"]
        assert "calls" not in page.texts("#tree th")


def rows(page, *names):
    return list(zip(*(column(page, name) for name in ("name", *names))))


def test_merged_rows_have_calls_and_add_up(show, tmp_path):
    page = show(write_numbered(tmp_path / "a.tally", 10))
    assert rows(page, "gpu_time_ns", "share", "calls", "draws") == [
        ("frame", "10.0 ms", "100%", "1", "3"),
        ("Frame #", "10.0 ms", "100%", "1", "3"),
        ("shadow", "6.00 ms", "60.0%", "2", "2"),
        ("RGBA8", "6.00 ms", "60.0%", "2", "2"),
        ("depth", "6.00 ms", "60.0%", "2", "2"),
        ("(self)", "3.00 ms", "30.0%", "", "0"),
        ("sky", "1.00 ms", "10.0%", "1", "1")]
    assert "(self) is" in page.text("#tree-legend")

    # The tree of one frame has a row for each execution.
    page.click("#tree-frame")
    assert [row for row in rows(page, "gpu_time_ns", "draws")[1:] if row[0] != "RGBA8"] == [
        ("Frame #", "10.0 ms", "3"), ("shadow", "4.00 ms", "1"), ("depth", "4.00 ms", "1"),
        ("(self)", "3.00 ms", "0"), ("shadow", "2.00 ms", "1"), ("depth", "2.00 ms", "1"),
        ("sky", "1.00 ms", "1")]


def test_a_merged_row_leads_to_its_longest_scope_and_back(show, tmp_path):
    page = show(write_numbered(tmp_path / "a.tally", 10))
    type_frame(page, 7)
    page.click("#tree tbody tr:nth-child(4) .name")
    details = dict(zip(page.texts("#scope dt"), page.texts("#scope dd")))
    assert page.text("#scope strong") == "Frame #/shadow/RGBA8"
    assert (details["span"], details["exact path"]) == (
        "4.00 ms", "commands/Frame 7/shadow#2/107x64 RGBA8")
    page.on("#timeline", "focus()")
    page.press("ArrowUp")
    assert page.texts("#tree [aria-selected=true] .name") == ["shadow"]
    page.press("ArrowUp", "ArrowUp")
    assert page.text("#scope strong") == "commands"
    assert page.texts("#tree [aria-selected=true]") == []


def test_rename_changes_the_trees_and_the_timeline(show, game):
    page = show(game, "--rename", "sun|lamps=light", "--rename", "^shadows$=")
    assert rows(page, "gpu_time_ns", "calls")[1:] == [
        ("lighting", "3.00 ms", "1"), ("light", "3.00 ms", "2"), ("depth", "1.40 ms", "1")]
    page.click("#tree-frame")
    assert column(page, "name")[1:] == ["lighting", "light", "light", "depth"]
    page.click("#tree tbody tr:nth-child(4) .name")
    assert page.text("#scope strong") == "lighting/light"


def test_a_number_that_begins_to_change_late_in_a_large_capture_is_folded(show, tmp_path):
    """The first 300,000 scopes all belong to level 1."""
    with Capture(tmp_path / "a.tally") as capture:
        for level, frames in (1, 300), (2, 100):
            with capture.repeat(frames):
                with capture.submit(), capture.label(f"level {level}"), capture.repeat(1000):
                    capture.draw(pipeline="rock")
                capture.present()
    page = show(capture.path)
    assert "level #" in page.text("#tree") and "level 1" not in page.text("#tree")
    assert page.evaluate("JSON.parse(document.getElementById('frames').text).points.length") == 400


def test_a_batch_stands_for_its_dispatches(show, tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(4), capture.submit():
        with capture.scope("batch", "add", pipeline="add"), capture.repeat(3):
            capture.dispatch(1_000_000, pipeline="add")
    page = show(capture.path)
    for tree in ("#tree-all", "#tree-frame"):
        page.click(tree)
        assert rows(page, "gpu_time_ns", "calls")[1:] == [("add", "3.00 ms", "3")]
    page.on("#timeline", "focus()")
    page.press(*["ArrowDown"] * 4)
    assert page.texts("#scope dd")[:2] == ["dispatch", "commands/add/vkCmdDispatch"]
    assert page.texts("#tree [aria-selected=true] .name") == ["add"]


def test_work_that_overlaps_on_two_queues_adds_up_too(show, tmp_path):
    """Two queues start together and take 4 and 3 ms, so they share 3 of the frame's 4 ms."""
    with Capture(tmp_path / "a.tally", queues=["graphics", "compute"]) as capture:
        for frame in range(4):
            for queue, (name, ms) in enumerate([("scene", 4), ("particles", 3)]):
                with capture.submit(name, queue, at=frame * 10_000_000):
                    capture.segment(ms * 1_000_000)
            capture.present()
    page = show(capture.path)
    for tree in ("#tree-all", "#tree-frame"):
        page.click(tree)
        assert rows(page, "gpu_time_ns")[1:] == [
            ("scene", "4.00 ms"), ("particles", "3.00 ms"), ("(overlap)", "-3.00 ms")]


def test_estimated_rows_are_marked(show, tmp_path):
    page = show(shared_draws(tmp_path / "a.tally", 8))
    for kind, time in zip(column(page, "kind"), column(page, "gpu_time_ns")):
        assert kind == "" or ("~" in time) == (kind == "draw")
        assert kind != "draw" or time.startswith("?")  # none takes 5 us
    assert "~ marks" in page.text("#tree-legend") and "? marks" in page.text("#tree-legend")


def test_a_budget_shows_what_it_left_out_and_what_sampling_cost(show, tmp_path):
    page = show(budgeted(tmp_path / "a.tally", bursts=9, sampled_length_ppm=1_120_000))
    figures = page.texts("#tiles .figure")
    assert (figures[0], figures[-1]) == ("50", "12.0%")
    assert "the budget left out 150" in page.text("#tiles")
    assert chosen_frame(page) % 4 == 3
    page.evaluate("typeFrame('5')")
    assert page.text("#timeline-note") == "The budget did not sample frame 5."
    assert "frame time 1.00 ms" in page.text("#frame-summary")


def test_a_thinned_chart_keeps_a_hitch_that_the_budget_left_out(show, tmp_path):
    """A bar stands for two frames. Of those that share one with a hitch, 1002 is sampled."""
    page = show(budgeted(tmp_path / "a.tally", lambda number: number % 50 == 2, frames=34_000,
                         wait=lambda number: 499_000_000 * (number in (1003, 2011))))
    hitches = "unpackPoints().filter((point) => point.cpu > 1e6).map((point) => point.frame)"
    assert page.evaluate(hitches) == [1003, 2011]


def test_a_thinned_chart_prefers_a_sampled_frame_to_one_that_is_a_little_longer(show, tmp_path):
    page = show(budgeted(tmp_path / "a.tally", lambda number: number % 2 == 0, frames=34_000,
                         wait=lambda number: 600_000 * (number % 2)))
    assert page.evaluate("frameData.points.filter(([, gpu]) => gpu === 1e6).length") == 17_000


def test_the_start_up_is_in_the_chart_but_not_in_the_statistics(show, tmp_path):
    """Frame 0 uploads for 100 ms. The other 19 take 4 ms, except that frame 9 takes 5 ms."""
    with Capture(tmp_path / "a.tally") as capture:
        with capture.submit("upload"):
            capture.draw(100_000_000, pipeline="mipmaps")
        for frame in range(20):
            game_frame(capture, 2_000_000 if frame == 9 else 1_000_000)
    page = show(capture.path)
    assert page.texts("#tiles .figure")[:3] == ["19", "4.00 ms", "5.00 ms"]
    assert "1 frame of start-up (104 ms of GPU time)" in page.text("#chart-note")
    assert not page.on("#key-startup", "hidden") and "upload" not in column(page, "name")
    page.click("#frame-slowest")
    assert chosen_frame(page) == 9

    page.click("#chart", 60, 60)
    assert page.text("#frame-summary").startswith("Frame 0 (start-up): GPU 104 ms")
    page.click("#tree-frame")
    assert rows(page, "gpu_time_ns")[1] == ("upload", "100 ms")
    page.click("#frame-next")
    assert page.text("#frame-summary").startswith("Frame 1: ")

    for options in (["--skip", "0"], ["--names", "exact"]):
        page = show(capture.path, *options)
        assert page.texts("#tiles .figure")[:3] == ["20", "4.00 ms", "104 ms"]
        assert page.on("#key-startup", "hidden")


def test_a_finding_leads_to_its_frame_and_path(show, game):
    page = show(game)
    assert "frame 13" in page.text("#findings li")
    page.click("#findings button")
    assert chosen_frame(page) == 13 and page.text("#scope strong").startswith("shadows")
    assert column(page, "gpu_time_ns") == ["12.0 ms", "9.00 ms", "9.00 ms"]


def test_each_slow_frame_finding_leads_to_its_own_frame(show, tmp_path):
    """Frames take 4 ms. The three slowest are frame 5 (14 ms), 15 (13 ms) and 30 (12 ms).

    Frame 15 gets no finding, because it has the same recurring upload as frame 5. So the second
    finding is about the third slowest frame.
    """
    uploads_ms = {5: 10, 15: 9, 25: 7, 35: 7}
    with Capture(tmp_path / "a.tally") as capture:
        for frame in range(40):
            if frame in uploads_ms:
                with capture.submit("upload"):
                    capture.segment(uploads_ms[frame] * 1_000_000)
            game_frame(capture, 9_000_000 if frame == 30 else 1_000_000)
    page = show(capture.path)
    findings = page.texts("#findings li")
    assert len(findings) == 2
    for place, (frame, time) in enumerate([(5, "14.0 ms"), (30, "12.0 ms")]):
        assert f"frame {frame}" in findings[place]
        page.click(f"#findings li:nth-child({place + 1}) button")
        assert chosen_frame(page) == frame and column(page, "gpu_time_ns")[0] == time


@pytest.mark.once
def test_the_page_formats_numbers_as_the_text_report_does(show, game):
    """tests/unit/test_units.c checks the C functions against the same examples."""
    header = Path(__file__).parents[1] / "unit" / "units_examples.h"
    examples = [json.loads(f"[{row}]") for row in re.findall(r'{(".*)},', header.read_text())]
    assert len(examples) > 30
    page = show(game)
    for unit, value, text in examples:
        call = f"formatShare({value})" if unit == "share" else f"formatValue({value}, {unit!r})"
        assert page.evaluate(call) == text.replace(" us", " \u00b5s"), call


@pytest.mark.once
def test_a_frame_is_chosen_by_click_key_button_or_number(show, game):
    page = show(game)
    page.click("#chart", 58 + 13.5 * (page.on("#chart", "clientWidth") - 62) / 20, 60)
    assert chosen_frame(page) == 13
    page.press("End", "ArrowRight", "ArrowLeft", "ArrowLeft")
    assert chosen_frame(page) == 17
    type_frame(page, 4)
    assert page.text("#frame-summary").startswith("Frame 4:")
    type_frame(page, 99)
    assert "no timeline of frame 99" in page.text("#timeline-note")

    page.click("#frame-slowest")
    page.click("#tree-frame")
    assert column(page, "name")[:2] == ["frame 13", "shadows"]
    assert column(page, "gpu_time_ns")[:2] == ["12.0 ms", "9.00 ms"]


@pytest.mark.once
def test_the_timeline_zooms_and_pans(show, game):
    """The shadows end at 1 ms, the lighting at 4 ms, and the axis at the present call at 5 ms."""
    page = show(game)
    assert [label_at(page, 0.15), label_at(page, 0.25)] == ["shadows", "lighting"]
    page.press("Escape", "+")
    assert label_at(page, 0.15) == "lighting"
    page.press("a", "a", "a", "a", "a")
    assert label_at(page, 0.3) == "shadows"
    page.press("Enter")
    assert label_at(page, 0.9) == "shadows"

    page.mouse("mousePressed", "#timeline", 1100, 10, button="left", clickCount=1)
    page.mouse("mouseMoved", "#timeline", 200, 10, button="left")
    page.mouse("mouseReleased", "#timeline", 200, 10, button="left", clickCount=1)
    assert label_at(page, 0.5) == "lighting"

    page.click("#zoom-fit")
    page.mouse("mouseWheel", "#timeline", TIMELINE_LEFT, 10, deltaX=0, deltaY=-100,
               modifiers=CONTROL)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert label_at(page, 0.3) == "shadows"


@pytest.mark.once
def test_the_tree_sorts_and_searches(show, game):
    page = show(game)
    sort_by(page, "ia_vertices")
    assert column(page, "ia_vertices") == ["936", "900", "900", "36", "30", "6"]
    sort_by(page, "ia_vertices")
    assert column(page, "ia_vertices") == ["936", "36", "6", "30", "900", "900"]
    sort_by(page, "ia_vertices")
    assert column(page, "name")[1] == "shadows"

    page.click("#tree-collapse")
    assert column(page, "name") == ["frame"]
    page.press("/", *"LAMPS")
    assert column(page, "name") == ["frame", "lighting", "lamps"]
    page.press("x")
    assert column(page, "name") == [] and page.text("#tree-count") == "0 of 6 rows"


@pytest.mark.once
def test_every_part_can_be_used_with_the_keyboard_alone(show, game):
    page = show(game)

    def tab_to(selector):
        for _ in range(40):
            page.press("Tab")
            if page.evaluate(f"document.activeElement.matches({selector!r})"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#frame-slowest")
    page.press("Enter")
    tab_to("#chart")
    page.press("ArrowRight")
    assert page.on("#chart", "ariaValueNow") == "14"

    tab_to("#timeline")
    page.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowRight")
    assert page.text("#scope strong") == "lighting/lamps"
    details = dict(zip(page.texts("#scope dt"), page.texts("#scope dd")))
    assert {"pipeline": "lamps", "start": "3.00 ms", "ia_vertices": "6"}.items() <= details.items()

    tab_to("#tree tbody tr")
    page.press("ArrowDown", "ArrowLeft")
    assert column(page, "name") == ["frame", "lighting", "shadows", "depth"]
    page.press("ArrowDown", "Enter")
    assert page.text("#scope strong") == "shadows"


@pytest.mark.once
def test_light_and_dark_follow_the_system_and_the_button(show, game):
    def brightness(page):
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness(show(game, scheme="light")) > 200
    page = show(game, scheme="dark", width=400)
    drawn_dark = page.on("#timeline", "toDataURL()")
    assert brightness(page) < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    page.click("#theme")
    assert brightness(page) > 200 and page.on("#timeline", "toDataURL()") != drawn_dark


def test_names_are_shown_as_text_and_never_as_markup(show, tmp_path):
    page = show(write_names(tmp_path / "a.tally"), "--sort", "order", "--names", "exact")
    escapes = {code: f"\\x{code:02x}" for code in range(32)}
    wanted = [name.translate(escapes) for name in NAMES.values()]
    assert page.text("#program") == "</script><b>\\x1b[31m"
    assert column(page, "name")[2::2] == wanted
    page.click("#tree-frame")
    assert column(page, "name")[2::2] == column(page, "pipeline")[3::2] == wanted
    assert page.texts("img, b") == []

    page = show(tmp_path / "a.tally", "--sort", "order")
    for tree in ("#tree-all", "#tree-frame"):
        page.click(tree)
        assert column(page, "name")[1::2] == column(page, "name")[2::2] == wanted
    page.click("#tree tbody tr:nth-child(8) .name")
    assert f"commands/{wanted[3]}" in page.texts("#scope dd") and page.texts("img, b") == []


def test_an_unmeasured_value_is_a_dash_with_a_reason(show, tmp_path):
    capture = Capture(tmp_path / "a.tally", lacks=["time"])
    with capture.call(), capture.scope("command_buffer", "commands", time="absent"):
        for name, values in [("seen", {"ia_vertices": 3}),
                             ("unseen", {"missing": "all", "flags": "program_query"})]:
            with capture.label(name, time="absent", flags="no_timestamps"):
                capture.segment(draws=1, **values)
    capture.present()
    capture.flush()
    capture.die()
    page = show(capture.path)
    assert column(page, "ia_vertices") == ["–", "3", "–"]
    assert page.texts("#tiles .figure")[1] == "–"
    assert "program_query" in column(page, "flags")[2]
    assert page.texts("#absences li") != []
    assert "only in the tree: 3 scopes" in page.text("#timeline-note")
    assert "is incomplete" in page.text("#warnings")


def test_a_partial_time_is_marked(show, tmp_path):
    page = show(with_uploads(tmp_path / "a.tally"))
    assert page.texts("#tiles .figure")[1].split() == ["≥", "2.00", "ms"]
    assert "GPU time is partial" in page.text("#warnings")
    assert column(page, "flags")[0] == "partial"


def test_the_options_of_report_apply_to_the_page(show, game):
    page = show(game, "--frames", "10-14", "--path", "shadows", "--depth", "0", "--define",
                "twice=ia_vertices*2;less=-ia_vertices/7", "--counters", "twice,less")
    assert page.texts("#tiles .figure")[0] == "5"
    assert page.texts("#tree th") == [
        "name", "gpu_time_ns", "share", "calls", "twice", "less", "kind"]
    assert column(page, "name") == ["frame", "shadows"]
    assert column(page, "twice") == ["1,872", "1,800"]
    page.click("#tree-frame")
    assert column(page, "twice")[0] == "1,872"
    assert page.on("#tree td:nth-child(6)", "title") == "-133.714"
    refused = harness.tool("report", "-f", "html", "--group", "kind", game, status=2)
    assert "cannot be used with --format html" in refused.stderr


def test_a_baseline_has_only_means(show, game, tmp_path):
    harness.tool("report", "--format", "json", "-o", tmp_path / "base.json", game)
    page = show(tmp_path / "base.json")
    assert column(page, "ia_vertices")[0] == "936"
    assert page.on("#chart", "offsetParent") is None


def test_a_capture_without_frames_still_opens(show, tmp_path):
    Capture(tmp_path / "a.tally").close()
    assert show(tmp_path / "a.tally").texts("#tiles .figure")[:2] == ["0", "–"]


@pytest.mark.parametrize("frames, draws",
                         [pytest.param(10_000, 50, marks=pytest.mark.once), (34_000, 1)])
def test_a_long_capture_gives_a_bounded_page_with_its_slowest_frame(show, tmp_path, frames, draws):
    slow = 7777
    with Capture(tmp_path / "a.tally") as capture:
        for count, draw_ns in [(slow, 1000), (1, 5000), (frames - slow - 1, 1000)]:
            with capture.repeat(count):
                with capture.submit(), capture.repeat(draws):
                    capture.draw(draw_ns, ia_vertices=3)
                capture.present()
    page = show(capture.path)
    assert (tmp_path / "report.html").stat().st_size < 20 << 20
    assert page.texts("#tiles .figure")[0] == f"{frames:,}"
    spacing = int(re.search(r"timelines for 1 frame in (\d+) ", page.text("#chart-note"))[1])
    assert ("slowest of every 2 frames" in page.text("#chart-note")) == (frames > 32768)

    page.click("#frame-slowest")
    page.click("#tree-frame")
    assert chosen_frame(page) == slow and column(page, "ia_vertices")[0] == str(3 * draws)
    page.click("#frame-next")
    assert chosen_frame(page) == slow - slow % spacing + spacing
    type_frame(page, 7779)
    assert "--frames 7779" in page.text("#timeline-note")


def test_a_huge_frame_is_truncated_with_a_note(show, tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.submit(), capture.repeat(40_000):
        capture.draw(10, ia_vertices=3)
    page = show(capture.path)
    assert rows(page, "calls") == [("frame", "1"), ("vkCmdDraw", "40,000")]
    page.click("#tree-frame")
    assert page.text("#tree-legend") == "", "the omitted draws are no (self)"

    page = show(capture.path, "--names", "exact")
    assert "too large" in page.text("#timeline-note")
    assert "paths with the least GPU time" in page.text("#warnings")
    assert page.text("#tree-count") == "20,001 rows"
    page.click("#tree-expand")
    page.click("#tree-more")
    assert len(column(page, "name")) == 600 and column(page, "draws")[0] == "40,000"
