/*
 * The decoder of format version 1. No release writes that version any more, so this file is frozen:
 * it has its own constants, and does not follow new kinds, counters or attributes.
 */
#include "common/format/decoder.h"

#define V1_KIND_COUNT 13
#define V1_COUNTER_MASK 0x3fff

enum v1_definition {
    V1_DEFINE_NAME,
    V1_DEFINE_HARDWARE_SET,
};

/* The first byte of a record. */
enum v1_record_bits {
    V1_RECORD_TYPE = 3,
    V1_RECORD_ENDS_BOUNDARY = 1 << 2,
    V1_RECORD_RESTATES_LABELS = 1 << 3,
    V1_RECORD_HAS_SKIPPED_CALLS = 1 << 4,
    V1_RECORD_HAS_SKIPPED_WORK = 1 << 5,
    V1_RECORD_ALL = (1 << 6) - 1,
};

/* The first byte of an event. */
enum v1_event_bits {
    V1_EVENT_TYPE = 3,

    V1_EDGE_KIND_SHIFT = 2,
    V1_EDGE_KIND_MASK = 15,
    V1_EDGE_HAS_EXTRAS = 1 << 6,
    V1_EDGE_SAME_TIME = 1 << 7,

    V1_SEGMENT_HAS_FLAGS = 1 << 2,
    V1_SEGMENT_HAS_MASKS = 1 << 3,
    V1_SEGMENT_HAS_HARDWARE = 1 << 4,
    V1_SEGMENT_ONE_DRAW = 1 << 5,
    V1_SEGMENT_ONE_DISPATCH = 1 << 6,
    V1_SEGMENT_HAS_COUNTS = 1 << 7,
};

enum v1_extra_bits {
    V1_EXTRA_FLAGS = 1 << 0,
    V1_EXTRA_KEY = 1 << 1,
    V1_EXTRA_RENDER_TARGET = 1 << 2,
    V1_EXTRA_TIME_ABSENT = 1 << 3,
    V1_EXTRA_TIME_OF_CONTENTS = 1 << 4,
    V1_EXTRA_ALL = (1 << 5) - 1,
};

static bool read_definitions(struct decoded_chunk *chunk)
{
    struct cursor definitions = take_block(&chunk->fragments);
    bool kept = true;
    while (kept && cursor_has_more(&definitions)) {
        uint8_t tag = take_byte(&definitions);
        if (tag == V1_DEFINE_NAME)
            kept = decoded_chunk_add_name(chunk, &definitions);
        else if (cursor_require(&definitions, tag == V1_DEFINE_HARDWARE_SET))
            kept = decoded_chunk_add_set(chunk, &definitions,
                                         take_up_to(&definitions, CATALOG_COUNTERS_MAX));
    }
    cursor_require(&chunk->fragments, !definitions.bad);
    return kept;
}

static bool take_fragment(struct cursor *fragments, const struct decoded_chunk *chunk,
                          struct fragment *fragment)
{
    (void)chunk;
    if (!cursor_has_more(fragments))
        return false;
    fragment->body = take_block(fragments);
    fragment->flags = take_byte(&fragment->body);
    fragment->sequence = take_varint(&fragment->body);
    return cursor_require(fragments, !fragment->body.bad && fragment->flags <= FRAGMENT_WHOLE);
}

static bool take_record(struct fragment *fragment, const struct decoded_chunk *chunk,
                        struct record *record)
{
    const struct capture_info *info = &chunk->file->info;
    struct cursor *body = &fragment->body;
    uint8_t tag = take_byte(body);
    *record = (struct record){
        .type = tag & V1_RECORD_TYPE,
        .sequence = fragment->sequence,
        .ends_boundary = tag & V1_RECORD_ENDS_BOUNDARY,
        .restates_labels = tag & V1_RECORD_RESTATES_LABELS,
        .skipped.has_work = tag & V1_RECORD_HAS_SKIPPED_WORK,
    };
    record->queue = take_u32(body);
    record->flags = take_u32(body);
    take_position(body, &record->position);
    record->cpu_begin_ns = take_difference(body, info->start_ns);
    record->cpu_end_ns = take_difference(body, record->cpu_begin_ns);
    if (tag & V1_RECORD_HAS_SKIPPED_CALLS) {
        record->skipped.flags = take_u32(body);
        record->skipped.cpu_ns = take_difference(body, record->cpu_begin_ns);
    }
    if (record->skipped.has_work) {
        take_position(body, &record->skipped.first);
        take_position(body, &record->skipped.last);
    }
    return !body->bad && tag <= V1_RECORD_ALL && record->type <= RECORD_NOTE &&
           record->queue < info->queue_count &&
           (record->skipped.flags || !record->skipped.has_work);
}

