/* Which lines and loops of a listing are shown. */
#pragma once

#include "cli/analysis/source/listing.h"

struct excerpt_options {
    bool shows_all;
    uint64_t top;     /* the most lines to choose for their cost; 0 leaves that to the excerpt */
    uint64_t context; /* the lines to show on either side of those */
};

struct excerpt {
    bool *shows_line; /* for memory_free(); one for each line of the listing */
    size_t line_count;
    double share;      /* of the shader's instructions, in those lines */
    size_t loop_count; /* of the hot loops, from the first */
};

/* Returns false if memory runs out. */
bool excerpt_choose(struct excerpt *excerpt, const struct code_listing *listing,
                    struct excerpt_options options);
