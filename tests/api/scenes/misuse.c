/* Makes every misuse in the middle of valid work, whose counts show that it changed nothing. */
#include "tests/api/scenes/rig.h"

#define FAILS(name, call) GIVES(VKTALLY_ERROR_##name, call)

static uint32_t enabled_count(vktally_session session)
{
    uint32_t count;
    OK(vktally_session_counters(session, NULL, 0, &count));
    return count;
}

static void choosing(void)
{
    rig_open(NULL);
    vktally_session session;
    uint32_t list[1], count;
    FAILS(NULL_ARGUMENT, vktally_session_create(rig.device, NULL));
    FAILS(INVALID_ARGUMENT, vktally_device_set_clocks(rig.device, (vktally_clock_mode)9));
    FAILS(UNKNOWN_COUNTER, vktally_counter_describe(rig.device, 9999, &(vktally_counter_info){0}));
    OK(vktally_session_create(rig.device, &session));
    FAILS(NO_COUNTERS, vktally_session_begin(session));
    FAILS(SESSION_NOT_BEGUN, vktally_session_end(session));
    FAILS(SESSION_NOT_BEGUN, vktally_session_ready(session));
    FAILS(NULL_ARGUMENT, vktally_session_enable(session, NULL));
    FAILS(UNKNOWN_COUNTER, vktally_session_enable(session, "draws,ia_vertexes"));
    KIT_EXPECT(rig_logged("ia_vertices"));
    FAILS(UNKNOWN_COUNTER, vktally_session_enable(session, "hw_cycles"));
    KIT_EXPECT(rig_logged("VKTALLY_COUNTERS=hardware"));
    FAILS(COUNTER_NOT_OFFERED, vktally_session_enable(session, "draws,mesh_invocations"));
    FAILS(FRAMES_ONLY, vktally_session_enable(session, "draws,cpu_time_ns"));
    FAILS(FRAMES_ONLY, vktally_session_set_counter(session, rig_counter("cpu_time_ns"), VK_TRUE));
    FAILS(INVALID_ARGUMENT, vktally_session_set_strategy(session, (vktally_strategy)3));
    EQUAL(enabled_count(session), 0);

    OK(vktally_session_enable(session, "time,commands"));
    OK(vktally_session_disable(session, "dispatches"));
    OK(vktally_session_set_counter(session, rig_counter("ia_vertices"), VK_TRUE));
    FAILS(BUFFER_TOO_SMALL, vktally_session_counters(session, list, 1, &count));
    KIT_EXPECT(count == 3 && list[0] == 0);
    FAILS(NULL_ARGUMENT, vktally_session_counters(session, NULL, 3, &count));
    FAILS(UNKNOWN_PASS, vktally_session_pass_counters(session, 1, NULL, 0, &count));
    OK(vktally_session_begin(session));
    FAILS(SESSION_RUNNING, vktally_session_begin(session));
    FAILS(SESSION_RUNNING, vktally_session_enable(session, "all"));
    FAILS(SESSION_RUNNING, vktally_session_set_counter(session, 0, VK_FALSE));
    FAILS(SESSION_RUNNING, vktally_session_set_strategy(session, VKTALLY_PASSES_ONE_EACH));
    FAILS(SESSION_RUNNING, vktally_session_wait(session, 1));
    OK(vktally_session_end(session));
    FAILS(SESSION_ENDED, vktally_session_end(session));
    FAILS(SESSION_ENDED, vktally_session_disable(session, "all"));
    FAILS(SESSION_ENDED, vktally_session_begin(session));
    EQUAL(enabled_count(session), 3);

    OK(vktally_session_destroy(session));
    FAILS(INVALID_HANDLE, vktally_session_begin(session));
    FAILS(INVALID_HANDLE, vktally_session_destroy(session));
    rig_close();
}

