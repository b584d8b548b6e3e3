#include "common/format/encoder.h"

#include "common/counters/catalog.h"
#include "common/counters/shipped.h"
#include "common/util/hash.h"
#include "common/util/memory.h"

/* The length of ELEMENT_NAMES is padded to three bytes, so that the element can grow in place. */
#define NAMES_HEAD_SIZE 4

/* Upper bounds on what each of these adds to the payload, with any definitions that it needs. */
#define FRAGMENT_HEAD_ROOM \
    ((48 + QUERY_USE_COUNT + FRAME_ENDS_MAX) * VARINT_SIZE_MAX + 3 * POSITION_EXTENSION_SIZE_MAX)
#define EVENT_ROOM                                \
    (2 * (NAMES_HEAD_SIZE + SCOPE_NAME_MAX + 1) + \
     (18 + BUILTIN_COUNT + CPU_COUNTER_COUNT) * VARINT_SIZE_MAX)
#define HARDWARE_COUNTER_ROOM (VARINT_SIZE_MAX + 3)

_Static_assert(FRAGMENT_HEAD_ROOM + EVENT_ROOM + CATALOG_COUNTERS_MAX * HARDWARE_COUNTER_ROOM <=
                   CHUNK_PAYLOAD_MAX,
               "any event must fit in an empty chunk");
_Static_assert(FRAGMENT_HEAD_ROOM + EVENT_ROOM + SHADER_EXECUTION_COUNTS_MAX * VARINT_SIZE_MAX <=
                   CHUNK_PAYLOAD_MAX,
               "any shader's counts must fit in an empty chunk");

uint32_t stored_counter_number(bool omits_shader_counters, uint32_t index)
{
    uint32_t first_omitted = omits_shader_counters ? SHIPPED_FIRST_SHADER : COUNTER_WAIT_GPU_NS;
    return index >= shipped_count() ? index - (shipped_count() - first_omitted) : index;
}

static const struct hardware_set *hardware_of(const struct event *event)
{
    const struct hardware_set *set = event->type == EVENT_SEGMENT ? event->segment.hardware : NULL;
    return set && set->count > 0 && set->count <= CATALOG_COUNTERS_MAX ? set : NULL;
}

/* The room that an event needs beyond EVENT_ROOM. */
static size_t hardware_room(const struct event *event)
{
    const struct hardware_set *set = hardware_of(event);
    return set ? set->count * HARDWARE_COUNTER_ROOM : 0;
}

static uint32_t stored_executions(const struct shader_counts *shader)
{
    return shader->execution_count <= SHADER_EXECUTION_COUNTS_MAX ? shader->execution_count : 0;
}

/* The room that a shader's counts need beyond EVENT_ROOM. */
static size_t shader_room(const struct shader_counts *shader)
{
    return (size_t)stored_executions(shader) * VARINT_SIZE_MAX;
}

/* Works out in advance how far the fragments may grow, so that each event needs one comparison. */
static void update_last_event_start(struct encoder *encoder)
{
    size_t reserved = encoder->definitions_size + EVENT_ROOM;
    bool is_full = reserved > CHUNK_PAYLOAD_MAX || encoder->index.count + 2 > CHUNK_DEFINITIONS_MAX;
    encoder->last_event_start = encoder->fragments + (is_full ? 0 : CHUNK_PAYLOAD_MAX - reserved);
}

/* Whether an event fits that starts `extra` bytes after `at`. */
static bool has_room(const struct encoder *encoder, const uint8_t *at, size_t extra)
{
    return (ptrdiff_t)extra < encoder->last_event_start - at;
}

static void add_definition(struct encoder *encoder, uint32_t hash,
                           struct encoder_definition definition)
{
    /* has_room() keeps the index at most half full, so it never grows and never allocates. */
    encoder->index.slots = encoder->index_slots;
    encoder->index.size = ARRAY_LENGTH(encoder->index_slots);
    encoder->definitions[encoder->index.count] = definition;
    hash_index_add(&encoder->index, hash, encoder->index.count);
    update_last_event_start(encoder);
}

