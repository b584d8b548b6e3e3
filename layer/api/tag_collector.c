#include "layer/api/tag_collector.h"

#include "layer/api/cmd_binding.h"
#include "layer/api/frame_view.h"
#include "layer/api/wait.h"

void *tag_collector_alloc(const VkAllocationCallbacks *allocator, size_t size)
{
    if (!allocator->pfnAllocation)
        return memory_alloc(1, size);
    void *block = allocator->pfnAllocation(allocator->pUserData, size, _Alignof(max_align_t),
                                           VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    return block ? memset(block, 0, size) : NULL;
}

void tag_collector_free(const VkAllocationCallbacks *allocator, void *block)
{
    if (allocator->pfnFree)
        allocator->pfnFree(allocator->pUserData, block);
    else
        memory_free(block);
}

static void set_listed(struct tag_collector *collector, bool is_listed)
{
    struct api_device *api = collector->config.handle.api;
    os_mutex_lock(&api->collectors_lock);
    struct tag_collector **link = &api->collectors;
    while (*link && *link != collector)
        link = &(*link)->next;
    *link = is_listed ? collector : collector->next;
    api->device->has_collectors = api->collectors != NULL;
    os_mutex_unlock(&api->collectors_lock);
}

static void destroy(struct handle *handle)
{
    struct tag_collector *collector = (struct tag_collector *)handle;
    VkAllocationCallbacks allocator = collector->allocator;
    set_listed(collector, false);
    frame_view_destroy(collector->view, &allocator);
    frame_queue_close(collector->frames);
    counter_config_finish(&collector->config);
    tag_collector_free(&allocator, collector);
}

vktally_status api_collector_create(uint64_t device, uint32_t tag_limit,
                                    const VkAllocationCallbacks *given, uint64_t *id)
{
    struct api_device *api = handle_find(device, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!id)
        return api_fail_null(api, "`collector`");
    if (given && (!given->pfnAllocation || !given->pfnFree))
        return api_fail_null(api, "the allocator's pfnAllocation and pfnFree");
    if (tag_limit > VKTALLY_TAGS_MAX) {
        return api_fail(api, VKTALLY_ERROR_INVALID_ARGUMENT, "use a tag limit of at most %d",
                        VKTALLY_TAGS_MAX);
    }

    VkAllocationCallbacks allocator = given ? *given : (VkAllocationCallbacks){0};
    struct tag_collector *collector = tag_collector_alloc(&allocator, sizeof(*collector));
    if (!collector)
        return api_fail_memory(api);
    collector->allocator = allocator;
    collector->frames = frame_queue_create(tag_limit);
    struct handle handle = {.kind = HANDLE_COLLECTOR, .api = api, .destroy = destroy};
    if (!counter_config_init(&collector->config, handle) || !collector->frames) {
        destroy(&collector->config.handle);
        return api_fail_memory(api);
    }
    collector->tags = collector->frames->tags;
    set_listed(collector, true);
    return handle_publish(&collector->config.handle, id);
}

vktally_status api_collector_destroy(uint64_t id)
{
    return handle_destroy_by_id(id, HANDLE_COLLECTOR);
}

vktally_status api_collector_set_repeats(uint64_t id, vktally_repeats repeats)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (repeats != VKTALLY_REPEATS_EACH && repeats != VKTALLY_REPEATS_SUM) {
        return api_fail(tag_collector_api(collector), VKTALLY_ERROR_INVALID_ARGUMENT,
                        "use one of VKTALLY_REPEATS_*");
    }
    vktally_status status = counter_config_check_mutable(&collector->config);
    if (status == VKTALLY_OK)
        collector->repeats = repeats;
    return status;
}

vktally_status api_collector_get_repeats(uint64_t id, vktally_repeats *repeats)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!repeats)
        return api_fail_null(tag_collector_api(collector), "`repeats`");
    *repeats = collector->repeats;
    return VKTALLY_OK;
}

void api_secondary_begin(struct recorder *r)
{
    struct api_device *api = r->device->api;
    struct wanted_queries wanted = {0};
    os_mutex_lock(&api->collectors_lock);
    for (struct tag_collector *each = api->collectors; each; each = each->next) {
        os_mutex_lock(&each->frames->lock);
        struct schedule *schedule = counter_config_hold_schedule(&each->config);
        if (schedule)
            wanted_queries_add_shared(&wanted, schedule, frame_queue_recorded_pass(each->frames),
                                      r->recording->family);
        os_mutex_unlock(&each->frames->lock);
        schedule_release(schedule);
    }
    os_mutex_unlock(&api->collectors_lock);
    cmd_binding_measure_unattached(r, &wanted);
}

