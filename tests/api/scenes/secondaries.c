/* Scenes with samples in secondary command buffers. */
#include <stdlib.h>

#include "tests/api/scenes/rig.h"

#define COUNTERS "gpu_time_ns,draws,ia_vertices,cs_invocations"

static struct kit_buffer arguments;

/*
 * Records a secondary with sample 1 around one indirect command, whose size comes from `arguments`.
 * The command is a draw if `pass` is given, and otherwise a dispatch.
 */
static VkCommandBuffer sampled_secondary(vktally_session session, uint32_t session_pass,
                                         VkCommandBufferUsageFlags usage,
                                         const struct kit_pass *pass)
{
    if (!arguments.handle) {
        arguments = kit_buffer(rig.kit, 64, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
        memcpy(arguments.data, (uint32_t[]){30, 1, 0, 0, 30, 1, 1}, 7 * sizeof(uint32_t));
    }
    VkCommandBuffer commands = kit_secondary(rig.kit, usage, pass, 0);
    OK(vktally_session_attach(session, commands, session_pass));
    OK(vktally_sample_begin(session, commands, 1));
    if (pass) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rig.pipeline);
        vkCmdDrawIndirect(commands, arguments.handle, 0, 1, 0);
    } else {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig.compute);
        vkCmdDispatchIndirect(commands, arguments.handle, 16);
    }
    OK(vktally_sample_end(session, commands, 1));
    kit_end(commands);
    return commands;
}

static void set_size(VkCommandBuffer commands, uint32_t size)
{
    kit_barrier(commands);
    vkCmdFillBuffer(commands, arguments.handle, 0, 4, size);
    vkCmdFillBuffer(commands, arguments.handle, 16, 4, size);
    kit_barrier(commands);
}

static void execute_in_pass(VkCommandBuffer commands, uint32_t count,
                            const VkCommandBuffer *secondaries)
{
    kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
    vkCmdExecuteCommands(commands, count, secondaries);
    kit_end_pass(commands, &rig.pass);
}

/*
 * A primary's sample has the counts of attached secondaries. An unattached one makes them absent.
 */
static void enclosed(void)
{
    rig_open(NULL);
    vktally_session session = rig_session(COUNTERS ",samples_passed", VKTALLY_PASSES_FEWEST);
    VkCommandBuffer attached = sampled_secondary(session, 0, 0, &rig.pass);
    VkCommandBuffer unattached = kit_secondary(rig.kit, 0, &rig.pass, 0);
    kit_draw(unattached, rig.pipeline, 300);
    kit_end(unattached);
    VkCommandBuffer commands = rig_attached(session, 0, ONE_TIME);
    OK(vktally_sample_begin(session, commands, 2));
    OK(vktally_sample_begin(session, commands, 3));
    execute_in_pass(commands, 1, &attached);
    rig_draw_in_pass(commands, 60);
    OK(vktally_sample_end(session, commands, 3));
    execute_in_pass(commands, 1, &unattached);
    OK(vktally_sample_end(session, commands, 2));
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    EQUAL(rig_value(session, 1, 0, "ia_vertices"), 30);
    EQUAL(rig_value(session, 3, 0, "ia_vertices"), 90);
    EQUAL(rig_value(session, 3, 0, "samples_passed"), 0);
    EQUAL(rig_value(session, 2, 0, "draws"), 3);
    KIT_EXPECT(rig_value(session, 2, 0, "gpu_time_ns") >= rig_value(session, 1, 0, "gpu_time_ns"));
    double value;
    GIVES(VKTALLY_NOT_MEASURED,
          vktally_sample_double(session, 2, 0, rig_counter("samples_passed"), &value));
    rig_close();
}

/*
 * repeated inside|outside: a secondary runs twice in each of two primaries, inside or outside
 * render passes. Both primaries are submitted together, twice, which gives 8 executions.
 */