static void sampling(void)
{
    rig_open(NULL);
    struct kit *other = kit_create_beside(rig.kit, NULL);
    vktally_session session = rig_session("gpu_time_ns,cs_invocations", VKTALLY_PASSES_TIME_APART);
    VkCommandBuffer first =
        kit_command_buffer(rig.kit, rig.kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    FAILS(UNKNOWN_COMMAND_BUFFER, vktally_session_attach(session, VK_NULL_HANDLE, 0));
    FAILS(UNKNOWN_COMMAND_BUFFER, vktally_session_attach(session, kit_primary(other, 0), 0));
    FAILS(NOT_RECORDING, vktally_session_attach(session, first, 0));
    kit_begin(first, 0);
    FAILS(NOT_ATTACHED, vktally_sample_begin(session, first, 1));
    FAILS(UNKNOWN_PASS, vktally_session_attach(session, first, 2));
    OK(vktally_session_attach(session, first, 1));
    FAILS(ALREADY_ATTACHED, vktally_session_attach(session, first, 0));

    OK(vktally_sample_begin(session, first, 1));
    FAILS(DUPLICATE_ID, vktally_sample_begin(session, first, 1));
    FAILS(NOT_OPEN, vktally_sample_end(session, first, 2));
    FAILS(ALREADY_OPEN, vktally_sample_continue(session, first, 1));
    FAILS(UNKNOWN_SAMPLE, vktally_sample_continue(session, first, 2));
    OK(vktally_sample_begin(session, first, 77));
    kit_dispatch(first, rig.compute, 2);
    FAILS(NOT_INNERMOST, vktally_sample_end(session, first, 1));
    OK(vktally_sample_end(session, first, 77));
    VkCommandBuffer second = rig_attached(session, 1, 0);
    VkCommandBuffer secondary = kit_secondary(rig.kit, 0, NULL, 0);
    OK(vktally_session_attach(session, secondary, 1));
    FAILS(NOT_PRIMARY, vktally_sample_continue(session, secondary, 1));
    KIT_CHECK(vkResetCommandBuffer(secondary, 0));
    FAILS(NOT_OPEN, vktally_sample_continue(session, second, 77));
    OK(vktally_sample_continue(session, second, 1));
    FAILS(NOT_OPEN, vktally_sample_end(session, first, 1));
    FAILS(STILL_OPEN, vktally_session_end(session));
    kit_dispatch(second, rig.compute, 3);
    OK(vktally_sample_end(session, second, 1));
    kit_end_and_run(rig.kit, first);
    kit_end_and_run(rig.kit, second);
    FAILS(NOT_RECORDING, vktally_sample_begin(session, first, 5));

    VkCommandBuffer timed = rig_attached(session, 0, 0);
    rig_sample_dispatch(session, timed, 1, 3);
    vktally_sample_mismatch at;
    FAILS(PASS_MISMATCH, vktally_session_check(session, &at));
    KIT_EXPECT(at.id == 77 && at.pass_with == 1 && at.pass_without == 0);
    FAILS(PASS_MISMATCH, vktally_session_end(session));
    KIT_EXPECT(rig_logged("sample 77 is in pass 1 but not in pass 0"));
    rig_sample_dispatch(session, timed, 77, 2);

    /* Resetting a command buffer that was never submitted frees its sample ids. */
    KIT_CHECK(vkResetCommandBuffer(timed, 0));
    FAILS(NOT_SUBMITTED, vktally_sample_wait(session, 77, VKTALLY_FOREVER));
    kit_begin(timed, 0);
    OK(vktally_session_attach(session, timed, 0));
    rig_sample_dispatch(session, timed, 1, 3);
    rig_sample_dispatch(session, timed, 77, 2);
    OK(vktally_session_end(session));
    FAILS(SESSION_ENDED, vktally_sample_begin(session, timed, 5));
    kit_end_and_run(rig.kit, timed);
    OK(vktally_session_wait(session, MINUTE_NS));

    vktally_value values[2];
    double value;
    FAILS(UNKNOWN_PASS, vktally_session_pass_ready(session, 2));
    FAILS(UNKNOWN_SAMPLE, vktally_sample_read(session, 2, 0, values, sizeof(values)));
    FAILS(UNKNOWN_EXECUTION, vktally_sample_read(session, 1, 1, values, sizeof(values)));
    FAILS(BUFFER_TOO_SMALL, vktally_sample_read(session, 1, 0, values, sizeof(values) - 1));
    FAILS(NULL_ARGUMENT, vktally_sample_read(session, 1, 0, NULL, 0));
    FAILS(NULL_ARGUMENT, vktally_sample_uint64(session, 1, 0, 0, NULL));
    FAILS(COUNTER_NOT_ENABLED, vktally_sample_double(session, 1, 0, rig_counter("draws"), &value));
    FAILS(UNKNOWN_COUNTER, vktally_sample_double(session, 1, 0, UINT32_MAX, &value));
    rig_expect_samples(session, IDS(1, 77));
    EQUAL(rig_value(session, 1, 0, "cs_invocations"), 5 * KIT_GROUP_SIZE);
    EQUAL(rig_value(session, 77, 0, "cs_invocations"), 2 * KIT_GROUP_SIZE);

    /* Destroying a device also destroys its handles. */
    vktally_device gone;
    OK(vktally_device_open(other->device, vkGetDeviceProcAddr, &gone));
    OK(vktally_session_create(gone, &session));
    kit_destroy(other);
    FAILS(INVALID_HANDLE, vktally_session_reset(session));
    FAILS(INVALID_HANDLE, vktally_session_create(gone, &session));
    rig_close();
}

static void renaming(void)
{
    rig_open(NULL);
    vktally_session session = rig_session("cs_invocations", VKTALLY_PASSES_FEWEST);
    vktally_session stranger = rig_session("cs_invocations,draws", VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = kit_secondary(rig.kit, 0, NULL, 0);
    OK(vktally_session_attach(session, secondary, 0));
    rig_sample_dispatch(session, secondary, 1, 1);
    rig_sample_dispatch(session, secondary, 2, 2);
    kit_end(secondary);
    VkCommandBuffer primary = rig_attached(session, 0, 0);
    rig_sample_dispatch(session, primary, 3, 3);
    FAILS(NOT_EXECUTED, vktally_rename_secondary(session, primary, secondary, IDS(11, 12)));
    vkCmdExecuteCommands(primary, 1, &secondary);
    FAILS(NOT_ATTACHED, vktally_rename_secondary(stranger, primary, secondary, IDS(11, 12)));
    FAILS(ID_COUNT, vktally_rename_secondary(session, primary, secondary, IDS(11)));
    FAILS(NULL_ARGUMENT, vktally_rename_secondary(session, primary, secondary, NULL, 2));
    FAILS(DUPLICATE_ID, vktally_rename_secondary(session, primary, secondary, IDS(11, 11)));
    FAILS(DUPLICATE_ID, vktally_rename_secondary(session, primary, secondary, IDS(3, 13)));
    rig_expect_samples(session, IDS(1, 2, 3));
    OK(vktally_rename_secondary(session, primary, secondary, IDS(11, 12)));
    FAILS(ALREADY_RENAMED, vktally_rename_secondary(session, primary, secondary, IDS(21, 22)));
    FAILS(STILL_RECORDING, vktally_rename_next_submit(session, primary, IDS(13)));
    FAILS(NOT_PRIMARY, vktally_rename_next_submit(session, secondary, IDS(21, 22)));
    kit_end(primary);
    OK(vktally_rename_next_submit(session, primary, IDS(13)));
    FAILS(ALREADY_RENAMED, vktally_rename_next_submit(session, primary, IDS(23)));
    kit_run(rig.kit, primary);
    rig_finish(session);
    rig_expect_samples(session, IDS(11, 12, 13));
    for (uint32_t i = 1; i <= 3; i++)
        EQUAL(rig_value(session, 10 + i, 0, "cs_invocations"), i * KIT_GROUP_SIZE);
    rig_close();
}

static void tagging(void)
{
    rig_open(NULL);
    vktally_collector collector;
    vktally_value value;
    uint32_t tag, invocations = rig_counter("cs_invocations");
    FAILS(INVALID_ARGUMENT, vktally_collector_create(rig.device, UINT32_MAX, NULL, &collector));
    FAILS(NULL_ARGUMENT,
          vktally_collector_create(rig.device, 2, &(VkAllocationCallbacks){0}, &collector));
    OK(vktally_collector_create(rig.device, 2, NULL, &collector));
    FAILS(INVALID_ARGUMENT, vktally_collector_set_repeats(collector, (vktally_repeats)2));
    OK(vktally_collector_enable(collector, "cs_invocations,cpu_time_ns"));
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    VkCommandBuffer careless = kit_primary(rig.kit, ONE_TIME);
    FAILS(NO_FRAME, vktally_pass_begin(collector, commands));
    FAILS(NO_FRAME, vktally_frame_end(collector));
    GIVES(VKTALLY_NOT_READY, vktally_frame_value(collector, invocations, &value));

    OK(vktally_frame_begin(collector, NULL));
    FAILS(FRAME_OPEN, vktally_frame_begin(collector, NULL));
    FAILS(FRAME_OPEN, vktally_collector_clear(collector));
    FAILS(FRAME_OPEN, vktally_collector_set_repeats(collector, VKTALLY_REPEATS_SUM));
    FAILS(NO_PASS, vktally_pass_end(collector, commands));
    FAILS(PASSES_LEFT, vktally_frame_end(collector));
    OK(vktally_pass_begin(collector, commands));
    FAILS(PASS_OPEN, vktally_pass_begin(collector, commands));
    FAILS(PASS_OPEN, vktally_frame_end(collector));
    FAILS(NOT_OPEN, vktally_tag_end(collector, commands));
    FAILS(TAG_LIMIT, vktally_tag_begin(collector, commands, 2));
    FAILS(TAG_LIMIT, vktally_tag_enable(collector, 2, VK_FALSE));
    FAILS(UNKNOWN_COMMAND_BUFFER, vktally_tag_begin(collector, VK_NULL_HANDLE, 0));
    FAILS(NULL_ARGUMENT, vktally_tag_begin_named(collector, commands, NULL));
    char long_name[1025] = {0};
    FAILS(INVALID_ARGUMENT, vktally_tag_find(collector, memset(long_name, 'x', 1024), &tag));
    OK(vktally_tag_begin(collector, commands, 1));
    kit_dispatch(commands, rig.compute, 4);
    FAILS(STILL_OPEN, vktally_pass_end(collector, commands));
    OK(vktally_tag_end(collector, commands));
    OK(vktally_tag_begin_named(collector, careless, "left open"));
    FAILS(TAG_LIMIT, vktally_tag_begin_named(collector, commands, "one too many"));
    kit_dispatch(careless, rig.compute, 1);
    kit_end_and_run(rig.kit, careless);
    FAILS(NOT_RECORDING, vktally_tag_end(collector, careless));
    OK(vktally_pass_end(collector, commands));
    FAILS(UNKNOWN_PASS, vktally_pass_begin(collector, commands));
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, commands);

    EQUAL(rig_await_frame(collector, 0), 2);
    EQUAL(rig_tag_value(collector, 1, 0, "cs_invocations"), 4 * KIT_GROUP_SIZE);
    EQUAL(rig_tag_value(collector, VKTALLY_NO_TAG, 0, "cs_invocations"), 5 * KIT_GROUP_SIZE);
    FAILS(STILL_OPEN, vktally_tag_value(collector, 0, 0, invocations, &value));
    FAILS(FRAMES_ONLY, vktally_tag_value(collector, 1, 0, rig_counter("cpu_time_ns"), &value));
    FAILS(UNKNOWN_TAG, vktally_tag_value(collector, 1, 1, invocations, &value));
    FAILS(UNKNOWN_TAG, vktally_tag_value(collector, VKTALLY_NO_TAG, 0, invocations, &value));
    FAILS(UNKNOWN_TAG, vktally_tag_at(collector, 2, &(vktally_tag_info){0}));
    FAILS(COUNTER_NOT_ENABLED, vktally_frame_value(collector, rig_counter("draws"), &value));
    FAILS(NULL_ARGUMENT, vktally_frame_print(collector, NULL));
    FAILS(WRITE_FAILED, vktally_tags_print(collector, stdin, NULL, NULL));

    /* A frame with no attached work gives an error, not counts of zero. */
    OK(vktally_frame_begin(collector, NULL));
    OK(vktally_pass_begin(collector, VK_NULL_HANDLE));
    OK(vktally_pass_end(collector, VK_NULL_HANDLE));
    OK(vktally_frame_end(collector));
    EQUAL(rig_await_frame(collector, 1), 0);
    FAILS(NOT_SUBMITTED, vktally_frame_value(collector, invocations, &value));
    OK(vktally_collector_destroy(collector));
    FAILS(INVALID_HANDLE, vktally_tag_begin(collector, commands, 0));
    rig_close();
}

const struct kit_scene misuse_scenes[] = {
    {"misuse-choosing", choosing},
    {"misuse-sampling", sampling},
    {"misuse-renaming", renaming},
    {"misuse-tagging", tagging},
    {0},
};
