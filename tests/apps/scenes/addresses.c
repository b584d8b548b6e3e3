/*
 * VK_KHR_device_address_commands, with which vkd3d-proton draws and copies. It is newer than the
 * headers of either stack, so the scene declares what it uses.
 */
#include "tests/apps/scenes/scenes.h"

#include <stdio.h>

#define FEATURES ((VkStructureType)1000318006)
#define DRAW_INFO ((VkStructureType)1000318009)
#define DISPATCH_INFO ((VkStructureType)1000318011)
#define CONDITION_INFO ((VkStructureType)1000318012)

struct range {
    VkDeviceAddress address;
    VkDeviceSize size;
};

struct draw_info {
    VkStructureType type;
    const void *next;
    struct range range;
    VkDeviceSize stride;
    VkFlags address_flags;
    uint32_t count;
};

/* Of a dispatch, which has no `flags`, or of a condition. */
struct range_info {
    VkStructureType type;
    const void *next;
    struct range range;
    VkFlags address_flags, flags;
};

typedef void(VKAPI_PTR *info_function)(VkCommandBuffer, const void *);
typedef void(VKAPI_PTR *update_function)(VkCommandBuffer, const struct range *, VkFlags,
                                         VkDeviceSize, const void *);
typedef void(VKAPI_PTR *fill_function)(VkCommandBuffer, const struct range *, VkFlags, uint32_t);

static struct kit *create_kit(void)
{
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .bufferDeviceAddress = VK_TRUE,
    };
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
        .pNext = &addresses,
        .conditionalRendering = VK_TRUE,
    };
    struct {
        VkStructureType type;
        void *next;
        VkBool32 enabled;
    } features = {FEATURES, &conditions, VK_TRUE};
    return kit_create(&(struct kit_options){
        .extensions = KIT_NAMES("VK_KHR_device_address_commands", "VK_EXT_conditional_rendering"),
        .device_next = &features,
    });
}

/*
 * An update and a fill write the arguments of a draw of 300 vertices and of a dispatch of 2 x 2 x 2
 * groups. The dispatch is conditional. A plain draw of 30 vertices follows the first. Prints the
 * first word of each.
 */
static void address_commands(void)
{
    struct kit *kit = create_kit();
    const VkDrawIndirectCommand vertices = {300, 1, 0, 0};
    struct kit_buffer buffer =
        kit_buffer(kit, 2 * sizeof(vertices),
                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                       VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    const struct range first = {buffer.address, sizeof(vertices)};
    const struct range second = {buffer.address + sizeof(vertices), sizeof(vertices)};
    struct kit_pass pass = kit_pass(kit, NULL);

    VkCommandBuffer commands = kit_primary(kit, 0);
    ((update_function)kit_proc(kit, "vkCmdUpdateMemoryKHR"))(commands, &first, 0, sizeof(vertices),
                                                             &vertices);
    ((fill_function)kit_proc(kit, "vkCmdFillMemoryKHR"))(commands, &second, 0, 2);
    kit_barrier(commands);

    kit_begin_pass(commands, &pass, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kit_pipeline(kit, &pass, NULL));
    const struct draw_info draw = {DRAW_INFO, NULL, first, sizeof(vertices), 0, 1};
    ((info_function)kit_proc(kit, "vkCmdDrawIndirect2KHR"))(commands, &draw);
    kit_draw(commands, VK_NULL_HANDLE, 30);
    kit_end_pass(commands, &pass);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kit_compute_pipeline(kit, NULL));
    const struct range_info condition = {CONDITION_INFO, NULL, second, 0, 0};
    const struct range_info dispatch = {DISPATCH_INFO, NULL, second, 0, 0};
    ((info_function)kit_proc(kit, "vkCmdBeginConditionalRendering2EXT"))(commands, &condition);
    ((info_function)kit_proc(kit, "vkCmdDispatchIndirect2KHR"))(commands, &dispatch);
    KIT_PROC(kit, vkCmdEndConditionalRenderingEXT)(commands);
    kit_end_and_run(kit, commands);

    const uint32_t *words = buffer.data;
    printf("%u %u\n", words[0], words[4]);
    kit_destroy(kit);
}

const struct kit_scene address_scenes[] = {{"address_commands", address_commands}, {0}};
