#include "common/format/description.h"

#include <errno.h>
#include <inttypes.h>

#include "common/format/layout.h"
#include "common/os/os.h"

struct description_reader {
    struct capture_file *file;
    uint32_t shipped_count; /* the counters that this release has in every catalog */
    uint32_t formulas;
    bool has_run, is_complete;
    bool out_of_memory;
};

static char *keep_text(struct description_reader *reader, struct cursor *item)
{
    const char *text = take_text(item, CAPTURE_TEXT_MAX);
    char *copy = arena_copy_text(&reader->file->texts, text, CAPTURE_TEXT_MAX);
    reader->out_of_memory |= !copy;
    return copy;
}

/* Returns `fallback` for a value that a newer release has added. */
static uint32_t take_enum(struct description_reader *reader, struct cursor *item, uint32_t count,
                          uint32_t fallback)
{
    uint64_t value = take_varint(item);
    if (value < count)
        return (uint32_t)value;
    reader->file->unknown |= UNKNOWN_RUN_DETAILS;
    return fallback;
}

static void take_run(struct description_reader *reader, struct cursor *item)
{
    struct capture_info *info = &reader->file->info;
    reader->has_run = true;
    info->layer_version = keep_text(reader, item);
    /* Earlier layers stored the command line of a program that had written it over its name. */
    char *program = keep_text(reader, item);
    if (program)
        program[os_length_before_options(program)] = '\0';
    info->program = program;
    info->device_name = keep_text(reader, item);
    info->driver_name = keep_text(reader, item);
    info->driver_info = keep_text(reader, item);
    info->frame_label = keep_text(reader, item);
    info->pid = take_u32(item);
    info->start_ns = take_varint(item);
    info->start_unix_ns = take_varint(item);
    info->vendor_id = take_u32(item);
    info->device_id = take_u32(item);
    info->device_type = take_u32(item);
    info->driver_version = take_u32(item);
    info->api_version = take_u32(item);
    info->detail = take_enum(reader, item, DETAIL_COUNT, DETAIL_DRAW);
    info->frame_end = take_enum(reader, item, FRAME_END_COUNT, FRAME_END_COUNT);
    info->first_frame = take_varint(item);
    info->last_frame = take_varint(item);
    if (info->frame_end == FRAME_END_COUNT) {
        /* The range counts frames of the unknown kind, so it cannot be applied either. */
        info->frame_end = FRAME_END_AUTO;
        info->first_frame = 0;
        info->last_frame = UINT64_MAX;
    }
    info->pass_count = take_up_to(item, CATALOG_COUNTERS_MAX);
    info->draw_share_ppm = take_up_to(item, 1000000);
    info->budget_ppm = take_number_up_to(item, 1000000);
    info->keeps_calls = take_number(item) == 1;
    info->driver_id = (uint32_t)take_number(item);
}

static void take_queue(struct description_reader *reader, struct cursor *item)
{
    struct capture_file *file = reader->file;
    struct capture_queue queue;
    queue.family = take_u32(item);
    queue.index = take_u32(item);
    queue.flags = take_u32(item);
    queue.timestamp_bits = take_u32(item);
    queue.name = keep_text(reader, item);
    if (cursor_require(item, file->queues.count < CAPTURE_QUEUES_MAX))
        reader->out_of_memory |= !array_push(&file->queues, queue);
}

static void take_setting(struct description_reader *reader, struct cursor *item)
{
    struct capture_file *file = reader->file;
    struct capture_setting setting;
    setting.name = keep_text(reader, item);
    setting.value = keep_text(reader, item);
    if (file->settings.count == CAPTURE_SETTINGS_MAX)
        file->unknown |= UNKNOWN_RUN_DETAILS;
    else
        reader->out_of_memory |= !array_push(&file->settings, setting);
}

