"""Every kind of work command, and the shader stages beyond vertex and fragment."""

import re

import harness
from apps.support import each_detail, scene

DRAWS = {
    "vkCmdDraw": 2 * 3,
    "vkCmdDrawIndexed": 9,
    "vkCmdDrawIndirect": 12 + 15 + 18,
    "vkCmdDrawIndexedIndirect": 21 + 24 + 27,
    "vkCmdDrawIndirectCount": 12,
    "vkCmdDrawIndirectCountKHR": 12 + 15,
    "vkCmdDrawIndexedIndirectCount": 21,
    "vkCmdDrawIndexedIndirectCountKHR": 21 + 24,
    "vkCmdDrawMultiEXT": 30 + 33,
    "vkCmdDrawMultiIndexedEXT": 36 + 39,
}
DISPATCHES = {
    "vkCmdDispatch": 2 * 3 * 4 * 8,
    "vkCmdDispatchIndirect": 5 * 8,
    "vkCmdDispatchBase": 7 * 8,
    "vkCmdDispatchBaseKHR": 11 * 8,
}
CLEARS = ["FillBuffer", "UpdateBuffer", "ClearColorImage", "ClearDepthStencilImage"]
COPIES = ["ResolveImage", "CopyBuffer", "CopyBufferToImage", "CopyImage", "BlitImage",
          "CopyImageToBuffer"]


def same_command(name, expected):
    """The capture may name a KHR alias by its core name."""
    return name in (expected, expected.removesuffix("KHR"))


def assert_commands(rows, expected, counter):
    assert rows.column(counter) == list(expected.values())
    assert all(map(same_command, rows.column("name"), expected)), rows.column("name")


@each_detail
def test_every_draw(vulkan, detail):
    rows = scene(vulkan, "draws", detail).rows
    whole = rows.one("render_pass")
    assert (whole.draws, whole.ia_vertices) == (len(DRAWS), sum(DRAWS.values()))
    if detail == "draw":
        assert_commands(rows.of("draw", pipeline="plain"), DRAWS, "ia_vertices")


@each_detail
def test_every_dispatch(vulkan, detail):
    rows = scene(vulkan, "dispatches", detail).rows
    whole = rows.one("batch" if detail == "pass" else "frame")
    assert (whole.dispatches, whole.cs_invocations) == (len(DISPATCHES), sum(DISPATCHES.values()))
    if detail == "draw":
        assert_commands(rows.of("dispatch", pipeline="compute"), DISPATCHES, "cs_invocations")


@each_detail
def test_every_transfer(vulkan, detail):
    run = scene(vulkan, "transfers", detail)
    assert run.stdout == "04030201\n"
    assert None not in run.rows.column("gpu_time_ns")
    if detail == "pass":
        assert run.rows.one("batch").name == "transfers"
    else:
        names = CLEARS + [copy + suffix for suffix in ("", "2", "2KHR") for copy in COPIES]
        assert_commands(run.rows.of("transfer"), {f"vkCmd{name}": 0 for name in names}, "draws")


@each_detail
def test_a_clear_inside_a_pass(vulkan, detail):
    rows = scene(vulkan, "clear_attachments", detail).rows
    assert (rows.one("render_pass").draws, rows.one("render_pass").ia_vertices) == (2, 90)
    inside = ["vkCmdDraw", "vkCmdClearAttachments", "vkCmdDraw"] if detail == "draw" else []
    assert rows.of(parent=rows.one("render_pass").id).column("name") == inside


@each_detail
def test_the_aliases_of_passes_and_submits(vulkan, detail):
    rows = scene(vulkan, "aliases", detail).rows
    assert rows.of("subpass").column("ia_vertices") == [30, 60]
    assert rows.of("render_pass").column("ia_vertices") == [90, 120, 0]


@each_detail
def test_end_rendering2_ends_the_render_pass(vulkan, detail):
    run = scene(vulkan, "end_rendering2", detail)
    assert (run.rows.one("render_pass").ia_vertices, run.rows[0].cs_invocations) == (30, 40)
    assert run.rows.one("render_pass").dispatches == 0


@each_detail
def test_geometry_and_tessellation(vulkan, detail):
    rows = scene(vulkan, "geometry_and_tessellation", detail).rows
    if detail == "draw":
        geometry, tessellation = rows.of("draw")
    else:
        geometry = tessellation = rows.one("render_pass")
    assert (geometry.gs_invocations, geometry.gs_primitives) == (10, 20)
    assert (tessellation.tcs_patches, tessellation.tes_invocations) == (4, 12)


