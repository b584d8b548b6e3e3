"""Real programs give the same output under the layer, and their work is in the capture."""

import re
import signal
import time
from pathlib import Path

import pytest

import harness
from clients.client_runs import CUBE, all_rows, assert_cube, on_debian, run_both

pytestmark = on_debian

ZINK = {"LIBGL_ALWAYS_SOFTWARE": 1, "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink", "MESA_SHADER_CACHE_DISABLE": "true"}
FILTERS = "format=yuv420p,hwupload,hflip_vulkan,avgblur_vulkan,hwdownload,format=yuv420p"
FFMPEG = ["ffmpeg", "-loglevel", "error", "-init_hw_device", "vulkan=v:0", "-filter_hw_device", "v",
          "-f", "lavfi", "-i", "testsrc2=s=320x240:r=10:d=2", "-vf", FILTERS,
          "-f", "framemd5", "sums.txt"]


@pytest.mark.parametrize("detail", ["pass", "draw"])
def test_vkcube_has_60_frames_of_36_vertices(vulkan, display, detail):
    _, run = run_both(vulkan, CUBE, detail, env={"DISPLAY": display})
    assert not run.validation_ids
    assert_cube(run.rows)
    assert run.rows.of("draw").column("ia_vertices") == [36] * (60 if detail == "draw" else 0)
    assert run.capture.name == f"vkcube-{run.pid}.tally"


def test_a_window_of_presents_with_buffers_that_were_recorded_once(vulkan, display):
    run = vulkan.run(CUBE, {"frames": "40-42", "detail": "draw"}, env={"DISPLAY": display})
    assert [(draw.frame, draw.ia_vertices) for draw in run.rows.of("draw")] == [
        (40, 36), (41, 36), (42, 36)]
    assert run.rows.of("frame").column("frame") == [40, 41, 42]


def test_submits_can_end_the_frames_of_a_program_that_presents(vulkan, display):
    """The first submit only prepares the texture."""
    run = vulkan.run(CUBE, {"frame_end": "submit"}, env={"DISPLAY": display})
    assert run.rows.of("frame").column("ia_vertices") == [0] + [36] * 60


def test_ffmpeg_filters_give_the_same_bytes(vulkan):
    alone, run = run_both(vulkan, FFMPEG)
    sums = [(each.folder / "sums.txt").read_text() for each in (alone, run)]
    assert sums[0] == sums[1] and len(re.findall(r"^0,", sums[0], re.MULTILINE)) == 20

    # Each of 20 pictures is flipped once, and blurred in two directions.
    dispatches = run.rows.of("dispatch")
    assert len(dispatches) == 60 and len(set(dispatches.column("pipeline"))) == 3
    assert all(row.cs_invocations >= 320 * 240 and row.gpu_time_ns > 0 for row in dispatches)
    report = harness.tool("report", run.capture).stdout
    assert all(pipeline in report for pipeline in dispatches.column("pipeline"))


def test_ffmpeg_filters_give_the_same_bytes_while_their_shaders_count(vulkan):
    alone, run = run_both(vulkan, FFMPEG, counters="shader")
    assert (alone.folder / "sums.txt").read_text() == (run.folder / "sums.txt").read_text()
    # The flip writes every texel of the three planes once, as a vec4.
    assert run.rows.of("dispatch").column("stored_bytes")[::3] == [320 * 240 * 3 // 2 * 16] * 20


def test_shaders_are_counted_in_a_program_that_asks_for_vulkan_1_0(vulkan, display):
    _, run = run_both(vulkan, CUBE, counters="shader", env={"DISPLAY": display})
    draws = run.rows.of("draw")
    assert draws.column("shaded_vertices") == [36] * 60
    # The fragment shader samples one texture.
    assert all(draw.texture_instructions == draw.shaded_fragments > 0 for draw in draws)


def test_gears_through_direct3d_until_a_signal_ends_them(vulkan, display):
    def has_ten_frames(run):
        exported = run.captures and harness.tool("export", "--format", "csv", run.capture,
                                                 status=None).stdout
        return exported and exported.count(",frame,") > 10

    def end(run):
        run.process.terminate()
        return run.wait(status=-signal.SIGTERM, allow_validation=True)

    alone = vulkan.start(["vkd3d-gears"], layer=False, env={"DISPLAY": display})
    run = vulkan.start(["vkd3d-gears"], {"detail": "draw"}, env={"DISPLAY": display})
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while not has_ten_frames(run):
        assert run.process.poll() is None and time.monotonic() < deadline, run.describe("stopped")
        time.sleep(0.2)
    assert end(run).validation_ids <= end(alone).validation_ids
    assert not run.warnings

    # Three gears, each with flat and with smooth faces. The last frame may be cut short.
    frames = [frame for frame in run.rows.of("frame")[:-1] if frame.draws]
    assert len(frames) >= 9 and set(frame.draws for frame in frames) == {6}
    assert len({frame.ia_vertices for frame in frames}) == 1 and frames[0].ia_vertices > 0


def test_glmark2_validates_the_same_pictures(vulkan, display):
    alone, run = run_both(vulkan, ["glmark2", "--validate"], env={"DISPLAY": display, **ZINK})
    verdicts = [re.findall(r"Validation: (Success|Failure|Unknown)", each.stdout)
                for each in (alone, run)]
    assert verdicts[0] == verdicts[1] and verdicts[0].count("Success") > 20
    draws = all_rows(run).of("draw")
    assert {"vkCmdDrawMultiEXT", "vkCmdDrawMultiIndexedEXT"} <= set(draws.column("name"))
    assert all(draw.ia_vertices > 0 and draw.gpu_time_ns is not None for draw in draws)


@pytest.mark.parametrize("name", [
    "arb_pipeline_statistics_query-vert", "arb_pipeline_statistics_query-clip",
    "arb_pipeline_statistics_query-geom", "occlusion_query", "timer_query",
])
def test_piglit_query_tests_pass_under_the_layer(vulkan, display, name):
    [program] = Path("/usr/lib").glob(f"*/piglit/bin/{name}")
    environment = {"DISPLAY": display, "VKTALLY_COUNTERS": "all", **ZINK}
    alone, run = run_both(vulkan, [program, "-auto", "-fbo"], env=environment)
    assert all('"result": "pass"' in each.stdout for each in (alone, run))

    rows = all_rows(run)
    assert rows.of("command_buffer") and None not in rows.column("gpu_time_ns")
    if name != "timer_query":
        taken = "samples_passed" if name == "occlusion_query" else "ia_vertices"
        assert any(row[taken] is None and "program_query" in row.flags for row in rows.of("draw"))
