"""The group `shader` in exports, reports and gates, on captures whose counts are known."""

import json
from contextlib import nullcontext

import pytest

import harness
from captures.tally import Capture, Stage
from harness import tool
from report.diff_scenes import FAILED, PASSED, UNDECIDED, stored
from report.report_scenes import Summary, game, gate, rows_of

VERTEX, FRAGMENT, COMPUTE = Stage("vertex"), Stage("fragment"), Stage("compute")
# The frame: sky, two draws of water, and a dispatch.
SKY, WATER, BLUR = 3 * 10 + 100 * 5, 12 * 20 + 200 * 40, 64 * 7
ALU = SKY + WATER + BLUR


def water(rounds=40, issued=16_000):
    return [VERTEX.ran(invocations=12, alu=12 * 20),
            FRAGMENT.ran(invocations=200, alu=200 * rounds, texture=200 * 2, discards=9,
                         active_lanes=8000, issued_lanes=issued)]


def frame(capture, counts=True, labels=("near", "near"), rocks=0, flags="", **changes):
    """A counting frame, or a timed one in which each draw and dispatch takes 10 us."""
    unmeasured = {"time": "absent", "flags": "other_pass"} if counts else {}

    def work(kind, pipeline, counted, balance=0, flags=""):
        commands = {"draws" if kind == "draw" else "dispatches": 1}
        with capture.scope(kind, kind, pipeline=pipeline, **unmeasured):
            if counts:
                capture.segment(counted=counted, balance=balance, flags=flags, **commands)
            else:
                capture.segment(10_000, flags="other_pass", **commands)

    with capture.call(), capture.scope("command_buffer", "commands", **unmeasured):
        with capture.render_pass(name="main", **unmeasured):
            with capture.label(labels[0], **unmeasured):
                work("draw", "water", [], balance=2**63 + 5)
            work("draw", "sky", [VERTEX.ran(invocations=3, alu=3 * 10),
                                 FRAGMENT.ran(invocations=100, alu=100 * 5)], flags=flags)
            with capture.label(labels[1], **unmeasured):
                work("draw", "water", water(**changes), balance=2**63 - 5)
            for _ in range(rocks):
                work("draw", "rock", [VERTEX.ran(alu=1000)])
        with capture.label("empty", **unmeasured):
            pass
        work("dispatch", "blur", [COMPUTE.ran(invocations=64, alu=64 * 7, memory=64 * 3,
                                              loaded_bytes=64 * 8, stored_bytes=64 * 4)])
    capture.present()


def run(path, timed=False, frames=12, rocks=lambda number: 0, options=None, **changes):
    options = {"counters": "time,shader" if timed else "shader", **(options or {})}
    with Capture(path, passes=1 + timed, **options) as capture:
        for number in range(frames):
            frame(capture, counts=not timed or number % 2, rocks=rocks(number), **changes)
    return path


def export(path, *options):
    lines = tool("export", "-f", "jsonl", *options, path).stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_a_scope_has_the_counts_of_its_stages_unless_it_shares_them(tmp_path):
    rows = {row["path"]: row for row in export(run(tmp_path / "a.tally", frames=1))}
    expected = {
        "alu_instructions": ALU, "vs_alu_instructions": 30 + 240, "cs_alu_instructions": BLUR,
        "fs_alu_instructions": 500 + 8000, "gs_alu_instructions": 0, "texture_instructions": 400,
        "fs_texture_instructions": 400, "cs_memory_instructions": 192, "fs_discards": 9,
        "loaded_bytes": 512, "stored_bytes": 256, "shaded_vertices": 15, "shaded_fragments": 300,
        "alu_per_vertex": 270 / 15, "alu_per_fragment": 8500 / 300, "alu_texture_ratio": ALU / 400,
        "lane_use_percent": 50, "flags": []}
    assert {name: rows[""][name] for name in expected} == pytest.approx(expected)
    assert rows["commands/main"]["alu_instructions"] == SKY + WATER
    assert rows["commands/main/draw"]["alu_instructions"] == SKY
    assert (rows["commands/empty"]["alu_instructions"], rows["commands/empty"]["flags"]) == (0, [])
    for path in ("near", "near/draw", "near#2", "near#2/draw"):
        row = rows[f"commands/main/{path}"]
        assert (row["alu_instructions"], row["alu_per_fragment"]) == (None, None)
        assert row["flags"] == ["shared_shader"]


def test_each_stage_has_its_own_counters(tmp_path):
    stages = {"vs": "vertex", "tcs": "tessellation_control", "tes": "tessellation_evaluation",
              "gs": "geometry", "task": "task", "mesh": "mesh", "fs": "fragment", "cs": "compute"}
    with Capture(tmp_path / "a.tally", counters="shader") as capture, capture.submit():
        capture.draw(counted=[Stage(stage).ran(alu=1 + i, texture=10 + i, memory=20 + i)
                              for i, stage in enumerate(stages.values())])
    row = export(capture.path)[0]
    for kind, first in (("alu", 1), ("texture", 10), ("memory", 20)):
        counts = [row[f"{prefix}_{kind}_instructions"] for prefix in stages]
        assert counts == list(range(first, first + 8))
        assert row[f"{kind}_instructions"] == 8 * first + 28


