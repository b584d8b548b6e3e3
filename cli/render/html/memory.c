/* The heaps over time, their peaks and the largest resources, for the page. */
#include "cli/analysis/memory/wording.h"
#include "cli/render/html/parts.h"
#include "cli/render/text/memory_table.h"

static void put_total(struct json_writer *json, const struct memory_usage *usage, size_t total)
{
    const struct memory_peak *peak = &usage->peaks[total];
    char name[MEMORY_TOTAL_NAME_SIZE];
    memory_table_name_total(name, usage, total);
    json_begin_object(json, NULL);
    json_put_string(json, "name", name);
    json_put_unsigned(json, "allocated", peak->bytes);
    json_put_unsigned(json, "occupied", peak->occupied_bytes);
    json_put_unsigned(json, "at", peak->time.from_ns - usage->start_ns);
    if (total < MEMORY_HEAPS_MAX) {
        const struct heap_budget *budget = &usage->budgets[total];
        json_put_unsigned(json, "size", usage->heaps.heaps[total].size);
        if (budget->budget > 0)
            json_put_unsigned(json, "budget", budget->budget);
    }
    json_begin_array(json, "history");
    for (size_t slot = 0; slot < MEMORY_HISTORY_SLOTS; slot++)
        json_put_double(json, NULL,
                        usage->history.is_known[slot] ? (double)usage->history.bytes[slot][total]
                                                      : SUMMARY_ABSENT);
    json_end(json);
    json_end(json);
}

static void put_resource(struct json_writer *json, const struct large_resource *resource)
{
    struct text text = {0};
    json_begin_object(json, NULL);
    json_put_string(json, "name", resource->object.name ? resource->object.name : "");
    memory_add_description(&text, &resource->object);
    text_add(&text, resource->is_imported ? ", imported" : "");
    html_put_text(json, "description", &text);
    json_put_unsigned(json, "each", resource->bytes);
    json_put_unsigned(json, "made", resource->count);
    json_put_unsigned(json, "heap", resource->heap);
    memory_add_main_usage(&text, &resource->object);
    html_put_text(json, "usage", &text);
    json_end(json);
}

static void put_time_axis(struct json_writer *json, const struct memory_usage *usage)
{
    const struct memory_history *history = &usage->history;
    json_put_signed(json, "from", (int64_t)(history->from_ns - usage->start_ns));
    json_put_unsigned(json, "slot", history->slot_ns);
    json_begin_array(json, "frameEnds");
    for (size_t i = 0; i < history->frame_end_count; i++) {
        json_begin_array(json, NULL);
        json_put_unsigned(json, NULL, history->frame_ends[i].frame);
        json_put_signed(json, NULL, (int64_t)(history->frame_ends[i].time_ns - usage->start_ns));
        json_end(json);
    }
    json_end(json);
}

void html_put_memory(struct json_writer *json, const struct memory_usage *usage)
{
    if (!usage || !usage->has_figures) {
        json_put_null(json, "memory");
        return;
    }
    json_begin_object(json, "memory");
    json_put_unsigned(json, "peak", usage->peaks[MEMORY_TOTAL_ALL].bytes);
    put_time_axis(json, usage);
    json_begin_array(json, "totals");
    for (size_t total = 0; total < MEMORY_TOTAL_COUNT; total++) {
        if (memory_table_has_row(usage, total))
            put_total(json, usage, total);
    }
    json_end(json);
    json_begin_array(json, "largest");
    for (size_t i = 0; i < usage->largest_count; i++)
        put_resource(json, &usage->largest[i]);
    json_end(json);
    json_end(json);
}
