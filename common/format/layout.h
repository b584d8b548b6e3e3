/*
 * The numbers and the state inside the chunks of format version 2, on which the writer and the
 * readers must agree. docs/capture-format.md gives the fields of each item and element.
 *
 * Captures store the values of these enums, so add new values at the end only.
 */
#pragma once

#include "common/format/element.h"
#include "common/model/events.h"

/* The items in CHUNK_DESCRIPTION. */
enum description_item {
    DESCRIPTION_RUN = 1,
    DESCRIPTION_QUEUE,
    DESCRIPTION_SETTING,
    DESCRIPTION_COUNTER,
    DESCRIPTION_COLUMNS, /* always written last: it ends the description */
    DESCRIPTION_CPU_COUNTERS,
    DESCRIPTION_ORIGIN,
    DESCRIPTION_FRAME_END,
};

/* A fragment is the part of one record that lies in one chunk. */
enum fragment_flag {
    FRAGMENT_FIRST = 1 << 0,
    FRAGMENT_LAST = 1 << 1,
    FRAGMENT_WHOLE = FRAGMENT_FIRST | FRAGMENT_LAST,
};

/* The elements in CHUNK_RECORDS. The types up to FRAGMENT_WHOLE are fragments with those flags. */
enum records_element {
    ELEMENT_NAMES = FRAGMENT_WHOLE + 1,
    ELEMENT_HARDWARE_SET,
};

/* The elements in CHUNK_UNORDERED. */
enum unordered_element {
    ELEMENT_OBJECT,
    ELEMENT_VALUE_PREFIX, /* the leading bytes of the next object's first attribute */
    ELEMENT_THREAD_RECORD,
};

/* The elements in a fragment. */
enum event_element {
    ELEMENT_BEGIN,
    ELEMENT_END,
    ELEMENT_SEGMENT,
    ELEMENT_MARK,
    ELEMENT_SEGMENT_VALUES, /* a segment that differs from the previous one only in its values */
    ELEMENT_EMPTY_SEGMENT,  /* a segment with no counts, masks or flags; the history ignores it */
    ELEMENT_SHADER_COUNTS,  /* no event: those of a record come before all its events */
};

/* The first number of a begin or a mark is its kind, above these bits that say what follows. */
enum edge_field {
    EDGE_HAS_TIME = 1 << 0,
    EDGE_HAS_NAME = 1 << 1,
    EDGE_HAS_PIPELINE = 1 << 2,
};
#define EDGE_KIND_SHIFT 3

/*
 * The first number of a segment has this bit, and above it two bits for each declared CPU counter:
 * the count itself if that is 0 or 1, or else one of the two codes.
 */
#define SEGMENT_HAS_MASKS 1
#define SEGMENT_COUNT_FOLLOWS 2
#define SEGMENT_COUNT_ABSENT 3
_Static_assert(CPU_COUNTER_COUNT <= 31, "the first number of a segment has room for 31 counters");

/* The attributes of records and events. */
enum record_attribute {
    RECORD_ATTRIBUTE_FLAGS,
    RECORD_ATTRIBUTE_OBJECT,
    RECORD_ATTRIBUTE_KEY,
    RECORD_ATTRIBUTE_UNMEASURED_TIME,
    RECORD_ATTRIBUTE_RENDER_TARGET,
    RECORD_ATTRIBUTE_KIND,
    RECORD_ATTRIBUTE_HARDWARE_VALUES,
    RECORD_ATTRIBUTE_ENDS_BOUNDARY,
    RECORD_ATTRIBUTE_RESTATES_LABELS,
    RECORD_ATTRIBUTE_SKIPPED_CALLS,
    RECORD_ATTRIBUTE_WINDOWS,
    RECORD_ATTRIBUTE_POSITION_EXTENSION,
    RECORD_ATTRIBUTE_FRAME_ENDS,
    RECORD_ATTRIBUTE_GRID,
    RECORD_ATTRIBUTE_QUERIES,
    /* Takes the place of the hardware values, which mean nothing without the balance. */
    RECORD_ATTRIBUTE_SHARED_VALUES,
    RECORD_ATTRIBUTE_THREAD,
    RECORD_ATTRIBUTE_DEVICE_MEMORY,
};

#define HISTORY_KINDS 16

/*
 * What an event may omit because it repeats an earlier one. The encoder and the decoder each keep a
 * history and update it in the same way. It starts anew in each fragment.
 */
struct event_history {
    uint64_t time_ns;
    /* The kinds of the eight innermost open scopes, a byte each. The innermost is the lowest. */
    uint64_t open_kinds;
    uint8_t kind; /* of the last begin or mark */

    /* Of the last ELEMENT_SEGMENT. */
    uint32_t flags, missing_cpu_counters, measured, missing;
    uint32_t known_values;   /* for the encoder: the number of bits in `measured` */
    uint32_t unknown_values; /* for the decoder: the measured counters that it does not know */
    uint64_t cpu_counts[CPU_COUNTER_COUNT];

    /* Of the last begin or mark of each kind, modulo HISTORY_KINDS. Names are by their numbers. */
    uint16_t names[HISTORY_KINDS], pipelines[HISTORY_KINDS];
    uint64_t objects[HISTORY_KINDS];
};

static inline void history_begin_scope(struct event_history *history, uint8_t kind)
{
    history->open_kinds = history->open_kinds << 8 | kind;
}

static inline uint8_t history_innermost_kind(const struct event_history *history)
{
    return (uint8_t)history->open_kinds;
}

static inline void history_end_scope(struct event_history *history, uint8_t kind)
{
    if (kind == history_innermost_kind(history))
        history->open_kinds >>= 8;
}

/* Without a popcount instruction the builtin is a call, which many masks can avoid. */
static inline uint32_t count_counters(uint64_t mask)
{
    return mask ? (uint32_t)__builtin_popcountll(mask) : 0;
}

static inline uint8_t *put_position(uint8_t *at, const struct frame_position *position)
{
    at = put_varint(at, position->submits);
    at = put_varint(at, position->presents);
    at = put_varint(at, position->boundaries);
    return put_varint(at, position->labels);
}

/* Takes a count that is small enough for a reader to go on counting from it without overflow. */
static inline uint64_t take_count(struct cursor *body)
{
    uint64_t count = take_number(body);
    cursor_require(body, count < UINT64_C(1) << 62);
    return count;
}

static inline void take_position(struct cursor *body, struct frame_position *position)
{
    position->submits = take_count(body);
    position->presents = take_count(body);
    position->boundaries = take_count(body);
    position->labels = take_count(body);
}

/* The extension of a position holds the counts that most runs do not need. */
#define POSITION_EXTENSION_SIZE_MAX ((2 + WINDOWS_MAX) * VARINT_SIZE_MAX)

static inline bool has_position_extension(const struct frame_position *position)
{
    return position->label_matches || position->listed_windows;
}

static inline uint8_t *put_position_extension(uint8_t *at, const struct frame_position *position)
{
    at = put_varint(at, position->label_matches);
    at = put_varint(at, position->listed_windows);
    for (uint32_t i = 0; i < position->listed_windows; i++)
        at = put_varint(at, position->window_presents[i]);
    return at;
}

static inline void take_position_extension(struct cursor *body, struct frame_position *position)
{
    position->label_matches = take_count(body);
    position->listed_windows = take_number_up_to(body, WINDOWS_MAX);
    for (uint32_t i = 0; i < WINDOWS_MAX; i++)
        position->window_presents[i] = i < position->listed_windows ? take_count(body) : 0;
}
