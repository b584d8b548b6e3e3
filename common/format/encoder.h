/*
 * Encodes records into the payload of one chunk, without allocating.
 *
 * Each chunk defines the names and hardware sets that it uses. A reader can therefore decode any
 * chunk without those before it, and can put records in order by remembering only where they are.
 * It also puts a bound on the encoder's table of names.
 */
#pragma once

#include "common/format/format.h"
#include "common/format/layout.h"
#include "common/util/hash_index.h"

#define ENCODER_RECENT_NAMES 64

/* A name or a hardware set that the current chunk defines. */
struct encoder_definition {
    uint32_t key;    /* a name's offset in `definition_bytes`, or a hardware set's id */
    uint16_t number; /* by which events refer to it, from 1 */
    bool is_name;
};

/* All zeros is an empty encoder. */
struct encoder {
    size_t definitions_size, fragments_size;
    const uint8_t *last_event_start; /* an event that starts after this may not fit */
    uint8_t *open_names;             /* the ELEMENT_NAMES that the next name can join, or NULL */
    uint16_t name_count, set_count;
    uint32_t fragment_count;
    /* Within one fragment, the same pointer is the same name. That saves hashing it again. */
    struct {
        const char *text;
        uint32_t fragment;
        uint16_t number;
    } recent[ENCODER_RECENT_NAMES];
    struct hash_index index; /* into `definitions` */
    struct hash_index_slot index_slots[2 * CHUNK_DEFINITIONS_MAX];

    /* encoder_take() clears only the fields above. */
    bool omits_shader_counters; /* the capture's description leaves out the group `shader` */
    struct encoder_definition definitions[CHUNK_DEFINITIONS_MAX];
    uint8_t definition_bytes[CHUNK_PAYLOAD_MAX];
    uint8_t fragments[CHUNK_PAYLOAD_MAX];
};

/* The number by which the capture knows the counter with this catalog index. */
uint32_t stored_counter_number(bool omits_shader_counters, uint32_t index);

/*
 * Adds as much of a record as fits. `*written` counts its shaders and events, and starts at 0.
 * Returns true when the record is complete. Otherwise call encoder_take() and then this again.
 * CPU times are stored relative to `start_ns`.
 */
bool encoder_add(struct encoder *encoder, const struct record *record, uint64_t start_ns,
                 size_t *written);

/* A quick and very generous bound on what a record adds to a file, in any number of chunks. */
uint64_t encoder_size_bound(const struct record *record, uint32_t counter_count);

static inline size_t encoder_size(const struct encoder *encoder)
{
    return encoder->definitions_size + encoder->fragments_size;
}

static inline bool encoder_is_empty(const struct encoder *encoder)
{
    return encoder->fragments_size == 0;
}

/* Copies the payload out, empties the encoder and returns the payload's size. */
size_t encoder_take(struct encoder *encoder, uint8_t payload[CHUNK_PAYLOAD_MAX]);
