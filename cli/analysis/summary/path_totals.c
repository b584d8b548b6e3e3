#include "cli/analysis/summary/path_totals.h"

#include <stdio.h>
#include <string.h>

#include "cli/analysis/summary/accumulator.h"
#include "cli/analysis/summary/grouping.h"
#include "cli/analysis/summary/series.h"
#include "cli/analysis/summary/slowest.h"

#define MEBIBYTES(count) ((size_t)(count) << 20)
#define PATH_BYTES_MAX MEBIBYTES(88)
#define PATH_BYTES_RESERVED MEBIBYTES(16) /* of those, for scopes that are not commands */
#define WORKLOAD_BYTES_MAX MEBIBYTES(24)

/* A scope that has one of these flags and no children may have had unsampled children. */
#define CONTENTS_UNSAMPLED_FLAGS                                                         \
    (SCOPE_FLAGS_OF_SETTINGS | SCOPE_SIMULTANEOUS_USE | SCOPE_NESTED | SCOPE_PROTECTED | \
     SCOPE_UNKNOWN_COMMAND | SCOPE_DROPPED | SCOPE_PER_TILE | SCOPE_DEVICE_LOST)

/* Each has its own memory, so that many draws cannot thin out the times of the render passes. */
enum pool {
    POOL_COMMANDS,
    POOL_OTHERS,
    POOL_SELF,
    POOL_COUNT,
};

static const size_t pool_budgets[POOL_COUNT] = {MEBIBYTES(32), MEBIBYTES(24), MEBIBYTES(16)};

/* What is kept for a path, at the same index as the path and its accumulator row. */
struct path_state {
    struct series times;
    struct series *self_times; /* of a merged path that can have children; else NULL */
    enum pool pool;
    uint32_t flags;
    uint32_t pipeline_id;
    uint32_t entry;         /* its index in `entries`; stale if it is not in the current frame */
    uint32_t sampled_group; /* of a command: its group in `sampled_commands` */
    bool is_pipeline;       /* a merged path that stands for the commands of a pipeline */
    bool has_facts;
    /* The render target of the latest `target_count` render passes, not yet in the path's facts. */
    struct target_facts target;
    uint64_t target_count;
    double calls, short_excess_ns;
    /* Its GPU time in the frames that the path's two counts of unsampled frames cover. */
    double contents_unsampled_time, commands_unsampled_time;
};

/* The scopes of one path in the current frame. Their values are in `entry_values`. */
struct frame_entry {
    uint32_t path, scopes, flags;
    uint32_t workload;    /* a hash of its work and its children's; only if counter passes rotate */
    uint64_t render_pass; /* the latest one whose area the path has counted */
    uint64_t shader_balance;
    bool has_children, has_commands;
    bool hides_work;     /* one of the scopes, or one inside that is no level, was not sampled */
    double own_commands; /* the draws and dispatches that are in none of its children */
    double children_time;
};

struct path_totals {
    struct summary *summary;
    const struct summary_options *options;
    const struct strata *strata;
    /* By the stream's path id: 0 if not seen yet, SUMMARY_NONE if there was no memory for it. */
    uint32_t *row_of;
    uint32_t path_id_limit;
    size_t bytes_left;
    ARRAY(struct path_state) states;
    struct accumulator accumulator;
    struct series_pool pools[POOL_COUNT];
    struct grouping *sampled_commands; /* of merged paths with a draw_share; else NULL */

    uint64_t frames;                   /* ended so far */
    uint64_t render_passes;            /* seen so far */
    ARRAY(struct frame_entry) entries; /* a parent before its children */
    ARRAY(double) entry_values;
    struct slowest slowest;

    /* The snapshot owns its paths and their values, and borrows all else from `summary`. */
    struct summary snapshot;
    ARRAY(struct column_stats) snapshot_values;
};

static bool init_ranges(struct summary *summary, struct stats *stats)
{
    stats->ranges = arena_alloc(&summary->arena, summary->measured_count * sizeof(*stats->ranges));
    for (uint32_t i = 0; stats->ranges && i < summary->measured_count; i++)
        stats->ranges[i] = (struct value_range){SUMMARY_ABSENT, SUMMARY_ABSENT};
    return stats->ranges != NULL;
}

