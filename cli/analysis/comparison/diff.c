#include "cli/analysis/comparison/diff.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/hash_index.h"

/* If a few children account for this share of a path's change, only those children are listed. */
#define EXPLAINED_SHARE 0.9
#define EXPLAINING_CHILDREN_MAX 8
/* Short scopes drift between runs. Below this share of the frame, a time alone is a minor change.
 */
#define MINOR_TIME_SHARE 0.01
/* Of counters that changed about equally, such as vertices and primitives, the first leads. */
#define WEIGHT_TIE 1.05
/* A shader takes several rows. */
#define SHADERS_SHOWN 4

enum gate_result diff_result(const struct diff *diff)
{
    enum gate_result worst = GATE_PASSED;
    for (size_t i = 0; i < diff->gates.count; i++) {
        if (diff->gates.items[i].result > worst)
            worst = diff->gates.items[i].result;
    }
    return worst;
}

size_t diff_shown_entries(const struct diff *diff)
{
    size_t major = 0;
    while (major < diff->entries.count && !diff->entries.items[major].is_minor)
        major++;
    size_t wanted = major > 0 ? major : diff->entries.count;
    return wanted < diff->max_entries ? wanted : diff->max_entries;
}

size_t diff_shown_shaders(const struct diff *diff)
{
    size_t wanted = diff->hides_minor ? SHADERS_SHOWN : diff->max_entries;
    return diff->shaders.list.count < wanted ? diff->shaders.list.count : wanted;
}

const char *diff_presence_name(const struct diff *diff, const struct diff_entry *entry)
{
    enum presence presence = diff->shown->nodes.items[entry->node].presence;
    return presence == PRESENCE_BOTH       ? "changed"
           : presence == PRESENCE_APPEARED ? "appeared"
                                           : "vanished";
}

const char *diff_alteration_name(int index)
{
    static const char *const names[ALTERATION_COUNT] = {"renumbered", "renamed", "moved", "resized",
                                                        "shader_changed"};
    return names[index];
}

static bool shows_counter(const struct diff *diff, const struct compared_counter *counter)
{
    if (diff->counters.columns.count > 0)
        return column_choice_has(&diff->counters, counter->columns[SIDE_NEW]);
    const struct counter_definition *definition = &counter->counter->definition;
    if (!counter->counter->formula)
        return counter->counter->index != COUNTER_GPU_BUSY_PERCENT;
    return counter->requested || strcmp(definition->name, "overdraw") == 0;
}

static const struct summary_path *latest_path(const struct comparison *comparison, uint32_t node)
{
    return comparison_path(comparison, node, comparison_side(comparison, node));
}

/* What lies in a node that is shown as a whole is not listed again. */
static bool may_be_listed(const struct comparison *comparison, uint32_t index)
{
    const struct comparison_node *nodes = comparison->nodes.items;
    if (nodes[index].presence == PRESENCE_UNSAMPLED || !latest_path(comparison, index)->selected)
        return false;
    for (uint32_t outer = nodes[index].parent;
         outer != SUMMARY_ROOT && latest_path(comparison, outer)->selected;
         outer = nodes[outer].parent) {
        if (change_is_whole(&nodes[outer]))
            return false;
    }
    return true;
}

static bool children_explain(const struct comparison *comparison, uint32_t node,
                             const struct change *changes)
{
    const struct comparison_node *nodes = comparison->nodes.items;
    if (changes[node].net_growth == 0 || change_is_whole(&nodes[node]))
        return changes[node].net_growth == 0;
    double sum = 0, largest = 0;
    size_t count = 0;
    for (uint32_t child = nodes[node].first_child; child != SUMMARY_NONE;
         child = nodes[child].next_sibling) {
        double part = change_counts_in_parent(comparison, child)
                          ? changes[child].net_growth / changes[node].net_growth
                          : 0;
        sum += part;
        largest = fmax(largest, part);
        count += part != 0;
    }
    return largest >= EXPLAINED_SHARE ||
           (sum >= EXPLAINED_SHARE && count <= EXPLAINING_CHILDREN_MAX);
}

