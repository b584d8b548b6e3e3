"""`max_size` and a disk that fills. With `labels 50`, a frame takes a little over 50,000 bytes."""

import re

from harness import tool
from memory.memory_scene import KIB, Scene, notes, report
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


def test_a_save_leaves_half_of_a_small_disk_free_and_keeps_the_latest_frames(vulkan, display):
    run = play(vulkan, display, STEPS, {"keep": "1s"}, env={"DISK_BYTES": 3 * MIB})
    [line] = run.warnings
    assert line.endswith("the disk is nearly full")
    assert run.capture.stat().st_size <= 3 * MIB // 2
    frames = whole_frames(run.capture)
    assert frames[-1] == 89 and len(frames) >= MIB // 2 // FRAME_BYTES


def test_max_size_bounds_what_is_kept(vulkan, display):
    run = play(vulkan, display, STEPS, {"keep": "1s", "max_size": "1MiB"})
    frames = whole_frames(run.capture)
    assert frames[-1] == 89 and len(frames) >= MIB // 4 // FRAME_BYTES
    assert run.capture.stat().st_size <= MIB
    [line] = run.warnings
    assert re.search(r"only the latest \d+ ms fit in 1 MiB", line)


def test_a_slow_frame_is_saved_before_the_size_limit_pushes_it_out(vulkan, display):
    run = play(vulkan, display, "labels 20 frames 20 10 frames 1 300 frames 150 10",
               {"keep": "4s", "save_above": "50ms", "max_size": "1MiB"})
    [capture] = [path for path in run.captures if path.name == "game-frame20.tally"]
    assert 20 in whole_frames(capture)


def saved(vulkan, scene):
    run = scene.run(vulkan, {"keep": "30s", "max_size": "1MiB"}, warnings=1)
    assert "will lack some pipelines or resources" in run.warnings[0]
    return run.capture


def test_too_many_live_objects_leave_the_frames_and_no_wrong_peak(vulkan):
    scene = Scene()
    pool = scene.allocate(MIB)
    for _ in range(4000):
        scene.buffer(64 * KIB, memory=pool)
    scene.frames(10)
    scene.allocate(8 * MIB)
    scene.frames(10)
    capture = saved(vulkan, scene)
    assert report(capture)["frames"]["count"] == 20
    assert notes(capture, "not_measured", "memory_limit")


def test_what_happens_during_a_stall_does_not_push_out_the_frames_before_it(vulkan):
    scene = Scene()
    pool = scene.allocate(MIB)
    scene.frames(50)
    for _ in range(4000):
        scene.destroy(scene.buffer(64 * KIB, memory=pool))
    assert report(saved(vulkan, scene))["frames"]["count"] == 50
