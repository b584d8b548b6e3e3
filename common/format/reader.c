#include "common/format/reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/format/decoder.h"

#define CACHED_CHUNKS 32
/*
 * Reading stops when this many times the scanned size has been loaded. Otherwise a crafted file in
 * which every record needs its chunk to be loaded again would take almost for ever.
 */
#define REREADS_MAX 256

struct record_location {
    uint64_t sequence;
    uint64_t chunk;    /* the offset in the file of the chunk with its first fragment */
    uint32_t fragment; /* that fragment's offset in the payload */
};

struct cached_chunk {
    uint64_t offset; /* in the file, or 0 if this entry is free */
    uint64_t next;   /* the offset of the chunk after it */
    uint64_t last_use;
    struct decoded_chunk decoded;
};

struct capture_reader {
    const struct capture_file *file;
    const struct decoder *decoder;
    bool follow;
    struct capture_status status;
    bool scan_ended, broken;

    uint64_t scanned; /* the offset of the first chunk that has not been scanned */
    /*
     * A heap, with the lowest sequence first. Records nearly always come in order, and as long as
     * they do, it is a plain queue whose first `taken` items are gone.
     */
    ARRAY(struct record_location) waiting;
    size_t taken;
    bool is_out_of_order;
    struct record_location
        unfinished; /* if `chunk` is set, a record that lacks its last fragment */
    uint64_t next_sequence;

    struct cached_chunk cache[CACHED_CHUNKS];
    uint64_t uses, loads, bytes_loaded;

    /* The record whose events are being read. */
    struct cached_chunk *chunk;
    struct fragment fragment;
    uint64_t cpu_begin_ns;
    struct decoded_event event;
};

struct capture_reader *capture_reader_create(const struct capture_file *file, bool follow)
{
    struct capture_reader *reader = memory_alloc(1, sizeof(*reader));
    if (!reader)
        return NULL;
    reader->file = file;
    reader->decoder = decoder_for(file);
    reader->follow = follow;
    reader->next_sequence = file->info.origin.sequence;
    reader->status.unknown = file->unknown;
    for (size_t i = 0; i < CACHED_CHUNKS; i++) {
        reader->cache[i].decoded.file = file;
        reader->cache[i].decoded.unknown = &reader->status.unknown;
    }
    reader->scanned = reader->status.bytes_read = file->body;
    reader->status.bytes_total = file->size;
    reader->fragment.flags = FRAGMENT_LAST;
    return reader;
}

void capture_reader_destroy(struct capture_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < CACHED_CHUNKS; i++)
        decoded_chunk_finish(&reader->cache[i].decoded);
    array_finish(&reader->waiting);
    memory_free(reader);
}

static void set_state(struct capture_reader *reader, enum capture_state state, const char *message)
{
    reader->status.state = state;
    snprintf(reader->status.message, sizeof(reader->status.message), "%s", message);
}

/* Returns no further event or record, not even of those that have been scanned. */
static void discard_the_rest(struct capture_reader *reader)
{
    reader->scan_ended = reader->broken = true;
    reader->waiting.count = reader->taken = 0;
    reader->fragment = (struct fragment){.flags = FRAGMENT_LAST};
}

void capture_reader_stop(struct capture_reader *reader, enum capture_state state,
                         const char *message)
{
    set_state(reader, state, message);
    discard_the_rest(reader);
}

/* Ends the scan. The records before the fault are still returned. */
static void end_scan_at_fault(struct capture_reader *reader, enum chunk_result result,
                              uint64_t offset)
{
    reader->scan_ended = true;
    capture_file_note_fault(reader->file, result, offset, &reader->status);
}

/* For a fault inside the current record. The records after it cannot be interpreted without it. */
static void abandon_record(struct capture_reader *reader, enum chunk_result result, uint64_t offset)
{
    capture_file_note_fault(reader->file, result, offset, &reader->status);
    discard_the_rest(reader);
}

