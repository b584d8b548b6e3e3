"""Counts equal arithmetic, for each kind of control flow and each class of instruction."""

import pytest

import harness
from apps.script import Target
from shaders.counts import Counts, expect, total
from shaders.modules import GROUP_SIZE, Shader
from shaders.samples import (COVER, FAR, LOOP, NEAR, PAINT, SPIN, SUM, loop, looped, painted, spins,
                             sums)
from shaders.scene import PIXELS, SIDE, Scene, State, play, words

pytestmark = pytest.mark.no_asan

STORE = Counts(memory=1, stored=4)
ALU = Counts(alu=1)
LANES = range(GROUP_SIZE)


def kernel(body, outside="", **more):
    """`x` starts as the invocation's number, and is stored at the end."""
    return Shader("comp", "uint id = gl_GlobalInvocationID.x, x = id;\n"
                  f"{body}\nwords[id] = x;", outside, **more)


def run_kernels(vulkan, cases, *features):
    """Each case is a shader, and the counts of one group of it."""
    scene = Scene(*features)
    pipelines = {name: scene.compute(name, shader) for name, (shader, _) in cases.items()}
    for name, pipeline in pipelines.items():
        with scene.frame() as commands:
            commands.clear_images()
            commands.run_alone(name, pipeline, n=5)
        scene.write("print_words")
    run = play(vulkan, scene)
    for name, (_, counts) in cases.items():
        expect(run.rows.one("dispatch", pipeline=name), cs=counts)


def test_a_loop_counts_each_round(vulkan):
    scene = Scene()
    pipeline = scene.compute("sum", SUM)
    cases = [(1, 0), (1, 1), (3, 7), (2, 1000)]
    with scene.frame() as commands:
        for groups, n in cases:
            commands.run_alone(f"{n} rounds", pipeline, groups, n=n)
    run = play(vulkan, scene)
    for groups, n in cases:
        expect(run.rows.one("label", name=f"{n} rounds"), cs=sums(groups, n))
    expect(run.rows.one("frame"), cs=total(sums(*case) for case in cases))
    assert words(run, 0, 16) == [looped(x, 1000) for x in range(16)]


