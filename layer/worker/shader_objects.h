/*
 * Writes the objects that describe a pipeline's shaders and state, when captured work first runs
 * it. Only the worker uses it.
 */
#pragma once

#include "layer/worker/pipeline_objects.h"

void shader_objects_write(struct pipeline_objects *objects, struct capture_writer *writer,
                          const struct shader_set *set);