static void take_counter(struct description_reader *reader, struct cursor *item)
{
    struct capture_file *file = reader->file;
    struct counter_definition stored;
    stored.name = take_text(item, CAPTURE_TEXT_MAX);
    stored.driver_name = take_text(item, CAPTURE_TEXT_MAX);
    stored.category = take_text(item, CAPTURE_TEXT_MAX);
    stored.description = take_text(item, CAPTURE_TEXT_MAX);
    stored.formula = take_text(item, CAPTURE_TEXT_MAX);
    stored.group =
        take_enum(reader, item, GROUP_COUNT, *stored.formula ? GROUP_DERIVED : GROUP_HARDWARE);
    stored.source = take_enum(reader, item, SOURCE_COUNT, SOURCE_HARDWARE);
    stored.unit = take_enum(reader, item, UNIT_COUNT, UNIT_GENERIC);
    stored.type = take_enum(reader, item, TYPE_COUNT, TYPE_COUNT);
    stored.merge = take_enum(reader, item, MERGE_COUNT, MERGE_NONE);
    stored.flags = take_u32(item);
    stored.families = take_u32(item);
    for (size_t i = 0; i < sizeof(stored.uuid); i++)
        stored.uuid[i] = take_byte(item);

    reader->formulas += stored.formula[0] != '\0';
    if (!cursor_require(item, !item->bad && file->counters.count < CATALOG_COUNTERS_MAX &&
                                  reader->formulas <= DESCRIPTION_FORMULAS_MAX))
        return;

    /*
     * A measured counter that is neither shipped nor a hardware counter is stored in a way that
     * only a newer release can read. The catalog refuses one whose type or formula is unknown.
     * Neither gets a column.
     */
    bool is_readable = stored.source == SOURCE_HARDWARE || *stored.formula ||
                       catalog_find(file->catalog, stored.name, NULL) < reader->shipped_count;
    uint32_t index;
    struct counter_error error = {0};
    if (!is_readable || !catalog_restore(file->catalog, &stored, &index, &error)) {
        reader->out_of_memory |= error.status == COUNTER_NO_MEMORY;
        file->unknown |= UNKNOWN_COUNTERS;
        index = COUNTER_NONE;
    }
    reader->out_of_memory |= !array_push(&file->counters, index);
}

static void take_columns(struct description_reader *reader, struct cursor *item)
{
    struct capture_file *file = reader->file;
    for (uint32_t left = take_up_to(item, CATALOG_COUNTERS_MAX); left > 0; left--) {
        uint32_t stored = take_u32(item);
        if (!cursor_require(item, stored < file->counters.count))
            return;
        if (file->counters.items[stored] != COUNTER_NONE)
            reader->out_of_memory |= !array_push(&file->columns, file->counters.items[stored]);
    }
    reader->is_complete = cursor_require(item, reader->has_run);
}

static void take_cpu_counters(struct description_reader *reader, struct cursor *item)
{
    struct capture_file *file = reader->file;
    for (uint32_t left = take_up_to(item, CATALOG_COUNTERS_MAX); left > 0 && !item->bad; left--) {
        const char *name = take_text(item, CAPTURE_TEXT_MAX);
        uint32_t counter = 0;
        while (counter < CPU_COUNTER_COUNT && strcmp(name, cpu_counter_name(counter)) != 0)
            counter++;
        if (counter < CPU_COUNTER_COUNT)
            file->info.undeclared_cpu_counters &= ~(UINT32_C(1) << counter);
        else
            file->unknown |= UNKNOWN_COUNTERS;
        reader->out_of_memory |= !array_push(&file->cpu_counters, counter);
    }
}

static void take_origin(struct description_reader *reader, struct cursor *item)
{
    struct capture_origin *origin = &reader->file->info.origin;
    origin->sequence = take_count(item);
    take_position(item, &origin->position);
    take_position(item, &origin->last_work);
    take_position(item, &origin->last_call);
    origin->last_call_ns = take_number(item);
    take_position_extension(item, &origin->position);
    take_position_extension(item, &origin->last_work);
    take_position_extension(item, &origin->last_call);
}

