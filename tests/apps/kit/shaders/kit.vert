#version 450

layout(constant_id = 0) const bool cover = false;

// A triangle over the whole target, or one too small to touch a pixel's centre.
void main()
{
    int corner = gl_VertexIndex % 3;
    vec2 position = vec2(corner & 1, corner >> 1);
    gl_Position = vec4(position * (cover ? 4.0 : 0.0001) - 1.0, 0.5, 1.0);
}
