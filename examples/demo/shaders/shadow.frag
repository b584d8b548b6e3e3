#version 450

layout(location = 0) out vec4 color;

// Only the depth of this pass is used.
void main()
{
    color = vec4(0);
}