static void repeated(void)
{
    rig_open(&(struct kit_options){.queue_count = 2});
    bool inside = strcmp(kit_argument(0, ""), "inside") == 0;
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary =
        sampled_secondary(session, 0, SIMULTANEOUS, inside ? &rig.pass : NULL);
    VkCommandBuffer primaries[2];
    for (uint32_t i = 0; i < 4; i++) {
        if (i % 2 == 0)
            primaries[i / 2] = kit_primary(rig.kit, 0);
        set_size(primaries[i / 2], 3 * (i + 1));
        if (inside)
            execute_in_pass(primaries[i / 2], 1, &secondary);
        else
            vkCmdExecuteCommands(primaries[i / 2], 1, &secondary);
        if (i % 2 == 1)
            kit_end(primaries[i / 2]);
    }
    for (uint32_t i = 0; i < 2; i++) {
        kit_submit(rig.kit->queues[i % rig.kit->queue_count].handle, 2, primaries, VK_NULL_HANDLE);
        KIT_CHECK(vkDeviceWaitIdle(rig.kit->device));
    }
    rig_finish(session);
    EQUAL(rig_executions(session, 1), 8);
    for (uint32_t i = 0; i < 8; i++) {
        uint32_t size = 3 * (i % 4 + 1);
        EQUAL(rig_value(session, 1, i, "ia_vertices"), inside ? size : 0);
        EQUAL(rig_value(session, 1, i, "cs_invocations"), inside ? 0 : size * KIT_GROUP_SIZE);
        double time = rig_value(session, 1, i, "gpu_time_ns");
        KIT_EXPECT(time > 0 || getenv("SHIM_FAMILIES"));
    }
    rig_close();
}

/* In each of two counter passes, two executions get new ids and two go to a copy of the session. */
static void renamed(void)
{
    rig_open(NULL);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_TIME_APART), copy;
    OK(vktally_session_copy(session, &copy));
    OK(vktally_session_begin(copy));
    for (uint32_t pass = 0; pass < 2; pass++) {
        VkCommandBuffer secondary = sampled_secondary(session, pass, SIMULTANEOUS, NULL);
        VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
        for (uint32_t i = 1; i <= 4; i++) {
            set_size(commands, i);
            vkCmdExecuteCommands(commands, 1, &secondary);
            if (i < 4)
                OK(vktally_rename_secondary(i < 3 ? session : copy, commands, secondary,
                                            IDS(10 * i)));
            else
                OK(vktally_rename_secondary(copy, commands, secondary, NULL, 0));
        }
        kit_end_and_run(rig.kit, commands);
    }
    rig_finish(session);
    rig_finish(copy);
    rig_expect_samples(session, IDS(10, 20));
    rig_expect_samples(copy, IDS(1, 30));
    GIVES(VKTALLY_ERROR_UNKNOWN_SAMPLE, vktally_sample_ready(session, 1));
    EQUAL(rig_value(session, 10, 0, "cs_invocations"), 1 * KIT_GROUP_SIZE);
    EQUAL(rig_value(session, 20, 0, "cs_invocations"), 2 * KIT_GROUP_SIZE);
    OK(vktally_session_destroy(session));
    EQUAL(rig_value(copy, 30, 0, "cs_invocations"), 3 * KIT_GROUP_SIZE);
    EQUAL(rig_value(copy, 1, 0, "cs_invocations"), 4 * KIT_GROUP_SIZE);
    rig_close();
}

/* The sample is in a secondary of a secondary, which runs in each of two render passes. */
static void nested(void)
{
#ifdef VK_EXT_nested_command_buffer
    VkPhysicalDeviceNestedCommandBufferFeaturesEXT nesting = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT,
        .nestedCommandBuffer = VK_TRUE,
        .nestedCommandBufferRendering = VK_TRUE,
        .nestedCommandBufferSimultaneousUse = VK_TRUE,
    };
    rig_open(&(struct kit_options){
        .extensions = KIT_NAMES(VK_EXT_NESTED_COMMAND_BUFFER_EXTENSION_NAME),
        .device_next = &nesting,
    });
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer inner = sampled_secondary(session, 0, SIMULTANEOUS, &rig.pass);
    VkCommandBuffer outer = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    OK(vktally_session_attach(session, outer, 0));
    OK(vktally_sample_begin(session, outer, 2));
    kit_draw(outer, rig.pipeline, 300);
    vkCmdExecuteCommands(outer, 1, &inner);
    OK(vktally_sample_end(session, outer, 2));
    kit_end(outer);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    for (uint32_t i = 1; i <= 2; i++) {
        set_size(commands, 3 * i);
        execute_in_pass(commands, 1, &outer);
    }
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    for (uint32_t i = 1; i <= 2; i++) {
        EQUAL(rig_value(session, 1, i - 1, "ia_vertices"), 3 * i);
        EQUAL(rig_value(session, 2, i - 1, "ia_vertices"), 300 + 3 * i);
    }
    rig_close();
