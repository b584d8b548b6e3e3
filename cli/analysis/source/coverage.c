#include "cli/analysis/source/coverage.h"

#include <stdlib.h>

#include "common/os/path.h"

static const char *keep_file_name(struct coverage *coverage, const struct code_listing *listing,
                                  const struct listing_file *file)
{
    char resolved[PATH_MAX];
    const char *name = file->path && os_path_resolve(file->path, resolved) ? resolved : file->name;
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    /* Sources without a name have nothing in common. */
    struct text title = {0};
    if (!*name) {
        shader_append_title(&title, listing->profile.shader);
        name = text_string(&title);
    }
    const char *kept = arena_copy(&coverage->arena, name, strlen(name) + 1);
    return text_finish(&title) ? kept : NULL;
}

bool coverage_add(struct coverage *coverage, const struct code_listing *listing)
{
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listing_file *file = &listing->files.items[i];
        const char *name = keep_file_name(coverage, listing, file);
        if (!name || !array_reserve(&coverage->lines, file->end - file->first))
            return false;
        for (size_t at = file->first; at < file->end; at++) {
            const struct listing_line *line = &listing->lines.items[at];
            if (line->has_code)
                coverage->lines.items[coverage->lines.count++] = (struct covered_line){
                    .file = name,
                    .number = line->number,
                    .text_hash = line->text ? hash_name(0, line->text) | 1 : 0,
                    .executions = line->executions,
                };
        }
    }
    return true;
}

static int compare_lines(const void *first, const void *second)
{
    const struct covered_line *a = first, *b = second;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void coverage_merge(struct coverage *coverage)
{
    struct covered_line *lines = coverage->lines.items;
    if (coverage->lines.count == 0)
        return;
    qsort(lines, coverage->lines.count, sizeof(*lines), compare_lines);
    struct covered_line *last = lines;
    for (const struct covered_line *next = lines + 1; next < lines + coverage->lines.count;
         next++) {
        if (compare_lines(last, next) != 0) {
            *++last = *next;
            continue;
        }
        last->executions += next->executions;
        last->text_hash = last->text_hash ? last->text_hash : next->text_hash;
        last->has_other_text |= next->text_hash && next->text_hash != last->text_hash;
    }
    coverage->lines.count = (size_t)(last - lines) + 1;
}

void coverage_finish(struct coverage *coverage)
{
    array_finish(&coverage->lines);
    arena_finish(&coverage->arena);
}
