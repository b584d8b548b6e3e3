#include "common/format/writer.h"

#include <errno.h>

#include "common/counters/shipped.h"
#include "common/format/encoder.h"
#include "common/format/unordered_encoder.h"
#include "common/util/log.h"
#include "common/util/memory.h"

/* More than any item of the description needs. The largest is a full list of columns. */
#define DESCRIPTION_ITEM_ROOM (CHUNK_PAYLOAD_MAX / 2)
/* This much of the disk stays free, or half of what was free at the start if that is less. */
#define DISK_RESERVE (UINT64_C(256) << 20)
/* A capture ends when the reader of its pipe is this far behind. */
#define BACKLOG_MAX (UINT64_C(32) << 20)
/* Enough for the headers of the pending chunks, and for those of windows, cost and the end. */
#define LAST_CHUNKS_ROOM 2048

struct capture_writer {
    struct output_file file;
    struct capture_sink sink;
    struct capture_outcome *outcome;
    uint64_t max_size, disk_reserve;
    /* The size at which the file would leave only the reserve, or fill a pipe's backlog. */
    uint64_t output_limit;
    bool has_ended;             /* the end chunk is written, if only to the backlog */
    enum capture_ending ending; /* if it is full */
    bool refuses_unordered;     /* a thread record did not fit, so no later one is taken */
    uint32_t counter_count;
    uint64_t start_ns;
    uint16_t seen;                 /* enum chunk_flag */
    struct frame_position windows; /* after the latest submit or present */
    bool has_new_windows;
    bool has_cost;
    struct layer_cost cost;
    struct encoder encoder;
    /*
     * Every chunk is assembled here. In between, objects and thread records collect in its payload,
     * so they must be written before a chunk of another type is assembled.
     */
    size_t unordered_size;
    uint8_t chunk[CHUNK_HEADER_SIZE + CHUNK_PAYLOAD_MAX];
};

static uint8_t *payload_of(struct capture_writer *writer)
{
    return writer->chunk + CHUNK_HEADER_SIZE;
}

uint64_t capture_disk_reserve(uint64_t free_bytes)
{
    return free_bytes / 2 < DISK_RESERVE ? free_bytes / 2 : DISK_RESERVE;
}

static void measure_output(struct capture_writer *writer)
{
    if (writer->file.output.is_pipe) {
        writer->output_limit = writer->file.output.size + BACKLOG_MAX;
        return;
    }
    uint64_t free_bytes = os_output_free_space(&writer->file.output);
    uint64_t usable = free_bytes > writer->disk_reserve ? free_bytes - writer->disk_reserve : 0;
    writer->output_limit =
        free_bytes == UINT64_MAX ? UINT64_MAX : output_file_size(&writer->file) + usable;
}

static uint64_t size_limit(const struct capture_writer *writer)
{
    return writer->max_size < writer->output_limit ? writer->max_size : writer->output_limit;
}

static bool has_room(const struct capture_writer *writer, uint64_t size)
{
    uint64_t pending = writer->unordered_size + encoder_size(&writer->encoder);
    return output_file_size(&writer->file) + pending + size + LAST_CHUNKS_ROOM <=
           size_limit(writer);
}

static enum capture_ending ending_at_limit(const struct capture_writer *writer)
{
    if (size_limit(writer) == writer->max_size)
        return ENDING_AT_MAX_SIZE;
    return writer->file.output.is_pipe ? ENDING_AT_SLOW_READER : ENDING_AT_FULL_DISK;
}

static const char *why_full(const struct capture_writer *writer)
{
    static const char *const reasons[] = {
        [ENDING_AT_MAX_SIZE] = "it has reached max_size",
        [ENDING_AT_FULL_DISK] = "the disk is nearly full",
        [ENDING_AT_SLOW_READER] = "the pipe's reader has fallen too far behind",
    };
    return reasons[ending_at_limit(writer)];
}

/* Returns false if the writer is full, or has become so because `size` more bytes do not fit. */
static bool claim_room(struct capture_writer *writer, uint64_t size)
{
    if (!writer->ending && !has_room(writer, size + CAPTURE_END_ROOM)) {
        writer->ending = ending_at_limit(writer);
        writer->file.problem = why_full(writer);
        log_warn("ending the capture %s here: %s", writer->file.path, writer->file.problem);
    }
    return !writer->ending;
}

