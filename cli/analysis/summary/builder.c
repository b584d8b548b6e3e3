#include "cli/analysis/summary/builder.h"

#include "cli/analysis/summary/call_table.h"
#include "cli/analysis/summary/describe.h"
#include "cli/analysis/summary/grouping.h"
#include "cli/analysis/summary/path_totals.h"
#include "cli/analysis/summary/sampling_cost.h"
#include "cli/analysis/summary/selection.h"
#include "cli/analysis/summary/series.h"
#include "cli/analysis/summary/transfers.h"
#include "common/counters/shipped.h"
#include "common/counters/values.h"

#define CPU_SERIES_BYTES_MAX ((size_t)8 << 20)
#define GROUP_UNKNOWN (SUMMARY_NONE - 1)

/* Where the scopes of a pipeline, kind or path are totalled. Each starts as GROUP_UNKNOWN. */
struct destinations {
    uint32_t group; /* in the grouping by that key */
    uint32_t call_row;
};

/* The same for one of the summary's paths. */
struct path_destinations {
    struct destinations by_name;
    uint32_t call_row;
    bool is_outermost_name; /* the program named it, and no selected path around it has that name */
};

/* The sums over the frames that have both times. */
struct busy_times {
    double gpu_ns, cpu_ns;
    uint64_t frames;
};

struct summary_builder {
    struct summary *summary;
    struct scope_stream *stream;
    const struct summary_options *options;
    /* These three have an item for each measured column. */
    uint32_t *stream_columns;
    uint8_t *types; /* enum counter_type */
    double *values; /* of the scope that is being added */

    struct path_selection selection;
    struct strata strata;
    struct path_totals *paths;
    struct grouping *pipelines, *kinds, *named, *pattern_totals;
    struct call_table *calls;
    ARRAY(struct destinations) by_pipeline; /* by the id of the pipeline's name */
    ARRAY(struct path_destinations) by_path;

    uint64_t frames; /* ended so far */
    struct series cpu_times;
    struct series_pool cpu_pool;
    struct busy_times busy, steady_busy;
    double compile_peak;
};

static uint32_t path_id_limit(const struct summary_options *options)
{
    return options->scopes.path_limit ? options->scopes.path_limit : SUMMARY_BUILDER_PATHS_MAX;
}

struct scope_options summary_builder_stream_options(const struct summary_options *options)
{
    /* The summary evaluates formulas once for each path. The stream would do so for each scope. */
    struct scope_options stream_options = options->scopes;
    stream_options.definitions = NULL;
    stream_options.without_derived = true;
    stream_options.path_limit = path_id_limit(options);
    bool needs_exact = options->on_frame || options->patterns.count + options->gate_patterns.count;
    stream_options.paths = options->names == NAMES_EXACT ? SCOPE_PATHS_EXACT
                           : needs_exact                 ? SCOPE_PATHS_BOTH
                                                         : SCOPE_PATHS_MERGED;
    return stream_options;
}

/* The summary has all its columns. Returns false when memory runs out. */
static bool init_totals(struct summary_builder *builder)
{
    struct summary *summary = builder->summary;
    uint32_t column_count = summary->measured_count;
    builder->types = memory_alloc(column_count, sizeof(*builder->types));
    builder->values = memory_alloc(column_count, sizeof(*builder->values));
    for (uint32_t i = 0; builder->types && i < column_count; i++)
        builder->types[i] = (uint8_t)summary->columns.items[i].counter->definition.type;
    builder->paths = path_totals_create(summary, builder->options, &builder->strata,
                                        path_id_limit(builder->options));
    builder->pipelines = grouping_create(summary, &builder->strata);
    builder->kinds = grouping_create(summary, &builder->strata);
    builder->named = grouping_create(summary, &builder->strata);
    builder->pattern_totals = grouping_create(summary, &builder->strata);
    builder->calls = call_table_create(summary);
    series_pool_init(&builder->cpu_pool, CPU_SERIES_BYTES_MAX);
    summary->run_time = 0;
    return builder->types && builder->values && builder->paths && builder->pipelines &&
           builder->kinds && builder->named && builder->pattern_totals && builder->calls &&
           selection_init(&builder->selection, summary, builder->options);
}

