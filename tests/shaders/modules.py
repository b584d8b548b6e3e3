"""Compiles the tests' shaders from GLSL.

glslang does not optimise, so each operator or built-in function in the source is one instruction,
and a test can read its counts off the source. docs/shader-opcodes.md says which ones count.
"""

import hashlib
import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import harness

CACHE = Path(os.environ.get("TEST_SHADER_CACHE", harness.BUILD / "tests/shaders/compiled"))
STAGE_BITS = {"vert": 1, "tesc": 2, "tese": 4, "geom": 8, "frag": 16, "comp": 32, "task": 64,
              "mesh": 128}
GROUP_SIZE = 8

# The player's layout. A command pushes `n` and `at`.
RESOURCES = """
layout(push_constant) uniform Push { uint n; uint at; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) uniform sampler2D ones;
layout(binding = 2, rgba8) uniform image2D canvas;
layout(binding = 3) uniform Zeros { vec4 zero4; vec3 zero3; uint zero; };
"""
INTERFACES = {"comp": f"layout(local_size_x = {GROUP_SIZE}) in;",
              "frag": "layout(location = 0) out vec4 color;"}


def run_cached(command, inputs):
    """The file that a tool makes from `inputs`, which maps file names to their bytes. The command
    lacks only `-o FILE`. Starting glslang takes longer than most tests, hence the cache."""
    path = CACHE / hashlib.sha256(repr((command, inputs)).encode()).hexdigest()[:32]
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            for name, contents in inputs.items():
                Path(folder, name).write_bytes(contents)
            done = subprocess.run([*command, "-o", "out", *inputs], cwd=folder, text=True,
                                  capture_output=True)
            assert done.returncode == 0, f"{command[0]}: {done.stdout}{done.stderr}"
            Path(folder, "out").replace(path)
    return path


@dataclass(frozen=True)
class Shader:
    """It is compiled when a test first uses it."""
    stage: str
    main: str  # the body of main()
    outside: str = ""  # what comes before main()
    extensions: tuple = ()
    interface: str = None  # in place of the stage's usual one
    target: str = "vulkan1.0"
    entry_point: str = "main"
    name: str = "test"  # of the source file
    options: tuple = ()  # of glslang
    optimised: bool = False
    beside: "Shader" = None  # another entry point of the same module

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def source(self):
        lines = ["#version 460", *(f"#extension {name} : require" for name in self.extensions),
                 RESOURCES, self.interface or INTERFACES.get(self.stage, ""), self.outside,
                 "void main() {", self.main, "}\n"]
        return "\n".join(lines)

    @property
    def path(self):
        path = run_cached(["glslangValidator", "--target-env", self.target, *self.options,
                           "--source-entrypoint", "main", "-e", self.entry_point],
                          {f"{self.name}.{self.stage}": self.source.encode()})
        if self.beside:
            path = run_cached(["spirv-link", "--target-env", self.target],
                              {"a.spv": self.beside.code, "b.spv": path.read_bytes()})
        if self.optimised:
            path = run_cached(["spirv-opt", "-O"], {"a.spv": path.read_bytes()})
        return path

    @property
    def code(self):
        return self.path.read_bytes()

    @property
    def words(self):
        return [word for word, in struct.iter_unpack("<I", self.code)]

    @property
    def disassembly(self):
        return run_cached(["spirv-dis", "--raw-id"], {"a.spv": self.code}).read_text()
