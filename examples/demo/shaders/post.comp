#version 450

// Lets bright pixels glow, darkens the corners and packs the picture for the host.

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform Push {
    uint cells;
    uint steps;
    float time;
};

layout(binding = 1, rgba8) uniform readonly image2D scene;
layout(binding = 2) writeonly buffer Picture {
    uint pixels[];
};

void main()
{
    ivec2 size = imageSize(scene);
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec3 glow = vec3(0);
    for (uint i = 0; i < steps; i++) {
        vec2 offset = vec2(cos(i * 2.4), sin(i * 2.4)) * 5 * sqrt((i + 0.5) / steps);
        glow += max(imageLoad(scene, clamp(at + ivec2(offset), ivec2(0), size - 1)).rgb - 0.6, 0);
    }
    vec2 from_centre = vec2(at) / size - 0.5;
    vec3 color = (imageLoad(scene, at).rgb + glow / steps) * (1 - dot(from_centre, from_centre));
    pixels[at.y * size.x + at.x] = packUnorm4x8(vec4(sqrt(color), 1));
}
