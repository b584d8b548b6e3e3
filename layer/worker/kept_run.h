/*
 * The latest part of a run, in memory: the chunks that a writer has encoded, the objects, and some
 * *origins*, which are places where a capture can begin. It is shortened by dropping the oldest
 * origin, and with it the chunks and objects that no later one needs. So keeping a frame costs what
 * writing it would, and saving decodes nothing.
 *
 * There is an origin about every sixteenth of the time and of the size, at the start of a frame.
 * One is put within a frame only if no frame ends for too long. The time is counted back from the
 * latest call on a queue, so a program that hangs keeps the frames before the hang.
 *
 * Only the worker uses it.
 */
#pragma once

#include "common/format/writer.h"
#include "layer/device/frames.h"
#include "layer/worker/kept_objects.h"
#include "layer/worker/open_labels.h"

struct kept_chunk {
    struct kept_chunk *newer;
    uint64_t added_ns;
    enum chunk_type type;
    uint32_t size;
    uint8_t payload[];
};

struct kept_origin {
    struct frame_origin place;
    uint64_t from_ns; /* its calls return, and its chunks are added, from then on */
    /* For each queue, filled in when that has its first record after the origin. NULL at the start
     * of the run. */
    struct open_labels *labels;
    struct layer_cost cost; /* up to about then */
};

struct kept_run {
    struct frames *frames;
    uint64_t keep_ns, max_bytes;
    uint32_t queue_count;
    struct kept_queue *queues;

    ARRAY(struct kept_origin) origins; /* the oldest first; never empty */
    struct kept_chunk *oldest, *newest;
    uint64_t chunk_bytes;
    uint64_t bytes_at_origin; /* in all, when the newest origin was added */
    uint64_t bytes_at_record; /* the same for the latest record */
    uint64_t added_bytes;     /* since the start of the run, also those that were dropped */
    struct kept_objects objects;
    struct layer_cost cost; /* the latest */

    uint64_t record_count; /* since the start of the run */
    uint64_t latest_ns;    /* when the latest call on a queue began */
    uint64_t lost_ns;      /* when there was last no memory for a chunk, or 0 */
    bool has_warned_of_size, has_warned_of_objects;
};

/* Returns false when memory runs out. Finish it either way. */
bool kept_run_init(struct kept_run *kept, struct frames *frames, uint32_t queue_count);
void kept_run_finish(struct kept_run *kept);

/* For the writer whose output is to be kept. */
struct capture_sink kept_run_sink(struct kept_run *kept);
/* The origins must come in order, each before any record after it. */
void kept_run_add_origin(struct kept_run *kept, const struct frame_origin *place);
/* Call it before each record goes to that writer. */
void kept_run_follow(struct kept_run *kept, const struct record *record);

bool kept_run_is_too_large(const struct kept_run *kept);
/*
 * Drops what is too much, and what is too old unless it came after `pinned_ns`. Also asks for the
 * next origin when that is due.
 */
void kept_run_trim(struct kept_run *kept, uint64_t pinned_ns);

/* Drops the oldest frames until a capture would take at most `bytes`, but leaves some. */
void kept_run_shorten(struct kept_run *kept, uint64_t bytes);

/* False if a capture cannot begin at the oldest origin, because memory has run out since. */
bool kept_run_is_whole(const struct kept_run *kept);
/* The origin for a capture that kept_run_write_start() begins. */
struct capture_origin kept_run_origin(const struct kept_run *kept);
/* Writes the open labels, the objects and the cost. The chunks are to follow. */
void kept_run_write_start(struct kept_run *kept, struct capture_writer *writer);
