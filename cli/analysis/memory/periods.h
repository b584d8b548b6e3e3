/*
 * The stretches of time that the chosen frames of a capture cover. The capture has every object
 * that lives in them, and may lack those that live only in between.
 */
#pragma once

#include "cli/analysis/scopes/options.h"
#include "cli/analysis/scopes/scope.h"
#include "common/model/device_memory.h"
#include "common/util/memory.h"

#define MEMORY_CHECKPOINTS_MAX 128
#define MEMORY_NO_END UINT64_MAX

/* On CLOCK_MONOTONIC, with both ends. */
struct memory_period {
    uint64_t from_ns, to_ns;
};

struct memory_checkpoint {
    uint64_t frame, time_ns; /* the end of that frame */
};

/* Start with all zeros. */
struct memory_periods {
    ARRAY(struct memory_period) list; /* in order, and apart from each other */
    uint64_t last_frame, last_ns;     /* the latest frame, and its end */
    /* The end of every frame whose place among the `ended_frames` has 0 in its low `shift` bits. */
    struct memory_checkpoint checkpoints[MEMORY_CHECKPOINTS_MAX];
    size_t checkpoint_count;
    uint64_t ended_frames;
    unsigned shift;
};

void memory_periods_finish(struct memory_periods *periods);

/* Adds a frame or a part of one. `start_ns` is the run's. Returns false when memory runs out. */
bool memory_periods_add(struct memory_periods *periods, const struct scope_frame *frame,
                        uint64_t start_ns);
/* Takes in the time after the last frame, unless the options end the frames there. */
void memory_periods_close(struct memory_periods *periods, const struct scope_options *options);
/* Takes out the time for which the capture lacks objects. */
void memory_periods_remove_losses(struct memory_periods *periods,
                                  const struct memory_losses *losses);

bool memory_periods_meet(const struct memory_periods *periods, struct memory_period period);

static inline bool memory_period_meets(struct memory_period one, struct memory_period other)
{
    return one.from_ns <= other.to_ns && other.from_ns <= one.to_ns;
}

/* The time in which an object lived. It is gone at the moment when it is destroyed. */
static inline struct memory_period memory_life_of(const struct memory_object *object)
{
    uint64_t created = object->created_ns, destroyed = object->destroyed_ns;
    return (struct memory_period){created, !destroyed            ? MEMORY_NO_END
                                           : destroyed > created ? destroyed - 1
                                                                 : created};
}
