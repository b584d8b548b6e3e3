/* The statistics of paths and pipelines, for the page's tree and lists. */
#include "cli/render/html/parts.h"
#include "cli/render/text/counter_columns.h"

/* More would make the page slow to open. The costliest are kept. */
#define ROWS_MAX 20000

struct stats_writer {
    struct json_writer *json;
    const struct report *report;
    const struct summary *summary;
    const struct html_history *history;
    struct column_choice counters; /* the time, those of the text report, and then the others */
    size_t chosen_count;           /* of the first two sorts */
};

static bool choose_counters(struct stats_writer *writer, const struct report_rows *rows)
{
    const struct summary *summary = writer->summary;
    struct column_choice *choice = &writer->counters;
    bool done = array_push(&choice->columns, summary->time_column) &&
                counter_columns_choose(choice, writer->report, rows);
    writer->chosen_count = choice->columns.count;
    if (writer->report->counters.columns.count > 0)
        return done;
    for (uint32_t column = 0; column < summary->columns.count && done; column++) {
        const struct summary_column *candidate = &summary->columns.items[column];
        const struct counter_definition *counter = &candidate->counter->definition;
        if (!(counter->flags & COUNTER_FRAMES_ONLY) && !column_choice_has(choice, column) &&
            (candidate->requested || counter->source == SOURCE_FORMULA))
            done = array_push(&choice->columns, column);
    }
    return done;
}

static bool is_summable(const struct summary *summary, uint32_t column)
{
    for (size_t i = 0; i < summary->unsummable.count; i++) {
        if (summary->unsummable.items[i] == column)
            return false;
    }
    return column < summary->measured_count;
}

static const char *column_name(const struct summary *summary, uint32_t column)
{
    return summary->columns.items[column].counter->definition.name;
}

static void put_counters(const struct stats_writer *writer)
{
    struct json_writer *json = writer->json;
    const struct summary *summary = writer->summary;
    json_begin_array(json, "counters");
    for (size_t i = 0; i < writer->counters.columns.count; i++) {
        uint32_t column = writer->counters.columns.items[i];
        const struct counter_definition *counter =
            &summary->columns.items[column].counter->definition;
        json_begin_object(json, NULL);
        json_put_string(json, "name", counter->name);
        json_put_string(json, "unit", counter_unit_name(counter->unit));
        json_put_string(json, "description", counter->description ? counter->description : "");
        json_put_bool(json, "summable", is_summable(summary, column));
        json_put_bool(json, "isBreakdown",
                      i >= writer->chosen_count && counter_columns_is_breakdown(summary, column));
        json_end(json);
    }
    json_end(json);
}

static void put_order(const struct stats_writer *writer)
{
    static const char *const words[] = {[REPORT_SORT_TIME] = "time",
                                        [REPORT_SORT_MEDIAN] = "median",
                                        [REPORT_SORT_P95] = "p95",
                                        [REPORT_SORT_NAME] = "name",
                                        [REPORT_SORT_ORDER] = "order"};
    const struct report *report = writer->report;
    json_put_string(writer->json, "sort",
                    report->sort == REPORT_SORT_COUNTER
                        ? column_name(writer->summary, report->sort_column)
                        : words[report->sort]);
    json_put_string(writer->json, "cost",
                    column_name(writer->summary, summary_cost_column(writer->summary)));
}

