/*
 * Keeps the slowest frames with the times of their paths. Only at the end of the run are the
 * medians known, and with them the path that made each of these frames slow.
 */
#pragma once

#include "cli/analysis/summary/summary.h"

struct path_time {
    uint32_t path;
    double time;
};

struct timed_frame {
    uint64_t number;
    double time;
    bool is_startup;
    ARRAY(struct path_time) paths;
};

/* Start with all zeros. The caller fills `current` for each frame. */
struct slowest {
    struct timed_frame current;
    /* The frames of the start-up have a list of their own, so that they cannot hide the others. */
    struct slowest_list {
        struct timed_frame frames[SLOW_FRAMES_KEPT];
        uint32_t count;
    } steady, startup;
};

void slowest_finish(struct slowest *slowest);
/* Keeps `current` if it is among the slowest, and empties it. */
void slowest_end_frame(struct slowest *slowest);
/* Fills the slow frames of a summary whose paths have their medians. */
void slowest_explain(const struct slowest *slowest, struct summary *summary);
