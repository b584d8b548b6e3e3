#include "cli/analysis/comparison/comparison.h"

#include "cli/analysis/comparison/matching.h"
#include "cli/analysis/scopes/path_text.h"
#include "common/counters/shipped.h"

static bool counter_is_noisy(const struct summary *summary, const struct counter *counter)
{
    bool is_noisy = false;
    for (uint32_t i = 0; i < (counter->formula ? counter->formula->input_count : 1); i++) {
        const struct counter *input =
            counter->formula ? catalog_at(summary->catalog, counter->formula->inputs[i]) : counter;
        const struct counter_definition *definition = &input->definition;
        is_noisy |= definition->group == GROUP_TIME || shipped_is_issued_lanes(input->index) ||
                    (counter_is_from_calls(input) && definition->unit == UNIT_NANOSECONDS) ||
                    (definition->group == GROUP_HARDWARE && definition->unit != UNIT_ITEMS);
    }
    return is_noisy;
}

/* Adds a column of the new run to `counters`, if it can be compared with the base. */
static bool add_counter(struct comparison *comparison, uint32_t column)
{
    const struct summary *base = comparison->runs[SIDE_BASE];
    const struct summary_column *own = &comparison->runs[SIDE_NEW]->columns.items[column];
    const struct counter_definition *definition = &own->counter->definition;
    uint32_t other = summary_find_column(base, definition->name, NULL);
    if (other == SUMMARY_NONE || !own->collected || !base->columns.items[other].collected ||
        strcmp(base->columns.items[other].counter->definition.formula, definition->formula) != 0)
        return true;
    struct compared_counter counter = {own->counter,
                                       {other, column},
                                       own->requested,
                                       counter_is_noisy(comparison->runs[SIDE_NEW], own->counter)};
    bool is_count =
        !counter.is_noisy && !own->counter->formula && !counter_is_from_calls(own->counter);
    return array_push(&comparison->counters, counter) &&
           (!is_count || (array_push(&comparison->trees[SIDE_BASE].count_columns, other) &&
                          array_push(&comparison->trees[SIDE_NEW].count_columns, column)));
}

static bool add_counters(struct comparison *comparison)
{
    const struct summary *new_run = comparison->runs[SIDE_NEW];
    bool added = add_counter(comparison, new_run->time_column);
    for (uint32_t column = 0; added && column < new_run->columns.count; column++)
        added = column == new_run->time_column || add_counter(comparison, column);
    return added;
}

static bool facts_differ(const struct summary_path *base, const struct summary_path *new_path,
                         enum formula_fact fact)
{
    return islessgreater(base->facts.values[fact], new_path->facts.values[fact]);
}

static unsigned alterations_of(const struct comparison *comparison, const struct work_item *base,
                               const struct work_item *new_item)
{
    const struct summary_path *base_path = base->path, *new_path = new_item->path;
    bool has_other_name = strcmp(base->name, new_item->name) != 0;
    bool is_pipeline = base_path->pipeline && new_path->pipeline;
    bool knows_code = base_path->code_hash && new_path->code_hash;
    unsigned alterations = 0;
    if (base->family == new_item->family && (has_other_name || base->members != new_item->members))
        alterations |= ALTERED_NUMBER;
    if (knows_code ? base_path->code_hash != new_path->code_hash
                   : is_pipeline && has_other_name && strchr(new_item->name, '@'))
        alterations |= ALTERED_SHADER;
    else if (base->family != new_item->family)
        alterations |= ALTERED_NAME;
    if (base->parent != SUMMARY_NONE &&
        comparison->trees[SIDE_BASE].items.items[base->parent].partner != new_item->parent)
        alterations |= ALTERED_PARENT;
    if (new_path->kind == SCOPE_RENDER_PASS && (facts_differ(base_path, new_path, FACT_WIDTH) ||
                                                facts_differ(base_path, new_path, FACT_HEIGHT)))
        alterations |= ALTERED_SIZE;
    return alterations;
}

static bool add_node(struct comparison *comparison, uint32_t parent, enum side side, uint32_t index)
{
    const struct work_item *item = &comparison->trees[side].items.items[index];
    struct comparison_node node = {
        .parent = parent, .first_child = SUMMARY_NONE, .next_sibling = SUMMARY_NONE};
    node.items[side] = item;
    if (item->partner != SUMMARY_NONE) {
        node.items[SIDE_BASE] = &comparison->trees[SIDE_BASE].items.items[item->partner];
        node.alterations = alterations_of(comparison, node.items[SIDE_BASE], item);
    } else {
        node.presence = item->is_unsampled ? PRESENCE_UNSAMPLED
                        : side == SIDE_NEW ? PRESENCE_APPEARED
                                           : PRESENCE_VANISHED;
    }
    return array_push(&comparison->nodes, node);
}

/* A child in the base that has a partner gets its node where the new run has it. */
static bool add_children(struct comparison *comparison, uint32_t node, enum side side)
{
    const struct work_item *items = comparison->trees[side].items.items;
    const struct work_item *parent = comparison->nodes.items[node].items[side];
    for (uint32_t child = parent ? parent->first_child : SUMMARY_NONE; child != SUMMARY_NONE;
         child = items[child].next_sibling) {
        if (items[child].members > 0 &&
            (side == SIDE_NEW || items[child].partner == SUMMARY_NONE) &&
            !add_node(comparison, node, side, child))
            return false;
    }
    return true;
}