static bool waiting_add(struct capture_reader *reader, struct record_location location)
{
    if (!array_reserve(&reader->waiting, 1))
        return false;
    struct record_location *heap = reader->waiting.items;
    size_t count = reader->waiting.count;
    reader->is_out_of_order =
        count > 0 && (reader->is_out_of_order || heap[count - 1].sequence > location.sequence);
    if (reader->taken > (reader->is_out_of_order ? 0 : count / 2)) {
        reader->waiting.count -= reader->taken;
        memmove(heap, heap + reader->taken, reader->waiting.count * sizeof(*heap));
        reader->taken = 0;
    }
    size_t at = reader->waiting.count++;
    for (; at > 0 && heap[(at - 1) / 2].sequence > location.sequence; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = location;
    return true;
}

static struct record_location waiting_take(struct capture_reader *reader)
{
    struct record_location *heap = reader->waiting.items;
    struct record_location first = heap[reader->taken];
    if (!reader->is_out_of_order) {
        if (++reader->taken == reader->waiting.count)
            reader->waiting.count = reader->taken = 0;
        return first;
    }
    struct record_location last = heap[--reader->waiting.count];
    size_t at = 0;
    for (size_t child = 1; child < reader->waiting.count; at = child, child = 2 * at + 1) {
        if (child + 1 < reader->waiting.count && heap[child + 1].sequence < heap[child].sequence)
            child++;
        if (heap[child].sequence >= last.sequence)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* Loads a chunk of any type into the cache entry that was used least recently. */
static enum chunk_result load_chunk(struct capture_reader *reader, uint64_t offset,
                                    struct chunk_header *header, struct cached_chunk **loaded)
{
    struct cached_chunk *slot = reader->cache;
    for (size_t i = 1; i < CACHED_CHUNKS; i++) {
        if (reader->cache[i].last_use < slot->last_use)
            slot = &reader->cache[i];
    }
    /* If no record waits, no chunk is needed again. Reusing one buffer keeps it in the CPU's cache.
     */
    if (reader->waiting.count == 0 && !reader->unfinished.chunk && offset == reader->scanned)
        slot = reader->cache;
    *loaded = slot;
    slot->offset = slot->last_use = 0;
    reader->loads++;
    if (!slot->decoded.payload && !(slot->decoded.payload = memory_resize(NULL, CHUNK_PAYLOAD_MAX)))
        goto out_of_memory;

    enum chunk_result result =
        capture_file_chunk(reader->file, offset, header, slot->decoded.payload);
    if (result != CHUNK_WHOLE)
        return result;
    slot->next = offset + CHUNK_HEADER_SIZE + header->size;
    reader->bytes_loaded += header->size;
    if (header->type != CHUNK_RECORDS)
        return CHUNK_WHOLE;
    if (decoded_chunk_prepare(&slot->decoded, header->size)) {
        slot->offset = offset;
        slot->last_use = ++reader->uses;
        return CHUNK_WHOLE;
    }
    if (slot->decoded.fragments.bad)
        return CHUNK_DAMAGED;
out_of_memory:
    errno = ENOMEM;
    return CHUNK_UNREADABLE;
}

/* Sets `reader->chunk` to the first chunk of records at or after `offset`. */
static bool enter_chunk(struct capture_reader *reader, uint64_t offset)
{
    for (size_t i = 0; i < CACHED_CHUNKS; i++) {
        if (reader->cache[i].offset == offset) {
            reader->chunk = &reader->cache[i];
            reader->chunk->last_use = ++reader->uses;
            return true;
        }
    }
    if (reader->bytes_loaded / REREADS_MAX > reader->scanned) {
        capture_reader_stop(reader, CAPTURE_DAMAGED,
                            "the capture's records are too far out of order");
        return false;
    }
    for (;; offset = reader->chunk->next) {
        struct chunk_header header;
        enum chunk_result result = load_chunk(reader, offset, &header, &reader->chunk);
        if (result != CHUNK_WHOLE) {
            abandon_record(reader, result, offset);
            return false;
        }
        if (header.type == CHUNK_RECORDS)
            return true;
    }
}

static enum chunk_result scan_fragments(struct capture_reader *reader,
                                        const struct cached_chunk *chunk)
{
    struct record_location *record = &reader->unfinished;
    struct cursor fragments = chunk->decoded.fragments;
    for (bool expects_end = false;;) {
        uint32_t offset = (uint32_t)(fragments.at - chunk->decoded.payload);
        struct fragment fragment;
        if (!reader->decoder->take_fragment(&fragments, &chunk->decoded, &fragment))
            return fragments.bad ? CHUNK_DAMAGED : CHUNK_WHOLE;
        /* Chunks that were kept in a ring may begin with calls from before the origin. */
        if (!record->chunk && fragment.sequence < reader->file->info.origin.sequence)
            continue;
        bool is_first = fragment.flags & FRAGMENT_FIRST;
        bool fits = record->chunk ? !is_first && fragment.sequence == record->sequence : is_first;
        if (!fits || expects_end)
            return CHUNK_DAMAGED;
        if (is_first)
            *record = (struct record_location){fragment.sequence, chunk->offset, offset};
        /* A record that goes on does so in the next chunk. */
        expects_end = !(fragment.flags & FRAGMENT_LAST);
        if (expects_end)
            continue;
        if (!waiting_add(reader, *record)) {
            errno = ENOMEM;
            return CHUNK_UNREADABLE;
        }
        record->chunk = 0;
    }
}

static enum chunk_result scan_cost(struct capture_reader *reader, struct cursor payload)
{
    struct layer_cost cost;
    cost.worker_cpu_ns = take_varint(&payload);
    cost.submit_cpu_ns = take_varint(&payload);
    cost.host_bytes = take_varint(&payload);
    cost.device_bytes = take_varint(&payload);
    cost.query_slots = take_varint(&payload);
    cost.submits = take_varint(&payload);
    cost.dropped_samples = take_varint(&payload);
    cost.host_image_copies = take_number(&payload);
    cost.bursts = take_number(&payload);
    cost.sampled_length_ppm = take_number(&payload);
    cost.sampled_length_variance_ppm = take_number(&payload);
    if (payload.bad)
        return CHUNK_DAMAGED;
    reader->status.cost = cost;
    reader->status.has_cost = true;
    return CHUNK_WHOLE;
}

static void scan_ending(struct capture_reader *reader, struct cursor payload)
{
    uint64_t ending = take_number(&payload);
    if (ending == ENDING_OF_RUN)
        set_state(reader, CAPTURE_CLOSED, "");
    else if (ending == ENDING_AT_MAX_SIZE)
        set_state(reader, CAPTURE_STOPPED, "the capture ends where it reached max_size");
    else if (ending == ENDING_AT_FULL_DISK)
        set_state(reader, CAPTURE_STOPPED, "the capture ends where the disk was nearly full");
    else if (ending == ENDING_AT_SLOW_READER)
        set_state(reader, CAPTURE_STOPPED,
                  "the capture ends where the reader of its pipe fell behind");
    else
        set_state(reader, CAPTURE_STOPPED, "the layer ended the capture early");
}

static enum chunk_result scan_payload(struct capture_reader *reader,
                                      const struct chunk_header *header,
                                      const struct cached_chunk *chunk)
{
    switch (header->type) {
    case CHUNK_RECORDS:
        return scan_fragments(reader, chunk);
    case CHUNK_COST:
        return scan_cost(reader, cursor_over(chunk->decoded.payload, header->size));
    case CHUNK_DESCRIPTION:
        return CHUNK_DAMAGED;
    case CHUNK_END:
        if (reader->unfinished.chunk)
            return CHUNK_DAMAGED;
        reader->scan_ended = true;
        if (chunk->next == reader->file->size)
            scan_ending(reader, cursor_over(chunk->decoded.payload, header->size));
        else
            set_state(reader, CAPTURE_DAMAGED, "the capture has further bytes after its end");
        return CHUNK_WHOLE;
    case CHUNK_UNORDERED:
    case CHUNK_WINDOWS:
        return CHUNK_WHOLE;
    default:
        reader->status.unknown |= UNKNOWN_CHUNKS;
        return CHUNK_WHOLE;
    }
}

/* Returns false if the reader must wait for the next chunk to be written. */
static bool scan_chunk(struct capture_reader *reader)
{
    struct chunk_header header;
    struct cached_chunk *chunk;
    reader->status.state = CAPTURE_READING;
    reader->status.bytes_total = reader->file->size;
    enum chunk_result result = load_chunk(reader, reader->scanned, &header, &chunk);
    if (result == CHUNK_SHORT) {
        if (reader->file->being_written)
            set_state(reader, CAPTURE_GROWING, "the capture is still being written");
        else
            set_state(reader, CAPTURE_CUT, "the capture is cut short");
        reader->scan_ended = !reader->follow;
        return reader->scan_ended;
    }
    if (result == CHUNK_WHOLE)
        result = scan_payload(reader, &header, chunk);
    if (result == CHUNK_WHOLE)
        reader->scanned = chunk->next;
    else
        end_scan_at_fault(reader, result, reader->scanned);
    return true;
}

static bool begin_record(struct capture_reader *reader, struct record_location location,
                         struct record *record)
{
    if (!enter_chunk(reader, location.chunk))
        return false;
    const struct decoded_chunk *chunk = &reader->chunk->decoded;
    struct cursor fragments = {.at = chunk->payload + location.fragment,
                               .end = chunk->fragments.end};
    if (fragments.at > fragments.end ||
        !reader->decoder->take_fragment(&fragments, chunk, &reader->fragment) ||
        !reader->decoder->take_record(&reader->fragment, chunk, record)) {
        abandon_record(reader, CHUNK_DAMAGED, location.chunk);
        return false;
    }
    reader->status.lost_records += location.sequence - reader->next_sequence;
    reader->next_sequence = location.sequence + 1;
    reader->cpu_begin_ns = record->cpu_begin_ns;
    if (record->has_unread_events)
        reader->fragment = (struct fragment){.flags = FRAGMENT_LAST};
    if (cursor_has_more(&reader->fragment.body))
        reader->event.history = (struct event_history){.time_ns = record->cpu_begin_ns};
    if (reader->status.bytes_read < location.chunk)
        reader->status.bytes_read = location.chunk;
    return true;
}

enum reader_result capture_reader_record(struct capture_reader *reader, struct record *record)
{
    reader->fragment = (struct fragment){.flags = FRAGMENT_LAST};
    for (;;) {
        size_t count = reader->waiting.count - reader->taken;
        if (count > 0 && (reader->waiting.items[reader->taken].sequence <= reader->next_sequence ||
                          count >= READER_WAITING_MAX || reader->scan_ended)) {
            struct record_location location = waiting_take(reader);
            /* It is either late, and was counted as lost already, or a duplicate. */
            if (location.sequence < reader->next_sequence)
                reader->status.lost_records += reader->status.lost_records == 0;
            else if (begin_record(reader, location, record))
                return READER_RECORD;
        } else if (reader->scan_ended || !scan_chunk(reader)) {
            reader->status.bytes_read = reader->scanned;
            return reader->scan_ended ? READER_END : READER_WAIT;
        }
    }
}

static bool continue_record(struct capture_reader *reader)
{
    if (!enter_chunk(reader, reader->chunk->next))
        return false;
    struct cursor fragments = reader->chunk->decoded.fragments;
    if (!reader->decoder->take_fragment(&fragments, &reader->chunk->decoded, &reader->fragment)) {
        abandon_record(reader, CHUNK_DAMAGED, reader->chunk->offset);
        return false;
    }
    reader->event.history = (struct event_history){.time_ns = reader->cpu_begin_ns};
    reader->status.bytes_read = reader->chunk->offset;
    return true;
}

const struct shader_counts *capture_reader_shader(struct capture_reader *reader)
{
    struct cursor *body = &reader->fragment.body;
    if (!reader->decoder->take_shader)
        return NULL;
    while (!cursor_has_more(body)) {
        if (body->bad || (reader->fragment.flags & FRAGMENT_LAST) || !continue_record(reader))
            return NULL;
    }
    if (reader->decoder->take_shader(body, &reader->chunk->decoded, &reader->event))
        return &reader->event.shader;
    if (body->bad)
        abandon_record(reader, CHUNK_DAMAGED, reader->chunk->offset);
    return NULL;
}

static bool take_event(struct capture_reader *reader)
{
    return reader->decoder->take_event(&reader->fragment.body, &reader->chunk->decoded,
                                       &reader->event);
}

/* Goes on past skipped events and the ends of fragments. It is rare, so it stays out of line. */
__attribute__((noinline)) static const struct event *find_next_event(struct capture_reader *reader)
{
    while (!reader->fragment.body.bad) {
        if (cursor_has_more(&reader->fragment.body)) {
            if (take_event(reader))
                return &reader->event.event;
        } else if ((reader->fragment.flags & FRAGMENT_LAST) || !continue_record(reader)) {
            return NULL;
        }
    }
    abandon_record(reader, CHUNK_DAMAGED, reader->chunk->offset);
    return NULL;
}

const struct event *capture_reader_event(struct capture_reader *reader)
{
    if (cursor_has_more(&reader->fragment.body) && take_event(reader))
        return &reader->event.event;
    return find_next_event(reader);
}

bool capture_reader_is_broken(const struct capture_reader *reader)
{
    return reader->broken;
}

uint64_t capture_reader_generation(const struct capture_reader *reader)
{
    return reader->loads;
}

struct capture_status *capture_reader_status(struct capture_reader *reader)
{
    return &reader->status;
}
