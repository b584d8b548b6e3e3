/* Draws a workload's frames on one or more recording threads, and times their parts. */
#pragma once

#include "tests/bench/server.h"
#include "tests/bench/workload.h"

struct frames;

/* The workload must outlive it. */
struct frames *frames_create(const struct workload *workload);
void frames_destroy(struct frames *frames);
/*
 * Records and submits one frame, and waits until fewer than `in_flight` are pending. The calling
 * thread is one of those that record.
 */
void frames_draw(struct frames *frames, uint64_t times_ns[PART_COUNT]);
void frames_wait_all(struct frames *frames);
/* workload_check() for every command buffer of the last frame, once none is pending. */
void frames_check(const struct frames *frames);
