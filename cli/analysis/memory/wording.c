#include "cli/analysis/memory/wording.h"

#include <inttypes.h>

#include <vulkan/vulkan_core.h>

#include "cli/analysis/memory/vulkan_names.h"

const char *memory_type_name(enum capture_object_type type)
{
    return type == CAPTURE_OBJECT_MEMORY   ? "memory"
           : type == CAPTURE_OBJECT_BUFFER ? "buffer"
                                           : "image";
}

void memory_add_format(struct text *text, const struct memory_object *object)
{
    if (object->type != CAPTURE_OBJECT_IMAGE)
        return;
    const struct vulkan_name *row = vulkan_formats;
    while (row->name && row->value != object->format)
        row++;
    if (row->name)
        text_add(text, row->name);
    else
        text_format(text, "format%" PRIu32, object->format);
}

void memory_add_extent(struct text *text, const struct memory_object *object)
{
    if (object->type != CAPTURE_OBJECT_IMAGE)
        return;
    text_format(text, "%" PRIu32 "x%" PRIu32, object->extent[0], object->extent[1]);
    if (object->extent[2] > 1)
        text_format(text, "x%" PRIu32, object->extent[2]);
}

/* Bits that this build does not know follow as one number. */
static void add_flags(struct text *text, uint64_t flags, const struct vulkan_name *row)
{
    for (; flags && row->name; row++) {
        if (flags & row->value) {
            flags &= ~row->value;
            text_add(text, row->name);
            text_add(text, flags ? "|" : "");
        }
    }
    if (flags)
        text_format(text, "%#" PRIx64, flags);
}

static const struct vulkan_name *usages_of(const struct memory_object *object)
{
    return object->type == CAPTURE_OBJECT_IMAGE ? vulkan_image_usages : vulkan_buffer_usages;
}

void memory_add_usage(struct text *text, const struct memory_object *object)
{
    add_flags(text, object->usage, usages_of(object));
}

void memory_add_main_usage(struct text *text, const struct memory_object *object)
{
    /* Buffers and images have the same bits for these. */
    uint64_t main = object->usage & ~(uint64_t)(VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    add_flags(text, main ? main : object->usage, usages_of(object));
}

void memory_add_properties(struct text *text, uint32_t properties)
{
    add_flags(text, properties, vulkan_memory_properties);
}

static void add_if_several(struct text *text, uint32_t count, const char *noun)
{
    if (count > 1)
        text_format(text, ", %" PRIu32 " %s", count, noun);
}

void memory_add_description(struct text *text, const struct memory_object *object)
{
    if (object->type == CAPTURE_OBJECT_IMAGE) {
        memory_add_extent(text, object);
        text_char(text, ' ');
        memory_add_format(text, object);
        text_char(text, ' ');
    }
    text_add(text, memory_type_name(object->type));
    add_if_several(text, object->layers, "layers");
    add_if_several(text, object->levels, "levels");
    add_if_several(text, object->samples, "samples");
}
