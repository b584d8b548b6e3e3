#version 450

layout(vertices = 3) out;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = 1.0;
    for (int edge = 0; edge < 3; edge++)
        gl_TessLevelOuter[edge] = 1.0;
}
