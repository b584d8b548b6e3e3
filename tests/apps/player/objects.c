/* The steps that make and destroy objects. */
#include "tests/apps/player/player.h"

#define OWN_STATISTICS                                           \
    (VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |   \
     VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT | \
     VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT | \
     VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT |      \
     VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)

static void require_queues(const struct player *player, const struct line *line)
{
    if (line_has(line, "queues") && !player_find_queue(player, QUEUE_SECOND_GRAPHICS))
        kit_skip(player->kit, "a second graphics queue");
    if (line_has(line, "families") &&
        !(player_find_queue(player, QUEUE_COMPUTE) && player_find_queue(player, QUEUE_TRANSFER)))
        kit_skip(player->kit, "families for compute and for transfers alone");
}

static void create_shared_objects(struct player *player, const struct line *line)
{
    struct kit *kit = player->kit;
    player->indirect = kit_buffer(kit, PLAYER_INDIRECT_SLOTS * sizeof(VkDrawIndirectCommand),
                                  VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    player->filled = kit_buffer(kit, 256, 0);
    player->timeline = kit_timeline(kit);
    player->fence = kit_fence(kit);
    if (line_has(line, "conditional")) {
        player->predicates =
            kit_buffer(kit, 2 * sizeof(uint32_t), VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
        ((uint32_t *)player->predicates.data)[1] = 1;
    }
    if (line_has(line, "queries")) {
        player->queries[PLAYER_OCCLUSION] =
            kit_query_pool(kit, VK_QUERY_TYPE_OCCLUSION, PLAYER_QUERIES, 0);
        player->queries[PLAYER_STATISTICS] =
            kit_query_pool(kit, VK_QUERY_TYPE_PIPELINE_STATISTICS, PLAYER_QUERIES, OWN_STATISTICS);
        player->queries[PLAYER_TIMESTAMP] =
            kit_query_pool(kit, VK_QUERY_TYPE_TIMESTAMP, PLAYER_QUERIES, 0);
    }
}

static void step_device(struct player *player, struct line *line)
{
    const char *extensions[8] = {NULL};
    size_t count = 0;
    struct kit_options options = {
        .extensions = extensions,
        .needs = KIT_SYNCHRONIZATION2 | KIT_TIMELINE | KIT_MULTIVIEW |
                 (line_has(line, "dynamic") ? KIT_DYNAMIC_RENDERING : 0),
        .features.pipelineStatisticsQuery = line_has(line, "queries"),
        .features.occlusionQueryPrecise = line_has(line, "queries"),
        .queue_count = line_has(line, "queues") ? 2 : 1,
        .all_families = line_has(line, "families"),
    };
    player->kit = kit_create_instance(&options);

    void *chain = NULL;
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditional = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
        .conditionalRendering = VK_TRUE,
    };
    if (line_has(line, "conditional")) {
        extensions[count++] = VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME;
        chain = &conditional;
    }
#if defined(VK_EXT_nested_command_buffer) && defined(VK_EXT_frame_boundary)
    VkPhysicalDeviceNestedCommandBufferFeaturesEXT nested = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT,
        .pNext = chain,
        .nestedCommandBuffer = VK_TRUE,
        .nestedCommandBufferRendering = VK_TRUE,
        .nestedCommandBufferSimultaneousUse = VK_TRUE,
    };
    if (line_has(line, "nested")) {
        extensions[count++] = VK_EXT_NESTED_COMMAND_BUFFER_EXTENSION_NAME;
        chain = &nested;
    }
    VkPhysicalDeviceFrameBoundaryFeaturesEXT boundary = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT,
    };
    if (line_has(line, "boundaries")) {
        /* The layer provides this extension, so its absence is a failure, not a reason to skip. */
        KIT_EXPECT(kit_has_extension(player->kit, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME));
        kit_query_features(player->kit, &boundary);
        KIT_EXPECT(boundary.frameBoundary);
        extensions[count++] = VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME;
        boundary.pNext = chain;
        chain = &boundary;
    }
#else
    if (line_has(line, "nested") || line_has(line, "boundaries"))
        kit_skip_headers();
#endif
    extensions[count] = NULL;
    options.device_next = chain;
    kit_create_device(player->kit, &options);
    require_queues(player, line);
    create_shared_objects(player, line);
}

