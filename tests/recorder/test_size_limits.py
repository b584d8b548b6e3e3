"""`max_size` and a disk that fills. With `labels 50`, a frame takes a little over 50,000 bytes."""

import re

import harness
from harness import tool
from recorder.long_runs import checked_frames, play, whole_frames

MIB = 1 << 20
FRAME_BYTES = 50_000
STEPS = "labels 50 frames 90 10"


def assert_stopped(run, size, why, warning):
    assert size - 128 * 1024 < run.capture.stat().st_size <= size
    [line] = run.warnings
    assert line.endswith(why)
    assert tool("export", run.capture).stderr.strip().endswith(warning)
    frames = checked_frames(run.rows)
    assert frames[0] == 0 and len(frames) >= size // FRAME_BYTES - 3


def test_max_size_ends_a_capture_properly(vulkan, display):
    run = play(vulkan, display, STEPS, {"max_size": "1MiB"})
    assert_stopped(run, MIB, "it has reached max_size", "ends where it reached max_size")
    tool("diff", run.capture, run.capture)
    gated = tool("diff", run.capture, run.capture, "--fail-above", "draws=0", status=2)
    assert "cannot be decided: the base is incomplete" in gated.stderr


def test_the_layer_leaves_half_of_a_small_disk_free(vulkan, display):
    run = play(vulkan, display, STEPS, {}, env={"DISK_BYTES": 3 * MIB})
    assert_stopped(run, 3 * MIB // 2, "the disk is nearly full", "where the disk was nearly full")


def test_a_save_leaves_half_of_a_small_disk_free(vulkan, display):
    run = play(vulkan, display, STEPS, {"keep": "1s"}, env={"DISK_BYTES": 3 * MIB})
    [line] = run.warnings
    assert line.endswith("the disk is nearly full")
    assert run.capture.stat().st_size <= 3 * MIB // 2
    assert checked_frames(harness.Rows(row for row in run.rows if row.frame < 20)) == range(20)


def test_max_size_bounds_what_is_kept(vulkan, display):
    run = play(vulkan, display, STEPS, {"keep": "1s", "max_size": "1MiB"})
    frames = whole_frames(run.capture)
    assert frames[-1] == 89 and len(frames) >= MIB // 4 // FRAME_BYTES
    assert run.capture.stat().st_size <= MIB
    [line] = run.warnings
    assert re.search(r"only the latest \d+ ms fit in 1 MiB", line)
