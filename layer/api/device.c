#include "layer/api/device.h"

#include "common/os/thread.h"
#include "common/util/scan.h"

/* How many counters a program may define. */
#define DEFINED_COUNTERS_MAX 1024

static void destroy(struct handle *handle)
{
    struct api_device *api = handle->api;
    gpu_clocks_finish(&api->clocks);
    array_finish(&api->scratch.open);
    arena_finish(&api->scratch.names);
    snapshot_store_finish(&api->snapshots);
    catalog_destroy(api->catalog);
    memory_free(api);
}

/* NULL when memory runs out. */
static struct catalog *copy_catalog(const struct device *device)
{
    struct catalog *catalog = catalog_create(&device->counters.description);
    if (catalog && catalog_count(catalog) < catalog_count(device->catalog))
        catalog_define(catalog, device->settings->define, NULL);
    if (catalog && catalog_count(catalog) == catalog_count(device->catalog) &&
        catalog_share(catalog, DEFINED_COUNTERS_MAX))
        return catalog;
    catalog_destroy(catalog);
    return NULL;
}

/* Gives the next numbers to the offered counters from this position of the public order on. */
static void number_counters(struct api_device *api, uint32_t position)
{
    for (; position < catalog_count(api->catalog); position++) {
        const struct counter *counter = catalog_in_public_order(api->catalog, position);
        uint32_t number = api->number_of_index[counter->index] = api->counter_count;
        if (counter_is_offered(counter)) {
            api->index_of_number[number] = counter->index;
            api->counter_count++;
        }
    }
}

static vktally_status create(struct device *device, uint64_t *id)
{
    uint32_t count = catalog_count(device->catalog) + DEFINED_COUNTERS_MAX;
    struct catalog *catalog = copy_catalog(device);
    struct api_device *api =
        catalog ? memory_alloc(1, sizeof(*api) + 2 * count * sizeof(uint32_t)) : NULL;
    if (!api) {
        catalog_destroy(catalog);
        return api_fail_memory(NULL);
    }
    *api = (struct api_device){
        .handle = {.kind = HANDLE_DEVICE, .api = api, .destroy = destroy},
        .device = device,
        .catalog = catalog,
        .names_lock = OS_RWLOCK_INITIALIZER,
        .index_of_number = (uint32_t *)(api + 1),
        .number_of_index = (uint32_t *)(api + 1) + count,
        .lock = OS_MUTEX_INITIALIZER,
        .collectors_lock = OS_MUTEX_INITIALIZER,
        .exclusive_use_lock = OS_MUTEX_INITIALIZER,
    };
    number_counters(api, 0);
    snapshot_store_init(&api->snapshots);
    const struct instance *instance = device->instance;
    gpu_clocks_init(&api->clocks, device_render_node(&instance->physical, device->physical_device));
    vktally_status status = handle_publish(&api->handle, id);
    if (status == VKTALLY_OK)
        device->api = api;
    return status;
}

vktally_status api_device_open(VkDevice handle, uint64_t *id)
{
    static os_mutex opening = OS_MUTEX_INITIALIZER;
    if (!id)
        return api_fail_null(NULL, "`device`");
    /* A layer above us may pass the program a wrapper for the VkDevice. device_find() still
     * succeeds, since the wrapper starts with the same dispatch pointer, but the address
     * differs. */
    struct device *device = device_find(handle);
    if (!device || device->handle != handle) {
        return api_fail(NULL, VKTALLY_ERROR_LAYER_ORDER,
                        "change the order of the layers so that VK_LAYER_VKTALLY_profiler is "
                        "nearer to the program; with VKTALLY=1, leave it out of "
                        "VK_INSTANCE_LAYERS");
    }
    if (device->passive) {
        return api_fail(
            NULL, VKTALLY_ERROR_NOT_SUPPORTED,
            "vktally does not profile this VkDevice; create it from a single physical device");
    }
    os_mutex_lock(&opening);
    vktally_status status = device->api ? VKTALLY_OK : create(device, id);
    if (status == VKTALLY_OK)
        *id = device->api->handle.id;
    os_mutex_unlock(&opening);
    return status;
}

