# Builds an example as a program that ships with the layer:
#
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/labels
cmake_minimum_required(VERSION 3.14)
project(vktally-examples C)

find_package(Vulkan REQUIRED)
find_package(vktally 0.1 REQUIRED)

add_executable(labels labels.c)
target_link_libraries(labels PRIVATE Vulkan::Vulkan vktally::vktally)
install(TARGETS labels DESTINATION bin)
vktally_copy_layer(labels INSTALL_DESTINATION bin)
