"""Rewritten modules are valid SPIR-V. tests/shaders checks what they count."""

import re
import subprocess

import pytest

from harness import BUILD, SOURCE

pytestmark = pytest.mark.once

STAGES = ("vert", "tesc", "tese", "geom", "task", "mesh", "frag", "comp")

# Loops, a switch, calls, an early return, and each way to end in a callee.
FRAGMENT = """#version 460
#extension GL_EXT_demote_to_helper_invocation : require
%s
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
float cut(float a) { if (a < 0.1) discard; if (a > 0.9) demote; return a * a; }
void main() {
    color = vec4(0);
    if (uv.x < 0) return;
    for (int i = 0; i < int(uv.y); i++) {
        switch (i) { case 1: continue; case 2: color.x += cut(uv.x); case 3: color.y++; break; }
        do color += texture(image, uv + color.xy); while (cut(color.a) < 0.5 && color.b < 1);
    }
    %s
}"""
PLAIN_FRAGMENT = FRAGMENT % ("", "")
WITH_BUILTINS = FRAGMENT % (
    "#extension GL_KHR_shader_subgroup_ballot : require\n"
    "#extension GL_ARB_gpu_shader_int64 : require",
    "color += gl_FragCoord * float(gl_HelperInvocation) * float(uint64_t(gl_SubgroupSize) << 33)"
    " + vec4(subgroupBallot(true));")
WITH_MEMORY_MODEL = FRAGMENT % (
    "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model", "")
COMPUTE = """#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x_id = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(push_constant) uniform Root { Node node; };
shared uint sum;
void main() {
    Node at = node;
    for (uint i = 0; i < gl_WorkGroupID.x; i++, at = at.next) atomicAdd(sum, at.value);
    barrier();
    node.value = sum;
}"""
VERTEX = """#version 450
void main() { for (int i = 0; i < gl_VertexIndex; i++) gl_Position += 1; }"""
TASK = """#version 460
#extension GL_EXT_mesh_shader : require
void launch(uint n) { if (n > 2) EmitMeshTasksEXT(n, 1, 1); }
void main() { for (uint i = 0; i < gl_WorkGroupID.x; i++) launch(i); EmitMeshTasksEXT(1, 1, 1); }"""


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_glsl(folder, stage, text, *options):
    source = folder / f"shader.{stage}"
    source.write_text(text)
    run("glslangValidator", "-V", *options, source, "-o", f"{source}.spv")
    return folder / f"shader.{stage}.spv"


def rewrite(module, entry_points=1, variants=("gpu", "plain")):
    """Validates the rewritten modules, and returns the program's output."""
    output = run(BUILD / "tests/spirv/rewrite_module", module, module)
    assert len(output.splitlines()) == entry_points
    for number in range(entry_points):
        for variant in variants:
            run("spirv-val", "--target-env", "vulkan1.3", f"{module}.{number}.{variant}.spv")
    return output


@pytest.mark.parametrize("stage, text, options", [
    pytest.param("frag", PLAIN_FRAGMENT, "--target-env spirv1.0 -g", id="1.0 with lines"),
    pytest.param("frag", PLAIN_FRAGMENT, "--target-env spirv1.3 -gV", id="1.3 with debug info"),
    pytest.param("frag", PLAIN_FRAGMENT, "--target-env spirv1.6", id="1.6"),
    pytest.param("frag", WITH_BUILTINS, "--target-env spirv1.4", id="1.4 with the built-ins"),
    pytest.param("frag", WITH_MEMORY_MODEL, "--target-env spirv1.6", id="memory model"),
    pytest.param("comp", COMPUTE, "--target-env spirv1.5", id="device addresses"),
    pytest.param("task", TASK, "--target-env spirv1.4", id="task"),
])
def test_a_module_stays_valid_as_compiled_and_optimized(tmp_path, stage, text, options):
    module = compile_glsl(tmp_path, stage, text, *options.split())
    rewrite(module)
    run("spirv-opt", "-O", module, "-o", tmp_path / "optimized.spv")
    rewrite(tmp_path / "optimized.spv")


