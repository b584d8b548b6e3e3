#include "layer/submit/submit.h"

#include "common/os/os.h"
#include "layer/device/chain.h"
#include "layer/record/api_callbacks.h"
#include "layer/record/host_read.h"
#include "layer/record/late_name.h"
#include "layer/submit/injected_cmdbufs.h"
#include "layer/submit/label_stacks.h"
#include "layer/submit/self_timed.h"
#include "layer/submit/shared_shaders.h"

/* The state of one call on a queue. The queue's lock is held from begin_call() to end_call(). */
struct queue_call {
    struct queue *queue;
    struct device *device;
    struct frame_call frame;
    struct execution *execution; /* NULL if the call gets no record */
    bool restates_labels;
    struct frame_position position;
    struct frame_place place;
    struct label_matches label_matches; /* as they will be if the call succeeds */

    struct submitted_cmdbuf *cmdbufs;
    size_t cmdbuf_count;
    bool has_samples;
    uint32_t why_no_injection;
    uint64_t driver_ns;
};

static struct queue_call begin_call(struct queue *queue, enum record_type type, uint64_t begin_ns)
{
    os_mutex_lock(&queue->lock);
    arena_clear(&queue->scratch);
    struct execution *execution = queue_take_execution(queue);
    return (struct queue_call){
        .queue = queue,
        .device = queue->family->device,
        .frame = {.type = type,
                  .oldest_recording = UINT64_MAX,
                  .thread = os_thread_id(),
                  .cpu_ns = begin_ns},
        .execution = execution,
        .restates_labels = label_stacks_restate(&queue->labels, execution),
    };
}

