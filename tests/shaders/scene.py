"""Describes a Vulkan program with shaders of its own, for shader-player, and runs it.

    scene = Scene()
    pipeline = scene.compute("sum", SUM)
    with scene.frame() as commands:
        commands.run(pipeline, groups=2, n=5)
    run = play(vulkan, scene)
"""

import enum
import itertools
from contextlib import contextmanager
from dataclasses import dataclass

import harness
from apps.script import NONE, Recording, Script, Target
from apps.support import run_program

from .modules import STAGE_BITS

PLAYER = harness.BUILD / "tests/shaders/shader-player"
SIDE = 16
PIXELS = SIDE * SIDE
TARGET = Target(width=SIDE, height=SIDE)
DYNAMIC = Target("dynamic", SIDE, SIDE)
GRAPHICS_POINT, COMPUTE_POINT = 0, 1


class State(enum.IntFlag):
    PLAIN = 0
    BLEND = 1  # by alpha, and without depth writes
    CULL_FRONT = 2
    DYNAMIC_CULL = 4
    ALPHA_TO_COVERAGE = 8
    NO_RASTERIZER = 16


class Create(enum.IntFlag):
    """VkPipelineCreateFlags"""
    PLAIN = 0
    ALLOW_DERIVATIVES = 0x2
    DERIVATIVE = 0x4
    OPTIMISE_LINK = 0x400
    LIBRARY = 0x800
    RETAIN_FOR_LINK = 0x800000


class Part(enum.IntFlag):
    """VkGraphicsPipelineLibraryFlagsEXT"""
    WHOLE = 0
    INPUT = 1
    PRE_RASTERIZATION = 2
    FRAGMENT = 4
    OUTPUT = 8


@dataclass(frozen=True)
class Stage:
    number: int


class Commands(Recording):
    """A draw or dispatch takes a pipeline, a list of shader objects, or None for what is bound.
    `n` and `at` are the push constants."""

    def _use(self, point, shaders, n, at):
        if isinstance(shaders, list):
            if point == GRAPHICS_POINT:
                self._write("set_state", self.script.target_number(self.target))
            for stage in shaders:
                self._write("bind_shader", stage.number)
        elif shaders is not None:
            self._write("bind", point, shaders)
        self._write("push", point, n, at)

    def run(self, shaders, groups=1, n=0, at=0, indirect=False):
        self._use(COMPUTE_POINT, shaders, n, at)
        if indirect:
            self._write("dispatch_indirect", next(self.script.indirect_slots), groups)
        else:
            self._write("dispatch", groups)

    def paint(self, shaders, vertices=3, n=0, at=0):
        self._use(GRAPHICS_POINT, shaders, n, at)
        self._write("draw", vertices)

    def paint_mesh(self, shaders, groups, n=0, at=0):
        self._use(GRAPHICS_POINT, shaders, n, at)
        self._write("draw_mesh", groups)

    def clear_images(self):
        """Must come before a shader uses the texture or the storage image."""
        self._write("clear_images")

    def no_culling(self):
        self._write("no_culling")

    def copy_picture(self, target=TARGET, at=0):
        for view in range(target.views or 1):
            self._write("copy_picture", self.script.target_number(target),
                        at + view * target.width * target.height, view)

    def run_alone(self, label, shaders, groups=1, **constants):
        """A dispatch in a label, and a barrier."""
        with self.label(label):
            self.run(shaders, groups, **constants)
        self.barrier()

    def paint_alone(self, label, shaders, target=TARGET, picture_at=None, **arguments):
        """A render pass of one draw in a label, and a copy of its picture."""
        with self.label(label), self.render(target):
            self.paint(shaders, **arguments)
        if picture_at is not None:
            self.copy_picture(target, picture_at)


class Scene(Script):
    """`features` are the words of player/device.c."""

    recording_type = Commands

    def __init__(self, *features):
        super().__init__(*features)
        self.indirect_slots = itertools.count()
        self._stage_numbers, self._pipeline_numbers = itertools.count(), itertools.count()

    def stage(self, shader, module=True, constant=NONE, path=None):
        """Without a module, the code is chained to the stage. `path` is in place of its code."""
        if isinstance(shader, Stage):
            return shader
        stage = Stage(next(self._stage_numbers))
        self.write("stage", stage.number, STAGE_BITS[shader.stage], module, constant,
                   text=f"{shader.entry_point} {path or shader.path}")
        return stage

    def destroy_stage(self, stage):
        """Destroys its module, and frees its code."""
        self.write("destroy_stage", stage.number)

    def compute(self, name, shader, flags=Create.PLAIN, base=NONE):
        pipeline = next(self._pipeline_numbers)
        self.write("compute", pipeline, flags, base, self.stage(shader).number, text=name)
        return pipeline

    def graphics(self, name, *shaders, target=TARGET, subpass=0, state=State.PLAIN,
                 flags=Create.PLAIN, base=NONE, parts=Part.WHOLE, libraries=()):
        pipeline = next(self._pipeline_numbers)
        stages = [self.stage(shader).number for shader in shaders]
        self.write("graphics", pipeline, flags, base, self.target_number(target), subpass, state,
                   parts, len(stages), *stages, *libraries, text=name)
        return pipeline

    def library(self, parts, *shaders, **options):
        return self.graphics(None, *shaders, parts=parts,
                             flags=Create.LIBRARY | Create.RETAIN_FOR_LINK, **options)

    def shader_objects(self, *shaders, linked=False):
        stages = [self.stage(shader, module=False) for shader in shaders]
        self.write("shaders", linked, *(stage.number for stage in stages))
        return stages

    @contextmanager
    def frame(self):
        """Records a primary, submits it and waits. Each submit is a frame of the capture."""
        with self.primary() as commands:
            yield commands
            commands.barrier()
        self.submit(commands)

    def ending(self):
        return super().ending() + "print_words\n"


def printed(run, what):
    return [[int(word) for word in line.split()[1:]]
            for line in run.stdout.splitlines() if line.split()[:1] == [what]]


def words(run, at, count):
    """Those words of the storage buffer, as it is when the program ends."""
    found = printed(run, "words")[0][at:at + count]
    return found + [0] * (count - len(found))


def play_without_layer(vulkan, scene):
    return run_program(vulkan, [PLAYER], {}, scene.text(), layer=False, validation=False)


def play_with_layer(vulkan, scene, detail="draw", counters="shader", settings=None, **options):
    """The validation layer below ours checks each rewritten module with spirv-val."""
    settings = {"detail": detail, "counters": counters, **(settings or {})}
    return run_program(vulkan, [PLAYER], settings, scene.text(), **options)


def play(vulkan, scene, *arguments, **options):
    """Runs a scene under the layer, and checks that it leaves the same words as without."""
    run = play_with_layer(vulkan, scene, *arguments, **options)
    if not harness.sanitizer_runtime():  # The other builds compare the same two runs, faster.
        assert printed(run, "words") == printed(play_without_layer(vulkan, scene), "words")
    return run
