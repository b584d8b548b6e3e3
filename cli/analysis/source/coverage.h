/* How often each source line executed, summed over shaders that share a file. */
#pragma once

#include "cli/analysis/source/listing.h"

struct covered_line {
    const char *file; /* any bytes: its absolute path if it was found, or else its name */
    uint32_t number;
    uint32_t text_hash; /* 0 if the text is not known */
    uint64_t executions;
    bool has_other_text; /* in some shader, so different files may have this name */
};

/* Initialize with zeros. */
struct coverage {
    ARRAY(struct covered_line) lines; /* those with code */
    struct arena arena;
};

/* Adds a listing in the view VIEW_SOURCE. Returns false if memory runs out. */
bool coverage_add(struct coverage *coverage, const struct code_listing *listing);
/* Orders the lines by file and number, and makes one of those that are the same. */
void coverage_merge(struct coverage *coverage);
void coverage_finish(struct coverage *coverage);
