"""VK_KHR_performance_query from the driver to the report. layer/performance.c has the values."""

import itertools
import json

import pytest

import harness
from apps.script import Script
from apps.support import play
from standard_frame import FRAME_WORK, WORK, assert_frames, simulate

ADDITIVE = [f"hw_shim_{name}" for name in ("vertices", "draws", "groups", "bytes", "balance")]
DRAWS = {"main": 2, "props": 1, "commands": 2}


def expected(name):
    vertices, groups, _ = WORK.get(name, FRAME_WORK)
    return {
        "hw_shim_vertices": vertices << 33,
        "hw_shim_draws": DRAWS.get(name, 0),
        "hw_shim_groups": groups * 7,
        "hw_shim_bytes": vertices * 12.25,
        "hw_shim_balance": -vertices,
    }


def count(vulkan, scene, counters, *, traits="", detail="pass", define=None, **options):
    settings = {"counters": ",".join(["time", "statistics", *counters]), "detail": detail}
    if define:
        settings["define"] = define
    return simulate(vulkan, scene, settings, traits=f"counters,{traits}", **options)


def named_scopes(rows):
    return [row for row in rows if row.name in ("commands", "main", "props", "physics")]


def reported_paths(run):
    summary = json.loads(harness.tool("report", "--format", "json", run.capture).stdout)
    return {path["path"]: path for path in summary["paths"]}


@pytest.mark.parametrize("scene", ["frames 4", "frames 4 resubmit"])
def test_every_storage_type_in_one_counter_pass(vulkan, scene):
    run = count(vulkan, scene, [*ADDITIVE, "hw_shim_load"], shim={"counters_per_pass": 8})
    assert_frames(run.rows, 4)
    assert len(named_scopes(run.rows)) == 16 and not run.warnings
    for row in named_scopes(run.rows):
        assert {name: row[name] for name in ADDITIVE} == expected(row.name), row
    # A percentage cannot be summed, so only a scope that is a single query has one.
    assert run.rows.of(name="props").column("hw_shim_load") == [62.5] * 4
    for row in run.rows.of(name="main"):
        assert row.hw_shim_load is None and "not_additive" in row.flags


def test_each_draw_has_its_own_counts(vulkan):
    rows = count(vulkan, "frames 1", ["hw_shim_bytes", "hw_shim_load"], detail="draw").rows
    assert rows.of("draw").column("hw_shim_bytes") == [367.5, 7350]
    assert rows.of("draw").column("hw_shim_load") == [62.5, 62.5]


def test_counter_passes_rotate_over_frames_and_the_work_runs_once(vulkan):
    run = count(vulkan, "frames 12", ADDITIVE)
    assert run.totals[0]["submits"] == 12
    for row in named_scopes(run.rows):
        present = {name: row[name] for name in ADDITIVE if row[name] is not None}
        assert 1 <= len(present) <= 2 and present.items() <= expected(row.name).items(), row
        assert "other_pass" in row.flags
    # Five counters, two per counter pass, need three passes. So each is in every third frame.
    for name in ADDITIVE:
        frames = [row.frame for row in run.rows.of(name="main") if row[name] is not None]
        assert len(frames) == 4 and len({frame % 3 for frame in frames}) == 1


def test_the_report_joins_the_counter_passes_by_path(vulkan):
    paths = reported_paths(count(vulkan, "frames 12", ["hardware"]))
    for path in ("commands", "commands/main", "commands/main/props", "commands/physics"):
        counters = paths[path]["counters"]
        assert {name: counters[name] for name in ADDITIVE} == expected(paths[path]["name"])


def test_the_report_does_not_mix_frames_that_differ_between_counter_passes(vulkan):
    """There are two counter passes, and only the frames of one of them have a dispatch."""
    run = count(vulkan, "frames 12 reshaped", ADDITIVE[:4])
    paths = reported_paths(run)
    assert not set(paths["commands"]["counters"]) & set(ADDITIVE)
    assert paths["commands"]["unjoined_frames"] == 12
    for name in ADDITIVE[:4]:
        assert paths["commands/main"]["counters"][name] == expected("main")[name]
    assert "In commands (12 of 12 frames): the recorded work differs" in harness.tool(
        "report", "--names", "exact", run.capture).stdout


def test_a_buffer_that_is_recorded_once_stays_in_its_counter_pass(vulkan):
    counters = reported_paths(count(vulkan, "frames 6 resubmit", ADDITIVE))["commands"]["counters"]
    present = {name: counters[name] for name in ADDITIVE if name in counters}
    assert 1 <= len(present) <= 2 and present.items() <= expected("commands").items()


def test_a_derived_counter_has_its_inputs_in_one_counter_pass(vulkan):
    rows = count(vulkan, "frames 8", [*ADDITIVE, "bytes_per_draw"],
                 define="bytes_per_draw=hw_shim_bytes/hw_shim_draws").rows
    assert set(rows.of(name="main").column("bytes_per_draw")) == {None, 630 * 12.25 / 2}


def test_a_counter_of_render_pass_scope_is_measured_only_outside_render_passes(vulkan):
    rows = count(vulkan, "frames 2", ["hw_shim_pass_vertices", "hw_shim_groups"]).rows
    assert rows.of(name="physics").column("hw_shim_pass_vertices") == [0] * 2
    assert rows.of(name="physics").column("hw_shim_groups") == [35] * 2
    for row in rows.of(name="main") + rows.of(name="props"):
        assert row.hw_shim_pass_vertices is None and "unsupported" in row.flags


