/*
 * Turns events into the rows of a frame part. The builder keeps each queue's open scopes and sums
 * their counts and times. The framer tells it where frames begin and end.
 *
 * A segment is added only to the innermost open scope, whose sum is merged outwards when it ends.
 * The cost of a segment therefore does not depend on the depth of nesting.
 */
#pragma once

#include "cli/analysis/scopes/objects.h"
#include "cli/analysis/scopes/part.h"

#define BUILDER_RECENT_NAMES 256

struct open_scope {
    uint32_t row;
    uint8_t kind;
    bool ends_frame; /* it is the label that `frame_end` names */
    bool crossed;    /* as in struct row_extent */
    uint32_t flags;
    uint64_t key;
    struct target_facts facts;
    struct span time;
};

struct queue_state {
    ARRAY(struct open_scope) open; /* oldest first */
    /* One sum for each open scope, of the segments between its begin and the next one's. */
    ARRAY(uint64_t) sums;
    struct span work;     /* runs inside a command buffer or a suspended render pass */
    struct moment latest; /* the time of the last edge; absent once work has followed it */
};

/* What the lookahead found out about a row that was still open when its part became full. */
struct final_row {
    uint64_t id;
    uint64_t end, work, shader_balance;
    int64_t start_ns, end_ns;
    uint32_t flags;
    bool crossed;
    size_t cells; /* the index of its values in `final_cells` */
};

struct builder {
    const struct capture_info *info;
    struct paths *paths;           /* NULL in the lookahead, which keeps only `final_rows` */
    struct scope_objects *objects; /* set by the stream; NULL in the lookahead */
    struct frame_part part;
    bool skipping;            /* this frame will not be delivered */
    const char *fault;        /* why the builder has stopped, or NULL */
    bool out_of_memory;       /* whether that is the fault */
    bool reached_label_limit; /* SCOPE_LABEL_DEPTH_MAX labels of one stack were open at once */
    uint64_t generation;      /* capture_reader_generation(), kept up to date by the caller */

    size_t sum_words;
    struct queue_state *queues;
    size_t open_count;
    uint64_t next_id, next_edge;
    uint32_t record_flags;
    uint32_t frame_flags, incomplete_flags;
    struct segment_sum *frame_sum, *scratch;
    struct span_union frame_time;
    bool has_untimed_queue; /* `frame_time` leaves out work on a queue without timestamps */

    ARRAY(struct final_row) final_rows; /* of the current frame */
    ARRAY(uint64_t) final_cells;
    struct {
        const char *text;
        uint64_t generation;
        struct scope_name name;
    } recent[BUILDER_RECENT_NAMES];
};

/* Call builder_finish() even after a failure. */
bool builder_init(struct builder *builder, const struct capture_info *info,
                  const struct columns *columns, struct paths *paths, size_t part_limit);
void builder_finish(struct builder *builder);

/* Starts a frame: keeps the frame's row, and starts a new row for each scope that is open. */
void builder_begin_frame(struct builder *builder);
/* Completes the frame's row, and the rows of the scopes that stay open into the next frame. */
void builder_end_frame(struct builder *builder, const struct span *cpu_time);
/* Drops the rows of closed scopes, to make room for more of the same frame. */
void builder_next_part(struct builder *builder);

/* A frame must be open for these. builder_begin() also needs a part that is not full. */
void builder_begin(struct builder *builder, uint32_t queue, const struct event *event,
                   bool ends_frame);
void builder_segment(struct builder *builder, uint32_t queue, const struct event *event);
/* Gives the record's flags to the frame, and to each scope that is open during the record. */
void builder_enter_record(struct builder *builder, const struct record *record);
/*
 * Says that work is missing here, which makes the totals of the frame and the open scopes absent.
 */
void builder_mark_incomplete(struct builder *builder, uint32_t flags);

/* Returns whether the scope was the label that ends a frame. */
bool builder_end(struct builder *builder, uint32_t queue, const struct event *event);
/*
 * Offers the time of an edge that has not been applied yet. If the frame ends before more work
 * comes, the scopes that are open are split at that time.
 */
void builder_offer_time(struct builder *builder, uint32_t queue, const struct event *event);
void builder_leave_record(struct builder *builder, uint32_t queue);
/*
 * Closes the queue's open labels, or all its open scopes, whose real ends are not in the capture.
 */
void builder_close_open_scopes(struct builder *builder, uint32_t queue, bool only_labels);

/*
 * Returns the time since the start of the run, also in a capture that begins in mid-run, or
 * SCOPE_TIME_ABSENT for EVENT_TIME_ABSENT.
 */
int64_t builder_relative_time(const struct builder *builder, uint64_t ns);
