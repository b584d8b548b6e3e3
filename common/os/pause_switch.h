/* The switch behind `vktally start PID` and `vktally stop PID`: a 32-bit word in a control file. */
#pragma once

#include <stdatomic.h>

#include "common/os/control_file.h"

/* Each device has one. It must not move in memory between init and finish. */
struct pause_switch {
    atomic_uint *paused;
    atomic_uint fallback; /* holds the state if the control file could not be created */
    struct control_file control;
};

/*
 * Returns false, with errno set, if the tool will not be able to reach the switch. The switch is
 * still valid then, and keeps its first state.
 */
bool pause_switch_init(struct pause_switch *pause, bool paused);
void pause_switch_finish(struct pause_switch *pause);

/* Costs one relaxed load. Any thread may call. */
static inline bool pause_switch_is_paused(const struct pause_switch *pause)
{
    return atomic_load_explicit(pause->paused, memory_order_relaxed) != 0;
}

/* For the program itself. Any thread may call. */
static inline void pause_switch_set(struct pause_switch *pause, bool paused)
{
    *pause->paused = paused;
}

/* For the tool: sets every switch of a process. Returns their count, or -1 with errno set. */
int pause_switch_set_in_process(os_pid process, bool paused);
/* The same, but only counts them. */
int pause_switch_count_in_process(os_pid process);
