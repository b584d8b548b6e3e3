#include "layer/api/handle.h"

#include <stdarg.h>

#include "common/os/thread.h"
#include "layer/api/device.h"

struct map handles = MAP_INITIALIZER;

/*
 * Guards `all_handles` and each device's log function.
 *
 * It is held for reading while the program's log function runs. That is how handle_set_log() knows
 * that the old function is no longer running when it returns. So a log function that created or
 * destroyed a handle would deadlock, as would one that waited for a thread that is doing so; the
 * public header forbids both.
 *
 * A thread may log while it holds any other lock of the layer. The layer therefore takes no other
 * lock, and logs nothing, while it holds this one.
 */
static os_rwlock list_lock = OS_RWLOCK_INITIALIZER;
static struct handle *all_handles;
static _Atomic uint64_t last_id;

vktally_status handle_publish(struct handle *handle, uint64_t *id)
{
    handle->id = ++last_id;
    if (!map_insert(&handles, handle->id, handle)) {
        const struct api_device *api = handle->kind == HANDLE_DEVICE ? NULL : handle->api;
        handle->destroy(handle);
        return api_fail_memory(api);
    }
    os_rwlock_write(&list_lock);
    handle->next = all_handles;
    handle->link = &all_handles;
    if (handle->next)
        handle->next->link = &handle->next;
    all_handles = handle;
    os_rwlock_unlock(&list_lock);
    *id = handle->id;
    return VKTALLY_OK;
}

static void handle_destroy(struct handle *handle)
{
    map_remove(&handles, handle->id);
    os_rwlock_write(&list_lock);
    *handle->link = handle->next;
    if (handle->next)
        handle->next->link = handle->link;
    os_rwlock_unlock(&list_lock);
    handle->destroy(handle);
}

vktally_status handle_destroy_by_id(uint64_t id, enum handle_kind kind)
{
    struct handle *handle = handle_find(id, kind);
    if (!handle)
        return VKTALLY_ERROR_INVALID_HANDLE;
    handle_destroy(handle);
    return VKTALLY_OK;
}

void handle_destroy_all(struct api_device *api)
{
    for (bool is_last = false; !is_last;) {
        os_rwlock_read(&list_lock);
        struct handle *newest = all_handles;
        while (newest->api != api)
            newest = newest->next;
        os_rwlock_unlock(&list_lock);
        is_last = newest->kind == HANDLE_DEVICE;
        handle_destroy(newest);
    }
}

/* Calls the log function of `api`, or of every device if it is NULL. Returns whether any ran. */
static bool call_log_functions(const struct api_device *api, vktally_log_level level,
                               const char *line)
{
    bool was_called = false;
    os_rwlock_read(&list_lock);
    for (const struct handle *handle = all_handles; handle; handle = handle->next) {
        const struct api_device *listener = handle->api;
        if (handle->kind == HANDLE_DEVICE && listener->log && (!api || api == listener)) {
            listener->log(listener->log_user, level, line);
            was_called = true;
        }
    }
    os_rwlock_unlock(&list_lock);
    return was_called;
}

static void forward_layer_message(enum log_level level, const char *line)
{
    call_log_functions(NULL,
                       level == LOG_WARN   ? VKTALLY_LOG_WARNING
                       : level == LOG_INFO ? VKTALLY_LOG_INFO
                                           : VKTALLY_LOG_DEBUG,
                       line);
}

void handle_set_log(struct api_device *api, vktally_log_function function, void *user)
{
    os_rwlock_write(&list_lock);
    api->log = function;
    api->log_user = user;
    os_rwlock_unlock(&list_lock);
    log_set_listener(forward_layer_message);
}

void handle_log(const struct api_device *api, vktally_status status, const char *advice, ...)
{
    char line[LOG_LINE_MAX];
    size_t length = (size_t)snprintf(line, sizeof(line), "%s: ", vktally_status_text(status));
    va_list values;
    va_start(values, advice);
    vsnprintf(line + length, sizeof(line) - length, advice, values);
    va_end(values);
    if (!call_log_functions(api, VKTALLY_LOG_ERROR, line))
        log_warn_skip_listener(line);
}

void api_copy_text(char *output, size_t size, const char *text)
{
    if (output)
        snprintf(output, size, "%s", text);
}

vktally_status api_fail_with_text(const struct api_device *api, vktally_status status, char *output,
                                  size_t size, const char *advice)
{
    api_copy_text(output, size, advice);
    return api_fail(api, status, "%s", advice);
}

void *handle_search(uint64_t id, unsigned kinds)
{
    struct handle *handle = map_find(&handles, id);
    if (handle && (handle->kind & kinds))
        return handle;
    handle_log(NULL, VKTALLY_ERROR_INVALID_HANDLE,
               "do not use a handle after destroying it or its VkDevice");
    return NULL;
}

vktally_status list_output_finish(const struct list_output *list, const struct api_device *api,
                                  uint32_t *count)
{
    bool fits = list->items ? list->count <= list->capacity : list->capacity == 0;
    if (!count || !fits)
        vktally_zero_(list->items, list->capacity * sizeof(*list->items));
    if (!count)
        return api_fail_null(api, "`count`");
    if (!list->items && list->capacity)
        return api_fail(api, VKTALLY_ERROR_NULL_ARGUMENT,
                        "the array is NULL, but its capacity is %u", list->capacity);
    *count = list->count;
    return fits ? VKTALLY_OK
                : api_fail(api, VKTALLY_ERROR_BUFFER_TOO_SMALL, "make room for %u items, not %u",
                           list->count, list->capacity);
}
