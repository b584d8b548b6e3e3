"""Random shaders count what their model says, also after spirv-opt.

TEST_SHADER_SEEDS=FIRST-LAST runs other seeds. `generator.Program("frag", 7).shader.source` is the
code of a shader that fails.
"""

import os

import pytest

from apps.script import Target
from shaders.counts import Counts, expect
from shaders.generator import INVOCATIONS, SIDE, N, Program
from shaders.interpreter import interpret
from shaders.modules import GROUP_SIZE
from shaders.samples import COVER
from shaders.scene import Scene, play_with_layer, words

pytestmark = pytest.mark.no_asan

FIRST, LAST = map(int, os.environ.get("TEST_SHADER_SEEDS", "0-2").split("-"))
BATCH = 6  # seeds in one process
SQUARE = Target(width=SIDE, height=SIDE)
WORDS = INVOCATIONS + 1


def variants(program):
    """The shader as compiled and as optimised, each with its name, counts and words."""
    counts, results = program.run()
    assert interpret(program.shader) == (counts, results), f"the models differ for {program.name}"
    yield program.name, program.shader, counts, results

    optimised = program.shader.but(optimised=True)
    counts, same_results = interpret(optimised)
    assert same_results == results, f"spirv-opt changed the results of {program.name}"
    yield f"{program.name} optimised", optimised, counts, results


@pytest.mark.parametrize("first", range(FIRST, LAST + 1, BATCH))
@pytest.mark.parametrize("stage", ["comp", "frag"])
def test_random_shaders(vulkan, stage, first):
    cases = [case for seed in range(first, min(first + BATCH, LAST + 1))
             for case in variants(Program(stage, seed))]
    scene = Scene("demote", "terminate", "maintenance4")
    with scene.frame() as commands:
        commands.clear_images()
        for index, (name, shader, _, _) in enumerate(cases):
            if stage == "comp":
                commands.run_alone(name, scene.compute(name, shader), INVOCATIONS // GROUP_SIZE,
                                   n=N, at=index * WORDS)
            else:
                commands.paint_alone(name, scene.graphics(name, COVER, shader, target=SQUARE),
                                     SQUARE, index * WORDS, n=N)
    run = play_with_layer(vulkan, scene)
    for index, (name, _, counts, results) in enumerate(cases):
        assert words(run, index * WORDS, WORDS) == results, name
        row = run.rows.one("label", name=name)
        if stage == "comp":
            expect(row, cs=counts)
            assert 0 < row.lane_use_percent <= 100
        else:
            expect(row, vs=Counts(alu=3), fs=counts)
