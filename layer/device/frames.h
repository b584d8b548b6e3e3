/*
 * Counts a device's frames, and decides which of them are sampled.
 *
 * A command buffer gets its queries when it is recorded, but it belongs to the frame in which it is
 * submitted. So the layer starts adding queries before the sampled window opens, by as many frames
 * as the program has been seen to record ahead. A command buffer without ONE_TIME_SUBMIT may be
 * submitted at any later time, so it always gets queries, unless there is a budget.
 *
 * Of several windows, the one that has presented most so far numbers the frames, unless the
 * `frame_end` setting names one. So sampling starts no later than any window reaches the range of
 * `frames`, and the window that first gets past the range has all of it. A reader takes that window
 * too, since it has presented most by the last sampled call.
 *
 * Under a budget, budget.h picks the frames within the window. A call is then captured only if all
 * its work was recorded with queries. Of the other calls, the capture keeps when they ended frames.
 *
 * Any thread may call. The lock is never held across a call into the driver.
 */
#pragma once

#include "common/model/events.h"
#include "common/os/pause_switch.h"
#include "common/os/thread.h"
#include "common/settings/settings.h"
#include "layer/device/budget.h"
#include "layer/device/frame_progress.h"
#include "layer/device/frame_watch.h"

struct frames {
    const struct settings *settings;
    bool enabled;           /* a capture is being written */
    bool may_present;       /* the device has the swapchain or frame boundary extension */
    bool has_label_pattern; /* the label in `frame_end` has a wildcard */
    struct pause_switch pause_switch;
    atomic_bool has_stopped; /* the capture takes no more */
    /* The program reads frames through the API, so they are sampled even without a capture. */
    atomic_bool has_reader;

    os_mutex lock;
    /* With `auto` it starts as submits, and may change twice. A label's name with a wildcard counts
     * as a pattern until a label of that very name ends. */
    struct frame_count count;
    struct frame_position position;
    uint64_t sequence;
    struct skipped_calls skipped;
    bool frame_has_work;
    uint64_t first_recordings; /* begun before the first submit */

    _Atomic uint64_t frame;
    /* `vktally start` and `stop` allow sampling from frame `from` up to, but not including,
     * `until`. */
    _Atomic uint64_t from, until;
    atomic_bool paused;
    /* The most frames, of late, between a recording that has `follows_frames` and its submit. */
    _Atomic uint64_t record_ahead;
    uint64_t record_ahead_frame;   /* the frame in which that was last observed */
    _Atomic uint64_t queries_from; /* every such recording since this frame has queries */
    atomic_uint detail_candidates; /* the render passes and batch scopes begun in this frame */

    uint64_t frame_from_ns;           /* when the call began that ended the previous frame, or 0 */
    uint64_t own_from_ns;             /* that call's `own_ns` */
    atomic_bool in_burst;             /* a copy of budget_wants_queries() */
    _Atomic uint64_t turn;            /* a copy of the budget's */
    atomic_bool has_replayed_queries; /* so unsampled frames bear a cost too */
    atomic_bool has_possible_replay;  /* in this frame */
    atomic_bool ends_are_due;         /* see frames_take_ends() */
    _Atomic uint64_t latency_ns;      /* the longest that the budget has not been told yet */
    struct {
        _Atomic uint64_t bursts, length_ppm, variance_ppm;
    } measured; /* see struct layer_cost */
    struct budget budget;
    struct frame_watch watch;
    struct frame_progress progress;
};

/* A call of the program that may end a frame. */
struct frame_call {
    enum record_type type;
    uint32_t windows;                   /* of a present, as a mask */
    uint32_t label_ends, label_matches; /* by the exact name, and by the pattern */
    bool has_boundary;
    /* frame boundaries that have more work after them in the same call */
    uint32_t inner_boundaries;
    bool ends_boundary;
    bool ends_queue_label;
    uint64_t oldest_recording; /* the least `oldest_frame` of its recordings */
    bool has_unsampled_work;   /* a budget gave one of its recordings no queries */
    bool can_record;           /* there is memory for its record */
    uint32_t thread;
    uint64_t cpu_ns;
    uint64_t own_ns; /* the layer's CPU time in the device's earlier submits */
};

