/*
 * A program of the first release, built with that release's header. It uses every entry of that
 * header's table, and every later layer must go on passing it. Edit neither file.
 */
#include <vktally/vktally.h>

#include "tests/apps/kit/kit.h"

#define OK(call) KIT_EXPECT((call) == VKTALLY_OK)

static struct kit *kit;
static VkPipeline pipeline;
static vktally_device device;
static uint32_t invocations;

static void count_errors(void *user, vktally_log_level level, const char *line)
{
    if (level == VKTALLY_LOG_ERROR && line[0])
        ++*(int *)user;
}

static void use_device(void)
{
    vktally_device_info info;
    vktally_counter_info counter;
    vktally_clock_info clocks;
    uint32_t unknown;
    int errors = 0;
    OK(vktally_device_open(kit->device, vkGetDeviceProcAddr, &device));
    OK(vktally_device_describe(device, &info));
    KIT_EXPECT(strcmp(info.name, kit->properties.deviceName) == 0);
    KIT_EXPECT(info.api_version == kit->properties.apiVersion && info.counter_count > 10);
    OK(vktally_counter_find(device, "cs_invocations", &invocations));
    OK(vktally_counter_describe(device, invocations, &counter));
    KIT_EXPECT(strcmp(counter.group, "statistics") == 0 && counter.type == VKTALLY_TYPE_UINT64);

    OK(vktally_device_set_log(device, count_errors, &errors));
    KIT_EXPECT(vktally_counter_find(device, "none", &unknown) == VKTALLY_ERROR_UNKNOWN_COUNTER);
    KIT_EXPECT(vktally_device_set_clocks(device, (vktally_clock_mode)-1) ==
               VKTALLY_ERROR_INVALID_ARGUMENT);
    KIT_EXPECT(errors == 2);
    KIT_EXPECT(vktally_device_get_clocks(device, &clocks) != VKTALLY_NOT_PRESENT);
    OK(vktally_device_set_log(device, NULL, NULL));
}

static void expect_groups(vktally_session session, uint32_t id, uint32_t groups)
{
    uint32_t expected = groups * KIT_GROUP_SIZE, narrow;
    uint64_t wide;
    float single;
    double precise;
    vktally_value value;
    size_t size;
    OK(vktally_sample_wait(session, id, VKTALLY_FOREVER));
    OK(vktally_sample_executions(session, id, &narrow));
    OK(vktally_sample_size(session, &size));
    KIT_EXPECT(narrow == 1 && size == sizeof(value));
    OK(vktally_sample_read(session, id, 0, &value, size));
    KIT_EXPECT(value.counter == invocations && value.status == VKTALLY_OK && value.is_present);
    KIT_EXPECT(value.exact.u64 == expected && value.number == expected && !value.reason);
    OK(vktally_sample_uint32(session, id, 0, invocations, &narrow));
    OK(vktally_sample_uint64(session, id, 0, invocations, &wide));
    OK(vktally_sample_float(session, id, 0, invocations, &single));
    OK(vktally_sample_double(session, id, 0, invocations, &precise));
    KIT_EXPECT(narrow == expected && wide == expected && single == expected && precise == expected);
}

static VkCommandBuffer begin_sample(vktally_session session, VkCommandBuffer commands, uint32_t id)
{
    OK(vktally_session_attach(session, commands, 0));
    OK(vktally_sample_begin(session, commands, id));
    kit_dispatch(commands, pipeline, id);
    return commands;
}

