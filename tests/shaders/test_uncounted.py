"""What cannot be counted runs unchanged, and is absent with a flag. Without the group `shader`,
the driver gets what the program made."""

import struct

import pytest

import harness
from apps.support import scene as run_scene
from shaders.counts import Counts, expect, expect_absent
from shaders.modules import Shader
from shaders.samples import COVER, PAINT, SPIN, SUM, looped, painted, sums
from shaders.scene import Scene, play, words

on_lavapipe = pytest.mark.skipif(harness.STACK == "system", reason="the shim needs lavapipe")


def between_two_sums(scene, shaders):
    counted = scene.compute("counted", SUM)
    with scene.frame() as commands:
        commands.run_alone("before", counted, n=1, at=8)
        commands.run_alone("uncounted", shaders, n=2)
        commands.run_alone("after", counted, n=3, at=16)


def check_the_rest_is_there(run):
    before, uncounted, after = run.rows.of("dispatch")
    expect(before, cs=sums(1, 1))
    expect(after, cs=sums(1, 3))
    for row in (uncounted, run.rows.one("label", name="uncounted"), run.rows.one("frame")):
        expect_absent(row, "uncounted_shader")
    report = harness.tool("report", run.capture).stdout
    assert "before" in report and "after" in report


def test_an_opcode_that_is_newer_than_the_build(vulkan, tmp_path):
    """The compiler is too old as well, so this turns a vote of the subgroup into one of the quad.
    The opcode is only new to a build with SPIRV-Headers from before 2024."""
    vote = Shader("comp", "words[gl_GlobalInvocationID.x] = subgroupAll(n == 2u) ? 7u : 1u;",
                  extensions=("GL_KHR_shader_subgroup_vote",), target="vulkan1.1")
    capability, extension, subgroup_all, quad_all, quad_control = 17, 10, 334, 5110, 5087
    module, rest = vote.words[:5], vote.words[5:]
    declared = False
    while rest:
        instruction, rest = rest[:rest[0] >> 16], rest[rest[0] >> 16:]
        if instruction[0] & 0xffff != capability and not declared:
            module += [2 << 16 | capability, quad_control, 7 << 16 | extension,
                       *struct.unpack("<6I", b"SPV_KHR_quad_control".ljust(24, b"\0"))]
            declared = True
        if instruction[0] & 0xffff == subgroup_all:
            instruction = [4 << 16 | quad_all, *instruction[1:3], instruction[4]]
        module += instruction
    path = tmp_path / "quad.spv"
    path.write_bytes(struct.pack(f"<{len(module)}I", *module))

    scene = Scene("quad_control")
    between_two_sums(scene, scene.compute("quad", scene.stage(vote, path=path)))
    run = play(vulkan, scene, warnings=None)
    assert words(run, 0, 8) == [7] * 8
    row = run.rows.one("dispatch", pipeline="quad")
    if row.alu_instructions is None:
        check_the_rest_is_there(run)
    else:
        expect(row, cs=8 * Counts(alu=2, memory=1, stored=4))


def test_a_shader_binary(vulkan):
    scene = Scene("objects", "dynamic")
    stage, = scene.shader_objects(SUM)
    scene.write("reload_shader", stage.number)
    between_two_sums(scene, [stage])
    run = play(vulkan, scene, warnings=None)
    check_the_rest_is_there(run)
    assert words(run, 0, 8) == [looped(x, 2) for x in range(8)]


def test_ray_tracing(vulkan):
    rows = run_scene(vulkan, "rays", "draw", {"counters": "shader"}, warnings=None).rows
    assert len(rows.of("trace_rays")) == len(rows.of("dispatch")) == 2
    for row in rows.of("trace_rays") + rows.of("frame"):
        expect_absent(row, "uncounted_shader")
    for row in rows.of("dispatch"):
        expect(row)


@on_lavapipe
def test_a_twin_that_fails_to_compile(vulkan):
    """The driver's second pipeline is the twin of the program's first."""
    scene = Scene()
    between_two_sums(scene, scene.compute("failing", SUM))
    run = play(vulkan, scene, shim=True, env={"SHIM_FAIL": "vkCreateComputePipelines:2"},
               warnings=None)
    check_the_rest_is_there(run)
    assert words(run, 0, 8) == [looped(x, 2) for x in range(8)]


@on_lavapipe
def test_a_device_without_the_features(vulkan):
    scene = Scene()
    with scene.frame() as commands:
        commands.run_alone("sum", scene.compute("sum", SUM), 2, n=3)
    run = play(vulkan, scene, counters="cs_invocations,shader", shim=True, warnings=None,
               env={"SHIM_FAMILIES": "graphics", "SHIM_TRAITS": "no-device-address"})
    row = run.rows.one("dispatch")
    assert row.cs_invocations == 16
    expect_absent(row, "unsupported")
    assert len(run.warnings) == 1


def below_the_layer(vulkan, counters, settings=None):
    scene = Scene()
    scene.write("cache")
    with scene.frame() as commands:
        commands.run_alone("spin", scene.compute("spin", SPIN))
        commands.paint_alone("paint", scene.graphics("paint", COVER, PAINT), n=1)
    run = play(vulkan, scene, counters=counters, settings=settings, shim=True,
               env={"SHIM_REPORT": "totals"})
    pairs = (pair.split("=") for pair in (run.folder / "totals").read_text().split())
    return run, {name: int(value) for name, value in pairs}


@on_lavapipe
@pytest.mark.parametrize("counters, settings", [(None, {}), ("all", {"shaders": "code"})])
def test_without_the_group_no_module_is_changed_and_no_feature_enabled(vulkan, counters, settings):
    run, totals = below_the_layer(vulkan, counters, settings)
    assert totals["module_sum"] == sum(SPIN.words + COVER.words + PAINT.words)
    assert (totals["compute_pipelines"], totals["shader_features"]) == (1, 0)
    assert "alu_instructions" not in run.rows.one("frame")


@on_lavapipe
def test_with_the_group_the_driver_gets_features_and_a_twin_outside_the_cache(vulkan):
    run, totals = below_the_layer(vulkan, "shader")
    expect(run.rows.one("draw"), **painted(1))
    assert (totals["compute_pipelines"], totals["cached_pipelines"]) == (2, 1)
    assert totals["shader_features"] > 0
