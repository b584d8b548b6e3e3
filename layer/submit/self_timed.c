#include "layer/submit/self_timed.h"

#include "layer/device/device.h"
#include "layer/record/host_read.h"

static bool is_empty(const struct recording *recording)
{
    return !recording->has_action && recording->result_count == 0 &&
           !recording->in_untimed_counter_pass;
}

static bool has_own_times(const struct recording *recording)
{
    /* Hardware counters and those of shaders may be read only after a fence. */
    return recording->timed && recording->runs_once && recording->execution_count <= 1 &&
           !recording->counts_hardware && !recording->binds_twins;
}

/* An empty command buffer takes its time from the others in its batch. */
static bool are_self_timed(const struct submitted_cmdbuf *cmdbufs, size_t count)
{
    bool group_has_time = false;
    for (const struct submitted_cmdbuf *submitted = cmdbufs; submitted < cmdbufs + count;
         submitted++) {
        const struct recording *recording = submitted->recording;
        group_has_time = recording->timed || (group_has_time && !submitted->starts_group);
        /* The API says that a sample is ready only once its command buffer may be reset. */
        if (submitted->why_lost || recording->incomplete || recording->has_samples ||
            !(has_own_times(recording) || is_empty(recording)) ||
            (submitted->ends_group && !group_has_time))
            return false;
    }
    return true;
}

bool self_timed_prepare(struct execution *execution)
{
    struct submitted_cmdbuf *cmdbufs = execution->cmdbufs.items;
    size_t count = execution->cmdbufs.count;
    if (!are_self_timed(cmdbufs, count))
        return false;
    uint64_t result_count = 0;
    for (size_t i = 0; i < count; i++) {
        cmdbufs[i].offset = result_count;
        result_count += cmdbufs[i].recording->result_count;
    }
    struct device *device = execution->layer_recording->family->device;
    execution->host_results = host_read_create(device, result_count, true);
    if (!execution->host_results)
        return false;
    for (size_t i = 0; i < count; i++) {
        host_read_add(execution->host_results, cmdbufs[i].recording, cmdbufs[i].offset);
        recording_reset_slots_on_host(cmdbufs[i].recording);
    }
    execution->is_polled = true;
    return true;
}
