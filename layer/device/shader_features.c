#include "layer/device/shader_features.h"

#include "common/util/log.h"

#define BUFFER_ADDRESS                                                               \
    FEATURE_OF_1_2(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, \
                   VkPhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress)
#define INT64_ATOMICS                                                              \
    FEATURE_OF_1_2(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, \
                   VkPhysicalDeviceShaderAtomicInt64Features, shaderBufferInt64Atomics)
#define MEMORY_MODEL(member)                                                       \
    FEATURE_OF_1_2(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, \
                   VkPhysicalDeviceVulkanMemoryModelFeatures, member)

void shader_features_add_statistics(const struct device_request *request)
{
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR supported = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
    if (instance_offers_extension(request->instance, request->physical_device, extension))
        instance_get_features(request->instance, request->physical_device, &supported);
    if (!supported.pipelineExecutableInfo ||
        !request_add_extension(request, extension,
                               COMMANDS("vkGetPipelineExecutablePropertiesKHR",
                                        "vkGetPipelineExecutableStatisticsKHR",
                                        "vkGetPipelineExecutableInternalRepresentationsKHR")))
        return;
    request->features->executable_statistics = request_add_feature(
        request, FEATURE(supported.sType, VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR,
                         pipelineExecutableInfo));
}

/*
 * With the Vulkan memory model on, atomics of device scope need a feature of their own
 * (VUID-RuntimeSpirv-vulkanMemoryModel-06265).
 */
static bool add_device_scope(const struct device_request *request)
{
    if (!device_info_has_feature(request->info, MEMORY_MODEL(vulkanMemoryModel)))
        return true;
    VkPhysicalDeviceVulkanMemoryModelFeatures supported = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
    instance_get_features(request->instance, request->physical_device, &supported);
    return supported.vulkanMemoryModelDeviceScope &&
           request_add_feature(request, MEMORY_MODEL(vulkanMemoryModelDeviceScope));
}

static bool add_core_features(const struct device_request *request)
{
    return request_add_feature(request, CORE_FEATURE(shaderInt64)) &&
           request_add_feature(request, CORE_FEATURE(fragmentStoresAndAtomics)) &&
           request_add_feature(request, CORE_FEATURE(vertexPipelineStoresAndAtomics));
}

static VkShaderStageFlags subgroup_stages(const struct device_request *request)
{
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT |
                                          VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                          VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroups};
    request->instance->physical.get_properties2(request->physical_device, &all);
    return (subgroups.supportedOperations & needed) == needed ? subgroups.supportedStages : 0;
}

/* Returns why shaders cannot be counted, or NULL. */
static const char *try_counting(const struct device_request *request, bool is_supported)
{
    const VkDeviceCreateInfo *info = request->info;
    uint32_t version = request_version(request);
    if (!is_supported || version < VK_API_VERSION_1_1)
        return "the device lacks device addresses or 64-bit atomics in its shaders";
    /* Generated commands name the program's pipelines, which must be the ones that are bound. */
    if (device_info_enables(info, VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME) ||
        device_info_enables(info, "VK_EXT_device_generated_commands"))
        return "the program enables device-generated commands";
    /* They would measure the twins, and allow no read after them
     * (VUID-vkCmdEndQuery-queryPool-03227). */
    if (request->features->program_counts_hardware)
        return "the program uses hardware counters itself";
    /* VUID-VkDeviceCreateInfo-pNext-04748 */
    if (device_info_enables(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        return "the program enables VK_EXT_buffer_device_address";

    bool is_core = version >= VK_API_VERSION_1_2;
    const char *command = is_core ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR";
    bool has_extensions =
        is_core || (request_add_extension(request, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME,
                                          COMMANDS(NULL)) &&
                    request_add_extension(request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
                                          COMMANDS(command, "vkGetBufferOpaqueCaptureAddressKHR",
                                                   "vkGetDeviceMemoryOpaqueCaptureAddressKHR")));
    if (!has_extensions || !add_core_features(request) ||
        !request_add_feature(request, BUFFER_ADDRESS) ||
        !request_add_feature(request, INT64_ATOMICS) || !add_device_scope(request))
        return "the layer cannot add the features for that to the program's own";
    request->features->address_command = command;
    request->features->subgroup_stages = subgroup_stages(request);
    return NULL;
}

void shader_features_add_counting(const struct device_request *request, bool is_supported)
{
    const char *why_not = try_counting(request, is_supported);
    if (why_not)
        log_warn_once("counters: shaders are not counted, because %s", why_not);
}