/* Returns the new path, or SUMMARY_NONE when memory runs out. */
static uint32_t add_row(struct path_totals *totals, uint32_t parent, enum scope_kind kind,
                        const char *name, bool is_pipeline)
{
    struct summary *summary = totals->summary;
    bool is_command = scope_kind_is_single_command(kind);
    struct path_state state = {.pool = is_command ? POOL_COMMANDS : POOL_OTHERS,
                               .sampled_group = SUMMARY_NONE,
                               .is_pipeline = is_pipeline};
    if (summary->names == NAMES_MERGED && !is_command && !is_pipeline) {
        state.self_times =
            arena_copy(&totals->accumulator.arena, &state.times, sizeof(state.times));
        if (!state.self_times)
            return SUMMARY_NONE;
    }
    uint32_t row = summary_add_path(summary, parent, kind, name);
    if (row == SUMMARY_NONE || !array_push(&totals->states, state))
        return SUMMARY_NONE;
    struct summary_path *path = &summary->paths.items[row];
    path->selected = totals->options->patterns.count == 0;
    if (totals->options->with_ranges && !init_ranges(summary, &path->stats))
        return SUMMARY_NONE;
    return accumulator_add_row(&totals->accumulator, path->stats.by_column);
}

struct path_totals *path_totals_create(struct summary *summary,
                                       const struct summary_options *options,
                                       const struct strata *strata, uint32_t path_id_limit)
{
    struct path_totals *totals = memory_alloc(1, sizeof(*totals));
    if (!totals)
        return NULL;
    *totals = (struct path_totals){
        .summary = summary,
        .options = options,
        .strata = strata,
        .row_of = memory_alloc(path_id_limit, sizeof(*totals->row_of)),
        .path_id_limit = path_id_limit,
        .bytes_left = PATH_BYTES_MAX,
        .accumulator = {.column_count = summary->measured_count,
                        .rotates = summary->pass_count > 1,
                        .pools_unmatched = summary_counts_shaders(summary),
                        .bytes_left = WORKLOAD_BYTES_MAX},
    };
    for (int pool = 0; pool < POOL_COUNT; pool++)
        series_pool_init(&totals->pools[pool], pool_budgets[pool]);
    bool samples_commands = summary->names == NAMES_MERGED && summary->draw_share < 1;
    totals->sampled_commands = samples_commands ? grouping_create(summary, strata) : NULL;
    if (totals->row_of && (totals->sampled_commands || !samples_commands) &&
        add_row(totals, SUMMARY_NONE, SCOPE_FRAME, "frame", false) != SUMMARY_NONE)
        return totals;
    path_totals_destroy(totals);
    return NULL;
}

void path_totals_destroy(struct path_totals *totals)
{
    if (!totals)
        return;
    for (size_t i = 0; i < totals->states.count; i++) {
        series_finish(&totals->states.items[i].times);
        if (totals->states.items[i].self_times)
            series_finish(totals->states.items[i].self_times);
    }
    memory_free(totals->row_of);
    array_finish(&totals->states);
    array_finish(&totals->entries);
    array_finish(&totals->entry_values);
    accumulator_finish(&totals->accumulator);
    grouping_destroy(totals->sampled_commands);
    slowest_finish(&totals->slowest);
    array_finish(&totals->snapshot.paths);
    array_finish(&totals->snapshot_values);
    memory_free(totals);
}

uint32_t path_totals_row(const struct path_totals *totals, const struct scope *scope)
{
    uint32_t id = shown_place(totals->summary->names, scope).path;
    if (id == 0)
        return SUMMARY_ROOT;
    return id < totals->path_id_limit ? totals->row_of[id] : SUMMARY_NONE;
}

static struct scope_name pipeline_of(const struct path_totals *totals, const struct scope *scope)
{
    return shown_pipeline(totals->summary->names, scope);
}

