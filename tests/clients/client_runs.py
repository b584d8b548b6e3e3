"""Runs a real program with and without the layer."""

import pytest

import harness

# Debian's programs link X libraries that the current stack's lavapipe cannot share.
on_debian = [
    pytest.mark.once,
    pytest.mark.skipif(harness.STACK == "current",
                       reason="the current lavapipe does not load into Debian's X programs"),
]
CUBE = ["vkcube", "--c", 60, "--width", 200, "--height", 200]


def run_both(vulkan, command, detail="draw", counters=None, **options):
    """Returns the runs without and with the layer. Real programs have validation errors of their
    own, so this checks only that the layer adds none."""
    alone = vulkan.run(command, layer=False, allow_validation=True, **options)
    profiled = vulkan.run(command, {"detail": detail, "counters": counters},
                          allow_validation=True, **options)
    assert profiled.validation_ids <= alone.validation_ids, profiled.describe("has new VUIDs")
    assert not profiled.warnings
    return alone, profiled


def all_rows(run):
    """Some programs make several devices, and each has its own capture."""
    return harness.Rows(row for capture in run.captures for row in harness.read_rows(capture))


def assert_cube(rows, frames=60):
    drawn = [frame for frame in rows.of("frame") if frame.draws]
    assert [(frame.frame, frame.ia_vertices) for frame in drawn] == [
        (number, 36) for number in range(frames)]
    assert all(frame.gpu_time_ns > 0 for frame in drawn)
