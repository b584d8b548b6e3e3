/* Prints the results of a collector's frame. */
#include <inttypes.h>

#include "layer/api/frame_view.h"
#include "layer/api/printer.h"

/* Finishes a line that already names its frame or tag. */
static void print_values(struct printer *printer, const struct tag_collector *collector,
                         uint32_t key, uint32_t occurrence)
{
    const struct api_device *api = printer->api;
    const struct schedule *schedule = collector->view->frame->schedule;
    struct totals *totals = frame_view_totals(collector, key, occurrence);
    const char *separator = ":";
    for (uint32_t i = 0; totals && i < schedule->plan->entry_count; i++) {
        vktally_value value = totals_value(totals, schedule->entries[i]);
        if (value.status == VKTALLY_ERROR_FRAMES_ONLY)
            continue;
        printer_value(printer, separator, api_device_counter(api, value.counter)->definition.name,
                      &value);
        separator = ",";
    }
    printer_put(printer, "\n");
    if (!totals)
        printer->status = api_fail_memory(api);
    totals_destroy(totals);
}

static struct printer open_printer(uint64_t id, vktally_writer_ write, void *file,
                                   const struct tag_collector **collector)
{
    *collector = NULL;
    struct printer printer = {.write = write, .file = file};
    printer.status = frame_view_find(id, collector);
    printer.api = *collector ? tag_collector_api(*collector) : NULL;
    if (*collector && !file)
        printer.status = api_fail_null(printer.api, "`file`");
    return printer;
}

vktally_status api_frame_print(uint64_t id, vktally_writer_ write, void *file)
{
    const struct tag_collector *collector;
    struct printer printer = open_printer(id, write, file, &collector);
    if (printer.status != VKTALLY_OK)
        return printer.status;
    printer_format(&printer, "frame %" PRIu64, collector->view->frame->number);
    print_values(&printer, collector, VKTALLY_NO_TAG, 0);
    return printer.status;
}

vktally_status api_tags_print(uint64_t id, vktally_writer_ write, void *file,
                              vktally_tag_namer namer, void *user)
{
    const struct tag_collector *collector;
    struct printer printer = open_printer(id, write, file, &collector);
    for (uint32_t i = 0; printer.status == VKTALLY_OK && i < collector->view->row_count; i++) {
        vktally_tag_info row = frame_view_row(collector->view, i);
        const char *name = namer ? namer(user, row.tag) : NULL;
        for (uint32_t level = 0; level <= row.depth; level++)
            printer_put(&printer, "  ");
        if (name || row.name)
            printer_put(&printer, name ? name : row.name);
        else
            printer_format(&printer, "tag %u", row.tag);
        if (row.occurrence > 0)
            printer_format(&printer, "#%u", row.occurrence + 1);
        if (row.repeats > 1 && collector->view->frame->repeats == VKTALLY_REPEATS_SUM)
            printer_format(&printer, " x%u", row.repeats);
        print_values(&printer, collector, collector->view->rows[i]->id, row.occurrence);
    }
    return printer.status;
}
