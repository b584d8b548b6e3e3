/* The text of `vktally shaders`: a table of the costliest shaders, and then the details of each. */
#pragma once

#include "cli/analysis/shaders/table.h"

struct shader_text_request {
    const struct shader_table *table;
    const char *source;  /* the capture's path, for the commands that the text suggests */
    const char *pattern; /* for shader_matches(); NULL selects all */
    size_t rows;         /* the most shaders to show */
    bool shows_all_pipelines;
};

/* Returns false when memory runs out. */
bool shader_text_write(FILE *out, const struct shader_text_request *request);

/* The figures and words of that text, which the HTML report has too. Nothing is escaped. */

/* For each frame, or in total if the table is per run. NaN if the shader was not counted. */
struct shader_figures {
    double share, alu, texture, memory, invocations;
    double each; /* the instructions of one invocation */
};

struct shader_figures shader_text_figures(const struct shader_table *shaders,
                                          const struct shader *shader);
/* Turns the time of a shader or pipeline into that of the same period. */
double shader_text_time(const struct shader_table *shaders, double time);
/* Appends "Per frame, over 12 frames". */
void shader_text_add_period(struct text *text, const struct shader_table *shaders);
/* "by the time of their pipelines", and so on. */
const char *shader_text_order(const struct shader_table *shaders);
/* A sentence, or NULL if draws have times or there are none. */
const char *shader_text_why_untimed(const struct shader_table *shaders);
void shader_text_add_module(struct text *text, const struct shader *shader);
/* The shader must have static counts. */
void shader_text_add_code(struct text *text, const struct shader *shader);
/* Its loads, stores, discards and use of lanes, if any. `text` must be empty. */
void shader_text_add_counted(struct text *text, const struct shader *shader);
