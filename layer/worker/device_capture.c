#include "layer/worker/device_capture.h"

#include "common/counters/counter_list.h"
#include "common/model/frame_label.h"
#include "common/os/os.h"
#include "layer/device/device.h"
#include "layer/submit/queue.h"

static bool list_queues(struct capture_info *info, const struct queue *queues, uint32_t count,
                        struct arena *arena)
{
    struct capture_queue *listed = arena_alloc(arena, count * sizeof(*listed));
    for (uint32_t i = 0; listed && i < count; i++) {
        const struct queue *queue = &queues[i];
        listed[i] = (struct capture_queue){
            .family = queue->family->index,
            .index = queue->index_in_family,
            .flags = queue->family->flags,
            .timestamp_bits = queue->family->timestamp_bits,
            .name = arena_copy_text(arena, given_name_or(&queue->name, ""), SCOPE_NAME_MAX),
        };
    }
    info->queue_count = count;
    info->queues = listed;
    return listed != NULL;
}

static bool list_settings(struct capture_info *info, const struct settings *values,
                          struct arena *arena)
{
    struct capture_setting *settings = arena_alloc(arena, SETTING_COUNT * sizeof(*settings));
    for (enum setting_id id = 0; settings && id < SETTING_COUNT; id++) {
        char text[SETTING_VALUE_MAX + 1];
        settings_format(values, id, text);
        settings[id].name = settings_table[id].name;
        settings[id].value = arena_copy_text(arena, text, SETTING_VALUE_MAX);
    }
    info->setting_count = SETTING_COUNT;
    info->settings = settings;
    info->detail = values->detail;
    info->frame_end = values->frame_end;
    info->frame_label = values->frame_end_label;
    info->counts_label_matches = frame_label_has_wildcard(values->frame_end_label);
    info->frame_window = values->frame_end_window;
    info->first_frame = values->frames.first;
    info->last_frame = values->frames.last;
    info->draw_share_ppm = (uint32_t)(values->draw_share * 1e6 + 0.5);
    info->budget_ppm = (uint32_t)(values->budget * 1e6 + 0.5);
    return settings != NULL;
}

/*
 * A counter that the device lacks gets an empty column only where the user would miss it: if the
 * settings name it, or if the device lacks its whole group. For example, the mesh counters get no
 * column in a program that has not enabled mesh shaders.
 */
static bool is_column(const struct device *device, uint32_t index)
{
    const struct counter *counter = catalog_at(device->catalog, index);
    if (!selection_is_requested(device->selection, index))
        return plan_collects(device->plan, index);
    if (counter_is_offered(counter) || (counter->definition.flags & COUNTER_USER_DEFINED) ||
        counter_list_contains(device->catalog, device->settings->counters,
                              counter->definition.name))
        return true;
    for (uint32_t i = 0; i < catalog_count(device->catalog); i++) {
        const struct counter *other = catalog_at(device->catalog, i);
        if (other->definition.group == counter->definition.group && counter_is_offered(other) &&
            !(other->definition.flags & COUNTER_FRAMES_ONLY))
            return false;
    }
    return true;
}

static bool list_columns(struct capture_info *info, const struct device *device,
                         struct arena *arena)
{
    uint32_t count = catalog_count(device->catalog);
    uint32_t *columns = arena_alloc(arena, count * sizeof(*columns));
    for (uint32_t i = 0; columns && i < count; i++) {
        if (is_column(device, i))
            columns[info->column_count++] = i;
    }
    info->catalog = device->catalog;
    info->columns = columns;
    info->pass_count = device->plan->pass_count;
    return columns != NULL;
}

struct capture_writer *device_capture_open(struct device *device, const struct queue *queues,
                                           uint32_t queue_count,
                                           const struct capture_target *target,
                                           const struct capture_start *start)
{
    uint64_t age_ns = os_monotonic_ns() - device->created_ns;
    char program[OS_PROGRAM_NAME_SIZE];
    os_program_name(program);
    struct capture_info info = {
        .program = program,
        .pid = os_process_id(),
        .start_ns = device->created_ns,
        .start_unix_ns = os_unix_time_ns() - age_ns,
        .device_name = device->properties.deviceName,
        .vendor_id = device->properties.vendorID,
        .device_id = device->properties.deviceID,
        .device_type = device->properties.deviceType,
        .driver_name = device->driver.driverName,
        .driver_info = device->driver.driverInfo,
        .driver_id = device->driver_id,
        .driver_version = device->properties.driverVersion,
        .api_version = device->properties.apiVersion,
        .keeps_calls = device->calls.enabled,
    };
    struct arena arena = {.from_reserve = true};
    struct capture_writer *writer = NULL;
    if (list_queues(&info, queues, queue_count, &arena) &&
        list_settings(&info, device->settings, &arena) && list_columns(&info, device, &arena)) {
        if (start)
            info.origin = start->origin;
        if (start && start->first_frame > info.first_frame && start->first_frame <= info.last_frame)
            info.first_frame = start->first_frame;
        writer = capture_writer_create_at(target, &info);
    } else {
        log_warn("out of memory; no capture is written");
    }
    arena_finish(&arena);
    return writer;
}

void device_capture_write_cost(struct device *device, struct capture_writer *writer,
                               uint64_t worker_cpu_ns)
{
    struct layer_cost cost = {
        .worker_cpu_ns = worker_cpu_ns,
        .submit_cpu_ns = device->cost.submit_cpu_ns,
        .host_bytes = memory_peak(),
        .device_bytes = device->cost.device_bytes,
        .query_slots = device->cost.query_slots,
        .submits = device->cost.submits,
        .dropped_samples = device->cost.dropped_samples,
        .host_image_copies = device->cost.host_image_copies,
    };
    frames_describe_cost(&device->frames, &cost);
    capture_writer_cost(writer, &cost);
}
