#version 450

// Its colour is the sum of a push constant and a uniform buffer.

layout(push_constant) uniform Pushed { vec4 pushed; };
layout(binding = 0) uniform Bound { vec4 bound; };
layout(location = 0) in vec2 position;
layout(location = 0) flat out vec4 color;

void main()
{
    gl_Position = vec4(position, 0.5, 1);
    color = (pushed + bound) / 255;
}
