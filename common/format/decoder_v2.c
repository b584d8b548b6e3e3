/*
 * The decoder of format version 2. docs/capture-format.md lists what it does with each thing that
 * a newer release may have written.
 */
#include "common/format/decoder.h"

static bool read_definitions(struct decoded_chunk *chunk)
{
    bool kept = true;
    for (struct cursor rest = chunk->fragments; kept && cursor_has_more(&rest);) {
        struct cursor body;
        uint32_t type = take_element(&rest, &body);
        if (type <= FRAGMENT_WHOLE)
            break;
        if (type == ELEMENT_NAMES) {
            while (kept && cursor_has_more(&body))
                kept = decoded_chunk_add_name(chunk, &body);
        } else if (type == ELEMENT_HARDWARE_SET) {
            kept = decoded_chunk_add_set(chunk, &body, CATALOG_COUNTERS_MAX);
        } else {
            *chunk->unknown |= UNKNOWN_RECORDS;
        }
        cursor_require(&rest, !body.bad);
        chunk->fragments = rest;
    }
    return kept;
}

static bool take_fragment(struct cursor *fragments, const struct decoded_chunk *chunk,
                          struct fragment *fragment)
{
    while (cursor_has_more(fragments)) {
        uint32_t type = take_element(fragments, &fragment->body);
        if (type <= FRAGMENT_WHOLE) {
            fragment->flags = (uint8_t)type;
            fragment->sequence = take_number(&fragment->body);
            return cursor_require(fragments, !fragment->body.bad);
        }
        *chunk->unknown |= UNKNOWN_RECORDS;
    }
    return false;
}

/*
 * An unknown flag becomes SCOPE_UNSUPPORTED. Like any reason, that is shown only where a value is
 * absent. An unknown reason thus still explains an absent value, and an unknown remark does not
 * show on a scope that has all its values.
 */
static uint32_t take_flags(struct cursor *value, const struct decoded_chunk *chunk)
{
    uint64_t flags = take_number(value);
    if (flags <= SCOPE_FLAGS_ALL)
        return (uint32_t)flags;
    *chunk->unknown |= UNKNOWN_FLAGS;
    return (flags & SCOPE_FLAGS_ALL) | SCOPE_UNSUPPORTED;
}

static void take_skipped_calls(struct cursor *value, const struct decoded_chunk *chunk,
                               struct record *record)
{
    struct skipped_calls *skipped = &record->skipped;
    skipped->flags = take_flags(value, chunk);
    skipped->cpu_ns = add_difference(record->cpu_begin_ns, take_number(value));
    skipped->has_work = take_number(value) != 0;
    take_position(value, &skipped->first);
    take_position(value, &skipped->last);
    take_position_extension(value, &skipped->first);
    take_position_extension(value, &skipped->last);
    cursor_require(value, skipped->flags != 0);
}

static void take_frame_ends(struct cursor *value, struct record *record)
{
    struct frame_ends *ends = &record->skipped.ends;
    /* An unknown rule becomes FRAME_END_COUNT, which is no reader's. */
    uint64_t frame_end = take_number(value);
    ends->rule.frame_end = frame_end < FRAME_END_COUNT ? frame_end : FRAME_END_COUNT;
    ends->rule.window = take_number_up_to(value, WINDOWS_MAX);
    ends->rule.by_pattern = take_number(value) != 0;
    ends->first_frame = take_count(value);
    ends->count = take_number_up_to(value, FRAME_ENDS_MAX);
    ends->from_ns = add_difference(record->cpu_begin_ns, take_number(value));
    for (uint32_t i = 0; i < ends->count; i++)
        ends->cpu_ns[i] =
            add_difference(i ? ends->cpu_ns[i - 1] : ends->from_ns, take_number(value));
}

