/*
 * Programs that break one rule each, to show that the shim reports it. With the argument
 * "mended" each keeps the rule, to show that the report has no other cause.
 */
#include "tests/shim/scenes/stage.h"

#include <stdlib.h>

#define SLOTS 8
#define BOTTOM VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT

struct desk {
    struct kit *kit;
    VkQueryPool times;
    VkCommandBuffer commands; /* begun, with all slots reset */
    bool mended;
};

static struct desk desk_create(struct kit_options options)
{
    struct desk desk = {.kit = kit_create(&options), .mended = has_argument("mended")};
    desk.times = kit_query_pool(desk.kit, VK_QUERY_TYPE_TIMESTAMP, SLOTS, 0);
    desk.commands = kit_primary(desk.kit, 0);
    vkCmdResetQueryPool(desk.commands, desk.times, 0, SLOTS);
    return desk;
}

static void desk_run(const struct desk *desk)
{
    kit_end_and_run(desk->kit, desk->commands);
    kit_destroy(desk->kit);
}

/* [dynamic] [version2] [secondary] [downwards] */
static void multiview_overlap(void)
{
    struct desk desk =
        desk_create((struct kit_options){.needs = KIT_MULTIVIEW | KIT_DYNAMIC_RENDERING});
    struct kit_pass pass =
        kit_pass(desk.kit, &(struct kit_pass_options){.views = 3,
                                                      .dynamic = has_argument("dynamic"),
                                                      .version2 = has_argument("version2")});
    bool secondary = has_argument("secondary");
    kit_begin_pass(desk.commands, &pass, secondary ? KIT_SECONDARIES : 0);
    VkCommandBuffer writer = secondary ? kit_secondary(desk.kit, 0, &pass, 0) : desk.commands;
    uint32_t higher = desk.mended ? 3 : 2;
    vkCmdWriteTimestamp(writer, BOTTOM, desk.times, has_argument("downwards") ? higher : 0);
    vkCmdWriteTimestamp(writer, BOTTOM, desk.times, has_argument("downwards") ? 0 : higher);
    if (secondary) {
        kit_end(writer);
        vkCmdExecuteCommands(desk.commands, 1, &writer);
    }
    kit_end_pass(desk.commands, &pass);
    desk_run(&desk);
}

/* The second execution of a buffer finds its slot written. */
static void not_reset(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    kit_end_and_run(desk.kit, desk.commands);
    kit_begin(desk.commands, 0);
    if (desk.mended)
        vkCmdResetQueryPool(desk.commands, desk.times, 0, 1);
    vkCmdWriteTimestamp(desk.commands, BOTTOM, desk.times, 0);
    kit_end_and_run(desk.kit, desk.commands);
    kit_run(desk.kit, desk.commands);
    kit_destroy(desk.kit);
}

