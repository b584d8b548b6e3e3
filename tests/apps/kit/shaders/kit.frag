#version 450

layout(constant_id = 0) const uint loops = 0;
layout(location = 0) out vec4 color;

void main()
{
    float value = gl_FragCoord.x / 64.0;
    for (uint i = 0; i < loops; i++)
        value = fract(value * 1.37 + gl_FragCoord.y / 64.0);
    color = vec4(value, 0.5, 0.25, 1.0);
}