static void take_record_attribute(struct cursor *head, const struct decoded_chunk *chunk,
                                  struct record *record)
{
    struct cursor value;
    switch (take_element(head, &value)) {
    case RECORD_ATTRIBUTE_FLAGS:
        record->flags = take_flags(&value, chunk);
        break;
    case RECORD_ATTRIBUTE_OBJECT:
        record->object = take_number(&value);
        break;
    case RECORD_ATTRIBUTE_ENDS_BOUNDARY:
        record->ends_boundary = true;
        break;
    case RECORD_ATTRIBUTE_RESTATES_LABELS:
        record->restates_labels = true;
        break;
    case RECORD_ATTRIBUTE_SKIPPED_CALLS:
        take_skipped_calls(&value, chunk, record);
        break;
    case RECORD_ATTRIBUTE_FRAME_ENDS:
        take_frame_ends(&value, record);
        break;
    case RECORD_ATTRIBUTE_QUERIES:
        for (int use = 0; use < QUERY_USE_COUNT; use++)
            record->queries[use] = take_number(&value);
        break;
    case RECORD_ATTRIBUTE_THREAD:
        record->thread = take_number_up_to(&value, UINT32_MAX);
        break;
    case RECORD_ATTRIBUTE_DEVICE_MEMORY:
        record->device_memory_bytes = take_number(&value);
        record->has_memory = true;
        break;
    case RECORD_ATTRIBUTE_WINDOWS:
        record->windows = take_number_up_to(&value, (UINT32_C(1) << WINDOWS_MAX) - 1);
        break;
    case RECORD_ATTRIBUTE_POSITION_EXTENSION:
        take_position_extension(&value, &record->position);
        break;
    default:
        *chunk->unknown |= UNKNOWN_ATTRIBUTES;
        break;
    }
    cursor_require(head, !value.bad);
}

static bool take_record(struct fragment *fragment, const struct decoded_chunk *chunk,
                        struct record *record)
{
    const struct capture_info *info = &chunk->file->info;
    struct cursor head;
    uint32_t type = take_element(&fragment->body, &head);
    *record = (struct record){.sequence = fragment->sequence};
    record->queue = take_number_up_to(&head, UINT32_MAX);
    record->cpu_begin_ns = add_difference(info->start_ns, take_number(&head));
    record->cpu_end_ns = add_difference(record->cpu_begin_ns, take_number(&head));
    take_position(&head, &record->position);
    while (cursor_has_more(&head))
        take_record_attribute(&head, chunk, record);

    /* An unknown record reads as a note, so that the sequence has no hole. */
    record->type = type < RECORD_TYPE_COUNT ? type : RECORD_NOTE;
    if (type >= RECORD_TYPE_COUNT) {
        record->has_unread_events =
            cursor_has_more(&fragment->body) || !(fragment->flags & FRAGMENT_LAST);
        record->restates_labels = false;
        *chunk->unknown |= UNKNOWN_RECORDS;
    }
    return !fragment->body.bad && !head.bad && record->queue < info->queue_count;
}

static void take_render_target(struct cursor *value, struct decoded_event *decoded)
{
    decoded->facts.width = take_number_up_to(value, UINT32_MAX);
    decoded->facts.height = take_number_up_to(value, UINT32_MAX);
    decoded->facts.views = take_number_up_to(value, UINT32_MAX);
    decoded->facts.samples = take_number_up_to(value, UINT32_MAX);
    decoded->event.edge.facts = &decoded->facts;
}

static struct grid take_grid(struct cursor *value, const struct decoded_chunk *chunk)
{
    uint64_t kind = take_number(value);
    if (kind >= GRID_KIND_COUNT) {
        *chunk->unknown |= UNKNOWN_ATTRIBUTES;
        return (struct grid){0};
    }
    struct grid grid = {.kind = (uint32_t)kind};
    grid.x = take_number_up_to(value, UINT32_MAX);
    grid.y = take_number_up_to(value, UINT32_MAX);
    grid.z = take_number_up_to(value, UINT32_MAX);
    return grid;
}

