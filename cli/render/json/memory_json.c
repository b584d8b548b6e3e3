#include "cli/render/json/memory_json.h"

#include <errno.h>

#include <vulkan/vulkan_core.h>

#include "cli/analysis/memory/wording.h"

static void put_peak(struct json_writer *json, const struct memory_usage *usage, size_t total)
{
    const struct memory_peak *peak = &usage->peaks[total];
    json_put_unsigned(json, "peak_bytes", peak->bytes);
    json_put_optional(json, "peak_ns", peak->bytes > 0,
                      (int64_t)(peak->time.from_ns - usage->start_ns));
    json_put_unsigned(json, "allocations", peak->allocations);
    json_put_unsigned(json, "occupied_bytes", peak->occupied_bytes);
    json_put_unsigned(json, "sparse_bytes", peak->sparse_bytes);
}

static void put_heap(struct json_writer *json, const struct memory_usage *usage, uint32_t heap)
{
    const struct heap_budget *budget = &usage->budgets[heap];
    json_begin_object(json, NULL);
    json_put_unsigned(json, "heap", heap);
    json_put_unsigned(json, "size", usage->heaps.heaps[heap].size);
    json_put_bool(json, "device_local",
                  usage->heaps.heaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
    put_peak(json, usage, heap);
    if (budget->budget > 0) {
        json_begin_object(json, "driver");
        json_put_unsigned(json, "budget_bytes", budget->budget);
        json_put_unsigned(json, "usage_bytes", budget->usage);
        json_put_unsigned(json, "allocated_bytes", budget->allocated);
        json_end(json);
    } else {
        json_put_null(json, "driver");
    }
    json_end(json);
}

static void put_words(struct json_writer *json, const char *key, const struct memory_object *object,
                      void (*add)(struct text *text, const struct memory_object *object))
{
    struct text text = {0};
    add(&text, object);
    json_put_string(json, key, text.length > 0 ? text_string(&text) : NULL);
    if (!text_finish(&text))
        json->out->error = ENOMEM;
}

static void put_resource(struct json_writer *json, const struct large_resource *resource)
{
    const struct memory_object *object = &resource->object;
    bool is_image = object->type == CAPTURE_OBJECT_IMAGE;
    json_begin_object(json, NULL);
    json_put_string(json, "type", memory_type_name(object->type));
    json_put_string(json, "name", object->name);
    json_put_unsigned(json, "bytes", resource->bytes);
    json_put_unsigned(json, "made", resource->count);
    json_put_unsigned(json, "heap", resource->heap);
    json_put_bool(json, "imported", resource->is_imported);
    put_words(json, "format", object, memory_add_format);
    put_words(json, "extent", object, memory_add_extent);
    json_put_optional(json, "levels", is_image, object->levels);
    json_put_optional(json, "layers", is_image, object->layers);
    json_put_optional(json, "samples", is_image, object->samples);
    put_words(json, "usage", object, memory_add_usage);
    json_end(json);
}

void memory_json_put(struct json_writer *json, const struct memory_usage *usage)
{
    json_begin_multiline_object(json, "memory");
    put_peak(json, usage, MEMORY_TOTAL_ALL);
    json_put_unsigned(json, "imported_peak_bytes", usage->peaks[MEMORY_TOTAL_IMPORTED].bytes);
    json_begin_multiline_array(json, "heaps");
    for (uint32_t heap = 0; heap < usage->heaps.count; heap++)
        put_heap(json, usage, heap);
    json_end(json);
    json_begin_multiline_array(json, "largest");
    for (size_t i = 0; i < usage->largest_count; i++)
        put_resource(json, &usage->largest[i]);
    json_end(json);
    json_end(json);
}
