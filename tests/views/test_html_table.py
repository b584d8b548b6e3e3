"""The HTML report's tree and lists: their figures, order, search and keys, and a row's details."""

import json

import pytest

import harness
from captures.tally import Capture
from report import shader_scenes
from report.report_scenes import shared_draws, table
from report_page import (choose_order, chosen_frame, chosen_rows, click_row, click_text, colour_at,
                         column, details, heading, in_sight, names, rows, type_frame, type_into)
from view_scenes import MS, game_frame, write_numbered


@pytest.mark.once
def test_the_tree_has_the_statistics_of_each_path(show, game):
    page = show(game, at="view=run")
    assert rows(page, "median", "share", "mean", "fs_invocations") == [
        ("frame", "4.00 ms", "100%", "4.40 ms", "4,196"),
        ("lighting", "3.00 ms", "68.2%", "3.00 ms", "4,196"),
        ("sun", "2.00 ms", "45.5%", "2.00 ms", "4,096"),
        ("lamps", "1.00 ms", "22.7%", "1.00 ms", "100"),
        ("shadows", "1.00 ms", "31.8%", "1.40 ms", "0"),
        ("depth", "1.00 ms", "31.8%", "1.40 ms", "0")]


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """200 frames. `scene 10` always takes 2 ms. `scene 9` takes 1 ms, but 5 ms in every tenth
    frame. `upload` runs only in frame 100, for 135 ms."""
    with Capture(tmp_path_factory.mktemp("uneven") / "a.tally") as capture:
        for frame in range(200):
            work = [("scene 9", 5 if frame % 10 == 5 else 1, 30), ("scene 10", 2, 3)]
            with capture.submit():
                for name, ms, vertices in work + [("upload", 135, 6)] * (frame == 100):
                    with capture.label(name):
                        capture.segment(ms * MS, draws=1, ia_vertices=vertices)
            capture.present()
    return capture.path


@pytest.mark.once
@pytest.mark.parametrize("key, order", [
    ("time", ["scene 10", "scene 9", "upload"]), ("median", ["upload", "scene 10", "scene 9"]),
    ("p95", ["upload", "scene 9", "scene 10"]), ("name", ["scene 9", "scene 10", "upload"]),
    ("order", ["scene 9", "scene 10", "upload"]),
    ("ia_vertices", ["scene 9", "upload", "scene 10"])])
def test_each_order_is_that_of_the_text_report(show, uneven, key, order):
    page = show(uneven, "--sort", key, at="view=run")
    assert names(page)[1:] == order and page.on("#order", "value") == key
    head, *body = table(harness.tool("report", "--sort", key, uneven).stdout, "path")
    assert rows(page, *head[1:]) == list(map(tuple, body))
    choose_order(page, "share" if key == "time" else "time")
    choose_order(page, key)
    assert names(page)[1:] == order


@pytest.mark.once
@pytest.mark.parametrize("capture", ["captures/version1/godot.tally",
                                     "captures/version1/llama-labels.tally"])
def test_a_real_programs_rows_are_those_of_the_text_report(show, capture):
    capture = harness.SOURCE / "tests" / capture
    text = harness.tool("report", "--all", capture).stdout
    page = show(capture, at="view=run&rows=pipelines")
    head, *body = table(text, "pipeline")
    body = [tuple(row[:5]) for row in body if not row[0].startswith("(")]
    assert len(body) > 5 and rows(page, *head[1:5])[:len(body)] == body
    page.click("#rows-tree")
    page.click("#tree-expand")
    head, *body = table(text, "path")
    body = [(row[0].split(" [")[0], *row[1:4]) for row in body if not row[0].startswith("(")]
    shown = [row for row in rows(page, *head[1:4]) if not row[0].startswith("(")]
    assert len(shown) > 50 and shown == body[:len(shown)]


@pytest.mark.once
@pytest.mark.parametrize("options", [["--names", "exact"], ["--path", "commands/*"]])
def test_exact_paths_have_a_row_for_each_position(show, game, options):
    page = show(game, *options)
    assert ("Exact paths are shown" in page.text("#warnings")) == ("--path" in options)
    for view in "run", "frame":
        page.click(f"#view-{view}")
        assert names(page)[1:] == [
            "commands", "lighting", "vkCmdDraw", "vkCmdDraw#2", "shadows", "vkCmdDraw"]
        assert column(page, "pipeline")[3:] == ["sun", "lamps", "", "depth"]


