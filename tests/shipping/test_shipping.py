"""A program that turns the layer on by itself, and the scopes of vktally.hpp."""

import os
import shutil

import pytest

import harness
from harness import LAYER, LIBRARY, VALIDATION

SHIPPED = harness.BUILD / "tests/shipping/shipped"
# This hides a system-wide vktally too, which a packaging test may be installing meanwhile. Only the
# system's own stack needs those folders to find its driver.
NOT_INSTALLED = {"XDG_DATA_DIRS": ":".join(map(str, harness.data_folders()))
                 if harness.STACK == "system" else "/nonexistent"}
# Five groups of 8 invocations, times three.
MEASURED = "sample 1: tripled 120, ok"
ABSENT = "sample 1: tripled 0, not present"


def run(vulkan, *command, env=None, **options):
    """The program names the layers that go below: a variable would put them above ours."""
    env = {"VK_INSTANCE_LAYERS": None, **(env or {})}
    below = vulkan.environment(layer=False).get("VK_INSTANCE_LAYERS", "").split(":")
    return vulkan.run([*command, *filter(None, below)], layer=False, env=env, **options)


def lines(done, prefix):
    return [line for line in done.stdout.splitlines() if line.startswith(prefix)]


def check(done, sample, library, captures=0):
    assert lines(done, ("sample", "error")) == [sample]
    assert lines(done, "library") == [f"library: {library}"] * bool(library)
    assert (len(done.captures), done.warnings) == (captures, [])


def ship(folder):
    """Puts the program and a copy of the layer in `folder`, and gives the paths of both."""
    copy = folder / "vktally-layer-64"
    (copy / "vulkan/implicit_layer.d").mkdir(parents=True)
    shutil.copy(harness.LAYER_BUILD / "manifests/VkLayer_vktally.json",
                copy / "vulkan/implicit_layer.d")
    return shutil.copy(SHIPPED, folder), shutil.copy(LIBRARY, copy)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return ship(tmp_path_factory.mktemp("games") / "my gäme 2")


def test_an_installed_layer_needs_no_variable_and_leaves_no_file(vulkan):
    done = run(vulkan, SHIPPED, "plain")
    check(done, MEASURED, LIBRARY)
    assert os.listdir(done.folder) == []


@pytest.mark.parametrize("env", [
    NOT_INSTALLED,
    {"XDG_CONFIG_DIRS": "/one:/two"},
    {"XDG_CONFIG_DIRS": "", "XDG_DATA_HOME": harness.LAYER_BUILD / "share"},
], ids=["alone", "also installed", "also under home"])
def test_the_copy_is_used_and_children_inherit_nothing(vulkan, game, env):
    program, library = game
    env = {"XDG_CONFIG_DIRS": None, **env}
    done = run(vulkan, program, "plain", env=env)
    check(done, MEASURED, library)
    given = env["XDG_CONFIG_DIRS"]
    assert lines(done, "variable: XDG_CONFIG_DIRS") == (
        [] if given is None else [f"variable: XDG_CONFIG_DIRS={given}"])
    assert [line for line in lines(done, "variable: ")
            if line.startswith("variable: VKTALLY") or "vktally-layer" in line] == []


def test_the_copy_is_found_through_a_link_to_the_program(vulkan, game, tmp_path):
    (tmp_path / "link").symlink_to(game[0])
    check(run(vulkan, tmp_path / "link", "plain", env=NOT_INSTALLED), MEASURED, game[1])


def test_without_a_layer_the_program_runs_and_hears_of_no_error(vulkan):
    check(run(vulkan, SHIPPED, "plain", env=NOT_INSTALLED), ABSENT, None)


@pytest.mark.parametrize("env", [{"VKTALLY_DISABLE": 0}, {"VK_LOADER_LAYERS_DISABLE": LAYER}],
                         ids=["ours", "the loader's"])
def test_a_variable_turns_both_layers_off(vulkan, game, env):
    check(run(vulkan, game[0], "plain", env=env), ABSENT, None)


def test_compiled_out_it_leaves_the_layer_off(vulkan):
    check(run(vulkan, f"{SHIPPED}-off", "plain"), ABSENT, None)


@pytest.mark.parametrize("env, sample", [({}, MEASURED), (NOT_INSTALLED, ABSENT)],
                         ids=["installed", "alone"])
