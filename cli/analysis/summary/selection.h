/*
 * Which paths and scopes the patterns of `--path` and of gates select.
 *
 * With merged paths, a pattern selects a path if it matches that path's own text, or the exact path
 * of any scope in it. A pattern that was written for exact paths therefore keeps selecting its
 * work. So does one that names shaders by their hashes, where they are shown by better names.
 */
#pragma once

#include "cli/analysis/summary/options.h"
#include "cli/analysis/summary/path_matcher.h"

struct path_selection {
    struct summary *summary;
    size_t path_pattern_count;  /* the first patterns of the summary, which are those of --path */
    struct path_matcher *shown; /* NULL if there are no patterns */
    struct path_matcher *exact; /* only if merged paths are shown */
};

/* The functions that change something return false when memory runs out. */

/* Lists the options' patterns in the summary. Call selection_finish() even after a failure. */
bool selection_init(struct path_selection *selection, struct summary *summary,
                    const struct summary_options *options);
void selection_finish(struct path_selection *selection);

/* For a summary that is not made from scopes: matches its newest path, and marks it. */
bool selection_add_path(struct path_selection *selection, uint32_t path);

/* Matches the paths of a scope. Call it for every scope, in order, if there are patterns. */
bool selection_add_scope(struct path_selection *selection, const struct scope *scope);
/* Marks the summary's path of a scope that has been added. */
bool selection_mark(struct path_selection *selection, const struct scope *scope, uint32_t path);

/* Whether a pattern matches the scope or one around it. */
bool selection_covers(const struct path_selection *selection, size_t pattern,
                      const struct scope *scope);
/* Whether --path selects the scope. Without that option it selects all. */
bool selection_has(const struct path_selection *selection, const struct scope *scope);