/* Marks the nodes from two up to, but without, the first that holds both. */
static void mark_moves(struct comparison *comparison, uint32_t first, uint32_t second)
{
    while (first != second) {
        uint32_t *deeper = first > second ? &first : &second;
        comparison->nodes.items[*deeper].has_moves = true;
        *deeper = comparison->nodes.items[*deeper].parent;
    }
}

static bool link_nodes(struct comparison *comparison)
{
    struct comparison_node *nodes = comparison->nodes.items;
    const struct work_tree *base = &comparison->trees[SIDE_BASE];
    uint32_t *node_of_base = memory_alloc(base->items.count, sizeof(*node_of_base));
    if (!node_of_base)
        return false;
    for (uint32_t i = 0; i < comparison->nodes.count; i++) {
        if (nodes[i].items[SIDE_BASE])
            node_of_base[nodes[i].items[SIDE_BASE] - base->items.items] = i;
    }
    for (uint32_t i = (uint32_t)comparison->nodes.count; i-- > 1;) {
        nodes[i].next_sibling = nodes[nodes[i].parent].first_child;
        nodes[nodes[i].parent].first_child = i;
        if (nodes[i].alterations & ALTERED_PARENT) {
            nodes[i].former_parent = node_of_base[nodes[i].items[SIDE_BASE]->parent];
            mark_moves(comparison, nodes[i].parent, nodes[i].former_parent);
        }
    }
    memory_free(node_of_base);
    return true;
}

static enum known_contents known_contents_of(const struct summary *const runs[SIDE_COUNT])
{
    bool has_all_commands = runs[SIDE_BASE]->detail == runs[SIDE_NEW]->detail;
    for (int side = 0; side < SIDE_COUNT; side++) {
        has_all_commands &= runs[side]->draw_share >= 1;
        for (size_t i = 0; i < runs[side]->paths.count; i++) {
            if (runs[side]->paths.items[i].pruned)
                return CONTENTS_NONE;
        }
    }
    return has_all_commands ? CONTENTS_ALL : CONTENTS_BUT_COMMANDS;
}

bool comparison_build(struct comparison *comparison)
{
    enum known_contents known = known_contents_of(comparison->runs);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct summary *run = comparison->runs[side];
        comparison->trees[side] = (struct work_tree){
            .summary = run,
            .key = comparison->rules.key,
            .known = known,
            .scale = comparison->rules.per_run ? (double)summary_frames(run) : 1};
    }
    bool built = add_counters(comparison) && work_tree_build(&comparison->trees[SIDE_BASE]) &&
                 work_tree_build(&comparison->trees[SIDE_NEW]) &&
                 matching_pair(comparison->trees, comparison->rules.by_likeness) &&
                 add_node(comparison, SUMMARY_NONE, SIDE_NEW, SUMMARY_ROOT);
    for (uint32_t node = 0; built && node < comparison->nodes.count; node++)
        built =
            add_children(comparison, node, SIDE_NEW) && add_children(comparison, node, SIDE_BASE);
    return built && link_nodes(comparison);
}

void comparison_finish(struct comparison *comparison)
{
    work_tree_finish(&comparison->trees[SIDE_BASE]);
    work_tree_finish(&comparison->trees[SIDE_NEW]);
    array_finish(&comparison->nodes);
    array_finish(&comparison->counters);
}

const struct compared_counter *comparison_find_counter(const struct comparison *comparison,
                                                       uint32_t column)
{
    for (size_t i = 0; i < comparison->counters.count; i++) {
        if (comparison->counters.items[i].columns[SIDE_NEW] == column)
            return &comparison->counters.items[i];
    }
    return NULL;
}

double comparison_commands(const struct comparison *comparison, enum side side)
{
    const struct summary *run = comparison->runs[side];
    const struct stats *frame = &run->paths.items[SUMMARY_ROOT].stats;
    return summary_mean(run, frame, COUNTER_DRAWS) + summary_mean(run, frame, COUNTER_DISPATCHES);
}

static void append_item(struct text *text, const struct work_tree *tree,
                        const struct work_item *item)
{
    if (item->parent == SUMMARY_NONE)
        return;
    if (item->parent != SUMMARY_ROOT) {
        append_item(text, tree, &tree->items.items[item->parent]);
        text_char(text, PATH_SEPARATOR);
    }
    text_add(text, item->name);
}

void comparison_append_path(struct text *text, const struct comparison *comparison, uint32_t node,
                            enum side side)
{
    append_item(text, &comparison->trees[side], comparison->nodes.items[node].items[side]);
}

void comparison_append_name(struct text *text, const struct comparison *comparison, uint32_t node)
{
    if (node == SUMMARY_ROOT)
        text_add(text, comparison->rules.per_run ? "the run" : "the frame");
    else
        comparison_append_path(text, comparison, node, comparison_side(comparison, node));
}