static bool describe_row(struct path_totals *totals, uint32_t row, const struct scope *scope)
{
    struct summary_path *path = &totals->summary->paths.items[row];
    struct path_state *state = &totals->states.items[row];
    struct merged_place place = shown_place(totals->summary->names, scope);
    struct scope_name pipeline = pipeline_of(totals, scope);
    path->stream_id = place.path;
    path->is_named = place.is_named;
    path->is_crossing = place.role == MERGED_CROSSING;
    state->pipeline_id = pipeline.id;
    if (pipeline.length > 0) {
        path->code_hash = scope->object ? scope->object->code_hash : 0;
        path->pipeline = summary_keep(totals->summary, pipeline.text);
        const char *hashed_name = shown_hashed_name(totals->summary->names, scope);
        path->hashed_name = hashed_name ? summary_keep(totals->summary, hashed_name) : NULL;
        if (!path->pipeline || (hashed_name && !path->hashed_name))
            return false;
    }
    if (!totals->sampled_commands || !scope_kind_is_single_command(scope->kind))
        return true;
    char key[16];
    snprintf(key, sizeof(key), "%u", row);
    return grouping_find(totals->sampled_commands, key, 0, &state->sampled_group);
}

bool path_totals_register(struct path_totals *totals, const struct scope *scope)
{
    struct summary *summary = totals->summary;
    struct merged_place place = shown_place(summary->names, scope);
    if (place.path == 0 || place.path >= totals->path_id_limit || totals->row_of[place.path] != 0)
        return true;

    char buffer[SHOWN_LEVEL_SIZE];
    const char *name = shown_level(summary->names, scope, buffer);
    uint32_t parent = path_totals_row(totals, place.parent);
    size_t cost = strlen(name) + scope->pipeline.length + sizeof(struct summary_path) +
                  sizeof(struct path_state) + sizeof(struct accumulator_row) +
                  summary->columns.count * sizeof(struct column_stats);
    size_t reserved = scope_kind_is_single_command(scope->kind) ? PATH_BYTES_RESERVED : 0;
    totals->row_of[place.path] = SUMMARY_NONE;
    if (parent == SUMMARY_NONE || totals->bytes_left < cost + reserved)
        return true;
    totals->bytes_left -= cost;
    bool is_pipeline = summary->names == NAMES_MERGED && scope->pipeline.length > 0;
    uint32_t row = add_row(totals, parent, scope->kind, name, is_pipeline);
    totals->row_of[place.path] = row;
    return row != SUMMARY_NONE && describe_row(totals, row, scope);
}

/* Adds the latest render target to the path's facts, in which area and pixels are still sums. */
static void flush_target(struct path_totals *totals, uint32_t row)
{
    struct path_state *state = &totals->states.items[row];
    struct summary_path *path = &totals->summary->paths.items[row];
    if (state->target_count == 0)
        return;
    struct formula_facts facts = formula_facts_of(state->target.views ? &state->target : NULL);
    facts.values[FACT_AREA] *= (double)state->target_count;
    facts.values[FACT_PIXELS] *= (double)state->target_count;
    if (state->has_facts)
        formula_facts_merge(&path->facts, &facts);
    else
        path->facts = facts;
    state->has_facts = true;
    state->target_count = 0;
}

static void count_target(struct path_totals *totals, uint32_t row, const struct scope *scope)
{
    struct path_state *state = &totals->states.items[row];
    if (memcmp(&state->target, &scope->facts, sizeof(state->target)) != 0) {
        flush_target(totals, row);
        state->target = scope->facts;
    }
    state->target_count++;
}

/*
 * What must be equal for the counters of two frames to be joined. It is a sum, so it does not
 * depend on how the commands of a merged path were split into scopes.
 */
static uint32_t workload_of(const struct scope *scope, uint32_t pipeline_id)
{
    uint64_t size = (uint64_t)scope->facts.width << 32 | scope->facts.height;
    uint32_t hash = hash_number(hash_number(size) ^ (uint64_t)pipeline_id << 32);
    uint32_t commands = (uint32_t)scope_command_count(scope);
    return (hash | 1) * commands + (scope->kind == SCOPE_BATCH ? 0 : hash_number(hash));
}

/* Returns the path's entry in the current frame, or NULL. */
static struct frame_entry *find_entry(struct path_totals *totals, uint32_t row)
{
    uint32_t index = row == SUMMARY_NONE ? UINT32_MAX : totals->states.items[row].entry;
    bool is_current = index < totals->entries.count && totals->entries.items[index].path == row;
    return is_current ? &totals->entries.items[index] : NULL;
}

