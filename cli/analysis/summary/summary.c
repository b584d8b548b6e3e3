#include "cli/analysis/summary/summary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/analysis/scopes/path_text.h"
#include "cli/analysis/summary/series.h"
#include "common/counters/shipped.h"
#include "common/counters/values.h"

const char *const summary_key_names[] = {"path", "pipeline", "name", "kind", NULL};

struct summary *summary_create(const char *source)
{
    struct summary *summary = memory_alloc(1, sizeof(*summary));
    if (!summary)
        return NULL;
    summary->source = summary_keep(summary, source);
    summary->catalog = catalog_create(NULL);
    summary->shaders = memory_alloc(1, sizeof(*summary->shaders));
    summary->frame_time = quantiles_absent();
    summary->steady_frame_time = summary->steady_busy_percent = summary->run_time = SUMMARY_ABSENT;
    summary->sampling.slowdown = SUMMARY_ABSENT;
    if (!summary->source || !summary->catalog || !summary->shaders) {
        summary_destroy(summary);
        return NULL;
    }
    return summary;
}

void summary_destroy(struct summary *summary)
{
    if (!summary)
        return;
    array_finish(&summary->settings);
    array_finish(&summary->columns);
    array_finish(&summary->paths);
    array_finish(&summary->unsummable);
    array_finish(&summary->shader_columns);
    array_finish(&summary->renames);
    array_finish(&summary->patterns);
    array_finish(&summary->pipelines.list);
    array_finish(&summary->kinds.list);
    array_finish(&summary->named.list);
    array_finish(&summary->pattern_totals.list);
    array_finish(&summary->calls.list);
    array_finish(&summary->findings);
    array_finish(&summary->not_measured);
    memory_usage_destroy(summary->memory);
    shader_table_destroy(summary->shaders);
    memory_free(summary->column_of);
    catalog_destroy(summary->catalog);
    arena_finish(&summary->arena);
    memory_free(summary);
}

const char *summary_keep(struct summary *summary, const char *text)
{
    return arena_copy(&summary->arena, text, strlen(text) + 1);
}

bool summary_add_column(struct summary *summary, uint32_t counter, bool requested, bool collected)
{
    if (!summary->column_of) {
        summary->column_of = memory_alloc(CATALOG_COUNTERS_MAX, sizeof(*summary->column_of));
        if (!summary->column_of)
            return false;
        memset(summary->column_of, 0xff, CATALOG_COUNTERS_MAX * sizeof(*summary->column_of));
    }
    uint32_t column = (uint32_t)summary->columns.count;
    struct summary_column added = {catalog_at(summary->catalog, counter), requested, collected};
    if (!array_push(&summary->columns, added))
        return false;
    summary->column_of[counter] = column;
    if (!added.counter->formula)
        summary->measured_count++;
    if (counter == COUNTER_GPU_TIME_NS)
        summary->time_column = column;
    if (collected && added.counter->definition.source == SOURCE_SHADER)
        return array_push(&summary->shader_columns, column);
    return added.counter->formula || added.counter->definition.merge != MERGE_NONE ||
           array_push(&summary->unsummable, column);
}

static bool has_inputs(const struct summary *summary, const struct formula *formula)
{
    for (uint32_t i = 0; i < formula->input_count; i++) {
        uint32_t column = summary_column_of(summary, formula->inputs[i]);
        if (column == SUMMARY_NONE || !summary->columns.items[column].collected)
            return false;
    }
    return true;
}

bool summary_add_derived(struct summary *summary, bool with_unrequested)
{
    for (uint32_t index = 0; index < catalog_count(summary->catalog); index++) {
        const struct counter *counter = catalog_at(summary->catalog, index);
        if (!counter->formula || counter->is_shadowed)
            continue;
        bool collected = has_inputs(summary, counter->formula);
        bool user_defined = counter->definition.flags & COUNTER_USER_DEFINED;
        uint32_t column = summary_column_of(summary, index);
        if (column != SUMMARY_NONE)
            summary->columns.items[column].collected = collected;
        else if ((user_defined || (collected && with_unrequested)) &&
                 !summary_add_column(summary, index, user_defined, collected))
            return false;
    }
    return true;
}