#else
    kit_skip_headers();
#endif
}

static void expect_simultaneous_use_error(vktally_session session, uint32_t id, uint32_t execution)
{
    uint64_t value;
    GIVES(VKTALLY_ERROR_SIMULTANEOUS_USE,
          vktally_sample_uint64(session, id, execution, rig_counter("ia_vertices"), &value));
    GIVES(VKTALLY_ERROR_SIMULTANEOUS_USE,
          vktally_sample_uint64(session, id, execution, rig_counter("gpu_time_ns"), &value));
}

/*
 * suspended once|twice: two render passes, each suspended in one primary and resumed in the next. A
 * secondary runs in the first primary of each pair, or in both.
 */
static void suspended(void)
{
    rig_open(&(struct kit_options){.needs = KIT_DYNAMIC_RENDERING});
    bool twice = strcmp(kit_argument(0, ""), "twice") == 0;
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    rig.pass.inherited_how = KIT_RESUMING | KIT_SUSPENDING;
    VkCommandBuffer secondary = sampled_secondary(session, 0, SIMULTANEOUS, &rig.pass);
    VkCommandBuffer primaries[4];
    for (uint32_t i = 0; i < 4; i++) {
        primaries[i] = rig_attached(session, 0, ONE_TIME);
        bool is_first = i % 2 == 0;
        if (is_first) {
            OK(vktally_sample_begin(session, primaries[i], 10 + i));
            kit_begin_pass(primaries[i], &rig.pass, KIT_SUSPENDING);
            kit_end_pass(primaries[i], &rig.pass);
        } else {
            OK(vktally_sample_continue(session, primaries[i], 10 + i - 1));
        }
        if (is_first || twice) {
            kit_begin_pass(primaries[i], &rig.pass, KIT_SECONDARIES | rig.pass.inherited_how);
            vkCmdExecuteCommands(primaries[i], 1, &secondary);
            kit_end_pass(primaries[i], &rig.pass);
        }
        if (!is_first) {
            kit_begin_pass(primaries[i], &rig.pass, KIT_RESUMING);
            kit_draw(primaries[i], rig.pipeline, 300);
            kit_end_pass(primaries[i], &rig.pass);
            OK(vktally_sample_end(session, primaries[i], 10 + i - 1));
        }
        kit_end(primaries[i]);
    }
    kit_submit(rig.kit->queue, 4, primaries, VK_NULL_HANDLE);
    rig_finish(session);
    for (uint32_t i = 0; i < 2; i++) {
        EQUAL(rig_value(session, 1, twice ? 2 * i : i, "ia_vertices"), 30);
        EQUAL(rig_value(session, 10 + 2 * i, 0, "draws"), twice ? 3 : 2);
        if (twice) {
            uint64_t value;
            GIVES(VKTALLY_ERROR_SIMULTANEOUS_USE,
                  vktally_sample_uint64(session, 1, 2 * i + 1, rig_counter("ia_vertices"), &value));
            EQUAL(rig_value(session, 1, 2 * i + 1, "draws"), 1);
            (void)rig_value(session, 1, 2 * i + 1, "gpu_time_ns");
        } else {
            EQUAL(rig_value(session, 10 + 2 * i, 0, "ia_vertices"), 330);
        }
    }
    rig_close();
}

/*
 * Two pairs of primaries. The second of each resumes a render pass, runs one secondary in it, and
 * another in the next render pass. The first runs that other one before it suspends.
 */
