/*
 * Writes a capture. Records collect in a chunk of fixed size, so writing allocates nothing, and a
 * large record or object spans as many chunks as it needs.
 *
 * The caller has no failures to handle. After a full disk, a file size limit, a closed pipe or a
 * descriptor that the program has closed, the writer logs one line and discards the rest. It raises
 * no signal. Every function accepts a NULL writer and then does nothing, and no argument has to
 * outlive a call.
 *
 * It does not let it come to a full disk, though. Before a record that would pass the size limit or
 * leave too little free, it logs one line and is *full*: it takes no further record, and has some
 * room left for thread records and for a proper end.
 *
 * What a pipe does not take at once waits in a backlog, and the writer is full when that is. Only
 * capture_writer_destroy() and capture_writer_copy_chunk() wait for the reader, for 5 s in all.
 *
 * One thread at a time may use a writer.
 */
#pragma once

#include "common/format/excerpt.h"
#include "common/format/format.h"
#include "common/format/info.h"
#include "common/format/output_file.h"
#include "common/model/events.h"
#include "common/model/objects.h"

/* What a writer with a size limit keeps free for the end of the capture. */
#define CAPTURE_END_ROOM (64 * 1024)

struct capture_writer;

/* Takes the place of a file. Its chunks have no cost, no windows and no objects. */
struct capture_sink {
    void (*take_chunk)(void *context, enum chunk_type type, const uint8_t *payload, size_t size);
    void (*take_object)(void *context, const struct capture_object *object);
    void (*take_cost)(void *context, const struct layer_cost *cost);
    void *context;
};

struct capture_outcome {
    char path[PATH_MAX];
    const char *problem; /* why the file is not whole, or NULL */
};

struct capture_target {
    struct capture_sink sink; /* if this is set, the rest is ignored */
    struct output_request output;
    uint64_t max_size;               /* or 0 */
    uint64_t disk_reserve;           /* or 0 for capture_disk_reserve() of what is free now */
    struct capture_outcome *outcome; /* or NULL. It is filled in at a failure to open, or the end */
};

/* How much of a disk with these free bytes is to stay free. */
uint64_t capture_disk_reserve(uint64_t free_bytes);

/*
 * Opens the file that the `output` setting names (see output_file.h), writes `info` and logs the
 * file's name. Returns NULL for `none`, and after logging one line for any failure.
 */
struct capture_writer *capture_writer_create(const char *output, const struct capture_info *info);

struct capture_writer *capture_writer_create_at(const struct capture_target *target,
                                                const struct capture_info *info);

/* Flushes, writes the end chunk, and closes a file that has no backlog. Later calls do nothing. */
void capture_writer_close(struct capture_writer *writer);
/* Passes on some of a pipe's backlog, also after the close. Returns whether any remains. */
bool capture_writer_send(struct capture_writer *writer);
/* Closes it first. Call it at exit too. */
void capture_writer_destroy(struct capture_writer *writer);

/*
 * For a forked child: closes the child's copy of the descriptor and writes nothing. It is safe in a
 * fork handler whatever the parent's threads were doing, and for that reason it frees nothing.
 */
void capture_writer_abandon(struct capture_writer *writer);

void capture_writer_record(struct capture_writer *writer, const struct record *record);
/*
 * Adds an object, or updates the one with the same id. The given attributes replace those with the
 * same keys, and the others stay. Events may refer to an object before or after it is written.
 */
void capture_writer_object(struct capture_writer *writer, const struct capture_object *object);
/* Attributes that would make the record larger than 64 KiB are omitted. */
void capture_writer_thread_record(struct capture_writer *writer,
                                  const struct thread_record *record);
/* The next flush writes the latest cost. */
void capture_writer_cost(struct capture_writer *writer, const struct layer_cost *cost);
/*
 * Passes everything to the kernel, and costs nothing if nothing is pending. Each chunk defines its
 * names again, so flush at intervals of time and not after every record.
 */
void capture_writer_flush(struct capture_writer *writer);

const char *capture_writer_path(const struct capture_writer *writer);
/* Whether records still reach the file. */
bool capture_writer_is_live(const struct capture_writer *writer);

/*
 * For a capture that is made from what the sink of `source` has kept. The first function passes on
 * what that writer knows of the whole run: its windows, and what can end its frames.
 */
void capture_writer_inherit(struct capture_writer *writer, const struct capture_writer *source);
void capture_writer_copy_chunk(struct capture_writer *writer, enum chunk_type type,
                               const uint8_t *payload, size_t size,
                               const struct capture_excerpt *excerpt);
