/*
 * On the virtual clock (tests/calls/virtual_clock.c) the profiler's worker would never wake. This
 * makes it poll all the time, and lets a scene wait until it has seen all that happened so far.
 */
#pragma once

/* The worker must have started, which it does at the first submit. */
void worker_pace_await_poll(void);
