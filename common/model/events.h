/*
 * What the GPU did, as flat lists of events in execution order.
 *
 * The layer's worker makes one `struct record` for each finished submit call, present and queue
 * label. A capture stores the records as they are, and the tree of scopes is built when it is read.
 * That keeps the worker cheap, and lets a reader end frames by another rule. The API's samples are
 * summed from the same records.
 *
 * Scopes need not nest: a label may begin in one command buffer and end in another, or in a later
 * record of the same queue. A scope's counts are the sum of the segments between its two edges,
 * which are its begin and end events.
 *
 * Captures store the values of all these enums, so add new values at the end only.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/model/cpu_counters.h"
#include "common/model/grid.h"
#include "common/model/kinds.h"
#include "common/model/position.h"
#include "common/model/shader.h"

/* The longest name, in bytes, without its terminator. The layer truncates longer ones. */
#define SCOPE_NAME_MAX 1023
/* The most labels open at once on a queue. Deeper ones give no scope; their work still counts. */
#define SCOPE_LABEL_DEPTH_MAX 256

/* The names of the command buffers that the program did not name. */
#define SCOPE_NAME_OF_COMMAND_BUFFER "commands"
#define SCOPE_NAME_OF_SECONDARY "secondary"

/* Vulkan keeps three stacks of labels on a queue. The stack is a label event's `key`. */
enum label_stack {
    LABEL_STACK_COMMANDS,
    LABEL_STACK_MARKERS,
    LABEL_STACK_QUEUE,
    LABEL_STACK_COUNT,
};

/* The `key` of a mark that stands for a VK_EXT_frame_boundary frame's end within a submit call. */
#define MARK_FRAME_BOUNDARY 3

/* A time that was not measured; the event's flags say why. */
#define EVENT_TIME_ABSENT UINT64_C(0)
/* For a queue label: its begin or end takes the time of the first or last work inside it. */
#define EVENT_TIME_OF_CONTENTS UINT64_C(1)

/* The render target of a render pass. It applies to every scope that runs inside the pass. */
struct target_facts {
    uint32_t width, height; /* the render area */
    uint32_t views;         /* 1 without multiview */
    uint32_t samples;       /* 1 without multisampling */
};

/* The hardware counters that one query collects. Immutable; `id` is unique on its device. */
struct hardware_set {
    uint32_t id;
    uint32_t count;
    const uint32_t *counters; /* indices into the device's catalog */
};

enum event_type {
    EVENT_BEGIN,
    /* Closes the latest open scope of the same kind and key on the queue, if there is one. */
    EVENT_END,
    EVENT_SEGMENT,
    /* An inserted label, which has a name but no duration. `frame_end` may name it. */
    EVENT_MARK,
};

struct event_edge {
    uint64_t time_ns;                 /* CLOCK_MONOTONIC, or one of EVENT_TIME_* */
    uint64_t key;                     /* a label's stack, a sample's identity, else 0 */
    const char *name;                 /* begin and mark; any bytes */
    const char *pipeline;             /* begin; NULL where there is none */
    const struct target_facts *facts; /* begin of a render pass or subpass; else NULL */
    uint64_t object;  /* begin and mark: the id of an object (see objects.h), or 0 */
    void *owner;      /* a sample's object in the API; never stored */
    struct grid grid; /* begin of a dispatch, or of a batch of them */
};

/*
 * A range of commands with at most one query of each type. A built-in counter that is in neither
 * mask is zero here, because these commands cannot change it. A hardware counter that is not in
 * `hardware` was not measured here.
 */
struct event_segment {
    /* These are not known if the event has SCOPE_UNKNOWN_COMMAND or SCOPE_INCOMPLETE. */
    uint64_t cpu_counts[CPU_COUNTER_COUNT];
    /*
     * Bit N says that the enum cpu_counter N is not known for these commands. Its count is then 0,
     * and the event's flags give the reason.
     */
    uint32_t missing_cpu_counters;
    uint32_t measured; /* BUILTIN_BIT()s that have a value */
    uint32_t missing;  /* BUILTIN_BIT()s that may have changed, but have no value */
    const struct hardware_set *hardware; /* or NULL */
    /* One for each bit of `measured`, lowest first, then one for each counter of `hardware`: the
     * bits of a uint64_t, an int64_t or a double, as the counter's type says. */
    const uint64_t *values;
    /*
     * Segments that ran the same shader with no read of its counts in between share those counts.
     * The last of them has the values of all. Their balances add up to 0 modulo 2^64, and those of
     * only some of them do not. So a scope has shader counts if its segments' balances cancel.
     */
    uint64_t shader_balance;
};

