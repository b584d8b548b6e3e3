#include "layer/api/snapshot_value.h"

#include <inttypes.h>

#include "common/counters/values.h"
#include "layer/api/printer.h"
#include "layer/api/snapshot.h"
#include "layer/api/totals.h"

struct row_inputs {
    const struct plan *plan;
    const struct frame_tree *tree;
    const struct frame_row *row;
};

static bool is_collected(const struct plan *plan, const struct counter *counter)
{
    if (counter->definition.source == SOURCE_TIMESTAMPS)
        return plan_collects(plan, COUNTER_GPU_TIME_NS) ||
               plan_collects(plan, COUNTER_GPU_BUSY_PERCENT);
    return counter->definition.source == SOURCE_HOST || plan_collects(plan, counter->index);
}

/* The program did not ask for this work to be measured, so an absence is never its error. */
static struct counter_reading read_input(const void *context, uint32_t position,
                                         const struct counter *counter)
{
    (void)position;
    const struct row_inputs *inputs = context;
    const struct frame_tree *tree = inputs->tree;
    if (!is_collected(inputs->plan, counter))
        return (struct counter_reading){.status = VKTALLY_ERROR_COUNTER_NOT_ENABLED};
    if ((counter->definition.flags & COUNTER_FRAMES_ONLY) && inputs->row->index > 0)
        return (struct counter_reading){.status = VKTALLY_ERROR_FRAMES_ONLY};
    const struct scope_sums sums = {.layout = tree->layout,
                                    .counts = inputs->row->sum,
                                    .gpu_time = &inputs->row->time,
                                    .cpu_time = &tree->cpu_time};
    struct counter_value value = values_read(&sums, counter);
    return (struct counter_reading){value.reasons ? VKTALLY_NOT_MEASURED : VKTALLY_OK,
                                    value.reasons, value.bits};
}

vktally_value snapshot_value(const struct api_device *api, const struct frame_tree *tree,
                             const struct frame_row *row, const struct counter *counter)
{
    struct row_inputs inputs = {api->device->plan, tree, row};
    return totals_evaluate(api, counter, row->has_facts ? &row->facts : NULL, read_input, &inputs);
}

vktally_status api_snapshot_value(uint64_t device, uint64_t id, uint32_t row, uint32_t number,
                                  vktally_value *value)
{
    const struct api_device *api;
    const struct snapshot *snapshot = snapshot_find(device, id, &api);
    if (!snapshot)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!value)
        return api_fail_null(api, "`value`");
    if (row >= snapshot->row_count)
        return api_fail(api, VKTALLY_ERROR_INVALID_ARGUMENT, "use a row below %u, not %u",
                        snapshot->row_count, row);
    const struct counter *counter = api_device_counter(api, number);
    if (!counter)
        return VKTALLY_ERROR_UNKNOWN_COUNTER;
    *value = snapshot_value(api, snapshot->tree, snapshot->sources[row], counter);
    if (value->status < 0)
        handle_log(api, value->status, "'%s' has no value; %s", counter->definition.name,
                   value->status == VKTALLY_ERROR_FRAMES_ONLY
                       ? "read it from row 0"
                       : "add it, or its inputs, to the layer's `counters` setting");
    return value->status;
}

/* Whether the settings ask for the counter, or the program has defined it. */
static bool is_printed(const struct api_device *api, const struct counter *counter)
{
    return counter->index != COUNTER_GPU_TIME_NS &&
           (selection_is_enabled(api->device->selection, counter->index) ||
            (counter->definition.flags & COUNTER_USER_DEFINED));
}

static void print_values(struct printer *printer, const struct snapshot *snapshot, uint32_t row)
{
    const struct api_device *api = printer->api;
    const char *separator = ":";
    if (snapshot->rows[row].gpu_time.status >= 0) {
        printer_value(printer, separator, "gpu_time_ns", &snapshot->rows[row].gpu_time);
        separator = ",";
    }
    for (uint32_t number = 0; number < api->counter_count; number++) {
        const struct counter *counter = api_device_counter(api, number);
        if (!is_printed(api, counter))
            continue;
        vktally_value value = snapshot_value(api, snapshot->tree, snapshot->sources[row], counter);
        if (value.number == 0 && value.status != VKTALLY_NOT_MEASURED)
            continue;
        printer_value(printer, separator, counter->definition.name, &value);
        separator = ",";
    }
    printer_put(printer, "\n");
}

vktally_status api_snapshot_print(uint64_t device, uint64_t id, vktally_writer_ write, void *file)
{
    struct printer printer = {.write = write, .file = file};
    const struct snapshot *snapshot = snapshot_find(device, id, &printer.api);
    if (!snapshot)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!file)
        return api_fail_null(printer.api, "`file`");
    for (uint32_t i = 0; printer.status == VKTALLY_OK && i < snapshot->row_count; i++) {
        const vktally_row *row = &snapshot->rows[i];
        for (uint32_t level = 0; level < row->depth; level++)
            printer_put(&printer, "  ");
        printer_put(&printer, row->name);
        if (i == 0)
            printer_format(&printer, " %" PRIu64, snapshot->tree->id.number);
        if (row->calls > 1)
            printer_format(&printer, " x%u", row->calls);
        print_values(&printer, snapshot, i);
    }
    return printer.status;
}
