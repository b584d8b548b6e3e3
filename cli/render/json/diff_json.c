#include "cli/render/json/diff_json.h"

#include <errno.h>

#include "cli/render/json/shader_json.h"
#include "common/model/kinds.h"

static void put_path_in(struct json_writer *json, const char *key,
                        const struct comparison *comparison, uint32_t node, enum side side)
{
    struct text path = {0};
    comparison_append_path(&path, comparison, node, side);
    json_put_string(json, key, text_string(&path));
    if (!text_finish(&path))
        json->out->error = ENOMEM;
}

static void put_path(struct json_writer *json, const struct comparison *comparison, uint32_t node)
{
    put_path_in(json, "path", comparison, node, comparison_side(comparison, node));
}

static void write_run(struct json_writer *json, const struct diff *diff, enum side side)
{
    const struct summary *run = diff->shown->runs[side];
    json_begin_object(json, side == SIDE_BASE ? "base" : "new");
    json_put_string(json, "file", run->source);
    json_put_string(json, "program", run->program);
    json_put_string(json, "device", run->device);
    json_put_string(json, "driver", run->driver);
    json_put_unsigned(json, "frames", diff->runs->sources->offerings[side].shape.frames);
    json_begin_object(json, "compared");
    json_put_unsigned(json, "frames", summary_frames(run));
    json_put_unsigned(json, "startup_frames", diff->runs->sources->plan.startup);
    json_end(json);
    json_end(json);
}

/* Adds the members that describe one counter's change to the open object. */
static void put_change(struct json_writer *json, const struct comparison *comparison,
                       const struct compared_counter *counter, const struct change *change)
{
    json_put_string(json, "counter", counter->counter->definition.name);
    json_put_string(json, "verdict", verdict_name(change->verdict));
    json_put_double(json, "base", change->values[SIDE_BASE]);
    json_put_double(json, "new", change->values[SIDE_NEW]);
    if (change->statistic != STATISTIC_MEAN)
        json_put_string(json, "statistic", statistic_name(change->statistic));
    if (change->is_estimate)
        json_put_bool(json, "estimated", true);
    if (change->noise > 0)
        json_put_double(json, "noise", round(change->noise * 1e4) / 1e4);
    if (change_is_real(change)) {
        json_put_double(json, "growth", change->growth);
        json_begin_object(json, "cause");
        put_path(json, comparison, change->cause);
        json_end(json);
    }
}

static void write_values(struct json_writer *json, const char *key,
                         const struct comparison *comparison, const struct diff_value *values,
                         size_t count)
{
    json_begin_multiline_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        put_change(json, comparison, values[i].counter, &values[i].change);
        json_end(json);
    }
    json_end(json);
}

static void write_entry(struct json_writer *json, const struct diff *diff,
                        const struct diff_entry *entry)
{
    const struct comparison *comparison = diff->shown;
    const struct summary_path *path =
        comparison_path(comparison, entry->node, comparison_side(comparison, entry->node));
    unsigned alterations = comparison->nodes.items[entry->altered_node].alterations;
    json_begin_object(json, NULL);
    put_path(json, comparison, entry->node);
    json_put_string(json, "kind",
                    comparison->rules.key == KEY_PATH ? scope_kind_name(path->kind) : "group");
    json_put_string(json, "status", diff_presence_name(diff, entry));
    if (alterations && comparison->nodes.items[entry->node].presence == PRESENCE_BOTH) {
        json_begin_array(json, "altered");
        for (int i = 0; i < ALTERATION_COUNT; i++) {
            if (alterations >> i & 1)
                json_put_string(json, NULL, diff_alteration_name(i));
        }
        json_end(json);
        put_path_in(json, "was", comparison, entry->node, SIDE_BASE);
    }
    if (entry->alike > 1)
        json_put_unsigned(json, "alike", entry->alike);
    write_values(json, "counters", comparison, entry->values, entry->value_count);
    json_end(json);
}

static void write_gate(struct json_writer *json, const struct gate *gate)
{
    const struct gate_evidence *evidence = &gate->evidence;
    json_begin_object(json, NULL);
    json_put_string(json, "gate", gate->text);
    json_put_string(json, "result", gate_result_name(gate->result));
    if (gate->result != GATE_UNDECIDED) {
        put_path(json, evidence->comparison, evidence->node);
        if (evidence->part == PART_STARTUP)
            json_put_bool(json, "in_startup", true);
        put_change(json, evidence->comparison, evidence->counter, &evidence->change);
        json_put_unsigned(json, "paths_compared", evidence->compared);
        json_put_unsigned(json, "paths_failed", evidence->failed);
        shader_json_put_gate(json, gate);
    }
    json_put_string(json, "text", gate->message);
    json_end(json);
}

static void write_totals(struct json_writer *json, const char *key,
                         const struct diff_totals *totals)
{
    write_values(json, key, totals->comparison, totals->list.items, totals->list.count);
}

static void write_diff(struct json_writer *json, const struct diff *diff)
{
    const struct comparison *comparison = diff->shown;
    json_begin_multiline_object(json, NULL);
    json_put_string(json, "format", "vktally-diff");
    json_put_unsigned(json, "version", 1);
    json_put_string(json, "result", gate_result_name(diff_result(diff)));
    json_put_string(json, "names",
                    comparison->runs[SIDE_NEW]->names == NAMES_MERGED ? "merged" : "exact");
    json_put_string(json, "per", comparison->rules.per_run ? "run" : "frame");
    json_put_string(json, "group", summary_key_names[comparison->rules.key]);
    write_run(json, diff, SIDE_BASE);
    write_run(json, diff, SIDE_NEW);

    json_begin_multiline_array(json, "warnings");
    for (size_t i = 0; i < diff->warnings.list.count; i++)
        json_put_string(json, NULL, diff->warnings.list.items[i]);
    json_end(json);

    json_begin_multiline_array(json, "gates");
    for (size_t i = 0; i < diff->gates.count; i++)
        write_gate(json, &diff->gates.items[i]);
    json_end(json);

    write_totals(json, "frame", &diff->totals);
    write_totals(json, "startup", &diff->startup_totals);

    json_begin_multiline_array(json, "changes");
    for (size_t i = 0, shown = diff_shown_entries(diff); i < shown; i++)
        write_entry(json, diff, &diff->entries.items[i]);
    json_end(json);
    shader_json_put_changes(json, diff);
    json_end(json);
}

bool diff_write_json(FILE *file, const struct diff *diff)
{
    struct text out = {.file = file};
    write_diff(&(struct json_writer){.out = &out, .spaced = true}, diff);
    text_char(&out, '\n');
    return text_finish(&out);
}