static uint8_t take_extras(struct cursor *body, struct decoded_event *decoded)
{
    uint8_t extras = take_byte(body);
    cursor_require(body, extras <= V1_EXTRA_ALL);
    if (extras & V1_EXTRA_FLAGS)
        decoded->event.flags = take_u32(body);
    if (extras & V1_EXTRA_KEY)
        decoded->event.edge.key = take_varint(body);
    if (extras & V1_EXTRA_RENDER_TARGET) {
        decoded->facts.width = take_u32(body);
        decoded->facts.height = take_u32(body);
        decoded->facts.views = take_u32(body);
        decoded->facts.samples = take_u32(body);
        decoded->event.edge.facts = &decoded->facts;
    }
    return extras;
}

static const char *take_name(struct cursor *body, const struct decoded_chunk *chunk)
{
    return chunk->names.items[take_up_to(body, (uint32_t)chunk->names.count - 1)];
}

static void take_edge(struct cursor *body, uint8_t tag, const struct decoded_chunk *chunk,
                      struct decoded_event *decoded)
{
    struct event *event = &decoded->event;
    struct event_history *history = &decoded->history;
    event->kind = tag >> V1_EDGE_KIND_SHIFT & V1_EDGE_KIND_MASK;
    event->edge = (struct event_edge){.name = "", .pipeline = ""};
    cursor_require(body, event->type == EVENT_MARK ||
                             (event->kind != SCOPE_FRAME && event->kind < V1_KIND_COUNT));

    uint8_t extras = tag & V1_EDGE_HAS_EXTRAS ? take_extras(body, decoded) : 0;
    if (extras & (V1_EXTRA_TIME_ABSENT | V1_EXTRA_TIME_OF_CONTENTS)) {
        event->edge.time_ns =
            extras & V1_EXTRA_TIME_ABSENT ? EVENT_TIME_ABSENT : EVENT_TIME_OF_CONTENTS;
    } else {
        if (!(tag & V1_EDGE_SAME_TIME))
            history->time_ns = take_difference(body, history->time_ns);
        event->edge.time_ns = history->time_ns;
    }
    if (event->type != EVENT_END)
        event->edge.name = take_name(body, chunk);
    if (event->type == EVENT_BEGIN)
        event->edge.pipeline = take_name(body, chunk);
}

static void take_segment(struct cursor *body, uint8_t tag, const struct decoded_chunk *chunk,
                         struct decoded_event *decoded)
{
    struct event_segment *segment = &decoded->event.segment;
    struct event_history *history = &decoded->history;
    if (tag & V1_SEGMENT_HAS_FLAGS)
        decoded->event.flags = take_u32(body);
    if (tag & V1_SEGMENT_HAS_MASKS) {
        history->measured = take_up_to(body, V1_COUNTER_MASK);
        history->missing = take_up_to(body, V1_COUNTER_MASK);
    }
    *segment = (struct event_segment){
        .cpu_counts[CPU_DRAWS] = (tag & V1_SEGMENT_ONE_DRAW) != 0,
        .cpu_counts[CPU_DISPATCHES] = (tag & V1_SEGMENT_ONE_DISPATCH) != 0,
        .measured = history->measured,
        .missing = history->missing,
        .values = decoded->values,
    };
    if (tag & V1_SEGMENT_HAS_COUNTS) {
        segment->cpu_counts[CPU_DRAWS] = take_u32(body);
        segment->cpu_counts[CPU_DISPATCHES] = take_u32(body);
    }
    if (tag & V1_SEGMENT_HAS_HARDWARE) {
        uint32_t number = take_up_to(body, (uint32_t)chunk->sets.count);
        if (cursor_require(body, number > 0))
            segment->hardware = &chunk->sets.items[number - 1];
    }
    uint64_t *value = decoded->values;
    for (uint32_t left = segment->measured; left; left &= left - 1)
        *value++ = take_varint(body);
    for (uint32_t i = 0; segment->hardware && i < segment->hardware->count; i++)
        *value++ = take_varint(body);
}

/* Flattened, so that the cursor stays in registers. */
__attribute__((flatten)) static bool
take_event(struct cursor *body, const struct decoded_chunk *chunk, struct decoded_event *decoded)
{
    struct cursor cursor = *body;
    uint8_t tag = take_byte(&cursor);
    decoded->event.type = tag & V1_EVENT_TYPE;
    decoded->event.flags = 0;
    if (decoded->event.type == EVENT_SEGMENT)
        take_segment(&cursor, tag, chunk, decoded);
    else
        take_edge(&cursor, tag, chunk, decoded);
    *body = cursor;
    return !cursor.bad;
}

const struct decoder decoder_v1 = {read_definitions, take_fragment, take_record, take_event, NULL};