def test_a_copy_that_does_not_load_is_passed_over(vulkan, tmp_path, env, sample):
    program, library = ship(tmp_path / "game")
    os.truncate(library, 0)
    assert lines(run(vulkan, program, "plain", env=env), "sample") == [sample]


def test_a_folder_with_a_colon_cannot_hold_a_copy(vulkan, tmp_path):
    program, _ = ship(tmp_path / "a:b")
    ship(tmp_path / "b")
    check(run(vulkan, program, "plain", cwd=tmp_path), MEASURED, LIBRARY)


@pytest.mark.parametrize("launcher, env, uses_copy", [
    ([], {"VKTALLY_OUTPUT": "mine.tally"}, True),
    ([], {"VKTALLY": 1, **NOT_INSTALLED}, True),
    ([harness.TOOL, "run", "--"], NOT_INSTALLED, False),
], ids=["output", "variable", "run"])
def test_the_user_still_gets_a_capture(vulkan, game, launcher, env, uses_copy):
    done = run(vulkan, *launcher, game[0], "plain", env=env)
    assert lines(done, ("sample", "error", "library")) == [
        MEASURED, f"library: {game[1] if uses_copy else LIBRARY}"]
    assert done.rows.one("sample").cs_invocations == 40


@pytest.mark.once
def test_run_says_that_the_program_turned_the_capture_off(vulkan, game):
    done = run(vulkan, harness.TOOL, "run", "--", game[0], "no-output", env=NOT_INSTALLED)
    assert not done.captures and len(done.messages) == 1
    assert "the program sets `output` to none; `-o FILE` overrides" in done.messages[0]


def test_settings_in_the_programs_chain_reach_their_layers(vulkan):
    done = run(vulkan, SHIPPED, "chained", allow_validation=True)
    assert lines(done, "sample") == [MEASURED]
    assert done.capture.name == "own.tally"
    if harness.layer_version(VALIDATION) == harness.DEBIAN_VALIDATION:
        # This version shows that it got the struct by not knowing it.
        assert "VUID-VkInstanceCreateInfo-pNext-pNext" in done.validation_ids
    else:
        assert (done.folder / "validation.log").read_text() == ""
        assert not done.validation_ids


@pytest.mark.parametrize("own", [["A", "B"], ["A", LAYER]], ids=["others", "ours too"])
def test_the_last_attempt_is_the_programs_own(vulkan, own):
    done = vulkan.run([SHIPPED, "refused", *own], layer=False)
    others = " ".join(name for name in own if name != LAYER)
    assert done.stdout.splitlines() == [
        f"layers {LAYER} {others}; settings detail=draw mode=on output=none; "
        "messenger; settings mode=on",
        f"layers {' '.join(own)}; messenger; settings mode=on",
    ]


def test_scopes_end_where_their_blocks_do(vulkan):
    done = run(vulkan, SHIPPED, "scoped")
    assert done.stdout.splitlines() == [
        "sample 1 again: the pass already has a sample with this id",
        f"sample 1: cs_invocations {8 * 111}, ok",
        "sample 2: cs_invocations 8, ok",
        "a tag too high: the collector's tag limit is exceeded",
        f"  scene: cs_invocations {8 * 111}",
        "    tag 0: cs_invocations 8",
    ]
    assert len(done.messages) == 2


def test_scopes_do_nothing_without_the_layer(vulkan):
    done = run(vulkan, SHIPPED, "scoped", env=NOT_INSTALLED)
    assert done.stdout.splitlines() == [
        "sample 1 again: not present",
        "sample 1: cs_invocations 0, not present",
        "sample 2: cs_invocations 0, not present",
        "a tag too high: not present",
    ]
    assert not done.messages


@pytest.mark.parametrize("env, frame, afterwards", [
    ({}, ["snapshot: ok", "two: 16", "three: 24"], "the handle was destroyed"),
    (NOT_INSTALLED, ["snapshot: not present"], "not present"),
], ids=["installed", "absent"])
def test_a_scoped_snapshot_is_a_range_of_rows_until_its_block_ends(vulkan, env, frame, afterwards):
    done = run(vulkan, SHIPPED, "snapshots", env=env)
    assert done.stdout.splitlines() == [*frame, *frame, f"afterwards: {afterwards}"]
