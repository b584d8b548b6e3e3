/*
 * Rewrites a module so that one entry point counts how often its basic blocks execute.
 *
 * The counts go to a buffer whose device address is a constant in the new module. That needs no
 * descriptor and no change to a pipeline layout. The code may be any bytes: what is not understood
 * is refused, with a reason. Any thread may call these functions.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/model/shader.h"

struct rewrite_request {
    const uint32_t *code;
    size_t size; /* in bytes */
    const char *entry_point;
    enum shader_stage stage;
    /* The device takes SPIR-V 1.3, and has basic, ballot and arithmetic subgroup operations in this
     * stage. */
    bool has_subgroups;
    bool runs_on_cpu;
    /* No state of the pipeline, such as alpha to coverage, keeps the depth test after the shader.
     */
    bool state_allows_early_tests;
};

/* Which blocks are counted, and where. It is one block for memory_free(), and never changes. */
struct counting_plan {
    uint32_t value_count;     /* the 64-bit values that the shader adds to; they begin as zeros */
    uint32_t execution_count; /* see `struct shader_counts` */
    uint32_t span_count;
    const struct code_span *spans; /* in the module's order */
    /* A fragment shader that runs before the depth test, and so also for hidden fragments. */
    bool tests_late;
};

/* Returns NULL if the shader cannot be counted, and then sets `why_not` to a constant clause. */
struct counting_plan *counting_plan_create(const struct rewrite_request *request,
                                           const char **why_not);

/*
 * Returns the new module, for memory_free(), or NULL when memory runs out. `request` is that of the
 * plan, and `address` is that of its values, which is a multiple of 8.
 */
uint32_t *counting_plan_rewrite(const struct counting_plan *plan,
                                const struct rewrite_request *request, uint64_t address,
                                size_t *size);

/* Adds what the shader's `values` say to `executions` and to `amounts`. */
void counting_plan_read(const struct counting_plan *plan, const uint64_t *values,
                        uint64_t *executions, uint64_t amounts[SHADER_AMOUNT_COUNT]);
