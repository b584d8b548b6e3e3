/* Draws a workload's frames on one or more recording threads, and times their parts. */
#pragma once

#include "tests/bench/workload.h"

enum frame_part {
    PART_FRAME,
    PART_RECORD,     /* summed over the threads */
    PART_RECORD_CPU, /* the same in CPU time, which leaves out waiting */
    PART_SUBMIT,
    PART_WAIT,
    PART_COUNT,
};

struct frames;

uint64_t frames_now_ns(void);

/* The workload must outlive it. */
struct frames *frames_create(const struct workload *workload);
void frames_destroy(struct frames *frames);
/* Records, submits and waits for one frame. The calling thread is one of those that record. */
void frames_draw(struct frames *frames, uint64_t times_ns[PART_COUNT]);
/* workload_check() for every command buffer of the last frame. */
void frames_check(const struct frames *frames);
