/*
 * The steps that make pipelines and their cache. The line of a pipeline starts with its number, its
 * create flags and its base pipeline. Its string is its name.
 */
#include "tests/shaders/player/shader_player.h"

#include <stdio.h>
#include <stdlib.h>

#define LIBRARIES_MAX 4

/* What graphics and compute pipelines have in common. It points into itself. */
struct creation {
    VkPipeline *pipeline;
    VkPipelineCreateFlags flags;
    VkPipeline base;
    VkPipelineCreationFeedbackCreateInfo feedback_info;
    VkPipelineCreationFeedback feedback, stage_feedback[STAGES_MAX];
};

static VkPipeline *player_pipeline(struct player *player, struct line *line)
{
    return &player->pipelines[line_below(line, PLAYER_OBJECTS_MAX)];
}

static void creation_init(struct creation *creation, struct player *player, struct line *line)
{
    *creation = (struct creation){.pipeline = player_pipeline(player, line)};
    creation->flags = line_unsigned(line);
    long base = line_number(line);
    KIT_EXPECT(base >= PLAYER_NONE && base < PLAYER_OBJECTS_MAX);
    creation->base = base == PLAYER_NONE ? VK_NULL_HANDLE : player->pipelines[base];
}

/* With a cache, a pipeline also asks for feedback. Returns the new head of the chain. */
static const void *chain_feedback(struct creation *creation, struct player *player,
                                  uint32_t stage_count, const void *next)
{
    if (!shader_player(player)->cache)
        return next;
    creation->feedback_info = (VkPipelineCreationFeedbackCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
        .pNext = next,
        .pPipelineCreationFeedback = &creation->feedback,
        .pipelineStageCreationFeedbackCount = stage_count,
        .pPipelineStageCreationFeedbacks = creation->stage_feedback,
    };
    return &creation->feedback_info;
}

static void creation_finish(const struct creation *creation, struct player *player,
                            const struct line *line)
{
    if (shader_player(player)->cache)
        printf("feedback %u\n", creation->feedback.flags);
    if (line->text)
        kit_name(player->kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)*creation->pipeline, line->text);
}

static void step_compute(struct player *player, struct line *line)
{
    struct creation creation;
    creation_init(&creation, player, line);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = chain_feedback(&creation, player, 1, NULL),
        .flags = creation.flags,
        .stage = player_stage(player, line)->info,
        .layout = player->kit->layout,
        .basePipelineHandle = creation.base,
        .basePipelineIndex = -1,
    };
    KIT_CHECK(vkCreateComputePipelines(player->kit->device, shader_player(player)->cache, 1, &info,
                                       NULL, creation.pipeline));
    creation_finish(&creation, player, line);
}

static void change_state(struct kit_graphics *graphics, unsigned state)
{
    static const VkDynamicState cull = VK_DYNAMIC_STATE_CULL_MODE;
    static const VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 1,
        .pDynamicStates = &cull,
    };
    if (state & STATE_BLEND) {
        graphics->attachment.blendEnable = VK_TRUE;
        graphics->depth.depthWriteEnable = VK_FALSE;
    }
    if (state & STATE_CULL_FRONT)
        graphics->rasterization.cullMode = VK_CULL_MODE_FRONT_BIT;
    if (state & STATE_DYNAMIC_CULL)
        graphics->info.pDynamicState = &dynamic;
    graphics->multisample.alphaToCoverageEnable = (state & STATE_ALPHA_TO_COVERAGE) != 0;
    graphics->rasterization.rasterizerDiscardEnable = (state & STATE_NO_RASTERIZER) != 0;
}

/* Then the target, the subpass, the state, a library's parts, the number of stages, the stages, and
 * the libraries to link. */
static void step_graphics(struct player *player, struct line *line)
{
    struct creation creation;
    creation_init(&creation, player, line);
    const struct kit_pass *pass = player_pass(player, line);
    uint32_t subpass = line_unsigned(line);
    unsigned state = line_unsigned(line);
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .flags = line_unsigned(line),
    };
    VkPipelineShaderStageCreateInfo stages[STAGES_MAX];
    uint32_t stage_count = line_below(line, STAGES_MAX + 1);
    for (uint32_t i = 0; i < stage_count; i++)
        stages[i] = player_stage(player, line)->info;
    VkPipeline libraries[LIBRARIES_MAX];
    VkPipelineLibraryCreateInfoKHR link = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
        .pLibraries = libraries,
    };
    while (line->next < line->count && link.libraryCount < LIBRARIES_MAX)
        libraries[link.libraryCount++] = *player_pipeline(player, line);

    struct kit_graphics graphics;
    kit_graphics_init(&graphics, player->kit, pass, stage_count ? stages : NULL, stage_count);
    change_state(&graphics, state);
    VkGraphicsPipelineCreateInfo *info = &graphics.info;
    info->flags = creation.flags;
    info->subpass = subpass;
    info->basePipelineHandle = creation.base;
    info->basePipelineIndex = -1;
    if (parts.flags) {
        parts.pNext = (void *)info->pNext;
        info->pNext = &parts;
    }
    if (link.libraryCount) {
        link.pNext = info->pNext;
        info->pNext = &link;
    }
    info->pNext = chain_feedback(&creation, player, stage_count, info->pNext);
    KIT_CHECK(vkCreateGraphicsPipelines(player->kit->device, shader_player(player)->cache, 1, info,
                                        NULL, creation.pipeline));
    creation_finish(&creation, player, line);
}

static void step_destroy_pipeline(struct player *player, struct line *line)
{
    VkPipeline *pipeline = player_pipeline(player, line);
    vkDestroyPipeline(player->kit->device, *pipeline, NULL);
    *pipeline = VK_NULL_HANDLE;
}

/* The string, if any, is a file with the first contents. */
static void step_cache(struct player *player, struct line *line)
{
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    void *data = line->text ? read_file(line->text, &info.initialDataSize) : NULL;
    info.pInitialData = data;
    KIT_CHECK(
        vkCreatePipelineCache(player->kit->device, &info, NULL, &shader_player(player)->cache));
    free(data);
}

static void step_save_cache(struct player *player, struct line *line)
{
    VkPipelineCache cache = shader_player(player)->cache;
    size_t size = 0;
    KIT_CHECK(vkGetPipelineCacheData(player->kit->device, cache, &size, NULL));
    void *data = kit_allocate(size, 1);
    KIT_CHECK(vkGetPipelineCacheData(player->kit->device, cache, &size, data));
    FILE *file = fopen(line->text, "wb");
    KIT_EXPECT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    free(data);
}

void pipelines_finish(struct shader_player *player)
{
    VkDevice device = player->base.kit->device;
    for (size_t i = KIT_COUNT(player->base.pipelines); i-- > 0;) {
        if (player->base.pipelines[i])
            vkDestroyPipeline(device, player->base.pipelines[i], NULL);
    }
    vkDestroyPipelineCache(device, player->cache, NULL);
}

const struct step pipeline_steps[] = {
    {"compute", step_compute},
    {"graphics", step_graphics},
    {"destroy_pipeline", step_destroy_pipeline},
    {"cache", step_cache},
    {"save_cache", step_save_cache},
    {0},
};
