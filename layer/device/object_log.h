/*
 * Carries objects (common/model/objects.h) from the program's threads to the worker, which alone
 * writes the capture. It takes no lock, but it allocates, so it is not for recorded commands.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "common/model/objects.h"

struct capture_writer;

/* All zeros is an empty log. */
struct object_log {
    _Atomic(struct logged_object *) newest;
    atomic_size_t bytes, hold_bytes; /* of the objects and the holds that wait */
    _Atomic uint64_t id_counts[2];
    /* Set before any object exists, if there is a flight recorder. See object_log_hold(). */
    void (*change_holds)(void *context, uint64_t id, int change);
    void *holds_context;
};

/*
 * Returns an id that no other object of the device has. Any thread may call. Types that programs
 * create in great numbers are counted apart, so that the ids of the others stay short in the file.
 */
uint64_t object_log_new_id(struct object_log *log, enum capture_object_type type);
/* An id for what has no lifetime of its own, such as a set of shaders. It follows from `hash`. */
static inline uint64_t object_log_id_of_hash(uint64_t hash)
{
    return hash >> 16 | UINT64_C(1) << 48;
}

/*
 * Copies an object, or new attributes for one, for the worker to write. Any thread may call. The
 * object is dropped if memory runs out, or if several megabytes are waiting already.
 */
void object_log_add(struct object_log *log, const struct capture_object *object);
/* Adds the attribute `late_name`. An empty name takes an earlier one back. */
void object_log_add_late_name(struct object_log *log, uint64_t id, enum capture_object_type type,
                              const char *name);

/*
 * Says that later work may refer to an object which has no `created` and `destroyed`, so that the
 * flight recorder does not forget it. A `change` of 1 adds a hold, and -1 takes one back. Without a
 * flight recorder, or for the id 0, it does nothing.
 */
void object_log_hold(struct object_log *log, uint64_t id, int change);

/*
 * Writes the waiting objects in the order in which they were added, and frees them. `writer` may be
 * NULL. Returns whether there were any. One thread at a time may call.
 */
bool object_log_write(struct object_log *log, struct capture_writer *writer);
