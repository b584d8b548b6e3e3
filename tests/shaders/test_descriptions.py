"""What a capture says about each shader and pipeline."""

import harness
from apps.script import Target
from captures.tally import read_objects
from shaders.modules import Shader
from shaders.samples import COVER, LOOP, PAINT, SPIN, SUM
from shaders.scene import SIDE, Scene, State, play

VERTEX, FRAGMENT, COMPUTE = 0, 6, 7
UNUSED, DYNAMIC, FIXED = range(3)
LESS, CULL_NONE, CULL_FRONT = 1, 0, 1
DEEP = Target(width=SIDE, height=SIDE, depth=True)

# Its callee counts once, although it has two callers.
BLUR = Shader("comp", f"""
    uint x = tap(0u) + tap(1u);
    {LOOP}
    words[0] = x;""", """
    uint tap(uint x) { return x + uint(textureLod(ones, vec2(0), 0.0).x); }""",
              interface="layout(local_size_x_id = 0, local_size_y = 2) in;",
              entry_point="blur_main", name="blur", options=("-g",))


def numbers(encoded):
    found, value, shift = [], 0, 0
    for byte in encoded:
        value |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            found.append(value)
            value = shift = 0
    return found


def pipelines_of(run):
    """By name: each pipeline's attributes, and those of its stages."""
    objects = read_objects(run.capture).objects
    return {attributes["name"].decode():
            (attributes, [objects[stage][1] for stage in numbers(attributes["objects"])])
            for kind, attributes in objects.values() if kind == "pipeline"}


def modules_of(run):
    return sorted(attributes["code"] for _, attributes in read_objects(run.capture).objects.values()
                  if "code" in attributes)


def mixed_scene():
    scene = Scene()
    scene.compute("never runs", SPIN)
    states = {"opaque": State.PLAIN, "glass": State.BLEND | State.CULL_FRONT,
              "dynamic": State.DYNAMIC_CULL}
    with scene.frame() as commands:
        commands.clear_images()
        commands.run_alone("blur", scene.compute("blur", scene.stage(BLUR, constant=12)))
        commands.run_alone("sum", scene.compute("sum", SUM))
        commands.paint_alone("flat", scene.graphics("flat", COVER, PAINT))
        with commands.render(DEEP):
            for name, state in states.items():
                if state == State.DYNAMIC_CULL:
                    commands.no_culling()
                commands.paint(scene.graphics(name, COVER, PAINT, target=DEEP, state=state))
    return scene


def test_by_default_a_capture_knows_each_shader_and_holds_no_code(vulkan):
    run = play(vulkan, mixed_scene(), None, None)
    pipelines = pipelines_of(run)
    assert set(pipelines) == {"blur", "sum", "flat", "opaque", "glass", "dynamic"}
    assert modules_of(run) == []

    blur, = pipelines["blur"][1]
    assert (blur["entry_point"], blur["source_file"]) == (b"blur_main", b"blur.comp")
    assert numbers(blur["stage"]) == [COMPUTE] and numbers(blur["workgroup"]) == [12, 2, 1]
    assert numbers(blur["size"]) == [len(BLUR.code)]
    # ALU, texture and memory instructions, and loops.
    assert numbers(blur["static"]) == [1 + 4 + 2, 1, 1, 1]
    assert [(numbers(stage["stage"]), numbers(stage["static"])) for stage in pipelines["flat"][1]] \
        == [([VERTEX], [1, 0, 0, 0]), ([FRAGMENT], [5, 0, 0, 1])]

    # Blending, the depth test, its write and comparison, and culling.
    state = {name: numbers(found.get("state", b"")) for name, (found, _) in pipelines.items()}
    assert state["opaque"] == [FIXED + value for value in (0, 1, 1, LESS, CULL_NONE)]
    assert state["glass"] == [FIXED + value for value in (1, 1, 0, LESS, CULL_FRONT)]
    assert state["dynamic"][4] == DYNAMIC
    assert state["flat"] == [FIXED, UNUSED, UNUSED, UNUSED, FIXED + CULL_NONE]


RAN = (BLUR, SUM, COVER, PAINT)


def test_shaders_code_stores_the_bytes_of_each_module_that_ran_once(vulkan, tmp_path):
    run = play(vulkan, mixed_scene(), None, None, {"shaders": "code"})
    expected = sorted(shader.code for shader in RAN)
    assert modules_of(run) == expected
    harness.tool("shaders", "--dump", tmp_path / "dump", run.capture)
    assert sorted(path.read_bytes() for path in (tmp_path / "dump").glob("*.spv")) == expected


def test_counting_stores_the_modules_as_the_program_gave_them(vulkan):
    assert modules_of(play(vulkan, mixed_scene())) == sorted(shader.code for shader in RAN)