struct summary_builder *summary_builder_create(struct summary *summary, struct scope_stream *stream,
                                               const struct summary_options *options,
                                               struct counter_error *error)
{
    counter_fail_memory(error); /* unless summary_describe_run() gives another reason */
    struct summary_builder *builder = memory_alloc(1, sizeof(*builder));
    if (!builder)
        return NULL;
    builder->summary = summary;
    builder->stream = stream;
    builder->options = options;
    builder->compile_peak = SUMMARY_ABSENT;
    builder->stream_columns =
        memory_alloc(scope_stream_column_count(stream), sizeof(*builder->stream_columns));
    if (builder->stream_columns &&
        summary_describe_run(summary, stream, options, builder->stream_columns, error) &&
        init_totals(builder))
        return builder;
    summary_builder_destroy(builder);
    return NULL;
}

void summary_builder_destroy(struct summary_builder *builder)
{
    if (!builder)
        return;
    memory_free(builder->stream_columns);
    memory_free(builder->types);
    memory_free(builder->values);
    selection_finish(&builder->selection);
    strata_finish(&builder->strata);
    path_totals_destroy(builder->paths);
    grouping_destroy(builder->pipelines);
    grouping_destroy(builder->kinds);
    grouping_destroy(builder->named);
    grouping_destroy(builder->pattern_totals);
    call_table_destroy(builder->calls);
    array_finish(&builder->by_pipeline);
    array_finish(&builder->by_path);
    series_finish(&builder->cpu_times);
    memory_free(builder);
}

/* Reads the scope's part of the shader counts that it shares, and returns its balance. */
static uint64_t read_shared_shaders(struct summary_builder *builder, const struct scope *scope)
{
    const struct summary *summary = builder->summary;
    if (!summary_counts_shaders(summary) || scope->shader_balance == 0)
        return 0;
    for (size_t i = 0; i < summary->shader_columns.count; i++) {
        uint32_t column = summary->shader_columns.items[i];
        builder->values[column] = (double)scope->values[builder->stream_columns[column]].u;
    }
    return scope->shader_balance;
}

static struct scope_amounts read_amounts(struct summary_builder *builder, const struct scope *scope)
{
    const union scope_value *stored = scope->values;
    const uint32_t *stream_columns = builder->stream_columns;
    const uint8_t *types = builder->types;
    double *values = builder->values;
    for (uint32_t i = 0, column_count = builder->summary->measured_count; i < column_count; i++) {
        union scope_value value = stored[stream_columns[i]];
        if (!scope_has(scope, stream_columns[i]))
            values[i] = SUMMARY_ABSENT;
        else if (value.u == 0) /* the most common value, and the same in every type */
            values[i] = 0;
        else if (types[i] == TYPE_FLOAT64)
            values[i] = value.f;
        else
            values[i] = value.i >= 0 || types[i] == TYPE_INT64 ? (double)value.i : (double)value.u;
    }
    double time = values[builder->summary->time_column];
    uint64_t balance = read_shared_shaders(builder, scope);
    return (struct scope_amounts){
        .values = values,
        .shader_balance = balance,
        .calls = (double)shown_calls(scope),
        .commands = (uint32_t)scope_command_count(scope),
        .flags = balance ? scope->flags & ~(uint32_t)SCOPE_SHARED_SHADER : scope->flags,
        .stratum = STRATUM_NONE,
        .short_excess_ns = isnan(time)             ? 0
                           : time < SHORT_SCOPE_NS ? time
                                                   : -time,
    };
}

static bool is_selected(const struct summary_builder *builder, const struct scope *scope)
{
    return builder->options->patterns.count == 0 || selection_has(&builder->selection, scope);
}

static bool counts_calls_by(const struct summary_builder *builder, enum summary_key key)
{
    return builder->options->with_calls && builder->options->calls_by == key;
}

/* Whether the scope is a command of a selected batch, which already stands for its pipeline. */
static bool is_in_batch(const struct summary_builder *builder, const struct scope *scope)
{
    return scope->parent->kind == SCOPE_BATCH && scope->parent->pipeline.length > 0 &&
           is_selected(builder, scope->parent);
}