/* Returns false for damage. Most edges have no attributes, so this stays out of line. */
__attribute__((noinline)) static bool take_edge_attributes(const uint8_t *at, const uint8_t *end,
                                                           const struct decoded_chunk *chunk,
                                                           struct decoded_event *decoded)
{
    struct event *event = &decoded->event;
    struct cursor body = {.at = at, .end = end};
    while (cursor_has_more(&body)) {
        struct cursor value;
        uint32_t type = take_element(&body, &value);
        if (type == RECORD_ATTRIBUTE_FLAGS) {
            event->flags = take_flags(&value, chunk);
        } else if (type == RECORD_ATTRIBUTE_KEY) {
            event->edge.key = take_number(&value);
        } else if (type == RECORD_ATTRIBUTE_UNMEASURED_TIME) {
            bool of_contents = take_number(&value) == EVENT_TIME_OF_CONTENTS;
            event->edge.time_ns = of_contents ? EVENT_TIME_OF_CONTENTS : EVENT_TIME_ABSENT;
        } else if (type == RECORD_ATTRIBUTE_RENDER_TARGET && event->type == EVENT_BEGIN) {
            take_render_target(&value, decoded);
        } else if (type == RECORD_ATTRIBUTE_GRID && event->type == EVENT_BEGIN) {
            event->edge.grid = take_grid(&value, chunk);
        } else if (type == RECORD_ATTRIBUTE_OBJECT && event->type != EVENT_END) {
            event->edge.object = take_number(&value);
            decoded->history.objects[event->kind % HISTORY_KINDS] = event->edge.object;
        } else if (type == RECORD_ATTRIBUTE_KIND && event->type == EVENT_END) {
            event->kind = (uint8_t)take_number_up_to(&value, UINT8_MAX);
        } else {
            *chunk->unknown |= UNKNOWN_ATTRIBUTES;
        }
        cursor_require(&body, !value.bad);
    }
    return !body.bad;
}

/* Both edges of an unknown kind are skipped, so that the scope's contents go to its parent. */
static bool is_known_kind(const struct decoded_chunk *chunk, uint8_t kind)
{
    if (kind != SCOPE_FRAME && kind < SCOPE_KIND_COUNT)
        return true;
    *chunk->unknown |= UNKNOWN_KINDS;
    return false;
}

static void take_begin_or_mark(struct cursor *body, const struct decoded_chunk *chunk,
                               struct decoded_event *decoded)
{
    struct event_history *history = &decoded->history;
    if (cursor_has_more(body)) {
        uint32_t fields = take_up_to(body, (256 << EDGE_KIND_SHIFT) - 1);
        uint32_t last_name = (uint32_t)chunk->names.count - 1;
        history->kind = (uint8_t)(fields >> EDGE_KIND_SHIFT);
        uint16_t *name = &history->names[history->kind % HISTORY_KINDS];
        if (fields & EDGE_HAS_TIME)
            history->time_ns = add_difference(history->time_ns, take_number(body));
        if (fields & EDGE_HAS_NAME)
            *name = (uint16_t)take_number_up_to(body, last_name);
        if (fields & EDGE_HAS_PIPELINE)
            history->pipelines[history->kind % HISTORY_KINDS] =
                cursor_has_more(body) ? (uint16_t)take_up_to(body, last_name) : *name;
    }
    size_t slot = history->kind % HISTORY_KINDS;
    decoded->event.kind = history->kind;
    decoded->event.edge = (struct event_edge){
        .time_ns = history->time_ns,
        .name = chunk->names.items[history->names[slot]],
        .pipeline = chunk->names.items[history->pipelines[slot]],
        .object = history->objects[slot],
    };
    if (cursor_has_more(body))
        cursor_require(body, take_edge_attributes(body->at, body->end, chunk, decoded));
}

