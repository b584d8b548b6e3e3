#include "cli/analysis/summary/grouping.h"

#include <string.h>

#include "cli/analysis/summary/accumulator.h"
#include "cli/analysis/summary/series.h"

#define GROUP_BYTES_MAX ((size_t)16 << 20)
#define SERIES_BUDGET ((size_t)8 << 20)

struct group {
    struct summary_group result;
    uint32_t first_part;
    struct series times;
    double time;   /* in the current frame */
    bool in_frame; /* it has been seen in the current frame */
};

/* The scopes of a group in one stratum. It has the accumulator row of the same index. */
struct group_part {
    uint32_t group, stratum;
    uint32_t next;           /* of the same group */
    uint32_t scopes;         /* in the current frame */
    uint32_t commands;       /* in those */
    double *values;          /* their sums in the current frame */
    uint64_t shader_balance; /* likewise */
    double calls;            /* in all frames */
};

struct grouping {
    struct summary *summary;
    const struct strata *strata;
    struct accumulator accumulator;
    struct series_pool pool;
    size_t bytes_left;
    ARRAY(struct group) groups;
    ARRAY(struct group_part) parts;
    ARRAY(uint32_t) frame_parts; /* those seen in the current frame */
    struct hash_index group_index, part_index;
    struct column_stats *part_means; /* scratch for grouping_compute() */
};

struct grouping *grouping_create(struct summary *summary, const struct strata *strata)
{
    struct grouping *grouping = memory_alloc(1, sizeof(*grouping));
    if (!grouping)
        return NULL;
    grouping->summary = summary;
    grouping->strata = strata;
    grouping->accumulator.column_count = summary->measured_count;
    grouping->accumulator.rotates = summary->pass_count > 1;
    grouping->accumulator.pools_unmatched = summary_counts_shaders(summary);
    grouping->accumulator.bytes_left = GROUP_BYTES_MAX / 2;
    grouping->bytes_left = GROUP_BYTES_MAX;
    series_pool_init(&grouping->pool, SERIES_BUDGET);
    grouping->part_means = memory_alloc(summary->measured_count, sizeof(struct column_stats));
    if (grouping->part_means)
        return grouping;
    grouping_destroy(grouping);
    return NULL;
}

void grouping_destroy(struct grouping *grouping)
{
    if (!grouping)
        return;
    for (size_t i = 0; i < grouping->groups.count; i++)
        series_finish(&grouping->groups.items[i].times);
    accumulator_finish(&grouping->accumulator);
    array_finish(&grouping->groups);
    array_finish(&grouping->parts);
    array_finish(&grouping->frame_parts);
    hash_index_finish(&grouping->group_index);
    hash_index_finish(&grouping->part_index);
    memory_free(grouping->part_means);
    memory_free(grouping);
}

/* Takes the memory for a group or a part from the budget, if it is there. */
static bool afford(struct grouping *grouping, size_t extra_bytes)
{
    size_t cost = extra_bytes + sizeof(struct group) +
                  grouping->summary->columns.count * sizeof(struct column_stats);
    if (grouping->bytes_left < cost)
        return false;
    grouping->bytes_left -= cost;
    return true;
}

bool grouping_find(struct grouping *grouping, const char *name, uint32_t code_hash, uint32_t *found)
{
    uint32_t hash = hash_name(0, name);
    uint32_t step = 0;
    while ((*found = hash_index_next(&grouping->group_index, hash, &step)) != HASH_INDEX_NONE) {
        if (strcmp(grouping->groups.items[*found].result.name, name) == 0)
            return true;
    }
    if (!afford(grouping, strlen(name)))
        return true;
    *found = (uint32_t)grouping->groups.count;
    struct group group = {.result.name = summary_keep(grouping->summary, name),
                          .result.code_hash = code_hash,
                          .first_part = SUMMARY_NONE};
    return group.result.name && summary_init_stats(grouping->summary, &group.result.stats) &&
           array_push(&grouping->groups, group) &&
           hash_index_add(&grouping->group_index, hash, *found);
}

/* Sets `found` to SUMMARY_NONE if there is no room for a new part. */
static bool find_part(struct grouping *grouping, uint32_t group, uint32_t stratum, uint32_t *found)
{
    uint32_t *first = &grouping->groups.items[group].first_part;
    *found = *first;
    if (*found != SUMMARY_NONE && grouping->parts.items[*found].stratum == stratum)
        return true;
    uint32_t hash = (uint32_t)hash_pair(group, stratum);
    uint32_t step = 0;
    while ((*found = hash_index_next(&grouping->part_index, hash, &step)) != HASH_INDEX_NONE) {
        const struct group_part *known = &grouping->parts.items[*found];
        if (known->group == group && known->stratum == stratum)
            return true;
    }
    if (!afford(grouping, 0))
        return true;
    struct accumulator *accumulator = &grouping->accumulator;
    struct column_stats *sums =
        arena_alloc(&accumulator->arena, accumulator->column_count * sizeof(*sums));
    struct group_part part = {
        .group = group,
        .stratum = stratum,
        .next = *first,
        .values = arena_alloc(&accumulator->arena, accumulator->column_count * sizeof(double)),
    };
    *found = *first = (uint32_t)grouping->parts.count;
    return sums && part.values && accumulator_add_row(accumulator, sums) != SUMMARY_NONE &&
           array_push(&grouping->parts, part) &&
           hash_index_add(&grouping->part_index, hash, *found);
}

