#include "cli/analysis/summary/accumulator.h"

#define PREFETCH_AHEAD 3

/* The sums of those frames of a row that had one workload. */
struct workload_sums {
    struct accumulator_sums sums;
    uint32_t row, workload;
    uint32_t next; /* of the same row */
    bool matched;  /* every counter pass has measured it; set by mark_matched() */
};

void accumulator_finish(struct accumulator *accumulator)
{
    array_finish(&accumulator->rows);
    array_finish(&accumulator->workloads);
    hash_index_finish(&accumulator->workload_index);
    arena_finish(&accumulator->arena);
}

static struct accumulator_sums empty_sums(const struct accumulator *accumulator,
                                          struct column_stats *storage)
{
    for (uint32_t i = 0; i < accumulator->column_count; i++)
        storage[i] = (struct column_stats){0, SUMMARY_ABSENT, 0};
    return (struct accumulator_sums){0, storage};
}

uint32_t accumulator_add_row(struct accumulator *accumulator, struct column_stats *storage)
{
    struct accumulator_row row = {.sums = empty_sums(accumulator, storage),
                                  .first_workload = SUMMARY_NONE};
    if (!array_push(&accumulator->rows, row))
        return SUMMARY_NONE;
    return (uint32_t)accumulator->rows.count - 1;
}

static void add_values(struct accumulator_sums *sums, const double *values, uint32_t column_count)
{
    struct column_stats *columns = sums->by_column;
    sums->frames++;
    for (uint32_t i = 0; i < column_count; i++) {
        if (isnan(values[i]))
            columns[i].frames++;
        else if (values[i] != 0)
            columns[i].mean += values[i];
    }
}

static bool add_to_workload(struct accumulator *accumulator, uint32_t row, const double *values,
                            uint32_t workload)
{
    uint32_t hash = hash_number((uint64_t)row << 32 | workload);
    uint32_t step = 0;
    for (uint32_t item;
         (item = hash_index_next(&accumulator->workload_index, hash, &step)) != HASH_INDEX_NONE;) {
        struct workload_sums *known = &accumulator->workloads.items[item];
        if (known->row == row && known->workload == workload) {
            add_values(&known->sums, values, accumulator->column_count);
            return true;
        }
    }
    size_t size = accumulator->column_count * sizeof(struct column_stats);
    size_t cost = size + 2 * sizeof(struct workload_sums);
    if (accumulator->bytes_left < cost)
        return true; /* the frame counts as unmatched */
    accumulator->bytes_left -= cost;
    struct column_stats *storage = arena_alloc(&accumulator->arena, size);
    if (!storage)
        return false;
    uint32_t *first = &accumulator->rows.items[row].first_workload;
    struct workload_sums added = {empty_sums(accumulator, storage), row, workload, *first, false};
    add_values(&added.sums, values, accumulator->column_count);
    *first = (uint32_t)accumulator->workloads.count;
    return array_push(&accumulator->workloads, added) &&
           hash_index_add(&accumulator->workload_index, hash, *first);
}

bool accumulator_add(struct accumulator *accumulator, uint32_t row, const double *values,
                     uint32_t workload, bool first_frame)
{
    struct accumulator_row *target = &accumulator->rows.items[row];
    /* The sums of 10,000 draws do not stay in the cache, but each frame has them in this order. */
    if (row + PREFETCH_AHEAD < accumulator->rows.count) {
        const struct column_stats *ahead = target[PREFETCH_AHEAD].sums.by_column;
        for (uint32_t i = 0; i < accumulator->column_count; i += 2)
            __builtin_prefetch(&ahead[i], 1);
    }
    add_values(&target->sums, values, accumulator->column_count);
    if (first_frame) {
        target->in_first_frame = true;
        for (uint32_t i = 0; i < accumulator->column_count; i++)
            target->sums.by_column[i].first = values[i];
    }
    return !accumulator->rotates || add_to_workload(accumulator, row, values, workload);
}

static uint64_t measured_frames(const struct accumulator_sums *sums, uint32_t column)
{
    return sums->frames - sums->by_column[column].frames;
}

/* A counter is taken to rotate if some of the row's frames have it and some do not. */
static bool is_rotating(const struct accumulator_row *row, uint32_t column)
{
    uint64_t frames = measured_frames(&row->sums, column);
    return frames > 0 && frames < row->sums.frames;
}