/* The time of a batch's calls comes from their own scopes if they have any. */
static bool add_calls(struct summary_builder *builder, uint32_t row, const struct scope *scope,
                      const struct scope_amounts *amounts, bool is_counted)
{
    if (is_counted)
        call_table_add(builder->calls, row, scope, amounts);
    return (scope->kind == SCOPE_BATCH && scope->pipeline.length > 0 && !scope->is_empty) ||
           call_table_add_time(builder->calls, row, scope, amounts);
}

/* The result is `scratch` for a grid, or if the name has no id. NULL when memory runs out. */
static const struct destinations *find_pipeline(struct summary_builder *builder,
                                                const struct scope *scope, struct grid grid,
                                                struct destinations *scratch)
{
    struct scope_name name = shown_pipeline(builder->summary->names, scope);
    while (name.id != SCOPE_UNLISTED && builder->by_pipeline.count <= name.id) {
        if (!array_push(&builder->by_pipeline, (struct destinations){GROUP_UNKNOWN, GROUP_UNKNOWN}))
            return NULL;
    }
    struct destinations *found = name.id == SCOPE_UNLISTED || grid.kind != GRID_NONE
                                     ? scratch
                                     : &builder->by_pipeline.items[name.id];
    if (found != scratch && found->group != GROUP_UNKNOWN)
        return found;
    const char *text = shown_group_name(builder->summary->names, scope);
    char grid_buffer[GRID_TEXT_SIZE], with_grid[SCOPE_NAME_MAX + sizeof(" []") + GRID_TEXT_SIZE];
    if (grid.kind != GRID_NONE) {
        snprintf(with_grid, sizeof(with_grid), "%.*s [%s]", SCOPE_NAME_MAX, text,
                 grid_text(grid, grid_buffer));
        text = with_grid;
    }
    uint32_t code_hash = scope->object ? scope->object->code_hash : 0;
    bool is_known = grouping_find(builder->pipelines, text, code_hash, &found->group) &&
                    (!counts_calls_by(builder, KEY_PIPELINE) ||
                     call_table_find(builder->calls, text, code_hash, &found->call_row));
    return is_known ? found : NULL;
}

/* The grid that tells the scope's row from others of its pipeline. */
static struct grid choose_grid(struct summary_builder *builder, const struct scope *scope)
{
    if (!builder->options->splits_by_grid)
        return (struct grid){0};
    if (is_in_batch(builder, scope))
        return scope->parent->grid;
    uint64_t calls = scope_has(scope, COLUMN_DISPATCHES) ? scope->values[COLUMN_DISPATCHES].u : 0;
    builder->summary->mixed_grid_calls += scope->grid.kind == GRID_MIXED ? calls : 0;
    builder->summary->gridless_calls += scope->grid.kind == GRID_NONE ? calls : 0;
    return scope->grid;
}

static bool add_to_pipeline(struct summary_builder *builder, const struct scope *scope,
                            const struct scope_amounts *amounts, bool in_frame)
{
    if (!shown_is_pipeline_work(scope))
        return true;
    struct destinations scratch;
    const struct destinations *pipeline =
        find_pipeline(builder, scope, choose_grid(builder, scope), &scratch);
    bool is_counted = !is_in_batch(builder, scope);
    return pipeline &&
           (!in_frame || !is_counted ||
            grouping_add(builder->pipelines, pipeline->group, amounts)) &&
           (!counts_calls_by(builder, KEY_PIPELINE) ||
            add_calls(builder, pipeline->call_row, scope, amounts, is_counted));
}

static bool add_to_kind(struct summary_builder *builder, const struct scope *scope,
                        const struct scope_amounts *amounts)
{
    const struct scope *outer = scope_kind_is_single_command(scope->kind) ? NULL : scope->parent;
    while (outer && outer->kind != scope->kind)
        outer = outer->parent;
    if (outer && is_selected(builder, outer))
        return true;
    /* A row of batches counts batches, and not the commands in them. */
    struct scope_amounts own = *amounts;
    own.calls = fmin(own.calls, 1);
    const char *name = scope_kind_name(scope->kind);
    uint32_t item;
    if (!grouping_find(builder->kinds, name, 0, &item) || !grouping_add(builder->kinds, item, &own))
        return false;
    if (!counts_calls_by(builder, KEY_KIND))
        return true;
    if (!call_table_find(builder->calls, name, 0, &item))
        return false;
    call_table_add(builder->calls, item, scope, &own);
    return call_table_add_time(builder->calls, item, scope, &own);
}