vktally_status api_device_describe(uint64_t id, vktally_device_info *info)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!info)
        return api_fail_null(api, "`info`");
    const struct device *device = api->device;
    *info = (vktally_device_info){
        .name = device->properties.deviceName,
        .driver_name = device->driver.driverName,
        .driver_info = device->driver.driverInfo,
        .layer_version = VKTALLY_VERSION,
        .vendor_id = device->properties.vendorID,
        .device_id = device->properties.deviceID,
        .driver_version = device->properties.driverVersion,
        .api_version = device->properties.apiVersion,
        .counter_count = api->counter_count,
    };
    return VKTALLY_OK;
}

vktally_status api_device_set_log(uint64_t id, vktally_log_function function, void *user)
{
    struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    handle_set_log(api, function, user);
    return VKTALLY_OK;
}

_Static_assert((int)VKTALLY_CLOCKS_STABLE == GPU_CLOCKS_STABLE &&
                   (int)VKTALLY_CLOCKS_PEAK == GPU_CLOCKS_PEAK &&
                   (int)VKTALLY_CLOCKS_MIN_ENGINE == GPU_CLOCKS_MIN_ENGINE &&
                   (int)VKTALLY_CLOCKS_MIN_MEMORY == GPU_CLOCKS_MIN_MEMORY,
               "the public clock modes are cast to the layer's");

static vktally_status report_clocks(const struct api_device *api, enum gpu_clocks_status status)
{
    static const struct {
        vktally_status status;
        const char *advice;
    } failures[] = {
        [GPU_CLOCKS_NOT_SUPPORTED] = {VKTALLY_ERROR_NOT_SUPPORTED,
                                      "clock modes need amdgpu; use the vendor's tool instead"},
        [GPU_CLOCKS_DENIED] = {VKTALLY_ERROR_CLOCKS_DENIED,
                               "join the group that owns the GPU's render node"},
        [GPU_CLOCKS_BUSY] = {VKTALLY_ERROR_CLOCKS_BUSY,
                             "stop the other program that has set them, such as a profiler"},
        [GPU_CLOCKS_FAILED] = {VKTALLY_ERROR_CLOCKS_FAILED, "see the kernel's log for the reason"},
    };
    if (status == GPU_CLOCKS_OK)
        return VKTALLY_OK;
    return api_fail(api, failures[status].status, "%s", failures[status].advice);
}

vktally_status api_device_set_clocks(uint64_t id, vktally_clock_mode mode)
{
    struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if ((unsigned)mode >= GPU_CLOCKS_MODE_COUNT)
        return api_fail(api, VKTALLY_ERROR_INVALID_ARGUMENT, "use one of VKTALLY_CLOCKS_*");
    os_mutex_lock(&api->lock);
    enum gpu_clocks_status status = gpu_clocks_set(&api->clocks, (enum gpu_clock_mode)mode);
    os_mutex_unlock(&api->lock);
    return report_clocks(api, status);
}

vktally_status api_device_get_clocks(uint64_t id, vktally_clock_info *info)
{
    struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!info)
        return api_fail_null(api, "`info`");
    struct gpu_clock_state state;
    os_mutex_lock(&api->lock);
    enum gpu_clocks_status status = gpu_clocks_query(&api->clocks, &state);
    os_mutex_unlock(&api->lock);
    *info =
        (vktally_clock_info){(vktally_clock_mode)state.mode, state.engine_mhz, state.memory_mhz};
    return report_clocks(api, status);
}

const struct counter *api_device_counter(const struct api_device *api, uint32_t number)
{
    if (number < api->counter_count)
        return catalog_at(api->catalog, api->index_of_number[number]);
    handle_log(api, VKTALLY_ERROR_UNKNOWN_COUNTER,
               "use a counter number below %u, not %u; vktally_counter_find() looks one up by name",
               api->counter_count, number);
    return NULL;
}

