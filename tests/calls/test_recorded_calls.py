"""The calls that the layer records in the scenes of calls.c."""

from collections import Counter

import pytest

import harness
from apps.support import run_program, scene
from calls.call_rows import read_calls

CALLS = harness.BUILD / "tests/calls/calls"
LONG_NS = 100_000
COLOR_ATTACHMENT_OUTPUT = 0x400


def play(vulkan, words, settings=None, **options):
    return run_program(vulkan, [CALLS, *words.split()], settings, **options)


def test_each_wait_is_recorded_with_its_thread_and_result(vulkan):
    run = play(vulkan, "each_wait")
    waits = read_calls(run.capture).of(frame=1, **{"class": "wait_gpu"})
    assert [(row["call"], row["calls"], row["result"]) for row in waits] == [
        ("vkQueueWaitIdle", 1, "VK_SUCCESS"), ("vkWaitForFences", 1, "VK_TIMEOUT"),
        ("vkGetFenceStatus", 1, "VK_NOT_READY"), ("vkWaitSemaphores", 1, "VK_TIMEOUT"),
        ("vkGetSemaphoreCounterValue", 1, "VK_SUCCESS"), ("vkGetQueryPoolResults", 1, "VK_SUCCESS"),
        ("vkDeviceWaitIdle", 1, "VK_SUCCESS")]
    assert {(row["thread"], row["thread_name"]) for row in waits} == {(int(run.stdout), "render")}
    assert waits[1]["busy_ns"] >= 20_000_000
    assert run.rows.one("frame", frame=1).wait_gpu_ns == sum(waits.column("busy_ns"))


@pytest.mark.threaded
@pytest.mark.parametrize("threads, polls", [(1, 20_000), (100, 100)])
def test_polls_are_added_up_for_their_thread_and_frame(vulkan, threads, polls):
    """100 threads are more than the layer has lanes."""
    rows = read_calls(play(vulkan, f"polling 3 {threads} {polls}").capture)
    rows = rows.of(call="vkGetFenceStatus")
    counts = Counter()
    for row in rows:
        counts[row["frame"], row["thread"]] += row["calls"]
    assert Counter(frame for frame, _ in counts) == {0: threads, 1: threads, 2: threads}
    assert set(counts.values()) == {polls}
    # A thread that loses its core makes a long call, and the worker ends totals now and then.
    short = [row for row in rows if row["calls"] > 1 or row["busy_ns"] < LONG_NS]
    assert len(short) < 3 * threads * polls / 10


@pytest.mark.parametrize("version", [1, 3])
def test_the_layer_asks_for_creation_feedback(vulkan, version):
    run = play(vulkan, f"feedback {version} 0")
    calls = read_calls(run.capture).of(call="vkCreateGraphicsPipelines")
    assert [(row["frame"], row["created"]) for row in calls] == [(0, 3), (1, 3)]
    assert all(0 <= row["cache_hits"] <= 3 and row["feedback_ns"] is not None for row in calls)


def test_the_programs_own_feedback_still_reaches_it_and_is_recorded(vulkan):
    run = play(vulkan, "feedback 3 1")
    calls = read_calls(run.capture).of(call="vkCreateGraphicsPipelines")
    assert [f"{row['created']} {row['cache_hits']} {row['feedback_ns']}"
            for row in calls] == run.stdout.splitlines()


def test_only_the_frames_of_a_range_have_their_calls(vulkan):
    run = play(vulkan, "polling 6 1 50", {"frames": "3-4"})
    assert [(row.frame, row.compile_ns) for row in run.rows.of("frame")] == [(3, 0), (4, 0)]
    rows = read_calls(run.capture).of(call="vkGetFenceStatus")
    assert [sum(rows.of(frame=frame).column("calls")) for frame in (3, 4)] == [50, 50]


def test_host_image_copies_have_their_bytes(vulkan):
    rows = read_calls(scene(vulkan, "host_image_copies").capture).of(**{"class": "host_copy"})
    assert [(row["call"], row["bytes"]) for row in rows] == [("vkCopyMemoryToImage", 4),
                                                             ("vkCopyImageToMemory", 4)]


def test_a_wait_for_a_semaphore_is_not_gpu_time(vulkan):
    """The host signals each semaphore 50 ms after its submit has returned."""
    run = play(vulkan, f"late_semaphore {COLOR_ATTACHMENT_OUTPUT}", {"counters": "time"})
    submit_ns = 0
    for frame in run.rows.of("frame")[1:]:
        submit_ns += run.rows.one("frame", frame=frame.frame - 1).cpu_time_ns
        work = run.rows.one("command_buffer", frame=frame.frame)
        assert "approximate" not in work.flags
        assert work.start_ns >= submit_ns + frame.cpu_time_ns + 49_000_000