/* This goes by the scope, since a label shares its path with any pipeline of its name beside it. */
static bool counts_by_name(const struct summary_builder *builder, const struct scope *scope)
{
    struct merged_place place = shown_place(builder->summary->names, scope);
    return builder->options->with_named && place.is_named && place.role == MERGED_LEVEL;
}

static bool find_name_destinations(struct summary_builder *builder, const struct scope *scope,
                                   uint32_t path, struct path_destinations *found)
{
    char name[SCOPE_NAME_MAX + 1];
    scope_stream_group_name(builder->stream, scope, name);
    if (!grouping_find(builder->named, name, 0, &found->by_name.group) ||
        (counts_calls_by(builder, KEY_NAME) &&
         !call_table_find(builder->calls, name, 0, &found->by_name.call_row)))
        return false;
    /* Only paths that were selected before have a group, and a parent comes before its children. */
    found->is_outermost_name = true;
    while ((path = builder->summary->paths.items[path].parent) != SUMMARY_NONE)
        found->is_outermost_name &=
            builder->by_path.items[path].by_name.group != found->by_name.group;
    return true;
}

/* `path` is the scope's own. Returns NULL when memory runs out. */
static const struct path_destinations *
find_path_destinations(struct summary_builder *builder, const struct scope *scope, uint32_t path)
{
    while (builder->by_path.count <= path) {
        struct path_destinations unknown = {{GROUP_UNKNOWN, GROUP_UNKNOWN}, GROUP_UNKNOWN, false};
        if (!array_push(&builder->by_path, unknown))
            return NULL;
    }
    struct path_destinations *found = &builder->by_path.items[path];
    if (counts_by_name(builder, scope) && found->by_name.group == GROUP_UNKNOWN &&
        !find_name_destinations(builder, scope, path, found))
        return NULL;
    if (!counts_calls_by(builder, KEY_PATH) || found->call_row != GROUP_UNKNOWN)
        return found;
    char *text = summary_path_text(builder->summary, path);
    bool is_known = text && call_table_find(builder->calls, text, 0, &found->call_row);
    memory_free(text);
    return is_known ? found : NULL;
}

/* Adds a scope to the totals whose key follows from its path. */
static bool add_by_path(struct summary_builder *builder, const struct scope *scope, uint32_t path,
                        const struct scope_amounts *amounts)
{
    struct merged_place place = shown_place(builder->summary->names, scope);
    if (path == SUMMARY_NONE || place.role == MERGED_NO_LEVEL)
        return true;
    const struct path_destinations *found = find_path_destinations(builder, scope, path);
    if (!found || (counts_calls_by(builder, KEY_PATH) &&
                   !add_calls(builder, found->call_row, scope, amounts, merged_has_path(&place))))
        return false;
    return !found->is_outermost_name || !counts_by_name(builder, scope) ||
           (grouping_add(builder->named, found->by_name.group, amounts) &&
            (!counts_calls_by(builder, KEY_NAME) ||
             add_calls(builder, found->by_name.call_row, scope, amounts, true)));
}

/* A pattern's total has the outermost levels that it selects. */
static bool add_to_pattern_totals(struct summary_builder *builder, const struct scope *scope,
                                  const struct scope_amounts *amounts)
{
    struct merged_place place = shown_place(builder->summary->names, scope);
    for (size_t i = 0; place.role == MERGED_LEVEL && i < builder->options->patterns.count; i++) {
        const char *pattern = builder->options->patterns.items[i];
        uint32_t group;
        if (selection_covers(&builder->selection, i, scope) &&
            !selection_covers(&builder->selection, i, place.parent) &&
            !(grouping_find(builder->pattern_totals, pattern, 0, &group) &&
              grouping_add(builder->pattern_totals, group, amounts)))
            return false;
    }
    return true;
}