bool summary_init_stats(struct summary *summary, struct stats *stats)
{
    size_t count = summary->columns.count;
    *stats = (struct stats){
        .calls = SUMMARY_ABSENT, .share = SUMMARY_ABSENT, .time = quantiles_absent()};
    stats->by_column = arena_alloc(&summary->arena, count * sizeof(*stats->by_column));
    for (size_t i = 0; stats->by_column && i < count; i++)
        stats->by_column[i] = (struct column_stats){SUMMARY_ABSENT, SUMMARY_ABSENT, 0};
    return stats->by_column != NULL;
}

uint32_t summary_add_path(struct summary *summary, uint32_t parent, enum scope_kind kind,
                          const char *name)
{
    struct summary_path path = {
        .name = summary_keep(summary, name),
        .kind = kind,
        .parent = parent,
        .first_child = SUMMARY_NONE,
        .next_sibling = SUMMARY_NONE,
        .depth = parent == SUMMARY_NONE ? 0 : summary->paths.items[parent].depth + 1,
        .facts = formula_facts_of(NULL),
    };
    if (!path.name || !summary_init_stats(summary, &path.stats) ||
        !array_push(&summary->paths, path))
        return SUMMARY_NONE;
    return (uint32_t)summary->paths.count - 1;
}

uint64_t summary_sampled_parent_frames(const struct summary *summary,
                                       const struct summary_path *path)
{
    const struct summary_path *parent = &summary->paths.items[path->parent];
    uint64_t unsampled =
        parent->contents_unsampled_frames +
        (scope_kind_is_single_command(path->kind) ? parent->commands_unsampled_frames : 0);
    /* A path whose scopes are of several kinds may have been seen in more frames. */
    return unsampled + path->stats.frames < parent->stats.frames ? parent->stats.frames - unsampled
                                                                 : path->stats.frames;
}

void summary_set_sampled_frames(struct summary *summary, uint32_t index)
{
    struct summary_path *path = &summary->paths.items[index];
    if (index == SUMMARY_ROOT) {
        path->stats.sampled_frames = (double)path->stats.frames;
        return;
    }
    const struct stats *parent = &summary->paths.items[path->parent].stats;
    uint64_t sampled = summary_sampled_parent_frames(summary, path);
    path->stats.is_estimate = parent->is_estimate || sampled < parent->frames;
    path->stats.sampled_frames = parent->sampled_frames;
    if (sampled < parent->frames)
        path->stats.sampled_frames *= (double)sampled / (double)parent->frames;
}

double summary_share(const struct summary *summary, const struct stats *root, double time)
{
    /* If some frames have no time, the mean of the others stands in for it. */
    double total = root->by_column[summary->time_column].mean * (double)root->frames;
    return total > 0 ? time / total : SUMMARY_ABSENT;
}

double summary_evaluate(const struct summary *summary, const struct counter *counter,
                        const struct column_stats *by_column, const struct formula_facts *facts,
                        uint32_t flags)
{
    if ((flags & SCOPE_PARTIAL) && values_need_gpu_time(counter))
        return SUMMARY_ABSENT;
    const struct formula *formula = counter->formula;
    double inputs[FORMULA_INPUTS_MAX];
    for (uint32_t i = 0; i < formula->input_count; i++) {
        uint32_t column = summary_column_of(summary, formula->inputs[i]);
        if (column == SUMMARY_NONE)
            return SUMMARY_ABSENT;
        inputs[i] = by_column[column].mean;
    }
    return formula_evaluate(formula, inputs, facts);
}

