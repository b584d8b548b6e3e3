/* The steps that record. The first number of each is the command buffer. */
#include "tests/apps/player/player.h"

static void step_begin(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_begin(commands, line_unsigned(line));
}

static void step_begin_secondary(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkCommandBufferUsageFlags usage = line_unsigned(line);
    const struct kit_pass *pass = player_pass(player, line);
    uint32_t subpass = line_unsigned(line);
    struct kit_pass inherited = pass ? *pass : (struct kit_pass){0};
    inherited.inherited_how = line_unsigned(line);
    kit_begin_secondary(commands, usage, pass ? &inherited : NULL, subpass);
}

static void step_end(struct player *player, struct line *line)
{
    kit_end(player_buffer(player, line));
}

static void run_pass_step(struct player *player, struct line *line,
                          void (*step)(VkCommandBuffer, const struct kit_pass *, unsigned))
{
    VkCommandBuffer commands = player_buffer(player, line);
    const struct kit_pass *pass = player_pass(player, line);
    step(commands, pass, line_unsigned(line));
}

static void step_begin_pass(struct player *player, struct line *line)
{
    run_pass_step(player, line, kit_begin_pass);
}

static void step_next_subpass(struct player *player, struct line *line)
{
    run_pass_step(player, line, kit_next_subpass);
}

static void step_end_pass(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_end_pass(commands, player_pass(player, line));
}

static void step_bind(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkPipelineBindPoint point = (VkPipelineBindPoint)line_unsigned(line);
    vkCmdBindPipeline(commands, point, player->pipelines[line_below(line, PLAYER_OBJECTS_MAX)]);
}

static void step_draw(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_draw(commands, VK_NULL_HANDLE, line_unsigned(line));
}

static void step_draw_indirect(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkDeviceSize offset = line_below(line, PLAYER_INDIRECT_SLOTS) * sizeof(VkDrawIndirectCommand);
    vkCmdDrawIndirect(commands, player->indirect.handle, offset, 1, 0);
}

static void step_dispatch(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_dispatch(commands, VK_NULL_HANDLE, line_unsigned(line));
}

static void step_fill(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    vkCmdFillBuffer(commands, player->filled.handle, 0, VK_WHOLE_SIZE, 7);
    kit_barrier(commands);
}

static void step_barrier(struct player *player, struct line *line)
{
    kit_barrier(player_buffer(player, line));
}

static void step_label(struct player *player, struct line *line)
{
    kit_begin_label(player->kit, player_buffer(player, line), line->text);
}

static void step_end_label(struct player *player, struct line *line)
{
    kit_end_label(player->kit, player_buffer(player, line));
}

static void step_insert_label(struct player *player, struct line *line)
{
    kit_insert_label(player->kit, player_buffer(player, line), line->text);
}

static void step_execute(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkCommandBuffer secondaries[PLAYER_NUMBERS_MAX];
    uint32_t count = 0;
    while (line->next < line->count)
        secondaries[count++] = player_buffer(player, line);
    vkCmdExecuteCommands(commands, count, secondaries);
}

static void step_reset_queries(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    uint32_t first = line_unsigned(line);
    uint32_t count = line_unsigned(line);
    for (int type = 0; type < PLAYER_QUERY_TYPES; type++)
        vkCmdResetQueryPool(commands, player->queries[type], first, count);
}

static void step_begin_query(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    enum player_query type = line_below(line, PLAYER_QUERY_TYPES);
    uint32_t slot = line_below(line, PLAYER_QUERIES);
    if (type == PLAYER_TIMESTAMP)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, player->queries[type],
                            slot);
    else
        vkCmdBeginQuery(commands, player->queries[type], slot,
                        type == PLAYER_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
}

static void step_end_query(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkQueryPool pool = player->queries[line_below(line, PLAYER_TIMESTAMP)];
    vkCmdEndQuery(commands, pool, line_below(line, PLAYER_QUERIES));
}

static void step_begin_conditional(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkConditionalRenderingBeginInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = player->predicates.handle,
        .offset = line_below(line, 2) * sizeof(uint32_t),
    };
    KIT_PROC(player->kit, vkCmdBeginConditionalRenderingEXT)(commands, &info);
}

static void step_end_conditional(struct player *player, struct line *line)
{
    KIT_PROC(player->kit, vkCmdEndConditionalRenderingEXT)(player_buffer(player, line));
}

const struct step command_steps[] = {
    {"draw", step_draw},
    {"bind", step_bind},
    {"begin", step_begin},
    {"begin_secondary", step_begin_secondary},
    {"end", step_end},
    {"begin_pass", step_begin_pass},
    {"next_subpass", step_next_subpass},
    {"end_pass", step_end_pass},
    {"draw_indirect", step_draw_indirect},
    {"dispatch", step_dispatch},
    {"fill", step_fill},
    {"barrier", step_barrier},
    {"label", step_label},
    {"end_label", step_end_label},
    {"insert_label", step_insert_label},
    {"execute", step_execute},
    {"reset_queries", step_reset_queries},
    {"begin_query", step_begin_query},
    {"end_query", step_end_query},
    {"begin_conditional", step_begin_conditional},
    {"end_conditional", step_end_conditional},
    {0},
};