def test_a_row_that_holds_all_sharing_draws_is_exact(tmp_path):
    path = run(tmp_path / "a.tally")
    text = tool("report", path).stdout
    assert "shared_shader" not in text
    assert rows_of(path, "--group", "name", title="name")["near"]["alu_instructions"] == "8,240"
    assert rows_of(path)["near"]["alu_instructions"] == "8,240"
    per_call = rows_of(path, "--per", "call", title="pipeline")["water"]
    assert (per_call["calls"], per_call["alu_instructions"]) == ("24", "4,120")
    summary = Summary(path)
    assert summary.pipeline("water")["counters"]["alu_instructions"] == WATER
    assert summary.pipeline("water")["counters"]["alu_per_fragment"] == 40
    assert "alu_instructions" not in summary.path("commands/main/near/draw")["counters"]
    assert summary.remarks("shared_shader")


def test_a_run_that_counts_in_some_frames_does_not_say_how_busy_the_gpu_was(tmp_path):
    head = tool("report", run(tmp_path / "a.tally", timed=True)).stdout
    assert "median" in head and "busy" not in head


def test_a_row_that_holds_only_some_of_them_says_so(tmp_path):
    path = run(tmp_path / "a.tally", labels=("near", "far"))
    rows = rows_of(path)
    assert [rows[name]["alu_instructions"] for name in ("main", "near", "far")] == \
        ["8,770", "-", "-"]
    assert rows_of(path, title="pipeline")["water"]["alu_instructions"] == "8,240"
    assert "(shared_shader)" in tool("report", path).stdout
    per_call = rows_of(path, "--per", "call", "--group", "name", "--counters", "alu_instructions",
                       title="name")
    assert per_call["far"]["alu_instructions"] == "-"
    status, text = gate(path, path, "alu_instructions=0@far")
    assert status == UNDECIDED and "shared_shader" in text


def test_sharing_labels_add_up_in_a_frame_that_is_read_in_parts(tmp_path):
    with Capture(tmp_path / "a.tally", counters="shader") as capture:
        with capture.submit(), capture.render_pass(name="main"):
            for balance, counted in ((7, []), (-7, water())):
                with capture.label("near"):
                    with capture.repeat(40_000):
                        capture.draw(pipeline="rock", counted=[VERTEX.ran(alu=1)])
                    capture.draw(pipeline="water", counted=counted, balance=balance)
        capture.present()
    assert rows_of(capture.path)["near"]["alu_instructions"] == f"{80_000 + WATER:,}"


def test_without_times_a_report_is_ranked_by_arithmetic(tmp_path):
    path = run(tmp_path / "a.tally", flags="hidden_fragments")
    pipelines = rows_of(path, title="pipeline")
    assert list(pipelines) == ["water", "sky", "blur"]
    assert [entry["name"] for entry in Summary(path)["pipelines"]] == ["water", "sky", "blur"]
    assert [name for name in pipelines["water"] if "_" in name] == [
        "alu_instructions", "texture_instructions", "memory_instructions", "alu_per_fragment",
        "lane_use_percent"]
    assert rows_of(path, "--counters", "all")["frame"]["fs_discards"] == "9"
    text = " ".join(tool("report", path).stdout.split())
    assert "In main/sky: its shader counts may include fragments that fail" in text
    assert '"cost":"alu_instructions"' in tool("report", "-f", "html", path).stdout


def test_times_and_counts_come_from_their_own_frames(tmp_path):
    path = run(tmp_path / "a.tally", timed=True,
               options={"define": "each_ns=gpu_time_ns/alu_instructions"})
    assert [(row["gpu_time_ns"], row["alu_instructions"], row["each_ns"], row["flags"])
            for row in export(path, "--frames", "0-1") if row["kind"] == "frame"] == [
        (40_000, None, None, ["other_pass"]), (None, ALU, None, ["other_pass"])]
    row = Summary(path).pipeline("water")
    assert row["time_ns"]["median"] == 20_000
    assert row["counters"]["each_ns"] == pytest.approx(20_000 / WATER)
    text = " ".join(tool("report", path).stdout.split())
    assert "frame lengths include the slower counting frames" in text
    assert "_pass" not in text and "shared_shader" not in text


