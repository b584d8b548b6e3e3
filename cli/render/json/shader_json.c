#include "cli/render/json/shader_json.h"

#include <inttypes.h>

static void put_pipelines(struct json_writer *json, const struct shader *shader)
{
    json_begin_array(json, "pipelines");
    for (size_t i = 0; i < shader->uses.count; i++) {
        const char *name = shader->uses.items[i].pipeline->name;
        if (i == 0 || strcmp(name, shader->uses.items[i - 1].pipeline->name) != 0)
            json_put_string(json, NULL, name);
    }
    json_end(json);
}

static void put_name(struct json_writer *json, const struct shader *shader)
{
    json_put_string(json, "name", shader->name);
    json_put_string(json, "stage", shader_stage_name(shader->stage));
}

static void write_stored(struct json_writer *json, const struct shader *shader)
{
    json_begin_object(json, NULL);
    put_name(json, shader);
    if (*shader->given_name)
        json_put_string(json, "given_name", shader->given_name);
    if (strcmp(shader->entry_point, "main") != 0)
        json_put_string(json, "entry_point", shader->entry_point);
    json_put_unsigned(json, "code_hash", shader->module_hash);
    if (shader->has_static_counts) {
        json_begin_object(json, "code");
        for (int i = 0; i < STATIC_COUNT; i++) {
            if (shader->static_counts[i] > 0)
                json_put_unsigned(json, static_count_name(i), shader->static_counts[i]);
        }
        json_end(json);
    }
    if (shader->frames > 0) {
        json_begin_object(json, "totals");
        for (int i = 0; i < SHADER_AMOUNT_COUNT; i++) {
            if (shader->amounts[i] > 0)
                json_put_unsigned(json, shader_amount_name(i), shader->amounts[i]);
        }
        json_end(json);
    }
    if (shader->flags & SCOPE_FLAGS_REASONS)
        json_put_bool(json, "incomplete", true);
    put_pipelines(json, shader);
    json_end(json);
}

void shader_json_put_table(struct json_writer *json, const struct shader_table *table,
                           bool with_uncounted)
{
    if (table->counted_frames > 0)
        json_put_unsigned(json, "counted_frames", table->counted_frames);
    else if (!with_uncounted || table->shaders.count == 0)
        return;
    json_begin_multiline_array(json, "shaders");
    for (size_t i = 0; i < table->shaders.count; i++) {
        const struct shader *shader = &table->shaders.items[i];
        if (shader->frames > 0 || (with_uncounted && shader_may_have_run(table, shader)))
            write_stored(json, shader);
    }
    json_end(json);
}

static void write_side(struct json_writer *json, const struct shader_pair *pair, enum side side)
{
    const char *key = side == SIDE_BASE ? "base" : "new";
    const struct shader *shader = pair->shaders[side];
    if (!shader) {
        json_put_null(json, key);
        return;
    }
    char hash[sizeof("1c9a04f2")];
    snprintf(hash, sizeof(hash), "%08" PRIx32, shader->module_hash);
    json_begin_object(json, key);
    json_put_string(json, "name", shader->name);
    json_put_string(json, "module", hash);
    for (int i = 0; i < STATIC_COUNT; i++)
        json_put_optional(json, static_count_name(i), shader->has_static_counts,
                          shader->static_counts[i]);
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++)
        json_put_double(json, shader_amount_name(i), pair->amounts[side][i]);
    put_pipelines(json, shader);
    json_end(json);
}

void shader_json_put_changes(struct json_writer *json, const struct diff *diff)
{
    json_begin_multiline_array(json, "shaders");
    for (size_t i = 0, shown = diff_shown_shaders(diff); i < shown; i++) {
        const struct shader_pair *pair = &diff->shaders.list.items[i];
        json_begin_object(json, NULL);
        put_name(json, shader_pair_latest(pair));
        json_put_string(json, "status", shader_pair_status(pair));
        json_put_bool(json, "code_changed", shader_pair_has_other_code(pair));
        write_side(json, pair, SIDE_BASE);
        write_side(json, pair, SIDE_NEW);
        json_end(json);
    }
    json_end(json);
}

void shader_json_put_gate(struct json_writer *json, const struct gate *gate)
{
    if (gate->shaders.list.count == 0)
        return;
    json_begin_array(json, "shaders");
    for (size_t i = 0; i < gate->shaders.list.count; i++) {
        const struct gate_shader *shader = &gate->shaders.list.items[i];
        json_begin_object(json, NULL);
        put_name(json, shader_pair_latest(&shader->pair));
        json_put_double(json, "base", shader->values[SIDE_BASE]);
        json_put_double(json, "new", shader->values[SIDE_NEW]);
        json_end(json);
    }
    json_end(json);
}