static void after_resuming(void)
{
    rig_open(&(struct kit_options){.needs = KIT_DYNAMIC_RENDERING});
    vktally_session sessions[2];
    VkCommandBuffer secondaries[2], primaries[4];
    for (uint32_t i = 0; i < 2; i++) {
        sessions[i] = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
        rig.pass.inherited_how = i ? KIT_RESUMING : 0;
        secondaries[i] = sampled_secondary(sessions[i], 0, SIMULTANEOUS, &rig.pass);
    }
    for (uint32_t i = 0; i < 4; i++) {
        primaries[i] = kit_primary(rig.kit, ONE_TIME);
        if (i % 2 == 1) {
            kit_begin_pass(primaries[i], &rig.pass, KIT_SECONDARIES | KIT_RESUMING);
            vkCmdExecuteCommands(primaries[i], 1, &secondaries[1]);
            kit_end_pass(primaries[i], &rig.pass);
        }
        set_size(primaries[i], 3 * (i + 1));
        execute_in_pass(primaries[i], 1, &secondaries[0]);
        if (i % 2 == 0) {
            kit_begin_pass(primaries[i], &rig.pass, KIT_SUSPENDING);
            kit_end_pass(primaries[i], &rig.pass);
        }
        kit_end(primaries[i]);
    }
    kit_submit(rig.kit->queue, 4, primaries, VK_NULL_HANDLE);
    rig_finish(sessions[0]);
    rig_finish(sessions[1]);
    for (uint32_t i = 0; i < 4; i++)
        EQUAL(rig_value(sessions[0], 1, i, "ia_vertices"), 3 * (i + 1));
    for (uint32_t i = 0; i < 2; i++)
        EQUAL(rig_value(sessions[1], 1, i, "ia_vertices"), 3 * (2 * i + 1));
    rig_close();
}

/* A submit batch that waits until the timeline semaphore reaches `turn`, and then raises it. */
static VkSubmitInfo in_turn(VkTimelineSemaphoreSubmitInfo *values, const VkSemaphore *timeline,
                            uint32_t turn, const VkCommandBuffer *commands)
{
    static const uint64_t turns[] = {0, 1, 2, 3};
    static const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    *values = (VkTimelineSemaphoreSubmitInfo){
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        NULL,
        1,
        &turns[turn],
        1,
        &turns[turn + 1],
    };
    return (VkSubmitInfo){
        VK_STRUCTURE_TYPE_SUBMIT_INFO, values, 1, timeline, &stage, 1, commands, 1, timeline,
    };
}

/*
 * two-queues ordered|overlapping: two queues run the same secondary. The shim runs one command
 * buffer at a time, so to overlap, the second queue's submit runs between two batches of the first.
 */
static void two_queues(void)
{
    rig_open(&(struct kit_options){.queue_count = 2, .needs = KIT_TIMELINE});
    bool overlapping = strcmp(kit_argument(0, ""), "overlapping") == 0;
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = sampled_secondary(session, 0, SIMULTANEOUS, &rig.pass);
    VkCommandBuffer primaries[3];
    VkSemaphore timeline = kit_timeline(rig.kit);
    VkTimelineSemaphoreSubmitInfo values[3];
    VkSubmitInfo batches[3];
    for (uint32_t i = 0; i < 3; i++) {
        primaries[i] = kit_primary(rig.kit, ONE_TIME);
        kit_dispatch(primaries[i], rig.compute, 1);
        execute_in_pass(primaries[i], 1, &secondary);
        kit_end(primaries[i]);
        uint32_t turn = overlapping && i > 0 ? 3 - i : i;
        batches[i] = in_turn(&values[i], &timeline, turn, &primaries[i]);
    }
    KIT_CHECK(vkQueueSubmit(rig.kit->queues[1].handle, 1, &batches[2], VK_NULL_HANDLE));
    KIT_CHECK(vkQueueSubmit(rig.kit->queues[0].handle, 2, batches, VK_NULL_HANDLE));
    rig_finish(session);
    for (uint32_t i = 0; i < 3; i++) {
        if (overlapping)
            expect_simultaneous_use_error(session, 1, i);
        else
            EQUAL(rig_value(session, 1, i, "ia_vertices"), 30);
    }
    rig_close();
}

const struct kit_scene secondary_scenes[] = {
    {"enclosed", enclosed},     {"repeated", repeated},
    {"renamed", renamed},       {"nested", nested},
    {"suspended", suspended},   {"after-resuming", after_resuming},
    {"two-queues", two_queues}, {0},
};
