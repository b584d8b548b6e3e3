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
