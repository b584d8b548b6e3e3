#include "cli/analysis/summary/self.h"

#include "cli/analysis/summary/series.h"

/* A difference that is this small a part of the whole is a rounding error. */
#define ROUNDING 1e-9

static double without_rounding(double difference, double whole)
{
    return fabs(difference) <= ROUNDING * fabs(whole) ? 0 : difference;
}

/* A difference of means is a mean of differences only if all of them cover the same frames. */
static double comparable_mean(const struct stats *stats, const struct stats *parent,
                              uint32_t column)
{
    bool is_whole = stats->by_column[column].frames == stats->frames &&
                    stats->sampled_frames == parent->sampled_frames;
    return is_whole ? stats->by_column[column].mean * (double)stats->frames / (double)parent->frames
                    : SUMMARY_ABSENT;
}

/* Without a draw or dispatch no shader runs, even if the children's counts cannot be subtracted. */
static void fill_idle_shaders(const struct summary *summary, const struct stats *whole,
                              struct stats *self)
{
    if (summary_mean(summary, self, COUNTER_DRAWS) != 0 ||
        summary_mean(summary, self, COUNTER_DISPATCHES) != 0)
        return;
    for (size_t i = 0; i < summary->shader_columns.count; i++) {
        uint32_t column = summary->shader_columns.items[i];
        if (isnan(self->by_column[column].mean) && !isnan(whole->by_column[column].mean))
            self->by_column[column] = (struct column_stats){0, SUMMARY_ABSENT, whole->frames};
    }
}

bool summary_self(const struct summary *summary, uint32_t index, struct stats *self)
{
    const struct summary_path *paths = summary->paths.items;
    const struct stats *whole = &paths[index].stats;
    struct column_stats *columns = self->by_column;
    *self = *whole;
    self->by_column = columns;
    self->ranges = NULL;
    self->calls = SUMMARY_ABSENT;
    self->time = paths[index].self_time ? *paths[index].self_time : quantiles_absent();
    for (uint32_t i = 0; i < summary->columns.count; i++)
        columns[i] = (struct column_stats){comparable_mean(whole, whole, i), SUMMARY_ABSENT, 0};

    bool has_children = false;
    for (uint32_t child = paths[index].first_child; child != SUMMARY_NONE;
         child = paths[child].next_sibling) {
        const struct stats *part = &paths[child].stats;
        if (paths[child].is_crossing)
            continue;
        has_children = true;
        self->share -= part->share;
        self->is_estimate |= part->is_estimate;
        for (uint32_t i = 0; i < summary->measured_count; i++)
            columns[i].mean -= comparable_mean(part, whole, i);
    }
    for (size_t i = 0; i < summary->unsummable.count; i++)
        columns[summary->unsummable.items[i]].mean = SUMMARY_ABSENT;
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        columns[i].mean = without_rounding(columns[i].mean, whole->by_column[i].mean);
        columns[i].frames = isnan(columns[i].mean) ? 0 : whole->frames;
    }
    fill_idle_shaders(summary, whole, self);
    self->share = without_rounding(self->share, whole->share);
    summary_evaluate_derived(summary, self, &paths[index].facts);
    return has_children && summary->names == NAMES_MERGED && !paths[index].pruned;
}
