"""Names that are given after recording, and pipelines that share one, as a trace shows them."""

import re

import pytest

from apps.script import ONE_TIME, Pipeline, Script, Target
from apps.support import each_detail, play, scene
from captures.tally import read_objects, shown_names

HASH = "@[0-9a-f]{8}"


def name_pipeline(script, name, pipeline=Pipeline(None)):
    script.write("name_pipeline", script.pipeline_number(pipeline), text=name)


def name_buffer(script, recording, name):
    script.write("name_buffer", recording.number, text=name)


def record(recording, pipeline="compute"):
    with recording:
        recording.dispatch(1, pipeline)
    return recording


@each_detail
@pytest.mark.parametrize("after_submit", [False, True])
def test_a_late_name_shows_and_leaves_the_rows_as_they_are(vulkan, detail, after_submit):
    script = Script()
    secondary = record(script.secondary(), None)
    with script.primary() as commands:
        with commands.render():
            commands.draw(3)
        commands.execute(secondary)
    if after_submit:
        script.submit(commands)
    name_pipeline(script, "blur")
    name_buffer(script, secondary, "helper")
    name_buffer(script, commands, "main")
    script.write("name_pass", script.target_number(Target()), text="shadows")
    if not after_submit:
        script.submit(commands)
    run = play(vulkan, script, detail)
    assert shown_names(run.capture, "command_buffer", "render_pass", "secondary", "batch",
                       "dispatch") == ["main", "shadows", "helper", "blur"]
    assert run.rows.one("render_pass").name == "64x64 RGBA8"
    work = run.rows.one("batch" if detail == "pass" else "dispatch")
    assert re.fullmatch("main" + HASH, work.pipeline)
    assert work.path.startswith("commands/secondary/" if after_submit else "main/secondary/")


def test_a_pipeline_that_is_renamed_for_each_use_keeps_each_name(vulkan):
    script = Script()
    for name in ("even", "odd") * 3:
        name_pipeline(script, name)
        script.submit(record(script.primary(ONE_TIME), None))
    name_pipeline(script, "unused")
    run = play(vulkan, script)
    assert shown_names(run.capture, "batch") == ["even", "odd"] * 3
    assert [kind for kind, _ in read_objects(run.capture).objects.values()].count("pipeline") <= 3


@pytest.mark.parametrize("resets", [False, True])
def test_a_command_buffer_does_not_get_the_name_of_its_next_use(vulkan, resets):
    script = Script()
    commands = record(script.primary())
    script.submit(commands)
    for name in ("second", "third", "", "fifth"):
        name_buffer(script, commands, name)
        if resets:
            script.reset(commands)
        commands = record(commands.again())
        script.submit(commands)
    name_buffer(script, commands, "sixth")
    assert shown_names(play(vulkan, script).capture, "command_buffer") == [
        "commands", "second", "third", "commands", "fifth"]


def test_a_handle_that_is_used_again_is_another_command_buffer(vulkan):
    script = Script()
    for name in ("first", None, "third", None):
        commands = record(script.primary())
        script.submit(commands)
        if name:
            name_buffer(script, commands, name)
        script.free(commands)
    assert shown_names(play(vulkan, script).capture, "command_buffer") == [
        "first", "commands", "third", "commands"]


def test_a_secondary_is_named_for_each_use_before_its_primary_is_submitted(vulkan):
    script = Script()
    secondary = script.secondary()
    for name in ("first", "second", "third"):
        record(secondary)
        with script.primary(ONE_TIME) as commands:
            commands.execute(secondary)
        name_buffer(script, secondary, name)
        script.submit(commands)
        secondary = secondary.again()
    secondary.end()
    assert shown_names(play(vulkan, script).capture, "secondary") == ["first", "second", "third"]


def test_a_secondary_does_not_get_the_name_of_its_next_use(vulkan):
    script = Script()
    secondary = script.secondary()
    for name in ("second", "third", "fourth"):
        record(secondary)
        with script.primary(ONE_TIME) as commands:
            commands.execute(secondary)
        script.submit(commands)
        name_buffer(script, secondary, name)
        secondary = secondary.again()
    secondary.end()
    assert shown_names(play(vulkan, script).capture, "secondary") == [
        "secondary", "second", "third"]


def test_pipelines_that_are_known_by_their_modules(vulkan):
    run = scene(vulkan, "module_names", "draw")
    names = shown_names(run.capture, "dispatch", "draw")
    one, two, one_again, alone, late, draw = names
    assert re.fullmatch("kernel" + HASH, one) and re.fullmatch("kernel" + HASH, two)
    assert one == one_again != two
    assert (alone, late) == ("alone", "late")
    recorded = run.rows.one("draw").pipeline
    assert draw == "corner+" + recorded.split("+")[1]
    assert run.rows.of("dispatch").column("pipeline")[:4] == ["kernel"] * 3 + ["alone"]
    assert shown_names(scene(vulkan, "module_names 3", "draw").capture, "dispatch", "draw") == names
    assert [kind for kind, _ in read_objects(run.capture).objects.values()].count("pipeline") == 6


def test_a_shader_object_that_is_named_late(vulkan):
    run = scene(vulkan, "shader_objects late", "draw")
    assert shown_names(run.capture, "dispatch", "draw") == [
        "compute", "wide", "compute", "corner", "plain"]
    assert re.fullmatch("main" + HASH, run.rows.of("draw").column("pipeline")[0])