/* Marks the workloads that have every rotating counter, and returns their number of frames. */
static uint64_t mark_matched(struct accumulator *accumulator, const struct accumulator_row *row)
{
    struct workload_sums *workloads = accumulator->workloads.items;
    uint64_t frames = 0;
    for (uint32_t item = row->first_workload; item != SUMMARY_NONE; item = workloads[item].next) {
        bool matched = true;
        for (uint32_t i = 0; matched && i < accumulator->column_count; i++)
            matched = !is_rotating(row, i) || measured_frames(&workloads[item].sums, i) > 0;
        workloads[item].matched = matched;
        frames += matched ? workloads[item].sums.frames : 0;
    }
    return frames;
}

/* The sum of a column, and the frames that have it, over the workloads that are not matched. */
static struct column_stats unmatched_sum(const struct accumulator *accumulator,
                                         const struct accumulator_row *row, uint32_t column)
{
    const struct workload_sums *workloads = accumulator->workloads.items;
    struct column_stats rest = {row->sums.by_column[column].mean, SUMMARY_ABSENT,
                                measured_frames(&row->sums, column)};
    for (uint32_t item = row->first_workload; item != SUMMARY_NONE; item = workloads[item].next) {
        if (workloads[item].matched) {
            rest.mean -= workloads[item].sums.by_column[column].mean;
            rest.frames -= measured_frames(&workloads[item].sums, column);
        }
    }
    return rest;
}

/* The frames of unmatched workloads that count as one more, which are all of them or none. */
static uint64_t count_pooled(const struct accumulator *accumulator,
                             const struct accumulator_row *row, uint64_t matched_frames)
{
    uint64_t frames = accumulator->pools_unmatched ? row->sums.frames - matched_frames : 0;
    for (uint32_t i = 0; frames > 0 && i < accumulator->column_count; i++) {
        if (is_rotating(row, i) && unmatched_sum(accumulator, row, i).frames == 0)
            return 0;
    }
    return frames;
}

static struct column_stats rotating_mean(const struct accumulator *accumulator,
                                         const struct accumulator_row *row, uint32_t column,
                                         uint64_t matched_frames, uint64_t pooled_frames)
{
    const struct workload_sums *workloads = accumulator->workloads.items;
    struct column_stats result = {0, SUMMARY_ABSENT, 0};
    if (pooled_frames > 0) {
        result = unmatched_sum(accumulator, row, column);
        result.mean = result.mean / (double)result.frames * (double)pooled_frames;
    }
    for (uint32_t item = row->first_workload; item != SUMMARY_NONE; item = workloads[item].next) {
        const struct accumulator_sums *sums = &workloads[item].sums;
        if (workloads[item].matched) {
            uint64_t frames = measured_frames(sums, column);
            result.mean += sums->by_column[column].mean / (double)frames * (double)sums->frames;
            result.frames += frames;
        }
    }
    uint64_t covered = matched_frames + pooled_frames;
    result.mean = covered ? result.mean / (double)covered : SUMMARY_ABSENT;
    return result;
}

uint64_t accumulator_means(struct accumulator *accumulator, uint32_t row,
                           struct column_stats *means)
{
    const struct accumulator_row *source = &accumulator->rows.items[row];
    uint64_t matched_frames = accumulator->rotates ? mark_matched(accumulator, source) : 0;
    uint64_t pooled_frames =
        accumulator->rotates ? count_pooled(accumulator, source, matched_frames) : 0;
    uint64_t unmatched_frames = 0;
    for (uint32_t i = 0; i < accumulator->column_count; i++) {
        if (accumulator->rotates && is_rotating(source, i)) {
            means[i] = rotating_mean(accumulator, source, i, matched_frames, pooled_frames);
            unmatched_frames = source->sums.frames - matched_frames;
        } else {
            struct column_stats sum = source->sums.by_column[i];
            uint64_t frames = measured_frames(&source->sums, i);
            means[i] = (struct column_stats){frames ? sum.mean / (double)frames : SUMMARY_ABSENT,
                                             sum.first, frames};
        }
    }
    return unmatched_frames;
}
