"""`report --format html`: the first screen, and what holds for the whole page."""

import json
import re
from pathlib import Path

import pytest

import harness
from captures.tally import Capture
from report import shader_scenes
from report.report_scenes import budgeted, with_uploads
from report_page import (cells, chosen_frame, chosen_rows, click_row, colour_at, column, details,
                         drawn_texts, in_sight, names, rows, terms, type_frame, type_into)
from view_scenes import (MS, NAMES, game_frame, write_crowd, write_hitches, write_memory,
                         write_names)


def ranking(page, card):
    return [tuple(filter(None, texts)) for texts in page.each(
        f"{card} .rank", "innerText.replace('\\u00b5', 'u').split('\\n')")]


def test_the_first_screen_has_the_verdict_and_the_findings_of_the_text(show, tmp_path):
    capture = write_hitches(tmp_path / "a.tally")
    page = show(capture)
    assert page.text("#program") == "scene" and "Test GPU" in page.text("#facts")
    assert page.text("#verdict") == "Limited by the CPU outside Vulkan in 100% of the frames"
    assert terms(page, "#tiles") == {
        "Frame time": "10.0 ms", "GPU time": "2.00 ms", "GPU busy": "16.3%", "Frames": "40"}
    text = harness.tool("report", capture).stdout
    findings = re.findall(r"^\* (.*)", text.split("\nFindings\n")[1].split("\n\n")[0], re.M)
    assert page.texts("#findings p") == findings and any("Late frame 30" in f for f in findings)
    head = dict(re.findall(r"^(\S+) +(.*)", text.split("\n\n")[0], re.M))
    assert head.items() <= terms(page, "#about").items()
    assert page.text("#evidence").lower() == head["Evidence"].lower() + "."
    assert cells(page, "#totals tbody tr")[0][:3] == ["vkCreateGraphicsPipelines", "1", "90.0 ms"]


@pytest.mark.once
@pytest.mark.parametrize("size", [(1280, 720), (390, 667)])
def test_the_first_screen_holds_the_costliest_passes_and_shaders(show, tmp_path, size):
    """The water executes 1,201,000 of a frame's 1,224,320 instructions."""
    page = show(shader_scenes.run(tmp_path / "a.tally", "time,shader"),
                width=size[0], height=size[1])
    assert ranking(page, "#top-passes") == [
        ("front", "60.0 us", "60.0%"), ("back", "30.0 us", "30.0%"), ("blur", "10.0 us", "10.0%")]
    assert ranking(page, "#top-shaders")[:2] == [
        ("water.frag fragment", "98.1%"), ("sky.frag fragment", "1.6%")]
    assert "only a run without the counter group shader" in page.text("#evidence")
    for part in "#verdict", "#top-passes li:nth-child(3)", "#top-shaders li", "#findings li":
        assert in_sight(page, part), part
    for view in "overview", "run", "frame", "shaders", "memory":
        page.click(f"#view-{view}")
        assert page.evaluate("document.documentElement.scrollWidth") == size[0], view


@pytest.mark.once
def test_without_counts_a_shared_vertex_shader_does_not_lead(show, tmp_path):
    """quad.vert is in the pipelines of both the water and the sky, which take 90 us together."""
    page = show(shader_scenes.run(tmp_path / "a.tally", "time"))
    assert page.text("#verdict").startswith("Limited by")
    assert ranking(page, "#top-shaders") == [
        ("quad.vert+water.frag", "60.0 us", "60.0%"), ("quad.vert+sky.frag", "30.0 us", "30.0%"),
        ("blur blur.comp", "10.0 us", "10.0%")]


