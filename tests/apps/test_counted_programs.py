"""Shader counts wherever the layer's reads are hard to place: in random programs, on two queues and
under a filter. tests/shaders checks what each instruction adds."""

import pytest

import harness
from apps.generator import Program, variant
from apps.model import Driver, Model
from apps.script import GRAPHICS, ONE_TIME, SECOND_GRAPHICS, Script, Submit, Target
from apps.support import play

COUNTING = {"counters": "shader"}


def covering(commands, triangles):
    with commands, commands.render():
        commands.draw(3 * triangles, "cover", cover=True)
    return commands


@pytest.mark.parametrize("first", [0, 100, 2200])
def test_random_programs_count_their_fragments_in_every_scope_or_say_why_not(vulkan, first):
    detail, features = variant(first)
    script = Script(*features)
    for seed in range(first, first + 40):
        Program(script, seed)
    rows = play(vulkan, script, detail, COUNTING).rows
    scopes = Model(script, detail, Driver()).scopes
    assert [row.kind for row in rows] == [scope.kind for scope in scopes]
    for row, scope in zip(rows, scopes):
        if row.shaded_fragments is None:
            # A frame holds all the work that shares a shader.
            reasons = {"simultaneous_use"} | ({"shared_shader"} if row.kind != "frame" else set())
            assert row.flags & reasons and "other_pass" not in row.flags, row
        else:
            assert row.shaded_fragments == scope.counts["samples_passed"], row
    assert sum(bool(row.shaded_fragments) for row in rows) > 20


def test_a_pipeline_in_flight_on_two_queues_has_no_counts(vulkan):
    script = Script("queues")
    for queue in (GRAPHICS, SECOND_GRAPHICS):
        script.submit(covering(script.primary(ONE_TIME), 1), options=Submit.PLAIN, wait_for=1,
                      queue=queue)
    script.signal(1)
    script.idle()
    # These are submitted without a pause, so one or another is always in flight.
    for _ in range(200):
        script.submit(covering(script.primary(ONE_TIME), 1))
    # Validation would report that both queues write the layer's buffer.
    frames = play(vulkan, script, None, COUNTING, validation=False, shim=harness.STACK != "system",
                  env={"SHIM_FAMILIES": "graphics:2"}).rows.of("frame")
    assert frames.column("shaded_fragments")[:2] == [None, None]
    assert all("shared_shader" in frame.flags for frame in frames[:2])
    assert frames[-1].shaded_fragments == Target().width * Target().height


def test_work_outside_the_selected_labels_does_not_reach_the_counts_inside(vulkan):
    script = Script()
    with script.primary() as commands:
        for name, triangles in (("other", 1), ("chosen", 2), ("other", 4)):
            with commands.label(name), commands.render():
                commands.draw(3 * triangles, "cover", cover=True)
    script.submit(commands)
    rows = play(vulkan, script, None, {**COUNTING, "labels": "chosen"}).rows
    assert rows.one(name="chosen").shaded_fragments == 2 * Target().width * Target().height
