"""Queue families, queues and features that lavapipe does not have."""

import json

import pytest

import harness
from standard_frame import (FRAME_TICKS, FRAME_WORK, WORK, assert_frames, assert_measures,
                            assert_right_or_absent, command, simulate)

FAMILIES = "graphics:2,compute:2,transfer,video:1:32"
# The work in the command buffer that the scenes record for each queue.
QUEUE_WORK = {
    "family 0 queue 0": FRAME_WORK,
    "family 0 queue 1": FRAME_WORK,
    "family 1 queue 0": (0, 5, 64),
    "family 1 queue 1": (0, 5, 64),
    "family 2 queue 0": (0, 0, 64),
    "family 3 queue 0": (0, 0, 64),
}
ROUNDS = 3


def assert_every_queue(rows, rounds):
    for name, work in QUEUE_WORK.items():
        buffers = rows.of("command_buffer", name=name)
        assert len(buffers) == rounds and len(set(buffers.column("queue"))) == 1
        for buffer in buffers:
            assert_measures(buffer, work)
    assert len(set(rows.of("command_buffer").column("queue"))) == len(QUEUE_WORK)


@pytest.mark.parametrize("detail", ["pass", "draw"])
@pytest.mark.parametrize("reuse", ["fresh", "resubmit"])
def test_each_family_measures_what_it_runs(vulkan, detail, reuse):
    run = simulate(vulkan, f"every-queue {ROUNDS} {reuse}",
                   {"detail": detail, "counters": "time,statistics,occlusion"}, families=FAMILIES)
    assert_every_queue(run.rows, ROUNDS)
    assert len(run.rows.of(name="upload")) == ROUNDS * len(QUEUE_WORK)
    for row in run.rows:
        if row.name in WORK and reuse == "fresh":
            assert_measures(row, WORK[row.name])
        elif row.name in WORK:
            assert_right_or_absent(row, WORK[row.name])
    assert not run.warnings
    assert run.totals[0]["copies_without_barrier"] == 0


def test_simultaneous_buffers_keep_their_time_on_every_family(vulkan):
    rows = simulate(vulkan, f"every-queue {ROUNDS} simultaneous", families=FAMILIES).rows
    for name, work in QUEUE_WORK.items():
        buffers = rows.of("command_buffer", name=name)
        assert buffers.column("gpu_time_ns") == [sum(work) * 100] * ROUNDS
        for buffer in buffers:
            assert_right_or_absent(buffer, work)
    for label in rows.of(name="upload"):
        assert_right_or_absent(label, WORK["upload"])
    for label in rows.of(name="props") + rows.of(name="physics"):
        assert label.gpu_time_ns is None and "simultaneous_use" in label.flags


def test_one_buffer_on_two_queues_has_a_time_for_each_execution(vulkan):
    buffers = simulate(vulkan, "shared-buffer", families="graphics:2").rows.of("command_buffer")
    assert buffers.column("gpu_time_ns") == [500] * 6
    assert buffers.column("cs_invocations") == [5 * 8] * 6  # which needs no query
    assert len(set(buffers.column("queue"))) == 2


@pytest.mark.threaded
def test_queues_finish_in_the_reverse_order_of_their_submits(vulkan):
    rows = simulate(vulkan, "overtaking 20", families=FAMILIES).rows
    assert_every_queue(rows, 20)
    by_start = sorted(rows.of("command_buffer"), key=lambda row: row.start_ns)
    assert [row.name for row in by_start[::20]] == list(reversed(QUEUE_WORK))


@pytest.mark.threaded
def test_four_threads_each_submit_to_their_own_queue(vulkan):
    rows = simulate(vulkan, "queue-threads 25", families="graphics:4").rows
    assert_frames(rows, 100)
    assert len(set(rows.of("command_buffer").column("queue"))) == 4


@pytest.mark.parametrize("family, work", [("transfer", (0, 0, 64)), ("compute", (0, 5, 64))])
def test_a_buffer_is_resubmitted_while_the_rest_of_its_call_waits(vulkan, family, work):
    run = simulate(vulkan, "half-finished-call", families=f"graphics,{family}")
    assert len(run.rows.of("command_buffer")) == 3 and not run.warnings
    for buffer in run.rows.of("command_buffer"):
        assert_measures(buffer, work)
    assert run.rows.of(name="upload").column("gpu_time_ns") == [6400] * 3