@each_detail
def test_mesh_draws_between_vertex_draws(vulkan, detail):
    rows = scene(vulkan, "mesh", detail, {"counters": "time,statistics,occlusion"}).rows
    whole = rows.one("render_pass")
    groups = 3 + 5 + 7
    assert (whole.draws, whole.ia_vertices) == (5, 90)
    assert (whole.task_invocations, whole.mesh_invocations) == (groups * 2, groups * 2 * 3)
    assert whole.samples_passed == groups * 2 * 64 * 64
    assert whole.clip_invocations is None and "mesh_draw" in whole.flags
    if detail == "draw":
        draws = rows.of("draw")
        assert draws.column("mesh_invocations") == [0, 18, 30, 42, 0]
        assert draws.column("clip_invocations") == [10, None, None, None, 20]
        assert draws.column("pipeline") == ["plain", "mesh", "mesh", "mesh", "plain"]


@each_detail
def test_ray_tracing_and_builds(vulkan, detail):
    rows = scene(vulkan, "rays", detail).rows
    assert None not in rows.column("gpu_time_ns")
    # Drivers build and trace with compute shaders of their own, which are not the program's.
    assert rows.of(pipeline="compute").column("cs_invocations") == [40, 16]
    assert (rows[0].dispatches, rows[0].cs_invocations) == (2, 56)
    if detail == "draw":
        assert rows.one("build").name == "vkCmdBuildAccelerationStructuresKHR"
        assert rows.of(name="vkCmdCopyAccelerationStructureKHR")
        assert rows.of("trace_rays", pipeline="rays").column("name") == [
            "vkCmdTraceRaysKHR", "vkCmdTraceRaysIndirectKHR"]
    else:
        assert rows.one("batch", pipeline="rays")


@each_detail
def test_shader_objects(vulkan, detail):
    rows = scene(vulkan, "shader_objects", detail).rows
    assert [(row.pipeline, row.cs_invocations) for row in rows if row.dispatches == 1] == [
        ("compute", 40), ("wide", 48), ("compute", 16)]
    assert rows.one("render_pass").ia_vertices == 90
    if detail == "draw":
        assert [(row.pipeline, row.ia_vertices) for row in rows.of("draw")] == [
            ("corner", 30), ("plain", 60)]


@each_detail
def test_a_newer_command_that_only_sets_state_loses_no_counts(vulkan, detail):
    assert scene(vulkan, "newer_state", detail).rows.one("render_pass").ia_vertices == 30


@each_detail
def test_generated_commands_have_a_time_and_no_statistics(vulkan, detail):
    run = scene(vulkan, "generated_commands", detail)
    passes = run.rows.of("render_pass")
    assert passes.column("ia_vertices") == [30, None, 60]
    assert "generated" in passes[1].flags and passes[1].gpu_time_ns > 0
    if detail == "draw":
        assert run.rows.one(name="vkCmdExecuteGeneratedCommandsEXT").gpu_time_ns is not None


@each_detail
def test_commands_that_take_device_addresses(vulkan, detail):
    # Validation does not know the extension.
    run = scene(vulkan, "address_commands", detail, validation=False)
    assert run.stdout == "300 2\n"
    frame = run.rows.one("frame")
    assert (frame.draws, frame.ia_vertices) == (2, 330)
    assert (frame.dispatches, frame.cs_invocations) == (1, 2 * 2 * 2 * 8)
    assert None not in run.rows.column("gpu_time_ns")
    if detail == "draw":
        assert run.rows.of("transfer").column("name") == [
            "vkCmdUpdateMemoryKHR", "vkCmdFillMemoryKHR"]
        assert run.rows.one("draw", name="vkCmdDrawIndirect2KHR").ia_vertices == 300
        assert "conditional" in run.rows.one("dispatch", name="vkCmdDispatchIndirect2KHR").flags


def test_host_image_copies_work_and_are_in_the_report(vulkan):
    run = scene(vulkan, "host_image_copies")
    assert run.stdout.split() == ["12345678"]
    report = harness.tool("report", run.capture).stdout
    for call in "vkCopyMemoryToImage", "vkCopyImageToMemory":
        assert re.search(rf"^{call} +1 .* 4 B$", report, re.MULTILINE), report