def test_a_compute_program_leads_with_its_kernels_over_the_whole_run(show, tmp_path):
    """`prepare` runs once, for 27 ms. Each of 73 submits then runs `blur` twice for 0.5 ms."""
    with Capture(tmp_path / "a.tally") as capture:
        with capture.submit():
            capture.dispatch(27 * MS, pipeline="prepare")
        with capture.repeat(73), capture.submit(), capture.repeat(2):
            capture.dispatch(MS // 2, pipeline="blur")
    page = show(capture.path)
    assert ranking(page, "#top-passes") == [
        ("blur", "73.0 ms", "73.0%"), ("prepare", "27.0 ms", "27.0%")]
    page.click("#top-passes li:nth-child(2) button")
    assert rows(page, "calls", "total", "mean") == [
        ("blur", "146", "73.0 ms", "500 us"), ("prepare", "1", "27.0 ms", "27.0 ms")]
    assert chosen_rows(page) == ["prepare"]
    assert details(page)["basis"] == "Per call, over the whole run (100 ms of GPU time)"


@pytest.mark.once
def test_a_finding_leads_to_its_frame_and_row(show_in_both, game):
    page = show_in_both(game, at="view=overview&search=lamps&rows=pipelines&zoom=5-50", height=600)
    assert "frame 13" in page.text("#findings li")
    page.click("#findings button")
    assert chosen_frame(page) == 13 and details(page)["path"].startswith("shadows")
    assert column(page, "GPU time")[:3] == ["12.0 ms", "9.00 ms", "9.00 ms"]
    assert page.on("#search", "value") == "" and len(names(page)) == 6
    assert in_sight(page, "#table [aria-selected=true] td") and in_sight(page, "#details h2")


@pytest.mark.once
@pytest.mark.parametrize("width", [1280, 390])
def test_a_finding_scrolls_to_a_row_that_is_closed_and_far_down(show, tmp_path, width):
    """The pass with the overdraw is the last of 120 labels in the order of execution."""
    with Capture(tmp_path / "a.tally", counters="time,statistics,overdraw") as capture:
        with capture.repeat(4):
            with capture.submit():
                for index in range(119):
                    with capture.label(f"step {index}"):
                        capture.segment(10_000)
                with capture.label("fog"), capture.render_pass(64, 64, name="layers"):
                    capture.segment(9 * MS, draws=1, fs_invocations=64 * 64 * 20)
            capture.present()
    page = show(capture.path, "--sort", "order", width=width, height=700)
    assert "overdraw in fog/layers" in page.text("#findings li")
    page.click("#findings button")
    assert chosen_rows(page) == ["layers"] and page.on("#search", "value") == ""
    assert in_sight(page, "#table [aria-selected=true] td") and in_sight(page, "#details h2")
    page.click("#table-earlier")
    assert names(page)[:2] == ["frame", "step 0"]


@pytest.mark.once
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
                    capture.segment(uploads_ms[frame] * MS)
            game_frame(capture, 9 * MS if frame == 30 else MS)
    page = show(capture.path)
    findings = page.texts("#findings p")
    assert len(findings) == 2
    for place, (frame, time) in enumerate([(5, "14.0 ms"), (30, "12.0 ms")]):
        page.click("#view-overview")
        page.click(f"#findings li:nth-child({place + 1}) button")
        assert chosen_frame(page) == frame and column(page, "GPU time")[0] == time
        assert page.texts("#frame-findings p") == [findings[place]]


@pytest.mark.once
def test_a_late_frames_finding_leads_to_the_earlier_work_that_it_names(show, tmp_path):
    """A frame waits for the one before it. `bake` takes 10 ms, but 100 ms in frame 20."""
    with Capture(tmp_path / "a.tally", calls=True) as capture:
        for frame in range(40):
            capture.vk("vkWaitForFences", (100 if frame == 21 else 10) * MS)
            with capture.submit(cpu_ns=0, meet=False), capture.label("bake"):
                capture.draw((100 if frame == 20 else 10) * MS)
            capture.present(cpu_ns=0, meet=False)
    page = show(capture.path)
    [finding] = page.texts("#findings p")
    assert finding.startswith("Late frame 21") and "of frame 20 ran for 100 ms" in finding
    page.click("#findings button")
    assert chosen_frame(page) == 20 and details(page)["GPU time"] == "100 ms"
    assert page.texts("#frame-findings p") == [finding]


def test_the_memory_view_has_the_heaps_over_time_and_the_largest_resources(show, tmp_path):
    page = show(write_memory(tmp_path / "a.tally"))
    assert terms(page, "#tiles")["Memory"] == "80.0 MiB"
    page.click("#view-memory")
    assert [row[:3] + row[4:] for row in cells(page, "#heaps tbody tr")] == [
        ["heap 0 (device)", "64.0 MiB", "64.0 MiB", "1.00 GiB", "6.2%"],
        ["heap 1 (host)", "16.0 MiB", "8.00 MiB", "512 MiB", "3.1%"],
        ["all heaps", "80.0 MiB", "72.0 MiB", "", ""]]
    assert cells(page, "#resources tbody tr") == [
        ["<b>atlas ", "64.0 MiB", "1", "0", "sampled"],
        ["staging ", "8.00 MiB", "1", "1", "transfer_src"]]
    # Each of the 256 steps is 1.25 ms, so 105 and 205 ms lie at the ends of steps 83 and 163.
    totals = json.loads(page.text("#report"))["memory"]["totals"]
    assert [bytes >> 20 for bytes in totals[1]["history"]] == [0] * 83 + [16] * 81 + [0] * 92
    assert [bytes >> 20 for bytes in totals[2]["history"]] == [64] * 83 + [80] * 81 + [64] * 92
    host = "#heaps canvas:nth-of-type(2)"
    width = page.on(host, "clientWidth")
    assert [colour_at(page, host, width * share, 40) for share in (0.2, 0.5, 0.8)] == [
        None, "gpu-range", None]


def test_a_budget_shows_what_it_left_out_and_what_sampling_cost(show, tmp_path):
    page = show(budgeted(tmp_path / "a.tally", bursts=9, sampled_length_ppm=1_120_000))
    assert terms(page, "#tiles")["Frames"] == "50" and "150 not sampled" in page.text("#tiles")
    assert "12.0%" in terms(page, "#about")["Sampling"]
    page.click("#view-frame")
    assert chosen_frame(page) % 4 == 3
    type_frame(page, 5)
    assert page.text("#timeline-note").startswith("The budget did not sample frame 5.")
    assert "frame time 1.00 ms" in page.text("#frame-summary")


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
def test_light_and_dark_follow_the_system_and_the_button(show, game):
    def brightness(page):
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness(show(game, scheme="light")) > 200
    page = show(game, scheme="dark", at="view=frame")
    drawn_dark = page.on("#timeline", "toDataURL()")
    assert brightness(page) < 50
    page.click("#theme")
    assert brightness(page) > 200 and page.on("#timeline", "toDataURL()") != drawn_dark


def test_names_are_shown_as_text_and_never_as_markup(show_in_both, tmp_path):
    capture = write_names(tmp_path / "a.tally")
    escapes = {code: f"\\x{code:02x}" for code in range(32)}
    wanted = [name.translate(escapes) for name in NAMES.values()]
    page = show_in_both(capture, "--sort", "order", "--names", "exact")
    assert page.text("#program") == "</script><b>\\x1b[31m"
    for view in "run", "frame":
        page.click(f"#view-{view}")
        assert names(page)[2::2] == column(page, "pipeline")[3::2] == wanted
    assert page.texts("img, b") == []

    page = show_in_both(capture, "--sort", "order")
    for view in "run", "frame":
        page.click(f"#view-{view}")
        assert names(page)[1::2] == names(page)[2::2] == wanted
    click_row(page, wanted[3])
    page.reload()
    assert details(page)["exact path"] == f"commands/{wanted[3]}" and page.texts("img, b") == []


@pytest.mark.once
def test_a_right_to_left_name_leaves_the_next_number_alone(show_in_both, tmp_path):
    name = "צל רך"
    with Capture(tmp_path / "a.tally") as capture:
        with capture.repeat(20):
            with capture.submit(), capture.render_pass(64, 64, name=name):
                capture.segment(MS, draws=1, ia_primitives=9000, vs_invocations=27_000)
            capture.present()
    page = show_in_both(capture.path)
    assert f"{name}: 3.0 vertices" in "".join(page.texts("#findings p"))
    left_edges = """(wanted) => wanted.map((text) => {
        const finding = [...document.querySelectorAll("#findings p")].find(
            (node) => node.textContent.includes("3.0 vertices"));
        const nodes = document.createTreeWalker(finding, NodeFilter.SHOW_TEXT), range = new Range();
        while (!nodes.nextNode().data.includes(text));
        range.setStart(nodes.currentNode, nodes.currentNode.data.indexOf(text));
        range.setEnd(nodes.currentNode, range.startOffset + text.length);
        return range.getBoundingClientRect().left;
    })"""
    of_name, of_number = page.evaluate(f"({left_edges})({json.dumps([name, '3.0'])})")
    assert of_name < of_number


@pytest.mark.once
def test_long_names_have_tooltips_and_slices_isolate_their_names(show, tmp_path):
    long_name, hebrew = "a very long name " * 10 + "end", "צל"
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(4):
        with capture.submit(), capture.label(hebrew), capture.render_pass(name=long_name):
            capture.draw(MS, pipeline="haze")
        capture.present()
    page = show(capture.path, width=700)
    assert page.on("#top-passes .rank", "title") == long_name
    page.click("#view-frame")
    assert page.on("#table tbody tr:nth-child(3) td", "title").endswith(f"/{long_name}")
    assert f"\u200e\u2067{hebrew}\u2069  1.00 ms" in drawn_texts(page, "#timeline")
    page.mouse("mouseMoved", "#timeline", 400, page.on("#timeline", "clientHeight") - 36)
    page.settle()
    assert page.text("#tooltip") == f"{long_name}\nrender_pass, 1.00 ms"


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
    assert page.text("#verdict") == "GPU time was not measured"
    assert page.texts("#absences li") != [] and "is incomplete" in page.text("#warnings")
    page.click("#view-run")
    assert column(page, "ia_vertices") == ["–", "3", "–"]
    assert "program_query" in column(page, "flags")[2]
    page.click("#view-frame")
    assert "only in the table: 3." in page.text("#timeline-note")


@pytest.mark.once
def test_a_partial_time_is_marked(show, tmp_path):
    page = show(with_uploads(tmp_path / "a.tally"))
    assert terms(page, "#tiles")["GPU time"] == "≥ 2.00 ms"
    assert "GPU time is partial" in page.text("#warnings")
    page.click("#view-run")
    assert column(page, "flags")[0] == "partial"


def test_the_options_of_report_apply_to_the_page(show, game):
    page = show(game, "--frames", "10-14", "--path", "shadows", "--depth", "0", "--define",
                "twice=ia_vertices*2;less=-ia_vertices/7", "--counters", "twice,less",
                at="view=run")
    assert page.text("#table-caption") == "Per frame, over 5 frames (10 to 14)."
    assert page.texts("#table th") == [
        "path", "median", "p95", "share", "mean", "twice", "less", "kind"]
    assert rows(page, "twice") == [("frame", "1,872"), ("shadows", "1,800")]
    page.click("#view-frame")
    assert column(page, "twice")[0] == "1,872"
    assert page.on("#table td:nth-child(5)", "title") == "-133.714"
    for options, error in [(["-f", "html", "--group", "kind"], "cannot be used with --format html"),
                           (["--source-dir", "."], "--source-dir needs --format html"),
                           (["-f", "html", "--source-dir", game], "Not a directory")]:
        assert error in harness.tool("report", *options, game, status=2).stderr


@pytest.mark.parametrize("command", [["report", "--format", "json"], ["baseline"]])
def test_a_baseline_has_the_statistics_and_no_frames(show, tmp_path, command):
    capture = shader_scenes.run(tmp_path / "a.tally", "time,shader")
    harness.tool(*command, "-o", tmp_path / "base.json", capture)
    page = show(tmp_path / "base.json", at="view=frame&frame=3")
    assert page.on("#chart", "offsetParent") is None and page.on("#view-frame", "hidden")
    assert ranking(page, "#top-passes")[0] == ("front", "60.0 us", "60.0%")
    page.click("#top-passes .rank")
    assert details(page)["median"] == "60.0 µs" and page.texts("#history") == []
    page.click("#view-memory")
    assert "A baseline has no memory" in page.text("#memory")
    page.click("#view-shaders")
    assert "baseline has no shader" in page.text("#shader")


def test_a_capture_without_frames_still_opens(show, tmp_path):
    Capture(tmp_path / "a.tally").close()
    page = show(tmp_path / "a.tally")
    assert page.text("#verdict") == "No frames" and "no complete frame" in page.text("#evidence")
    for view in "shaders", "memory", "run":
        page.click(f"#view-{view}")
    assert names(page) == ["frame"]


@pytest.mark.once
def test_the_costliest_of_2000_draws_is_the_first_row_of_the_list(show, tmp_path):
    page = show(write_crowd(tmp_path / "a.tally"), at="view=run")
    assert names(page)[:3] == ["frame", "pass 19", "pass 18"]
    page.click("#rows-commands")
    assert rows(page, "median", "in")[:2] == [
        ("mesh 11.14", "900 us", "pass 11"), ("mesh 19.0", "200 us", "pass 19")]
    assert page.text("#table-count") == "2,000 rows"
    page.click("#view-frame")
    assert rows(page, "GPU time")[0] == ("mesh 11.14", "900 us")
    page.click("#rows-pipelines")
    assert rows(page, "GPU time")[0] == ("mesh 11.14", "900 us")
    type_into(page, "#search", *"h 0.99")
    assert names(page) == ["mesh 10.99", "mesh 0.99"]
