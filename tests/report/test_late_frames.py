"""Late frames, the verdict and the gates on calls, in captures that are written by arithmetic."""

import re

import pytest

from captures.tally import START_NS, Capture
from harness import tool
from report_scenes import Summary

MS = 1_000_000


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tally"


def play(path, hitch=lambda capture, frame: None, frames=40, work=lambda capture, frame: None,
         **options):
    """Each frame spends 8 ms outside Vulkan, and then waits for its 2 ms of GPU work."""
    with Capture(path, calls=True, **options) as capture:
        for frame in range(frames):
            capture.wait(cpu_ns=8 * MS)
            hitch(capture, frame)
            with capture.submit(cpu_ns=0):
                with capture.label("scene"):
                    capture.draw(2 * MS)
                gpu_ns = 2 * MS + (work(capture, frame) or 0)
            capture.vk("vkWaitForFences", gpu_ns)
            capture.present(cpu_ns=0)
    return path


def at(number, name, ms, **amounts):
    def hitch(capture, frame):
        if frame == number:
            capture.vk(name, ms * MS, **amounts)
    return hitch


def shown(path, *options):
    lines = tool("report", *options, path).stdout.splitlines()
    return [line[2:] for line in lines if line.startswith(("* Late", "* Slow"))]


@pytest.mark.parametrize("name, amounts, cause", [
    ("vkCreateGraphicsPipelines", {"created": 4, "with_feedback": 4, "cache_hits": 3},
     "It compiled 4 pipelines (3 from the pipeline cache) for 90.0 ms on the render thread."),
    ("vkCreateShadersEXT", {"created": 1},
     "It compiled 1 shader for 90.0 ms on the render thread."),
    ("vkCopyMemoryToImage", {"bytes": 2**25},
     "It spent 90.0 ms in vkCopyMemoryToImage, for 32.0 MiB."),
    ("vkCreateSwapchainKHR", {}, "It spent 90.0 ms in vkCreateSwapchainKHR."),
    ("vkAcquireNextImageKHR", {},
     "It waited 92.0 ms for the display in vkAcquireNextImageKHR, while the GPU worked for "
     "2.00 ms."),
    ("vkWaitSemaphores", {},
     "It waited 92.0 ms in vkWaitSemaphores, while the GPU worked for 2.00 ms."),
    ("vkGetFenceStatus", {"calls": 9000, "busy_ns": MS, "spin_ns": 89 * MS},
     "It waited 92.0 ms in vkGetFenceStatus, while the GPU worked for 2.00 ms."),
])
def test_each_kind_of_call_is_a_cause(path, name, amounts, cause):
    assert shown(play(path, at(30, name, 90, **amounts))) == [
        f"Late frame 30: it lasted 100 ms, 10 times the median. {cause}"]


def test_a_second_cause_is_given_if_it_takes_longer_than_a_usual_frame(path):
    def hitch(capture, frame):
        if frame in (25, 30):
            capture.vk("vkCreateComputePipelines", 60 * MS, created=1)
            capture.wait(cpu_ns=(30 if frame == 25 else 9) * MS)
    compiled = "It compiled 1 pipeline for 60.0 ms on the render thread."
    assert [text.split("median. ")[1] for text in shown(play(path, hitch))] == [
        f"{compiled} 38.0 ms passed outside Vulkan calls.", compiled]


def test_compiling_in_the_background_makes_no_frame_late(path):
    def hitch(capture, frame):
        if frame == 30:
            capture.vk("vkCreateGraphicsPipelines", 90 * MS, thread=2, past=True, created=1)
    assert shown(play(path, hitch)) == []


def test_a_frame_that_misses_one_refresh_is_late_and_only_the_longest_five_are_given(path):
    def hitch(capture, frame):
        capture.wait(cpu_ns={21: 9, 23: 70, 25: 20, 27: 60, 29: 30, 31: 50}.get(frame, 0) * MS)
    assert [int(re.match(r"Late frame (\d+)", text)[1]) for text in shown(play(path, hitch))] == [
        23, 27, 31, 29, 25]
    assert shown(path)[-1].endswith(" In all, 6 frames were late.")
    assert len(shown(path, "--frames", "0-22")) == 1


def test_a_new_pipeline_does_not_hide_its_frame_in_the_start_up(path):
    """The start-up lasts until the last lasting path appears, which is here the hitch's."""
    def hitch(capture, frame):
        capture.wait(cpu_ns={0: 900, 1: 500, 12: 90}.get(frame, 0) * MS)

    def work(capture, frame):
        if frame == 12:
            # The submits of the frames before it began 8 ms into each, after 1,400 ms of loading.
            work.sparks = capture.pipeline("sparks", 1, first_use=[START_NS + 1618 * MS])
        if frame >= 12:
            capture.draw(0, pipeline=work.sparks)
    assert shown(play(path, hitch, work=work)) == [
        "Late frame 12, in the start-up: it lasted 100 ms, 10 times the median. 98.0 ms passed "
        "outside Vulkan calls. It made the first use of pipeline sparks."]


