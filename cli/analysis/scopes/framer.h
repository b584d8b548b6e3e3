/*
 * Feeds a capture's records to a builder, and decides where frames end and which frames are
 * incomplete.
 *
 * A frame is closed only when work for a later frame arrives. A scope that ends just after a
 * present, or after the frame's label, therefore stays in the frame that holds its work.
 */
#pragma once

#include "cli/analysis/scopes/builder.h"
#include "cli/analysis/scopes/frame_rule.h"
#include "cli/analysis/scopes/record_shaders.h"

struct frame_state {
    uint64_t number;
    bool ended;
    bool has_submit;
    bool is_unsampled;               /* set when it closes; see struct scope_frame */
    bool in_sampled_range;           /* of the run's `frames` setting */
    uint64_t cpu_from_ns, cpu_to_ns; /* 0 if not known */
    uint32_t thread;                 /* of the call that ends it, or else of its last one */
    bool has_memory;
    uint64_t device_memory_bytes; /* the most among its calls */
};

enum framer_stage {
    STAGE_BETWEEN_RECORDS,
    STAGE_IN_FRAME_ENDS, /* those of the unsampled frames before the record */
    STAGE_IN_RECORD,
    STAGE_AFTER_EVENTS,
    STAGE_AFTER_ALL,
};

struct framer {
    struct frame_rule rule;
    struct capture_reader *reader;
    struct builder builder;

    bool frame_open, part_delivered;
    struct frame_state frame;
    uint64_t work_frame;         /* the number of the frame that new work belongs to */
    uint64_t work_frame_from_ns; /* when the call that ended the previous frame began, or 0 */
    uint64_t incomplete_before;  /* coming frames below this number are incomplete */
    uint32_t incomplete_flags;

    enum framer_stage stage;
    struct record record;
    struct record_shaders shaders;
    uint32_t next_frame_end;
    const struct event *event;  /* read, but not yet applied */
    bool record_entered;        /* the record has become part of the current frame */
    bool call_added;            /* the record is in the calls of this or an earlier part */
    bool follows_unread_events; /* the record before this one had events that were not read */
    uint64_t next_sequence, next_submit;
};

/* `paths` is NULL for the lookahead. Call framer_finish() even after a failure. */
bool framer_init(struct framer *framer, const struct capture_file *file, struct frame_rule rule,
                 const struct columns *columns, struct paths *paths,
                 const struct scope_options *options);
void framer_finish(struct framer *framer);

enum framer_result {
    FRAMER_PART,  /* the builder's part is full; its open rows are not final */
    FRAMER_FRAME, /* the builder's part holds the end of `frame` */
    FRAMER_WAIT,
    FRAMER_END,
    FRAMER_CONTINUE, /* there is nothing to deliver yet; framer_run() never returns this */
};

enum framer_result framer_run(struct framer *framer);
/* After FRAMER_FRAME: whether the frame should be delivered. */
bool framer_frame_is_wanted(const struct framer *framer);
