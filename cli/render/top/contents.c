#include "cli/render/top/contents.h"

#include "cli/render/text/counter_columns.h"

static bool choose_rows(struct report_rows *rows, const struct summary *summary,
                        struct top_choice choice)
{
    struct report report = {
        .summary = summary,
        .sort = choice.sort_column == summary_cost_column(summary) ? REPORT_SORT_TIME
                                                                   : REPORT_SORT_COUNTER,
        .sort_column = choice.sort_column,
        .paths = memory_alloc(summary->paths.count, sizeof(bool)),
    };
    if (!report.paths)
        return false;
    for (size_t i = 0; i < summary->paths.count; i++)
        report.paths[i] = choice.depth == 0 || summary->paths.items[i].depth <= choice.depth;
    report_rows_clear(rows);
    bool chosen = choice.flat ? report_rows_of_list(rows, &report)
                              : report_rows_of_tree(rows, &report, SIZE_MAX);
    memory_free(report.paths);
    /* The tree begins with the frame, whose values `top` shows above the table. */
    if (chosen && !choice.flat)
        memmove(rows->list.items, rows->list.items + 1,
                --rows->list.count * sizeof(*rows->list.items));
    return chosen;
}

static bool has_nonzero_value(const struct report_rows *rows, uint32_t column)
{
    for (size_t i = 0; i < rows->list.count; i++) {
        double mean = rows->list.items[i].stats->by_column[column].mean;
        if (!isnan(mean) && mean != 0)
            return true;
    }
    return false;
}

/* Adds either the columns of the group `shader` or the others. */
static bool add_columns(struct top_contents *contents, const struct summary *summary,
                        uint32_t sort_column, bool of_shaders)
{
    for (uint32_t column = 0; column < summary->columns.count; column++) {
        const struct summary_column *own = &summary->columns.items[column];
        if (column == contents->columns.items[0] ||
            (own->counter->definition.group == GROUP_SHADER) != of_shaders)
            continue;
        if (column == sort_column)
            contents->sorted_position = contents->columns.count;
        else if (!own->requested || counter_columns_is_breakdown(summary, column) ||
                 !has_nonzero_value(&contents->rows, column))
            continue;
        if (!array_push(&contents->columns, column))
            return false;
    }
    return true;
}

bool top_contents_update(struct top_contents *contents, const struct summary *summary,
                         struct top_choice choice)
{
    uint32_t cost_column = summary_cost_column(summary);
    if (!choice.by_counter)
        choice.sort_column = cost_column;
    contents->columns.count = 0;
    contents->sorted_position = 0;
    return choose_rows(&contents->rows, summary, choice) &&
           array_push(&contents->columns, cost_column) &&
           add_columns(contents, summary, choice.sort_column, true) &&
           add_columns(contents, summary, choice.sort_column, false);
}

void top_contents_finish(struct top_contents *contents)
{
    report_rows_finish(&contents->rows);
    array_finish(&contents->columns);
}
