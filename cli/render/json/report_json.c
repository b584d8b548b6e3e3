#include "cli/render/json/report_json.h"

#include "cli/analysis/summary/baseline.h"
#include "cli/analysis/summary/sampling_cost.h"
#include "cli/analysis/summary/transfers.h"
#include "cli/analysis/summary/verdict.h"
#include "cli/render/json/memory_json.h"
#include "cli/render/json/summary_json.h"

static void write_call(const struct summary_writer *writer, const struct summary_group *row,
                       enum report_per per)
{
    struct json_writer *json = writer->json;
    const struct summary *summary = writer->summary;
    const struct stats *stats = &row->stats;
    json_begin_object(json, NULL);
    json_put_string(json, "name", row->name);
    if (!isnan(stats->calls))
        json_put_unsigned(json, "calls", (uint64_t)round(stats_call_count(stats)));
    summary_json_put_rounded(json, "share", stats->share);
    summary_json_put_rounded(json, "total_ns",
                             summary_call_total(summary, stats, summary->time_column));
    summary_json_put_rounded(json, "mean_ns", stats->by_column[summary->time_column].mean);
    summary_json_put_rounded(json, "median_ns", stats->time.median);
    summary_json_put_rounded(json, "min_ns", stats->time.min);
    summary_json_put_rounded(json, "max_ns", stats->time.max);
    json_begin_object(json, "counters");
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        double value = per == REPORT_PER_RUN ? summary_call_total(summary, stats, i)
                                             : stats->by_column[i].mean;
        if (writer->columns[i] && !isnan(value))
            json_put_double(json, summary->columns.items[i].counter->definition.name, value);
    }
    json_end(json);
    if (stats->is_estimate)
        json_put_bool(json, "estimated", true);
    if (stats->time.is_divided || stats->time.estimated)
        json_put_bool(json, "quantiles_estimated", true);
    if (stats_is_too_short(stats))
        json_put_bool(json, "too_short", true);
    json_end(json);
}

/* The summary with the totals has the same columns as the one with the paths. */
static void write_added_totals(const struct summary_writer *paths, const struct report *report)
{
    struct summary_writer writer = *paths;
    const struct summary *totals = report->totals;
    writer.with_calls = true;
    if (report->summary->pattern_totals.list.count > 0)
        summary_json_put_groups(&writer, "patterns", &report->summary->pattern_totals);
    writer.summary = totals;
    if (report->group == KEY_NAME && report->per == REPORT_PER_FRAME)
        summary_json_put_groups(&writer, "labels", &totals->named);
    if (report->by_grid && report->per == REPORT_PER_FRAME)
        summary_json_put_groups(&writer, "grids", &totals->pipelines);
    if (report->per == REPORT_PER_FRAME)
        return;
    json_put_string(writer.json, "per", report->per == REPORT_PER_RUN ? "run" : "call");
    summary_json_put_rounded(writer.json, "run_time_ns", totals->run_time);
    json_begin_multiline_array(writer.json, "calls");
    for (size_t i = 0; i < totals->calls.list.count; i++)
        write_call(&writer, &totals->calls.list.items[i], report->per);
    json_end(writer.json);
}

/* Writes nothing for a run without transfers. */
static void write_transfers(struct json_writer *json, const struct summary *summary)
{
    bool has_begun = false;
    for (enum transfer_direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct transfer_totals *totals = &summary->transfers[direction];
        if (totals->bytes == 0)
            continue;
        if (!has_begun)
            json_begin_multiline_array(json, "transfers");
        has_begun = true;
        json_begin_object(json, NULL);
        json_put_string(json, "direction", transfer_direction_name(direction));
        summary_json_put_rounded(json, "bytes", totals->bytes);
        summary_json_put_rounded(json, "time_ns", totals->time);
        summary_json_put_rounded(json, "bytes_per_second", transfers_bandwidth(totals));
        json_end(json);
    }
    if (has_begun)
        json_end(json);
}

static void write_pace(struct json_writer *json, const struct summary *summary)
{
    json_begin_object(json, "pace");
    summary_json_put_rounded(json, "mean_frame_time_ns", summary->frame_time.mean);
    summary_json_put_rounded(json, "p99_frame_time_ns", summary->frame_time.p99);
    enum pace_limit verdict = verdict_of(summary);
    if (verdict != LIMIT_COUNT) {
        json_put_string(json, "limit", verdict_limit_name(verdict));
        json_begin_object(json, "shares");
        for (enum pace_limit limit = 0; limit < LIMIT_COUNT; limit++)
            summary_json_put_rounded(json, verdict_limit_name(limit),
                                     verdict_share(summary, limit));
        json_end(json);
    }
    json_end(json);
}