static void take_end(struct cursor *body, const struct decoded_chunk *chunk,
                     struct decoded_event *decoded)
{
    struct event_history *history = &decoded->history;
    history->time_ns = add_difference(history->time_ns, take_number(body));
    decoded->event.kind = history_innermost_kind(history);
    decoded->event.edge =
        (struct event_edge){.time_ns = history->time_ns, .name = "", .pipeline = ""};
    if (cursor_has_more(body))
        cursor_require(body, take_edge_attributes(body->at, body->end, chunk, decoded));
    history_end_scope(history, decoded->event.kind);
}

static void take_counts_and_masks(struct cursor *body, const struct capture_file *file,
                                  struct event_history *history)
{
    uint64_t fields = take_number(body);
    memset(history->cpu_counts, 0, sizeof(history->cpu_counts));
    history->missing_cpu_counters = 0;
    size_t declared = 0;
    for (uint64_t codes = fields >> 1; codes; codes >>= 2, declared++) {
        uint64_t code = codes & 3, count = code == SEGMENT_COUNT_FOLLOWS ? take_number(body) : code;
        uint32_t counter = declared < file->cpu_counters.count ? file->cpu_counters.items[declared]
                                                               : CPU_COUNTER_COUNT;
        if (counter >= CPU_COUNTER_COUNT)
            continue;
        if (code == SEGMENT_COUNT_ABSENT)
            history->missing_cpu_counters |= UINT32_C(1) << counter;
        else
            history->cpu_counts[counter] = count;
    }
    if (fields & SEGMENT_HAS_MASKS) {
        uint64_t measured = take_number(body);
        history->measured = measured & BUILTIN_ALL;
        history->missing = take_number(body) & BUILTIN_ALL;
        history->unknown_values = count_counters(measured >> BUILTIN_COUNT);
    }
}

/* Fills in a segment from the history and its values, and returns the end of those. */
static uint64_t *take_segment_values(struct cursor *body, struct decoded_event *decoded)
{
    const struct event_history *history = &decoded->history;
    struct event_segment *segment = &decoded->event.segment;
    decoded->event.flags = history->flags;
    memcpy(segment->cpu_counts, history->cpu_counts, sizeof(segment->cpu_counts));
    segment->missing_cpu_counters = history->missing_cpu_counters;
    segment->measured = history->measured;
    segment->missing = history->missing;
    segment->hardware = NULL;
    segment->shader_balance = 0;
    segment->values = decoded->values;
    uint64_t *value = decoded->values;
    for (uint32_t left = history->measured; left; left &= left - 1)
        *value++ = take_number(body);
    return value;
}

static void take_hardware_values(struct cursor *value, const struct decoded_chunk *chunk,
                                 struct event_segment *segment, uint64_t *values)
{
    uint32_t number = take_up_to(value, (uint32_t)chunk->sets.count);
    if (!cursor_require(value, number > 0))
        return;
    segment->hardware = &chunk->sets.items[number - 1];
    for (uint32_t i = 0; i < segment->hardware->count; i++)
        values[i] = take_number(value);
}

/* Takes what follows the values of the known counters. Returns false for damage. */
__attribute__((noinline)) static bool take_segment_rest(const uint8_t *at, const uint8_t *end,
                                                        const struct decoded_chunk *chunk,
                                                        struct decoded_event *decoded,
                                                        uint64_t *hardware_values)
{
    struct cursor body = {.at = at, .end = end};
    for (uint32_t i = 0; i < decoded->history.unknown_values; i++)
        take_number(&body);
    while (cursor_has_more(&body)) {
        struct cursor value;
        uint32_t type = take_element(&body, &value);
        if (type == RECORD_ATTRIBUTE_SHARED_VALUES)
            decoded->event.segment.shader_balance = add_difference(0, take_number(&value));
        if (type == RECORD_ATTRIBUTE_FLAGS)
            decoded->event.flags = decoded->history.flags = take_flags(&value, chunk);
        else if (type == RECORD_ATTRIBUTE_HARDWARE_VALUES || type == RECORD_ATTRIBUTE_SHARED_VALUES)
            take_hardware_values(&value, chunk, &decoded->event.segment, hardware_values);
        else
            *chunk->unknown |= UNKNOWN_ATTRIBUTES;
        cursor_require(&body, !value.bad);
    }
    return !body.bad;
}

