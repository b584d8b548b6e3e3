"""`memory_growth` names what keeps growing, and nothing else. Each scene has 40 frames, so the
finding's figures are those from the end of frame 19 to the end of frame 39."""

import pytest

from memory.memory_scene import KIB, MIB, VERTEX, Scene, notes

FRAMES = 40
STEP = 64 * KIB


def findings(vulkan, each_frame):
    """Beside what `each_frame` does, a pool of 8 MiB holds a buffer that stays as it is."""
    scene = Scene()
    pool = scene.allocate(8 * MIB)
    scene.buffer(MIB, "steady", pool, 7 * MIB)
    for frame in range(FRAMES):
        each_frame(scene, pool, frame)
        scene.frames()
    return notes(scene.run(vulkan).capture, "findings", "memory_growth")


def test_a_leak_is_named_whatever_its_numbers(vulkan):
    assert findings(vulkan, lambda scene, pool, frame: scene.buffer(STEP, f"chunk {frame}")) == [
        'Memory keeps growing: from frame 19 to 39, buffers named "chunk #" gained 1.25 MiB in 20 '
        "more of them. Allocated memory went from 9.25 MiB to 10.5 MiB."]


def test_a_leak_inside_a_pool_is_found_before_the_pool_is_full(vulkan):
    [text] = findings(vulkan, lambda scene, pool, frame: scene.buffer(
        STEP, None, pool, frame * STEP, VERTEX))
    assert "unnamed buffers (vertex_buffer) gained 1.25 MiB" in text and "the 8.00 MiB" in text


def test_a_leak_of_resources_that_all_differ_is_found_by_their_type(vulkan):
    assert findings(vulkan, lambda scene, pool, frame: scene.buffer(
        STEP, "mesh " + "x" * frame, pool, frame * STEP)) == [
        "Memory keeps growing: from frame 19 to 39, buffers of many kinds gained 1.25 MiB in 20 "
        "more of them. That still fits in the 8.00 MiB that is allocated."]


def test_allocations_are_named_if_no_resources_explain_them(vulkan):
    [text] = findings(vulkan, lambda scene, pool, frame: scene.allocate(2 * STEP, "pages"))
    assert 'allocations named "pages" gained 2.50 MiB' in text


def test_a_buffer_that_is_made_ever_larger_is_named(vulkan):
    def regrow(scene, pool, frame):
        if frame > 0:
            scene.destroy(scene.slots)
        scene.buffer((frame + 1) * STEP, "history", pool)

    [text] = findings(vulkan, regrow)
    assert 'buffers named "history" gained 1.25 MiB.' in text


def loading(scene, pool, frame):
    if frame < 30:
        scene.buffer(STEP, "level")


def one_load(scene, pool, frame):
    for _ in range(20 * (frame == 33)):
        scene.buffer(STEP, "level")


def ring(scene, pool, frame):
    buffer = scene.buffer(STEP, "staging")
    if frame >= 3:
        scene.destroy(buffer - 6, buffer - 7)


def freed_in_bursts(scene, pool, frame):
    if frame and frame % 10 == 0:
        scene.destroy(*range(scene.slots, scene.slots - 20, -1))
    scene.buffer(STEP, "garbage")


def aliases(scene, pool, frame):
    scene.buffer(STEP, "view", pool)


@pytest.mark.parametrize("each_frame", [loading, one_load, ring, freed_in_bursts, aliases])
def test_use_that_levels_off_is_no_finding(vulkan, each_frame):
    assert findings(vulkan, each_frame) == []