def test_a_counter_of_command_buffer_scope_is_not_offered(vulkan):
    run = count(vulkan, "frames 1", ["hw_shim_buffer_vertices"])
    assert len(run.warnings) == 1 and "hw_shim_buffer_vertices" in run.warnings[0]
    assert all(row.get("hw_shim_buffer_vertices") is None for row in run.rows)


def test_secondaries_share_their_primarys_pool(vulkan):
    rows = count(vulkan, "secondaries 3", ["hw_shim_groups"]).rows
    assert rows.of(name="both").column("hw_shim_groups") == [(3 + 5 + 5) * 7] * 3
    assert rows.of("secondary").column("hw_shim_groups") == [35] * 6


@pytest.mark.parametrize("traits, groups", [("", 35), ("no-host-reset", None)])
def test_radvs_counters_are_armed_when_only_secondaries_count(vulkan, traits, groups):
    """The shim's rule `counter-unarmed` fails the run otherwise."""
    rows = count(vulkan, "secondaries 3 alone", ["hw_shim_groups"], traits=traits,
                 shim={"driver_id": harness.DRIVER_IDS["radv"]}).rows
    assert rows.of("secondary").column("hw_shim_groups") == [groups] * 6
    assert rows.of("frame").column("hw_shim_groups") == [groups and 2 * groups] * 3
    assert rows.of("frame").column("gpu_time_ns") == [1000] * 3


def test_secondaries_that_fill_radvs_pool_leave_room_to_arm_the_counters(vulkan):
    """Each of them takes one of the pool's 512 blocks."""
    script = Script()
    secondaries = []
    for _ in range(520):
        with script.secondary() as secondary:
            secondary.dispatch(1)
        secondaries.append(secondary)
    with script.primary() as primary:
        primary.execute(secondaries[0])
    script.submit(primary)
    environment = {"SHIM_FAMILIES": "graphics", "SHIM_TRAITS": "counters",
                   "SHIM_DRIVER_ID": harness.DRIVER_IDS["radv"], "LP_NUM_THREADS": 0}
    frame = play(vulkan, script, "pass", {"counters": "time,hw_shim_groups"}, shim=True,
                 warnings=None, env=environment).rows.one("frame")
    assert frame.gpu_time_ns is not None and frame.hw_shim_groups == 7 * 1


@pytest.mark.parametrize("formulas, slots_each", [(2, 16384), (16, 8192)])
def test_many_counter_passes_get_smaller_pools(vulkan, formulas, slots_each):
    """Each formula has its own counter pass and its own set of counters."""
    sets = [*itertools.combinations(ADDITIVE, 2), *itertools.combinations(ADDITIVE, 3)][:formulas]
    defined = {f"sum{index}": "+".join(names) for index, names in enumerate(sets)}
    settings = {"counters": ",".join(defined), "passes": "one_each",
                "define": ";".join(map("=".join, defined.items()))}
    run = simulate(vulkan, f"frames {formulas}", settings, traits="counters",
                   shim={"counters_per_pass": 3})
    assert run.totals[0]["performance_slots"] == formulas * slots_each
    for name, names in zip(defined, sets):
        total = sum(expected("main")[counter] for counter in names)
        assert total in run.rows.of(name="main").column(name)


def test_with_several_counter_passes_secondaries_cannot_know_their_primarys_pool(vulkan):
    rows = count(vulkan, "secondaries 3", ADDITIVE).rows
    assert len(rows.of("secondary")) == 6
    for row in rows.of("secondary"):
        assert {row[name] for name in ADDITIVE} == {None} and "unsupported" in row.flags


def test_each_family_has_its_own_counters(vulkan):
    rows = count(vulkan, "every-queue 2", ["hw_shim_groups", "hw_shim_draws"],
                 families="graphics,compute,transfer").rows
    assert rows.of(name="physics").column("hw_shim_groups") == [35] * 4
    assert rows.of(name="family 0 queue 0").column("hw_shim_draws") == [2] * 2
    assert rows.of(name="family 1 queue 0").column("hw_shim_draws") == [None] * 2
    assert rows.of(name="family 2 queue 0").column("hw_shim_groups") == [None] * 2


@pytest.mark.threaded
def test_threads_share_the_familys_pool(vulkan):
    rows = count(vulkan, "queue-threads 10", ["hw_shim_draws"], families="graphics:4").rows
    assert rows.of(name="main").column("hw_shim_draws") == [2] * 40


def test_the_lock_is_not_taken_unless_a_hardware_counter_is_asked_for(vulkan):
    assert count(vulkan, "frames 1", ["occlusion", "derived"]).totals[0]["lock_requests"] == 0


@pytest.mark.parametrize("scene, traits", [("frames 2", "lock-refused"),
                                           ("frames 2 own-counters", "")])
def test_without_hardware_counters_the_rest_is_still_measured(vulkan, scene, traits):
    run = count(vulkan, scene, ["hw_shim_draws", "occlusion"], traits=traits)
    assert run.rows.of(name="main").column("draws") == [2] * 2
    assert "samples_passed" in run.rows[0]
    if "own-counters" in scene:
        assert run.rows.of(name="main").column("gpu_time_ns") == [None] * 2
        assert all("program_query" in row.flags for row in run.rows.of(name="main"))
    assert run.rows.of("command_buffer").column("gpu_time_ns") == [69900] * 2
    assert all(row.get("hw_shim_draws") is None for row in run.rows)
    assert len(run.warnings) == 1 and "unknown" not in run.warnings[0], run.stderr
    assert run.totals[0]["lock_requests"] == (traits == "lock-refused")
