/* The device, and the resources that all shaders share. */
#include "tests/shaders/player/shader_player.h"

#include <stdio.h>

#define UNIFORM_BYTES 256

/* The layout of a feature struct. None of those below has more members. */
struct feature {
    VkStructureType type;
    const void *next;
    VkBool32 members[64];
};

/* A word of the script enables the extensions, and the first members of the feature struct. */
static const struct {
    const char *word;
    const char *extensions[2];
    VkStructureType type;
    uint32_t member_count;
} features[] = {
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
    {"demote", {NULL}, TYPE(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES), 1},
    {"terminate", {NULL}, TYPE(SHADER_TERMINATE_INVOCATION_FEATURES), 1},
    {"memory_model", {NULL}, TYPE(VULKAN_MEMORY_MODEL_FEATURES), 1},
    {"maintenance4", {NULL}, TYPE(MAINTENANCE_4_FEATURES), 1},
    {"core_struct", {NULL}, TYPE(VULKAN_1_2_FEATURES), 0},
    {"address_struct", {NULL}, TYPE(BUFFER_DEVICE_ADDRESS_FEATURES), 0},
    {"mesh", {"VK_EXT_mesh_shader"}, TYPE(MESH_SHADER_FEATURES_EXT), 2},
    {"libraries",
     {"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"},
     TYPE(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT),
     1},
#if defined(VK_EXT_shader_object) && defined(VK_KHR_shader_quad_control)
    {"objects", {"VK_EXT_shader_object"}, TYPE(SHADER_OBJECT_FEATURES_EXT), 1},
    {"maintenance5", {"VK_KHR_maintenance5"}, TYPE(MAINTENANCE_5_FEATURES_KHR), 1},
    {"quad_control",
     {"VK_KHR_shader_maximal_reconvergence", "VK_KHR_shader_quad_control"},
     TYPE(SHADER_QUAD_CONTROL_FEATURES_KHR),
     1},
#else
    {.word = "objects"},
    {.word = "maintenance5"},
    {.word = "quad_control"},
#endif
#undef TYPE
};

static void create_device(struct player *player, const struct line *line)
{
    const char *extensions[2 * KIT_COUNT(features) + 1] = {NULL};
    struct kit_options options = {
        .api_version = line_has(line, "vulkan1.0")   ? VK_API_VERSION_1_0
                       : line_has(line, "vulkan1.1") ? VK_API_VERSION_1_1
                                                     : VK_API_VERSION_1_3,
        .extensions = extensions,
        .needs = (line_has(line, "dynamic") ? KIT_DYNAMIC_RENDERING : 0) |
                 (line_has(line, "multiview") ? KIT_MULTIVIEW : 0),
        .features.tessellationShader = line_has(line, "tessellation"),
        .features.geometryShader = line_has(line, "geometry"),
        .features.fragmentStoresAndAtomics = line_has(line, "stores"),
        .features.vertexPipelineStoresAndAtomics = line_has(line, "stores"),
    };
    struct feature chain[KIT_COUNT(features)];
    size_t extension_count = 0;
    for (size_t i = 0; i < KIT_COUNT(features); i++) {
        if (!line_has(line, features[i].word))
            continue;
        if (!features[i].type)
            kit_skip_headers();
        chain[i] = (struct feature){.type = features[i].type, .next = options.device_next};
        options.device_next = &chain[i];
        for (uint32_t member = 0; member < features[i].member_count; member++)
            chain[i].members[member] = VK_TRUE;
        for (size_t j = 0; j < 2 && features[i].extensions[j]; j++)
            extensions[extension_count++] = features[i].extensions[j];
    }
    player->kit = kit_create(&options);
}

static VkShaderStageFlags graphics_stages(const struct line *line)
{
    VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    if (line_has(line, "tessellation"))
        stages |=
            VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    if (line_has(line, "geometry"))
        stages |= VK_SHADER_STAGE_GEOMETRY_BIT;
    if (line_has(line, "mesh"))
        stages |= VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    return stages;
}

static void step_device(struct player *base, struct line *line)
{
    struct shader_player *player = shader_player(base);
    create_device(base, line);
    struct kit *kit = base->kit;
    player->graphics_stages = graphics_stages(line);
    base->fence = kit_fence(kit);
    base->indirect = kit_buffer(kit, PLAYER_INDIRECT_SLOTS * sizeof(VkDrawIndirectCommand),
                                VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    player->words =
        kit_buffer(kit, WORD_COUNT * sizeof(uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    player->images = kit_pass(kit, &(struct kit_pass_options){.depth = true, .shaders_read = true});

    const VkShaderStageFlags all = VK_SHADER_STAGE_ALL;
    const struct kit_descriptor descriptors[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, all, .buffer = player->words.handle},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, all, .view = player->images.depth_view},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, all, .view = player->images.view},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, all,
         .buffer = kit_buffer(kit, UNIFORM_BYTES, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle},
    };
    player->set = kit_set(kit, descriptors, KIT_COUNT(descriptors), &push_range);
}

/* Prints the buffer, up to its last word that is not 0. */
static void step_print_words(struct player *player, struct line *line)
{
    (void)line;
    const uint32_t *words = shader_player(player)->words.data;
    size_t count = WORD_COUNT;
    while (count > 0 && words[count - 1] == 0)
        count--;
    printf("words");
    for (size_t i = 0; i < count; i++)
        printf(" %u", words[i]);
    printf("\n");
}

const struct step device_steps[] = {
    {"device", step_device},
    {"print_words", step_print_words},
    {0},
};
