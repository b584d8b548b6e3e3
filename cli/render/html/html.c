#include "cli/render/html/html.h"

#include "cli/render/html/page.h"
#include "cli/render/report_rows.h"
#include "cli/support/json_writer.h"
#include "common/model/kinds.h"

/* More paths would make the page slow to open. Those with the most GPU time are kept. */
#define PATHS_MAX 20000

struct html {
    const struct report *report;
    const struct summary *summary;
    ARRAY(uint32_t) columns; /* the summary's columns that the tree shows */
    struct report_rows rows; /* of the tree of means */
    size_t omitted_paths;
};

static bool html_choose_columns(struct html *html)
{
    const struct summary *summary = html->summary;
    bool done = array_push(&html->columns, summary->time_column);
    const struct column_choice *choice = &html->report->counters;
    bool user_chose = choice->columns.count > 0;
    size_t count = user_chose ? choice->columns.count : summary->columns.count;
    for (uint32_t i = 0; i < count && done; i++) {
        uint32_t column = user_chose ? choice->columns.items[i] : i;
        const struct summary_column *candidate = &summary->columns.items[column];
        const struct counter_definition *counter = &candidate->counter->definition;
        /* Counters that only frames have are shown in the overview, not in the tree. */
        bool is_default = !(counter->flags & COUNTER_FRAMES_ONLY) &&
                          (candidate->requested || counter->source == SOURCE_FORMULA);
        if (column != summary->time_column && (user_chose || is_default))
            done = array_push(&html->columns, column);
    }
    return done;
}

/* The page sorts the rows itself, and starts from the order of execution. */
static bool html_choose_rows(struct html *html)
{
    struct report in_order = *html->report;
    in_order.sort = REPORT_SORT_ORDER;
    if (!report_rows_of_tree(&html->rows, &in_order, PATHS_MAX))
        return false;
    for (uint32_t path = 0; path < html->summary->paths.count; path++)
        html->omitted_paths += report_shows_path(html->report, path);
    for (size_t i = 0; i < html->rows.list.count; i++)
        html->omitted_paths -= html->rows.list.items[i].path != SUMMARY_NONE;
    return true;
}

static void html_write_quantiles(struct json_writer *json, const char *key,
                                 const struct quantiles *quantiles)
{
    json_begin_object(json, key);
    json_put_double(json, "min", quantiles->min);
    json_put_double(json, "median", quantiles->median);
    json_put_double(json, "p95", quantiles->p95);
    json_put_double(json, "max", quantiles->max);
    json_end(json);
}

/* Returns the column by which the tree is sorted at first, or "" for the order of execution. */
static const char *html_sort_key(const struct report *report)
{
    if (report->sort == REPORT_SORT_COUNTER)
        return report->summary->columns.items[report->sort_column].counter->definition.name;
    if (report->sort == REPORT_SORT_ORDER)
        return "";
    if (report->sort == REPORT_SORT_NAME)
        return "name";
    uint32_t cost = summary_cost_column(report->summary);
    if (cost != report->summary->time_column)
        return report->summary->columns.items[cost].counter->definition.name;
    return report->summary->names == NAMES_MERGED ? "share" : "gpu_time_ns";
}

static void html_write_overview(const struct html *html, struct json_writer *json)
{
    const struct summary *summary = html->summary;
    const struct stats *frames = &summary->paths.items[SUMMARY_ROOT].stats;
    json_put_string(json, "program", summary->program);
    json_put_string(json, "source", summary->source);
    json_put_string(json, "device", summary->device);
    json_put_string(json, "driver", summary->driver);
    json_put_string(json, "frameEnd", summary->frame_end);
    json_put_string(json, "detail", summary_setting(summary, "detail"));
    json_put_string(json, "damage", summary->damage ? summary->damage : "");
    json_put_string(json, "sort", html_sort_key(html->report));
    json_put_bool(json, "merged", summary->names == NAMES_MERGED);
    json_put_string(json, "exactPattern", html->report->exact_pattern);
    json_put_unsigned(json, "omittedPaths", html->omitted_paths);
    json_begin_object(json, "frames");
    json_put_unsigned(json, "count", summary_frames(summary));
    json_put_unsigned(json, "first", summary->first_frame);
    json_put_unsigned(json, "last", summary->last_frame);
    json_put_unsigned(json, "unsampled", summary->unsampled_frames);
    json_end(json);
    json_begin_object(json, "sampling");
    json_put_double(json, "slowdown", summary->sampling.slowdown);
    json_put_bool(json, "measured", summary->sampling.is_measured);
    json_end(json);
    json_begin_object(json, "startup");
    json_put_unsigned(json, "count", summary->left_out_frames);
    json_put_double(json, "gpu", summary->shape.warmup_gpu_ns);
    json_end(json);
    html_write_quantiles(json, "gpu", &frames->time);
    html_write_quantiles(json, "cpu", &summary->frame_time);
    json_put_double(json, "busy", summary_busy_percent(summary));
    json_put_bool(json, "partial", summary_is_partial(summary));
    json_put_string(json, "version", VKTALLY_VERSION);
}

