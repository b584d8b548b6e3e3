/*
 * Writes a pipeline's object when a captured scope first uses it. A capture therefore holds none of
 * the many pipelines that a program creates and never runs. Only the worker uses it.
 */
#pragma once

#include "common/util/hash_index.h"
#include "layer/record/recording.h"

struct capture_writer;

/* All zeros is an empty one. */
struct pipeline_objects {
    struct hash_index written; /* the keys */
};

/* Whether what `key` stands for has yet to be written. From then on it counts as written. */
bool pipeline_objects_is_new(struct pipeline_objects *objects, uint64_t key);
void pipeline_objects_write(struct pipeline_objects *objects, struct capture_writer *writer,
                            const struct pipeline_use *pipeline);
/* Forgets what was written. It may be used again afterwards. */
void pipeline_objects_finish(struct pipeline_objects *objects);
