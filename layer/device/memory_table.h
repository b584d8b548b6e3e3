/*
 * The program's allocations, buffers and images by their handles, and what the capture has yet to
 * learn of each. It is built from the events of memory_log.h.
 *
 * The capture gets every object that lives at some moment of a sampled frame, and no other. So a
 * paused capture does not grow, and one that begins late still has what was made before.
 *
 * One thread at a time may use a table.
 */
#pragma once

#include "common/model/device_memory.h"
#include "common/util/map.h"
#include "layer/device/object_log.h"

enum memory_event_type {
    MEMORY_EVENT_CREATE, /* the event is that of a `struct memory_entry` */
    MEMORY_EVENT_BIND,
    MEMORY_EVENT_BIND_SPARSE, /* of the allocation */
    MEMORY_EVENT_NAME,
    MEMORY_EVENT_DESTROY,
};

struct memory_event {
    struct memory_event *next;
    enum memory_event_type type;
    enum capture_object_type object_type;
    uint64_t handle;
    uint64_t time_ns;
    uint64_t sampled_ns; /* the latest time so far that is known to lie in a sampled frame */
    union {
        struct memory_binding binding;
        char *name; /* which the event owns; NULL takes the name away */
    };
};

struct memory_entry {
    struct memory_event event; /* its time becomes that of the oldest unwritten change */
    struct memory_entry *older, *newer;
    unsigned unwritten; /* enum memory_part; it is in a list unless this is 0 */
    struct memory_object object;
};

struct memory_entries {
    struct memory_entry *oldest, *newest;
    size_t count;
};

struct memory_table {
    struct map by_type[3];
    struct memory_entries changed, ended;
    uint64_t sampled_ns;
    uint64_t heap_bytes[MEMORY_HEAPS_MAX];
    struct memory_losses losses;
};

void memory_table_init(struct memory_table *table);
void memory_table_finish(struct memory_table *table);

/*
 * Takes ownership of the event. If `ended_max` objects have ended and wait to be written, a further
 * one is forgotten.
 */
void memory_table_apply(struct memory_table *table, struct memory_event *event, size_t ended_max);
/*
 * Writes what the capture needs by now, and returns whether there was any. With `is_last` it also
 * writes what changed after the last sampled frame. `ids` numbers the buffers and images.
 */
bool memory_table_write(struct memory_table *table, struct object_log *ids,
                        struct capture_writer *writer, bool is_last);
