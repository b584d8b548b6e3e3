/* A summary shows either exact or merged paths. These functions give a scope's place in either. */
#pragma once

#include "cli/analysis/scopes/path_text.h"
#include "cli/analysis/scopes/scope.h"
#include "cli/analysis/summary/summary.h"
#include "common/model/kinds.h"

#define SHOWN_LEVEL_SIZE (SCOPE_NAME_MAX + PATH_LEVEL_EXTRA_MAX + 1)

/* In exact paths every scope is a level. */
static inline struct merged_place shown_place(enum path_names names, const struct scope *scope)
{
    if (names == NAMES_MERGED)
        return scope->merged;
    return (struct merged_place){
        .parent = scope->parent, .path = scope->path, .role = MERGED_LEVEL};
}

/* The last level of the path of a scope that has a path of its own. It may lie in `buffer`. */
static inline const char *shown_level(enum path_names names, const struct scope *scope,
                                      char buffer[SHOWN_LEVEL_SIZE])
{
    if (names == NAMES_MERGED)
        return scope_merged_name(scope);
    return path_level_text(buffer, scope->name.text, scope->name.length, scope->ordinal);
}

/* Another text for that level, which patterns also match, or NULL. See struct scope_object. */
static inline const char *shown_hashed_name(enum path_names names, const struct scope *scope)
{
    return names == NAMES_MERGED && scope->object ? scope->object->hashed_name : NULL;
}

static inline struct scope_name shown_pipeline(enum path_names names, const struct scope *scope)
{
    return names == NAMES_MERGED ? scope_shown_pipeline(scope) : scope->pipeline;
}

/* Whether the scope is a command or a batch that counts for a pipeline. */
static inline bool shown_is_pipeline_work(const struct scope *scope)
{
    return (scope_kind_is_single_command(scope->kind) || scope->kind == SCOPE_BATCH) &&
           scope->pipeline.length > 0;
}

/* That pipeline's name among the totals. One that --rename leaves without a name keeps its own. */
static inline const char *shown_group_name(enum path_names names, const struct scope *scope)
{
    return names == NAMES_MERGED && *scope_merged_name(scope) ? scope_merged_name(scope)
                                                              : shown_pipeline(names, scope).text;
}

/* The calls that begin in a scope. A batch stands for each of its draws and dispatches. */
static inline uint64_t shown_calls(const struct scope *scope)
{
    uint64_t commands = scope->kind == SCOPE_BATCH ? scope_command_count(scope) : 0;
    return commands > 0 ? commands : !(scope->flags & SCOPE_CONTINUED);
}

/* What a scope adds to a row of a table. */
struct scope_amounts {
    const double *values; /* one for each measured column of the summary; NaN where absent */
    double calls;
    uint32_t commands; /* its draws and dispatches */
    uint32_t flags;
    uint32_t stratum;       /* see strata.h */
    double short_excess_ns; /* see struct stats */
    /*
     * If it is not 0, the shader counters in `values` are only a part (see struct scope), and
     * `flags` does not say so. A row adds up the balances, and calls summary_settle_shaders().
     */
    uint64_t shader_balance;
};
