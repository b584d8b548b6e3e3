#include "cli/analysis/comparison/gate_data.h"

#include "common/counters/values.h"
#include "common/model/kinds.h"

/*
 * Frames whose work differs between counter passes are left out of the joined counters. Above this
 * share, the remaining frames no longer represent the run.
 */
#define UNMATCHED_SHARE_MAX 0.1
/* Fewer bursts than this may all lie in the light phases of a run, or in its heavy ones. */
#define BURSTS_MIN 10

static bool run_is_usable(const struct gate *gate, const struct summary *run, const char *name,
                          struct text *reason)
{
    struct counter_error error;
    uint32_t column = summary_find_column(run, gate->name, &error);
    if (column == SUMMARY_NONE)
        text_format(reason, "in %s, %s", name, error.message);
    else if (run->dropped)
        text_format(reason, "%s dropped samples", name);
    else if (run->damage)
        text_format(reason, "%s is incomplete: %s", name, run->damage);
    else if (run->has_budget && run->bursts < BURSTS_MIN)
        text_format(reason,
                    "the budget sampled fewer than %d bursts of frames in %s; run for longer, or "
                    "without a budget",
                    BURSTS_MIN, name);
    else if (run->has_budget && run->from_baseline && !run->has_parts)
        text_format(reason,
                    "%s was sampled under a budget, and does not say how its frames vary; make it "
                    "with `vktally baseline`",
                    name);
    else if (summary_frames(run) == 0)
        text_format(reason, "%s has no complete frame", name);
    else if (run->incomplete_frames > 0)
        text_format(reason, "%s has incomplete frames; select complete ones with --frames", name);
    else if (!run->columns.items[column].collected)
        text_format(reason, "%s did not collect %s", name, gate->name);
    else if (gate_applies_to_frame(gate, run->columns.items[column].counter))
        return true;
    else if (run->unlisted_scopes > 0)
        text_format(reason, "%s has more paths than can be listed", name);
    else if (run->reached_label_limit)
        text_format(reason,
                    "%s has so many labels open that later ones are missing; close each label "
                    "that the program opens, or gate the whole frame",
                    name);
    return reason->length == 0;
}

const struct compared_counter *
gate_find_counter(const struct gate *gate, const struct comparison *comparison, struct text *reason)
{
    const struct summary *base = comparison->runs[SIDE_BASE];
    const struct summary *new_run = comparison->runs[SIDE_NEW];
    if (comparison->rules.per_run && comparison_has_budget(comparison)) {
        text_add(reason, "a run under a budget has no totals, since most frames were not sampled");
        return NULL;
    }
    if (!run_is_usable(gate, base, side_name(SIDE_BASE), reason) ||
        !run_is_usable(gate, new_run, side_name(SIDE_NEW), reason))
        return NULL;
    const struct compared_counter *counter =
        comparison_find_counter(comparison, summary_find_column(new_run, gate->name, NULL));
    if (!counter)
        text_format(reason, "%s has different formulas in the two runs", gate->name);
    else if (gate->unit != UNIT_COUNT && gate->unit != counter->counter->definition.unit)
        text_format(reason, "%s is not measured in the limit's unit", gate->name);
    else if (counter->counter->index == COUNTER_CPU_TIME_NS &&
             base->has_budget != new_run->has_budget)
        text_add(reason,
                 "only one run has a budget, so sampling lengthened their frames unequally");
    else if (!comparison->rules.per_run && strcmp(base->frame_end, new_run->frame_end) != 0)
        text_format(reason,
                    "the --frame-end rule is %s in the base but %s in the new run; choose one with "
                    "that option%s",
                    base->frame_end, new_run->frame_end,
                    base->from_baseline || new_run->from_baseline
                        ? ", also when you make the baseline"
                        : "");
    return reason->length == 0 ? counter : NULL;
}

/* Whether the counter or one of its inputs lacks a value in some of the path's frames. */
static bool has_missing_values(const struct summary *run, const struct stats *stats,
                               uint32_t column)
{
    const struct formula *formula = run->columns.items[column].counter->formula;
    bool is_missing = !formula && stats->by_column[column].frames < stats->frames;
    for (uint32_t i = 0; formula && i < formula->input_count; i++) {
        uint32_t input = summary_column_of(run, formula->inputs[i]);
        is_missing |= input == SUMMARY_NONE || stats->by_column[input].frames < stats->frames;
    }
    return is_missing;
}

