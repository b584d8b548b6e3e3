/* What a capture's object says of a swapchain. */
#pragma once

#include "cli/analysis/scopes/object_attributes.h"

struct swapchain_facts {
    uint64_t width, height; /* 0 if no swapchain is known */
    uint64_t present_mode;  /* a VkPresentModeKHR */
};

/* Accepts NULL. */
static inline struct swapchain_facts swapchain_facts_of(const struct capture_object *object)
{
    struct cursor extent = object_cursor(object, ATTRIBUTE_EXTENT);
    uint64_t width = take_number(&extent), height = take_number(&extent);
    return (struct swapchain_facts){width, height, object_number(object, ATTRIBUTE_PRESENT_MODE)};
}
