"""Every way in which a program can give its shaders to Vulkan."""

import re

import pytest

from apps.script import Target
from captures.tally import shown_names
from shaders.counts import Counts, expect, expect_absent, total
from shaders.modules import GROUP_SIZE, Shader
from shaders.samples import COVER, PAINT, SUM, loop, looped, painted, picture, sums
from shaders.scene import (DYNAMIC, PIXELS, SIDE, TARGET, Create, Part, Scene, play,
                           play_without_layer, printed, words)

OTHER_COVER = COVER.but(main=COVER.main + "gl_Position.z = -(-gl_Position.z);")
OTHER_PAINT = PAINT.but(main=PAINT.main + "color = abs(color);")
# The state of a shader object is not known when its twin is made, so that twin gets no early tests.
OBJECT_FLAGS = ["hidden_fragments"]


def check_one_of_each(vulkan, scene, compute, graphics, target=TARGET, flags=()):
    with scene.frame() as commands:
        commands.run_alone("sum", compute, 2, n=3, at=PIXELS)
        commands.paint_alone("paint", graphics, target, 0, n=4)
    run = play(vulkan, scene)
    expect(run.rows.one("dispatch"), cs=sums(2, 3))
    expect(run.rows.one("draw"), flags, **painted(4))
    assert words(run, 0, PIXELS + 16) == picture(4) + [looped(x, 3) for x in range(16)]
    return run


@pytest.mark.parametrize("device", ["vulkan1.0", "vulkan1.1", "core_struct", "address_struct"])
def test_modules_that_are_destroyed_before_their_use(vulkan, device):
    """Counting needs extensions before Vulkan 1.2. The other two devices are created with a struct
    that has its features turned off."""
    scene = Scene(device)
    stages = [scene.stage(shader) for shader in (SUM, COVER, PAINT)]
    compute, graphics = scene.compute("sum", stages[0]), scene.graphics("paint", *stages[1:])
    for stage in stages:
        scene.destroy_stage(stage)
    check_one_of_each(vulkan, scene, compute, graphics)


def test_code_that_is_chained_to_its_stage(vulkan):
    scene = Scene("maintenance5")
    stages = [scene.stage(shader, module=False) for shader in (SUM, COVER, PAINT)]
    compute, graphics = scene.compute("sum", stages[0]), scene.graphics("paint", *stages[1:])
    for stage in stages:
        scene.destroy_stage(stage)
    check_one_of_each(vulkan, scene, compute, graphics)


@pytest.mark.no_asan
def test_kinds_of_module(vulkan):
    kinds = {
        "SPIR-V 1.3": SUM.but(target="vulkan1.1"),
        "SPIR-V 1.4": SUM.but(target="spirv1.4", options=("-V",)),
        "SPIR-V 1.6": SUM.but(target="vulkan1.3"),
        "lines": SUM.but(options=("-g",)),
        "debug information": SUM.but(options=("-gVS",), target="vulkan1.2"),
        "memory model": SUM.but(outside="#pragma use_vulkan_memory_model", target="vulkan1.2",
                                extensions=("GL_KHR_memory_scope_semantics",)),
        "second entry point": SUM.but(entry_point="second", beside=PAINT),
    }
    scene = Scene("memory_model", "maintenance4")
    with scene.frame() as commands:
        for index, (name, shader) in enumerate(kinds.items()):
            commands.run_alone(name, scene.compute(name, shader), n=index, at=index * GROUP_SIZE)
        first = scene.stage(PAINT, path=kinds["second entry point"].path)
        commands.paint_alone("first entry point", scene.graphics("first", COVER, first), n=2)
    run = play(vulkan, scene)
    for index, name in enumerate(kinds):
        expect(run.rows.one("dispatch", pipeline=name), cs=sums(1, index))
    expect(run.rows.one("draw"), **painted(2))


