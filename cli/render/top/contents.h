/* Chooses the rows and columns of the table that `top` shows. It knows nothing of the terminal. */
#pragma once

#include "cli/render/report_rows.h"

/* What the user has chosen with the keys. All zeros is the whole tree, sorted by cost. */
struct top_choice {
    bool by_counter; /* sort by `sort_column` */
    uint32_t sort_column;
    bool flat;      /* one sorted list instead of a tree with sorted siblings */
    uint32_t depth; /* the deepest level shown; 0 for all */
};

/* All zeros is an empty table. */
struct top_contents {
    struct report_rows rows; /* without the frame itself */
    /* The summary's columns: summary_cost_column(), then those that are not 0 in some row. */
    ARRAY(uint32_t) columns;
    size_t sorted_position; /* in `columns`, which always has the sort column */
};

/* The rows point into the summary. Returns false when memory runs out. */
bool top_contents_update(struct top_contents *contents, const struct summary *summary,
                         struct top_choice choice);
void top_contents_finish(struct top_contents *contents);
