/*
 * The objects that a flight recorder holds, each with its latest attributes. One rule decides for
 * all types: an object is kept while it is alive, while it has been used or changed within the kept
 * time, or while a kept object refers to it.
 *
 * Pipelines, swapchains and the like are alive while they are held (see object_log_hold()). Device
 * memory and resources are alive until they have `destroyed`.
 *
 * Only the worker uses it.
 */
#pragma once

#include "common/model/objects.h"
#include "common/util/hash_index.h"
#include "common/util/memory.h"

struct capture_writer;

/* Set `live_bytes_max`, and zero the rest. */
struct kept_objects {
    ARRAY(struct kept_object) list;
    struct hash_index index; /* into `list`, by id */
    size_t bytes;            /* of memory */
    size_t swept_bytes;      /* that the last sweep left */
    size_t live_bytes;       /* of those that were alive at the last sweep, or came since */
    size_t live_bytes_max;   /* beyond it, new ones are refused */
    bool has_lost_one;       /* it was refused, or memory ran out */
    /* When the first allocation or resource that was lost was made, or 0. No later one is kept. */
    uint64_t memory_lost_ns;
    /* A pipeline or a part of one has gone. If it runs again, it has to be written again. */
    bool has_forgotten_pipeline;
};

void kept_objects_finish(struct kept_objects *objects);

/* Like capture_writer_object(). Without `has_room`, a new allocation or resource is refused. */
void kept_objects_add(struct kept_objects *objects, const struct capture_object *object,
                      uint64_t now_ns, bool has_room);
void kept_objects_hold(struct kept_objects *objects, uint64_t id, int change, uint64_t now_ns);
void kept_objects_use(struct kept_objects *objects, uint64_t id, uint64_t now_ns);

/*
 * Forgets those that a capture from `from_ns` on does not need. No kept work uses a pipeline or the
 * like that came after `until_ns`.
 */
void kept_objects_sweep(struct kept_objects *objects, uint64_t from_ns, uint64_t until_ns);
void kept_objects_write(const struct kept_objects *objects, struct capture_writer *writer);
