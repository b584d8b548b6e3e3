"""A saved window is a whole capture, though it begins long after the run did."""

import collections
import json

import pytest

import harness
from calls.call_rows import read_calls
from captures.tally import read_objects
from harness import tool
from recorder.long_runs import MS, assert_latest, play, whole_frames

MIB = 1 << 20
STEPS = "frames 40 10 next_level frames 100 10"
SETTINGS = {"keep": "400ms", "shaders": "code"}


@pytest.fixture(scope="module")
def window(module_vulkan, display):
    return play(module_vulkan, display, STEPS, SETTINGS)


@pytest.fixture(scope="module")
def whole(module_vulkan, display):
    return play(module_vulkan, display, STEPS, {**SETTINGS, "keep": "off"})


def report(capture):
    return json.loads(tool("report", "--format", "json", capture).stdout)


def test_each_frame_has_its_work_and_its_length(window):
    assert_latest(whole_frames(window.capture), last=139, count=40)
    assert set(window.rows.of("frame").column("cpu_time_ns")) == {10 * MS}


def test_the_label_that_began_before_it_is_open(window):
    assert set(window.rows.of("label").column("merged_path")) == {"next level", "next level/scene"}
    assert all("continued" in row.flags for row in window.rows.of("label", name="next level"))


def test_its_rows_are_those_of_the_same_frames_in_a_whole_capture(window, whole):
    def without_ids(rows):
        return [{**row, "id": None, "parent": None} for row in rows]

    first = window.rows[0].frame
    assert without_ids(window.rows) == without_ids(row for row in whole.rows if row.frame >= first)


def test_it_describes_the_pipelines_that_first_ran_before_it(window):
    objects = read_objects(window.capture).objects.values()
    assert {fields["name"] for kind, fields in objects if kind == "pipeline"} == {
        b"solver", b"terrain"}
    assert sum(kind == "module" for kind, _ in objects) == 3
    shaders = tool("export", "--table", "shaders", "-f", "jsonl", window.capture).stdout
    assert {json.loads(line)["stage"] for line in shaders.splitlines()} == {
        "compute", "vertex", "fragment"}


def test_it_has_shader_counts_and_the_code_for_them(vulkan, display):
    kept, plain = (play(vulkan, display, "frames 30 10", {"keep": keep, "counters": "shader"})
                   for keep in ("100ms", "off"))
    listings = [tool("annotate", "--frames", "25-29", run.capture, "solver").stdout
                for run in (kept, plain)]
    assert kept.rows[0].frame > 0 and "main" in listings[0] and listings[0] == listings[1]


def test_it_has_the_calls_of_its_frames_with_their_thread_and_swapchain(window):
    calls = read_calls(window.capture)
    frames = whole_frames(window.capture)
    for name in ("vkAcquireNextImageKHR", "vkQueueWaitIdle"):
        assert calls.of(call=name).column("frame") == list(frames)
    assert set(calls.column("thread_name")) == {"render"}
    presents = calls.of(call="vkQueuePresentKHR")
    assert {(call["extent"], call["present_mode"]) for call in presents} == {("32x32", "fifo")}
    assert not calls.of(**{"class": "compile"})
    assert set(window.rows.of("frame").column("compile_ns")) == {0}


def test_its_report_has_no_start_up(window):
    text = tool("report", window.capture).stdout
    assert "start-up" not in text.lower() and "first use" not in text
    count = len(whole_frames(window.capture))
    assert count <= report(window.capture)["layer_cost"]["submits"] <= count + 12


def test_its_report_explains_a_slow_frame_by_what_happened_in_it(vulkan, display):
    """Both pipelines were compiled and first used long before."""
    run = play(vulkan, display, "frames 80 10 frames 1 300 frames 60 10",
               {"keep": "800ms", "save_above": "50ms"})
    findings = report(run.folder / "game-frame80.tally")["findings"]
    [late] = [finding["text"] for finding in findings if finding["topic"] == "late_frame"]
    assert "rame 80" in late and "outside Vulkan calls" in late
    assert "first use" not in late and "compiled" not in late


def test_diff_and_baseline_accept_it(window, whole, vulkan, display, tmp_path):
    baseline = tmp_path / "baseline.json"
    tool("baseline", window.capture, "-o", baseline)
    other = play(vulkan, display, "frames 20 10 next_level frames 62 10", SETTINGS)
    for base in (window.capture, baseline):
        done = tool("diff", base, other.capture, "--fail-above", "ia_vertices=0")
        assert done.stderr == ""
    tool("diff", whole.capture, window.capture, "--fail-above", "ia_vertices=0")
    more = play(vulkan, display, "frames 20 10 next_level churn frames 62 10", SETTINGS)
    tool("diff", window.capture, more.capture, "--fail-above", "draws=0", status=1)


def test_it_has_the_memory_that_lives_in_it_and_its_own_peak(vulkan, display):
    """Slot 0 lives throughout. 1 is freed long before the window, 2 in it, and 3 is made in it."""
    steps = ("allocate 0 3 allocate 1 64 allocate 2 5 frames 10 10 free 1 frames 110 10 "
             "allocate 3 7 frames 10 10 free 2 frames 10 10")
    run = play(vulkan, display, steps, {"keep": "400ms"})
    table = tool("export", "--table", "memory", "-f", "jsonl", run.capture).stdout
    objects = harness.Rows(map(json.loads, table.splitlines()))
    buffers = objects.of(type="buffer")
    assert {row["name"]: row["bytes"] for row in buffers} == {
        "slot 0": 3 * MIB, "slot 2": 5 * MIB, "slot 3": 7 * MIB}
    assert all(objects.one(id=row["memory"])["bytes"] == row["bytes"] for row in buffers)

    target = objects.one(type="image")["bytes"]
    assert report(run.capture)["memory"]["peak_bytes"] == target + 15 * MIB
    for row in run.rows.of("frame"):
        mib = 8 if row.frame < 120 else 15 if row.frame < 130 else 10
        assert row.device_memory_bytes == target + mib * MIB


def test_objects_that_ended_before_it_are_forgotten(vulkan, display):
    """Each frame makes and destroys a pipeline, a swapchain, a command buffer and a resource."""
    run = play(vulkan, display, "churn frames 120 10", {"keep": "200ms"})
    frames = whole_frames(run.capture)
    found = read_objects(run.capture)
    counts = collections.Counter(kind for kind, _ in found.objects.values())
    assert max(counts.values()) <= len(frames) + 6, counts
    names = {fields.get("late_name") for kind, fields in found.objects.values()
             if kind == "pipeline"}
    assert names >= {f"passing {frame}".encode() for frame in frames}
    assert {fields.get("name") for kind, fields in found.objects.values()
            if kind == "buffer"} >= {f"passing {frame}".encode() for frame in frames}
    presents = read_calls(run.capture).of(call="vkQueuePresentKHR")
    assert set(presents.column("extent")) == {"32x32"}
    assert harness.Rows(run.rows.of("batch", name="solver")).column("frame") == list(frames)


def test_objects_that_come_and_go_after_the_sampled_frames_are_forgotten(vulkan, display):
    """Those of the first second are kept, which are 10."""
    run = play(vulkan, display, "frames 60 10 churn frames 100 100",
               {"keep": "200ms", "frames": "0-59"})
    assert_latest(whole_frames(run.capture), last=59, count=20)
    assert sum(kind == "swapchain" for kind, _ in read_objects(run.capture).objects.values()) <= 30
