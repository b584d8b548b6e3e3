#include "examples/demo/renderer.h"

#include "post.comp.h"
#include "scene.frag.h"
#include "scene.vert.h"
#include "shadow.frag.h"
#include "water.frag.h"

#define SHADOW_SIZE 256
#define POST_GROUP_SIDE 8
#define POST_STEPS 10
#define SHADER_STAGES \
    (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

struct push {
    uint32_t cells;
    uint32_t steps;
    float time;
};

/* A mesh has 6 * cells * cells vertices for each instance. */
static const struct mesh {
    const char *name, *pipeline, *shadow_pipeline;
    uint32_t cells, instances, steps;
} meshes[SHAPE_COUNT] = {
    [SHAPE_TERRAIN] = {"terrain", "grass", "terrain depth", 32, 1, 20},
    [SHAPE_ROCK] = {"rocks", "stone", "rock depth", 6, 24, 20},
    [SHAPE_WATER] = {"water", "water waves", NULL, 2, 1, 600},
    [SHAPE_SMOKE] = {"smoke", "smoke blend", NULL, 1, 6, 5},
};

static void create_descriptors(struct renderer *renderer)
{
    const struct kit_descriptor descriptors[] = {
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_SHADER_STAGE_FRAGMENT_BIT,
         .view = renderer->shadow_pass.depth_view},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_SHADER_STAGE_COMPUTE_BIT,
         .view = renderer->main_pass.view},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_SHADER_STAGE_COMPUTE_BIT,
         .buffer = renderer->picture.handle},
    };
    const VkPushConstantRange push = {SHADER_STAGES, 0, sizeof(struct push)};
    renderer->descriptors =
        kit_set(renderer->kit, descriptors, KIT_COUNT(descriptors), &push).handle;
}

struct renderer_code renderer_vertex_code(void)
{
    return (struct renderer_code){scene_vert, sizeof(scene_vert)};
}

struct renderer_code renderer_fragment_code(enum shape shape)
{
    return shape == SHAPE_WATER ? (struct renderer_code){water_frag, sizeof(water_frag)}
                                : (struct renderer_code){scene_frag, sizeof(scene_frag)};
}

static VkPipeline create_mesh_pipeline(struct renderer *renderer, enum shape shape, bool from_sun)
{
    struct kit *kit = renderer->kit;
    uint32_t constants[] = {shape, from_sun};
    VkSpecializationMapEntry entries[] = {{0, 0, sizeof(uint32_t)},
                                          {1, sizeof(uint32_t), sizeof(uint32_t)}};
    VkSpecializationInfo specialization = {2, entries, sizeof(constants), constants};

    VkPipelineShaderStageCreateInfo vertex =
        kit_stage(kit, VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof(scene_vert));
    struct renderer_code code = from_sun ? (struct renderer_code){shadow_frag, sizeof(shadow_frag)}
                                         : renderer_fragment_code(shape);
    VkPipelineShaderStageCreateInfo fragment =
        kit_stage(kit, VK_SHADER_STAGE_FRAGMENT_BIT, code.words, code.size);
    vertex.pSpecializationInfo = &specialization;
    fragment.pSpecializationInfo = &specialization;
    struct kit_pipeline_options options = {
        .name = from_sun ? meshes[shape].shadow_pipeline : meshes[shape].pipeline,
        .stages = &vertex,
        .stage_count = 1,
        .fragment = &fragment,
        .translucent = shape == SHAPE_SMOKE,
    };
    return kit_pipeline(kit, from_sun ? &renderer->shadow_pass : &renderer->main_pass, &options);
}

static struct kit_pass create_pass(struct kit *kit, const char *name, uint32_t width,
                                   uint32_t height)
{
    struct kit_pass_options options = {
        .name = name, .width = width, .height = height, .depth = true, .shaders_read = true};
    return kit_pass(kit, &options);
}

void renderer_init(struct renderer *renderer, struct kit *kit, struct renderer_load load)
{
    *renderer = (struct renderer){.kit = kit, .load = load};
    renderer->shadow_pass = create_pass(kit, "shadow map", SHADOW_SIZE, SHADOW_SIZE);
    renderer->main_pass = create_pass(kit, "forward", RENDERER_WIDTH, RENDERER_HEIGHT);
    renderer->picture = kit_buffer(kit, sizeof(uint32_t) * RENDERER_WIDTH * RENDERER_HEIGHT,
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    create_descriptors(renderer);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        renderer->main_pipelines[shape] = create_mesh_pipeline(renderer, shape, false);
        if (meshes[shape].shadow_pipeline)
            renderer->shadow_pipelines[shape] = create_mesh_pipeline(renderer, shape, true);
    }
    renderer->post_pipeline =
        kit_compute_pipeline_of(kit, post_comp, sizeof(post_comp), "glow and vignette");
}

static void bind(const struct renderer *renderer, VkCommandBuffer commands,
                 VkPipelineBindPoint point, VkPipeline pipeline, struct push push)
{
    VkPipelineLayout layout = renderer->kit->layout;
    push.steps = (push.steps * renderer->load.work_percent + 99) / 100;
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &renderer->descriptors, 0, NULL);
    vkCmdPushConstants(commands, layout, SHADER_STAGES, 0, sizeof(push), &push);
}

static void draw_pass(const struct renderer *renderer, VkCommandBuffer commands,
                      const struct kit_pass *pass, const VkPipeline *pipelines, float time)
{
    kit_begin_pass(commands, pass, 0);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        const struct mesh *mesh = &meshes[shape];
        if (pipelines[shape] == VK_NULL_HANDLE)
            continue;
        uint32_t extra = shape == SHAPE_SMOKE ? renderer->load.extra_smoke : 0;
        kit_begin_label(renderer->kit, commands, mesh->name);
        bind(renderer, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[shape],
             (struct push){mesh->cells, mesh->steps, time});
        vkCmdDraw(commands, 6 * mesh->cells * mesh->cells, mesh->instances + extra, 0, 0);
        kit_end_label(renderer->kit, commands);
    }
    kit_end_pass(commands, pass);
    kit_barrier(commands);
}

void renderer_record(const struct renderer *renderer, VkCommandBuffer commands, uint32_t frame)
{
    const struct kit *kit = renderer->kit;
    float time = (float)(frame % 600) / 10;

    kit_begin_label(kit, commands, "shadows");
    draw_pass(renderer, commands, &renderer->shadow_pass, renderer->shadow_pipelines, time);
    kit_end_label(kit, commands);

    kit_begin_label(kit, commands, "main");
    draw_pass(renderer, commands, &renderer->main_pass, renderer->main_pipelines, time);
    kit_end_label(kit, commands);

    kit_begin_label(kit, commands, "post-process");
    bind(renderer, commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->post_pipeline,
         (struct push){.steps = POST_STEPS});
    vkCmdDispatch(commands, RENDERER_WIDTH / POST_GROUP_SIDE, RENDERER_HEIGHT / POST_GROUP_SIDE, 1);
    kit_barrier(commands);
    kit_end_label(kit, commands);
}
