"""The C API under the layer. The scenes check their own counts; see scenes/rig.h."""

import fcntl
import json
import re

import pytest

import harness

SCENES = harness.BUILD / "tests/api/api-scenes"
HEADER = (harness.SOURCE / "include/vktally/vktally.h").read_text()
STATUSES = {name: int(number) for name, number in re.findall(r"X\(VKTALLY_(\w+), (-?\d+),", HEADER)}
RECONSTRUCT = "VK_LAYER_LUNARG_gfxreconstruct"
NO_CAPTURE = {"output": "none"}
# Current validation reports this for any secondary in a render pass that will be suspended, even
# without vktally.
SUSPENDING_SECONDARY = {"VUID-vkCmdExecuteCommands-pCommandBuffers-06021"}
LAST_ID = 2**32 - 1


def run(vulkan, scene, settings=None, *, env=None, **options):
    # The scenes are tiny, so lavapipe's rasteriser threads would only add start-up time.
    env = {"LP_NUM_THREADS": 0, **(env or {})}
    return vulkan.run([SCENES, *scene.split()], settings, env=env, **options)


def simulate(vulkan, scene, settings=None, *, families="graphics:2", validation=True, **shim):
    env = {f"SHIM_{name.upper()}": value for name, value in {"families": families, **shim}.items()}
    return run(vulkan, scene, settings, env=env, shim=True, validation=validation)


def reached(done):
    return {int(number) for number in re.findall(r"^reached (-?\d+)$", done.stdout, re.M)}


def printed(done):
    return [line for line in done.stdout.splitlines() if not line.startswith("reached ")]


def above(vulkan, scene, layer, **options):
    """Runs with `layer` above ours. To set the order, ours is listed by name, without VKTALLY=1."""
    return run(vulkan, scene, layer=False, below=[layer, harness.LAYER], **options)


def set_clocks(vulkan, status, fault=None):
    """Sets each clock mode on a simulated amdgpu, which keeps the GPU's state in a file."""
    gpu = vulkan.scratch / "gpu"
    gpu.touch()
    scene = f"clocks {-STATUSES[status]}"
    return run(vulkan, scene, NO_CAPTURE, validation=False, shim=True, env={
        "SHIM_FAMILIES": "graphics",
        "SHIM_TRAITS": "render-node",
        "LD_PRELOAD": harness.BUILD / "tests/counters/libamdgpu_standin.so",
        "AMDGPU_STANDIN": gpu,
        "AMDGPU_STANDIN_FAULT": fault,
        "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
        "VK_ICD_FILENAMES": harness.lavapipe_manifest(),
    })


def set_busy_clocks(vulkan):
    with open(vulkan.scratch / "gpu", "w") as gpu:
        print(4, end="", file=gpu, flush=True)
        fcntl.flock(gpu, fcntl.LOCK_EX)
        return set_clocks(vulkan, "ERROR_CLOCKS_BUSY")


def count_hardware(vulkan, settings=None):
    settings = {"counters": "hardware", "define": "huge=draws*1e300", **(settings or {})}
    return simulate(vulkan, "hardware", settings, traits="counters")


@pytest.mark.parametrize("settings", [None, NO_CAPTURE], ids=["capture", "no-capture"])
@pytest.mark.parametrize("scene", [
    "passes", "several", "continued", "resubmitted", "lifetimes", "enclosed",
    "repeated inside", "repeated outside", "renamed",
    "tags", "disabled", "mismatched-passes", "cached",
])
def test_counts(vulkan, scene, settings):
    done = run(vulkan, scene, settings, shim=True)
    assert not done.warnings
    assert len(done.captures) == (settings is None)


@pytest.mark.threaded
@pytest.mark.parametrize("scene", ["threads", "tag-threads"])
def test_counts_from_several_threads(vulkan, scene):
    assert not run(vulkan, scene).warnings


@pytest.mark.parametrize("settings", [
    {"detail": "draw", "counters": "all", "passes": "one_each"},
    {"detail": "submit", "counters": "time"},
    {"paused": 1},
    {"budget": "2%"},
    {"labels": "nothing", "frames": "1000-"},
], ids=lambda settings: "-".join(map(str, settings.values())))
@pytest.mark.parametrize("scene", ["passes", "values", "repeated inside", "tags", "attached-late"])
def test_capture_settings_do_not_change_the_counts(vulkan, scene, settings):
    assert not run(vulkan, scene, settings).warnings


