#include "cli/render/html/html.h"

#include "cli/analysis/summary/call_totals.h"
#include "cli/analysis/summary/outlier.h"
#include "cli/analysis/summary/transfers.h"
#include "cli/analysis/summary/verdict.h"
#include "cli/render/html/page.h"
#include "cli/render/html/parts.h"
#include "cli/render/text/report_head.h"
#include "common/model/kinds.h"

static void put_quantiles(struct json_writer *json, const char *key,
                          const struct quantiles *quantiles)
{
    json_begin_object(json, key);
    json_put_double(json, "median", quantiles->median);
    json_put_double(json, "p95", quantiles->p95);
    json_put_double(json, "max", quantiles->max);
    json_end(json);
}

static void put_head_line(void *json, const char *prefix, const char *text)
{
    json_begin_array(json, NULL);
    json_put_string(json, NULL, prefix);
    json_put_string(json, NULL, text);
    json_end(json);
}

static void put_run(struct json_writer *json, const struct report *report)
{
    const struct summary *summary = report->summary;
    json_put_string(json, "version", VKTALLY_VERSION);
    json_put_string(json, "program", summary->program);
    json_put_string(json, "source", summary->source);
    json_put_string(json, "device", summary->device);
    json_put_string(json, "damage", summary->damage ? summary->damage : "");
    json_put_string(json, "exactPattern", report->exact_pattern);
    json_put_bool(json, "merged", summary->names == NAMES_MERGED);
    json_put_bool(json, "partial", summary_is_partial(summary));
    json_put_bool(json, "hasPatterns", summary->patterns.count > 0);
    json_put_bool(json, "isBaseline", summary->from_baseline);
    json_begin_array(json, "head");
    if (!report_head_walk(report, put_head_line, json))
        json->out->error = ENOMEM;
    json_end(json);

    struct text why = {0};
    if (verdict_of(summary) == LIMIT_COUNT)
        verdict_add_why_none(&why, summary);
    html_put_text(json, "whyNoVerdict", &why);
}

static void put_frames(struct json_writer *json, const struct summary *summary)
{
    const struct quantiles *gpu_times = &summary->paths.items[SUMMARY_ROOT].stats.time;
    json_begin_object(json, "frames");
    json_put_unsigned(json, "count", summary_frames(summary));
    json_put_unsigned(json, "first", summary->first_frame);
    json_put_unsigned(json, "last", summary->last_frame);
    json_put_unsigned(json, "unsampled", summary->unsampled_frames);
    json_put_unsigned(json, "startup", summary->left_out_frames);
    json_put_unsigned(json, "firstPaced", summary->shape.first_paced_frame);
    /* As in the findings: a frame's length includes the wait for slow counting frames. */
    json_put_double(json, "lateFrom",
                    summary_counts_shaders(summary) ? SUMMARY_ABSENT : outlier_late_limit(summary));
    json_put_bool(json, "areSubmits", summary->shape.never_presents);
    json_put_double(json, "slowFrom", outlier_slow_limit(gpu_times));
    json_end(json);
    put_quantiles(json, "gpu", gpu_times);
    put_quantiles(json, "cpu", &summary->frame_time);
    json_put_double(json, "busy", summary_busy_percent(summary));
    json_put_double(json, "runTime", summary->run_time);
}

/* Paths and scopes refer to kinds and flags by their index in these tables. */
static void put_vocabulary(struct json_writer *json)
{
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

static void put_note(struct json_writer *json, const struct summary_note *note)
{
    json_begin_object(json, NULL);
    json_put_string(json, "topic", note->topic);
    json_put_string(json, "text", note->text);
    bool is_late = strcmp(note->topic, "late_frame") == 0;
    bool has_path = note->path != SUMMARY_NONE && note->path != SUMMARY_ROOT;
    if (is_late || strcmp(note->topic, "slow_frame") == 0)
        json_put_unsigned(json, "frame", note->frame);
    if (has_path)
        json_put_unsigned(json, "path", note->path);
    if (has_path && is_late)
        json_put_unsigned(json, "pathFrame", note->path_frame);
    if (note->shader) {
        json_put_string(json, "shader", note->shader->name);
        json_put_string(json, "stage", shader_stage_name(note->shader->stage));
    }
    json_end(json);
}

static void put_notes(struct json_writer *json, const char *key, const struct summary_note *notes,
                      size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        if (!notes[i].is_repeat)
            put_note(json, &notes[i]);
    }
    json_end(json);
}

static void put_transfers(struct json_writer *json, const struct summary *summary)
{
    json_put_bool(json, "hasBudget", summary->has_budget);
    json_begin_array(json, "transfers");
    for (enum transfer_direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct transfer_totals *totals = &summary->transfers[direction];
        if (totals->bytes == 0)
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "name", transfer_direction_name(direction));
        json_put_double(json, "bytes", totals->bytes);
        json_put_double(json, "time", totals->time);
        json_put_double(json, "bandwidth", transfers_bandwidth(totals));
        json_end(json);
    }
    json_end(json);
}

static void put_vulkan_calls(struct json_writer *json, const struct summary *summary)
{
    json_begin_array(json, "vulkanCalls");
    for (enum call_type type = 0; type < CALL_TYPE_COUNT; type++) {
        const struct call_amounts *amounts = &summary->vulkan_calls.by_type[type];
        if (!call_totals_is_notable(summary, type))
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "name", call_type_name(type));
        json_put_unsigned(json, "calls", amounts->calls);
        json_put_unsigned(json, "time", amounts->busy_ns);
        json_put_double(json, "bytes",
                        call_amounts_have_bytes(amounts) ? (double)amounts->bytes : SUMMARY_ABSENT);
        json_end(json);
    }
    json_end(json);
}

static void write_report(struct text *out, const struct html_request *request,
                         struct text *listings)
{
    const struct summary *summary = request->report->summary;
    struct json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    put_run(&json, request->report);
    put_frames(&json, summary);
    put_vocabulary(&json);
    put_notes(&json, "findings", summary->findings.items, summary->findings.count);
    put_notes(&json, "notMeasured", summary->not_measured.items, summary->not_measured.count);
    put_transfers(&json, summary);
    put_vulkan_calls(&json, summary);
    html_put_rows(&json, request);
    html_put_shaders(&json, request, listings);
    html_put_memory(&json, summary->memory);
    json_end(&json);
}

bool html_write(FILE *file, const struct html_request *request)
{
    struct text out = {.file = file}, listings = {0};
    text_add(&out, (const char *)html_page_before_data);
    text_add(&out, "<script type=\"application/json\" id=\"report\">");
    write_report(&out, request, &listings);
    text_add(&out, "</script>\n<script type=\"text/plain\" id=\"listings\">");
    text_add(&out, text_string(&listings));
    text_add(&out, "</script>\n");
    bool done = text_finish(&listings) && html_frames_write(request->frames, &out);
    text_add(&out, (const char *)html_page_after_data);
    return text_finish(&out) && done;
}
