/* The words for allocations, buffers and images, so that every view uses the same. */
#pragma once

#include "cli/support/text.h"
#include "common/model/device_memory.h"

/* "memory", "buffer" or "image". */
const char *memory_type_name(enum capture_object_type type);

/* Each appends nothing where the object has no such thing. Flags are joined by `|`. */
void memory_add_format(struct text *text, const struct memory_object *object);
void memory_add_extent(struct text *text, const struct memory_object *object);
void memory_add_usage(struct text *text, const struct memory_object *object);
void memory_add_properties(struct text *text, uint32_t properties);
/* Of a resource: "4096x4096 R8G8B8A8_UNORM image, 13 levels" or "buffer". */
void memory_add_description(struct text *text, const struct memory_object *object);
/* Its usage without that for transfers, unless it has no other. */
void memory_add_main_usage(struct text *text, const struct memory_object *object);
