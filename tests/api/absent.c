/*
 * Calls every function without the layer, or with VKTALLY_OFF. Each must return VKTALLY_NOT_PRESENT
 * and fill its outputs with zeros. Valid as C99 and as C++11.
 */
#include <vktally/vktally.h>

#include "absent.h"

#define ABSENT(call)                                                       \
    do {                                                                   \
        calls++;                                                           \
        wrong = wrong || (call) == VKTALLY_NOT_PRESENT ? wrong : __LINE__; \
    } while (0)

/* The same for a call with an output, which is filled with garbage first. */
#define ZEROES(output, call)                                                     \
    do {                                                                         \
        memset(&(output), 0xA5, sizeof(output));                                 \
        ABSENT(call);                                                            \
        wrong = wrong || is_zeros(&(output), sizeof(output)) ? wrong : __LINE__; \
    } while (0)

static int calls, wrong;

static int is_zeros(const void *output, size_t size)
{
    static const char zeros[256] = {0};
    return size <= sizeof(zeros) && memcmp(output, zeros, size) == 0;
}

static void call_device(vktally_device device)
{
    vktally_device_info info;
    vktally_clock_info clocks;
    vktally_counter_info counter;
    uint32_t number;
    ZEROES(info, vktally_device_describe(device, &info));
    ABSENT(vktally_device_describe(device, NULL));
    ABSENT(vktally_device_set_log(device, NULL, NULL));
    ABSENT(vktally_device_set_clocks(device, VKTALLY_CLOCKS_PEAK));
    ZEROES(clocks, vktally_device_get_clocks(device, &clocks));
    ZEROES(counter, vktally_counter_describe(device, 0, &counter));
    ZEROES(number, vktally_counter_find(device, "draws", &number));
}

static void call_snapshot(vktally_device device)
{
    vktally_snapshot snapshot;
    vktally_value value;
    uint64_t number;
    char text[16];
    ZEROES(text, vktally_counter_define(device, "a=draws", text, sizeof(text)));
    ABSENT(vktally_sampling_start(device));
    ABSENT(vktally_sampling_stop(device));
    ZEROES(number, vktally_device_end_frame(device, &number));
    ABSENT(vktally_save_begin(device));
    ZEROES(text, vktally_save_wait(device, VKTALLY_FOREVER, text, sizeof(text)));
    ZEROES(snapshot, vktally_snapshot_latest(device, &snapshot));
    ZEROES(snapshot, vktally_snapshot_wait(device, VKTALLY_NEXT_FRAME, VKTALLY_FOREVER, &snapshot));
    ZEROES(value, vktally_snapshot_value(snapshot, 0, 0, &value));
    ABSENT(vktally_snapshot_print(snapshot, stdout));
    ABSENT(vktally_snapshot_release(snapshot));
}

static void call_session(vktally_device device, VkCommandBuffer commands)
{
    vktally_session session, copy;
    vktally_sample_mismatch mismatch;
    vktally_strategy strategy;
    vktally_value values[3];
    uint32_t list[4], number;
    uint64_t wide;
    size_t size;
    float single;
    double precise;
    ZEROES(session, vktally_session_create(device, &session));
    ZEROES(copy, vktally_session_copy(session, &copy));
    ABSENT(vktally_session_enable(session, "all"));
    ABSENT(vktally_session_disable(session, "all"));
    ABSENT(vktally_session_set_counter(session, 0, VK_TRUE));
    ABSENT(vktally_session_set_strategy(session, VKTALLY_PASSES_ONE_EACH));
    ZEROES(strategy, vktally_session_get_strategy(session, &strategy));
    ZEROES(list, vktally_session_counters(session, list, 4, &number));
    ZEROES(number, vktally_session_counters(session, NULL, 0, &number));
    ZEROES(number, vktally_session_pass_count(session, &number));
    ZEROES(list, vktally_session_pass_counters(session, 0, list, 4, &number));
    ZEROES(number, vktally_session_pass_counters(session, 0, NULL, 0, &number));
    ABSENT(vktally_session_begin(session));
    ABSENT(vktally_session_attach(session, commands, 0));
    ABSENT(vktally_sample_begin(session, commands, 1));
    ABSENT(vktally_sample_continue(session, commands, 1));
    ABSENT(vktally_sample_end(session, commands, 1));
    ABSENT(vktally_rename_secondary(session, commands, commands, list, 4));
    ABSENT(vktally_rename_next_submit(session, commands, list, 4));
    ZEROES(mismatch, vktally_session_check(session, &mismatch));
    ABSENT(vktally_session_end(session));
    ABSENT(vktally_session_wait(session, VKTALLY_FOREVER));
    ABSENT(vktally_session_pass_wait(session, 0, VKTALLY_FOREVER));
    ABSENT(vktally_sample_wait(session, 1, VKTALLY_FOREVER));
    ABSENT(vktally_session_ready(session));
    ABSENT(vktally_session_pass_ready(session, 0));
    ABSENT(vktally_sample_ready(session, 1));
    ZEROES(list, vktally_session_samples(session, list, 4, &number));
    ZEROES(number, vktally_session_samples(session, NULL, 0, &number));
    ZEROES(number, vktally_sample_executions(session, 1, &number));
    ZEROES(size, vktally_sample_size(session, &size));
    ZEROES(values, vktally_sample_read(session, 1, 0, values, sizeof(values)));
    ZEROES(number, vktally_sample_uint32(session, 1, 0, 0, &number));
    ZEROES(wide, vktally_sample_uint64(session, 1, 0, 0, &wide));
    ZEROES(single, vktally_sample_float(session, 1, 0, 0, &single));
    ZEROES(precise, vktally_sample_double(session, 1, 0, 0, &precise));
    ABSENT(vktally_session_reset(session));
    ABSENT(vktally_session_destroy(session));
}