static bool is_summable(const struct summary *summary, uint32_t column)
{
    for (size_t i = 0; i < summary->unsummable.count; i++) {
        if (summary->unsummable.items[i] == column)
            return false;
    }
    return column < summary->measured_count;
}

/* Paths and scopes refer to counters, kinds and flags by their index in these tables. */
static void html_write_tables(const struct html *html, struct json_writer *json)
{
    json_begin_array(json, "counters");
    for (size_t i = 0; i < html->columns.count; i++) {
        const struct counter_definition *counter =
            &html->summary->columns.items[html->columns.items[i]].counter->definition;
        json_begin_object(json, NULL);
        json_put_string(json, "name", counter->name);
        json_put_string(json, "unit", counter_unit_name(counter->unit));
        json_put_string(json, "description", counter->description ? counter->description : "");
        json_put_bool(json, "summable", is_summable(html->summary, html->columns.items[i]));
        json_end(json);
    }
    json_end(json);

    json_begin_array(json, "kinds");
    for (enum scope_kind kind = 0; kind < SCOPE_KIND_COUNT; kind++)
        json_put_string(json, NULL, scope_kind_name(kind));
    json_end(json);

    json_begin_array(json, "flags");
    for (unsigned bit = 0; bit < SCOPE_FLAG_COUNT; bit++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", scope_flag_name(bit));
        json_put_string(json, "explanation", scope_flag_explanation(bit));
        json_end(json);
    }
    json_end(json);
}

static void html_write_notes(struct json_writer *json, const char *key,
                             const struct summary_note *notes, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        if (notes[i].is_repeat)
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "text", notes[i].text);
        if (strcmp(notes[i].topic, "slow_frame") == 0 || strcmp(notes[i].topic, "late_frame") == 0)
            json_put_unsigned(json, "frame", notes[i].frame);
        if (notes[i].path != SUMMARY_NONE && notes[i].path != SUMMARY_ROOT)
            json_put_unsigned(json, "path", notes[i].path);
        json_end(json);
    }
    json_end(json);
}

/* Each path is an array and not an object, to keep the page small. data.js names the fields. */
static void html_write_paths(const struct html *html, struct json_writer *json)
{
    json_begin_array(json, "paths");
    for (size_t at = 0; at < html->rows.list.count; at++) {
        const struct report_row *row = &html->rows.list.items[at];
        const struct stats *stats = row->stats;
        if (!stats)
            continue;
        bool is_path = row->path != SUMMARY_NONE;
        json_begin_array(json, NULL);
        json_put_optional(json, NULL, is_path, row->path);
        json_put_unsigned(json, NULL, row->depth);
        json_put_optional(json, NULL, is_path,
                          is_path ? html->summary->paths.items[row->path].kind : 0);
        json_put_unsigned(json, NULL, stats->flags);
        json_put_string(json, NULL, row->name);
        json_put_string(json, NULL, row->pipeline ? row->pipeline : "");
        json_put_double(json, NULL, stats_rate(stats));
        json_put_double(json, NULL, stats->calls);
        json_put_double(json, NULL, stats->share);
        json_put_bool(json, NULL, stats->is_estimate);
        json_put_bool(json, NULL, stats_is_too_short(stats));
        for (size_t i = 0; i < html->columns.count; i++)
            json_put_double(json, NULL, stats->by_column[html->columns.items[i]].mean);
        json_end(json);
    }
    json_end(json);
}

static bool html_write_page(const struct html *html, struct html_frames *frames, struct text *out)
{
    const struct summary *summary = html->summary;
    struct json_writer json = {.out = out};
    text_add(out, (const char *)html_page_before_data);
    text_add(out, "<script type=\"application/json\" id=\"report\">");
    json_begin_object(&json, NULL);
    html_write_tables(html, &json);
    html_write_notes(&json, "findings", summary->findings.items, summary->findings.count);
    html_write_notes(&json, "not_measured", summary->not_measured.items,
                     summary->not_measured.count);
    html_write_paths(html, &json);
    html_write_overview(html, &json);
    json_end(&json);
    text_add(out, "</script>\n");
    if (!html_frames_write(frames, out))
        return false;
    text_add(out, (const char *)html_page_after_data);
    return true;
}

bool html_write(FILE *file, const struct report *report, struct html_frames *frames)
{
    struct text out = {.file = file};
    struct html html = {.report = report, .summary = report->summary};
    bool done = html_choose_columns(&html) && html_choose_rows(&html) &&
                html_write_page(&html, frames, &out);
    array_finish(&html.columns);
    report_rows_finish(&html.rows);
    return text_finish(&out) && done;
}
