"""The layer above and below each implicit layer of Debian 12, enabled as a user would."""

import shutil
from pathlib import Path

import pytest

import harness
from clients.client_runs import all_rows, on_debian

pytestmark = on_debian

MANIFESTS = "vulkan/implicit_layer.d"
FRAMES = 4
CUBE = ["vkcube", "--c", FRAMES, "--width", 64, "--height", 64]
LAVAPIPE = "10005:0"
# Each manifest, with its layer's name and the variables that enable it.
NEIGHBOURS = {
    "MangoHud.json": ("VK_LAYER_MANGOHUD_overlay", {"MANGOHUD": 1}),
    "VkLayer_MESA_device_select.json": ("VK_LAYER_MESA_device_select", {"NODEVICE_SELECT": None}),
    "primus_vk.json": ("VK_LAYER_PRIMUS_PrimusVK", {
        "ENABLE_PRIMUS_LAYER": 1, "PRIMUS_VK_DISPLAYID": LAVAPIPE, "PRIMUS_VK_RENDERID": LAVAPIPE}),
    "renderdoc_capture.json": ("VK_LAYER_RENDERDOC_Capture",
                               {"ENABLE_VULKAN_RENDERDOC_CAPTURE": 1}),
    "vkBasalt.json": ("VK_LAYER_VKBASALT_post_processing", {"ENABLE_VKBASALT": 1}),
}


@pytest.mark.parametrize("ours_first", [True, False], ids=["above", "below"])
@pytest.mark.parametrize("manifest", NEIGHBOURS)
def test_a_cube_is_measured_beside_another_layer(vulkan, display, tmp_path, manifest, ours_first):
    """vkBasalt holds a lock in vkCreateDevice, and RenderDoc wraps the handles. Neither survives a
    call that enters the chain again from below."""
    other, variables = NEIGHBOURS[manifest]
    (tmp_path / "other" / MANIFESTS).mkdir(parents=True)
    shutil.copy(Path("/usr/share", MANIFESTS, manifest), tmp_path / "other" / MANIFESTS)
    step = 1 if ours_first else -1
    folders = [str(harness.LAYER_BUILD / "share"), str(tmp_path / "other")][::step]
    run = vulkan.run(CUBE, {"detail": "draw"}, validation=False, timeout=60, env={
        "DISPLAY": display, "VK_LOADER_DEBUG": "layer", "XDG_DATA_DIRS": ":".join(folders),
        "HOME": tmp_path, **variables})

    chain = run.stderr.partition("vkCreateInstance layer callstack")[2]
    upper, lower = [harness.LAYER, other][::step]
    assert 0 < chain.index(upper) < chain.index(lower)
    assert not run.warnings
    cubes = all_rows(run).of("draw", name="vkCmdDraw", ia_vertices=36)
    assert len(cubes) == FRAMES and all(cube.gpu_time_ns > 0 for cube in cubes)