def bake_in(frames):
    def work(capture, frame):
        if frame in frames:
            with capture.label("bake"):
                capture.segment(90 * MS)
            return 90 * MS
    return work


def test_a_slow_frame_that_is_late_is_told_once_but_scripts_get_both(path):
    assert shown(play(path, work=bake_in([30]))) == [
        "Late frame 30: it lasted 100 ms, 10 times the median. It waited 92.0 ms for the GPU, "
        "where bake ran for 90.0 ms."]
    summary = Summary(path)
    assert len(summary.remarks("slow_frame")) == len(summary.remarks("late_frame")) == 1


def test_periodic_work_is_one_finding(path):
    [finding] = shown(play(path, frames=100, work=bake_in(range(9, 100, 10))))
    assert finding.startswith("Slow frame") and "bake took 90.0 ms, and runs in 10" in finding


def test_periodic_work_hides_no_shorter_hitch(path):
    play(path, at(88, "vkCreateComputePipelines", 60, created=1), 200, bake_in(range(9, 200, 10)))
    assert [text.split(":")[0] for text in shown(path)] == ["Slow frame 9", "Late frame 88"]


def test_a_wait_of_another_thread_for_the_gpu_is_no_work_of_the_cpu(path):
    with Capture(path, calls=True) as capture:
        for frame in range(40):
            with capture.submit(cpu_ns=0):
                capture.draw(10 * MS)
                extra_ns = bake_in([30])(capture, frame) or 0
            capture.vk("vkWaitForFences", 10 * MS + extra_ns, thread=2)
            capture.present(cpu_ns=0)
    assert shown(path) == [
        "Late frame 30: it lasted 100 ms, 10 times the median. 100 ms passed outside Vulkan calls, "
        "while another thread waited for the GPU, where bake ran for 90.0 ms."]


@pytest.mark.parametrize("burst", [8, 50])
def test_even_bursts_of_submits_give_no_finding(path, burst):
    with Capture(path, calls=True) as capture, capture.repeat(20):
        capture.line("align_clocks")
        for _ in range(burst):
            with capture.submit(meet=False, cpu_ns=1000):
                capture.dispatch(MS, pipeline="solver")
        capture.vk("vkQueueWaitIdle", burst * (MS - 1000))
    assert shown(path) == []


def test_a_capture_without_calls_lists_its_freeze_and_claims_no_cause(path):
    with Capture(path) as capture:
        for frame in range(21):
            with capture.submit(cpu_ns=0):
                capture.draw(10 * MS)
            capture.present(wait_ns=2490 * MS * (frame == 15), cpu_ns=0)
    text = tool("report", "--frames", "1-", path).stdout
    assert "the GPU in 95.0% of the frames, the CPU or the display in 5.0%\n" in text
    assert shown(path)[0].startswith("Late frame 15: it lasted 2.50 s")
    assert "Evidence" not in text and "outside Vulkan" not in text


def test_calls_that_work_on_the_cpu_are_totalled(path):
    def hitch(capture, frame):
        capture.vk("vkCopyMemoryToImage", 20 * MS, bytes=2**20)
        capture.vk("vkMapMemory", 1000, bytes=2**20)
    text = tool("report", "--frames", "10-19", play(path, hitch)).stdout
    assert re.search(r"^vkCopyMemoryToImage +10 +200 ms +10.0 MiB$", text, re.MULTILINE)
    assert "vkMapMemory" not in text
    assert "Limit     the CPU copying images in 100% of the frames" in text


@pytest.mark.parametrize("frame, status", [(0, 0), (12, 1), (30, 1)])
def test_a_gate_on_compiling_goes_by_the_worst_frame_after_the_bases_start_up(tmp_path, frame,
                                                                              status):
    """Both runs load in frame 0. The new pipeline is first used two frames after it is made."""
    def hitch(capture, number):
        at(0, "vkCreateComputePipelines", 500, created=1)(capture, number)
        at(frame, "vkCreateComputePipelines", 2, created=1)(capture, number)

    def work(capture, number):
        if number >= frame + 2:
            capture.draw(0, pipeline="sparks")
    base = play(tmp_path / "a.tally", at(0, "vkCreateComputePipelines", 500, created=1))
    new = play(tmp_path / "b.tally", hitch, work=work)
    tool("baseline", base, "-o", tmp_path / "a.json")
    for old in base, tmp_path / "a.json":
        tool("diff", "--fail-above", "compile_ns=1ms", old, new, status=status)
