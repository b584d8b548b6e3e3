/*
 * Reads a capture's records in the order of the program's calls, and their events one by one.
 *
 * Queues finish in any order, so a record may lie far later in the file than its successors. For
 * the records that wait for an earlier one, the reader keeps only their offsets, and reads their
 * chunks again when their turn comes. It returns a record only when all its fragments are in the
 * file. A missing record shows as a jump in `sequence`. Records from before the capture's origin
 * are skipped.
 *
 * One thread at a time may use a reader.
 */
#pragma once

#include "common/format/file.h"

/* When this many records wait for an earlier one, that one counts as lost. */
#define READER_WAITING_MAX (1 << 20)

struct capture_reader;

/*
 * `file` must outlive the reader. With `follow`, the end of the file is not the end of the capture:
 * only the end chunk or damage is.
 */
struct capture_reader *capture_reader_create(const struct capture_file *file, bool follow);
void capture_reader_destroy(struct capture_reader *reader);

enum reader_result {
    READER_RECORD,
    READER_WAIT, /* refresh the file and call again */
    READER_END,
};

/* Fills all of `record` but its shaders and events. Those of the previous record are skipped. */
enum reader_result capture_reader_record(struct capture_reader *reader, struct record *record);
/*
 * Returns the counts of the record's next shader, valid until the next call on the reader, or NULL
 * after the last or at damage. Read them before the first event, which skips them.
 */
const struct shader_counts *capture_reader_shader(struct capture_reader *reader);
/* Returns the record's next event, valid until the next call, or NULL at its end or at damage. */
const struct event *capture_reader_event(struct capture_reader *reader);
/* Whether the latest record's events ended early, through damage or capture_reader_stop(). */
bool capture_reader_is_broken(const struct capture_reader *reader);
/* As long as this number stays the same, two names at the same address have the same text. */
uint64_t capture_reader_generation(const struct capture_reader *reader);

struct capture_status *capture_reader_status(struct capture_reader *reader);
/* Ends the reading at once. `state` is CAPTURE_DAMAGED or CAPTURE_FAILED. */
void capture_reader_stop(struct capture_reader *reader, enum capture_state state,
                         const char *message);