def test_specialization_constants_and_derivatives(vulkan):
    """A constant is the length of one shader's loop, and the size of another's group."""
    special = Shader("comp", SUM.main.replace("< n", "< rounds"),
                     "layout(constant_id = 0) const uint rounds = 2u;")
    sized = SUM.but(interface="layout(local_size_x_id = 0) in;")
    scene = Scene()
    base = scene.compute("default", special, Create.ALLOW_DERIVATIVES)
    pipelines = [base, *(scene.compute(f"{n} rounds", scene.stage(special, constant=n),
                                       Create.DERIVATIVE, base) for n in (3, 40))]
    parent = scene.graphics("parent", COVER, OTHER_PAINT, flags=Create.ALLOW_DERIVATIVES)
    child = scene.graphics("child", COVER, PAINT, flags=Create.DERIVATIVE, base=parent)
    scene.write("destroy_pipeline", parent)
    with scene.frame() as commands:
        for pipeline in pipelines:
            commands.run_alone("rounds", pipeline)
        commands.run_alone("sized", scene.compute("sized", scene.stage(sized, constant=24)), n=1)
        commands.paint_alone("child", child, n=2)
    rows = play(vulkan, scene).rows
    for row, counts in zip(rows.of("dispatch"), [sums(1, 2), sums(1, 3), sums(1, 40), sums(3, 1)],
                           strict=True):
        expect(row, cs=counts)
    expect(rows.one("draw"), **painted(2))


def test_a_pipeline_cache_stays_valid_without_the_layer(vulkan, tmp_path):
    def cached_scene(load):
        scene = Scene()
        scene.write("cache", text=str(tmp_path / "cache") if load else None)
        return scene, scene.compute("sum", SUM), scene.graphics("paint", COVER, PAINT)

    scene, compute, graphics = cached_scene(load=False)
    scene.write("save_cache", text="cache")
    counted = check_one_of_each(vulkan, scene, compute, graphics)
    valid = 1  # VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT
    assert [flags & valid for flags, in printed(counted, "feedback")] == [valid, valid]

    (counted.folder / "cache").replace(tmp_path / "cache")
    scene, compute, graphics = cached_scene(load=True)
    with scene.frame() as commands:
        commands.run_alone("sum", compute, 2, n=3, at=PIXELS)
        commands.paint_alone("paint", graphics, picture_at=0, n=4)
    assert printed(play_without_layer(vulkan, scene), "words") == printed(counted, "words")


def test_pipeline_libraries(vulkan):
    """The pipelines `one` and `other` share the library with the vertex shader."""
    scene = Scene("libraries")
    ends = [scene.library(Part.INPUT), scene.library(Part.OUTPUT)]
    cover = scene.library(Part.PRE_RASTERIZATION, scene.stage(COVER, module=False))
    paint, other_paint = (scene.library(Part.FRAGMENT, shader) for shader in (PAINT, OTHER_PAINT))
    one = scene.graphics("one", libraries=[*ends, cover, paint])
    other = scene.graphics("other", libraries=[*ends, cover, other_paint])
    optimised = scene.graphics("optimised", libraries=[*ends, cover, paint],
                               flags=Create.OPTIMISE_LINK)
    apart = scene.graphics("apart", OTHER_COVER, PAINT)
    with scene.frame() as commands:
        commands.paint_alone("one", one, picture_at=0, n=1)
        commands.paint_alone("other", other, picture_at=PIXELS, n=2)
        commands.paint_alone("optimised", optimised, picture_at=2 * PIXELS, n=3)
    with scene.frame() as commands, commands.render(TARGET):
        with commands.label("together"):
            commands.paint(one, n=4)
            commands.paint(other, n=5)
        commands.paint(apart, n=6)
    run = play(vulkan, scene)
    check_shared_vertex_shader(run.rows)
    expect(run.rows.one("label", name="optimised"), **painted(3))
    assert words(run, 0, 3 * PIXELS) == picture(1) + picture(2) + picture(3)