static bool add_to_groups(struct summary_builder *builder, const struct scope *scope, uint32_t path,
                          const struct scope_amounts *amounts)
{
    const struct summary_options *options = builder->options;
    if (options->means_only || !scope->parent || !is_selected(builder, scope))
        return true;
    transfers_add(builder->summary, scope, amounts);
    return add_to_pipeline(builder, scope, amounts, true) &&
           add_to_pattern_totals(builder, scope, amounts) &&
           (!options->with_kinds || add_to_kind(builder, scope, amounts)) &&
           (!(options->with_named || counts_calls_by(builder, KEY_PATH)) ||
            add_by_path(builder, scope, path, amounts));
}

static bool match_patterns(struct summary_builder *builder, const struct scope *scope,
                           uint32_t path)
{
    if (builder->summary->patterns.count == 0 || !scope->parent)
        return true;
    bool has_row =
        path != SUMMARY_NONE && shown_place(builder->summary->names, scope).role != MERGED_NO_LEVEL;
    return selection_add_scope(&builder->selection, scope) &&
           (!has_row || selection_mark(&builder->selection, scope, path));
}

static bool add_scope(struct summary_builder *builder, const struct scope *scope)
{
    const struct summary *summary = builder->summary;
    struct scope_amounts amounts = read_amounts(builder, scope);
    if (!path_totals_register(builder->paths, scope))
        return false;
    uint32_t path = path_totals_row(builder->paths, scope);
    return match_patterns(builder, scope, path) &&
           (summary->draw_share >= 1 ||
            strata_add(&builder->strata, scope, path, amounts.values[summary->time_column],
                       &amounts.stratum)) &&
           path_totals_add(builder->paths, scope, &amounts) &&
           add_to_groups(builder, scope, path, &amounts);
}

static void add_busy_times(struct busy_times *sums, double gpu_ns, double cpu_ns)
{
    if (!isnan(gpu_ns + cpu_ns))
        *sums = (struct busy_times){sums->gpu_ns + gpu_ns, sums->cpu_ns + cpu_ns, sums->frames + 1};
}

bool summary_builder_add_length(struct summary_builder *builder, const struct scope_frame *frame)
{
    double cpu_ns = scope_unsigned_value(frame->frame, COLUMN_CPU_TIME_NS);
    return isnan(cpu_ns) || builder->options->means_only ||
           series_add(&builder->cpu_times, &builder->cpu_pool, cpu_ns);
}

static bool add_frame_times(struct summary_builder *builder, const struct scope_frame *frame)
{
    double gpu_ns = scope_unsigned_value(frame->frame, COLUMN_GPU_TIME_NS);
    double cpu_ns = scope_unsigned_value(frame->frame, COLUMN_CPU_TIME_NS);
    builder->summary->run_time += gpu_ns;
    add_busy_times(&builder->busy, gpu_ns, cpu_ns);
    if (frame->number >= builder->summary->shape.first_warm_frame)
        add_busy_times(&builder->steady_busy, gpu_ns, cpu_ns);
    return summary_builder_add_length(builder, frame);
}

static bool end_frame(struct summary_builder *builder, const struct scope_frame *frame)
{
    bool first = builder->frames++ == 0;
    if (first)
        builder->summary->first_frame = frame->number;
    builder->summary->bursts += first || frame->number != builder->summary->last_frame + 1;
    builder->summary->last_frame = frame->number;
    strata_end_frame(&builder->strata);
    const struct summary_options *options = builder->options;
    return path_totals_end_frame(builder->paths) && add_frame_times(builder, frame) &&
           grouping_end_frame(builder->pipelines, first) &&
           (!options->with_kinds || grouping_end_frame(builder->kinds, first)) &&
           (!options->with_named || grouping_end_frame(builder->named, first)) &&
           (!options->patterns.count || grouping_end_frame(builder->pattern_totals, first));
}

bool summary_builder_add(struct summary_builder *builder, const struct scope_frame *frame)
{
    path_totals_begin_frame(builder->paths, frame->number);
    if (frame->number >= builder->summary->shape.first_warm_frame)
        sampling_cost_add(&builder->summary->sampling, frame);
    for (size_t i = 0; i < frame->scope_count; i++) {
        if (!add_scope(builder, &frame->scopes[i]))
            return false;
    }
    return !frame->last_part || end_frame(builder, frame);
}