static double *values_of(const struct path_totals *totals, const struct frame_entry *entry)
{
    size_t index = (size_t)(entry - totals->entries.items);
    return totals->entry_values.items + index * totals->accumulator.column_count;
}

static bool add_to_entry(struct path_totals *totals, uint32_t row, const struct scope *scope,
                         const struct scope_amounts *amounts)
{
    const double *values = amounts->values;
    uint32_t column_count = totals->accumulator.column_count;
    struct frame_entry *entry = find_entry(totals, row);
    if (entry) {
        summary_add_values(totals->summary, values_of(totals, entry), values);
    } else {
        totals->states.items[row].entry = (uint32_t)totals->entries.count;
        if (!array_reserve(&totals->entry_values, column_count) ||
            !array_push(&totals->entries, (struct frame_entry){.path = row}))
            return false;
        totals->entry_values.count += column_count;
        entry = &totals->entries.items[totals->entries.count - 1];
        memcpy(values_of(totals, entry), values, column_count * sizeof(*values));
    }
    /* Ten draws in one render pass cover its area once. */
    if (entry->scopes++ == 0 || entry->render_pass != totals->render_passes)
        count_target(totals, row, scope);
    entry->render_pass = totals->render_passes;
    entry->flags |= scope->flags;
    entry->shader_balance += amounts->shader_balance;
    entry->hides_work |= scope->is_empty && (scope->flags & CONTENTS_UNSAMPLED_FLAGS);
    entry->own_commands += (double)scope_command_count(scope);
    if (totals->accumulator.rotates)
        entry->workload += workload_of(scope, pipeline_of(totals, scope).id);
    return true;
}

static bool add_warmup_values(struct summary *summary, struct summary_path *path,
                              const double *values)
{
    if (!path->warmup_sums) {
        size_t size = summary->measured_count * sizeof(*path->warmup_sums);
        path->warmup_sums = arena_alloc(&summary->arena, size);
        if (!path->warmup_sums)
            return false;
        memset(path->warmup_sums, 0, size);
    }
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        if (!isnan(values[i])) {
            path->warmup_sums[i].mean += values[i];
            path->warmup_sums[i].frames++;
        }
    }
    return true;
}

/* Adds the values that a path has in the current frame. */
static bool add_frame_values(struct path_totals *totals, uint32_t row, const double *values,
                             uint32_t workload)
{
    struct path_state *state = &totals->states.items[row];
    struct summary_path *path = &totals->summary->paths.items[row];
    path->steady_frames += !totals->slowest.current.is_startup;
    if (totals->slowest.current.is_startup && !add_warmup_values(totals->summary, path, values))
        return false;
    struct value_range *ranges = path->stats.ranges;
    for (uint32_t i = 0; ranges && i < totals->accumulator.column_count; i++)
        ranges[i] =
            (struct value_range){fmin(ranges[i].min, values[i]), fmax(ranges[i].max, values[i])};
    double time = values[totals->summary->time_column];
    if (!isnan(time) && !totals->options->means_only &&
        !(series_add(&state->times, &totals->pools[state->pool], time) &&
          array_push(&totals->slowest.current.paths, (struct path_time){row, time})))
        return false;
    return accumulator_add(&totals->accumulator, row, values, workload, totals->frames == 0);
}

static void add_to_parent(struct frame_entry *parent, enum merged_role role,
                          const struct scope *scope, double time)
{
    bool hides_work = scope->is_empty && (scope->flags & CONTENTS_UNSAMPLED_FLAGS);
    /* A command shows that its siblings were sampled, even if --rename leaves it without a row. */
    parent->has_commands |= role != MERGED_IN_BATCH && scope_kind_is_single_command(scope->kind);
    if (role == MERGED_LEVEL) {
        parent->has_children = true;
        parent->own_commands -= (double)scope_command_count(scope);
        parent->children_time += time;
    } else if (role == MERGED_NO_LEVEL && hides_work) {
        parent->hides_work = true;
        parent->flags |= scope->flags;
        parent->own_commands -= (double)scope_command_count(scope);
    }
}

void path_totals_begin_frame(struct path_totals *totals, uint64_t number)
{
    totals->slowest.current.number = number;
    totals->slowest.current.is_startup = number < totals->summary->shape.first_warm_frame;
}