/* Returns the offset of the name's text in `definition_bytes`. */
static uint32_t append_name(struct encoder *encoder, const char *name, size_t length)
{
    uint8_t *at = encoder->definition_bytes + encoder->definitions_size;
    if (!encoder->open_names) {
        encoder->open_names = at;
        at += NAMES_HEAD_SIZE;
    }
    uint8_t *head = encoder->open_names, *end = put_text(at, name, length);
    size_t size = (size_t)(end - head) - NAMES_HEAD_SIZE;
    head[0] = ELEMENT_NAMES << 4 | ELEMENT_ESCAPE;
    head[1] = (uint8_t)(size | 0x80);
    head[2] = (uint8_t)(size >> 7 | 0x80);
    head[3] = (uint8_t)(size >> 14);
    encoder->definitions_size = (size_t)(end - encoder->definition_bytes);
    return (uint32_t)(at - encoder->definition_bytes);
}

__attribute__((noinline)) static uint16_t define_name(struct encoder *encoder, const char *name)
{
    size_t length = strnlen(name, SCOPE_NAME_MAX);
    uint32_t hash = (uint32_t)hash_bytes(name, length, 0);
    for (uint32_t step = 0, item;
         (item = hash_index_next(&encoder->index, hash, &step)) != HASH_INDEX_NONE;) {
        const struct encoder_definition *known = &encoder->definitions[item];
        if (known->is_name && strncmp((const char *)encoder->definition_bytes + known->key, name,
                                      SCOPE_NAME_MAX) == 0)
            return known->number;
    }
    uint32_t offset = append_name(encoder, name, length);
    add_definition(encoder, hash, (struct encoder_definition){offset, ++encoder->name_count, true});
    return encoder->name_count;
}

static inline uint16_t name_number(struct encoder *encoder, const char *name)
{
    if (!name)
        return 0;
    size_t index = ((uintptr_t)name ^ (uintptr_t)name >> 6) % ENCODER_RECENT_NAMES;
    if (encoder->recent[index].text != name ||
        encoder->recent[index].fragment != encoder->fragment_count) {
        encoder->recent[index].fragment = encoder->fragment_count;
        encoder->recent[index].text = name;
        encoder->recent[index].number = define_name(encoder, name);
    }
    return encoder->recent[index].number;
}

__attribute__((noinline)) static uint16_t set_number(struct encoder *encoder,
                                                     const struct hardware_set *set)
{
    uint32_t hash = hash_number(set->id);
    for (uint32_t step = 0, item;
         (item = hash_index_next(&encoder->index, hash, &step)) != HASH_INDEX_NONE;) {
        const struct encoder_definition *known = &encoder->definitions[item];
        if (!known->is_name && known->key == set->id)
            return known->number;
    }
    uint8_t *start = encoder->definition_bytes + encoder->definitions_size, *at = start + 1;
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t number = stored_counter_number(encoder->omits_shader_counters, set->counters[i]);
        at = put_varint(at, number % CATALOG_COUNTERS_MAX);
    }
    at = element_finish(start, ELEMENT_HARDWARE_SET, at);
    encoder->definitions_size = (size_t)(at - encoder->definition_bytes);
    encoder->open_names = NULL;
    add_definition(encoder, hash,
                   (struct encoder_definition){set->id, ++encoder->set_count, false});
    return encoder->set_count;
}

static bool is_measured(uint64_t time_ns)
{
    return time_ns > EVENT_TIME_OF_CONTENTS;
}

/* Whether the edge has any of the attributes that put_edge_attributes() writes. */
static bool has_edge_attributes(const struct event *event)
{
    return (event->flags | event->edge.key) || !is_measured(event->edge.time_ns);
}

