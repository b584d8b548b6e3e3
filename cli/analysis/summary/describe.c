#include "cli/analysis/summary/describe.h"

#include "cli/support/devices.h"
#include "common/counters/driver.h"
#include "common/counters/shipped.h"

static bool copy_info(struct summary *summary, const struct capture_info *info)
{
    char driver[DRIVER_TEXT_SIZE];
    driver_text(info->driver_name, info->driver_info, info->driver_version, driver);
    summary->program = summary_keep(summary, info->program);
    summary->device = summary_keep(summary, info->device_name);
    summary->driver = summary_keep(summary, driver);
    summary->detail = info->detail;
    summary->draw_share = info->detail == DETAIL_DRAW ? info->draw_share_ppm / 1e6 : 1;
    summary->has_budget = info->budget_ppm > 0;
    summary->counts_vary = driver_counts_vary(info->driver_id);
    summary->pass_count = info->pass_count;
    for (uint32_t i = 0; i < info->setting_count; i++) {
        struct summary_setting setting = {summary_keep(summary, info->settings[i].name),
                                          summary_keep(summary, info->settings[i].value)};
        if (!setting.name || !setting.value || !array_push(&summary->settings, setting))
            return false;
    }
    return summary->program && summary->device && summary->driver;
}

static bool copy_rules(struct summary *summary, const struct summary_options *options)
{
    const struct renames *renames = &options->scopes.renames;
    summary->names = options->names;
    for (size_t i = 0; summary->names == NAMES_MERGED && i < renames->rules.count; i++) {
        const char *rule = summary_keep(summary, renames->rules.items[i].text);
        if (!rule || !array_push(&summary->renames, rule))
            return false;
    }
    return true;
}

/* Adds either the stream's measured columns or its derived ones. */
static bool add_columns(struct summary *summary, const struct scope_stream *stream,
                        uint32_t *stream_columns, bool derived)
{
    const struct scope_column *columns = scope_stream_columns(stream);
    for (uint32_t i = 0; i < scope_stream_column_count(stream); i++) {
        const struct scope_column *column = &columns[i];
        if ((column->counter->formula != NULL) != derived || column->counter->is_shadowed ||
            !(column->shown || column->collected || i < COLUMN_FIXED_COUNT))
            continue;
        uint32_t counter = catalog_find(summary->catalog, column->counter->definition.name, NULL);
        /* A --define has taken its name. */
        if (shipped_is_added(column->counter->index) && counter != column->counter->index)
            continue;
        stream_columns[summary->columns.count] = i;
        if (counter == COUNTER_NONE ||
            !summary_add_column(summary, counter, column->shown, column->collected))
            return false;
    }
    return true;
}

/*
 * The summary gets a catalog of its own, because it outlives the stream. Measured counters are
 * copied first, since formulas refer to them.
 */
static bool copy_counters(struct summary *summary, const struct scope_stream *stream,
                          const struct summary_options *options, uint32_t *stream_columns,
                          struct counter_error *error)
{
    const struct catalog *catalog = scope_stream_info(stream)->catalog;
    for (int derived = 0; derived < 2; derived++) {
        for (uint32_t i = 0, index; i < catalog_count(catalog); i++) {
            const struct counter *counter = catalog_at(catalog, i);
            if ((counter->formula != NULL) == derived &&
                !catalog_restore(summary->catalog, &counter->definition, &index, error))
                return false;
        }
    }
    const char *definitions = options->scopes.definitions;
    if (definitions && !catalog_define(summary->catalog, definitions, error))
        return false;
    return (add_columns(summary, stream, stream_columns, false) &&
            add_columns(summary, stream, stream_columns, true) &&
            summary_add_derived(summary, !options->means_only)) ||
           counter_fail_memory(error);
}

bool summary_describe_run(struct summary *summary, const struct scope_stream *stream,
                          const struct summary_options *options, uint32_t *stream_columns,
                          struct counter_error *error)
{
    if (!copy_info(summary, scope_stream_info(stream)) || !copy_rules(summary, options))
        return counter_fail_memory(error);
    return copy_counters(summary, stream, options, stream_columns, error);
}