/* These end a row, which is an array to keep the page small. data.js names the fields. */
static void put_stats(const struct stats_writer *writer, const struct stats *stats, bool per_call)
{
    struct json_writer *json = writer->json;
    const struct summary *summary = writer->summary;
    bool has_total = per_call && !summary_counts_shaders(summary);
    json_put_unsigned(json, NULL, stats->flags);
    json_put_optional(json, NULL, !per_call, (int64_t)stats->frames);
    json_put_double(json, NULL, per_call ? round(stats_call_count(stats)) : stats->calls);
    json_put_double(json, NULL, per_call && !has_total ? SUMMARY_ABSENT : stats->share);
    json_put_double(json, NULL, summary_cost(summary, stats, per_call));
    json_put_double(json, NULL,
                    has_total ? summary_call_total(summary, stats, summary->time_column)
                              : SUMMARY_ABSENT);
    json_put_double(json, NULL, stats->time.median);
    json_put_double(json, NULL, stats->time.p95);
    json_put_double(json, NULL, stats->time.min);
    json_put_double(json, NULL, stats->time.max);
    json_put_unsigned(json, NULL, stats->is_estimate);
    json_put_unsigned(json, NULL, stats->time.estimated || stats->time.is_divided);
    json_put_unsigned(json, NULL, stats_is_too_short(stats));
    for (size_t i = 0; i < writer->counters.columns.count; i++)
        json_put_double(json, NULL, stats->by_column[writer->counters.columns.items[i]].mean);
    json_end(json);
}

static void put_path(const struct stats_writer *writer, const struct report_row *row)
{
    struct json_writer *json = writer->json;
    const struct summary_path *path =
        row->path == SUMMARY_NONE ? NULL : &writer->summary->paths.items[row->path];
    uint32_t history = path ? html_history_of_path(writer->history, path->stream_id) : SUMMARY_NONE;
    struct text area = {0};
    report_row_add_render_area(&area, writer->summary, row);
    json_begin_array(json, NULL);
    json_put_string(json, NULL, row->name);
    json_put_optional(json, NULL, path != NULL, row->path);
    json_put_unsigned(json, NULL, row->depth);
    json_put_optional(json, NULL, path != NULL, path ? path->kind : 0);
    json_put_string(json, NULL, row->pipeline ? row->pipeline : "");
    json_put_unsigned(json, NULL, path && path->is_named);
    html_put_text(json, NULL, &area);
    json_put_optional(json, NULL, history != SUMMARY_NONE, history);
    put_stats(writer, row->stats, false);
}

/* In depth-first order. The page orders the siblings. */
static void put_paths(const struct stats_writer *writer, const struct report_rows *rows)
{
    size_t omitted = 0;
    for (uint32_t path = 0; path < writer->summary->paths.count; path++)
        omitted += report_shows_path(writer->report, path);
    json_begin_array(writer->json, "paths");
    for (size_t i = 0; i < rows->list.count; i++) {
        omitted -= rows->list.items[i].path != SUMMARY_NONE;
        if (rows->list.items[i].stats)
            put_path(writer, &rows->list.items[i]);
    }
    json_end(writer->json);
    json_put_unsigned(writer->json, "omittedPaths", omitted);
}

static void put_groups(const struct stats_writer *writer, const char *key,
                       const struct summary_groups *groups, bool per_call)
{
    json_begin_array(writer->json, key);
    for (size_t i = 0; i < groups->list.count && i < ROWS_MAX; i++) {
        json_begin_array(writer->json, NULL);
        json_put_string(writer->json, NULL, groups->list.items[i].name);
        put_stats(writer, &groups->list.items[i].stats, per_call);
    }
    json_end(writer->json);
}

void html_put_rows(struct json_writer *json, const struct html_request *request)
{
    const struct summary *summary = request->report->summary;
    struct stats_writer writer = {.json = json,
                                  .report = request->report,
                                  .summary = summary,
                                  .history = html_frames_history(request->frames)};
    struct report_rows rows = {0};
    if (report_rows_of_tree(&rows, request->report, ROWS_MAX) && choose_counters(&writer, &rows)) {
        put_counters(&writer);
        put_order(&writer);
        put_paths(&writer, &rows);
        put_groups(&writer, "pipelines", &summary->pipelines, false);
        put_groups(&writer, "calls", &summary->calls, true);
        size_t count = summary->calls.list.count > summary->pipelines.list.count
                           ? summary->calls.list.count
                           : summary->pipelines.list.count;
        json_put_unsigned(json, "omittedPipelines", count > ROWS_MAX ? count - ROWS_MAX : 0);
    } else {
        json->out->error = ENOMEM;
    }
    array_finish(&writer.counters.columns);
    report_rows_finish(&rows);
}
