#include "cli/analysis/summary/shape.h"

#include <math.h>
#include <stdlib.h>

#include "common/counters/shipped.h"
#include "common/util/hash.h"
#include "common/util/memory.h"

/* Later frames are counted, but not examined. */
#define FRAMES_MAX (1U << 18)
/* A shorter run in which no steady state is found has no start-up at all. */
#define UNSTEADY_FRAMES_MIN 8
/* A frame is unusually slow if it takes this many times the 90th percentile of the second half. */
#define SLOW_FACTOR 2.0
/* A program has reached its pace after this many frames in a row that are not. */
#define PACED_FRAMES_MIN 3

enum frame_total {
    TOTAL_COMMANDS,
    TOTAL_COUNTS, /* the sum of all counts */
    TOTAL_GPU_NS,
    TOTAL_CPU_NS,
    TOTAL_COUNT,
};

struct frame_record {
    uint64_t number;
    uint64_t work;   /* a hash of its paths' counts; an upload has none */
    uint64_t layout; /* a hash of its paths other than draws */
    double totals[TOTAL_COUNT];
    bool has_partial_time;
};

/* The frames that have a path, as indices into `frames`. Each `end` lies one past a frame. */
struct path_span {
    uint32_t first, first_streak_end; /* its first frames in a row */
    uint32_t last_streak, end;        /* its last frames in a row; `end` is 0 if it has none */
};

struct shape_survey {
    ARRAY(uint32_t) count_columns; /* those whose values repeat when the work does */
    bool samples_some_commands;    /* there is a draw_share */
    const struct scope_stream *stream;
    uint64_t first_frame, frame_count, unsampled_count;
    struct frame_record current;
    ARRAY(struct frame_record) frames;
    ARRAY(struct path_span) spans; /* by merged path */
};

struct shape_survey *shape_survey_create(const struct scope_stream *stream)
{
    struct shape_survey *survey = memory_alloc(1, sizeof(*survey));
    const struct capture_info *info = scope_stream_info(stream);
    const struct scope_column *columns = scope_stream_columns(stream);
    for (uint32_t i = 0; survey && i < scope_stream_column_count(stream); i++) {
        enum counter_group group = columns[i].counter->definition.group;
        if (columns[i].collected && !columns[i].counter->formula && group != GROUP_TIME &&
            group != GROUP_HARDWARE && !counter_is_from_calls(columns[i].counter) &&
            !shipped_is_issued_lanes(columns[i].counter->index) &&
            !array_push(&survey->count_columns, i)) {
            shape_survey_destroy(survey);
            return NULL;
        }
    }
    if (!survey)
        return NULL;
    survey->stream = stream;
    survey->samples_some_commands = info->detail == DETAIL_DRAW && info->draw_share_ppm < 1000000;
    return survey;
}

void shape_survey_destroy(struct shape_survey *survey)
{
    if (!survey)
        return;
    array_finish(&survey->count_columns);
    array_finish(&survey->frames);
    array_finish(&survey->spans);
    memory_free(survey);
}

static bool add_to_span(struct shape_survey *survey, uint32_t path)
{
    while (survey->spans.count <= path) {
        if (!array_push(&survey->spans, (struct path_span){0}))
            return false;
    }
    struct path_span *span = &survey->spans.items[path];
    uint32_t index = (uint32_t)survey->frames.count;
    if (span->end == 0)
        span->first = span->first_streak_end = span->last_streak = index;
    else if (span->end < index)
        span->last_streak = index;
    span->first_streak_end += span->first_streak_end == index;
    span->end = index + 1;
    return true;
}