def test_control_flow(vulkan):
    run_kernels(vulkan, {
        # Three invocations take the branch of 2 instructions, and five that of 1.
        "branch": (kernel("if (id < 3u) x = x * 5u + 1u; else x = ~x;"),
                   8 * (ALU + STORE) + 3 * 2 * ALU + 5 * ALU),
        # Case 1 falls through to 2 and 3. Four invocations take the default.
        "switch": (kernel("""switch (id) {
                             case 0u: x += 9u; break;
                             case 1u: x *= 7u;
                             case 2u: case 3u: x = x * x + 1u; break;
                             default: x = (x << 1u) ^ (x >> 1u); }"""),
                   8 * STORE + (1 + 3 + 2 * 2 + 4 * 3) * ALU),
        # Invocation k runs the inner loop k times.
        "nested": (kernel(f"for (uint j = 0u; j < id; j++) {{ {LOOP} }}"),
                   total(k * (loop(5) + 2 * ALU) + ALU + STORE for k in LANES)),
        # The rounds before the break have 4 instructions, and the odd ones 2 more.
        "break and continue": (kernel("""for (uint i = 0u; ; i++) {
                                             if (i == id) break;
                                             if ((i & 1u) == 0u) continue;
                                             x = x * 3u + 1u; }"""),
                               total((4 * k + 2 * (k // 2) + 1) * ALU + STORE for k in LANES)),
        # twice() is called from two places, and returns early for the values 0 and 1.
        "calls": (kernel("x = twice(x) + again(x);",
                         """uint twice(uint x) { if (x < 2u) return x; return x + x; }
                            uint again(uint x) { return twice(x) - 1u; }
                            uint never(uint x) { return x * x * x; }"""),
                  8 * (4 * ALU + STORE) + 2 * 6 * ALU),
        # Invocations 0 to 4 return from inside the loop, and store nothing.
        "early return": (kernel("for (uint i = 0u; i < n; i++) { if (i == id) return; }"),
                         total((3 * k + 2) * ALU for k in range(5)) + 3 * (16 * ALU + STORE)),
    })


def test_textures_and_memory(vulkan):
    run_kernels(vulkan, {
        "textures": (kernel("""vec4 sum = textureLod(ones, vec2(0.5), 0.0)
                                   + texelFetch(ones, ivec2(1), 0) + textureGather(ones, vec2(0.5));
                               x = uint(sum.x) + uint(textureSize(ones, 0).x);"""),
                     8 * (Counts(alu=5, texture=3) + STORE)),
        "uniforms": (kernel("x = uint(dot(zero4, vec4(zero3, 1))) + zero;"),
                     8 * (Counts(alu=3, memory=3, loaded=16 + 12 + 4) + STORE)),
        "images": (kernel("""ivec2 place = ivec2(int(id), 0);
                             imageStore(canvas, place, imageLoad(canvas, place) + vec4(1));"""),
                   8 * (Counts(alu=2, memory=2, loaded=16, stored=16) + STORE)),
        "shared and atomic": (kernel("""pairs[id] = uvec2(id, 7u);
                                        barrier();
                                        x = pairs[7u - id].x;
                                        atomicAdd(words[100], x);""", "shared uvec2 pairs[8];"),
                              8 * (Counts(alu=1, memory=3, loaded=4 + 4, stored=8 + 4) + STORE)),
    })


def test_counts_pass_32_bits(vulkan):
    """A driver drops these instructions, which have no effect, so they take no time."""
    scene = Scene()
    heavy = Shader("comp", "uint x = n; for (uint i = 0u; i < n; i++) {" + "x = ~x;" * 998 + "}")
    with scene.frame() as commands:
        commands.run(scene.compute("heavy", heavy), groups=128, n=5000)
    expected = 128 * GROUP_SIZE * Counts(alu=5000 * 1000 + 1)
    assert expected.alu > 2**32
    expect(play(vulkan, scene).rows.one("dispatch"), cs=expected)


def test_lane_use_shows_divergence(vulkan):
    """The groups have 64 invocations, so they fill subgroups of any size up to that."""
    wide = {"interface": "layout(local_size_x = 64) in;"}
    quarter = Shader("comp", f"uint x = gl_GlobalInvocationID.x; if ((x & 3u) == 0u) {{ {LOOP} }}",
                     **wide)
    scene = Scene()
    with scene.frame() as commands:
        commands.run_alone("uniform", scene.compute("uniform", SPIN.but(**wide)), 2, n=9)
        commands.run_alone("quarter", scene.compute("quarter", quarter), 2, n=9)
    rows = play(vulkan, scene).rows
    expect(rows.one("label", name="uniform"), cs=spins(16, 9))
    expect(rows.one("label", name="quarter"), cs=128 * 2 * ALU + 32 * loop(9))
    assert rows.one("label", name="uniform").lane_use_percent == 100
    # All lanes run 2 instructions, and a quarter of them 37 more.
    assert rows.one("label", name="quarter").lane_use_percent == pytest.approx(
        100 * (2 + 37 / 4) / (2 + 37), abs=0.01)


def discarding(statement, in_callee=False, **more):
    """The 3 left columns end after 1 instruction. The others run 2 more. The edge cuts through
    quads, so some live fragments have dead neighbours."""
    test = f"if (gl_FragCoord.x < 3.0) {statement};"
    rest = "color = vec4(gl_FragCoord.y * 0.0625) + vec4(0.125);"
    if in_callee:
        return Shader("frag", "outer();" + rest,
                      f"void inner() {{ {test} }} void outer() {{ inner(); }}", **more)
    return Shader("frag", test + rest, **more)


DISCARDED = PIXELS * ALU + 3 * SIDE * Counts(discards=1) + (PIXELS - 3 * SIDE) * 2 * ALU
DEMOTE = {"extensions": ("GL_EXT_demote_to_helper_invocation",), "target": "vulkan1.3"}


def test_discards(vulkan):
    kinds = {"OpKill": ("discard", {}),
             "OpTerminateInvocation": ("discard", {"target": "vulkan1.3"}),
             "OpDemoteToHelperInvocation": ("demote", DEMOTE)}
    scene = Scene("demote", "terminate")
    with scene.frame() as commands:
        for index, (opcode, in_callee) in enumerate((a, b) for a in kinds for b in (False, True)):
            shader = discarding(kinds[opcode][0], in_callee, **kinds[opcode][1])
            assert opcode in shader.disassembly
            name = opcode + " in a callee" * in_callee
            commands.paint_alone(name, scene.graphics(name, COVER, shader),
                                 picture_at=index * PIXELS)
    run = play(vulkan, scene)
    assert len(run.rows.of("label")) == 6
    for index, row in enumerate(run.rows.of("label")):
        expect(row, vs=3 * ALU, fs=DISCARDED)
        assert words(run, index * PIXELS, PIXELS).count(0) == 3 * SIDE


def test_helper_invocations_count_nothing(vulkan):
    """A target of 5 by 3 pixels has half-empty quads. Their helpers run for the derivatives."""
    odd = Target(width=5, height=3)
    sampling = Shader("frag", """vec2 place = gl_FragCoord.xy * 0.125;
                                 color = texture(ones, place) * dFdx(place.x);""")
    scene = Scene()
    with scene.frame() as commands:
        commands.clear_images()
        commands.paint_alone("odd", scene.graphics("odd", COVER, sampling, target=odd), odd, 0)
    run = play(vulkan, scene)
    row = run.rows.one("label")
    expect(row, vs=3 * ALU, fs=15 * Counts(alu=3, texture=1))
    assert (row.alu_per_vertex, row.alu_per_fragment) == (1, 3)
    assert row.alu_texture_ratio == pytest.approx((3 + 45) / 15)
    assert [word & 0xff for word in words(run, 0, 15)] == [round(255 / 8)] * 15


def test_hidden_fragments(vulkan):
    """In each pass a near triangle hides a far one."""
    deep = Target(width=SIDE, height=SIDE, depth=True)
    writes_depth = PAINT.but(main=PAINT.main + "gl_FragDepth = gl_FragCoord.z;")
    early = discarding("discard").but(outside="layout(early_fragment_tests) in;")
    scene = Scene()
    wall = scene.graphics("wall", COVER, PAINT, target=deep)
    cases = {"plain": (PAINT, State.PLAIN), "discard": (discarding("discard"), State.PLAIN),
             "depth": (writes_depth, State.PLAIN), "coverage": (PAINT, State.ALPHA_TO_COVERAGE),
             "early": (early, State.PLAIN)}
    with scene.frame() as commands:
        for index, (name, (shader, state)) in enumerate(cases.items()):
            hidden = scene.graphics(name, COVER, shader, target=deep, state=state)
            with commands.render(deep):
                commands.paint(wall, n=2, at=NEAR)
                commands.paint(hidden, n=7, at=FAR)
            commands.copy_picture(deep, index * PIXELS)
        # Early tests would write the depth of discarded fragments, and so close these holes.
        with commands.render(deep):
            commands.paint(scene.graphics("fence", COVER, discarding("discard"), target=deep),
                           at=NEAR)
            commands.paint(scene.graphics("behind", COVER, PAINT, target=deep), n=7, at=FAR)
        commands.copy_picture(deep, 5 * PIXELS)
    run = play(vulkan, scene)
    draw = {row.pipeline: row for row in run.rows.of("draw")}
    expect(draw["wall"], **painted(2))
    expect(draw["plain"], vs=3 * ALU)
    expect(draw["early"], vs=3 * ALU)
    expect(draw["depth"], ["hidden_fragments"], **painted(7))
    # Lavapipe 22 overlooks an atomic at a device address, and tests early where Vulkan says late.
    runs = 0 if harness.STACK == "debian" else 1
    expect(draw["discard"], ["hidden_fragments"], vs=3 * ALU, fs=runs * DISCARDED)
    expect(draw["coverage"], ["hidden_fragments"], vs=3 * ALU, fs=runs * painted(7)["fs"])
    expect(draw["behind"], vs=3 * ALU, fs=3 * SIDE * (loop(7) + ALU))
    assert "hidden_fragments" in run.rows.one("frame").flags
    assert words(run, 0, 5 * PIXELS) == [looped(1, 2)] * 5 * PIXELS
    assert words(run, 5 * PIXELS, PIXELS).count(looped(1, 7)) == 3 * SIDE