void summary_evaluate_derived(const struct summary *summary, struct stats *stats,
                              const struct formula_facts *facts)
{
    for (size_t column = summary->measured_count; column < summary->columns.count; column++) {
        const struct counter *counter = summary->columns.items[column].counter;
        struct column_stats *derived = &stats->by_column[column];
        derived->mean = summary_evaluate(summary, counter, stats->by_column, facts, stats->flags);
        derived->frames = isnan(derived->mean) ? 0 : stats->frames;
        for (uint32_t i = 0; derived->frames > 0 && i < counter->formula->input_count; i++) {
            uint32_t input = summary_column_of(summary, counter->formula->inputs[i]);
            if (stats->by_column[input].frames < derived->frames)
                derived->frames = stats->by_column[input].frames;
        }
    }
}

uint32_t summary_cost_column(const struct summary *summary)
{
    uint32_t alu = summary_column_of(summary, SHIPPED_FIRST_SHADER + SHADER_COUNTER_ALU);
    if (alu == SUMMARY_NONE || !summary->columns.items[alu].collected)
        return summary->time_column;
    const struct stats *frame = &summary->paths.items[SUMMARY_ROOT].stats;
    return frame->by_column[summary->time_column].frames > 0 ? summary->time_column : alu;
}

double summary_cost(const struct summary *summary, const struct stats *stats, bool per_call)
{
    uint32_t column = summary_cost_column(summary);
    double mean = stats->by_column[column].mean;
    /* Counting frames have no time, so a share of the whole run is not known. */
    if (per_call && summary_counts_shaders(summary))
        return mean * stats_call_count(stats);
    return column == summary->time_column ? stats->share : mean * stats_rate(stats);
}

struct group_order {
    const struct summary *summary;
    bool per_call;
};

static int compare_groups(const void *left_group, const void *right_group, void *context)
{
    const struct summary_group *left = left_group;
    const struct summary_group *right = right_group;
    const struct group_order *order = context;
    double left_cost = fmax(summary_cost(order->summary, &left->stats, order->per_call), -1);
    double right_cost = fmax(summary_cost(order->summary, &right->stats, order->per_call), -1);
    if (left_cost != right_cost)
        return left_cost < right_cost ? 1 : -1;
    return strcmp(left->name, right->name);
}

static void finish_groups(const struct summary *summary, struct summary_groups *groups)
{
    for (size_t i = 0; i < groups->list.count; i++)
        summary_evaluate_derived(summary, &groups->list.items[i].stats, NULL);
    if (groups->list.count > 0)
        qsort_r(groups->list.items, groups->list.count, sizeof(struct summary_group),
                compare_groups, &(struct group_order){summary, groups == &summary->calls});
}

void summary_finish(struct summary *summary)
{
    struct summary_path *paths = summary->paths.items;
    for (uint32_t index = (uint32_t)summary->paths.count; index-- > 0;) {
        summary_evaluate_derived(summary, &paths[index].stats, &paths[index].facts);
        if (index != SUMMARY_ROOT) {
            paths[index].next_sibling = paths[paths[index].parent].first_child;
            paths[paths[index].parent].first_child = index;
        }
    }
    finish_groups(summary, &summary->pipelines);
    finish_groups(summary, &summary->kinds);
    finish_groups(summary, &summary->named);
    finish_groups(summary, &summary->pattern_totals);
    finish_groups(summary, &summary->calls);
}

uint32_t summary_find_column(const struct summary *summary, const char *name,
                             struct counter_error *error)
{
    uint32_t counter = catalog_find(summary->catalog, name, error);
    if (counter == COUNTER_NONE)
        return SUMMARY_NONE;
    uint32_t column = summary_column_of(summary, counter);
    if (column == SUMMARY_NONE)
        counter_fail(
            error, COUNTER_NOT_OFFERED,
            "%s was not collected: the run did not ask for it, or the device does not offer it",
            catalog_at(summary->catalog, counter)->definition.name);
    return column;
}

uint32_t summary_next_path(const struct summary *summary, uint32_t path)
{
    const struct summary_path *paths = summary->paths.items;
    if (paths[path].first_child != SUMMARY_NONE)
        return paths[path].first_child;
    while (path != SUMMARY_NONE && paths[path].next_sibling == SUMMARY_NONE)
        path = paths[path].parent;
    return path == SUMMARY_NONE ? SUMMARY_NONE : paths[path].next_sibling;
}

