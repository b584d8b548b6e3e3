/* Which counters the tables of the text report show, and how their headings and numbers look. */
#pragma once

#include "cli/render/report_rows.h"
#include "cli/support/table.h"

/* Finish `choice.columns` afterwards. */
struct counter_columns {
    struct column_choice choice;
    bool compact; /* short headings and numbers */
};

/* Appends the counters for these rows to `choice`. Returns false when memory runs out. */
bool counter_columns_choose(struct column_choice *choice, const struct report *report,
                            const struct report_rows *rows);
/* Chooses the counters for these rows, and appends their columns to the table. */
struct counter_columns counter_columns_add(struct table *table, const struct page *page,
                                           const struct report *report,
                                           const struct report_rows *rows);
/* Adds the cell of the counter in a column of the summary. */
void counter_columns_cell(const struct counter_columns *columns, struct table *table,
                          const struct summary *summary, uint32_t column, double value,
                          bool is_estimate);

/* These add a cell with a number, which has a `~` in front if it is an estimate. */
void number_cell(struct table *table, double value, enum counter_unit unit, bool is_estimate);
void share_cell(struct table *table, double share, bool is_estimate);
/* One of a row's times, with `?` before it if the row's scopes are too short to be trusted. */
void time_cell(struct table *table, const struct stats *stats, double time, bool is_estimate);

/* Whether it is one of the many shader counters that a table shows only if they are named. */
bool counter_columns_is_breakdown(const struct summary *summary, uint32_t column);
