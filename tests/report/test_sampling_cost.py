"""What reports and gates say of a budget, of the cost of sampling, and of very short scopes."""

import json
import random

import pytest

from captures.tally import Capture
from harness import read_rows, tool
from report.diff_scenes import FAILED, PASSED, UNDECIDED, stored
from report.report_scenes import MS, Summary, diff, gate, rows_of
from report.report_scenes import budgeted as run


def head(capture, *options):
    lines = tool("report", *options, capture).stdout.partition("\n\n")[0].splitlines()
    return {line[:10].strip(): line[10:] for line in lines}


def test_the_report_says_how_much_was_sampled_and_how_long_all_frames_last(tmp_path):
    capture = run(tmp_path / "a.tally", wait=lambda number: 9 * MS * (number == 101))
    assert head(capture)["Budget"] == "2%; sampled 50 of 200 frames (25.0%)"
    # 200 frames in 209 ms.
    assert head(capture)["Rate"] == "957 fps; frame time 1.00 ms median, 1.00 ms p99, 10.0 ms max"
    assert head(capture, "--frames", "0-99")["Budget"].startswith("2%; sampled 25 of 100 frames")
    assert head(capture, "--per", "call")["Run"].startswith("50 sampled frames")
    assert read_rows(capture).of("frame").column("cpu_time_ns")[100:103] == [MS, 10 * MS, MS]
    summary = Summary(capture)
    assert (summary["frames"]["count"], summary["frames"]["unsampled"]) == (50, 150)
    assert summary.path("")["counters"]["fs_invocations"] == 100
    [late] = summary.remarks("late_frame")
    assert late["text"].startswith("Late frame 101") and "did not sample it" in late["text"]
    assert head(stored(capture, 2))["Budget"] == head(capture)["Budget"]


def test_loading_before_the_first_sampled_frame_is_no_late_frame(tmp_path):
    capture = run(tmp_path / "a.tally", lambda number: number > 40 and number % 4 == 3,
                  wait=lambda number: {1: 900 * MS, 101: 9 * MS}.get(number, 0))

    def late(*options):
        return [item["text"].split(":")[0]
                for item in Summary(capture, *options).remarks("late_frame")]

    assert late() == ["Late frame 101"]
    assert late("--frames", "1-") == late("--skip", 1) == ["Late frame 1", "Late frame 101"]
    assert head(capture)["Rate"].endswith("901 ms max")


def test_a_run_of_which_nothing_was_sampled_says_so(tmp_path):
    capture = run(tmp_path / "a.tally", frames=3)
    assert "the budget sampled none" in head(capture)["Frames"]
    assert gate(capture, capture, "fs_invocations=5%")[0] == UNDECIDED


@pytest.mark.parametrize("version", [0, 2])
@pytest.mark.parametrize("base_budget", [0, 0.02])
def test_frames_that_do_not_vary_are_gated_exactly(tmp_path, version, base_budget):
    base = stored(run(tmp_path / "a.tally", budget=base_budget), version)
    other = {"sampled": lambda number: number % 5 == 1}
    assert gate(base, run(tmp_path / "b.tally", **other), "fs_invocations=0@*")[0] == PASSED
    more = run(tmp_path / "c.tally", fragments=lambda _: 101, **other)
    assert gate(base, more, "fs_invocations=0") == (
        FAILED, "the frame went from 100 to 101 (+1.0%), mostly in main/scene, in the frames that "
        "the budget sampled")
    assert any("start-up is not compared" in text for text in diff(base, more)["warnings"])
    status, text = gate(base, more, "fs_invocations=0", "--per", "run")
    assert status == UNDECIDED and "no totals" in text


