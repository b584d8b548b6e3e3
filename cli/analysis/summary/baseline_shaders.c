#include "cli/analysis/summary/baseline_shaders.h"

/* The texts belong to the summary, which also owns the table. */
static const char *optional_text(struct baseline_reader *reader, const json_t *item,
                                 const char *key, const char *fallback)
{
    const char *text = field_text(reader, item, key, false);
    return text ? text : fallback;
}

static void read_pipelines(struct baseline_reader *reader, const json_t *item,
                           struct shader *shader)
{
    struct summary *summary = reader->summary;
    json_t *names = field_member(reader, item, "pipelines", JSON_ARRAY, false);
    for (size_t i = 0; !reader->failed && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) {
            baseline_fail(reader, "\"pipelines\" must be a list of strings");
            return;
        }
        struct shader_pipeline pipeline = {
            .name = summary_keep(summary, name), .exact_name = "", .uncounted = "", .time = NAN};
        struct shader_use use = {arena_copy(&summary->arena, &pipeline, sizeof(pipeline)), "", 0};
        if (!pipeline.name || !use.pipeline || !array_push(&shader->uses, use))
            baseline_fail(reader, "out of memory");
    }
}

static void read_shader(struct baseline_reader *reader, const json_t *item, struct shader *shader)
{
    shader->name = field_text(reader, item, "name", true);
    shader->given_name = optional_text(reader, item, "given_name", "");
    shader->entry_point = optional_text(reader, item, "entry_point", "main");
    shader->source_file = "";
    shader->module_hash = (uint32_t)field_count(reader, item, "code_hash", 0, UINT32_MAX);
    /* A stage that only a later release knows is "other". */
    const char *stage = field_text(reader, item, "stage", true);
    while (shader->stage < STAGE_OTHER && strcmp(shader_stage_name(shader->stage), stage) != 0)
        shader->stage++;

    json_t *code = field_member(reader, item, "code", JSON_OBJECT, false);
    shader->has_static_counts = code != NULL;
    for (int i = 0; i < STATIC_COUNT; i++)
        shader->static_counts[i] =
            (uint32_t)field_count(reader, code, static_count_name(i), 0, UINT32_MAX);
    json_t *totals = field_member(reader, item, "totals", JSON_OBJECT, false);
    shader->frames = totals ? reader->summary->shaders->counted_frames : 0;
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++)
        shader->amounts[i] = field_any_count(reader, totals, shader_amount_name(i));
    shader->flags = field_bool(reader, item, "incomplete", false) ? SCOPE_INCOMPLETE : 0;
    read_pipelines(reader, item, shader);
}

void baseline_read_shaders(struct baseline_reader *reader, const json_t *part)
{
    struct shader_table *table = reader->summary->shaders;
    *reader->location = '\0';
    table->frames = reader->frames;
    table->counted_frames = field_count(reader, part, "counted_frames", 0, reader->frames);
    json_t *list = field_member(reader, part, "shaders", JSON_ARRAY, false);
    for (size_t i = 0; !reader->failed && i < json_array_size(list); i++) {
        json_t *item = field_item(reader, list, "shaders", i);
        if (array_push(&table->shaders, (struct shader){0}))
            read_shader(reader, item, &table->shaders.items[i]);
        else
            baseline_fail(reader, "out of memory");
    }
    if (!reader->failed)
        shader_table_sort(table);
}