struct event {
    uint8_t type; /* enum event_type */
    uint8_t kind; /* enum scope_kind, for begin and end */
    /*
     * On an edge they apply to that scope alone, and on a segment to every scope that contains it.
     */
    uint32_t flags;
    union {
        struct event_edge edge;
        struct event_segment segment;
    };
};

enum record_type {
    RECORD_SUBMIT,  /* a submit call with command buffers */
    RECORD_PRESENT, /* no events */
    RECORD_NOTE,    /* a call without work: a queue label, a frame boundary, a failed submit */
    RECORD_TYPE_COUNT,
};

#define FRAME_ENDS_MAX 32

/* When the calls began that ended consecutive frames, which a budget left unsampled. */
struct frame_ends {
    struct frame_count rule; /* that numbers them; for presents it names the window */
    uint32_t count;
    uint64_t first_frame;
    uint64_t from_ns; /* the same for the frame before that one, or 0 */
    uint64_t cpu_ns[FRAME_ENDS_MAX];
};

/* The calls that the layer made no record of, since the record with the previous `sequence`. */
struct skipped_calls {
    uint32_t flags; /* SCOPE_NOT_SAMPLED, SCOPE_DROPPED or both; 0 if there were none */
    bool has_work;  /* a submit with command buffers was among them */
    struct frame_position first; /* of the first such submit */
    struct frame_position last;  /* of the last */
    uint64_t cpu_ns;             /* when the last of all these calls began */
    struct frame_ends ends;
};

/* The layer's own queries, by what they cost. Captures store counts in this order. */
enum query_use {
    QUERY_TIMESTAMP,
    QUERY_COUNTERS,       /* statistics, occlusion or hardware counters */
    QUERY_DRAW_TIMESTAMP, /* these two are for a single draw */
    QUERY_DRAW_COUNTERS,
    QUERY_USE_COUNT,
};

struct record {
    enum record_type type;
    uint32_t queue; /* index into the capture's queues */
    /*
     * The order of the program's calls, counted from 0 without holes. The records of one queue are
     * written in order, but different queues finish, and are written, in any order.
     */
    uint64_t sequence;
    struct frame_position position;
    /* For a present, the mask of its windows. If that is 0, it counts as one of window 1. */
    uint32_t windows;
    bool ends_boundary; /* carries the end of a VK_EXT_frame_boundary frame */
    /*
     * Set if the queue's labels changed in calls that have no record. The reader then closes the
     * queue's open labels. The first events reopen those that are open now, with SCOPE_CONTINUED
     * and EVENT_TIME_OF_CONTENTS.
     */
    bool restates_labels;
    /*
     * Set only by the reader, for a record of a newer type that has events. It reads as a note, but
     * any work may have run in it, and any scope of its queue may have begun or ended.
     */
    bool has_unread_events;
    struct skipped_calls skipped;
    uint64_t cpu_begin_ns, cpu_end_ns; /* the call, on CLOCK_MONOTONIC */
    uint32_t thread;                   /* the system's id of its thread; 0 if not known */
    uint64_t device_memory_bytes;      /* allocated when the call began, if `has_memory` */
    bool has_memory;
    uint32_t flags;                    /* for every scope in the record: SCOPE_APPROXIMATE */
    uint64_t object;                   /* the id of an object that the call is about, or 0 */
    uint64_t queries[QUERY_USE_COUNT]; /* that the layer added to the call's work */
    size_t event_count;
    const struct event *events;
    size_t shader_count; /* the shaders that were counted in the call's work, each once */
    const struct shader_counts *shaders;
};

/* What the layer has cost, and what it has not measured, since the start of the run. */
struct layer_cost {
    uint64_t worker_cpu_ns; /* the worker thread's CPU time */
    uint64_t submit_cpu_ns; /* spent inside the program's submit calls, above the driver's share */
    uint64_t host_bytes;    /* heap memory, at its peak */
    uint64_t device_bytes;  /* rings and staging buffers, at their peak */
    uint64_t query_slots;   /* in all query pools */
    uint64_t submits;       /* submit calls with command buffers, sampled or not */
    uint64_t dropped_samples;   /* submits and queries given up for lack of resources */
    uint64_t host_image_copies; /* calls of VK_EXT_host_image_copy, which no scope holds */

    /* What a budget has measured: how many bursts, the length of their frames over that of the
     * frames around them, and the variance of that ratio's mean. Both are in millionths. */
    uint64_t bursts, sampled_length_ppm, sampled_length_variance_ppm;
};
