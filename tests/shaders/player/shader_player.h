/*
 * The player of tests/apps, with further steps that run shaders from files. scene.py writes the
 * scripts.
 *
 * All shaders have one layout: a storage buffer of words, a texture, a storage image, a uniform
 * buffer, and two words of push constants. The device has only the features that the script asks
 * for, so the layer must enable what counting needs.
 */
#pragma once

#include "tests/apps/player/player.h"

#define STAGES_MAX 5 /* of one pipeline */
#define WORD_COUNT 65536

/* The fixed-function state that a script can change. */
enum state_option {
    STATE_BLEND = 1 << 0, /* by alpha, and without depth writes */
    STATE_CULL_FRONT = 1 << 1,
    STATE_DYNAMIC_CULL = 1 << 2,
    STATE_ALPHA_TO_COVERAGE = 1 << 3,
    STATE_NO_RASTERIZER = 1 << 4,
};

/* A shader, ready for a pipeline or a shader object. It points into itself. */
struct stage {
    VkPipelineShaderStageCreateInfo info;
    VkShaderModuleCreateInfo code;
    VkSpecializationInfo specialization;
    VkSpecializationMapEntry entry;
    uint32_t constant;
    char entry_point[64];
    uint32_t *words;
#ifdef VK_EXT_shader_object
    VkShaderEXT object;
#endif
};

struct shader_player {
    struct player base;
    VkShaderStageFlags graphics_stages; /* that the device's features allow */
    struct kit_buffer words;
    struct kit_pass images; /* its depth is the texture, and its colour the storage image */
    struct kit_set set;
    VkPipelineCache cache;
    struct stage stages[PLAYER_OBJECTS_MAX];
};

static const VkPushConstantRange push_range = {VK_SHADER_STAGE_ALL, 0, 2 * sizeof(uint32_t)};

static inline struct shader_player *shader_player(struct player *player)
{
    return (struct shader_player *)player;
}

extern const struct step device_steps[], stage_steps[], pipeline_steps[], shader_object_steps[],
    shader_command_steps[];

/* Takes the line's next number. */
struct stage *player_stage(struct player *player, struct line *line);
/* The whole file, for free(). */
void *read_file(const char *path, size_t *size);

/* Each destroys what its steps have left. */
void stages_finish(struct shader_player *player);
void pipelines_finish(struct shader_player *player);
void shader_objects_finish(struct shader_player *player);
