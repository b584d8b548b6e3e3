#include "cli/analysis/summary/choice.h"

#include "common/counters/counter_list.h"

bool column_choice_has(const struct column_choice *choice, uint32_t column)
{
    for (size_t i = 0; i < choice->columns.count; i++) {
        if (choice->columns.items[i] == column)
            return true;
    }
    return false;
}

static bool add_column(struct column_choice *choice, uint32_t column, struct counter_error *error)
{
    return column_choice_has(choice, column) || array_push(&choice->columns, column) ||
           counter_fail_memory(error);
}

static bool add_item(struct column_choice *choice, const struct summary *summary,
                     const struct counter_list_item *item, struct counter_error *error)
{
    if (!item->groups) {
        uint32_t column = summary_find_column(summary, item->text, error);
        return column != SUMMARY_NONE && add_column(choice, column, error);
    }
    bool found = false;
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        const struct summary_column *column = &summary->columns.items[i];
        if (!column->collected ||
            !(item->is_all || counter_list_item_has_group(item, column->counter->definition.group)))
            continue;
        found = true;
        if (!add_column(choice, i, error))
            return false;
    }
    return found ||
           counter_fail(error, COUNTER_NOT_OFFERED, "no %s counter was collected", item->text);
}

bool column_choice_read(struct column_choice *choice, const struct summary *summary,
                        const struct arguments *arguments)
{
    struct counter_error error;
    bool ok = true;
    size_t position = 0;
    for (const char *text; ok && (text = arguments_next(arguments, "counters", &position));) {
        struct counter_list list = {.catalog = summary->catalog, .rest = text};
        struct counter_list_item item;
        while (ok && counter_list_next(&list, &item))
            ok = add_item(choice, summary, &item, &error);
    }
    if (!ok)
        command_error("--counters: %s", error.message);
    return ok;
}

bool *summary_choose_paths(const struct summary *summary, uint64_t depth)
{
    const struct summary_path *paths = summary->paths.items;
    size_t count = summary->paths.count;
    uint32_t *depths = memory_alloc(count, sizeof(*depths));
    bool *chosen = depths ? memory_alloc(count, sizeof(*chosen)) : NULL;
    for (size_t i = 1; chosen && i < count; i++) {
        depths[i] = paths[paths[i].parent].selected ? depths[paths[i].parent] + 1 : 0;
        chosen[i] = paths[i].selected && depths[i] <= depth;
    }
    for (size_t i = count - 1; chosen && i > 0; i--)
        chosen[paths[i].parent] |= chosen[i];
    memory_free(depths);
    if (!chosen)
        command_error("out of memory");
    return chosen;
}
