#version 450

layout(push_constant) uniform Push {
    uint cells;
    uint steps;
    float time;
};

layout(binding = 0) uniform sampler2D shadow_map;

layout(location = 0) in vec3 world;
layout(location = 1) in vec3 in_sun;
layout(location = 0) out vec4 color;

// Each fragment adds up hundreds of waves, where a small texture would do.
float waves(vec2 at)
{
    float height = 0;
    vec2 direction = vec2(1, 0);
    for (uint i = 0; i < steps; i++) {
        direction = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * direction;
        height += sin(dot(at, direction) * (3 + i % 7) + time + i * i);
    }
    return height * inversesqrt(2.0 * steps);
}

void main()
{
    float crest = pow(max(waves(world.xz), 0), 3);
    bool shaded = in_sun.z > textureLod(shadow_map, in_sun.xy * 0.5 + 0.5, 0).r + 0.005;
    color = vec4((vec3(0.1, 0.35, 0.6) + 0.3 * crest) * (shaded ? 0.35 : 0.88), 1);
}
