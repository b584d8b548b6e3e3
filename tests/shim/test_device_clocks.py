"""Timestamps in other units than nanoseconds, with fewer than 64 bits, and their calibration."""

import struct

import pytest

from standard_frame import FRAME_TICKS, assert_frames, simulate

INTEL_PERIOD = struct.unpack("f", struct.pack("f", 52.083))[0]
DRAW_TICKS = [3000, 60000]


def assert_durations(rows, frames, period):
    """Each timestamp is rounded to a whole nanosecond, so a duration may be off by one."""
    assert rows.of("draw").column("gpu_time_ns") == pytest.approx(
        [ticks * period for ticks in DRAW_TICKS] * frames, abs=1)
    assert rows.of("command_buffer").column("gpu_time_ns") == pytest.approx(
        [FRAME_TICKS * period] * frames, abs=1)


def assert_in_order(rows):
    """The program waits for each frame, so none overlaps the next."""
    buffers = rows.of("command_buffer")
    for earlier, later in zip(buffers, buffers[1:]):
        assert 0 <= earlier.start_ns <= later.start_ns - earlier.gpu_time_ns + 1


def test_ticks_are_scaled_by_the_period(vulkan):
    rows = simulate(vulkan, "frames 5", {"detail": "draw"}, shim={"period_ps": 52083}).rows
    assert_durations(rows, 5, INTEL_PERIOD)
    assert_in_order(rows)
    assert not any("approximate" in flags for flags in rows.column("flags"))


@pytest.mark.parametrize("period", ["0", "inf"])
def test_a_period_that_gives_no_times_leaves_them_absent(vulkan, period):
    rows = simulate(vulkan, "frames 2", {"detail": "draw"}, shim={"period_ps": period}).rows
    assert rows.of("draw").column("gpu_time_ns") == [None] * 4
    assert rows.of("draw").column("flags") == [{"unsupported"}] * 4
    assert None not in rows.of("draw").column("ia_vertices")


@pytest.mark.parametrize("bits, period, traits", [
    (32, 1, ""), (36, INTEL_PERIOD, ""), (32, INTEL_PERIOD, "no-calibration")])
def test_the_timestamp_counter_wraps_inside_a_draw(vulkan, bits, period, traits):
    # The GPU idles until the wrap in its third submit. A busy machine may get there too late.
    for delay_ms in (400, 1200, 3000):
        run = simulate(vulkan, "frames 5", {"detail": "draw"}, families=f"graphics:1:{bits}",
                       traits=traits, shim={"period_ps": round(period * 1000), "wrap_in_submit": 3,
                                            "wrap_after_ms": delay_ms})
        if run.totals[0]["wraps_in_work"]:
            break
    assert run.totals[0]["wraps_in_work"] == 1
    assert_durations(run.rows, 5, period)
    assert_in_order(run.rows)


@pytest.mark.parametrize("traits", ["", "no-calibration"])
def test_whole_wraps_between_frames_keep_the_timeline(vulkan, traits):
    """At 25 ps a tick, 32 bits wrap every 107 ms: twice or more in each pause of 300 ms."""
    rows = simulate(vulkan, "frames 3 pause", {"detail": "draw"}, families="graphics:1:32",
                    traits=traits, shim={"period_ps": 25}).rows
    # A frame that a busy machine holds up for a whole wrap cannot be told from a long one.
    buffers = rows.of("command_buffer")
    starts = [row.start_ns for row in buffers if "wrapped" not in row.flags]
    assert len(buffers) == 3 and starts
    assert all(later - earlier > 214e6 for earlier, later in zip(starts, starts[1:]))
    for draw, ticks in zip(rows.of("draw"), DRAW_TICKS * 3):
        assert "wrapped" in draw.flags or draw.gpu_time_ns == pytest.approx(ticks / 40, abs=1)


def test_a_draw_longer_than_the_wrap_period_has_no_time(vulkan):
    """600 vertices take 150 ms, and the counter wraps every 107 ms."""
    rows = simulate(vulkan, "frames 1", {"detail": "draw"}, families="graphics:1:32",
                    shim={"period_ps": 25, "ticks_per_unit": 10**7}).rows
    for row in (rows.of("draw")[1], rows.one("command_buffer")):
        assert row.gpu_time_ns is None and "wrapped" in row.flags
    assert rows.one("command_buffer").ia_vertices == 630


@pytest.mark.parametrize("bits", [64, 36])
def test_an_end_before_its_begin_has_no_time(vulkan, bits):
    rows = simulate(vulkan, "frames 2", {"detail": "draw"}, families=f"graphics:1:{bits}",
                    shim={"reversed_units": 30}).rows
    assert rows.of("draw").column("gpu_time_ns") == [None, 60000] * 2
    for draw in rows.of("draw", ia_vertices=30):
        assert "reversed" in draw.flags
    assert rows.of("dispatch").column("gpu_time_ns") == [500] * 2


@pytest.mark.parametrize("trait", [
    "no-calibration", "calibration-fails", "calibration-noisy", "calibration-ahead",
    "calibration-behind"])
def test_without_good_calibration_starts_are_approximate(vulkan, trait):
    """With the last two traits, the calibration is wrong by ten minutes."""
    run = simulate(vulkan, "frames 10", traits=trait)
    assert_frames(run.rows, 10)
    for buffer in run.rows.of("command_buffer"):
        assert "approximate" in buffer.flags and 0 <= buffer.start_ns < 180e9
    assert_in_order(run.rows)
    assert run.totals[0]["calibrations"] <= 100
