#include "cli/analysis/summary/selection.h"

#include <string.h>

#include "cli/analysis/summary/shown_path.h"

bool selection_init(struct path_selection *selection, struct summary *summary,
                    const struct summary_options *options)
{
    *selection =
        (struct path_selection){.summary = summary, .path_pattern_count = options->patterns.count};
    size_t count = options->patterns.count + options->gate_patterns.count;
    if (count == 0)
        return true;
    const char **texts = memory_alloc(count, sizeof(*texts));
    bool listed = texts != NULL;
    for (size_t i = 0; listed && i < count; i++) {
        texts[i] = i < options->patterns.count
                       ? options->patterns.items[i]
                       : options->gate_patterns.items[i - options->patterns.count];
        struct summary_pattern pattern = {.text = summary_keep(summary, texts[i])};
        listed = pattern.text && array_push(&summary->patterns, pattern);
    }
    bool needs_exact = summary->names == NAMES_MERGED && !summary->from_baseline;
    selection->shown = listed ? path_matcher_create(texts, count) : NULL;
    selection->exact = listed && needs_exact ? path_matcher_create(texts, count) : NULL;
    memory_free(texts);
    return selection->shown && (selection->exact || !needs_exact);
}

void selection_finish(struct path_selection *selection)
{
    path_matcher_destroy(selection->shown);
    path_matcher_destroy(selection->exact);
}

/* Marks a path of the summary with what `matcher` says of its path `id`. */
static bool mark_path(struct path_selection *selection, uint32_t index,
                      const struct path_matcher *matcher, uint32_t id)
{
    struct summary *summary = selection->summary;
    struct summary_path *path = &summary->paths.items[index];
    if (!path->matches) {
        path->matches = arena_alloc(&summary->arena, summary->patterns.count * sizeof(bool));
        if (!path->matches)
            return false;
        memset(path->matches, 0, summary->patterns.count * sizeof(bool));
    }
    for (size_t i = 0; i < summary->patterns.count; i++) {
        bool matches = path_matcher_matches(matcher, id, i);
        path->matches[i] |= matches;
        path->selected |= i < selection->path_pattern_count && path_matcher_covers(matcher, id, i);
        summary->patterns.items[i].matches_shown_path |= matches && matcher == selection->shown;
    }
    return true;
}

bool selection_add_path(struct path_selection *selection, uint32_t index)
{
    struct summary_path *path = &selection->summary->paths.items[index];
    path->selected = selection->path_pattern_count == 0;
    return !selection->shown || index == SUMMARY_ROOT ||
           (path_matcher_add(selection->shown, index, path->parent, path->name,
                             path->hashed_name) &&
            mark_path(selection, index, selection->shown, index));
}

/* Adds the scope's path to the matcher if it is new. */
static bool match_once(struct path_matcher *matcher, enum path_names names,
                       const struct scope *scope)
{
    struct merged_place place = shown_place(names, scope);
    if (place.path == SCOPE_UNLISTED || path_matcher_knows(matcher, place.path))
        return true;
    char buffer[SHOWN_LEVEL_SIZE];
    return path_matcher_add(matcher, place.path, shown_place(names, place.parent).path,
                            shown_level(names, scope, buffer), shown_hashed_name(names, scope));
}

bool selection_add_scope(struct path_selection *selection, const struct scope *scope)
{
    struct summary *summary = selection->summary;
    if (!match_once(selection->shown, summary->names, scope))
        return false;
    if (!selection->exact || scope->path == SCOPE_UNLISTED ||
        path_matcher_knows(selection->exact, scope->path))
        return true;
    if (!match_once(selection->exact, NAMES_EXACT, scope))
        return false;
    for (size_t i = 0; i < summary->patterns.count; i++)
        summary->patterns.items[i].matches_exact_path |=
            path_matcher_matches(selection->exact, scope->path, i);
    return true;
}

bool selection_mark(struct path_selection *selection, const struct scope *scope, uint32_t path)
{
    return (selection->summary->paths.items[path].matches ||
            mark_path(selection, path, selection->shown,
                      shown_place(selection->summary->names, scope).path)) &&
           (!selection->exact || scope->path == SCOPE_UNLISTED ||
            mark_path(selection, path, selection->exact, scope->path));
}

/* A path that has no id counts as part of the nearest one around it that has. */
static bool covers(const struct path_matcher *matcher, enum path_names names, size_t pattern,
                   const struct scope *scope)
{
    struct merged_place place = shown_place(names, scope);
    while (place.path == SCOPE_UNLISTED)
        place = shown_place(names, place.parent);
    return path_matcher_covers(matcher, place.path, pattern);
}

bool selection_covers(const struct path_selection *selection, size_t pattern,
                      const struct scope *scope)
{
    return covers(selection->shown, selection->summary->names, pattern, scope) ||
           (selection->exact && covers(selection->exact, NAMES_EXACT, pattern, scope));
}

bool selection_has(const struct path_selection *selection, const struct scope *scope)
{
    bool selected = selection->path_pattern_count == 0;
    for (size_t i = 0; !selected && i < selection->path_pattern_count; i++)
        selected = selection_covers(selection, i, scope);
    return selected;
}