static double weight_of(const struct comparison *comparison, uint32_t node,
                        const struct compared_counter *counter, const struct change *changes)
{
    /* A formula has no total for the frame, so weigh it by the path's share of the time. */
    const double *values = changes[counter->counter->formula ? node : SUMMARY_ROOT].values;
    double part = changes[node].net_growth / fmax(fabs(values[SIDE_BASE]), fabs(values[SIDE_NEW]));
    if (counter->counter->formula)
        part *= latest_path(comparison, node)->stats.share;
    return fmax(0, fabs(part));
}

static bool add_values(struct diff *diff, const struct compared_counter *counter,
                       const struct change *changes)
{
    for (uint32_t node = 1; node < diff->shown->nodes.count; node++) {
        if (change_is_real(&changes[node]) && may_be_listed(diff->shown, node) &&
            !children_explain(diff->shown, node, changes) &&
            !array_push(&diff->values,
                        (struct diff_value){node, counter, changes[node],
                                            weight_of(diff->shown, node, counter, changes)}))
            return false;
    }
    return true;
}

/* Fills `totals`, and for the shown comparison also `values`. */
static bool compare_counters(struct diff *diff, const struct comparison *comparison,
                             struct diff_totals *totals)
{
    bool ok = true;
    totals->comparison = comparison;
    for (size_t i = 0; ok && i < comparison->counters.count; i++) {
        const struct compared_counter *counter = &comparison->counters.items[i];
        if (!shows_counter(diff, counter) || (counter->is_noisy && totals != &diff->totals))
            continue;
        struct change *changes = changes_compute(comparison, counter);
        ok = changes &&
             (changes[SUMMARY_ROOT].verdict == VERDICT_UNDEFINED ||
              array_push(&totals->list,
                         (struct diff_value){SUMMARY_ROOT, counter, changes[SUMMARY_ROOT], 0})) &&
             (comparison != diff->shown || add_values(diff, counter, changes));
        memory_free(changes);
    }
    return ok;
}

static int compare_values(const void *left_value, const void *right_value)
{
    const struct diff_value *left = left_value, *right = right_value;
    if (left->node != right->node)
        return left->node > right->node ? -1 : 1;
    return left->counter < right->counter ? -1 : 1;
}

static int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct diff_entry *left = left_entry, *right = right_entry;
    if (left->is_minor != right->is_minor)
        return left->is_minor ? 1 : -1;
    if (left->weight != right->weight)
        return left->weight < right->weight ? 1 : -1;
    return left->node < right->node ? -1 : 1;
}

/* Equal for siblings that only moved, or that are of one family and only got other numbers. */
static uint64_t alike_key_of(const struct comparison *comparison, uint32_t index)
{
    const struct comparison_node *node = &comparison->nodes.items[index];
    uint64_t trait = node->alterations == ALTERED_PARENT   ? 0
                     : node->alterations == ALTERED_NUMBER ? node->items[SIDE_NEW]->family
                                                           : index;
    return hash_pair(hash_pair(node->parent, node->alterations), trait);
}

struct entry_lister {
    struct diff *diff;
    bool *is_told;                     /* for each node: an entry says how it was altered */
    struct hash_index altered_entries; /* by alike_key_of() */
};

/* Adds a node whose only change is an alteration. Such entries come after all others. */
static bool add_altered(struct entry_lister *lister, uint32_t node)
{
    struct diff *diff = lister->diff;
    uint64_t key = alike_key_of(diff->shown, node);
    uint32_t probe = 0, found;
    while ((found = hash_index_next(&lister->altered_entries, (uint32_t)key, &probe)) !=
           HASH_INDEX_NONE) {
        struct diff_entry *entry = &diff->entries.items[found];
        if (alike_key_of(diff->shown, entry->node) == key) {
            entry->node = entry->altered_node = node;
            entry->alike++;
            return true;
        }
    }
    return hash_index_add(&lister->altered_entries, (uint32_t)key, (uint32_t)diff->entries.count) &&
           array_push(
               &diff->entries,
               (struct diff_entry){.node = node, .altered_node = node, .alike = 1, .weight = -1});
}

static bool is_minor(const struct diff *diff, const struct diff_entry *entry)
{
    bool minor = diff->shown->nodes.items[entry->node].presence == PRESENCE_BOTH &&
                 entry->altered_node == SUMMARY_ROOT && entry->weight < MINOR_TIME_SHARE;
    for (size_t i = 0; i < entry->value_count; i++)
        minor &= entry->values[i].counter->is_noisy;
    return minor;
}