/* Flattened, so that the cursors stay in registers. */
__attribute__((flatten)) static bool take_event(struct cursor *fragment,
                                                const struct decoded_chunk *chunk,
                                                struct decoded_event *decoded)
{
    struct event *event = &decoded->event;
    struct cursor rest = {.at = fragment->at, .end = fragment->end}, body;
    uint32_t type = take_element(&rest, &body);
    fragment->at = rest.at;
    if (!cursor_require(fragment, !rest.bad))
        return false;

    bool known = true;
    event->flags = 0;
    if (type == ELEMENT_SEGMENT_VALUES) {
        event->type = EVENT_SEGMENT;
        take_segment_values(&body, decoded);
    } else if (type == ELEMENT_BEGIN) {
        event->type = EVENT_BEGIN;
        take_begin_or_mark(&body, chunk, decoded);
        history_begin_scope(&decoded->history, event->kind);
        known = is_known_kind(chunk, event->kind);
    } else if (type == ELEMENT_END) {
        event->type = EVENT_END;
        take_end(&body, chunk, decoded);
        known = is_known_kind(chunk, event->kind);
    } else if (type == ELEMENT_EMPTY_SEGMENT) {
        event->type = EVENT_SEGMENT;
        event->segment = (struct event_segment){.values = decoded->values};
    } else if (type == ELEMENT_SEGMENT) {
        event->type = EVENT_SEGMENT;
        take_counts_and_masks(&body, chunk->file, &decoded->history);
        uint64_t *values_end = take_segment_values(&body, decoded);
        if (cursor_has_more(&body))
            body.bad = !take_segment_rest(body.at, body.end, chunk, decoded, values_end);
    } else if (type == ELEMENT_MARK) {
        event->type = EVENT_MARK;
        take_begin_or_mark(&body, chunk, decoded);
    } else {
        *chunk->unknown |= type == ELEMENT_SHADER_COUNTS ? 0 : UNKNOWN_EVENTS;
        known = false;
    }
    return cursor_require(fragment, !body.bad) && known;
}

static bool take_shader(struct cursor *fragment, const struct decoded_chunk *chunk,
                        struct decoded_event *decoded)
{
    _Static_assert(SHADER_EXECUTION_COUNTS_MAX <= ARRAY_LENGTH(decoded->values), "they share it");
    struct cursor rest = *fragment, body;
    if (take_element(&rest, &body) != ELEMENT_SHADER_COUNTS)
        return false;
    *fragment = rest;

    /* Both lists are stored in full, so the work here is bounded by the body's size. */
    struct shader_counts *shader = &decoded->shader;
    *shader = (struct shader_counts){.executions = decoded->values};
    shader->stage_object = take_varint(&body);
    shader->flags = take_flags(&body, chunk);
    uint32_t amount_count = take_u32(&body);
    for (uint32_t i = 0; i < amount_count && !body.bad; i++) {
        uint64_t amount = take_varint(&body);
        if (i < SHADER_AMOUNT_COUNT)
            shader->amounts[i] = amount;
    }
    shader->execution_count = take_up_to(&body, SHADER_EXECUTION_COUNTS_MAX);
    for (uint32_t i = 0; i < shader->execution_count && !body.bad; i++)
        decoded->values[i] = take_varint(&body);
    if (cursor_has_more(&body))
        *chunk->unknown |= UNKNOWN_ATTRIBUTES;
    return cursor_require(fragment, !body.bad);
}

const struct decoder decoder_v2 = {read_definitions, take_fragment, take_record, take_event,
                                   take_shader};