static void take_frame_end(struct description_reader *reader, struct cursor *item)
{
    struct capture_info *info = &reader->file->info;
    info->frame_window = take_number_up_to(item, WINDOWS_MAX);
    info->counts_label_matches = take_number(item) != 0;
}

/* A newer release may add items, and fields at the end of an item. Returns false for damage. */
static bool take_items(struct description_reader *reader, struct cursor payload)
{
    static void (*const takers[])(struct description_reader *, struct cursor *) = {
        [DESCRIPTION_RUN] = take_run,         [DESCRIPTION_QUEUE] = take_queue,
        [DESCRIPTION_SETTING] = take_setting, [DESCRIPTION_COUNTER] = take_counter,
        [DESCRIPTION_COLUMNS] = take_columns, [DESCRIPTION_CPU_COUNTERS] = take_cpu_counters,
        [DESCRIPTION_ORIGIN] = take_origin,   [DESCRIPTION_FRAME_END] = take_frame_end,
    };
    while (cursor_has_more(&payload) && !reader->is_complete && !reader->out_of_memory) {
        struct cursor item = take_block(&payload);
        uint64_t type = take_varint(&item);
        if (type < ARRAY_LENGTH(takers) && takers[type])
            takers[type](reader, &item);
        else
            reader->file->unknown |= UNKNOWN_RUN_DETAILS;
        if (item.bad)
            return false;
    }
    return true;
}

bool description_read(struct capture_file *file, uint8_t *buffer, struct capture_error *error)
{
    struct description_reader reader = {.file = file};
    file->catalog = catalog_create(NULL);
    if (!file->catalog)
        return capture_fail_memory(error);
    reader.shipped_count = catalog_count(file->catalog);

    file->info.undeclared_cpu_counters = (UINT32_C(1) << CPU_COUNTER_COUNT) - 1;
    /* Version 1 does not declare its CPU counters, and always has these two. */
    if (file->header.version == 1)
        file->info.undeclared_cpu_counters &= ~(1U << CPU_DRAWS | 1U << CPU_DISPATCHES);

    for (file->body = FILE_HEADER_SIZE; !reader.is_complete;) {
        struct chunk_header header;
        enum chunk_result result = capture_file_chunk(file, file->body, &header, buffer);
        if (result == CHUNK_UNREADABLE)
            return capture_fail(error, CAPTURE_FAULT_UNREADABLE, "%s", strerror(errno));
        if (result == CHUNK_SHORT)
            return capture_fail(error, CAPTURE_FAULT_EMPTY,
                                "the capture is cut short before its first record");
        bool valid = result == CHUNK_WHOLE && file->body < DESCRIPTION_SIZE_MAX &&
                     (header.type == CHUNK_DESCRIPTION
                          ? take_items(&reader, cursor_over(buffer, header.size))
                          : header.type >= CHUNK_TYPE_FIRST_UNKNOWN);
        if (reader.out_of_memory)
            return capture_fail_memory(error);
        if (!valid)
            return capture_fail(error, CAPTURE_FAULT_UNREADABLE,
                                "the capture is damaged in the chunk at byte %" PRIu64
                                ", before its first record",
                                file->body);
        file->unknown |= header.type == CHUNK_DESCRIPTION ? 0 : UNKNOWN_CHUNKS;
        file->body += CHUNK_HEADER_SIZE + header.size;
    }

    struct capture_info *info = &file->info;
    info->queue_count = (uint32_t)file->queues.count;
    info->queues = file->queues.items;
    info->setting_count = (uint32_t)file->settings.count;
    info->settings = file->settings.items;
    info->column_count = (uint32_t)file->columns.count;
    info->columns = file->columns.items;
    info->catalog = file->catalog;
    return true;
}
