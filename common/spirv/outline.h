/*
 * What one walk over a module finds for its summary: the entry points, and the functions with their
 * counts and calls. It points into the code. One thread at a time may use an outline.
 */
#pragma once

#include "common/spirv/classify.h"
#include "common/util/memory.h"

struct outlined_entry_point {
    uint32_t model; /* an SpvExecutionModel */
    uint32_t function;
    const char *name;
    const char *function_name; /* from OpName, or empty */
    uint32_t size_mode_count;  /* of the modes LocalSize and LocalSizeId */
    struct spirv_instruction size_mode;
};

struct outlined_function {
    uint32_t offset;
    uint32_t file;           /* the OpString of its first OpLine, or 0 */
    uint32_t debug_function; /* the id of its DebugFunction, or 0 */
    uint32_t counts[STATIC_COUNT];
    size_t first_call, call_count;
};

struct spec_id_decoration {
    uint32_t id, spec_id;
};

struct spirv_outline {
    struct spirv_walk walk;
    ARRAY(struct outlined_entry_point) entry_points;
    ARRAY(struct outlined_function) functions;
    ARRAY(uint32_t) calls; /* the id of each callee */
    ARRAY(struct spec_id_decoration) spec_ids;
    uint32_t size_builtin_count; /* objects with the decoration WorkgroupSize */
    uint32_t size_builtin;       /* the id of the last */
    bool has_decoration_groups;
    uint32_t source_count; /* of OpSource with a file */
    uint32_t source;       /* the OpString of the first */
};

/* False if the bytes are no module, or memory runs out. Finish the outline in either case. */
bool spirv_outline_init(struct spirv_outline *outline, const uint32_t *code, size_t size);
void spirv_outline_finish(struct spirv_outline *outline);

/* NULL if `id` is no function. */
const struct outlined_function *spirv_outline_function(const struct spirv_outline *outline,
                                                       uint32_t id);

/* Adds the counts of a function and of all that it reaches, each once. False without memory. */
bool spirv_outline_count(const struct spirv_outline *outline, uint32_t function,
                         uint32_t counts[STATIC_COUNT]);
