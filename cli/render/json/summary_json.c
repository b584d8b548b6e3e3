#include "cli/render/json/summary_json.h"

#include <errno.h>

#include "cli/analysis/scopes/path_text.h"
#include "cli/analysis/summary/baseline.h"
#include "common/counters/shipped.h"
#include "common/model/kinds.h"
#include "common/settings/settings.h"

/* A reader evaluates derived counters again, so only those that people look for are written. */
static bool is_default_column(const struct summary_column *column)
{
    static const char *const popular[] = {"overdraw", "vertex_reuse", "culled_percent",
                                          "fragments_per_primitive"};
    bool is_default = column->requested || !column->counter->formula;
    for (size_t i = 0; !is_default && i < ARRAY_LENGTH(popular); i++)
        is_default = strcmp(column->counter->definition.name, popular[i]) == 0;
    return is_default && !column->counter->is_shadowed;
}

void summary_json_choose_columns(const struct summary_writer *writer,
                                 const struct column_choice *choice)
{
    const struct summary *summary = writer->summary;
    bool *columns = writer->columns;
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        const struct counter *counter = summary->columns.items[i].counter;
        if (choice->columns.count == 0) {
            columns[i] = is_default_column(&summary->columns.items[i]);
            continue;
        }
        /*
         * The user's formulas may refer to each other, so a reader needs all of them. `diff`
         * matches work and frames by their commands.
         */
        bool counts_commands = writer->is_compact && (counter->index == COUNTER_DRAWS ||
                                                      counter->index == COUNTER_DISPATCHES);
        if (!column_choice_has(choice, i) && i != summary->time_column && !counts_commands &&
            !(counter->definition.flags & COUNTER_USER_DEFINED))
            continue;
        columns[i] = true;
        for (uint32_t j = 0; counter->formula && j < counter->formula->input_count; j++) {
            uint32_t input = summary_column_of(summary, counter->formula->inputs[j]);
            if (input != SUMMARY_NONE)
                columns[input] = true;
        }
    }
}

void summary_json_put_rounded(struct json_writer *json, const char *key, double value)
{
    if (!isnan(value))
        json_put_double(json, key, fabs(value) >= 1000 ? round(value) : round(value * 1e6) / 1e6);
}

static void put_unless_default(struct json_writer *json, const char *key, uint64_t count,
                               uint64_t default_count)
{
    if (count != default_count)
        json_put_unsigned(json, key, count);
}

void summary_json_put_path(struct json_writer *json, const struct summary *summary, uint32_t path)
{
    char *text = summary_path_text(summary, path);
    if (!text)
        json->out->error = ENOMEM;
    json_put_string(json, "path", text);
    memory_free(text);
}

static void write_quantiles(struct json_writer *json, const char *key,
                            const struct quantiles *quantiles)
{
    if (quantiles->count == 0)
        return;
    json_begin_object(json, key);
    json_put_unsigned(json, "frames", quantiles->count);
    for (size_t i = 0; i < QUANTILES_FIELD_COUNT; i++) {
        double value;
        memcpy(&value, (const char *)quantiles + baseline_quantiles_fields[i].offset,
               sizeof(value));
        summary_json_put_rounded(json, baseline_quantiles_fields[i].key, value);
    }
    if (quantiles->estimated)
        json_put_bool(json, "estimated", true);
    json_end(json);
}

/* The same as a list, if each of its frames has a time and the quantiles are from all of them. */
static void write_compact_quantiles(struct json_writer *json, const struct stats *stats)
{
    const struct quantiles *time = &stats->time;
    if (time->count != stats->frames || time->estimated) {
        write_quantiles(json, "time_ns", time);
        return;
    }
    json_begin_array(json, "time_ns");
    for (size_t i = 0; i < QUANTILES_FIELD_COUNT; i++) {
        double value;
        memcpy(&value, (const char *)time + baseline_quantiles_fields[i].offset, sizeof(value));
        summary_json_put_rounded(json, NULL, value);
    }
    json_end(json);
}

enum counter_field {
    FIELD_MEAN,
    FIELD_FIRST,
    FIELD_FRAMES,
};

