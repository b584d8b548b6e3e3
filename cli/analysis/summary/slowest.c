#include "cli/analysis/summary/slowest.h"

void slowest_finish(struct slowest *slowest)
{
    array_finish(&slowest->current.paths);
    for (size_t i = 0; i < SLOW_FRAMES_KEPT; i++) {
        array_finish(&slowest->steady.frames[i].paths);
        array_finish(&slowest->startup.frames[i].paths);
    }
}

void slowest_end_frame(struct slowest *slowest)
{
    struct slowest_list *list = slowest->current.is_startup ? &slowest->startup : &slowest->steady;
    if (!isnan(slowest->current.time)) {
        /* After the swaps, `current` is the frame that drops out, whose array is then reused. */
        for (uint32_t i = 0; i < SLOW_FRAMES_KEPT; i++) {
            if (i >= list->count || slowest->current.time > list->frames[i].time) {
                struct timed_frame displaced = list->frames[i];
                list->frames[i] = slowest->current;
                slowest->current = displaced;
            }
        }
        if (list->count < SLOW_FRAMES_KEPT)
            list->count++;
    }
    slowest->current.paths.count = 0;
}

/* The time above the path's median. For a path that most frames lack, that is all its time. */
static double excess_of(const struct summary *summary, struct path_time seen)
{
    const struct stats *stats = &summary->paths.items[seen.path].stats;
    return seen.time - (stats_rate(stats) > 0.5 ? stats->time.median : 0);
}

static struct slow_frame explain(const struct summary *summary, const struct timed_frame *frame)
{
    const struct summary_path *paths = summary->paths.items;
    struct path_time cause = {SUMMARY_ROOT, frame->time};
    double excess = excess_of(summary, cause);
    for (size_t i = 0; excess > 0 && i < frame->paths.count; i++) {
        struct path_time seen = frame->paths.items[i];
        if (paths[seen.path].depth > paths[cause.path].depth && !paths[seen.path].is_crossing &&
            excess_of(summary, seen) > excess / 2)
            cause = seen;
    }
    return (struct slow_frame){frame->number, frame->time, cause.path, cause.time,
                               frame->is_startup};
}

void slowest_explain(const struct slowest *slowest, struct summary *summary)
{
    const struct slowest_list *steady = &slowest->steady, *startup = &slowest->startup;
    summary->slow_frame_count = steady->count + startup->count;
    for (uint32_t i = 0, j = 0; i + j < summary->slow_frame_count;) {
        bool takes_steady = j == startup->count ||
                            (i < steady->count && steady->frames[i].time > startup->frames[j].time);
        struct slow_frame *result = &summary->slow_frames[i + j];
        *result = explain(summary, takes_steady ? &steady->frames[i++] : &startup->frames[j++]);
    }
}
