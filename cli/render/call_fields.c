#include "cli/render/call_fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <vulkan/vulkan_core.h>

#include "cli/analysis/scopes/objects.h"
#include "cli/analysis/scopes/swapchain_facts.h"

const char *const call_field_names[CALL_FIELD_COUNT] = {
    [CALL_FIELD_FRAME] = "frame",
    [CALL_FIELD_THREAD] = "thread",
    [CALL_FIELD_THREAD_NAME] = "thread_name",
    [CALL_FIELD_CALL] = "call",
    [CALL_FIELD_CLASS] = "class",
    [CALL_FIELD_START] = "start_ns",
    [CALL_FIELD_END] = "end_ns",
    [CALL_FIELD_CALLS] = "calls",
    [CALL_FIELD_BUSY] = "busy_ns",
    [CALL_FIELD_RESULT] = "result",
    [CALL_FIELD_BYTES] = "bytes",
    [CALL_FIELD_CREATED] = "created",
    [CALL_FIELD_CACHE_HITS] = "cache_hits",
    [CALL_FIELD_FEEDBACK] = "feedback_ns",
    [CALL_FIELD_PIPELINE] = "pipeline",
    [CALL_FIELD_EXTENT] = "extent",
    [CALL_FIELD_PRESENT_MODE] = "present_mode",
};

bool call_walk_init(struct call_walk *walk, const struct scope_stream *stream)
{
    *walk = (struct call_walk){.stream = stream,
                               .reader = scope_stream_create_call_reader(stream),
                               .is_in_range = scope_stream_has_frame_range(stream)};
    return walk->reader != NULL;
}

bool call_walk_finish(struct call_walk *walk)
{
    bool has_memory = walk->reader && !call_reader_is_out_of_memory(walk->reader);
    call_reader_destroy(walk->reader);
    return has_memory;
}

#define RESULT_CASE(name) \
    case name:            \
        return #name

static const char *result_text(struct call_walk *walk, int32_t result)
{
    switch (result) {
        RESULT_CASE(VK_SUCCESS);
        RESULT_CASE(VK_NOT_READY);
        RESULT_CASE(VK_TIMEOUT);
        RESULT_CASE(VK_SUBOPTIMAL_KHR);
        RESULT_CASE(VK_PIPELINE_COMPILE_REQUIRED);
        RESULT_CASE(VK_ERROR_OUT_OF_DATE_KHR);
        RESULT_CASE(VK_ERROR_OUT_OF_HOST_MEMORY);
        RESULT_CASE(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        RESULT_CASE(VK_ERROR_DEVICE_LOST);
    default:
        snprintf(walk->result, sizeof(walk->result), "%" PRId32, result);
        return walk->result;
    }
}

static struct call_field number_if(bool is_present, uint64_t number)
{
    return (struct call_field){.has_number = is_present, .number = number};
}

static void describe_object(struct call_walk *walk, uint64_t id)
{
    const struct scope_objects *objects = scope_stream_objects(walk->stream);
    const struct capture_object *object = unordered_reader_find(objects->reader, id);
    if (object && object->type == CAPTURE_OBJECT_PIPELINE) {
        scope_objects_name(objects, object, walk->pipeline);
        walk->fields[CALL_FIELD_PIPELINE].text = walk->pipeline;
    } else if (object && object->type == CAPTURE_OBJECT_SWAPCHAIN) {
        struct swapchain_facts swapchain = swapchain_facts_of(object);
        snprintf(walk->extent, sizeof(walk->extent), "%" PRIu64 "x%" PRIu64, swapchain.width,
                 swapchain.height);
        walk->fields[CALL_FIELD_EXTENT].text = walk->extent;
        walk->fields[CALL_FIELD_PRESENT_MODE].text = present_mode_name(swapchain.present_mode);
    }
}

void call_walk_describe(struct call_walk *walk, const struct call *call)
{
    const struct call_amounts *amounts = &call->amounts;
    uint64_t start_ns = scope_stream_info(walk->stream)->start_ns;
    enum call_class class = call_type_class(call->type);
    struct call_field *fields = memset(walk->fields, 0, sizeof(walk->fields));
    fields[CALL_FIELD_THREAD] = number_if(true, call->thread);
    fields[CALL_FIELD_CALL].text = call_type_name(call->type);
    fields[CALL_FIELD_CLASS].text = call_class_name(class);
    fields[CALL_FIELD_START] = number_if(call->begin_ns >= start_ns, call->begin_ns - start_ns);
    fields[CALL_FIELD_END] = number_if(call->end_ns >= start_ns, call->end_ns - start_ns);
    fields[CALL_FIELD_CALLS] = number_if(true, amounts->calls);
    fields[CALL_FIELD_BUSY] = number_if(true, amounts->busy_ns);
    fields[CALL_FIELD_RESULT].text = result_text(walk, call->result);
    fields[CALL_FIELD_BYTES] = number_if(call_amounts_have_bytes(amounts), amounts->bytes);
    fields[CALL_FIELD_CREATED] = number_if(class == CALL_CLASS_COMPILE, amounts->created);
    bool has_feedback = amounts->created > 0 && amounts->with_feedback == amounts->created;
    fields[CALL_FIELD_CACHE_HITS] = number_if(has_feedback, amounts->cache_hits);
    fields[CALL_FIELD_FEEDBACK] = number_if(has_feedback, amounts->feedback_ns);
    describe_object(walk, call->object);
}

bool call_walk_next(struct call_walk *walk, const struct scope_frame *frame)
{
    const struct call_list *span = frame ? &frame->cpu_calls : NULL;
    if (!span && walk->is_in_range)
        return false;
    while (walk->next || (walk->next = call_reader_next(walk->reader))) {
        const struct call *call = walk->next;
        if (span && call->end_ns > span->end_ns)
            return false;
        walk->next = NULL;
        bool is_in_frame = span && span->begin_ns && call->end_ns > span->begin_ns;
        if (is_in_frame || !walk->is_in_range) {
            call_walk_describe(walk, call);
            walk->fields[CALL_FIELD_THREAD_NAME].text =
                call_reader_thread_name(walk->reader, call->thread);
            walk->fields[CALL_FIELD_FRAME] = number_if(is_in_frame, frame ? frame->number : 0);
            return true;
        }
    }
    return false;
}
