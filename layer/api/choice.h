/* The counters of a session or collector. The same functions of the table serve both. */
#pragma once

#include "layer/api/device.h"
#include "layer/api/schedule.h"

/* The first member of its object. */
struct choice {
    struct handle handle;
    struct selection *selection;
    enum plan_strategy strategy;
    struct schedule *schedule; /* NULL after a change, until someone needs it */
    /* Why it cannot change now: VKTALLY_ERROR_SESSION_RUNNING or _ENDED, or _FRAME_OPEN. */
    _Atomic vktally_status frozen;
};

/* False when memory runs out; finish it all the same. */
bool choice_init(struct choice *choice, struct handle handle);
void choice_finish(struct choice *choice);
/* For a new one. The two then have the same schedule. */
bool choice_copy(struct choice *choice, struct choice *source);

/* VKTALLY_OK, or logs and returns `frozen`. */
vktally_status choice_check_open(const struct choice *choice);
/* Sets `schedule`. Fails if no counter is enabled. */
vktally_status choice_settle(struct choice *choice);
/* Once there is a schedule. */
vktally_status choice_check_pass(const struct choice *choice, uint32_t pass);