void frames_init(struct frames *frames, const struct settings *settings, bool enabled,
                 bool may_present);
void frames_finish(struct frames *frames);

/* Whether a capture or a reader takes sampled frames. If not, only the API's samples get queries.
 */
static inline bool frames_are_wanted(const struct frames *frames)
{
    return (frames->enabled && !frames->has_stopped) || frames->has_reader;
}

/* Sets `has_reader` for good. If no frames were wanted, they begin as after `vktally start`. */
void frames_add_reader(struct frames *frames);
/* Gives the frame of the next call, and all calls so far as `run`. */
struct frame_progress frames_progress(struct frames *frames);
/* Whether any call has had a record. */
bool frames_have_records(struct frames *frames);
/* Whether a call counts as a frame for now, but is part of frame 0 if `auto` finds a better rule.
 */
bool frames_may_join_first_frame(const struct frames *frames, const struct frame_place *place);

/*
 * Returns whether a recording that begins now needs queries. Sets `frame` to the current frame.
 * See struct recording for `follows_frames`.
 */
bool frames_recording_needs_queries(struct frames *frames, bool follows_frames, uint64_t *frame);
/* Whether this frame or the next lies in the sampled window, whatever a budget picks. */
bool frames_are_sampled_now_or_next(const struct frames *frames);
/* Rises by one with each frame that may be sampled. Counter passes and `draw_share` go by it. */
uint64_t frames_turn(const struct frames *frames);
/* Whether `draw_share` picks the render pass or batch scope that begins now for `draw` detail. */
bool frames_pick_for_draw_detail(struct frames *frames);
/* Whether a label has the exact name in `frame_end`, and whether it matches that as a pattern. */
bool frames_is_end_label(const struct frames *frames, const char *name);
bool frames_matches_label_pattern(const struct frames *frames, const char *name);

enum frame_verdict {
    FRAME_SKIPPED,
    FRAME_DROPPED,
    FRAME_CAPTURED
};

/*
 * Counts the call, and fills in its record and its place. After FRAME_CAPTURED the record has a
 * sequence number, so the caller must send it to the capture.
 */
enum frame_verdict frames_count(struct frames *frames, const struct frame_call *call,
                                struct record *record, struct frame_place *place);
/* Undoes frames_count() for a call that failed. Does nothing if another call was counted since. */
void frames_roll_back(struct frames *frames, const struct frame_call *call,
                      const struct frame_position *before, struct frame_place *place);
/*
 * Call it after frames_count() if `ends_are_due` is set. If it returns true, it has filled in a
 * record with the ends of unsampled frames, which the caller must send to the capture.
 */
bool frames_take_ends(struct frames *frames, struct record *record);
/*
 * Gives the place after the latest call, if that ended a frame or `anywhere` is set. It fails
 * rather than wait for the lock. Only for a device with a flight recorder.
 */
bool frames_try_origin(struct frames *frames, bool anywhere, struct frame_origin *origin);
/* Tells how long after its submit call some sampled work finished. */
void frames_note_latency(struct frames *frames, uint64_t latency_ns);
/*
 * Tells that a budget gave a recording no queries, because it may be replayed. If the program turns
 * out to record anew, a burst in the meantime would only leave holes in the totals.
 */
void frames_note_possible_replay(struct frames *frames);
/* Tells that a recording which got queries for one frame runs again. */
void frames_note_replayed_queries(struct frames *frames);
/* Fills in what the budget has measured. */
void frames_describe_cost(const struct frames *frames, struct layer_cost *cost);
/*
 * If calls were skipped after the last record, fills in a record that says so and returns true. It
 * is for the end of a capture.
 */
bool frames_close(struct frames *frames, struct record *record);
