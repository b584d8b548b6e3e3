/*
 * The result of `vktally diff`: the compared runs, their gates, and the list of what changed. Every
 * output format reads this one result, so they cannot disagree.
 *
 * A change in a draw also changes every scope around it. To keep the list short, a change is listed
 * only at the deepest paths that explain it.
 */
#pragma once

#include "cli/analysis/comparison/gate.h"
#include "cli/analysis/comparison/warnings.h"
#include "cli/analysis/summary/choice.h"

/* One counter's change at one node. */
struct diff_value {
    uint32_t node;
    const struct compared_counter *counter;
    struct change change;
    double weight; /* its size, as a share of the frame's total of that counter */
};

/* The totals of the shown counters in one comparison. */
struct diff_totals {
    const struct comparison *comparison;
    ARRAY(struct diff_value) list;
};

/* Work that appeared, vanished or was altered, or has a change that its children do not explain. */
struct diff_entry {
    uint32_t node;
    uint32_t altered_node; /* itself or the nearest one around it with alterations; or the root */
    uint32_t alike;        /* how many siblings it stands for, whose only change is the same one */
    const struct diff_value *values;
    size_t value_count;
    /* The value for a view that shows only one: a gated one, or else the largest. May be NULL. */
    const struct diff_value *leading;
    double weight; /* the largest of its values', but see `ranks_by_gates`; -1 if only altered */
    bool is_minor; /* only its time changed, by little; such entries come last */
};

static inline bool diff_entry_is_only_altered(const struct diff_entry *entry)
{
    return entry->weight < 0;
}

struct diff {
    const struct compared_runs *runs;
    const struct comparison *shown; /* the main comparison, of paths or of groups */
    struct column_choice counters;  /* --counters, as columns of the new run */
    ARRAY(struct gate) gates;
    size_t max_entries;  /* how many of the entries to show */
    bool hides_minor;    /* unless there are no other entries */
    bool ranks_by_gates; /* an entry with a gated value has the weight of that value */

    /* Filled by diff_list_changes(). */
    struct warnings warnings;
    struct diff_totals totals, startup_totals;
    ARRAY(struct diff_entry) entries; /* of `shown`, the largest weight first */
    ARRAY(struct diff_value) values;
    /* Those that changed. None with --path, since their counts are of whole frames. */
    struct shader_pairs shaders;
};

/* Returns false when memory runs out. */
bool diff_list_changes(struct diff *diff);
void diff_finish(struct diff *diff);

/* The worst result of any gate; GATE_PASSED if there are none. */
enum gate_result diff_result(const struct diff *diff);
/* How many of the first entries a view shows. */
size_t diff_shown_entries(const struct diff *diff);
/* The same for the shaders. */
size_t diff_shown_shaders(const struct diff *diff);
/* "appeared", "vanished" or "changed". */
const char *diff_presence_name(const struct diff *diff, const struct diff_entry *entry);
/* For the bit of that index in enum alteration: "renumbered", "shader_changed" and so on. */
const char *diff_alteration_name(int index);