static void write_notes(const struct summary_writer *writer, const char *key,
                        const struct summary_note *notes, size_t count)
{
    struct json_writer *json = writer->json;
    json_begin_multiline_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "topic", notes[i].topic);
        if (notes[i].path != SUMMARY_NONE)
            summary_json_put_path(json, writer->summary, notes[i].path);
        json_put_string(json, "text", notes[i].text);
        if (notes[i].stake > 0 && isfinite(notes[i].stake))
            summary_json_put_rounded(json, "stake_ns", notes[i].stake);
        json_end(json);
    }
    json_end(json);
}

static void write_cost(struct json_writer *json, const struct layer_cost *cost)
{
    json_begin_object(json, "layer_cost");
    json_put_unsigned(json, "worker_cpu_ns", cost->worker_cpu_ns);
    json_put_unsigned(json, "submit_cpu_ns", cost->submit_cpu_ns);
    json_put_unsigned(json, "host_bytes", cost->host_bytes);
    json_put_unsigned(json, "device_bytes", cost->device_bytes);
    json_put_unsigned(json, "query_slots", cost->query_slots);
    json_put_unsigned(json, "submits", cost->submits);
    json_put_unsigned(json, "dropped_samples", cost->dropped_samples);
    json_end(json);
}

static void write_sampling_cost(struct json_writer *json, const struct sampling_cost *sampling)
{
    json_begin_object(json, "sampling_cost");
    summary_json_put_rounded(json, "slowdown", sampling->slowdown);
    if (sampling->is_measured)
        summary_json_put_rounded(json, "margin", sampling->margin);
    json_put_bool(json, "estimated", !sampling->is_measured);
    json_end(json);
}

static void write_slow_frames(struct json_writer *json, const struct summary *summary)
{
    json_begin_multiline_array(json, "slowest_frames");
    for (uint32_t i = 0; i < summary->slow_frame_count && i < SUMMARY_SLOW_FRAMES; i++) {
        const struct slow_frame *frame = &summary->slow_frames[i];
        json_begin_object(json, NULL);
        json_put_unsigned(json, "frame", frame->number);
        json_put_double(json, "time_ns", frame->time);
        summary_json_put_path(json, summary, frame->path);
        json_put_double(json, "path_time_ns", frame->path_time);
        json_end(json);
    }
    json_end(json);
}

static void write_report(const struct summary_writer *writer, const struct report *report)
{
    struct json_writer *json = writer->json;
    const struct summary *summary = writer->summary;
    json_begin_multiline_object(json, NULL);
    summary_json_put_head(json, summary, REPORT_JSON_VERSION);
    if (summary->has_cost)
        write_cost(json, &summary->cost);
    if (sampling_cost_is_known(&summary->sampling))
        write_sampling_cost(json, &summary->sampling);
    summary_json_put_counters(writer);
    summary_json_put_paths(writer);
    summary_json_put_groups(writer, "pipelines", &summary->pipelines);
    if (summary->kinds.list.count > 0)
        summary_json_put_groups(writer, "kinds", &summary->kinds);
    write_added_totals(writer, report);
    write_transfers(json, summary);
    if (summary->memory && summary->memory->has_figures)
        memory_json_put(json, summary->memory);
    if (!summary->from_baseline)
        write_pace(json, summary);
    write_slow_frames(json, summary);
    write_notes(writer, "findings", summary->findings.items, summary->findings.count);
    write_notes(writer, "not_measured", summary->not_measured.items, summary->not_measured.count);
    json_end(json);
    text_char(json->out, '\n');
}

bool report_write_json(FILE *file, const struct report *report)
{
    struct text out = {.file = file};
    struct json_writer json = {.out = &out, .spaced = true};
    struct summary_writer writer = {
        .json = &json,
        .summary = report->summary,
        .paths = report->paths,
        .with_calls = report->summary->names == NAMES_MERGED,
        .columns = memory_alloc(report->summary->columns.count, sizeof(*writer.columns)),
    };
    if (!writer.columns)
        return false;
    summary_json_choose_columns(&writer, &report->counters);
    write_report(&writer, report);
    memory_free(writer.columns);
    return text_finish(&out);
}
