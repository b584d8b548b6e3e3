"""A collector under the habits of an engine. The scenes check their own counts."""

import os
import re

import pytest

from test_api import NO_CAPTURE, printed, run

SETTINGS = [None, NO_CAPTURE]


@pytest.mark.parametrize("settings", SETTINGS, ids=["capture", "no-capture"])
@pytest.mark.parametrize("scene", [
    "refused ends", "refused skips", "changing-names", "load-time", "streaming", "culled",
    "culled-in-session", "unattached", "display-off",
])
def test_counts(vulkan, scene, settings):
    assert not run(vulkan, scene, settings).warnings


@pytest.mark.parametrize("settings", [
    {"paused": 1, "counters": "time"}, {"budget": "2%"}], ids=["paused", "budget"])
def test_an_unattached_secondary_counts_while_the_capture_samples_nothing(vulkan, settings):
    assert not run(vulkan, "unattached", settings).warnings


@pytest.mark.parametrize("habit", ["ends", "skips"])
def test_a_refused_tag_is_no_scope_of_the_capture(vulkan, habit):
    samples = run(vulkan, f"refused {habit}").rows.of("sample")
    assert [(row.path, row.cs_invocations) for row in samples] == [
        ("commands/scene", 88), ("commands/scene/inner", 8), ("commands/inner", 800)]


def test_the_capture_has_names_that_lost_their_numbers(vulkan):
    samples = run(vulkan, "changing-names").rows.of("sample")
    assert [(row.name, row.cs_invocations) for row in samples if "chunk" in row.name] == [
        (f"chunk {frame}", 8 * (frame + 1)) for frame in range(40)]


def test_a_name_makes_way_for_a_number_until_the_program_has_found_it(vulkan):
    done = run(vulkan, "name-and-number", NO_CAPTURE)
    assert len(done.warnings) == 1
    assert "tag 2 is begun both by that number and as 'sky'" in done.warnings[0]


@pytest.mark.parametrize("scene", [
    "getters", "some-frames", "secondaries-alone", "cut-by-pass", "recorded-over-two-frames",
    "refused-and-forgotten"])
def test_counts_with_no_capture(vulkan, scene):
    assert not run(vulkan, scene, NO_CAPTURE).warnings


@pytest.mark.threaded
def test_a_streaming_thread_and_a_display_need_no_lock(vulkan):
    assert not run(vulkan, "engine-threads").warnings


@pytest.mark.parametrize("first_seed, settings", [
    (0, {}), (100, NO_CAPTURE), (200, {"detail": "draw", "counters": "all"})],
    ids=["capture", "no-capture", "draws"])
def test_after_random_calls_every_value_is_right_or_has_a_status(vulkan, first_seed, settings):
    count = int(os.environ.get("TEST_API_SEEDS", 12))
    done = run(vulkan, f"random-calls {first_seed * count} {count}",
               {"define": "work=ia_vertices+cs_invocations", **settings})
    frames, tags, samples, refused = map(int, re.findall(r"\d+", printed(done)[0]))
    assert frames > 2 * count and tags > 20 * count and samples > count and refused > 50 * count