def test_frames_that_all_differ_still_give_both_means_but_no_gate(tmp_path):
    """Frame N has N more draws, so the timed frames have 5 on average and the others 6."""
    path = run(tmp_path / "a.tally", timed=True, rocks=lambda number: number)
    summary = Summary(path)
    main = summary.path("commands/main")
    assert main["counters"]["gpu_time_ns"] == (3 + 5) * 10_000
    assert main["counters"]["alu_instructions"] == SKY + WATER + 6 * 1000
    assert summary.remarks("passes_differ")
    assert gate(path, path, "alu_instructions=0")[0] == UNDECIDED


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("version", [0, 1, 2])
def test_a_gate_with_a_limit_of_zero_sees_one_instruction_per_fragment(tmp_path, timed, version):
    base = stored(run(tmp_path / "base.tally", timed), version)
    same = run(tmp_path / "same.tally", timed, frames=20, issued=15_900)
    more = run(tmp_path / "more.tally", timed, rounds=41)
    for limit in ("alu_instructions=0", "alu_per_fragment=0", "lane_use_percent=0"):
        assert gate(base, same, limit)[0] == PASSED, limit
    status, text = gate(base, more, "alu_instructions=0")
    assert status == FAILED and f"from {ALU:,} to {ALU + 200:,}" in text
    assert gate(base, more, "texture_instructions=0")[0] == PASSED


def test_shared_counts_do_not_keep_a_time_from_being_gated(tmp_path):
    path = run(tmp_path / "a.tally", timed=True, frames=40, labels=("near", "far"))
    assert gate(path, path, "gpu_time_ns=5%@far")[0] == PASSED


def test_diff_warns_when_only_one_run_counted_shaders(tmp_path):
    counted, timed = run(tmp_path / "a.tally", timed=True), game(tmp_path / "b.tally")
    assert "alu_instructions: collected only in the base" in tool("diff", counted, timed).stdout


def test_a_device_without_the_features_gets_one_short_note(tmp_path):
    with Capture(tmp_path / "a.tally", counters="time,shader", lacks=["shader"]) as capture:
        with capture.submit():
            capture.draw()
    [note] = Summary(capture.path).remarks("not_collected")
    assert note["text"].startswith("the group shader: not supported")
    assert harness.read_rows(capture.path)[0]["alu_instructions"] is None


def test_other_runs_get_no_shader_columns_and_keep_their_own_names(tmp_path):
    with Capture(tmp_path / "all.tally", counters="all", hardware={"cycles": "count"}) as capture:
        with capture.submit():
            capture.draw(cycles=77)
    assert b"alu_" not in capture.path.read_bytes()
    assert export(capture.path)[0]["hw_cycles"] == 77

    define = "shader=2*draws; alu_instructions=3*shader; alu_per_fragment=alu_instructions+1"
    with Capture(tmp_path / "own.tally", counters="time,shader", define=define) as capture:
        with capture.submit():
            capture.draw()
    row = export(capture.path)[0]
    assert (row["shader"], row["alu_instructions"], row["alu_per_fragment"]) == (2, 6, 7)
    assert "texture_instructions" not in row
    for version in (1, 2):
        frame_row = rows_of(stored(capture.path, version), "--counters", "shader,alu_instructions")
        assert [frame_row["frame"][name] for name in ("shader", "alu_instructions")] == ["2", "6"]


def test_calls_without_a_time_were_not_timed_together(tmp_path):
    unmeasured = {"time": "absent"}
    with Capture(tmp_path / "a.tally", counters="shader", detail="pass") as capture:
        with capture.call(), capture.scope("command_buffer", "commands", **unmeasured):
            with capture.scope("batch", "batch", pipeline="blur", **unmeasured):
                capture.segment(dispatches=3, counted=[COMPUTE.ran(alu=3 * 50)])
        capture.present()
    row = rows_of(capture.path, "--per", "call", title="pipeline")["blur"]
    assert (row["calls"], row["alu_instructions"]) == ("3", "50")
    assert "timed together" not in tool("report", "--per", "call", capture.path).stdout


def test_what_only_some_frames_count_is_in_no_total_and_only_an_idle_self_row(tmp_path):
    def self_row(draws):
        with Capture(tmp_path / "a.tally", counters="time,shader", passes=2) as capture:
            for counts in [False, True] * 3:
                unmeasured = {"time": "absent", "flags": "other_pass"} if counts else {}
                with capture.call(), capture.scope("command_buffer", "commands", **unmeasured):
                    for name, draw_count in ("sky", 1), (None, draws):
                        values = {"counted": [VERTEX.ran(alu=7 * draw_count)]} if counts else {
                            "ns": 10_000, "flags": "other_pass"}
                        with capture.label(name, **unmeasured) if name else nullcontext():
                            capture.segment(draws=draw_count, **values)
                capture.present()
        return rows_of(capture.path, "--all")["(self)"]

    assert self_row(0)["alu_instructions"] == "0"
    assert self_row(1)["alu_instructions"] == "-"
    assert "no total times or shader counts" in tool("report", "--per", "run",
                                                     tmp_path / "a.tally").stdout
