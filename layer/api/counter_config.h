/*
 * The counters and the pass strategy that a session or a collector has enabled. Both objects begin
 * with this struct, so one set of API functions configures either of them.
 */
#pragma once

#include "layer/api/device.h"
#include "layer/api/schedule.h"

struct counter_config {
    struct handle handle;
    struct selection *selection;
    enum plan_strategy strategy;
    struct schedule *schedule; /* NULL after a change, until it is next needed */
    /* VKTALLY_OK while changes are allowed. Otherwise the error that a change returns:
     * VKTALLY_ERROR_SESSION_RUNNING, VKTALLY_ERROR_SESSION_ENDED or VKTALLY_ERROR_FRAME_OPEN. */
    _Atomic vktally_status frozen_status;
};

/* Returns false when memory runs out. Call counter_config_finish() in that case too. */
bool counter_config_init(struct counter_config *config, struct handle handle);
void counter_config_finish(struct counter_config *config);
/* Copies `source` into a new config; both then share one schedule. False when memory runs out. */
bool counter_config_copy(struct counter_config *config, struct counter_config *source);

/* Returns `frozen_status`, and logs it if it is an error. */
vktally_status counter_config_check_mutable(const struct counter_config *config);
/*
 * Returns a reference to the schedule, or NULL when memory runs out. Unlike the other functions, it
 * may overlap a change of the counters.
 */
struct schedule *counter_config_hold_schedule(struct counter_config *config);
/* Makes sure that `schedule` is set. Logs and fails if no counter is enabled. */
vktally_status counter_config_require_schedule(struct counter_config *config);
/* Logs and fails if there is no such pass. `schedule` must be set. */
vktally_status counter_config_check_pass(const struct counter_config *config, uint32_t pass);
