"""`vktally top`, in a tmux server of the test's own."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

import harness
from captures import raw
from captures.tally import Capture, Stage
from report.report_scenes import budgeted, Summary, rotating, shared_draws, with_uploads
from view_scenes import game_frame, numbered_frame, write_names, write_numbered

FIRST_ROW = 5


class Terminal:
    def __init__(self, folder):
        self.socket = f"{folder}/socket"

    def tmux(self, *words, check=True):
        return subprocess.run(
            ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, words)], check=check,
            env={**harness.clean_environment(), "SHELL": "/bin/sh", "LC_ALL": "C.UTF-8"},
            capture_output=True, encoding="utf-8", timeout=harness.TIMEOUT_SECONDS).stdout

    def top(self, *arguments, env=(), width=120):
        """When `top` ends, the pane shows its status and whether it restored the terminal."""
        command = shlex.join(map(str, ["env", "-u", "NO_COLOR", *env, harness.TOOL, "top",
                                       *arguments]))
        script = (f'trap : INT; modes=$(stty -g); {command}; echo "status $?"; '
                  '[ "$modes" = "$(stty -g)" ] && echo restored; read line')
        self.tmux("new-session", "-d", "-x", width, "-y", 20, script)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def wait_for(self, pattern):
        """The lines of the screen, once it matches and has stopped changing."""
        deadline = time.monotonic() + 60
        before = None
        while True:
            screen = self.tmux("capture-pane", "-p", "-J")
            if screen == before and re.search(pattern, screen, re.MULTILINE):
                return [line.rstrip() for line in screen.split("\n")]
            assert time.monotonic() < deadline, f"never {pattern!r}:\n{screen}"
            before = screen
            time.sleep(0.05)


@pytest.fixture
def terminal():
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(folder)
        yield terminal
        terminal.tmux("kill-server", check=False)


@pytest.fixture
def capture(tmp_path):
    """A capture that is still being written, with ten complete frames so far."""
    with Capture(tmp_path / "game.tally") as capture:
        play(capture, 11)
        yield capture


def play(capture, frames, **options):
    """Appends frames. `top` shows the last of them only when work of a later one follows."""
    with capture.repeat(frames):
        game_frame(capture, **options)
    capture.flush()


def names(lines):
    return [re.match(r" *\S+", line)[0] for line in lines[FIRST_ROW:-2] if line]


def cells(lines, name):
    line = next(line for line in lines[FIRST_ROW:] if line.split()[:1] == [name])
    return re.split(r"\s{2,}", line.replace("■", " ").strip())[1:]


def test_it_follows_a_growing_file_to_its_end(terminal, capture):
    terminal.top("--window", 200, capture.path)
    lines = terminal.wait_for(r"^Frames 0-9 ")
    assert lines[0].startswith("scene on Test GPU")
    assert "GPU 4.00 ms" in lines[1]
    assert names(lines) == ["lighting", "  sun", "  lamps", "shadows", "  depth"]
    assert cells(lines, "lighting")[:6] == ["3.00 ms", "75.0%", "100%", "1", "2", "36"]

    # Frames of 13 ms push all earlier ones out of the window.
    play(capture, 100, shadows_ns=9_000_000)
    lines = terminal.wait_for(r"^Frames \d+-109 ")
    assert "GPU 12.0 ms" in lines[1] and "frame time 13.0 ms  76.9 frames/s" in lines[1]
    assert re.fullmatch("▃+█{99} peak 12.0 ms", lines[2])
    assert names(lines)[0] == "shadows" and cells(lines, "shadows")[:2] == ["9.00 ms", "75.0%"]

    capture.close()
    terminal.wait_for(r"^Ended\s*$")
    terminal.press("q")
    assert terminal.wait_for("restored")[0] == "status 0"


def test_the_keys_sort_flatten_limit_scroll_and_freeze(terminal, capture):
    terminal.top("--names", "exact", capture.path, width=80)
    terminal.wait_for(r"^Frames 0-9 ")
    terminal.press("Right", "Right")
    terminal.wait_for(r"^commands.*\n  shadows")
    terminal.press("t")
    assert names(terminal.wait_for("commands/shadows"))[1] == "commands/shadows"
    terminal.press("t", "2", "Right")
    lines = terminal.wait_for(r"^commands.*\n  lighting.*\n  shadows")
    assert "fs_invocations" in lines[4] and cells(lines, "lighting")[-1] == "4,196"

    terminal.press("0", "Space")
    terminal.wait_for("^Frozen")
    play(capture, 1)
    terminal.tmux("resize-window", "-x", 60, "-y", 8)
    terminal.press("End")
    lines = terminal.wait_for(r"runs.*\n  shadows.*\n    vkCmdDraw.*\nq quit")
    assert lines[1].startswith("Frames 0-9 ")
    terminal.press("Space")
    terminal.wait_for(r"^Frames 0-10 ")

    terminal.tmux("resize-window", "-x", 2, "-y", 2)
    terminal.press("Down", "Right")
    terminal.tmux("resize-window", "-x", 80, "-y", 20)
    terminal.wait_for(r"^Frames 0-10 ")
    terminal.press("C-c")
    terminal.wait_for("restored")


@pytest.mark.parametrize("ancestor", [False, True])
def test_it_finds_the_capture_of_a_process(terminal, capture, ancestor):
    terminal.top(os.getpid() if ancestor else capture.process.pid, width=200)
    assert terminal.wait_for(r"^Frames 0-9 ")[0].endswith("game.tally")
    capture.die()
    terminal.wait_for(r"^Ended: .*cut short")


def test_it_waits_for_a_process_to_begin_its_capture(terminal, tmp_path):
    terminal.top(os.getpid())
    terminal.wait_for(f"Waiting for a capture from process {os.getpid()}")
    with Capture(tmp_path / "late.tally") as capture:
        capture.flush()
        terminal.wait_for("Waiting for the first frame")
        play(capture, 4)
        terminal.wait_for(r"^Frames 0-2 ")


def test_it_follows_a_real_program_through_vktally_run(terminal, vulkan):
    demo = harness.BUILD / "examples/demo/vktally-demo"
    run = vulkan.start([harness.TOOL, "run", "--", demo, "--frames", 100000, "--work", 1],
                       layer=False)
    terminal.top(run.pid)
    lines = terminal.wait_for(r"^Frames \d+-[1-9]")
    assert lines[0].startswith("vktally-demo on ")
    assert cells(lines, "lake")[4:6] == ["6", "1"], "six draws and one dispatch"
    run.kill()
    terminal.wait_for("^Ended")


def test_it_gives_up_when_the_process_ends_without_a_capture(terminal):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        terminal.top(process.pid)
        terminal.wait_for("Waiting for a capture")
    lines = terminal.wait_for("restored")
    assert "no such process" in lines[0] and lines[1] == "status 2"


def test_frames_restart_at_the_first_present(terminal, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        with capture.repeat(6), capture.submit("upload"):
            capture.draw(1000)
        capture.flush()
        terminal.top(capture.path)
        terminal.wait_for(r"^Frames 0-4  GPU 1.00 us")
        capture.present()
        play(capture, 1)
        terminal.wait_for(r"^Frames 0-0  GPU 6.00 us")


def test_frames_restart_when_another_window_takes_a_clear_lead(terminal, tmp_path):
    def show(window, count, ns):
        with capture.repeat(count):
            with capture.submit():
                capture.draw(ns)
            capture.present(window=window)
        capture.flush()

    with Capture(tmp_path / "a.tally") as capture:
        show(1, 3, 1000)
        show(2, 4, 2000)
        show(1, 2, 1000)
        terminal.top(capture.path)
        terminal.wait_for(r"^Frames 0-3 ")
        show(2, 2, 2000)  # a lead of 6 to 5
        terminal.wait_for(r"^Frames 0-4 ")
        show(2, 4, 2000)
        terminal.wait_for(r"^Frames 0-8 ")


def test_absent_values_are_dashes_and_rare_paths_show_their_rate(terminal, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        for frame in range(4):
            with capture.submit("usual"):
                capture.draw(1000, ia_vertices=3)
            if frame == 0:
                with capture.submit("rare"):
                    capture.draw(4000, missing="all", flags="program_query")
            capture.present()
    terminal.top(capture.path)
    lines = terminal.wait_for("^Ended; not measured: program_query")
    assert cells(lines, "rare") == ["4.00 us", "50.0%", "25.0%", "1", "1", "-"]


def test_rows_are_sorted_by_their_share_and_not_by_their_mean_time(terminal, tmp_path):
    """In four frames, `usual` takes 4 times 1 us, and `rare` once 3 us."""
    with Capture(tmp_path / "a.tally") as capture:
        for frame in range(4):
            for name, ns in [("rare", 3000), ("usual", 1000)][frame > 0:]:
                with capture.submit(name):
                    capture.segment(ns)
            capture.present()
    terminal.top(capture.path)
    assert names(terminal.wait_for("^Ended")) == ["usual", "rare"]


def row(lines, name):
    """The cells of a row, by the headings of their columns."""
    return dict(zip(lines[FIRST_ROW - 1].split()[1:], cells(lines, name)))


def table(lines):
    """Each row's name, with its indent, and its time, share and calls."""
    rows = [re.split(r"(?<=\S)\s{2,}", line.replace("■", " "))
            for line in lines[FIRST_ROW:-2] if line]
    return [(name, time, share, "" if "(self)" in name else calls)
            for name, time, share, _, calls, *_ in rows]


