#include "layer/device/features.h"

#include <string.h>

#include "common/counters/selection.h"
#include "common/util/log.h"
#include "common/util/memory.h"
#include "layer/device/chain.h"
#include "layer/device/shader_features.h"

#define HARDWARE_FEATURE(member)                                              \
    FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR, \
            VkPhysicalDevicePerformanceQueryFeaturesKHR, member)

static void remove_extension(VkDeviceCreateInfo *info, struct arena *arena, const char *extension)
{
    const char **names = arena_alloc(arena, info->enabledExtensionCount * sizeof(*names));
    if (!names)
        return;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], extension) != 0)
            names[count++] = info->ppEnabledExtensionNames[i];
    }
    info->enabledExtensionCount = count;
    info->ppEnabledExtensionNames = names;
}

void features_read(struct features *features, const struct instance *instance,
                   VkPhysicalDevice physical_device, VkDeviceCreateInfo *info, struct arena *arena)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    const struct chained_uint32 *nested = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT);
    *features = (struct features){
        .several_gpus = group && group->physicalDeviceCount > 1,
        .marks_frames = device_info_enables(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME) ||
                        device_info_enables(info, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME),
        .nested = nested && nested->value,
        .inherited_queries = device_info_has_feature(info, CORE_FEATURE(inheritedQueries)),
        .program_counts_hardware =
            device_info_has_feature(info, HARDWARE_FEATURE(performanceCounterQueryPools)) &&
            device_info_enables(info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME),
    };

    if (!device_info_enables(info, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME))
        return;
    /* The loader lists our manifest's extensions together with the driver's, so only the feature
     * bit shows whether the driver itself has this one. */
    struct chained_uint32 boundary = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT};
    instance_get_features(instance, physical_device, &boundary);
    features->provides_frame_boundary = !boundary.value;
    if (features->provides_frame_boundary) {
        remove_extension(info, arena, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME);
        chain_remove(arena, &info->pNext, boundary.sType);
    }
}

static void add_queries(const struct device_request *request, struct counter_features supported)
{
    const struct feature mesh = FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
                                        VkPhysicalDeviceMeshShaderFeaturesEXT, meshShaderQueries);
    struct counter_features *enabled = &request->features->counters;
    enabled->statistics =
        supported.statistics && request_add_feature(request, CORE_FEATURE(pipelineStatisticsQuery));
    enabled->precise_occlusion = supported.precise_occlusion &&
                                 request_add_feature(request, CORE_FEATURE(occlusionQueryPrecise));
    enabled->mesh_queries = supported.mesh_queries &&
                            device_info_enables(request->info, VK_EXT_MESH_SHADER_EXTENSION_NAME) &&
                            chain_find(request->info->pNext, mesh.type) &&
                            request_add_feature(request, mesh);
}