static uint8_t *put_edge_attributes(uint8_t *at, const struct event *event)
{
    if (event->flags)
        at = put_number_element(at, RECORD_ATTRIBUTE_FLAGS, event->flags);
    if (event->edge.key)
        at = put_number_element(at, RECORD_ATTRIBUTE_KEY, event->edge.key);
    if (!is_measured(event->edge.time_ns))
        at = put_number_element(at, RECORD_ATTRIBUTE_UNMEASURED_TIME, event->edge.time_ns);
    return at;
}

static uint8_t *put_render_target(uint8_t *at, const struct target_facts *facts)
{
    const uint64_t numbers[] = {facts->width, facts->height, facts->views, facts->samples};
    return put_numbers_element(at, RECORD_ATTRIBUTE_RENDER_TARGET, numbers, ARRAY_LENGTH(numbers));
}

static uint8_t *put_grid(uint8_t *at, struct grid grid)
{
    const uint64_t numbers[] = {grid.kind, grid.x, grid.y, grid.z};
    return put_numbers_element(at, RECORD_ATTRIBUTE_GRID, numbers, ARRAY_LENGTH(numbers));
}

static uint8_t *put_begin_or_mark(struct encoder *encoder, struct event_history *history,
                                  uint8_t *start, const struct event *event)
{
    const struct event_edge *edge = &event->edge;
    bool is_begin = event->type == EVENT_BEGIN;
    uint8_t kind = event->kind;
    size_t slot = kind % HISTORY_KINDS;
    uint16_t name = name_number(encoder, edge->name);
    uint16_t pipeline = is_begin ? name_number(encoder, edge->pipeline) : 0;
    unsigned fields =
        (edge->time_ns != history->time_ns && is_measured(edge->time_ns) ? EDGE_HAS_TIME : 0) |
        (name != history->names[slot] ? EDGE_HAS_NAME : 0) |
        (pipeline != history->pipelines[slot] ? EDGE_HAS_PIPELINE : 0);
    bool has_target = is_begin && edge->facts, has_object = edge->object != history->objects[slot];
    bool has_grid = is_begin && edge->grid.kind != GRID_NONE;
    bool has_attributes = has_edge_attributes(event) || has_target || has_object || has_grid;
    if (is_begin)
        history_begin_scope(history, kind);

    uint8_t *at = start + 1;
    if (fields || kind != history->kind || has_attributes) {
        history->kind = kind;
        history->names[slot] = name;
        history->pipelines[slot] = pipeline;
        at = put_varint(at, (unsigned)kind << EDGE_KIND_SHIFT | fields);
        if (fields & EDGE_HAS_TIME) {
            at = put_difference(at, edge->time_ns, history->time_ns);
            history->time_ns = edge->time_ns;
        }
        if (fields & EDGE_HAS_NAME)
            at = put_varint(at, name);
        /* A batch has the name of its pipeline, which a body that ends here implies. */
        if ((fields & EDGE_HAS_PIPELINE) && (pipeline != name || has_attributes))
            at = put_varint(at, pipeline);
    }
    if (has_attributes) {
        history->objects[slot] = edge->object;
        at = put_edge_attributes(at, event);
        if (has_target)
            at = put_render_target(at, edge->facts);
        if (has_object)
            at = put_number_element(at, RECORD_ATTRIBUTE_OBJECT, edge->object);
        if (has_grid)
            at = put_grid(at, edge->grid);
    }
    return element_finish(start, is_begin ? ELEMENT_BEGIN : ELEMENT_MARK, at);
}

static uint8_t *put_end(struct event_history *history, uint8_t *start, const struct event *event)
{
    uint64_t previous_ns = history->time_ns;
    uint64_t time_ns = is_measured(event->edge.time_ns) ? event->edge.time_ns : previous_ns;
    bool has_kind = event->kind != history_innermost_kind(history);
    bool has_attributes = has_kind || has_edge_attributes(event);
    history->time_ns = time_ns;
    history_end_scope(history, event->kind);

    uint8_t *at = start + 1;
    if (time_ns != previous_ns || has_attributes)
        at = put_difference(at, time_ns, previous_ns);
    if (has_kind)
        at = put_number_element(at, RECORD_ATTRIBUTE_KIND, event->kind);
    if (has_attributes)
        at = put_edge_attributes(at, event);
    return element_finish(start, ELEMENT_END, at);
}