static void never_written(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    vkCmdWriteTimestamp(desk.commands, BOTTOM, desk.times, 0);
    vkCmdCopyQueryPoolResults(desk.commands, desk.times, 0, desk.mended ? 1 : 2,
                              kit_buffer(desk.kit, 64, 0).handle, 0, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    desk_run(&desk);
}

static void secondaries_only(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    struct kit_pass pass = kit_pass(desk.kit, NULL);
    kit_begin_pass(desk.commands, &pass, desk.mended ? 0 : KIT_SECONDARIES);
    vkCmdWriteTimestamp(desk.commands, BOTTOM, desk.times, 0);
    kit_end_pass(desk.commands, &pass);
    desk_run(&desk);
}

/* reset|copy|timestamp|occlusion: recorded for the second family. */
static void wrong_family(void)
{
    struct desk desk = desk_create((struct kit_options){.all_families = true});
    VkCommandBuffer commands = kit_command_buffer(desk.kit, desk.kit->queues[!desk.mended].pool,
                                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, 0);
    if (has_argument("reset"))
        vkCmdResetQueryPool(commands, desk.times, 0, 1);
    if (has_argument("copy"))
        vkCmdCopyQueryPoolResults(commands, desk.times, 0, 1, kit_buffer(desk.kit, 64, 0).handle, 0,
                                  sizeof(uint32_t), 0);
    if (has_argument("timestamp"))
        vkCmdWriteTimestamp(commands, BOTTOM, desk.times, 0);
    if (has_argument("occlusion"))
        vkCmdBeginQuery(commands, kit_query_pool(desk.kit, VK_QUERY_TYPE_OCCLUSION, 1, 0), 0, 0);
    desk_run(&desk);
}

static void protected_timestamp(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    VkCommandPool pool =
        kit_pool(desk.kit, 0, desk.mended ? 0 : VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
    VkCommandBuffer commands = kit_command_buffer(desk.kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, 0);
    vkCmdWriteTimestamp(commands, BOTTOM, desk.times, 0);
    desk_run(&desk);
}

static void outside_pool(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    vkCmdWriteTimestamp(desk.commands, BOTTOM, desk.times, desk.mended ? SLOTS - 1 : SLOTS);
    desk_run(&desk);
}

static void host_reset(void)
{
    struct desk desk = desk_create(
        (struct kit_options){.needs = has_argument("mended") ? KIT_HOST_QUERY_RESET : 0});
    vkResetQueryPool(desk.kit->device, desk.times, 0, 1);
    desk_run(&desk);
}

static void signalled_fence(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    VkFence fence = kit_fence(desk.kit);
    kit_submit(desk.kit->queue, 0, NULL, fence);
    if (desk.mended)
        kit_wait(desk.kit, fence);
    kit_submit(desk.kit->queue, 0, NULL, fence);
    desk_run(&desk);
}

static void leak(void)
{
    struct desk desk = desk_create((struct kit_options){0});
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    KIT_CHECK(vkCreateFence(desk.kit->device, &info, NULL, &fence));
    if (desk.mended)
        vkDestroyFence(desk.kit->device, fence, NULL);
    desk_run(&desk);
    /* Ends before a sanitizer reports the same leak. */
    _Exit(0);
}

static void novel_draw(void)
{
    struct desk desk = desk_create((struct kit_options){.features.pipelineStatisticsQuery = true});
    VkQueryPool pool =
        kit_query_pool(desk.kit, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                       desk.mended ? VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT
                                   : VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT);
    VkCommandBuffer commands = kit_primary(desk.kit, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    ((shim_novel_draw_function)kit_proc(desk.kit, "vkCmdDrawNovelSHIM"))(commands, 3, 0, 0, 0, 0, 0,
                                                                         0, 0, 0);
    desk_run(&desk);
}

static VkQueryPool counter_pool(struct kit *kit, uint32_t first, uint32_t count)
{
    const uint32_t indices[] = {first, first + 1, first + 2};
    VkQueryPoolPerformanceCreateInfoKHR counters = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .counterIndexCount = count,
        .pCounterIndices = indices,
    };
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &counters,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = 1};
    VkQueryPool pool;
    KIT_CHECK(vkCreateQueryPool(kit->device, &info, NULL, &pool));
    kit_own(kit, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool);
    return pool;
}

/* lock|passes|scope|pools|results */
static void wrong_counters(void)
{
    enum {
        PASS_VERTICES = 6
    };
    VkPhysicalDevicePerformanceQueryFeaturesKHR feature = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        .performanceCounterQueryPools = VK_TRUE,
    };
    struct desk desk = desk_create((struct kit_options){
        .extensions = KIT_NAMES(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME), .device_next = &feature});
    struct kit *kit = desk.kit;
    bool locks = desk.mended || !has_argument("lock");
    VkAcquireProfilingLockInfoKHR lock = {.sType =
                                              VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
    if (locks)
        KIT_CHECK(KIT_PROC(kit, vkAcquireProfilingLockKHR)(kit->device, &lock));

    VkQueryPool pool = counter_pool(kit, !desk.mended && has_argument("scope") ? PASS_VERTICES : 0,
                                    !desk.mended && has_argument("passes") ? 3 : 1);
    struct kit_pass pass = kit_pass(kit, NULL);
    VkCommandBuffer commands = kit_primary(kit, 0);
    kit_begin_pass(commands, &pass, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
    if (!desk.mended && has_argument("pools"))
        vkCmdBeginQuery(commands, counter_pool(kit, 0, 1), 0, 0);
    VkPerformanceCounterResultKHR results[3];
    VkFlags flags = !desk.mended && has_argument("results") ? VK_QUERY_RESULT_64_BIT : 0;
    KIT_EXPECT(vkGetQueryPoolResults(kit->device, pool, 0, 1, sizeof results, results,
                                     sizeof results, flags) == VK_NOT_READY);
    if (locks)
        KIT_PROC(kit, vkReleaseProfilingLockKHR)(kit->device);
    desk_run(&desk);
}

const struct kit_scene mistake_scenes[] = {
    {"multiview-overlap", multiview_overlap},
    {"not-reset", not_reset},
    {"never-written", never_written},
    {"secondaries-only", secondaries_only},
    {"wrong-family", wrong_family},
    {"protected-timestamp", protected_timestamp},
    {"outside-pool", outside_pool},
    {"host-reset", host_reset},
    {"signalled-fence", signalled_fence},
    {"leak", leak},
    {"novel-draw", novel_draw},
    {"wrong-counters", wrong_counters},
    {0},
};
