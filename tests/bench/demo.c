/*
 * bench-demo: the demo scene for scripts/bench, as server.h says.
 *
 *     bench-demo demo PERCENT   draws its frames, with the shaders' loops scaled as by --work
 *     bench-demo pipelines      in place of a frame, creates the water's modules and its pipeline
 */
#include <stdlib.h>
#include <string.h>

#include "examples/demo/renderer.h"
#include "tests/bench/server.h"

enum {
    SPIRV_HEADER_WORDS = 5,
    OP_TYPE_FLOAT = 22,
    OP_CONSTANT = 43
};

struct demo {
    struct kit *kit;
    struct renderer renderer;
    VkCommandBuffer commands;
    VkFence fence;
    uint32_t frame;
};

static void draw_frame(void *scene, uint64_t times_ns[PART_COUNT])
{
    struct demo *demo = scene;
    uint64_t begin = server_now_ns();
    kit_begin(demo->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    renderer_record(&demo->renderer, demo->commands, demo->frame++);
    kit_end(demo->commands);
    kit_submit(demo->kit->queue, 1, &demo->commands, demo->fence);
    kit_wait(demo->kit, demo->fence);
    times_ns[PART_FRAME] = server_now_ns() - begin;
}

/* A copy for free(), whose last float constant is slightly changed, so no driver has it cached. */
static uint32_t *make_variant(struct renderer_code code, uint32_t variant)
{
    uint32_t *words = memcpy(kit_allocate(code.size, 1), code.words, code.size);
    uint32_t float_type = 0, *constant = NULL;
    for (size_t at = SPIRV_HEADER_WORDS; at < code.size / sizeof(*words); at += words[at] >> 16) {
        uint32_t opcode = words[at] & 0xffff;
        if (opcode == OP_TYPE_FLOAT)
            float_type = words[at + 1];
        else if (opcode == OP_CONSTANT && words[at + 1] == float_type)
            constant = &words[at + 3];
    }
    KIT_EXPECT(constant);
    *constant += variant;
    return words;
}

static void create_pipeline(void *scene, uint64_t times_ns[PART_COUNT])
{
    struct demo *demo = scene;
    VkDevice device = demo->kit->device;
    const struct renderer_code code[] = {renderer_vertex_code(),
                                         renderer_fragment_code(SHAPE_WATER)};
    VkPipelineShaderStageCreateInfo stages[KIT_COUNT(code)];
    uint32_t *words[KIT_COUNT(code)];
    demo->frame++;
    for (size_t i = 0; i < KIT_COUNT(code); i++) {
        words[i] = make_variant(code[i], demo->frame);
        stages[i] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
            .pName = "main",
        };
    }
    struct kit_graphics graphics;
    kit_graphics_init(&graphics, demo->kit, &demo->renderer.main_pass, stages, KIT_COUNT(stages));

    uint64_t begin = server_now_ns();
    for (size_t i = 0; i < KIT_COUNT(code); i++) {
        VkShaderModuleCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
            .codeSize = code[i].size,
            .pCode = words[i],
        };
        KIT_CHECK(vkCreateShaderModule(device, &info, NULL, &stages[i].module));
    }
    VkPipeline pipeline;
    KIT_CHECK(
        vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &graphics.info, NULL, &pipeline));
    times_ns[PART_FRAME] = server_now_ns() - begin;

    vkDestroyPipeline(device, pipeline, NULL);
    for (size_t i = 0; i < KIT_COUNT(code); i++) {
        vkDestroyShaderModule(device, stages[i].module, NULL);
        free(words[i]);
    }
}

static void serve(void (*draw)(void *, uint64_t *))
{
    struct renderer_load load = {.work_percent = kit_number(0, 100)};
    struct demo demo = {.kit =
                            kit_create(&(struct kit_options){.api_version = VK_API_VERSION_1_2})};
    renderer_init(&demo.renderer, demo.kit, load);
    demo.commands =
        kit_command_buffer(demo.kit, demo.kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    demo.fence = kit_fence(demo.kit);
    server_run(demo.kit, &(struct server){.scene = &demo, .draw = draw});
    kit_destroy(demo.kit);
}

static void serve_frames(void)
{
    serve(draw_frame);
}

static void serve_pipelines(void)
{
    serve(create_pipeline);
}

int main(int argc, char **argv)
{
    const struct kit_scene scenes[] = {{"demo", serve_frames}, {"pipelines", serve_pipelines}, {0}};
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