bool path_totals_add(struct path_totals *totals, const struct scope *scope,
                     const struct scope_amounts *amounts)
{
    struct summary *summary = totals->summary;
    struct merged_place place = shown_place(summary->names, scope);
    totals->render_passes += scope->kind == SCOPE_RENDER_PASS;
    struct frame_entry *parent =
        place.parent ? find_entry(totals, path_totals_row(totals, place.parent)) : NULL;
    uint32_t row = path_totals_row(totals, scope);
    /* The time of a child that has no row is part of its parent's own time. */
    if (parent)
        add_to_parent(parent, place.role, scope,
                      row == SUMMARY_NONE ? 0 : amounts->values[summary->time_column]);
    if (!merged_has_path(&place))
        return true;
    if (row == SUMMARY_NONE) {
        summary->unlisted_scopes++;
        return true;
    }

    struct path_state *state = &totals->states.items[row];
    state->flags |= amounts->flags;
    state->calls += amounts->calls;
    state->short_excess_ns += amounts->short_excess_ns;
    if (state->pipeline_id != pipeline_of(totals, scope).id)
        summary->paths.items[row].pipeline = NULL;
    if (state->sampled_group != SUMMARY_NONE &&
        !grouping_add(totals->sampled_commands, state->sampled_group, amounts))
        return false;
    /* A command is the only scope of its exact path, so its values need not wait for the frame. */
    if (summary->names == NAMES_MERGED || totals->accumulator.rotates || amounts->shader_balance ||
        !scope_kind_is_single_command(scope->kind))
        return add_to_entry(totals, row, scope, amounts);
    count_target(totals, row, scope);
    return add_frame_values(totals, row, amounts->values, 0);
}

/* Counts this frame if the path's children, or only its commands, were not sampled in it. */
static void count_unsampled(struct path_totals *totals, const struct frame_entry *entry,
                            double time)
{
    struct summary_path *path = &totals->summary->paths.items[entry->path];
    struct path_state *state = &totals->states.items[entry->path];
    if (scope_kind_is_single_command(path->kind) || state->is_pipeline)
        return;
    path->partly_sampled_frames += entry->has_children && entry->hides_work;
    if (!entry->has_children && (entry->flags & CONTENTS_UNSAMPLED_FLAGS)) {
        path->contents_unsampled_frames++;
        state->contents_unsampled_time += time;
    } else if (!entry->has_commands && (entry->own_commands > 0 || path->kind == SCOPE_BATCH)) {
        path->commands_unsampled_frames++;
        state->commands_unsampled_time += time;
    }
}

/* Whether the frame shows how much of the path's time lies outside its children. */
static bool shows_self_time(const struct path_totals *totals, const struct frame_entry *entry)
{
    if (totals->summary->draw_share >= 1)
        return entry->has_children || !(entry->flags & CONTENTS_UNSAMPLED_FLAGS);
    if (totals->summary->paths.items[entry->path].kind == SCOPE_BATCH)
        return entry->scopes == 1 && entry->has_commands;
    return entry->own_commands == 0;
}

/* The entries of its children must have ended. */
static bool end_entry(struct path_totals *totals, const struct frame_entry *entry)
{
    const struct summary *summary = totals->summary;
    const struct summary_path *path = &summary->paths.items[entry->path];
    struct series *self_times = totals->states.items[entry->path].self_times;
    double *values = values_of(totals, entry);
    totals->states.items[entry->path].flags |=
        summary_settle_shaders(summary, values, entry->shader_balance);
    double self_time = values[summary->time_column] - entry->children_time;
    count_unsampled(totals, entry, values[summary->time_column]);
    if (self_times && !totals->options->means_only && !isnan(self_time) &&
        shows_self_time(totals, entry) &&
        !series_add(self_times, &totals->pools[POOL_SELF], self_time))
        return false;
    /* With draw_share, commands are missing from most frames although the work is the same. */
    struct frame_entry *parent =
        totals->accumulator.rotates ? find_entry(totals, path->parent) : NULL;
    if (parent && !(scope_kind_is_single_command(path->kind) && summary->draw_share < 1))
        parent->workload += hash_number((uint64_t)entry->path << 32 | entry->workload);
    return add_frame_values(totals, entry->path, values, entry->workload);
}

