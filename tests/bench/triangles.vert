#version 450

// Small triangles, spread over a target of 64x64.

layout(constant_id = 0) const uint hundredths_of_a_pixel = 100;

void main()
{
    int triangle = gl_VertexIndex / 3;
    int corner = gl_VertexIndex % 3;
    vec2 pixel = vec2(triangle & 31, (triangle >> 5) & 31) * 2 + 0.25;
    pixel += vec2(corner & 1, corner >> 1) * hundredths_of_a_pixel / 100;
    gl_Position = vec4(pixel / 32 - 1, 0.5, 1);
}
