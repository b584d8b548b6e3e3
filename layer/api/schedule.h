/*
 * The enabled counters, split into counter passes, with the layout of each pass's sums. It is
 * immutable and reference-counted, so results in flight keep the schedule that they were recorded
 * with. Any thread may call these functions.
 */
#pragma once

#include <stdatomic.h>

#include "common/counters/plan.h"
#include "common/model/sum.h"

/* In place of a pass, for a command buffer that may run in any. */
#define EVERY_PASS UINT32_MAX

struct schedule {
    atomic_uint references;
    struct plan *plan;
    /* The plan's entries in the order of their public numbers, in which values are listed. */
    const struct plan_entry **entries;
    uint32_t pass_count;
    struct sum_layout layouts[]; /* one for each pass */
};

/* Returns a schedule with one reference, or NULL when memory runs out. */
struct schedule *schedule_create(struct selection *selection, enum plan_strategy strategy);
struct schedule *schedule_hold(struct schedule *schedule);
/* Accepts NULL. */
void schedule_release(struct schedule *schedule);

/* The pass that the API reports for a counter. One that any pass can collect is put in pass 0. */
static inline uint32_t schedule_pass_of(const struct plan_entry *entry)
{
    return entry->pass == PLAN_ANY ? 0 : entry->pass;
}