@pytest.mark.once
def test_merged_rows_have_calls_and_add_up(show, tmp_path):
    page = show(write_numbered(tmp_path / "a.tally", 10), at="view=run")
    assert rows(page, "median", "share", "calls", "draws") == [
        ("frame", "10.0 ms", "100%", "1", "3"),
        ("Frame #", "10.0 ms", "100%", "1", "3"),
        ("shadow", "6.00 ms", "60.0%", "2", "2"),
        ("RGBA8", "6.00 ms", "60.0%", "2", "2"),
        ("depth", "6.00 ms", "60.0%", "2", "2"),
        ("sky", "1.00 ms", "10.0%", "1", "1"),
        ("(self)", "3.00 ms", "30.0%", "", "0")]
    assert "(self) is" in page.text("#table-note")
    page.click("#rows-passes")
    assert rows(page, "median") == [("shadow", "6.00 ms"), ("Frame #", "1.00 ms")]

    # One frame has a row for each execution, and totals for its pipelines.
    page.click("#view-frame")
    page.click("#rows-tree")
    assert [row for row in rows(page, "GPU time", "draws")[1:] if row[0] != "RGBA8"] == [
        ("Frame #", "10.0 ms", "3"), ("shadow", "4.00 ms", "1"), ("depth", "4.00 ms", "1"),
        ("shadow", "2.00 ms", "1"), ("depth", "2.00 ms", "1"), ("sky", "1.00 ms", "1"),
        ("(self)", "3.00 ms", "0")]
    page.click("#rows-commands")
    assert rows(page, "GPU time") == [
        ("depth", "4.00 ms"), ("depth", "2.00 ms"), ("sky", "1.00 ms")]
    page.click("#rows-pipelines")
    assert rows(page, "GPU time", "calls", "ia_vertices") == [
        ("depth", "6.00 ms", "2", "600"), ("sky", "1.00 ms", "1", "3")]


@pytest.mark.once
def test_details_say_whether_they_are_the_runs_or_one_frames(show, tmp_path):
    page = show(write_numbered(tmp_path / "a.tally", 10), at="view=run&frame=7")
    click_row(page, "RGBA8")
    assert {"path": "Frame #/shadow/RGBA8", "basis": "Per frame, over 10 frames (0 to 9)",
            "median": "6.00 ms", "calls": "2"}.items() <= details(page).items()
    page.click("#view-frame")
    assert {"basis": "Frame 7 only, call 2 of 2", "GPU time": "4.00 ms",
            "exact path": "commands/Frame 7/shadow#2/107x64 RGBA8"}.items() <= details(page).items()
    click_row(page, "RGBA8", nth=1)
    page.click("#frame-next")
    assert {"basis": "Frame 8 only, call 1 of 2",
            "GPU time": "2.00 ms"}.items() <= details(page).items()


@pytest.mark.once
@pytest.mark.parametrize("width", [1280, 390])
def test_a_chosen_row_has_its_history_in_sight(show, game, width):
    page = show(game, at="view=run", width=width, height=700)
    click_row(page, "depth")
    assert in_sight(page, "#history") and in_sight(page, "#table [aria-selected=true] td")
    assert page.on("#history", "ariaLabel") == "Over the frames, at most 9.00 ms"
    step = page.on("#history", "clientWidth") / 20
    assert [frame for frame in range(20)
            if colour_at(page, "#history", (frame + 0.3) * step, 30) == "gpu"] == [13]
    page.click("#history", 13.5 * step, 40)
    assert chosen_frame(page) == 13 and chosen_rows(page) == ["depth"]
    assert details(page)["GPU time"] == "9.00 ms"


def test_the_history_of_a_long_run_keeps_each_rows_own_peak(show, tmp_path):
    """2,003 rows leave each one 128 bars, so 700 frames have 8 to a bar. Frame 0 has the pipelines
    that make so many rows."""
    with Capture(tmp_path / "a.tally") as capture:
        for frame in range(700):
            with capture.submit():
                for index in range(1000 * (frame == 0)):
                    capture.draw(pipeline=f"load {index}")
                for _ in range(2):
                    capture.draw(3000 if frame == 333 else 1000, pipeline="rain")
            capture.present()
    for scope in "frame/rain", "pipeline/rain":
        page = show(capture.path, at=f"view=run&scope={scope}")
        assert "Each bar is the costliest of 8 frames" in page.text("#details")
        slots = page.evaluate("historyOf(chosenNode().history).slots")
        assert [(slot["frame"], slot["value"]) for slot in slots] == [
            (333, 6000) if first == 328 else (first, 2000) for first in range(0, 700, 8)]