@pytest.mark.parametrize("scene", [
    "passes", "continued", "tags", "repeated inside", "repeated outside", "two-queues ordered"])
def test_exact_times_and_two_queues(vulkan, scene):
    assert not simulate(vulkan, scene, NO_CAPTURE).warnings


@pytest.mark.parametrize("settings", [None, {"budget": "2%"}, {"paused": 1}], ids=str)
def test_a_sample_has_no_time_from_before_its_buffer_was_attached(vulkan, settings):
    assert not simulate(vulkan, "attached-after-secondary", settings).warnings


@pytest.mark.parametrize("settings", [
    {"counters": "shader"},
    {"counters": "shader", **NO_CAPTURE},
    {"counters": "time,shader", "detail": "draw"},
    {"counters": "shader", "paused": 1},
], ids=lambda settings: "-".join(map(str, settings.values())))
@pytest.mark.parametrize("scene", ["shader-samples", "shader-tags"])
def test_shader_counters(vulkan, scene, settings):
    assert not run(vulkan, scene, settings).warnings


def test_only_a_tag_that_holds_a_twin_loses_its_time(vulkan):
    assert not run(vulkan, "times-beside-twins", {"counters": "shader"}).warnings


def test_shader_counters_need_the_setting(vulkan):
    done = run(vulkan, "shaders-not-asked-for", {"counters": "all"})
    assert STATUSES["ERROR_COUNTER_NOT_OFFERED"] in reached(done)


def test_nested_secondaries(vulkan):
    done = run(vulkan, "nested", shim=True, status=None)
    if done.returncode == 77:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0 and not done.warnings, done.stderr


def test_hardware_counters_with_no_capture(vulkan):
    assert not count_hardware(vulkan, NO_CAPTURE).captures


def test_each_status_is_reached(vulkan):
    runs = [run(vulkan, scene) for scene in (
        "misuse-choosing", "misuse-sampling", "misuse-renaming", "misuse-tagging", "readiness",
        "values", "allocator", "misuse-control")]
    runs += [
        set_clocks(vulkan, "ERROR_NOT_SUPPORTED", "other_driver"),
        simulate(vulkan, f"clocks {-STATUSES['ERROR_NOT_SUPPORTED']}"),
        count_hardware(vulkan),
        run(vulkan, "twice-in-render-pass"),
        # Validation treats the work of a lost device as pending for ever.
        simulate(vulkan, "device-lost", validation=False, lose_at_submit=1),
        above(vulkan, "wrapped", RECONSTRUCT),
        set_clocks(vulkan, "ERROR_CLOCKS_DENIED", "denied"),
        set_clocks(vulkan, "ERROR_CLOCKS_FAILED", "broken"),
        set_busy_clocks(vulkan),
    ]
    seen = set().union(*map(reached, runs))
    assert [name for name, number in STATUSES.items() if number not in seen] == []
    assert len(seen) == len(STATUSES) > 50


@pytest.mark.parametrize("scene", ["suspended once", "after-resuming", "own-query"])
def test_a_sample_and_a_secondary_are_measured_across_a_suspended_render_pass(vulkan, scene):
    done = run(vulkan, scene, shim=True, allow_validation=True)
    assert done.validation_ids <= SUSPENDING_SECONDARY and not done.warnings


def test_a_secondary_runs_again_in_a_resumed_render_pass(vulkan):
    done = run(vulkan, "suspended twice", shim=True, allow_validation=True)
    assert done.validation_ids <= SUSPENDING_SECONDARY and not done.warnings
    assert done.rows.of("secondary").column("ia_vertices") == [30, None] * 2


@pytest.mark.parametrize("scene, settings", [
    ("twice-in-render-pass unattached", NO_CAPTURE),
    ("twice-in-render-pass", {"budget": "2%"}),
    ("tagged-twice", NO_CAPTURE),
], ids=str)
def test_a_repeat_in_a_render_pass_has_its_draws_and_its_exact_time(vulkan, scene, settings):
    families = "graphics" if scene == "tagged-twice" else "graphics:2"
    assert not simulate(vulkan, scene, settings, families=families).warnings