void summary_builder_add_compiling(struct summary_builder *builder, const struct scope_frame *frame)
{
    uint32_t column = summary_column_of(builder->summary, COUNTER_COMPILE_NS);
    if (column != SUMMARY_NONE && frame->ended && frame->number > 0)
        builder->compile_peak =
            fmax(builder->compile_peak,
                 scope_unsigned_value(frame->frame, builder->stream_columns[column]));
}

bool summary_builder_add_calls(struct summary_builder *builder, const struct scope_frame *frame)
{
    if (!counts_calls_by(builder, KEY_PIPELINE))
        return true;
    if (frame->first_part)
        builder->summary->run_time += scope_unsigned_value(frame->frame, COLUMN_GPU_TIME_NS);
    for (size_t i = 0; i < frame->scope_count; i++) {
        const struct scope *scope = &frame->scopes[i];
        /* Whether a row's shader counts are shared is known only from all of its scopes. */
        builder->summary->calls_only_flags |= scope->flags & ~(uint32_t)SCOPE_SHARED_SHADER;
        if (!match_patterns(builder, scope, SUMMARY_NONE))
            return false;
        if (!is_selected(builder, scope))
            continue;
        struct scope_amounts amounts = read_amounts(builder, scope);
        transfers_add(builder->summary, scope, &amounts);
        if (!add_to_pipeline(builder, scope, &amounts, false))
            return false;
    }
    return true;
}

/* Busy time is a ratio of totals, because a frame's work often runs during later frames. */
static void finish_summary(const struct summary_builder *builder, struct summary *result)
{
    const struct busy_times *all = &builder->busy, *steady = &builder->steady_busy;
    struct column_stats *root = result->paths.items[SUMMARY_ROOT].stats.by_column;
    if (all->cpu_ns > 0)
        root[summary_column_of(result, COUNTER_GPU_BUSY_PERCENT)].mean =
            gpu_busy_percent(all->gpu_ns, all->cpu_ns);
    if (steady->cpu_ns > 0) {
        result->steady_busy_percent = gpu_busy_percent(steady->gpu_ns, steady->cpu_ns);
        result->steady_frame_time = steady->cpu_ns / (double)steady->frames;
    }
    struct value_range *ranges = result->paths.items[SUMMARY_ROOT].stats.ranges;
    uint32_t compile_column = summary_column_of(result, COUNTER_COMPILE_NS);
    if (ranges && compile_column != SUMMARY_NONE && !isnan(builder->compile_peak))
        ranges[compile_column] = (struct value_range){
            fmin(ranges[compile_column].min, builder->compile_peak), builder->compile_peak};
    result->reached_label_limit = scope_stream_reached_label_limit(builder->stream);
    summary_finish(result);
}

const struct summary *summary_builder_snapshot(struct summary_builder *builder)
{
    struct summary *snapshot = path_totals_snapshot(builder->paths);
    if (snapshot)
        finish_summary(builder, snapshot);
    return snapshot;
}

bool summary_builder_close(struct summary_builder *builder)
{
    struct summary *summary = builder->summary;
    const char *leaked_label = scope_stream_leaked_label(builder->stream);
    summary->leaked_label = leaked_label ? summary_keep(summary, leaked_label) : NULL;
    const struct summary_groups none = {0};
    const struct summary_groups *per_frame =
        counts_calls_by(builder, KEY_PIPELINE) ? &summary->pipelines : &none;
    bool closed =
        (summary->leaked_label || !leaked_label) && path_totals_close(builder->paths) &&
        series_close(&builder->cpu_times, &builder->cpu_pool, &summary->frame_time) &&
        grouping_close(builder->pipelines, &summary->pipelines) &&
        grouping_close(builder->kinds, &summary->kinds) &&
        grouping_close(builder->named, &summary->named) &&
        grouping_close(builder->pattern_totals, &summary->pattern_totals) &&
        call_table_close(builder->calls, per_frame, builder->frames + summary->left_out_frames);
    if (closed)
        finish_summary(builder, summary);
    return closed;
}
