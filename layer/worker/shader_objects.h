/*
 * Writes the objects that describe a pipeline's shaders and state, when captured work first runs
 * it. Only the worker uses it.
 */
#pragma once

#include "layer/worker/pipeline_objects.h"

/* `submit_ns` is when the call began that runs it, or 0 if unsampled work may have run it before.
 */
void shader_objects_write(struct pipeline_objects *objects, struct capture_writer *writer,
                          const struct shader_set *set, uint64_t submit_ns);