static bool add_scope(struct shape_survey *survey, const struct scope *scope)
{
    uint32_t path = scope->merged.path;
    if (!merged_has_path(&scope->merged) || path == SCOPE_UNLISTED ||
        (survey->samples_some_commands && scope_kind_is_single_command(scope->kind)))
        return true;
    /* A sum of counts does not depend on how a path's work was split into scopes. */
    uint64_t factor = hash_pair(path, 1) | 1;
    for (size_t i = 0; i < survey->count_columns.count; i++) {
        uint32_t column = survey->count_columns.items[i];
        uint64_t count = scope_has(scope, column) ? scope->values[column].u : 0;
        if (count > 0)
            survey->current.work += count * (hash_pair(factor, column) | 1);
        if (!scope->merged.parent)
            survey->current.totals[TOTAL_COUNTS] += (double)count;
    }
    if (scope->kind != SCOPE_DRAW)
        survey->current.layout += factor;
    return add_to_span(survey, path);
}

bool shape_survey_add(struct shape_survey *survey, const struct scope_frame *frame)
{
    if (survey->frame_count + survey->unsampled_count == 0)
        survey->first_frame = frame->number;
    *(frame->is_unsampled ? &survey->unsampled_count : &survey->frame_count) += frame->last_part;
    if (frame->is_unsampled || survey->frames.count == FRAMES_MAX)
        return true;
    if (frame->first_part)
        survey->current = (struct frame_record){
            .number = frame->number,
            .has_partial_time = frame->frame->flags & SCOPE_PARTIAL,
            .totals = {[TOTAL_COMMANDS] = (double)scope_command_count(frame->frame),
                       [TOTAL_GPU_NS] = scope_unsigned_value(frame->frame, COLUMN_GPU_TIME_NS),
                       [TOTAL_CPU_NS] = scope_unsigned_value(frame->frame, COLUMN_CPU_TIME_NS)}};
    for (size_t i = 0; i < frame->scope_count; i++) {
        if (!add_scope(survey, &frame->scopes[i]))
            return false;
    }
    return !frame->last_part || array_push(&survey->frames, survey->current);
}

/* The last `length` frames repeat every `period` frames. */
struct repetition {
    uint32_t length, period;
};

/*
 * Finds the longest end of the run that holds at least two whole cycles, by the failure function of
 * Knuth, Morris and Pratt over the frames in reverse. `borders` has room for each frame.
 */
static struct repetition find_repetition(const struct shape_survey *survey, uint32_t *borders)
{
    const struct frame_record *frames = survey->frames.items;
    uint32_t last = (uint32_t)survey->frames.count - 1;
    struct repetition longest = {0, 0};
    borders[0] = 0;
    for (uint32_t i = 1, border = 0; i <= last; i++) {
        while (border > 0 && frames[last - i].work != frames[last - border].work)
            border = borders[border - 1];
        border += frames[last - i].work == frames[last - border].work;
        borders[i] = border;
        if (2 * border >= i + 1)
            longest = (struct repetition){i + 1, i + 1 - border};
    }
    return longest;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/*
 * Whether a cycle's worth of its frames come before the repetition. Then the steady state had
 * begun, and something interrupted it. `cycle` has room for the period.
 */
static bool was_interrupted(const struct shape_survey *survey, struct repetition repetition,
                            uint64_t *cycle)
{
    const struct frame_record *frames = survey->frames.items;
    size_t start = survey->frames.count - repetition.length;
    for (uint32_t i = 0; i < repetition.period; i++)
        cycle[i] = frames[start + i].work;
    qsort(cycle, repetition.period, sizeof(*cycle), compare_hashes);
    uint32_t familiar = 0;
    for (size_t i = 0; i < start; i++)
        familiar += bsearch(&frames[i].work, cycle, repetition.period, sizeof(*cycle),
                            compare_hashes) != NULL;
    return familiar >= repetition.period;
}

struct usual_range {
    double low, high;
};

/* A total is unusual if it lies further outside the range of these frames than that is wide. */
static struct usual_range usual_range_of(const struct shape_survey *survey, enum frame_total total,
                                         size_t first, size_t end)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = first; i < end; i++) {
        low = fmin(low, survey->frames.items[i].totals[total]);
        high = fmax(high, survey->frames.items[i].totals[total]);
    }
    return (struct usual_range){2 * low - high, 2 * high - low};
}