/* Gets the field's value. Returns false if it is absent, or is what a reader assumes anyway. */
static bool field_value(const struct summary_writer *writer, const struct stats *stats,
                        uint32_t column, enum counter_field field, double *value)
{
    const struct counter *counter = writer->summary->columns.items[column].counter;
    const struct column_stats *counter_stats = &stats->by_column[column];
    bool is_time = counter->definition.group == GROUP_TIME;
    if (!writer->columns[column] || (writer->is_compact && counter->formula))
        return false;
    if (field == FIELD_MEAN && writer->is_compact) {
        bool is_frame = stats == &writer->summary->paths.items[SUMMARY_ROOT].stats;
        double assumed = baseline_default_mean(&writer->summary->columns.items[column], is_frame);
        bool is_rounded = counter->definition.unit == UNIT_NANOSECONDS;
        *value = is_rounded ? round(counter_stats->mean) : counter_stats->mean;
        return isnan(assumed) ? !isnan(*value) : *value != assumed;
    }
    if (isnan(counter_stats->mean))
        return false;
    if (field == FIELD_MEAN) {
        *value = counter_stats->mean;
        return true;
    }
    *value = field == FIELD_FIRST ? counter_stats->first : (double)counter_stats->frames;
    if (field == FIELD_FIRST)
        return !is_time && !counter->formula && counter_stats->first != counter_stats->mean;
    return !counter->formula && counter_stats->frames != stats->frames;
}

/* Writes an object with one field of each counter. An empty object is left out. */
static void write_counter_field(const struct summary_writer *writer, const char *key,
                                const struct stats *stats, enum counter_field field)
{
    bool begun = false;
    for (uint32_t column = 0; column < writer->summary->columns.count; column++) {
        double value;
        if (!field_value(writer, stats, column, field, &value))
            continue;
        if (!begun)
            json_begin_object(writer->json, key);
        begun = true;
        json_put_double(writer->json,
                        writer->summary->columns.items[column].counter->definition.name, value);
    }
    if (begun)
        json_end(writer->json);
}

static void write_stats(const struct summary_writer *writer, const struct stats *stats)
{
    struct json_writer *json = writer->json;
    if (!writer->is_compact || stats->frames != summary_frames(writer->summary))
        json_put_unsigned(json, "frames", stats->frames);
    bool is_merged = writer->summary->names == NAMES_MERGED;
    double sampled_frames = is_merged ? stats->sampled_frames : round(stats->sampled_frames);
    if (sampled_frames != (double)summary_frames(writer->summary))
        json_put_double(json, "sampled_frames", sampled_frames);
    if (writer->with_calls && !isnan(stats->calls) && !(writer->is_compact && stats->calls == 1))
        json_put_double(json, "calls", stats->calls);
    if (writer->with_calls && stats->is_estimate)
        json_put_bool(json, "estimated", true);
    summary_json_put_rounded(json, "share", stats->share);
    if (stats_is_too_short(stats) && !writer->without_quantiles)
        json_put_bool(json, "too_short", true);
    if (!writer->is_compact)
        write_quantiles(json, "time_ns", &stats->time);
    else if (!writer->without_quantiles)
        write_compact_quantiles(json, stats);
    write_counter_field(writer, "counters", stats, FIELD_MEAN);
    write_counter_field(writer, "measured_frames", stats, FIELD_FRAMES);
    if (stats->flags) {
        char flags[SCOPE_FLAGS_TEXT_SIZE];
        scope_flags_text(stats->flags, flags);
        json_put_string(json, "flags", flags);
    }
}

/* Writes the least and the greatest value of each count that differs between frames. */
static void write_ranges(const struct summary_writer *writer, const struct value_range *ranges)
{
    bool begun = false;
    for (uint32_t i = 0; ranges && i < writer->summary->measured_count; i++) {
        const struct counter *column = writer->summary->columns.items[i].counter;
        const struct counter_definition *counter = &column->definition;
        /* The peak of compile_ns leaves out frame 0, so its mean cannot stand for it. */
        bool is_needed = shipped_goes_by_peak(column->index)
                             ? !isnan(ranges[i].max)
                             : ranges[i].min < ranges[i].max && !writer->without_quantiles;
        if (!writer->columns[i] || counter->group == GROUP_TIME || !is_needed)
            continue;
        if (!begun)
            json_begin_object(writer->json, "ranges");
        begun = true;
        json_begin_array(writer->json, counter->name);
        json_put_double(writer->json, NULL, ranges[i].min);
        json_put_double(writer->json, NULL, ranges[i].max);
        json_end(writer->json);
    }
    if (begun)
        json_end(writer->json);
}