bool grouping_add(struct grouping *grouping, uint32_t group, const struct scope_amounts *amounts)
{
    uint32_t item = SUMMARY_NONE;
    if (group != SUMMARY_NONE && !find_part(grouping, group, amounts->stratum, &item))
        return false;
    if (item == SUMMARY_NONE) {
        grouping->summary->ungrouped_scopes++;
        return true;
    }
    struct group_part *part = &grouping->parts.items[item];
    grouping->groups.items[group].result.stats.flags |= amounts->flags;
    grouping->groups.items[group].result.stats.short_excess_ns += amounts->short_excess_ns;
    part->calls += amounts->calls;
    part->commands += amounts->commands;
    part->shader_balance += amounts->shader_balance;
    if (part->scopes++ > 0) {
        summary_add_values(grouping->summary, part->values, amounts->values);
        return true;
    }
    memcpy(part->values, amounts->values, grouping->accumulator.column_count * sizeof(double));
    return array_push(&grouping->frame_parts, item);
}

static bool end_part(struct grouping *grouping, uint32_t item, bool first_frame)
{
    struct group_part *part = &grouping->parts.items[item];
    struct group *group = &grouping->groups.items[part->group];
    group->time =
        (group->in_frame ? group->time : 0) + part->values[grouping->summary->time_column];
    group->in_frame = true;
    group->result.stats.flags |=
        summary_settle_shaders(grouping->summary, part->values, part->shader_balance);
    part->shader_balance = 0;
    uint32_t workload = (uint32_t)hash_pair(part->scopes, part->commands);
    part->scopes = part->commands = 0;
    return accumulator_add(&grouping->accumulator, item, part->values, workload, first_frame);
}

bool grouping_end_frame(struct grouping *grouping, bool first_frame)
{
    for (size_t i = 0; i < grouping->frame_parts.count; i++) {
        if (!end_part(grouping, grouping->frame_parts.items[i], first_frame))
            return false;
    }
    for (size_t i = 0; i < grouping->frame_parts.count; i++) {
        const struct group_part *part = &grouping->parts.items[grouping->frame_parts.items[i]];
        struct group *group = &grouping->groups.items[part->group];
        if (!group->in_frame)
            continue;
        group->in_frame = false;
        group->result.stats.frames++;
        group->result.stats.in_first_frame |= first_frame;
        if (!isnan(group->time) && !series_add(&group->times, &grouping->pool, group->time))
            return false;
    }
    grouping->frame_parts.count = 0;
    while (series_pool_tighten(&grouping->pool)) {
        for (size_t i = 0; i < grouping->groups.count; i++)
            series_fit(&grouping->groups.items[i].times, &grouping->pool);
    }
    return true;
}

static bool is_partly_sampled(const struct grouping *grouping, uint32_t group)
{
    const struct group_part *parts = grouping->parts.items;
    uint32_t item = grouping->groups.items[group].first_part;
    while (item != SUMMARY_NONE && strata_weights(grouping->strata, parts[item].stratum).runs == 1)
        item = parts[item].next;
    return item != SUMMARY_NONE;
}

void grouping_compute(struct grouping *grouping, uint32_t group, const struct stats *root,
                      struct stats *stats)
{
    const struct summary *summary = grouping->summary;
    const struct column_stats *means = grouping->part_means;
    double frames_run = (double)root->frames * (double)stats->frames / stats->sampled_frames;
    uint32_t first = grouping->groups.items[group].first_part;
    for (uint32_t i = 0; i < summary->measured_count; i++)
        stats->by_column[i] = (struct column_stats){0, SUMMARY_ABSENT, 0};
    stats->calls = stats->share = 0;
    /* One absent part makes the total absent. */
    for (uint32_t item = first; item != SUMMARY_NONE; item = grouping->parts.items[item].next) {
        const struct group_part *part = &grouping->parts.items[item];
        struct sampling_weights weights = strata_weights(grouping->strata, part->stratum);
        double frames = (double)grouping->accumulator.rows.items[item].sums.frames;
        accumulator_means(&grouping->accumulator, item, grouping->part_means);
        for (uint32_t i = 0; i < summary->measured_count; i++) {
            struct column_stats *total = &stats->by_column[i];
            total->mean += means[i].mean * (frames * weights.runs / frames_run);
            if (item != first && summary->columns.items[i].counter->definition.merge == MERGE_NONE)
                total->mean = SUMMARY_ABSENT;
            if (means[i].frames > total->frames)
                total->frames = means[i].frames;
            if (isnan(total->mean))
                total->frames = 0;
        }
        stats->calls += part->calls * weights.runs / frames_run;
        stats->share +=
            summary_share(summary, root, means[summary->time_column].mean * frames * weights.time);
    }
    stats->is_estimate = is_partly_sampled(grouping, group);
}

bool grouping_close(struct grouping *grouping, struct summary_groups *groups)
{
    const struct summary *summary = grouping->summary;
    const struct stats *root = &summary->paths.items[SUMMARY_ROOT].stats;
    for (uint32_t i = 0; i < grouping->groups.count; i++) {
        struct group *group = &grouping->groups.items[i];
        struct stats *stats = &group->result.stats;
        if (stats->frames == 0)
            continue;
        stats->sampled_frames =
            (double)(is_partly_sampled(grouping, i) ? stats->frames : root->frames);
        grouping_compute(grouping, i, root, stats);
        bool has_quantiles = !stats->is_estimate && stats->by_column[summary->time_column].frames;
        if ((has_quantiles && !series_close(&group->times, &grouping->pool, &stats->time)) ||
            !array_push(&groups->list, group->result))
            return false;
    }
    return true;
}
