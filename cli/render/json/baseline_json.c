#include "cli/render/json/baseline_json.h"

#include "cli/analysis/summary/baseline.h"
#include "cli/render/json/shader_json.h"
#include "cli/render/json/summary_json.h"

static void write_shape(struct json_writer *json, const struct run_shape *shape)
{
    json_begin_object(json, "shape");
    json_put_unsigned(json, "first", shape->first_frame);
    json_put_unsigned(json, "frames", shape->frames);
    json_put_unsigned(json, "startup", shape->startup_frames);
    json_put_unsigned(json, "cycle", shape->cycle);
    json_put_bool(json, "alike", shape->frames_are_alike);
    if (shape->has_unusual_end)
        json_put_bool(json, "unusual_end", true);
    json_end(json);
}

static void write_part(struct summary_writer *writer, const struct baseline *baseline,
                       enum baseline_part part)
{
    writer->summary = baseline->parts[part];
    writer->paths = baseline->paths[part];
    writer->without_quantiles = part != BASELINE_MAIN;
    summary_json_put_paths(writer);
    shader_json_put_table(writer->json, writer->summary->shaders, part == BASELINE_MAIN);
    if (part == BASELINE_STARTUP)
        return;
    summary_json_put_groups(writer, "pipelines", &writer->summary->pipelines);
    summary_json_put_groups(writer, "labels", &writer->summary->named);
    summary_json_put_groups(writer, "kinds", &writer->summary->kinds);
}

static void write_baseline(struct summary_writer *writer, const struct baseline *baseline)
{
    struct json_writer *json = writer->json;
    json_begin_multiline_object(json, NULL);
    summary_json_put_head(json, writer->summary, BASELINE_VERSION);
    write_shape(json, &writer->summary->shape);
    summary_json_put_counters(writer);
    write_part(writer, baseline, BASELINE_MAIN);
    for (enum baseline_part part = BASELINE_STARTUP; part <= BASELINE_RUN; part++) {
        if (!baseline->parts[part])
            continue;
        json_begin_multiline_object(json, part == BASELINE_RUN ? "run" : "startup");
        json_put_unsigned(json, "frames", summary_frames(baseline->parts[part]));
        write_part(writer, baseline, part);
        json_end(json);
    }
    json_end(json);
    text_char(json->out, '\n');
}

bool baseline_write_json(FILE *file, const struct baseline *baseline)
{
    const struct summary *steady = baseline->parts[BASELINE_MAIN];
    struct text out = {.file = file};
    struct summary_writer writer = {
        .json = &(struct json_writer){.out = &out, .spaced = true},
        .summary = steady,
        .columns = memory_alloc(steady->columns.count, sizeof(*writer.columns)),
        .with_calls = true,
        .is_compact = true,
    };
    if (!writer.columns)
        return false;
    summary_json_choose_columns(&writer, &baseline->counters);
    write_baseline(&writer, baseline);
    memory_free(writer.columns);
    return text_finish(&out);
}