/* Writes what is known of a render pass's target, such as its size. */
static void write_target(struct json_writer *json, const struct formula_facts *facts)
{
    bool begun = false;
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (isnan(facts->values[fact]))
            continue;
        if (!begun)
            json_begin_object(json, "target");
        begun = true;
        json_put_double(json, formula_fact_name(fact), facts->values[fact]);
    }
    if (begun)
        json_end(json);
}

/* Whether the baseline leaves out any child of the path. */
static bool is_pruned(const struct summary_writer *writer, const struct summary_path *path)
{
    uint32_t child = path->first_child;
    while (child != SUMMARY_NONE && writer->paths[child])
        child = writer->summary->paths.items[child].next_sibling;
    return path->pruned || child != SUMMARY_NONE;
}

static void write_merged_facts(struct json_writer *json, const struct summary_path *path)
{
    put_unless_default(json, "code_hash", path->code_hash, 0);
    if (path->hashed_name)
        json_put_string(json, "hashed_name", path->hashed_name);
    put_unless_default(json, "partial_frames", path->partly_sampled_frames, 0);
    if (path->is_named != (path->kind == SCOPE_LABEL))
        json_put_bool(json, "named", path->is_named);
    if (path->is_crossing)
        json_put_bool(json, "crossing", true);
    if (path->has_unseen_commands)
        json_put_bool(json, "unseen_commands", true);
}

static void write_path(const struct summary_writer *writer, uint32_t index)
{
    struct json_writer *json = writer->json;
    const struct summary_path *path = &writer->summary->paths.items[index];
    json_begin_object(json, NULL);
    summary_json_put_path(json, writer->summary, index);
    if (!writer->is_compact || strchr(path->name, PATH_SEPARATOR))
        json_put_string(json, "name", path->name);
    json_put_string(json, "kind", scope_kind_name(path->kind));
    if (path->pipeline && writer->is_compact && strcmp(path->pipeline, path->name) == 0)
        json_put_bool(json, "pipeline", true);
    else if (path->pipeline)
        json_put_string(json, "pipeline", path->pipeline);
    write_stats(writer, &path->stats);
    if (writer->is_compact)
        write_ranges(writer, path->stats.ranges);
    else if (path->stats.in_first_frame)
        write_counter_field(writer, "first_frame", &path->stats, FIELD_FIRST);
    else
        json_put_bool(json, "first_frame", false);
    write_target(json, &path->facts);
    put_unless_default(json, "opaque_frames", path->contents_unsampled_frames, 0);
    put_unless_default(json, "coarse_frames", path->commands_unsampled_frames, 0);
    put_unless_default(json, "unjoined_frames", path->unmatched_frames, 0);
    if (writer->summary->names == NAMES_MERGED)
        write_merged_facts(json, path);
    if (is_pruned(writer, path))
        json_put_bool(json, "pruned", true);
    json_end(json);
}

void summary_json_put_paths(const struct summary_writer *writer)
{
    json_begin_multiline_array(writer->json, "paths");
    for (uint32_t path = SUMMARY_ROOT; path != SUMMARY_NONE;
         path = summary_next_path(writer->summary, path)) {
        if (writer->paths[path])
            write_path(writer, path);
    }
    json_end(writer->json);
}

void summary_json_put_groups(const struct summary_writer *writer, const char *key,
                             const struct summary_groups *groups)
{
    struct json_writer *json = writer->json;
    json_begin_multiline_array(json, key);
    for (size_t i = 0; i < groups->list.count; i++) {
        const struct summary_group *group = &groups->list.items[i];
        json_begin_object(json, NULL);
        json_put_string(json, "name", group->name);
        write_stats(writer, &group->stats);
        if (writer->summary->names == NAMES_MERGED)
            put_unless_default(json, "code_hash", group->code_hash, 0);
        json_end(json);
    }
    json_end(json);
}