static void fit_series(struct path_totals *totals, enum pool pool)
{
    while (series_pool_tighten(&totals->pools[pool])) {
        for (size_t i = 0; i < totals->states.count; i++) {
            struct path_state *state = &totals->states.items[i];
            struct series *series = pool == POOL_SELF     ? state->self_times
                                    : state->pool == pool ? &state->times
                                                          : NULL;
            if (series)
                series_fit(series, &totals->pools[pool]);
        }
    }
}

bool path_totals_end_frame(struct path_totals *totals)
{
    for (size_t index = totals->entries.count; index-- > 0;) {
        if (!end_entry(totals, &totals->entries.items[index]))
            return false;
    }
    /* The first entry is the frame's own. */
    totals->slowest.current.time = totals->entry_values.items[totals->summary->time_column];
    slowest_end_frame(&totals->slowest);
    totals->entries.count = totals->entry_values.count = 0;
    for (int pool = 0; pool < POOL_COUNT; pool++)
        fit_series(totals, pool);
    bool is_first = totals->frames++ == 0;
    return !totals->sampled_commands || grouping_end_frame(totals->sampled_commands, is_first);
}

/* Turns the sums of a path into means. `path` is the summary's own, or a snapshot's copy of it. */
static void compute_means(struct path_totals *totals, uint32_t row, struct summary_path *path)
{
    const struct accumulator_row *sums = &totals->accumulator.rows.items[row];
    double frames = (double)sums->sums.frames;
    path->stats.frames = sums->sums.frames;
    path->stats.in_first_frame = sums->in_first_frame;
    path->stats.flags = totals->states.items[row].flags;
    path->stats.calls = totals->states.items[row].calls / frames;
    path->stats.short_excess_ns = totals->states.items[row].short_excess_ns;
    path->facts.values[FACT_AREA] /= frames;
    path->facts.values[FACT_PIXELS] /= frames;
    path->unmatched_frames = accumulator_means(&totals->accumulator, row, path->stats.by_column);
}

/* Scales the time of a path up to all of its parent's time, if only some of that was sampled. */
static double time_weight_of(const struct path_totals *totals, const struct summary *result,
                             const struct summary_path *path)
{
    const struct summary_path *parent = &result->paths.items[path->parent];
    const struct path_state *state = &totals->states.items[path->parent];
    double time = parent->stats.by_column[result->time_column].mean * (double)parent->stats.frames;
    double unsampled_time =
        state->contents_unsampled_time +
        (scope_kind_is_single_command(path->kind) ? state->commands_unsampled_time : 0);
    return sampling_weights_of(parent->stats.frames, summary_sampled_parent_frames(result, path),
                               time, time - unsampled_time)
        .time;
}

/*
 * A frame may sample only some of a merged path's scopes, and then has no whole value for the
 * commands in it. Their means are put together from the strata instead.
 */
static void join_strata(struct path_totals *totals, struct summary *result, uint32_t row)
{
    struct stats *stats = &result->paths.items[row].stats;
    const struct stats *parent = &result->paths.items[result->paths.items[row].parent].stats;
    stats->sampled_frames = (double)stats->frames / stats_rate(parent);
    stats->ranges = NULL;
    double sampled_calls = stats->calls;
    grouping_compute(totals->sampled_commands, totals->states.items[row].sampled_group,
                     &result->paths.items[SUMMARY_ROOT].stats, stats);
    /* The counts now cover the render passes that were not sampled, so the area must too. */
    result->paths.items[row].facts.values[FACT_AREA] *= stats->calls / sampled_calls;
    result->paths.items[row].facts.values[FACT_PIXELS] *= stats->calls / sampled_calls;
    for (uint32_t i = 0; i < result->measured_count; i++)
        stats->by_column[i].frames = stats->by_column[i].frames ? stats->frames : 0;
}

static bool joins_strata(const struct path_totals *totals, const struct summary *result,
                         uint32_t row)
{
    return totals->states.items[row].sampled_group != SUMMARY_NONE &&
           result->paths.items[result->paths.items[row].parent].is_sampled_in_parts;
}

