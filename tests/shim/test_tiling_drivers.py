"""Drivers on which a timestamp inside a render pass is wrong, or splits the pass."""

import json

import pytest

import harness
from apps.generator import Program, variant
from apps.script import Script
from apps.support import play
from standard_frame import FRAME_WORK, WORK, assert_measures, simulate


def on_driver(vulkan, driver, scene, settings=None, traits=""):
    # Validation 1.3.239 does not know the structs that name the driver behind Venus.
    return simulate(vulkan, scene, settings, traits=traits,
                    shim={"driver_id": harness.DRIVER_IDS[driver]},
                    validation="venus" not in traits or harness.STACK == "current")


def assert_only_counts(rows, vertices):
    assert rows.column("ia_vertices") == vertices
    for row in rows:
        assert row.gpu_time_ns is None and "tiled" in row.flags, row


@pytest.mark.parametrize("driver, traits", [
    ("turnip", ""), ("panvk", "discrete"), ("honeykrisp", ""), ("v3dv", ""),
    ("honeykrisp", "venus")])
def test_a_render_pass_has_a_time_and_its_contents_have_none(vulkan, driver, traits):
    run = on_driver(vulkan, driver, "frames 1", {"detail": "draw"}, traits)
    assert run.totals[0]["timestamps_in_passes"] == 0
    assert_only_counts(run.rows.of("draw"), [30, 600])
    assert_only_counts(run.rows.of(name="props"), [600])
    for name in ("main", "physics", "vkCmdDispatch", "upload", "commands", "frame"):
        assert_measures(run.rows.one(name=name), WORK.get(name, FRAME_WORK))
        assert not run.rows.one(name=name).flags


@pytest.mark.parametrize("traits", ["", "venus"])
def test_other_drivers_time_each_draw(vulkan, traits):
    run = on_driver(vulkan, "radv", "frames 1", {"detail": "draw"}, traits)
    assert run.totals[0]["timestamps_in_passes"] > 0
    assert run.rows.of("draw").column("gpu_time_ns") == [3000, 60000]


@pytest.mark.parametrize("parts, detail, traits", [
    ("subpasses", "pass", ""), ("secondaries", "draw", ""), ("simultaneous", "pass", ""),
    ("suspended", "draw", ""), ("suspended", "pass", "discrete")])
def test_no_part_of_a_render_pass_gets_a_timestamp(vulkan, parts, detail, traits):
    run = on_driver(vulkan, "v3dv", f"pass-parts {parts}", {"detail": detail}, traits)
    rows, vertices = run.rows, 630 if parts != "simultaneous" else None
    assert run.totals[0]["timestamps_in_passes"] == 0
    assert rows.one("render_pass").gpu_time_ns == 2 * 630 * 100
    assert rows.one("frame").gpu_time_ns == (2 * 630 + 5) * 100
    assert_measures(rows.one(name="physics"), WORK["physics"])
    assert_only_counts(rows.of(name="props"), [vertices and 600] * 2)
    assert_only_counts(rows.of("draw"), [30, 300, 300] * 2 if detail == "draw" else [])
    if parts != "suspended":
        assert_only_counts(rows.of("subpass" if parts == "subpasses" else "secondary"),
                           [vertices] * 2)


def compare_with_tiles(vulkan, first, count):
    """Random programs must give the rows of another driver, less some times that say why."""
    detail, features = variant(first)
    script = Script(*features)
    for seed in range(first, first + count):
        Program(script, seed)
    plain, tiled = (
        play(vulkan, script, detail, {"counters": "time"}, shim=True, env={
            "SHIM_FAMILIES": "graphics", "SHIM_DRIVER_ID": harness.DRIVER_IDS[driver]}).rows
        for driver in ("nvk", "turnip"))
    assert tiled.column("path") == plain.column("path")
    for row, other in zip(tiled, plain):
        if row.gpu_time_ns is None and row.kind not in ("frame", "render_pass"):
            assert row.flags & {"tiled", "suspended"} or other.gpu_time_ns is None, row
        elif other.gpu_time_ns is not None:
            assert row.gpu_time_ns == other.gpu_time_ns, (row, other)
    assert set(tiled.of("draw").column("gpu_time_ns")) <= {None}
    return len(tiled)


@pytest.mark.parametrize("first", [0, 100])
def test_random_programs_keep_the_times_of_their_frames_and_render_passes(vulkan, first):
    assert compare_with_tiles(vulkan, first, 20) > 20


@pytest.mark.parametrize("driver, traits, counters, varies", [
    ("turnip", "", "time,statistics", True), ("turnip", "venus", "time,statistics", True),
    ("turnip", "", "time", False), ("honeykrisp", "", "time,statistics", False)])
def test_turnips_statistics_get_a_warning(vulkan, driver, traits, counters, varies):
    capture = on_driver(vulkan, driver, "frames 3", {"counters": counters}, traits).capture
    notes = json.loads(harness.tool("report", "-f", "json", capture).stdout)["not_measured"]
    topics = [note["topic"] for note in notes]
    assert "tiled" in topics and ("counts_vary" in topics) == varies
    baseline = vulkan.scratch / "base.json"
    harness.tool("baseline", "-o", baseline, capture)
    done = harness.tool("diff", baseline, capture)
    assert " ".join((done.stdout + done.stderr).split()).count("once for each tile") == 2 * varies


def test_the_list_of_shaders_says_why_draws_have_no_time(vulkan):
    run = on_driver(vulkan, "panvk", "frames 1", {"detail": "draw"})
    text = " ".join(harness.tool("shaders", run.capture).stdout.split())
    assert "Pipelines that draw have no times, because the GPU renders in tiles." in text