def test_a_fragment_library_gets_no_early_tests(vulkan):
    """Another library may make alpha to coverage dynamic, and then they would change the depth."""
    deep = Target(width=SIDE, height=SIDE, depth=True)
    scene = Scene("libraries")
    parts = [scene.library(Part.INPUT, target=deep), scene.library(Part.OUTPUT, target=deep),
             scene.library(Part.PRE_RASTERIZATION, COVER, target=deep),
             scene.library(Part.FRAGMENT, PAINT, target=deep)]
    linked = scene.graphics("linked", libraries=parts, target=deep)
    with scene.frame() as commands, commands.render(deep):
        commands.paint(linked, n=2)
    expect(play(vulkan, scene).rows.one("draw"), ["hidden_fragments"], **painted(2))


def check_shared_vertex_shader(rows, flags=()):
    one_more = PIXELS * Counts(alu=1)
    expect(rows.one("label", name="one"), flags, **painted(1))
    expect(rows.one("label", name="other"), flags, vs=Counts(alu=3),
           fs=painted(2)["fs"] + one_more)
    first, second, apart = rows.of("draw", frame=1)
    expect_absent(first, "shared_shader")
    expect_absent(second, "shared_shader")
    expect(rows.one("label", name="together"), flags, vs=Counts(alu=6),
           fs=painted(4, 5)["fs"] + one_more)
    expect(apart, vs=Counts(alu=9), fs=painted(6)["fs"])
    expect(rows.one("render_pass", frame=1), flags, vs=Counts(alu=15),
           fs=PIXELS * total(loop(n) + Counts(alu=1) for n in (4, 5, 6)) + one_more)


def test_a_library_of_libraries(vulkan):
    scene = Scene("libraries")
    inner = [scene.library(Part.PRE_RASTERIZATION, COVER), scene.library(Part.FRAGMENT, PAINT)]
    outer = [scene.library(Part.WHOLE, libraries=inner), scene.library(Part.INPUT | Part.OUTPUT)]
    check_one_of_each(vulkan, scene, scene.compute("sum", SUM),
                      scene.graphics("linked", libraries=outer))


@pytest.mark.parametrize("linked", [False, True], ids=["unlinked", "linked"])
def test_shader_objects(vulkan, linked):
    scene = Scene("objects", "dynamic")
    compute, graphics = scene.shader_objects(SUM), scene.shader_objects(COVER, PAINT, linked=linked)
    for stage in compute + graphics:
        scene.destroy_stage(stage)
    check_one_of_each(vulkan, scene, compute, graphics, DYNAMIC, OBJECT_FLAGS)


def test_draws_that_share_a_shader_object(vulkan):
    scene = Scene("objects", "dynamic")
    cover, paint, other_paint = scene.shader_objects(COVER, PAINT, OTHER_PAINT)
    apart = scene.graphics("apart", OTHER_COVER, PAINT, target=DYNAMIC)
    with scene.frame() as commands:
        commands.paint_alone("one", [cover, paint], DYNAMIC, 0, n=1)
        commands.paint_alone("other", [cover, other_paint], DYNAMIC, PIXELS, n=2)
    with scene.frame() as commands, commands.render(DYNAMIC):
        with commands.label("together"):
            commands.paint([cover, paint], n=4)
            commands.paint([cover, other_paint], n=5)
        commands.paint(apart, n=6)
    check_shared_vertex_shader(play(vulkan, scene).rows, OBJECT_FLAGS)


def test_chained_code_takes_the_name_in_its_debug_information(vulkan):
    scene = Scene("maintenance5")
    stages = [scene.stage(shader.but(name=name, options=("-g",)), module=False)
              for shader, name in ((COVER, "quad"), (PAINT, "sea"))]
    with scene.frame() as commands:
        commands.paint_alone("paint", scene.graphics("", *stages))
    run = play(vulkan, scene, "draw", "time")
    assert shown_names(run.capture, "draw") == ["quad.vert+sea.frag"]
    assert re.fullmatch(r"main@\w{8}\+main@\w{8}", run.rows.one("draw")["pipeline"])