/* Writes the fields of an ELEMENT_SEGMENT that come before its values. */
static uint8_t *put_counts_and_masks(struct event_history *history, uint8_t *at,
                                     const struct event_segment *segment, bool has_masks)
{
    uint64_t fields = has_masks ? SEGMENT_HAS_MASKS : 0;
#pragma GCC unroll 32
    for (unsigned i = 0; i < CPU_COUNTER_COUNT; i++) {
        uint64_t count = history->cpu_counts[i] = segment->cpu_counts[i];
        fields |= (count < SEGMENT_COUNT_FOLLOWS ? count : SEGMENT_COUNT_FOLLOWS) << (1 + 2 * i);
    }
    history->missing_cpu_counters = segment->missing_cpu_counters;
    for (uint32_t left = segment->missing_cpu_counters; left; left &= left - 1)
        fields |= (uint64_t)SEGMENT_COUNT_ABSENT << (1 + 2 * __builtin_ctz(left));
    at = put_varint(at, fields);
#pragma GCC unroll 32
    for (unsigned i = 0; i < CPU_COUNTER_COUNT; i++) {
        if ((fields >> (1 + 2 * i) & 3) == SEGMENT_COUNT_FOLLOWS)
            at = put_varint(at, segment->cpu_counts[i]);
    }
    if (has_masks) {
        history->measured = segment->measured;
        history->missing = segment->missing;
        history->known_values = count_counters(segment->measured & BUILTIN_ALL);
        at = put_varint(at, segment->measured & BUILTIN_ALL);
        at = put_varint(at, segment->missing & BUILTIN_ALL);
    }
    return at;
}

static bool is_empty_segment(const struct event *event)
{
    const struct event_segment *segment = &event->segment;
    if (segment->measured || segment->missing)
        return false;
    uint64_t any = event->flags | segment->missing_cpu_counters;
#pragma GCC unroll 32
    for (unsigned i = 0; i < CPU_COUNTER_COUNT; i++)
        any |= segment->cpu_counts[i];
    return !any && !segment->hardware;
}

static bool has_last_counts(const struct event_history *history,
                            const struct event_segment *segment)
{
    return segment->missing_cpu_counters == history->missing_cpu_counters &&
           memcmp(segment->cpu_counts, history->cpu_counts, sizeof(history->cpu_counts)) == 0;
}

static uint8_t *put_segment(struct encoder *encoder, struct event_history *history, uint8_t *start,
                            const struct event *event)
{
    const struct event_segment *segment = &event->segment;
    const struct hardware_set *set = hardware_of(event);
    bool has_attributes = set || event->flags != history->flags;
    bool has_masks = segment->measured != history->measured || segment->missing != history->missing;
    bool repeats = !has_masks && !has_attributes && has_last_counts(history, segment);

    uint8_t *at =
        repeats ? start + 1 : put_counts_and_masks(history, start + 1, segment, has_masks);
    size_t count = history->known_values;
    while (!has_attributes && count > 0 && segment->values[count - 1] == 0)
        count--;
    at = count > 0 ? put_varints(at, segment->values, count) : at;
    if (repeats)
        return element_finish(start, ELEMENT_SEGMENT_VALUES, at);
    if (!has_attributes)
        return element_finish(start, ELEMENT_SEGMENT, count > 0 ? at : trim_zeros(start + 1, at));

    if (event->flags != history->flags)
        at = put_number_element(at, RECORD_ATTRIBUTE_FLAGS, event->flags);
    history->flags = event->flags;
    if (set) {
        uint64_t balance = segment->shader_balance;
        uint8_t *end = balance ? put_difference(at + 1, balance, 0) : at + 1;
        end = put_varint(end, set_number(encoder, set));
        end = trim_zeros(at + 1, put_varints(end, segment->values + count, set->count));
        at = element_finish(
            at, balance ? RECORD_ATTRIBUTE_SHARED_VALUES : RECORD_ATTRIBUTE_HARDWARE_VALUES, end);
    }
    return element_finish(start, ELEMENT_SEGMENT, at);
}

