"""The latest finished frame, and control from code. Most scenes check their own counts."""

import collections
import json
import re

import pytest

import harness
from api.test_api import NO_CAPTURE, printed, run, simulate

KINDS = ["frame", "label", "render_pass", "subpass", "batch"]
SUMS = ["draws", "dispatches", "ia_vertices", "cs_invocations", "barriers", "transfer_bytes"]


@pytest.mark.parametrize("settings", [{}, {"keep": "10s", "detail": "draw"}],
                         ids=["capture", "keep"])
def test_labels_and_passes_nest_across_command_buffers_and_submits(vulkan, settings):
    done = run(vulkan, "tree", settings)
    assert done.rows.of("frame").column("ia_vertices") == [1530, 3060, 4590]
    assert not done.warnings


def test_a_frame_is_printed_with_its_times(vulkan):
    # On this GPU a vertex and a workgroup take 100 ns.
    done = simulate(vulkan, "tree",
                    {**NO_CAPTURE, "counters": "gpu_time_ns,ia_vertices,cs_invocations"})
    assert [re.sub(r", barriers \d+", "", line) for line in printed(done)] == [
        "frame 0: gpu_time_ns 153700, ia_vertices 1530, cs_invocations 56, draws 3, dispatches 2",
        "  main: gpu_time_ns 153700, ia_vertices 1530, cs_invocations 56, draws 3, dispatches 2",
        "    scene: gpu_time_ns 153000, ia_vertices 1530, draws 3",
        "      shadow x2: gpu_time_ns 63000, ia_vertices 630, draws 2",
        "        forward x2: gpu_time_ns 63000, ia_vertices 630, draws 2, per_pixel 0.077",
        "      forward: gpu_time_ns 90000, ia_vertices 900, draws 1, per_pixel 0.220",
        "        props: gpu_time_ns 90000, ia_vertices 900, draws 1, per_pixel 0.220",
        "    blur x2: gpu_time_ns 700, cs_invocations 56, dispatches 2",
    ]
    assert not done.captures and not done.messages


def snapshots_of(done):
    """For each frame, its rows by their paths."""
    frames, names = collections.defaultdict(dict), []
    for row in map(json.loads, printed(done)):
        names[row["depth"]:] = [row["name"]]
        path = "/".join(names[1:])
        assert path not in frames[row["frame"]]
        frames[row["frame"]][path] = row
    return frames


def merged_scopes(rows):
    scopes = collections.defaultdict(list)
    for row in rows:
        if row.kind in KINDS and not row.merged_path.endswith("(crosses a label)"):
            scopes[row.merged_path].append(row)
    return scopes


def has_work(scope):
    return scope.draws or scope.dispatches or scope.transfer_bytes


def total(scopes, counter):
    # A scope without work has no hardware counts, but takes nothing from its siblings'.
    if counter.startswith("hw_"):
        scopes = [scope for scope in scopes if has_work(scope)] or scopes
    values = [scope[counter] for scope in scopes]
    return None if None in values else sum(values)


def assert_frames_equal_the_capture(done, counters):
    frames = snapshots_of(done)
    assert len(frames) >= 10
    for number, rows in frames.items():
        captured = merged_scopes(done.rows.of(frame=number))
        assert rows.keys() <= captured.keys(), number
        for path, scopes in captured.items():
            # Only the capture lists a label in a frame in which its queue has no work.
            idle = [scope for scope in scopes if "continued" in scope.flags and not has_work(scope)]
            if path not in rows:
                assert scopes == idle, (number, path)
                continue
            row = rows[path]
            assert KINDS[row["kind"]] == scopes[0].kind
            calls = scopes[0].kind == "batch" and total(scopes, "dispatches") or len(scopes)
            assert calls - len(idle) <= row["calls"] <= calls, (number, path)
            assert ({counter: row[counter] for counter in counters}
                    == {counter: total(scopes, counter) for counter in counters}), (number, path)
        if number > 0:
            assert rows[""]["cpu_time_ns"] == captured[""][0].cpu_time_ns


@pytest.mark.parametrize("seed, frame_end",
                         [(1, "submit"), (2, "label:tick"), (3, "label:t?ck"), (4, "label:queue")])
def test_random_frames_equal_the_capture(vulkan, seed, frame_end):
    done = run(vulkan, f"random-frames {seed}", {"frame_end": frame_end})
    assert_frames_equal_the_capture(done, ["gpu_time_ns", *SUMS])


def test_random_frames_on_two_queues_with_counter_passes_equal_the_capture(vulkan):
    hardware = ["hw_shim_vertices", "hw_shim_draws", "hw_shim_groups"]
    done = simulate(vulkan, "random-frames 4", {"counters": ",".join(["all", *hardware])},
                    traits="counters", counters_per_pass=4)
    assert_frames_equal_the_capture(done, ["gpu_time_ns", *SUMS, *hardware])