char *summary_path_text(const struct summary *summary, uint32_t path)
{
    const struct summary_path *paths = summary->paths.items;
    size_t length = 0;
    for (uint32_t level = path; level != SUMMARY_ROOT; level = paths[level].parent)
        length += strlen(paths[level].name) + (paths[level].parent != SUMMARY_ROOT);
    char *text = memory_alloc(length + 1, 1);
    if (!text)
        return NULL;
    /* These names already end in their `#N`, so the ordinal is always 1. */
    char *at = text + length;
    for (uint32_t level = path; level != SUMMARY_ROOT; level = paths[level].parent)
        at = path_prepend_level(at, paths[level].name, strlen(paths[level].name), 1,
                                paths[level].parent == SUMMARY_ROOT);
    return text;
}

void summary_append_path(struct text *out, const struct summary *summary, uint32_t path)
{
    char *text = summary_path_text(summary, path);
    if (text)
        text_add(out, text);
    else
        out->error = ENOMEM;
    memory_free(text);
}

const struct summary_groups *summary_groups_by(const struct summary *summary, enum summary_key key)
{
    const struct summary_groups *const groups[] = {[KEY_PIPELINE] = &summary->pipelines,
                                                   [KEY_NAME] = &summary->named,
                                                   [KEY_KIND] = &summary->kinds};
    return groups[key];
}

bool summary_path_matches(const struct summary *summary, const struct summary_path *path,
                          const char *pattern)
{
    const bool *matches = path->matches;
    for (size_t i = 0; matches && i < summary->patterns.count; i++) {
        if (matches[i] && strcmp(summary->patterns.items[i].text, pattern) == 0)
            return true;
    }
    return false;
}

uint32_t summary_column_of(const struct summary *summary, uint32_t counter)
{
    bool listed = summary->column_of && counter < CATALOG_COUNTERS_MAX;
    return listed ? summary->column_of[counter] : SUMMARY_NONE;
}

double summary_mean(const struct summary *summary, const struct stats *stats, uint32_t counter)
{
    uint32_t column = summary_column_of(summary, counter);
    return column == SUMMARY_NONE ? SUMMARY_ABSENT : stats->by_column[column].mean;
}

double summary_busy_percent(const struct summary *summary)
{
    const struct stats *frames = &summary->paths.items[SUMMARY_ROOT].stats;
    return summary_counts_shaders(summary)
               ? SUMMARY_ABSENT
               : summary_mean(summary, frames, COUNTER_GPU_BUSY_PERCENT);
}

static double measured_total(const struct summary *summary, const struct stats *stats,
                             uint32_t column)
{
    if (column == SUMMARY_NONE || stats->by_column[column].frames != stats->frames)
        return SUMMARY_ABSENT;
    const struct counter_definition *counter = &summary->columns.items[column].counter->definition;
    double total = stats->by_column[column].mean * stats_call_count(stats);
    return counter->merge == MERGE_NONE    ? SUMMARY_ABSENT
           : counter->type == TYPE_FLOAT64 ? total
                                           : round(total);
}

double summary_call_total(const struct summary *summary, const struct stats *stats, uint32_t column)
{
    const struct counter *counter = summary->columns.items[column].counter;
    if (!counter->formula)
        return measured_total(summary, stats, column);
    double inputs[FORMULA_INPUTS_MAX];
    for (uint32_t i = 0; i < counter->formula->input_count; i++) {
        uint32_t input = summary_column_of(summary, counter->formula->inputs[i]);
        inputs[i] = measured_total(summary, stats, input);
    }
    return formula_evaluate(counter->formula, inputs, NULL);
}

const char *summary_setting(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->settings.count; i++) {
        if (strcmp(summary->settings.items[i].name, name) == 0)
            return summary->settings.items[i].value;
    }
    return "";
}