static uint8_t *put_skipped_calls(uint8_t *start, const struct record *record)
{
    const struct skipped_calls *skipped = &record->skipped;
    uint8_t *at = put_varint(start + 1, skipped->flags);
    at = put_difference(at, skipped->cpu_ns, record->cpu_begin_ns);
    if (skipped->has_work) {
        at = put_varint(at, 1);
        at = put_position(at, &skipped->first);
        at = put_position(at, &skipped->last);
        if (has_position_extension(&skipped->last))
            at =
                put_position_extension(put_position_extension(at, &skipped->first), &skipped->last);
    }
    return element_finish(start, RECORD_ATTRIBUTE_SKIPPED_CALLS, at);
}

static uint8_t *put_frame_ends(uint8_t *start, const struct record *record)
{
    const struct frame_ends *ends = &record->skipped.ends;
    const uint64_t numbers[] = {ends->rule.frame_end, ends->rule.window, ends->rule.by_pattern,
                                ends->first_frame, ends->count};
    uint8_t *at = put_varints(start + 1, numbers, ARRAY_LENGTH(numbers));
    at = put_difference(at, ends->from_ns, record->cpu_begin_ns);
    for (uint32_t i = 0; i < ends->count; i++)
        at = put_difference(at, ends->cpu_ns[i], i ? ends->cpu_ns[i - 1] : ends->from_ns);
    return element_finish(start, RECORD_ATTRIBUTE_FRAME_ENDS, at);
}

static uint8_t *put_record_head(uint8_t *start, const struct record *record, uint64_t start_ns)
{
    static const uint64_t no_queries[QUERY_USE_COUNT];
    uint8_t *at = put_varint(start + 1, record->queue);
    at = put_difference(at, record->cpu_begin_ns, start_ns);
    at = put_difference(at, record->cpu_end_ns, record->cpu_begin_ns);
    uint8_t *attributes = at = put_position(at, &record->position);
    if (record->flags)
        at = put_number_element(at, RECORD_ATTRIBUTE_FLAGS, record->flags);
    if (record->object)
        at = put_number_element(at, RECORD_ATTRIBUTE_OBJECT, record->object);
    if (record->ends_boundary)
        at = element_finish(at, RECORD_ATTRIBUTE_ENDS_BOUNDARY, at + 1);
    if (record->restates_labels)
        at = element_finish(at, RECORD_ATTRIBUTE_RESTATES_LABELS, at + 1);
    if (record->skipped.flags)
        at = put_skipped_calls(at, record);
    if (record->skipped.ends.count)
        at = put_frame_ends(at, record);
    if (memcmp(record->queries, no_queries, sizeof(no_queries)) != 0)
        at = put_numbers_element(at, RECORD_ATTRIBUTE_QUERIES, record->queries, QUERY_USE_COUNT);
    if (record->thread)
        at = put_number_element(at, RECORD_ATTRIBUTE_THREAD, record->thread);
    if (record->has_memory)
        at = put_number_element(at, RECORD_ATTRIBUTE_DEVICE_MEMORY, record->device_memory_bytes);
    if (record->windows > 1)
        at = put_number_element(at, RECORD_ATTRIBUTE_WINDOWS, record->windows);
    if (has_position_extension(&record->position))
        at = element_finish(at, RECORD_ATTRIBUTE_POSITION_EXTENSION,
                            put_position_extension(at + 1, &record->position));
    return element_finish(start, record->type, at == attributes ? trim_zeros(start + 1, at) : at);
}

