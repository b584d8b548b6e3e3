#include "layer/shaders/create_info.h"

#include "layer/device/chain.h"

enum {
    PART_PRE_RASTERIZATION = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
    PART_FRAGMENT_SHADER = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    PART_FRAGMENT_OUTPUT = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
};

uint64_t create_info_flags(const void *chain, VkPipelineCreateFlags flags)
{
    const struct chained_uint64 *wide = chain_find(chain, STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    return wide ? wide->value : flags;
}

bool create_info_set_flags(struct arena *arena, const void **chain, VkPipelineCreateFlags *flags,
                           uint64_t value)
{
    if (value == create_info_flags(*chain, *flags))
        return true;
    if (!chain_find(*chain, STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2)) {
        *flags = (VkPipelineCreateFlags)value;
        return true;
    }
    struct chained_uint64 *wide = chain_edit(arena, chain, STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
    if (wide)
        wide->value = value;
    return wide != NULL;
}

bool create_info_has_binaries(const void *chain)
{
    const struct chained_uint32 *binaries = chain_find(chain, STRUCTURE_TYPE_PIPELINE_BINARY_INFO);
    return binaries && binaries->value;
}

/* The parts of a graphics pipeline that the info itself gives. */
static VkFlags own_parts(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags;
    const VkPipelineLibraryCreateInfoKHR *libraries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    bool is_library =
        create_info_flags(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || (libraries && libraries->libraryCount) ? 0 : ~(VkFlags)0;
}

uint32_t graphics_stage_count(const VkGraphicsPipelineCreateInfo *info)
{
    bool has_stages = own_parts(info) & (PART_PRE_RASTERIZATION | PART_FRAGMENT_SHADER);
    return has_stages && info->pStages ? info->stageCount : 0;
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

static uint32_t state_of(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state,
                         uint32_t value)
{
    return is_dynamic(info, state) ? STATE_DYNAMIC : STATE_FIXED + value;
}

/*
 * The attachments say whether the blend state and the depth state are valid
 * (VUID-VkGraphicsPipelineCreateInfo-renderPass-09028, -09030, -09033, -09035 and -09037).
 */
static struct subpass attachments_of(const VkGraphicsPipelineCreateInfo *info, VkFlags parts,
                                     struct object_table *objects)
{
    if (info->renderPass) {
        const struct object *pass =
            object_find(objects, OBJECT_RENDER_PASS, HANDLE_KEY(info->renderPass));
        return pass && info->subpass < pass->subpass_count ? pass->subpasses[info->subpass]
                                                           : (struct subpass){0};
    }
    if (!(parts & PART_FRAGMENT_OUTPUT))
        return (struct subpass){.has_depth_stencil = true};
    const VkPipelineRenderingCreateInfo *formats =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    struct subpass attachments = {
        .has_depth_stencil =
            formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat)};
    for (uint32_t i = 0; formats && i < formats->colorAttachmentCount; i++)
        attachments.has_color |= formats->pColorAttachmentFormats[i] != VK_FORMAT_UNDEFINED;
    return attachments;
}

static void read_rasterization(const VkGraphicsPipelineCreateInfo *info,
                               struct pipeline_shaders *pipeline)
{
    const VkPipelineRasterizationStateCreateInfo *given = info->pRasterizationState;
    pipeline->state[STATE_CULL_MODE] =
        state_of(info, VK_DYNAMIC_STATE_CULL_MODE, given ? given->cullMode : 0);
    pipeline->discards_primitives = given && given->rasterizerDiscardEnable &&
                                    !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
}

static uint32_t blend_state(const VkGraphicsPipelineCreateInfo *info)
{
    if (is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT))
        return STATE_DYNAMIC;
    const VkPipelineColorBlendStateCreateInfo *given = info->pColorBlendState;
    bool blends = false;
    for (uint32_t i = 0; given && given->pAttachments && i < given->attachmentCount; i++)
        blends |= given->pAttachments[i].blendEnable != 0;
    return STATE_FIXED + blends;
}

/* Returns whether a test may reject fragments. */
static bool read_depth_stencil(const VkGraphicsPipelineCreateInfo *info, uint32_t *state)
{
    static const VkPipelineDepthStencilStateCreateInfo all_off;
    const VkPipelineDepthStencilStateCreateInfo *given =
        info->pDepthStencilState ? info->pDepthStencilState : &all_off;
    state[STATE_DEPTH_TEST] =
        state_of(info, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, given->depthTestEnable);
    state[STATE_DEPTH_WRITE] =
        state_of(info, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, given->depthWriteEnable);
    state[STATE_DEPTH_COMPARE] =
        state_of(info, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, given->depthCompareOp);
    return state[STATE_DEPTH_TEST] != STATE_FIXED ||
           state_of(info, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, given->stencilTestEnable) !=
               STATE_FIXED ||
           state_of(info, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
                    given->depthBoundsTestEnable) != STATE_FIXED;
}

static bool allows_early_tests(const VkGraphicsPipelineCreateInfo *info)
{
    return info->pMultisampleState && !info->pMultisampleState->alphaToCoverageEnable &&
           !is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) &&
           !is_dynamic(info, DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP) &&
           !(create_info_flags(info->pNext, info->flags) &
             VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
}

struct fragment_tests graphics_read_state(const VkGraphicsPipelineCreateInfo *info,
                                          struct object_table *objects,
                                          struct pipeline_shaders *pipeline)
{
    struct fragment_tests tests = {0};
    VkFlags parts = own_parts(info);
    if (parts & PART_PRE_RASTERIZATION)
        read_rasterization(info, pipeline);
    if (pipeline->discards_primitives || !(parts & (PART_FRAGMENT_SHADER | PART_FRAGMENT_OUTPUT)))
        return tests;
    struct subpass attachments = attachments_of(info, parts, objects);
    if ((parts & PART_FRAGMENT_OUTPUT) && attachments.has_color)
        pipeline->state[STATE_BLEND] = blend_state(info);
    if (parts & PART_FRAGMENT_SHADER) {
        tests.may_reject =
            attachments.has_depth_stencil && read_depth_stencil(info, pipeline->state);
        /* Otherwise another library has a say in this state. */
        tests.may_be_early = (parts & PART_FRAGMENT_OUTPUT) && allows_early_tests(info);
    }
    return tests;
}
