#include "cli/render/rows/shader_rows.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/render/rows/row_writer.h"
#include "common/model/kinds.h"

static void put_time(struct row_writer *writer, const struct shader_table *table, double time)
{
    double total = round(time * (double)table->frames);
    bool is_present = total >= 0 && total < 0x1p64;
    row_put_number(writer, "pipeline_time_ns", is_present, is_present ? (uint64_t)total : 0);
}

static void write_fields(struct row_writer *writer, const struct shader_table *table,
                         const struct shader *shader)
{
    const uint32_t *size = shader->workgroup_size;
    char hash[sizeof("1c9a04f2")], workgroup[3 * sizeof("4294967295")] = "";
    snprintf(hash, sizeof(hash), "%08" PRIx32, shader->module_hash);
    if (size[0] > 0)
        snprintf(workgroup, sizeof(workgroup), "%" PRIu32 "x%" PRIu32 "x%" PRIu32, size[0], size[1],
                 size[2]);
    row_put_text(writer, "name", shader->name);
    row_put_text(writer, "stage", shader_stage_name(shader->stage));
    row_put_text(writer, "module", hash);
    row_put_text(writer, "entry_point", shader->entry_point);
    row_put_text(writer, "source_file", shader->source_file);
    row_put_text(writer, "workgroup", workgroup);
    row_put_number(writer, "size", shader->size > 0, shader->size);
    for (int i = 0; i < STATIC_COUNT; i++)
        row_put_number(writer, static_count_name(i), shader->has_static_counts,
                       shader->static_counts[i]);
    row_put_number(writer, "frames", true, table->frames);
    put_time(writer, table, shader->time);
    row_put_number(writer, "counted_frames", true, table->counted_frames);
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++)
        row_put_number(writer, shader_amount_name(i), shader_is_counted(table, shader),
                       shader->amounts[i]);
}

static void write_csv_row(struct row_writer *writer, const struct shader_table *table,
                          const struct shader *shader)
{
    write_fields(writer, table, shader);
    char flags[SCOPE_FLAGS_TEXT_SIZE];
    scope_flags_text(shader->flags, flags);
    row_put_text(writer, "flags", flags);
    struct text pipelines = {0};
    for (size_t i = 0; i < shader->uses.count; i++)
        text_format(&pipelines, "%s%s", i ? "|" : "", shader->uses.items[i].pipeline->name);
    row_put_text(writer, "pipelines", text_string(&pipelines));
    if (!text_finish(&pipelines))
        writer->out->error = ENOMEM;
    text_char(writer->out, '\n');
}

void shader_rows_write_csv(const struct shader_table *table, struct text *out)
{
    write_csv_row(&(struct row_writer){.out = out, .is_header = true}, table, table->shaders.items);
    for (size_t i = 0; i < table->shaders.count; i++)
        write_csv_row(&(struct row_writer){.out = out}, table, &table->shaders.items[i]);
}

static void write_pipeline(struct row_writer *writer, const struct shader_table *table,
                           const struct shader *shader, const struct shader_pipeline *pipeline)
{
    struct json_writer *json = writer->json;
    json_begin_object(json, NULL);
    row_put_text(writer, "name", pipeline->name);
    row_put_text(writer, "pipeline", pipeline->exact_name);
    put_time(writer, table, pipeline->time);
    for (int state = 0; state < STATE_COUNT; state++)
        json_put_string(json, pipeline_state_name(state), pipeline_state_value(pipeline, state));
    row_put_text(writer, "uncounted", pipeline->uncounted);
    json_begin_array(json, "statistics");
    for (size_t i = 0; i < pipeline->statistic_count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics[i];
        if (!driver_statistic_is_of(statistic, shader))
            continue;
        json_begin_object(json, NULL);
        row_put_text(writer, "executable", statistic->executable);
        row_put_text(writer, "name", statistic->name);
        row_put_text(writer, "value", statistic->value);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void shader_rows_write_jsonl(const struct shader_table *table, struct text *out)
{
    struct json_writer json = {.out = out};
    struct row_writer writer = {.out = out, .json = &json};
    for (size_t i = 0; i < table->shaders.count; i++) {
        const struct shader *shader = &table->shaders.items[i];
        json_begin_object(&json, NULL);
        write_fields(&writer, table, shader);
        json_begin_array(&json, "flags");
        for (uint32_t left = shader->flags; left; left &= left - 1)
            json_put_string(&json, NULL, scope_flag_name((unsigned)__builtin_ctz(left)));
        json_end(&json);
        json_begin_array(&json, "pipelines");
        for (size_t use = 0; use < shader->uses.count; use++)
            write_pipeline(&writer, table, shader, shader->uses.items[use].pipeline);
        json_end(&json);
        json_end(&json);
        text_char(out, '\n');
    }
}