static void step_target(struct player *player, struct line *line)
{
    struct kit_pass *pass = &player->passes[line_below(line, PLAYER_OBJECTS_MAX)];
    struct kit_pass_options options = {.name = line->text};
    options.width = line_unsigned(line);
    options.height = line_unsigned(line);
    options.subpasses = line_unsigned(line);
    options.views = line_unsigned(line);
    options.depth = line_unsigned(line);
    options.version2 = line_unsigned(line);
    options.dynamic = line_unsigned(line);
    *pass = kit_pass(player->kit, &options);
}

const struct kit_pass *player_pass(const struct player *player, struct line *line)
{
    long index = line_number(line);
    KIT_EXPECT(index >= PLAYER_NONE && index < PLAYER_OBJECTS_MAX);
    return index == PLAYER_NONE ? NULL : &player->passes[index];
}

/* Without a pass it is a compute pipeline. */
static void step_pipeline(struct player *player, struct line *line)
{
    struct kit *kit = player->kit;
    VkPipeline *pipeline = &player->pipelines[line_below(line, PLAYER_OBJECTS_MAX)];
    const struct kit_pass *pass = player_pass(player, line);
    struct kit_pipeline_options options = {.name = line->text};
    options.subpass = line_unsigned(line);
    options.cover = line_unsigned(line);
    options.loops = line_unsigned(line) ? KIT_HEAVY_LOOPS : 0;
    *pipeline = pass ? kit_pipeline(kit, pass, &options) : kit_compute_pipeline(kit, line->text);
}

static void step_name_pass(struct player *player, struct line *line)
{
    VkRenderPass pass = player_pass(player, line)->render_pass;
    kit_name(player->kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass, line->text);
}

static void step_name_buffer(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_name(player->kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, line->text);
}

static void step_name_pipeline(struct player *player, struct line *line)
{
    VkPipeline pipeline = player->pipelines[line_below(line, PLAYER_OBJECTS_MAX)];
    kit_name(player->kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, line->text);
}

static VkCommandPool *take_pool(struct player *player, struct line *line)
{
    return &player->pools[line_below(line, PLAYER_OBJECTS_MAX)];
}

static void step_pool(struct player *player, struct line *line)
{
    VkCommandPool *pool = take_pool(player, line);
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = player_queue(player, line)->family,
    };
    KIT_CHECK(vkCreateCommandPool(player->kit->device, &info, NULL, pool));
}

static void step_reset_pool(struct player *player, struct line *line)
{
    KIT_CHECK(vkResetCommandPool(player->kit->device, *take_pool(player, line),
                                 VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
}

static void step_destroy_pool(struct player *player, struct line *line)
{
    vkDestroyCommandPool(player->kit->device, *take_pool(player, line), NULL);
}

VkCommandBuffer player_buffer(const struct player *player, struct line *line)
{
    return player->buffers[line_below(line, PLAYER_OBJECTS_MAX)];
}

static void step_allocate(struct player *player, struct line *line)
{
    VkCommandBuffer *commands = &player->buffers[line_below(line, PLAYER_OBJECTS_MAX)];
    VkCommandPool pool = *take_pool(player, line);
    *commands = kit_command_buffer(player->kit, pool,
                                   line_unsigned(line) ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                       : VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    if (line->text)
        kit_name(player->kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)*commands, line->text);
}

static void step_reset(struct player *player, struct line *line)
{
    KIT_CHECK(vkResetCommandBuffer(player_buffer(player, line), 0));
}

static void step_free(struct player *player, struct line *line)
{
    /* Null entries are allowed. */
    VkCommandBuffer buffers[] = {VK_NULL_HANDLE, player_buffer(player, line)};
    vkFreeCommandBuffers(player->kit->device, *take_pool(player, line), 2, buffers);
}

static void step_set_indirect(struct player *player, struct line *line)
{
    VkDrawIndirectCommand *slots = player->indirect.data;
    uint32_t slot = line_below(line, PLAYER_INDIRECT_SLOTS);
    slots[slot] = (VkDrawIndirectCommand){.vertexCount = line_unsigned(line), .instanceCount = 1};
}

const struct step object_steps[] = {
    {"device", step_device},
    {"target", step_target},
    {"pipeline", step_pipeline},
    {"name_pipeline", step_name_pipeline},
    {"name_pass", step_name_pass},
    {"name_buffer", step_name_buffer},
    {"pool", step_pool},
    {"reset_pool", step_reset_pool},
    {"destroy_pool", step_destroy_pool},
    {"allocate", step_allocate},
    {"reset", step_reset},
    {"free", step_free},
    {"set_indirect", step_set_indirect},
    {0},
};
