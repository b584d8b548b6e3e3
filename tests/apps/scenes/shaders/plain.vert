#version 450

void main()
{
    gl_Position = vec4(-1.0, -1.0, 0.5, 1.0);
}