const char *api_device_shader_advice(const struct api_device *api)
{
    return api->device->instance->counts_shaders
               ? "leave out the shader counters, which this device cannot count; see `vktally "
                 "doctor`"
               : "shader counters need VKTALLY_COUNTERS=shader before the device is created";
}

vktally_status api_device_find_counter(const struct api_device *api, const char *name,
                                       const struct counter **counter)
{
    const struct device *device = api->device;
    struct counter_error error;
    *counter = catalog_at(api->catalog, catalog_find(api->catalog, name, &error));
    if (!*counter) {
        bool needs_setting = scan_prefix(name, "hw_") && !device->features.counters.hardware;
        return api_fail(api, VKTALLY_ERROR_UNKNOWN_COUNTER, "%s; %s", error.message,
                        needs_setting ? "hardware counters need VKTALLY_COUNTERS=hardware"
                                      : "see `vktally counters`");
    }
    if (!counter_is_offered(*counter) && (*counter)->definition.group == GROUP_SHADER)
        return api_fail(api, VKTALLY_ERROR_COUNTER_NOT_OFFERED, "%s",
                        api_device_shader_advice(api));
    if (catalog_uses_source(api->catalog, (*counter)->index, SOURCE_CALLS))
        return api_fail(api, VKTALLY_ERROR_COUNTER_NOT_OFFERED,
                        "only a capture has '%s'; see `vktally export`",
                        (*counter)->definition.name);
    if (!counter_is_offered(*counter)) {
        return api_fail(
            api, VKTALLY_ERROR_COUNTER_NOT_OFFERED,
            "leave out '%s', or enable its group, which skips counters that the device lacks",
            (*counter)->definition.name);
    }
    return VKTALLY_OK;
}

vktally_type api_type_of(const struct counter *counter)
{
    enum counter_type type = counter->definition.type;
    return type == TYPE_UINT64  ? VKTALLY_TYPE_UINT64
           : type == TYPE_INT64 ? VKTALLY_TYPE_INT64
                                : VKTALLY_TYPE_DOUBLE;
}

vktally_status api_counter_describe(uint64_t id, uint32_t number, vktally_counter_info *info)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!info)
        return api_fail_null(api, "`info`");
    const struct counter *counter = api_device_counter(api, number);
    if (!counter)
        return VKTALLY_ERROR_UNKNOWN_COUNTER;
    const struct counter_definition *definition = &counter->definition;
    *info = (vktally_counter_info){
        .name = definition->name,
        .description = definition->description,
        .group = counter_group_name(definition->group),
        .category = definition->category,
        .unit = counter_unit_name(definition->unit),
        .formula = definition->formula,
        .type = api_type_of(counter),
        .frames_only = (definition->flags & COUNTER_FRAMES_ONLY) != 0,
        .queue_families = definition->families,
    };
    memcpy(info->uuid, definition->uuid, sizeof(info->uuid));
    return VKTALLY_OK;
}

vktally_status api_counter_find(uint64_t id, const char *name, uint32_t *number)
{
    struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!name || !number)
        return api_fail_null(api, "`name` and `counter`");
    const struct counter *counter;
    os_rwlock_read(&api->names_lock);
    vktally_status status = api_device_find_counter(api, name, &counter);
    os_rwlock_unlock(&api->names_lock);
    if (status == VKTALLY_OK)
        *number = api->number_of_index[counter->index];
    return status;
}

vktally_status api_counter_define(uint64_t id, const char *definitions, char *message, size_t size)
{
    struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!definitions)
        return api_fail_null(api, "`definitions`");
    struct counter_error error;
    os_rwlock_write(&api->names_lock);
    uint32_t first = catalog_count(api->catalog);
    bool is_defined = catalog_define(api->catalog, definitions, &error);
    number_counters(api, first);
    os_rwlock_unlock(&api->names_lock);
    if (is_defined)
        return VKTALLY_OK;
    if (error.status == COUNTER_NO_MEMORY)
        return api_fail_memory(api);
    return api_fail_with_text(api, VKTALLY_ERROR_BAD_FORMULA, message, size, error.message);
}
