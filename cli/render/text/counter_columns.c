#include "cli/render/text/counter_columns.h"

#include "cli/support/units.h"
#include "common/counters/counter_list.h"

#define FULL_HEADINGS_WIDTH 140 /* narrower pages get short headings and numbers */

/* Shown without --counters if any row is non-zero. A narrow page drops the last ones first. */
static const struct default_counter {
    const char *name, *short_name;
} default_counters[] = {
    {"draws", "draws"},
    {"alu_instructions", "alu"},
    {"texture_instructions", "tex"},
    {"memory_instructions", "mem"},
    {"alu_per_fragment", "alu/frag"},
    {"lane_use_percent", "lanes"},
    {"ia_vertices", "verts"},
    {"fs_invocations", "frags"},
    {"overdraw", "overdraw"},
    {"dispatches", "disp"},
    {"cs_invocations", "compute"},
    {"task_invocations", "task"},
    {"mesh_invocations", "mesh"},
    {"samples_passed", "passed"},
    {"transfer_bytes", "bytes"},
};

/* Adds the column once. Without `even_if_zero`, some row must have a non-zero value for it. */
static bool add_counter_column(struct column_choice *choice, const struct report *report,
                               const struct report_rows *rows, uint32_t column, bool even_if_zero)
{
    if (column == SUMMARY_NONE || column_choice_has(choice, column) ||
        column == report->summary->time_column)
        return true;
    bool has_values = even_if_zero;
    for (size_t i = 0; !has_values && i < rows->list.count; i++) {
        const struct stats *stats = rows->list.items[i].stats;
        has_values = stats && fabs(stats->by_column[column].mean) > 0;
    }
    return !has_values || array_push(&choice->columns, column);
}

/* Whether the user defined the counter, or listed it by name in the run's `counters` setting. */
static bool was_named(const struct summary *summary, uint32_t column)
{
    const struct counter_definition *definition =
        &summary->columns.items[column].counter->definition;
    const char *list = summary_setting(summary, "counters");
    return (definition->flags & COUNTER_USER_DEFINED) ||
           counter_list_contains(summary->catalog, list, definition->name);
}

bool counter_columns_is_breakdown(const struct summary *summary, uint32_t column)
{
    const struct counter_definition *definition =
        &summary->columns.items[column].counter->definition;
    bool is_breakdown = definition->group == GROUP_SHADER && !was_named(summary, column);
    for (size_t i = 0; is_breakdown && i < ARRAY_LENGTH(default_counters); i++)
        is_breakdown = strcmp(definition->name, default_counters[i].name) != 0;
    return is_breakdown;
}

bool counter_columns_choose(struct column_choice *choice, const struct report *report,
                            const struct report_rows *rows)
{
    const struct summary *summary = report->summary;
    bool ok = report->sort != REPORT_SORT_COUNTER ||
              add_counter_column(choice, report, rows, report->sort_column, true);
    for (size_t i = 0; i < report->counters.columns.count; i++)
        ok &= add_counter_column(choice, report, rows, report->counters.columns.items[i], true);
    if (report->counters.columns.count > 0)
        return ok;
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        if (was_named(summary, i))
            ok &= add_counter_column(choice, report, rows, i, false);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(default_counters); i++) {
        uint32_t column = summary_find_column(summary, default_counters[i].name, NULL);
        ok &= add_counter_column(choice, report, rows, column, false);
    }
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        if (summary->columns.items[i].counter->definition.group == GROUP_HARDWARE)
            ok &= add_counter_column(choice, report, rows, i, false);
    }
    return ok;
}

static const char *heading_of(const struct counter *counter, bool compact)
{
    for (size_t i = 0; compact && i < ARRAY_LENGTH(default_counters); i++) {
        if (strcmp(counter->definition.name, default_counters[i].name) == 0)
            return default_counters[i].short_name;
    }
    return counter->definition.name;
}

struct counter_columns counter_columns_add(struct table *table, const struct page *page,
                                           const struct report *report,
                                           const struct report_rows *rows)
{
    struct counter_columns added = {.compact = page->narrow && page->width < FULL_HEADINGS_WIDTH};
    table->failed |= !counter_columns_choose(&added.choice, report, rows);
    for (size_t i = 0; i < added.choice.columns.count; i++) {
        uint32_t column = added.choice.columns.items[i];
        table_column(table, ROLE_OPTIONAL,
                     heading_of(report->summary->columns.items[column].counter, added.compact));
    }
    return added;
}

static void marked_cell(struct table *table, double value, struct number_text number,
                        bool is_estimate)
{
    bool is_nothing = !(fabs(value) > 0);
    table_name(
        table, is_nothing ? STYLE_DIM : STYLE_PLAIN, 0,
        (struct name_parts){.lead = is_estimate && !is_nothing ? "~" : NULL, .name = number.text});
}

void counter_columns_cell(const struct counter_columns *columns, struct table *table,
                          const struct summary *summary, uint32_t column, double value,
                          bool is_estimate)
{
    enum counter_unit unit = summary->columns.items[column].counter->definition.unit;
    if (columns->compact && unit == UNIT_ITEMS && fabs(value) > 0)
        marked_cell(table, value, units_compact(value), is_estimate);
    else
        number_cell(table, value, unit, is_estimate);
}

void number_cell(struct table *table, double value, enum counter_unit unit, bool is_estimate)
{
    marked_cell(table, value, units_value(value, unit), is_estimate);
}

void share_cell(struct table *table, double share, bool is_estimate)
{
    marked_cell(table, share, units_share(share), is_estimate);
}

void time_cell(struct table *table, const struct stats *stats, double time, bool is_estimate)
{
    if (stats_is_too_short(stats) && time > 0)
        table_name(
            table, STYLE_DIM, 0,
            (struct name_parts){.lead = is_estimate ? "?~" : "?", .name = units_time(time).text});
    else
        number_cell(table, time, UNIT_NANOSECONDS, is_estimate);
}
