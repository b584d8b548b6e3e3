"""Creating instances and devices, and the extensions by which programs talk to layers."""

import re
from pathlib import Path

import pytest

import harness
from apps.support import scene

PROFILING, DEBUG_MARKERS = 0x2, 0x40


def assert_plain_frame(rows):
    assert (rows.one("render_pass").ia_vertices, rows.one("frame").cs_invocations) == (30, 40)
    assert None not in rows.column("gpu_time_ns")


@pytest.mark.parametrize("minor, form", [
    (0, "anonymous"), (0, "none"), (0, "plain"), (1, "features2"), (1, "plain+group"),
    (2, "vulkan12"), (2, "features2+vulkan12"), (3, "features2+host_reset+group"), (4, "plain"),
    (4, "features2+vulkan12"),
])
def test_each_version_with_read_only_create_infos(vulkan, minor, form):
    run = scene(vulkan, f"read_only {minor} {form}", "draw", {"counters": "all"})
    assert_plain_frame(run.rows)
    assert run.rows[0].samples_passed == 0


def test_an_unknown_struct_before_the_features_loses_only_the_statistics(vulkan):
    # Validation does not know the struct either, and the current one crashes on it.
    run = scene(vulkan, "read_only 3 features2+unknown", validation=False, warnings=1)
    assert "cannot enable pipelineStatisticsQuery" in run.warnings[0]
    whole = run.rows.one("render_pass")
    assert whole.gpu_time_ns > 0 and whole.draws == 1
    assert whole.get("ia_vertices") is None


def test_an_unknown_struct_with_p_enabled_features_loses_nothing(vulkan):
    assert_plain_frame(scene(vulkan, "read_only 3 plain+unknown", validation=False).rows)


@pytest.mark.parametrize("minor", [0, 3])
def test_the_device_offers_the_same_commands_as_without_the_layer(vulkan, minor):
    prefixes = [Path("/usr"), harness.STACK_PREFIX]
    registries = [prefix / "share/vulkan/registry/vk.xml" for prefix in prefixes]
    names = {"vkCmdNoSuchCommand", "vkCmdDrawMeshTasksEXT", "vkGetCalibratedTimestampsEXT",
             "vkResetQueryPool", "vkQueueSubmit2", "vkCmdDraw"}
    for registry in filter(Path.exists, registries):
        names.update(re.findall(r'<command name="(vk\w+)"', registry.read_text()))
    # Validation returns entry points of its own, which would hide a difference.
    without, under = (
        set(scene(vulkan, f"offered_commands {minor}", text="\n".join(names), layer=layer,
                  validation=False).stdout.split())
        for layer in (False, True))
    assert under == without
    assert "vkCmdDraw" in under and "vkCmdDrawMeshTasksEXT" not in under


def test_the_programs_allocator_is_balanced_and_is_never_called_by_the_worker(vulkan):
    run = scene(vulkan, "own_allocator", "draw")
    assert run.stdout == "blocks left: 0\ncalls from the layer's thread: 0\n"
    assert run.rows.of("draw").column("ia_vertices") == [30] * 3


@pytest.mark.parametrize("validation", [False, True], ids=["alone", "above_validation"])
def test_the_layer_is_listed_as_a_tool(vulkan, validation):
    run = scene(vulkan, "tools", validation=validation)
    lines = [line.split("|") for line in run.stdout.splitlines()]
    for command in ("vkGetPhysicalDeviceToolProperties", "vkGetPhysicalDeviceToolPropertiesEXT"):
        assert [command, "too few", "incomplete"] in lines
        [(name, purposes)] = [line[2:] for line in lines if line[:2] == [command, harness.LAYER]]
        assert "vktally" in name.lower()
        assert int(purposes) & (PROFILING | DEBUG_MARKERS) == PROFILING | DEBUG_MARKERS
    assert_plain_frame(run.rows)


def with_layer_settings(vulkan, detail=None, **options):
    # Validation 1.3.239 does not know the struct.
    validation = harness.STACK != "debian"
    return scene(vulkan, "layer_settings", detail, validation=validation, **options).rows


def test_settings_from_the_program(vulkan):
    rows = with_layer_settings(vulkan)
    assert [(row.frame, row.ia_vertices, row.samples_passed) for row in rows.of("draw")] == [
        (1, 30, 0), (2, 30, 0)]
    assert "cs_invocations" not in rows[0]


def test_the_environment_overrides_the_file_which_overrides_the_program(vulkan, tmp_path):
    (tmp_path / "vk_layer_settings.txt").write_text(
        "vktally_profiler.detail = submit\nvktally_profiler.frames = 0\n")
    rows = with_layer_settings(vulkan, "pass", cwd=tmp_path)
    assert rows.column("kind") == ["frame", "command_buffer", "render_pass", "batch"]
    assert (rows[0].frame, rows[0].samples_passed) == (0, 0)


@pytest.mark.parametrize("variables, profiled", [
    ({"VKTALLY": "true"}, False),
    ({"VKTALLY_DISABLE": "0"}, False),
    ({"VKTALLY": None, "VK_LOADER_LAYERS_ENABLE": harness.LAYER}, True),
], ids=["wrong_value", "disabled", "by_the_loader"])
def test_what_turns_the_layer_on_and_off(vulkan, variables, profiled):
    run = scene(vulkan, "plain", env=variables)
    assert bool(run.captures) == profiled
    if profiled:
        assert_plain_frame(run.rows)


def test_the_program_can_enable_the_layer_by_name(vulkan):
    assert_plain_frame(scene(vulkan, f"plain {harness.LAYER}", layer=False).rows)