def test_a_semaphore_signals_only_after_the_injected_command_buffers(vulkan):
    """Otherwise the program could submit again, which resets the slots, before they are read."""
    early_signals = [
        simulate(vulkan, "half-finished-call", families="graphics,compute", layer=layer)
        .totals[0]["early_signals"] for layer in (False, True)]
    assert early_signals == [1, 0]


def test_a_family_without_timestamps_still_counts(vulkan):
    rows = simulate(vulkan, "every-queue 1", families="graphics,compute:1:0,transfer:1:0").rows
    assert_measures(rows.one(name="family 0 queue 0"), FRAME_WORK)
    for name in ("family 1 queue 0", "family 2 queue 0"):
        buffer = rows.one(name=name)
        assert buffer.gpu_time_ns is None and "no_timestamps" in buffer.flags
    assert rows.one(name="family 1 queue 0").cs_invocations == 40
    assert rows.of("frame").column("gpu_time_ns") == [FRAME_TICKS, None, None]


@pytest.mark.parametrize("families, traits", [("graphics,transfer:2:0", "discrete"),
                                              ("graphics,video:1:0", ""),
                                              ("graphics,transfer", "no-host-reset")])
def test_a_frame_with_uploads_on_an_untimed_queue_has_a_partial_time(vulkan, families, traits):
    rows = simulate(vulkan, "uploads 3", {"frame_end": "label:end"}, families=families,
                    traits=traits).rows
    assert len(rows.of("frame")) == 3
    for frame in rows.of("frame"):
        assert (frame.gpu_time_ns, frame.transfer_bytes, frame.flags) == (63000, 256, {"partial"})
    assert rows.of(name="main").column("flags") == [set()] * 3
    assert rows.of(name="upload").column("flags") == [{"no_timestamps"}] * 3


def test_a_transfer_queue_without_host_reset_has_no_times(vulkan):
    rows = simulate(vulkan, "every-queue 2", families="graphics,transfer",
                    traits="no-host-reset").rows
    assert rows.of(name="family 0 queue 0").column("gpu_time_ns") == [FRAME_TICKS] * 2
    transfers = rows.of(name="family 1 queue 0")
    assert transfers.column("gpu_time_ns") == [None, None]
    assert all("no_timestamps" in row.flags for row in transfers)


@pytest.mark.parametrize("trait", ["no-statistics", "refuses-statistics"])
def test_a_device_without_statistics_gives_times(vulkan, trait):
    """"refuses-statistics" offers the feature, but fails to create a device that enables it."""
    run = simulate(vulkan, "frames 2", traits=trait, allow_validation=trait != "no-statistics")
    assert run.validation_ids <= {"WARNING-vkCreateDevice-FeatureNotPresent"}
    rows = run.rows
    assert rows.of("command_buffer").column("gpu_time_ns") == [FRAME_TICKS] * 2
    for row in rows.of(name="props"):
        assert (row.gpu_time_ns, row.draws, row.ia_vertices) == (60000, 1, None)
        assert "unsupported" in row.flags


def test_imprecise_occlusion_is_not_shown_as_a_count(vulkan):
    rows = simulate(vulkan, "frames 1", {"counters": "time,statistics,occlusion"},
                    traits="no-precise-occlusion").rows
    assert_frames(rows, 1)
    assert rows.one(name="main").samples_passed is None
    assert "unsupported" in rows.one(name="main").flags


def test_results_arrive_through_memory_that_is_not_coherent(vulkan):
    run = simulate(vulkan, "frames 20", traits="non-coherent")
    assert_frames(run.rows, 20)
    # A frame has fewer than 100 results of 8 bytes, and an atom of 64 bytes may lie on each side.
    assert 0 < run.totals[0]["invalidated_bytes"] <= 20 * (100 * 8 + 2 * 64)


