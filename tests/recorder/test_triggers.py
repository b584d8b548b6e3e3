"""When the flight recorder saves, and under which name. Times are on a virtual clock."""

import signal
import subprocess
from pathlib import Path

import pytest

import harness
from harness import read_rows, tool
from recorder.long_runs import (GROUP_SIZE, MS, assert_latest, await_hold, await_output,
                                checked_frames, go_on, names, play, start, whole_frames)

STUTTERS = {"keep": "400ms", "save_above": "50ms"}


def save(run):
    return Path(tool("save", run.pid).stdout.removesuffix("\n"))


@pytest.mark.parametrize("end", ["", "exit"])
def test_the_end_of_the_program_saves_the_latest_frames(vulkan, display, end):
    run = play(vulkan, display, f"frames 150 10 {end}", {"keep": "500ms"})
    assert_latest(whole_frames(run.capture), last=149, count=50)
    assert run.capture.name == "game.tally" and not run.warnings


def test_a_run_that_is_shorter_than_keep_is_saved_as_without_it(vulkan, display):
    kept, plain = (play(vulkan, display, "frames 20 10", {"keep": keep}) for keep in ("1s", "off"))
    assert whole_frames(kept.capture) == range(20)
    assert kept.rows == plain.rows


def test_save_writes_the_latest_frames_while_the_program_does_not_respond(vulkan, display):
    run = await_hold(start(vulkan, display, "play frames 80 10 hold frames 60 10 hold",
                           {"keep": "300ms"}))
    assert not run.captures
    first, again = save(run), save(run)
    later = save(await_hold(go_on(run), 2))
    go_on(run).wait()
    assert [first, again, later] == [run.folder / name for name in (
        "game-frame79.tally", "game-frame79-2.tally", "game-frame139.tally")]
    assert_latest(whole_frames(first), last=79, count=30)
    assert whole_frames(again) == whole_frames(first)
    assert whole_frames(later)[-1] == whole_frames(run.folder / "game.tally")[-1] == 139


@pytest.mark.threaded
def test_save_shows_the_work_that_hangs_on_the_gpu(vulkan, display):
    run = await_hold(start(vulkan, display, "hang", {"keep": "1s"}))
    rows = read_rows(save(run))
    go_on(run).wait()
    assert rows.of("frame").column("cs_invocations") == [2 * GROUP_SIZE] * 3 + [None]
    assert "incomplete" in rows.one("command_buffer", name="last").flags
    last = read_rows(run.folder / "game.tally").one("command_buffer", name="last")
    assert last.cs_invocations == GROUP_SIZE


@pytest.mark.threaded
def test_saves_of_a_program_that_is_in_full_swing_have_whole_frames(vulkan):
    """On the driver itself and the real clock, with two threads and three frames in flight."""
    scene = "--threads 2 --in-flight 3 --passes 2 --commands 4 --vertices 6"
    run = vulkan.start([harness.BUILD / "tests/bench/bench-scene", *scene.split()],
                       {"keep": "20ms", "detail": "draw"}, validation=False,
                       popen={"stdin": subprocess.PIPE})
    run.process.stdin.write(b"0 10 0\n")
    run.process.stdin.flush()
    await_output(run, "mean_frame_ns")
    saves = []
    for _ in range(4):
        run.process.stdin.write(b"0 100 0\n")
        run.process.stdin.flush()
        saves.append(save(run))
    run.process.stdin.close()
    assert len(run.wait().captures) == len(saves) + 1
    for capture in run.captures:
        assert tool("export", capture).stderr == ""
        frames = read_rows(capture).of("frame")
        assert frames.column("frame") == list(range(frames[0].frame, frames[-1].frame + 1))
        assert {(row.draws, row.ia_vertices) for row in frames} == {(2 * 2 * 4, 2 * 2 * 4 * 6)}


def test_a_slow_frame_is_saved_with_a_quarter_of_keep_after_it(vulkan, display):
    run = play(vulkan, display, "frames 60 10 frames 1 50 frames 20 10 frames 1 80 frames 60 10",
               STUTTERS)
    assert names(run) == {"game-frame81.tally", "game.tally"}
    assert "frame 81 took 80 ms; writing" in run.messages[0]
    saved = run.folder / "game-frame81.tally"
    assert whole_frames(saved)[-1] == 81 + 10
    times = read_rows(saved).of("frame").column("cpu_time_ns")
    assert times[-11] == 80 * MS and sum(times) >= 400 * MS


def test_a_frame_that_is_longer_than_keep_is_saved_with_those_around_it(vulkan, display):
    run = play(vulkan, display, "frames 60 10 frames 1 2500 frames 60 10", STUTTERS)
    frames = whole_frames(run.folder / "game-frame60.tally")
    assert frames[0] <= 60 - 10 and frames[-1] == 60 + 10


def test_slow_frames_are_saved_once_in_the_kept_time_and_none_is_missed(vulkan, display):
    """Every fifth frame from 10 on is slow, one in 100 ms."""
    run = play(vulkan, display, "frames 10 10" + " frames 1 60 frames 4 10" * 20, STUTTERS)
    saves = sorted((whole_frames(path) for path in run.captures if path.name != "game.tally"),
                   key=lambda frames: frames[-1])
    assert [later[-1] - earlier[-1] for earlier, later in zip(saves, saves[1:])] == [20] * 4
    saves.append(whole_frames(run.folder / "game.tally"))
    assert set(range(10, 110, 5)) <= {frame for frames in saves for frame in frames}


