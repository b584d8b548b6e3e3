/*
 * The shaders of a run, and what they executed in the selected frames.
 *
 * Programs create the same module many times, and use it in many pipelines. For the user that is
 * one shader: all stage objects with the same module, entry point and stage.
 *
 * A finished table is plain data that does not change. Its names may hold any bytes, so code that
 * prints one must escape it. A text that is not known is empty, and never NULL.
 */
#pragma once

#include <stdbool.h>

#include "cli/support/text.h"
#include "common/model/shader.h"
#include "common/util/arena.h"
#include "common/util/memory.h"

/* One of the driver's statistics, as the driver worded it. */
struct driver_statistic {
    uint32_t stages; /* the VkShaderStageFlags of its executable */
    const char *executable, *name, *value;
};

/* A pipeline or a set of shader objects, for all that have the same name, code and state. */
struct shader_pipeline {
    const char *name;       /* as merged paths show it */
    const char *exact_name; /* as exact paths and the `pipeline` column of exports do */
    uint32_t index;         /* in the table of a capture */
    bool has_state;
    uint32_t state[STATE_COUNT]; /* STATE_UNUSED, STATE_DYNAMIC, or STATE_FIXED plus the value */
    size_t statistic_count;
    const struct driver_statistic *statistics;
    const char *uncounted; /* why it has no counting twin */
    double time;           /* in ns for each frame, of all pipelines of this name; or NaN */
};

struct shader_use {
    struct shader_pipeline *pipeline;
    const char *hashed_name; /* what the pipeline's exact name calls the shader: `main@1c9a04f2` */
    uint64_t instructions;   /* its part of shader_instructions(); a library's count in each user */
};

struct shader {
    const char *name;       /* no other shader of the table has both this name and this stage */
    const char *given_name; /* by the program or else by the debug information */
    enum shader_stage stage;
    uint32_t module_hash;
    const char *entry_point, *source_file;
    uint32_t workgroup_size[3]; /* zeros if it has none, or if its pipelines differ in it */
    bool has_static_counts;
    uint32_t static_counts[STATIC_COUNT];

    size_t size;          /* of the module, in bytes */
    const uint32_t *code; /* `size` bytes that may be anything; NULL if the capture lacks them */

    /*
     * The offsets of the spans rise and lie inside the module, and each counter is below
     * `execution_count`. There are none unless the shader was rewritten for counting.
     */
    uint32_t span_count, execution_count;
    const struct code_span *spans;
    /* The sums over the table's counted frames. Divide by `counted_frames` for one frame. */
    const uint64_t *executions;
    uint64_t amounts[SHADER_AMOUNT_COUNT];
    uint64_t frames; /* the counted frames in which it has counts; with 0 the sums are zeros */
    uint32_t flags;  /* scope flags. With a reason among them, the sums are incomplete. */

    double time; /* of its pipelines, in ns for each frame; NaN if none of them has a time */
    ARRAY(struct shader_use) uses; /* the slowest pipeline first */
};

/* What a table is ordered by: the first of these that the capture has. */
enum shader_cost {
    COST_INSTRUCTIONS, /* the ALU, texture and memory instructions that were counted */
    COST_TIME,         /* of the pipelines that use the shader */
    COST_STATIC_SIZE,  /* those instructions in the code */
};

struct shader_table {
    ARRAY(struct shader) shaders; /* the costliest first */
    ARRAY(struct shader_pipeline *) pipelines;
    enum shader_cost cost;
    uint64_t frames;                /* that were selected */
    uint64_t counted_frames;        /* those of them in which shaders were counted */
    uint64_t partly_counted_frames; /* further ones, whose counts are left out */
    uint64_t left_out_frames;       /* before them, as start-up */
    bool is_per_run; /* its frames are unlike submits, so totals say more than means */
    bool asked_for_counts, can_count; /* the run's settings did, and its device can */
    bool has_draw_times;              /* draws have scopes of their own */
    bool renders_in_tiles;            /* so draws have no times at any detail */
    bool is_cut;                      /* the capture has more shaders or pipelines than fit */
    uint64_t instructions;            /* the sum of shader_instructions() over all shaders */
    bool has_code;                    /* some shader has */
    struct arena arena;
};

/* Accepts NULL. */
void shader_table_destroy(struct shader_table *table);
/* Finishes a table whose sums and times are set: chooses its cost, and orders it by that. */
void shader_table_sort(struct shader_table *table);

/* "vertex", "tessellation control", and so on. */
const char *shader_stage_name(enum shader_stage stage);

/* The ALU, texture and memory instructions that it executed in all counted frames. */
uint64_t shader_instructions(const struct shader *shader);

/* The same instructions in its code. */
uint64_t shader_static_size(const struct shader *shader);
/* Whether the shader's sums were measured. They are zeros if it did not run in those frames. */
bool shader_is_counted(const struct shader_table *table, const struct shader *shader);
/* False only if counts show that it did not run in the selected frames. */
bool shader_may_have_run(const struct shader_table *table, const struct shader *shader);

/* "invocations", "alu_instructions", and so on. */
const char *shader_amount_name(enum shader_amount amount);
/* "static_alu", "static_texture", "static_memory" or "static_loops". */
const char *static_count_name(enum static_count count);

/* Appends "water.frag (fragment)", unescaped. */
void shader_append_title(struct text *out, const struct shader *shader);

/*
 * Whether `text` selects the shader. It is a name, a source file, the name of a pipeline or a
 * module's hash, with `*` and `?` as wildcards, and may end in `:STAGE`, as in `water:fragment`.
 */
bool shader_matches(const struct shader *shader, const char *text);
