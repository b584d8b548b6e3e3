/*
 * Chooses and orders the rows of a table of paths or groups. A capture can have far more
 * paths than fit on a screen, so a table keeps the rows that are largest by the report's sort key
 * and sums up the others in placeholder rows such as "(27 more)".
 *
 * In a tree of merged paths, the rows below a path add up to it: a row "(self)" has what is in none
 * of its children. If that is too small for a row, it counts in the placeholder.
 */
#pragma once

#include "cli/render/report.h"

struct report_row {
    const char *name;          /* a placeholder has one only if it sums numbered siblings */
    const struct stats *stats; /* NULL in a placeholder row */
    const struct stats *sum;   /* of a placeholder: the means of its rows added up, or NULL */
    const char *pipeline;      /* or NULL */
    uint32_t path;             /* in the summary; SUMMARY_NONE for any other row */
    uint32_t depth;
    /* The rows that a placeholder stands for, or the children of a path that shows none of them. */
    uint64_t omitted_count;
    double share;
    bool is_self; /* "(self)", or "(overlap)" if its time is negative */
};

/* Start with all zeros. */
struct report_rows {
    ARRAY(struct report_row) list;
    struct arena arena; /* the statistics of rows that the summary does not have */
};

/* Removes all rows, and keeps their memory for the next ones. */
void report_rows_clear(struct report_rows *rows);
void report_rows_finish(struct report_rows *rows);

/* Appends " [320x180]" for a render pass without a name, whose merged path leaves that out. */
void report_row_add_render_area(struct text *text, const struct summary *summary,
                                const struct report_row *row);

/* Returns statistics whose summable means are 0, or NULL when memory runs out. */
struct stats *report_sum_start(struct arena *arena, const struct summary *summary);
/* Adds the share of `part`, and its means times `weight`. */
void report_sum_add(struct stats *sum, const struct summary *summary, const struct stats *part,
                    double weight);

/* These append to `rows`, and return false when memory runs out. */

/* The frame and about `max_rows` of the report's paths, each followed by its children. */
bool report_rows_of_tree(struct report_rows *rows, const struct report *report, size_t max_rows);
/* All of the report's paths except the frame, sorted as one flat list. */
bool report_rows_of_list(struct report_rows *rows, const struct report *report);
/* About `max_rows` of the groups. Where groups may overlap, the placeholder has no figures. */
bool report_rows_of_groups(struct report_rows *rows, const struct report *report,
                           const struct summary_group *groups, size_t count, size_t max_rows);
