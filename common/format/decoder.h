/*
 * Decodes the payload of one chunk of records. Each format version has its own decoder, and all of
 * them produce today's records and events, so nothing above them knows about versions.
 *
 * A decoder trusts no byte. What is not valid marks the cursor as bad. What is valid but unknown
 * is skipped and noted in the chunk's `unknown`.
 */
#pragma once

#include "common/format/file.h"
#include "common/format/layout.h"

/* A chunk of records in memory. It can be used again for another chunk. */
struct decoded_chunk {
    const struct capture_file *file;
    uint32_t *unknown; /* collects enum unknown_content */
    uint8_t *payload;
    struct cursor fragments; /* the payload after the definitions */
    ARRAY(const char *) names;
    ARRAY(struct hardware_set) sets;
    ARRAY(uint32_t) set_counters;
};

/*
 * Reads the definitions at the start of a payload of `size` bytes. If it returns false and
 * `fragments.bad` is not set, memory ran out.
 */
bool decoded_chunk_prepare(struct decoded_chunk *chunk, size_t size);
void decoded_chunk_finish(struct decoded_chunk *chunk);

/* For the decoders' read_definitions(). Both return false when memory runs out. */
bool decoded_chunk_add_name(struct decoded_chunk *chunk, struct cursor *definitions);
/* Takes at most `count` counter numbers. It returns early at the end of `definitions`. */
bool decoded_chunk_add_set(struct decoded_chunk *chunk, struct cursor *definitions, uint32_t count);

struct fragment {
    uint8_t flags; /* enum fragment_flag */
    uint64_t sequence;
    struct cursor body;
};

/* An event, and the storage that it points to. Its names point into the chunk. */
struct decoded_event {
    struct event event;
    struct event_history history;
    struct target_facts facts;
    struct shader_counts shader; /* from take_shader(), which also uses `values` */
    uint64_t values[BUILTIN_COUNT + CATALOG_COUNTERS_MAX];
};

struct decoder {
    /* Takes the definitions from `chunk->fragments`. Returns false when memory runs out. */
    bool (*read_definitions)(struct decoded_chunk *chunk);
    /* Takes the next fragment. Returns false at the end, or if `fragments` has become bad. */
    bool (*take_fragment)(struct cursor *fragments, const struct decoded_chunk *chunk,
                          struct fragment *fragment);
    /* Takes all of a record but its events from its first fragment. Returns false for damage. */
    bool (*take_record)(struct fragment *fragment, const struct decoded_chunk *chunk,
                        struct record *record);
    /*
     * Takes one event from a body that is not empty. A name that the event lacks is empty. Returns
     * false if the event was skipped, or if `body` has become bad.
     */
    bool (*take_event)(struct cursor *body, const struct decoded_chunk *chunk,
                       struct decoded_event *decoded);
    /*
     * Takes a shader's counts if a body that is not empty begins with them. Returns false if it
     * does not, or if `body` has become bad. NULL in a version that has none.
     */
    bool (*take_shader)(struct cursor *body, const struct decoded_chunk *chunk,
                        struct decoded_event *decoded);
};

extern const struct decoder decoder_v1, decoder_v2;

static inline const struct decoder *decoder_for(const struct capture_file *file)
{
    return file->header.version == 1 ? &decoder_v1 : &decoder_v2;
}
