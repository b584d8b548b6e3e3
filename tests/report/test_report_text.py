"""The text of `vktally report`: what it shows, and how it behaves on a terminal."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import pytest

import harness
from captures.tally import Capture
from harness import tool
from report_scenes import game, game_frame, table

NAMES = ['say "hi", you', "two\nlines", "\x1b[31mred\x1b]0;title\x07", "<script>&</script>",
         "=1+1", "a|b `c` \\| @someone", "caf\udce9", "日本語のラベル" * 9, "x\u202ey", "a/b"]


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    return game(tmp_path_factory.mktemp("text") / "game.tally")


def named(path, fragments=100):
    """A capture with a render pass and a pipeline for each of the awkward NAMES."""
    with Capture(path, device=NAMES[2], program=NAMES[1]) as capture, capture.repeat(5):
        with capture.submit():
            for name in NAMES:
                with capture.render_pass(2, 2, name):
                    capture.draw(pipeline=name, fs_invocations=fragments)
        capture.present()
    return path


def names(*arguments, title="path"):
    return [row[0] for row in table(tool("report", *arguments).stdout, title)[1:]]


def on_terminal(*arguments, columns=80, rows=24, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    environment = harness.change_environment(harness.clean_environment(), {
        "TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": None, "COLUMNS": None, **variables})
    with subprocess.Popen([harness.TOOL, *map(str, arguments)], stdout=theirs, env=environment):
        os.close(theirs)
        output = b""
        try:
            while block := os.read(ours, 65536):
                output += block
        except OSError:  # Linux gives EIO, not end of file, once the other side has closed
            pass
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def width(line):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)


def test_the_tree_is_followed_by_the_most_costly_pipelines(capture):
    text = tool("report", capture).stdout
    assert "Test GPU" in text and "10 (0-9)" in text and "10.0 us median" in text
    rows = table(text, "path")
    assert rows[0][:6] == ["path", "median", "p95", "share", "draws", "ia_vertices"]
    assert rows[3][:8] == ["forward", "7.00 us", "7.00 us", "70.0%", "2", "630", "10,240", "2.50"]
    assert "\n    forward " in text
    assert table(text, "pipeline")[1][:4] == ["terrain", "6.00 us", "6.00 us", "60.0%"]
    assert text.index("\npath ") < text.index("\npipeline ")


def test_order_depth_paths_and_rows_can_be_chosen(capture):
    labels = ("--depth", 1, capture)
    assert names(*labels) == ["frame", "main", "post", "shadows"]
    assert names("--sort", "order", *labels)[1:] == ["shadows", "main", "post"]
    assert names("--sort", "IA_vertices", *labels)[1:] == ["main", "shadows", "post"]
    assert names("--sort", "name", "--group", "pipeline", capture, title="pipeline") == [
        "blur", "depth only", "sky", "terrain"]
    assert names("--path", "FOR*", "--depth", 0, capture)[1:] == ["main", "forward"]
    assert names("--path", "shadows", capture, title="pipeline") == ["depth only"]
    assert names("--top", 1, capture) == ["frame", "main (+1)", "(2 more)"]
    assert names("--frame", 3, capture)[1:4] == ["shadows", "depth", "depth only"]
    assert names("--frame", 3, "--names", "exact", capture)[1:5] == [
        "commands", "shadows", "depth", "vkCmdDraw [depth only]"]
    rows = table(tool("report", "--counters", "cs_invocations, overdraw", capture).stdout, "path")
    assert rows[0][4:] == ["cs_invocations", "overdraw"] and rows[1][4:] == ["4,096", "-"]


@pytest.mark.parametrize("options, message", [
    (["--path", "nowhere"], 'no path matches "nowhere"'),
    (["--counters", "fs_invocation"], "fs_invocations"),
    (["--counters", "samples_passed"], "samples_passed was not collected"),
    (["--sort", "speed"], "time, median, p95, name, order or a counter"),
    (["--group", "colour"], "pipeline"),
    (["--define", "x=draws+*2"], "column 9"),
    (["--frame", 1, "--skip", 1], "cannot be combined with"),
])
def test_an_invalid_option_gets_a_helpful_error(capture, options, message):
    done = tool("report", *options, capture, status=2)
    assert message in done.stderr and done.stdout == ""


def test_the_layers_overhead_is_shown(tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        game_frame(capture)
        capture.cost(worker_cpu_ns=3_000_000, submit_cpu_ns=8000, submits=4, host_bytes=1 << 20,
                     device_bytes=1 << 20, dropped_samples=7)
    assert ("Overhead 2.00 us per submit, 3.00 ms of worker CPU time, 2.00 MiB plus the "
            "driver's memory, "
            "7 dropped samples") in " ".join(tool("report", capture.path).stdout.split())


def test_colour_is_used_only_on_a_terminal_that_allows_it(capture):
    assert "\x1b[" in on_terminal("report", capture)
    assert "\x1b" not in on_terminal("report", capture, NO_COLOR=1)
    assert "\x1b" not in on_terminal("report", capture, TERM="dumb")
    assert "\x1b" not in tool("report", capture).stdout
    assert "█" in on_terminal("report", capture)
    assert on_terminal("report", capture, LC_ALL="C").isascii()


@pytest.mark.parametrize("columns", [40, 60, 80, 120])
def test_no_line_is_wider_than_the_terminal(tmp_path, columns):
    base, new = named(tmp_path / "a.tally"), named(tmp_path / "b.tally", 200)
    for arguments in (["report", "--all", base], ["diff", "--fail-above=draws=0", base, new]):
        lines = on_terminal(*arguments, columns=columns, NO_COLOR=1).splitlines()
        assert len(lines) > 20 and max(map(width, lines)) <= columns


def test_long_names_keep_the_columns_aligned_in_a_pipe(tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(5):
        with capture.submit():
            for length in (5, 80, 180):
                capture.draw(20_000, pipeline="p" * length)
        capture.present()
    rows = [line for line in tool("report", capture.path).stdout.splitlines() if "ppppp" in line]
    # In the tree, names are indented by 2. The headings of both tables are narrower than a time.
    assert [row.index("20.0 us") for row in rows] == [184] * 3 + [182] * 3


def test_the_first_screen_has_the_costly_paths_and_pipelines(tmp_path):
    with Capture(tmp_path / "a.tally") as capture, capture.repeat(2):
        with capture.submit():
            for index in range(40):
                with capture.render_pass(name=f"pass {index}"), capture.repeat(10):
                    capture.draw(5000 if index == 33 else 100, pipeline=f"material {index}")
        capture.present()
    screen = on_terminal("report", capture.path, NO_COLOR=1).splitlines()[:23]
    assert any(line.startswith("  pass 33") for line in screen)
    assert any(line.startswith("  pass # (39 rows)") for line in screen)
    assert any(line.startswith("material 33") for line in screen)
    assert any("--group name" in line for line in screen)


def test_the_first_screen_of_godot_accounts_for_three_quarters_of_its_time():
    text = on_terminal("report", harness.SOURCE / "tests/captures/version1/godot.tally", NO_COLOR=1)
    screen = "\n".join(text.splitlines()[:23])
    assert re.search(r"^  Shadow Render \(L#\).* \(5 rows\)", screen, re.MULTILINE)
    assert float(re.search(r"^  \(\d+ more\) +([\d.]+)%", screen, re.MULTILINE)[1]) < 25


def test_special_characters_in_names_are_escaped_in_every_format(tmp_path):
    base, new = named(tmp_path / "a.tally"), named(tmp_path / "b.tally", 200)
    for arguments in (["report", base], ["diff", base, new], ["diff", "-f", "markdown", base, new]):
        text = tool(*arguments, text=False).stdout.decode()
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
        assert "two\\nlines" in text and "caf\\xe9" in text and NAMES[7] in text

    summary = json.loads(tool("report", "-f", "json", base, text=False).stdout)
    assert [entry["name"] for entry in summary["paths"] if entry["kind"] == "render_pass"] == [
        name.replace("\udce9", "\\xe9") for name in NAMES]
    tool("report", "-f", "json", "-o", tmp_path / "a.json", base)
    changes = json.loads(tool("diff", "-f", "json", tmp_path / "a.json", new).stdout)["changes"]
    assert {change["status"] for change in changes} == {"changed"}


def test_markdown_keeps_names_in_code_spans_and_cells_in_their_columns(tmp_path):
    base, new = named(tmp_path / "a.tally"), named(tmp_path / "b.tally", 200)
    text = tool("diff", "--format", "markdown", "--all", base, new).stdout
    outside = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", text)
    assert "<script>" in text and not re.search("[<@`]", outside)
    rows = [line for line in text.split("#### Paths")[1].splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {8}


def test_numbers_do_not_follow_the_locale(capture, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    german = {"LOCPATH": tmp_path, "LC_ALL": "de"}
    for arguments in (["report"], ["report", "-f", "json"], ["diff", capture]):
        assert tool(*arguments, capture, env=german).stdout == tool(*arguments, capture).stdout


def test_a_truncated_or_growing_capture_shows_its_complete_frames(tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        with capture.repeat(5):
            game_frame(capture)
        capture.flush()
        growing = tool("report", capture.path)
        capture.die()
    for done in (growing, tool("report", capture.path)):
        assert "5 (0-4)" in done.stdout and "The end of the run is missing" in done.stdout
        assert done.stderr.count("\n") == 1


def test_an_empty_capture_says_so(tmp_path):
    Capture(tmp_path / "a.tally").close()
    assert "has no complete frame" in tool("report", tmp_path / "a.tally").stdout


def test_standard_input_may_be_a_capture_or_a_baseline(capture):
    baseline = tool("report", "-f", "json", capture, text=False).stdout
    piped = tool("report", "-", input=capture.read_bytes(), text=False).stdout.decode()
    assert piped == tool("report", capture).stdout
    piped = tool("report", "-", input=baseline, text=False).stdout.decode()
    pace = re.compile("^(Rate|Limit) .*\n", re.MULTILINE)  # a baseline has only a part of it
    assert pace.sub("", piped) == pace.sub("", tool("report", "--names", "exact", capture).stdout)
    assert "Rate      frame time 10.0 us median, 10.0 us p95, 10.0 us max" in piped


def test_the_output_never_replaces_the_input(capture):
    before = capture.read_bytes()
    tool("report", "-o", capture, capture, status=2)
    assert capture.read_bytes() == before
    assert "cannot write" in tool("report", "-f", "json", "-o", "/dev/full", capture,
                                  status=2).stderr


def test_a_counter_that_the_run_listed_by_name_gets_a_column(tmp_path):
    for counters, shown in (("time,statistics", False), ("time,statistics,vs_invocations", True)):
        with Capture(tmp_path / "a.tally", counters=counters) as capture, capture.submit():
            capture.draw(vs_invocations=30)
        headings = table(tool("report", capture.path).stdout, "path")[0]
        assert ("vs_invocations" in headings) == shown
