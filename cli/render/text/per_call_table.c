#include "cli/render/text/per_call_table.h"

#include "cli/render/text/counter_columns.h"
#include "cli/support/units.h"

/* Less time than this share outside all pipelines gets no row. */
#define OTHER_SHARE_MIN 0.0005
#define OTHER_SHARE_EXPLAINED 0.05

/* Counting frames have no time, so a run with any of them has no total. */
static bool shows_totals(const struct summary *summary)
{
    return !summary_counts_shaders(summary);
}

static bool shows_times(const struct summary *summary)
{
    return shows_totals(summary) || summary->columns.items[summary->time_column].collected;
}

static void add_total_headings(struct table *table, const struct summary *summary,
                               const char *title)
{
    table_column(table, ROLE_NAME, title);
    table_column(table, ROLE_NUMBER, "calls");
    if (!shows_totals(summary))
        return;
    table_column(table, ROLE_NUMBER, "total");
    table_column(table, ROLE_NUMBER, "share");
}

static void add_total(struct table *table, const struct summary *summary, double calls,
                      double share, bool is_estimate)
{
    number_cell(table, round(calls), UNIT_ITEMS, is_estimate);
    if (!shows_totals(summary))
        return;
    number_cell(table, round(share * summary->run_time), UNIT_NANOSECONDS, is_estimate);
    share_cell(table, share, is_estimate);
}

static void add_times(struct table *table, const struct summary *summary, const struct stats *stats)
{
    const struct quantiles *time = &stats->time;
    time_cell(table, stats, round(stats->by_column[summary->time_column].mean), stats->is_estimate);
    bool is_rough = stats->is_estimate || time->is_divided;
    time_cell(table, stats, time->median, is_rough || time->estimated);
    number_cell(table, time->min, UNIT_NANOSECONDS, is_rough);
    number_cell(table, time->max, UNIT_NANOSECONDS, is_rough);
}

static void add_row(struct table *table, const struct report *report,
                    const struct counter_columns *counters, const struct report_row *row)
{
    const struct summary *summary = report->summary;
    const struct stats *stats = row->stats;
    table_name(table, STYLE_PLAIN, 0,
               (struct name_parts){.name = row->name, .is_path = report->group == KEY_PATH});
    number_cell(table, round(stats_call_count(stats)), UNIT_ITEMS, stats->is_estimate);
    if (shows_totals(summary)) {
        number_cell(table, summary_call_total(summary, stats, summary->time_column),
                    UNIT_NANOSECONDS, stats->is_estimate);
        share_cell(table, stats->share, stats->is_estimate);
    }
    if (shows_times(summary))
        add_times(table, summary, stats);
    for (size_t i = 0; i < counters->choice.columns.count; i++) {
        uint32_t column = counters->choice.columns.items[i];
        double value = report->per == REPORT_PER_RUN ? summary_call_total(summary, stats, column)
                                                     : stats->by_column[column].mean;
        /* Rotating counters were measured in only some of the calls. */
        bool is_sampled = stats->is_estimate || stats->by_column[column].frames < stats->frames;
        counter_columns_cell(counters, table, summary, column, value, is_sampled);
    }
}

static void add_placeholder(struct table *table, const struct summary *summary,
                            const struct report_row *row, double calls)
{
    char name[sizeof(struct number_text) + sizeof("( more)")];
    snprintf(name, sizeof(name), "(%s more)", units_count((double)row->omitted_count).text);
    table_cell(table, STYLE_DIM, name);
    if (row->sum)
        add_total(table, summary, calls, row->share, row->sum->is_estimate);
}

static void explain_other(struct page *page, const struct summary *summary)
{
    const struct stats *frame = &summary->paths.items[SUMMARY_ROOT].stats;
    bool hides_draws =
        summary->detail != DETAIL_DRAW && summary_mean(summary, frame, COUNTER_DRAWS) > 0;
    fputc('\n', page->out);
    page_paragraph(page, STYLE_DIM, NULL, 0,
                   "(other) is in no pipeline's row: %sbarriers, copies, clears and gaps.",
                   hides_draws ? "render passes, " : "");
}

bool per_call_table_print(struct page *page, const struct report *report,
                          const struct report_rows *rows, const char *title)
{
    const struct summary *summary = report->summary;
    struct table table = {0};
    add_total_headings(&table, summary, title);
    if (shows_times(summary)) {
        table_column(&table, ROLE_NUMBER, "mean");
        table_column(&table, ROLE_NUMBER, "median");
        table_column(&table, ROLE_NUMBER, "min");
        table_column(&table, ROLE_NUMBER, "max");
    }
    struct counter_columns counters = counter_columns_add(&table, page, report, rows);

    double calls_left = 0, share_left = 1;
    bool has_estimate = false;
    for (size_t i = 0; i < summary->calls.list.count; i++) {
        const struct stats *stats = &summary->calls.list.items[i].stats;
        calls_left += stats_call_count(stats);
        share_left -= stats->share;
        has_estimate |= stats->is_estimate;
    }
    for (size_t i = 0; i < rows->list.count; i++) {
        const struct report_row *row = &rows->list.items[i];
        if (row->stats) {
            add_row(&table, report, &counters, row);
            calls_left -= stats_call_count(row->stats);
        } else {
            add_placeholder(&table, summary, row, calls_left);
        }
        table_end_row(&table);
    }
    bool adds_up = report->group == KEY_PIPELINE && summary->patterns.count == 0;
    if (adds_up && fabs(share_left) >= OTHER_SHARE_MIN) {
        table_cell(&table, STYLE_DIM, share_left > 0 ? "(other)" : "(overlap)");
        add_total(&table, summary, SUMMARY_ABSENT, share_left, has_estimate);
        table_end_row(&table);
    }
    array_finish(&counters.choice.columns);
    bool printed = table_print(&table, page);
    if (adds_up && share_left >= OTHER_SHARE_EXPLAINED)
        explain_other(page, summary);
    return printed;
}

bool per_call_table_print_patterns(struct page *page, const struct summary *summary)
{
    struct table table = {0};
    add_total_headings(&table, summary, "pattern");
    for (size_t i = 0; i < summary->pattern_totals.list.count; i++) {
        const struct summary_group *total = &summary->pattern_totals.list.items[i];
        const struct stats *stats = &total->stats;
        table_cell(&table, STYLE_PLAIN, total->name);
        add_total(&table, summary,
                  stats->calls * stats_rate(stats) * (double)summary_frames(summary), stats->share,
                  stats->is_estimate);
    }
    return table_print(&table, page);
}
