"""The HTML report's chart and timeline."""

import re

import pytest

from browser import CONTROL
from captures.tally import NOTE, Capture
from report_page import (TIMELINE_LEFT, address, bar_x, chosen_frame, chosen_rows, click_text,
                         colour_at, column, details, drawn_texts, names, rows, terms, type_frame)
from view_scenes import MS, game_frame, write_hitches

# In the timeline of `game`: the middle of the row of labels, in pixels.
LABEL_ROW = 106


def label_at(page, share):
    """Clicks at this fraction of the timeline's width, and returns the chosen label's path."""
    width = page.on("#timeline", "clientWidth") - TIMELINE_LEFT
    page.click("#timeline", TIMELINE_LEFT + share * width, LABEL_ROW)
    return details(page)["path"]


@pytest.mark.once
def test_the_chart_marks_late_frames_and_bars_that_it_cuts(show_in_both, tmp_path):
    """Frames last 10 ms, so they are late from 18 ms, and the axis ends at 2.5 times 10 ms."""
    page = show_in_both(write_hitches(tmp_path / "a.tally", 60, [(20, 5), (25, 9), (30, 90)]))

    def colours(y):
        return [colour_at(page, "#chart", bar_x(page, frame, 60), y) for frame in (19, 20, 25, 30)]

    assert colours(105) == ["gpu"] * 4
    assert colours(80) == ["gpu-range", "gpu-range", "late", "late"]
    assert colours(30) == [None, None, None, "late"]
    assert colours(19) == [None, None, None, "text"]
    assert "100 ms" in drawn_texts(page, "#chart")
    assert page.text("#chart-note").startswith("2 late frames, of 18.0 ms or more. ▲ marks a bar")
    for frame in 25, 30, 25:
        page.click("#frame-late")
        assert chosen_frame(page) == frame
    assert page.text("#timeline-title") == "Frame 25 (late)"


@pytest.mark.once
def test_a_submit_that_waits_for_a_burst_of_work_is_not_late(show, tmp_path):
    """Each submit has 1 ms of work. Submits 10 to 39 come at once, and the program then waits for
    them. Before submit 80 it sleeps for as long."""
    with Capture(tmp_path / "a.tally", calls=True) as capture:
        for number in range(100):
            if number == 40:
                capture.vk("vkWaitForFences", 30 * MS)
            capture.wait(cpu_ns=30 * MS * (number == 80))
            with capture.submit(meet=not 10 < number < 40):
                capture.dispatch(MS, pipeline="add")
    page = show(capture.path)
    assert [text.split(":")[0] for text in page.texts("#findings p") if "Late" in text] == [
        "Late frame 80"]
    assert [colour_at(page, "#chart", bar_x(page, frame, 100), 40) for frame in (40, 80)] == [
        "gpu-range", "late"]


def test_the_timeline_has_the_threads_and_the_names_of_pipelines(show_in_both, tmp_path):
    page = show_in_both(write_hitches(tmp_path / "a.tally", hitches=[(30, 40)]), "--names", "exact",
                        at="view=frame&frame=30")
    texts = drawn_texts(page, "#timeline")
    assert {"render (1)", "loader (2)", "frame 30  50.0 ms", "vkCreateGraphicsPipelines  40.0 ms",
            "vkCreateShaderModule  30.0 ms"} <= set(texts)
    page.on("#timeline", "focus()")
    page.press("ArrowDown", "ArrowDown")
    assert {"title": "vkCreateGraphicsPipelines", "basis": "Frame 30 only", "start": "8.00 ms",
            "span": "40.0 ms", "created": "4"}.items() <= details(page).items()
    page.press("ArrowDown", "ArrowDown", "Enter")
    assert "stone  2.00 ms" in drawn_texts(page, "#timeline")


def test_a_frame_with_too_many_calls_keeps_the_longest(show, tmp_path):
    with Capture(tmp_path / "a.tally", calls=True) as capture, capture.repeat(2):
        with capture.submit():
            capture.draw()
        with capture.repeat(5000):
            capture.vk("vkMapMemory", 1000)
        capture.vk("vkQueueWaitIdle", 5 * MS)
        capture.present()
    page = show(capture.path, at="view=frame&frame=1")
    assert "5,000 shortest calls are left out" in page.text("#timeline-note")
    assert "vkQueueWaitIdle  5.00 ms" in drawn_texts(page, "#timeline")


