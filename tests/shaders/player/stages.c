/* The steps that load shaders. */
#include "tests/shaders/player/shader_player.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        kit_fail("cannot open %s", path);
    KIT_EXPECT(fseek(file, 0, SEEK_END) == 0);
    long length = ftell(file);
    KIT_EXPECT(length >= 0 && fseek(file, 0, SEEK_SET) == 0);
    *size = (size_t)length;
    void *bytes = kit_allocate(*size, 1);
    KIT_EXPECT(fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

struct stage *player_stage(struct player *player, struct line *line)
{
    return &shader_player(player)->stages[line_below(line, PLAYER_OBJECTS_MAX)];
}

/* The numbers are the stage's own, its bit, whether it gets a module, and the value of constant 0.
 * The string is "ENTRY_POINT FILE". */
static void step_stage(struct player *player, struct line *line)
{
    struct stage *stage = player_stage(player, line);
    size_t length = strcspn(line->text, " ");
    KIT_EXPECT(length < sizeof(stage->entry_point) && line->text[length]);
    memcpy(stage->entry_point, line->text, length);
    stage->code.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
    stage->code.pCode = stage->words = read_file(line->text + length + 1, &stage->code.codeSize);
    stage->info = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = (VkShaderStageFlagBits)line_unsigned(line),
        .pName = stage->entry_point,
    };

    if (line_unsigned(line)) {
        KIT_CHECK(
            vkCreateShaderModule(player->kit->device, &stage->code, NULL, &stage->info.module));
        /* The layer must not rely on the program's copy. */
        memset(stage->words, 0, stage->code.codeSize);
    } else {
        stage->info.pNext = &stage->code;
    }

    long constant = line_number(line);
    if (constant != PLAYER_NONE) {
        stage->constant = (uint32_t)constant;
        stage->entry.size = sizeof(stage->constant);
        stage->specialization =
            (VkSpecializationInfo){1, &stage->entry, sizeof(stage->constant), &stage->constant};
        stage->info.pSpecializationInfo = &stage->specialization;
    }
}

static void stage_finish(struct player *player, struct stage *stage)
{
    if (stage->info.module)
        vkDestroyShaderModule(player->kit->device, stage->info.module, NULL);
    stage->info.module = VK_NULL_HANDLE;
    free(stage->words);
    stage->words = NULL;
}

static void step_destroy_stage(struct player *player, struct line *line)
{
    stage_finish(player, player_stage(player, line));
}

void stages_finish(struct shader_player *player)
{
    for (size_t i = 0; i < KIT_COUNT(player->stages); i++)
        stage_finish(&player->base, &player->stages[i]);
}

const struct step stage_steps[] = {
    {"stage", step_stage},
    {"destroy_stage", step_destroy_stage},
    {0},
};
