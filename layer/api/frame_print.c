/*
 * Prints a frame's results. The text goes to a callback in the public header, which calls fputs(),
 * so the layer never touches a FILE of the program's C library.
 */
#include <inttypes.h>
#include <stdarg.h>

#include "common/util/decimal.h"
#include "layer/api/frame_view.h"

struct frame_printer {
    const struct tag_collector *collector;
    vktally_writer_ write;
    void *file;
    vktally_status status;
};

static void put(struct frame_printer *printer, const char *text)
{
    if (printer->status == VKTALLY_OK && !printer->write(printer->file, text)) {
        printer->status =
            api_fail(tag_collector_api(printer->collector), VKTALLY_ERROR_WRITE_FAILED,
                     "check that the file is open for writing and the disk is not full");
    }
}

LOG_FORMAT(2) static void print(struct frame_printer *printer, const char *format, ...)
{
    char text[512];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    put(printer, text);
}

static void print_double(struct frame_printer *printer, double number)
{
    char text[DECIMAL_TEXT_SIZE];
    decimal_format(text, number, 3);
    put(printer, text);
}

static void print_value(struct frame_printer *printer, const vktally_value *value)
{
    if (!value->is_present)
        print(printer, "- (%s)",
              value->reason ? value->reason : vktally_status_text(value->status));
    else if (value->type == VKTALLY_TYPE_UINT64)
        print(printer, "%" PRIu64, value->exact.u64);
    else if (value->type == VKTALLY_TYPE_INT64)
        print(printer, "%" PRId64, value->exact.i64);
    else
        print_double(printer, value->exact.f64);
}

/* Finishes a line that already names its frame or tag. */
static void print_values(struct frame_printer *printer, uint32_t key, uint32_t occurrence)
{
    const struct api_device *api = tag_collector_api(printer->collector);
    const struct schedule *schedule = printer->collector->view->frame->schedule;
    struct totals *totals = frame_view_totals(printer->collector, key, occurrence);
    const char *separator = ":";
    for (uint32_t i = 0; totals && i < schedule->plan->entry_count; i++) {
        vktally_value value = totals_value(totals, schedule->entries[i]);
        if (value.status == VKTALLY_ERROR_FRAMES_ONLY)
            continue;
        print(printer, "%s %s ", separator,
              api_device_counter(api, value.counter)->definition.name);
        print_value(printer, &value);
        separator = ",";
    }
    put(printer, "\n");
    if (!totals)
        printer->status = api_fail_memory(api);
    totals_destroy(totals);
}

static struct frame_printer open_printer(uint64_t id, vktally_writer_ write, void *file)
{
    struct frame_printer printer = {.write = write, .file = file};
    printer.status = frame_view_find(id, &printer.collector);
    if (printer.collector && !file)
        printer.status = api_fail_null(tag_collector_api(printer.collector), "`file`");
    return printer;
}

vktally_status api_frame_print(uint64_t id, vktally_writer_ write, void *file)
{
    struct frame_printer printer = open_printer(id, write, file);
    if (printer.status != VKTALLY_OK)
        return printer.status;
    print(&printer, "frame %" PRIu64, printer.collector->view->frame->number);
    print_values(&printer, VKTALLY_NO_TAG, 0);
    return printer.status;
}

vktally_status api_tags_print(uint64_t id, vktally_writer_ write, void *file,
                              vktally_tag_namer namer, void *user)
{
    struct frame_printer printer = open_printer(id, write, file);
    for (uint32_t i = 0; printer.status == VKTALLY_OK && i < printer.collector->view->row_count;
         i++) {
        vktally_tag_info row = frame_view_row(printer.collector->view, i);
        const char *name = namer ? namer(user, row.tag) : NULL;
        for (uint32_t level = 0; level <= row.depth; level++)
            put(&printer, "  ");
        if (name || row.name)
            put(&printer, name ? name : row.name);
        else
            print(&printer, "tag %u", row.tag);
        if (row.occurrence > 0)
            print(&printer, "#%u", row.occurrence + 1);
        if (row.repeats > 1 && printer.collector->view->frame->repeats == VKTALLY_REPEATS_SUM)
            print(&printer, " x%u", row.repeats);
        print_values(&printer, printer.collector->view->rows[i]->id, row.occurrence);
    }
    return printer.status;
}
