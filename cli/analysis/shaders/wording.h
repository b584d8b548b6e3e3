/* How every view words a shader, its pipelines and what is missing. Nothing is escaped here. */
#pragma once

#include "cli/analysis/shaders/table.h"

/* The commands that capture more. */
#define RUN_FOR_SHADER_COUNTS "`vktally run --counters time,shader -- PROGRAM`"
#define RUN_FOR_ONLY_SHADER_COUNTS "`vktally run --counters shader -- PROGRAM`"
#define RUN_FOR_SHADER_CODE "`vktally run --shaders code -- PROGRAM`"

/* Appends "the fragment shader water.frag". One without a name also gets its first pipeline's. */
void shader_append_phrase(struct text *out, const struct shader *shader);
/* Appends the SHADER operand that selects only this one, quoted for a shell if need be. */
void shader_append_operand(struct text *out, const struct shader_table *table,
                           const struct shader *shader);
/* Appends " in water" or " in water (+2)" if the shader has no name and its first pipeline has. */
void shader_append_named_pipeline(struct text *out, const struct shader *shader);

/* Appends "12 frames" or "6 counted of 12 submits", and what start-up was left out. */
void shader_table_append_frames(struct text *out, const struct shader_table *table);
/* Appends "52 instructions (48 arithmetic, 1 texture, 3 memory)". */
void shader_append_instructions(struct text *out, double alu, double texture, double memory);

/* Appends a sentence on why a run that asked for counts has them in none of the selected frames. */
void shader_table_append_why_uncounted(struct text *out, const struct shader_table *table);
/* Appends a sentence on why the shader has no counts, or on how to get them. */
void shader_append_why_uncounted(struct text *out, const struct shader_table *table,
                                 const struct shader *shader);

/* "blend", "depth_test", "depth_write", "depth_compare" or "cull_mode". */
const char *pipeline_state_name(enum pipeline_state state);
/* "on", "less_or_equal", "dynamic" and so on. NULL if the pipeline does not use that state. */
const char *pipeline_state_value(const struct shader_pipeline *pipeline, enum pipeline_state state);

/* Whether one of a pipeline's statistics is about an executable that holds this shader. */
bool driver_statistic_is_of(const struct driver_statistic *statistic, const struct shader *shader);