@pytest.mark.parametrize("scene, settings", [
    ("same-pixels multiview", NO_CAPTURE),
    ("same-pixels dynamic second-device", {"counters": "all"}),
    ("shaders-twice", {"counters": "time,shader"}),
], ids=str)
def test_a_repeat_in_a_render_pass_does_the_same_work(vulkan, scene, settings):
    assert not run(vulkan, scene, settings, shim=True).warnings


@pytest.mark.parametrize("scene", [
    "same-pixels newer", "nested-twice", "nested-diamond", "nested-before-open",
    "nested-render-pass",
])
def test_a_repeat_with_newer_extensions(vulkan, scene):
    done = run(vulkan, scene, shim=True, status=None)
    if done.returncode == 77 and harness.STACK != "current":
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0 and not done.warnings, done.stderr


def test_the_capture_has_the_scopes_of_a_repeat(vulkan):
    rows = run(vulkan, "same-pixels", {"detail": "draw"}, shim=True).rows
    labels = rows.of("label", name="paint")
    assert [(row.draws, row.ia_vertices) for row in labels] == [(4, 12), (4, None), (4, None)]
    assert ["simultaneous_use" in row.flags for row in labels] == [False, True, True]
    assert None not in labels.column("gpu_time_ns")
    assert [row.gpu_time_ns is None for row in rows.of("draw")] == 4 * [False] + 8 * [True]


@pytest.mark.threaded
def test_repeats_from_several_threads_and_pools(vulkan):
    assert not run(vulkan, "copies-on-threads").warnings


@pytest.mark.parametrize("scene, shim, warning", [
    ("no-copy", {"fail": "vkAllocateCommandBuffers:2"}, "out of memory"),
    ("no-copy", {"fail": "vkBeginCommandBuffer:1"}, "out of memory"),
    ("unknown-command", {"traits": "novel-commands"}, "vkCmdSetNovelStateSHIM is newer"),
], ids=["allocate", "begin", "unknown-command"])
def test_a_secondary_without_a_copy_never_reuses_a_query(vulkan, scene, shim, warning):
    assert warning in simulate(vulkan, scene, **shim).warnings[-1]


def test_a_secondary_that_lost_its_copy_still_runs_each_time(vulkan):
    done = run(vulkan, "unfinished-copy", shim=True, allow_validation=True,
               env={"SHIM_FAMILIES": "graphics", "SHIM_FAIL": "vkEndCommandBuffer:1"})
    assert "could not copy it" in done.warnings[-1]
    # Its queries are written twice, which also shows that it ran twice.
    assert any(found.endswith("not-reset") for found in done.validation_ids)
    assert all("Query" in found or "Timestamp" in found or found.endswith("not-reset")
               for found in done.validation_ids), done.validation_ids


def test_any_one_allocation_may_fail_while_a_repeat_is_recorded(vulkan):
    done = run(vulkan, f"copy-with-failing-heap {harness.LIBRARY}", shim=True)
    assert int(printed(done)[0].removeprefix("allocations ")) > 10


def test_a_secondary_on_two_queues_at_once_has_no_values_in_the_capture_either(vulkan):
    done = simulate(vulkan, "two-queues overlapping")
    assert "on one queue at a time" in done.stderr
    assert len(done.rows.of("sample")) == 3
    for row in done.rows.of("sample"):
        assert (row.ia_vertices, row.gpu_time_ns) == (None, None)
        assert "simultaneous_use" in row.flags


def test_a_failed_submit_does_not_count_as_an_execution(vulkan):
    # Validation treats a failed submit as pending.
    done = simulate(vulkan, "failed-submit", validation=False, fail="vkQueueSubmit:1:2")
    assert "failing vkQueueSubmit" in done.stderr


def test_any_one_allocation_may_fail(vulkan):
    done = run(vulkan, f"failing-heap {harness.LIBRARY}", validation=False, shim=True)
    assert int(printed(done)[0].removeprefix("allocations ")) > 20


def test_samples_are_scopes_of_the_capture(vulkan):
    samples = run(vulkan, "nest").rows.of("sample")
    assert [(row.name, row.ia_vertices, row.cs_invocations) for row in samples] == [
        ("sample 0", 10593, 40), ("sample 1", 90, 0), ("sample 2", 1500, 40),
        (f"sample {LAST_ID}", 0, 40), ("sample 3", 0, 0)]
    assert samples[2].path == "commands/sample 0/sample 2"


