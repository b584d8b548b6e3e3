/*
 * What every part of the layer needs to know about a VkDevice: the next layer's functions, its
 * features and quirks, the counter plan and the program's objects. Each device has its own frame
 * count, worker and capture.
 */
#pragma once

#include "common/counters/device_counters.h"
#include "common/counters/plan.h"
#include "layer/device/call_log.h"
#include "layer/device/dispatch.h"
#include "layer/device/features.h"
#include "layer/device/frames.h"
#include "layer/device/memory_log.h"
#include "layer/device/object_log.h"
#include "layer/device/objects.h"
#include "layer/device/quirks.h"
#include "layer/device/ring.h"
#include "layer/device/windows.h"

struct device {
    struct device_dispatch vk; /* the next layer's functions */
    VkDevice handle;
    VkPhysicalDevice physical_device;
    const struct instance *instance;
    const struct settings *settings;
    PFN_vkSetDeviceLoaderData set_loader_data;

    uint64_t created_ns;
    struct features features;
    uint32_t driver_id; /* of the driver that runs the work, which may be behind Venus; or 0 */
    struct quirks quirks;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceMemoryProperties memory;
    bool has_memory_budget; /* the worker may ask for it */

    /* The layer injects and measures nothing, because the device is a group of several GPUs or
     * there was no memory to set it up. */
    bool passive;
    bool is_traced; /* an API capture layer, such as gfxreconstruct, is below this one */
    bool holds_profiling_lock, profiling_lock_refused;
    atomic_bool lost;
    atomic_bool has_selected_label; /* a label has matched the `labels` setting */
    /* The program has looked up a command that is newer than this build and has no wrapper. */
    atomic_bool has_unseen_commands;
    /* See layer/record/plain_copy.h. */
    atomic_bool may_lose_plain_copies, forbids_plain_copies;
    bool nests_simultaneous_use; /* the feature `nestedCommandBufferSimultaneousUse` */
    PFN_vkGetDeviceProcAddr get_address;
    /* The number of recordings in a row that lacked ONE_TIME_SUBMIT and still ran only once. */
    atomic_uint single_use_streak;

    /* When a huge recording was last freed, or 0. The worker then frees what else that needed. */
    _Atomic uint64_t huge_release_ns;

    bool has_counters;
    struct device_counters counters;
    struct catalog *catalog;
    struct selection *selection;
    struct plan *plan;        /* NULL on a passive device */
    uint32_t wanted_builtins; /* BUILTIN_BIT()s that any counter pass collects */
    bool wants_time, wants_hardware, wants_shaders;

    uint32_t family_count;
    struct family *families;

    struct object_table objects;
    struct object_log object_log;
    struct ring shader_values; /* what rewritten shaders add to */
    os_mutex shader_lock;      /* see layer/submit/shared_shaders.h */
    struct shader_user *shader_users;
    struct frames frames;
    struct windows windows;
    struct call_log calls;
    struct memory_log memory_log;

    /* These belong to later folders, and are opaque here. */
    struct device *next; /* see layer/record/forwarding.h */
    struct worker *worker;
    const struct api_callbacks *api_callbacks;
    _Atomic(struct api_device *) api; /* NULL until the program opens the device through the API */
    atomic_bool has_collectors;

    struct {
        _Atomic uint64_t submits, submit_cpu_ns, device_bytes, query_slots, dropped_samples;
        _Atomic uint64_t host_image_copies;
        /* `device_bytes` and `query_slots` are the peaks of these. */
        _Atomic uint64_t ring_bytes, live_query_slots;
    } cost;
};

/*
 * Whether the worker may ask for the results of queries that have not finished. Drivers for the CPU
 * wait for the device in that call, and an API capture layer would store every call.
 */
static inline bool device_polls_queries(const struct device *device)
{
    return device->features.host_reset && !device->is_traced &&
           device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* Whether pipelines get counting twins. */
static inline bool device_counts_shaders(const struct device *device)
{
    return device->features.counters.shaders && !device->passive;
}

/* Makes the device known to device_find(). False when memory runs out. */
bool device_register(struct device *device);
/* Returns the device that had this handle, or NULL. */
struct device *device_unregister(VkDevice handle);
/* Takes a VkDevice, or one of its queues or command buffers. */
struct device *device_find(const void *handle);

/* Counts a sample that was dropped for lack of resources. Warns of the first one. */
void device_drop_sample(struct device *device);
/* Returns `result`. If it is VK_ERROR_DEVICE_LOST, the layer stops measuring on this device. */
VkResult device_check(struct device *device, VkResult result);

/*
 * Creates a pool for the layer's own command buffers, which can be reset one by one. Null on
 * failure.
 */
VkCommandPool device_create_command_pool(struct device *device, uint32_t family);
/* Allocates a command buffer that the layers below can dispatch on. NULL on failure. */
VkCommandBuffer device_allocate_cmdbuf(struct device *device, VkCommandPool pool,
                                       VkCommandBufferLevel level);
/* Records a barrier between all earlier and all later commands. */
void device_full_barrier(const struct device *device, VkCommandBuffer cmdbuf);