static bool is_gated(const struct diff *diff, const struct diff_value *value)
{
    for (size_t i = 0; i < diff->gates.count; i++) {
        if (strcasecmp(diff->gates.items[i].name, value->counter->counter->definition.name) == 0)
            return true;
    }
    return false;
}

static const struct diff_value *leading_value(const struct diff *diff,
                                              const struct diff_entry *entry)
{
    const struct diff_value *best = entry->values;
    for (size_t i = 1; i < entry->value_count; i++) {
        const struct diff_value *value = &entry->values[i];
        bool gated = is_gated(diff, value);
        if (gated != is_gated(diff, best) ? gated : value->weight > best->weight * WEIGHT_TIE)
            best = value;
    }
    return best;
}

/* An entry for a change inside an altered node also says how that was altered. */
static bool add_entry(struct entry_lister *lister, struct diff_entry entry)
{
    struct diff *diff = lister->diff;
    const struct comparison_node *nodes = diff->shown->nodes.items, *node = &nodes[entry.node];
    if (entry.value_count == 0 && (node->presence == PRESENCE_BOTH || node->has_moves))
        return !node->alterations || lister->is_told[entry.node] || add_altered(lister, entry.node);
    while (entry.altered_node != SUMMARY_ROOT && !nodes[entry.altered_node].alterations)
        entry.altered_node = nodes[entry.altered_node].parent;
    lister->is_told[entry.altered_node] = true;
    entry.is_minor = diff->hides_minor && is_minor(diff, &entry);
    entry.leading = leading_value(diff, &entry);
    if (diff->ranks_by_gates && entry.leading && is_gated(diff, entry.leading))
        entry.weight = entry.leading->weight;
    return array_push(&diff->entries, entry);
}

/* Goes from the last node to the first, so that children come before their parents. */
static bool add_entries(struct diff *diff)
{
    const struct comparison *comparison = diff->shown;
    const struct diff_value *values = diff->values.items;
    struct entry_lister lister = {
        .diff = diff, .is_told = memory_alloc(comparison->nodes.count, sizeof(*lister.is_told))};
    bool ok = lister.is_told != NULL;
    size_t next = 0;
    for (uint32_t node = (uint32_t)comparison->nodes.count; ok && node-- > 1;) {
        struct diff_entry entry = {.node = node, .altered_node = node, .alike = 1};
        for (; next < diff->values.count && values[next].node == node; next++) {
            entry.values = entry.values ? entry.values : &values[next];
            entry.value_count++;
            entry.weight = fmax(entry.weight, values[next].weight);
        }
        ok = !may_be_listed(comparison, node) || add_entry(&lister, entry);
    }
    memory_free(lister.is_told);
    hash_index_finish(&lister.altered_entries);
    return ok;
}

bool diff_list_changes(struct diff *diff)
{
    if (!warnings_find(&diff->warnings, diff->runs) ||
        !compare_counters(diff, diff->shown, &diff->totals) ||
        !compare_counters(diff, &diff->runs->parts[PART_STARTUP], &diff->startup_totals))
        return false;
    if (diff->values.count > 1)
        qsort(diff->values.items, diff->values.count, sizeof(struct diff_value), compare_values);
    if (!add_entries(diff))
        return false;
    if (diff->entries.count > 1)
        qsort(diff->entries.items, diff->entries.count, sizeof(struct diff_entry), compare_entries);
    return diff->runs->sources->options.patterns.count > 0 ||
           shader_pairs_find_changed(&diff->shaders, &diff->runs->parts[PART_MAIN], false);
}

void diff_finish(struct diff *diff)
{
    for (size_t i = 0; i < diff->gates.count; i++)
        gate_finish(&diff->gates.items[i]);
    array_finish(&diff->gates);
    array_finish(&diff->counters.columns);
    warnings_finish(&diff->warnings);
    array_finish(&diff->totals.list);
    array_finish(&diff->startup_totals.list);
    array_finish(&diff->entries);
    array_finish(&diff->values);
    array_finish(&diff->shaders.list);
}
