/*
 * Draws, dispatches, transfers and the like. A hook asks work_continues() first; only if that says
 * no does it put work_begin() and work_end() around the command.
 */
#pragma once

#include "layer/record/recorder.h"

/* Counts the command if the open segment can simply take it. This is the hot path. */
static inline bool work_continues(struct recorder *r, enum work_class work)
{
    if (r->running != work)
        return false;
    r->commands++;
    return true;
}

/* `name` is a string constant. */
void work_begin(struct recorder *r, enum work_class work, const char *name);
void work_end(struct recorder *r);

/* A pass or batch begins: decides by `draw_share` whether its commands become scopes. */
void work_take_turn(struct recorder *r);

void work_barrier(struct recorder *r);
/* A wait for events, which may take any time and is no part of the next command. */
void work_wait(struct recorder *r);
/* A command is next that this build does not know, and that may break any rule for queries. */
void work_unknown(struct recorder *r);
