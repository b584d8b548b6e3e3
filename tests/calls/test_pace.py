"""The verdict and the late frames of game.c, whose times the shim's virtual clock makes exact."""

import json

import pytest

import harness
from apps.support import run_program

GAME = harness.BUILD / "tests/calls/game"
FRAME_TOPICS = ("late_frame", "slow_frame")


@pytest.fixture
def play(vulkan, display):
    def run(cpu_ms, gpu_ms, in_flight, *hitches, refresh_ms=0, traits="", settings=None):
        environment = {
            "DISPLAY": display, "LP_NUM_THREADS": 0, "SHIM_FAMILIES": "graphics",
            "SHIM_TRAITS": f"display,virtual-clock,non-coherent,discrete{traits}",
            "SHIM_TICKS_PER_UNIT": 10**6, "SHIM_REFRESH_MS": refresh_ms}
        command = [GAME, "play", *map(str, (cpu_ms, gpu_ms, in_flight)), *hitches]
        return run_program(vulkan, command, settings, env=environment, shim=True).capture
    return run


def report(capture):
    """The head's lines by their first word, and the findings about frames."""
    text = harness.tool("report", capture).stdout
    head = {line[:10].strip(): line[10:] for line in text.partition("\n\n")[0].splitlines()}
    findings = [line[2:] for line in text.splitlines() if line.startswith(("* Late", "* Slow"))]
    return head, findings


@pytest.mark.parametrize("times, options, fps, limit, evidence", [
    ((4, 20, 2), {}, "50", "the GPU", "20.0 ms: GPU 20.0 ms busy; render thread "
     "16.0 ms waiting for the GPU, 4.00 ms outside Vulkan"),
    # With vertical sync, a GPU that is too slow holds the program up in other calls.
    ((4, 20, 3), {"refresh_ms": 4}, "50", "the GPU", "20.0 ms: GPU 20.0 ms busy"),
    # With one frame in flight the two take turns, and the longer is the limit.
    ((5, 15, 1), {}, "50", "the GPU", "20.0 ms: GPU 15.0 ms busy; render thread "
     "15.0 ms waiting for the GPU, 5.00 ms outside Vulkan"),
    ((15, 5, 1), {}, "50", "the CPU outside Vulkan", "20.0 ms: GPU 5.00 ms busy"),
    ((25, 10, 2), {"refresh_ms": 5}, "40", "the CPU outside Vulkan",
     "25.0 ms: GPU 10.0 ms busy; render thread 25.0 ms outside Vulkan; frames this even may come "
     "from a frame limiter"),
    ((2, 10, 3), {"refresh_ms": 16}, "62.5", "the display", "16.0 ms: GPU 10.0 ms busy; "
     "render thread 14.0 ms acquiring and presenting, 2.00 ms outside Vulkan"),
    # The CPU's and the GPU's times add up to the frame's, as if they took turns.
    ((6, 10, 3), {"refresh_ms": 16}, "62.5", "the display", "16.0 ms: GPU 10.0 ms busy"),
    # The program waits for its fence, and the GPU for the image, which is no GPU work.
    ((2, 10, 2), {"refresh_ms": 16, "traits": ",early-acquire"}, "62.5", "the display",
     "16.0 ms: GPU 10.0 ms busy, 6.00 ms waiting for an image; render thread "
     "14.0 ms waiting for the GPU"),
])
def test_even_frames_get_their_verdict_and_no_finding(play, times, options, fps, limit, evidence):
    capture = play(*times, **options)
    head, findings = report(capture)
    pace = json.loads(harness.tool("report", "--frames", "20-", "-f", "json", capture).stdout)
    steady = harness.tool("report", "--frames", "20-", capture).stdout
    assert head["Limit"].startswith(f"{limit} in ") and findings == []
    assert f"Rate      {fps} fps" in steady
    assert f"Limit     {limit} in 100% of the frames\n" in steady
    assert f"Evidence  per frame of {evidence}" in steady
    assert pace["pace"]["limit"] == limit.split()[1].lower()
    assert head["Frames"].endswith(" fifo")


# The frames take 10 ms on the CPU and 4 ms on the GPU.
CAUSES = {
    "sleep": "Late frame 20: it lasted 2.51 s, 251 times the median. "
             "2.51 s passed outside Vulkan calls.",
    "compile": "Late frame 20: it lasted 420 ms, 42 times the median. "
               "It compiled 3 pipelines for 410 ms on the render thread.",
    "compile-elsewhere": "Late frame 20: it lasted 420 ms, 42 times the median. 420 ms passed "
                         "outside Vulkan calls, while other threads compiled 3 pipelines for "
                         "410 ms.",
    "first-use": "Late frame 20: it lasted 160 ms, 16 times the median. It spent 150 ms in "
                 "vkQueueSubmit. It made the first use of pipeline fireworks.",
    "allocate": "Late frame 20: it lasted 130 ms, 13 times the median. It spent 120 ms in "
                "vkAllocateMemory. It allocated 128 MiB.",
    # Frame 22 waits for frame 20: 4 + 64 ms, less the 10 ms that frame 21 took.
    "upload": "Late frame 22: it lasted 68.0 ms, 6.8 times the median. It waited 58.0 ms for the "
              "GPU, where transfers of frame 20 ran for 64.0 ms. Frame 20 allocated 128 MiB and "
              "uploaded 64.0 MiB.",
    "spin": "Late frame 20: it lasted 100 ms, 10 times the median. It waited 90.0 ms in "
            "vkGetFenceStatus, while the GPU worked for 4.00 ms.",
    "check": "Late frame 20: it lasted 100 ms, 10 times the median. "
             "100 ms passed outside Vulkan calls.",
    "bake": "Late frame 20: it lasted 100 ms, 10 times the median. It waited 90.0 ms for the GPU, "
            "where bake/solver ran for 90.0 ms.",
}


@pytest.mark.parametrize("hitch", CAUSES)
def test_the_planted_cause_is_named_and_no_other(play, hitch):
    head, findings = report(play(10, 4, 2, hitch))
    assert findings == [CAUSES[hitch]]
    assert head["Limit"].startswith("the CPU outside Vulkan in ")


def test_late_frames_are_ranked_by_length_and_leave_the_verdict_alone(play):
    capture = play(2, 10, 3, "allocate", "sleep", "bake", "compile", refresh_ms=16)
    head, findings = report(capture)
    assert [finding.split(":")[0] for finding in findings] == [
        f"Late frame {number}" for number in (30, 50, 20, 40)]
    assert head["Limit"].startswith("the display in ")
    summary = json.loads(harness.tool("report", "-f", "json", capture).stdout)
    assert [item["topic"] for item in summary["findings"]].count("slow_frame") == 1


def test_a_gate_forbids_compiling_after_the_start_up(play, tmp_path):
    even = play(10, 4, 2).rename(tmp_path / "even.tally")
    gate = ["--fail-above", "compile_ns=0"]
    harness.tool("diff", *gate, even, even)
    assert "compile_ns" in harness.tool("diff", *gate, even, play(10, 4, 2, "", "compile"),
                                        status=1).stdout
