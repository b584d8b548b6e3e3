"""glslang's modules, counted by the layer: the lines and loops of each way to compile a shader."""

import pytest

from harness import tool
from listings import annotate, read_lcov
from shaders.modules import GROUP_SIZE, Shader
from shaders.scene import Scene, play

GROUPS, ROUNDS = 2, 12
INVOCATIONS = GROUPS * GROUP_SIZE
# The comments give the ALU instructions of one execution.
SHADER = Shader("comp", outside="""
    float wave(float x) {
        return sin(x) * 0.8;                   // 2
    }""", main="""
    float s = float(at);                       // 1
    for (uint i = 0; i < n; i++) {             // 1 for the test, and 1 for the step
        s += wave(s);                          // 1
        if (i % 4 == 0)                        // 2
            s = cos(s);                        // 1
    }
    if (at > 99)                               // 1
        s = tan(s);
    words[gl_GlobalInvocationID.x] = uint(s);  // 1""")
LOOP_ALU = INVOCATIONS * ((ROUNDS + 1) + ROUNDS * (1 + 1 + 2 + 2) + ROUNDS // 4)
WAYS = {
    "lines": SHADER.but(options=("-g",)),
    "lines_1_3": SHADER.but(options=("-g",), target="vulkan1.1"),
    "non_semantic": SHADER.but(options=("-gVS",)),
    "named_only": SHADER.but(options=("-gV",)),
    "stripped": SHADER.but(options=("-g0",)),
    "optimised": SHADER.but(optimised=True),
    "optimised_lines": SHADER.but(options=("-g",), optimised=True),
}
# What is on a line, its executions for each invocation, and its ALU instructions in all of them.
LINES = [("sin(", ROUNDS, 2 * ROUNDS), ("for (", ROUNDS + 1, 2 * ROUNDS + 1),
         ("+= ", ROUNDS, ROUNDS), ("% 4", ROUNDS, 2 * ROUNDS), ("cos(", ROUNDS // 4, ROUNDS // 4),
         ("> 99", 1, 1), ("tan(", 0, 0)]


def number_of(text):
    return SHADER.source[:SHADER.source.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def capture(module_vulkan):
    scene = Scene()
    pipelines = [scene.compute(name, shader) for name, shader in WAYS.items()]
    with scene.frame() as commands:
        for name, pipeline in zip(WAYS, pipelines):
            commands.run_alone(name, pipeline, GROUPS, n=ROUNDS)
    return play(module_vulkan, scene).capture


def check_lines(listing):
    for text, executions, alu in LINES:
        line = listing.line_with(text)
        assert (line.executions, line.alu or 0) == (INVOCATIONS * executions, INVOCATIONS * alu)
    loop, = listing.loops
    assert (loop.entries, loop.rounds_each, loop.alu) == (INVOCATIONS, ROUNDS, LOOP_ALU)


@pytest.mark.parametrize("way", ["lines", "lines_1_3", "non_semantic", "named_only"])
def test_source_lines_have_their_counts(capture, way, tmp_path):
    (tmp_path / "test.comp").write_text(SHADER.source)
    listing = annotate(capture, way, "--source-dir", tmp_path)
    check_lines(listing)
    assert [line.text for line in listing.lines.values()] == SHADER.source.splitlines()
    assert listing.loops[0].text == f"test.comp:{number_of('for (')}"


@pytest.mark.parametrize("way, options", [("stripped", []), ("lines", ["--view", "glsl"]),
                                          ("non_semantic", ["--view", "glsl"])])
def test_decompiled_lines_have_the_same_counts(capture, way, options):
    listing = annotate(capture, way, *options)
    assert list(listing.files) == ["GLSL from SPIRV-Cross"]
    check_lines(listing)
    assert listing.line_with("sin(").text.endswith(" * 0.8;")
    assert listing.loops[0].text.endswith(f", line {listing.line_with('for (').line:.0f} below")


@pytest.mark.parametrize("way", ["optimised", "optimised_lines"])
@pytest.mark.parametrize("view, names", [("auto", ["sin(", "cos(", "tan("]),
                                         ("spirv", [" Sin ", " Cos ", " Tan "])])
def test_optimised_code_keeps_its_executions(capture, way, view, names):
    listing = annotate(capture, way, "--view", view, "--all")
    assert [listing.line_with(name).executions for name in names] == [
        INVOCATIONS * ROUNDS, INVOCATIONS * ROUNDS // 4, 0]
    assert (listing.loops[0].entries, listing.loops[0].rounds_each) == (INVOCATIONS, ROUNDS)


def test_coverage_sums_the_shaders_with_lines(capture):
    done = tool("annotate", capture, "--format", "lcov")
    lines = read_lcov(done.stdout)["test.comp"]
    assert [lines[number_of(text)] for text in ("sin(", "cos(", "tan(")] == [
        5 * INVOCATIONS * ROUNDS, 5 * INVOCATIONS * ROUNDS // 4, 0]
    assert done.stderr == "vktally: shaders left out because they have no line information: 2\n"
