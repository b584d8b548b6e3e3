/* Device-generated commands. */
#include "tests/apps/scenes/scenes.h"

#ifdef VK_EXT_device_generated_commands

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)
#define SEQUENCES 2

static VkIndirectCommandsLayoutEXT create_layout(const struct kit *kit)
{
    VkIndirectCommandsLayoutTokenEXT token = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
        .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT,
    };
    VkIndirectCommandsLayoutCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
        .shaderStages = STAGES,
        .indirectStride = sizeof(VkDrawIndirectCommand),
        .tokenCount = 1,
        .pTokens = &token,
    };
    VkIndirectCommandsLayoutEXT layout;
    KIT_CHECK(KIT_PROC(kit, vkCreateIndirectCommandsLayoutEXT)(kit->device, &info, NULL, &layout));
    return layout;
}

static void execute_draws(struct kit *kit, VkCommandBuffer commands, VkPipeline pipeline,
                          VkIndirectCommandsLayoutEXT layout)
{
    VkGeneratedCommandsPipelineInfoEXT with = {
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT,
        .pipeline = pipeline,
    };
    VkGeneratedCommandsMemoryRequirementsInfoEXT question = {
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT,
        .pNext = &with,
        .indirectCommandsLayout = layout,
        .maxSequenceCount = SEQUENCES,
    };
    VkMemoryRequirements2 needed = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    KIT_PROC(kit, vkGetGeneratedCommandsMemoryRequirementsEXT)(kit->device, &question, &needed);
    VkDeviceSize size = needed.memoryRequirements.size;
    VkBufferUsageFlags2CreateInfo usage = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
        .usage = VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT |
                 VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT,
    };

    const VkDrawIndirectCommand draws[SEQUENCES] = {{300, 1, 0, 0}, {600, 1, 0, 0}};
    VkGeneratedCommandsInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
        .pNext = &with,
        .shaderStages = STAGES,
        .indirectCommandsLayout = layout,
        .indirectAddress = scene_buffer(kit,
                                        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                            VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                        draws, sizeof(draws))
                               .address,
        .indirectAddressSize = sizeof(draws),
        .preprocessAddress =
            size ? kit_device_buffer(kit, size, &usage, needed.memoryRequirements.memoryTypeBits)
                 : 0,
        .preprocessSize = size,
        .maxSequenceCount = SEQUENCES,
    };
    KIT_PROC(kit, vkCmdExecuteGeneratedCommandsEXT)(commands, VK_FALSE, &info);
}

/* Three passes: 30 vertices; generated draws of 300 and 600; 60 vertices. */
static void generated_commands(void)
{
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .bufferDeviceAddress = VK_TRUE,
    };
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT,
        .pNext = &addresses,
        .deviceGeneratedCommands = VK_TRUE,
    };
    struct kit *kit = kit_create(&(struct kit_options){
        .extensions = KIT_NAMES("VK_EXT_device_generated_commands", "VK_KHR_maintenance5"),
        .device_next = &features,
    });
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipeline pipeline = kit_pipeline(kit, &pass, NULL);
    VkIndirectCommandsLayoutEXT layout = create_layout(kit);

    VkCommandBuffer commands = kit_primary(kit, 0);
    for (uint32_t i = 0; i < 3; i++) {
        kit_begin_pass(commands, &pass, 0);
        if (i == 1)
            execute_draws(kit, commands, pipeline, layout);
        else
            kit_draw(commands, pipeline, i ? 60 : 30);
        kit_end_pass(commands, &pass);
    }
    kit_end_and_run(kit, commands);
    KIT_PROC(kit, vkDestroyIndirectCommandsLayoutEXT)(kit->device, layout, NULL);
    kit_destroy(kit);
}

#else

static void generated_commands(void)
{
    kit_skip_headers();
}

#endif

const struct kit_scene generated_scenes[] = {{"generated_commands", generated_commands}, {0}};