def test_a_continued_sample_has_a_scope_in_each_command_buffer(vulkan):
    parts = run(vulkan, "continued").rows.of("sample", name="sample 1")
    assert [(row.ia_vertices, row.flags - {"approximate"}) for row in parts] == 2 * [
        (90, {"continues"}), (300, {"continued", "continues"}), (3000, {"continued"})]


def test_the_capture_has_the_new_ids(vulkan):
    samples = run(vulkan, "renamed").rows.of("sample")
    assert [(row.name, row.cs_invocations) for row in samples] == 2 * [
        ("sample 10", 8), ("sample 20", 16), ("sample 30", 24), ("sample 1", 32)]


def test_tags_are_printed_and_are_scopes_of_the_capture(vulkan):
    done = run(vulkan, "repeats", {"detail": "submit"})
    undefined = "- (the formula has no value here)"
    assert printed(done) == [
        "frame 0: ia_vertices 693, vertices_per_draw 173.250",
        "  tag 0: ia_vertices 690, vertices_per_draw 230.000",
        "    tag 1: ia_vertices 30, vertices_per_draw 30.000",
        "    sky: ia_vertices 660, vertices_per_draw 330.000",
        "      tag 1#2: ia_vertices 60, vertices_per_draw 60.000",
        f"  tag 2: ia_vertices 0, vertices_per_draw {undefined}",
        "  tag 0: ia_vertices 690, vertices_per_draw 230.000",
        "    mesh x2: ia_vertices 90, vertices_per_draw 45.000",
        "    sky: ia_vertices 660, vertices_per_draw 330.000",
        f"  tag 2: ia_vertices 0, vertices_per_draw {undefined}",
    ]
    assert [(row.path, row.ia_vertices) for row in done.rows.of(frame=0)[1:]] == [
        ("commands", 9693), ("commands/tag 0", 690), ("commands/tag 0/tag 1", 30),
        ("commands/tag 0/sky", 660), ("commands/tag 0/sky/tag 1", 60), ("commands/tag 2", 0)]


def test_the_api_and_the_tool_list_the_same_counters(vulkan):
    listed = vulkan.run([harness.TOOL, "counters", "--format", "json"], layer=False,
                        validation=False).stdout
    types = {"uint64": "0", "int64": "1", "float64": "2"}
    expected = [
        ["counter", counter["name"], counter["group"], counter["unit"], types[counter["type"]],
         counter["formula"], counter["description"]]
        for counter in json.loads(listed)["counters"]
        # The API offers these only to a program that enables mesh shaders.
        if counter["category"] != "mesh"
    ]
    for counters in ("shader", "all"):
        offered = [line for line in expected if counters == "shader" or line[2] != "shader"]
        done = run(vulkan, "catalog", {"counters": counters})
        assert [line.split("\t") for line in printed(done)] == offered
    assert len(expected) > 25


def test_the_log_function_takes_errors_and_copies_the_rest(vulkan):
    done = run(vulkan, "log")
    assert re.findall(r"^logged (\d): ([^:]+):", done.stderr, re.M) == [
        ("0", "no such counter"), ("1", "no hardware counters")]
    assert len(done.messages) == 2 and "no hardware counters" in done.messages[0]
    assert done.messages[1].startswith("vktally: no such counter: ")
    assert "ia_vertices" in done.messages[1]


def test_a_clock_mode_lasts_until_the_device_is_destroyed(vulkan):
    assert printed(set_clocks(vulkan, "OK")) == [
        "clocks 1 1800 900", "clocks 2 2500 1000", "clocks 3 500 900", "clocks 4 1800 96",
        "clocks 0 800 450"]


@pytest.mark.parametrize("scene", ["passes", "repeated inside", "tags"])
def test_with_validation_above(vulkan, scene):
    assert not above(vulkan, scene, harness.VALIDATION).warnings


@pytest.mark.parametrize("scene", ["passes", "tags", "same-pixels"])
def test_with_gfxreconstruct_below(vulkan, scene):
    done = run(vulkan, scene, below=[RECONSTRUCT])
    assert not done.warnings and list(done.folder.glob("*.gfxr"))


def test_with_gfxreconstruct_above_it_says_to_change_the_order(vulkan):
    done = above(vulkan, "wrapped", RECONSTRUCT)
    assert reached(done) == {STATUSES["ERROR_LAYER_ORDER"], STATUSES["NOT_PRESENT"]}
    assert len(done.warnings) == 1 and "change the order of the layers" in done.warnings[0]
