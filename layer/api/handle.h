/*
 * Maps the public handles to their objects, and reports failed calls.
 *
 * A handle is an id that is never reused, so a call on a destroyed handle returns an error and does
 * not crash. Any thread may call these functions.
 */
#pragma once

#include "common/util/log.h"
#include "common/util/map.h"
#include "layer/api/calls.h"

struct api_device;

enum handle_kind {
    HANDLE_DEVICE = 1 << 0,
    HANDLE_SESSION = 1 << 1,
    HANDLE_COLLECTOR = 1 << 2,
};

/* The first member of every object that has a handle. */
struct handle {
    enum handle_kind kind;
    uint64_t id;
    struct api_device *api;
    void (*destroy)(struct handle *handle);
    struct handle *next, **link; /* in the process-wide list, newest first */
};

extern struct map handles;

/* Assigns the id and makes the handle findable. Without memory, destroys the object and logs. */
vktally_status handle_publish(struct handle *handle, uint64_t *id);
vktally_status handle_destroy_by_id(uint64_t id, enum handle_kind kind);
/* Destroys the device's sessions and collectors, and then `api` itself. */
void handle_destroy_all(struct api_device *api);

/* The slow path of handle_find(). */
void *handle_search(uint64_t id, unsigned kinds);

/*
 * Returns the object if it is of one of these kinds. Otherwise logs INVALID_HANDLE; returns NULL.
 */
static inline void *handle_find(uint64_t id, unsigned kinds)
{
    struct handle *handle = map_find_at_home(&handles, id);
    return __builtin_expect(handle && (handle->kind & kinds), 1) ? handle
                                                                 : handle_search(id, kinds);
}

void handle_set_log(struct api_device *api, vktally_log_function function, void *user);

/*
 * Logs "STATUS: ADVICE" to the program's log function, or to standard error if there is none. `api`
 * is NULL if the device is unknown; the line then goes to every device's log function.
 */
__attribute__((cold)) void handle_log(const struct api_device *api, vktally_status status,
                                      const char *advice, ...) LOG_FORMAT(3);

/* Logs, and evaluates to `status`. */
#define api_fail(api, status, ...) (handle_log(api, status, __VA_ARGS__), (status))
#define api_fail_null(api, what) \
    api_fail(api, VKTALLY_ERROR_NULL_ARGUMENT, "%s must not be NULL", what)
#define api_fail_memory(api) \
    api_fail(api, VKTALLY_ERROR_OUT_OF_MEMORY, "free some memory and try again")

/* Gives the caller as much of `text` as fits. `output` may be NULL. */
void api_copy_text(char *output, size_t size, const char *text);
/* Like api_fail(), for a call that also gives the advice to its caller. */
vktally_status api_fail_with_text(const struct api_device *api, vktally_status status, char *output,
                                  size_t size, const char *advice);

/* Fills a caller's array. It keeps counting if the array is too short or NULL. */
struct list_output {
    uint32_t *items;
    uint32_t capacity, count;
};

static inline void list_output_add(struct list_output *list, uint32_t item)
{
    if (list->items && list->count < list->capacity)
        list->items[list->count] = item;
    list->count++;
}

/* Sets `*count` to the full length. If the array was too short, zeroes it, logs and fails. */
vktally_status list_output_finish(const struct list_output *list, const struct api_device *api,
                                  uint32_t *count);
