/*
 * The results of one run of a session, or of one frame of a collector: for each counter pass, the
 * work that is expected and the results that have arrived.
 *
 * Recordings and submits hold references to the set, so the program may reset or destroy its
 * session or collector at any time. The worker may drop the last reference, which is why a result
 * set never uses the program's allocator.
 *
 * The set's lock guards everything that changes in it, its pending results and its samples.
 */
#pragma once

#include "common/os/thread.h"
#include "common/util/arena.h"
#include "common/util/map.h"
#include "common/util/memory.h"
#include "layer/api/calls.h"
#include "layer/api/schedule.h"

/* One run of a cmd_binding on the GPU: a submit of a primary, or an execution of a secondary. */
struct binding_execution {
    struct pending_result *pending; /* receives the results; NULL if nothing wants them */
    struct pending_result *source;  /* the binding's own, or NULL */
    bool is_kept;                   /* `pending` stores it; otherwise its results are discarded */
    bool is_finished;
    uint32_t count;
    /* One sample_result for each of the `count` ranges, from the worker. See sample_result_at(). */
    void *results;

    /* The rest is used only while the execution is in flight. */
    struct cmd_binding *binding;
    /* `pending` came from the binding's `next_submit`, and goes back there if the submit fails. */
    bool took_next_submit;
    uint32_t ranges_read;
    struct binding_execution *next_unread;
};

/*
 * Work that a pass expects: an attached command buffer, or one redirected execution of it. Once the
 * work is submitted, this holds its executions and thereby their results.
 */
struct pending_result {
    struct pending_result *next;
    struct result_set *result_set;
    uint32_t pass;
    const uint32_t *ids; /* replacement sample ids, by range index; or NULL */
    bool is_secondary;
    bool was_renamed;         /* at least one execution was given new ids */
    bool abandoned;           /* it can no longer be submitted */
    bool is_let_go;           /* its frame ended inside one of its tags, and does not wait for it */
    atomic_bool has_open_tag; /* set without the lock */
    uint32_t primaries;       /* of a secondary: those that execute it and have not been reset */
    uint64_t submits;         /* including those whose results were redirected */
    uint64_t last_serial;     /* of the latest submit call that it counted in */
    uint32_t in_flight;
    ARRAY(struct binding_execution *) executions; /* in submission order */
};

/* The part of a sample in one command buffer. Its nth result is in `pending`'s nth execution. */
struct sample_part {
    struct pending_result *pending;
    uint32_t index; /* of the sample_range in its binding */
};

/* A session's sample in one pass. It has no parts if the pass did not record it. */
struct sample_pass {
    ARRAY(struct sample_part) parts;
    bool is_open;        /* its last part has not been ended */
    uint64_t generation; /* see sample_prepare() */
};

struct sample {
    uint32_t id;
    struct sample_pass passes[];
};

struct result_set {
    atomic_uint references;
    atomic_uint readers; /* those of the references that may read results */
    struct schedule *schedule;
    atomic_bool closed;     /* the session or collector wants no more results */
    atomic_bool incomplete; /* some results were lost because memory ran out */

    os_mutex lock;
    struct arena arena;
    /* The program has called vktally_session_end() or vktally_frame_end(). */
    bool ended;

    /* Used only for a session. */
    struct map samples_by_id;
    ARRAY(struct sample *) samples;
    uint64_t generation;

    /* Used only for a collector. */
    struct tag_table *tags; /* NULL for a session */
    uint64_t number, cpu_time_ns;
    vktally_repeats repeats;

    struct pending_result *passes[]; /* a list for each */
};

/*
 * Returns a set with one reference, or NULL when memory runs out. It takes a reference to
 * `schedule`, and to `tags` unless that is NULL.
 */
struct result_set *result_set_create(struct schedule *schedule, struct tag_table *tags);
void result_set_hold(struct result_set *set);
void result_set_release(struct result_set *set);
/* Gives the caller a reference like the creator's. The set must still have a reader. */
void result_set_add_reader(struct result_set *set);
/*
 * Marks the set as closed and drops a reader's reference. The last one frees the results, since a
 * command buffer that is never reset would keep them and their names. Accepts NULL.
 */
void result_set_close(struct result_set *set);

static inline void result_set_lock(struct result_set *set)
{
    os_mutex_lock(&set->lock);
}

static inline void result_set_unlock(struct result_set *set)
{
    os_mutex_unlock(&set->lock);
}

/* The caller of the next four holds the lock. */

/* Sets `ended`. Lets go of the command buffers in which a tag is open. */
void result_set_end(struct result_set *set);
/* Whether the pass has no work in flight, and expects no more to be submitted. */
bool result_set_pass_is_finished(const struct result_set *set, uint32_t pass);
bool result_set_is_finished(const struct result_set *set);
/* Whether it is a secondary that no primary executes, although its set has ended. */
bool pending_result_is_culled(const struct pending_result *pending);

static inline const struct sum_layout *pending_result_layout(const struct pending_result *pending)
{
    return &pending->result_set->schedule->layouts[pending->pass];
}

/*
 * The caller holds the lock. Also takes a reference to the set, which the caller must release.
 * Returns NULL when memory runs out.
 */
struct pending_result *pending_result_create(struct result_set *set, uint32_t pass);

/* The functions below take the lock themselves. */

/* As pending_result_create(), for a collector's or a session's command buffer. */
struct pending_result *result_set_expect(struct result_set *set, uint32_t pass, bool is_secondary);

/* Stops waiting for work that can no longer be submitted. */
void pending_result_abandon(struct pending_result *pending);
void pending_result_count_primary(struct pending_result *pending, int change);

/*
 * Counts a submit on the execution's `pending` and `source`. Keeps the execution if it has the
 * former, and that set is not closed. Returns false when memory runs out.
 */
bool binding_execution_register(struct binding_execution *execution);
/* Undoes binding_execution_register() after a failed submit, and frees the execution. */
void binding_execution_cancel(struct binding_execution *execution);
/* Makes the execution's results readable, or frees it if it is not kept. */
void binding_execution_finish(struct binding_execution *execution);
