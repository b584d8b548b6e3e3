/* Other shader stages, and other ways to get to a draw or a dispatch. */
#include "tests/apps/scenes/scenes.h"

#include <inttypes.h>
#include <stdio.h>

#include "double.geom.h"
#include "feedback.vert.h"
#include "flat.tesc.h"
#include "flat.tese.h"
#include "pair.task.h"
#include "plain.vert.h"
#include "triangle.mesh.h"

#define STAGE(kit, bit, code) kit_stage((kit), VK_SHADER_STAGE_##bit, (code), sizeof(code))

static VkPipeline create_pipeline(struct kit *kit, const struct kit_pass *pass, const char *name,
                                  const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    return kit_pipeline(
        kit, pass,
        &(struct kit_pipeline_options){.name = name, .stages = stages, .stage_count = count});
}

/* Ten triangles that a geometry shader doubles, then four patches that stay one triangle each. */
static void geometry_and_tessellation(void)
{
    struct kit *kit = kit_create(&(struct kit_options){
        .features = {.geometryShader = VK_TRUE, .tessellationShader = VK_TRUE},
    });
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipelineShaderStageCreateInfo vertex = STAGE(kit, VERTEX_BIT, plain_vert);
    VkPipelineShaderStageCreateInfo geometry[] = {vertex, STAGE(kit, GEOMETRY_BIT, double_geom)};
    VkPipelineShaderStageCreateInfo tessellation[] = {
        vertex,
        STAGE(kit, TESSELLATION_CONTROL_BIT, flat_tesc),
        STAGE(kit, TESSELLATION_EVALUATION_BIT, flat_tese),
    };
    VkCommandBuffer commands = kit_primary(kit, 0);
    kit_begin_pass(commands, &pass, 0);
    kit_draw(commands, create_pipeline(kit, &pass, "geometry", geometry, 2), 30);
    kit_draw(commands, create_pipeline(kit, &pass, "tessellation", tessellation, 3), 12);
    kit_end_pass(commands, &pass);
    kit_end_and_run(kit, commands);
    kit_destroy(kit);
}

/* In one pass: 30 vertices, mesh draws of 3, 5 and 7 task groups, 60 vertices. A task group has 2
 * invocations and starts 2 mesh groups of 3. The program leaves meshShaderQueries off. */
static void mesh(void)
{
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        .pNext =
            &(VkPhysicalDeviceMaintenance4Features){
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, NULL, VK_TRUE},
        .taskShader = VK_TRUE,
        .meshShader = VK_TRUE,
    };
    struct kit *kit = kit_create(&(struct kit_options){
        .extensions = KIT_NAMES("VK_EXT_mesh_shader", "VK_KHR_draw_indirect_count"),
        .device_next = &features,
    });
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipeline plain = kit_pipeline(kit, &pass, &(struct kit_pipeline_options){.name = "plain"});
    VkPipelineShaderStageCreateInfo stages[] = {STAGE(kit, TASK_BIT_EXT, pair_task),
                                                STAGE(kit, MESH_BIT_EXT, triangle_mesh)};
    /* Two draws, whose last word is also the count 1. */
    const VkDrawMeshTasksIndirectCommandEXT draws[] = {{5, 1, 1}, {7, 1, 1}};
    VkBuffer indirect =
        scene_buffer(kit, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, draws, sizeof(draws)).handle;

    VkCommandBuffer commands = kit_primary(kit, 0);
    kit_begin_pass(commands, &pass, 0);
    kit_draw(commands, plain, 30);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(kit, &pass, "mesh", stages, 2));
    KIT_PROC(kit, vkCmdDrawMeshTasksEXT)(commands, 3, 1, 1);
    KIT_PROC(kit, vkCmdDrawMeshTasksIndirectEXT)(commands, indirect, 0, 1, sizeof(*draws));
    KIT_PROC(kit, vkCmdDrawMeshTasksIndirectCountEXT)
    (commands, indirect, sizeof(*draws), indirect, sizeof(draws) - 4, 1, sizeof(*draws));
    kit_draw(commands, plain, 60);
    kit_end_pass(commands, &pass);
    kit_end_and_run(kit, commands);
    kit_destroy(kit);
}

/* Draws of 30 and 60 vertices into a feedback buffer, under the program's own stream query, which
 * it prints. Then a draw of those 90 by their byte count, one of 12 under an indexed statistics
 * query, and one of 3 vertices. */
static void transform_feedback(void)
{
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT,
        .transformFeedback = VK_TRUE,
    };
    struct kit *kit = kit_create(&(struct kit_options){
        .extensions = KIT_NAMES("VK_EXT_transform_feedback"),
        .device_next = &features,
        .features.pipelineStatisticsQuery = VK_TRUE,
    });
    struct kit_pass pass = kit_pass(kit, NULL);
    VkPipelineShaderStageCreateInfo stage = STAGE(kit, VERTEX_BIT, feedback_vert);
    VkPipeline plain = kit_pipeline(kit, &pass, NULL);
    VkBuffer written =
        kit_buffer(kit, 4096, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT).handle;
    VkBuffer counter = kit_buffer(kit, 4,
                                  VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
                                      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
                           .handle;
    VkQueryPool stream = kit_query_pool(kit, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1, 0);
    VkQueryPool statistics =
        kit_query_pool(kit, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                       VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT);
    const VkDeviceSize start = 0;

    VkCommandBuffer commands = kit_primary(kit, 0);
    vkCmdResetQueryPool(commands, stream, 0, 1);
    vkCmdResetQueryPool(commands, statistics, 0, 1);
    kit_begin_pass(commands, &pass, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(kit, &pass, "feedback", &stage, 1));
    KIT_PROC(kit, vkCmdBindTransformFeedbackBuffersEXT)
    (commands, 0, 1, &written, &start, &(VkDeviceSize){4096});
    KIT_PROC(kit, vkCmdBeginQueryIndexedEXT)(commands, stream, 0, 0, 0);
    KIT_PROC(kit, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    kit_draw(commands, VK_NULL_HANDLE, 30);
    kit_draw(commands, VK_NULL_HANDLE, 60);
    KIT_PROC(kit, vkCmdEndTransformFeedbackEXT)(commands, 0, 1, &counter, &start);
    KIT_PROC(kit, vkCmdEndQueryIndexedEXT)(commands, stream, 0, 0);
    kit_end_pass(commands, &pass);

    kit_barrier(commands);
    kit_begin_pass(commands, &pass, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, plain);
    KIT_PROC(kit, vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, counter, 0, 0, sizeof(float));
    KIT_PROC(kit, vkCmdBeginQueryIndexedEXT)(commands, statistics, 0, 0, 0);
    kit_draw(commands, VK_NULL_HANDLE, 12);
    KIT_PROC(kit, vkCmdEndQueryIndexedEXT)(commands, statistics, 0, 0);
    kit_draw(commands, VK_NULL_HANDLE, 3);
    kit_end_pass(commands, &pass);
    kit_end_and_run(kit, commands);

    uint64_t values[3];
    KIT_CHECK(
        vkGetQueryPoolResults(kit->device, stream, 0, 1, 16, values, 16, VK_QUERY_RESULT_64_BIT));
    KIT_CHECK(vkGetQueryPoolResults(kit->device, statistics, 0, 1, 8, &values[2], 8,
                                    VK_QUERY_RESULT_64_BIT));
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", values[0], values[1], values[2]);
    kit_destroy(kit);
}

const struct kit_scene shader_scenes[] = {
    {"geometry_and_tessellation", geometry_and_tessellation},
    {"mesh", mesh},
    {"transform_feedback", transform_feedback},
    {0},
};
