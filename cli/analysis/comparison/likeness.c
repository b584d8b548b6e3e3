#include "cli/analysis/comparison/likeness.h"

#define EQUAL_COUNTS_TOLERANCE 1e-9
/* Higher than any that likeness alone can reach. */
#define SAME_PIPELINE_SCORE 6

static bool nearly_equal(double first, double second)
{
    return fabs(first - second) <= EQUAL_COUNTS_TOLERANCE * fmax(first, second);
}

/* From 0 to 1, which means that all counts are equal. */
static double closeness_of_counts(const struct work_tree trees[SIDE_COUNT],
                                  const struct work_item *base, const struct work_item *new_item)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < trees[SIDE_BASE].count_columns.count; i++) {
        double first =
            work_tree_value(&trees[SIDE_BASE], base->path, trees[SIDE_BASE].count_columns.items[i]);
        double second = work_tree_value(&trees[SIDE_NEW], new_item->path,
                                        trees[SIDE_NEW].count_columns.items[i]);
        if (first + second > 0) {
            sum += fmin(first, second) / fmax(first, second);
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

/*
 * Whether the names of two pipelines differ only in the hash that tells two of one name apart, or
 * have a shader in common. Shaders without names are called `entry@hash`, and joined by `+`.
 */
static bool share_a_name(const char *first, const char *second)
{
    size_t stem = strcspn(first, "@");
    if (stem == strcspn(second, "@") && strncmp(first, second, stem) == 0 &&
        strncmp(first, "main@", strlen("main@")) != 0)
        return true;
    for (const char *part = first; *part; part += *part == '+') {
        size_t length = strcspn(part, "+");
        for (const char *other = second; *other; other += *other == '+') {
            size_t other_length = strcspn(other, "+");
            if (length == other_length && strncmp(part, other, length) == 0)
                return true;
            other += other_length;
        }
        part += length;
    }
    return false;
}

/* Then it is a label that was put around the other's work, and not that work under a new name. */
static bool has_child_like(const struct work_tree *tree, const struct work_item *item,
                           const struct work_item *other)
{
    const struct work_item *items = tree->items.items;
    uint32_t child = item->first_child;
    while (child != SUMMARY_NONE && items[child].family != other->family)
        child = items[child].next_sibling;
    return child != SUMMARY_NONE;
}

double likeness_of(const struct work_tree trees[SIDE_COUNT], const uint32_t items[SIDE_COUNT],
                   bool are_alone)
{
    const struct work_item *base = &trees[SIDE_BASE].items.items[items[SIDE_BASE]];
    const struct work_item *new_item = &trees[SIDE_NEW].items.items[items[SIDE_NEW]];
    double commands = work_tree_commands(&trees[SIDE_BASE], base->path);
    double new_commands = work_tree_commands(&trees[SIDE_NEW], new_item->path);
    if (base->path->kind != new_item->path->kind || commands == 0 || new_commands == 0 ||
        has_child_like(&trees[SIDE_BASE], base, new_item) ||
        has_child_like(&trees[SIDE_NEW], new_item, base))
        return 0;

    bool has_equal_commands = nearly_equal(commands, new_commands);
    bool has_equal_contents = base->contents == new_item->contents;
    double closeness = closeness_of_counts(trees, base, new_item);
    double shared = work_item_shared_pipelines(base, new_item);
    bool is_alike;
    if (base->path->pipeline && new_item->path->pipeline && base->first_child == SUMMARY_NONE) {
        bool has_same_code = base->path->code_hash == new_item->path->code_hash;
        bool gained_debug_name = !base->path->hashed_name != !new_item->path->hashed_name;
        if (has_same_code && gained_debug_name)
            return SAME_PIPELINE_SCORE;
        shared = share_a_name(base->path->pipeline, new_item->path->pipeline);
        is_alike = has_equal_commands || (shared == 1 && are_alone);
    } else if (!isnan(shared)) {
        is_alike = shared >= 0.5 || base->counts == new_item->counts;
    } else {
        shared = 0;
        is_alike = has_equal_contents &&
                   (base->counts == new_item->counts || (has_equal_commands && are_alone));
    }
    return is_alike ? 2 * shared + has_equal_commands + has_equal_contents + closeness : 0;
}
