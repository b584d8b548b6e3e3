"""The counters that a frame gets from the program's calls and its device memory."""

import harness
import pytest
from tally import Capture

MS = 1_000_000
COUNTERS = ["wait_gpu_ns", "wait_display_ns", "compile_ns", "device_memory_bytes"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tally"


def end_frame(capture, skip="", memory_bytes=0, **options):
    with capture.submit(skip=skip, memory_bytes=memory_bytes):
        capture.draw()
    capture.present(skip=skip, **options)


def column(path, name, *options):
    return harness.read_rows(path, *options).of("frame").column(name)


def test_waits_are_the_render_thread_s_and_compiling_is_that_of_all(path):
    with Capture(path, calls=True) as capture:
        end_frame(capture)
        capture.vk("vkWaitForFences", 3 * MS)
        capture.vk("vkQueueWaitIdle", 2 * MS)
        capture.vk("vkWaitForFences", 4 * MS, thread=2, past=True)
        capture.vk("vkAcquireNextImageKHR", 7 * MS)
        capture.vk("vkCreateGraphicsPipelines", 11 * MS)
        capture.vk("vkCreateShaderModule", 13 * MS, thread=2, past=True)
        capture.vk("vkAllocateMemory", 17 * MS)
        end_frame(capture, memory_bytes=500)
        capture.vk("vkWaitForFences", 4 * MS, thread=2)
        capture.vk("vkWaitForFences", 1 * MS)
        end_frame(capture, thread=2)
    assert [column(path, name) for name in COUNTERS] == [
        [0, 5 * MS, 4 * MS], [0, 7 * MS, 0], [0, 24 * MS, 0], [0, 500, 0]]
    assert column(path, "both", "--define", "both=wait_gpu_ns+compile_ns") == [0, 29 * MS, 4 * MS]
    assert column(path, "compile_ns", "--frames", "1") == [24 * MS]


def test_the_counters_are_the_last_columns_and_only_frames_have_them(path):
    with Capture(path, calls=True) as capture:
        end_frame(capture)
    header, frame, command_buffer, _ = harness.tool("export", path).stdout.splitlines()
    assert header.split(",")[-4:] == COUNTERS
    assert frame.endswith(",0,0,0,0") and command_buffer.endswith(",,,,")


def test_a_capture_without_calls_has_no_such_columns(path):
    with Capture(path) as capture:
        end_frame(capture)
    assert not set(COUNTERS) & set(harness.tool("export", path).stdout.split("\n")[0].split(","))
    assert column(path, "twice", "--define", "twice=2*compile_ns") == [None]


def test_a_spin_counts_whole_and_occasional_polls_only_by_their_own_time(path):
    with Capture(path, calls=True) as capture:
        capture.vk("vkGetFenceStatus", 10 * MS, calls=1000, busy_ns=MS, spin_ns=9 * MS)
        end_frame(capture)
        capture.vk("vkGetFenceStatus", 10 * MS, calls=10, busy_ns=500)
        end_frame(capture)
        capture.wait(cpu_ns=MS)
        capture.vk("vkGetFenceStatus", 2 * MS)  # one poll of the spin lost its core
        capture.vk("vkCreateComputePipelines", 3 * MS)
        capture.wait(cpu_ns=4 * MS)
        capture.vk("vkGetFenceStatus", 10 * MS, calls=1000, busy_ns=MS, spin_ns=4 * MS, past=True)
        end_frame(capture)
    assert column(path, "wait_gpu_ns") == [10 * MS, 500, 7 * MS]


def test_calls_are_unknown_where_the_capture_does_not_say_that_it_has_all(path):
    with Capture(path, calls=True) as capture:
        for frame in range(6):
            capture.vk("vkWaitForFences", MS + frame)
            end_frame(capture)
            capture.keep_calls(complete=frame != 2)
    # A frame begins with the present that ends the one before, and so with the end of its lot.
    assert column(path, "wait_gpu_ns") == [MS, MS + 1, None, None, MS + 4, MS + 5]
    assert column(path, "flags")[2] == {"not_sampled"}


def test_a_frame_that_a_budget_left_out_has_its_calls(path):
    with Capture(path, calls=True, budget=0.02) as capture:
        for frame in range(4):
            capture.vk("vkWaitForFences", MS + frame)
            end_frame(capture, skip="not_sampled" if frame in (1, 2) else "", memory_bytes=9)
    assert column(path, "wait_gpu_ns") == [MS, MS + 1, MS + 2, MS + 3]
    assert column(path, "device_memory_bytes") == [9, None, None, 9]