static bool is_open(const struct capture_writer *writer)
{
    return writer && !writer->has_ended &&
           (writer->sink.take_chunk || output_file_is_open(&writer->file));
}

/* Writes the payload up to `end`. It keeps errno, since the caller may be a program's thread. */
static void write_chunk(struct capture_writer *writer, enum chunk_type type, const uint8_t *end)
{
    int saved_errno = errno;
    struct chunk_header header = {
        .type = type,
        .flags = writer->seen,
        .size = (uint32_t)(end - payload_of(writer)),
    };
    if (!writer->sink.take_chunk) {
        chunk_seal(writer->chunk, header, &writer->file.header, output_file_size(&writer->file));
        output_file_write(&writer->file, writer->chunk, CHUNK_HEADER_SIZE + header.size);
        measure_output(writer);
    } else if (type != CHUNK_WINDOWS) {
        writer->sink.take_chunk(writer->sink.context, type, payload_of(writer), header.size);
    }
    errno = saved_errno;
}

static uint8_t *put_description_text(uint8_t *at, const char *text)
{
    return text ? put_text(at, text, strnlen(text, CAPTURE_TEXT_MAX)) : put_text(at, "", 0);
}

static uint8_t *put_run(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    (void)index;
    const char *texts[] = {VKTALLY_VERSION,   info->program,     info->device_name,
                           info->driver_name, info->driver_info, info->frame_label};
    const uint64_t numbers[] = {
        info->pid,        info->start_ns,       info->start_unix_ns,  info->vendor_id,
        info->device_id,  info->device_type,    info->driver_version, info->api_version,
        info->detail,     info->frame_end,      info->first_frame,    info->last_frame,
        info->pass_count, info->draw_share_ppm, info->budget_ppm,     info->keeps_calls,
        info->driver_id,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        at = put_description_text(at, texts[i]);
    return put_varints(at, numbers, ARRAY_LENGTH(numbers));
}

static uint8_t *put_queue(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    const struct capture_queue *queue = &info->queues[index];
    at = put_varint(at, queue->family);
    at = put_varint(at, queue->index);
    at = put_varint(at, queue->flags);
    at = put_varint(at, queue->timestamp_bits);
    return put_description_text(at, queue->name);
}

static uint8_t *put_setting(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    at = put_description_text(at, info->settings[index].name);
    return put_description_text(at, info->settings[index].value);
}

static uint8_t *put_counter(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    const struct counter_definition *counter = &catalog_at(info->catalog, index)->definition;
    const char *texts[] = {counter->name, counter->driver_name, counter->category,
                           counter->description, counter->formula};
    const uint64_t numbers[] = {counter->group, counter->source, counter->unit,    counter->type,
                                counter->merge, counter->flags,  counter->families};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        at = put_description_text(at, texts[i]);
    at = put_varints(at, numbers, ARRAY_LENGTH(numbers));
    return mempcpy(at, counter->uuid, sizeof(counter->uuid));
}

/*
 * The group `shader` is described only if something refers to it. Other captures stay as small as
 * they were, and have no counter that an older tool would warn about.
 */
static bool omits_shader_counters(const struct capture_info *info)
{
    for (uint32_t i = 0; info->catalog && i < info->column_count; i++) {
        if (info->columns[i] >= SHIPPED_FIRST_SHADER && info->columns[i] < shipped_count())
            return false;
    }
    for (uint32_t i = shipped_count(); info->catalog && i < catalog_count(info->catalog); i++) {
        if (catalog_uses_source(info->catalog, i, SOURCE_SHADER))
            return false;
    }
    return info->catalog != NULL;
}

static uint8_t *put_columns(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    (void)index;
    uint32_t count = info->column_count <= CATALOG_COUNTERS_MAX ? info->column_count : 0;
    bool omits_shaders = omits_shader_counters(info);
    at = put_varint(at, count);
    for (uint32_t i = 0; i < count; i++)
        at = put_varint(at, stored_counter_number(omits_shaders, info->columns[i]));
    return at;
}

static uint8_t *put_cpu_counters(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    (void)info;
    (void)index;
    at = put_varint(at, CPU_COUNTER_COUNT);
    for (enum cpu_counter counter = 0; counter < CPU_COUNTER_COUNT; counter++)
        at = put_description_text(at, cpu_counter_name(counter));
    return at;
}

static uint8_t *put_origin(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    (void)index;
    at = put_varint(at, info->origin.sequence);
    at = put_position(at, &info->origin.position);
    at = put_position(at, &info->origin.last_work);
    at = put_position(at, &info->origin.last_call);
    at = put_varint(at, info->origin.last_call_ns);
    if (!has_position_extension(&info->origin.position))
        return at;
    at = put_position_extension(at, &info->origin.position);
    at = put_position_extension(at, &info->origin.last_work);
    return put_position_extension(at, &info->origin.last_call);
}

static uint8_t *put_frame_end(uint8_t *at, const struct capture_info *info, uint32_t index)
{
    (void)index;
    return put_varint(put_varint(at, info->frame_window), info->counts_label_matches);
}

static void write_description(struct capture_writer *writer, const struct capture_info *info)
{
    const struct {
        enum description_item item;
        uint32_t count;
        uint8_t *(*put)(uint8_t *at, const struct capture_info *info, uint32_t index);
    } lists[] = {
        {DESCRIPTION_RUN, 1, put_run},
        {DESCRIPTION_QUEUE, info->queue_count, put_queue},
        {DESCRIPTION_SETTING, info->setting_count, put_setting},
        {DESCRIPTION_COUNTER, info->catalog ? catalog_count(info->catalog) : 0, put_counter},
        {DESCRIPTION_CPU_COUNTERS, 1, put_cpu_counters},
        {DESCRIPTION_ORIGIN, 1, put_origin},
        {DESCRIPTION_FRAME_END, info->frame_window || info->counts_label_matches, put_frame_end},
        {DESCRIPTION_COLUMNS, 1, put_columns},
    };
    uint8_t *at = payload_of(writer);
    for (size_t list = 0; list < ARRAY_LENGTH(lists); list++) {
        for (uint32_t i = 0; i < lists[list].count; i++) {
            if (lists[list].item == DESCRIPTION_COUNTER && writer->encoder.omits_shader_counters &&
                catalog_at(info->catalog, i)->definition.group == GROUP_SHADER)
                continue;
            if (lists[list].item == DESCRIPTION_COUNTER &&
                counter_is_from_calls(catalog_at(info->catalog, i)))
                continue;
            if (at - payload_of(writer) > CHUNK_PAYLOAD_MAX - DESCRIPTION_ITEM_ROOM) {
                write_chunk(writer, CHUNK_DESCRIPTION, at);
                at = payload_of(writer);
            }
            uint8_t *block = at;
            at = lists[list].put(put_varint(block + 4, lists[list].item), info, i);
            put_block_size(block, at);
        }
    }
    write_chunk(writer, CHUNK_DESCRIPTION, at);
}

static void report_outcome(const struct capture_writer *writer)
{
    if (!writer->outcome)
        return;
    memcpy(writer->outcome->path, writer->file.path, PATH_MAX);
    writer->outcome->problem = writer->file.problem;
}

static bool open_target(struct capture_writer *writer, const struct capture_target *target,
                        uint32_t nonce)
{
    writer->max_size = writer->output_limit = UINT64_MAX;
    writer->file.output.file = OS_NO_FILE;
    writer->sink = target->sink;
    if (writer->sink.take_chunk)
        return true;
    writer->outcome = target->outcome;
    writer->max_size = target->max_size ? target->max_size : UINT64_MAX;
    if (!output_file_open(&writer->file, &target->output, nonce))
        return false;
    writer->disk_reserve = target->disk_reserve
                               ? target->disk_reserve
                               : capture_disk_reserve(os_output_free_space(&writer->file.output));
    return true;
}

struct capture_writer *capture_writer_create_at(const struct capture_target *target,
                                                const struct capture_info *info)
{
    int saved_errno = errno;
    struct capture_writer *writer = memory_alloc(1, sizeof(*writer));
    if (!writer) {
        log_warn("cannot write the capture: out of memory");
    } else if (open_target(writer, target, (uint32_t)info->start_unix_ns)) {
        writer->start_ns = info->start_ns;
        writer->counter_count = info->catalog ? catalog_count(info->catalog) : CATALOG_COUNTERS_MAX;
        writer->encoder.omits_shader_counters = omits_shader_counters(info);
        write_description(writer, info);
    } else {
        report_outcome(writer);
        memory_free(writer);
        writer = NULL;
    }
    errno = saved_errno;
    return writer;
}

struct capture_writer *capture_writer_create(const char *output, const struct capture_info *info)
{
    if (!output || !*output || strcmp(output, "none") == 0)
        return NULL;
    return capture_writer_create_at(&(struct capture_target){.output.pattern = output}, info);
}

void capture_writer_close(struct capture_writer *writer)
{
    if (!is_open(writer) || writer->sink.take_chunk)
        return;
    capture_writer_flush(writer);
    uint8_t *payload = payload_of(writer);
    write_chunk(writer, CHUNK_END, trim_zeros(payload, put_varint(payload, writer->ending)));
    writer->has_ended = true;
    capture_writer_send(writer);
}

bool capture_writer_send(struct capture_writer *writer)
{
    if (!writer)
        return false;
    if (writer->file.backlog.size) {
        output_file_send(&writer->file);
        measure_output(writer);
    }
    if (writer->has_ended && !writer->file.backlog.size)
        output_file_close(&writer->file);
    return writer->file.backlog.size > 0;
}

void capture_writer_destroy(struct capture_writer *writer)
{
    if (!writer)
        return;
    int saved_errno = errno;
    capture_writer_close(writer);
    output_file_drain(&writer->file);
    output_file_close(&writer->file);
    errno = saved_errno;
    report_outcome(writer);
    memory_free(writer);
}

void capture_writer_abandon(struct capture_writer *writer)
{
    if (writer)
        output_file_abandon(&writer->file);
}

static void write_unordered(struct capture_writer *writer)
{
    if (writer->unordered_size > 0)
        write_chunk(writer, CHUNK_UNORDERED, payload_of(writer) + writer->unordered_size);
    writer->unordered_size = 0;
}

static void write_windows(struct capture_writer *writer)
{
    if (writer->has_new_windows)
        write_chunk(writer, CHUNK_WINDOWS,
                    put_position_extension(payload_of(writer), &writer->windows));
    writer->has_new_windows = false;
}

static void write_pending(struct capture_writer *writer)
{
    write_unordered(writer);
    write_windows(writer);
    if (encoder_is_empty(&writer->encoder))
        return;
    size_t size = encoder_take(&writer->encoder, payload_of(writer));
    write_chunk(writer, CHUNK_RECORDS, payload_of(writer) + size);
}

/*
 * The note that closes a capture is left out, because it also counts the presents after the sampled
 * frames. By then another window may lead than the one by which the layer counted those frames.
 */
static void count_windows(struct capture_writer *writer, const struct record *record)
{
    if (record->type == RECORD_NOTE || (record->windows <= 1 && !record->position.listed_windows))
        return;
    struct frame_position after = record->position;
    if (record->type == RECORD_PRESENT)
        position_add_present(&after, record->windows);
    /* The records of different queues come in any order. */
    if (after.presents > writer->windows.presents) {
        writer->windows = after;
        writer->has_new_windows = true;
    }
}

/* Encodes the record and throws the result away. */
static uint64_t measure_record(struct capture_writer *writer, const struct record *record)
{
    write_pending(writer);
    uint64_t size = 0;
    size_t written = 0;
    for (bool is_whole = false; !is_whole;) {
        is_whole = encoder_add(&writer->encoder, record, writer->start_ns, &written);
        size += CHUNK_HEADER_SIZE + encoder_take(&writer->encoder, payload_of(writer));
    }
    return size;
}

/* A record is written whole or not at all, so close to the limit its exact size is needed. */
static bool claim_room_for_record(struct capture_writer *writer, const struct record *record)
{
    return has_room(writer, encoder_size_bound(record, writer->counter_count) + CAPTURE_END_ROOM) ||
           claim_room(writer, measure_record(writer, record));
}

void capture_writer_record(struct capture_writer *writer, const struct record *record)
{
    if (!capture_writer_is_live(writer) || !claim_room_for_record(writer, record))
        return;
    size_t written = 0;
    while (!encoder_add(&writer->encoder, record, writer->start_ns, &written))
        write_pending(writer);
    if (record->type == RECORD_PRESENT || record->position.presents > 0)
        writer->seen |= CHUNK_SEEN_PRESENT;
    if (record->ends_boundary || record->position.boundaries > 0)
        writer->seen |= CHUNK_SEEN_BOUNDARY;
    if (record->windows)
        writer->seen |= CHUNK_SEEN_WINDOW;
    if (record->position.labels > 0)
        writer->seen |= CHUNK_SEEN_LABEL;
    count_windows(writer, record);
}

/* Objects and thread records may go on to use the room that was kept for the end. */
static bool claim_unordered_room(struct capture_writer *writer, const struct attribute *attributes,
                                 size_t count)
{
    uint64_t size = CHUNK_HEADER_SIZE + ELEMENT_HEAD_SIZE_MAX + 4 * VARINT_SIZE_MAX;
    /* A long value has the heads of further chunks and elements in it. */
    for (size_t i = 0; i < count; i++)
        size += ELEMENT_HEAD_SIZE_MAX + attributes[i].size + attributes[i].size / 1024;
    writer->refuses_unordered |= !claim_room(writer, size) && !has_room(writer, size);
    return !writer->refuses_unordered;
}

void capture_writer_object(struct capture_writer *writer, const struct capture_object *object)
{
    if (!is_open(writer) ||
        !claim_unordered_room(writer, object->attributes, object->attribute_count))
        return;
    if (writer->sink.take_object) {
        writer->sink.take_object(writer->sink.context, object);
        return;
    }
    struct object_progress progress = {0};
    while (is_open(writer) &&
           !unordered_add_object(payload_of(writer), &writer->unordered_size, object, &progress))
        write_unordered(writer);
}

void capture_writer_thread_record(struct capture_writer *writer, const struct thread_record *record)
{
    if (!is_open(writer) ||
        !claim_unordered_room(writer, record->attributes, record->attribute_count))
        return;
    while (is_open(writer) &&
           !unordered_add_thread_record(payload_of(writer), &writer->unordered_size, record,
                                        writer->start_ns))
        write_unordered(writer);
}

void capture_writer_cost(struct capture_writer *writer, const struct layer_cost *cost)
{
    if (!writer)
        return;
    if (writer->sink.take_cost) {
        writer->sink.take_cost(writer->sink.context, cost);
        return;
    }
    writer->cost = *cost;
    writer->has_cost = true;
}

static void write_cost(struct capture_writer *writer)
{
    const struct layer_cost *cost = &writer->cost;
    const uint64_t numbers[] = {
        cost->worker_cpu_ns,
        cost->submit_cpu_ns,
        cost->host_bytes,
        cost->device_bytes,
        cost->query_slots,
        cost->submits,
        cost->dropped_samples,
        cost->host_image_copies,
        cost->bursts,
        cost->sampled_length_ppm,
        cost->sampled_length_variance_ppm,
    };
    write_chunk(writer, CHUNK_COST,
                put_varints(payload_of(writer), numbers, ARRAY_LENGTH(numbers)));
    writer->has_cost = false;
}

void capture_writer_flush(struct capture_writer *writer)
{
    if (!is_open(writer))
        return;
    write_pending(writer);
    if (writer->has_cost)
        write_cost(writer);
}

const char *capture_writer_path(const struct capture_writer *writer)
{
    return writer ? writer->file.path : "";
}

bool capture_writer_is_live(const struct capture_writer *writer)
{
    return is_open(writer) && !writer->ending;
}

void capture_writer_inherit(struct capture_writer *writer, const struct capture_writer *source)
{
    if (!writer)
        return;
    writer->seen = source->seen;
    writer->windows = source->windows;
    writer->has_new_windows = source->windows.presents > 0;
}

/* The chunk before may end within a record, so a lack of room leaves the capture cut short. */
void capture_writer_copy_chunk(struct capture_writer *writer, enum chunk_type type,
                               const uint8_t *payload, size_t size,
                               const struct capture_excerpt *excerpt)
{
    /* A save comes faster than any reader takes it, and may be larger than the backlog. */
    if (writer)
        output_file_drain(&writer->file);
    if (!capture_writer_is_live(writer))
        return;
    write_pending(writer);
    uint8_t *start = payload_of(writer);
    uint8_t *end = type == CHUNK_RECORDS
                       ? excerpt_of_records(start, payload, size, excerpt)
                       : excerpt_of_thread_records(start, payload, size, excerpt, writer->start_ns);
    if (!has_room(writer, (uint64_t)(end - start)))
        output_file_give_up(&writer->file, why_full(writer));
    else if (end > start)
        write_chunk(writer, type, end);
}