static void add_host_reset(const struct device_request *request)
{
    bool is_core = request_version(request) >= VK_API_VERSION_1_2;
    const char *command = is_core ? "vkResetQueryPool" : "vkResetQueryPoolEXT";
    if (!is_core && !instance_offers_extension(request->instance, request->physical_device,
                                               VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
        return;
    VkPhysicalDeviceHostQueryResetFeatures supported = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
    instance_get_features(request->instance, request->physical_device, &supported);
    if (!supported.hostQueryReset ||
        (!is_core && !request_add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME,
                                            COMMANDS(command))))
        return;
    if (request_add_feature(request,
                            FEATURE_OF_1_2(supported.sType, VkPhysicalDeviceHostQueryResetFeatures,
                                           hostQueryReset)))
        request->features->reset_command = command;
}

static void add_creation_feedback(const struct device_request *request)
{
    const char *extension = VK_EXT_PIPELINE_CREATION_FEEDBACK_EXTENSION_NAME;
    request->features->creation_feedback =
        request_version(request) >= VK_API_VERSION_1_3 ||
        request_add_extension(request, extension, COMMANDS(NULL));
}

static bool can_calibrate(const struct device_request *request, const char *extension,
                          PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list)
{
    const struct instance *instance = request->instance;
    VkTimeDomainEXT domains[16];
    uint32_t count = ARRAY_LENGTH(domains);
    if (!list || !instance_offers_extension(instance, request->physical_device, extension) ||
        list(request->physical_device, &count, domains) < VK_SUCCESS)
        return false;
    bool device = false;
    bool host = false;
    for (uint32_t i = 0; i < count; i++) {
        device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
        host |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }
    return device && host;
}

static void add_calibration(const struct device_request *request)
{
    const struct physical_functions *vk = &request->instance->physical;
    const struct {
        const char *extension, *command;
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT lister;
    } spellings[] = {
        {"VK_EXT_calibrated_timestamps", "vkGetCalibratedTimestampsEXT", vk->get_time_domains_ext},
        {"VK_KHR_calibrated_timestamps", "vkGetCalibratedTimestampsKHR", vk->get_time_domains},
    };
    size_t first = device_info_enables(request->info, spellings[1].extension) ? 1 : 0;
    for (size_t i = first; i < ARRAY_LENGTH(spellings); i++) {
        if (can_calibrate(request, spellings[i].extension, spellings[i].lister) &&
            request_add_extension(request, spellings[i].extension,
                                  COMMANDS(spellings[i].command))) {
            request->features->calibrate_command = spellings[i].command;
            return;
        }
    }
}

/*
 * Whether the settings name a hardware counter. The profiling lock may change the GPU's clocks, so
 * the layer takes it only then.
 */
static bool asks_for_hardware(const struct device_request *request)
{
    struct device_counters counters;
    const struct instance *instance = request->instance;
    if (!device_counters_init(&counters, &instance->physical, request->physical_device,
                              (struct counter_features){.hardware = true}))
        return false;
    struct catalog *catalog = catalog_create(&counters.description);
    struct selection *selection = catalog ? selection_create(catalog) : NULL;
    bool asks = false;
    if (selection) {
        catalog_define(catalog, instance->settings.define, NULL);
        selection_add_list(selection, instance->settings.counters, NULL);
        for (uint32_t i = 0; i < catalog_count(catalog); i++) {
            const struct counter *counter = catalog_at(catalog, i);
            bool is_hardware = counter->definition.source == SOURCE_HARDWARE;
            asks |= is_hardware && selection_is_requested(selection, i);
            asks |= (counter->definition.flags & COUNTER_USER_DEFINED) &&
                    catalog_uses_source(catalog, i, SOURCE_HARDWARE);
        }
    }
    selection_destroy(selection);
    catalog_destroy(catalog);
    device_counters_finish(&counters);
    return asks;
}

static void add_hardware(const struct device_request *request)
{
    struct features *features = request->features;
    VkPhysicalDevicePerformanceQueryFeaturesKHR supported = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    instance_get_features(request->instance, request->physical_device, &supported);
    if (!request_add_extension(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
                               COMMANDS("vkAcquireProfilingLockKHR", "vkReleaseProfilingLockKHR")))
        return;
    features->counters.hardware =
        request_add_feature(request, HARDWARE_FEATURE(performanceCounterQueryPools));
    features->several_hardware_pools =
        features->counters.hardware && supported.performanceCounterMultipleQueryPools &&
        request_add_feature(request, HARDWARE_FEATURE(performanceCounterMultipleQueryPools));
}

void features_add(struct features *features, const struct instance *instance,
                  VkPhysicalDevice physical_device, VkDeviceCreateInfo *info, struct arena *arena,
                  bool may_add)
{
    struct blocked_features blocked = {""};
    const struct device_request request = {
        may_add, features, &features->hidden, instance, physical_device, info, arena, &blocked};
    /* These are enabled whatever the settings say, because the program may ask for any of their
     * counters later, through the C API. */
    struct counter_features supported =
        device_counters_supported(&instance->physical, physical_device);
    add_queries(&request, supported);
    add_host_reset(&request);
    add_calibration(&request);
    add_creation_feedback(&request);
    if (supported.hardware && !features->program_counts_hardware && asks_for_hardware(&request))
        add_hardware(&request);
    if (instance->keeps_code)
        shader_features_add_statistics(&request);
    if (instance->counts_shaders)
        shader_features_add_counting(&request, supported.shaders);
    if (blocked.names[0]) {
        log_warn_once("cannot enable %s, because the program's VkDeviceCreateInfo has a struct "
                      "that is newer than this build; some values will be absent. Build vktally "
                      "with newer Vulkan headers",
                      blocked.names);
    }
}

void features_load(struct features *features, PFN_vkGetDeviceProcAddr get_address, VkDevice device)
{
    if (features->reset_command)
        features->reset_queries =
            (PFN_vkResetQueryPool)get_address(device, features->reset_command);
    features->host_reset = features->reset_queries != NULL;
    if (features->address_command) {
        features->get_buffer_address =
            (PFN_vkGetBufferDeviceAddress)get_address(device, features->address_command);
    }
    features->counters.shaders = features->get_buffer_address != NULL;
    if (features->calibrate_command) {
        features->calibrate =
            (PFN_vkGetCalibratedTimestampsEXT)get_address(device, features->calibrate_command);
    }
}

bool features_hide_command(const struct features *features, const char *name)
{
    return extension_is_listed(features->hidden.names, features->hidden.count, name);
}

void features_hide_frame_boundary(const struct features *features, struct arena *arena,
                                  const void **chain)
{
    if (features->provides_frame_boundary)
        chain_remove(arena, chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
}
