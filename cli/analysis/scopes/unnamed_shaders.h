/*
 * The layer names a pipeline by its shaders, and calls one without a name `main@1c9a04f2`. This
 * finds those parts of a name, and the shader that each stands for.
 */
#pragma once

#include "common/format/unordered_reader.h"

#define UNNAMED_SHADERS_MAX 16

struct unnamed_shader {
    size_t offset, length;              /* of its part of the pipeline's `name` */
    const char *late_name;              /* empty if it has none */
    const struct capture_object *stage; /* NULL if the capture does not have it */
};

/* Returns how many it found. They lie inside the name, in order, and do not overlap. */
size_t unnamed_shaders_find(const struct unordered_reader *reader,
                            const struct capture_object *pipeline,
                            struct unnamed_shader found[UNNAMED_SHADERS_MAX]);