static void read_frame_boundary(struct queue_call *call, const void *chain)
{
    const struct chained_uint32 *boundary = chain_find(chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
    call->frame.has_boundary |= boundary != NULL;
    call->frame.ends_boundary |=
        boundary && (boundary->value & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT);
}

/*
 * Counts the call towards the frames. Keeps its execution only if the capture or the API wants it.
 */
static void count_call(struct queue_call *call)
{
    struct execution *execution = call->execution;
    struct record record;
    call->frame.can_record = execution != NULL;
    call->frame.own_ns = call->device->cost.submit_cpu_ns;
    enum frame_verdict verdict =
        frames_count(&call->device->frames, &call->frame, &record, &call->place);
    call->position = record.position;
    memory_log_note_queue_call(&call->device->memory_log, call->cmdbuf_count > 0,
                               verdict == FRAME_CAPTURED ? &record : NULL);
    if (verdict == FRAME_DROPPED)
        device_drop_sample(call->device);
    call->queue->labels.dirty = verdict != FRAME_CAPTURED;
    if (!execution)
        return;
    execution->record = record;
    execution->record.restates_labels = call->restates_labels;
    execution->captured = verdict == FRAME_CAPTURED;
    if (!execution->captured && !call->has_samples) {
        execution_clear(execution);
        queue_return_execution(call->queue, execution);
        call->execution = NULL;
    }
}

/* Sends the lengths of unsampled frames, in a record of their own. */
static void send_frame_ends(struct queue *queue, struct frames *frames)
{
    struct execution *execution = queue_take_execution(queue);
    if (execution && frames_take_ends(frames, &execution->record)) {
        execution->captured = true;
        execution->place.is_read = false;
        queue_send(queue, execution);
    } else {
        queue_return_execution(queue, execution);
    }
}

static void end_call(struct queue_call *call, uint64_t end_ns)
{
    if (call->execution) {
        call->queue->labels.dirty |= call->execution->layer_recording->incomplete;
        call->execution->record.cpu_end_ns = end_ns;
        call->execution->place = call->place;
        queue_send(call->queue, call->execution);
    }
    if (call->device->frames.ends_are_due)
        send_frame_ends(call->queue, &call->device->frames);
    os_mutex_unlock(&call->queue->lock);
}

static void add_cmdbuf(struct queue_call *call, const struct recorder *r,
                       struct submitted_cmdbuf submitted)
{
    struct recording *recording = r->recording;
    submitted.recording = recording;
    submitted.name = given_name_or(&r->name, NULL);
    submitted.object = late_name_expect(r);
    late_name_note_submit(recording);
    submitted.follows_boundary = call->frame.ends_boundary;
    call->frame.inner_boundaries += submitted.follows_boundary;
    call->frame.ends_boundary = false;
    call->cmdbufs[call->cmdbuf_count++] = submitted;
    call->has_samples |= recording->has_samples;
    bool is_new = recording->execution_count == 0;
    call->frame.has_unsampled_work |= is_new && recording->is_unsampled;
    if (is_new && recording->oldest_frame < call->frame.oldest_recording)
        call->frame.oldest_recording = recording->oldest_frame;
    recording_count_execution(recording);
    host_read_before_reset(recording);
}

static bool read_batches(struct queue_call *call, const struct batches *batches)
{
    size_t count = 0;
    for (uint32_t batch = 0; batch < batches->count; batch++)
        count += batches_length(batches, batch);
    call->cmdbufs = arena_alloc(&call->queue->scratch, count * sizeof(*call->cmdbufs));
    if (!call->cmdbufs)
        return false;

    for (uint32_t batch = 0; batch < batches->count; batch++) {
        uint32_t why_no_injection = batches_why_no_injection(batches, batch);
        call->why_no_injection |= why_no_injection & ~(uint32_t)SCOPE_PROTECTED;
        for (uint32_t position = 0; position < batches_length(batches, batch); position++) {
            const struct recorder *r = recorder_find(batches_cmdbuf(batches, batch, position));
            if (r && r->recording)
                add_cmdbuf(call, r,
                           (struct submitted_cmdbuf){
                               .batch = batch, .position = position, .why_lost = why_no_injection});
        }
        read_frame_boundary(call, batches_chain(batches, batch));
    }
    injected_cmdbufs_plan(call->cmdbufs, call->cmdbuf_count);
    call->frame.label_ends = label_stacks_count_ends(&call->queue->labels, call->cmdbufs,
                                                     call->cmdbuf_count, &call->device->frames);
    call->label_matches = call->queue->label_matches;
    for (size_t i = 0; i < call->cmdbuf_count; i++)
        call->frame.label_matches += label_matches_follow(
            &call->label_matches, call->cmdbufs[i].recording, &call->device->frames);
    call->frame.type = call->cmdbuf_count ? RECORD_SUBMIT : RECORD_NOTE;
    call->why_no_injection |= call->device->lost ? SCOPE_DEVICE_LOST : 0;
    return true;
}

static void hold_cmdbufs(struct queue_call *call)
{
    struct execution *execution = call->execution;
    for (size_t i = 0; i < call->cmdbuf_count; i++) {
        struct submitted_cmdbuf submitted = call->cmdbufs[i];
        submitted.name = submitted.name
                             ? recording_copy_name(execution->layer_recording, submitted.name)
                             : SCOPE_NAME_OF_COMMAND_BUFFER;
        recording_hold(submitted.recording);
        call->queue->labels.dirty |= submitted.recording->incomplete;
        execution->cmdbufs.items[execution->cmdbufs.count++] = submitted;
    }
}

static void give_up_results(struct queue_call *call, uint32_t why)
{
    struct execution *execution = call->execution;
    host_read_cancel(execution->host_results);
    for (size_t i = 0; i < execution->cmdbufs.count; i++) {
        struct submitted_cmdbuf *submitted = &execution->cmdbufs.items[i];
        submitted->why_lost |= why;
        submitted->has_begin_timestamp = submitted->has_end_timestamp = false;
    }
    if (why == SCOPE_DROPPED)
        device_drop_sample(call->device);
}

static VkResult call_driver(struct queue_call *call, VkQueue handle, const struct batches *batches,
                            const struct insertions *insertions, VkFence fence)
{
    struct batches rewritten;
    if (!batches_rewrite(batches, call->queue, insertions, &rewritten))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint64_t before = os_monotonic_ns();
    VkResult result = batches_submit(&rewritten, call->device, handle, fence);
    call->driver_ns += os_monotonic_ns() - before;
    return device_check(call->device, result);
}

static bool lacks_memory(VkResult result)
{
    return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/*
 * Returns false if nothing was queued and the call may still succeed without injected command
 * buffers.
 */
static bool submit_measured(struct queue_call *call, VkQueue handle, const struct batches *batches,
                            VkFence fence, VkResult *result)
{
    struct execution *execution = call->execution;
    struct insertions insertions = {.arena = &call->queue->scratch};
    if (!call->queue->lacks_fence && self_timed_prepare(execution)) {
        *result = call_driver(call, handle, batches, &insertions, fence);
        execution->on_gpu = *result == VK_SUCCESS;
        return true;
    }
    if (!injected_cmdbufs_record(call->queue, execution, &insertions))
        return false;
    /* The layer needs its own fence, since the program may reset or destroy its fence at any time.
     * If the program passed one, ours follows in an empty submit. */
    bool takes_fence = insertions.first && !fence;
    *result =
        call_driver(call, handle, batches, &insertions, takes_fence ? execution->fence : fence);
    if (lacks_memory(*result))
        return !insertions.first;
    execution->on_gpu = insertions.first != NULL;
    if (*result != VK_SUCCESS || !execution->on_gpu)
        return true;
    /* If this submit fails, the queue's next fence also shows that this work has finished. */
    execution->fence_submitted =
        takes_fence ||
        device_check(call->device,
                     call->device->vk.QueueSubmit(handle, 0, NULL, execution->fence)) == VK_SUCCESS;
    call->queue->lacks_fence = !execution->fence_submitted;
    return true;
}

static VkResult submit_cmdbufs(struct queue_call *call, VkQueue handle,
                               const struct batches *batches, VkFence fence)
{
    VkResult result;
    if (call->execution && call->cmdbuf_count) {
        hold_cmdbufs(call);
        if (!call->why_no_injection && submit_measured(call, handle, batches, fence, &result))
            return result;
        give_up_results(call, call->why_no_injection ? call->why_no_injection : SCOPE_DROPPED);
    }
    for (size_t i = 0; i < call->cmdbuf_count; i++)
        shared_shaders_note_unmeasured(call->cmdbufs[i].recording, call->queue->index);
    struct insertions resets = {.arena = &call->queue->scratch};
    injected_cmdbufs_reset_only(call->cmdbufs, call->cmdbuf_count, &resets);
    return call_driver(call, handle, batches, &resets, fence);
}

static void commit(struct queue_call *call, VkResult result)
{
    for (size_t i = 0; i < call->cmdbuf_count; i++)
        label_stacks_apply(&call->queue->labels, call->cmdbufs[i].recording, &call->device->frames);
    call->queue->label_matches = call->label_matches;
    if (call->execution && result != VK_SUCCESS)
        give_up_results(call, SCOPE_DEVICE_LOST);
}

/* Nothing was queued. The record becomes an empty note, so that the sequence has no hole. */
static void roll_back(struct queue_call *call)
{
    frames_roll_back(&call->device->frames, &call->frame, &call->position, &call->place);
    call->queue->labels.dirty = true;
    if (call->execution) {
        struct record *record = &call->execution->record;
        execution_clear(call->execution);
        record->type = RECORD_NOTE;
        record->restates_labels = record->ends_boundary = false;
    }
}

static void announce_samples(const struct queue_call *call)
{
    struct submission *submission = call->device->api_callbacks->create_submission(
        call->queue, call->cmdbufs, call->cmdbuf_count, call->execution != NULL);
    if (call->execution) {
        call->execution->has_samples = true;
        call->execution->submission = submission;
    }
}

VkResult submit_batches(struct queue *queue, VkQueue handle, const struct batches *batches,
                        VkFence fence, bool *has_work)
{
    struct call_log *calls = &queue->family->device->calls;
    uint64_t begin_ns = call_log_begin_queue_call(calls);
    struct queue_call call = begin_call(queue, RECORD_NOTE, begin_ns);
    bool is_listed = read_batches(&call, batches);
    bool is_counted = call.cmdbuf_count || call.frame.has_boundary;
    if (call.execution &&
        !(is_counted && array_reserve(&call.execution->cmdbufs, call.cmdbuf_count))) {
        execution_clear(call.execution);
        queue_return_execution(queue, call.execution);
        call.execution = NULL;
    }
    if (is_counted)
        count_call(&call);

    if (call.has_samples)
        announce_samples(&call);

    /* A command buffer must not run unless its slots are reset, so the submit fails if there was no
     * memory even to list the command buffers. */
    VkResult result =
        is_listed ? submit_cmdbufs(&call, handle, batches, fence) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (!lacks_memory(result))
        commit(&call, result);
    else if (is_counted)
        roll_back(&call);
    uint64_t end_ns = os_monotonic_ns();
    call.device->cost.submits += call.cmdbuf_count > 0;
    call.device->cost.submit_cpu_ns += end_ns - begin_ns - call.driver_ns;
    end_call(&call, end_ns);
    if (end_ns - begin_ns >= CALL_LONG_NS)
        call_log_add(calls,
                     &(struct call){.type = CALL_SUBMIT,
                                    .begin_ns = begin_ns,
                                    .amounts.busy_ns = call.driver_ns},
                     result);
    *has_work = call.cmdbuf_count > 0;
    return result;
}

void submit_note(struct queue *queue, uint32_t windows, const void *chain, uint64_t begin_ns)
{
    struct queue_call call = begin_call(queue, windows ? RECORD_PRESENT : RECORD_NOTE, begin_ns);
    call.frame.windows = windows;
    read_frame_boundary(&call, chain);
    count_call(&call);
    end_call(&call, os_monotonic_ns());
}

struct frame_place submit_frame_boundary(struct queue *queue)
{
    uint64_t begin_ns = call_log_begin_queue_call(&queue->family->device->calls);
    struct queue_call call = begin_call(queue, RECORD_NOTE, begin_ns);
    call.frame.has_boundary = call.frame.ends_boundary = true;
    count_call(&call);
    end_call(&call, begin_ns);
    return call.place;
}

void submit_label(struct queue *queue, enum op_type type, const char *name)
{
    uint64_t begin_ns = call_log_begin_queue_call(&queue->family->device->calls);
    struct queue_call call = begin_call(queue, RECORD_NOTE, begin_ns);
    const struct frames *frames = &call.device->frames;
    name = arena_copy_text(&queue->scratch, name ? name : "", SCOPE_NAME_MAX);
    name = name ? name : "";
    if (type == OP_BEGIN)
        label_stacks_push(&queue->labels, LABEL_STACK_QUEUE, name);
    else if (type == OP_END)
        call.frame.label_ends = label_stacks_pop(&queue->labels, LABEL_STACK_QUEUE, frames);
    else
        call.frame.label_ends = frames_is_end_label(frames, name);
    call.frame.ends_queue_label = type == OP_END;
    call.frame.label_matches =
        label_matches_apply(&queue->label_matches, type, LABEL_STACK_QUEUE, name, frames);

    count_call(&call);
    if (call.execution) {
        struct recording *layer_recording = call.execution->layer_recording;
        recording_add(layer_recording,
                      (struct op){.type = (uint8_t)type,
                                  .kind = SCOPE_LABEL,
                                  .stack = LABEL_STACK_QUEUE,
                                  .edge.name = recording_copy_name(layer_recording, name)});
    }
    end_call(&call, call.frame.cpu_ns);
}
