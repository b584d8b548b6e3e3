/* What the tool does to a running program, for the program itself; and the end of a frame. */
#include "layer/api/wait.h"
#include "layer/submit/submit.h"
#include "layer/worker/worker.h"

_Static_assert(SAVE_ANSWER_SIZE <= VKTALLY_TEXT_SIZE, "the header promises room for any answer");

vktally_status api_set_sampling(uint64_t id, VkBool32 is_on)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct frames *frames = &api->device->frames;
    pause_switch_set(&frames->pause_switch, !is_on);
    if (is_on)
        frames_add_reader(frames);
    return VKTALLY_OK;
}

vktally_status api_device_end_frame(uint64_t id, uint64_t *number)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    const struct worker *worker = api->device->worker;
    if (worker->queue_count == 0)
        return api_fail(api, VKTALLY_ERROR_NOT_SUPPORTED, "create the device with a queue");
    struct frame_place place = submit_frame_boundary(&worker->queues[0]);
    /* The user may have set another rule. A wait for the frame that goes on would never return. */
    bool has_ended = place.rule.frame_end == FRAME_END_BOUNDARY;
    if (number)
        *number = has_ended ? place.first.id.number : VKTALLY_LAST_FRAME;
    return has_ended ? VKTALLY_OK : VKTALLY_NOT_MEASURED;
}

static vktally_status fail_without_recorder(const struct api_device *api, char *text, size_t size)
{
    return api_fail_with_text(api, VKTALLY_ERROR_NO_RECORDER, text, size,
                              api->device->frames.enabled
                                  ? "set the layer's `keep`, for example to 30s"
                                  : "set the layer's `keep`, and an `output` other than none");
}

vktally_status api_save_begin(uint64_t id)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct worker *worker = api->device->worker;
    if (!worker->flight_recorder.enabled)
        return fail_without_recorder(api, NULL, 0);
    if (!frames_have_records(&api->device->frames))
        return VKTALLY_NOT_MEASURED;
    worker->flight_recorder.requests.requested++;
    worker_start(worker);
    worker_wake(worker);
    return VKTALLY_OK;
}

struct save_wait {
    struct save_requests *requests;
    uint64_t request;
    bool is_saved;
    char text[SAVE_ANSWER_SIZE];
};

static vktally_status check_save(void *context)
{
    struct save_wait *wait = context;
    return save_requests_read(wait->requests, wait->request, &wait->is_saved, wait->text)
               ? VKTALLY_OK
               : VKTALLY_NOT_READY;
}

vktally_status api_save_wait(uint64_t id, uint64_t timeout_ns, char *text, size_t size)
{
    const struct api_device *api = handle_find(id, HANDLE_DEVICE);
    if (!api)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct flight_recorder *recorder = &api->device->worker->flight_recorder;
    if (!recorder->enabled)
        return fail_without_recorder(api, text, size);
    struct save_wait wait = {.requests = &recorder->requests,
                             .request = recorder->requests.requested};
    if (!wait.request) {
        api_copy_text(text, size, "no save has begun: none was asked for, or no frame was sampled");
        return VKTALLY_NOT_MEASURED;
    }
    /* The frames before a device was lost are those most worth saving. */
    vktally_status status = api_poll(api, timeout_ns, check_save, &wait);
    if (status != VKTALLY_OK)
        return status;
    if (!wait.is_saved)
        return api_fail_with_text(api, VKTALLY_ERROR_WRITE_FAILED, text, size, wait.text);
    if (text && strlen(wait.text) >= size)
        return api_fail(api, VKTALLY_ERROR_BUFFER_TOO_SMALL,
                        "the capture is saved; make room for %zu bytes of its path, not %zu",
                        strlen(wait.text) + 1, size);
    api_copy_text(text, size, wait.text);
    return VKTALLY_OK;
}
