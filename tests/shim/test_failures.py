"""When memory, the device or the disk fails, the program goes on as it would without the layer."""

import os
import re
import resource

import pytest

import harness
from standard_frame import (FRAME_WORK, WORK, assert_frames, assert_measures,
                            assert_right_or_absent, command, hold, simulate)

TWO_FAMILIES = {"families": "graphics,transfer", "traits": "non-coherent,counters"}
EVERYTHING = {"detail": "draw", "counters": "time,statistics,occlusion,hw_shim_draws",
              "output": "round.tally"}
# Validation treats work as pending for ever if its submit fails or its device is lost.
SHIM_RULES_ONLY = {"validation": False}
FOREVER = 10**9
OUT_OF_DEVICE_MEMORY, DEVICE_LOST = "-2", "-4"
# The work of each scope in the scene "all-paths". A name such as "vkCmdDraw" fits several scopes.
POSSIBLE_WORK = {
    **{name: [work] for name, work in WORK.items()},
    "vkCmdDraw": [(30, 0, 0), (600, 0, 0), (630, 0, 0)],
    # If this label's end is dropped, it extends into the next frame, where its queue has no work.
    "late": [WORK["late"], (0, 0, 0)],
    "secondary": [WORK["physics"], WORK["main"]],
}
ANY_SUBMIT = [FRAME_WORK, WORK["secondaries"], WORK["upload"]]


def complaints(lines):
    return [line for line in lines if line and not re.search(r"writing \S+$", line)]


def assert_no_wrong_values(run):
    """Values may be absent, but each value that is in a capture must be correct."""
    for capture in run.captures:
        if capture.stat().st_size == 0:
            continue
        for row in harness.read_rows(capture):
            # A scope whose name was lost could be any of them.
            anything = [work for works in POSSIBLE_WORK.values() for work in works] + ANY_SUBMIT
            known = ANY_SUBMIT if row.kind == "frame" else POSSIBLE_WORK.get(row.name, anything)
            assert_right_or_absent(row, *known)


def test_the_all_paths_scene_is_measured_when_nothing_fails(vulkan):
    run = simulate(vulkan, "all-paths", EVERYTHING, **TWO_FAMILIES)
    assert run.rows.of("frame").column("gpu_time_ns") == [69900, 69900, 64000, 6400, 6400]
    assert run.rows.of(name="physics").column("cs_invocations") == [40] * 4
    assert not run.warnings
    assert_no_wrong_values(run)


@pytest.mark.parametrize("count", [1, pytest.param(FOREVER, marks=pytest.mark.once)],
                         ids=["once", "from then on"])