static void call_collector(vktally_device device, VkCommandBuffer commands)
{
    vktally_collector collector;
    vktally_frame_info frame;
    vktally_tag_mismatch mismatch;
    vktally_tag_info tag;
    vktally_strategy strategy;
    vktally_repeats repeats;
    vktally_value value;
    uint32_t list[4], number;
    ZEROES(collector, vktally_collector_create(device, 8, NULL, &collector));
    ABSENT(vktally_collector_enable(collector, "all"));
    ABSENT(vktally_collector_disable(collector, "all"));
    ABSENT(vktally_collector_clear(collector));
    ABSENT(vktally_collector_set_counter(collector, 0, VK_TRUE));
    ABSENT(vktally_collector_set_strategy(collector, VKTALLY_PASSES_FEWEST));
    ABSENT(vktally_collector_set_repeats(collector, VKTALLY_REPEATS_SUM));
    ZEROES(strategy, vktally_collector_get_strategy(collector, &strategy));
    ZEROES(repeats, vktally_collector_get_repeats(collector, &repeats));
    ZEROES(number, vktally_collector_pass_count(collector, &number));
    ZEROES(list, vktally_collector_counters(collector, list, 4, &number));
    ZEROES(number, vktally_collector_counters(collector, NULL, 0, &number));
    ZEROES(number, vktally_frame_begin(collector, &number));
    ABSENT(vktally_pass_begin(collector, commands));
    ABSENT(vktally_pass_attach(collector, commands));
    ABSENT(vktally_tag_begin(collector, commands, 0));
    ABSENT(vktally_tag_begin_named(collector, commands, "name"));
    ABSENT(vktally_tag_end(collector, commands));
    ZEROES(number, vktally_tag_find(collector, "name", &number));
    ABSENT(vktally_tag_enable(collector, 0, VK_FALSE));
    ZEROES(number, vktally_tag_is_enabled(collector, 0, &number));
    ABSENT(vktally_tag_enable_all(collector, VK_FALSE));
    ABSENT(vktally_pass_end(collector, commands));
    ABSENT(vktally_frame_end(collector));
    ZEROES(frame, vktally_frame_latest(collector, &frame));
    ZEROES(frame, vktally_frame_wait(collector, VKTALLY_LAST_FRAME, VKTALLY_FOREVER, &frame));
    ZEROES(mismatch, vktally_frame_check(collector, &mismatch));
    ZEROES(value, vktally_frame_value(collector, 0, &value));
    ZEROES(value, vktally_tag_value(collector, 0, 0, 0, &value));
    ZEROES(tag, vktally_tag_at(collector, 0, &tag));
    ABSENT(vktally_frame_print(collector, stdout));
    ABSENT(vktally_tags_print(collector, stdout, NULL, NULL));
    ABSENT(vktally_collector_destroy(collector));
}

/* Stands for a loader that has no layer, and counts the instances that it is asked for. */
static int instances;

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance)
{
    (void)allocator;
    *instance = VK_NULL_HANDLE;
    instances++;
    return info->pNext || info->enabledLayerCount ? VK_ERROR_LAYER_NOT_PRESENT : VK_SUCCESS;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_create(VkInstance instance, const char *name)
{
    (void)instance;
    return strcmp(name, "vkCreateInstance") == 0 ? (PFN_vkVoidFunction)create_instance : NULL;
}

static int creates_the_programs_own_instance(void)
{
    const vktally_setting setting = {"counters", "time"};
    VkInstanceCreateInfo info;
    VkInstance instance;
    memset(&info, 0, sizeof(info));
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    return vktally_instance_create(&info, NULL, get_create, &setting, 1, &instance) == VK_SUCCESS &&
           instances == 1;
}

int call_everything(VkDevice handle, PFN_vkGetDeviceProcAddr get_address)
{
    vktally_device device;
    ZEROES(device, vktally_device_open(handle, NULL, &device));
    ZEROES(device, vktally_device_open(handle, get_address, &device));
    call_device(device);
    call_snapshot(device);
    call_session(device, VK_NULL_HANDLE);
    call_collector(device, VK_NULL_HANDLE);
    if (!creates_the_programs_own_instance())
        return -__LINE__;
    if (strcmp(vktally_status_text(VKTALLY_NOT_PRESENT), "not present") != 0)
        return -__LINE__;
    return wrong ? -wrong : calls;
}
