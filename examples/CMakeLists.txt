# Builds an example as a program that ships with the layer:
#
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/tags
cmake_minimum_required(VERSION 3.14)
project(vktally-examples C)

find_package(Vulkan REQUIRED)
find_package(vktally 0.1 REQUIRED)

add_executable(tags tags.c)
target_link_libraries(tags PRIVATE Vulkan::Vulkan vktally::vktally)
install(TARGETS tags DESTINATION bin)
vktally_copy_layer(tags INSTALL_DESTINATION bin)
