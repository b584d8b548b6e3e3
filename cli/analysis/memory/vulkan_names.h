/* The names of Vulkan's formats and flags, without their prefixes. Generated from vk.xml. */
#pragma once

#include <stdint.h>

struct vulkan_name {
    uint64_t value;
    const char *name; /* NULL at the end of a table */
};

extern const struct vulkan_name vulkan_formats[];
/* These have a row for each bit. */
extern const struct vulkan_name vulkan_buffer_usages[], vulkan_image_usages[],
    vulkan_memory_properties[];