@pytest.mark.once
def test_the_start_up_is_in_the_chart_but_not_in_the_statistics(show, tmp_path):
    """Frame 0 uploads for 100 ms. The other 19 take 4 ms, except that frame 9 takes 5 ms."""
    with Capture(tmp_path / "a.tally") as capture:
        with capture.submit("upload"):
            capture.draw(100 * MS, pipeline="mipmaps")
        for frame in range(20):
            game_frame(capture, 2 * MS if frame == 9 else MS)
    page = show(capture.path)
    assert terms(page, "#tiles")["Frames"] == "19"
    assert "1 frame left out (104 ms of GPU time)" in page.text("#chart-note")
    assert not page.on("#key-startup", "hidden") and "mipmaps" not in page.text("#top-passes")
    page.click("#frame-slowest")
    assert chosen_frame(page) == 9

    page.click("#chart", 60, 60)
    assert page.text("#timeline-title") == "Frame 0 (start-up)"
    assert rows(page, "GPU time")[1] == ("upload", "100 ms")

    for options in (["--skip", "0"], ["--names", "exact"]):
        page = show(capture.path, *options)
        assert terms(page, "#tiles")["Frames"] == "20" and page.on("#key-startup", "hidden")


@pytest.mark.once
def test_a_frame_is_chosen_by_click_key_button_or_number(show, game):
    page = show(game)
    page.click("#chart", bar_x(page, 13, 20), 60)
    assert chosen_frame(page) == 13
    page.press("End", "ArrowRight", "ArrowLeft", "ArrowLeft")
    assert chosen_frame(page) == 17
    type_frame(page, 4)
    assert chosen_frame(page) == 4
    type_frame(page, 99)
    assert chosen_frame(page) == 19 and "no frame 99" in page.text("#notice")
    page.click("#frame-slowest")
    assert rows(page, "GPU time")[:2] == [("frame 13", "12.0 ms"), ("shadows", "9.00 ms")]
    assert page.on("#notice", "hidden")


@pytest.mark.once
def test_the_timeline_zooms_and_pans(show, game):
    """The shadows end at 1 ms, the lighting at 4 ms, and the axis at the present call at 5 ms."""
    page = show(game, at="view=frame")
    assert [label_at(page, 0.15), label_at(page, 0.25)] == ["shadows", "lighting"]
    page.press("Escape", "+")
    assert label_at(page, 0.15) == "lighting"
    page.press("a", "a", "a", "a", "a")
    assert label_at(page, 0.3) == "shadows"
    page.press("Enter")
    assert label_at(page, 0.9) == "shadows"

    page.mouse("mousePressed", "#timeline", 850, 10, button="left", clickCount=1)
    page.mouse("mouseMoved", "#timeline", 200, 10, button="left")
    page.mouse("mouseReleased", "#timeline", 200, 10, button="left", clickCount=1)
    assert label_at(page, 0.5) == "lighting"

    page.click("#zoom-fit")
    page.mouse("mouseWheel", "#timeline", TIMELINE_LEFT, 10, deltaX=0, deltaY=-100,
               modifiers=CONTROL)
    page.settle()
    assert label_at(page, 0.3) == "shadows"


@pytest.mark.once
def test_the_choice_and_the_zoom_stay_when_the_frame_changes(show, game):
    page = show(game, at="view=frame&frame=12&zoom=0-2000000")
    assert label_at(page, 0.4) == "shadows" and details(page)["GPU time"] == "1.00 ms"
    page.click("#frame-next")
    assert chosen_rows(page) == ["shadows"] and details(page)["GPU time"] == "9.00 ms"
    assert address(page)["zoom"] == "0-2000000" and "1.5 ms" in drawn_texts(page, "#timeline")


@pytest.mark.once
def test_down_in_the_timeline_stays_in_its_pass(show, tmp_path):
    """`clear` has nothing inside. The draw of `main` begins late, so that of `shadow` is nearer."""
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(4):
        with capture.submit():
            with capture.render_pass(name="shadow"):
                capture.draw(MS, pipeline="depth")
            with capture.render_pass(name="main"):
                capture.segment(3 * MS)
                capture.draw(MS, pipeline="sun")
            with capture.render_pass(name="clear"):
                capture.segment(MS)
        capture.present()
    page = show(capture.path, at="view=frame")
    page.on("#timeline", "focus()")
    steps = [(["ArrowDown"] * 4, "shadow"), (["ArrowRight", "ArrowDown"], "main/sun"),
             (["ArrowDown"], "main/sun"), (["ArrowUp", "ArrowRight", "ArrowDown"], "clear"),
             (["ArrowUp"], "commands"), (["PageUp"], "submit, Queue 0: graphics")]
    for keys, path in steps:
        page.press(*keys)
        assert details(page)["path"] == path