static bool is_outside(struct usual_range range, double value)
{
    return value < range.low || value > range.high;
}

static void mark_unusual_totals(const struct shape_survey *survey, enum frame_total total,
                                bool *unusual)
{
    size_t half = survey->frames.count / 2;
    struct usual_range range = usual_range_of(survey, total, half, survey->frames.count);
    for (size_t i = 0; i < half; i++)
        unusual[i] |= is_outside(range, survey->frames.items[i].totals[total]);
}

/* Whether the last frame has a path of its own, or a total unlike the rest of the second half. */
static bool has_unusual_end(const struct shape_survey *survey)
{
    size_t last = survey->frames.count - 1;
    bool found = false;
    for (size_t i = 0; i < survey->spans.count; i++)
        found |= survey->spans.items[i].end > 0 && survey->spans.items[i].first == last;
    for (enum frame_total total = TOTAL_COMMANDS; total <= TOTAL_COUNTS; total++)
        found |= is_outside(usual_range_of(survey, total, last / 2, last),
                            survey->frames.items[last].totals[total]);
    return found && last > 0;
}

/* Marks the first frames of each path that the second half does not have. */
static void mark_passing_paths(const struct shape_survey *survey, bool *unusual)
{
    for (size_t i = 0; i < survey->spans.count; i++) {
        const struct path_span *span = &survey->spans.items[i];
        bool never_returns = span->end > 0 && span->end <= survey->frames.count / 2;
        for (uint32_t index = span->first; never_returns && index < span->first_streak_end; index++)
            unusual[index] = true;
    }
}

/* Returns how many of the first frames are unlike the second half, whose paths are marked. */
static uint32_t count_unusual_frames(const struct shape_survey *survey, bool *unusual)
{
    uint32_t count = (uint32_t)survey->frames.count, half = count / 2;
    uint32_t leading = 0;
    for (size_t i = 0; i < survey->spans.count; i++) {
        const struct path_span *span = &survey->spans.items[i];
        bool stays = span->end >= count && span->last_streak <= half;
        if (stays && span->first > leading)
            leading = span->first;
    }
    mark_unusual_totals(survey, TOTAL_COMMANDS, unusual);
    mark_unusual_totals(survey, TOTAL_COUNTS, unusual);
    while (leading < half && unusual[leading])
        leading++;
    /* If the whole first half is unusual, the work keeps changing and has no steady state. */
    return leading < half ? leading : count >= UNSTEADY_FRAMES_MIN;
}