static void write_settings(struct json_writer *json, const struct summary *summary)
{
    json_begin_object(json, "settings");
    for (size_t i = 0; i < summary->settings.count; i++) {
        const struct summary_setting *setting = &summary->settings.items[i];
        /* The output path is specific to one machine, so it stays out of a committed file. */
        if (strcmp(setting->name, "output") != 0)
            json_put_named_string(json, setting->name, setting->value);
    }
    json_end(json);
}

static void write_rules(struct json_writer *json, const struct summary *summary)
{
    json_begin_object(json, "rules");
    json_put_string(json, "names", "merged");
    json_begin_array(json, "rename");
    for (size_t i = 0; i < summary->renames.count; i++)
        json_put_string(json, NULL, summary->renames.items[i]);
    json_end(json);
    if (summary->frames_option)
        json_put_string(json, "frames", summary->frames_option);
    if (summary->frame_end_option)
        json_put_string(json, "frame_end", summary->frame_end_option);
    json_end(json);
}

void summary_json_put_head(struct json_writer *json, const struct summary *summary,
                           unsigned version)
{
    json_put_string(json, "format", BASELINE_FORMAT);
    json_put_unsigned(json, "version", version);
    json_put_string(json, "program", summary->program);
    json_put_string(json, "device", summary->device);
    json_put_string(json, "driver", summary->driver);
    json_put_string(json, "frame_end", summary->frame_end);
    json_put_string(json, "detail", detail_names[summary->detail]);
    json_put_double(json, "draw_share", summary->draw_share);
    json_put_unsigned(json, "counter_passes", summary->pass_count);
    if (summary->has_budget)
        json_put_bool(json, "budget", true);
    if (summary->counts_vary)
        json_put_bool(json, "counts_vary", true);
    write_settings(json, summary);
    if (summary->names == NAMES_MERGED)
        write_rules(json, summary);

    json_begin_object(json, "frames");
    json_put_unsigned(json, "count", summary_frames(summary));
    json_put_unsigned(json, "first", summary->first_frame);
    json_put_unsigned(json, "last", summary->last_frame);
    json_put_unsigned(json, "skipped", summary->skipped_frames);
    json_put_unsigned(json, "incomplete", summary->incomplete_frames);
    put_unless_default(json, "unsampled", summary->unsampled_frames, 0);
    if (summary->has_budget)
        json_put_unsigned(json, "bursts", summary->bursts);
    json_put_bool(json, "unended", summary->unended_frame);
    put_unless_default(json, "windows", summary->window_count, 0);
    if (version == REPORT_JSON_VERSION && !summary->from_baseline) {
        put_unless_default(json, "startup", summary->shape.startup_frames, 0);
        put_unless_default(json, "warmup", summary->shape.warmup_frames, 0);
        put_unless_default(json, "cycle", summary->shape.cycle, 0);
    }
    json_end(json);

    json_begin_object(json, "losses");
    json_put_bool(json, "dropped", summary->dropped);
    json_put_unsigned(json, "unlisted_scopes", summary->unlisted_scopes);
    json_put_unsigned(json, "ungrouped_scopes", summary->ungrouped_scopes);
    if (summary->reached_label_limit)
        json_put_bool(json, "label_limit", true);
    if (summary->damage)
        json_put_string(json, "damage", summary->damage);
    json_end(json);

    write_quantiles(json, "cpu_time_ns", &summary->frame_time);
}

void summary_json_put_counters(const struct summary_writer *writer)
{
    struct json_writer *json = writer->json;
    json_begin_multiline_array(json, "counters");
    for (size_t i = 0; i < writer->summary->columns.count; i++) {
        const struct summary_column *column = &writer->summary->columns.items[i];
        const struct counter_definition *definition = &column->counter->definition;
        if (!writer->columns[i])
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "name", definition->name);
        json_put_string(json, "unit", counter_unit_name(definition->unit));
        if (column->counter->formula)
            json_put_string(json, "formula", definition->formula);
        if (!column->requested)
            json_put_bool(json, "requested", false);
        if (!column->collected)
            json_put_bool(json, "collected", false);
        json_end(json);
    }
    json_end(json);
}
