"""Devices that are created as DXVK creates them: newer feature structs ahead of the core ones."""

import pytest

from standard_frame import FRAME_TICKS, WORK, assert_measures, simulate

UPLOAD_TICKS = 64 * 100


def translate(vulkan, words, counters="time,statistics,occlusion", **options):
    # Validation does not know all of these structs.
    return simulate(vulkan, f"translator {words}", {"detail": "draw", "counters": counters},
                    families="graphics,transfer", validation=False, **options)


def buffer_times(run):
    """A transfer-only family can be timed only with hostQueryReset."""
    return run.rows.of("command_buffer").column("gpu_time_ns")


@pytest.mark.parametrize("words", [
    # The layer adds what is missing, behind the structs that it knows.
    "", "features2", "host-reset queries",
    # It uses what the program enabled, behind any struct.
    "unknown host-reset", "unknown features2 host-reset queries",
])
def test_full_detail_wherever_the_features_stand(vulkan, words):
    run = translate(vulkan, words)
    assert buffer_times(run) == [FRAME_TICKS, UPLOAD_TICKS]
    for name in "main", "props", "physics":
        assert_measures(run.rows.one(name=name), WORK[name])
    assert run.rows.one(name="main").samples_passed == 0
    assert not run.warnings


@pytest.mark.parametrize("words, names, upload_time, vertices", [
    ("features2 host-reset", "pipelineStatisticsQuery, occlusionQueryPrecise", UPLOAD_TICKS, None),
    ("queries", "hostQueryReset", None, 630),
])
def test_one_line_names_the_features_that_cannot_be_added(vulkan, words, names, upload_time,
                                                          vertices):
    run = translate(vulkan, f"unknown {words}")
    assert buffer_times(run) == [FRAME_TICKS, upload_time]
    assert run.rows.one(name="main").ia_vertices == vertices
    [warning] = run.warnings
    assert f"cannot enable {names}, because" in warning and "newer than this build" in warning


def test_the_programs_own_features_remain_when_the_device_refuses_the_layers(vulkan):
    run = translate(vulkan, "host-reset", traits="refuses-statistics")
    assert buffer_times(run) == [FRAME_TICKS, UPLOAD_TICKS]
    assert run.rows.one(name="main").ia_vertices is None