def test_each_entry_point_of_a_linked_module_is_rewritten(tmp_path):
    parts = [compile_glsl(tmp_path, stage, text, "--target-env", "spirv1.4")
             for stage, text in (("vert", VERTEX), ("frag", WITH_BUILTINS), ("task", TASK))]
    run("spirv-link", "--target-env", "spv1.4", *parts, "-o", tmp_path / "linked.spv")
    rewrite(tmp_path / "linked.spv", entry_points=3)


def test_the_shaders_of_the_repository_stay_valid(tmp_path):
    """The build has compiled each into an array in a header."""
    names = {path.name for folder in ("examples", "tests/apps", "tests/bench")
             for stage in STAGES for path in (SOURCE / folder).rglob(f"*.{stage}")}
    headers = {path.stem: path for path in BUILD.rglob("*.h") if path.stem in names}
    assert {name.rpartition(".")[2] for name in headers} >= {"vert", "tesc", "geom", "frag", "comp"}
    for name, header in headers.items():
        words = re.findall(r"0x([0-9a-f]{8})\b", header.read_text())
        module = tmp_path / f"{name}.spv"
        module.write_bytes(b"".join(bytes.fromhex(word)[::-1] for word in words))
        rewrite(module, variants=["gpu"])


# A fragment shader whose callee does what each case says.
EARLY_TESTS = """
OpCapability Shader
OpCapability InputAttachment
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" {interface}
OpExecutionMode %main OriginUpperLeft
{declarations}
OpDecorate %depth BuiltIn FragDepth
OpDecorate %mask_in BuiltIn SampleMask
OpDecorate %mask_in Flat
OpDecorate %mask_out BuiltIn SampleMask
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %attachment DescriptorSet 0
OpDecorate %attachment Binding 1
OpDecorate %attachment InputAttachmentIndex 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%ivec2 = OpTypeVector %int 2
%vec4 = OpTypeVector %float 4
%zero = OpConstant %int 0
%one = OpConstant %int 1
%origin = OpConstantComposite %ivec2 %zero %zero
%masks = OpTypeArray %int %one
%block = OpTypeStruct %int
%subpass = OpTypeImage %float SubpassData 0 0 0 2 Unknown
%depth_type = OpTypePointer Output %float
%mask_in_type = OpTypePointer Input %masks
%mask_out_type = OpTypePointer Output %masks
%buffer_type = OpTypePointer Uniform %block
%word_type = OpTypePointer Uniform %int
%attachment_type = OpTypePointer UniformConstant %subpass
%depth = OpVariable %depth_type Output
%mask_in = OpVariable %mask_in_type Input
%mask_out = OpVariable %mask_out_type Output
%buffer = OpVariable %buffer_type Uniform
%attachment = OpVariable %attachment_type UniformConstant
%main = OpFunction %void None %function
%1 = OpLabel
%2 = OpFunctionCall %void %callee
OpReturn
OpFunctionEnd
%callee = OpFunction %void None %function
%3 = OpLabel
%word = OpAccessChain %word_type %buffer %zero
%image = OpLoad %subpass %attachment
{code}
{ending}
OpFunctionEnd
"""


@pytest.mark.parametrize("is_early, parts", [
    (True, {}),
    (True, {"code": "%4 = OpLoad %int %word"}),
    (True, {"interface": "%mask_in"}),
    (True, {"declarations": "OpExecutionMode %main EarlyFragmentTests", "ending": "OpKill"}),
    (False, {"ending": "OpKill"}),
    (False, {"interface": "%depth", "declarations": "OpExecutionMode %main DepthReplacing"}),
    (False, {"interface": "%mask_out"}),
    (False, {"code": "OpStore %word %one"}),
    (False, {"code": "%4 = OpAtomicIAdd %int %word %one %zero %one"}),
    (False, {"code": "%4 = OpImageRead %vec4 %image %origin"}),
], ids=str)
def test_the_depth_test_is_early_only_where_that_changes_nothing(tmp_path, is_early, parts):
    defaults = {"interface": "", "declarations": "", "code": "", "ending": "OpReturn"}
    (tmp_path / "text").write_text(EARLY_TESTS.format_map(defaults | parts))
    module = tmp_path / "module.spv"
    run("spirv-as", "--target-env", "spv1.0", tmp_path / "text", "-o", module)
    assert f"tests_late={int(not is_early)}" in rewrite(module, variants=["gpu"])
    assert run("spirv-dis", f"{module}.0.gpu.spv").count("EarlyFragmentTests") == is_early
