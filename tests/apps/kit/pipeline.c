#include "tests/apps/kit/kit.h"

#include "kit.comp.h"
#include "kit.frag.h"
#include "kit.vert.h"

#define STAGES_MAX 5

VkPipelineShaderStageCreateInfo kit_stage(struct kit *kit, VkShaderStageFlagBits stage,
                                          const uint32_t *code, size_t bytes)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = kit_shader(kit, code, bytes),
        .pName = "main",
    };
}

static VkPipeline keep_pipeline(struct kit *kit, VkPipeline pipeline, const char *name)
{
    kit_own(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
    if (name)
        kit_name(kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return pipeline;
}

void kit_graphics_init(struct kit_graphics *graphics, const struct kit *kit,
                       const struct kit_pass *pass, const VkPipelineShaderStageCreateInfo *stages,
                       uint32_t stage_count)
{
    static const VkFormat format = KIT_FORMAT;
    bool tessellated = false;
    for (uint32_t i = 0; i < stage_count; i++)
        tessellated |= stages[i].stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;

    graphics->area = (VkRect2D){.extent = {pass->options.width, pass->options.height}};
    graphics->viewport =
        (VkViewport){0, 0, (float)pass->options.width, (float)pass->options.height, 0, 1};
    graphics->rendering = (VkPipelineRenderingCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .viewMask = pass->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
        .depthAttachmentFormat = pass->options.depth ? KIT_DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
    };
    graphics->input = (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    };
    graphics->assembly = (VkPipelineInputAssemblyStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology =
            tessellated ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    graphics->tessellation = (VkPipelineTessellationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = 3,
    };
    graphics->viewports = (VkPipelineViewportStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &graphics->viewport,
        .scissorCount = 1,
        .pScissors = &graphics->area,
    };
    graphics->rasterization = (VkPipelineRasterizationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    graphics->multisample = (VkPipelineMultisampleStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    graphics->depth = (VkPipelineDepthStencilStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = pass->options.depth,
        .depthWriteEnable = pass->options.depth,
        .depthCompareOp = VK_COMPARE_OP_LESS,
    };
    graphics->attachment = (VkPipelineColorBlendAttachmentState){
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = 0xf,
    };
    graphics->blend = (VkPipelineColorBlendStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &graphics->attachment,
    };
    graphics->info = (VkGraphicsPipelineCreateInfo){
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = pass->options.dynamic ? &graphics->rendering : NULL,
        .stageCount = stage_count,
        .pStages = stages,
        .pVertexInputState = &graphics->input,
        .pInputAssemblyState = &graphics->assembly,
        .pTessellationState = tessellated ? &graphics->tessellation : NULL,
        .pViewportState = &graphics->viewports,
        .pRasterizationState = &graphics->rasterization,
        .pMultisampleState = &graphics->multisample,
        .pDepthStencilState = &graphics->depth,
        .pColorBlendState = &graphics->blend,
        .layout = kit->layout,
        .renderPass = pass->render_pass,
    };
}

static VkPipeline create_graphics(const struct kit *kit, const struct kit_pass *pass,
                                  const struct kit_pipeline_options *options,
                                  const VkPipelineShaderStageCreateInfo *stages,
                                  uint32_t stage_count)
{
    struct kit_graphics graphics;
    kit_graphics_init(&graphics, kit, pass, stages, stage_count);
    graphics.info.subpass = options->subpass;
    graphics.attachment.blendEnable = options->translucent;
    if (options->translucent)
        graphics.depth.depthWriteEnable = VK_FALSE;
    VkPipeline pipeline;
    KIT_CHECK(
        vkCreateGraphicsPipelines(kit->device, VK_NULL_HANDLE, 1, &graphics.info, NULL, &pipeline));
    return pipeline;
}

VkPipeline kit_pipeline(struct kit *kit, const struct kit_pass *pass,
                        const struct kit_pipeline_options *options)
{
    static const struct kit_pipeline_options defaults;
    options = options ? options : &defaults;

    /* Each shader has one constant. */
    VkSpecializationMapEntry entry = {.size = sizeof(uint32_t)};
    VkBool32 cover = options->cover;
    VkSpecializationInfo vertex = {1, &entry, sizeof(cover), &cover};
    VkSpecializationInfo fragment = {1, &entry, sizeof(options->loops), &options->loops};

    VkPipelineShaderStageCreateInfo stages[STAGES_MAX];
    uint32_t count = 0;
    KIT_EXPECT(options->stage_count < STAGES_MAX);
    for (; count < options->stage_count; count++)
        stages[count] = options->stages[count];
    if (count == 0) {
        stages[count] = kit_stage(kit, VK_SHADER_STAGE_VERTEX_BIT, kit_vert, sizeof(kit_vert));
        stages[count++].pSpecializationInfo = &vertex;
    }
    stages[count] = kit_stage(kit, VK_SHADER_STAGE_FRAGMENT_BIT, kit_frag, sizeof(kit_frag));
    stages[count++].pSpecializationInfo = &fragment;
    if (options->fragment)
        stages[count - 1] = *options->fragment;
    return keep_pipeline(kit, create_graphics(kit, pass, options, stages, count), options->name);
}

VkPipeline kit_compute_pipeline(struct kit *kit, const char *name)
{
    return kit_compute_pipeline_of(kit, kit_comp, sizeof(kit_comp), name);
}

VkPipeline kit_compute_pipeline_of(struct kit *kit, const uint32_t *code, size_t bytes,
                                   const char *name)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = kit_stage(kit, VK_SHADER_STAGE_COMPUTE_BIT, code, bytes),
        .layout = kit->layout,
    };
    VkPipeline pipeline;
    KIT_CHECK(vkCreateComputePipelines(kit->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return keep_pipeline(kit, pipeline, name);
}