@pytest.mark.once
def test_a_thinned_chart_keeps_a_hitch_that_the_budget_left_out(show, tmp_path):
    """A point stands for two frames. Of those that share one with a hitch, 1002 is sampled."""
    def fifty_frames(hitch=None):
        for number in range(50):
            skip = "" if number == 2 else "not_sampled"
            with capture.submit(skip=skip, cpu_ns=0):
                capture.draw(MS)
            capture.present(499 * MS * (number == hitch), skip=skip, cpu_ns=0)
            if number % 25 == 24:
                with capture.call(NOTE, cpu_ns=0):  # which carries the lengths so far
                    pass

    with Capture(tmp_path / "a.tally", budget=0.02) as capture:
        for count, hitch in (20, None), (1, 3), (19, None), (1, 11), (639, None):
            with capture.repeat(count):
                fifty_frames(hitch)
    page = show(capture.path)
    assert page.evaluate("latePoints.map((point) => point.frame)") == [1003, 2011]
    assert page.evaluate("points.filter((point) => point.gpu === 1e6).length") == 680


def test_a_thinned_report_keeps_the_timeline_of_a_frame_that_is_late_on_the_cpu(show, tmp_path):
    page = show(write_hitches(tmp_path / "a.tally", 34_000, [(20_001, 90)]))
    assert "Of every 2 frames" in page.text("#chart-note")
    page.click("#frame-late")
    assert chosen_frame(page) == 20_001
    assert "vkCreateGraphicsPipelines  90.0 ms" in drawn_texts(page, "#timeline")


@pytest.mark.once
def test_a_click_in_a_thinned_report_opens_the_frame_of_its_bar(show, tmp_path):
    """Frames this large leave room for few timelines. Frame 77 is the slowest, and the last 32 are
    a little slower than the others, so that they take the places of the slowest."""
    with Capture(tmp_path / "a.tally") as capture:
        for count, draw_ns in (77, 1000), (1, 5000), (90, 1000), (32, 1100):
            with capture.repeat(count):
                with capture.submit(), capture.repeat(1000):
                    capture.draw(draw_ns, ia_vertices=3)
                capture.present()
    page = show(capture.path, at="view=frame")
    assert "timelines for 1 frame in 4," in page.text("#chart-note")
    for frame in 77, 77, 40, 41, 41:
        page.click("#chart", bar_x(page, frame, 200), 100)
        assert chosen_frame(page) == frame
    assert "--frames 41" in page.text("#timeline-note") and names(page) == []
    click_text(page, "#timeline-note button", "Frame 44")
    assert column(page, "ia_vertices")[0] == "3,000"


@pytest.mark.once
def test_a_long_capture_gives_a_bounded_page_with_its_slowest_frame(show, tmp_path):
    frames, slow = 10_000, 7777
    with Capture(tmp_path / "a.tally") as capture:
        for count, draw_ns in [(slow, 1000), (1, 5000), (frames - slow - 1, 1000)]:
            with capture.repeat(count):
                with capture.submit(), capture.repeat(50):
                    capture.draw(draw_ns, ia_vertices=3)
                capture.present()
    page = show(capture.path, at="view=frame")
    assert page.report.stat().st_size < 20 << 20
    spacing = int(re.search(r"timelines for 1 frame in (\d+),", page.text("#chart-note"))[1])
    x = page.evaluate(f"chart.xOfFrame({slow})")
    for _ in range(2):
        page.click("#chart", x, 60)
        assert chosen_frame(page) == slow and column(page, "ia_vertices")[0] == "150"
    page.click("#frame-next")
    assert chosen_frame(page) == slow - slow % spacing + spacing
    page.click("#chart", x - 200, 60)
    first = chosen_frame(page)
    page.click("#chart", x - 200, 60)
    assert chosen_frame(page) == first and first % spacing == 0
