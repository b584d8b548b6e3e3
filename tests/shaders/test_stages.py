"""Each stage's instructions go to that stage's counters."""

from shaders.counts import Counts, expect
from shaders.modules import Shader
from shaders.samples import CORNERS, COVER, LOOP, PAINT, loop, painted, picture
from shaders.scene import PIXELS, TARGET, Scene, State, play, words

ALU = Counts(alu=1)
MESH = {"extensions": ("GL_EXT_mesh_shader",), "target": "vulkan1.3"}
PASS_ON = """gl_Position = gl_in[0].gl_Position; EmitVertex();
             gl_Position = gl_in[1].gl_Position; EmitVertex();
             gl_Position = gl_in[2].gl_Position; EmitVertex();"""


def test_a_vertex_shader_with_and_without_fragments(vulkan):
    looping = COVER.but(main=f"uint x = 1u; {LOOP} {COVER.main}")
    scene = Scene()
    with scene.frame() as commands:
        commands.paint_alone("both", scene.graphics("both", looping, PAINT), picture_at=0,
                             vertices=6, n=4)
        commands.paint_alone("vertices", scene.graphics("v", looping, state=State.NO_RASTERIZER),
                             vertices=300, n=2)
    run = play(vulkan, scene)
    both = run.rows.one("label", name="both")
    expect(both, vs=6 * (loop(4) + ALU), fs=painted(4, 4)["fs"])
    assert both.alu_per_vertex == both.alu_per_fragment == 18
    expect(run.rows.one("label", name="vertices"), vs=300 * (loop(2) + ALU))
    assert words(run, 0, PIXELS) == picture(4)


def test_tessellation_and_geometry(vulkan):
    """Vulkan lets a driver evaluate a vertex more than once, so that shader counts itself."""
    control = Shader("tesc", f"""
        uint x = 1u; {LOOP}
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        barrier();
        if (gl_InvocationID != 0) return;
        gl_TessLevelInner[0] = gl_TessLevelOuter[0] = 1.0;
        gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;""", "layout(vertices = 3) out;")
    evaluation = Shader("tese", """
        atomicAdd(words[0], 1u);
        gl_Position = gl_in[0].gl_Position * gl_TessCoord.x + gl_in[1].gl_Position * gl_TessCoord.y
            + gl_in[2].gl_Position * gl_TessCoord.z;""", "layout(triangles) in;")
    # Of its two invocations for a triangle, the second runs the loop and emits nothing.
    geometry = Shader("geom", f"if (gl_InvocationID == 1) {{ uint x = 1u; {LOOP} return; }}"
                      + PASS_ON, """layout(triangles, invocations = 2) in;
                                    layout(triangle_strip, max_vertices = 3) out;""")
    scene = Scene("tessellation", "geometry", "stores")
    pipeline = scene.graphics("all", COVER, control, evaluation, geometry, PAINT)
    with scene.frame() as commands:
        commands.paint_alone("patches", pipeline, picture_at=1, vertices=12, n=3)
    run = play(vulkan, scene)
    evaluated, = words(run, 0, 1)
    assert evaluated >= 12
    expect(run.rows.one("draw"), **painted(3, 3, 3, 3), tcs=12 * (loop(3) + ALU),
           tes=evaluated * Counts(alu=5, memory=1, loaded=4, stored=4),
           gs=4 * (2 * ALU + loop(3)))
    assert words(run, 1, PIXELS) == picture(3)


def test_task_and_mesh(vulkan):
    """Each of 2 task groups of 4 starts 3 mesh groups of 3, and each of those is a triangle."""
    payload = "taskPayloadSharedEXT uint shifts[4];"
    task = Shader("task", f"""
        uint x = 1u; {LOOP}
        shifts[gl_LocalInvocationIndex] = 0u;
        EmitMeshTasksEXT(3u, 1u, 1u);""", "layout(local_size_x = 4) in;" + payload, **MESH)
    mesh = Shader("mesh", """
        SetMeshOutputsEXT(3u, 1u);
        uint id = gl_LocalInvocationIndex;
        gl_MeshVerticesEXT[id].gl_Position = vec4(corners[id + shifts[id]], 0.5, 1);
        if (id == 0u) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);""", """
        layout(local_size_x = 3) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;""" + payload + CORNERS, **MESH)
    scene = Scene("mesh", "maintenance4")
    pipeline = scene.graphics("mesh", task, mesh, PAINT)
    with scene.frame() as commands:
        with commands.render(TARGET):
            commands.paint_mesh(pipeline, 2, n=5)
        commands.copy_picture()
    run = play(vulkan, scene)
    expect(run.rows.one("draw"), task=2 * 4 * (loop(5) + Counts(memory=1, stored=4)),
           mesh=6 * 3 * Counts(alu=2, memory=1, loaded=4), fs=6 * painted(5)["fs"])
    assert words(run, 0, PIXELS) == picture(5)
