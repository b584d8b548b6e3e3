/*
 * How a benchmark's program talks to scripts/bench.
 *
 * It first prints a line of JSON about the device. Then, for each line "WARM_UP FRAMES PERIOD_US",
 * it draws WARM_UP + FRAMES frames, at most one in each period, and prints the medians of the last
 * FRAMES and their mean length.
 */
#pragma once

#include "tests/apps/kit/kit.h"

#define SERVER_NUMBER_MAX 100000000

enum frame_part {
    PART_FRAME,
    PART_RECORD,     /* summed over the threads */
    PART_RECORD_CPU, /* the same in CPU time, which leaves out waiting */
    PART_SUBMIT,
    PART_WAIT,
    PART_COUNT,
};

struct server {
    void *scene;
    void (*draw)(void *scene, uint64_t times_ns[PART_COUNT]);
    void (*wait_all)(void *scene); /* NULL if draw() waits */
};

/* Answers requests until standard input ends. */
void server_run(const struct kit *kit, const struct server *server);
uint64_t server_now_ns(void);
/* The CPU time of this thread. */
uint64_t server_cpu_ns(void);
/* Advances `text` past a number, or ends the program. */
uint32_t server_parse_number(const char **text);