def test_varying_frames_are_gated_only_by_their_extremes(tmp_path):
    def varying(name, extra):
        return run(tmp_path / name, fragments=lambda number: 100 + number // 4 % 2 * 10 + extra)

    base = varying("a.tally", 0)
    assert gate(base, varying("b.tally", 0), "fs_invocations=10")[0] == PASSED
    status, text = gate(base, varying("c.tally", 15), "fs_invocations=10")
    assert status == UNDECIDED and "without a budget" in text
    assert gate(base, varying("d.tally", 21), "fs_invocations=10")[0] == FAILED
    assert gate(stored(base, 1), base, "fs_invocations=10")[0] == UNDECIDED


def test_the_same_work_never_fails_whichever_frames_were_sampled(tmp_path):
    work = {"fragments": lambda number: [100, 100, 300][number % 3],
            "time": lambda number: [MS, 3 * MS][number % 2]}
    captures = [run(tmp_path / "all.tally", budget=0, **work)]
    for seed in range(6):
        chance = random.Random(seed).random
        captures.append(run(tmp_path / f"{seed}.tally", lambda _: chance() < 0.25, **work))
    for base in captures:
        for new in captures[1:]:
            result = diff(base, new, "--fail-above=fs_invocations=0@*",
                          "--fail-above=gpu_time_ns=10%@*", status=None)
            assert "failed" not in [item["result"] for item in result["gates"]]


def test_slower_work_fails_a_gate_on_time(tmp_path):
    slower = run(tmp_path / "b.tally", time=lambda _: 2 * MS)
    assert gate(run(tmp_path / "a.tally"), slower, "gpu_time_ns=10%")[0] == FAILED


@pytest.mark.parametrize("counts, slowdown, option", [
    ((20,), 24 / 976, None),
    ((100, 10), 135 / 865, "--detail pass"),
    ((0, 0, 500, 500), 610 / 390, "--counters time"),
])
def test_without_a_budget_the_cost_is_estimated(tmp_path, counts, slowdown, option):
    """At the prices in docs/overhead.md, in frames of 1 ms after a slow first one."""
    capture = run(tmp_path / "a.tally", budget=0, queries=counts,
                  time=lambda number: MS if number else 500 * MS)
    summary = Summary(capture)
    assert summary["sampling_cost"] == {"slowdown": pytest.approx(slowdown, abs=1e-6),
                                        "estimated": True}
    assert head(capture)["Sampling"].startswith("adds ~")
    texts = [finding["text"] for finding in summary.remarks("sampling_cost")]
    assert [option in text and "--budget 2%" in text for text in texts] == [True] * bool(option)


@pytest.mark.parametrize("variance, has_finding", [(100, True), (2500, False)])
def test_a_budget_measures_the_cost(tmp_path, variance, has_finding):
    capture = run(tmp_path / "a.tally", queries=(2,), bursts=9,
                  sampled_length_ppm=1_120_000, sampled_length_variance_ppm=variance)
    margin = "2.0%" if has_finding else "10.0%"
    assert head(capture)["Sampling"] == (
        f"adds 12.0% (+-{margin}) to a sampled frame, measured against the others")
    assert len(Summary(capture).remarks("sampling_cost")) == has_finding


@pytest.mark.parametrize("options, words", [
    ({"budget": 0, "time": lambda _: 100 * MS}, "adds less than 0.1% to the GPU time, estimated"),
    ({"bursts": 9, "sampled_length_ppm": 1_000_000}, "adds less than 0.1% to a sampled frame"),
    ({"bursts": 9, "sampled_length_ppm": 1_020_000}, "adds 2.0% (+-0.1%) to a sampled frame"),
])
def test_a_cost_or_margin_below_the_last_digit_reads_as_a_bound(tmp_path, options, words):
    assert head(run(tmp_path / "a.tally", queries=(2,), **options))["Sampling"].startswith(words)


def test_a_capture_that_does_not_count_its_queries_gives_no_cost(tmp_path):
    capture = run(tmp_path / "a.tally", budget=0, submits=200)
    assert "Sampling" not in head(capture) and "sampling_cost" not in Summary(capture)


def test_a_row_is_marked_if_most_of_its_time_is_in_short_scopes(tmp_path):
    with Capture(tmp_path / "a.tally", detail="pass") as capture, capture.repeat(10):
        with capture.submit():
            for name, times, dispatches in [("short", [4000] * 3, 1), ("batched", [9000], 9),
                                            ("mixed", [1000, 1000, 5000], 1)]:
                for time in times:
                    with capture.scope("batch", name, pipeline=name):
                        capture.segment(time, dispatches=dispatches)
        capture.present()
    rows = rows_of(capture.path)
    assert [rows[name]["median"] for name in ("frame", "short", "batched", "mixed")] == [
        "28.0 us", "?12.0 us", "9.00 us", "7.00 us"]
    calls = rows_of(capture.path, "--per", "call", title="pipeline")
    assert (calls["short"]["mean"], calls["batched"]["mean"]) == ("?4.00 us", "1.00 us")
    assert Summary(capture.path).pipeline("short")["too_short"]
    assert rows_of(stored(capture.path, 2))["short"]["median"] == "?12.0 us"


def test_an_estimate_that_exceeds_the_work_gives_no_figure(tmp_path):
    capture = run(tmp_path / "a.tally", budget=0, queries=(5000,))
    assert head(capture)["Sampling"].startswith("may be most of the GPU time")
    assert Summary(capture)["sampling_cost"] == {"estimated": True}


def test_a_cost_beyond_the_estimate_is_the_first_finding(tmp_path):
    capture = run(tmp_path / "a.tally", budget=0, queries=(5000,),
                  time=lambda number: 5 * MS if number == 100 else MS)
    cost, slow = Summary(capture)["findings"]
    assert (cost["topic"], slow["topic"]) == ("sampling_cost", "slow_frame")
    assert "stake_ns" not in cost and slow["stake_ns"] == 4 * MS


def test_another_frame_end_does_not_hide_the_budget(tmp_path):
    base = run(tmp_path / "a.tally", budget=0)
    new = run(tmp_path / "b.tally", fragments=lambda _: 300)
    assert head(new, "--frame-end", "submit", "--skip", 5)["Budget"] == "2%; sampled 45 frames"
    status, text = gate(base, new, "fs_invocations=0", "--per", "run", "--frame-end", "submit")
    assert status == UNDECIDED and "no totals" in text


def test_slower_heavy_frames_do_not_pass_because_more_light_ones_were_sampled(tmp_path):
    base = run(tmp_path / "a.tally", budget=0, time=lambda number: [MS, 2 * MS][number % 2])
    new = run(tmp_path / "b.tally", lambda number: number % 10 in (2, 3, 4),
              time=lambda number: [MS, 6 * MS][number % 2])
    assert gate(base, new, "gpu_time_ns=10%")[0] == UNDECIDED


def test_a_few_long_bursts_decide_nothing(tmp_path):
    phases = {"fragments": lambda number: [100, 300][number // 80 % 2]}
    base = run(tmp_path / "a.tally", lambda number: 30 <= number < 55, **phases)
    new = run(tmp_path / "b.tally", lambda number: 100 <= number < 130, **phases)
    for baseline in (base, stored(base, 2)):
        status, text = gate(baseline, new, "fs_invocations=10%")
        assert status == UNDECIDED and "10 bursts" in text


def test_frame_lengths_are_gated_only_between_runs_of_the_same_kind(tmp_path):
    budgeted = run(tmp_path / "a.tally")
    assert gate(budgeted, run(tmp_path / "b.tally", budget=0), "cpu_time_ns=10%")[0] == UNDECIDED
    slower = run(tmp_path / "c.tally", wait=lambda _: MS)
    assert gate(budgeted, slower, "cpu_time_ns=10%")[0] == FAILED


def test_unsampled_frames_keep_their_place_in_time(tmp_path):
    capture = run(tmp_path / "a.tally", lambda number: number % 20 == 19,
                  wait=lambda number: 499 * MS * (number == 25))
    assert Summary(capture).remarks("late_frame")[0]["text"].startswith("Late frame 25:")
    assert "sampled no frame" in tool("report", "--frame", 25, capture, status=2).stderr
    events = json.loads(tool("export", "--format", "chrome", capture).stdout)["traceEvents"]
    starts_us = [event["ts"] for event in events if event["name"] == "cpu_time_ns"]
    assert starts_us[-200:][40:60] == pytest.approx([499_000 + 1000 * n for n in range(40, 60)])


@pytest.mark.parametrize("name", ["barriers", "transfer_bytes", "transfer_bytes_per_second"])
def test_a_script_keeps_a_name_that_was_shipped_after_it_was_written(tmp_path, name):
    capture = run(tmp_path / "a.tally", budget=0, frames=1)
    options = ["--define", f"twice=2*{name}; {name}=draws*3"]
    header, frame = tool("export", *options, capture).stdout.splitlines()[:2]
    cells = list(zip(header.split(","), frame.split(",")))
    assert sorted((key, float(cell)) for key, cell in cells if key in (name, "twice")) == [
        (name, 3), ("twice", 6)]
    for source in (capture, stored(capture, 2)):
        assert Summary(source, *options).path("")["counters"][name] == 3
        assert gate(source, capture, f"{name}=0", *options) == (PASSED, "the frame stayed at " + (
            "3 B/s" if "second" in name else "3 B" if "bytes" in name else "3"))
    assert Summary(stored(capture, 2, *options)).path("")["counters"][name] == 3