static void use_session(void)
{
    vktally_session session, copy;
    uint32_t list[4], count;
    OK(vktally_session_create(device, &session));
    OK(vktally_session_enable(session, "draws"));
    OK(vktally_session_disable(session, "all"));
    OK(vktally_session_set_counter(session, invocations, VK_TRUE));
    OK(vktally_session_set_strategy(session, VKTALLY_PASSES_ONE_EACH));
    OK(vktally_session_pass_count(session, &count));
    OK(vktally_session_pass_counters(session, count - 1, list, 4, &count));
    KIT_EXPECT(count == 1 && list[0] == invocations);
    OK(vktally_session_copy(session, &copy));
    OK(vktally_session_begin(session));
    OK(vktally_session_begin(copy));

    VkCommandBuffer secondary = begin_sample(session, kit_secondary(kit, 0, NULL, 0), 1);
    OK(vktally_sample_end(session, secondary, 1));
    kit_end(secondary);
    VkCommandBuffer first = begin_sample(session, kit_primary(kit, 0), 2);
    kit_end_and_run(kit, first);
    VkCommandBuffer second = kit_primary(kit, 0);
    OK(vktally_session_attach(session, second, 0));
    OK(vktally_sample_continue(session, second, 2));
    vkCmdExecuteCommands(second, 1, &secondary);
    OK(vktally_rename_secondary(copy, second, secondary, NULL, 0));
    OK(vktally_sample_end(session, second, 2));
    kit_end_and_run(kit, second);
    VkCommandBuffer third = begin_sample(session, kit_primary(kit, 0), 4);
    OK(vktally_sample_end(session, third, 4));
    kit_end(third);
    OK(vktally_rename_next_submit(session, third, &(uint32_t){40}, 1));
    kit_run(kit, third);

    OK(vktally_session_check(session, NULL));
    OK(vktally_session_end(session));
    OK(vktally_session_pass_wait(session, 0, VKTALLY_FOREVER));
    OK(vktally_session_ready(session));
    OK(vktally_session_samples(session, list, 4, &count));
    KIT_EXPECT(count == 2 && list[0] == 2 && list[1] == 40);
    expect_groups(session, 2, 3);
    expect_groups(session, 40, 4);
    expect_groups(copy, 1, 1);
    OK(vktally_session_reset(session));
    OK(vktally_session_destroy(session));
}

static const char *name_tag(void *user, uint32_t tag)
{
    return tag == 0 ? user : NULL;
}

static void use_collector(void)
{
    vktally_collector collector;
    uint32_t count, named;
    OK(vktally_collector_create(device, 4, NULL, &collector));
    OK(vktally_collector_enable(collector, "cs_invocations"));
    OK(vktally_collector_counters(collector, NULL, 0, &count));
    OK(vktally_collector_set_repeats(collector, VKTALLY_REPEATS_SUM));
    OK(vktally_tag_find(collector, "inner", &named));
    OK(vktally_tag_enable_all(collector, VK_TRUE));
    OK(vktally_tag_enable(collector, 1, VK_FALSE));
    OK(vktally_frame_begin(collector, &count));
    OK(vktally_pass_begin(collector, VK_NULL_HANDLE));
    VkCommandBuffer commands = kit_primary(kit, 0);
    OK(vktally_pass_attach(collector, commands));
    for (uint32_t tag = 0; tag < 2; tag++) {
        OK(vktally_tag_begin(collector, commands, tag));
        OK(vktally_tag_begin_named(collector, commands, "inner"));
        kit_dispatch(commands, pipeline, 5);
        OK(vktally_tag_end(collector, commands));
        OK(vktally_tag_end(collector, commands));
    }
    OK(vktally_pass_end(collector, commands));
    OK(vktally_frame_end(collector));
    kit_end_and_run(kit, commands);

    vktally_frame_info frame;
    vktally_tag_info tag;
    vktally_value whole, part;
    while (vktally_frame_latest(collector, &frame) == VKTALLY_NOT_READY)
        sched_yield();
    OK(vktally_frame_check(collector, NULL));
    OK(vktally_tag_at(collector, 1, &tag));
    KIT_EXPECT(count == 1 && frame.number == 0 && frame.tag_count == 2);
    KIT_EXPECT(tag.tag == named && tag.depth == 1 && tag.repeats == 2 && tag.name[0] == 'i');
    OK(vktally_frame_value(collector, invocations, &whole));
    OK(vktally_tag_value(collector, 0, 0, invocations, &part));
    KIT_EXPECT(whole.number == 10 * KIT_GROUP_SIZE && part.number == 5 * KIT_GROUP_SIZE);
    OK(vktally_frame_print(collector, stdout));
    OK(vktally_tags_print(collector, stdout, name_tag, "outer"));
    OK(vktally_collector_destroy(collector));
}

int main(void)
{
    kit = kit_create(NULL);
    pipeline = kit_compute_pipeline(kit, NULL);
    use_device();
    use_session();
    use_collector();
    kit_destroy(kit);
    return 0;
}