/* Such frames are often the heaviest, so both runs must leave out as many, or the same share. */
static bool leaves_out_too_much(const struct summary_path *path, const struct summary_path *other)
{
    if ((double)path->unmatched_frames > fmax(1, UNMATCHED_SHARE_MAX * (double)path->stats.frames))
        return true;
    return other && path->unmatched_frames > other->unmatched_frames &&
           path->unmatched_frames * other->stats.frames !=
               other->unmatched_frames * path->stats.frames;
}

/* Numbered siblings that could not be paired have only a sum in common. */
static bool selects_part_of_sum(const struct gate *gate, const struct comparison *comparison,
                                uint32_t index)
{
    const struct comparison_node *node = &comparison->nodes.items[index];
    bool found = false;
    for (int side = 0; gate->pattern && node->presence == PRESENCE_BOTH && side < SIDE_COUNT;
         side++)
        found |=
            work_tree_matches_in_part(&comparison->trees[side], node->items[side], gate->pattern);
    return found;
}

/* Values may be missing from some frames only because another counter pass ran in them. */
bool gate_has_data(const struct gate *gate, const struct gate_evidence *evidence, uint32_t node,
                   bool absent, struct text *reason)
{
    const struct comparison *comparison = evidence->comparison;
    bool needs_time = values_need_gpu_time(evidence->counter->counter);
    if (selects_part_of_sum(gate, comparison, node)) {
        text_add(reason, "the pattern matches only some of the paths in ");
        comparison_append_name(reason, comparison, node);
        text_add(reason, ", whose numbers differ between the runs; write ? or * for the number");
    }
    for (int side = 0; side < SIDE_COUNT && reason->length == 0; side++) {
        const struct summary_path *path = comparison_path(comparison, node, side);
        if (!path && comparison->nodes.items[node].presence == PRESENCE_UNSAMPLED) {
            text_format(reason, "%s did not sample ", side_name(side));
            comparison_append_name(reason, comparison, node);
        }
        /* Work that grows on such a queue, or moves there, would pass. */
        if (path && needs_time && (path->stats.flags & SCOPE_PARTIAL)) {
            text_format(reason,
                        "the frames' GPU time in %s leaves out a queue without timestamps "
                        "(partial); gate on the time of paths, or on a count",
                        side_name(side));
            break;
        }
        if (!path || !has_missing_values(comparison->runs[side], &path->stats,
                                         evidence->counter->columns[side]))
            continue;
        uint32_t reason_flags = path->stats.flags & SCOPE_FLAGS_REASONS;
        if (!catalog_uses_source(comparison->runs[SIDE_NEW]->catalog,
                                 evidence->counter->counter->index, SOURCE_SHADER))
            reason_flags &= ~(uint32_t)(SCOPE_SHARED_SHADER | SCOPE_UNCOUNTED_SHADER);
        if (!needs_time)
            reason_flags &= ~SCOPE_FLAGS_OF_TIMES;
        bool unmatched =
            leaves_out_too_much(path, comparison_path(comparison, node, side_other(side)));
        if (!absent && !unmatched && (reason_flags & ~(uint32_t)SCOPE_OTHER_PASS) == 0)
            continue;
        char flags[SCOPE_FLAGS_TEXT_SIZE];
        scope_flags_text(reason_flags, flags);
        text_format(reason, "%s lacks %s for ", side_name(side), gate->name);
        comparison_append_name(reason, comparison, node);
        if (unmatched)
            text_add(reason, ", whose recorded work differs between counter passes; collect "
                             "fewer counters, so that one pass has them all");
        else if (reason_flags)
            text_format(reason, " (%s)", flags);
    }
    if (absent && reason->length == 0) {
        text_format(reason, "there is no %s for ", gate->name);
        comparison_append_name(reason, comparison, node);
    }
    return reason->length == 0;
}