@pytest.mark.once
def test_search_finds_every_pipeline_that_ran(show, tmp_path):
    """`mipmaps` runs only in the start-up, and a label has the name of another pipeline."""
    with Capture(tmp_path / "a.tally") as capture:
        with capture.submit("upload"):
            capture.draw(100 * MS, pipeline="mipmaps")
        for _ in range(20):
            game_frame(capture)
    page = show(capture.path)
    page.press("/", *"LAMPS")
    assert names(page) == ["frame", "lighting", "lamps"]
    type_into(page, "#search", *"mip")
    assert names(page) == [] and page.text("#table-count") == "0 of 6 rows"
    click_text(page, "#elsewhere button", "mipmaps")
    assert chosen_rows(page) == ["mipmaps"] and "only in the start-up" in page.text("#details")
    page.click("#history", 3, 40)
    assert chosen_frame(page) == 0 and details(page)["GPU time"] == "100 ms"


@pytest.mark.once
def test_search_finds_a_pipeline_without_times_by_its_shader(show, tmp_path):
    page = show(shader_scenes.run(tmp_path / "a.tally", "time", detail="pass"),
                at="view=run&rows=pipelines")
    for query in "water.frag", "main@00000030":
        type_into(page, "#search", *query)
        assert names(page) == ["quad.vert+water.frag"]
    page.press("Enter")
    assert "times only with --detail draw" in page.text("#details")


def test_rename_changes_the_trees_and_the_lists(show, game):
    page = show(game, "--rename", "sun|lamps=light", "--rename", "^shadows$=", at="view=run")
    assert rows(page, "mean", "calls")[1:] == [
        ("lighting", "3.00 ms", "1"), ("light", "3.00 ms", "2"), ("depth", "1.40 ms", "1")]
    page.click("#view-frame")
    assert names(page)[1:] == ["lighting", "light", "light", "depth"]
    page.click("#rows-pipelines")
    assert rows(page, "GPU time") == [("light", "3.00 ms"), ("depth", "1.00 ms")]
    click_row(page, "light")
    assert page.on("#history", "ariaLabel") == "Over the frames, at most 3.00 ms"


def test_a_number_that_begins_to_change_late_in_a_large_capture_is_folded(show, tmp_path):
    """The first 300,000 scopes all belong to level 1."""
    with Capture(tmp_path / "a.tally") as capture:
        for level, frames in (1, 300), (2, 100):
            with capture.repeat(frames):
                with capture.submit(), capture.label(f"level {level}"), capture.repeat(1000):
                    capture.draw(pipeline="rock")
                capture.present()
    page = show(capture.path, at="view=run")
    assert names(page) == ["frame", "level #", "rock"]
    data = json.loads(page.text("#frames"))
    assert len(data["points"]) == 400 and data["history"]["slots"] == 200


