"""Frames with work on a queue without timestamps."""

import json

import pytest

from diff_scenes import stored
from harness import read_rows, tool
from report_scenes import MS, with_uploads


def words(done):
    return " ".join((done.stdout + done.stderr).split())


def test_a_frame_has_the_time_of_its_timed_queues_and_no_rates(tmp_path):
    path = with_uploads(tmp_path / "a.tally", counters="time,statistics,vertices_per_second",
                        uploads=lambda frame: frame == 1)
    _, partial, whole, *_ = read_rows(path).of("frame")
    assert (whole.gpu_time_ns, whole.vertices_per_second, whole.flags) == (2 * MS, 15000, set())
    assert (partial.gpu_time_ns, partial.vertices_per_second) == (2 * MS, None)
    assert partial.flags == {"partial", "no_timestamps"}


def test_the_report_marks_the_time_as_a_lower_bound(tmp_path):
    path = with_uploads(tmp_path / "a.tally")
    text = words(tool("report", path))
    assert ("GPU partial: at least 2.00 ms median, 2.00 ms p95, 2.00 ms max; "
            "busy at least 20.0% of the time") in text
    assert "mostly idle" not in text
    assert "GPU partial: at least 80.0 ms in all" in words(tool("report", "--per", "run", path))
    summary = json.loads(tool("report", "-f", "json", "--counters", "all", path).stdout)
    frame = summary["paths"][0]
    assert (frame["time_ns"]["median"], frame["flags"]) == (2 * MS, "partial")
    assert "vertices_per_second" not in frame["counters"]
    assert {"partial", "no_timestamps"} <= {note["topic"] for note in summary["not_measured"]}


@pytest.mark.parametrize("outside_ms, gpu_ms, wait_ms, limit", [
    (0, 10, 10, "gpu"), (10, 0.5, 0.5, "cpu"), (1, 2, 9, "unknown")])
def test_a_verdict_is_given_only_if_the_untimed_queue_cannot_change_it(
        tmp_path, outside_ms, gpu_ms, wait_ms, limit):
    path = with_uploads(tmp_path / "a.tally", outside_ms, gpu_ms, wait_ms)
    pace = json.loads(tool("report", "-f", "json", path).stdout)["pace"]
    assert (pace["limit"], pace["shares"][limit]) == (limit, 1)


@pytest.mark.parametrize("version", [0, 1, 2])
def test_a_gate_on_a_partial_time_is_undecided_and_others_work(tmp_path, version):
    """The work that the new run moves to the untimed queue must not look like a saving."""
    whole = with_uploads(tmp_path / "a.tally", gpu_ms=3, wait_ms=3, uploads=lambda frame: False)
    partial = stored(with_uploads(tmp_path / "b.tally"), version)
    for runs in ((whole, partial), (partial, whole)):
        text = words(tool("diff", "--fail-above", "gpu_time_ns=10%", *runs, status=2))
        assert "leaves out a queue without timestamps (partial)" in text
        assert "lower bounds" in text
    tool("diff", "--fail-above", "gpu_time_ns=10%@scene", whole, partial)
    tool("diff", "--fail-above", "gpu_time_ns=10%@scene", partial, whole, status=1)
    tool("diff", "--fail-above", "ia_vertices=0", whole, partial)


def test_a_start_up_with_a_partial_time_gives_no_time(tmp_path):
    path = with_uploads(tmp_path / "a.tally", uploads=lambda frame: frame == 0)
    assert "Start-up 1 frame left out; --skip 0" in words(tool("report", path))
