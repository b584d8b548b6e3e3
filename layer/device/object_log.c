#include "layer/device/object_log.h"

#include <string.h>

#include "common/format/writer.h"
#include "common/util/memory.h"

/* No worker runs before the first submit, so the log needs a limit of its own. */
#define WAITING_BYTES_MAX (4 * 1024 * 1024)
/* A lost hold loses an object later. This is enough for some 150,000 pipelines with their modules.
 */
#define HOLD_BYTES_MAX (64 * 1024 * 1024)

struct logged_object {
    struct logged_object *next;
    size_t size;
    int hold_change; /* if it is not 0, `object` has only its id */
    struct capture_object object;
    struct attribute attributes[]; /* followed by their bytes */
};

uint64_t object_log_new_id(struct object_log *log, enum capture_object_type type)
{
    bool is_frequent = type == CAPTURE_OBJECT_RECORDING || type == CAPTURE_OBJECT_RENDER_PASS ||
                       type == CAPTURE_OBJECT_STAGE || type == CAPTURE_OBJECT_MEMORY ||
                       type == CAPTURE_OBJECT_BUFFER || type == CAPTURE_OBJECT_IMAGE;
    uint64_t count =
        atomic_fetch_add_explicit(&log->id_counts[is_frequent], 1, memory_order_relaxed);
    return 2 * count + 1 + is_frequent;
}

static atomic_size_t *waiting_bytes(struct object_log *log, const struct logged_object *entry)
{
    return entry->hold_change ? &log->hold_bytes : &log->bytes;
}

static void add(struct object_log *log, const struct capture_object *object, int hold_change)
{
    size_t count = object->attribute_count;
    size_t size = sizeof(struct logged_object) + count * sizeof(struct attribute);
    for (size_t i = 0; i < count; i++)
        size += object->attributes[i].size;
    bool has_room = hold_change ? log->hold_bytes < HOLD_BYTES_MAX : log->bytes < WAITING_BYTES_MAX;
    struct logged_object *entry = has_room ? memory_alloc(1, size) : NULL;
    if (!entry)
        return;

    entry->size = size;
    entry->hold_change = hold_change;
    entry->object = *object;
    entry->object.attributes = entry->attributes;
    char *bytes = (char *)&entry->attributes[count];
    for (size_t i = 0; i < count; i++) {
        const struct attribute *attribute = &object->attributes[i];
        entry->attributes[i] = (struct attribute){attribute->key, attribute->size, bytes};
        bytes = mempcpy(bytes, attribute->bytes, attribute->size);
    }
    *waiting_bytes(log, entry) += size;
    entry->next = log->newest;
    while (!atomic_compare_exchange_weak(&log->newest, &entry->next, entry)) {
    }
}

void object_log_add(struct object_log *log, const struct capture_object *object)
{
    add(log, object, 0);
}

void object_log_hold(struct object_log *log, uint64_t id, int change)
{
    if (log->change_holds && id)
        add(log, &(struct capture_object){.id = id}, change);
}

void object_log_add_late_name(struct object_log *log, uint64_t id, enum capture_object_type type,
                              const char *name)
{
    struct attribute attribute = {ATTRIBUTE_LATE_NAME, strlen(name), name};
    object_log_add(log, &(struct capture_object){id, type, 1, &attribute});
}

bool object_log_write(struct object_log *log, struct capture_writer *writer)
{
    if (!log->newest)
        return false;
    struct logged_object *oldest = NULL, *next;
    for (struct logged_object *entry = atomic_exchange(&log->newest, NULL); entry; entry = next) {
        next = entry->next;
        entry->next = oldest;
        oldest = entry;
    }
    for (struct logged_object *entry = oldest; entry; entry = next) {
        next = entry->next;
        if (!entry->hold_change)
            capture_writer_object(writer, &entry->object);
        else if (writer)
            log->change_holds(log->holds_context, entry->object.id, entry->hold_change);
        *waiting_bytes(log, entry) -= entry->size;
        memory_free(entry);
    }
    return true;
}
