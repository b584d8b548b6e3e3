/* A device as DXVK and vkd3d-proton create it. */
#include "tests/shim/scenes/fixture.h"

#include <string.h>
#include <sys/mman.h>

/* Far above any extension's number, so that no header and no layer knows it. */
#define UNKNOWN_STRUCTURE 1000999000

/*
 * From the tail to the head: descriptor heaps, device faults, local reads, and maintenance 5 to 11.
 * Headers 1.3.239 have none of them.
 */
static const uint32_t newer_types[] = {1000135009, 1000573000, 1000232000, 1000470000, 1000545000,
                                       1000562000, 1000574000, 1000584000, 1000630000, 1000657000};

struct newer_features {
    VkBaseOutStructure base;
    VkBool32 features[4];
};

struct device_infos {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features features11;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceVulkan13Features features13;
    struct newer_features newer[KIT_COUNT(newer_types)], unknown;
    VkDeviceCreateInfo device;
};

static void prepend(struct device_infos *infos, void *node, uint32_t type)
{
    const VkBaseInStructure head = {(VkStructureType)type, infos->device.pNext};
    memcpy(node, &head, sizeof(head));
    infos->device.pNext = node;
}

static void chain_features(struct device_infos *infos)
{
    if (has_argument("features2"))
        prepend(infos, &infos->core, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    else
        infos->device.pEnabledFeatures = &infos->core.features;
    prepend(infos, &infos->features11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    prepend(infos, &infos->features12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    prepend(infos, &infos->features13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    for (size_t i = 0; i < KIT_COUNT(newer_types); i++)
        prepend(infos, &infos->newer[i], newer_types[i]);
    if (has_argument("unknown"))
        prepend(infos, &infos->unknown, UNKNOWN_STRUCTURE);

    infos->features12.hostQueryReset = has_argument("host-reset");
    infos->core.features.pipelineStatisticsQuery = has_argument("queries");
    infos->core.features.occlusionQueryPrecise = has_argument("queries");
}

/*
 * translator [features2] [unknown] [host-reset] [queries]: the standard frame on family 0, and a
 * fill in the buffer "uploads" on family 1. The create info is in memory that cannot be written.
 * The last two words enable features.
 */
static void translator(void)
{
    const float priority = 1;
    const VkStructureType type = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
    const VkDeviceQueueCreateInfo queues[] = {{type, NULL, 0, 0, 1, &priority},
                                              {type, NULL, 0, 1, 1, &priority}};
    struct device_infos *infos =
        mmap(NULL, sizeof(*infos), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    KIT_EXPECT(infos != MAP_FAILED);
    infos->device = (VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .queueCreateInfoCount = KIT_COUNT(queues),
                                         .pQueueCreateInfos = queues};
    chain_features(infos);
    KIT_EXPECT(mprotect(infos, sizeof(*infos), PROT_READ) == 0);
    struct kit *kit = kit_create(&(struct kit_options){.device_info = &infos->device});
    munmap(infos, sizeof(*infos));

    struct fixture fixture = fixture_create(kit);
    fixture_run(&fixture, 1);

    const struct kit_queue *transfer = &kit->queues[1];
    VkCommandBuffer uploads =
        kit_command_buffer(kit, transfer->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)uploads, "uploads");
    kit_begin(uploads, ONE_TIME);
    fixture_record_fill(&fixture, uploads, fixture.buffer);
    kit_end(uploads);
    kit_submit(transfer->handle, 1, &uploads, fixture.fence);
    kit_wait(kit, fixture.fence);
    fixture_destroy(&fixture);
}

const struct kit_scene translator_scenes[] = {{"translator", translator}, {0}};