def test_a_protected_batch_is_left_alone_on_a_protected_queue(vulkan):
    rows = simulate(vulkan, "protected-queue", families="protected", traits="protected-memory").rows
    before, secret, after = rows.of("command_buffer")
    assert_measures(before, FRAME_WORK)
    assert_measures(after, FRAME_WORK)
    assert (secret.name, secret.gpu_time_ns, secret.cs_invocations) == ("secret", None, None)
    assert "protected" in secret.flags


def test_a_device_of_two_gpus_is_passed_through(vulkan, tmp_path):
    driver = harness.lavapipe_manifest()
    manifest = json.loads(driver.read_text())
    if "/" in manifest["ICD"]["library_path"]:
        manifest["ICD"]["library_path"] = str(driver.parent / manifest["ICD"]["library_path"])
    (tmp_path / "twin.json").write_text(json.dumps(manifest))
    run = simulate(vulkan, "device-group", traits="device-group",
                   env={"VK_ICD_FILENAMES": f"{driver}:{tmp_path}/twin.json"})
    assert (run.totals[0]["submits"], run.totals[0]["query_commands"]) == (2, 0)
    assert len(run.warnings) == 1 and "GPUs" in run.warnings[0] and not run.captures


def test_an_inherited_query_is_left_to_the_program(vulkan):
    run = simulate(vulkan, "inherited-query", traits="inherited-queries")
    assert run.stdout == "40\n"
    inheriting, plain = run.rows.of("secondary")
    assert (inheriting.gpu_time_ns, inheriting.cs_invocations) == (500, 5 * 8)
    assert_measures(plain, WORK["physics"])


@pytest.mark.parametrize("detail", ["pass", "draw"])
def test_a_command_newer_than_the_build_affects_only_its_own_buffer(vulkan, detail):
    run = simulate(vulkan, "novel-commands", {"detail": detail}, traits="novel-commands")
    with_state, with_draw, later = run.rows.of("command_buffer")
    assert_measures(with_state, WORK["main"])
    assert_measures(later, FRAME_WORK)
    # The time shows that all nine arguments arrived: they add up to 45 vertices.
    assert with_draw.gpu_time_ns == (5 + 30 + 45 + 600) * 100
    assert with_draw.ia_vertices is None and "unknown_command" in with_draw.flags
    assert_measures(run.rows.one(name="physics", frame=1), WORK["physics"])
    assert len(run.warnings) == 1 and "vkCmdDrawNovelSHIM" in run.warnings[0]


def test_outside_the_window_one_time_buffers_get_no_queries(vulkan):
    run = simulate(vulkan, "frames 30 count-queries", {"frames": "10-12", "frame_end": "submit"})
    sampled = [frame for frame, count in enumerate(run.stdout.split()) if count != "0"]
    assert sampled == [10, 11, 12]
    assert run.rows.of("frame").column("frame") == [10, 11, 12]
    for frame in run.rows.of("frame"):
        assert_measures(frame, FRAME_WORK)


@pytest.mark.parametrize("settings", [{"paused": "1"}, {"frames": "1000-"}])
def test_a_run_that_samples_nothing_executes_no_query(vulkan, settings):
    assert simulate(vulkan, "frames 5", settings).totals[0]["query_commands"] == 0


def test_submit_detail_puts_nothing_into_the_programs_buffers_to_time_them(vulkan):
    run = simulate(vulkan, "frames 2 count-queries", {"detail": "submit", "counters": "time"})
    assert run.stdout.split() == ["0", "0"]
    assert run.rows.of("command_buffer").column("gpu_time_ns") == [FRAME_TICKS] * 2


@pytest.mark.once
def test_swiftshader_gives_times_and_no_statistics(vulkan):
    run = vulkan.run(command("frames 3"), shim=True,
                     env={"VK_ICD_FILENAMES": "/usr/lib/chromium/vk_swiftshader_icd.json"})
    passes = run.rows.of("render_pass")
    assert passes.column("draws") == [2] * 3 and passes.column("ia_vertices") == [None] * 3
    assert all(row.gpu_time_ns > 0 and {"unsupported", "approximate"} <= row.flags
               for row in passes)