def test_at_most_20_slow_frames_are_saved(vulkan, display):
    run = play(vulkan, display, "frames 10 10" + " frames 1 60 frames 3 10" * 23,
               {"keep": "40ms", "save_above": "50ms"})
    assert names(run) == {"game.tally", *(f"game-frame{10 + 4 * i}.tally" for i in range(20))}
    [warning] = run.warnings
    assert "20 slow frames were saved, and no more will be" in warning


def test_slow_frames_of_the_start_up_are_not_saved(vulkan, display):
    run = play(vulkan, display, "frames 3 200 frames 4 10 frames 1 200 frames 30 10", STUTTERS)
    assert names(run) == {"game.tally"} and not run.warnings
    run = play(vulkan, display, "frames 12 60", STUTTERS)
    [warning] = run.warnings
    assert names(run) == {"game.tally"} and "counted as start-up" in warning


def test_a_slow_frame_that_a_budget_does_not_sample_is_saved(vulkan, display):
    run = play(vulkan, display, "frames 100 10 frames 1 80 frames 60 10",
               {**STUTTERS, "budget": "1%"})
    frames = read_rows(run.folder / "game-frame100.tally").of("frame")
    assert frames[0].frame > 50 and frames[-1].frame == 110
    assert all(row.cpu_time_ns == (80 if row.frame == 100 else 10) * MS for row in frames)


def test_a_lost_device_is_saved_even_if_the_program_then_dies(vulkan, display):
    run = play(vulkan, display, "frames 70 10 lose kill", {"keep": "300ms"},
               status=-signal.SIGKILL, env={"SHIM_LOSE_AT_SUBMIT": 71})
    assert "before the device was lost; writing" in run.stderr
    assert "device_lost" in run.rows.one("command_buffer", name="last").flags
    before = harness.Rows(row for row in run.rows if row.frame < 70)
    assert_latest(checked_frames(before), last=69, count=30)


def test_a_later_run_replaces_no_save_of_a_slow_frame(vulkan, display, tmp_path):
    folder = tmp_path / "twice"
    folder.mkdir()
    for slow_ms in (80, 90):
        run = play(vulkan, display, f"frames 10 10 frames 1 {slow_ms} frames 15 10", STUTTERS,
                   cwd=folder, before=[harness.TOOL, "run", "--"])
    assert names(run) == {"game.tally", "game-frame10.tally", "game-frame10-2.tally"}
    for name, slow_ms in (("game-frame10.tally", 80), ("game-frame10-2.tally", 90)):
        assert read_rows(folder / name).one("frame", frame=10).cpu_time_ns == slow_ms * MS
    assert run.messages[-1] == f"vktally: saved during the run: {folder}/game-frame10-2.tally"


def test_run_says_that_a_killed_program_loses_its_frames(vulkan, display):
    run = play(vulkan, display, "frames 5 10 kill", {}, status=-signal.SIGKILL,
               before=[harness.TOOL, "run", "--keep", "1s", "--"])
    [message] = run.messages
    assert "use `vktally save PID` first" in message and not run.captures


@pytest.mark.parametrize("scene, settings, problem", [
    ("play frames 2 10 hold", {}, "must be started with keep"),
    ("play frames 2 10 hold", {"keep": "1s", "output": "none"}, "and with an output"),
    ("idle", {"keep": "1s"}, "has submitted no work yet"),
    ("play frames 2 10 hold", {"keep": "1s", "paused": "on"}, "has sampled no frame yet"),
    ("play frames 2 10 hold", {"keep": "1s", "output": "no/a.tally"}, "No such file or directory"),
])
def test_save_says_why_there_is_nothing_to_save(vulkan, display, scene, settings, problem):
    run = await_hold(start(vulkan, display, scene, settings))
    done = tool("save", run.pid, status=2)
    assert problem in done.stderr and done.stdout == ""
    go_on(run).wait()


def test_top_says_that_it_cannot_follow_kept_frames(vulkan, display):
    run = await_hold(start(vulkan, display, "play frames 2 10 hold", {"keep": "1s"}))
    assert "`vktally save` writes" in tool("top", run.pid, status=2).stderr
    go_on(run).wait()


@pytest.mark.once
def test_save_needs_the_id_of_a_profiled_process(vulkan):
    assert "is not a process id" in tool("save", "game", status=2).stderr
    sleeper = vulkan.start(["sleep", 100], layer=False, validation=False)
    assert "has no Vulkan device" in tool("save", sleeper.pid, status=2).stderr
    sleeper.kill()
    assert "there is no process" in tool("save", sleeper.pid, status=2).stderr


@pytest.mark.once
@pytest.mark.parametrize("option, value", [
    ("keep", "30"), ("keep", "0s"), ("keep", "-1s"), ("keep", "30 frames"), ("save-above", "50"),
    ("max-size", "2"), ("max-size", "100KiB"), ("max-size", "1e30GiB"),
])
def test_run_refuses_a_wrong_time_or_size(option, value):
    done = tool("run", f"--{option}={value}", "--", "echo", "started", status=2)
    assert f'"{value}" is not valid; allowed: off, or' in done.stderr and done.stdout == ""