/* Finds the most common layout by the majority vote of Boyer and Moore, and counts its frames. */
static bool are_alike(const struct shape_survey *survey, size_t first)
{
    const struct frame_record *frames = survey->frames.items;
    uint64_t candidate = 0;
    size_t votes = 0, equal = 0;
    for (size_t i = first; i < survey->frames.count; i++) {
        candidate = votes == 0 ? frames[i].layout : candidate;
        votes = frames[i].layout == candidate ? votes + 1 : votes - 1;
    }
    for (size_t i = first; i < survey->frames.count; i++)
        equal += frames[i].layout == candidate;
    return 3 * equal + 2 >= 2 * (survey->frames.count - first) &&
           2 * equal > survey->frames.count - first;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The time above which a frame is unusually slow, or NaN. `times` has room for each frame. */
static double slow_limit(const struct shape_survey *survey, enum frame_total total, double *times)
{
    size_t count = 0;
    for (size_t i = survey->frames.count / 2; i < survey->frames.count; i++) {
        if (!isnan(survey->frames.items[i].totals[total]))
            times[count++] = survey->frames.items[i].totals[total];
    }
    qsort(times, count, sizeof(*times), compare_times);
    return count > 0 ? SLOW_FACTOR * times[count * 9 / 10] : NAN;
}

static void find_warmup(const struct shape_survey *survey, struct run_shape *shape, double *times)
{
    const struct frame_record *frames = survey->frames.items;
    double gpu_limit = slow_limit(survey, TOTAL_GPU_NS, times);
    double cpu_limit = slow_limit(survey, TOTAL_CPU_NS, times);
    size_t count = shape->startup_frames;
    while (count < survey->frames.count / 2 && (frames[count].totals[TOTAL_GPU_NS] > gpu_limit ||
                                                frames[count].totals[TOTAL_CPU_NS] > cpu_limit))
        count++;
    shape->warmup_frames = count;
    /* The frames that a budget left out after the last of those are warm too. */
    shape->first_warm_frame = !shape->has_budget ? frames[count].number
                              : count > 0        ? frames[count - 1].number + 1
                                                 : shape->first_frame;
    size_t paced = 0;
    for (size_t in_a_row = 0; paced < count && in_a_row < PACED_FRAMES_MIN; paced++)
        in_a_row = frames[paced].totals[TOTAL_CPU_NS] <= cpu_limit ? in_a_row + 1 : 0;
    shape->first_paced_frame =
        shape->has_budget || shape->never_presents ? shape->first_warm_frame : frames[paced].number;
    for (size_t i = 0; i < count; i++) {
        shape->warmup_gpu_ns += frames[i].has_partial_time ? NAN : frames[i].totals[TOTAL_GPU_NS];
        shape->warmup_cpu_ns += frames[i].totals[TOTAL_CPU_NS];
    }
}

/* Such frames read results back or clean up. If they are half of the run, they are its work. */
static size_t count_idle_end(const struct shape_survey *survey)
{
    size_t end = survey->frames.count;
    while (end > 0 && survey->frames.items[end - 1].totals[TOTAL_COMMANDS] == 0)
        end--;
    return 2 * end > survey->frames.count ? survey->frames.count - end : 0;
}

bool shape_survey_close(struct shape_survey *survey, bool is_whole, struct run_shape *shape)
{
    size_t count = survey->frames.count;
    *shape = (struct run_shape){.is_whole = is_whole,
                                .frames = survey->frame_count,
                                .unsampled_frames = survey->unsampled_count,
                                .first_frame = survey->first_frame,
                                .has_start = count > 0 && survey->first_frame == 0};
    shape->has_budget = scope_stream_info(survey->stream)->budget_ppm > 0;
    shape->never_presents = scope_stream_frame_end(survey->stream) == FRAME_END_SUBMIT &&
                            scope_stream_window_count(survey->stream) == 0;
    if (count == 0)
        return true;
    bool has_all = is_whole && count == survey->frame_count && !shape->has_budget;
    shape->idle_end_frames = has_all ? count_idle_end(survey) : 0;
    count = survey->frames.count -= shape->idle_end_frames;
    uint32_t *borders = memory_alloc(count, sizeof(*borders));
    uint64_t *cycle = memory_alloc(count, sizeof(*cycle));
    bool *unusual = memory_alloc(count, sizeof(*unusual));
    double *times = memory_alloc(count, sizeof(*times));
    bool has_memory = borders && cycle && unusual && times;
    if (has_memory) {
        struct repetition repetition = find_repetition(survey, borders);
        size_t before = count - repetition.length;
        bool repeats =
            repetition.period > 0 && (before == 0 || (shape->has_start && before <= count / 2 &&
                                                      !was_interrupted(survey, repetition, cycle)));
        if (shape->has_start) {
            mark_passing_paths(survey, unusual);
            while (repeats && before < count - 2 * repetition.period && unusual[before])
                before++;
            shape->startup_frames = repeats ? before : count_unusual_frames(survey, unusual);
            find_warmup(survey, shape, times);
        }
        shape->cycle = repeats && has_all ? repetition.period : 0;
        shape->has_unusual_end = has_all && has_unusual_end(survey);
        shape->frames_are_alike = are_alike(survey, shape->startup_frames);
    }
    memory_free(borders);
    memory_free(cycle);
    memory_free(unusual);
    memory_free(times);
    return has_memory;
}
