/*
 * What is counted in a shader. The amounts are of SPIR-V's instructions, before the driver's
 * optimiser, so they repeat exactly and are no cycles. common/spirv/classify.h defines them.
 *
 * Captures store the values of these enums, so add new values at the end only.
 */
#pragma once

#include <stdint.h>

/* In pipeline order, which is also the order of shader objects in a name. */
enum shader_stage {
    STAGE_VERTEX,
    STAGE_TESSELLATION_CONTROL,
    STAGE_TESSELLATION_EVALUATION,
    STAGE_GEOMETRY,
    STAGE_TASK,
    STAGE_MESH,
    STAGE_FRAGMENT,
    STAGE_COMPUTE,
    SHADER_STAGES,
    /* Any other stage, such as those of ray tracing. It is never counted. */
    STAGE_OTHER = SHADER_STAGES,
};

enum shader_amount {
    SHADER_INVOCATIONS, /* without helper invocations, like all the others */
    SHADER_ALU,
    SHADER_TEXTURE,
    SHADER_MEMORY,
    SHADER_DISCARDS,
    SHADER_LOADED_BYTES,
    SHADER_STORED_BYTES,
    /* Over all ALU, texture and memory instructions that subgroups ran: the lanes that were active,
     * and all their lanes. Both are 0 in a stage without subgroup operations. */
    SHADER_ACTIVE_LANES,
    SHADER_ISSUED_LANES,
    SHADER_AMOUNT_COUNT,
};

/* What the code of an entry point holds, with the functions that it calls, each counted once. */
enum static_count {
    STATIC_ALU,
    STATIC_TEXTURE,
    STATIC_MEMORY,
    STATIC_LOOPS,
    STATIC_COUNT,
};

/*
 * Instructions that always execute equally often: a basic block, or a part of one that ends where
 * the invocation may end. It lasts until the next span begins or its function ends. Functions that
 * the entry point cannot reach have no spans.
 */
struct code_span {
    uint32_t offset;  /* of its first instruction, in words from the start of the module */
    uint32_t counter; /* which of the shader's execution counts it has */
};

/* The most execution counts of one shader, so that they fit into a chunk of the capture. */
#define SHADER_EXECUTION_COUNTS_MAX 16384

/* What one shader of a pipeline executed in one submit call. */
struct shader_counts {
    uint64_t stage_object; /* the id of its CAPTURE_OBJECT_STAGE */
    uint32_t flags;        /* scope flags. With a reason among them, the counts are incomplete. */
    uint64_t amounts[SHADER_AMOUNT_COUNT];
    uint32_t execution_count;
    const uint64_t *executions; /* by `code_span.counter` */
};

/* The fixed-function state of a graphics pipeline. */
enum pipeline_state {
    STATE_BLEND,         /* 1 if any attachment blends */
    STATE_DEPTH_TEST,    /* a VkBool32 */
    STATE_DEPTH_WRITE,   /* a VkBool32 */
    STATE_DEPTH_COMPARE, /* a VkCompareOp */
    STATE_CULL_MODE,     /* VkCullModeFlags */
    STATE_COUNT,
};

/* How a state is stored: one of these, or else STATE_FIXED plus its value. */
enum {
    STATE_UNUSED,  /* the pipeline has no such state, as without a depth attachment */
    STATE_DYNAMIC, /* the command buffer sets it */
    STATE_FIXED,
};
