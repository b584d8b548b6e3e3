/*
 * Decides when the kept frames (kept_run.h) of a device are saved, and saves them.
 *
 * A save ends with a whole frame, so it first waits for a frame to end and for that frame's work to
 * finish. A program that hangs does neither, so each wait has a limit. The file is then written a
 * few megabytes at each poll, and the worker goes on collecting in between.
 *
 * Only the worker uses it, or the thread that has stopped the worker.
 */
#pragma once

#include "common/os/save_channel.h"
#include "layer/worker/kept_run.h"
#include "layer/worker/save_requests.h"

struct device;
struct queue;

enum save_reason {
    SAVE_ON_REQUEST,
    SAVE_SLOW_FRAME,
    SAVE_LOST_DEVICE,
    SAVE_AT_END,
};

enum save_stage {
    SAVE_NONE,
    SAVE_AWAITS_FRAME_END,
    SAVE_AWAITS_WORK,
    SAVE_WRITES,
};

struct save {
    enum save_stage stage;
    enum save_reason reason;
    uint64_t frame;            /* for the file's name */
    struct watched_frame slow; /* that it is to hold, or all zeros */
    uint64_t pinned_ns, deadline_ns;
    struct capture_excerpt excerpt;
    uint64_t missing_records; /* before the excerpt's end */
    const struct kept_chunk *next_chunk, *last_chunk;
    struct capture_outcome outcome;
};

struct flight_recorder {
    bool enabled;
    struct device *device;
    struct queue *queues;
    uint32_t queue_count;
    struct save_channel channel;
    struct save_requests requests; /* any thread may use these */

    struct capture_writer *writer; /* into `kept`; NULL until it is opened */
    struct kept_run kept;
    uint64_t trimmed_ns;
    char output[PATH_MAX];

    struct watched_frame slow; /* that waits for a save, or all zeros */
    uint64_t added_at_slow;    /* the kept run's `added_bytes` when that frame came */
    uint32_t slow_saves;
    uint64_t next_slow_save_ns;
    bool has_saved_loss;
    uint64_t disk_reserve; /* as at the first save, so that many saves cannot eat it up; or 0 */

    struct save save;
    _Atomic(struct capture_writer *) file; /* of the save; a fork handler reads it */
};

/* It is enabled if the device's settings ask for it. The functions after these four need that. */
void flight_recorder_init(struct flight_recorder *recorder, struct device *device,
                          struct queue *queues, uint32_t queue_count);
void flight_recorder_finish(struct flight_recorder *recorder);
/* For a forked child; see capture_writer_abandon(). */
void flight_recorder_abandon(struct flight_recorder *recorder);
/* Whether it has forgotten a pipeline or a part of one since the last call. */
bool flight_recorder_take_forgotten(struct flight_recorder *recorder);

/* Returns the writer whose output it keeps, which the caller owns. NULL when memory runs out. */
struct capture_writer *flight_recorder_open(struct flight_recorder *recorder);
/* Saves for the last time, at once. The writer must have been flushed. */
void flight_recorder_close(struct flight_recorder *recorder);

/* Takes the place of capture_writer_record(). */
void flight_recorder_add(struct flight_recorder *recorder, const struct record *record);

/*
 * Call it after each round of collecting. If it returns true, flush all that is known to the writer
 * and call flight_recorder_start_file().
 */
bool flight_recorder_poll(struct flight_recorder *recorder);
void flight_recorder_start_file(struct flight_recorder *recorder);
