#version 450

// Every mesh is a square grid of cells, bent into shape here, so the scene needs no files.

const uint TERRAIN = 0, ROCK = 1, WATER = 2, SMOKE = 3;
layout(constant_id = 0) const uint shape = TERRAIN;
layout(constant_id = 1) const bool from_sun = false;

layout(push_constant) uniform Push {
    uint cells;
    uint steps;
    float time;
};

layout(location = 0) out vec3 world;
layout(location = 1) out vec3 in_sun;
layout(location = 2) out vec2 grid;

const vec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

float ground(vec2 at)
{
    float shore = 0.035 * dot(at, at) - 0.9;
    return min(shore, 1.2) + 0.25 * sin(at.x * 1.1) * cos(at.y * 0.9);
}

// Coordinates across, up and along the view of someone at `eye` who looks at the origin.
vec3 seen_from(vec3 eye, vec3 point)
{
    vec3 along = normalize(-eye);
    vec3 across = normalize(cross(along, vec3(0, 1, 0)));
    return (point - eye) * mat3(across, cross(across, along), along);
}

vec3 place()
{
    vec2 plane = grid * 2 - 1;
    if (shape == TERRAIN)
        return vec3(plane.x * 20, ground(plane * 20), plane.y * 20);
    if (shape == WATER)
        return vec3(plane.x * 6, 0, plane.y * 6);
    if (shape == SMOKE)
        return vec3(plane.x * 4 + sin(gl_InstanceIndex * 2.4) * 3, plane.y * 2 + 2.5, -1);
    float angle = gl_InstanceIndex * 2.4;
    vec2 spot = vec2(cos(angle), sin(angle)) * (5.5 + 0.07 * gl_InstanceIndex);
    vec2 turn = grid * vec2(6.2832, 3.1416);
    vec3 ball = vec3(cos(turn.x) * sin(turn.y), cos(turn.y), sin(turn.x) * sin(turn.y));
    return vec3(spot.x, ground(spot), spot.y) + ball * vec3(0.4, 0.8 + 0.3 * sin(angle), 0.4);
}

void main()
{
    uint cell = gl_VertexIndex / 6;
    grid = (vec2(cell % cells, cell / cells) + CORNERS[gl_VertexIndex % 6]) / cells;
    world = place();
    in_sun = seen_from(vec3(-24, 16, 8), world) / vec3(14, 14, 60);
    vec3 view = seen_from(vec3(0, 6.5, 8), world);
    gl_Position = from_sun ? vec4(in_sun, 1) : vec4(view.xy * vec2(1.1, -1.95), view.z - 1, view.z);
}