@pytest.mark.once
def test_a_batch_stands_for_its_dispatches(show, tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(4), capture.submit():
        with capture.scope("batch", "add", pipeline="add"), capture.repeat(3):
            capture.dispatch(MS, pipeline="add")
    page = show(capture.path, at="view=run&rows=tree")
    assert rows(page, "median", "calls")[1:] == [("add", "3.00 ms", "3")]
    page.click("#view-frame")
    page.click("#rows-commands")
    assert rows(page, "GPU time") == [("add", "1.00 ms")] * 3
    click_row(page, "add", nth=1)
    assert details(page)["exact path"] == "commands/add/vkCmdDispatch#2"
    page.click("#rows-tree")
    assert rows(page, "GPU time", "calls")[1:] == [("add", "3.00 ms", "3")]
    assert chosen_rows(page) == ["add"]
    page.click("#view-run")
    assert chosen_rows(page) == ["add"] and page.texts("#history") == [""]


@pytest.mark.once
def test_work_that_overlaps_on_two_queues_adds_up_too(show, tmp_path):
    """Two queues start together and take 4 and 3 ms, so they share 3 of the frame's 4 ms."""
    with Capture(tmp_path / "a.tally", queues=["graphics", "compute"]) as capture:
        for frame in range(4):
            for queue, (name, ms) in enumerate([("scene", 4), ("particles", 3)]):
                with capture.submit(name, queue, at=frame * 10 * MS):
                    capture.segment(ms * MS)
            capture.present()
    page = show(capture.path)
    for view, time in ("run", "mean"), ("frame", "GPU time"):
        page.click(f"#view-{view}")
        assert rows(page, time)[1:] == [
            ("scene", "4.00 ms"), ("particles", "3.00 ms"), ("(overlap)", "-3.00 ms")]


@pytest.mark.once
def test_estimated_rows_are_marked(show, tmp_path):
    page = show(shared_draws(tmp_path / "a.tally", 8), at="view=run")
    for _, kind, time in rows(page, "kind", "mean"):
        assert kind == "" or ("~" in time) == (kind == "draw")
        assert kind != "draw" or time.startswith("?")  # none takes 5 us
    assert "~ marks" in page.text("#table-note") and "? marks" in page.text("#table-note")


@pytest.mark.once
def test_a_heading_sorts_and_the_order_of_execution_is_one_choice_away(show, game):
    page = show(game, at="view=run")
    page.click(heading(page, "ia_vertices"))
    assert column(page, "ia_vertices") == ["936", "900", "900", "36", "30", "6"]
    page.click(heading(page, "ia_vertices"))
    assert column(page, "ia_vertices") == ["936", "36", "6", "30", "900", "900"]
    assert page.on(heading(page, "ia_vertices"), "ariaSort") == "ascending"
    assert page.texts("#order option")[1] == "in order of execution"
    choose_order(page, "order")
    assert names(page)[1] == "shadows" and page.texts("#table [aria-sort]") == []
    page.click("#tree-collapse")
    assert names(page) == ["frame", "shadows", "lighting"]


# The headings of the columns whose figures can be read, and how many of those are partly hidden.
READABLE = """(() => {
    const cells = [...document.querySelector("#table tbody tr").cells];
    const left = cells[0].getBoundingClientRect().right;
    const right = document.getElementById("table-box").getBoundingClientRect().right;
    const seen = cells.filter((cell) => !cell.matches(".text")).map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell.firstChild);
        return [cell, range.getBoundingClientRect()];
    }).filter(([cell, box]) => box.right > left && box.left < right &&
                               getComputedStyle(cell).color !== "rgba(0, 0, 0, 0)");
    const headings = document.querySelectorAll("#table th");
    return [seen.map(([cell]) => headings[cell.cellIndex].textContent),
            seen.filter(([, box]) => box.left < left || box.right > right).length];
})()"""


@pytest.mark.once
def test_no_part_of_a_number_shows_beside_the_sticky_names(show_in_both, game):
    page = show_in_both(game, at="view=run&order=fs_invocations", width=500)
    assert "fs_invocations" in page.evaluate(READABLE)[0]
    for left in 17, 45, 130, 222:
        page.evaluate(f"document.getElementById('table-box').scrollLeft = {left}")
        page.settle()
        assert page.evaluate(READABLE)[1] == 0, left
    page.on("#table tbody tr", "focus()")
    page.press("ArrowUp")
    for _ in range(6):
        page.press("ArrowLeft")
        readable, partly_hidden = page.evaluate(READABLE)
        assert page.evaluate("document.activeElement.textContent") in readable
        assert partly_hidden == 0
    page.press("Enter")
    assert page.on("#order", "value") == "median"


@pytest.mark.once
def test_one_tab_leads_from_the_search_to_the_rows(show_in_both, game):
    page = show_in_both(game, at="view=run")
    page.press("/", "Tab")
    assert page.evaluate("document.activeElement.matches('#table tbody tr:first-child')")
    page.press("ArrowDown", "ArrowLeft")
    assert names(page) == ["frame", "lighting", "shadows", "depth"]
    page.press("ArrowDown")
    assert details(page)["path"] == "shadows"
    page.press("/", *"sun", "ArrowDown")
    assert details(page)["path"] == "lighting/sun"


def test_a_huge_frame_is_truncated_with_a_note(show, tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.submit(), capture.repeat(40_000):
        capture.draw(10, ia_vertices=3)
    page = show(capture.path, at="view=run")
    assert rows(page, "calls") == [("frame", "1"), ("vkCmdDraw", "40,000")]
    page.click("#view-frame")
    assert "too large" in page.text("#timeline-note")
    assert "(self)" not in page.text("#table-note"), "the omitted draws are no (self)"

    page = show(capture.path, "--names", "exact", at="view=run")
    assert "20,001 paths with the least cost are left out" in page.text("#table-note")
    assert page.text("#table-count") == "20,001 rows"
    page.click("#tree-expand")
    page.click("#table-more")
    assert len(names(page)) == 200 and column(page, "draws")[0] == "40,000"
    page.on("#table-box", "scrollTo(0, 9000)")
    page.settle()
    assert len(names(page)) == 300


@pytest.mark.once
def test_the_choice_stays_in_a_frame_that_lacks_it(show, uneven):
    page = show(uneven, at="view=frame&frame=100&scope=frame/upload")
    assert chosen_rows(page) == ["upload"]
    page.click("#frame-next")
    assert chosen_rows(page) == [] and "It did not run in this frame" in page.text("#details")
    type_frame(page, 100)
    assert details(page)["GPU time"] == "135 ms"