@pytest.mark.once
def test_presents_end_frames(vulkan, display):
    vulkan.run([harness.BUILD / "tests/api/api-presents"], NO_CAPTURE, env={"DISPLAY": display})


def test_boundaries_end_frames_within_a_submit(vulkan):
    done = run(vulkan, "boundaries", status=None)
    if done.returncode == 77 and harness.STACK != "current":
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    assert done.rows.of("frame").column("cs_invocations") == [8, 16, 24]


@pytest.mark.once
def test_frames_go_on_when_the_capture_cannot_be_written(vulkan):
    done = run(vulkan, "many-labels 3", {"output": "/dev/full"}, validation=False)
    assert any("No space left" in line for line in done.messages)


def test_a_frame_is_finished_when_all_its_queues_are(vulkan):
    assert not simulate(vulkan, "frames-on-queues", NO_CAPTURE).warnings


@pytest.mark.parametrize("output", ["capture", "none"])
def test_frames_from_before_the_program_asked_are_skipped(vulkan, output):
    run(vulkan, f"asks-late {output}", NO_CAPTURE if output == "none" else None)


@pytest.mark.once
def test_a_program_that_does_not_ask_gets_no_queries(vulkan):
    report = vulkan.scratch / "report"
    simulate(vulkan, "unasked", NO_CAPTURE, report=report)
    totals = dict(re.findall(r"(\w+)[= ](\d+)", report.read_text()))
    assert (totals["command_buffers"], totals["query_commands"]) == ("3", "0")


@pytest.mark.parametrize("scene", ["beside-collector", "misuse-snapshots", "define"])
def test_with_no_capture(vulkan, scene):
    run(vulkan, scene, NO_CAPTURE)


def test_under_a_budget_the_latest_frame_is_the_latest_sampled_one(vulkan):
    assert not run(vulkan, "budget", {**NO_CAPTURE, "budget": "50%"}).warnings


def test_a_failed_submit_ends_no_frame(vulkan):
    # Validation treats a failed submit as pending.
    done = simulate(vulkan, "failed-frame", validation=False, fail="vkQueueSubmit:2:2")
    assert "failing vkQueueSubmit" in done.stderr


@pytest.mark.once
def test_a_frame_with_too_many_rows_is_skipped(vulkan):
    done = run(vulkan, "too-many-rows", NO_CAPTURE, validation=False)
    assert len(done.warnings) == 1 and "more than 16383 different labels" in done.warnings[0]


def test_any_one_allocation_may_fail(vulkan):
    done = run(vulkan, f"scarce-frames {harness.LIBRARY}", NO_CAPTURE, validation=False)
    assert int(printed(done)[0].removeprefix("allocations ")) > 10


@pytest.mark.threaded
def test_several_threads_read_frames_and_define_formulas(vulkan):
    assert not run(vulkan, "display-threads").warnings


@pytest.mark.threaded
def test_several_threads_save_and_end_frames(vulkan):
    done = run(vulkan, "control-threads", {"keep": "100s", "output": "run.tally"})
    frames = harness.read_rows(done.folder / "run.tally").of("frame")
    assert (len(frames), sum(frames.column("cs_invocations"))) == (16, 80)


def test_sampling_starts_and_stops_between_frames(vulkan):
    frames = run(vulkan, "start-and-stop", {"paused": 1}).rows.of("frame")
    assert [(row.frame, row.cs_invocations) for row in frames] == [(2, 24), (3, 32), (6, 56)]


@pytest.mark.once
def test_the_users_frame_end_does_not_hang_a_program_that_ends_its_own_frames(vulkan):
    run(vulkan, "other-frame-end", {**NO_CAPTURE, "frame_end": "submit"})


def test_a_save_says_where_it_went_or_why_not(vulkan):
    done = run(vulkan, "save", {"keep": "100s", "output": "saves/run.tally"})
    failure, *paths = printed(done)
    assert failure.endswith("saves/run-frame0.tally: Not a directory")
    assert paths == [str(done.folder / f"saves/run-frame{frame}.tally") for frame in (1, 2, 3)]
    assert harness.read_rows(paths[1]).of("frame").column("cs_invocations") == [8, 16, 24]


def test_a_save_works_after_the_device_is_lost(vulkan):
    # Validation treats the work of a lost device as pending for ever.
    done = simulate(vulkan, "save-after-loss", {"keep": "100s"}, validation=False, lose_at_submit=2)
    assert harness.read_rows(*printed(done)).of("frame").column("cs_invocations") == [8, None]


@pytest.mark.once
def test_a_bad_formula_gives_the_parsers_message(vulkan):
    messages = printed(run(vulkan, "misuse-control"))
    expected = [r"'bad=draws\+': .*column 11",
                r"unknown counter 'drows' \(did you mean 'draws'\?\)",
                "there is a counter 'draws' already", "expected NAME=FORMULA"]
    assert len(messages) == len(expected) and all(map(re.search, expected, messages)), messages
