/* The steps of VK_EXT_shader_object. A shader object has the number of its stage. */
#include "tests/shaders/player/shader_player.h"

#include <stdlib.h>

#ifdef VK_EXT_shader_object

static VkShaderCreateInfoEXT describe(const struct shader_player *player, const struct stage *stage)
{
    return (VkShaderCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .stage = stage->info.stage,
        .nextStage =
            stage->info.stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = stage->code.codeSize,
        .pCode = stage->words,
        .pName = stage->entry_point,
        .setLayoutCount = 1,
        .pSetLayouts = &player->set.layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push_range,
        .pSpecializationInfo = stage->info.pSpecializationInfo,
    };
}

/* Creates the objects of these stages in one call. The first number says whether to link them. */
static void step_shaders(struct player *player, struct line *line)
{
    VkShaderCreateFlagsEXT flags = line_unsigned(line) ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT : 0;
    struct stage *stages[STAGES_MAX];
    VkShaderCreateInfoEXT infos[STAGES_MAX];
    uint32_t count = 0;
    for (; line->next < line->count && count < STAGES_MAX; count++) {
        stages[count] = player_stage(player, line);
        infos[count] = describe(shader_player(player), stages[count]);
        infos[count].flags = flags;
    }
    VkShaderEXT objects[STAGES_MAX];
    const struct kit *kit = player->kit;
    KIT_CHECK(KIT_PROC(kit, vkCreateShadersEXT)(kit->device, count, infos, NULL, objects));
    for (uint32_t i = 0; i < count; i++)
        stages[i]->object = objects[i];
}

/* Replaces a shader object with one made from its binary. */
static void step_reload_shader(struct player *player, struct line *line)
{
    const struct kit *kit = player->kit;
    struct stage *stage = player_stage(player, line);
    VkShaderCreateInfoEXT info = describe(shader_player(player), stage);
    PFN_vkGetShaderBinaryDataEXT get_binary = KIT_PROC(kit, vkGetShaderBinaryDataEXT);
    KIT_CHECK(get_binary(kit->device, stage->object, &info.codeSize, NULL));
    void *binary = kit_allocate(info.codeSize, 1);
    KIT_CHECK(get_binary(kit->device, stage->object, &info.codeSize, binary));
    KIT_PROC(kit, vkDestroyShaderEXT)(kit->device, stage->object, NULL);
    info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    info.pCode = binary;
    KIT_CHECK(KIT_PROC(kit, vkCreateShadersEXT)(kit->device, 1, &info, NULL, &stage->object));
    free(binary);
}

static void step_bind_shader(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    const struct stage *stage = player_stage(player, line);
    KIT_PROC(player->kit, vkCmdBindShadersEXT)(commands, 1, &stage->info.stage, &stage->object);
}

/* Unbinds all graphics stages, and sets the state that a pipeline for that target has. */
static void step_set_state(struct player *player, struct line *line)
{
    const struct kit *kit = player->kit;
    VkCommandBuffer commands = player_buffer(player, line);
    struct kit_graphics state;
    kit_graphics_init(&state, kit, player_pass(player, line), NULL, 0);
    for (VkShaderStageFlagBits stage = 1; stage <= VK_SHADER_STAGE_MESH_BIT_EXT; stage <<= 1) {
        if (stage & shader_player(player)->graphics_stages)
            KIT_PROC(kit, vkCmdBindShadersEXT)(commands, 1, &stage, NULL);
    }
    vkCmdSetViewportWithCount(commands, 1, &state.viewport);
    vkCmdSetScissorWithCount(commands, 1, &state.area);
    vkCmdSetPrimitiveTopology(commands, state.assembly.topology);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, state.rasterization.frontFace);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetDepthTestEnable(commands, state.depth.depthTestEnable);
    vkCmdSetDepthWriteEnable(commands, state.depth.depthWriteEnable);
    vkCmdSetDepthCompareOp(commands, state.depth.depthCompareOp);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    KIT_PROC(kit, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    KIT_PROC(kit, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    KIT_PROC(kit, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    KIT_PROC(kit, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    KIT_PROC(kit, vkCmdSetAlphaToCoverageEnableEXT)(commands, VK_FALSE);
    KIT_PROC(kit, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &state.attachment.blendEnable);
    KIT_PROC(kit, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &state.attachment.colorWriteMask);
}

void shader_objects_finish(struct shader_player *player)
{
    const struct kit *kit = player->base.kit;
    for (size_t i = 0; i < KIT_COUNT(player->stages); i++) {
        if (player->stages[i].object)
            KIT_PROC(kit, vkDestroyShaderEXT)(kit->device, player->stages[i].object, NULL);
    }
}

const struct step shader_object_steps[] = {
    {"shaders", step_shaders},
    {"reload_shader", step_reload_shader},
    {"bind_shader", step_bind_shader},
    {"set_state", step_set_state},
    {0},
};

#else

void shader_objects_finish(struct shader_player *player)
{
    (void)player;
}

/* A script that asks for shader objects is skipped when it creates its device. */
const struct step shader_object_steps[] = {{0}};

#endif
