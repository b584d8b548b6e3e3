#include "layer/hooks/hooked_device.h"

#include "common/counters/counter_list.h"
#include "common/counters/driver.h"
#include "common/os/os.h"
#include "layer/api/api.h"
#include "layer/device/chain.h"
#include "layer/record/command_pool.h"

static bool is_traced(const struct device *device)
{
    const struct instance *instance = device->instance;
    VkPhysicalDeviceToolProperties tools[16];
    uint32_t count = ARRAY_LENGTH(tools);
    for (uint32_t i = 0; i < count; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
    /* A layer below may implement this command without listing VK_EXT_tooling_info, so the
     * extension is not checked. */
    if (!instance->get_tools_ext ||
        instance->get_tools_ext(device->physical_device, &count, tools) < VK_SUCCESS)
        return false;
    bool traced = false;
    for (uint32_t i = 0; i < count; i++)
        traced |= (tools[i].purposes & VK_TOOL_PURPOSE_TRACING_BIT) != 0;
    return traced;
}

static void read_properties(struct device *device)
{
    const struct instance *instance = device->instance;
    instance->physical.get_properties(device->physical_device, &device->properties);
    instance->physical.get_memory(device->physical_device, &device->memory);
    device->is_traced = is_traced(device);
    /* The extension only adds to a query of the physical device, so it need not be enabled. */
    device->has_memory_budget = instance->physical.get_memory2 && !device->is_traced &&
                                instance_offers_extension(instance, device->physical_device,
                                                          VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);

    device->driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &device->driver};
    if (instance->physical.get_properties2 &&
        instance_offers_extension(instance, device->physical_device,
                                  VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        instance->physical.get_properties2(device->physical_device, &all);
    device->driver_id = device->driver.driverID;
    if (device->driver_id == VK_DRIVER_ID_MESA_VENUS &&
        instance_offers_extension(instance, device->physical_device, "VK_KHR_maintenance7"))
        device->driver_id =
            driver_behind_venus(instance->physical.get_properties2, device->physical_device);
    device->quirks = quirks_of(device->driver_id, device->properties.deviceName);
}

static bool nests_simultaneous_use(const VkDeviceCreateInfo *info)
{
    const struct {
        VkStructureType sType;
        void *pNext;
        VkBool32 nested, rendering, simultaneous_use;
    } *features = chain_find(info->pNext,
                             VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT);
    return features && features->simultaneous_use;
}

static bool make_families(struct device *device)
{
    uint32_t count = 0;
    device->instance->physical.get_families(device->physical_device, &count, NULL);
    VkQueueFamilyProperties *properties = memory_alloc_or_reserve(count, sizeof(*properties));
    device->families = properties ? memory_alloc_or_reserve(count, sizeof(struct family)) : NULL;
    if (device->families) {
        device->instance->physical.get_families(device->physical_device, &count, properties);
        device->family_count = count;
        for (uint32_t i = 0; i < count; i++)
            family_init(&device->families[i], device, i, &properties[i]);
    }
    memory_free(properties);
    return device->families != NULL;
}

static bool make_queues(struct hooked_device *hooked, const VkDeviceCreateInfo *info)
{
    struct device *device = &hooked->device;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        count += info->pQueueCreateInfos[i].queueCount;
    hooked->queues = memory_alloc_or_reserve(count, sizeof(struct queue));
    for (uint32_t i = 0; hooked->queues && i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &info->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex >= device->family_count)
            continue;
        struct family *family = &device->families[queues->queueFamilyIndex];
        family->queue_count += queues->queueCount;
        for (uint32_t index = 0; index < queues->queueCount; index++, hooked->queue_count++) {
            queue_init(&hooked->queues[hooked->queue_count], family, hooked->queue_count, index,
                       queues->flags);
        }
    }
    return hooked->queues != NULL;
}

/*
 * The lock must be held before a command buffer with a performance query begins
 * (VUID-vkCmdBeginQuery-queryPool-03223).
 */
static void take_profiling_lock(struct device *device)
{
    VkAcquireProfilingLockInfoKHR at_once = {.sType =
                                                 VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    device->holds_profiling_lock =
        device->vk.AcquireProfilingLockKHR &&
        device->vk.AcquireProfilingLockKHR(device->handle, &at_once) == VK_SUCCESS;
    device->features.counters.hardware = device->holds_profiling_lock;
    device->profiling_lock_refused = !device->holds_profiling_lock;
    if (device->profiling_lock_refused)
        log_warn("the driver refused its profiling lock; hardware counters will be absent");
}

static bool make_catalog(struct device *device)
{
    const struct instance *instance = device->instance;
    if (device->features.counters.hardware)
        take_profiling_lock(device);
    if (!device_counters_init(&device->counters, &instance->physical, device->physical_device,
                              device->features.counters))
        return false;
    device->has_counters = true;
    struct device_description *description = &device->counters.description;
    for (uint32_t i = 0; i < description->family_count && i < device->family_count; i++) {
        description->families[i].timestamps = device->families[i].has_timestamps;
        device->families[i].countable = description->families[i].builtins;
    }
    device->catalog = catalog_create(description);
    return device->catalog != NULL;
}

/*
 * When hardware counters are unavailable, the catalog lacks their names. Do not report such a name
 * as a spelling mistake.
 */
static void warn_of_counters(const struct device *device, const struct counter_error *error)
{
    const struct settings *settings = device->settings;
    bool only_hardware = error->status == COUNTER_UNKNOWN &&
                         selection_check(settings->counters, settings->define, NULL);
    if (only_hardware && device->features.program_counts_hardware)
        log_warn_once("the program uses the hardware counters itself; they will be absent");
    else if (!only_hardware || !device->profiling_lock_refused)
        log_warn_once("counters: %s", error->message);
}

static bool make_plan(struct device *device)
{
    const struct settings *settings = device->settings;
    struct counter_error error;
    if (!catalog_define(device->catalog, settings->define, &error))
        log_warn_once("define: %s", error.message);
    device->selection = selection_create(device->catalog);
    if (!device->selection)
        return false;
    if (!selection_add_list(device->selection, settings->counters, &error)) {
        warn_of_counters(device, &error);
        if (error.status == COUNTER_UNKNOWN)
            selection_add_list(device->selection, settings_table[SETTING_COUNTERS].initial, NULL);
    } else if (counter_list_contains(device->catalog, settings->counters, "hardware") &&
               !device->features.counters.hardware && !device->profiling_lock_refused) {
        log_warn_once("counters: this device offers no hardware counters%s",
                      device->features.program_counts_hardware ? " while the program uses them"
                                                               : "");
    }
    selection_add_defined(device->selection);
    struct plan *plan = plan_create(device->selection, settings->passes);
    device->plan = plan;

    for (uint32_t i = 0; plan && i < device->family_count; i++) {
        if (!family_plan(&device->families[i]))
            return false;
        for (uint32_t pass = 0; pass < plan->pass_count; pass++) {
            const struct pass_queries *queries = plan_queries(plan, pass, i);
            device->wants_time |= queries->time;
            device->wanted_builtins |= queries->builtins;
            device->wants_hardware |= queries->hardware_count > 0;
            device->wants_shaders |= queries->shaders;
        }
    }
    return plan != NULL;
}

bool hooked_device_init(struct hooked_device *hooked, const VkDeviceCreateInfo *info)
{
    struct device *device = &hooked->device;
    device->worker = &hooked->worker;
    device->api_callbacks = &api_callbacks;
    device->created_ns = os_monotonic_ns();
    object_table_init(&device->objects, &device->object_log);
    memory_log_init(&device->memory_log, &device->frames);
    ring_init(&device->shader_values, device);
    device->shader_values.for_shaders = true;
    device->shader_lock = (os_mutex)OS_MUTEX_INITIALIZER;
    hooked->command_pools = (struct map)MAP_INITIALIZER;
    hooked->queues_by_handle = (struct map)MAP_INITIALIZER;
    device->nests_simultaneous_use = nests_simultaneous_use(info);
    read_properties(device);
    bool tracked = make_families(device) && make_queues(hooked, info);

    /* With several GPUs each query would have to run on exactly one of them. */
    device->passive =
        !tracked || device->features.several_gpus || !make_catalog(device) || !make_plan(device);
    if (device->passive) {
        log_warn("%s; this device is not profiled", device->features.several_gpus
                                                        ? "the device is a group of several GPUs"
                                                        : "out of memory");
        plan_destroy(device->plan);
        device->plan = NULL;
        device->wants_hardware = device->wants_shaders = false;
    }
    frames_init(&device->frames, device->settings, !device->passive && device->settings->output[0],
                device->features.marks_frames);
    windows_init(&device->windows);
    device->calls.enabled = device->frames.enabled;
    worker_init(&hooked->worker, device, hooked->queues, hooked->queue_count);
    return tracked;
}

void hooked_device_finish(struct hooked_device *hooked)
{
    struct device *device = &hooked->device;
    worker_finish(&hooked->worker);
    /* In a forked child, the parent's worker may have been changing any of this, so nothing is
     * freed. */
    if (hooked->worker.orphaned)
        return;
    map_finish(&hooked->command_pools, command_pool_destroy);
    for (uint32_t i = 0; i < hooked->queue_count; i++)
        queue_finish(&hooked->queues[i]);
    for (uint32_t i = 0; i < device->family_count; i++)
        family_finish(&device->families[i]);
    if (device->holds_profiling_lock)
        device->vk.ReleaseProfilingLockKHR(device->handle);

    api_device_finish(device);
    windows_finish(&device->windows);
    frames_finish(&device->frames);
    call_log_finish(&device->calls);
    memory_log_finish(&device->memory_log);
    plan_destroy(device->plan);
    selection_destroy(device->selection);
    catalog_destroy(device->catalog);
    if (device->has_counters)
        device_counters_finish(&device->counters);
    object_table_finish(&device->objects);
    ring_finish(&device->shader_values);
    object_log_write(&device->object_log, NULL);
    map_finish(&hooked->queues_by_handle, NULL);
    memory_free(hooked->queues);
    memory_free(device->families);
}