def test_each_vulkan_call_of_the_layer_fails_in_turn(vulkan, count):
    counted = simulate(vulkan, "all-paths", EVERYTHING, shim={"fail": "resources:1:0"},
                       validation=False, **TWO_FAMILIES)
    calls = counted.totals[0]["failable_calls"]
    assert calls > 20
    run = simulate(vulkan, f"failing-calls {calls} {count}", EVERYTHING, validation=count == 1,
                   **TWO_FAMILIES)
    # How many objects the layer recycles depends on its worker's speed, so a run may never reach
    # the last few calls.
    assert all(device["failed_calls"] for device in run.totals[:calls // 2])
    assert [device["submits"] for device in run.totals] == [5] * calls
    assert_no_wrong_values(run)


@pytest.mark.parametrize("call", [
    "vkCreateQueryPool", "vkAllocateMemory", "vkCreateCommandPool", "vkEndCommandBuffer",
    "vkCreateFence"])
def test_a_call_that_always_fails_gives_one_warning(vulkan, call):
    run = simulate(vulkan, "frames 10", shim={"fail": f"{call}:1:{FOREVER}"})
    assert run.totals[0]["submits"] == 10
    assert len(run.warnings) == 1, run.stderr
    assert_no_wrong_values(run)


def test_sampling_resumes_after_a_failure(vulkan):
    run = simulate(vulkan, "frames 10", shim={"fail": "vkAllocateMemory:1"})
    assert len(run.warnings) == 1
    assert_measures(run.rows.one("frame", frame=9), FRAME_WORK)


# Every allocation takes its turn where a sanitizer can see what its failure leaves behind.
@pytest.mark.parametrize("count, step", [(1, 1 if harness.sanitizer_runtime() else 5),
                                         (FOREVER, 23)], ids=["once", "from then on"])
def test_each_heap_allocation_of_the_layer_fails_in_turn(vulkan, count, step):
    """When every allocation fails, the layer uses its reserve, which lasts for dozens of devices.
    """
    run = simulate(vulkan, f"failing-heap {harness.LIBRARY} {count} 1 {step}", EVERYTHING,
                   validation=False, **TWO_FAMILIES)
    rounds = re.split(r"^round \d+$", run.stderr, flags=re.MULTILINE)[1:]
    assert len(rounds) * step > 100
    assert [device["submits"] for device in run.totals] == [5] * len(rounds)
    if count == 1:
        assert all(len(complaints(said.splitlines())) <= 1 for said in rounds), run.stderr
    assert_no_wrong_values(run)


def test_without_a_worker_the_results_come_when_the_device_is_destroyed(vulkan):
    run = simulate(vulkan, f"no-thread {harness.LIBRARY}")
    assert len(run.warnings) == 1 and "thread" in run.warnings[0]
    assert_frames(run.rows, 5)


@pytest.mark.parametrize("fence", ["", "no-fence"])
@pytest.mark.parametrize("submit", [1, 2, 3, 4])
def test_one_failed_submit_never_reaches_the_program(vulkan, submit, fence):
    """The injected command buffers may have caused the failure, so the layer retries without them.
    """
    run = simulate(vulkan, f"unchecked 6 {fence}", shim={"fail": f"vkQueueSubmit:{submit}"},
                   **SHIM_RULES_ONLY)
    assert run.stdout == "0 0\n" * 6
    assert (run.totals[0]["failed_calls"], run.totals[0]["submits"]) == (1, 6)
    assert len(run.warnings) <= 1
    assert_no_wrong_values(run)
    assert_measures(run.rows.one("frame", frame=5), FRAME_WORK)


def test_a_submit_that_fails_without_the_layers_additions_fails_for_the_program(vulkan):
    run = simulate(vulkan, "unchecked 4 no-fence", shim={"fail": "vkQueueSubmit:2:2"},
                   **SHIM_RULES_ONLY)
    assert run.stdout.splitlines() == ["0 0", OUT_OF_DEVICE_MEMORY, "0 0", "0 0"]
    measured = [row for row in run.rows.of("command_buffer") if row.gpu_time_ns is not None]
    assert len(measured) == 3
    assert_no_wrong_values(run)


@pytest.mark.parametrize("frame", [0, 1])
def test_a_failed_submit_opens_no_label_and_ends_no_frame(vulkan, frame):
    run = simulate(vulkan, "retrying", shim={"fail": f"vkQueueSubmit:{frame + 1}:2"},
                   **SHIM_RULES_ONLY)
    assert run.stdout == f"frame {frame} failed\n"
    assert [(row.frame, row.path, row.gpu_time_ns) for row in run.rows.of(name="span")] == [
        (0, "span", 500), (1, "span", 500)]
    assert run.rows.of("frame").column("cs_invocations") == [40] * 3
    assert run.rows.one(name="physics", frame=2).path == "commands/physics"


@pytest.mark.threaded
@pytest.mark.parametrize("fence", ["", "no-fence"])
@pytest.mark.parametrize("traits", ["", "lost-fences-signal"])
def test_a_lost_device_gives_no_number_for_unfinished_work(vulkan, traits, fence):
    """The pauses let the worker look at the fence before the program learns of the loss."""
    device = {"traits": traits, "shim": {"lose_at_submit": 4}, **SHIM_RULES_ONLY}
    run = simulate(vulkan, f"unchecked 6 pause {fence}", **device)
    assert run.stdout == simulate(vulkan, f"unchecked 6 {fence}", layer=False, **device).stdout
    assert run.stdout.splitlines()[4:] == [DEVICE_LOST] * 2
    assert len(run.warnings) == 1 and "lost" in run.warnings[0]
    assert_no_wrong_values(run)
    for row in run.rows.of(frame=3):
        assert row.gpu_time_ns is None and not row.ia_vertices and row.flags


def assert_unharmed_with_one_message(run, cause):
    assert [cause in line for line in complaints(run.messages)] == [True], run.stderr
    assert run.stdout == "ready\ndone\n"


@pytest.mark.once
@pytest.mark.parametrize("output, cause", [
    ("missing/game.tally", "No such file or directory"),
    ("file/game.tally", "Not a directory"),
    ("/dev/full", "No space left on device"),
    ("x" * 300, "File name too long"),
    ("pipe", "nothing reads the pipe"),
], ids=["no folder", "not a folder", "full disk", "long name", "pipe"])
def test_an_output_that_cannot_be_written(vulkan, tmp_path, output, cause):
    (tmp_path / "file").write_text("kept")
    os.mkfifo(tmp_path / "pipe")
    run = vulkan.run(command("hold 5"), {"output": output}, cwd=tmp_path)
    assert_unharmed_with_one_message(run, cause)
    assert (tmp_path / "file").read_text() == "kept"


def test_the_disk_fills_in_mid_run(vulkan):
    """A limit on file sizes also sends SIGXFSZ to the writer, which would end the program."""
    run = hold(vulkan, 20, 200, {"detail": "draw"}, flushed=True)
    limit = run.capture.stat().st_size + 100
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (limit, limit))
    run.process.stdin.close()
    assert_unharmed_with_one_message(run.wait(), "File too large")
    frames = len(run.rows.of("frame"))
    assert 20 <= frames < 220
    assert_frames(run.rows, frames, timed=False)


@pytest.mark.once
def test_a_closed_standard_error_does_not_end_the_program(vulkan):
    reader, writer = os.pipe()
    os.close(reader)
    run = vulkan.run(command("hold 2"), popen={"stderr": writer})
    os.close(writer)
    assert_frames(run.rows, 2, timed=False)