NUMBERED_ROWS = [
    ("Frame #", "10.0 ms", "100%", "1"),
    ("  shadow", "6.00 ms", "60.0%", "2"),
    ("    RGBA8", "6.00 ms", "60.0%", "2"),
    ("      depth", "6.00 ms", "60.0%", "2"),
    ("  sky", "1.00 ms", "10.0%", "1"),
    ("  (self)", "3.00 ms", "30.0%", ""),
]


def test_numbers_are_folded_as_frames_arrive_and_the_rows_add_up(terminal, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        for number in range(2):
            numbered_frame(capture, number)
        capture.flush()
        terminal.top(capture.path)
        assert table(terminal.wait_for(r"^Frames 0-0 "))[0][0] == "Frame 0"
        for number in range(2, 10):
            numbered_frame(capture, number)
    # Frame 1 shows that the number varies, so the window starts again after it.
    lines = terminal.wait_for("^Ended")
    assert lines[1].startswith("Frames 2-9 ") and table(lines) == NUMBERED_ROWS
    terminal.press("2")
    assert table(terminal.wait_for(r"shadow.*\n  sky")) == NUMBERED_ROWS[:2] + NUMBERED_ROWS[4:]
    terminal.press("0", "t")
    assert [row[0] for row in table(terminal.wait_for("#/sky"))] == [
        "Frame #", "Frame #/shadow", "Frame #/shadow/RGBA8", "Frame #/shadow/RGBA8/depth",
        "Frame #/sky"]


def test_rename_joins_rows_and_removes_levels(terminal, tmp_path):
    terminal.top("--rename", "^(Frame.*|shadow|RGBA8)$=", "--rename", "depth|sky=mesh",
                 write_numbered(tmp_path / "a.tally", 4))
    lines = terminal.wait_for("^Ended")
    assert lines[1].startswith("Frames 0-3 ")
    assert table(lines) == [("mesh", "7.00 ms", "70.0%", "3"), ("(self)", "3.00 ms", "30.0%", "")]


@pytest.mark.once
def test_memory_does_not_grow_while_every_frame_has_new_names(terminal, tmp_path):
    """The first 300,000 frames fill the table of names, which holds 262,144."""
    def play_numbered():
        with capture.repeat(300_000):
            with capture.submit(), capture.label("Frame {n}"):
                capture.draw(1_000_000, pipeline="sky")
            capture.present()
        capture.flush()

    def peak_kib():
        shell = terminal.tmux("display-message", "-p", "#{pane_pid}").strip()
        top = Path(f"/proc/{shell}/task/{shell}/children").read_text().strip()
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{top}/status").read_text())[1])

    with Capture(tmp_path / "a.tally") as capture:
        play_numbered()
        terminal.top(capture.path)
        terminal.wait_for(r"^Frames \d+-299998 ")
        before = peak_kib()
        play_numbered()
        lines = terminal.wait_for(r"^Frames \d+-599998 ")
        assert peak_kib() - before < 1024, "under 4 bytes for each further frame"
    assert "too many paths" not in lines[3]
    assert table(lines) == [("Frame #", "1.00 ms", "100%", "1"), ("  sky", "1.00 ms", "100%", "1")]


def test_a_ratio_is_of_the_totals_and_not_a_mean_of_ratios(terminal, tmp_path):
    """Two frames shade 1,000 fragments each, with 1 and 100 draws: 2,000 / 101 = 19.8."""
    with Capture(tmp_path / "a.tally") as capture:
        for draws in (1, 100):
            with capture.submit():
                capture.segment(1000, draws=draws, fs_invocations=1000)
            capture.present()
    terminal.top("--define", "each=fs_invocations/draws", "--names", "exact", capture.path)
    assert row(terminal.wait_for("^Ended"), "commands")["each"] == "19.8"


def test_busy_is_total_gpu_time_over_total_cpu_time(terminal, tmp_path):
    """The GPU works for 1 us in each of four frames, which take 100 us together."""
    with Capture(tmp_path / "a.tally") as capture:
        for wait in (0, 0, 0, 96_000):
            with capture.submit(cpu_ns=0):
                capture.draw(1000)
            capture.present(wait_ns=wait, cpu_ns=0)
    terminal.top(capture.path)
    assert "busy 4.0%" in terminal.wait_for("^Ended")[1]


def test_with_draw_share_a_draw_has_its_full_share(terminal, tmp_path):
    """The slowest draws take 4 of the frame's 20 us, and are sampled in every fourth frame."""
    terminal.top("--names", "exact", shared_draws(tmp_path / "a.tally", 8))
    assert cells(terminal.wait_for("^Ended"), "vkCmdDraw")[:3] == ["~4.00 us", "~20.0%", "100%"]


def test_counter_passes_are_combined_only_where_they_saw_the_same_work(terminal, tmp_path):
    """`ui` always has one draw. `main` has one when vertices are counted, and otherwise two."""
    terminal.top(rotating(tmp_path / "a.tally", lambda frame: 1 + frame % 2), width=140)
    lines = terminal.wait_for("^Ended")
    assert [[row(lines, name)[counter] for counter in ("ia_vertices", "fs_invocations", "each")]
            for name in ("ui", "main")] == [["30", "500", "16.7"], ["-", "-", "-"]]


def test_the_window_has_the_means_that_report_gives_for_its_frames(terminal, tmp_path):
    """Frame N takes 1 ms and has 2 * N vertices. Frames 94 and 95 are incomplete."""
    with Capture(tmp_path / "a.tally") as capture:
        for frame in range(100):
            with capture.submit(cpu_ns=0):
                capture.draw(1_000_000, ia_vertices=2 * frame)
            if frame in (94, 95):
                with capture.submit(skip="dropped", cpu_ns=0):
                    capture.draw(0)
            capture.present(cpu_ns=0)
    terminal.top("--window", 30, capture.path)
    lines = terminal.wait_for("^Ended")
    assert lines[3] == "Ended; 2 incomplete frames left out"
    first = int(re.match(r"Frames (\d+)-99 ", lines[1])[1])
    assert 15 <= 100 - first <= 30
    vertices = [2 * frame for frame in range(first, 100) if frame not in (94, 95)]
    mean = sum(vertices) / len(vertices)
    assert float(row(lines, "vkCmdDraw")["ia_vertices"]) == pytest.approx(mean, abs=0.5)
    report = Summary(capture.path, "--frames", f"{first}-99")
    assert report.path("commands")["counters"]["ia_vertices"] == mean


def test_the_status_says_what_was_skipped_in_a_newer_capture(terminal, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        play(capture, 3)
    header, description, *chunks = raw.split(capture.path.read_bytes())
    capture.path.write_bytes(raw.seal(header, description, raw.chunk(77, b"news"), *chunks))
    terminal.top(capture.path)
    assert terminal.wait_for("^Ended")[3] == "Ended; skipped some chunks of a newer vktally"


def test_the_status_says_what_a_budget_left_out(terminal, tmp_path):
    terminal.top(budgeted(tmp_path / "a.tally"))
    assert terminal.wait_for("Ended; the budget left out 150 frames")


def test_old_values_are_not_called_live_while_only_incomplete_frames_arrive(terminal, capture):
    terminal.top(capture.path)
    terminal.wait_for(r"^Frames 0-9 ")
    deadline = time.monotonic() + 60
    dropped = 0
    while "No complete frame for" not in terminal.tmux("capture-pane", "-p"):
        assert time.monotonic() < deadline
        with capture.submit(skip="dropped"):
            capture.draw(0)
        play(capture, 1)
        dropped += 1
        time.sleep(0.1)
    play(capture, 1)
    lines = terminal.wait_for(rf"; {dropped} incomplete frames left out")
    assert lines[1].startswith("Frames 0-10 ")


@pytest.mark.parametrize("locale, last", [("C.UTF-8", "影 ü 🙂"),
                                          ("C", "\\u5f71 \\u00fc \\U0001f642")])
def test_names_are_escaped(terminal, tmp_path, locale, last):
    terminal.top(write_names(tmp_path / "a.tally"), env=[f"LC_ALL={locale}"], width=140)
    terminal.wait_for("^Ended")
    terminal.press("1")
    lines = terminal.wait_for(r"quoted.*\ntwo")
    assert lines[0].startswith("</script><b>\\x1b[31m on ")
    assert [line.split("   ")[0] for line in lines[FIRST_ROW:FIRST_ROW + 7]] == [
        '"quoted", back\\slash', "two\\nlines", "\\x1b]2;title\\x07\\x1b[2Jred",
        "</script><img src=x onerror=alert(1)><!--<script>", "=1+1 %s%n", "bad \\xff\\xc3 bytes",
        last]
    assert terminal.tmux("display-message", "-p", "#{pane_title}") != "title\n"


@pytest.mark.parametrize("env, coloured", [([], True), (["NO_COLOR=1"], False)])
def test_no_color_is_honoured(terminal, capture, env, coloured):
    terminal.top(capture.path, env=env)
    terminal.wait_for(r"^Frames 0-9 ")
    assert ("\x1b[36m" in terminal.tmux("capture-pane", "-p", "-e")) == coloured


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_draw_is_an_error(terminal, capture, name):
    terminal.top(capture.path, env=[f"TERM={name}"])
    assert "status 2" in terminal.wait_for(r"check TERM[\s\S]*restored")


def test_bad_arguments_get_a_clear_error(capture, tmp_path):
    (tmp_path / "notes").write_text("These words are no capture, but are long enough for one.\n")
    for arguments, message in [
        ([capture.path], "needs a terminal"),
        ([tmp_path / "missing"], "No such file"),
        ([tmp_path / "notes"], "not a"),
        ([tmp_path], "regular file"),
        (["-"], "regular file"),
        ([2**31 - 1], "no such process"),
        (["--window", 0, capture.path], "--window"),
        (["--names", "short", capture.path], "--names"),
        (["--rename", "(=x", capture.path], "--rename"),
        (["--rename", "a=b", "--names", "exact", capture.path], "--names exact"),
        (["--define", "each=drawz+1", capture.path], "drawz"),
    ]:
        assert message in harness.tool("top", *arguments, status=2).stderr


def test_shader_counts_rank_the_rows_and_take_few_columns(terminal, tmp_path):
    with Capture(tmp_path / "a.tally", counters="shader") as capture, capture.repeat(3):
        with capture.submit():
            for name, alu in (("light", 300), ("heavy", 900)):
                capture.draw(pipeline=name, flags="hidden_fragments",
                             counted=[Stage("fragment").ran(invocations=100, alu=alu)])
        capture.present()
    terminal.top(capture.path, width=160)
    screen = terminal.wait_for("Ended; some shader counts include hidden fragments")
    assert screen[FIRST_ROW - 1].split() == [
        "path", "alu_instructions", "share", "runs", "calls", "alu_per_fragment", "draws"]
    assert [row.split()[:3] for row in screen[FIRST_ROW:FIRST_ROW + 2]] == [
        ["heavy", "900", "75.0%"], ["light", "300", "25.0%"]]


def test_a_partial_time_is_marked(terminal, tmp_path):
    terminal.top(with_uploads(tmp_path / "a.tally"), width=160)
    screen = terminal.wait_for("Ended; the GPU time is partial; not measured: no_timestamps")
    assert "GPU >=2.00 ms  busy >=20.0%" in screen[1]
