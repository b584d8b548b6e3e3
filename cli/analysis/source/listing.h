/*
 * A counted shader as lines of text, each with what it executed. It is all that `vktally annotate`
 * shows of a shader, and may hold any bytes.
 */
#pragma once

#include "cli/analysis/source/generated_code.h"
#include "cli/analysis/source/source_file.h"

enum listing_view {
    VIEW_BEST, /* the first of the others that the module allows */
    VIEW_SOURCE,
    VIEW_GLSL,
    VIEW_SPIRV,
};

enum text_origin {
    TEXT_MISSING,
    TEXT_EMBEDDED,
    TEXT_FROM_DISK,
    TEXT_GENERATED,
};

struct listing_line {
    uint32_t file, number;
    const char *text;    /* NULL if it is not known */
    bool has_code;       /* some instruction comes from it */
    bool is_ambiguous;   /* #line gives its number to several lines of code; `text` is the last */
    uint64_t executions; /* of its most executed instruction */
    struct instruction_counts counts; /* its own, without the functions that it calls */
};

struct listing_file {
    const char *name; /* as the module has it; may be empty */
    const char *path; /* where it was found in the source folders, or NULL */
    enum text_origin origin;
    bool has_code;
    bool lacks_lines;  /* it has a text, but not for every line with code */
    size_t first, end; /* its lines */
    struct instruction_counts counts;
};

struct code_listing {
    struct shader_profile profile;
    struct shader_loops loops;
    struct debug_lines debug;

    enum listing_view view; /* stays VIEW_BEST if the module allows none; then there are no lines */
    struct text why_not[VIEW_SPIRV + 1]; /* a clause for each view that was tried in vain */
    ARRAY(struct listing_file) files;
    ARRAY(struct listing_line) lines;   /* by file and number */
    struct source_position *positions;  /* in this view, for each instruction of the profile */
    struct instruction_counts unplaced; /* of the instructions without a line */

    struct generated_code generated;
    struct arena arena;
};

/*
 * The shader must have code and spans, and outlive the listing. Returns NULL, or a clause that says
 * what is wrong, which lives as long as the listing. Finish it either way.
 */
const char *listing_init(struct code_listing *listing, const struct shader *shader,
                         enum listing_view view, struct source_folders folders);
void listing_finish(struct code_listing *listing);

/* The line at which a loop stands in this view, or NULL. */
const struct listing_line *listing_find_loop(const struct code_listing *listing,
                                             const struct shader_loop *loop);
