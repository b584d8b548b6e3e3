"""While shaders are counted, a failure makes counts absent, and never wrong."""

import pytest

import harness
from captures.tally import REMARKS
from standard_frame import simulate

COUNTING = {"counters": "shader", "detail": "draw", "output": "round.tally"}
# The vertices of the scene "all-paths", by the name of the scope.
VERTICES = {"main": {630}, "props": {600}, "physics": {0}, "upload": {0}, "frame": {630, 0}}
TWO_FAMILIES = {"families": "graphics,transfer"}


def assert_right_or_absent(run):
    values = [row for capture in run.captures if capture.stat().st_size
              for row in harness.read_rows(capture)
              if row.name in VERTICES and "shaded_vertices" in row]
    for row in values:
        if row.shaded_vertices is None:
            assert row.flags - set(REMARKS), row
        else:
            assert row.shaded_vertices in VERTICES[row.name], row
    assert any(row.shaded_vertices for row in values)


def test_a_transfer_queue_adds_nothing_to_the_counts_of_a_frame(vulkan):
    run = simulate(vulkan, "all-paths", COUNTING, **TWO_FAMILIES)
    assert run.rows.of("frame").column("shaded_vertices") == [630, 630, 630, 0, 0]


@pytest.mark.once
def test_vulkan_calls_of_the_layer_fail_in_turn(vulkan):
    counted = simulate(vulkan, "all-paths", COUNTING, shim={"fail": "resources:1:0"},
                       validation=False, **TWO_FAMILIES)
    calls = counted.totals[0]["failable_calls"]
    run = simulate(vulkan, f"failing-calls {calls} 1", COUNTING, validation=False, **TWO_FAMILIES)
    assert [device["submits"] for device in run.totals] == [5] * calls
    assert_right_or_absent(run)


def test_heap_allocations_of_the_layer_fail_in_turn(vulkan):
    run = simulate(vulkan, f"failing-heap {harness.LIBRARY} 1 1 9", COUNTING, validation=False,
                   **TWO_FAMILIES)
    assert {device["submits"] for device in run.totals} == {5}
    assert_right_or_absent(run)


def test_a_lost_device_gives_no_counts_for_unfinished_work(vulkan):
    run = simulate(vulkan, "unchecked 6", COUNTING, shim={"lose_at_submit": 4}, validation=False)
    lost = run.rows.one("frame", frame=3)
    assert lost.shaded_vertices is None and "device_lost" in lost.flags


def test_a_command_newer_than_the_build_may_run_the_twin_that_is_bound(vulkan):
    run = simulate(vulkan, "novel-commands", COUNTING, traits="novel-commands")
    with_state, with_draw, later = run.rows.of("command_buffer")
    assert (with_state.shaded_vertices, later.shaded_vertices) == (630, 630)
    assert with_draw.shaded_vertices is None and "unknown_command" in with_draw.flags


def test_a_program_with_hardware_counters_of_its_own_gets_no_twins(vulkan):
    run = simulate(vulkan, "frames 2 own-counters", COUNTING, traits="counters")
    assert run.rows.of("frame").column("shaded_vertices") == [None, None]
    assert len(run.warnings) == 1 and "hardware counters itself" in run.warnings[0], run.stderr
