"""A frame with sky, water and a blur, whose shaders' counts follow from a few numbers.

Each pipeline that draws has 6 vertices of 10 instructions, from one vertex shader that they share.
The sky has 1,000 fragments of 20 instructions. The water has 500 fragments of 72 instructions, 24
more for each round of its loop, and 2 texture instructions. The blur has 64 invocations of 50.
"""

import json
import struct
from types import SimpleNamespace

from captures.tally import Capture
from harness import tool

VERTICES, SKY, BLUR = 2 * 6 * 10, 1000 * 20, 64 * 50
FIXED, DYNAMIC = 2, 1
BLENDED = [FIXED + 1, FIXED + 1, FIXED + 0, FIXED + 3, DYNAMIC]
OPAQUE = [FIXED + 0, 0, 0, 0, FIXED + 2]


def water_alu(rounds):
    return 500 * (72 + 24 * rounds)


def water_module():
    """Returns the water's SPIR-V, whose loop is at water.frag:31, and a span for each block."""
    words, spans, ids = [0x07230203, 0x10000, 0, 200, 0], [], iter(range(20, 200))

    def op(opcode, *operands, text=None):
        if text:
            padded = text.encode().ljust(len(text) // 4 * 4 + 4, b"\0")
            operands += struct.unpack(f"{len(padded) // 4}I", padded)
        words.extend([len(operands) + 1 << 16 | opcode, *operands])

    def block(label, additions, line=0):
        spans.append((len(words), len(spans)))
        op(248, label)
        if line:
            op(8, 2, line, 0)  # OpLine
        for _ in range(additions):
            op(129, 5, next(ids), 7, 7)

    op(17, 1)  # OpCapability Shader
    op(14, 0, 1)  # OpMemoryModel
    op(15, 4, 1, text="main")  # OpEntryPoint Fragment
    op(7, 2, text="water.frag")  # OpString
    op(19, 3)  # OpTypeVoid
    op(33, 4, 3)  # OpTypeFunction
    op(22, 5, 32)  # OpTypeFloat
    op(20, 6)  # OpTypeBool
    op(43, 5, 7, 0)  # OpConstant
    op(41, 6, 8)  # OpConstantTrue
    op(54, 3, 1, 0, 4)  # OpFunction
    block(10, 72)
    op(249, 11)  # OpBranch
    block(11, 0, line=31)
    op(246, 13, 12, 0)  # OpLoopMerge
    op(250, 8, 12, 13)  # OpBranchConditional
    block(12, 24, line=32)
    op(249, 11)
    block(13, 0)
    op(253)  # OpReturn
    op(56)  # OpFunctionEnd
    return struct.pack(f"{len(words)}I", *words), spans


def describe(capture, named, water_hash, water_static, with_code, uncounted):
    """Writes the objects. Each pipeline has stage objects of its own, as the layer gives them."""
    code, spans = water_module()

    def stage(kind, code_hash, name, static, **attributes):
        names = {"debug_name": name, "source_file": f"src/{name}"} if named else {}
        return capture.stage(kind, code_hash, shader=code_hash, static=static, **names,
                             **attributes)

    def drawing(fragment, code_hash, **attributes):
        vertex = stage("vertex", 0x10, "quad.vert", [10, 0, 0, 0])
        return vertex, fragment, capture.pipeline(
            f"main@00000010+main@{code_hash:08x}", code_hash + 1, stages=[vertex, fragment],
            shader_spans=[0x10, 0, 13, code_hash, 14, 13], **attributes)

    module = {"module": capture.module(code), "spans": spans} if with_code else {}
    blur = stage("compute", 0x40, "blur.comp", [50, 0, 0, 0], workgroup=[8, 8, 1])
    return SimpleNamespace(
        sky=drawing(stage("fragment", 0x20, "sky.frag", [20, 0, 0, 0]), 0x20, state=OPAQUE),
        water=drawing(
            stage("fragment", water_hash, "water.frag", [water_static, 2, 0, 1], size=[len(code)],
                  **module),
            water_hash, state=BLENDED,
            statistics=[(1, "VS", "Registers", 8), (16, "FS", "Registers", 40),
                        (16, "FS", "Spills", 3), (1, "VS", "Local Memory Size", 2**36)]),
        blur=(blur, capture.pipeline("blur", 0x41, stages=[blur],
                                     **({"uncounted": uncounted} if uncounted else {}))))


def frame(capture, made, counts, rounds, times, detail, uncounted, skies):
    """`times` are those of the sky, the water and the blur."""
    unmeasured = {"time": "absent", "flags": "other_pass"} if counts else {}

    def work(kind, pipeline, ns, counted):
        commands = {"draws" if kind == "draw" else "dispatches": 1}
        values = {"counted": counted} if counts else {"ns": ns}
        if counts and uncounted and kind == "dispatch":
            values = {"flags": "uncounted_shader"}
        elif capture.passes > 1 and not counts:
            values["flags"] = "other_pass"
        if detail == "submit" or (kind == "draw" and detail == "pass"):
            capture.segment(**commands, **values)
            return
        with capture.scope(kind, kind, pipeline=pipeline, **unmeasured):
            capture.segment(**commands, **values)

    def draw(stages, ns, *executions, **amounts):
        work("draw", stages[2], ns,
             [stages[0].ran(invocations=6, alu=60), stages[1].ran(*executions, **amounts)])

    with capture.call(), capture.scope("command_buffer", "commands", **unmeasured):
        with capture.render_pass(name="back", **unmeasured):
            for _ in range(skies):
                draw(made.sky, times[0], invocations=1000, alu=SKY)
        with capture.render_pass(name="front", **unmeasured):
            draw(made.water, times[1], [500, 500 * (rounds + 1), 500 * rounds, 500],
                 invocations=500, alu=water_alu(rounds), texture=1000)
        work("dispatch", made.blur[1], times[2], [made.blur[0].ran(invocations=64, alu=BLUR)])
    capture.present()


def run(path, counters="shader", rounds=97, frames=12, times=(30_000, 60_000, 10_000), named=True,
        detail="draw", water_hash=0x30, water_static=96, uncounted="", skies=1, **options):
    """`rounds` may be a function of the frame's number."""
    passes = len(counters.split(","))
    with Capture(path, counters=counters, passes=passes, detail=detail, **options) as capture:
        capture.passes = passes
        made = describe(capture, named, water_hash, water_static, "shader" in counters, uncounted)
        for number in range(frames):
            counts = counters.split(",")[number % passes] == "shader"
            frame(capture, made, counts, rounds(number) if callable(rounds) else rounds, times,
                  detail, uncounted, skies)
    return path


def shader_rows(path, *options):
    """The rows of `export --table shaders`, by name and in their order."""
    lines = tool("export", "--table", "shaders", "-f", "jsonl", *options, path).stdout.splitlines()
    return {row["name"]: row for row in map(json.loads, lines)}