static void mark_strata(const struct path_totals *totals, struct summary *result)
{
    for (size_t i = 0; i < totals->strata->list.count; i++) {
        const struct stratum *stratum = &totals->strata->list.items[i];
        if (stratum->path == SUMMARY_NONE || stratum->sampled_runs == stratum->runs ||
            totals->states.items[stratum->path].is_pipeline)
            continue;
        struct summary_path *path = &result->paths.items[stratum->path];
        path->has_unseen_commands |= stratum->sampled_runs == 0;
        path->is_sampled_in_parts |=
            result->names == NAMES_MERGED &&
            (stratum->ordinal > 0 || stratum->kind != path->kind || path->stats.calls > 1);
    }
}

/* Fills in the means and shares of the paths of `result`. */
static bool compute_paths(struct path_totals *totals, struct summary *result)
{
    struct summary_path *paths = result->paths.items;
    double *time_weights = memory_alloc(result->paths.count, sizeof(*time_weights));
    if (!time_weights)
        return false;
    for (uint32_t row = 0; row < result->paths.count; row++)
        compute_means(totals, row, &paths[row]);
    mark_strata(totals, result);
    for (uint32_t row = 0; row < result->paths.count; row++) {
        struct stats *stats = &paths[row].stats;
        summary_set_sampled_frames(result, row);
        time_weights[row] = row == SUMMARY_ROOT ? 1
                                                : time_weights[paths[row].parent] *
                                                      time_weight_of(totals, result, &paths[row]);
        double time = stats->by_column[result->time_column].mean * (double)stats->frames;
        stats->share = summary_share(result, &paths[SUMMARY_ROOT].stats, time * time_weights[row]);
        if (joins_strata(totals, result, row))
            join_strata(totals, result, row);
    }
    memory_free(time_weights);
    return true;
}

static void flush_targets(struct path_totals *totals)
{
    for (uint32_t row = 0; row < totals->states.count; row++)
        flush_target(totals, row);
}

struct summary *path_totals_snapshot(struct path_totals *totals)
{
    const struct summary *summary = totals->summary;
    struct summary *snapshot = &totals->snapshot;
    size_t column_count = summary->columns.count;
    flush_targets(totals);
    struct summary previous = *snapshot;
    *snapshot = *summary;
    snapshot->paths = previous.paths;
    snapshot->paths.count = 0;
    if (!array_reserve(&snapshot->paths, summary->paths.count) ||
        !array_reserve(&totals->snapshot_values, summary->paths.count * column_count))
        return NULL;
    for (size_t i = 0; i < summary->paths.count; i++) {
        struct summary_path path = summary->paths.items[i];
        path.stats.by_column =
            memcpy(totals->snapshot_values.items + i * column_count, path.stats.by_column,
                   column_count * sizeof(struct column_stats));
        snapshot->paths.items[snapshot->paths.count++] = path;
    }
    return compute_paths(totals, snapshot) ? snapshot : NULL;
}

static bool compute_quantiles(struct path_totals *totals, uint32_t row)
{
    struct summary *summary = totals->summary;
    struct summary_path *path = &summary->paths.items[row];
    struct path_state *state = &totals->states.items[row];
    /* A time that has no mean, because all its frames are unmatched, gets no quantiles. */
    if (path->stats.by_column[summary->time_column].frames > 0 &&
        !joins_strata(totals, summary, row) &&
        !series_close(&state->times, &totals->pools[state->pool], &path->stats.time))
        return false;
    struct summary_path *parent = row == SUMMARY_ROOT ? NULL : &summary->paths.items[path->parent];
    struct series *self_times = parent ? totals->states.items[path->parent].self_times : NULL;
    if (!self_times || parent->self_time)
        return true;
    parent->self_time = arena_alloc(&summary->arena, sizeof(*parent->self_time));
    return parent->self_time &&
           series_close(self_times, &totals->pools[POOL_SELF], parent->self_time);
}

bool path_totals_close(struct path_totals *totals)
{
    flush_targets(totals);
    bool closed = compute_paths(totals, totals->summary);
    for (uint32_t row = 0; closed && row < totals->states.count; row++)
        closed = compute_quantiles(totals, row);
    if (closed)
        slowest_explain(&totals->slowest, totals->summary);
    return closed;
}
