"""Captures of hand-written modules, whose counts a test states itself.

A sketch is SPIR-V assembly, with `|` in place of a newline where that reads better, and with these
short forms:

    function main        a function without parameters, up to the next one
    block body 40        a label, and how often its block executed
    line 7 [FILE]        an OpLine, in %file unless another id is given
    alu 3, texture 1, memory 2, call f, goto b, if a b, loop MERGE CONTINUE, return
"""

import itertools
import struct
import subprocess
import zlib
from collections import Counter

from captures.tally import Capture

OP_LABEL = 248
HEAD = """
OpCapability Shader
OpCapability Int64
OpCapability Sampled1D
OpExtension "SPV_KHR_non_semantic_info"
%debug = OpExtInstImport "{debug_set}"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{sources}
OpName %main "main"
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%image = OpTypeImage %float 1D 0 0 0 1 Unknown
%texture = OpUndef %image
%condition = OpSpecConstantTrue %bool
%zero = OpConstant %uint 0
%wide = OpConstant %ulong 0
%one = OpConstant %float 1
%pointer = OpTypePointer Workgroup %float
%shared = OpVariable %pointer Workgroup
{declarations}
"""
COUNTED = {"alu": "OpFAdd %float %one %one", "texture": "OpImageFetch %vec4 %texture %zero",
           "memory": "OpLoad %float %shared"}
FORMS = {"goto": "OpBranch %{}", "if": "OpBranchConditional %condition %{} %{}",
         "loop": "OpLoopMerge %{} %{} None", "return": "OpReturn",
         "function": "OpFunctionEnd\n%{} = OpFunction %void None %signature"}


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def source(name, text=None, id="file"):
    """Declares a file, and embeds its text if there is one."""
    embedded = "" if text is None else f"OpSource GLSL 450 %{id} {quoted(text)}\n"
    return f"%{id} = OpString {quoted(name)}\n{embedded}"


class Sketch:
    def __init__(self, body, sources="", declarations="", name="sketch", stage="compute",
                 debug_set="NonSemantic.Shader.DebugInfo.100", flags=""):
        self.name, self.stage, self.flags = name, stage, flags
        self.executions, self.amounts, self.ids = [], Counter(), itertools.count()
        lines = [self.expand(*line.split()) for line in body.replace("|", "\n").split("\n")
                 if line.strip()]
        text = (HEAD.format(sources=sources, declarations=declarations, debug_set=debug_set)
                + "\n".join(lines).removeprefix("OpFunctionEnd") + "\nOpFunctionEnd")
        self.code = subprocess.check_output(
            ["spirv-as", "--target-env", "spv1.3", "--preserve-numeric-ids", "-o", "-", "-"],
            input=text.encode(errors="surrogateescape"))
        words, offset, self.spans = [word for word, in struct.iter_unpack("<I", self.code)], 5, []
        while offset < len(words):
            if words[offset] & 0xffff == OP_LABEL:
                self.spans.append((offset, len(self.spans)))
            offset += words[offset] >> 16

    def expand(self, word, *rest):
        if word == "block":
            self.executions.append(int(rest[1]))
            return f"%{rest[0]} = OpLabel"
        if word == "line":
            return f"OpLine %{rest[1] if rest[1:] else 'file'} {rest[0]} 0"
        if word == "call":
            return f"%v{next(self.ids)} = OpFunctionCall %void %{rest[0]}"
        if word in COUNTED:
            self.amounts[word] += int(rest[0]) * self.executions[-1]
            return "\n".join(f"%v{next(self.ids)} = {COUNTED[word]}" for _ in range(int(rest[0])))
        return FORMS[word].format(*rest) if word in FORMS else " ".join([word, *rest])


def straight(*lines, executions=1, **options):
    """One block, with as many ALU instructions on each line as the line's number."""
    body = "".join(f"line {line} | alu {line} |" for line in lines)
    return Sketch(f"function main | block entry {executions} | {body} return", **options)


def capture(folder, *sketches, frames=(1,), pipeline=None, **attributes):
    """Each shader runs once in each frame, and `frames` has a factor for its counts in each.
    A frame with None is timed instead."""
    path = folder / "sketch.tally"
    plan = {"counters": "time,shader", "passes": 2} if None in frames else {"counters": "shader"}
    with Capture(path, **plan) as made:
        stages = [made.stage(sketch.stage, zlib.crc32(sketch.code or b""), name=sketch.name,
                             module=made.module(sketch.code) if sketch.code else 0,
                             size=[len(sketch.code or b"")], spans=sketch.spans)
                  for sketch in sketches]
        used = made.pipeline(pipeline or "pipeline", 1, stages, **attributes)
        for factor in frames:
            if factor is None:
                with made.submit():
                    made.dispatch(pipeline=used, flags="other_pass")
                made.present()
                continue
            counted = [stage.ran([factor * count for count in sketch.executions], sketch.flags,
                                 invocations=factor * sketch.executions[0],
                                 **{key: factor * count for key, count in sketch.amounts.items()})
                       for stage, sketch in zip(stages, sketches) if sketch.spans]
            with made.submit():
                made.dispatch(pipeline=used, counted=counted)
            made.present()
    return path