vktally_status tag_collector_check_stage(const struct tag_collector *collector,
                                         enum frame_stage stage)
{
    const struct api_device *api = tag_collector_api(collector);
    enum frame_stage current = collector->frames->stage;
    if (current == stage)
        return VKTALLY_OK;
    if (current == BETWEEN_FRAMES)
        return api_fail(api, VKTALLY_ERROR_NO_FRAME, "call vktally_frame_begin() first");
    if (current == BETWEEN_PASSES)
        return api_fail(api, VKTALLY_ERROR_NO_PASS, "call vktally_pass_begin() first");
    return api_fail(api, VKTALLY_ERROR_PASS_OPEN, "call vktally_pass_end() first");
}

uint32_t tag_collector_pass_count(const struct tag_collector *collector)
{
    uint32_t count = collector->frames->frame->schedule->pass_count;
    return count ? count : 1;
}

vktally_status api_frame_begin(uint64_t id, uint32_t *pass_count)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = counter_config_check_mutable(&collector->config);
    if (status != VKTALLY_OK)
        return status;
    struct schedule *schedule = counter_config_hold_schedule(&collector->config);
    bool has_begun = schedule && frame_queue_begin(collector->frames, schedule, collector->repeats);
    schedule_release(schedule);
    if (!has_begun)
        return api_fail_memory(tag_collector_api(collector));
    collector->config.frozen_status = VKTALLY_ERROR_FRAME_OPEN;
    if (pass_count)
        *pass_count = tag_collector_pass_count(collector);
    return VKTALLY_OK;
}

vktally_status api_frame_end(uint64_t id)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = tag_collector_check_stage(collector, BETWEEN_PASSES);
    if (status != VKTALLY_OK)
        return status;
    if (collector->frames->pass < tag_collector_pass_count(collector)) {
        return api_fail(tag_collector_api(collector), VKTALLY_ERROR_PASSES_LEFT,
                        "begin and end all %u passes first; only %u have ended",
                        tag_collector_pass_count(collector), collector->frames->pass);
    }
    frame_queue_end(collector->frames);
    collector->config.frozen_status = VKTALLY_OK;
    return VKTALLY_OK;
}

static vktally_status select_latest(struct tag_collector *collector)
{
    struct result_set *frame = frame_queue_latest(collector->frames);
    if (!frame)
        return VKTALLY_NOT_READY;
    struct frame_view *view = collector->view;
    if (!view || view->frame != frame)
        view = frame_view_create(frame, &collector->allocator);
    result_set_close(frame);
    if (!view)
        return api_fail_memory(tag_collector_api(collector));
    if (view != collector->view)
        frame_view_destroy(collector->view, &collector->allocator);
    collector->view = view;
    return VKTALLY_OK;
}

static vktally_status describe_selected(const struct tag_collector *collector,
                                        vktally_frame_info *info)
{
    if (info)
        *info = (vktally_frame_info){collector->view->frame->number, collector->view->row_count};
    return VKTALLY_OK;
}

vktally_status api_frame_latest(uint64_t id, vktally_frame_info *info)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = select_latest(collector);
    return status < 0 || !collector->view ? status : describe_selected(collector, info);
}

struct awaited_frame {
    struct tag_collector *collector;
    uint64_t number;
};

static vktally_status select_awaited(void *context)
{
    const struct awaited_frame *awaited = context;
    struct tag_collector *collector = awaited->collector;
    vktally_status status = select_latest(collector);
    if (status < 0)
        return status;
    if (collector->view && collector->view->frame->number >= awaited->number)
        return VKTALLY_OK;
    return frame_queue_awaits(collector->frames, awaited->number) ? VKTALLY_NOT_READY
                                                                  : VKTALLY_NOT_MEASURED;
}

vktally_status api_frame_wait(uint64_t id, uint64_t number, uint64_t timeout_ns,
                              vktally_frame_info *info)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (number == VKTALLY_LAST_FRAME) {
        uint64_t ended = collector->frames->frames_ended;
        if (ended == 0)
            return VKTALLY_NOT_READY;
        number = ended - 1;
    }
    vktally_status status = api_wait(tag_collector_api(collector), timeout_ns, select_awaited,
                                     &(struct awaited_frame){collector, number});
    return status == VKTALLY_OK ? describe_selected(collector, info) : status;
}
