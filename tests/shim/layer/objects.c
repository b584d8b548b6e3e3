/* The shim's record of each Vulkan object, and what it tells the test. */
#include "shim.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

pthread_mutex_t shim_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *objects;

void *shim_allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        abort();
    return memory;
}

static int object_compare(const void *left, const void *right)
{
    const struct object *a = left;
    const struct object *b = right;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

void *object_create(struct device *device, VkObjectType type, uint64_t handle, size_t size)
{
    struct object *object = shim_allocate(size);
    *object = (struct object){type, handle, device, device && device->exempting};
    pthread_mutex_lock(&shim_lock);
    if (!tsearch(object, &objects, object_compare))
        abort();
    if (device)
        device->live_objects++;
    pthread_mutex_unlock(&shim_lock);
    return object;
}

void *object_find(VkObjectType type, uint64_t handle)
{
    struct object key = {.type = type, .handle = handle};
    pthread_mutex_lock(&shim_lock);
    void **node = (void **)tfind(&key, &objects, object_compare);
    void *object = node ? *node : NULL;
    pthread_mutex_unlock(&shim_lock);
    return object;
}

void object_destroy(void *object)
{
    if (!object)
        return;
    struct device *device = ((struct object *)object)->device;
    pthread_mutex_lock(&shim_lock);
    tdelete(object, &objects, object_compare);
    if (device)
        device->live_objects--;
    pthread_mutex_unlock(&shim_lock);
    free(object);
}

struct instance *instance_of(const void *dispatchable)
{
    return object_find(VK_OBJECT_TYPE_INSTANCE, *(const uintptr_t *)dispatchable);
}

struct device *device_of(const void *dispatchable)
{
    return object_find(VK_OBJECT_TYPE_DEVICE, *(const uintptr_t *)dispatchable);
}

void *chain_find(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *node = (VkBaseOutStructure *)chain;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

void violation(const char *rule, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "shim: violation %s: %s\n", rule, text);
}

void device_report(struct device *device)
{
    if (device->live_objects)
        violation("leak", "%" PRIu64 " objects outlive their device", device->live_objects);
    if (device->holds_profiling_lock)
        violation("leak", "the profiling lock outlives its device");

    const char *path = getenv("SHIM_REPORT");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
#define PRINT_TOTAL(name) fprintf(file, #name "=%" PRIu64 " ", device->totals.name)
    PRINT_TOTAL(submits);
    PRINT_TOTAL(command_buffers);
    PRINT_TOTAL(fences);
    PRINT_TOTAL(query_commands);
    PRINT_TOTAL(host_reads);
    PRINT_TOTAL(statistics);
    PRINT_TOTAL(copies_without_barrier);
    PRINT_TOTAL(early_signals);
    PRINT_TOTAL(timestamps_in_passes);
    PRINT_TOTAL(performance_slots);
    PRINT_TOTAL(invalidated_bytes);
    PRINT_TOTAL(calibrations);
    PRINT_TOTAL(wraps_in_work);
    PRINT_TOTAL(lock_requests);
    PRINT_TOTAL(failable_calls);
    PRINT_TOTAL(failed_calls);
    PRINT_TOTAL(module_sum);
    PRINT_TOTAL(compute_pipelines);
    PRINT_TOTAL(cached_pipelines);
    PRINT_TOTAL(shader_features);
    fputc('\n', file);
    fclose(file);
}
