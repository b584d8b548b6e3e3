/* Further steps that record. The first number of each is the command buffer. */
#include "tests/shaders/player/shader_player.h"

/* Binds the descriptors at a bind point, and pushes two constants. */
static void step_push(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    VkPipelineLayout layout = player->kit->layout;
    vkCmdBindDescriptorSets(commands, (VkPipelineBindPoint)line_unsigned(line), layout, 0, 1,
                            &shader_player(player)->set.handle, 0, NULL);
    uint32_t constants[2];
    for (size_t i = 0; i < KIT_COUNT(constants); i++)
        constants[i] = line_unsigned(line);
    vkCmdPushConstants(commands, layout, push_range.stageFlags, 0, sizeof(constants), constants);
}

/* Fills the texture with ones, and the storage image with zeros. */
static void step_clear_images(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    kit_begin_pass(commands, &shader_player(player)->images, 0);
    kit_end_pass(commands, &shader_player(player)->images);
    kit_barrier(commands);
}

/* Puts the number of groups into a slot, and dispatches from there. */
static void step_dispatch_indirect(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    uint32_t slot = line_below(line, PLAYER_INDIRECT_SLOTS);
    VkDispatchIndirectCommand *slots = player->indirect.data;
    slots[slot] = (VkDispatchIndirectCommand){line_unsigned(line), 1, 1};
    vkCmdDispatchIndirect(commands, player->indirect.handle, slot * sizeof(*slots));
}

static void step_draw_mesh(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    KIT_PROC(player->kit, vkCmdDrawMeshTasksEXT)(commands, line_unsigned(line), 1, 1);
}

static void step_no_culling(struct player *player, struct line *line)
{
    vkCmdSetCullMode(player_buffer(player, line), VK_CULL_MODE_NONE);
}

/* Copies a target to the buffer. The last numbers are the first word, and the view. */
static void step_copy_picture(struct player *player, struct line *line)
{
    VkCommandBuffer commands = player_buffer(player, line);
    const struct kit_pass *pass = player_pass(player, line);
    VkDeviceSize offset = line_below(line, WORD_COUNT) * sizeof(uint32_t);
    VkBufferImageCopy region = {
        .bufferOffset = offset,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, line_unsigned(line), 1},
        .imageExtent = {pass->options.width, pass->options.height, 1},
    };
    kit_barrier(commands);
    vkCmdCopyImageToBuffer(commands, pass->image, VK_IMAGE_LAYOUT_GENERAL,
                           shader_player(player)->words.handle, 1, &region);
    kit_barrier(commands);
}

const struct step shader_command_steps[] = {
    {"push", step_push},
    {"clear_images", step_clear_images},
    {"dispatch_indirect", step_dispatch_indirect},
    {"draw_mesh", step_draw_mesh},
    {"no_culling", step_no_culling},
    {"copy_picture", step_copy_picture},
    {0},
};
