#version 450

const uint TERRAIN = 0, ROCK = 1, WATER = 2, SMOKE = 3;
layout(constant_id = 0) const uint shape = TERRAIN;

layout(push_constant) uniform Push {
    uint cells;
    uint steps;
    float time;
};

layout(binding = 0) uniform sampler2D shadow_map;

layout(location = 0) in vec3 world;
layout(location = 1) in vec3 in_sun;
layout(location = 2) in vec2 grid;
layout(location = 0) out vec4 color;

// A sum of waves in all directions, from about -1 to 1. Its cost grows in step with `steps`.
float ripples(vec2 at)
{
    float sum = 0;
    vec2 direction = vec2(1, 0);
    for (uint i = 0; i < steps; i++) {
        direction = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * direction;
        sum += sin(dot(at, direction) * (3 + i % 7) + time + i * i);
    }
    return sum * inversesqrt(2.0 * steps);
}

void main()
{
    vec3 normal = normalize(cross(dFdy(world), dFdx(world)));
    float pattern = ripples(world.xz);
    if (shape == SMOKE) {
        color = vec4(vec3(0.8 + 0.02 * pattern), 0.15 * max(1 - length(grid * 2 - 1), 0));
        return;
    }
    float nearest = textureLod(shadow_map, in_sun.xy * 0.5 + 0.5, 0).r;
    bool shaded = in_sun.z > nearest + 0.005 && max(abs(in_sun.x), abs(in_sun.y)) < 1;
    float light = 0.35 + (shaded ? 0 : max(dot(normal, normalize(vec3(-3, 2, 1))), 0));
    vec3 material = (shape == ROCK ? vec3(0.5, 0.45, 0.4) : vec3(0.25, 0.45, 0.15)) + 0.03 * pattern;
    color = vec4(material * light, 1);
}
