#version 450

// KIT_GROUP_SIZE
layout(local_size_x = 8) in;

void main()
{
}
