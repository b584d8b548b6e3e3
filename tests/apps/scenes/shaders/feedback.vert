#version 450

layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out float index;

void main()
{
    index = gl_VertexIndex;
    gl_Position = vec4(-1.0, -1.0, 0.5, 1.0);
}
