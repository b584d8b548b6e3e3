#include "cli/render/text/per_frame_table.h"

#include "cli/render/text/counter_columns.h"
#include "cli/support/units.h"

struct table_layout {
    bool one_frame;
    bool has_times;
    bool has_frames;  /* some row did not run in every frame */
    bool has_calls;   /* some row does not run exactly once in a frame */
    bool shows_means; /* instead of medians, which pipelines lack under a draw_share */
    struct counter_columns counters;
};

static struct table_layout choose_layout(const struct summary *summary,
                                         const struct report_rows *rows)
{
    struct table_layout layout = {.one_frame = summary_frames(summary) == 1};
    for (size_t i = 0; i < rows->list.count; i++) {
        const struct report_row *row = &rows->list.items[i];
        if (!row->stats)
            continue;
        bool timed = row->stats->by_column[summary->time_column].frames > 0;
        layout.has_times |= timed;
        layout.shows_means |= timed && row->stats->time.count == 0;
        layout.has_frames |= row->stats->frames != summary_frames(summary);
        layout.has_calls |= fabs(row->stats->calls - 1) >= 0.005;
    }
    return layout;
}

static void add_headings(struct table *table, const struct table_layout *layout, const char *title)
{
    table_column(table, ROLE_NAME, title);
    if (layout->has_times) {
        table_column(table, ROLE_NUMBER,
                     layout->one_frame     ? "time"
                     : layout->shows_means ? "mean"
                                           : "median");
        if (!layout->one_frame)
            table_column(table, ROLE_NUMBER, "p95");
        table_column(table, ROLE_NUMBER, "share");
        table_column(table, ROLE_TEXT, "");
    }
    if (layout->has_frames)
        table_column(table, ROLE_NUMBER, "frames");
    if (layout->has_calls)
        table_column(table, ROLE_OPTIONAL, "calls");
}

static void add_name(struct table *table, const struct summary *summary,
                     const struct report_row *row)
{
    struct text lead = {0}, remark = {0};
    struct number_text omitted = units_count((double)row->omitted_count);
    const char *name = row->name ? row->name : "";
    /* A batch scope's name already starts with that of its pipeline, and a merged one is that. */
    if (row->pipeline && summary->names == NAMES_EXACT &&
        strncmp(name, row->pipeline, strlen(row->pipeline)) != 0) {
        text_format(&lead, "%s [", name);
        name = row->pipeline;
        text_char(&remark, ']');
    }
    report_row_add_render_area(&remark, summary, row);
    if (row->omitted_count > 0)
        text_format(&remark,
                    row->stats  ? " (+%s)"
                    : row->name ? " (%s rows)"
                                : "(%s more)",
                    omitted.text);
    table_name(table, row->name ? STYLE_PLAIN : STYLE_DIM, 2 * row->depth,
               (struct name_parts){text_string(&lead), name, text_string(&remark), false});
    table->failed |= !text_finish(&lead);
    table->failed |= !text_finish(&remark);
}

/* Medians do not add up, so a placeholder has a time only where the column holds means. */
static void add_times(struct table *table, const struct summary *summary,
                      const struct table_layout *layout, const struct report_row *row)
{
    const struct stats *stats = row->stats ? row->stats : row->sum;
    bool is_quantile_estimate = stats->is_estimate || stats->time.estimated;
    if (layout->shows_means || layout->one_frame)
        time_cell(table, stats, round(stats->by_column[summary->time_column].mean),
                  stats->is_estimate);
    else if (row->stats)
        time_cell(table, stats, stats->time.median, is_quantile_estimate);
    else
        table_cell(table, STYLE_PLAIN, "");
    if (!layout->one_frame && row->stats)
        number_cell(table, stats->time.p95, UNIT_NANOSECONDS, is_quantile_estimate);
    else if (!layout->one_frame)
        table_cell(table, STYLE_PLAIN, "");
}

static void add_figures(struct table *table, const struct page *page, const struct summary *summary,
                        const struct table_layout *layout, const struct report_row *row)
{
    const struct stats *stats = row->stats ? row->stats : row->sum;
    if (layout->has_times) {
        add_times(table, summary, layout, row);
        share_cell(table, row->share, stats->is_estimate);
        table_bar(table, page, row->share);
    }
    if (layout->has_frames)
        table_cell(table, STYLE_PLAIN, row->stats ? units_count((double)stats->frames).text : "");
    if (layout->has_calls && row->stats)
        number_cell(table, stats->calls, UNIT_ITEMS, stats->is_estimate);
    else if (layout->has_calls)
        table_cell(table, STYLE_PLAIN, "");
    for (size_t i = 0; i < layout->counters.choice.columns.count; i++) {
        uint32_t column = layout->counters.choice.columns.items[i];
        counter_columns_cell(&layout->counters, table, summary, column,
                             stats->by_column[column].mean, stats->is_estimate);
    }
}

bool per_frame_table_print(struct page *page, const struct report *report,
                           const struct report_rows *rows, const char *title)
{
    struct table table = {0};
    struct table_layout layout = choose_layout(report->summary, rows);
    add_headings(&table, &layout, title);
    layout.counters = counter_columns_add(&table, page, report, rows);
    for (size_t i = 0; i < rows->list.count; i++) {
        const struct report_row *row = &rows->list.items[i];
        add_name(&table, report->summary, row);
        if (row->stats || row->sum)
            add_figures(&table, page, report->summary, &layout, row);
        table_end_row(&table);
    }
    array_finish(&layout.counters.choice.columns);
    return table_print(&table, page);
}