/* Writes the counts of as many shaders as fit, from `*index` on, and advances `*index`. */
__attribute__((noinline)) static uint8_t *put_shaders(const struct encoder *encoder, uint8_t *at,
                                                      const struct record *record, size_t *index)
{
    for (; *index < record->shader_count; ++*index) {
        const struct shader_counts *shader = &record->shaders[*index];
        if (!has_room(encoder, at, shader_room(shader)))
            break;
        const uint64_t head[] = {shader->stage_object, shader->flags, SHADER_AMOUNT_COUNT};
        uint32_t count = stored_executions(shader);
        uint8_t *end = put_varints(at + 1, head, ARRAY_LENGTH(head));
        end = put_varint(put_varints(end, shader->amounts, SHADER_AMOUNT_COUNT), count);
        at = element_finish(at, ELEMENT_SHADER_COUNTS,
                            count ? put_varints(end, shader->executions, count) : end);
    }
    return at;
}

/* Writes as many events as fit, from `*index` on, and advances `*index`. */
static uint8_t *put_events(struct encoder *encoder, uint8_t *at, const struct record *record,
                           size_t *index)
{
    struct event_history history = {.time_ns = record->cpu_begin_ns};
    const struct event *events = record->events, *event = events + *index;
    encoder->fragment_count++;
    for (const struct event *end = events + record->event_count;
         event < end && has_room(encoder, at, 0); event++) {
        if (event->type == EVENT_END)
            at = put_end(&history, at, event);
        else if (event->type != EVENT_SEGMENT)
            at = put_begin_or_mark(encoder, &history, at, event);
        else if (is_empty_segment(event))
            at = element_finish(at, ELEMENT_EMPTY_SEGMENT, at + 1);
        else if (!event->segment.hardware || has_room(encoder, at, hardware_room(event)))
            at = put_segment(encoder, &history, at, event);
        else
            break;
    }
    *index = (size_t)(event - events);
    return at;
}

/* Flattened, because it runs for every event on the layer's worker. */
__attribute__((flatten)) bool encoder_add(struct encoder *encoder, const struct record *record,
                                          uint64_t start_ns, size_t *written)
{
    size_t shader = *written < record->shader_count ? *written : record->shader_count;
    size_t event = *written - shader;
    uint8_t *start = encoder->fragments + encoder->fragments_size;
    size_t first_room = shader < record->shader_count ? shader_room(&record->shaders[shader])
                        : event < record->event_count ? hardware_room(&record->events[event])
                                                      : 0;
    update_last_event_start(encoder);
    if (!has_room(encoder, start, FRAGMENT_HEAD_ROOM + first_room))
        return false;

    uint32_t flags = *written == 0 ? FRAGMENT_FIRST : 0;
    uint8_t *at = put_varint(start + 1, record->sequence);
    if (*written == 0)
        at = put_record_head(at, record, start_ns);
    if (shader < record->shader_count)
        at = put_shaders(encoder, at, record, &shader);
    if (shader == record->shader_count && event < record->event_count)
        at = put_events(encoder, at, record, &event);
    *written = shader + event;
    if (*written == record->shader_count + record->event_count)
        flags |= FRAGMENT_LAST;
    encoder->fragments_size = (size_t)(element_finish(start, flags, at) - encoder->fragments);
    return flags & FRAGMENT_LAST;
}

uint64_t encoder_size_bound(const struct record *record, uint32_t counter_count)
{
    uint64_t event_room = EVENT_ROOM + (uint64_t)counter_count * HARDWARE_COUNTER_ROOM;
    uint64_t size = FRAGMENT_HEAD_ROOM + record->event_count * event_room;
    for (size_t i = 0; i < record->shader_count; i++)
        size += EVENT_ROOM + shader_room(&record->shaders[i]);
    return size;
}

size_t encoder_take(struct encoder *encoder, uint8_t payload[CHUNK_PAYLOAD_MAX])
{
    uint8_t *at = mempcpy(payload, encoder->definition_bytes, encoder->definitions_size);
    at = mempcpy(at, encoder->fragments, encoder->fragments_size);
    memset(encoder, 0, offsetof(struct encoder, omits_shader_counters));
    return (size_t)(at - payload);
}
