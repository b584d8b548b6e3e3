#include "cli/render/annotate/excerpt.h"

#include <stdlib.h>

/* docs/annotate.md states these. */
#define WHOLE_LINES_MAX 100
#define TOP_LINES 20
#define TOP_SHARE 0.95
#define LOOP_SHARE_MIN 0.01

static int compare_costs(const void *first, const void *second)
{
    const struct listing_line *a = *(const struct listing_line *const *)first;
    const struct listing_line *b = *(const struct listing_line *const *)second;
    uint64_t a_sum = instruction_counts_sum(a->counts), b_sum = instruction_counts_sum(b->counts);
    return a_sum != b_sum ? (a_sum < b_sum ? 1 : -1) : (a > b) - (a < b);
}

static void show_around(struct excerpt *excerpt, const struct code_listing *listing,
                        const struct listing_line *line, uint64_t context)
{
    const struct listing_file *file = &listing->files.items[line->file];
    size_t index = (size_t)(line - listing->lines.items);
    size_t first = index - file->first > context ? index - context : file->first;
    size_t end = file->end - index > context ? index + context + 1 : file->end;
    memset(excerpt->shows_line + first, true, end - first);
}

static bool show_costliest(struct excerpt *excerpt, const struct code_listing *listing,
                           struct excerpt_options options)
{
    size_t count = listing->lines.count;
    const struct listing_line **lines = memory_alloc(count + 1, sizeof(*lines));
    if (!lines)
        return false;
    for (size_t i = 0; i < count; i++)
        lines[i] = &listing->lines.items[i];
    qsort(lines, count, sizeof(*lines), compare_costs);
    double share = 0;
    for (size_t i = 0; i < count && instruction_counts_sum(lines[i]->counts) > 0; i++) {
        if (options.top ? i >= options.top : i >= TOP_LINES || share >= TOP_SHARE)
            break;
        show_around(excerpt, listing, lines[i], options.context);
        share += shader_profile_share(&listing->profile, lines[i]->counts);
    }
    memory_free(lines);
    return true;
}

bool excerpt_choose(struct excerpt *excerpt, const struct code_listing *listing,
                    struct excerpt_options options)
{
    size_t count = listing->lines.count;
    *excerpt = (struct excerpt){.shows_line = memory_alloc(count + 1, sizeof(bool))};
    if (!excerpt->shows_line)
        return false;
    bool is_whole = options.shows_all || (!options.top && count <= WHOLE_LINES_MAX);
    if (is_whole)
        memset(excerpt->shows_line, true, count);
    else if (!show_costliest(excerpt, listing, options))
        return false;

    for (; excerpt->loop_count < listing->loops.hot.count; excerpt->loop_count++) {
        const struct shader_loop *loop = listing->loops.hot.items[excerpt->loop_count];
        const struct listing_line *line = listing_find_loop(listing, loop);
        if (!options.shows_all &&
            shader_profile_share(&listing->profile, loop->counts) < LOOP_SHARE_MIN)
            break;
        if (line)
            show_around(excerpt, listing, line, options.context);
    }
    for (size_t i = 0; i < count; i++) {
        /* The mark of a gap would take the room of the one line that it stands for. */
        if (options.context > 0 && i > 0 && i + 1 < count && excerpt->shows_line[i - 1] &&
            excerpt->shows_line[i + 1] &&
            listing->lines.items[i - 1].file == listing->lines.items[i + 1].file)
            excerpt->shows_line[i] = true;
        excerpt->line_count += excerpt->shows_line[i];
        if (excerpt->shows_line[i])
            excerpt->share +=
                shader_profile_share(&listing->profile, listing->lines.items[i].counts);
    }
    return true;
}
